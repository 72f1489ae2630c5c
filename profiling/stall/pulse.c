#include "profiling/monitor/sample.h"
#include "profiling/profiler.h"
#include "profiling/record/recorder.h"
#include "profiling/stall/testimony.h"

struct rsci_pulse_record rsci_pulse_take(rsc_profiler *profiler)
{
    struct rsci_pulse_record pulse = {
        .time = (int64_t)rsci_now(profiler),
        .unix_ns = (uint64_t)rsci_system_time_ns(CLOCK_REALTIME),
    };
    RSCI_LIST_EACH (recorder, &profiler->recorders, rsc_recorder, in_profiler) {
        struct rsci_thread_time_record thread = rsci_sample_recorder(recorder, NULL);
        bool is_worker = recorder->role == RSC_ROLE_WORKER;
        *(is_worker ? &pulse.worker_busy_ns : &pulse.processor_busy_ns) += thread.busy_ns;
        *(is_worker ? &pulse.worker_wall_ns : &pulse.processor_wall_ns) += rsci_wall_ns(&thread);
        pulse.ready_tasks += thread.ready_tasks;
    }
    return pulse;
}
