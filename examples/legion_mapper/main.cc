// A Legion program whose tasks SnapshotMapper places. With -busy RANK, that rank's main thread
// keeps its background workers copying meanwhile. doc/realm.md says how to build and run it.
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <thread>

#include "examples/legion_mapper/mapper.hh"

using namespace Legion;

enum : TaskID {
    TOP_TASK = 1,
    SQUARE_TASK,
    FINISH_TASK
};

static constexpr long WAVES = 20;
static constexpr long TASKS_A_WAVE = 4;

static std::atomic<long> tasks_here;
static std::atomic<bool> is_finished;

static long square(const Task *task, const std::vector<PhysicalRegion> & /*regions*/,
                   Context /*context*/, Runtime * /*runtime*/)
{
    long number = *static_cast<const long *>(task->args);
    std::this_thread::sleep_for(std::chrono::milliseconds(10)); // stands for the work
    tasks_here++;
    return number * number;
}

static void finish(const Task * /*task*/, const std::vector<PhysicalRegion> & /*regions*/,
                   Context /*context*/, Runtime * /*runtime*/)
{
    is_finished = true;
}

static void top(const Task * /*task*/, const std::vector<PhysicalRegion> & /*regions*/,
                Context context, Runtime *runtime)
{
    auto launch = [&](TaskID task, long number, MappingTagID tag) {
        TaskLauncher launcher(task, UntypedBuffer(&number, sizeof number));
        launcher.tag = tag;
        return runtime->execute_task(context, launcher);
    };
    long sum = 0;
    for (long wave = 0; wave < WAVES; wave++) {
        std::vector<Future> squares;
        for (long i = 1; i <= TASKS_A_WAVE; i++)
            squares.push_back(
                launch(SQUARE_TASK, wave * TASKS_A_WAVE + i, SnapshotMapper::STEERED));
        for (const Future &result : squares)
            sum += result.get_result<long>();
    }
    std::printf("sum of squares: %ld\n", sum);
    for (uint32_t rank = 0; rank < Machine::get_machine().get_address_space_count(); rank++)
        launch(FINISH_TASK, 0, SnapshotMapper::on_rank(rank));
}

static void keep_workers_busy()
{
    Memory memory = Machine::MemoryQuery(Machine::get_machine())
                        .local_address_space()
                        .only_kind(Memory::SYSTEM_MEM)
                        .has_capacity(1)
                        .first();
    Realm::IndexSpace<1> cells(Realm::Rect<1>(0, 1 << 20));
    std::vector<Realm::CopySrcDstField> from(1);
    std::vector<Realm::CopySrcDstField> to(1);
    for (auto *field : {&from, &to}) {
        Realm::RegionInstance instance;
        Realm::RegionInstance::create_instance(instance, memory, cells,
                                               std::vector<size_t>{sizeof(long)}, 0, {})
            .wait();
        (*field)[0].set_field(instance, 0, sizeof(long));
    }
    // Several are queued, so that the workers never wait for this thread.
    std::vector<Realm::Event> copies(32, Realm::Event::NO_EVENT);
    for (size_t i = 0; !is_finished; i = (i + 1) % copies.size()) {
        copies[i].wait();
        copies[i] = cells.copy(from, to, {});
    }
    Realm::Event::merge_events(copies).wait();
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Legion sets the signature
static void install_mappers(Machine machine, Runtime *runtime, const std::set<Processor> &local)
{
    for (Processor processor : local)
        runtime->replace_default_mapper(
            new SnapshotMapper(runtime->get_mapper_runtime(), machine, processor), processor);
}

static TaskVariantRegistrar on_cpus(TaskID task, const char *name)
{
    TaskVariantRegistrar registrar(task, name);
    registrar.add_constraint(ProcessorConstraint(Processor::LOC_PROC));
    registrar.set_leaf(task != TOP_TASK);
    return registrar;
}

int main(int argc, char **argv)
{
    std::string busy_rank;
    for (int i = 1; i + 1 < argc; i++) {
        if (std::string(argv[i]) == "-busy")
            busy_rank = argv[i + 1];
    }
    Runtime::preregister_task_variant<top>(on_cpus(TOP_TASK, "top"), "top");
    Runtime::preregister_task_variant<long, square>(on_cpus(SQUARE_TASK, "square"), "square");
    Runtime::preregister_task_variant<finish>(on_cpus(FINISH_TASK, "finish"), "finish");
    Runtime::set_top_level_task_id(TOP_TASK);
    Runtime::add_registration_callback(install_mappers);
    if (int status = Runtime::start(argc, argv, /*background=*/true))
        return status;

    AddressSpace rank = Machine::ProcessorQuery(Machine::get_machine())
                            .local_address_space()
                            .first()
                            .address_space();
    if (std::to_string(rank) == busy_rank)
        keep_workers_busy();
    int status = Runtime::wait_for_shutdown();
    std::printf("rank %u: %ld tasks, %" PRIu64 " reports, %" PRIu64 " measured", rank,
                tasks_here.load(), SnapshotMapper::reports.load(),
                SnapshotMapper::measured_reports.load());
    if (SnapshotMapper::measured_reports > 0)
        std::printf(", workers busy for %" PRIu64 " ns", SnapshotMapper::workers_busy_ns.load());
    std::printf("\n");
    return status;
}
