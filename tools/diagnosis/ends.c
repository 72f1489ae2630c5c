#include "tools/diagnosis/ends.h"

#include "tools/diagnosis/handlers.h"

#define HALF 0.5 /* of a worker, or of the time */

/* Whether the workers could not get to the network, and if so why. `side` is the cause of starved
 * progress at this end. */
static bool find_stall(const struct rsci_occupation *occupation, enum rsci_cause side,
                       struct rsci_finding *finding)
{
    double working = occupation->in_handlers + occupation->in_other_items;
    double idle = occupation->workers - working - occupation->descheduled;
    if (occupation->paused >= HALF) {
        finding->kind = RSCI_FINDING_DESCHEDULED;
        finding->cause = RSCI_CAUSE_PAUSED;
    } else if (idle < HALF && working >= occupation->descheduled) {
        finding->kind = RSCI_FINDING_STARVED;
        finding->cause = side;
        finding->what = occupation->in_handlers > occupation->in_other_items ? occupation->handler
                                                                             : occupation->item;
    } else if (occupation->descheduled >= HALF) {
        finding->kind = RSCI_FINDING_DESCHEDULED;
        finding->cause = RSCI_CAUSE_CROWDED;
    } else {
        return false;
    }
    return true;
}

/* A handler that loses its core now and then is still the slow part, if it runs more than it waits.
 */
static bool is_busy_receiver(const struct rsci_occupation *occupation)
{
    bool handlers_lead = occupation->in_handlers >= occupation->descheduled &&
                         occupation->in_handlers >= occupation->in_other_items;
    double handling = occupation->in_handlers + (handlers_lead ? occupation->descheduled : 0);
    return occupation->paused < HALF && handling >= RSCI_BUSY_RECEIVER;
}

struct rsci_end rsci_judge_target(const struct rsci_diagnosis *diagnosis, struct rsci_run *run,
                                  const struct rsci_congested_target *target,
                                  const struct rsci_spans *spans)
{
    struct rsci_finding finding = {.kind = RSCI_FINDING_CONGESTION,
                                   .node = (uint32_t)target->node,
                                   .what = target->kinds ? target->kinds->name : NULL,
                                   .span = spans->extent,
                                   .delay.target = target};
    struct rsci_occupation occupation =
        rsci_occupation_of(run, diagnosis->report, finding.node, spans);
    finding.delay.unseen = occupation.unseen;
    if (!occupation.is_known)
        return (struct rsci_end){RSCI_END_UNKNOWN, finding};
    if (is_busy_receiver(&occupation)) {
        finding.what = occupation.handler;
        rsci_blame_handlers(diagnosis, spans->slots, &occupation, &finding);
        return (struct rsci_end){RSCI_END_AT_FAULT, finding};
    }
    bool stalls = find_stall(&occupation, RSCI_CAUSE_RECEIVING, &finding);
    return (struct rsci_end){stalls ? RSCI_END_AT_FAULT : RSCI_END_IDLE, finding};
}

struct rsci_end rsci_judge_source(const struct rsci_diagnosis *diagnosis, struct rsci_run *run,
                                  uint32_t node, const struct rsci_spans *spans)
{
    struct rsci_finding finding = {.node = node, .span = spans->extent};
    struct rsci_occupation occupation = rsci_occupation_of(run, diagnosis->report, node, spans);
    if (!occupation.is_known)
        return (struct rsci_end){RSCI_END_UNKNOWN, finding};
    bool stalls = find_stall(&occupation, RSCI_CAUSE_SENDING, &finding);
    return (struct rsci_end){stalls ? RSCI_END_AT_FAULT : RSCI_END_IDLE, finding};
}
