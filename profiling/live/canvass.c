#include "profiling/live/canvass.h"

#include <stdlib.h>
#include <string.h>

#include "base/tree.h"
#include "profiling/profiler.h"

enum attempt {
    THROUGH_RELAYS,
    THROUGH_OTHER_RELAYS,
    DIRECTLY,
    ATTEMPTS
};

enum standing {
    NOT_WANTED, /* or heard already */
    AWAITED,
    WELCOME, /* it has long been silent, and is not waited for */
};

static void finish(rsc_profiler *profiler, struct rsci_canvass *canvass)
{
    rsci_timer_cancel(&canvass->next_attempt);
    rsci_list_remove(&canvass->in_live);
    if (canvass->chunks)
        rsci_replies_write(&canvass->replies, false, canvass->chunks);
    rsci_replies_fini(&canvass->replies);
    free(canvass->standing);
    canvass->done(profiler, canvass);
}

static void cut_short(rsc_profiler *profiler, struct rsci_canvass *canvass)
{
    canvass->was_cut_short = true;
    finish(profiler, canvass);
}

static void call_each_silent_node(rsc_profiler *profiler, struct rsci_canvass *canvass)
{
    for (uint32_t node = 0; node < profiler->host.nodes; node++) {
        uint32_t missed = profiler->live.deadlines_missed[node];
        if (canvass->standing[node] == NOT_WANTED || missed == 0)
            continue;
        if (canvass->directive.errand == RSCI_ERRAND_STATUS) {
            canvass->standing[node] = WELCOME;
            canvass->nodes_awaited--;
            profiler->live.deadlines_missed[node]++;
        }
        if (canvass->standing[node] == AWAITED || (missed & (missed - 1)) == 0)
            rsci_courier_scatter(profiler, &canvass->call, &node, 1, 1);
    }
}

static void call_the_missing(rsc_profiler *profiler, struct rsci_canvass *canvass,
                             enum attempt attempt)
{
    struct rsci_buffer missing = {0};
    for (uint32_t i = 0; i < profiler->host.nodes; i++) {
        uint32_t node = attempt == THROUGH_OTHER_RELAYS ? profiler->host.nodes - 1 - i : i;
        if (canvass->standing[node] == AWAITED && profiler->live.deadlines_missed[node] == 0)
            rsci_buffer_append(&missing, &node, sizeof node);
    }
    size_t count = RSCI_BUFFER_COUNT(&missing, uint32_t);
    rsci_courier_scatter(profiler, &canvass->call, RSCI_BUFFER_ITEMS(&missing, uint32_t), count,
                         attempt == DIRECTLY ? count : RSCI_TREE_FANOUT);
    rsci_buffer_fini(&missing);
}

static void give_up(rsc_profiler *profiler, struct rsci_canvass *canvass)
{
    for (uint32_t node = 0; node < profiler->host.nodes; node++) {
        if (canvass->standing[node] == AWAITED && profiler->live.deadlines_missed[node] == 0)
            profiler->live.deadlines_missed[node] = 1;
    }
    finish(profiler, canvass);
}

static void make_attempt(rsc_profiler *profiler, struct rsci_timer *timer)
{
    struct rsci_canvass *canvass = RSCI_CONTAINER(timer, struct rsci_canvass, next_attempt);
    if (canvass->attempts == ATTEMPTS || canvass->nodes_awaited == 0) {
        give_up(profiler, canvass);
        return;
    }
    call_the_missing(profiler, canvass, canvass->attempts++);
    uint64_t due = rsci_now(profiler) + rsci_directive_patience_ns(&canvass->directive) / ATTEMPTS;
    rsci_timer_set(profiler, timer, due, make_attempt);
}

static void list_the_wanted(const rsc_profiler *profiler, struct rsci_canvass *canvass)
{
    const struct rsc_node_range *ranges = canvass->ranges.data;
    size_t count = canvass->ranges.size / sizeof *ranges;
    memset(canvass->standing, count ? NOT_WANTED : AWAITED, profiler->host.nodes);
    for (size_t i = 0; i < count; i++)
        memset(canvass->standing + ranges[i].first, AWAITED, ranges[i].count);
    for (uint32_t node = 0; node < profiler->host.nodes; node++) {
        if (node != profiler->host.node && !profiler->host.send)
            canvass->standing[node] = NOT_WANTED;
        canvass->nodes_awaited += canvass->standing[node] == AWAITED;
    }
}

/* From its settling on, the other nodes may be going. Only a person can still want them asked. */
static bool may_start(const rsc_profiler *profiler, const struct rsci_canvass *canvass)
{
    return !profiler->live.closed &&
           !(profiler->settled && canvass->directive.errand == RSCI_ERRAND_STATUS);
}

static void start(rsc_profiler *profiler, struct rsci_mail *mail)
{
    struct rsci_canvass *canvass = RSCI_CONTAINER(mail, struct rsci_canvass, start);
    struct rsci_live *live = &profiler->live;
    rsci_list_append(&live->canvasses, &canvass->in_live);
    canvass->replies = rsci_replies_for(&canvass->directive);
    canvass->standing = malloc(profiler->host.nodes);
    if (!live->deadlines_missed)
        live->deadlines_missed = calloc(profiler->host.nodes, sizeof *live->deadlines_missed);
    if (!canvass->standing || !live->deadlines_missed || !may_start(profiler, canvass)) {
        cut_short(profiler, canvass);
        return;
    }
    canvass->call = (struct rsci_call){
        .canvass = {profiler->host.node, ++live->canvasses_started},
        .directive = canvass->directive,
        .issued = rsc_job_time_ns(profiler),
        .hold_ns = rsci_directive_patience_ns(&canvass->directive) / (ATTEMPTS + 1),
    };
    list_the_wanted(profiler, canvass);
    call_each_silent_node(profiler, canvass);
    make_attempt(profiler, &canvass->next_attempt);
}

void rsci_canvass_post(rsc_profiler *profiler, struct rsci_canvass *canvass)
{
    rsci_monitor_post(profiler, &canvass->start, start);
}

static struct rsci_canvass *find(rsc_profiler *profiler, uint64_t number)
{
    RSCI_LIST_EACH (canvass, &profiler->live.canvasses, struct rsci_canvass, in_live) {
        if (canvass->call.canvass.number == number)
            return canvass;
    }
    return NULL;
}

void rsci_canvass_take_replies(rsc_profiler *profiler, uint64_t number, struct rsci_cursor *replies)
{
    struct rsci_canvass *canvass = find(profiler, number);
    for (struct rsci_reply reply; rsci_reply_read(replies, profiler->host.nodes, &reply);) {
        uint32_t node = reply.header.node;
        if (profiler->live.deadlines_missed)
            profiler->live.deadlines_missed[node] = 0;
        if (!canvass || canvass->standing[node] == NOT_WANTED)
            continue;
        canvass->nodes_awaited -= canvass->standing[node] == AWAITED;
        canvass->standing[node] = NOT_WANTED;
        rsci_replies_add(&canvass->replies, &reply);
    }
    if (canvass && canvass->nodes_awaited == 0)
        finish(profiler, canvass);
}

void rsci_canvasses_end(rsc_profiler *profiler)
{
    RSCI_LIST_EACH (canvass, &profiler->live.canvasses, struct rsci_canvass, in_live)
        cut_short(profiler, canvass);
}
