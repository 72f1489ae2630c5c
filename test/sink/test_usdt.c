/* The static probes in the library. test/interop/sinks has tracers watch them fire. */
#include <stdio.h>
#include <stdlib.h>

#include "test/job/job.h"

static unsigned count_up_to(const char *text, char wanted, char end)
{
    unsigned count = 0;
    for (; *text && *text != end; text++)
        count += *text == wanted;
    return count;
}

START_TEST(the_library_has_the_probes_and_arguments_that_the_manual_lists)
{
    struct command notes = RUN("readelf", "--notes", built_path("lib/librscope.so"));
    ck_assert_exits(notes, 0);
    char *manual = read_file(source_path("doc/sinks.md"));
    unsigned listed = 0;
    for (const char *row = manual; (row = strstr(row + 1, "\n| `rscope:")); listed++) {
        char name[64];
        char note[128];
        int length = 0;
        ck_assert_int_eq(sscanf(row, " | `rscope:%63[a-z_]` | %n", name, &length), 1);
        snprintf(note, sizeof note, "Provider: rscope\n    Name: %s\n", name);
        ck_assert_contains(notes.out, note);
        const char *arguments = strstr(strstr(notes.out, note), "Arguments:");
        ck_assert_uint_eq(count_up_to(arguments, '@', '\n'),
                          count_up_to(row + length, ',', '|') + 1);
    }
    free(manual);
    ck_assert_uint_gt(listed, 0);
    ck_assert_uint_eq(occurrences(notes.out, "Provider: rscope\n"), listed);
}

SUITE(usdt)
{
    tcase_add_test(add_case(suite, "usdt"),
                   the_library_has_the_probes_and_arguments_that_the_manual_lists);
}
