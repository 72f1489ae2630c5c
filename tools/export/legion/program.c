#include "tools/export/legion/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/status.h"

enum {
    PATIENCE_MS = 20000 /* a large program may come from a slow file system */
};

/* Returns an errno. The child must not inherit the signals that a draft blocks. */
static int start(char *const *words, const posix_spawn_file_actions_t *files, pid_t *child)
{
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(child, words[0], files, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int await(pid_t child)
{
    int outcome = 0;
    while (waitpid(child, &outcome, 0) < 0 && errno == EINTR)
        continue;
    return outcome;
}

static struct rsci_words first_line_of(int descriptor)
{
    struct rsci_words line = {""};
    struct pollfd awaited = {.fd = descriptor, .events = POLLIN};
    for (size_t used = 0; !strchr(line.text, '\n') && poll(&awaited, 1, PATIENCE_MS) > 0;) {
        ssize_t got = read(descriptor, line.text + used, sizeof line.text - 1 - used);
        if (got <= 0)
            break;
        used += (size_t)got;
    }
    line.text[strcspn(line.text, "\n")] = 0;
    return line;
}

struct rsci_words rsci_legion_program_version(void)
{
    static const char prefix[] = RSCI_LEGION_PROGRAM " ";
    struct rsci_words line = {""};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return line;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t child;
    int error = start((char *[]){(char[]){RSCI_LEGION_PROGRAM}, (char[]){"--version"}, NULL},
                      &files, &child);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    if (error == 0) {
        line = first_line_of(ends[0]);
        kill(child, SIGKILL);
        await(child);
    }
    close(ends[0]);
    bool has_answered = strncmp(line.text, prefix, strlen(prefix)) == 0;
    if (error == 0 && !has_answered)
        rsci_warn("the legion_prof on the PATH does not tell its version");
    return rsci_words_of("%s", has_answered ? line.text + strlen(prefix) : "");
}

rsc_status rsci_legion_program_run(char *const *words)
{
    pid_t child;
    int error = start(words, NULL, &child);
    if (error != 0)
        return RSCI_FAIL(RSC_ERR_SYSTEM, "cannot start %s: %s", words[0], strerror(error));
    int outcome = await(child);
    if (WIFSIGNALED(outcome))
        return RSCI_FAIL(RSC_ERR_SYSTEM, "%s was ended by a signal: %s", words[0],
                         strsignal(WTERMSIG(outcome)));
    if (WEXITSTATUS(outcome) != 0)
        return RSCI_FAIL(RSC_ERR_SYSTEM, "%s failed with status %d", words[0],
                         WEXITSTATUS(outcome));
    return RSC_OK;
}
