#include "tools/load/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "base/macros.h"

static const char full[] = "##############################";

enum {
    BAR_COLUMNS = sizeof full - 1,
    WHAT_COLUMNS = 8,
    PASS_COLUMNS = sizeof ", pass 100" - 1,
    COLUMNS = WHAT_COLUMNS + BAR_COLUMNS + sizeof " [] 100%" - 1 + PASS_COLUMNS
};

static int percent_of(const struct rsci_progress *progress)
{
    return (int)(100 * RSCI_MIN(progress->done, progress->total) / progress->total);
}

static void draw(const struct rsci_progress *progress)
{
    int percent = percent_of(progress);
    char pass[sizeof ", pass 4294967295"] = "";
    if (progress->pass > 0)
        snprintf(pass, sizeof pass, ", pass %u", progress->pass);
    fprintf(stderr, "\r%-*s [%-*.*s] %3d%%%-*s", WHAT_COLUMNS, progress->what, BAR_COLUMNS,
            BAR_COLUMNS * percent / 100, full, percent, PASS_COLUMNS, pass);
}

void rsci_progress_begin(struct rsci_progress *progress, const char *what, uint64_t total)
{
    rsci_progress_begin_pass(progress, what, 0, total);
}

void rsci_progress_begin_pass(struct rsci_progress *progress, const char *what, unsigned pass,
                              uint64_t total)
{
    if (!isatty(STDERR_FILENO))
        return;
    *progress = (struct rsci_progress){.what = what, .pass = pass, .total = RSCI_MAX(total, 1)};
    draw(progress);
}

void rsci_progress_step(struct rsci_progress *progress)
{
    if (!progress->what)
        return;
    int before = percent_of(progress);
    progress->done++;
    if (percent_of(progress) != before)
        draw(progress);
}

void rsci_progress_end(struct rsci_progress *progress)
{
    if (progress->what)
        fprintf(stderr, "\r%*s\r", COLUMNS, "");
    progress->what = NULL;
}
