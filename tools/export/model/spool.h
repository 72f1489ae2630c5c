/* Bytes that are appended, and read back from anywhere. All but the newest are in a temporary file
 * that has no name, so that nothing is left behind however the command ends. */
#ifndef TOOLS_EXPORT_MODEL_SPOOL_H
#define TOOLS_EXPORT_MODEL_SPOOL_H

#include "base/buffer.h"

struct rsci_spool {
    /* Set this, and zero the rest. Spools share it, so that a full disk is reported once. From then
     * on they hold nothing that may be read. */
    bool *failed;
    int fd; /* open if anything is filed */
    uint64_t filed_bytes;
    struct rsci_buffer newest;
};

/* Room for up to `most_bytes`. Follow it with the end of what was put there. */
char *rsci_spool_reserve(struct rsci_spool *spool, size_t most_bytes);
void rsci_spool_commit(struct rsci_spool *spool, const char *end);

static inline uint64_t rsci_spool_size(const struct rsci_spool *spool)
{
    return spool->filed_bytes + spool->newest.size;
}

/* Ends the command if the disk does not give back what it took. */
void rsci_spool_read(const struct rsci_spool *spool, uint64_t offset, void *out, size_t size);

/* Leaves it empty, and ready for use. */
void rsci_spool_fini(struct rsci_spool *spool);

#endif
