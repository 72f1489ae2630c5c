/* Measuring this node over a window. For the monitor only.
 *
 * Note [Marks]
 * Counters are running totals, so a window is the difference between a reading and a mark: the
 * reading at its start. Peaks and records have no difference, so the mark collects them as they
 * come. Each reading for a window cuts the peaks that it takes, starting them afresh, and raises
 * those of all open marks by them. An older mark has seen all that a newer one has, so that walk
 * goes from the newest and stops at the first mark that does not rise. */
#ifndef PROFILING_WINDOW_WINDOW_H
#define PROFILING_WINDOW_WINDOW_H

#include "base/list.h"
#include "profiling/window/tally.h"

struct rsci_mark {
    struct rsci_list in_marks; /* the profiler's for that measurement, newest first */
    const struct rsci_plan *plan;
    struct rsci_rows rows;
    int64_t horizon; /* records that end at this job time or later have no room */
};

struct rsci_window;

/* Raises the levels that the plan needs, until it is closed. NULL if memory ran out. */
struct rsci_window *rsci_window_open(rsc_profiler *profiler, const struct rsci_plan *plan);
/* Makes a tally of the time since it was opened or last cut, and goes on from there. */
void rsci_window_cut(rsc_profiler *profiler, struct rsci_window *window, struct rsci_tally *tally);
void rsci_window_close(rsc_profiler *profiler, struct rsci_window *window);

/* Makes a tally of all the time for which the domains have been on. */
void rsci_window_so_far(rsc_profiler *profiler, const struct rsci_plan *plan,
                        struct rsci_tally *tally);

/* For a window that is about to open, so that work which begins meanwhile is not missed whole. Any
 * thread may raise them; the monitor lowers them. */
void rsci_window_raise_levels(rsc_profiler *profiler, const struct rsci_plan *plan);
void rsci_window_lower_levels(rsc_profiler *profiler, const struct rsci_plan *plan);

#endif
