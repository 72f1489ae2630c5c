/* Messages between monitors. A message to this node takes the same path, without the host. */
#ifndef PROFILING_MONITOR_CONTROL_H
#define PROFILING_MONITOR_CONTROL_H

#include <rscope/host.h>

#include "base/buffer.h"

enum rsci_control_type {
    RSCI_CONTROL_PING = 1,
    RSCI_CONTROL_PONG,
    RSCI_CONTROL_NODE_QUERY,
    RSCI_CONTROL_NODE_PART,
    RSCI_CONTROL_NODE_DISMISSAL,
    RSCI_CONTROL_BARRIER_QUERY,
    RSCI_CONTROL_BARRIER_ANSWER,
    RSCI_CONTROL_BARRIER_WITHDRAWAL,
    RSCI_CONTROL_RESPONSE,
    RSCI_CONTROL_RECEIPT,
    RSCI_CONTROL_CONSUMED,
    RSCI_CONTROL_END,
    RSCI_CONTROL_LOAD_QUESTION,
    RSCI_CONTROL_LOAD_ANSWER,
    RSCI_CONTROL_CANVASS,
    RSCI_CONTROL_REPLIES,
    RSCI_CONTROL_TYPES_END,
};

/* What a handler gets. It checks what it reads, and ignores a message that makes no sense. */
struct rsci_control_message {
    uint32_t source;
    uint64_t received; /* local time */
    struct rsci_cursor body;
};

/* The monitor only. The message is `head` and then `tail`. False if it could not be sent. */
bool rsci_control_send(rsc_profiler *profiler, uint32_t node, enum rsci_control_type type,
                       struct rsc_bytes head, struct rsc_bytes tail);
/* Any thread. A message to this node that holds one number. False if memory ran out. */
bool rsci_control_post(rsc_profiler *profiler, enum rsci_control_type type, uint64_t number);

/* Refuses another node if the host has no lane to reach it on. */
RSC_CHECKED rsc_status rsci_control_check(const rsc_profiler *profiler, uint32_t node);

#endif
