/* The control lane and its thread, which go on while the data lane is jammed and while every
 * worker is stuck. */
#ifndef NETWORK_CONTROL_H
#define NETWORK_CONTROL_H

#include "base/list.h"
#include "base/thread.h"

struct rsci_network;

enum rsci_letter_kind {
    RSCI_LETTER_ACKNOWLEDGE,
    RSCI_LETTER_PROFILER,
    RSCI_LETTER_SUM,
    RSCI_LETTER_HEARTBEAT,
    RSCI_LETTER_JOB_OVER,
};

/* Something for the control thread's next round, which is a few milliseconds away at most. */
struct rsci_chore {
    struct rsci_list link;
    void (*run)(struct rsci_chore *chore);
};

struct rsci_control_thread {
    struct rsci_lane *lane;
    struct rsci_doorbell doorbell;
    pthread_t thread;
    bool started;

    pthread_mutex_t lock;
    struct rsci_list chores;
    int64_t next_round_ns; /* 0 while there are no rounds */
    bool stopping;
};

void rsci_control_thread_init(struct rsci_control_thread *control);
RSC_CHECKED rsc_status rsci_control_thread_start(struct rsci_network *network);
void rsci_control_thread_stop(struct rsci_control_thread *control);
void rsci_control_thread_fini(struct rsci_control_thread *control);

/* Any thread. The payload is copied, and arrives aligned for any type. */
RSC_CHECKED rsc_status rsci_letter_send(struct rsci_network *network, uint32_t node,
                                        enum rsci_letter_kind kind, struct rsc_bytes payload);
/* The same, for what the job cannot do without: a failure ends it. */
void rsci_letter_tell(struct rsci_network *network, uint32_t node, enum rsci_letter_kind kind,
                      struct rsc_bytes payload);

/* Any thread. Does nothing if the chore is already due. */
void rsci_chore_schedule(struct rsci_network *network, struct rsci_chore *chore);

#endif
