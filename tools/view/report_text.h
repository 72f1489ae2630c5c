/* The report on one screen. Each section has a fixed number of rows, and folds the rest. */
#ifndef TOOLS_VIEW_REPORT_TEXT_H
#define TOOLS_VIEW_REPORT_TEXT_H

#include "tools/analysis/report.h"
#include "tools/view/page.h"

void rsci_print_report(const struct rsci_run_report *report);

void rsci_print_workers(struct rsci_page *page, const struct rsci_run_report *report);
void rsci_print_annotations(struct rsci_page *page, const struct rsci_run_report *report);
void rsci_print_network(struct rsci_page *page, const struct rsci_run_report *report);
void rsci_print_barriers(struct rsci_page *page, const struct rsci_run_report *report);

#endif
