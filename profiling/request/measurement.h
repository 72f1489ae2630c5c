/* The table of measurements, and sets of them. */
#ifndef PROFILING_REQUEST_MEASUREMENT_H
#define PROFILING_REQUEST_MEASUREMENT_H

#include <rscope/profiling.h>

#define RSCI_AS_SLOT(number, name, subject, row, meaning) RSCI_SLOT_##name,
enum rsci_slot {
    RSC_MEASUREMENTS(RSCI_AS_SLOT) RSCI_SLOTS
};

/* A bit for each slot. */
typedef uint64_t rsci_measurement_set;
#define RSCI_SET_OF(name) ((rsci_measurement_set)1 << RSCI_SLOT_##name)

struct rsci_measurement {
    uint32_t number;
    enum rsc_subject subject;
    uint32_t row_bytes;
    const char *name;
};

extern const struct rsci_measurement rsci_measurements[RSCI_SLOTS];

/* RSCI_SLOTS for a number that is no measurement. */
enum rsci_slot rsci_slot_of(uint32_t number);

rsci_measurement_set rsci_measurements_of(enum rsc_subject subject);

static inline bool rsci_set_has(rsci_measurement_set set, enum rsci_slot slot)
{
    return set >> slot & 1;
}

#endif
