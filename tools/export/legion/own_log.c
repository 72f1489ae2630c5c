#include "tools/export/legion/own_log.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/status.h"

#define FILE_TYPE "FileType: BinaryLegionProf v: "
#define UNDECLARED UINT64_MAX

enum {
    LINE_BYTES = 4096,
    DECIMAL = 10
};

struct header {
    uint64_t version; /* 0 before 1009, when the first record has it */
    uint64_t machine_id;
    uint64_t zero_time_id;
};

static const char *after(const char *line, const char *prefix)
{
    return strncmp(line, prefix, strlen(prefix)) == 0 ? line + strlen(prefix) : NULL;
}

/* A pipe would block, and could not be read again for its copy. */
static gzFile open_file(const char *path)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return NULL;
    errno = EINVAL;
    return S_ISREG(found.st_mode) ? gzopen(path, "rbe") : NULL;
}

bool rsci_legion_is_log(const char *path)
{
    char start[sizeof FILE_TYPE];
    gzFile file = open_file(path);
    bool is_log = file && gzgets(file, start, sizeof start) && after(start, FILE_TYPE);
    if (file)
        gzclose(file);
    return is_log;
}

static void note_id(const char *line, const char *prefix, uint64_t *id)
{
    const char *number = after(line, prefix);
    if (number)
        *id = strtoul(number, NULL, DECIMAL);
}

static bool read_header(gzFile file, struct header *header)
{
    char line[LINE_BYTES];
    *header = (struct header){0, UNDECLARED, UNDECLARED};
    if (!gzgets(file, line, sizeof line) || !after(line, FILE_TYPE))
        return false;
    if (!after(line, FILE_TYPE "1.0\n"))
        note_id(line, FILE_TYPE, &header->version);
    while (gzgets(file, line, sizeof line)) {
        if (strcmp(line, "\n") == 0)
            return true;
        note_id(line, "MachineDesc {id:", &header->machine_id);
        note_id(line, "ZeroTime {id:", &header->zero_time_id);
    }
    return false;
}

/* At the end of the file it gives 0, and gzeof() tells. */
static uint64_t read_number(gzFile file, unsigned bytes)
{
    uint64_t number = 0;
    return gzread(file, &number, bytes) == (int)bytes ? le64toh(number) : 0;
}

/* Legion starts with these two records. Others cannot be skipped, since none tells its length. */
static bool read_first_records(gzFile file, struct header *header, struct rsci_legion_own_log *log)
{
    if (read_number(file, sizeof(uint32_t)) != header->machine_id)
        return false;
    log->node = (uint32_t)read_number(file, sizeof(uint32_t));
    log->node_count = (uint32_t)read_number(file, sizeof(uint32_t));
    if (header->version == 0)
        header->version = read_number(file, sizeof(uint32_t));
    while (gzgetc(file) > 0) /* the host's name, and then its id */
        continue;
    read_number(file, sizeof(uint64_t));
    log->process = (uint32_t)read_number(file, sizeof(uint32_t));
    if (read_number(file, sizeof(uint32_t)) == header->zero_time_id)
        log->zero_unix_ns = read_number(file, sizeof(uint64_t));
    return !gzeof(file) && log->node < log->node_count;
}

rsc_status rsci_legion_own_log_read(struct rsci_legion_own_log *log)
{
    gzFile file = open_file(log->path);
    if (!file)
        return RSCI_FAIL(RSC_ERR_SYSTEM, "cannot read %s: %s", log->path, strerror(errno));
    struct header header;
    bool is_sound = read_header(file, &header) && read_first_records(file, &header, log);
    gzclose(file);
    log->reader = rsci_legion_reader_of(header.version);
    if (header.version && !log->reader)
        return RSCI_FAIL(RSC_ERR_ARGUMENT,
                         "%s has log version %llu, which is unknown here; --beside takes the logs "
                         "of Legion %s",
                         log->path, (unsigned long long)header.version,
                         rsci_legion_releases().text);
    if (!is_sound || !log->reader)
        return RSCI_FAIL(RSC_ERR_ARGUMENT,
                         "%s is not a whole binary log of -lg:prof; Legion finishes one only when "
                         "it shuts down",
                         log->path);
    return RSC_OK;
}
