#include "test/live/lone_host.h"

#include <stdlib.h>
#include <unistd.h>

rsc_profiler *lone_profiler;
struct rsci_contact contact;

void lone_host_start(void)
{
    setenv(RSCI_SOCKET_DIR_VARIABLE, SOCKETS, 1);
    char program[] = "lone";
    char directory[] = "-prof:dir=" FORGED_LOGS;
    char *argv[] = {program, directory, NULL};
    rsc_options *options = NULL;
    ck_assert_ok(rsc_options_parse(&(int){2}, argv, &options));
    struct rsc_host host = {.size = sizeof host, .nodes = 1, .recorders = 1, .run_id = LONE_RUN};
    ck_assert_ok(rsc_profiler_create(&host, options, &lone_profiler));
    rsc_options_destroy(options);
    ck_assert_ok(rsc_profiler_start(lone_profiler));
    UNTIL(access(LONE_BOARD "/" RSCI_STATUS_FILE, F_OK) == 0);
    ck_assert_ok(rsci_contact_init(&contact, FORGED_LOGS, NULL));
}

void lone_host_stop(void)
{
    rsc_profiler_destroy(lone_profiler);
    lone_profiler = NULL;
}

void hide_sockets(void)
{
    setenv(RSCI_SOCKET_DIR_VARIABLE, "elsewhere", 1);
}
