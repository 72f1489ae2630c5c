/* Looks at a job again and again: at its status while there is one, and otherwise at its logs. */
#ifndef TOOLS_TOP_WATCH_H
#define TOOLS_TOP_WATCH_H

#include "tools/top/follower.h"
#include "tools/top/picture.h"

struct rsci_top_watch {
    struct rsci_top_viewpoint viewpoint;
    struct rsci_follower follower;
    struct rsci_history statuses;
    struct rsci_history logs;
    bool follows_logs;
    int64_t least_status_ns; /* that the statuses must span, to take over from the logs */
    int64_t end;             /* of the last window, or RSCI_ABSENT */
};

/* The path and the judging must outlive it, and the struct must not move. */
void rsci_top_watch_init(struct rsci_top_watch *watch, const char *path, uint64_t run_id,
                         int64_t window_ns, const struct rsci_judging *judging);
void rsci_top_watch_fini(struct rsci_top_watch *watch);
/* Before the first look: has the logs serve until the statuses fill the whole window. */
void rsci_top_watch_start_from_logs(struct rsci_top_watch *watch);

/* `status` is what came by that way, and is not read if there was none. `focus` is the node to take
 * a close-up of, or RSCI_NO_NODE. The caller owns the picture. */
struct rsci_top_picture *rsci_top_watch_take(struct rsci_top_watch *watch, enum rsci_way way,
                                             struct rsc_bytes status, uint32_t focus,
                                             int64_t now_unix_ns);
/* The same, with what the job answers now. */
struct rsci_top_picture *rsci_top_watch_look(struct rsci_top_watch *watch,
                                             struct rsci_contact *contact, uint32_t focus);

#endif
