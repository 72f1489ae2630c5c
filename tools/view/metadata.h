/* A run's metadata, as the report shows it. */
#ifndef TOOLS_VIEW_METADATA_H
#define TOOLS_VIEW_METADATA_H

#include "tools/analysis/facts.h"
#include "tools/view/json_values.h"
#include "tools/view/page.h"

/* As much as fits one line, the user's values first. */
void rsci_print_metadata_line(struct rsci_page *page, const struct rsci_run *run);
/* All of it, a line each, and nothing cut. */
void rsci_print_metadata(const struct rsci_run *run);

json_t *rsci_fact_json(const struct rsci_fact *fact);
json_t *rsci_metadata_json(const struct rsci_run *run);

#endif
