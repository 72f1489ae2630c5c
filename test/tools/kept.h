/* What the tests of -prof:keep and of interim files share. */
#ifndef TEST_TOOLS_KEPT_H
#define TEST_TOOLS_KEPT_H

#include <glob.h>
#include <sys/stat.h>

#include "test/tools/forge.h"

#define KEEP_BYTES (256 * RSCI_KIB)
#define KEEP_FLAG "-prof:keep=256K"

struct file_sizes {
    size_t count;
    uint64_t bytes;
};

static inline struct file_sizes files_like(const char *pattern)
{
    struct file_sizes sizes = {0};
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return sizes;
    for (struct stat file; sizes.count < found.gl_pathc; sizes.count++)
        sizes.bytes += stat(found.gl_pathv[sizes.count], &file) == 0 ? (uint64_t)file.st_size : 0;
    globfree(&found);
    return sizes;
}

static inline json_int_t integer_at(json_t *root, const char *path)
{
    json_t *value = json_at(root, path);
    ck_assert_msg(json_is_integer(value), "%s is no number", path);
    return json_integer_value(value);
}

/* Of those members of a list that have this name, or of all if it is NULL. */
static inline json_int_t sum_in(json_t *list, const char *name, const char *path)
{
    json_int_t sum = 0;
    size_t index;
    json_t *member;
    json_array_foreach (list, index, member) {
        const char *own = json_string_value(json_object_get(member, "name"));
        if (!name || (own && strcmp(own, name) == 0))
            sum += integer_at(member, path);
    }
    return sum;
}

/* A killed node's log has no end, and may stop inside a chunk or before a new file's first. */
static inline void assert_only_unfinished(json_t *report)
{
    size_t index;
    json_t *damage;
    json_array_foreach (json_at(report, "audit.damage"), index, damage) {
        const char *kind = json_string_value(json_at(damage, "kind"));
        ck_assert_msg(strstr("unfinished cut empty", kind), "%s: %s", kind,
                      json_string_value(json_at(damage, "text")));
    }
}

#endif
