#include "tools/load/standstill.h"

#include "base/status.h"
#include "tools/load/figures.h"

struct rsci_standstill rsci_standstill_of(const struct rsci_pulse_record *pulse)
{
    int64_t until = rsci_bounded_time(pulse->time);
    int64_t stalled_ns = (int64_t)RSCI_MIN(pulse->stalled_ns, (uint64_t)RSCI_FARTHEST_NS);
    return (struct rsci_standstill){1, pulse->operations == RSCI_ABSENT,
                                    rsci_bounded_time(until - stalled_ns), until};
}

void rsci_standstill_add(struct rsci_standstill *job, struct rsci_standstill node, int64_t job_time)
{
    if (node.nodes == 0)
        return;
    int64_t until = rsci_bounded_time(job_time);
    int64_t since = rsci_bounded_time(until - (node.until - node.since));
    bool is_first = job->nodes++ == 0;
    job->is_untold |= node.is_untold;
    job->since = is_first ? since : RSCI_MAX(job->since, since);
    job->until = is_first ? until : RSCI_MAX(job->until, until);
}

int64_t rsci_stalled_ns(const struct rsci_standstill *standstill)
{
    return standstill->nodes == 0 || standstill->is_untold ? RSCI_ABSENT
                                                           : standstill->until - standstill->since;
}
