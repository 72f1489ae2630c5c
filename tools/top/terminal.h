/* The user's terminal. It is put back as it was however the process ends, SIGKILL apart. */
#ifndef TOOLS_TOP_TERMINAL_H
#define TOOLS_TOP_TERMINAL_H

#include "tools/view/top_canvas.h"

/* False, silently, unless standard input and output are a terminal that can be drawn on. Until it
 * is closed, what is written to standard error is held back. */
bool rsci_terminal_open(void);
void rsci_terminal_close(void);

/* A blank canvas of its present size. */
void rsci_terminal_canvas_init(struct rsci_canvas *canvas);
void rsci_terminal_show(const struct rsci_canvas *canvas);
/* An enum rsci_key, after a short wait at most. A terminal that has gone away gives 'q'. */
int rsci_terminal_key(void);

#endif
