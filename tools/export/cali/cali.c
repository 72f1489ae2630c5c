/* Caliper's own format, laid out as its `spot` configuration does: one row for each region, reduced
 * over ranks; a time series; and the metadata as Adiak types it. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/export/cali/stream.h"
#include "tools/export/regions/profile.h"
#include "tools/view/words.h"

enum metric {
    MEAN,
    LEAST,
    MOST,
    TOTAL,
    OWN_TIME,
    TIME,
    COUNT,
    BYTES,
    RANKS,
    METRICS
};

#define INCLUSIVE "#inclusive#sum#time.duration"
#define METRIC (RSCI_CALI_AS_VALUE | RSCI_CALI_NO_EVENTS | RSCI_CALI_AGGREGATABLE)

/* SPOT looks for the first four, and Hatchet and Thicket for the next two. */
static const struct rsci_cali_attribute metrics[METRICS] = {
    [MEAN] = {"avg" INCLUSIVE, RSCI_CALI_DOUBLE, METRIC, "Avg time/rank", .unit = "sec"},
    [LEAST] = {"min" INCLUSIVE, RSCI_CALI_DOUBLE, METRIC, "Min time/rank", .unit = "sec"},
    [MOST] = {"max" INCLUSIVE, RSCI_CALI_DOUBLE, METRIC, "Max time/rank", .unit = "sec"},
    [TOTAL] = {"sum" INCLUSIVE, RSCI_CALI_DOUBLE, METRIC, "Total time", .unit = "sec"},
    [OWN_TIME] = {"sum#own.time", RSCI_CALI_DOUBLE, METRIC, "time", .unit = "sec"},
    [TIME] = {"sum#time", RSCI_CALI_DOUBLE, METRIC, "time (inc)", .unit = "sec"},
    [COUNT] = {"sum#count", RSCI_CALI_UINT, METRIC, .alias = "count"},
    [BYTES] = {"sum#bytes", RSCI_CALI_UINT, METRIC, .alias = "bytes"},
    [RANKS] = {"sum#ranks", RSCI_CALI_UINT, METRIC, .alias = "ranks"},
};

static const char *const own_keys[] = {"cali.*", "spot.*", "attribute.*", "adiak.*",  "avg#*",
                                       "min#*",  "max#*",  "sum#*",       "series#*", "region",
                                       "path",   "block",  "timeseries",  "profile",  NULL};

struct writer {
    struct rsci_cali_stream stream;
    const struct rsci_profile *profile;
    uint64_t channel;
    uint64_t globals; /* the last of their chain */
};

/* SPOT splits a path at slashes, and puts the names into its cache's JSON unescaped. */
static void spell_region(char *name)
{
    rsci_text_make_printable(name);
    for (char *mark = name; (mark = strpbrk(mark, "/\\\""));)
        *mark = *mark == '"' ? '\'' : '|';
}

static void add_global(struct writer *writer, struct rsci_cali_attribute attribute,
                       const char *value)
{
    attribute.properties = RSCI_CALI_GLOBAL;
    uint64_t id = rsci_cali_attribute(&writer->stream, attribute);
    writer->globals = rsci_cali_node(&writer->stream, id, value, writer->globals);
}

/* SPOT takes only the metrics that a global lists. */
static void declare_metrics(struct writer *writer, const char *global,
                            const struct rsci_cali_attribute *attributes, size_t count,
                            struct rsci_cali_value *values)
{
    char list[512] = "";
    for (size_t i = 0; i < count; i++) {
        values[i].attribute = rsci_cali_attribute(&writer->stream, attributes[i]);
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", used ? "," : "", attributes[i].name);
    }
    add_global(writer, (struct rsci_cali_attribute){global, .type = RSCI_CALI_STRING}, list);
}

static void measure(const struct rsci_branch *branch, size_t ranks, struct rsci_cali_value *values)
{
    values[TOTAL].number = values[TIME].number = branch->sum.ns / RSCI_SECOND;
    values[MEAN].number = values[TOTAL].number / (double)ranks;
    values[LEAST].number = branch->nodes == ranks ? branch->least_ns / RSCI_SECOND : 0;
    values[MOST].number = branch->most_ns / RSCI_SECOND;
    values[OWN_TIME].number = branch->own_ns_sum / RSCI_SECOND;
    values[COUNT].number = branch->sum.count;
    values[BYTES].number = branch->sum.bytes;
    values[RANKS].number = (double)branch->nodes;
}

static void write_regions(struct writer *writer)
{
    struct rsci_cali_stream *stream = &writer->stream;
    struct rsci_cali_value values[METRICS];
    declare_metrics(writer, "spot.metrics", metrics, METRICS, values);
    uint64_t region = rsci_cali_attribute(
        stream, (struct rsci_cali_attribute){"region", RSCI_CALI_STRING,
                                             .properties = RSCI_CALI_NESTED | RSCI_CALI_OF_THREAD});
    uint64_t channel = rsci_cali_node(stream, writer->channel, "regionprofile", 0);
    uint64_t first = stream->next_id;
    const struct rsci_table *branches = &writer->profile->tree.branches;
    for (size_t i = 0; i < branches->count; i++) {
        const struct rsci_branch *branch = rsci_table_at(branches, i);
        uint64_t node = rsci_cali_node(stream, region, branch->name,
                                       branch->parent ? first + branch->parent->index : 0);
        measure(branch, writer->profile->job->scene->site_count, values);
        rsci_cali_row(stream, channel, node, values, METRICS);
    }
}

static void write_series(struct writer *writer)
{
    enum {
        BLOCK,
        START,
        LENGTH,
        FIRST_RATE,
        MOST_COLUMNS = FIRST_RATE + RSCI_RATES_END
    };
    struct rsci_cali_attribute columns[MOST_COLUMNS] = {
        [BLOCK] = {"block", RSCI_CALI_INT, .properties = RSCI_CALI_AS_VALUE},
        [START] = {"series#start", RSCI_CALI_DOUBLE, METRIC, "Start", .unit = "sec"},
        [LENGTH] = {"series#length", RSCI_CALI_DOUBLE, METRIC, "Length", .unit = "sec"},
    };
    const struct rsci_trends *trends = &writer->profile->trends;
    enum rsci_rate rates[MOST_COLUMNS];
    struct rsci_words names[MOST_COLUMNS];
    size_t count = FIRST_RATE;
    for (enum rsci_rate rate = 0; rate < RSCI_RATES_END; rate++) {
        if (!rsci_trends_has(trends, rate))
            continue;
        rates[count] = rate;
        names[count] = rsci_words_of("series#%s", rsci_rates[rate].key);
        columns[count] = (struct rsci_cali_attribute){names[count].text, RSCI_CALI_DOUBLE, METRIC,
                                                      .alias = rsci_rates[rate].label};
        count++;
    }
    if (count == FIRST_RATE)
        return;

    struct rsci_cali_value values[MOST_COLUMNS];
    values[BLOCK].attribute = rsci_cali_attribute(&writer->stream, columns[BLOCK]);
    declare_metrics(writer, "spot.timeseries.metrics", &columns[START], count - START,
                    &values[START]);
    uint64_t channel = rsci_cali_node(&writer->stream, writer->channel, "timeseries", 0);
    int64_t origin = writer->profile->job->scene->origin;
    for (size_t slot = 0; slot < trends->axis.slots; slot++) {
        values[BLOCK].number = (double)slot;
        values[START].number = (double)(origin + rsci_axis_edge(&trends->axis, slot)) / RSCI_SECOND;
        values[LENGTH].number = rsci_axis_width(&trends->axis, slot) / RSCI_SECOND;
        for (size_t i = FIRST_RATE; i < count; i++)
            values[i].number = rsci_trends_at(trends, rates[i], slot);
        rsci_cali_row(&writer->stream, channel, 0, values, count);
    }
}

static void write_fact(struct writer *writer, const struct rsci_fact *fact)
{
    static const struct rsci_cali_attribute types[] = {
        [RSCI_FACT_INTEGER] = {.type = RSCI_CALI_INT, .adiak_type = "long"},
        [RSCI_FACT_REAL] = {.type = RSCI_CALI_DOUBLE, .adiak_type = "double"},
        [RSCI_FACT_DATE] = {.type = RSCI_CALI_UINT, .adiak_type = "date"},
        [RSCI_FACT_TEXT] = {.type = RSCI_CALI_STRING, .adiak_type = "string"},
        [RSCI_FACT_PATH] = {.type = RSCI_CALI_STRING, .adiak_type = "path"},
        [RSCI_FACT_LIST] = {.type = RSCI_CALI_STRING, .adiak_type = "set of string"},
    };
    struct rsci_cali_attribute attribute = types[fact->type];
    attribute.name = fact->name;
    char *list = NULL;
    if (fact->type == RSCI_FACT_LIST && asprintf(&list, "[%s]", fact->text) < 0)
        rsci_out_of_memory();
    add_global(writer, attribute, list ? list : fact->text);
    free(list);
}

/* Not spot.channels: with it, SPOT's back end overlooks the time series. */
static void write_globals(struct writer *writer)
{
    add_global(writer, (struct rsci_cali_attribute){"spot.format.version", .type = RSCI_CALI_INT},
               "2");
    struct rsci_facts facts;
    rsci_profile_facts(writer->profile, (struct rsci_key_rules){rsci_cali_spell, own_keys}, &facts);
    for (size_t i = 0; i < facts.count; i++)
        write_fact(writer, &facts.list[i]);
    rsci_facts_fini(&facts);
    rsci_cali_globals(&writer->stream, writer->globals);
}

static rsc_status write_cali(const struct rsci_export *job)
{
    FILE *file = rsci_output_open(job->output, NULL);
    if (!file)
        return RSC_ERR_SYSTEM;
    struct rsci_profile profile;
    rsci_profile_read(&profile, job, spell_region, NULL, NULL);
    struct writer writer = {.profile = &profile};
    rsci_cali_begin(&writer.stream, file);
    writer.channel = rsci_cali_attribute(
        &writer.stream, (struct rsci_cali_attribute){"spot.channel", RSCI_CALI_STRING,
                                                     .properties = RSCI_CALI_NO_EVENTS});
    write_regions(&writer);
    write_series(&writer);
    write_globals(&writer);
    rsci_profile_fini(&profile);
    rsci_output_close(job->output, file);
    return RSC_OK;
}

const struct rsci_format rsci_cali_format = {
    .name = "cali",
    .suffix = ".cali",
    .has_series = true,
    .open_with = "Point SPOT or Thicket at the directory that holds",
    .write = write_cali,
};
