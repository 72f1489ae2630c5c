// Launches known numbers of operations. Each mode is off unless its flag is given.
//   -tasks N   on each rank: N tasks, N that ask for their own timeline, 4 instances, 2 fills and
//              2 copies, of which one goes to the last rank
//   -path US   a chain of tasks of that length, twice round the ranks, after shorter ones
//   -c N       N tasks through the C API, if this Realm has one
//   -empty N   a chain of N empty tasks, for timing
//   -loose 1   leaves a merger and a user event behind that wait for ever
//   -gate 1    first prints "waiting" and reads a line
#include <atomic>
#include <cstdio>
#include <set>

#include "test/interop/realm/programs/job.hh"

using namespace Realm;

enum {
    EMPTY_TASK = FIRST_OWN_TASK,
    ASKED_TASK,
    RESPONSE_TASK,
    RANK_TASK,
    LINK_TASK,
    DECOY_TASK,
    C_TASK,
    POISONED_TASK
};

constexpr int CELLS = 1024;

static std::atomic<long> responses;

TASK(empty)
{
}

TASK(burn)
{
    burn_us(*static_cast<const long *>(arguments));
}

TASK(respond)
{
    ProfilingResponse response(arguments, size);
    ProfilingMeasurements::OperationTimeline timeline;
    if (!response.get_measurement(timeline) || response.user_data_size() != sizeof(UserEvent))
        std::abort();
    responses++;
    static_cast<const UserEvent *>(response.user_data())->trigger();
}

template <typename Space> static std::vector<CopySrcDstField> make_field(Space space, Memory memory)
{
    RegionInstance instance;
    RegionInstance::create_instance(instance, memory, space, std::vector<size_t>{sizeof(long)}, 0,
                                    {})
        .wait();
    std::vector<CopySrcDstField> field(1);
    field[0].set_field(instance, 0, sizeof(long));
    return field;
}

// The second instance outlives the job.
template <typename Space> static void fill_and_copy(Space space, Memory source, Memory target)
{
    auto from = make_field(space, source);
    auto to = make_field(space, target);
    std::vector<CopySrcDstField> seven(1);
    seven[0].set_fill(7L);
    space.copy(from, to, {}, space.copy(seven, from, {})).wait();
    from[0].inst.destroy();
}

TASK(on_rank)
{
    fill_and_copy(IndexSpace<1>(Rect<1>(1, CELLS)), memory_of(here.address_space()),
                  memory_of(here.address_space()));
    using Square = Rect<2, long long>;
    fill_and_copy(IndexSpace<2, long long>(Square({1, 1}, {CELLS, 2})),
                  memory_of(here.address_space()), memory_of(ranks() - 1));
}

static void count_out(long tasks, Processor here)
{
    std::vector<Event> done;
    for (AddressSpace rank = 0; rank < ranks(); rank++) {
        done.push_back(cpu_of(rank).spawn(RANK_TASK, nullptr, 0));
        for (long i = 0; i < tasks; i++) {
            UserEvent answered = UserEvent::create_user_event();
            ProfilingRequestSet requests;
            requests.add_request(here, RESPONSE_TASK, &answered, sizeof answered)
                .add_measurement<ProfilingMeasurements::OperationTimeline>();
            done.push_back(cpu_of(rank).spawn(EMPTY_TASK, nullptr, 0));
            done.push_back(cpu_of(rank).spawn(ASKED_TASK, nullptr, 0, requests));
            done.push_back(answered);
        }
    }
    Event::merge_events(done).wait();
    UserEvent never = UserEvent::create_user_event();
    Event spoiled = here.spawn(POISONED_TASK, nullptr, 0, never);
    Event survivor = Event::ignorefaults(spoiled);
    never.cancel();
    survivor.wait();
    std::printf("responses %ld\n", responses.load());
}

// From one link to the next it takes turns at a precondition, a merger and a user event. Each
// merger has a decoy too, which is pending when it is made but never last, however loaded the host.
static void plant_path(long us)
{
    long short_us = us / 50;
    UserEvent go = UserEvent::create_user_event();
    std::vector<Event> decoys(2UL * ranks());
    for (AddressSpace link = 0; link < decoys.size(); link++)
        decoys[link] = cpu_of(link % ranks()).spawn(DECOY_TASK, &short_us, sizeof short_us, go);
    Event last = Event::merge_events(decoys);
    for (AddressSpace link = 0; link < decoys.size(); link++) {
        Processor cpu = cpu_of((link + 1) % ranks());
        Event decoy = decoys[link];
        if (link % 3 == 1) {
            last = Event::merge_events(std::set<Event>{last, decoy});
        } else if (link % 3 == 2) {
            UserEvent relay = UserEvent::create_user_event();
            relay.trigger(Event::merge_events(last, decoy));
            last = relay;
        }
        last = cpu.spawn(LINK_TASK, &us, sizeof us, last);
    }
    go.trigger();
    last.wait();
}

#ifdef REALM_NO_EVENT
static void check(realm_status_t status)
{
    if (status != REALM_SUCCESS)
        std::abort();
}

// Newer releases take more parameters, which are all 0 here.
template <typename... Parameters, typename... Given>
static realm_status_t padded(realm_status_t (*call)(Parameters...), Given... given)
{
    if constexpr (sizeof...(Given) < sizeof...(Parameters))
        return padded(call, given..., 0);
    else
        return call(given...);
}

// Each task follows a merger of the last one and a user event.
static void use_c_api(long tasks, Processor here)
{
    realm_runtime_t runtime = nullptr;
    realm_event_t last = REALM_NO_EVENT;
    check(realm_runtime_get_runtime(&runtime));
    for (long i = 0; i < tasks; i++) {
        realm_event_t inputs[] = {last, REALM_NO_EVENT};
        check(realm_user_event_create(runtime, &inputs[1]));
        check(padded(realm_event_merge, runtime, inputs, 2, &last));
        check(padded(realm_user_event_trigger, runtime, inputs[1]));
        check(realm_processor_spawn(runtime, here.id, C_TASK, nullptr, 0, nullptr, last, 0, &last));
    }
    Event(last).wait();
    std::puts("has C API");
}
#else
static void use_c_api(long /*tasks*/, Processor /*here*/)
{
}
#endif

static void run_empty(long tasks, Processor here)
{
    Event last = Event::NO_EVENT;
    for (long i = 1; i <= tasks; i++) {
        last = here.spawn(EMPTY_TASK, nullptr, 0, last);
        if (i % 1000 == 0 || i == tasks)
            last.wait();
    }
}

TASK(top)
{
    if (option("-gate", 0)) {
        std::puts("waiting");
        std::fflush(stdout);
        std::getchar();
    }
    if (long tasks = option("-tasks", 0))
        count_out(tasks, here);
    if (long us = option("-path", 0))
        plant_path(us);
    if (option("-loose", 0)) {
        Event never = UserEvent::create_user_event();
        UserEvent::create_user_event().trigger(
            Event::merge_events(never, UserEvent::create_user_event()));
    }
    use_c_api(option("-c", 0), here);
    run_empty(option("-empty", 0), here);
    end_top_task();
}

int main(int argc, char **argv)
{
    return run_job(argc, argv,
                   {{TOP_TASK, top},
                    {EMPTY_TASK, empty},
                    {ASKED_TASK, empty},
                    {RESPONSE_TASK, respond},
                    {RANK_TASK, on_rank},
                    {LINK_TASK, burn},
                    {DECOY_TASK, burn},
                    {C_TASK, empty},
                    {POISONED_TASK, empty}});
}
