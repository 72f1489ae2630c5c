/* How a test file joins the one test program. */
#ifndef TEST_SUPPORT_SUITE_H
#define TEST_SUPPORT_SUITE_H

#include <check.h>

void suite_register(const char *name, void (*fill)(Suite *suite));

/* SUITE(map) { TCase *basics = add_case(suite, "basics"); tcase_add_test(basics, ...); } */
#define SUITE(name)                                               \
    static void fill_suite(Suite *suite);                         \
    __attribute__((constructor)) static void register_suite(void) \
    {                                                             \
        suite_register(#name, fill_suite);                        \
    }                                                             \
    static void fill_suite(Suite *suite)

/* Its timeout is generous: it is there to end a hang, not to measure speed. */
TCase *add_case(Suite *suite, const char *name);

/* The same, tagged "job", for cases that start several processes. */
TCase *add_job_case(Suite *suite, const char *name);

#define ck_assert_ok(call) ck_assert_int_eq(call, RSC_OK)

#endif
