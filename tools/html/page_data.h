/* All that the page shows, as JSON of a bounded size. page/types.d.ts describes it. Only the page's
 * own script reads it, so its keys are free to change. */
#ifndef TOOLS_HTML_PAGE_DATA_H
#define TOOLS_HTML_PAGE_DATA_H

#include "tools/diagnosis/findings.h"
#include "tools/view/json_values.h"

json_t *rsci_page_data_json(struct rsci_run *run, const struct rsci_diagnosis *diagnosis);

#endif
