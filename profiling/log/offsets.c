#include "profiling/log/offsets.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"

#define LARGEST_OFFSET_NS (INT64_MAX / 2) /* a time since 1970 fits */

bool rsci_offset_parse(const char *text, int64_t *offset_ns)
{
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (errno || end == text || *end || value > LARGEST_OFFSET_NS || value < -LARGEST_OFFSET_NS)
        return false;
    *offset_ns = value;
    return true;
}

rsc_status rsci_offset_check(const char *key, const char *value)
{
    int64_t offset_ns;
    bool is_offset =
        strcmp(key, RSCI_TIME_OFFSET_KEY) == 0 || strcmp(key, RSCI_WALL_OFFSET_KEY) == 0;
    if (is_offset && !rsci_offset_parse(value, &offset_ns))
        return RSCI_FAIL(RSC_ERR_FLAG, "-prof:meta %s takes " RSCI_OFFSET_RULE ", not '%s'", key,
                         value);
    return RSC_OK;
}
