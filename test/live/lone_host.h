/* A host of one node inside the test, with real threads, socket and files. */
#ifndef TEST_LIVE_LONE_HOST_H
#define TEST_LIVE_LONE_HOST_H

#include "test/tools/forge.h"
#include "tools/live/contact.h"

#define LONE_RUN 0x1234567800000001U
#define LONE_BOARD FORGED_LOGS "/.1234567800000001.live"
#define SOCKETS "sockets"
#define LONE_SOCKET SOCKETS "/1234567800000001-0"

extern rsc_profiler *lone_profiler;
extern struct rsci_contact contact;

/* Returns once there is a status. */
void lone_host_start(void);
void lone_host_stop(void);

/* As from a login node. */
void hide_sockets(void);

/* A job's deadlines are real, and a loaded machine may miss one. So this waits for an answer. */
#define UNTIL(condition)                                         \
    while (!(condition)) {                                       \
        nanosleep(&(struct timespec){.tv_nsec = RSCI_MS}, NULL); \
    }

#endif
