#include "profiling/record/stacks.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/status.h"

#define UNWIND_LIBRARY "libunwind.so.8"

enum {
    MOST_OWN_FRAMES = 8
};

void rsci_stacks_init(struct rsci_stacks *stacks)
{
    pthread_mutex_init(&stacks->lock, NULL);
}

void rsci_stacks_fini(struct rsci_stacks *stacks)
{
    dwfl_end(stacks->symbols);
    rsci_map_fini(&stacks->frames, free);
    pthread_mutex_destroy(&stacks->lock);
}

/* libunwind is not linked, since it would take over the program's C++ exceptions and backtrace().
 * It stays loaded, since it leaves a destructor with every thread that it has unwound. */
static rsc_status load_locked(struct rsci_stacks *stacks)
{
    if (stacks->unwind)
        return RSC_OK;
    void *library = dlopen(UNWIND_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    void *function = library ? dlsym(library, "unw_backtrace") : NULL;
    if (!function)
        return RSCI_FAIL(RSC_ERR_UNSUPPORTED, "a backtrace needs libunwind: %s", dlerror());
    memcpy(&stacks->unwind, &function, sizeof function);
    return RSC_OK;
}

rsc_status rsci_stacks_load(struct rsci_stacks *stacks)
{
    pthread_mutex_lock(&stacks->lock);
    rsc_status status = load_locked(stacks);
    pthread_mutex_unlock(&stacks->lock);
    return status;
}

/* The standard search would also ask a debuginfod server. */
static int no_separate_debugging_file(Dwfl_Module *module, void **user, const char *name,
                                      Dwarf_Addr base, const char *file, const char *link,
                                      GElf_Word checksum, char **found)
{
    (void)module, (void)user, (void)name, (void)base, (void)file, (void)link, (void)checksum;
    *found = NULL;
    return -1;
}

/* An address that is in none of the known binaries may be in one that has been loaded since. */
static Dwfl_Module *module_of_locked(struct rsci_stacks *stacks, Dwarf_Addr address)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = no_separate_debugging_file};
    Dwarf_Addr end = 0;
    Dwfl_Module *module = stacks->symbols ? dwfl_addrmodule(stacks->symbols, address) : NULL;
    if (module && dwfl_module_info(module, NULL, NULL, &end, NULL, NULL, NULL, NULL) &&
        address < end)
        return module;
    if (!stacks->symbols)
        stacks->symbols = dwfl_begin(&callbacks);
    if (!stacks->symbols)
        return NULL;
    dwfl_report_begin(stacks->symbols);
    dwfl_linux_proc_report(stacks->symbols, getpid());
    dwfl_report_end(stacks->symbols, NULL, NULL);
    return dwfl_addrmodule(stacks->symbols, address);
}

static void name_locked(struct rsci_stacks *stacks, struct rsc_frame *frame)
{
    Dwarf_Addr call = frame->address - 1; /* the address to return to may be on the next line */
    Dwfl_Module *module = module_of_locked(stacks, call);
    if (!module)
        return;
    const char *function = dwfl_module_addrname(module, call);
    Dwfl_Line *source = dwfl_module_getsrc(module, call);
    int line = 0;
    const char *file = source ? dwfl_lineinfo(source, NULL, &line, NULL, NULL, NULL)
                              : dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    snprintf(frame->function, sizeof frame->function, "%s", function ? function : "");
    snprintf(frame->file, sizeof frame->file, "%s", file ? file : "");
    frame->line = (uint32_t)line;
}

static const struct rsc_frame *frame_at_locked(struct rsci_stacks *stacks, uint64_t address)
{
    struct rsc_frame *frame = address ? rsci_map_get(&stacks->frames, address) : NULL;
    if (frame || !address)
        return frame;
    frame = calloc(1, sizeof *frame);
    if (!frame || rsci_map_put(&stacks->frames, address, frame) != RSC_OK) {
        free(frame);
        return NULL;
    }
    frame->address = address;
    name_locked(stacks, frame);
    return frame;
}

static bool is_our_own(const struct rsc_frame *frame)
{
    return strncmp(frame->function, "rsc_", 4) == 0 || strncmp(frame->function, "rsci_", 5) == 0;
}

size_t rsci_stacks_take(struct rsci_stacks *stacks,
                        const struct rsc_frame *frames[RSCI_MOST_FRAMES])
{
    if (rsci_stacks_load(stacks) != RSC_OK)
        return 0;
    void *addresses[MOST_OWN_FRAMES + RSCI_MOST_FRAMES];
    int depth = stacks->unwind(addresses, RSCI_COUNT_OF(addresses));
    size_t count = 0;
    pthread_mutex_lock(&stacks->lock);
    for (int i = 0; i < depth && count < RSCI_MOST_FRAMES; i++) {
        const struct rsc_frame *frame = frame_at_locked(stacks, (uintptr_t)addresses[i]);
        if (!frame)
            break;
        if (count > 0 || !is_our_own(frame))
            frames[count++] = frame;
    }
    pthread_mutex_unlock(&stacks->lock);
    return count;
}
