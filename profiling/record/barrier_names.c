#include "profiling/record/barrier_names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void rsci_barrier_names_init(struct rsci_barrier_names *names)
{
    pthread_mutex_init(&names->lock, NULL);
    rsci_list_init(&names->names);
}

void rsci_barrier_names_fini(struct rsci_barrier_names *names)
{
    RSCI_LIST_EACH (name, &names->names, struct rsci_barrier_name, in_names) {
        rsci_map_fini(&name->lateness, free);
        free(name);
    }
    pthread_mutex_destroy(&names->lock);
}

static struct rsci_barrier_name *find(const struct rsci_barrier_names *names, const char *text)
{
    RSCI_LIST_EACH (name, &names->names, struct rsci_barrier_name, in_names) {
        if (strcmp(name->name, text) == 0)
            return name;
    }
    return NULL;
}

struct rsci_barrier_name *rsci_barrier_name_locked(struct rsci_barrier_names *names,
                                                   const char name[RSC_NAME_BYTES])
{
    const char *text = name;
    struct rsci_barrier_name *found = find(names, text);
    if (!found && names->count >= RSCI_MOST_BARRIER_NAMES) {
        text = "(other)";
        found = find(names, text);
    }
    if (found)
        return found;
    struct rsci_barrier_name *made = calloc(1, sizeof *made);
    if (made) {
        snprintf(made->name, sizeof made->name, "%s", text);
        rsci_list_append(&names->names, &made->in_names);
        names->count++;
    }
    return made;
}

struct rsci_lateness *rsci_barrier_lateness_locked(struct rsci_barrier_name *name, uint32_t node)
{
    struct rsci_lateness *lateness = rsci_map_get(&name->lateness, node + 1);
    if (lateness)
        return lateness;
    lateness = calloc(1, sizeof *lateness);
    if (!lateness || rsci_map_put(&name->lateness, node + 1, lateness) != RSC_OK) {
        free(lateness);
        return NULL;
    }
    lateness->node = node;
    return lateness;
}
