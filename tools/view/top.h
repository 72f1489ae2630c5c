/* A picture of a job: on a screen, as plain text, or as JSON. */
#ifndef TOOLS_VIEW_TOP_H
#define TOOLS_VIEW_TOP_H

#include "tools/top/controls.h"
#include "tools/view/top_canvas.h"

/* `picture` is NULL until there is one. Fits the controls' scrolling to the canvas. */
void rsci_draw_top(struct rsci_canvas *canvas, const struct rsci_top_picture *picture,
                   struct rsci_top_controls *controls, int64_t now_unix_ns);

/* These leave nothing out. The text is of the close-up, if the picture has one. */
void rsci_print_top(const struct rsci_top_picture *picture, int64_t now_unix_ns);
void rsci_print_top_json(const struct rsci_top_picture *picture, int64_t now_unix_ns);

#endif
