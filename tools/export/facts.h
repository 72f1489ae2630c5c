/* The metadata that every back end writes out. */
#ifndef TOOLS_EXPORT_FACTS_H
#define TOOLS_EXPORT_FACTS_H

#include "tools/analysis/facts.h"
#include "tools/export/scene.h"

/* The first run's facts have their own names, and the second's start with "run2.". End with
 * rsci_facts_fini(). */
void rsci_facts_of_scene(struct rsci_facts *facts, const struct rsci_scene *scene);

#endif
