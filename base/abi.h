/* Structs that cross the public interface, and that the caller may have compiled at another size.
 */
#ifndef BASE_ABI_H
#define BASE_ABI_H

#include <rscope/common.h>

/* Copies a struct that starts with its uint32_t size. Fields that the caller lacks become zero, and
 * fields that we lack must be zero. */
RSC_CHECKED rsc_status rsci_abi_import(const char *type, const void *theirs, void *ours,
                                       size_t our_size);

/* Fills exactly their_size bytes; what we do not know is zero. */
void rsci_abi_export(const void *ours, size_t our_size, void *theirs, size_t their_size);

#endif
