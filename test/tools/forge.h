/* Writes logs with the real encoder, and runs the real command on them. */
#ifndef TEST_TOOLS_FORGE_H
#define TEST_TOOLS_FORGE_H

#include <jansson.h>
#include <rscope/host.h>
#include <string.h>

#include "profiling/log/batch.h"
#include "test/support/command.h"
#include "test/support/scratch.h"
#include "test/support/suite.h"

#define FORGED_RUN 0xabc1230000000001U
#define FORGED_LOGS "logs"

struct forge {
    struct rsci_chunk_header header; /* of the next chunk */
    struct rsci_batch batch;
    struct rsci_buffer file;
};

#define FORGE(forge, NAME, name, ...) \
    rsci_batch_add(&(forge)->batch, RSCI_RECORD_##NAME, &(struct rsci_##name##_record){__VA_ARGS__})
#define FORGED_LIST(...) \
    ((const uint64_t[]){sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), __VA_ARGS__})

/* Starts a log with a chunk that holds its run record. A run with a larger id is newer. */
struct forge forge_begin(uint64_t run, uint32_t node, uint32_t nodes, enum rsc_level level);
/* Seals the records so far as a chunk, or makes a chunk of a body that the test encoded. */
void forge_chunk(struct forge *forge);
void forge_body(struct forge *forge, struct rsc_bytes body);
/* Adds the final audit. The caller owns the file's bytes. */
struct rsci_buffer forge_finish(struct forge *forge, int64_t time);
/* The same, and writes it as FORGED_LOGS/RUN-NODE.rslog. */
void forge_save(struct forge *forge, int64_t time);
/* Writes FORGED_LOGS/name. */
void forge_file(const char *name, const void *data, size_t size);

#define RSCOPE(...) RUN(built_path("bin/rscope"), __VA_ARGS__)

/* What `rscope report PATH --json` printed. It and its parts last until the next call. */
json_t *forged_report(const char *path);
/* Fails the test unless the value at a path such as "network.kinds.0.name" is `expected`, which is
 * JSON with ' for ". */
void assert_json_at(json_t *root, const char *path, const char *expected);
json_t *json_at(json_t *root, const char *path);

/* The text of a report, with each run of spaces and line ends as one space, and only after checking
 * that it fits one screen. Lasts until the next call. */
const char *forged_screen(const char *path);

/* The same two for any command that prints one object, or one screen. */
json_t *forged_json(const char *name, const char *path);
const char *forged_page(const char *name, const char *path);

#endif
