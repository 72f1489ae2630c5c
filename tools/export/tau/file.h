/* One thread's file of a TAU profile, as strictly as Hatchet needs it. */
#ifndef TOOLS_EXPORT_TAU_FILE_H
#define TOOLS_EXPORT_TAU_FILE_H

#include <stdio.h>

#include "tools/analysis/facts.h"
#include "tools/export/regions/tree.h"

/* An rsci_speller. */
void rsci_tau_spell(char *name);

/* A user event of one sample, named "GROUP: NAME". */
struct rsci_tau_event {
    const char *group;
    const char *name;
    double value;
};

struct rsci_tau_file {
    const struct rsci_region_tree *tree; /* settled; its traffic is left to the events */
    /* Pointers to the branches that only the node's other threads have. They get lines of zeros,
     * which ParaProf passes over, and without which Hatchet fails under pandas 3. */
    struct rsci_buffer others;
    struct rsci_facts metadata;
    struct rsci_buffer events; /* of struct rsci_tau_event */
};

void rsci_tau_file_write(const struct rsci_tau_file *contents, FILE *file);

#endif
