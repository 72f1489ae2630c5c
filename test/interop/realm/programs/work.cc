// Plants time on the background workers of each rank: -sums N reductions of -us U each. Then it
// idles for -idle MS, and prints the words that Realm left on its command line.
#include <chrono>
#include <cstdio>
#include <thread>

#include "test/interop/realm/programs/job.hh"

using namespace Realm;

enum {
    WORK_TASK = FIRST_OWN_TASK,
    SLOW_SUM = 1
};

// Realm applies a reduction on a background worker, in its "memreduce channel".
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

TASK(work)
{
    IndexSpace<1> cell(Rect<1>(0, 0));
    std::vector<CopySrcDstField> one(1);
    std::vector<CopySrcDstField> from(1);
    std::vector<CopySrcDstField> to(1);
    for (auto *field : {&from, &to}) {
        RegionInstance instance;
        RegionInstance::create_instance(instance, memory_of(here.address_space()), cell,
                                        std::vector<size_t>{sizeof(long)}, 0, {})
            .wait();
        (*field)[0].set_field(instance, 0, sizeof(long));
        one[0].set_fill(1L);
        cell.copy(one, *field, {}).wait();
    }
    to[0].set_redop(SLOW_SUM, false);
    for (long i = 0; i < option("-sums", 0); i++)
        cell.copy(from, to, {}).wait();
    std::printf("sum %ld\n", to[0].inst.read<long>(0));
}

TASK(top)
{
    std::vector<Event> done;
    for (AddressSpace rank = 0; rank < ranks(); rank++)
        done.push_back(cpu_of(rank).spawn(WORK_TASK, nullptr, 0));
    Event::merge_events(done).wait();
    std::this_thread::sleep_for(std::chrono::milliseconds(option("-idle", 0)));
    for (const std::string &word : words)
        std::printf("word %s\n", word.c_str());
    std::printf("time %lld\n", Clock::current_time_in_nanoseconds());
    end_top_task();
}

int main(int argc, char **argv)
{
    return run_job(argc, argv, {{TOP_TASK, top}, {WORK_TASK, work}},
                   [] { Runtime::get_runtime().register_reduction<SlowSum>(SLOW_SUM); });
}
