/* What keeps the model's memory bounded: the sorter, the index, and their temporary files. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "test/model/modelled.h"
#include "test/sim/random.h"
#include "test/tools/kept.h"
#include "tools/export/model/index.h"

struct row {
    uint64_t key;
    uint64_t turn;
    uint64_t noise;
};

struct order {
    struct row last;
    uint64_t rows;
    uint64_t disorders;
    uint64_t noise;
};

static void note_row(void *context, const void *words)
{
    struct order *order = context;
    struct row row;
    memcpy(&row, words, sizeof row);
    order->disorders +=
        row.key < order->last.key || (row.key == order->last.key && row.turn < order->last.turn);
    order->last = row;
    order->rows++;
    order->noise += row.noise;
}

/* The last takes two rounds of merging. */
static const uint64_t sizes[] = {0,      1,      RSCI_SORTER_BATCH_ROWS, RSCI_SORTER_BATCH_ROWS + 1,
                                 300000, 2200000};

START_TEST(a_sorter_keeps_equal_rows_in_order)
{
    bool failed = false;
    struct rsci_sorter sorter = RSCI_SORTER(struct row, &failed);
    uint64_t state = 1;
    uint64_t noise = 0;
    for (uint64_t turn = 0; turn < sizes[_i]; turn++) {
        struct row row = {random_any_width(&state), turn, random_next(&state)};
        noise += row.noise;
        rsci_sorter_add(&sorter, &row);
    }
    struct order order = {0};
    rsci_sorter_drain(&sorter, note_row, &order);
    ck_assert(!failed && order.noise == noise);
    ck_assert_uint_eq(order.rows, sizes[_i]);
    ck_assert_uint_eq(order.disorders, 0);
}

START_TEST(an_index_finds_the_lowest_rank_of_each_handle_and_no_other)
{
    bool failed = false;
    struct rsci_index index = RSCI_INDEX(&failed);
    for (uint64_t i = sizes[_i]; i > 0; i--) {
        rsci_index_add(&index, (struct rsci_index_row){2 * i, .rank = 1, .event = i});
        if (i % 7 == 0)
            rsci_index_add(&index, (struct rsci_index_row){2 * i, .rank = 0, .event = 0});
    }
    rsci_index_seal(&index, NULL, NULL);
    uint64_t wrong = rsci_index_find(&index, 1) != NULL;
    for (uint64_t i = 1; i <= sizes[_i]; i++) {
        const struct rsci_index_row *row = rsci_index_find(&index, 2 * i);
        wrong += !row || row->event != (i % 7 ? i : 0);
        wrong += rsci_index_find(&index, 2 * i + 1) != NULL;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_int_eq(index.had_repeats, sizes[_i] >= 7);
    rsci_index_fini(&index);
}

/* Each task is made by the one before, and waits once. */
static void forge_chain(int64_t tasks)
{
    struct forge forge = forge_begin(FORGED_RUN, 0, 1, RSC_LEVEL_TRACE);
    for (int64_t i = 1; i <= tasks; i++) {
        int64_t start = i * RSCI_US;
        FORGE(&forge, OPERATION, operation, start + 900, 1, 1, EVENT_OF(0, i), 0,
              EVENT_OF(0, i - 1), PROCESSOR_OF(0, 0), .created = start - 500, .ready = start,
              .started = start, .ended = start + 900, .op_type = RSC_OP_TYPE_TASK);
        FORGE(&forge, WAIT, wait, start + 300, 1, EVENT_OF(0, i), 1, start + 100, start + 200);
        if (rsci_batch_full(&forge.batch))
            forge_chunk(&forge);
    }
    forge_save(&forge, (tasks + 1) * RSCI_US);
}

static void count_linked(void *count, const struct rsci_operation_item *task)
{
    *(int64_t *)count += task->creator.finish && task->wait_count == 1;
}

/* How many tasks have their creator and their wait, or -1 if the model could not be made. */
static int64_t stream_chain(void)
{
    struct rsci_run run;
    struct rsci_scene scene;
    ck_assert_ok(rsci_run_init(&run, FORGED_LOGS, NULL));
    ck_assert_ok(rsci_scene_init(&scene, &run, 1,
                                 &(struct rsci_selection){.from = RSCI_ABSENT, .to = RSCI_ABSENT}));
    rsci_items *items = rsci_items_create(&scene);
    int64_t linked = items ? 0 : -1;
    if (items)
        rsci_items_stream(items, scene.sites,
                          &(struct rsci_item_visitor){.operation = count_linked}, &linked);
    ck_assert_uint_eq(files_like("rscope-*").count, 0);
    rsci_items_destroy(items);
    rsci_scene_fini(&scene);
    rsci_run_fini(&run);
    return linked;
}

static long peak_kib_of_export(const char *logs)
{
    /* The address sanitizer would hold on to what was freed. */
    struct command export =
        RUN("env", "ASAN_OPTIONS=quarantine_size_mb=0", built_path("bin/rscope"), "export", logs,
            "--to", "legion-prof", "-o", "out", "--force");
    ck_assert_exits(export, 0);
    return export.peak_kib;
}

/* The longer run's index alone is larger by 16 MB. */
START_TEST(peak_memory_does_not_grow_with_the_run)
{
    /* Both first, since a child's peak starts from the size of this process. */
    forge_chain(300000);
    ck_assert_int_eq(rename(FORGED_LOGS, "short"), 0);
    forge_chain(700000);
    long short_kib = peak_kib_of_export("short");
    ck_assert_int_lt(peak_kib_of_export(FORGED_LOGS) - short_kib, 6144);
}

START_TEST(progress_counts_the_reading_and_then_the_writing)
{
    forge_chain(20000);
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    struct command export =
        command_start(WORDS("sh", "-c", "exec \"$0\" export logs --to legion-prof 2>\"$1\"",
                            built_path("bin/rscope"), ptsname(terminal)));
    static char shown[65536];
    size_t length = 0;
    for (ssize_t got; (got = read(terminal, shown + length, sizeof shown - 1 - length)) > 0;)
        length += (size_t)got;
    close(terminal);
    export = command_finish(export);
    ck_assert_exits(export, 0);
    const char *rest = strstr(shown, "\rReading  [##############################] 100%");
    ck_assert_ptr_nonnull(rest);
    ck_assert_contains(rest, "\rWriting  [##############################] 100%");
}

START_TEST(temporary_files_have_no_name)
{
    setenv("TMPDIR", ".", 1);
    forge_chain(100000);
    ck_assert_int_eq(stream_chain(), 99999);
}

START_TEST(a_temporary_file_that_cannot_be_written_is_reported_once)
{
    forge_chain(100000);
    setenv("TMPDIR", _i ? "." : "nowhere", 1);
    signal(SIGXFSZ, SIG_IGN);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){RSCI_MIB / 2, RSCI_MIB / 2}), 0);
    ck_assert_int_eq(stream_chain(), -1);
    ck_assert_contains(captured_stderr(), _i ? "in .: File too large" : "in nowhere: No such file");
    ck_assert_str_eq(strchr(captured_stderr(), ';'), "; TMPDIR sets the place\n");
}

SUITE(spilling)
{
    TCase *tests = add_case(suite, "spilling");
    tcase_add_loop_test(tests, a_sorter_keeps_equal_rows_in_order, 0, RSCI_COUNT_OF(sizes));
    tcase_add_loop_test(tests, an_index_finds_the_lowest_rank_of_each_handle_and_no_other, 0,
                        RSCI_COUNT_OF(sizes) - 1);
    tcase_add_test(tests, temporary_files_have_no_name);
    tcase_add_loop_test(tests, a_temporary_file_that_cannot_be_written_is_reported_once, 0, 2);
    tcase_add_test(tests, peak_memory_does_not_grow_with_the_run);
    tcase_add_test(tests, progress_counts_the_reading_and_then_the_writing);
}
