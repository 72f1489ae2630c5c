#include "test/model/modelled.h"

#include <stdlib.h>

#include "profiling/option_lists.h"

static struct modelled *latest;

#define AS_HOLDER(name)                                                                   \
    static void hold_##name(void *context, const struct rsci_##name##_item *item)         \
    {                                                                                     \
        struct modelled *model = context;                                                 \
        bool is_place = &model->name == &model->thread || &model->name == &model->memory; \
        if (is_place && model->has_timed_items)                                           \
            ck_abort_msg("a " #name " comes late");                                       \
        model->has_timed_items = !is_place;                                               \
        *(struct held_##name *)rsci_array_add(&model->name, sizeof(struct held_##name)) = \
            (struct held_##name){model->node, *item};                                     \
    }
ITEM_KINDS(AS_HOLDER)

static void hold_with_waits(void *model, const struct rsci_operation_item *item)
{
    struct rsci_operation_item copy = *item;
    size_t bytes = item->wait_count * sizeof *item->waits;
    copy.waits = bytes ? memcpy(rsci_allocate(bytes), item->waits, bytes) : NULL;
    hold_operation(model, &copy);
}

void model_release(void)
{
    if (!latest)
        return;
    EACH_HELD (latest, operation, held)
        free((void *)held->item.waits);
#define AS_RELEASE(name) rsci_buffer_fini(&latest->name);
    ITEM_KINDS(AS_RELEASE)
    rsci_items_destroy(latest->items);
    rsci_scene_fini(&latest->scene);
    for (size_t i = 0; i < latest->run_count; i++)
        rsci_run_fini(&latest->runs[i]);
    free(latest);
    latest = NULL;
}

struct modelled *model_of(struct view view)
{
    model_release();
    struct modelled *model = latest = rsci_allocate(sizeof *model);
    model->run_count = view.other_path ? 2 : 1;
    ck_assert_ok(rsci_run_init(&model->runs[0], view.path ? view.path : FORGED_LOGS, NULL));
    if (view.other_path)
        ck_assert_ok(rsci_run_init(&model->runs[1], view.other_path, NULL));
    struct rsci_selection selection = {.from = view.to ? view.from : RSCI_ABSENT,
                                       .to = view.to ? view.to : RSCI_ABSENT};
    if (view.nodes)
        ck_assert_ok(rsci_nodes_parse("nodes", view.nodes, &selection.nodes));
    ck_assert_ok(rsci_scene_init(&model->scene, model->runs, model->run_count, &selection));
    rsci_buffer_fini(&selection.nodes);
    model->items = rsci_items_create(&model->scene);
    ck_assert_ptr_nonnull(model->items);
#define AS_VISIT(name) .name = hold_##name,
    struct rsci_item_visitor visitor = {ITEM_KINDS(AS_VISIT)};
    visitor.operation = hold_with_waits;
    for (size_t i = 0; i < model->scene.site_count; i++) {
        model->node = model->scene.sites[i].node;
        model->has_timed_items = false;
        rsci_items_stream(model->items, &model->scene.sites[i], &visitor, model);
    }
    assert_item_rules(model);
    return model;
}
