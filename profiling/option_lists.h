/* Lists of levels, nodes and sinks, as the -prof flags and `rscope set` take them. A mistake is
 * told under the name `flag`. */
#ifndef PROFILING_OPTION_LISTS_H
#define PROFILING_OPTION_LISTS_H

#include "base/buffer.h"
#include "profiling/record/domain.h"
#include "profiling/sink/sinks.h"

/* Changes only the domains that the list names. */
RSC_CHECKED rsc_status rsci_levels_parse(const char *flag, const char *list,
                                         enum rsc_level result[RSCI_DOMAINS]);
bool rsci_is_level_name(const char *word);
const char *rsci_level_flag_name(enum rsc_level level);
const char *rsci_domain_flag_name(enum rsc_domain domain);

/* Replaces `ranges` with some of struct rsc_node_range; with none for all. */
RSC_CHECKED rsc_status rsci_nodes_parse(const char *flag, const char *list,
                                        struct rsci_buffer *ranges);
bool rsci_nodes_hold(const struct rsci_buffer *ranges, uint32_t node);

/* Replaces the choice. */
RSC_CHECKED rsc_status rsci_sinks_parse(const char *flag, const char *list,
                                        struct rsci_sink_choice *choice);

#endif
