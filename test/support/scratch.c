#include "test/support/scratch.h"

#include <check.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPEN_DIRECTORIES = 16,
    PATH_BYTES = 2 * PATH_MAX
};

static char root[] = "/tmp/rscope-test-XXXXXX";
static char source_directory[PATH_MAX];
static char program[PATH_MAX];
static const char *build_directory;
static char stderr_path[PATH_BYTES];

void scratch_create(void)
{
    if (!mkdtemp(root) || !getcwd(source_directory, sizeof source_directory) ||
        !realpath("/proc/self/exe", program)) {
        perror("cannot prepare the tests' directory");
        exit(EXIT_FAILURE);
    }
    build_directory = dirname(dirname(program));
    char sockets[sizeof root + sizeof "/sockets"];
    snprintf(sockets, sizeof sockets, "%s/sockets", root);
    setenv("RSCOPE_SOCKET_DIR", sockets, 1);
}

void scratch_enter(void)
{
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%s/XXXXXX", root);
    ck_assert_ptr_nonnull(mkdtemp(directory));
    ck_assert_int_eq(chdir(directory), 0);
    snprintf(stderr_path, sizeof stderr_path, "%s.stderr", directory);
    int file = open(stderr_path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    ck_assert_int_ge(file, 0);
    dup2(file, STDERR_FILENO);
    close(file);
}

static char *slurp(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t size = 0;
    FILE *copy = open_memstream(&text, &size);
    char block[4096];
    for (size_t got; copy && (got = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, got, copy);
    if (copy)
        fclose(copy);
    fclose(file);
    return text;
}

char *read_file(const char *path)
{
    char *text = slurp(path);
    ck_assert_msg(text, "cannot read %s", path);
    return text;
}

const char *captured_stderr(void)
{
    static char *text;
    free(text);
    text = read_file(stderr_path);
    return text;
}

static const char *join(const char *directory, const char *relative)
{
    static char paths[8][PATH_BYTES];
    static unsigned next;
    char *path = paths[next++ % 8];
    snprintf(path, PATH_BYTES, "%s/%s", directory, relative);
    return path;
}

const char *built_path(const char *relative)
{
    return join(build_directory, relative);
}

const char *source_path(const char *relative)
{
    return join(source_directory, relative);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int show_report(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)walk;
    char *text = type == FTW_F && strstr(path, ".stderr") ? slurp(path) : NULL;
    if (text && (strstr(text, "Sanitizer") || strstr(text, "runtime error")))
        printf("%s:\n%s", path, text);
    free(text);
    return 0;
}

void scratch_finish(bool keep)
{
    nftw(root, keep ? show_report : remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    if (keep)
        printf("Each test's files and standard error are in %s\n", root);
}
