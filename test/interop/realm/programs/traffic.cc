// Plants messages. Rank 0 spawns -spawns N tasks on rank 1 and twice as many on rank 2, each with
// -bytes B of arguments, and copies -copy B bytes to rank 1. With -sums N it then arrives that
// often at a barrier of the last rank, whose handler takes -us U each time, and waits for the
// result. With -gate FILE, the first of those handlers blocks until the file exists.
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "test/interop/realm/programs/job.hh"

using namespace Realm;

enum {
    EMPTY_TASK = FIRST_OWN_TASK,
    OWNER_TASK,
    ARRIVER_TASK,
    SLOW_SUM = 1
};

static void pass_gate()
{
    auto flag = std::find(words.begin(), words.end(), "-gate");
    while (flag != words.end() && access(flag[1].c_str(), F_OK) != 0)
        usleep(10000);
}

// A barrier's owner applies its reduction in the handler of each arrival.
struct SlowSum {
    using LHS = long;
    using RHS = long;
    static constexpr long identity = 0;

    template <bool EXCLUSIVE> void apply(long &sum, long more) const
    {
        pass_gate();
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

TASK(arriver)
{
    const Barrier &barrier = *static_cast<const Barrier *>(arguments);
    long sum = 1;
    for (long i = option("-sums", 0); i > 0; i--)
        barrier.arrive(1, Event::NO_EVENT, &sum, sizeof sum);
    barrier.wait();
    if (barrier.get_result(&sum, sizeof sum))
        std::printf("sum %ld\n", sum);
}

TASK(owner)
{
    long sum = 0;
    Barrier barrier = Barrier::create_barrier(option("-sums", 0), SLOW_SUM, &sum, sizeof sum);
    cpu_of(0).spawn(ARRIVER_TASK, &barrier, sizeof barrier).wait();
}

// Copies between the system memories of one host would not use the network.
static void copy_to_rank_1(int bytes)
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
    std::vector<Event> done;
    for (AddressSpace rank = 1; rank < ranks(); rank++) {
        for (long i = 0; i < rank * option("-spawns", 0); i++)
            done.push_back(cpu_of(rank).spawn(EMPTY_TASK, bytes.data(), bytes.size()));
    }
    Event::merge_events(done).wait();
    if (option("-copy", 0) > 0)
        copy_to_rank_1(static_cast<int>(option("-copy", 0)));
    if (option("-sums", 0) > 0)
        cpu_of(ranks() - 1).spawn(OWNER_TASK, nullptr, 0).wait();
}

int main(int argc, char **argv)
{
    return run_job(
        argc, argv,
        {{TOP_TASK, top}, {EMPTY_TASK, empty}, {OWNER_TASK, owner}, {ARRIVER_TASK, arriver}},
        [] { Runtime::get_runtime().register_reduction<SlowSum>(SLOW_SUM); });
}
