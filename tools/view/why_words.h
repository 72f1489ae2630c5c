/* The sentences of a verdict, which its text and its JSON share. Each adds to the page. */
#ifndef TOOLS_VIEW_WHY_WORDS_H
#define TOOLS_VIEW_WHY_WORDS_H

#include "tools/view/page.h"
#include "tools/why/verdict.h"

void rsci_add_verdict_words(struct rsci_page *page, const struct rsci_verdict *verdict);
/* Without its node. */
void rsci_add_step_words(struct rsci_page *page, const struct rsci_chain_step *step);
void rsci_add_state_words(struct rsci_page *page, const struct rsci_like_nodes *group);

#endif
