/* The profiler that `rscope run` puts into a program on Realm itself. */
#ifndef RSCOPE_ATTACH_H
#define RSCOPE_ATTACH_H

#include <rscope/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Any thread. NULL until Realm is configured, after it has shut down, and if the profiler has turned
 * itself off. A program that must also run without librscope-attach looks this up with dlsym(). */
RSC_API rsc_profiler *rsc_attached_profiler(void);

#ifdef __cplusplus
}
#endif
#endif
