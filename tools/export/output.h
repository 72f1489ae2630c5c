/* An export's file, or directory of files. Nothing is seen under its name until it is whole. */
#ifndef TOOLS_EXPORT_OUTPUT_H
#define TOOLS_EXPORT_OUTPUT_H

#include <stdio.h>

#include "tools/export/draft.h"
#include "tools/load/progress.h"

/* What POSIX allows in a portable file name. */
#define RSCI_PORTABLE_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"

struct rsci_destination {
    const char *path;
    const char *files; /* NULL for one file; else a shell pattern for all in the directory */
    bool may_replace;
};

struct rsci_output {
    struct rsci_destination destination;
    char *target; /* its path, with no link or slash at the end */
    char *made;   /* in the draft */
    struct rsci_draft draft;
    struct rsci_progress *progress; /* to wipe before a warning; may be NULL */
    bool failed;
    uint64_t bytes;
};

/* Whether that may be written. Says why if not. */
RSC_CHECKED rsc_status rsci_destination_check(const struct rsci_destination *destination);

/* Says why if it fails. The struct must not move. */
RSC_CHECKED rsc_status rsci_output_init(struct rsci_output *output,
                                        const struct rsci_destination *destination);
/* Gives it its name, unless a write has failed. */
RSC_CHECKED rsc_status rsci_output_publish(struct rsci_output *output);
void rsci_output_fini(struct rsci_output *output);

/* One file at a time. `name` is NULL unless the format is a directory. Returns NULL if it has said
 * why; the export then fails. */
FILE *rsci_output_open(struct rsci_output *output, const char *name);
/* If any write failed, it says why, and the export fails. */
void rsci_output_close(struct rsci_output *output, FILE *file);

#endif
