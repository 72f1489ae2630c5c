/* What the tests of `rscope path` share. */
#ifndef TEST_TOOLS_PATHS_H
#define TEST_TOOLS_PATHS_H

#include <stdio.h>

#include "test/tools/forge.h"

static inline int64_t integer_of(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    if (!json_is_integer(value))
        ck_abort_msg("%s is no integer", key);
    return json_integer_value(value);
}

static inline const char *text_of(json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline void assert_sums_to_length(json_t *path, const char *key)
{
    int64_t total_ns = 0;
    size_t index;
    json_t *row;
    json_array_foreach (json_at(path, key), index, row)
        total_ns += integer_of(row, "ns");
    ck_assert_int_eq(total_ns, integer_of(path, "length_ns"));
}

/* The path of FORGED_LOGS, after checking that its steps tile it and that its sums are whole. */
static inline json_t *tiled_path(void)
{
    json_t *path = forged_json("path", FORGED_LOGS);
    int64_t time = integer_of(path, "start_ns");
    size_t index;
    json_t *step;
    json_array_foreach (json_at(path, "steps"), index, step) {
        if (integer_of(step, "start_ns") != time || integer_of(step, "end_ns") < time)
            ck_abort_msg("step %zu does not follow the one before", index);
        time = integer_of(step, "end_ns");
    }
    ck_assert_int_eq(time, integer_of(path, "end_ns"));
    ck_assert_int_eq(time - integer_of(path, "start_ns"), integer_of(path, "length_ns"));
    assert_sums_to_length(path, "kinds");
    assert_sums_to_length(path, "names");
    assert_sums_to_length(path, "nodes");
    return path;
}

/* "0 task sweep 100; 1 wire spawn 130; ": each step's node, kind, name and perhaps its end. */
static inline const char *steps_in_words(json_t *path, bool with_ends)
{
    static char words[8192];
    size_t length = 0;
    size_t index;
    json_t *step;
    json_array_foreach (json_at(path, "steps"), index, step) {
        ck_assert_uint_lt(length, sizeof words - 256);
        length += (size_t)sprintf(words + length, "%d %s", (int)integer_of(step, "node"),
                                  text_of(step, "kind"));
        if (strcmp(text_of(step, "name"), text_of(step, "kind")) != 0)
            length += (size_t)sprintf(words + length, " %s", text_of(step, "name"));
        if (with_ends)
            length +=
                (size_t)sprintf(words + length, " %lld", (long long)integer_of(step, "end_ns"));
        length += (size_t)sprintf(words + length, "; ");
    }
    return words;
}

#endif
