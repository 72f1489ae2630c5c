/* The stacks of all the program's threads, as records. See Note [Capturing a thread]. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "profiling/profiler.h"
#include "profiling/stall/testimony.h"
#include "profiling/stall/unwind.h"

/* The node's reply is due soon after. Threads that there was no time for have no frames. */
#define ALL_THREADS_NS (600 * RSCI_MS)
#define SIGNAL_NS (100 * RSCI_MS)
#define OWN_THREADS "rscope "

enum {
    CAPTURE_TRIES = 3
};

struct inspection {
    rsc_profiler *profiler;
    int memory;
    int64_t deadline_ns;
    struct rsci_unwinder unwinder;
    struct rsci_capture capture;
};

static struct rsci_unwound unwind_thread(struct inspection *inspection, pid_t thread)
{
    struct rsci_capture *capture = &inspection->capture;
    struct rsci_unwound unwound = {0};
    enum rsci_thread_state state = RSCI_THREAD_UNSEEN;
    for (int tries = 0; tries < CAPTURE_TRIES && state == RSCI_THREAD_UNSEEN; tries++)
        state = rsci_capture_quietly(thread, inspection->memory, capture);
    if (state == RSCI_THREAD_IN_RESTARTED_WAIT || state == RSCI_THREAD_IN_OTHER_WAIT)
        unwound = rsci_unwind(&inspection->unwinder, capture);
    bool needs_signal = state == RSCI_THREAD_RUNNING ||
                        (state == RSCI_THREAD_IN_RESTARTED_WAIT && !unwound.is_whole);
    int64_t deadline_ns = RSCI_MIN(rsci_monotonic_ns() + SIGNAL_NS, inspection->deadline_ns);
    if (needs_signal && rsci_capture_by_signal(thread, inspection->memory, deadline_ns, capture))
        unwound = rsci_unwind(&inspection->unwinder, capture);
    return unwound;
}

/* Without addresses, which differ between the nodes of one job. */
static void write_frame(FILE *text, const struct rsc_frame *frame)
{
    fputs(frame && frame->function[0] ? frame->function : "?", text);
    if (frame && frame->line)
        fprintf(text, " (%s:%u)", basename(frame->file), (unsigned)frame->line);
    else if (frame && frame->file[0])
        fprintf(text, " (%s)", basename(frame->file));
    fputc('\n', text);
}

/* For the caller to free; NULL for none. */
static char *frames_of(struct inspection *inspection, pid_t thread)
{
    if (rsci_monotonic_ns() >= inspection->deadline_ns)
        return NULL;
    struct rsci_unwound unwound = unwind_thread(inspection, thread);
    char *frames = NULL;
    size_t size;
    FILE *text = unwound.count > 0 ? open_memstream(&frames, &size) : NULL;
    if (!text)
        return NULL;
    for (size_t i = 0; i < unwound.count; i++)
        write_frame(text, rsci_stacks_try_name(&inspection->profiler->stacks, unwound.addresses[i],
                                               inspection->deadline_ns));
    if (!unwound.is_whole)
        fputs("...\n", text);
    fclose(text);
    return frames;
}

static void add_each_thread(struct inspection *inspection, DIR *threads, struct rsci_sink sink)
{
    char name[RSC_NAME_BYTES];
    struct rsci_stack_record record = {.time = (int64_t)rsci_now(inspection->profiler),
                                       .name = name};
    if (rsci_sink_is_log(inspection->profiler, sink))
        inspection->profiler->watchdog.stacks_at = record.time;
    for (const char *number; (number = rsci_directory_next(threads));) {
        pid_t thread = (pid_t)strtol(number, NULL, 10);
        if (thread == gettid() || !rsci_read_thread_fact(thread, "comm", name, sizeof name) ||
            strncmp(name, OWN_THREADS, strlen(OWN_THREADS)) == 0)
            continue;
        char *frames = frames_of(inspection, thread);
        record.os_thread = (uint64_t)thread;
        record.frames = frames;
        rsci_sink_add(sink, RSCI_RECORD_STACK, &record);
        free(frames);
    }
}

void rsci_thread_stacks_add(rsc_profiler *profiler, struct rsci_sink sink)
{
    struct inspection *inspection = malloc(sizeof *inspection);
    if (!inspection)
        return;
    inspection->profiler = profiler;
    inspection->deadline_ns = rsci_monotonic_ns() + ALL_THREADS_NS;
    inspection->memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    DIR *threads = opendir("/proc/self/task");
    if (rsci_unwinder_init(&inspection->unwinder) && threads)
        add_each_thread(inspection, threads, sink);
    rsci_unwinder_fini(&inspection->unwinder);
    if (threads)
        closedir(threads);
    if (inspection->memory >= 0)
        close(inspection->memory);
    free(inspection);
}
