#include "profiling/option_lists.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/status.h"
#include "base/text.h"
#include "base/units.h"
#include "profiling/sink/nvtx.h"

struct choice {
    const char *name;
    int value;
};

struct choices {
    const char *what;
    const char *listed;
    struct choice choices[RSCI_LEVELS];
};

static const struct choices levels = {"level",
                                      "off, summary, binned, sampled, trace",
                                      {{"off", RSC_LEVEL_OFF},
                                       {"summary", RSC_LEVEL_SUMMARY},
                                       {"binned", RSC_LEVEL_BINNED},
                                       {"sampled", RSC_LEVEL_SAMPLED},
                                       {"trace", RSC_LEVEL_TRACE}}};

static const struct choices domains = {"domain",
                                       "ops, bgwork, network, barrier",
                                       {{"ops", RSC_DOMAIN_OPS},
                                        {"bgwork", RSC_DOMAIN_BGWORK},
                                        {"network", RSC_DOMAIN_NETWORK},
                                        {"barrier", RSC_DOMAIN_BARRIER}}};

enum {
    LOG,
    TEXT,
    NVTX
};

static const struct choices sinks = {
    "sink", "log, text, nvtx", {{"log", LOG}, {"text", TEXT}, {"nvtx", NVTX}}};

static const struct choice *nearest(const struct choices *among, const char *word)
{
    const struct choice *best = among->choices;
    for (size_t i = 0; i < RSCI_COUNT_OF(among->choices) && among->choices[i].name; i++) {
        const struct choice *choice = &among->choices[i];
        if (strcasecmp(word, choice->name) == 0)
            return choice;
        if (rsci_text_distance(word, choice->name) < rsci_text_distance(word, best->name))
            best = choice;
    }
    return best;
}

static rsc_status choose(const char *flag, const struct choices *among, const char *word,
                         int *value)
{
    const struct choice *best = nearest(among, word);
    if (strcasecmp(word, best->name) != 0)
        return RSCI_FAIL(RSC_ERR_FLAG, "%s: '%s' is no %s; the nearest is %s (of %s)", flag, word,
                         among->what, best->name, among->listed);
    *value = best->value;
    return RSC_OK;
}

typedef rsc_status (*item_parser)(const char *flag, void *result, char *item);

static rsc_status parse_list(const char *flag, void *result, const char *list, item_parser parse)
{
    char *copy = strdup(list);
    rsc_status status = copy ? RSC_OK : RSC_ERR_NO_MEMORY;
    for (char *rest = copy; rest && status == RSC_OK;) {
        char *item = strsep(&rest, ",");
        status = parse(flag, result, item + strspn(item, " "));
    }
    free(copy);
    return status;
}

/* LEVEL or DOMAIN=LEVEL */
static rsc_status parse_level(const char *flag, void *result, char *item)
{
    int only = -1;
    int level = 0;
    if (strchr(item, '='))
        RSCI_TRY(choose(flag, &domains, strsep(&item, "="), &only));
    RSCI_TRY(choose(flag, &levels, item, &level));
    for (int domain = 0; domain < RSCI_DOMAINS; domain++) {
        if (only < 0 || only == domain)
            ((enum rsc_level *)result)[domain] = (enum rsc_level)level;
    }
    return RSC_OK;
}

rsc_status rsci_levels_parse(const char *flag, const char *list,
                             enum rsc_level result[RSCI_DOMAINS])
{
    return parse_list(flag, result, list, parse_level);
}

bool rsci_is_level_name(const char *word)
{
    return strcasecmp(word, nearest(&levels, word)->name) == 0;
}

const char *rsci_level_flag_name(enum rsc_level level)
{
    return levels.choices[level / RSCI_LEVEL_STEP].name;
}

const char *rsci_domain_flag_name(enum rsc_domain domain)
{
    return domains.choices[domain].name;
}

/* NODE or FIRST-LAST */
static rsc_status parse_node_range(const char *flag, void *result, char *item)
{
    const char *first = strsep(&item, "-");
    uint64_t range[2];
    if (!rsci_quantity_parse(RSCI_PLAIN, first, 1, &range[0]) ||
        !rsci_quantity_parse(RSCI_PLAIN, item ? item : first, 1, &range[1]) || range[0] > range[1])
        return RSCI_FAIL(RSC_ERR_FLAG, "%s takes nodes such as 0,4-7, or all; not '%s%s%s'", flag,
                         first, item ? "-" : "", item ? item : "");
    struct rsci_buffer *ranges = result;
    struct rsc_node_range nodes = {range[0], RSCI_MIN(range[1] - range[0], RSC_MAX_NODES) + 1};
    rsci_buffer_append(ranges, &nodes, sizeof nodes);
    return ranges->failed ? RSC_ERR_NO_MEMORY : RSC_OK;
}

rsc_status rsci_nodes_parse(const char *flag, const char *list, struct rsci_buffer *ranges)
{
    rsci_buffer_clear(ranges);
    return strcasecmp(list, "all") == 0 ? RSC_OK : parse_list(flag, ranges, list, parse_node_range);
}

bool rsci_nodes_hold(const struct rsci_buffer *ranges, uint32_t node)
{
    const struct rsc_node_range *range = RSCI_BUFFER_ITEMS(ranges, struct rsc_node_range);
    for (size_t i = 0; i < RSCI_BUFFER_COUNT(ranges, struct rsc_node_range); i++) {
        if (node >= range[i].first && node - range[i].first < range[i].count)
            return true;
    }
    return ranges->size == 0;
}

/* SINK or text=FILE */
static rsc_status parse_sink(const char *flag, void *result, char *item)
{
    struct rsci_sink_choice *choice = result;
    const char *name = strsep(&item, "=");
    int sink = 0;
    if (strcasecmp(name, "usdt") == 0)
        return RSCI_FAIL(RSC_ERR_FLAG, "%s: the USDT probes are always on, and need no flag", flag);
    RSCI_TRY(choose(flag, &sinks, name, &sink));
    if (item && sink != TEXT)
        return RSCI_FAIL(RSC_ERR_FLAG, "%s: only text takes a file, and %s does not", flag, name);
    if (item && (!*item || strlen(item) >= sizeof choice->text_path))
        return RSCI_FAIL(RSC_ERR_FLAG, "%s: text= takes a path of 1 to %d bytes", flag,
                         PATH_MAX - 1);
    if (sink == TEXT && choice->text)
        return RSCI_FAIL(RSC_ERR_FLAG, "%s: the text can go to one place only", flag);
    if (sink == NVTX && !rsci_nvtx)
        return RSCI_FAIL(RSC_ERR_FLAG,
                         "%s: this librscope was built without NVTX; build it again with CUDA_HOME "
                         "set, or with NVTX_INCLUDE as the directory that holds nvtx3/",
                         flag);
    if (item)
        memcpy(choice->text_path, item, strlen(item) + 1);
    choice->log |= sink == LOG;
    choice->text |= sink == TEXT;
    choice->nvtx |= sink == NVTX;
    return RSC_OK;
}

rsc_status rsci_sinks_parse(const char *flag, const char *list, struct rsci_sink_choice *choice)
{
    *choice = (struct rsci_sink_choice){0};
    return parse_list(flag, choice, list, parse_sink);
}
