/* Running other programs. They inherit the test's directory and environment. */
#ifndef TEST_SUPPORT_COMMAND_H
#define TEST_SUPPORT_COMMAND_H

#include <sys/types.h>

struct command {
    pid_t process;
    int number;
    /* Set by command_finish(), and valid until the test ends. */
    int status;    /* as a shell gives it: 128 and up for a signal */
    long peak_kib; /* resident */
    const char *out;
    const char *err;
};

/* The program is looked up on the PATH. It gets SIGTERM if the test dies. */
struct command command_start(const char *const *words);
/* Returns once its standard output or error contains `text`; fails the test if it ends first. */
void command_await(const struct command *command, const char *text);
struct command command_finish(struct command command);

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RUN(...) command_finish(command_start(WORDS(__VA_ARGS__)))

#define ck_assert_exits(command, expected)                                                     \
    ck_assert_msg((command).status == (expected), "exit status %d, not %d:\n%.1500s\n%.2000s", \
                  (command).status, expected, (command).out, (command).err)

#endif
