/* Note [Interim totals]
 * A node that is killed may lose only its last second, yet a summary must not grow with the run and
 * a bin may be an hour wide. So totals that the log is not yet due are taken at each flush all the
 * same, and go to interim files beside it. Those are begun afresh whenever they have grown, and
 * removed at the end.
 *
 * A total is taken only if it has changed. So it is held here until the log is due it, and then
 * goes there with the time of that moment, at which it is still true. The log ends up as it would
 * have been without interim files.
 *
 * An interim chunk has the number of the log's next chunk. That is its place, so a reader need not
 * compare times to find which of two records is the later. */
#ifndef PROFILING_MONITOR_INTERIM_H
#define PROFILING_MONITOR_INTERIM_H

#include <rscope/host.h>

#include "profiling/log/batch.h"
#include "profiling/log/latest.h"
#include "profiling/log/sink.h"

/* When the log is due a record. */
enum rsci_due {
    RSCI_DUE_AT_CHECKPOINT,
    RSCI_DUE_AT_END_OF_BIN,
    RSCI_DUE_NOW,
};

struct rsci_interim {
    struct rsci_latest held[RSCI_DUE_NOW];
    struct rsci_batch batch;
    bool is_fresh;        /* the batch begins a file */
    uint64_t file_bytes;  /* as rsci_batch_bytes() counts */
    uint64_t fresh_bytes; /* with which that file began */
};

void rsci_interim_init(struct rsci_interim *interim);
void rsci_interim_fini(struct rsci_interim *interim);

/* Forgets what the record replaces, and holds it unless it is due now. Returns whether it is held.
 */
bool rsci_interim_hold(struct rsci_interim *interim, enum rsci_due due, enum rsci_record_type type,
                       const void *record);
/* Gives up the totals that have fallen due. */
void rsci_interim_release(struct rsci_interim *interim, enum rsci_due due, int64_t now,
                          struct rsci_sink log);
/* Gives up a barrier's at once. Its end must be the last that any file says of it. */
void rsci_interim_release_barrier(struct rsci_interim *interim, const rsc_barrier_probe *probe,
                                  int64_t now, struct rsci_sink log);

/* If the file has grown enough, begins another and gives the sink all that is held. */
void rsci_interim_renew(struct rsci_interim *interim, struct rsci_sink file);

#endif
