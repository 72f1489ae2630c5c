/* A simulated job for following requests about many nodes. Each node's figure is the bytes that the
 * test has made it send, which takes no time. No domain is on unless a request raises it. */
#ifndef TEST_SIM_CROWD_H
#define TEST_SIM_CROWD_H

#include "test/sim/job.h"
#include "test/sim/responses.h"

#define CROWD_MOST_NODES 4096
#define CROWD_TIMEOUT_NS (50 * RSCI_MS)

/* These ask for the figure. */
#define CROWD_REQUEST(...) \
    RSC_REQUEST(RSC_MEASURE(RSC_MESSAGE_KINDS), .timeout_ns = CROWD_TIMEOUT_NS, __VA_ARGS__)
#define ABOUT_CROWD(...) CROWD_REQUEST(.subject = RSC_SUBJECT_JOB, __VA_ARGS__)

/* The queries, parts and dismissals of each node since the start. A test may clear them. */
extern struct crowd_mail {
    uint64_t sent;
    uint64_t received;
} crowd_mail[CROWD_MOST_NODES];

/* `adjust` is as in struct sim_plan. */
void crowd_start(uint32_t nodes, void (*adjust)(struct rsc_host *host));
/* Gives a node's network a standing level, so that it counts outside windows too. */
void crowd_measure(uint32_t node);
void crowd_wake_all(void);

void crowd_send(uint32_t node, uint64_t bytes);
/* Different for every node, and in no order. */
uint64_t crowd_share(uint32_t node);
/* Each node sends its share. Returns their sum. */
uint64_t crowd_send_shares(void);

/* The figure of all the nodes that answered; 0 if none did. */
uint64_t crowd_total(struct rsc_bytes response);
bool crowd_is_silent(struct rsc_bytes response, uint32_t node);
/* Fails if any node still has a part in a request, or a level above its standing one. */
void crowd_assert_at_rest(void);

#endif
