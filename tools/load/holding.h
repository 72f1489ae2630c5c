/* A running job removes some of its files. One that is held open can still be read. */
#ifndef TOOLS_LOAD_HOLDING_H
#define TOOLS_LOAD_HOLDING_H

#include "tools/load/log_file.h"

/* All zero holds nothing. */
struct rsci_held_file {
    int fd;
    char path[sizeof "/proc/self/fd/2147483647"]; /* under which it can be opened again */
};

/* Holds nothing if descriptors are short. */
struct rsci_held_file rsci_hold(const struct rsci_log_file *file);
void rsci_let_go(struct rsci_held_file *held);

#endif
