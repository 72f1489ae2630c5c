/* The monitor's loop: it runs mail and timers, one at a time, and otherwise sleeps. */
#ifndef PROFILING_MONITOR_MONITOR_H
#define PROFILING_MONITOR_MONITOR_H

#include <pthread.h>

#include <rscope/host.h>

#include "base/heap.h"
#include "base/list.h"

/* Both of these live inside whatever they concern, and start as all zero. */
struct rsci_mail;
typedef void (*rsci_mail_handler)(rsc_profiler *profiler, struct rsci_mail *mail);
struct rsci_mail {
    struct rsci_list in_box;
    rsci_mail_handler handler; /* NULL unless it is in the box */
};

struct rsci_timer;
typedef void (*rsci_timer_handler)(rsc_profiler *profiler, struct rsci_timer *timer);
struct rsci_timer {
    struct rsci_heap_entry due; /* its key is a local time */
    rsci_timer_handler handler; /* NULL unless it is set */
};

struct rsci_monitor {
    pthread_mutex_t lock;
    pthread_cond_t woken;
    struct rsci_list box;
    bool stopping;

    bool started;
    pthread_t thread;

    /* The monitor's own. */
    struct rsci_heap timers;
    uint64_t cpu_ns;
};

void rsci_monitor_init(struct rsci_monitor *monitor);
void rsci_monitor_fini(struct rsci_monitor *monitor);
RSC_CHECKED rsc_status rsci_monitor_start(rsc_profiler *profiler);
/* Runs the mail that is left. From then on the calling thread is the monitor. */
void rsci_monitor_stop(rsc_profiler *profiler);

/* Any thread. Mail runs in the order posted; posting what is still in the box does nothing. */
void rsci_monitor_post(rsc_profiler *profiler, struct rsci_mail *mail, rsci_mail_handler handler);
/* The monitor only. Puts it behind all other mail, even if it is still in the box. */
void rsci_monitor_post_last(rsc_profiler *profiler, struct rsci_mail *mail,
                            rsci_mail_handler handler);

/* The monitor only. Setting a timer again moves it. */
void rsci_timer_set(rsc_profiler *profiler, struct rsci_timer *timer, uint64_t due,
                    rsci_timer_handler handler);
void rsci_timer_cancel(struct rsci_timer *timer);

static inline bool rsci_timer_is_set(const struct rsci_timer *timer)
{
    return timer->handler != NULL;
}

#endif
