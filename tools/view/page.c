#include "tools/view/page.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/load/memory.h"
#include "tools/view/words.h"

enum {
    INDENT = 2,
    GUTTER = 2,
    MOST_TABLE_COLUMNS = 9
};

static void print_line(struct rsci_page *page, const char *text, size_t bytes)
{
    printf("%*s%.*s\n", (int)page->indent, "", (int)bytes, text);
    page->lines++;
}

void rsci_page_heading(struct rsci_page *page, const char *heading)
{
    page->indent = 0;
    print_line(page, "", 0);
    if (heading) {
        print_line(page, heading, strlen(heading));
        page->indent = INDENT;
    }
}

void rsci_page_add(struct rsci_page *page, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        rsci_out_of_memory();
    memcpy(rsci_array_add(&page->pending, (size_t)length), text, (size_t)length);
    free(text);
}

const char *rsci_page_take(struct rsci_page *page)
{
    rsci_array_add(&page->pending, 1);
    page->pending.size = 0;
    return page->pending.data;
}

/* How many bytes of `text` fit in `columns`. */
static size_t fitting_bytes(const char *text, size_t columns)
{
    size_t bytes = 0;
    while (text[bytes]) {
        size_t next = bytes + RSCI_MAX(rsci_utf8_length(text + bytes), 1);
        if (rsci_columns_of(text, next) > columns)
            break;
        bytes = next;
    }
    return bytes;
}

/* A number stays on one line with its unit, and "node" with its number. */
static bool can_break_at(const char *space)
{
    return *space == ' ' && !isdigit((unsigned char)space[-1]) && !isdigit((unsigned char)space[1]);
}

static void print_wrapped(struct rsci_page *page, const char *text, size_t hanging)
{
    size_t indent = page->indent;
    while (*(text += strspn(text, " "))) {
        size_t fitting = fitting_bytes(text, RSCI_PAGE_COLUMNS - page->indent);
        size_t bytes = fitting;
        while (bytes > 0 && text[fitting] && !can_break_at(text + bytes))
            bytes--;
        bytes = bytes ? bytes : fitting;
        print_line(page, text, bytes);
        text += bytes;
        page->indent = indent + hanging;
    }
    page->indent = indent;
}

void rsci_page_end_paragraph(struct rsci_page *page)
{
    print_wrapped(page, rsci_page_take(page), 0);
}

void rsci_page_end_item(struct rsci_page *page)
{
    const char *text = rsci_page_take(page);
    print_wrapped(page, text, strcspn(text, " ") + 1);
}

static void print_row(struct rsci_page *page, const char *text)
{
    size_t bytes = fitting_bytes(text, RSCI_PAGE_COLUMNS - page->indent);
    while (bytes > 0 && text[bytes - 1] == ' ')
        bytes--;
    print_line(page, text, bytes);
}

void rsci_page_end_table(struct rsci_page *page, const char *alignments)
{
    const char *table = rsci_page_take(page);
    size_t widths[MOST_TABLE_COLUMNS] = {0};
    size_t column = 0;
    for (const char *cell = table; *cell; cell++) {
        size_t bytes = strcspn(cell, "\t\n");
        widths[column] = RSCI_MAX(widths[column], rsci_columns_of(cell, bytes));
        cell += bytes;
        column = *cell == '\t' ? column + 1 : 0;
    }
    struct rsci_page row = {0};
    for (const char *cell = table; *cell; cell++) {
        size_t bytes = strcspn(cell, "\t\n");
        int padding = (int)(widths[column] - rsci_columns_of(cell, bytes));
        int before = alignments[column] == 'r' ? padding : 0;
        rsci_page_add(&row, "%*s%.*s%*s", before, "", (int)bytes, cell, padding - before + GUTTER,
                      "");
        cell += bytes;
        column = *cell == '\t' ? column + 1 : 0;
        if (column == 0)
            print_row(page, rsci_page_take(&row));
    }
    rsci_page_fini(&row);
}

void rsci_page_fini(struct rsci_page *page)
{
    rsci_buffer_fini(&page->pending);
}
