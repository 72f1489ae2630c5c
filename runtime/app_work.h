/* The application's own work items. */
#ifndef RUNTIME_APP_WORK_H
#define RUNTIME_APP_WORK_H

#include "base/list.h"

void rsci_app_work_free_all(struct rsci_list *items);

#endif
