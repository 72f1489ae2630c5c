/* Realm's background work items, each timed as a kind. */
#ifndef ATTACH_WORKERS_ITEMS_H
#define ATTACH_WORKERS_ITEMS_H

#include <rscope/host.h>

/* The kind of the item that Realm calls so, or RSC_NO_KIND while this layer is off. */
rsc_kind rsci_item_kind(const char *name);

#endif
