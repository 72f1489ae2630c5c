#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/status.h"
#include "tools/export/format.h"

const struct rsci_format *const rsci_formats[] = {
    &rsci_legion_prof_format, &rsci_perfetto_format, &rsci_cali_format,
    &rsci_hatchet_format,     &rsci_tau_format,      NULL,
};

const struct rsci_format *rsci_format_named(const char *name)
{
    char names[128] = "";
    for (const struct rsci_format *const *format = rsci_formats; *format; format++) {
        if (name && strcasecmp(name, (*format)->name) == 0)
            return *format;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", (*format)->name);
    }
    if (name && *name)
        return RSCI_FAIL(NULL, "'%s' is no format; --to takes one of %s", name, names);
    return RSCI_FAIL(NULL, "give --to and one of %s", names);
}
