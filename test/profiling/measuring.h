/* What the tests of a node's measurements share. Node 1 is measured, and node 0 asks. */
#ifndef TEST_PROFILING_MEASURING_H
#define TEST_PROFILING_MEASURING_H

#include <string.h>

#include "test/sim/job.h"
#include "test/sim/responses.h"

#define UNTIL_ENDED .window = RSC_WINDOW_UNTIL_ENDED
#define EVERY(ns) .window = RSC_WINDOW_EVERY, .window_ns = (ns)
#define AT(time)        \
    {                   \
        (time), true, 0 \
    }

static inline void assert_same_cells(const void *found, const void *expected, size_t bytes,
                                     int line)
{
    for (size_t at = 0; at < bytes; at += sizeof(int64_t)) {
        int64_t cells[2];
        memcpy(&cells[0], (const char *)found + at, sizeof *cells);
        memcpy(&cells[1], (const char *)expected + at, sizeof *cells);
        if (cells[0] != cells[1])
            ck_abort_msg("line %d: offset %zu holds %ld, not %ld", line, at, cells[0], cells[1]);
    }
}

/* Compares a whole row of node 1: the fields that are not given must be zero. */
#define ck_assert_row(response, measurement, index, ...)                                   \
    do {                                                                                   \
        row_of_##measurement whole_row;                                                    \
        ck_assert_ok(                                                                      \
            rsc_response_get(response, measurement, index, &whole_row, sizeof whole_row)); \
        assert_same_cells(&whole_row, &(row_of_##measurement){__VA_ARGS__, .node = 1},     \
                          sizeof whole_row, __LINE__);                                     \
    } while (0)

static inline uint64_t omitted_of(struct rsc_bytes response, uint32_t measurement)
{
    uint64_t omitted = 0;
    ck_assert_ok(rsc_response_rows(response, measurement, &(uint32_t){0}, &omitted));
    return omitted;
}

static inline rsc_ticket open_request(struct rsc_request request)
{
    rsc_ticket ticket = 0;
    ck_assert_ok(rsc_ask(sim_profiler(0), &request, &ticket));
    sim_run(0);
    return ticket;
}
#define OPEN_WINDOW(...) open_request(ABOUT_NODE(1, UNTIL_ENDED, __VA_ARGS__))
#define SO_FAR(...) sim_answer(0, ABOUT_NODE(1, RSC_MEASURE(__VA_ARGS__)))

/* Gives the final response. */
static inline struct rsc_bytes end_request(rsc_ticket ticket)
{
    size_t before = sim.response_count;
    ck_assert_ok(rsc_request_end(sim_profiler(0), ticket));
    sim_run(0);
    return sim_response(before + 1);
}

static inline void set_level(enum rsc_domain domain, enum rsc_level level)
{
    ck_assert_ok(rsc_level_set(sim_profiler(1), domain, level));
}

static inline void work_for(rsc_recorder *recorder, rsc_kind kind, int64_t ns)
{
    rsc_probe_begin(recorder, kind, 0);
    sim_run(ns);
    rsc_probe_end(recorder, true);
}

static inline rsc_barrier_probe *barrier_of(uint32_t owner, uint64_t id, const char *name)
{
    rsc_barrier_probe *probe = NULL;
    ck_assert_ok(rsc_barrier_probe_create(sim_profiler(1), id, owner, name, false, &probe));
    return probe;
}

/* A generation at which one node arrives now, and the other last. Node 0 always has its time. */
static inline void meet(rsc_barrier_probe *probe, uint32_t last_node, int64_t spread_ns)
{
    struct rsc_arrival merged = {0};
    struct rsc_arrival arrival;
    rsc_probe_arrive(sim_profiler(!last_node), last_node == 1, 0, 0, &arrival);
    rsc_probe_merge(probe, &merged, &arrival);
    sim_run(spread_ns);
    rsc_probe_arrive(sim_profiler(last_node), last_node == 0, 0, 0, &arrival);
    rsc_probe_merge(probe, &merged, &arrival);
    rsc_probe_trigger(probe, &merged, false);
}

#endif
