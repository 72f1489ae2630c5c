#include "profiling/request/measurement.h"

#define AS_ENTRY(number, name, subject, row, meaning) \
    {(number), RSC_SUBJECT_##subject, sizeof(struct row), "RSC_" #name},

const struct rsci_measurement rsci_measurements[RSCI_SLOTS] = {RSC_MEASUREMENTS(AS_ENTRY)};

enum rsci_slot rsci_slot_of(uint32_t number)
{
    enum rsci_slot slot = 0;
    while (slot < RSCI_SLOTS && rsci_measurements[slot].number != number)
        slot++;
    return slot;
}

rsci_measurement_set rsci_measurements_of(enum rsc_subject subject)
{
    rsci_measurement_set set = 0;
    for (enum rsci_slot slot = 0; slot < RSCI_SLOTS; slot++)
        set |= (rsci_measurement_set)(rsci_measurements[slot].subject == subject) << slot;
    return set;
}
