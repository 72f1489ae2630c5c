#include "test/job/asking.h"

#include <signal.h>
#include <unistd.h>

#include "tools/load/run.h"

enum {
    LOOK_AGAIN_US = 50000
};

json_t *await_verdict(const char *verdict, const char *part)
{
    static json_t *answer;
    for (;; usleep(LOOK_AGAIN_US)) {
        struct command why = RSCOPE("why", ASKED_LOGS, "--json");
        if (why.status == 1)
            continue; /* there is no log yet */
        ck_assert_exits(why, 0);
        json_decref(answer);
        answer = json_loads(why.out, JSON_REJECT_DUPLICATES, NULL);
        ck_assert_msg(answer, "not JSON: %.3000s", why.out);
        const char *given = text_at(answer, "verdict");
        bool is_awaited = strstr(text_at(answer, "text"), part);
        ck_assert_msg(strcmp(given, verdict) == 0 || !strstr(given, "lock"), "%.3000s", why.out);
        if (is_awaited && strcmp(given, verdict) == 0)
            return answer;
    }
}

static void signal_process(void *number, const struct rsci_record *record)
{
    if (record->type != RSCI_RECORD_RUN)
        return;
    ck_assert_uint_gt(record->run.process, 1);
    kill((pid_t)record->run.process, *(int *)number); /* it may have gone with another */
}

void signal_logged_node(unsigned node, int number)
{
    struct rsci_run run;
    ck_assert_ok(rsci_run_init(&run, ASKED_LOGS, NULL));
    ck_assert_ptr_nonnull(rsci_run_node(&run, node));
    rsci_run_read_as_written(&run, rsci_run_node(&run, node), 0, 1, signal_process, &number);
    rsci_run_fini(&run);
}
