#include "profiling/request/question.h"

#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "profiling/profiler.h"
#include "profiling/request/about_barrier.h"
#include "profiling/request/about_node.h"

#define DEFAULT_TIMEOUT_NS ((uint64_t)(10 * RSCI_SECOND))

static void free_question(void *question)
{
    rsci_buffer_fini(&((struct rsci_question *)question)->response);
    free(question);
}

struct rsci_question *rsci_question_find(rsc_profiler *profiler, uint64_t number,
                                         enum rsc_subject subject, uint32_t node)
{
    struct rsci_question *question = rsci_map_get(&profiler->questions, number);
    return question && question->subject == subject && question->node == node ? question : NULL;
}

void rsci_question_respond(rsc_profiler *profiler, struct rsci_question *question)
{
    rsci_map_remove(&profiler->questions, question->number);
    rsci_timer_cancel(&question->deadline);
    rsci_ledger_answer(profiler, &question->order, &question->response, question->payload);
    free_question(question);
}

void rsci_question_respond_absent(rsc_profiler *profiler, struct rsci_question *question,
                                  enum rsc_outcome outcome, rsc_status why)
{
    rsci_response_begin(&question->response,
                        (struct rsci_response_header){.outcome = outcome, .node = question->node});
    rsci_response_add_absent(&question->response, question->order.wanted, why);
    rsci_question_respond(profiler, question);
}

static void give_up(rsc_profiler *profiler, struct rsci_timer *timer)
{
    rsci_question_respond_absent(profiler, RSCI_CONTAINER(timer, struct rsci_question, deadline),
                                 RSC_SILENT, RSC_ERR_SILENT);
}

static void hurry(rsc_profiler *profiler, struct rsci_question *question)
{
    uint64_t due = rsci_now(profiler) + DEFAULT_TIMEOUT_NS;
    if (!question->deadline.handler || question->deadline.due.key > due)
        rsci_timer_set(profiler, &question->deadline, due, give_up);
}

static void put_question(rsc_profiler *profiler, struct rsci_mail *mail)
{
    struct rsci_question *question = RSCI_CONTAINER(mail, struct rsci_question, mail);
    question->number = ++profiler->questions_put;
    if (rsci_map_put(&profiler->questions, question->number, question) != RSC_OK) {
        rsci_question_respond_absent(profiler, question, RSC_UNFINISHED, RSC_ERR_NO_MEMORY);
        return;
    }
    /* A barrier may take any time to trigger, so only a question about a node has a deadline. */
    bool about_node = question->subject == RSC_SUBJECT_NODE;
    if (about_node)
        rsci_timer_set(profiler, &question->deadline,
                       rsci_now(profiler) + question->window_ns + question->timeout_ns, give_up);
    if (profiler->settled)
        hurry(profiler, question);
    if (!(about_node ? rsci_node_ask : rsci_barrier_ask)(profiler, question))
        give_up(profiler, &question->deadline);
}

static rsc_status locate(const rsc_profiler *profiler, const struct rsc_request *request,
                         struct rsci_question *question)
{
    const struct rsc_host *host = &profiler->host;
    question->subject = request->subject;
    question->node = request->node;
    question->event = request->barrier;
    question->window_ns = request->window_ns;
    question->timeout_ns = request->timeout_ns ? request->timeout_ns : DEFAULT_TIMEOUT_NS;
    if (request->subject == RSC_SUBJECT_BARRIER) {
        if (!host->locate_barrier)
            return RSCI_FAIL(RSC_ERR_UNSUPPORTED, "this host has no barriers to ask about");
        RSCI_TRY(host->locate_barrier(host->context, request->barrier, &question->barrier,
                                      &question->generation, &question->node));
    }
    if (question->node != host->node && !host->send)
        return RSCI_FAIL(RSC_ERR_UNSUPPORTED, "this host has no control lane to ask node %u on",
                         question->node);
    return RSC_OK;
}

static rsc_status reserve(rsc_profiler *profiler, struct rsci_question *question)
{
    if (!rsci_buffer_reserve(&question->response, rsci_response_room(&question->order)))
        return RSC_ERR_NO_MEMORY;
    if (rsci_counter_add_shared(&profiler->ledger.open_questions, 1) < RSC_MAX_OPEN_REQUESTS)
        return RSC_OK;
    rsci_counter_add_shared(&profiler->ledger.open_questions, (uint64_t)-1);
    return RSCI_FAIL(RSC_ERR_LIMIT, "%d requests are already open", RSC_MAX_OPEN_REQUESTS);
}

rsc_status rsc_ask(rsc_profiler *profiler, const struct rsc_request *request)
{
    RSCI_REQUIRE(profiler != NULL);
    struct rsc_request ours;
    struct rsci_order order;
    RSCI_TRY(rsci_request_import(profiler, request, false, &ours, &order));
    struct rsci_question *question = calloc(1, sizeof *question + order.payload_bytes);
    if (!question)
        return RSC_ERR_NO_MEMORY;
    question->order = order;
    if (order.payload_bytes > 0)
        memcpy(question->payload, ours.payload.data, order.payload_bytes);
    rsc_status status = locate(profiler, &ours, question);
    if (status == RSC_OK)
        status = reserve(profiler, question);
    if (status != RSC_OK) {
        free_question(question);
        return status;
    }
    rsci_ledger_accept(profiler, 1);
    rsci_monitor_post(profiler, &question->mail, put_question);
    return RSC_OK;
}

void rsci_questions_settle(rsc_profiler *profiler)
{
    size_t cursor = 0;
    for (struct rsci_question *question; (question = rsci_map_next(&profiler->questions, &cursor));)
        hurry(profiler, question);
}

void rsci_questions_fini(rsc_profiler *profiler)
{
    rsci_map_fini(&profiler->questions, free_question);
}
