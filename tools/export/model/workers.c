#include "tools/export/model/workers.h"

void rsci_workers_work(struct rsci_reading *reading, struct rsci_thread *thread,
                       const struct rsci_row *row)
{
    if (!rsci_reading_shows(reading, row->started, row->ended))
        return;
    int64_t free_from = RSCI_MAX(thread->work_ended, thread->handler_ended);
    int64_t started = rsci_reading_cut(reading, RSCI_MAX(row->started, free_from));
    int64_t ended = rsci_reading_cut(reading, RSCI_MAX(row->ended, started));
    struct rsci_work_item work = {
        .thread = thread->item.thread,
        .name = row->name,
        .weight = row->weight,
        .descheduled_ns = RSCI_MIN(row->span.descheduled_ns, (uint64_t)(ended - started)),
        .unfinished = row->unfinished,
        .activated = rsci_reading_cut(reading, row->started - (int64_t)row->span.wait_ns),
        .started = started,
        .ended = ended,
    };
    thread->work_started = started;
    thread->work_ended = ended;
    RSCI_PUT(reading, WORK, work);
}

void rsci_workers_handle(struct rsci_reading *reading, const struct rsci_row *row)
{
    struct rsci_thread *thread = rsci_thread_of_handlers(reading, row->thread);
    if (!thread)
        return;
    int64_t free_from = RSCI_MAX(thread->work_started, thread->handler_ended);
    int64_t started = rsci_reading_cut(reading, RSCI_MAX(row->started, free_from));
    int64_t ended = rsci_reading_cut(reading, RSCI_MAX(row->ended, started));
    if (started < thread->work_ended)
        ended = RSCI_MIN(ended, thread->work_ended);
    struct rsci_message_item message = {
        .thread = thread->item.thread,
        .source = (uint32_t)row->message.source,
        .name = row->name,
        .weight = row->weight,
        .bytes = row->message.bytes,
        .sent = rsci_reading_cut(reading, rsci_no_later(row->message.sent, started)),
        .started = started,
        .ended = ended,
    };
    thread->handler_ended = ended;
    RSCI_PUT(reading, MESSAGE, message);
}
