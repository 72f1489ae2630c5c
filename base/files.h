/* Small files, read and replaced whole. None of these says why it failed; errno may. */
#ifndef BASE_FILES_H
#define BASE_FILES_H

#include <dirent.h>
#include <sys/types.h>

#include "base/buffer.h"

bool rsci_write_all(int fd, struct rsc_bytes bytes);
/* Replaces the buffer's contents. Refuses all but a regular file of this user's, within the limit.
 */
bool rsci_read_own(int fd, size_t most_bytes, struct rsci_buffer *contents);
/* The same, for a name in a directory. It follows no link. */
bool rsci_read_own_at(int directory, const char *name, size_t most_bytes,
                      struct rsci_buffer *contents);
/* A reader finds all of the old contents or all of the new. Only the owner may read them. */
bool rsci_replace_at(int directory, const char *name, struct rsc_bytes contents);

/* The first line of /proc/self/task/THREAD/FACT, without its end. */
bool rsci_read_thread_fact(pid_t thread, const char *fact, char *text, size_t room);

/* NULL unless it is a directory of this user's, which nobody else may use. */
DIR *rsci_private_directory_open(int parent, const char *path);
/* Skips the names that start with a dot, such as those that rsci_replace_at() is still writing. */
const char *rsci_directory_next(DIR *directory);
/* Whether it was last written at least that long ago. */
bool rsci_is_older_at(int directory, const char *name, int64_t age_ns);

#endif
