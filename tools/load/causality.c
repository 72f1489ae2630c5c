#include "tools/load/causality.h"

#include "tools/load/figures.h"

enum {
    MOST_PASSES = 8 /* each follows a chain of lifts one message further */
};

struct receipt {
    int64_t cause;     /* a job time, or absent */
    int64_t time;      /* when it first took effect, on the record's own scale */
    int64_t length_ns; /* that the record claims to have lasted from then on */
};

static int64_t send_time(const struct rsci_run *run, const struct rsci_message_record *message)
{
    if (message->queued == RSCI_ABSENT)
        return RSCI_ABSENT;
    const struct rsci_node_log *source =
        message->source < RSC_MAX_NODES ? rsci_run_node(run, (uint32_t)message->source) : NULL;
    int64_t queued = rsci_bounded_time(message->queued);
    return source ? rsci_node_clock_lifted(&source->clock, queued) : queued;
}

static struct receipt receipt_of(const struct rsci_run *run, const struct rsci_record *record)
{
    struct receipt receipt = {.cause = RSCI_ABSENT, .time = rsci_bounded_time(record->time)};
    switch (record->type) {
    case RSCI_RECORD_MESSAGE:
        receipt.cause = send_time(run, &record->message);
        receipt.length_ns = (int64_t)RSCI_MIN(record->message.handler_ns, RSCI_FARTHEST_NS);
        receipt.time -= receipt.length_ns;
        break;
    case RSCI_RECORD_OPERATION:
        receipt.cause = record->operation.created;
        if (record->operation.ready != RSCI_ABSENT)
            receipt.time = rsci_bounded_time(record->operation.ready);
        break;
    case RSCI_RECORD_GENERATION:
        receipt.cause = record->generation.received;
        break;
    case RSCI_RECORD_NOTIFIED:
        receipt.cause = record->notified.triggered;
        break;
    default:
        break;
    }
    if (receipt.cause != RSCI_ABSENT)
        receipt.cause = rsci_bounded_time(receipt.cause);
    return receipt;
}

bool rsci_causality_note(struct rsci_run *run, struct rsci_node_log *log,
                         const struct rsci_record *record)
{
    struct receipt receipt = receipt_of(run, record);
    if (receipt.cause == RSCI_ABSENT)
        return false;
    int64_t start = rsci_node_clock_corrected(&log->clock, receipt.time);
    if (start >= receipt.cause)
        return false;
    if (receipt.cause - start > RSCI_LONGEST_LIFT_NS)
        return true;
    rsci_node_clock_add_lift(&log->clock, start, receipt.cause, &run->corrections);
    if (receipt.length_ns > 0)
        rsci_node_clock_add_lift(&log->clock, rsci_node_clock_corrected(&log->clock, record->time),
                                 rsci_bounded_time(receipt.cause + receipt.length_ns),
                                 &run->corrections);
    return true;
}

struct pass {
    struct rsci_run *run;
    struct rsci_node_log *log;
};

static void note_again(void *context, const struct rsci_record *record)
{
    const struct pass *pass = context;
    rsci_causality_note(pass->run, pass->log, record);
}

void rsci_causality_settle(struct rsci_run *run)
{
    struct rsci_node_log *logs = RSCI_BUFFER_ITEMS(&run->nodes, struct rsci_node_log);
    size_t count = RSCI_BUFFER_COUNT(&run->nodes, struct rsci_node_log);
    for (int passes = 1;; passes++) {
        bool lifted = false;
        for (size_t i = 0; i < count; i++)
            lifted |= rsci_node_clock_settle(&logs[i].clock);
        if (!lifted || passes == MOST_PASSES)
            return;
        rsci_progress_begin(&run->progress, "Ordering", rsci_run_chunks(run));
        for (size_t i = 0; i < count; i++)
            rsci_run_read_as_written(run, &logs[i], 0,
                                     RSCI_BUFFER_COUNT(&logs[i].chunks, struct rsci_chunk_place),
                                     note_again, &(struct pass){run, &logs[i]});
    }
}

void rsci_causality_enforce(const struct rsci_run *run, struct rsci_record *record)
{
    struct receipt receipt = receipt_of(run, record);
    if (record->type == RSCI_RECORD_MESSAGE)
        record->message.queued = receipt.cause;
    if (receipt.time >= receipt.cause)
        return;
    record->time = RSCI_MAX(record->time, rsci_bounded_time(receipt.cause + receipt.length_ns));
    const struct rsci_schema *schema = rsci_schema_of(record->type);
    for (size_t i = 1; i < schema->field_count; i++) {
        int64_t *time = &record->cells[i].signed_number;
        if (schema->fields[i].type == RSCI_FIELD_TIME && *time != RSCI_ABSENT)
            *time = RSCI_MAX(*time, receipt.cause);
    }
}
