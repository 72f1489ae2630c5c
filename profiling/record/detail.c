#include "profiling/record/detail.h"

#include "profiling/profiler.h"
#include "profiling/record/recorder.h"

void rsci_detail_init(struct rsci_detail *detail, uint64_t bytes, uint32_t recorders)
{
    detail->recorders = recorders;
    detail->share_bytes = bytes / (detail->recorders + 1);
    pthread_mutex_init(&detail->lock, NULL);
    rsci_ring_init(&detail->shared, detail->share_bytes);
}

void rsci_detail_fini(struct rsci_detail *detail)
{
    rsci_ring_fini(&detail->shared);
    pthread_mutex_destroy(&detail->lock);
}

void rsci_detail_put(rsc_profiler *profiler, rsc_recorder *recorder, enum rsci_record_type type,
                     const void *record)
{
    if (recorder) {
        rsci_ring_put(&recorder->ring, type, record);
        return;
    }
    pthread_mutex_lock(&profiler->detail.lock);
    rsci_ring_put(&profiler->detail.shared, type, record);
    pthread_mutex_unlock(&profiler->detail.lock);
}
