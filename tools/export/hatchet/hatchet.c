/* Caliper's json-split, which Hatchet reads with no other program: a row for each region and rank.
 */
#include "base/status.h"
#include "tools/export/regions/profile.h"
#include "tools/view/metadata.h"

#define VALUE ",{\"is_value\":true}"

/* Hatchet warns that "Node order" is missing. But with it, the union of two runs whose regions
 * differ has some of them twice. */
static const char header[] =
    "{\"columns\":[\"path\",\"mpi.rank\",\"time\",\"time (inc)\",\"count\",\"bytes\"],\n"
    "\"column_metadata\":[{\"is_value\":false}" VALUE VALUE VALUE VALUE VALUE "],\n"
    "\"data\":[";

static const char *const own_keys[] = {"columns",      "column_metadata", "data", "nodes",
                                       "node_of_rank", "profile",         NULL};

struct writer {
    FILE *file;
    size_t rank;
    size_t rows;
};

static void write_json(FILE *file, json_t *value)
{
    json_dumpf(value, file, JSON_ENCODE_ANY | JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(value);
}

static void write_rows(void *context, struct rsci_profile *profile, const struct rsci_gains *node)
{
    (void)node;
    struct writer *writer = context;
    for (size_t i = 0; i < rsci_region_tree_present_count(&profile->tree); i++) {
        const struct rsci_branch *branch = rsci_region_tree_present(&profile->tree, i);
        const struct rsci_amounts *amounts = &branch->node.amounts;
        fprintf(writer->file, "%s\n[%zu,%zu,%.9f,%.9f,%.0f,%.0f]", writer->rows++ ? "," : "",
                branch->index, writer->rank, branch->node.own_ns / RSCI_SECOND,
                amounts->ns / RSCI_SECOND, amounts->count, amounts->bytes);
    }
    writer->rank++;
}

static void write_branches(FILE *file, const struct rsci_table *branches)
{
    fputs("],\n\"nodes\":[", file);
    for (size_t i = 0; i < branches->count; i++) {
        const struct rsci_branch *branch = rsci_table_at(branches, i);
        json_t *node =
            RSCI_JSON({"label", rsci_json_text(branch->name)}, {"column", json_string("path")});
        if (branch->parent)
            json_object_set_new(node, "parent", rsci_json_number(branch->parent->index));
        fputs(i ? ",\n" : "\n", file);
        write_json(file, node);
    }
    fputc(']', file);
}

/* Hatchet invents a rank of zeros for each number that is skipped, so ranks count the sites. */
static void write_nodes_of_ranks(FILE *file, const struct rsci_scene *scene)
{
    fputs(",\n\"node_of_rank\":[", file);
    for (size_t i = 0; i < scene->site_count; i++)
        fprintf(file, "%s%" PRIu32, i ? "," : "", scene->sites[i].node);
    fputc(']', file);
    if (scene->sites[scene->site_count - 1].node >= scene->site_count)
        rsci_warn("Hatchet needs ranks from 0 without gaps; node_of_rank, in the metadata, has "
                  "each one's node");
}

static void write_facts(FILE *file, const struct rsci_profile *profile)
{
    struct rsci_facts facts;
    rsci_profile_facts(profile, (struct rsci_key_rules){NULL, own_keys}, &facts);
    for (size_t i = 0; i < facts.count; i++) {
        fputs(",\n", file);
        write_json(file, rsci_json_text(facts.list[i].name));
        fputc(':', file);
        write_json(file, rsci_fact_json(&facts.list[i]));
    }
    rsci_facts_fini(&facts);
}

static rsc_status write_hatchet(const struct rsci_export *job)
{
    struct writer writer = {.file = rsci_output_open(job->output, NULL)};
    if (!writer.file)
        return RSC_ERR_SYSTEM;
    fputs(header, writer.file);
    struct rsci_profile profile;
    rsci_profile_read(&profile, job, NULL, write_rows, &writer);
    write_branches(writer.file, &profile.tree.branches);
    write_nodes_of_ranks(writer.file, job->scene);
    write_facts(writer.file, &profile);
    fputs("}\n", writer.file);
    rsci_profile_fini(&profile);
    rsci_output_close(job->output, writer.file);
    return RSC_OK;
}

const struct rsci_format rsci_hatchet_format = {
    .name = "hatchet",
    .suffix = ".json",
    .open_with = "In Python, give hatchet.GraphFrame.from_caliper() the path",
    .write = write_hatchet,
};
