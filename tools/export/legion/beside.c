#include "tools/export/legion/beside.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/status.h"
#include "profiling/option_lists.h"
#include "tools/export/legion/own_log.h"
#include "tools/load/memory.h"

/* Both logs tell when Realm's clock was 0, each by its own reading of the wall clock. */
#define SAME_START_NS ((uint64_t)RSCI_SECOND)

#define LOGS(beside) RSCI_BUFFER_ITEMS(&(beside)->logs, struct rsci_legion_own_log)
#define LOG_COUNT(beside) RSCI_BUFFER_COUNT(&(beside)->logs, struct rsci_legion_own_log)

__attribute__((format(printf, 1, 2))) static char *path_of(const char *format, ...)
{
    char *path;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&path, format, arguments) < 0)
        rsci_out_of_memory();
    va_end(arguments);
    return path;
}

/* Takes the path over. */
static void add_if(struct rsci_legion_beside *beside, char *path, bool (*is_wanted)(const char *))
{
    struct rsci_legion_own_log *log = NULL;
    if (!is_wanted || is_wanted(path))
        log = rsci_array_add(&beside->logs, sizeof *log);
    if (log)
        log->path = path;
    else
        free(path);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static rsc_status find_logs(struct rsci_legion_beside *beside, const char *given, uint32_t nodes)
{
    const char *mark = strchr(given, '%');
    struct dirent **entries;
    int count = scandir(given, &entries, NULL, versionsort);
    if (count >= 0) {
        for (int i = 0; i < count; i++) {
            add_if(beside, path_of("%s/%s", given, entries[i]->d_name), rsci_legion_is_log);
            free(entries[i]);
        }
        free(entries);
    } else if (errno == ENOTDIR) {
        add_if(beside, path_of("%s", given), NULL);
    } else if (mark) {
        for (uint32_t node = 0; node < nodes; node++)
            add_if(beside, path_of("%.*s%u%s", (int)(mark - given), given, node, mark + 1), exists);
    } else {
        return RSCI_FAIL(RSC_ERR_SYSTEM, "cannot read %s: %s", given, strerror(errno));
    }
    if (LOG_COUNT(beside) == 0)
        return RSCI_FAIL(RSC_ERR_ARGUMENT,
                         "found no log of Legion's at %s; --beside takes their directory, or what "
                         "-lg:prof_logfile was given",
                         given);
    return RSC_OK;
}

/* NULL unless we know which process that node was. */
static const struct rsci_node_log *known_node(struct rsci_run *run, uint32_t node)
{
    const struct rsci_node_log *log = rsci_run_node(run, node);
    return log && log->host ? log : NULL;
}

/* The time counts too, since in a container every run may get the same process ids. */
static rsc_status check_run(const struct rsci_legion_own_log *theirs, struct rsci_run *run)
{
    if (theirs->node_count != run->node_count)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "%s is of a run on %s, and this run has %u",
                         theirs->path, rsci_amount_words(theirs->node_count, "node").text,
                         run->node_count);
    const struct rsci_node_log *ours = known_node(run, theirs->node);
    if (!ours)
        return RSC_OK;
    if (theirs->process != ours->process)
        return RSCI_FAIL(RSC_ERR_ARGUMENT,
                         "%s is of another run: its node %u was process %u, and this run's was "
                         "%" PRIu64,
                         theirs->path, theirs->node, theirs->process, ours->process);
    uint64_t apart_ns = RSCI_MAX(theirs->zero_unix_ns, ours->zero_unix_ns) -
                        RSCI_MIN(theirs->zero_unix_ns, ours->zero_unix_ns);
    if (theirs->zero_unix_ns && apart_ns > SAME_START_NS)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "%s is of another run, which began %s %s this one",
                         theirs->path, rsci_duration_words(apart_ns).text,
                         theirs->zero_unix_ns < ours->zero_unix_ns ? "before" : "after");
    return RSC_OK;
}

/* With --force, the export would take their place. */
static rsc_status check_place(const struct rsci_legion_own_log *log, const char *target)
{
    char *file = realpath(log->path, NULL);
    char *directory = realpath(target, NULL);
    bool is_inside = file && directory && strncmp(file, directory, strlen(directory)) == 0 &&
                     file[strlen(directory)] == '/';
    free(directory);
    free(file);
    if (is_inside)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "the export would replace %s; choose another -o",
                         log->path);
    return RSC_OK;
}

static int compare_nodes(const void *first, const void *second)
{
    uint32_t left = ((const struct rsci_legion_own_log *)first)->node;
    uint32_t right = ((const struct rsci_legion_own_log *)second)->node;
    return (left > right) - (left < right);
}

static rsc_status check_together(struct rsci_legion_beside *beside, struct rsci_run *run)
{
    struct rsci_legion_own_log *logs = LOGS(beside);
    qsort(logs, LOG_COUNT(beside), sizeof *logs, compare_nodes);
    bool is_confirmed = false;
    for (size_t i = 0; i < LOG_COUNT(beside); i++) {
        if (i > 0 && logs[i].node == logs[i - 1].node)
            return RSCI_FAIL(RSC_ERR_ARGUMENT, "%s and %s are both of node %u", logs[i - 1].path,
                             logs[i].path, logs[i].node);
        if (logs[i].reader != logs[0].reader)
            return RSCI_FAIL(RSC_ERR_ARGUMENT, "%s and %s have different log versions",
                             logs[0].path, logs[i].path);
        is_confirmed |= known_node(run, logs[i].node) != NULL;
    }
    if (!is_confirmed)
        return RSCI_FAIL(RSC_ERR_ARGUMENT, "no node has both a log of Legion's and one of ours");
    if (LOG_COUNT(beside) < run->node_count)
        rsci_warn("Legion's logs cover %zu of the %u nodes", LOG_COUNT(beside), run->node_count);
    beside->reader = logs[0].reader;
    return RSC_OK;
}

rsc_status rsci_legion_beside_init(struct rsci_legion_beside *beside, const struct rsci_export *job)
{
    struct rsci_run *run = job->scene->sites[0].run;
    *beside = (struct rsci_legion_beside){0};
    RSCI_TRY(find_logs(beside, job->scene->selection->beside, run->node_count));
    for (size_t i = 0; i < LOG_COUNT(beside); i++) {
        RSCI_TRY(rsci_legion_own_log_read(&LOGS(beside)[i]));
        RSCI_TRY(check_run(&LOGS(beside)[i], run));
        RSCI_TRY(check_place(&LOGS(beside)[i], job->output->target));
    }
    return check_together(beside, run);
}

void rsci_legion_beside_fini(struct rsci_legion_beside *beside)
{
    for (size_t i = 0; i < LOG_COUNT(beside); i++)
        free(LOGS(beside)[i].path);
    rsci_buffer_fini(&beside->logs);
}

/* Not a link: Legion's next run writes over its files. */
static rsc_status copy_log(const struct rsci_legion_own_log *log, struct rsci_output *output)
{
    FILE *from = fopen(log->path, "rbe");
    if (!from)
        return RSCI_FAIL(RSC_ERR_SYSTEM, "cannot read %s: %s", log->path, strerror(errno));
    FILE *to = rsci_output_open(output, rsci_words_of("node-%u.legion.gz", log->node).text);
    char block[BUFSIZ];
    while (to && !ferror(to) && !feof(from) && !ferror(from))
        fwrite(block, 1, fread(block, 1, sizeof block, from), to);
    rsc_status status = ferror(from) ? RSC_ERR_SYSTEM : RSC_OK;
    if (status != RSC_OK)
        rsci_warn("cannot read %s: %s", log->path, strerror(errno));
    fclose(from);
    if (to)
        rsci_output_close(output, to);
    return status;
}

rsc_status rsci_legion_beside_copy(const struct rsci_legion_beside *beside,
                                   const struct rsci_export *job)
{
    for (size_t i = 0; i < LOG_COUNT(beside) && !job->output->failed; i++) {
        if (rsci_nodes_hold(&job->scene->selection->nodes, LOGS(beside)[i].node))
            RSCI_TRY(copy_log(&LOGS(beside)[i], job->output));
    }
    return RSC_OK;
}
