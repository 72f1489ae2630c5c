/* Realm spends a quarter of a traced task's cost on answering with its finish event. The launcher
 * has that from the spawn, so for a task on its own rank it passes it along by a ticket. The task
 * may end before the spawn returns; its answer then waits in the ticket, and no thread does. */
#ifndef ATTACH_OPERATIONS_TICKETS_H
#define ATTACH_OPERATIONS_TICKETS_H

#include <rscope/host.h>

#include "attach/operations/response.h"

typedef void (*rsci_answer_reader)(const struct rsci_response *response, rsc_event finish);

/* NULL without memory. Whichever of the two calls below comes second reads, and frees it. */
struct rsci_ticket *rsci_ticket_create(void);
void rsci_ticket_give_event(struct rsci_ticket *ticket, rsc_event finish, rsci_answer_reader read);
void rsci_ticket_give_answer(struct rsci_ticket *ticket, const struct rsci_response *response,
                             rsci_answer_reader read);

#endif
