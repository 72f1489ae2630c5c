/* The table is a hidden std::vector, and the library may be stripped. So it is recognised among
 * Realm's variables by its shape: entries in the order of their hashes, with handlers in Realm. */
#include "attach/messages/table.h"

#include <fcntl.h>
#include <link.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "attach/library.h"

enum {
    FEWEST_HANDLERS = 32,
    MOST_HANDLERS = UINT16_MAX + 1,
    SHORT_ENTRY_BYTES = offsetof(struct rsci_handler, fragment_of)
};

struct search {
    uintptr_t in_realm;
    uintptr_t code_start;
    uintptr_t code_end;
    int pipe[2];
    struct rsci_handler_table found;
};

/* NOLINTBEGIN(performance-no-int-to-ptr): the search has only numbers to go by. */

/* What looks like a pointer may be none, and the kernel says so without a fault. */
static bool try_read(const struct search *search, uintptr_t address, void *copy, size_t bytes)
{
    ssize_t written = write(search->pipe[1], (const void *)address, bytes);
    return written > 0 && read(search->pipe[0], copy, bytes) == (ssize_t)bytes;
}

static bool is_code_or_null(const struct search *search, uintptr_t address)
{
    return !address || (address >= search->code_start && address < search->code_end);
}

static bool holds_handlers(const struct search *search, uintptr_t start, size_t count,
                           size_t entry_bytes)
{
    uint32_t previous_hash = 0;
    for (size_t i = 0; i < count; i++) {
        struct rsci_handler entry;
        if (!try_read(search, start + i * entry_bytes, &entry, SHORT_ENTRY_BYTES) ||
            entry.hash < previous_hash || !entry.name || !(entry.with_limit || entry.without_limit))
            return false;
        if (!is_code_or_null(search, (uintptr_t)entry.with_limit) ||
            !is_code_or_null(search, (uintptr_t)entry.without_limit) ||
            !is_code_or_null(search, (uintptr_t)entry.at_once))
            return false;
        previous_hash = entry.hash;
    }
    return true;
}

/* `words` would be the vector's start, end and end of storage. */
static bool try_vector(struct search *search, const uintptr_t words[3])
{
    static const size_t entry_sizes[] = {SHORT_ENTRY_BYTES, sizeof(struct rsci_handler)};
    if (words[0] >= words[1] || words[1] > words[2])
        return false;
    size_t used = words[1] - words[0];
    size_t room = words[2] - words[0];
    for (size_t i = 0; i < RSCI_COUNT_OF(entry_sizes); i++) {
        size_t bytes = entry_sizes[i];
        size_t count = used / bytes;
        if (used % bytes == 0 && room % bytes == 0 && count >= FEWEST_HANDLERS &&
            room / bytes <= MOST_HANDLERS && holds_handlers(search, words[0], count, bytes)) {
            search->found = (struct rsci_handler_table){(char *)words[0], bytes, (uint32_t)count,
                                                        bytes > SHORT_ENTRY_BYTES};
            return true;
        }
    }
    return false;
}

/* It is constructed at run time, so it lies in the part that is not in the file. */
static bool search_segment(struct search *search, uintptr_t base, const Elf64_Phdr *segment)
{
    uintptr_t start = base + segment->p_vaddr;
    const uintptr_t *end = (const uintptr_t *)((start + segment->p_memsz) & -sizeof *end);
    for (const uintptr_t *word = (const uintptr_t *)((start + segment->p_filesz) & -sizeof *end);
         word + 3 <= end; word++) {
        if (try_vector(search, word))
            return true;
    }
    return false;
}

/* NOLINTEND(performance-no-int-to-ptr) */

static int search_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    const Elf64_Phdr *end = object->dlpi_phdr + object->dlpi_phnum;
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < end; segment++) {
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && search->in_realm - start < segment->p_memsz) {
            search->code_start = start;
            search->code_end = start + segment->p_memsz;
        }
    }
    if (!search->code_end)
        return 0;
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < end; segment++) {
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W &&
            search_segment(search, object->dlpi_addr, segment))
            break;
    }
    return 1;
}

const struct rsci_handler_table *rsci_handler_table(void)
{
    static struct search search;
    if (!search.in_realm && pipe2(search.pipe, O_CLOEXEC | O_NONBLOCK) == 0) {
        search.in_realm = (uintptr_t)rsci_realm_symbol(RSCI_VERSION_SYMBOL);
        dl_iterate_phdr(search_object, &search);
        close(search.pipe[0]);
        close(search.pipe[1]);
    }
    return search.found.count ? &search.found : NULL;
}

static bool skip(const char **text, const char *prefix)
{
    bool has_it = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += has_it ? strlen(prefix) : 0;
    return has_it;
}

void rsci_handler_name(const struct rsci_handler *handler, char name[RSC_NAME_BYTES])
{
    const char *at = handler->name;
    size_t length = 0;
    skip(&at, "Realm::WrappedWithFragInfo<");
    skip(&at, "Realm::");
    skip(&at, "(anonymous namespace)::");
    for (int depth = 0; *at && length < RSC_NAME_BYTES - 1; at++) {
        depth += *at == '<';
        if (depth == 0 && *at != '>' && *at != ' ')
            name[length++] = *at;
        depth -= *at == '>';
    }
    name[length] = '\0';
}
