#include "tools/load/record_copy.h"

#include "tools/load/memory.h"

struct rsci_record *rsci_record_copy(const struct rsci_record *record)
{
    struct rsci_record *copy = rsci_allocate(rsci_record_copy_bytes(record));
    rsci_record_copy_to(record, copy);
    return copy;
}
