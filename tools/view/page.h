/* Lays out sentences and small tables on standard output. All zero is an empty page. Text must be
 * printable: pass names through rsci_name_words(). */
#ifndef TOOLS_VIEW_PAGE_H
#define TOOLS_VIEW_PAGE_H

#include "base/buffer.h"
#include "base/macros.h"

#define RSCI_PAGE_COLUMNS 100
#define RSCI_PAGE_LINES 55

struct rsci_page {
    struct rsci_buffer pending; /* the paragraph or table so far */
    size_t indent;
    size_t lines; /* printed so far */
};

/* What follows is indented under it. NULL ends a section without starting another. */
void rsci_page_heading(struct rsci_page *page, const char *heading);

/* Adds to a paragraph, or to a table, whose cells end with a tab and rows with a newline. */
void rsci_page_add(struct rsci_page *page, const char *format, ...) RSCI_PRINTF(2);
/* A sentence may start with a space, which is dropped at the start of a line. */
void rsci_page_end_paragraph(struct rsci_page *page);
/* The same for an item of a list, whose later lines hang behind its first word. */
void rsci_page_end_item(struct rsci_page *page);
/* Instead of printing it, gives what has been added. It lasts until more is. */
const char *rsci_page_take(struct rsci_page *page);
/* `alignments` has an 'l' or an 'r' for each column. Rows that are too wide are cut. */
void rsci_page_end_table(struct rsci_page *page, const char *alignments);

void rsci_page_fini(struct rsci_page *page);

/* How many of `count` rows to show in `room` lines, if the rest are folded into one. */
static inline size_t rsci_rows_shown(size_t count, size_t room)
{
    return count <= room ? count : room - 1;
}

#endif
