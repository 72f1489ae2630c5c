/* Lines that meet a slow reader, no reader or a full disk. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/macros.h"
#include "base/thread.h"
#include "profiling/sink/outlet.h"
#include "test/job/job.h"

#define LINE "a line of exactly fifty bytes, with its end......"
#define NOTICE "> lines dropped so far: "

enum {
    LINE_BYTES = sizeof LINE,
    FLOOD = 100000 /* more than the queue and a pipe hold */
};

static struct rsci_outlet *outlet;

static void offer(unsigned lines, enum rsci_urgency urgency, const char *line)
{
    for (unsigned i = 0; i < lines; i++) {
        if (rsci_outlet_admits(outlet, urgency))
            rsci_outlet_put(outlet, line);
    }
}

static int open_named_pipe(void)
{
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    ck_assert_ok(rsci_outlet_create("pipe", "> ", &outlet));
    fcntl(reader, F_SETFL, 0);
    return reader;
}

static struct rsci_buffer heard;

static void *read_to_the_end(void *reader)
{
    char piece[65536];
    for (ssize_t size; (size = read(*(int *)reader, piece, sizeof piece)) > 0;)
        rsci_buffer_append(&heard, piece, (size_t)size);
    rsci_buffer_append(&heard, "", 1);
    return NULL;
}

START_TEST(every_line_arrives_or_is_counted_and_news_passes_items)
{
    int reader = open_named_pipe();
    offer(FLOOD, RSCI_LINE_OF_ITEM, LINE);
    offer(1, RSCI_LINE_OF_NEWS, "news");
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, read_to_the_end, &reader), 0);
    rsci_outlet_destroy(outlet);
    pthread_join(thread, NULL);

    uint64_t lines = 0;
    uint64_t news = 0;
    uint64_t dropped = 0;
    for (char *rest = heard.data, *line; *(line = strsep(&rest, "\n"));) {
        if (strncmp(line, NOTICE, strlen(NOTICE)) == 0)
            dropped = strtoull(line + strlen(NOTICE), NULL, 10);
        lines += strcmp(line, LINE) == 0;
        news += strcmp(line, "news") == 0;
    }
    ck_assert_uint_gt(dropped, 0);
    ck_assert_uint_eq(lines + dropped, FLOOD);
    ck_assert_uint_eq(news, 1);
    rsci_buffer_fini(&heard);
}

START_TEST(a_pipe_that_is_never_read_is_given_up)
{
    int reader = open_named_pipe();
    offer(FLOOD, RSCI_LINE_OF_ITEM, LINE);
    rsci_outlet_destroy(outlet);
    ck_assert_contains(captured_stderr(), "pipe takes no more text; leaving it unfinished");
    ck_assert_int_eq(poll(&(struct pollfd){reader, 0, 0}, 1, -1), 1); /* its thread lets go */
}

START_TEST(a_closed_pipe_raises_no_signal)
{
    close(open_named_pipe());
    offer(7, RSCI_LINE_OF_NEWS, LINE);
    rsci_outlet_destroy(outlet);
    ck_assert_uint_eq(occurrences(captured_stderr(), "cannot write to pipe: Broken pipe"), 1);
    ck_assert_contains(captured_stderr(), "lines dropped from pipe: 7\n");
}

static int pipe_standard_error(void)
{
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    dup2(ends[1], STDERR_FILENO);
    close(ends[1]);
    ck_assert_ok(rsci_outlet_create("", "> ", &outlet));
    return ends[0];
}

START_TEST(nor_does_a_closed_standard_error)
{
    close(pipe_standard_error());
    offer(FLOOD, RSCI_LINE_OF_ITEM, LINE);
    rsci_outlet_destroy(outlet);
    sigset_t pending;
    sigpending(&pending);
    ck_assert(!sigismember(&pending, SIGPIPE));
}

START_TEST(an_unread_standard_error_keeps_room_for_the_program)
{
    int reader = pipe_standard_error();
    offer(FLOOD, RSCI_LINE_OF_ITEM, LINE);
    rsci_outlet_destroy(outlet);
    int unread = 0;
    ioctl(reader, FIONREAD, &unread);
    ck_assert_int_gt(unread, 0);
    ck_assert_int_eq(unread % LINE_BYTES, 0);
    ck_assert_int_lt(unread, fcntl(reader, F_GETPIPE_SZ) / 2);
    ck_assert_int_eq(poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, 0), 1);
    close(STDERR_FILENO);
    ck_assert_int_eq(poll(&(struct pollfd){reader, 0, 0}, 1, -1), 1);
}

START_TEST(a_full_disk_costs_one_warning_and_a_count)
{
    ck_assert_ok(rsci_outlet_create("/dev/full", "> ", &outlet));
    offer(FLOOD, RSCI_LINE_OF_ITEM, LINE);
    rsci_outlet_destroy(outlet);
    ck_assert_uint_eq(occurrences(captured_stderr(), "No space left on device"), 1);
    ck_assert_contains(captured_stderr(), "lines dropped from /dev/full: 100000\n");
}

/* The limit holds for Check's own files too, so it is well above their size. */
START_TEST(text_resumes_on_a_fresh_line_when_the_disk_has_room_again)
{
    const off_t limit = (off_t)RSCI_MIB;
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    int file = open("text", O_RDWR | O_CREAT, 0600);
    ck_assert_int_eq(ftruncate(file, limit - 6), 0);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)limit, before.rlim_max});
    ck_assert_ok(rsci_outlet_create("text", "> ", &outlet));
    offer(1, RSCI_LINE_OF_NEWS, LINE);
    while (!strstr(captured_stderr(), "File too large"))
        rsci_pause(RSCI_MS);
    setrlimit(RLIMIT_FSIZE, &before);
    offer(1, RSCI_LINE_OF_NEWS, "again");
    rsci_outlet_destroy(outlet);

    char tail[128] = {0};
    ck_assert_int_gt(pread(file, tail, sizeof tail - 1, limit - 6), 0);
    ck_assert_mem_eq(tail, "a line\n", 7);
    ck_assert_contains(tail, "\nagain\n");
    ck_assert_contains(tail, "\n" NOTICE "1\n");
}

START_TEST(a_named_pipe_without_a_reader_is_refused)
{
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    ck_assert_int_eq(rsci_outlet_create("pipe", "", &outlet), RSC_ERR_SYSTEM);
    ck_assert_contains(captured_stderr(), "cannot write to pipe: nobody is reading it");
}

SUITE(outlet)
{
    TCase *tests = add_case(suite, "outlet");
    tcase_add_test(tests, every_line_arrives_or_is_counted_and_news_passes_items);
    tcase_add_test(tests, a_pipe_that_is_never_read_is_given_up);
    tcase_add_test(tests, a_closed_pipe_raises_no_signal);
    tcase_add_test(tests, nor_does_a_closed_standard_error);
    tcase_add_test(tests, an_unread_standard_error_keeps_room_for_the_program);
    tcase_add_test(tests, a_full_disk_costs_one_warning_and_a_count);
    tcase_add_test(tests, text_resumes_on_a_fresh_line_when_the_disk_has_room_again);
    tcase_add_test(tests, a_named_pipe_without_a_reader_is_refused);
}
