#include "tools/export/tau/file.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "tools/export/regions/layout.h"

#define ROOT ".TAU application"

/* Each means something to a reader, and what takes its place is as long. */
static const struct {
    const char *mark;
    const char *instead;
} marks[] = {{"=>", "->"}, {"\"", "'"}, {"/", "|"}, {" C ", "_C_"}, {"[{", "({"}, {"[@]", "(@)"}};

void rsci_tau_spell(char *name)
{
    rsci_text_make_printable(name);
    for (size_t i = 0; i < RSCI_COUNT_OF(marks); i++) {
        for (char *found = name; (found = strstr(found, marks[i].mark));)
            memcpy(found, marks[i].instead, strlen(marks[i].mark));
    }
    char *last = name + strlen(name) - 1;
    if (*name == ' ')
        *name = '_';
    if (*last == ' ')
        *last = '_';
}

/* ---- Metadata ---- */

/* Hatchet takes the last " #" for the end of the columns' names. XML has no U+FFFE or U+FFFF. */
static void write_xml_text(FILE *file, const char *text)
{
    for (const char *at = text; *at; at++) {
        if (strchr("<>&#\n\r\t", *at)) {
            fprintf(file, "&#%d;", *at);
        } else if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0) {
            fputc('?', file);
            at += 2;
        } else {
            fputc((unsigned char)*at < ' ' ? '?' : *at, file);
        }
    }
}

static void write_attribute(FILE *file, const char *name, const char *value)
{
    fputs("<attribute><name>", file);
    write_xml_text(file, name);
    fputs("</name><value>", file);
    write_xml_text(file, value);
    fputs("</value></attribute>", file);
}

static void write_header(FILE *file, size_t lines, const struct rsci_facts *metadata)
{
    fprintf(file, "%zu templated_functions_MULTI_TIME\n", lines);
    fputs("# Name Calls Subrs Excl Incl ProfileCalls # <metadata>", file);
    write_attribute(file, "Metric Name", "TIME");
    for (size_t i = 0; i < metadata->count; i++)
        write_attribute(file, metadata->list[i].name, metadata->list[i].text);
    fputs("</metadata>\n", file);
}

/* ---- Functions ---- */

struct function {
    const char *name;
    double calls;
    double subcalls;
    double own_ns;
    double ns;
};

/* ParaProf leaves out a function that was never called. */
static struct function function_of(const struct rsci_branch *branch)
{
    const struct rsci_branch_on_node *node = &branch->node;
    return (struct function){branch->name, fmax(node->amounts.count, 1), node->children_count,
                             node->own_ns, node->amounts.ns};
}

static bool is_inside_its_name(const struct rsci_branch *branch)
{
    for (const struct rsci_branch *outer = branch->parent; outer; outer = outer->parent) {
        if (outer->name == branch->name)
            return true;
    }
    return false;
}

static void add_to_flat(struct rsci_table *flat, const struct rsci_branch *branch)
{
    struct function *sum = rsci_table_row(flat, RSCI_KEY((uintptr_t)branch->name), sizeof *sum);
    struct function part = function_of(branch);
    if (sum)
        *sum = (struct function){part.name, sum->calls + part.calls, sum->subcalls + part.subcalls,
                                 sum->own_ns + part.own_ns,
                                 sum->ns + (is_inside_its_name(branch) ? 0 : part.ns)};
}

static void write_figures(FILE *file, struct function function, int decimals, const char *groups)
{
    fprintf(file, "\" %.0f %.0f %.*f %.*f 0 GROUP=\"%s\"\n", function.calls, function.subcalls,
            decimals, function.own_ns / RSCI_US, decimals, function.ns / RSCI_US, groups);
}

static void write_path(FILE *file, const struct rsci_branch *branch, struct function function)
{
    const char *names[RSCI_DEEPEST_BRANCH];
    size_t depth = 0;
    for (const struct rsci_branch *outer = branch; outer; outer = outer->parent)
        names[depth++] = outer->name;
    fputs("\"" ROOT, file);
    while (depth > 0)
        fprintf(file, " => %s", names[--depth]);
    write_figures(file, function, 3, "TAU_USER|TAU_CALLPATH");
}

static void write_functions(const struct rsci_tau_file *contents, FILE *file)
{
    const struct rsci_region_tree *tree = contents->tree;
    struct rsci_table flat = RSCI_TABLE("functions", tree->branches.allowance.damage);
    struct function root = {ROOT, .calls = 1};
    size_t others = RSCI_BUFFER_COUNT(&contents->others, void *);
    size_t paths = others;
    for (size_t i = 0; i < rsci_region_tree_present_count(tree); i++) {
        const struct rsci_branch *branch = rsci_region_tree_present(tree, i);
        if (rsci_branch_is_traffic(branch))
            continue;
        paths++;
        add_to_flat(&flat, branch);
        root.subcalls += !branch->parent;
        root.ns += branch->parent ? 0 : branch->node.amounts.ns;
    }
    write_header(file, 1 + flat.count + paths, &contents->metadata);
    fputs("\"" ROOT, file);
    write_figures(file, root, 0, "TAU_DEFAULT"); /* Hatchet takes no fraction here */
    for (size_t i = 0; i < flat.count; i++) {
        const struct function *function = rsci_table_at(&flat, i);
        fprintf(file, "\"%s", function->name);
        write_figures(file, *function, 3, "TAU_USER");
    }
    for (size_t i = 0; i < rsci_region_tree_present_count(tree); i++) {
        const struct rsci_branch *branch = rsci_region_tree_present(tree, i);
        if (!rsci_branch_is_traffic(branch))
            write_path(file, branch, function_of(branch));
    }
    for (size_t i = 0; i < others; i++)
        write_path(file, RSCI_BUFFER_ITEMS(&contents->others, const struct rsci_branch *)[i],
                   (struct function){0});
    rsci_table_fini(&flat);
}

void rsci_tau_file_write(const struct rsci_tau_file *contents, FILE *file)
{
    write_functions(contents, file);
    const struct rsci_tau_event *events =
        RSCI_BUFFER_ITEMS(&contents->events, struct rsci_tau_event);
    size_t count = RSCI_BUFFER_COUNT(&contents->events, struct rsci_tau_event);
    fprintf(file, "0 aggregates\n%zu userevents\n# eventname numevents max min mean sumsqr\n",
            count);
    for (size_t i = 0; i < count; i++) {
        double value = events[i].value;
        fprintf(file, "\"%s: %s\" 1 %.0f %.0f %.0f %.0f\n", events[i].group, events[i].name, value,
                value, value, value * value);
    }
}
