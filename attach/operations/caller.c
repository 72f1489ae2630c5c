/* Realm crashes if it is asked for the current task between two tasks, when the thread still has a
 * processor. Only Realm and we run then, so it is asked for the program's calls alone. */
#include "attach/operations/caller.h"

#include <link.h>

#include "attach/library.h"

enum {
    OPENMP_KIND = 7,
    PYTHON_KIND = 8
};

struct code {
    uintptr_t start, end;
};

static struct code realms_code, our_code;
static rsc_processor (*current_processor)(void);
static rsc_event (*current_task)(void);
static unsigned (*kind_of)(const rsc_processor *processor);
static RSCI_THREAD_LOCAL rsc_event passed_on;

/* Widens an address to its segment. */
static int find_segment(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct code *code = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && code->start - start < segment->p_memsz) {
            *code = (struct code){start, start + segment->p_memsz};
            return 1;
        }
    }
    return 0;
}

bool rsci_callers_init(void)
{
    current_processor = rsci_realm_symbol("_ZN5Realm9Processor23get_executing_processorEv");
    current_task = rsci_realm_symbol("_ZN5Realm9Processor24get_current_finish_eventEv");
    kind_of = rsci_realm_symbol("_ZNK5Realm9Processor4kindEv");
    realms_code.start = (uintptr_t)current_task;
    our_code.start = (uintptr_t)rsci_callers_init;
    return current_processor && current_task && kind_of &&
           dl_iterate_phdr(find_segment, &realms_code) && dl_iterate_phdr(find_segment, &our_code);
}

static bool holds(struct code code, const void *address)
{
    return (uintptr_t)address - code.start < code.end - code.start;
}

bool rsci_is_in_program(const void *address)
{
    return address && !holds(realms_code, address) && !holds(our_code, address);
}

/* OpenMP's helpers and Python's start-up run the program's code on a processor, but in no task. */
static bool is_in_task(void)
{
    rsc_processor processor = current_processor();
    unsigned kind = processor ? kind_of(&processor) : 0;
    return processor && kind != OPENMP_KIND && kind != PYTHON_KIND;
}

rsc_event rsci_calling_task(const void *address)
{
    if (rsci_is_in_program(address))
        return is_in_task() ? current_task() : RSC_NO_EVENT;
    rsc_event task = passed_on;
    passed_on = RSC_NO_EVENT;
    return task;
}

void rsci_caller_pass_on(const void *address)
{
    passed_on = address ? rsci_calling_task(address) : RSC_NO_EVENT;
}
