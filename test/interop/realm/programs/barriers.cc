// Barriers of three ranks, all owned by rank 0. It prints their handles, and those behind arrivals.
//   -steps N     N generations; with -late R, rank R's arrival waits for a task of -us microseconds
//   -gate 1      the steps again, once a file called `gate` exists
//   -assorted N  each way to arrive, N generations without a wait, and one that is left unfinished
#include <unistd.h>

#include <cinttypes>
#include <cstdio>

#include "job.hh"

using Realm::Barrier;
using Realm::Event;
using Realm::UserEvent;

enum : Realm::Processor::TaskFuncID {
    NAP_TASK = FIRST_OWN_TASK,
    STEPS_TASK,
    ASSORTED_TASK
};

static void say(const char *what, Event event)
{
    std::printf("%s %#" PRIx64 "\n", what, static_cast<uint64_t>(event.id));
    std::fflush(stdout);
}

static Barrier make(const char *name, unsigned arrivals)
{
    Barrier barrier = Barrier::create_barrier(arrivals);
    say(name, barrier.get_previous_phase());
    return barrier;
}

template <typename Arguments>
static Event on_every_rank(Realm::Processor::TaskFuncID task, const Arguments &arguments)
{
    std::vector<Event> done;
    done.reserve(ranks());
    for (Realm::AddressSpace rank = 0; rank < ranks(); rank++)
        done.push_back(cpu_of(rank).spawn(task, &arguments, sizeof arguments));
    return Event::merge_events(done);
}

TASK(nap)
{
    usleep(static_cast<useconds_t>(option("-us", 0)));
}

// The late rank's task starts only when the others have arrived, so it is last on any machine.
struct Steps {
    Barrier step, others_arrived;
};

TASK(take_steps)
{
    Steps at = *static_cast<const Steps *>(arguments);
    long late = option("-late", -1);
    for (long step = 0; step < option("-steps", 0); step++) {
        if (late == here.address_space()) {
            Event slept = here.spawn(NAP_TASK, nullptr, 0, at.others_arrived);
            say("precondition", slept);
            say("operation", Realm::Processor::get_current_finish_event());
            at.step.arrive(1, slept);
        } else if (late >= 0) {
            at.step.arrive();
            at.others_arrived.arrive();
        } else {
            here.spawn(NAP_TASK, nullptr, 0).wait();
            at.step.arrive();
        }
        at.step.wait();
        at = {at.step.advance_barrier(), at.others_arrived.advance_barrier()};
    }
}

struct Assorted {
    Barrier forwarded, counted, altered, many, unfinished;
    Event owners_event;
};

TASK(arrive_in_each_way)
{
    Assorted at = *static_cast<const Assorted *>(arguments);
    unsigned rank = here.address_space();
    if (rank == 1)
        say("forwarder", Realm::Processor::get_current_finish_event());
    at.forwarded.arrive(1, rank == 1 ? at.owners_event : Event::NO_EVENT);

    at.counted.arrive(rank + 1);
    at.counted.arrive(rank + 1);

    Barrier altered = at.altered.alter_arrival_count(2);
    altered.arrive(3);

    for (long i = 0; i < option("-assorted", 0); i++) {
        at.many.arrive();
        if (i + 1 == option("-assorted", 0))
            at.many.wait();
        at.many = at.many.advance_barrier();
    }

    at.unfinished.arrive();
    Event never = rank == 2 ? Event(UserEvent::create_user_event()) : Event::NO_EVENT;
    at.unfinished.advance_barrier().arrive(1, never);
}

static void run_assorted()
{
    UserEvent owners_event = UserEvent::create_user_event();
    say("owners_event", owners_event);
    Assorted at = {make("forwarded", ranks()),  make("counted", ranks() * (ranks() + 1)),
                   make("altered", ranks()),    make("many", ranks()),
                   make("unfinished", ranks()), owners_event};
    on_every_rank(ASSORTED_TASK, at).wait();
    cpu_of(0).spawn(NAP_TASK, nullptr, 0).wait();
    owners_event.trigger();
    Event::merge_events(at.forwarded, at.counted, at.altered, at.unfinished).wait();
}

TASK(top)
{
    for (long round = 0; option("-steps", 0) > 0 && round <= option("-gate", 0); round++) {
        static Steps at = {make("step", ranks()), make("others_arrived", ranks() - 1)};
        if (round > 0) {
            say("gate", at.step);
            while (access("gate", F_OK) != 0)
                usleep(1000);
        }
        on_every_rank(STEPS_TASK, at).wait();
        for (long step = 0; step < option("-steps", 0); step++)
            at = {at.step.advance_barrier(), at.others_arrived.advance_barrier()};
    }
    if (option("-assorted", 0) > 0)
        run_assorted();
    std::puts("done");
}

int main(int argc, char **argv)
{
    return run_job(argc, argv,
                   {{TOP_TASK, top},
                    {NAP_TASK, nap},
                    {STEPS_TASK, take_steps},
                    {ASSORTED_TASK, arrive_in_each_way}});
}
