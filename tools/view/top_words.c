/* Figures as top shows them: few digits, so that they do not flicker. */
#include "tools/view/top_parts.h"

#define LONG_ENOUGH 2 /* of a unit of time, to be told in it */

struct rsci_words rsci_percent_words(double share)
{
    if (isnan(share))
        return rsci_words_of("-");
    double percent = 100 * fmin(share, 1);
    return percent > 0 && percent < 1 ? rsci_words_of("<1%%") : rsci_words_of("%.0f%%", percent);
}

struct rsci_words rsci_rate_words(double per_second)
{
    const double step = 1000;
    const char *prefix = " kMGTPE";
    if (isnan(per_second))
        return rsci_words_of("-");
    for (; round(per_second) >= step && prefix[1]; prefix++)
        per_second /= step;
    if (*prefix == ' ')
        return rsci_words_of("%.*f", per_second > 0 && round(per_second) < 10, per_second);
    return rsci_words_of("%.*f%c", round(per_second) < 100, per_second, *prefix);
}

struct rsci_words rsci_figure_words(enum rsci_top_figure figure, double value)
{
    if (isnan(value))
        return rsci_words_of("-");
    if (figure == RSCI_TOP_READY)
        return value < 1000 ? rsci_words_of("%.0f", value) : rsci_rate_words(value);
    if (figure == RSCI_TOP_SENT || figure == RSCI_TOP_RECEIVED)
        return rsci_bytes_words(value);
    return rsci_percent_words(value);
}

struct rsci_words rsci_seconds_words(uint64_t ns)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"days", 24 * 3600}, {"h", 3600}, {"min", 60}};
    double seconds = (double)ns / RSCI_SECOND;
    for (size_t i = 0; i < RSCI_COUNT_OF(units); i++) {
        if (seconds >= LONG_ENOUGH * units[i].seconds)
            return rsci_words_of("%.0f %s", seconds / units[i].seconds, units[i].name);
    }
    return rsci_words_of("%.*f s", seconds < 10, seconds);
}

enum rsci_style rsci_state_style(enum rsci_life_state state)
{
    static const enum rsci_style styles[RSCI_LIFE_STATES_END] = {
        [RSCI_LIFE_FINISHED] = RSCI_STRONG,
        [RSCI_LIFE_ENDED] = RSCI_ALARM,
        [RSCI_LIFE_SILENT] = RSCI_ALARM,
        [RSCI_LIFE_RUNNING] = RSCI_GOOD,
    };
    return styles[state];
}

void rsci_draw_heading(struct rsci_pen *pen, const char *heading, const char *remark)
{
    rsci_pen_write(pen, RSCI_STRONG, "%s ", heading);
    if (*remark && rsci_width_on_canvas(remark) < rsci_pen_room(pen))
        rsci_pen_write(pen, RSCI_FAINT, "%s ", remark);
    rsci_pen_rule(pen);
    rsci_pen_end_line(pen);
}

void rsci_draw_remark(struct rsci_pen *pen, const char *remark)
{
    rsci_pen_write(pen, RSCI_FAINT, "%s", remark);
    rsci_pen_end_line(pen);
}
