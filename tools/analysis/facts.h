/* A run's metadata, as a list of named and typed values. doc/metadata.md lists them. */
#ifndef TOOLS_ANALYSIS_FACTS_H
#define TOOLS_ANALYSIS_FACTS_H

#include "tools/load/run.h"

enum rsci_fact_type {
    RSCI_FACT_INTEGER,
    RSCI_FACT_REAL, /* finite */
    RSCI_FACT_DATE, /* `integer` is seconds since 1970 */
    RSCI_FACT_TEXT,
    RSCI_FACT_PATH,
    RSCI_FACT_LIST, /* `text` is its items, joined by commas; no item has one */
};

/* Names and texts are valid UTF-8, and may hold any character. */
struct rsci_fact {
    const char *name; /* not empty */
    enum rsci_fact_type type;
    const char *text; /* of every type: a number or a date is in decimal */
    int64_t integer;
    double real;
    bool is_users; /* from the program or from -prof:meta */
};

/* No two have the same name, and one that is not known is left out. All zero is empty. */
struct rsci_facts {
    struct rsci_fact *list;
    size_t count;
    size_t capacity;
};

void rsci_facts_of_run(struct rsci_facts *facts, const struct rsci_run *run);
void rsci_facts_fini(struct rsci_facts *facts);

/* NULL if there is none. */
const struct rsci_fact *rsci_facts_find(const struct rsci_facts *facts, const char *name);

/* Copies it, with '?' for each byte of malformed UTF-8. False if its name is empty or taken. */
bool rsci_facts_add(struct rsci_facts *facts, struct rsci_fact fact);
/* The same, as "meta.NAME", or with a number after "meta" if that is taken too. */
void rsci_facts_add_renamed(struct rsci_facts *facts, struct rsci_fact fact);

#endif
