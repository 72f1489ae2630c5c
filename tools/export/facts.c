#include "tools/export/facts.h"

void rsci_facts_of_scene(struct rsci_facts *facts, const struct rsci_scene *scene)
{
    rsci_facts_of_run(facts, scene->timeline.runs[0].run);
}
