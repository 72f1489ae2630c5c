#include <stdio.h>

#include "base/status.h"
#include "base/units.h"
#include "profiling/option_lists.h"
#include "tools/commands/command.h"
#include "tools/live/contact.h"
#include "tools/live/memory_log.h"
#include "tools/view/json_values.h"
#include "tools/view/node_words.h"

static const struct rsci_option nodes_option = {"--nodes", "LIST",
                                                "only on these nodes, such as 0,4-7"};
static const struct rsci_option for_option = {"--for", "TIME",
                                              "only for this long, such as 10s or 2min"};

enum {
    SET_FORMAT = 1
};

struct setting {
    struct rsci_directive directive;
    struct rsci_buffer ranges;    /* of struct rsc_node_range; none for all */
    struct rsci_buffer confirmed; /* these two hold uint64_t */
    struct rsci_buffer silent;
    uint32_t nodes; /* of the job */
};

static bool read_levels(const char *list, struct rsci_directive *directive)
{
    enum rsc_level levels[RSCI_DOMAINS];
    for (enum rsc_domain domain = 0; domain < RSCI_DOMAINS; domain++)
        levels[domain] = (enum rsc_level)RSCI_LEVEL_AS_IT_IS;
    if (rsci_levels_parse("set", list, levels) != RSC_OK)
        return false;
    for (enum rsc_domain domain = 0; domain < RSCI_DOMAINS; domain++)
        directive->levels[domain] = (uint8_t)levels[domain];
    return true;
}

static bool read_duration(const char *text, uint64_t *ns)
{
    if (text && (!rsci_quantity_parse(RSCI_TIME, text, RSCI_SECOND, ns) || *ns == 0 ||
                 *ns > RSCI_LONGEST_SET_NS))
        return RSCI_FAIL(false, "--for needs a time of up to 30 days, such as 10s, not '%s'", text);
    return true;
}

static bool read_nodes(const char *list, struct rsci_buffer *ranges)
{
    if (list && rsci_nodes_parse(nodes_option.name, list, ranges) != RSC_OK)
        return false;
    if (RSCI_BUFFER_COUNT(ranges, struct rsc_node_range) > RSCI_MOST_COMMAND_RANGES)
        return RSCI_FAIL(false, "--nodes takes at most %d nodes or ranges",
                         RSCI_MOST_COMMAND_RANGES);
    return true;
}

static void sort_nodes(struct setting *setting, const struct rsci_buffer *chunks)
{
    struct rsci_memory_log log;
    struct rsci_run answer = {0};
    rsci_memory_log_init(&log, rsci_buffer_bytes(chunks));
    bool any = chunks->size > 0 && rsci_run_init(&answer, log.path, NULL) == RSC_OK;
    for (uint32_t node = 0; node < setting->nodes; node++) {
        bool heard = any && rsci_run_node(&answer, node);
        if (rsci_nodes_hold(&setting->ranges, node))
            *(uint64_t *)rsci_array_add(heard ? &setting->confirmed : &setting->silent,
                                        sizeof(uint64_t)) = node;
    }
    rsci_run_fini(&answer);
    rsci_memory_log_fini(&log);
}

static rsc_status apply(struct setting *setting, struct rsci_contact *contact)
{
    struct rsci_buffer chunks = {0};
    rsc_status status = rsci_contact_direct(
        contact, setting->directive, rsci_buffer_bytes(&setting->ranges), &chunks, &setting->nodes);
    if (status == RSC_OK)
        sort_nodes(setting, &chunks);
    else if (status == RSC_ERR_ARGUMENT)
        rsci_warn("--nodes names one that the job lacks; its last is %u", setting->nodes - 1);
    else
        rsci_warn("run %s does not answer: it has ended, is stopped or is another user's, or can "
                  "be reached only on its own hosts",
                  contact->run);
    rsci_buffer_fini(&chunks);
    return status;
}

static json_t *nodes_json(const struct rsci_buffer *nodes)
{
    return rsci_json_numbers(RSCI_BUFFER_ITEMS(nodes, uint64_t),
                             RSCI_BUFFER_COUNT(nodes, uint64_t));
}

static void print_json(const struct setting *setting, const struct rsci_contact *contact)
{
    json_t *run =
        RSCI_JSON({"id", json_string(contact->run)}, {"nodes", json_integer(setting->nodes)});
    rsci_json_print(RSCI_JSON({"format", json_integer(SET_FORMAT)}, {"run", run},
                              {"nodes", nodes_json(&setting->confirmed)},
                              {"silent_nodes", nodes_json(&setting->silent)}),
                    0);
}

static void print_text(const struct setting *setting, const char *levels, bool lacks_nodes)
{
    uint64_t for_ns = setting->directive.for_ns;
    if (setting->confirmed.size > 0)
        printf("Set %s on %s, for %s.\n", levels, rsci_node_list_words(&setting->confirmed).text,
               for_ns ? rsci_duration_words(for_ns).text : "good");
    if (setting->silent.size > 0 && lacks_nodes)
        printf("No answer from %s. This job's nodes pass nothing on, so do the same on each of its "
               "hosts.\n",
               rsci_node_list_words(&setting->silent).text);
    else if (setting->silent.size > 0)
        printf("No answer from %s, where it takes effect on waking%s.\n",
               rsci_node_list_words(&setting->silent).text, for_ns ? " in time" : "");
}

static enum rsci_exit_status carry_out(struct setting *setting,
                                       const struct rsci_arguments *arguments)
{
    struct rsci_contact contact;
    if (!read_levels(arguments->operand, &setting->directive) ||
        !read_duration(rsci_argument(arguments, &for_option), &setting->directive.for_ns) ||
        !read_nodes(rsci_argument(arguments, &nodes_option), &setting->ranges))
        return RSCI_BAD_USAGE;
    rsc_status status = rsci_contact_init(&contact, arguments->paths[0], arguments->runs[0]);
    if (status == RSC_OK)
        status = apply(setting, &contact);
    if (status != RSC_OK)
        return rsci_exit_status_of(status);
    if (arguments->as_json)
        print_json(setting, &contact);
    else
        print_text(setting, arguments->operand, contact.lacks_nodes);
    return setting->confirmed.size > 0 ? RSCI_DONE : RSCI_NOTHING_USABLE;
}

static enum rsci_exit_status set(const struct rsci_arguments *arguments)
{
    struct setting setting = {.directive.errand = RSCI_ERRAND_SET};
    enum rsci_exit_status status = carry_out(&setting, arguments);
    rsci_buffer_fini(&setting.ranges);
    rsci_buffer_fini(&setting.confirmed);
    rsci_buffer_fini(&setting.silent);
    return status;
}

const struct rsci_command rsci_set_command = {
    "set",
    "change a running job's levels: LEVEL or DOMAIN=LEVEL,...",
    {.runs = 1, .operand = "LEVELS", .options = {&nodes_option, &for_option}},
    set,
};
