#include "profiling/log/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/counter.h"
#include "base/list.h"
#include "base/status.h"
#include "base/thread.h"

#define STALLED_DISK_NS (10 * RSCI_SECOND)

struct queued_chunk {
    struct rsci_list in_queue;
    struct rsci_chunk_header header;
    size_t size;
    char body[];
};

struct rsci_writer {
    char path[PATH_MAX + 64];
    rsci_counter records_lost;
    rsci_counter cpu_ns;

    /* The submitter's. */
    struct rsci_chunk_header next_header;
    struct rsci_buffer body;
    bool started;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct rsci_list queue;
    uint64_t queued_bytes; /* with the chunk that is being written */
    uint64_t most_queued_bytes;
    bool closing;

    /* The writing thread's. */
    int fd;
    uint32_t sequence;
    bool warned;
    struct rsci_chunk_packer packer;
    struct rsci_buffer packed;
};

static void make_directories(const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", directory);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = 0;
        mkdir(path, 0777);
    }
}

static int open_log(const char *directory, const char *path)
{
    make_directories(directory);
    if (mkdir(directory, 0777) != 0 && errno != EEXIST)
        return -1;
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0666);
}

rsc_status rsci_writer_create(const char *directory, uint64_t run_id, uint32_t node,
                              uint64_t queue_bytes, struct rsci_writer **writer)
{
    struct rsci_writer *made = calloc(1, sizeof *made);
    if (!made)
        return RSC_ERR_NO_MEMORY;
    snprintf(made->path, sizeof made->path, "%s/%016" PRIx64 "-%u" RSCI_LOG_SUFFIX, directory,
             run_id, node);
    made->fd = open_log(directory, made->path);
    if (made->fd < 0) {
        rsci_warn("cannot write the profile to %s: %s (-prof:dir chooses another directory)",
                  directory, strerror(errno));
        free(made);
        return RSC_ERR_SYSTEM;
    }
    made->next_header = (struct rsci_chunk_header){.run_id = run_id, .node = node};
    made->most_queued_bytes = queue_bytes;
    pthread_mutex_init(&made->lock, NULL);
    rsci_cond_init(&made->changed);
    rsci_list_init(&made->queue);
    *writer = made;
    return RSC_OK;
}

static bool write_all(int fd, struct rsc_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(fd, (const char *)bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)RSCI_MAX(written, 0);
    }
    return true;
}

static void write_chunk(struct rsci_writer *writer, struct rsci_chunk_header header,
                        struct rsc_bytes body)
{
    header.sequence = writer->sequence++;
    rsc_status status = rsci_chunk_pack(&writer->packer, header, body, &writer->packed);
    if (status == RSC_OK && write_all(writer->fd, rsci_buffer_bytes(&writer->packed)))
        return;
    if (!writer->warned)
        rsci_warn("cannot write to %s: %s; what is lost will be counted", writer->path,
                  status == RSC_OK ? strerror(errno) : rsc_status_text(status));
    writer->warned = true;
    rsci_counter_add_shared(&writer->records_lost, header.records);
}

/* A limit on file sizes raises a signal that would end the program. Our own thread blocks it. */
static void write_chunk_on_hosts_thread(struct rsci_writer *writer, struct rsci_chunk_header header,
                                        struct rsc_bytes body)
{
    sigset_t too_large;
    sigset_t before;
    sigemptyset(&too_large);
    sigaddset(&too_large, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &too_large, &before);
    write_chunk(writer, header, body);
    if (!sigismember(&before, SIGXFSZ))
        sigtimedwait(&too_large, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void *run_writer(void *argument)
{
    struct rsci_writer *writer = argument;
    pthread_mutex_lock(&writer->lock);
    while (!writer->closing || writer->queued_bytes > 0) {
        struct queued_chunk *chunk = RSCI_LIST_POP(&writer->queue, struct queued_chunk, in_queue);
        if (!chunk) {
            pthread_cond_wait(&writer->changed, &writer->lock);
            continue;
        }
        pthread_mutex_unlock(&writer->lock);
        size_t size = chunk->size;
        write_chunk(writer, chunk->header, (struct rsc_bytes){chunk->body, size});
        free(chunk);
        rsci_counter_set(&writer->cpu_ns, (uint64_t)rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID));
        pthread_mutex_lock(&writer->lock);
        writer->queued_bytes -= size;
        pthread_cond_broadcast(&writer->changed);
    }
    pthread_mutex_unlock(&writer->lock);
    return NULL;
}

rsc_status rsci_writer_start(struct rsci_writer *writer)
{
    RSCI_TRY(rsci_thread_start("rscope writer", 0, run_writer, writer, &writer->thread));
    writer->started = true;
    return RSC_OK;
}

/* An empty queue takes a chunk of any size, so that a small buffer still writes something. */
static bool enqueue(struct rsci_writer *writer, struct rsci_chunk_header header,
                    struct rsc_bytes body)
{
    struct queued_chunk *chunk = malloc(sizeof *chunk + body.size);
    if (!chunk)
        return false;
    chunk->header = header;
    chunk->size = body.size;
    memcpy(chunk->body, body.data, body.size);

    pthread_mutex_lock(&writer->lock);
    bool fits =
        writer->queued_bytes == 0 || writer->queued_bytes + body.size <= writer->most_queued_bytes;
    if (fits) {
        rsci_list_append(&writer->queue, &chunk->in_queue);
        writer->queued_bytes += body.size;
    }
    pthread_mutex_unlock(&writer->lock);
    if (fits)
        pthread_cond_broadcast(&writer->changed);
    else
        free(chunk);
    return fits;
}

void rsci_writer_submit(struct rsci_writer *writer, struct rsci_batch *batch)
{
    if (batch->records == 0)
        return;
    struct rsci_chunk_header header = writer->next_header;
    rsci_buffer_clear(&writer->body);
    bool sealed = rsci_batch_seal(batch, &header, &writer->body) == RSC_OK;
    if (sealed && !writer->started)
        write_chunk_on_hosts_thread(writer, header, rsci_buffer_bytes(&writer->body));
    else if (!sealed || !enqueue(writer, header, rsci_buffer_bytes(&writer->body)))
        rsci_counter_add_shared(&writer->records_lost, header.records);
}

void rsci_writer_lift_bound(struct rsci_writer *writer)
{
    writer->most_queued_bytes = UINT64_MAX;
}

uint64_t rsci_writer_records_lost(const struct rsci_writer *writer)
{
    return rsci_counter_get(&writer->records_lost);
}

uint64_t rsci_writer_cpu_ns(const struct rsci_writer *writer)
{
    return rsci_counter_get(&writer->cpu_ns);
}

static bool drain(struct rsci_writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    writer->closing = true;
    pthread_cond_broadcast(&writer->changed);
    while (writer->queued_bytes > 0 && rsci_cond_wait_until(&writer->changed, &writer->lock,
                                                            rsci_monotonic_ns() + STALLED_DISK_NS))
        continue;
    bool drained = writer->queued_bytes == 0;
    pthread_mutex_unlock(&writer->lock);
    return drained;
}

void rsci_writer_destroy(struct rsci_writer *writer)
{
    if (!drain(writer)) {
        /* The thread is still inside a write, so its memory has to stay. */
        rsci_warn("the disk has stalled; leaving %s unfinished", writer->path);
        pthread_detach(writer->thread);
        return;
    }
    if (writer->started)
        pthread_join(writer->thread, NULL);
    if (close(writer->fd) != 0 && !writer->warned)
        rsci_warn("cannot finish %s: %s", writer->path, strerror(errno));
    rsci_chunk_packer_fini(&writer->packer);
    rsci_buffer_fini(&writer->packed);
    rsci_buffer_fini(&writer->body);
    pthread_cond_destroy(&writer->changed);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}
