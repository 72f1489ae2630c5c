#include "profiling/live/steering.h"

#include "profiling/profiler.h"

/* What the program has set meanwhile stands. */
static void end_spell(rsc_profiler *profiler, struct rsci_timer *timer)
{
    const struct rsci_spell *spell = RSCI_CONTAINER(timer, struct rsci_spell, end);
    if (rsci_standing_level(&profiler->levels, spell->domain) == spell->during)
        rsci_level_stand(profiler, spell->domain, spell->afterwards);
}

/* `for_ns` is 0 for good. */
static void steer(rsc_profiler *profiler, enum rsc_domain domain, enum rsc_level level,
                  uint64_t for_ns)
{
    struct rsci_spell *spell = &profiler->live.spells[domain];
    enum rsc_level standing = rsci_standing_level(&profiler->levels, domain);
    if (!rsci_timer_is_set(&spell->end) || standing != spell->during)
        spell->afterwards = standing;
    spell->domain = domain;
    spell->during = level;
    rsci_timer_cancel(&spell->end);
    if (for_ns > 0)
        rsci_timer_set(profiler, &spell->end, rsci_now(profiler) + for_ns, end_spell);
    rsci_level_stand(profiler, domain, level);
}

void rsci_steer(rsc_profiler *profiler, const struct rsci_directive *directive, int64_t issued)
{
    int64_t now = rsc_job_time_ns(profiler);
    uint64_t late_ns = issued < now ? (uint64_t)now - (uint64_t)issued : 0;
    uint64_t left_ns = rsci_excess(directive->for_ns, late_ns);
    if (directive->for_ns > 0 && left_ns == 0)
        return;
    for (enum rsc_domain domain = 0; domain < RSCI_DOMAINS; domain++) {
        struct rsci_spell *spell = &profiler->live.spells[domain];
        if (directive->levels[domain] == RSCI_LEVEL_AS_IT_IS || issued <= spell->issued)
            continue;
        spell->issued = issued;
        steer(profiler, domain, directive->levels[domain], left_ns);
    }
}
