#include "tools/top/watch.h"

#include "base/clock.h"

void rsci_top_watch_init(struct rsci_top_watch *watch, const char *path, uint64_t run_id,
                         int64_t window_ns, const struct rsci_judging *judging)
{
    *watch = (struct rsci_top_watch){
        .viewpoint = {.run_id = run_id, .judging = judging},
        .follower = {.path = path, .run_id = run_id, .budget_bytes = RSCI_FOLLOWER_BUDGET_BYTES},
        .least_status_ns = RSCI_STATUS_PERIOD_NS / 2,
        .end = RSCI_ABSENT,
    };
    rsci_history_init(&watch->statuses, window_ns, false);
    rsci_history_init(&watch->logs, window_ns, true);
}

void rsci_top_watch_fini(struct rsci_top_watch *watch)
{
    rsci_follower_fini(&watch->follower);
    rsci_history_fini(&watch->statuses);
    rsci_history_fini(&watch->logs);
}

void rsci_top_watch_start_from_logs(struct rsci_top_watch *watch)
{
    watch->follows_logs = true;
    watch->least_status_ns = watch->statuses.window_ns;
}

/* One reading tells no rate, so on the way back from the logs they serve until there are more. */
static bool has_enough_statuses(const struct rsci_top_watch *watch)
{
    struct rsci_top_window window;
    rsci_top_window_init(&window, &watch->statuses, NULL);
    bool has_enough = window.end - window.start >= watch->least_status_ns;
    rsci_top_window_fini(&window);
    return has_enough;
}

static void open_window(struct rsci_top_watch *watch, uint32_t focus,
                        struct rsci_top_window *window)
{
    if (watch->follows_logs) {
        rsci_follower_read(&watch->follower, RSCI_NO_NODE, &watch->logs);
        rsci_top_window_init(window, &watch->logs, NULL);
        return;
    }
    const struct rsci_node_history *node = rsci_history_find(&watch->statuses, focus);
    bool needs_log = focus != RSCI_NO_NODE && (!node || node->totals_from == RSCI_ABSENT);
    if (needs_log)
        rsci_follower_read(&watch->follower, focus, &watch->logs);
    rsci_top_window_init(window, &watch->statuses, needs_log ? &watch->logs : NULL);
}

struct rsci_top_picture *rsci_top_watch_take(struct rsci_top_watch *watch, enum rsci_way way,
                                             struct rsc_bytes status, uint32_t focus,
                                             int64_t now_unix_ns)
{
    struct rsci_top_viewpoint *viewpoint = &watch->viewpoint;
    bool followed_logs = watch->follows_logs;
    if (way != RSCI_NO_WAY)
        rsci_history_take_status(&watch->statuses, viewpoint->run_id, status);
    watch->follows_logs = way == RSCI_NO_WAY || watch->statuses.node_count == 0 ||
                          (followed_logs && !has_enough_statuses(watch));
    struct rsci_top_window window;
    open_window(watch, focus, &window);

    if (window.end > watch->end) {
        /* The other source may just have held more, since long before. */
        viewpoint->saw_it_move = watch->end != RSCI_ABSENT && followed_logs == watch->follows_logs;
        viewpoint->seen_unix_ns = now_unix_ns;
        watch->end = window.end;
    }
    viewpoint->way = watch->follows_logs ? RSCI_NO_WAY : way;
    viewpoint->focus = focus;
    viewpoint->now_unix_ns = now_unix_ns;
    struct rsci_top_picture *picture = rsci_top_picture_create(&window, viewpoint);
    rsci_top_window_fini(&window);
    return picture;
}

struct rsci_top_picture *rsci_top_watch_look(struct rsci_top_watch *watch,
                                             struct rsci_contact *contact, uint32_t focus)
{
    struct rsci_buffer status = {0};
    enum rsci_way way = rsci_contact_status(contact, &status) ? contact->way : RSCI_NO_WAY;
    struct rsci_top_picture *picture = rsci_top_watch_take(
        watch, way, rsci_buffer_bytes(&status), focus, rsci_system_time_ns(CLOCK_REALTIME));
    rsci_buffer_fini(&status);
    return picture;
}
