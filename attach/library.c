#include "attach/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

struct search {
    size_t objects_to_skip;
    char path[PATH_MAX];
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (search->objects_to_skip-- > 0)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    return 1;
}

static void *library_behind(const char *path)
{
    void *user = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *version = user ? dlsym(user, RSCI_VERSION_SYMBOL) : NULL;
    Dl_info definer;
    void *library = version && dladdr(version, &definer)
                        ? dlopen(definer.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    if (user)
        dlclose(user);
    return library;
}

/* RTLD_NEXT misses a Realm that Python has loaded, and its file may have any name. So each object
 * is asked, outside the loader's walk, whose lock dlopen() may not follow. */
static void *find_library(void)
{
    void *library = NULL;
    for (size_t i = 0; !library; i++) {
        struct search search = {.objects_to_skip = i};
        if (!dl_iterate_phdr(copy_path, &search))
            break;
        library = library_behind(search.path);
    }
    return library;
}

void *rsci_realm_symbol(const char *name)
{
    static _Atomic(void *) known; /* relaxed: the loader has its own lock */
    void *library = atomic_load_explicit(&known, memory_order_relaxed);
    if (!library) {
        library = find_library();
        atomic_store_explicit(&known, library, memory_order_relaxed);
    }
    void *address = library ? dlsym(library, name) : NULL;
    if (!address)
        dlerror(); /* or the program would find ours */
    return address;
}

void *rsci_realm_binding(const char *name)
{
    void *address = dlsym(RTLD_DEFAULT, name);
    return address ? address : rsci_realm_symbol(name);
}

void rsci_find_originals(void)
{
    /* The linker marks the ends of the section. */
    extern struct rsci_original first_original[] __asm__("__start_rsci_originals");
    extern struct rsci_original originals_end[] __asm__("__stop_rsci_originals");
    for (struct rsci_original *original = first_original; original != originals_end; original++)
        rsci_original_address(original);
}
