#include "tools/view/top_canvas.h"

#include <ctype.h>
#include <langinfo.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include "base/text.h"
#include "tools/load/memory.h"

enum {
    LONGEST_WRITE = 1024
};

void rsci_canvas_init(struct rsci_canvas *canvas, int rows, int columns)
{
    size_t cells = (size_t)rows * (size_t)columns;
    *canvas = (struct rsci_canvas){rows, columns, rsci_allocate(cells * sizeof *canvas->cells + 1)};
}

void rsci_canvas_fini(struct rsci_canvas *canvas)
{
    free(canvas->cells);
}

struct rsci_cell_on_canvas *rsci_canvas_at(const struct rsci_canvas *canvas, int row, int column)
{
    return &canvas->cells[(size_t)row * (size_t)canvas->columns + (size_t)column];
}

void rsci_canvas_print(const struct rsci_canvas *canvas)
{
    for (int row = 0; row < canvas->rows; row++) {
        int blanks = 0;
        for (int column = 0; column < canvas->columns; column++) {
            const struct rsci_cell_on_canvas *cell = rsci_canvas_at(canvas, row, column);
            if (cell->text[0] && cell->text[0] != L' ') {
                printf("%*s%ls", blanks, "", cell->text);
                blanks = 0;
            } else {
                blanks += !cell->is_covered;
            }
        }
        putchar('\n');
    }
}

/* ---- Characters ---- */

static bool is_unicode(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

const char *rsci_glyph(const char *unicode, const char *ascii)
{
    return is_unicode() ? unicode : ascii;
}

/* Takes one character off the text. Of those without width, only accents are let through: the
 * others can hide text or turn it round. */
static wchar_t take_character(const char **text)
{
    size_t length = rsci_utf8_length(*text);
    wchar_t character = L'?';
    if (length == 1)
        character = (unsigned char)**text;
    else if (length > 1 && is_unicode())
        mbrtowc(&character, *text, length, &(mbstate_t){0});
    *text += RSCI_MAX(length, 1);
    int width = wcwidth(character);
    return width > 0 || (width == 0 && iswctype((wint_t)character, wctype("combining"))) ? character
                                                                                         : L'?';
}

/* How many bytes fit in `columns`, and how many columns they take. */
static size_t fit(const char *text, int columns, int *width)
{
    const char *end = text;
    *width = 0;
    for (const char *next = text; *next; end = next) {
        int more = wcwidth(take_character(&next));
        if (*width + more > columns)
            break;
        *width += more;
    }
    return (size_t)(end - text);
}

int rsci_width_on_canvas(const char *text)
{
    int width;
    fit(text, INT_MAX / 2, &width);
    return width;
}

/* ---- Pens ---- */

struct rsci_pen rsci_pen_of(struct rsci_canvas *canvas)
{
    return (struct rsci_pen){.canvas = canvas, .rows = canvas->rows, .columns = canvas->columns};
}

struct rsci_pen rsci_pen_box(const struct rsci_pen *pen, int left, int rows, int columns)
{
    int hidden = RSCI_MIN(pen->line, 0);
    int top = pen->line - hidden;
    return (struct rsci_pen){
        .canvas = pen->canvas,
        .top = pen->top + top,
        .left = pen->left + left,
        .rows = RSCI_MIN(rows + hidden, pen->rows - top),
        .columns = RSCI_MIN(columns, pen->columns - left),
        .line = hidden,
    };
}

/* NULL outside the box. */
static struct rsci_cell_on_canvas *cell_at(const struct rsci_pen *pen, int column)
{
    bool is_inside =
        pen->line >= 0 && pen->line < pen->rows && column >= 0 && column < pen->columns;
    return is_inside ? rsci_canvas_at(pen->canvas, pen->top + pen->line, pen->left + column) : NULL;
}

static void put(struct rsci_pen *pen, enum rsci_style style, const char *text, size_t bytes)
{
    struct rsci_cell_on_canvas *last = NULL;
    for (const char *end = text + bytes; text < end;) {
        wchar_t character = take_character(&text);
        int width = wcwidth(character);
        if (width == 0) {
            if (last && wcslen(last->text) < RSCI_CELL_CHARACTERS)
                last->text[wcslen(last->text)] = character;
            continue;
        }
        last = cell_at(pen, pen->column + width - 1) ? cell_at(pen, pen->column) : NULL;
        if (last)
            *last = (struct rsci_cell_on_canvas){.text = {character}, .style = style};
        if (last && width > 1)
            last[1] = (struct rsci_cell_on_canvas){.is_covered = true};
        pen->column += width;
    }
}

/* Text that is too wide ends in a mark. */
static void put_within(struct rsci_pen *pen, enum rsci_style style, int columns, const char *text)
{
    int width;
    size_t bytes = fit(text, columns, &width);
    bool is_cut = text[bytes + strspn(text + bytes, " ")] && columns > 0;
    put(pen, style, text, is_cut ? fit(text, columns - 1, &width) : bytes);
    const char *mark = is_cut ? rsci_glyph("\u2026", "~") : "";
    put(pen, style, mark, strlen(mark));
}

void rsci_pen_write(struct rsci_pen *pen, enum rsci_style style, const char *format, ...)
{
    char text[LONGEST_WRITE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_within(pen, style, rsci_pen_room(pen), text);
}

void rsci_pen_left(struct rsci_pen *pen, enum rsci_style style, int width, const char *text)
{
    int next = pen->column + width + 1;
    put_within(pen, style, RSCI_MIN(width, rsci_pen_room(pen)), text);
    pen->column = next;
}

void rsci_pen_right(struct rsci_pen *pen, enum rsci_style style, int width, const char *text)
{
    int padding = RSCI_MAX(width - rsci_width_on_canvas(text), 0);
    pen->column += padding;
    rsci_pen_left(pen, style, width - padding, text);
}

static void repeat(struct rsci_pen *pen, enum rsci_style style, const char *glyph, int count)
{
    for (; count > 0; count--)
        put(pen, style, glyph, strlen(glyph));
}

void rsci_pen_bar(struct rsci_pen *pen, enum rsci_style style, int width, double share)
{
    if (!isnan(share)) {
        int filled = (int)lround(fmin(fmax(share, 0), 1) * width);
        repeat(pen, style, rsci_glyph("\u25a0", "#"), filled);
        repeat(pen, RSCI_FAINT, rsci_glyph("\u00b7", "."), width - filled);
    }
    pen->column += (isnan(share) ? width : 0) + 1;
}

void rsci_pen_spark(struct rsci_pen *pen, enum rsci_style style, double share)
{
    static const char *const heights[][2] = {{"\u2581", "_"}, {"\u2582", "."}, {"\u2583", ":"},
                                             {"\u2584", "-"}, {"\u2585", "="}, {"\u2586", "+"},
                                             {"\u2587", "#"}};
    const long tallest = RSCI_COUNT_OF(heights) - 1;
    const char *const *height = heights[lround(fmin(fmax(share, 0), 1) * (double)tallest)];
    repeat(pen, style, isnan(share) ? " " : rsci_glyph(height[0], height[1]), 1);
}

void rsci_pen_rule(struct rsci_pen *pen)
{
    repeat(pen, RSCI_FAINT, rsci_glyph("\u2500", "-"), rsci_pen_room(pen));
}

/* A number stays on one line with its unit, and "node" with its number. */
static size_t line_bytes(const char *text, int columns)
{
    int width;
    size_t fitting = fit(text, columns, &width);
    for (size_t bytes = fitting; bytes > 0 && text[fitting]; bytes--) {
        if (text[bytes] == ' ' && !isdigit((unsigned char)text[bytes - 1]) &&
            !isdigit((unsigned char)text[bytes + 1]))
            return bytes;
    }
    return fitting;
}

void rsci_pen_wrap(struct rsci_pen *pen, enum rsci_style style, int most_lines, const char *text)
{
    int indent = pen->column;
    int columns = rsci_pen_room(pen);
    for (; most_lines > 0 && *(text += strspn(text, " ")); most_lines--) {
        size_t bytes = line_bytes(text, columns);
        pen->column = indent;
        if (most_lines == 1 || bytes == 0) {
            put_within(pen, style, columns, text);
            most_lines = 1;
        } else {
            put(pen, style, text, bytes);
        }
        text += bytes;
        rsci_pen_end_line(pen);
    }
    pen->column = 0;
}

void rsci_pen_highlight_line(struct rsci_pen *pen)
{
    for (int column = 0; cell_at(pen, column); column++)
        cell_at(pen, column)->is_highlighted = true;
}

void rsci_pen_end_line(struct rsci_pen *pen)
{
    pen->line++;
    pen->column = 0;
}
