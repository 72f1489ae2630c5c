/* A bar on standard error, if that is a terminal. All zero shows nothing. */
#ifndef TOOLS_LOAD_PROGRESS_H
#define TOOLS_LOAD_PROGRESS_H

#include <stdint.h>

struct rsci_progress {
    const char *what; /* NULL unless the bar is showing */
    unsigned pass;    /* from 1, where the same work is done again and again */
    uint64_t done;
    uint64_t total;
};

/* Takes the place of the bar before. */
void rsci_progress_begin(struct rsci_progress *progress, const char *what, uint64_t total);
void rsci_progress_begin_pass(struct rsci_progress *progress, const char *what, unsigned pass,
                              uint64_t total);
void rsci_progress_step(struct rsci_progress *progress);
/* Wipes the bar. Call it before anything else is printed. */
void rsci_progress_end(struct rsci_progress *progress);

#endif
