/* Each test runs in an empty directory of its own, with its standard error in a file there. */
#ifndef TEST_SUPPORT_SCRATCH_H
#define TEST_SUPPORT_SCRATCH_H

#include <stdbool.h>

void scratch_create(void);
void scratch_enter(void);
/* Removes the directories, or keeps them and shows any sanitizer's report. */
void scratch_finish(bool keep);

/* What this test has written to standard error so far. Valid until the next call. */
const char *captured_stderr(void);

/* A whole file, terminated, for the caller to free. Fails the test if it cannot be read. */
char *read_file(const char *path);

/* Absolute paths, such as built_path("bin/rscope") and source_path("scripts/on-loopback"). Each is
 * valid until the eighth next call. */
const char *built_path(const char *relative);
const char *source_path(const char *relative);

#define ck_assert_contains(text, part)                                          \
    do {                                                                        \
        const char *whole = (text);                                             \
        ck_assert_msg(strstr(whole, part), "no '%s' in: %.3000s", part, whole); \
    } while (0)

#endif
