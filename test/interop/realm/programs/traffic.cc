// Rank 0 spawns tasks on the others: -few N on each, one at a time, and then -flood N on the last at
// once, each with -bytes B of arguments. With -stall MS, the last rank's workers are kept from the
// network for that long as the flood begins. -sums N arrivals at a barrier of rank 0 come from rank
// 1, and each takes -us U in its handler. -copy B bytes go to rank 1's registered memory.
#include <chrono>
#include <cstdio>
#include <thread>

#include "test/interop/realm/programs/job.hh"

using namespace Realm;

enum {
    EMPTY_TASK = FIRST_OWN_TASK,
    ARRIVE_TASK,
    SLOW_SUM = 1
};

// A barrier's owner applies its reduction in the handler of an arrival.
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

TASK(empty)
{
}

TASK(arrive)
{
    const long one = 1;
    for (long i = 0; i < option("-sums", 0); i++)
        static_cast<const Barrier *>(arguments)->arrive(1, Event::NO_EVENT, &one, sizeof one);
}

static void sum_at_barrier(long arrivals)
{
    long sum = 0;
    Barrier barrier = Barrier::create_barrier(arrivals, SLOW_SUM, &sum, sizeof sum);
    cpu_of(1).spawn(ARRIVE_TASK, &barrier, sizeof barrier).wait();
    barrier.wait();
    barrier.get_result(&sum, sizeof sum);
    std::printf("sum %ld\n", sum);
}

static void copy_to_rank_1(long bytes)
{
    IndexSpace<1> cells(Rect<1>(1, bytes));
    std::vector<CopySrcDstField> ends[2];
    for (AddressSpace rank : {0, 1}) {
        RegionInstance instance;
        RegionInstance::create_instance(instance, memory_of(rank, Memory::REGDMA_MEM), cells,
                                        std::vector<size_t>{1}, 0, {})
            .wait();
        ends[rank].emplace_back().set_field(instance, 0, 1);
    }
    cells.copy(ends[0], ends[1], {}).wait();
}

TASK(top)
{
    std::vector<char> bytes(option("-bytes", 0));
    for (AddressSpace rank = 1; rank < ranks(); rank++) {
        for (long i = 0; i < option("-few", 0); i++)
            cpu_of(rank).spawn(EMPTY_TASK, bytes.data(), bytes.size()).wait();
    }
    if (option("-sums", 0) > 0)
        sum_at_barrier(option("-sums", 0));
    if (option("-copy", 0) > 0)
        copy_to_rank_1(option("-copy", 0));
    Processor last = cpu_of(ranks() - 1);
    std::vector<Event> done;
    for (long i = option("-flood", 0); i > 0; i--)
        done.push_back(last.spawn(EMPTY_TASK, bytes.data(), bytes.size()));
    Event::merge_events(done).wait();
}

int main(int argc, char **argv)
{
    return run_job(argc, argv, {{TOP_TASK, top}, {EMPTY_TASK, empty}, {ARRIVE_TASK, arrive}},
                   [] { Runtime::get_runtime().register_reduction<SlowSum>(SLOW_SUM); });
}
