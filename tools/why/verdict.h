/* Judges a hearing. doc/why.md has the rules, and why. */
#ifndef TOOLS_WHY_VERDICT_H
#define TOOLS_WHY_VERDICT_H

#include "tools/why/likeness.h"
#include "tools/why/pace.h"

/* A job must have stood for this long to be called stuck. */
#define RSCI_STUCK_NS ((uint64_t)(2500 * RSCI_MS))

/* When a reason can be relied on. A look may catch a brief task, or the first moments of a hang. */
enum rsci_sureness {
    RSCI_SURE_AT_ONCE,
    RSCI_SURE_IF_REPEATED,
    RSCI_SURE_IF_MORE_COMPLETES,
};

/* Those of a job that runs are last. */
#define RSCI_REASONS(X) /* NAME, verdict, sureness */ \
    X(FINISHED, "finished", AT_ONCE)                  \
    X(ENDED, "ended", AT_ONCE)                        \
    X(SILENT, "node-silent", IF_REPEATED)             \
    X(LOCK_HELD, "node-silent", IF_REPEATED)          \
    X(NO_PULSE, "unknown", IF_MORE_COMPLETES)         \
    X(UNTOLD, "unknown", AT_ONCE)                     \
    X(DEADLOCK, "deadlock", AT_ONCE)                  \
    X(LIVELOCK, "livelock", IF_REPEATED)              \
    X(SLOW, "slow", IF_MORE_COMPLETES)                \
    X(COMPLETING, "running", IF_MORE_COMPLETES)       \
    X(LONG_TASK, "running", IF_REPEATED)              \
    X(COMPUTING, "running", IF_REPEATED)              \
    X(LONG_WORK, "running", IF_REPEATED)              \
    X(GROWING, "running", IF_MORE_COMPLETES)          \
    X(DELAYED, "running", IF_REPEATED)                \
    X(IDLE, "running", AT_ONCE)                       \
    X(SETTLING, "running", IF_MORE_COMPLETES)

#define RSCI_AS_REASON(NAME, verdict, sureness) RSCI_REASON_##NAME,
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
    struct rsci_node_list lost;  /* the others ended the job over their death */
    bool has_ended;
};

/* As for a job that is still there. */
void rsci_verdict_init(struct rsci_verdict *verdict, struct rsci_run *run, enum rsci_source source);
/* It has turned out to be over. One that was stuck keeps its verdict, and so does one that was
 * slow and has lost no node. */
void rsci_verdict_note_end(struct rsci_verdict *verdict);
void rsci_verdict_fini(struct rsci_verdict *verdict);

const char *rsci_verdict_name(const struct rsci_verdict *verdict);
/* Those that the verdict is about: of a job that has ended, the lost ones, if there are any. */
const struct rsci_node_list *rsci_verdict_nodes(const struct rsci_verdict *verdict);
enum rsci_sureness rsci_verdict_sureness(const struct rsci_verdict *verdict);

#endif
