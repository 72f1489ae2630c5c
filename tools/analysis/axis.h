/* The run's time, cut into a few equal slots, so that a figure over time has a fixed size. */
#ifndef TOOLS_ANALYSIS_AXIS_H
#define TOOLS_ANALYSIS_AXIS_H

#include "tools/load/run.h"

#define RSCI_AXIS_SLOTS 48

struct rsci_axis {
    int64_t start;
    int64_t end; /* the last slot may stop short, here */
    int64_t slot_ns;
    size_t slots;
};

/* In each slot, an amount and the nanoseconds over which it came about. */
struct rsci_curve {
    double amount[RSCI_AXIS_SLOTS];
    double ns[RSCI_AXIS_SLOTS];
};

/* In job time. */
struct rsci_extent {
    int64_t start;
    int64_t end;
};

struct rsci_stretch {
    int64_t start;
    int64_t end;
    double rate; /* amount a nanosecond; 0 if there is no such stretch */
};

/* Slots are whole numbers of the run's widest bin. */
struct rsci_axis rsci_axis_of(const struct rsci_run *run);
struct rsci_axis rsci_axis_over(int64_t start, int64_t end, int64_t bin_ns);
int64_t rsci_axis_edge(const struct rsci_axis *axis, size_t slot);
double rsci_axis_width(const struct rsci_axis *axis, size_t slot);

/* A set of slots has a bit for each. */
#define RSCI_ALL_SLOTS (((uint64_t)1 << RSCI_AXIS_SLOTS) - 1)
double rsci_slots_sum(const double amounts[RSCI_AXIS_SLOTS], uint64_t slots);
/* Those that a span reaches into. */
uint64_t rsci_axis_slots(const struct rsci_axis *axis, int64_t from, int64_t until);
struct rsci_extent rsci_extent_of_both(struct rsci_extent one, struct rsci_extent other);
/* From the first of them to the last. */
struct rsci_extent rsci_slots_extent(const struct rsci_axis *axis, uint64_t slots);

/* Shares `amount` out evenly over a span. What lies beyond the axis goes to its nearest slot. */
void rsci_axis_spread(const struct rsci_axis *axis, int64_t from, int64_t until, double amount,
                      double *slots);

/* For a curve whose amounts are per nanosecond of job time. */
void rsci_curve_over_job_time(struct rsci_curve *curve, const struct rsci_axis *axis);
void rsci_curve_add(struct rsci_curve *total, const struct rsci_curve *part);
double rsci_curve_rate(const struct rsci_curve *curve, size_t slot);
/* The highest rate, leaving out slots too thinly measured to mean much. */
double rsci_curve_highest(const struct rsci_curve *curve, const struct rsci_axis *axis);
/* The slot with the highest rate, and those next to it that come close. */
struct rsci_stretch rsci_curve_peak(const struct rsci_curve *curve, const struct rsci_axis *axis);
/* Whether a peak lasts the whole run, and so is none. */
bool rsci_stretch_is_whole(struct rsci_stretch stretch, const struct rsci_axis *axis);

#endif
