#include "profiling/record/libdw.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>

#define LIBRARY "libdw.so.1"

struct rsci_libdw rsci_libdw;
static const char *failure;

static bool is_loaded(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library != NULL;
}

static bool has_other_allocator(void)
{
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    bool is_other = !libc || dlsym(libc, "malloc") != dlsym(RTLD_DEFAULT, "malloc");
    if (libc)
        dlclose(libc);
    return is_other;
}

/* Deep binding keeps libdw's calls of itself from libdwarf. It comes too late for a libdw that is
 * loaded already, and would also keep libdw from any allocator but the C library's. */
static const char *open_library(void)
{
    bool has_rival = dlsym(RTLD_DEFAULT, "dwarf_dealloc") != NULL;
    if (has_rival && (is_loaded(LIBRARY) || has_other_allocator()))
        return "libdw cannot be kept apart from the libdwarf in this program";
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL | (has_rival ? RTLD_DEEPBIND : 0));
    if (!library)
        return LIBRARY " cannot be loaded";
    bool is_whole = true;
#define FIND(name)                                               \
    rsci_libdw.name = (__typeof__(name) *)dlsym(library, #name); \
    is_whole &= rsci_libdw.name != NULL;
    RSCI_LIBDW_FUNCTIONS(FIND)
    return is_whole ? NULL : LIBRARY " is too old";
}

static void load(void)
{
    failure = open_library();
    dlerror(); /* or the program would find ours */
}

const char *rsci_libdw_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return failure;
}
