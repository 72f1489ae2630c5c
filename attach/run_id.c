#include "attach/run_id.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/status.h"

/* Each is the same for all ranks of one launch. Together they differ between launches. */
static const char *const launch_variables[] = {
    "RSCOPE_RUN_NAME", "OMPI_MCA_orte_precondition_transports",
    "PMIX_NAMESPACE",  "PMI_KVSNAME",
    "PMI_JOBID",       "PALS_APID",
    "FLUX_JOB_ID",
};

#define SHARED_SPAN_NS (60 * RSCI_SECOND)

static bool mix_in(uint64_t *id, const char *variable)
{
    const char *value = getenv(variable);
    for (const char *byte = value; byte && *byte; byte++)
        *id = rsci_hash_number(*id + (unsigned char)*byte);
    return value && *value;
}

uint64_t rsci_run_id(uint32_t node, uint32_t nodes, uint64_t zero_unix_ns)
{
    if (nodes == 1)
        return rsci_hash_number(zero_unix_ns + (uint64_t)getpid());
    uint64_t id = nodes;
    bool is_named = false;
    for (size_t i = 0; i < RSCI_COUNT_OF(launch_variables); i++)
        is_named |= mix_in(&id, launch_variables[i]);
    /* Under mpirun only some ranks are in a step of Slurm's, so this comes second. */
    if (!is_named && mix_in(&id, "SLURM_STEP_ID"))
        is_named = mix_in(&id, "SLURM_JOB_ID");
    if (is_named)
        return id;
    if (node == 0)
        rsci_warn("the launcher gave this job no id, so its logs may not be read as one run; set "
                  "RSCOPE_RUN_NAME to a text that is new for each run");
    return rsci_hash_number(id + zero_unix_ns / SHARED_SPAN_NS);
}
