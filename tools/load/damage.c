#include "tools/load/damage.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/status.h"
#include "tools/load/memory.h"

enum {
    MOST_WARNINGS = 8
};

void rsci_damage_add(struct rsci_damage *damage, enum rsci_damage_kind kind, uint32_t node,
                     const char *file, const char *format, ...)
{
    if (!damage)
        return;
    damage->over_limit |= kind == RSCI_DAMAGE_LIMIT;
    if (damage->count++ >= RSCI_DAMAGE_MOST_LISTED)
        return;
    struct rsci_damage_entry *entry = rsci_array_add(&damage->entries, sizeof *entry);
    *entry = (struct rsci_damage_entry){.kind = kind, .node = node, .file = file};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(entry->text, sizeof entry->text, format, arguments);
    va_end(arguments);
}

const char *rsci_damage_name(enum rsci_damage_kind kind)
{
#define AS_NAME(NAME, name) name,
    static const char *const names[] = {RSCI_DAMAGE_KINDS(AS_NAME)};
    return names[kind];
}

void rsci_damage_warn(const struct rsci_damage *damage)
{
    const struct rsci_damage_entry *entries =
        RSCI_BUFFER_ITEMS(&damage->entries, struct rsci_damage_entry);
    for (size_t i = 0; i < RSCI_MIN(damage->count, MOST_WARNINGS); i++) {
        if (entries[i].file)
            rsci_warn("%s: %s", entries[i].file, entries[i].text);
        else
            rsci_warn("%s", entries[i].text);
    }
    if (damage->count > MOST_WARNINGS)
        rsci_warn("and %" PRIu64 " more like these", damage->count - MOST_WARNINGS);
}

void rsci_damage_fini(struct rsci_damage *damage)
{
    rsci_buffer_fini(&damage->entries);
}
