/* What the page draws over time and by node, which takes two more readings of the logs. */
#ifndef TOOLS_HTML_PICTURES_H
#define TOOLS_HTML_PICTURES_H

#include "tools/diagnosis/findings.h"
#include "tools/view/json_values.h"

/* An object with `grid`, `figures`, `bands` and `sets`. */
json_t *rsci_pictures_json(struct rsci_run *run, const struct rsci_diagnosis *diagnosis);

#endif
