/* Keeps the last word on each episode of congestion. */
#ifndef TOOLS_EXPORT_MODEL_EPISODES_H
#define TOOLS_EXPORT_MODEL_EPISODES_H

#include "tools/export/model/reading.h"

void rsci_episodes_begin(struct rsci_reading *reading);
/* As it is in the log. */
void rsci_episodes_add(struct rsci_reading *reading, const struct rsci_episode_record *record);
void rsci_episodes_end(struct rsci_reading *reading);

#endif
