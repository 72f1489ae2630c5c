// Asks for Realmscope's measurements through Realm's interface, and with rsc_ask(). Each response
// is printed as a line of JSON, whose "case" is the request's user data.
#include <dlfcn.h>
#include <rscope/profiling.h>
#include <rscope/snapshot.h>

#include <cstdio>
#include <rscope/realm.hh>
#include <sstream>
#include <thread>
#include <utility>

#include "test/interop/realm/programs/job.hh"

using namespace Realm;
using ProfilingMeasurements::OperationStatus;
using ProfilingMeasurements::OperationTimeline;

#define LOOK_UP(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_DEFAULT, #function))

enum {
    SUMS_TASK = FIRST_OWN_TASK,
    SPAWNS_TASK,
    EMPTY_TASK,
    REPORT_TASK,
    ANSWER_TASK,
    SLOW_SUM = 1
};

struct SlowSum {
    using LHS = long;
    using RHS = long;
    static constexpr long identity = 0;

    template <bool EXCLUSIVE> void apply(long &sum, long more) const
    {
        burn_us(option("-us", 0));
        sum += more;
    }
    template <bool EXCLUSIVE> void fold(long &sum, long more) const
    {
        apply<EXCLUSIVE>(sum, more);
    }
};

// As programs that were built with an older and a newer header would have it.
struct ShortRow {
    char name[RSC_NAME_BYTES];
};
struct LongRow {
    rsc_worker_kind known;
    uint64_t newer;
};

// Of rank 0, where all responses go.
static UserEvent reported;

static void sum_slowly(AddressSpace rank, long sums, const ProfilingRequestSet &requests)
{
    IndexSpace<1> cell(Rect<1>(0, 0));
    std::vector<CopySrcDstField> from(1);
    std::vector<CopySrcDstField> to(1);
    for (auto *field : {&from, &to}) {
        RegionInstance instance;
        RegionInstance::create_instance(instance, memory_of(rank), cell,
                                        std::vector<size_t>{sizeof(long)}, 0, {})
            .wait();
        (*field)[0].set_field(instance, 0, sizeof(long));
    }
    to[0].set_redop(SLOW_SUM, false);
    for (long i = 0; i < sums; i++)
        cell.copy(from, to, requests).wait();
}

TASK(sums)
{
    sum_slowly(here.address_space(), option("-sums", 0), {});
}

TASK(spawns)
{
    for (long i = 0; i < option("-spawns", 0); i++)
        cpu_of(0).spawn(EMPTY_TASK, nullptr, 0).wait();
}

TASK(empty)
{
}

static void print_workers(const ProfilingResponse &response, std::ostream &line)
{
    rscope::WorkerTime time;
    if (response.get_measurement(time))
        line << R"(, "node": )" << time.node << R"(, "span": [)" << time.from_ns << ", "
             << time.until_ns << R"(], "busy_ns": )" << time.rows.at(0).busy_ns
             << R"(, "wall_ns": )" << time.rows[0].wall_ns << R"(, "workers": )"
             << time.rows[0].workers;
    rscope::WorkerKinds kinds;
    rscope::Measurement<RSC_WORKER_KINDS, ShortRow> older;
    rscope::Measurement<RSC_WORKER_KINDS, LongRow> newer;
    if (!response.get_measurement(kinds) || !response.get_measurement(older) ||
        !response.get_measurement(newer))
        return;
    line << R"(, "kinds": [)";
    for (size_t i = 0; i < kinds.rows.size(); i++)
        line << (i ? ", " : "") << R"({"name": ")" << kinds.rows[i].name << R"(", "busy_ns": )"
             << kinds.rows[i].busy_ns << R"(, "runs": )" << kinds.rows[i].count << R"(, "older": ")"
             << older.rows.at(i).name << R"(", "newer": [)" << newer.rows.at(i).known.busy_ns
             << ", " << newer.rows[i].newer << "]}";
    line << "]";
}

static void print_network(const ProfilingResponse &response, std::ostream &line)
{
    rscope::Traffic traffic;
    if (response.get_measurement(traffic)) {
        line << R"(, "traffic": [)";
        for (const rsc_traffic &row : traffic.rows)
            line << (&row == traffic.rows.data() ? "" : ", ") << R"({"kind": ")" << row.kind
                 << R"(", "peer": )" << row.peer << R"(, "queued": )" << row.queued.messages
                 << R"(, "received": )" << row.received.messages << "}";
        line << "]";
    }
    rscope::Congestion congestion;
    if (response.get_measurement(congestion))
        line << R"(, "episodes": )" << congestion.rows.size();
}

TASK(report)
{
    ProfilingResponse response(arguments, size);
    std::ostringstream line;
    line << R"({"case": ")"
         << std::string(static_cast<const char *>(response.user_data()), response.user_data_size())
         << '"';
    OperationTimeline timeline;
    if (response.get_measurement(timeline))
        line << R"(, "ran": [)" << timeline.start_time << ", " << timeline.end_time << "]";
    OperationStatus status;
    if (response.get_measurement(status))
        line << R"(, "result": )" << status.result;
    print_workers(response, line);
    print_network(response, line);
    std::printf("%s}\n", line.str().c_str());
    reported.trigger();
}

TASK(answer)
{
    rsc_response_info info{};
    rsc_worker_time time{};
    if (LOOK_UP(rsc_response_info_get)({arguments, size}, &info, sizeof info) != RSC_OK ||
        LOOK_UP(rsc_response_get)({arguments, size}, RSC_WORKER_TIME, 0, &time, sizeof time) !=
            RSC_OK)
        time = {};
    std::printf("{\"case\": \"%.*s\", \"outcome\": %u, \"busy_ns\": %lu}\n",
                static_cast<int>(info.payload.size), static_cast<const char *>(info.payload.data),
                info.outcome, time.busy_ns);
    if (reported.exists())
        std::exchange(reported, UserEvent::NO_USER_EVENT).trigger();
}

// Launches an operation with one request for those measurements, and waits for its response.
template <typename... Wanted>
static void ask(const std::string &name, const std::function<void(ProfilingRequestSet &)> &launch,
                bool report_if_empty = false)
{
    ProfilingRequestSet requests;
    ProfilingRequest &request =
        requests.add_request(cpu_of(0), REPORT_TASK, name.data(), name.size(), 0, report_if_empty);
    (request.add_measurement<Wanted>(), ...);
    reported = UserEvent::create_user_event();
    launch(requests);
    reported.wait();
}

static auto task_on(AddressSpace rank, Processor::TaskFuncID task, Event after = Event::NO_EVENT)
{
    return [=](ProfilingRequestSet &requests) {
        cpu_of(rank).spawn(task, nullptr, 0, requests, after);
    };
}

static void ask_through_realm(bool is_attached)
{
    using namespace rscope;
    ask<OperationTimeline, WorkerTime, WorkerKinds>("local", task_on(0, SUMS_TASK));
    ask<OperationTimeline, WorkerTime, WorkerKinds>("remote", task_on(1, SUMS_TASK));
    ask<OperationTimeline, WorkerTime, WorkerKinds>("idle", task_on(1, EMPTY_TASK));
    ask<OperationStatus, WorkerTime>(
        "copy", [](ProfilingRequestSet &requests) { sum_slowly(0, 1, requests); });
    ask<Traffic, Congestion>("only ours", task_on(1, SPAWNS_TASK), !is_attached);

    UserEvent poisoned = UserEvent::create_user_event();
    poisoned.cancel();
    ask<OperationStatus, WorkerTime>("poisoned", task_on(0, EMPTY_TASK, poisoned));

    // Realm has no such counters, and sends no empty response unasked.
    ProfilingRequestSet counters;
    counters.add_request(cpu_of(0), REPORT_TASK, "counters", 8)
        .add_measurement<ProfilingMeasurements::L1ICachePerfCounters>();
    cpu_of(0).spawn(EMPTY_TASK, nullptr, 0, counters).wait();
}

static void ask_directly(rsc_profiler *profiler)
{
    auto ask_about = [&](const std::string &name, uint32_t node, Processor to, rsc_window window,
                         rsc_ticket *ticket) {
        static const uint32_t wanted = RSC_WORKER_TIME;
        rsc_request request{};
        request.size = sizeof request;
        request.subject = RSC_SUBJECT_NODE;
        request.measurements = &wanted;
        request.measurement_count = 1;
        request.processor = to.id;
        request.task = ANSWER_TASK;
        request.payload = {name.data(), name.size()};
        request.node = node;
        request.window = window;
        request.flags = name == "window" ? RSC_TELL_OPENING : 0;
        return LOOK_UP(rsc_ask)(profiler, &request, ticket);
    };
    rsc_ticket ticket = 0;
    Event opened = reported = UserEvent::create_user_event();
    if (ask_about("window", 0, cpu_of(0), RSC_WINDOW_UNTIL_ENDED, &ticket) != RSC_OK)
        std::abort();
    opened.wait();
    sum_slowly(0, option("-sums", 0), {});
    Event ended = reported = UserEvent::create_user_event();
    if (LOOK_UP(rsc_request_end)(profiler, ticket) != RSC_OK)
        std::abort();
    ended.wait();

    std::printf(R"({"case": "refusals", "about": %d, "to": %d, "nowhere": %d, "watch": %d})"
                "\n",
                ask_about("", 1, cpu_of(0), RSC_WINDOW_SO_FAR, nullptr),
                ask_about("", 0, cpu_of(1), RSC_WINDOW_SO_FAR, nullptr),
                ask_about("", 0, Processor::NO_PROC, RSC_WINDOW_SO_FAR, nullptr),
                LOOK_UP(rsc_watch)(profiler, 1));

    rsc_snapshot snapshot;
    if (LOOK_UP(rsc_watch)(profiler, 0) != RSC_OK)
        std::abort();
    while (LOOK_UP(rsc_snapshot_get)(profiler, 0, &snapshot, sizeof snapshot) == RSC_ERR_NOT_YET)
        std::this_thread::yield();
    std::printf("{\"case\": \"snapshot\", \"workers\": %lu, \"unmeasured\": %lu}\n",
                snapshot.workers, snapshot.unmeasured);

    if (ask_about("left open", 0, cpu_of(0), RSC_WINDOW_UNTIL_ENDED, &ticket) != RSC_OK)
        std::abort();
}

TASK(top)
{
    auto attached_profiler = LOOK_UP(rsc_attached_profiler);
    ask_through_realm(attached_profiler != nullptr);
    if (attached_profiler)
        ask_directly(attached_profiler());
}

int main(int argc, char **argv)
{
    const Tasks tasks = {{TOP_TASK, top},     {SUMS_TASK, sums},     {SPAWNS_TASK, spawns},
                         {EMPTY_TASK, empty}, {REPORT_TASK, report}, {ANSWER_TASK, answer}};
    return run_job(argc, argv, tasks,
                   [] { Runtime::get_runtime().register_reduction<SlowSum>(SLOW_SUM); });
}
