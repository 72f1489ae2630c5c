/* A scene's totals, for the formats that have no timeline. It reads one node at a time. */
#ifndef TOOLS_EXPORT_REGIONS_PROFILE_H
#define TOOLS_EXPORT_REGIONS_PROFILE_H

#include "tools/export/facts.h"
#include "tools/export/format.h"
#include "tools/export/regions/tree.h"
#include "tools/export/regions/trends.h"

struct rsci_profile {
    const struct rsci_export *job;
    struct rsci_region_tree tree;
    struct rsci_trends trends;
    struct rsci_table counters; /* of struct rsci_counter_sum */
};

/* Sees each node in turn, while the tree has its figures. */
typedef void (*rsci_profile_visitor)(void *context, struct rsci_profile *profile,
                                     const struct rsci_gains *node);

/* `spell` and `visit` may be NULL. It stops early if the output fails. */
void rsci_profile_read(struct rsci_profile *profile, const struct rsci_export *job,
                       rsci_speller spell, rsci_profile_visitor visit, void *context);
void rsci_profile_fini(struct rsci_profile *profile);

struct rsci_key_rules {
    rsci_speller spell;          /* may be NULL */
    const char *const *own_keys; /* the format's own, as shell patterns, and then NULL */
};

/* The scene's facts, what part of it was exported, and the sums of the counters that have been
 * read, under names that the format can take. End with rsci_facts_fini(). */
void rsci_profile_facts(const struct rsci_profile *profile, struct rsci_key_rules rules,
                        struct rsci_facts *facts);

#endif
