#include "test/tools/tmux.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "test/support/scratch.h"
#include "test/support/suite.h"

#define SOCKET "tmux.socket"
/* With -N a client never starts a server, which would outlive the test. */
#define CLIENT "tmux -u -N -S " SOCKET

enum {
    MOST_WORDS = 32
};

static struct command server;

const char *tmux_run(const char *const *words)
{
    static const char script[] = "exec " CLIENT " \"$@\"";
    const char *all[MOST_WORDS] = {"sh", "-c", script, "tmux"};
    size_t count = 0;
    while (all[count])
        count++;
    for (; *words; words++)
        all[count++] = *words;
    struct command client = command_finish(command_start(all));
    ck_assert_exits(client, 0);
    return client.out;
}

void tmux_start(int columns, int rows, const char *command)
{
    static const char await_server[] = "until " CLIENT " set -g status off; do sleep 0.02; done";
    char width[16];
    char height[16];
    char script[1024];
    snprintf(width, sizeof width, "%d", columns);
    snprintf(height, sizeof height, "%d", rows);
    snprintf(script, sizeof script, "trap : INT; %s; echo \"status $?.\"; exec cat", command);
    setenv("RSCOPE", built_path("bin/rscope"), true);
    setenv("LC_ALL", "C.UTF-8", true);
    unsetenv("TMUX");
    ck_assert_msg(RUN("tmux", "-V").status == 0, "tmux is missing; 'make setup' installs it");
    server = command_start(WORDS("tmux", "-u", "-f", "/dev/null", "-S", SOCKET, "-D"));
    RUN("sh", "-c", await_server);
    TMUX("new-session", "-d", "-x", width, "-y", height, "sh", "-c", script);
}

void tmux_stop(void)
{
    kill(server.process, SIGTERM);
    command_finish(server);
}

const char *tmux_await(const char *text)
{
    /* It gives up before the test's time does, so that a failure can show the screen. */
    static const char script[] =
        "end=$(($(date +%s) + 40)); while :; do "
        "  screen=$(" CLIENT " capture-pane -p | tr -s ' '); "
        "  case $screen in *\"$1\"*) printf %s \"$screen\"; exit 0;; esac; "
        "  [ $(date +%s) -lt $end ] || { printf %s \"$screen\"; exit 1; }; sleep 0.03; "
        "done";
    struct command look = RUN("sh", "-c", script, "await", text);
    ck_assert_msg(look.status == 0, "no '%s' in:\n%.3500s", text, look.out);
    return look.out;
}
