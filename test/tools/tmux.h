/* A real terminal for one shell command: a tmux server of the test's own, which ends with it. */
#ifndef TEST_TOOLS_TMUX_H
#define TEST_TOOLS_TMUX_H

#include "test/support/command.h"

/* The command finds rscope in $RSCOPE. The terminal stays open after it, and shows its status. */
void tmux_start(int columns, int rows, const char *command);
void tmux_stop(void);

/* Runs a command of tmux, and gives what it printed. */
const char *tmux_run(const char *const *words);
#define TMUX(...) tmux_run(WORDS(__VA_ARGS__))
#define TMUX_PRESS(...) TMUX("send-keys", __VA_ARGS__)

/* Gives the screen once it shows `text`, with each run of spaces as one. */
const char *tmux_await(const char *text);

#endif
