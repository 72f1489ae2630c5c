#include "tools/analysis/facts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define SECONDS_A_DAY 86400

static char *copy_as_utf8(const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = memcpy(rsci_allocate(bytes), text, bytes);
    for (char *at = copy; *at;) {
        size_t length = rsci_utf8_length(at);
        if (length == 0)
            *at++ = '?';
        at += length;
    }
    return copy;
}

const struct rsci_fact *rsci_facts_find(const struct rsci_facts *facts, const char *name)
{
    for (size_t i = 0; i < facts->count; i++) {
        if (strcmp(facts->list[i].name, name) == 0)
            return &facts->list[i];
    }
    return NULL;
}

static void add(struct rsci_facts *facts, struct rsci_fact fact)
{
    if (!fact.text || !*fact.name || rsci_facts_find(facts, fact.name))
        return;
    if (facts->count == facts->capacity) {
        facts->capacity = 2 * facts->capacity + 32;
        facts->list = reallocarray(facts->list, facts->capacity, sizeof fact);
        if (!facts->list)
            rsci_out_of_memory();
    }
    fact.name = copy_as_utf8(fact.name);
    fact.text = copy_as_utf8(fact.text);
    facts->list[facts->count++] = fact;
}

static void add_integer(struct rsci_facts *facts, const char *name, enum rsci_fact_type type,
                        int64_t value)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, value);
    add(facts, (struct rsci_fact){name, type, text, .integer = value});
}

void rsci_facts_of_run(struct rsci_facts *facts, const struct rsci_run *run)
{
    *facts = (struct rsci_facts){0};
    int64_t launched = (int64_t)(run->started_unix_ns / RSCI_SECOND);
    if (run->program) {
        add_integer(facts, "launchdate", RSCI_FACT_DATE, launched);
        add_integer(facts, "launchday", RSCI_FACT_DATE, launched - launched % SECONDS_A_DAY);
    }
    add(facts, (struct rsci_fact){"executable", RSCI_FACT_TEXT, .text = run->program});
    add(facts, (struct rsci_fact){"cmdline", RSCI_FACT_TEXT, .text = run->command});
    add_integer(facts, "jobsize", RSCI_FACT_INTEGER, run->node_count);
    char text[32];
    double seconds = (double)(run->end - run->start) / RSCI_SECOND;
    snprintf(text, sizeof text, "%.9f", seconds);
    add(facts, (struct rsci_fact){"walltime", RSCI_FACT_REAL, text, .real = seconds});
    for (size_t i = 0; i < run->meta.count; i++) {
        const struct rsci_meta_pair *pair = rsci_table_at(&run->meta, i);
        add(facts, (struct rsci_fact){pair->key, RSCI_FACT_TEXT, pair->value, .is_users = true});
    }
}

void rsci_facts_fini(struct rsci_facts *facts)
{
    for (size_t i = 0; i < facts->count; i++) {
        free((char *)facts->list[i].name);
        free((char *)facts->list[i].text);
    }
    free(facts->list);
}
