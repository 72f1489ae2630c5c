#include "tools/export/facts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_later_run(struct rsci_facts *facts, const struct rsci_run *run, size_t number)
{
    struct rsci_facts later;
    rsci_facts_of_run(&later, run);
    for (size_t i = 0; i < later.count; i++) {
        struct rsci_fact fact = later.list[i];
        size_t bytes = strlen(fact.name) + sizeof "run18446744073709551615.";
        char *name = rsci_allocate(bytes);
        snprintf(name, bytes, "run%zu.%s", number, fact.name);
        fact.name = name;
        if (!rsci_facts_add(facts, fact))
            rsci_facts_add_renamed(facts, fact);
        free(name);
    }
    rsci_facts_fini(&later);
}

void rsci_facts_of_scene(struct rsci_facts *facts, const struct rsci_scene *scene)
{
    rsci_facts_of_run(facts, scene->timeline.runs[0].run);
    for (size_t i = 1; i < scene->timeline.count; i++)
        add_later_run(facts, scene->timeline.runs[i].run, i + 1);
}
