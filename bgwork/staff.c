#include "bgwork/staff.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/list.h"
#include "base/macros.h"
#include "base/thread.h"

/* The profiler's threads and the control thread go by their names. Workers and processors cannot,
 * since a thread that the program starts from one of them inherits its name. */
#define SERVICE_THREADS "rscope "

struct member {
    struct rsci_list in_staff;
    pid_t thread;
};

struct thread_use {
    pid_t thread;
    bool is_staff;
    int64_t cpu_ns;
};

static pthread_mutex_t staff_lock = PTHREAD_MUTEX_INITIALIZER;
static struct rsci_list staff = {&staff, &staff};
static RSCI_THREAD_LOCAL struct member this_member;

void rsci_staff_join(void)
{
    this_member.thread = (pid_t)rsci_os_thread();
    pthread_mutex_lock(&staff_lock);
    rsci_list_append(&staff, &this_member.in_staff);
    pthread_mutex_unlock(&staff_lock);
}

void rsci_staff_leave(void)
{
    pthread_mutex_lock(&staff_lock);
    rsci_list_remove(&this_member.in_staff);
    pthread_mutex_unlock(&staff_lock);
}

static int by_thread(const void *left, const void *right)
{
    pid_t a = ((const struct thread_use *)left)->thread;
    pid_t b = ((const struct thread_use *)right)->thread;
    return (a > b) - (a < b);
}

static struct thread_use *find(const struct rsci_buffer *threads, pid_t thread)
{
    struct thread_use key = {.thread = thread};
    size_t count = RSCI_BUFFER_COUNT(threads, struct thread_use);
    return count ? bsearch(&key, threads->data, count, sizeof key, by_thread) : NULL;
}

static struct rsci_buffer list_threads(void)
{
    struct rsci_buffer threads = {0};
    DIR *directory = opendir("/proc/self/task");
    for (const char *number; directory && (number = rsci_directory_next(directory));) {
        struct thread_use use = {.thread = (pid_t)strtol(number, NULL, 10)};
        rsci_buffer_append(&threads, &use, sizeof use);
    }
    if (directory)
        closedir(directory);
    if (threads.size > 0)
        qsort(threads.data, RSCI_BUFFER_COUNT(&threads, struct thread_use),
              sizeof(struct thread_use), by_thread);
    pthread_mutex_lock(&staff_lock);
    RSCI_LIST_EACH (member, &staff, struct member, in_staff) {
        struct thread_use *use = find(&threads, member->thread);
        if (use)
            use->is_staff = true;
    }
    pthread_mutex_unlock(&staff_lock);
    return threads;
}

/* What pthread_getcpuclockid() gives, from the kernel's id. 0 once the thread has ended. */
static int64_t cpu_ns_of(pid_t thread)
{
    const unsigned id_shift = 3;
    const unsigned scheduler_clock_of_thread = 6;
    struct timespec used = {0};
    clock_gettime((clockid_t)(~(unsigned)thread << id_shift | scheduler_clock_of_thread), &used);
    return used.tv_sec * RSCI_SECOND + used.tv_nsec;
}

static bool is_a_service(pid_t thread)
{
    char name[sizeof SERVICE_THREADS];
    return !rsci_read_thread_fact(thread, "comm", name, sizeof name) ||
           strcmp(name, SERVICE_THREADS) == 0;
}

int64_t rsci_program_time_read(struct rsci_program_time *time)
{
    struct rsci_buffer threads = list_threads();
    if (threads.failed || threads.size == 0) {
        rsci_buffer_fini(&threads);
        return time->total_ns;
    }
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(&threads, struct thread_use); i++) {
        struct thread_use *use = &RSCI_BUFFER_ITEMS(&threads, struct thread_use)[i];
        const struct thread_use *before = find(&time->threads, use->thread);
        if (use->is_staff)
            continue;
        use->cpu_ns = cpu_ns_of(use->thread);
        int64_t used_ns = use->cpu_ns - (before ? before->cpu_ns : 0);
        if (used_ns > 0 && !(before && before->is_staff) && !is_a_service(use->thread))
            time->total_ns += used_ns;
    }
    rsci_buffer_fini(&time->threads);
    time->threads = threads;
    return time->total_ns;
}

void rsci_program_time_fini(struct rsci_program_time *time)
{
    rsci_buffer_fini(&time->threads);
}
