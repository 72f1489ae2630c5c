/* Text that users supplied. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <rscope/common.h>

/* The length of the well-formed UTF-8 character at `text`, or 0 if there is none. */
size_t rsci_utf8_length(const char *text);

/* Replaces each byte of a control character or of malformed UTF-8 with '?'. Those that
 * steer the direction of writing are control characters too. */
void rsci_text_make_printable(char *text);

/* How many insertions, deletions, replacements and swaps lie between two words, for suggesting a
 * spelling. Only their first 63 bytes count. */
unsigned rsci_text_distance(const char *a, const char *b);

/* Refuses a name that is missing, empty or too long. `what` is the thing being named. */
RSC_CHECKED rsc_status rsci_name_check(const char *what, const char *name);

#endif
