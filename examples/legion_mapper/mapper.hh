// A Legion mapper that keeps tasks away from the ranks whose background workers are busy. Without
// `rscope run` it knows nothing of them, and takes the ranks in turn.
#ifndef EXAMPLES_LEGION_MAPPER_MAPPER_HH
#define EXAMPLES_LEGION_MAPPER_MAPPER_HH

#include <dlfcn.h>
#include <legion.h>
#include <mappers/default_mapper.h>
#include <rscope/snapshot.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <optional>
#include <rscope/realm.hh>
#include <utility>
#include <vector>

// The program links no part of Realmscope, so it looks the functions up.
#define LOOK_UP(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_DEFAULT, #function))

// It never blocks, which a mapper call may not do outside Legion.
inline std::optional<rsc_snapshot> own_snapshot(uint32_t rank)
{
    static const auto attached_profiler = LOOK_UP(rsc_attached_profiler);
    static const auto watch = LOOK_UP(rsc_watch);
    static const auto snapshot_get = LOOK_UP(rsc_snapshot_get);
    rsc_profiler *profiler = attached_profiler ? attached_profiler() : nullptr;
    if (!profiler)
        return std::nullopt;
    static const bool is_watched = watch(profiler, rank) == RSC_OK;
    rsc_snapshot snapshot;
    if (!is_watched || snapshot_get(profiler, rank, &snapshot, sizeof snapshot) != RSC_OK ||
        snapshot.unmeasured & RSC_SNAPSHOT_WORKERS)
        return std::nullopt;
    return snapshot;
}

class SnapshotMapper : public Legion::Mapping::DefaultMapper
{
  public:
    using Context = Legion::Mapping::MapperContext;

    // Tags for a launcher, above those of DefaultMapper.
    static constexpr Legion::MappingTagID STEERED = 1UL << 16;
    static constexpr Legion::MappingTagID ON_RANK = 1UL << 17;
    static constexpr Legion::MappingTagID on_rank(uint32_t rank)
    {
        return ON_RANK * (rank + 1);
    }

    // What report_profiling() has heard about the steered tasks that ran in this process.
    static inline std::atomic<uint64_t> reports;
    static inline std::atomic<uint64_t> measured_reports;
    static inline std::atomic<uint64_t> workers_busy_ns;

    SnapshotMapper(Legion::Mapping::MapperRuntime *mappers, const Legion::Machine &whole,
                   Legion::Processor local)
        : DefaultMapper(mappers, whole, local, "snapshot mapper"), ranks(total_nodes)
    {
        Legion::Machine::ProcessorQuery all(whole);
        for (Legion::Processor cpu : all.only_kind(Legion::Processor::LOC_PROC))
            ranks[cpu.address_space()].cpus.push_back(cpu);
        own_snapshot(node_id); // starts the measuring
    }

    Legion::Processor default_policy_select_initial_processor(Context context,
                                                              const Legion::Task &task) override
    {
        if (task.tag >= ON_RANK)
            return next_cpu(ranks.at(task.tag / ON_RANK - 1));
        if (task.tag & STEERED)
            return next_cpu(choose_rank(context));
        return DefaultMapper::default_policy_select_initial_processor(context, task);
    }

    void handle_message(Context context, const MapperMessage &message) override
    {
        if (message.kind == QUESTION) {
            std::optional<rsc_snapshot> own = own_snapshot(node_id);
            runtime->send_message(context, message.sender, own ? &*own : nullptr,
                                  own ? sizeof *own : 0, ANSWER);
        } else if (message.kind == ANSWER) {
            Rank &rank = ranks[message.sender.address_space()];
            rank.is_asked = false;
            rsc_snapshot snapshot;
            if (message.size == sizeof snapshot) {
                std::memcpy(&snapshot, message.message, sizeof snapshot);
                hear(rank, snapshot);
            }
        } else {
            DefaultMapper::handle_message(context, message);
        }
    }

    void map_task(Context context, const Legion::Task &task, const MapTaskInput &input,
                  MapTaskOutput &output) override
    {
        DefaultMapper::map_task(context, task, input, output);
        if (task.tag & STEERED)
            rscope::add_to_legion_request<rscope::WorkerTime>(output.task_prof_requests);
    }

    using DefaultMapper::report_profiling;
    void report_profiling(Context /*context*/, const Legion::Task & /*task*/,
                          const TaskProfilingInfo &info) override
    {
        reports++;
        rscope::WorkerTime workers;
        if (info.profiling_responses.get_measurement(workers)) {
            measured_reports++;
            workers_busy_ns += workers.rows[0].busy_ns;
        }
    }

  private:
    enum : unsigned {
        QUESTION = 9000,
        ANSWER
    };

    struct Rank {
        std::vector<Legion::Processor> cpus;
        size_t tasks = 0;
        double credit = 0; // how far it is behind its share of the tasks
        double busy = 0;   // a moving average, since one snapshot may be a fluke
        bool is_asked = false;
    };

    std::vector<Rank> ranks;

    static void hear(Rank &rank, const rsc_snapshot &snapshot)
    {
        rank.busy += (snapshot.workers_busy - rank.busy) / 16;
    }

    static double weight_of(const Rank &rank)
    {
        return 1 / std::max(rank.busy, 0.001);
    }

    static Legion::Processor next_cpu(Rank &rank)
    {
        return rank.cpus[rank.tasks++ % rank.cpus.size()];
    }

    // An answer serves the later choices. One question at a time is on its way to each rank.
    void renew_snapshots(Context context)
    {
        if (std::optional<rsc_snapshot> own = own_snapshot(node_id))
            hear(ranks[node_id], *own);
        for (uint32_t i = 0; i < ranks.size(); i++) {
            if (i != node_id && !std::exchange(ranks[i].is_asked, true))
                runtime->send_message(context, ranks[i].cpus[0], nullptr, 0, QUESTION);
        }
    }

    // Shares the tasks out by weight. Sending all to the idlest would swamp it before it said so.
    Rank &choose_rank(Context context)
    {
        renew_snapshots(context);
        double total = 0;
        for (const Rank &rank : ranks)
            total += weight_of(rank);
        for (Rank &rank : ranks)
            rank.credit += weight_of(rank) / total;
        Rank &chosen = *std::max_element(ranks.begin(), ranks.end(),
                                         [](auto &a, auto &b) { return a.credit < b.credit; });
        chosen.credit -= 1;
        return chosen;
    }
};

#endif
