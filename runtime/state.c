#include "runtime/state.h"

#include <inttypes.h>

rsc_status rsci_bad_handle(const char *what, uint64_t handle)
{
    return RSCI_FAIL(RSC_ERR_HANDLE, "%#" PRIx64 " is no %s", handle, what);
}

rsc_status rsci_check_bytes(const char *what, struct rsc_bytes bytes)
{
    if (bytes.size > RSC_RT_MAX_BYTES)
        return RSCI_FAIL(RSC_ERR_LIMIT, "%s: %zu bytes are over the limit of %u", what, bytes.size,
                         RSC_RT_MAX_BYTES);
    if (bytes.size > 0 && !bytes.data)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "%s: %zu bytes at NULL", what, bytes.size);
    return RSC_OK;
}

void *rsci_must_have(rsc_rt *rt, void *memory)
{
    if (!memory)
        rsci_network_abort(rt->network, "out of memory");
    return memory;
}

void rsci_must_put(rsc_rt *rt, struct rsci_map *map, uint64_t key, void *value)
{
    rsci_must_have(rt, rsci_map_put(map, key, value) == RSC_OK ? value : NULL);
}
