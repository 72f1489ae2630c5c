#include "attach/operations/tickets.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct rsci_ticket {
    atomic_bool has_one; /* the first to set it releases its part to the second */
    rsc_event finish;
    struct rsci_response answer; /* a copy; without bytes if there was no memory */
};

struct rsci_ticket *rsci_ticket_create(void)
{
    struct rsci_ticket *ticket = malloc(sizeof *ticket);
    if (ticket)
        atomic_init(&ticket->has_one, false);
    return ticket;
}

static void meet(struct rsci_ticket *ticket, rsci_answer_reader read)
{
    if (!atomic_exchange_explicit(&ticket->has_one, true, memory_order_acq_rel))
        return;
    if (ticket->answer.bytes)
        read(&ticket->answer, ticket->finish);
    free((void *)ticket->answer.bytes);
    free(ticket);
}

void rsci_ticket_give_event(struct rsci_ticket *ticket, rsc_event finish, rsci_answer_reader read)
{
    ticket->finish = finish;
    meet(ticket, read);
}

void rsci_ticket_give_answer(struct rsci_ticket *ticket, const struct rsci_response *response,
                             rsci_answer_reader read)
{
    if (atomic_load_explicit(&ticket->has_one, memory_order_acquire)) {
        read(response, ticket->finish);
        free(ticket);
        return;
    }
    size_t payload_at = (size_t)((const char *)response->payload.data - response->bytes);
    char *copy = malloc(payload_at + response->payload.size);
    ticket->answer = (struct rsci_response){0};
    if (copy) {
        memcpy(copy, response->bytes, payload_at + response->payload.size);
        ticket->answer = (struct rsci_response){
            copy, response->count, {copy + payload_at, response->payload.size}};
    }
    meet(ticket, read);
}
