#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "tools/analysis/annotations.h"
#include "tools/export/regions/profile.h"
#include "tools/view/words.h"

enum {
    MOST_COUNTERS = RSC_MAX_KINDS /* each addition searches the list */
};

static bool is_formats_own(struct rsci_key_rules rules, const char *key)
{
    for (const char *const *pattern = rules.own_keys; *pattern; pattern++) {
        if (fnmatch(*pattern, key, 0) == 0)
            return true;
    }
    return false;
}

static void add(struct rsci_facts *facts, struct rsci_key_rules rules, const char *prefix,
                struct rsci_fact fact)
{
    char *key;
    if (asprintf(&key, "%s%s", prefix, fact.name) < 0)
        rsci_out_of_memory();
    if (rules.spell)
        rules.spell(key);
    fact.name = key;
    if (is_formats_own(rules, key) || !rsci_facts_add(facts, fact))
        rsci_facts_add_renamed(facts, fact);
    free(key);
}

static void add_integer(struct rsci_facts *facts, struct rsci_key_rules rules, const char *prefix,
                        const char *name, int64_t value)
{
    add(facts, rules, prefix,
        (struct rsci_fact){name, RSCI_FACT_INTEGER, rsci_words_of("%" PRId64, value).text,
                           .integer = value});
}

static void add_moment(struct rsci_facts *facts, struct rsci_key_rules rules, const char *name,
                       int64_t ns)
{
    double seconds = (double)ns / RSCI_SECOND;
    add(facts, rules, "export.",
        (struct rsci_fact){name, RSCI_FACT_REAL, rsci_words_of("%.9f", seconds).text,
                           .real = seconds});
}

void rsci_profile_facts(const struct rsci_profile *profile, struct rsci_key_rules rules,
                        struct rsci_facts *facts)
{
    const struct rsci_scene *scene = profile->job->scene;
    *facts = (struct rsci_facts){0};
    add_integer(facts, rules, "export.", "nodes", (int64_t)scene->site_count);
    add_moment(facts, rules, "from", scene->origin + scene->from);
    add_moment(facts, rules, "until", scene->origin + scene->to);

    struct rsci_facts of_scene;
    rsci_facts_of_scene(&of_scene, scene);
    for (size_t i = 0; i < of_scene.count; i++)
        add(facts, rules, "", of_scene.list[i]);
    rsci_facts_fini(&of_scene);

    if (profile->counters.count > MOST_COUNTERS)
        rsci_warn("the metadata has only the first %d of %zu counters", MOST_COUNTERS,
                  profile->counters.count);
    for (size_t i = 0; i < RSCI_MIN(profile->counters.count, (size_t)MOST_COUNTERS); i++) {
        const struct rsci_counter_sum *counter = rsci_table_at(&profile->counters, i);
        add_integer(facts, rules, "counter.", counter->name, counter->value);
    }
}
