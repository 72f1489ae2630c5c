/* Judges a hearing. doc/why.md has the rules, and why. */
#ifndef TOOLS_WHY_VERDICT_H
#define TOOLS_WHY_VERDICT_H

#include "tools/why/likeness.h"
#include "tools/why/pace.h"

/* A job must have stood for this long to be called stuck. */
#define RSCI_STUCK_NS ((uint64_t)(2500 * RSCI_MS))

/* One that is not firm may be the first moments of something else. Those of a job that runs are
 * last. */
#define RSCI_REASONS(X) /* NAME, verdict, is firm */ \
    X(FINISHED, "finished", true)                    \
    X(ENDED, "ended", true)                          \
    X(SILENT, "node-silent", false)                  \
    X(LOCK_HELD, "node-silent", true)                \
    X(NO_PULSE, "unknown", false)                    \
    X(UNTOLD, "unknown", true)                       \
    X(DEADLOCK, "deadlock", true)                    \
    X(LIVELOCK, "livelock", true)                    \
    X(SLOW, "slow", false)                           \
    X(COMPLETING, "running", false)                  \
    X(LONG_TASK, "running", true)                    \
    X(COMPUTING, "running", true)                    \
    X(LONG_WORK, "running", true)                    \
    X(DELAYED, "running", true)                      \
    X(IDLE, "running", true)                         \
    X(SETTLING, "running", false)

#define RSCI_AS_REASON(NAME, verdict, is_firm) RSCI_REASON_##NAME,
enum rsci_reason {
    RSCI_REASONS(RSCI_AS_REASON)
};

struct rsci_verdict {
    struct rsci_hearing hearing;
    struct rsci_pace pace;
    struct rsci_chains chains;
    struct rsci_table groups; /* of struct rsci_like_nodes */

    enum rsci_reason reason;
    enum rsci_reason last_doing; /* what a job that has ended was doing */
    struct rsci_node_list nodes; /* to blame, or silent */
    bool has_ended;
};

/* As for a job that is still there. */
void rsci_verdict_init(struct rsci_verdict *verdict, struct rsci_run *run, enum rsci_source source);
/* It has turned out to be over. One that was stuck or slow keeps its verdict. */
void rsci_verdict_note_end(struct rsci_verdict *verdict);
void rsci_verdict_fini(struct rsci_verdict *verdict);

const char *rsci_verdict_name(const struct rsci_verdict *verdict);
bool rsci_verdict_is_firm(const struct rsci_verdict *verdict);

#endif
