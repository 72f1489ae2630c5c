/* Figures and names as a report prints them. Use them as printf("%s",
 * rsci_duration_words(ns).text).
 */
#ifndef TOOLS_VIEW_WORDS_H
#define TOOLS_VIEW_WORDS_H

#include "base/macros.h"
#include "tools/analysis/axis.h"

struct rsci_words {
    char text[256];
};

struct rsci_words rsci_words_of(const char *format, ...) RSCI_PRINTF(1);

struct rsci_words rsci_duration_words(uint64_t ns);                        /* 1.25 ms */
struct rsci_words rsci_bytes_words(double bytes);                          /* 41.0 MiB */
struct rsci_words rsci_count_words(uint64_t count);                        /* 12,345 */
struct rsci_words rsci_amount_words(uint64_t count, const char *singular); /* 1 node, 2 nodes */
/* Only nothing is 0%, and only everything 100%. */
struct rsci_words rsci_share_words(double share);
struct rsci_words rsci_moment_words(int64_t job_ns);           /* 1.204 s */
struct rsci_words rsci_span_words(int64_t start, int64_t end); /* from 1.2 s to 1.5 s */
struct rsci_words rsci_handle_words(uint64_t handle);

/* A name from the program: harmless to a terminal, and cut to `columns`. */
#define RSCI_NAME_COLUMNS 24
struct rsci_words rsci_name_words(const char *name, size_t columns);

/* How wide printable text is. It errs on the wide side for scripts that may take two columns. */
size_t rsci_columns_of(const char *text, size_t bytes);

/* A curve as a row of bars, in which `full` is the rate of the tallest. */
struct rsci_words rsci_strip_words(const struct rsci_curve *curve, const struct rsci_axis *axis,
                                   double full);
/* The axis's two ends, as wide as a strip. */
struct rsci_words rsci_axis_words(const struct rsci_axis *axis);

#endif
