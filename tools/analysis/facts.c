#include "tools/analysis/facts.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/real.h"

enum {
    SECONDS_A_DAY = 86400,
    MOST_CIRCUMSTANCES = 64,
    MOST_USERS_FACTS = 1024,
    MOST_LIST_ITEMS = 64
};

/* clang-format off */
/* A user's key gives way to these even in a run that lacks the fact, so that it has the same name
 * in all runs that are compared. */
static const char *const built_in_names[] = {
    "launchdate", "launchday", "executable", "cmdline", "walltime", "run_id", "complete",
    "jobsize", "hostname", "numhosts", "hostlist", "rscope_version", "user", "executablepath",
    "cluster", "scheduler", "jobid", "runtime", "transport", "cores_per_host",
    "numa_domains_per_host", "cores_per_node", "processors_per_node", "workers_per_node",
    "memories_per_node", "memory_bytes_per_node", "nodes_differ_in", "keys_left_out",
};
/* clang-format on */

static bool is_built_in(const char *name)
{
    for (size_t i = 0; i < RSCI_COUNT_OF(built_in_names); i++) {
        if (strcmp(built_in_names[i], name) == 0)
            return true;
    }
    return false;
}

static void add_text(struct rsci_facts *facts, const char *name, const char *text)
{
    if (text && *text)
        rsci_facts_add(facts, (struct rsci_fact){name, RSCI_FACT_TEXT, .text = text});
}

static void add_integer(struct rsci_facts *facts, const char *name, enum rsci_fact_type type,
                        int64_t value)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRId64, value);
    rsci_facts_add(facts, (struct rsci_fact){name, type, text, .integer = value});
}

/* ---- Lists ---- */

struct list {
    struct rsci_buffer text;
    size_t count; /* with those that found no room */
};

static void add_item(struct list *list, const char *item)
{
    if (list->count++ >= MOST_LIST_ITEMS)
        return;
    if (list->count > 1)
        *(char *)rsci_array_add(&list->text, 1) = ',';
    for (size_t i = 0; item[i] && i < 2 * (size_t)RSC_NAME_BYTES; i++)
        *(char *)rsci_array_add(&list->text, 1) = (char)(item[i] == ',' ? '?' : item[i]);
}

static void end_list(struct rsci_facts *facts, const char *name, struct list *list)
{
    const char *end = list->count > MOST_LIST_ITEMS ? ",..." : "";
    memcpy(rsci_array_add(&list->text, strlen(end) + 1), end, strlen(end) + 1);
    if (list->count > 0)
        rsci_facts_add(facts, (struct rsci_fact){name, RSCI_FACT_LIST, .text = list->text.data});
    rsci_buffer_fini(&list->text);
}

/* ---- From the run records ---- */

static void add_launch(struct rsci_facts *facts, const struct rsci_run *run)
{
    int64_t launched = (int64_t)(run->started_unix_ns / RSCI_SECOND);
    if (run->program) {
        add_integer(facts, "launchdate", RSCI_FACT_DATE, launched);
        add_integer(facts, "launchday", RSCI_FACT_DATE, launched - launched % SECONDS_A_DAY);
    }
    add_text(facts, "executable", run->program);
    add_text(facts, "cmdline", run->command);
    double seconds = (double)(run->end - run->start) / RSCI_SECOND;
    rsci_facts_add(facts, (struct rsci_fact){"walltime", RSCI_FACT_REAL,
                                             rsci_real_text(seconds).text, .real = seconds});
    char id[32];
    snprintf(id, sizeof id, RSCI_RUN_ID_FORMAT, run->catalog.run_id);
    add_text(facts, "run_id", id);
    add_integer(facts, "complete", RSCI_FACT_INTEGER, rsci_run_complete(run));
    add_text(facts, "rscope_version", run->version);
}

static void add_hosts(struct rsci_facts *facts, const struct rsci_run *run)
{
    struct rsci_map seen = {0};
    struct list hosts = {0};
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_log *log = rsci_run_node(run, node);
        if (!log || !log->host || !*log->host || rsci_map_get(&seen, (uintptr_t)log->host))
            continue;
        if (rsci_map_put(&seen, (uintptr_t)log->host, &seen) != RSC_OK)
            rsci_out_of_memory();
        if (hosts.count == 0)
            add_text(facts, "hostname", log->host);
        add_item(&hosts, log->host);
    }
    rsci_map_fini(&seen, NULL);
    if (hosts.count > 0)
        add_integer(facts, "numhosts", RSCI_FACT_INTEGER, (int64_t)hosts.count);
    end_list(facts, "hostlist", &hosts);
}

/* ---- From the meta records ---- */

/* A number that is not what the log says it is stays text. One that is gets our own spelling. */
static struct rsci_fact fact_of(const struct rsci_meta_pair *pair, struct rsci_real_text *spelling)
{
    struct rsci_fact fact = {pair->key, RSCI_FACT_TEXT, pair->value,
                             .is_users = pair->author != RSCI_BY_PROFILER};
    if (!fact.is_users && strcmp(pair->key, "executablepath") == 0)
        fact.type = RSCI_FACT_PATH;
    char *end = NULL;
    struct rsci_fact number = fact;
    number.text = spelling->text;
    if (pair->type == RSC_VALUE_INTEGER) {
        errno = 0;
        number.type = RSCI_FACT_INTEGER;
        number.integer = strtoll(pair->value, &end, 10);
        if (errno)
            return fact;
        snprintf(spelling->text, sizeof spelling->text, "%" PRId64, number.integer);
    } else if (pair->type == RSC_VALUE_REAL) {
        number.type = RSCI_FACT_REAL;
        number.real = strtod(pair->value, &end);
        if (!isfinite(number.real))
            return fact;
        *spelling = rsci_real_text(number.real);
    }
    return end && end != pair->value && !*end ? number : fact;
}

static void note_variety(const struct rsci_facts *facts, const struct rsci_meta_pair *pair,
                         struct list *varying)
{
    if (rsci_meta_varies(pair))
        add_item(varying, facts->list[facts->count - 1].name);
}

static void add_circumstances(struct rsci_facts *facts, const struct rsci_table *pairs,
                              struct list *varying)
{
    for (size_t i = 0; i < RSCI_MIN(pairs->count, (size_t)MOST_CIRCUMSTANCES); i++) {
        const struct rsci_meta_pair *pair = rsci_table_at(pairs, i);
        struct rsci_real_text spelling;
        if (rsci_facts_add(facts, fact_of(pair, &spelling)))
            note_variety(facts, pair, varying);
    }
}

/* Those that must be renamed come last, so that they take no other's name. A node logs its flags
 * before the program's values, so a flag has the first claim. */
static void add_users_facts(struct rsci_facts *facts, const struct rsci_table *pairs,
                            struct list *varying)
{
    size_t count = RSCI_MIN(pairs->count, (size_t)MOST_USERS_FACTS);
    bool kept_name[MOST_USERS_FACTS];
    struct rsci_real_text spelling;
    for (size_t i = 0; i < count; i++) {
        const struct rsci_meta_pair *pair = rsci_table_at(pairs, i);
        kept_name[i] = !is_built_in(pair->key) && rsci_facts_add(facts, fact_of(pair, &spelling));
        if (kept_name[i])
            note_variety(facts, pair, varying);
    }
    for (size_t i = 0; i < count; i++) {
        if (kept_name[i])
            continue;
        rsci_facts_add_renamed(facts, fact_of(rsci_table_at(pairs, i), &spelling));
        note_variety(facts, rsci_table_at(pairs, i), varying);
    }
    if (pairs->count > count)
        add_integer(facts, "keys_left_out", RSCI_FACT_INTEGER, (int64_t)(pairs->count - count));
}

void rsci_facts_of_run(struct rsci_facts *facts, const struct rsci_run *run)
{
    *facts = (struct rsci_facts){0};
    struct list varying = {0};
    add_launch(facts, run);
    add_integer(facts, "jobsize", RSCI_FACT_INTEGER, run->node_count);
    add_hosts(facts, run);
    add_circumstances(facts, &run->circumstances, &varying);
    add_users_facts(facts, &run->meta, &varying);
    end_list(facts, "nodes_differ_in", &varying);
}
