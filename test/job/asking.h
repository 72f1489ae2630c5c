/* Asking `rscope why` about a real job, whose logs go to ASKED_LOGS. */
#ifndef TEST_JOB_ASKING_H
#define TEST_JOB_ASKING_H

#include "test/job/job.h"
#include "test/tools/stage.h"

#define ASKED_LOGS "logs"
#define ASKED_FLAGS "-prof:dir", ASKED_LOGS, "-prof:stall", "500ms"

/* Asks until the answer is that verdict, with that part in its text. On the way,
 * the job must never be called a deadlock or livelock that it is not. */
json_t *await_verdict(const char *verdict, const char *part);

/* The node's process is the one that its log names. */
void signal_logged_node(unsigned node, int number);

#endif
