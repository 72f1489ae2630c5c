/* The path of a run whose host records no moments: from each operation to what it waited for last,
 * be that its launch, its precondition, an event or its processor. */
#ifndef TOOLS_PATH_EVENT_WALK_H
#define TOOLS_PATH_EVENT_WALK_H

#include "tools/path/path.h"

/* False if the logs hold no traced operation. */
bool rsci_path_follow_events(struct rsci_path *path);

#endif
