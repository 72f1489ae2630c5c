/* The report's first section. The worst finding is told in full, and the rest as they fit. */
#include "tools/view/finding_words.h"
#include "tools/view/report_text.h"
#include "tools/view/words.h"

enum {
    LINES_WITH_EVIDENCE = 4, /* after which a finding gets one sentence */
    MOST_LINES = 6
};

static size_t count_from(const struct rsci_finding *finding)
{
    size_t count = 0;
    for (; finding; finding = finding->next)
        count++;
    return count;
}

static void print_finding(struct rsci_page *page, const struct rsci_diagnosis *diagnosis,
                          const struct rsci_finding *finding, size_t number, bool in_full)
{
    rsci_page_add(page, "%zu. ", number);
    rsci_add_finding(page, diagnosis, finding);
    if (in_full)
        rsci_add_evidence(page, finding);
    rsci_page_end_item(page);
    if (!in_full || !finding->explains)
        return;
    rsci_page_add(page, "-> ");
    rsci_add_finding(page, diagnosis, finding->explains);
    if (finding->explains->next)
        rsci_page_add(page, " And %zu more.", count_from(finding->explains->next));
    rsci_page_end_item(page);
}

static void add_blind_spots(struct rsci_page *page, const struct rsci_run_report *report)
{
    const char *separator = " Too little was measured to judge";
    bool any = false;
    if (!rsci_run_complete(report->run)) {
        rsci_page_add(page, " Some logs are missing or cut, so there may be more.");
        return;
    }
    for (enum rsc_domain domain = 0; domain < RSCI_DOMAINS; domain++) {
        if (rsci_domain_was_judged(report, domain))
            continue;
        rsci_page_add(page, "%s %s", any ? "," : separator, report->coverage[domain].domain);
        any = true;
    }
    if (any)
        rsci_page_add(page, " fully.");
}

void rsci_print_findings(struct rsci_page *page, const struct rsci_diagnosis *diagnosis)
{
    rsci_page_heading(page, diagnosis->worst
                                ? "Findings, and how long each lasted (the run may have lost less)"
                                : "Findings");
    size_t first_line = page->lines;
    struct rsci_words standstill = rsci_standstill_words(&diagnosis->report->run->standstill);
    if (*standstill.text) {
        rsci_page_add(page, "%s", standstill.text);
        rsci_page_end_paragraph(page);
    }
    const struct rsci_finding *finding = diagnosis->worst;
    for (size_t number = 1; finding && page->lines - first_line < MOST_LINES; number++) {
        print_finding(page, diagnosis, finding, number,
                      page->lines - first_line < LINES_WITH_EVIDENCE);
        finding = finding->next;
    }
    if (finding)
        rsci_page_add(page, "And %zu more; --json has them all.", count_from(finding));
    if (!diagnosis->worst)
        rsci_page_add(page, "Nothing %swas found that lasted for %g%% of the run.",
                      *standstill.text ? "else " : "", 100 * diagnosis->least_share);
    add_blind_spots(page, diagnosis->report);
    rsci_page_end_paragraph(page);
}
