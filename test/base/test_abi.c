#include <string.h>

#include "base/abi.h"
#include "test/support/scratch.h"
#include "test/support/suite.h"

struct growing {
    uint32_t size;
    uint32_t first;
    uint64_t second;
    uint64_t third;
};

#define OUR_BYTES offsetof(struct growing, third)

START_TEST(fields_that_the_caller_lacks_become_zero)
{
    struct growing theirs = {8, 1, 2, 3};
    struct growing ours = {9, 9, 9, 9};
    ck_assert_ok(rsci_abi_import("struct growing", &theirs, &ours, OUR_BYTES));
    ck_assert_mem_eq(&ours, (&(struct growing){8, 1, 0, 9}), sizeof ours);
}

START_TEST(fields_that_we_lack_must_be_zero)
{
    struct growing theirs = {sizeof theirs, 1, 2, 0};
    struct growing ours = {.third = 9};
    ck_assert_ok(rsci_abi_import("struct growing", &theirs, &ours, OUR_BYTES));
    ck_assert(ours.second == 2 && ours.third == 9);
    theirs.third = (uint64_t)1 << 63;
    ck_assert_int_eq(rsci_abi_import("struct growing", &theirs, &ours, OUR_BYTES),
                     RSC_ERR_UNSUPPORTED);
}

START_TEST(a_size_that_no_struct_has_is_refused)
{
    static const uint32_t sizes[] = {0, 12, 1U << 20};
    struct growing ours;
    for (size_t i = 0; i < 3; i++) {
        struct growing theirs = {.size = sizes[i]};
        ck_assert_int_eq(rsci_abi_import("struct growing", &theirs, &ours, sizeof ours),
                         RSC_ERR_ARGUMENT);
    }
    ck_assert_contains(captured_stderr(), "is 12; set it to sizeof(struct growing)");
    ck_assert_int_eq(rsci_abi_import("struct growing", NULL, &ours, sizeof ours), RSC_ERR_ARGUMENT);
}

START_TEST(an_export_fills_exactly_the_callers_size)
{
    char theirs[] = "......";
    rsci_abi_export("abc", 3, theirs, 2);
    ck_assert_str_eq(theirs, "ab....");
    rsci_abi_export("abc", 3, theirs, 5);
    ck_assert_mem_eq(theirs, "abc\0\0.", 6);
}

SUITE(abi)
{
    TCase *tests = add_case(suite, "abi");
    tcase_add_test(tests, fields_that_the_caller_lacks_become_zero);
    tcase_add_test(tests, fields_that_we_lack_must_be_zero);
    tcase_add_test(tests, a_size_that_no_struct_has_is_refused);
    tcase_add_test(tests, an_export_fills_exactly_the_callers_size);
}
