/* A log that is interrupted while it begins a segment. Its totals are too large for its bound, so
 * that it is in the greatest hurry to remove the segment before. */
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/hash.h"
#include "profiling/log/store.h"
#include "test/tools/kept.h"

enum {
    PEERS = 8000, /* for a recap of several chunks */
    PEERS_A_CHUNK = 1000,
    SEGMENT = 3, /* the one that is interrupted */
    CUTS = 4
};

static struct rsci_store store;
static uint64_t chunks_put;

static uint64_t put(struct rsci_batch *batch)
{
    struct rsci_chunk_header header = {0};
    struct rsci_buffer parcel = {0};
    rsci_buffer_extend(&parcel, sizeof(struct rsci_parcel));
    if (rsci_batch_seal(batch, &header, &parcel) != RSC_OK)
        abort();
    struct rsci_parcel *whole = RSCI_BUFFER_ITEMS(&parcel, struct rsci_parcel);
    *whole = (struct rsci_parcel){.header = header, .size = parcel.size - sizeof *whole};
    uint64_t lost = rsci_store_put(&store, whole);
    rsci_buffer_fini(&parcel);
    rsci_batch_fini(batch);
    return lost;
}

static void begin(const char *directory)
{
    chunks_put = 0;
    ck_assert_ok(
        rsci_store_init(&store, (struct rsci_log_plan){directory, FORGED_RUN, 0, KEEP_BYTES}));
    struct forge forge = {0};
    FORGE(&forge, RUN, run, .nodes = 1, .keep_bytes = KEEP_BYTES);
    ck_assert_uint_eq(put(&forge.batch), 0);
}

/* One more message to each of the next peers. Returns the records that were lost. */
static uint64_t put_traffic(void)
{
    struct forge forge = {0};
    for (uint64_t i = chunks_put * PEERS_A_CHUNK; i < (chunks_put + 1) * PEERS_A_CHUNK; i++)
        FORGE(&forge, TRAFFIC, traffic, .time = (int64_t)i, .peer = i % PEERS,
              .queued = i / PEERS + 1, .sent_bytes = rsci_hash_number(i));
    chunks_put++;
    return put(&forge.batch);
}

static uint64_t recap_bytes;

/* Up to the chunk that will begin SEGMENT, as a rehearsal shows. */
static void write_until_rotation(void)
{
    begin("rehearsal");
    while (rsci_store_segments_begun(&store) <= SEGMENT)
        ck_assert_uint_eq(put_traffic(), 0);
    ck_assert_contains(captured_stderr(), "totals need more room than -prof:keep gives");
    uint64_t chunks = chunks_put - 1;
    recap_bytes = store.recap_bytes;
    rsci_store_fini(&store);
    begin(FORGED_LOGS);
    while (chunks_put < chunks)
        put_traffic();
}

static void limit_files(rlim_t bytes)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){RSCI_MIN(bytes, limit.rlim_max), limit.rlim_max});
}

static json_t *report_of_all_chunks(void)
{
    json_t *report = forged_report(FORGED_LOGS);
    ck_assert_int_eq(integer_at(report, "audit.messages_sent"), chunks_put * PEERS_A_CHUNK);
    return report;
}

/* The kernel ends the process at the very byte: from the recap's first to the one after it. */
START_TEST(a_kill_leaves_exact_totals)
{
    write_until_rotation();
    pid_t child = fork();
    if (child == 0) {
        limit_files(recap_bytes * (uint64_t)_i / CUTS);
        put_traffic();
        _exit(0);
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ);
    assert_only_unfinished(report_of_all_chunks());
    rsci_store_fini(&store);
}

START_TEST(a_recap_that_fails_is_written_again)
{
    write_until_rotation();
    signal(SIGXFSZ, SIG_IGN);
    limit_files(recap_bytes / 2);
    uint64_t lost = put_traffic();
    limit_files(RLIM_INFINITY);
    ck_assert_uint_eq(lost, PEERS_A_CHUNK);
    for (int i = 0; i < PEERS / PEERS_A_CHUNK; i++)
        ck_assert_uint_eq(put_traffic(), 0);
    ck_assert_uint_eq(rsci_store_segments_begun(&store), SEGMENT + 1);
    rsci_store_fini(&store);
    report_of_all_chunks();
}

SUITE(rotation)
{
    TCase *tests = add_case(suite, "rotation");
    tcase_add_loop_test(tests, a_kill_leaves_exact_totals, 0, CUTS + 1);
    tcase_add_test(tests, a_recap_that_fails_is_written_again);
}
