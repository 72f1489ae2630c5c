#include "bgwork/cause.h"

RSCI_THREAD_LOCAL struct rsci_doing rsci_doing;
