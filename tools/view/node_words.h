/* Lists of nodes, as a report prints them. */
#ifndef TOOLS_VIEW_NODE_WORDS_H
#define TOOLS_VIEW_NODE_WORDS_H

#include "base/buffer.h"
#include "tools/view/words.h"

/* "node 3", or "nodes 0-2, 7 and 40 more". `nodes` holds uint64_t, in rising order, at least one.
 */
struct rsci_words rsci_node_list_words(const struct rsci_buffer *nodes);

#endif
