/* The releases of legion_prof. Each reads exactly one version of the log. */
#ifndef TOOLS_EXPORT_LEGION_READERS_H
#define TOOLS_EXPORT_LEGION_READERS_H

#include <stdbool.h>
#include <stdint.h>

#include "tools/view/words.h"

struct rsci_legion_reader {
    const char *release; /* as Legion names it: 25.06 */
    const char *crate;   /* as cargo does: 0.2506.0 */
    unsigned log_version;
    bool has_external_rows;
    bool checks_capacity; /* it panics if a memory's instances ever add up to more */
    bool needs_wayland;   /* as it is published, its viewer has no X11 */
};

const struct rsci_legion_reader *rsci_legion_newest_reader(void);
const struct rsci_legion_reader *rsci_legion_newest_reader_for_x11(void);

/* For a message: 25.06, 25.09 and so on. */
struct rsci_words rsci_legion_releases(void);

/* NULL if there is none. */
const struct rsci_legion_reader *rsci_legion_reader_of(uint64_t log_version);

/* Takes either spelling. Says why if there is none. */
const struct rsci_legion_reader *rsci_legion_reader_named(const char *version);

/* For what `legion_prof --version` printed. Says so if that release is not known: then a later one
 * gets the newest, and an earlier one NULL. */
const struct rsci_legion_reader *rsci_legion_reader_installed(const char *version);

#endif
