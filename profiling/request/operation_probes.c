/* An operation's probes. Each request is answered as soon as all that it asked for exists. */
#include "profiling/profiler.h"
#include "profiling/request/operation.h"

#define KNOWN_AT_LAUNCH RSCI_SET_OF(OP_FINISH_EVENT)
#define KNOWN_AT_START (KNOWN_AT_LAUNCH | RSCI_SET_OF(OP_PROCESSOR))
#define KNOWN_AT_COMPLETION (~(rsci_measurement_set)0)

/* Job times of one operation. Its creation may have been timed by another node's clock, and the
 * offset may have changed since; causality overrules both, so nothing comes before the creation. */
static int64_t job_time(const rsc_op_profile *profile, uint64_t local)
{
    return RSCI_MAX(rsci_job_time(profile->profiler, local), profile->parcel.created);
}

static struct rsc_time moment(const rsc_op_profile *profile, uint64_t local)
{
    return local ? rsci_time_of(job_time(profile, local)) : (struct rsc_time){0};
}

static struct rsc_op_timeline timeline_of(const rsc_op_profile *profile)
{
    return (struct rsc_op_timeline){
        .created = rsci_time_of(profile->parcel.created),
        .ready = moment(profile, profile->ready),
        .started = moment(profile, profile->started),
        .ended = moment(profile, profile->ended),
        .completed = moment(profile, profile->completed),
    };
}

/* Only the completion answers for the waits, so they are put into job time once, just before. */
static void convert_waits(rsc_op_profile *profile)
{
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&profile->waits, struct rsc_op_wait); i++) {
        struct rsc_op_wait *wait = &RSCI_BUFFER_ITEMS(&profile->waits, struct rsc_op_wait)[i];
        wait->blocked_ns = job_time(profile, wait->blocked_ns);
        wait->ready_ns = job_time(profile, wait->ready_ns);
        wait->resumed_ns = job_time(profile, wait->resumed_ns);
    }
}

static void respond(rsc_op_profile *profile, const struct rsci_order *order)
{
    rsc_profiler *profiler = profile->profiler;
    struct rsci_buffer *response = &profile->response;
    struct rsc_op_timeline timeline = timeline_of(profile);
    struct rsci_response_header header = {
        .outcome = profile->status.result == RSC_OP_WAITING ? RSC_UNFINISHED : RSC_ANSWERED,
        .level = RSC_LEVEL_TRACE,
        .node = profiler->host.node,
        .from = timeline.created,
        .until = profile->completed ? timeline.completed : moment(profile, rsci_now(profiler)),
        .clock_error = rsci_clock_error(profiler),
    };
    rsci_response_begin(response, header);
    if (order->wanted & RSCI_SET_OF(OP_STATUS))
        rsci_response_add_rows(response, RSCI_SLOT_OP_STATUS, &profile->status, 1, 0);
    if (order->wanted & RSCI_SET_OF(OP_TIMELINE))
        rsci_response_add_rows(response, RSCI_SLOT_OP_TIMELINE, &timeline, 1, 0);
    if (order->wanted & RSCI_SET_OF(OP_WAITS))
        rsci_response_add_rows(response, RSCI_SLOT_OP_WAITS, profile->waits.data,
                               RSCI_BUFFER_COUNT(&profile->waits, struct rsc_op_wait),
                               profile->waits_omitted);
    if (order->wanted & RSCI_SET_OF(OP_FINISH_EVENT))
        rsci_response_add_rows(response, RSCI_SLOT_OP_FINISH_EVENT, &profile->finish, 1, 0);
    if (!profile->processor)
        rsci_response_add_absent(response, order->wanted & RSCI_SET_OF(OP_PROCESSOR),
                                 RSC_ERR_NOT_REACHED);
    else if (order->wanted & RSCI_SET_OF(OP_PROCESSOR))
        rsci_response_add_rows(response, RSCI_SLOT_OP_PROCESSOR, &profile->processor, 1, 0);
    rsci_ledger_respond(profiler, order, response, order + 1);
}

static void answer_what_is_known(rsc_op_profile *profile, rsci_measurement_set known)
{
    const struct rsci_order *order = (const void *)(&profile->parcel + 1);
    for (uint64_t i = 0; i < profile->parcel.orders; i++, order = rsci_order_after(order)) {
        if (!(profile->answered >> i & 1) && !(order->wanted & ~known)) {
            profile->answered |= (uint64_t)1 << i;
            respond(profile, order);
        }
    }
}

void rsc_probe_op_launch(rsc_op_profile *profile, rsc_kind kind, rsc_event finish,
                         rsc_event precondition)
{
    if (!profile)
        return;
    profile->kind = kind;
    profile->finish = finish;
    profile->precondition = precondition;
    if (profile->parcel.orders > 0)
        rsci_ledger_accept(profile->profiler, profile->parcel.orders);
    answer_what_is_known(profile, KNOWN_AT_LAUNCH);
}

/* No stamp of an operation comes before an earlier one, whatever the clock does. */
static uint64_t stamp(rsc_op_profile *profile)
{
    uint64_t now = rsci_now(profile->profiler);
    return profile->latest = RSCI_MAX(now, profile->latest);
}

void rsc_probe_op_ready(rsc_op_profile *profile)
{
    if (profile)
        profile->ready = stamp(profile);
}

void rsc_probe_op_start(rsc_op_profile *profile, rsc_processor processor)
{
    if (!profile)
        return;
    profile->started = stamp(profile);
    profile->processor = processor;
    answer_what_is_known(profile, KNOWN_AT_START);
}

void rsc_probe_op_block(rsc_op_profile *profile, rsc_event event)
{
    if (profile)
        profile->wait = (struct rsc_op_wait){.event = event, .blocked_ns = (int64_t)stamp(profile)};
}

void rsc_probe_op_unblock(rsc_op_profile *profile)
{
    if (profile)
        profile->wait.ready_ns = (int64_t)stamp(profile);
}

/* A wait is kept only if the response has room for it, so that the response itself cannot fail. */
static void keep_wait(rsc_op_profile *profile)
{
    size_t waits_bytes = profile->waits.size + sizeof profile->wait;
    rsci_buffer_clear(&profile->response);
    if (waits_bytes <= RSC_MAX_ROWS * sizeof profile->wait &&
        rsci_buffer_reserve(&profile->response, profile->room_bytes + waits_bytes))
        rsci_buffer_append(&profile->waits, &profile->wait, sizeof profile->wait);
    profile->waits_omitted += profile->waits.size != waits_bytes;
}

void rsc_probe_op_resume(rsc_op_profile *profile, rsc_recorder *recorder)
{
    if (!profile)
        return;
    struct rsc_op_wait *wait = &profile->wait;
    wait->resumed_ns = (int64_t)stamp(profile);
    if (profile->wanted & RSCI_SET_OF(OP_WAITS))
        keep_wait(profile);
    struct rsci_wait_record record = {wait->resumed_ns, profile->finish, wait->event,
                                      wait->blocked_ns, wait->ready_ns};
    if (profile->traced)
        rsci_detail_put(profile->profiler, recorder, RSCI_RECORD_WAIT, &record);
}

void rsc_probe_op_end(rsc_op_profile *profile)
{
    if (profile)
        profile->ended = stamp(profile);
}

static int64_t logged_time(uint64_t local)
{
    return local ? (int64_t)local : RSCI_ABSENT;
}

static void trace(const rsc_op_profile *profile, rsc_recorder *recorder)
{
    struct rsci_operation_record record = {
        .time = (int64_t)profile->completed,
        .kind = profile->kind,
        .finish = profile->finish,
        .precondition = profile->precondition,
        .creator = profile->parcel.creator,
        .processor = profile->processor,
        .result = profile->status.result,
        .error_code = profile->status.error_code ? profile->status.error_code : RSCI_ABSENT,
        .created = profile->parcel.created,
        .ready = logged_time(profile->ready),
        .started = logged_time(profile->started),
        .ended = logged_time(profile->ended),
    };
    rsci_detail_put(profile->profiler, recorder, RSCI_RECORD_OPERATION, &record);
}

void rsc_probe_op_complete(rsc_op_profile *profile, rsc_recorder *recorder,
                           enum rsc_op_result result, int32_t error_code)
{
    if (!profile)
        return;
    profile->status = (struct rsc_op_status){result, error_code};
    profile->completed = stamp(profile);
    if (profile->started && !profile->ended)
        profile->ended = profile->completed;
    if (profile->traced)
        trace(profile, recorder);
    convert_waits(profile);
    answer_what_is_known(profile, KNOWN_AT_COMPLETION);
    rsc_op_profile_destroy(profile);
}
