#include "tools/view/node_words.h"

enum {
    MOST_RANGES = 6
};

struct rsci_words rsci_node_list_words(const struct rsci_buffer *nodes)
{
    const uint64_t *node = RSCI_BUFFER_ITEMS(nodes, uint64_t);
    const uint64_t *end = node + RSCI_BUFFER_COUNT(nodes, uint64_t);
    struct rsci_words words = rsci_words_of(end - node == 1 ? "node" : "nodes");
    for (int ranges = 0; node < end && ranges < MOST_RANGES; ranges++) {
        const uint64_t *first = node++;
        while (node < end && *node == node[-1] + 1)
            node++;
        words = rsci_words_of("%s%s %u", words.text, ranges ? "," : "", (unsigned)*first);
        if (node - first > 1)
            words = rsci_words_of("%s-%u", words.text, (unsigned)node[-1]);
    }
    if (node == end)
        return words;
    return rsci_words_of("%s and %s more", words.text,
                         rsci_count_words((uint64_t)(end - node)).text);
}
