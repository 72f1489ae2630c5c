#include "tools/why/stacks.h"

struct thread {
    const char *name;
    const char *frames;
};

/* One node's last. */
struct taking {
    struct rsci_table *texts;
    int64_t time;
    struct rsci_table threads; /* by the kernel's id */
};

static void note_thread(void *context, const struct rsci_record *record)
{
    struct taking *taking = context;
    if (record->type != RSCI_RECORD_STACK || record->time < taking->time)
        return;
    if (record->time > taking->time)
        rsci_table_fini(&taking->threads);
    taking->time = record->time;
    struct thread *thread =
        rsci_table_row(&taking->threads, RSCI_KEY(record->stack.os_thread), sizeof *thread);
    if (thread)
        *thread = (struct thread){rsci_table_intern(taking->texts, record->stack.name),
                                  rsci_table_intern(taking->texts, record->stack.frames)};
}

static void merge(struct rsci_table *stacks, const struct thread *thread, uint32_t node,
                  uint32_t nodes)
{
    struct rsci_merged_stack *stack =
        rsci_table_row(stacks, RSCI_KEY((uintptr_t)thread->frames), sizeof *stack);
    if (!stack)
        return;
    if (stack->threads++ == 0) {
        stack->frames = thread->frames;
        stack->thread = thread->name;
        stack->rarity = nodes;
    }
    size_t count = RSCI_BUFFER_COUNT(&stack->nodes, uint64_t);
    if (count == 0 || RSCI_BUFFER_ITEMS(&stack->nodes, uint64_t)[count - 1] != node) {
        *(uint64_t *)rsci_array_add(&stack->nodes, sizeof(uint64_t)) = node;
        stack->rarity--;
    }
}

void rsci_merged_stacks_init(struct rsci_table *stacks, struct rsci_run *run)
{
    *stacks = RSCI_TABLE("stacks", &run->damage);
    for (uint32_t node = 0; node < run->node_count; node++) {
        const struct rsci_node_log *log = rsci_run_node(run, node);
        if (!log)
            continue;
        struct taking taking = {&run->texts, INT64_MIN, RSCI_TABLE("threads", &run->damage)};
        rsci_run_read_as_written(run, log, 0,
                                 RSCI_BUFFER_COUNT(&log->chunks, struct rsci_chunk_place),
                                 note_thread, &taking);
        for (size_t i = 0; i < taking.threads.count; i++)
            merge(stacks, rsci_table_at(&taking.threads, i), node, run->node_count);
        rsci_table_fini(&taking.threads);
    }
    rsci_table_rank(stacks, offsetof(struct rsci_merged_stack, rarity));
}

void rsci_merged_stacks_fini(struct rsci_table *stacks)
{
    for (size_t i = 0; i < stacks->count; i++)
        rsci_buffer_fini(&((struct rsci_merged_stack *)rsci_table_at(stacks, i))->nodes);
    rsci_table_fini(stacks);
}
