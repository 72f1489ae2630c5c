/* Runs every suite, and closes with one line of totals. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/scratch.h"
#include "test/support/suite.h"

enum {
    MOST_SUITES = 128,
    TIMEOUT_SECONDS = 120
};

static struct {
    const char *name;
    void (*fill)(Suite *suite);
} suites[MOST_SUITES];
static int suite_count;

void suite_register(const char *name, void (*fill)(Suite *suite))
{
    if (suite_count == MOST_SUITES)
        abort();
    suites[suite_count].name = name;
    suites[suite_count++].fill = fill;
}

TCase *add_case(Suite *suite, const char *name)
{
    TCase *added = tcase_create(name);
    tcase_set_timeout(added, TIMEOUT_SECONDS);
    tcase_add_checked_fixture(added, scratch_enter, NULL);
    suite_add_tcase(suite, added);
    return added;
}

TCase *add_job_case(Suite *suite, const char *name)
{
    TCase *added = add_case(suite, name);
    tcase_set_tags(added, "job");
    const char *excluded = getenv("CK_EXCLUDE_TAGS");
    if (excluded && strstr(excluded, "job"))
        printf("skipped, since it starts a job: %s\n", name);
    return added;
}

/* For the programs that the tests start. What the caller has set comes later, and so prevails. */
static void suppress_foreign_leaks(void)
{
    const char *given = getenv("LSAN_OPTIONS");
    char *options;
    if (asprintf(&options, "suppressions='%s':print_suppressions=0:%s",
                 source_path("test/job/leaks.supp"), given ? given : "") < 0)
        abort();
    setenv("LSAN_OPTIONS", options, 1);
    free(options);
}

int main(void)
{
    setenv("UCX_NET_DEVICES", "lo", 1);
    unsetenv("RSCOPE_ARGS");
    scratch_create();
    suppress_foreign_leaks();

    SRunner *runner = srunner_create(NULL);
    for (int i = 0; i < suite_count; i++) {
        Suite *suite = suite_create(suites[i].name);
        suites[i].fill(suite);
        srunner_add_suite(runner, suite);
    }
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    int passed = srunner_ntests_run(runner) - failed;
    srunner_free(runner);

    scratch_finish(failed > 0);
    printf("%d passed, %d failed\n", passed, failed);
    return failed == 0 && passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
