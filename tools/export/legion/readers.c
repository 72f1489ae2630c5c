#include "tools/export/legion/readers.h"

#include <stdlib.h>
#include <string.h>

#include "base/status.h"

/* Oldest first. test/interop/legion-prof/readers lists the same. */
static const struct rsci_legion_reader readers[] = {
    {"25.06", "0.2506.0", 1008, .checks_capacity = true},
    {"25.09", "0.2509.0", 1009, .checks_capacity = true},
    {"25.12", "0.2512.0", 1010, .has_external_rows = true, .checks_capacity = true},
    {"26.03", "0.2603.0", 1012, .has_external_rows = true, .needs_wayland = true},
};

const struct rsci_legion_reader *rsci_legion_newest_reader(void)
{
    return &readers[RSCI_COUNT_OF(readers) - 1];
}

const struct rsci_legion_reader *rsci_legion_newest_reader_for_x11(void)
{
    const struct rsci_legion_reader *reader = rsci_legion_newest_reader();
    while (reader->needs_wayland)
        reader--;
    return reader;
}

struct rsci_words rsci_legion_releases(void)
{
    struct rsci_words list = rsci_words_of("%s", readers[0].release);
    for (size_t i = 1; i < RSCI_COUNT_OF(readers); i++)
        list = rsci_words_of("%s, %s", list.text, readers[i].release);
    return list;
}

const struct rsci_legion_reader *rsci_legion_reader_of(uint64_t log_version)
{
    for (size_t i = 0; i < RSCI_COUNT_OF(readers); i++) {
        if (readers[i].log_version == log_version)
            return &readers[i];
    }
    return NULL;
}

/* 2506 for 25.06, 25.06.1 and 0.2506.1, since a patch keeps the log's version. Else 0. */
static unsigned long number_of(const char *version)
{
    enum {
        DECIMAL = 10,
        MONTHS = 100
    };
    if (version[strspn(version, "0123456789.")] || !strchr(version, '.'))
        return 0;
    char *end;
    unsigned long first = strtoul(version, &end, DECIMAL);
    unsigned long second = strtoul(end + 1, NULL, DECIMAL);
    return first == 0 ? second : first < MONTHS && second < MONTHS ? first * MONTHS + second : 0;
}

static const struct rsci_legion_reader *find(const char *version)
{
    for (size_t i = 0; i < RSCI_COUNT_OF(readers); i++) {
        if (number_of(readers[i].release) == number_of(version))
            return &readers[i];
    }
    return NULL;
}

const struct rsci_legion_reader *rsci_legion_reader_named(const char *version)
{
    if (find(version))
        return find(version);
    return RSCI_FAIL(NULL, "--reader takes one of %s, not '%s'", rsci_legion_releases().text,
                     version);
}

const struct rsci_legion_reader *rsci_legion_reader_installed(const char *version)
{
    if (find(version))
        return find(version);
    if (number_of(version) != 0 && number_of(version) < number_of(readers[0].release))
        return RSCI_FAIL(NULL, "the legion_prof on the PATH is %s, and the oldest that works is %s",
                         version, readers[0].crate);
    rsci_warn("the legion_prof on the PATH is %s, which is unknown here, and may refuse these logs",
              version);
    return rsci_legion_newest_reader();
}
