#include "test/tools/forge.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    SCREEN_LINES = 56,
    SCREEN_COLUMNS = 100
};

struct forge forge_begin(uint64_t run, uint32_t node, uint32_t nodes, enum rsc_level level)
{
    struct forge forge = {.header = {.run_id = run, .node = node}};
    FORGE(&forge, RUN, run, .nodes = nodes, .started_unix_ns = run >> 4, .program = "solver",
          .command = "solver -prof", .host = node % 2 ? "odd" : "even", .version = RSC_VERSION,
          .interval_ns = 100 * RSCI_MS, .ops_level = level, .bgwork_level = level,
          .network_level = level, .barrier_level = level);
    forge_chunk(&forge);
    return forge;
}

void forge_body(struct forge *forge, struct rsc_bytes body)
{
    static struct rsci_chunk_packer packer;
    struct rsci_buffer chunk = {0};
    ck_assert_ok(rsci_chunk_pack(&packer, forge->header, body, &chunk));
    rsci_buffer_append(&forge->file, chunk.data, chunk.size);
    rsci_buffer_fini(&chunk);
    forge->header.sequence++;
}

void forge_chunk(struct forge *forge)
{
    struct rsci_buffer body = {0};
    ck_assert_ok(rsci_batch_seal(&forge->batch, &forge->header, &body));
    forge_body(forge, rsci_buffer_bytes(&body));
    rsci_buffer_fini(&body);
}

struct rsci_buffer forge_finish(struct forge *forge, int64_t time)
{
    FORGE(forge, AUDIT, audit, .time = time, .requests = 2, .responses = 2, .own_cpu_ns = RSCI_MS,
          .final = 1);
    forge_chunk(forge);
    rsci_batch_fini(&forge->batch);
    return forge->file;
}

void forge_save(struct forge *forge, int64_t time)
{
    char name[64];
    snprintf(name, sizeof name, "%016" PRIx64 "-%" PRIu32 RSCI_LOG_SUFFIX, forge->header.run_id,
             forge->header.node);
    struct rsci_buffer file = forge_finish(forge, time);
    forge_file(name, file.data, file.size);
    rsci_buffer_fini(&file);
}

void forge_file(const char *name, const void *data, size_t size)
{
    char path[256];
    snprintf(path, sizeof path, FORGED_LOGS "/%s", name);
    mkdir(FORGED_LOGS, 0700);
    remove(path); /* truncating makes some file systems write through, which slows the walks */
    FILE *file = fopen(path, "we");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(data, 1, size, file), size);
    ck_assert_int_eq(fclose(file), 0);
}

json_t *forged_report(const char *path)
{
    return forged_json("report", path);
}

json_t *forged_json(const char *name, const char *path)
{
    static json_t *report;
    struct command command = RSCOPE(name, path, "--json");
    ck_assert_exits(command, 0);
    json_error_t error;
    json_decref(report);
    report = json_loads(command.out, JSON_REJECT_DUPLICATES, &error);
    ck_assert_msg(report, "not JSON: %s", error.text);
    return report;
}

json_t *json_at(json_t *root, const char *path)
{
    json_t *value = root;
    for (const char *step = path; *step; step += *step == '.') {
        size_t length = strcspn(step, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(step, NULL, 10))
                                     : json_object_getn(value, step, length);
        step += length;
    }
    ck_assert_msg(value, "there is no %s", path);
    return value;
}

void assert_json_at(json_t *root, const char *path, const char *expected)
{
    char quoted[2048];
    snprintf(quoted, sizeof quoted, "%s", expected);
    for (char *quote = quoted; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *wanted = json_loads(quoted, JSON_DECODE_ANY, NULL);
    ck_assert_msg(wanted, "the test's own JSON is wrong: %s", quoted);
    char found[2048] = "";
    json_dumpb(json_at(root, path), found, sizeof found - 1, JSON_ENCODE_ANY);
    ck_assert_msg(json_equal(json_at(root, path), wanted), "%s is %s, not %s", path, found, quoted);
    json_decref(wanted);
}

const char *forged_screen(const char *path)
{
    return forged_page("report", path);
}

const char *forged_page(const char *name, const char *path)
{
    static char flowed[4 * SCREEN_LINES * (SCREEN_COLUMNS + 1)];
    struct command command = RUN("env", "LC_ALL=C", built_path("bin/rscope"), name, path);
    ck_assert_exits(command, 0);
    size_t lines = 0;
    size_t columns = 0;
    size_t length = 0;
    for (const char *byte = command.out; *byte; byte++) {
        lines += *byte == '\n';
        columns = *byte == '\n' ? 0 : columns + ((*byte & 0xc0) != 0x80);
        ck_assert_msg(lines <= SCREEN_LINES && columns <= SCREEN_COLUMNS,
                      "more than a screen:\n%.3900s", command.out);
        ck_assert_msg(*byte == '\n' || !iscntrl((unsigned char)*byte), "a control character");
        if (*byte != ' ' && *byte != '\n')
            flowed[length++] = *byte;
        else if (length > 0 && flowed[length - 1] != ' ')
            flowed[length++] = ' ';
    }
    flowed[length] = 0;
    return flowed;
}
