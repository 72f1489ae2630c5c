/* What the user has chosen to see, and what each key does to that. */
#ifndef TOOLS_TOP_CONTROLS_H
#define TOOLS_TOP_CONTROLS_H

#include "tools/top/order.h"

enum rsci_top_page {
    RSCI_OVERVIEW_PAGE,
    RSCI_NODES_PAGE,
    RSCI_FINDINGS_PAGE,
    RSCI_WORK_PAGE,
    RSCI_NETWORK_PAGE,
    RSCI_BARRIERS_PAGE,
    RSCI_TABBED_PAGES,
    RSCI_CLOSE_UP_PAGE = RSCI_TABBED_PAGES,
    RSCI_HELP_PAGE,
    RSCI_TOP_PAGES
};

/* Any other key is its character. */
enum rsci_key {
    RSCI_NO_KEY = 0,
    RSCI_KEY_ENTER = '\n',
    RSCI_KEY_ESCAPE = '\033',
    RSCI_KEY_UP = UCHAR_MAX + 1,
    RSCI_KEY_DOWN,
    RSCI_KEY_LEFT,
    RSCI_KEY_RIGHT,
    RSCI_KEY_PAGE_UP,
    RSCI_KEY_PAGE_DOWN,
    RSCI_KEY_HOME,
    RSCI_KEY_END,
    RSCI_KEY_BACK_TAB,
    RSCI_KEY_BACKSPACE,
};

struct rsci_top_controls {
    enum rsci_top_page page;
    enum rsci_top_page tab; /* to go back to */
    struct rsci_node_order order;
    uint32_t node;        /* the chosen one; with RSCI_NO_NODE, whichever comes first */
    uint32_t typed;       /* a node's number so far, or RSCI_NO_NODE */
    uint32_t first_place; /* of the order that is shown */
    int scrolled;         /* lines of any other page */
    int lines_shown;
    bool is_held;
    bool wants_to_quit;
};

/* `node` is one to look into at once, or RSCI_NO_NODE. */
void rsci_top_controls_init(struct rsci_top_controls *controls, uint32_t node);
void rsci_top_controls_fini(struct rsci_top_controls *controls);

/* `picture` is NULL until there is one. */
void rsci_top_controls_press(struct rsci_top_controls *controls,
                             const struct rsci_top_picture *picture, int key);
/* Scrolls the order so that the chosen node is among the `count` that are shown. */
void rsci_top_controls_fit_nodes(struct rsci_top_controls *controls, uint32_t count);

uint32_t rsci_top_chosen_node(const struct rsci_top_controls *controls);
/* The node of which a close-up is wanted, or RSCI_NO_NODE. */
uint32_t rsci_top_focus(const struct rsci_top_controls *controls);

#endif
