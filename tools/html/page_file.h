/* The one file that holds the page and its data. */
#ifndef TOOLS_HTML_PAGE_FILE_H
#define TOOLS_HTML_PAGE_FILE_H

#include <rscope/common.h>

#include "tools/view/json_values.h"

/* The page before and after its data. scripts/bundle-page makes them from page/. */
extern const unsigned char rsci_page_head[], rsci_page_tail[];

/* A reader sees the old file or the new one, and never a part. What is no regular file, such as a
 * pipe, is written to and not replaced. Says why if it fails. */
RSC_CHECKED rsc_status rsci_page_file_write(const char *path, const json_t *data);

#endif
