/* Arrows along events. Their two ends may be on any nodes, and be drawn in either order. */
#ifndef TOOLS_EXPORT_PERFETTO_CAUSES_H
#define TOOLS_EXPORT_PERFETTO_CAUSES_H

#include "tools/export/perfetto/canvas.h"

/* The open slice triggers the event; or brings news of it, to the streamed node alone. */
void rsci_pf_triggers(struct rsci_pf_canvas *canvas, uint64_t event);
void rsci_pf_announces(struct rsci_pf_canvas *canvas, uint64_t event);
/* The event has no slice, so its arrows come from its cause's. */
void rsci_pf_passes_on(struct rsci_pf_canvas *canvas, uint64_t event, uint64_t cause);
/* The open slice waited for the event, which may be 0. */
void rsci_pf_follows(struct rsci_pf_canvas *canvas, uint64_t event);

/* When all slices have been drawn. */
void rsci_pf_join_causes(struct rsci_pf_canvas *canvas);

#endif
