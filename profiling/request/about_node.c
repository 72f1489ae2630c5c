#include "profiling/request/about_node.h"

#include <stdlib.h>

#include "profiling/profiler.h"
#include "profiling/record/link.h"
#include "profiling/request/network_rows.h"
#include "profiling/request/worker_rows.h"

struct query {
    uint64_t number;
    rsci_measurement_set wanted;
    uint64_t window_ns; /* 0 for "so far" */
};

/* "So far" is a window that started with all counters at zero. */
struct window {
    struct rsci_list in_profiler;
    struct rsci_timer end;
    uint32_t asker;
    struct query query;
    uint64_t start; /* local time */
    struct rsci_worker_reading workers;
    struct rsci_network_reading network;
};

static const struct source {
    enum rsci_domain_id domain;
    rsci_measurement_set measurements;
} sources[] = {
    {RSCI_DOMAIN_BGWORK, RSCI_WORKER_MEASUREMENTS},
    {RSCI_DOMAIN_NETWORK, RSCI_NETWORK_MEASUREMENTS},
};

#define EACH_SOURCE(source) \
    for (const struct source *source = sources; source < sources + RSCI_COUNT_OF(sources); source++)

bool rsci_node_ask(rsc_profiler *profiler, const struct rsci_question *question)
{
    struct query query = {question->number, question->order.wanted, question->window_ns};
    return rsci_control_send(profiler, question->node, RSCI_CONTROL_NODE_QUERY, RSC_BYTES(query),
                             RSC_NO_BYTES);
}

/* Fills in the span and the level, and returns the measurements that there are values for. */
static rsci_measurement_set describe(const rsc_profiler *profiler, const struct window *window,
                                     struct rsci_response_header *header)
{
    rsci_measurement_set measured = 0;
    uint64_t from = UINT64_MAX;
    uint64_t until = 0;
    uint64_t on_ns = UINT64_MAX; /* of the domain that has been on for the shortest time */
    enum rsc_level lowest = RSC_LEVEL_TRACE;
    EACH_SOURCE (source) {
        const struct rsci_domain *domain = &profiler->domains[source->domain];
        rsci_measurement_set wanted = window->query.wanted & source->measurements;
        if (!wanted || domain->first_on == 0)
            continue;
        measured |= wanted;
        from = RSCI_MIN(from, RSCI_MAX(window->start, domain->first_on));
        uint64_t end = rsci_domain_on(domain) ? rsci_now(profiler) : domain->last_off;
        until = RSCI_MAX(until, end);
        on_ns = RSCI_MIN(on_ns, rsci_domain_time(rsci_domain_gate(domain), end) - 1);
        enum rsc_level needed =
            wanted & RSCI_EPISODE_MEASUREMENTS ? RSC_LEVEL_BINNED : RSC_LEVEL_SUMMARY;
        lowest = RSCI_MIN(lowest, RSCI_MAX(domain->logged, needed));
    }
    if (measured) {
        header->level = lowest;
        header->unmeasured_ns = window->start ? 0 : rsci_excess(rsci_excess(until, from), on_ns);
        header->from = rsci_time_of(rsci_job_time(profiler, from));
        header->until = rsci_time_of(rsci_job_time(profiler, RSCI_MAX(from, until)));
    }
    return measured;
}

static void answer(rsc_profiler *profiler, const struct window *window, enum rsc_outcome outcome)
{
    struct rsci_response_header header = {
        .outcome = outcome, .node = profiler->host.node, .clock_error = rsci_clock_error(profiler)};
    rsci_measurement_set measured = describe(profiler, window, &header);
    struct rsci_buffer response = {0};
    rsci_response_begin(&response, header);
    rsci_worker_rows_add(profiler, &window->workers, measured, &response);
    rsci_network_rows_add(profiler, &window->network, measured, &response);
    rsci_response_add_absent(&response, window->query.wanted & ~measured, RSC_ERR_NOT_MEASURED);
    rsci_response_add_payload(&response, RSC_NO_BYTES);
    /* An empty answer tells the asker that memory ran out. */
    rsci_control_send(profiler, window->asker, RSCI_CONTROL_NODE_ANSWER,
                      RSC_BYTES(window->query.number),
                      response.failed ? RSC_NO_BYTES : rsci_buffer_bytes(&response));
    rsci_buffer_fini(&response);
}

static void close_window(rsc_profiler *profiler, struct window *window, enum rsc_outcome outcome)
{
    answer(profiler, window, outcome);
    EACH_SOURCE (source) {
        if (window->query.wanted & source->measurements)
            rsci_domain_release(&profiler->domains[source->domain], rsci_now(profiler));
    }
    if (!rsci_domain_on(&profiler->domains[RSCI_DOMAIN_NETWORK])) {
        RSCI_LIST_EACH (link, &profiler->links, rsc_link, in_profiler)
            rsci_link_end_episode(link);
    }
    rsci_timer_cancel(&window->end);
    rsci_list_remove(&window->in_profiler);
    rsci_buffer_fini(&window->workers.kinds);
    rsci_buffer_fini(&window->network.flows);
    free(window);
}

static void end_window(rsc_profiler *profiler, struct rsci_timer *timer)
{
    close_window(profiler, RSCI_CONTAINER(timer, struct window, end), RSC_ANSWERED);
}

static void open_window(rsc_profiler *profiler, struct window *window)
{
    rsci_measurement_set wanted = window->query.wanted;
    window->start = rsci_now(profiler);
    /* Read first: a domain that is off stands still, so the window gets all that follows. */
    if (wanted & RSCI_WORKER_MEASUREMENTS)
        rsci_worker_reading_take(profiler, &window->workers);
    if (wanted & RSCI_NETWORK_MEASUREMENTS)
        rsci_network_reading_take(profiler, &window->network);
    EACH_SOURCE (source) {
        if (wanted & source->measurements)
            rsci_domain_demand(&profiler->domains[source->domain], rsci_now(profiler));
    }
    rsci_list_append(&profiler->windows, &window->in_profiler);
    rsci_timer_set(profiler, &window->end, rsci_now(profiler) + window->query.window_ns,
                   end_window);
}

void rsci_node_on_query(rsc_profiler *profiler, struct rsci_control_message *message)
{
    struct window asked = {.asker = message->source};
    if (!rsci_cursor_read(&message->body, &asked.query, sizeof asked.query))
        return;
    if (asked.query.window_ns == 0) {
        answer(profiler, &asked, RSC_ANSWERED);
        return;
    }
    struct window *window = malloc(sizeof *window);
    if (!window) {
        rsci_control_send(profiler, asked.asker, RSCI_CONTROL_NODE_ANSWER,
                          RSC_BYTES(asked.query.number), RSC_NO_BYTES);
        return;
    }
    *window = asked;
    open_window(profiler, window);
    if (profiler->settled)
        close_window(profiler, window, RSC_UNFINISHED);
}

void rsci_windows_settle(rsc_profiler *profiler)
{
    RSCI_LIST_EACH (window, &profiler->windows, struct window, in_profiler)
        close_window(profiler, window, RSC_UNFINISHED);
}

void rsci_node_on_answer(rsc_profiler *profiler, struct rsci_control_message *message)
{
    uint64_t number = 0;
    rsci_cursor_read(&message->body, &number, sizeof number);
    struct rsci_question *question =
        rsci_question_find(profiler, number, RSC_SUBJECT_NODE, message->source);
    if (!question)
        return;
    struct rsc_bytes response = rsci_cursor_take(&message->body, message->body.left);
    struct rsc_response_info info;
    rsc_status status =
        response.size ? rsc_response_info(response, &info, sizeof info) : RSC_ERR_NO_MEMORY;
    if (status == RSC_OK && info.payload.size > 0)
        status = RSC_ERR_CORRUPT;
    if (status == RSC_OK &&
        !rsci_buffer_reserve(&question->response, response.size + question->order.payload_bytes))
        status = RSC_ERR_NO_MEMORY;
    if (status != RSC_OK) {
        rsci_question_respond_absent(profiler, question, RSC_UNFINISHED, status);
        return;
    }
    rsci_buffer_append(&question->response, response.data, response.size);
    rsci_question_respond(profiler, question);
}
