/* One UCX worker: packets to and from other nodes. Every call may be made from any thread. */
#ifndef NETWORK_LANE_H
#define NETWORK_LANE_H

#include <stdalign.h>

#include "base/counter.h"
#include "base/list.h"
#include "network/launcher.h"

/* At most. A header starts with its sender's node, as a uint32_t. */
#define RSCI_LANE_HEADER_BYTES 120

enum rsci_lane_purpose {
    RSCI_LANE_DATA,    /* eager or rendezvous, so packets may complete out of order */
    RSCI_LANE_CONTROL, /* always eager and in order, and it notices a far peer's death */
};

/* A packet that has arrived whole. Its receiver frees it. */
struct rsci_packet {
    struct rsci_list link;
    struct rsci_lane *lane;
    uint64_t neglected_ns; /* the most that it can have waited for somebody to poll */
    size_t header_bytes;
    size_t payload_bytes;
    alignas(uint64_t) char header[RSCI_LANE_HEADER_BYTES];
    alignas(max_align_t) char payload[];
};

/* NULL if memory ran out. The payload is copied unless its data is NULL. */
struct rsci_packet *rsci_packet_create(struct rsc_bytes header, struct rsc_bytes payload);

/* Its bytes must last until `done` is called, which must not use the lane. */
struct rsci_outgoing {
    struct rsc_bytes header;
    struct rsc_bytes payload;
    void (*done)(struct rsci_outgoing *outgoing);

    /* The lane's. */
    struct rsci_lane *lane;
    uint32_t node;
};

struct rsci_lane_failure {
    uint32_t node; /* this one, if the fault is its own */
    const char *reason;
};

struct rsci_lane;

/* The name and version of the library that was loaded. */
void rsci_lane_name_transport(char name[RSC_NAME_BYTES]);

/* Publishes its address. Peers are connected on first use, after the launcher's next fence. */
RSC_CHECKED rsc_status rsci_lane_create(const struct rsci_launcher *launcher,
                                        enum rsci_lane_purpose purpose, struct rsci_lane **lane);
void rsci_lane_destroy(struct rsci_lane *lane);

/* Returns true if the send needs polling to go on. A send that fails is the lane's failure. */
bool rsci_lane_send(struct rsci_lane *lane, uint32_t node, struct rsci_outgoing *outgoing);

/* Appends the packets that are complete, and returns whether anything moved. Returns false at once
 * if another thread is using the lane. */
bool rsci_lane_poll(struct rsci_lane *lane, struct rsci_list *arrived);

/* Before the first poll: lends it a running total of the time for which nobody could poll. */
void rsci_lane_count_neglect(struct rsci_lane *lane, const rsci_counter *neglected_ns);

/* After true, the descriptor becomes readable when there is more to poll for. */
bool rsci_lane_arm(struct rsci_lane *lane);
int rsci_lane_fd(const struct rsci_lane *lane);

/* The first failure, or NULL. It takes no lock. */
const struct rsci_lane_failure *rsci_lane_failure(const struct rsci_lane *lane);

/* Starts to flush and close every connection. Poll until the lane is quiet. */
void rsci_lane_disconnect(struct rsci_lane *lane);
bool rsci_lane_quiet(struct rsci_lane *lane);

#endif
