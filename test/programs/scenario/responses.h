/* Collects profiling responses under the tag that their requests carried. A second response with
 * one tag fails the scenario. */
#ifndef TEST_PROGRAMS_SCENARIO_RESPONSES_H
#define TEST_PROGRAMS_SCENARIO_RESPONSES_H

#include "test/programs/scenario/scenario.h"

#define CHOSEN_TAGS 256 /* the tags that a scenario may pick for itself */

/* The request, with its response addressed to `node`. */
struct rsc_request addressed(struct rsc_request request, uint32_t node, uint32_t tag);

/* The bytes last until the process ends. After the shutdown it fails instead of blocking. */
struct rsc_bytes await_response(uint32_t tag);
bool has_response(uint32_t tag);

/* Asks, and waits for the response. */
struct rsc_bytes ask(struct rsc_request request);

struct rsc_response_info info_of(struct rsc_bytes response);
uint32_t rows_of(struct rsc_bytes response, uint32_t measurement);
#define READ_ROW(response, measurement, index, row) \
    OK(rsc_response_get(response, measurement, index, &(row), sizeof(row)))

/* How far any two nodes' job times may be apart. */
int64_t clock_slack_ns(void);

#endif
