#include "profiling/monitor/monitor.h"

#include "base/status.h"
#include "base/thread.h"
#include "profiling/profiler.h"

#define LONGEST_REST_NS ((uint64_t)RSCI_SECOND)

/* So that neither a flood of mail nor of timers shuts the other out. */
enum {
    MOST_IN_A_ROW = 256
};

void rsci_monitor_init(struct rsci_monitor *monitor)
{
    pthread_mutex_init(&monitor->lock, NULL);
    rsci_cond_init(&monitor->woken);
    rsci_list_init(&monitor->box);
}

void rsci_monitor_fini(struct rsci_monitor *monitor)
{
    pthread_cond_destroy(&monitor->woken);
    pthread_mutex_destroy(&monitor->lock);
}

void rsci_monitor_post(rsc_profiler *profiler, struct rsci_mail *mail, rsci_mail_handler handler)
{
    struct rsci_monitor *monitor = &profiler->monitor;
    pthread_mutex_lock(&monitor->lock);
    bool was_empty = rsci_list_empty(&monitor->box);
    if (!mail->handler) {
        mail->handler = handler;
        rsci_list_append(&monitor->box, &mail->in_box);
    }
    pthread_mutex_unlock(&monitor->lock);
    if (was_empty && profiler->host.wake)
        profiler->host.wake(profiler->host.context);
    else if (was_empty)
        pthread_cond_signal(&monitor->woken);
}

void rsci_monitor_post_last(rsc_profiler *profiler, struct rsci_mail *mail,
                            rsci_mail_handler handler)
{
    pthread_mutex_lock(&profiler->monitor.lock);
    if (mail->handler)
        rsci_list_remove(&mail->in_box);
    mail->handler = NULL;
    pthread_mutex_unlock(&profiler->monitor.lock);
    rsci_monitor_post(profiler, mail, handler);
}

static bool run_mail(rsc_profiler *profiler)
{
    struct rsci_monitor *monitor = &profiler->monitor;
    pthread_mutex_lock(&monitor->lock);
    struct rsci_mail *mail = RSCI_LIST_POP(&monitor->box, struct rsci_mail, in_box);
    rsci_mail_handler handler = mail ? mail->handler : NULL;
    if (mail)
        mail->handler = NULL;
    pthread_mutex_unlock(&monitor->lock);
    if (mail)
        handler(profiler, mail);
    return mail != NULL;
}

void rsci_timer_set(rsc_profiler *profiler, struct rsci_timer *timer, uint64_t due,
                    rsci_timer_handler handler)
{
    rsci_timer_cancel(timer);
    timer->handler = handler;
    rsci_heap_insert(&profiler->monitor.timers, &timer->due, due);
}

void rsci_timer_cancel(struct rsci_timer *timer)
{
    if (timer->handler)
        rsci_heap_remove(&timer->due);
    timer->handler = NULL;
}

/* Returns how long until the next one. */
static uint64_t run_timers(rsc_profiler *profiler)
{
    for (int i = 0; i < MOST_IN_A_ROW; i++) {
        struct rsci_heap_entry *next = profiler->monitor.timers.least;
        uint64_t rest_ns = next ? rsci_excess(next->key, rsci_now(profiler)) : LONGEST_REST_NS;
        if (rest_ns > 0)
            return RSCI_MIN(rest_ns, LONGEST_REST_NS);
        struct rsci_timer *timer = RSCI_CONTAINER(next, struct rsci_timer, due);
        rsci_timer_handler handler = timer->handler;
        rsci_timer_cancel(timer);
        handler(profiler, timer);
    }
    return 0;
}

static uint64_t run_once(rsc_profiler *profiler)
{
    rsci_clock_sync_check(profiler);
    int letters = 0;
    while (letters < MOST_IN_A_ROW && run_mail(profiler))
        letters++;
    uint64_t rest_ns = run_timers(profiler);
    return letters == MOST_IN_A_ROW ? 0 : rest_ns;
}

static uint64_t thread_cpu_ns(void)
{
    return (uint64_t)rsci_system_time_ns(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t rsc_profiler_poll(rsc_profiler *profiler)
{
    uint64_t before = thread_cpu_ns();
    uint64_t rest_ns = run_once(profiler);
    profiler->monitor.cpu_ns += thread_cpu_ns() - before;
    return rest_ns;
}

static void *run_monitor(void *argument)
{
    rsc_profiler *profiler = argument;
    struct rsci_monitor *monitor = &profiler->monitor;
    for (bool stopping = false; !stopping;) {
        uint64_t rest_ns = run_once(profiler);
        monitor->cpu_ns = thread_cpu_ns();
        pthread_mutex_lock(&monitor->lock);
        if (rsci_list_empty(&monitor->box) && !monitor->stopping)
            rsci_cond_wait_until(&monitor->woken, &monitor->lock,
                                 rsci_monotonic_ns() + (int64_t)rest_ns);
        stopping = monitor->stopping;
        pthread_mutex_unlock(&monitor->lock);
    }
    return NULL;
}

rsc_status rsci_monitor_start(rsc_profiler *profiler)
{
    struct rsci_monitor *monitor = &profiler->monitor;
    if (monitor->started)
        return RSCI_FAIL(RSC_ERR_STATE, "the profiler has already been started");
    if (!profiler->host.wake)
        RSCI_TRY(rsci_thread_start("rscope monitor", 0, run_monitor, profiler, &monitor->thread));
    monitor->started = true;
    return RSC_OK;
}

void rsci_monitor_stop(rsc_profiler *profiler)
{
    struct rsci_monitor *monitor = &profiler->monitor;
    if (monitor->started && !profiler->host.wake) {
        pthread_mutex_lock(&monitor->lock);
        monitor->stopping = true;
        pthread_cond_signal(&monitor->woken);
        pthread_mutex_unlock(&monitor->lock);
        pthread_join(monitor->thread, NULL);
    }
    while (run_mail(profiler))
        continue;
}
