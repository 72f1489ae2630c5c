#include "test/support/command.h"

#include <check.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/support/scratch.h"

enum {
    MOST_COMMANDS = 8192,
    LOOK_AGAIN_US = 5000
};

struct path {
    char text[64];
};

/* Beside the test's directory, which stays as the test left it. */
static struct path path_of(int number, pid_t process, int stream)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "../%d-%d.%s", (int)process, number,
             stream == STDOUT_FILENO ? "stdout" : "stderr");
    return path;
}

struct command command_start(const char *const *words)
{
    static int started;
    struct command command = {.number = started++};
    ck_assert_int_lt(command.number, MOST_COMMANDS);
    int files[3] = {open("/dev/null", O_RDONLY | O_CLOEXEC)};
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        files[stream] = open(path_of(command.number, getpid(), stream).text,
                             O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
    command.process = fork();
    if (command.process == 0) {
        /* Outside the group that Check kills, so that a launcher lives to end its ranks. */
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        for (int stream = 0; stream < 3; stream++)
            dup2(files[stream], stream);
        execvp(words[0], (char *const *)words);
        perror(words[0]);
        _exit(127);
    }
    ck_assert_int_gt(command.process, 0);
    for (int stream = 0; stream < 3; stream++)
        close(files[stream]);
    return command;
}

static char *output_of(const struct command *command, int stream)
{
    return read_file(path_of(command->number, getpid(), stream).text);
}

void command_await(const struct command *command, const char *text)
{
    for (bool found = false; !found; usleep(LOOK_AGAIN_US)) {
        siginfo_t ended = {0};
        waitid(P_PID, (id_t)command->process, &ended, WEXITED | WNOHANG | WNOWAIT);
        char *out = output_of(command, STDOUT_FILENO);
        char *err = output_of(command, STDERR_FILENO);
        found = strstr(out, text) || strstr(err, text);
        ck_assert_msg(found || ended.si_pid == 0, "it ended without saying '%s':\n%.1500s\n%.2000s",
                      text, out, err);
        free(out);
        free(err);
    }
}

struct command command_finish(struct command command)
{
    /* Stays reachable, so that a test need not free it. */
    static char *volatile outputs[MOST_COMMANDS][2];
    int status;
    struct rusage usage;
    ck_assert_int_eq(wait4(command.process, &status, 0, &usage), command.process);
    command.peak_kib = usage.ru_maxrss;
    command.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    command.out = outputs[command.number][0] = output_of(&command, STDOUT_FILENO);
    command.err = outputs[command.number][1] = output_of(&command, STDERR_FILENO);
    return command;
}
