/* The run with awkward names that main.c describes. */
#include "test/interop/forge/ledger.h"

#define TEN_TIMES(text) text text text text text text text text text text

static const char *const odd_names[] = {
    "a,b",
    "say \"hi\" it's",
    "key=value",
    "caller => callee",
    "two\nlines",
    "back\\slash",
    "path/to/it",
    "\u8ba1\u7b97 \u062d\u0633\u0627\u0628", /* Chinese and Arabic */
    "bad\xff\xfe bytes",
    TEN_TIMES(TEN_TIMES("very long ")), /* 1000 bytes */
    "",
};

static void add_items(struct ledger *ledger, uint64_t index, const char *name)
{
    int start = 10 + 10 * (int)index;
    uint64_t task = ledger_kind(ledger, RSC_KIND_OPERATION, name, 0);
    uint64_t work = ledger_kind(ledger, RSC_KIND_WORK, name, 0);
    ledger_operation(ledger, (struct rsci_operation_record){
                                 .weight = ledger_add(ledger, task, start, start + 4, 1),
                                 .op_type = RSC_OP_TYPE_TASK,
                                 .kind = task,
                                 .finish = EVENT_OF(ledger->node, index),
                                 .created = start,
                                 .ready = start,
                                 .started = start,
                                 .ended = start + 4});
    ledger_add(ledger, work, start, start + 3, 1);
    ledger_add(ledger, ledger_kind(ledger, RSC_KIND_MESSAGE, name, work), start, start + 1, 1);
    ledger_add(ledger, ledger_kind(ledger, RSCI_KIND_REGION, name, 0), start, start + 2, 1);

    struct forge *forge = &ledger->forge;
    int64_t now = ledger_local(ledger, start + 5);
    uint64_t counter = ledger_kind(ledger, RSCI_KIND_COUNTER, name, 0);
    uint64_t barrier = BARRIER_OF(0, index);
    FORGE(forge, COUNTER, counter, ledger_local(ledger, start), counter, 7);
    FORGE(forge, MEMORY, memory, now, MEMORY_OF(ledger->node, index), name, RSCI_MIB, 0, 0, 0);
    FORGE(forge, META, meta, now, name, name, RSC_VALUE_TEXT, RSCI_BY_FLAG);
    if (ledger->node > 0) {
        FORGE(forge, NOTIFIED, notified, now + RSCI_MS, 1, barrier, 1, MS(start + 5));
        return;
    }
    FORGE(forge, BARRIER, barrier, now, barrier, name, 1, 1, MS(2), MS(2));
    FORGE(forge, GENERATION, generation, now, 1, barrier, 1, .last_node = 1,
          .operation = EVENT_OF(1, index), .first_arrived = MS(start), .arrived = MS(start + 2),
          .received = MS(start + 3), .called = MS(start + 2));
}

void forge_odd_names(void)
{
    for (uint32_t node = 0; node < 2; node++) {
        struct ledger ledger;
        ledger_begin(&ledger, node, 2, RSC_LEVEL_TRACE, RUN_MS);
        ledger_threads(&ledger, odd_names[0], odd_names[1]);
        for (size_t i = 0; i < RSCI_COUNT_OF(odd_names); i++)
            add_items(&ledger, i, odd_names[i]);
        for (int time = BIN_MS; time <= RUN_MS; time += BIN_MS)
            ledger_totals(&ledger, time);
        ledger_save(&ledger);
    }
}
