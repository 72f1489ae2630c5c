#include "base/macros.h"
#include "base/units.h"
#include "test/sim/random.h"
#include "test/support/suite.h"

static const struct spelling {
    enum rsci_quantity quantity;
    const char *text;
    uint64_t value;
} accepted[] = {
    {RSCI_PLAIN, "0", 0},
    {RSCI_PLAIN, "18446744073709551615", UINT64_MAX},
    {RSCI_SIZE, "512", 512},
    {RSCI_SIZE, "512B", 512},
    {RSCI_SIZE, "64k", 64 * RSCI_KIB},
    {RSCI_SIZE, "8M", 8 * RSCI_MIB},
    {RSCI_SIZE, "8MB", 8 * RSCI_MIB},
    {RSCI_SIZE, "8Mi", 8 * RSCI_MIB},
    {RSCI_SIZE, "8MiB", 8 * RSCI_MIB},
    {RSCI_SIZE, "8 mib", 8 * RSCI_MIB},
    {RSCI_SIZE, "0.5g", RSCI_GIB / 2},
    {RSCI_SIZE, "2TiB", 2048 * RSCI_GIB},
    {RSCI_TIME, "7ns", 7},
    {RSCI_TIME, "7us", 7 * RSCI_US},
    {RSCI_TIME, "7\u00b5s", 7 * RSCI_US},
    {RSCI_TIME, "7\u03bcs", 7 * RSCI_US},
    {RSCI_TIME, "100ms", 100 * RSCI_MS},
    {RSCI_TIME, "100msec", 100 * RSCI_MS},
    {RSCI_TIME, "0.1s", 100 * RSCI_MS},
    {RSCI_TIME, ".1s", 100 * RSCI_MS},
    {RSCI_TIME, "1.000000001sec", RSCI_SECOND + 1},
    {RSCI_TIME, "2m", 120 * RSCI_SECOND},
    {RSCI_TIME, "2min", 120 * RSCI_SECOND},
    {RSCI_TIME, "1.5h", 5400 * RSCI_SECOND},
};

static const struct spelling refused[] = {
    {RSCI_PLAIN, "", 0},      {RSCI_PLAIN, "-1", 0},
    {RSCI_PLAIN, "1.0", 0},   {RSCI_PLAIN, "1k", 0},
    {RSCI_PLAIN, "0x10", 0},  {RSCI_PLAIN, "18446744073709551616", 0},
    {RSCI_SIZE, "M", 0},      {RSCI_SIZE, ".", 0},
    {RSCI_SIZE, "1.2.3M", 0}, {RSCI_SIZE, "1,5M", 0},
    {RSCI_SIZE, "1e3", 0},    {RSCI_SIZE, "8ms", 0},
    {RSCI_SIZE, "8MiBs", 0},  {RSCI_SIZE, "16777216T", 0},
    {RSCI_TIME, "8MiB", 0},   {RSCI_TIME, "340282366920938463463374607431768211457s", 0},
};

START_TEST(a_usual_spelling_gives_its_value)
{
    uint64_t value = 1;
    ck_assert(rsci_quantity_parse(accepted[_i].quantity, accepted[_i].text, 1, &value));
    ck_assert_uint_eq(value, accepted[_i].value);
}

START_TEST(a_malformed_or_huge_number_is_refused)
{
    uint64_t value = 99;
    ck_assert(!rsci_quantity_parse(refused[_i].quantity, refused[_i].text, 1, &value));
    ck_assert_uint_eq(value, 99);
}

START_TEST(a_bare_number_needs_a_bare_unit_unless_it_is_zero)
{
    uint64_t value = 1;
    ck_assert(!rsci_quantity_parse(RSCI_TIME, "100", 0, &value));
    ck_assert(rsci_quantity_parse(RSCI_TIME, "0", 0, &value));
    ck_assert_uint_eq(value, 0);
    ck_assert(rsci_quantity_parse(RSCI_SIZE, "3", RSCI_MIB, &value));
    ck_assert_uint_eq(value, 3 * RSCI_MIB);
}

START_TEST(values_are_spelled_in_the_largest_exact_unit)
{
    struct rsci_spelling size = rsci_quantity_spell(RSCI_SIZE, 1536 * RSCI_KIB);
    struct rsci_spelling time = rsci_quantity_spell(RSCI_TIME, 120 * RSCI_SECOND);
    ck_assert_str_eq(size.text, "1536KiB");
    ck_assert_str_eq(time.text, "2min");
}

START_TEST(any_value_parses_back_from_its_spelling)
{
    uint64_t seed = 1;
    for (unsigned i = 0; i < 2000; i++) {
        uint64_t value = random_any_width(&seed) * (i % 2 ? 1000000 : 1024 >> i % 11);
        uint64_t parsed = 0;
        struct rsci_spelling spelling = rsci_quantity_spell(_i, value);
        ck_assert(rsci_quantity_parse(_i, spelling.text, _i == RSCI_PLAIN, &parsed));
        ck_assert_uint_eq(parsed, value);
    }
}

SUITE(units)
{
    TCase *tests = add_case(suite, "units");
    tcase_add_loop_test(tests, a_usual_spelling_gives_its_value, 0, RSCI_COUNT_OF(accepted));
    tcase_add_loop_test(tests, a_malformed_or_huge_number_is_refused, 0, RSCI_COUNT_OF(refused));
    tcase_add_test(tests, a_bare_number_needs_a_bare_unit_unless_it_is_zero);
    tcase_add_test(tests, values_are_spelled_in_the_largest_exact_unit);
    tcase_add_loop_test(tests, any_value_parses_back_from_its_spelling, 0, RSCI_TIME + 1);
}
