#include <string.h>

#include "base/clock.h"
#include "base/status.h"
#include "base/units.h"
#include "tools/commands/command.h"
#include "tools/load/run_names.h"
#include "tools/top/feed.h"
#include "tools/top/terminal.h"
#include "tools/view/top.h"

#define DEFAULT_WINDOW_NS (5 * RSCI_SECOND)
#define SHORTEST_WINDOW_NS (2 * RSCI_STATUS_PERIOD_NS)
#define LONGEST_WINDOW_NS (3600 * RSCI_SECOND)
#define PATIENCE_NS (5 * RSCI_SECOND) /* for a second reading, when printing */
#define LAUNCH_NS (5 * RSCI_SECOND)

static const struct rsci_option last_option = {"--last", "TIME",
                                               "show this much of the recent past (default 5s)"};
static const struct rsci_option node_option = {"--node", "N", "look into one node"};

struct wishes {
    struct rsci_judging judging;
    uint64_t window_ns;
    int64_t least_printed_ns; /* of the window */
    uint32_t node;
};

static bool read_wishes(const struct rsci_arguments *arguments, struct wishes *wishes)
{
    const char *last = rsci_argument(arguments, &last_option);
    const char *node = rsci_argument(arguments, &node_option);
    uint64_t number = RSCI_NO_NODE;
    wishes->window_ns = DEFAULT_WINDOW_NS;
    if (last && (!rsci_quantity_parse(RSCI_TIME, last, RSCI_SECOND, &wishes->window_ns) ||
                 wishes->window_ns < SHORTEST_WINDOW_NS || wishes->window_ns > LONGEST_WINDOW_NS))
        return RSCI_FAIL(false, "--last needs a time from 2s to 60min, not '%s'", last);
    if (node && (!rsci_quantity_parse(RSCI_PLAIN, node, 1, &number) || number >= RSC_MAX_NODES))
        return RSCI_FAIL(false, "--node needs a node's number, not '%s'", node);
    wishes->node = (uint32_t)number;
    wishes->least_printed_ns = last ? (int64_t)wishes->window_ns : 0;
    return rsci_judging_read(arguments, &wishes->judging);
}

static int64_t now_unix_ns(void)
{
    return rsci_system_time_ns(CLOCK_REALTIME);
}

/* Says why a picture is of no use, if it is not. */
static rsc_status check(const struct rsci_top_picture *picture, const char *path, uint32_t node)
{
    if (picture->nodes_heard == 0)
        return RSCI_FAIL(RSC_ERR_CORRUPT, "no usable log in %s", path);
    if (node != RSCI_NO_NODE && node >= picture->node_count)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "there is no node %" PRIu32 "; the last is %" PRIu32,
                         node, picture->node_count - 1);
    return RSC_OK;
}

static bool is_worth_printing(const struct rsci_top_picture *picture, const struct wishes *wishes)
{
    return picture->is_settled && (picture->state != RSCI_LIFE_RUNNING ||
                                   picture->end - picture->start >= wishes->least_printed_ns);
}

static rsc_status print(struct rsci_top_watch *watch, struct rsci_contact *contact,
                        const struct wishes *wishes, bool as_json)
{
    if (wishes->least_printed_ns > 0)
        rsci_top_watch_start_from_logs(watch);
    struct rsci_top_picture *picture = rsci_top_watch_look(watch, contact, wishes->node);
    int64_t deadline = rsci_monotonic_ns() + wishes->least_printed_ns + PATIENCE_NS;
    while (!is_worth_printing(picture, wishes) && rsci_monotonic_ns() < deadline) {
        rsci_top_picture_destroy(picture);
        rsci_pause(RSCI_LOOK_PERIOD_NS);
        picture = rsci_top_watch_look(watch, contact, wishes->node);
    }
    rsc_status status = check(picture, watch->follower.path, wishes->node);
    if (status == RSC_OK)
        (as_json ? rsci_print_top_json : rsci_print_top)(picture, now_unix_ns());
    rsci_top_picture_destroy(picture);
    return status;
}

static rsc_status interact(struct rsci_top_feed *feed, const char *path, uint32_t node)
{
    rsc_status status = RSC_OK;
    struct rsci_top_picture *picture = NULL;
    struct rsci_top_controls controls;
    rsci_top_controls_init(&controls, node);
    while (status == RSC_OK && !controls.wants_to_quit) {
        struct rsci_top_picture *newer = controls.is_held ? NULL : rsci_top_feed_take(feed);
        if (newer) {
            status = picture ? RSC_OK : check(newer, path, node);
            rsci_top_picture_destroy(picture);
            picture = newer;
            rsci_node_order_renew(&controls.order, picture);
        }
        struct rsci_canvas canvas;
        rsci_terminal_canvas_init(&canvas);
        rsci_draw_top(&canvas, picture, &controls, now_unix_ns());
        rsci_terminal_show(&canvas);
        rsci_canvas_fini(&canvas);
        rsci_top_controls_press(&controls, picture, rsci_terminal_key());
        rsci_top_feed_focus(feed, rsci_top_focus(&controls));
    }
    rsci_top_controls_fini(&controls);
    rsci_top_picture_destroy(picture);
    return status;
}

/* The terminal is given back first, since the feed may be in the middle of a long read. */
static rsc_status show(struct rsci_top_watch *watch, struct rsci_contact *contact, uint32_t node)
{
    const char *path = watch->follower.path;
    struct rsci_top_feed feed;
    rsc_status started = rsci_top_feed_start(&feed, watch, contact, node);
    rsc_status status = started == RSC_OK ? interact(&feed, path, node) : started;
    rsci_terminal_close();
    if (started == RSC_OK)
        rsci_top_feed_stop(&feed);
    return status;
}

/* It may have been started together with the job. */
static void await_first_log(const char *path)
{
    if (!rsci_run_is_yet_to_come(path))
        return;
    rsci_warn("waiting a moment for a job to write to %s", path);
    int64_t deadline = rsci_monotonic_ns() + LAUNCH_NS;
    while (rsci_run_is_yet_to_come(path) && rsci_monotonic_ns() < deadline)
        rsci_pause(RSCI_LOOK_PERIOD_NS);
}

static enum rsci_exit_status top(const struct rsci_arguments *arguments)
{
    struct wishes wishes;
    if (!read_wishes(arguments, &wishes))
        return RSCI_BAD_USAGE;
    await_first_log(arguments->paths[0]);
    struct rsci_contact contact;
    rsc_status status = rsci_contact_init(&contact, arguments->paths[0], arguments->runs[0]);
    if (status != RSC_OK)
        return rsci_exit_status_of(status);
    struct rsci_top_watch watch;
    rsci_top_watch_init(&watch, arguments->paths[0], contact.run_id, (int64_t)wishes.window_ns,
                        &wishes.judging);
    if (!arguments->as_json && rsci_terminal_open())
        status = show(&watch, &contact, wishes.node);
    else
        status = print(&watch, &contact, &wishes, arguments->as_json);
    rsci_top_watch_fini(&watch);
    return rsci_exit_status_of(status);
}

const struct rsci_command rsci_top_command = {
    "top",
    "watch a running job; piped, print its last few seconds once",
    {.runs = 1, .options = {&last_option, &node_option, RSCI_JUDGING_OPTIONS}},
    top,
};
