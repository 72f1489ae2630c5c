/* Control messages that are damaged on their way. */
#include <string.h>

#include "profiling/gather/query.h"
#include "test/sim/crowd.h"
#include "test/sim/random.h"

#define NODES 12 /* enough for a relay */
#define BARRIER SIM_BARRIER(1, 1)
#define REQUESTS 4

static struct {
    char type;
    size_t at;
    size_t longest;
    enum harm {
        FLIP_LOW_BIT,
        FLIP_HIGH_BIT,
        CUT,
        HARMS
    } harm;
} damage;

static void spoil(uint32_t source, char *message, size_t *size)
{
    (void)source;
    if (message[0] != damage.type)
        return;
    damage.longest = RSCI_MAX(damage.longest, *size);
    if (damage.at < *size && damage.harm == CUT)
        *size = damage.at;
    else if (damage.at < *size)
        ((unsigned char *)message)[damage.at] ^= damage.harm == FLIP_LOW_BIT ? 1 : 0x80;
}

/* It sends every type of message that a request can. The tasks tell the requests apart. */
static void make_requests(void)
{
    rsc_ticket subscription =
        sim_open(0, RSC_REQUEST(.subject = RSC_SUBJECT_JOB, RSC_MEASURE(RSC_TRAFFIC), .top = 1,
                                .window = RSC_WINDOW_EVERY, .window_ns = RSCI_MS, .timeout_ns = 500,
                                .processor = SIM_PROCESSOR(2), .payload = {"0", 1}));
    crowd_send_shares();
    sim_run(2 * RSCI_MS + 500);
    sim_end(0, subscription);

    sim.nodes[3].stopped = true;
    sim_ask(0, ABOUT_NODE(3, RSC_MEASURE(RSC_TRAFFIC), FOR_THE_NEXT(100), .timeout_ns = 100,
                          .task = 1));
    sim_run(500);
    crowd_wake_all();

    for (uint32_t generation = 1; generation <= 2; generation++) {
        struct rsc_request request = ABOUT_GENERATION(BARRIER, generation);
        request.task = 1 + generation;
        sim_end(0, sim_open(0, request));
    }
}

static void assert_one_final_response_each(size_t first)
{
    size_t finals[REQUESTS] = {0};
    for (size_t i = first; i < sim.response_count; i++) {
        const struct sim_response *response = &sim.responses[i];
        finals[response->node == 2 ? 0 : response->task] += INFO_OF(response->bytes).is_final;
    }
    /* Nothing can be delivered if the response itself is damaged. */
    ck_assert(finals[0] == 1 || (finals[0] == 0 && damage.type == RSCI_CONTROL_RESPONSE));
    ck_assert(finals[1] == 1 && finals[2] == 1 && finals[3] == 1);
}

START_TEST(no_damage_gives_a_second_final_response_or_holds_up_the_end)
{
    crowd_start(NODES, NULL);
    rsc_barrier_probe *probe = NULL;
    ck_assert_ok(rsc_barrier_probe_create(sim_profiler(1), BARRIER, 1, NULL, true, &probe));
    rsc_probe_trigger(probe, &(struct rsc_arrival){0}, false);
    rsc_profiler_refuse(sim_profiler(2)); /* or a damaged delay would put a response in a batch */
    damage.type = (char)_i;
    sim.tamper = spoil;
    for (damage.harm = 0; damage.harm < HARMS; damage.harm++) {
        for (damage.at = 1; damage.at == 1 || damage.at < damage.longest; damage.at++) {
            size_t first = sim.response_count;
            make_requests();
            assert_one_final_response_each(first);
        }
    }
    ck_assert_uint_gt(damage.longest, 0);
    size_t responses = sim.response_count;
    for (uint32_t node = 0; node < NODES; node++)
        rsc_profiler_settle(sim_profiler(node));
    sim_run(10 * RSCI_SECOND);
    ck_assert_uint_eq(rsc_profiler_owed(sim_profiler(0)), 0);
    ck_assert_uint_eq(sim.response_count, responses);
}

START_TEST(only_the_asker_can_end_a_request_or_dismiss_its_nodes)
{
    crowd_start(3, NULL);
    rsc_ticket ticket = sim_open(0, ABOUT_CROWD(.window = RSC_WINDOW_UNTIL_ENDED));
    char message[1 + sizeof ticket] = {_i ? RSCI_CONTROL_END : RSCI_CONTROL_NODE_DISMISSAL};
    memcpy(message + 1, &ticket, sizeof ticket);
    rsc_profiler_receive(sim_profiler(0), 1, RSC_BYTES(message));
    sim_run(1);
    uint64_t total = crowd_send_shares();
    sim_end(0, ticket);
    sim_run(CROWD_TIMEOUT_NS);
    ck_assert_uint_eq(crowd_total(sim_response(1)), total);
}

static void spoil_first_response(uint32_t source, char *message, size_t *size)
{
    (void)source;
    if (message[0] == RSCI_CONTROL_RESPONSE) {
        --*size;
        sim.tamper = NULL;
    }
}

START_TEST(a_subscription_goes_on_after_a_damaged_response)
{
    crowd_start(2, NULL);
    sim.tamper = spoil_first_response;
    sim_open(0, ABOUT_CROWD(.window = RSC_WINDOW_EVERY, .window_ns = RSCI_MS,
                            .processor = SIM_PROCESSOR(1)));
    sim_run(2 * RSCI_MS);
    ck_assert_uint_eq(INFO_OF(sim_response(1)).number, 1);
}

static void misaddress_parts(uint32_t source, char *message, size_t *size)
{
    struct rsci_part_header header;
    if (message[0] != RSCI_CONTROL_NODE_PART || source != 4 || *size <= sizeof header)
        return;
    memcpy(&header, message + 1, sizeof header);
    header.relay = header.relay ? 3 - header.relay : 0;
    memcpy(message + 1, &header, sizeof header);
}

/* Node 3 relays for node 4 in both requests. */
START_TEST(a_part_at_the_wrong_relay_is_not_added_to_another_request)
{
    crowd_start(NODES, NULL);
    crowd_measure(4);
    crowd_send(4, 77);
    sim.tamper = misaddress_parts;
    sim.nodes[4].latency_ns = 1;
    sim_ask(0, ABOUT_CROWD());
    sim_ask(0, RSC_REQUEST(.subject = RSC_SUBJECT_JOB, RSC_MEASURE(RSC_TRAFFIC), .task = 1));
    sim_run(RSCI_SECOND);
    ck_assert(sim.response_count == 2 && sim.responses[0].task == 0);
    ck_assert_uint_eq(crowd_total(sim.responses[0].bytes), 77);
    ck_assert_uint_eq(ROW_OF(sim.responses[1].bytes, RSC_TRAFFIC, 0).queued.bytes, 77);
}

START_TEST(rubbish_on_the_control_lane_disturbs_nothing)
{
    sim_start(3, NULL);
    sim_recorder(1, RSC_ROLE_WORKER);
    sim_ask(0, ABOUT_NODE(1, RSC_MEASURE(RSC_WORKER_TIME), FOR_THE_NEXT(RSCI_MS)));
    uint64_t seed = 17;
    for (int i = 0; i < 3000; i++) {
        unsigned char message[160];
        for (size_t at = 0; at < sizeof message; at++)
            message[at] = random_below(&seed, 3) ? 0 : (unsigned char)random_any_width(&seed);
        message[0] = (unsigned char)(i % (RSCI_CONTROL_TYPES_END + 1));
        /* From node 2, or from nodes that do not exist. */
        rsc_profiler_receive(sim_profiler(i % 2), 2 + (i % 11 == 0),
                             (struct rsc_bytes){message, random_below(&seed, sizeof message)});
    }
    sim_run(RSCI_MS);
    ck_assert_uint_eq(ROW_OF(sim_response(1), RSC_WORKER_TIME, 0).wall_ns, RSCI_MS);
    ck_assert_int_eq(rsc_job_time_ns(sim_profiler(1)), sim.now);
}

static size_t spoilt_bit;

static void spoil_answers(uint32_t source, char *message, size_t *size)
{
    if (source == 1 && spoilt_bit / 8 < *size)
        ((unsigned char *)message)[spoilt_bit / 8] ^= 1U << spoilt_bit % 8;
    else if (source == 1)
        *size = spoilt_bit % *size;
}

START_TEST(a_damaged_answer_still_makes_one_sound_response)
{
    sim_start(2, "-prof");
    sim.tamper = spoil_answers;
    const struct rsc_request requests[] = {
        ABOUT_NODE(1, RSC_MEASURE(RSC_TRAFFIC, RSC_CONGESTION), .timeout_ns = 10),
        ABOUT_GENERATION(SIM_BARRIER(1, 1), 1),
    };
    for (spoilt_bit = 0; spoilt_bit < 1600; spoilt_bit++) {
        sim_ask(0, requests[0]);
        sim_ask(0, requests[1]);
        sim_run(10);
    }
    sim_finish();
    ck_assert_uint_eq(sim.response_count, 2 * spoilt_bit);
    for (size_t i = 0; i < sim.response_count; i++)
        ck_assert_uint_eq(INFO_OF(sim.responses[i].bytes).payload.size, 0);
}

SUITE(control_damage)
{
    TCase *tests = sim_add_case(suite, "control_damage");
    tcase_add_loop_test(tests, no_damage_gives_a_second_final_response_or_holds_up_the_end,
                        RSCI_CONTROL_NODE_QUERY, RSCI_CONTROL_CONSUMED + 1);
    tcase_add_loop_test(tests, only_the_asker_can_end_a_request_or_dismiss_its_nodes, 0, 2);
    tcase_add_test(tests, a_subscription_goes_on_after_a_damaged_response);
    tcase_add_test(tests, a_part_at_the_wrong_relay_is_not_added_to_another_request);
    tcase_add_test(tests, rubbish_on_the_control_lane_disturbs_nothing);
    tcase_add_test(tests, a_damaged_answer_still_makes_one_sound_response);
}
