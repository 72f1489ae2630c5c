/* Logs of records with random fields. The values are few, so that they meet and clash. */
#ifndef TEST_MODEL_RANDOM_LOGS_H
#define TEST_MODEL_RANDOM_LOGS_H

#include "test/interop/forge/runs.h"

/* Most times lie below this. With every fourth seed, some fields hold any number at all. */
#define RANDOM_TIMES 200

/* Two nodes of that run, in FORGED_LOGS. */
void forge_random(uint64_t run, uint64_t seed);

#endif
