#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

bool rsci_write_all(int fd, struct rsc_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(fd, (const char *)bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += (size_t)RSCI_MAX(written, 0);
    }
    return true;
}

bool rsci_read_own(int fd, size_t most_bytes, struct rsci_buffer *contents)
{
    struct stat facts;
    if (fstat(fd, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_uid != geteuid() ||
        facts.st_size == 0 || (uint64_t)facts.st_size > most_bytes)
        return false;
    rsci_buffer_clear(contents);
    char *room = rsci_buffer_extend(contents, (size_t)facts.st_size);
    return room && pread(fd, room, contents->size, 0) == facts.st_size;
}

bool rsci_read_own_at(int directory, const char *name, size_t most_bytes,
                      struct rsci_buffer *contents)
{
    int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_read = rsci_read_own(fd, most_bytes, contents);
    close(fd);
    return is_read;
}

bool rsci_replace_at(int directory, const char *name, struct rsc_bytes contents)
{
    char draft[NAME_MAX + sizeof "."];
    snprintf(draft, sizeof draft, ".%s", name);
    int fd = openat(directory, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    bool written = fd >= 0 && rsci_write_all(fd, contents);
    if (fd >= 0 && close(fd) == 0 && written && renameat(directory, draft, directory, name) == 0)
        return true;
    unlinkat(directory, draft, 0);
    return false;
}

bool rsci_read_thread_fact(pid_t thread, const char *fact, char *text, size_t room)
{
    char path[NAME_MAX];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, fact);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, text, room - 1);
    close(fd);
    text[RSCI_MAX(size, 0)] = 0;
    text[strcspn(text, "\n")] = 0;
    return size > 0;
}

DIR *rsci_private_directory_open(int parent, const char *path)
{
    int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    struct stat facts;
    bool is_private = fstat(fd, &facts) == 0 && facts.st_uid == geteuid() &&
                      !(facts.st_mode & (S_IRWXG | S_IRWXO));
    DIR *directory = is_private ? fdopendir(fd) : NULL;
    if (!directory) {
        close(fd);
        errno = is_private ? ENOMEM : EACCES;
    }
    return directory;
}

const char *rsci_directory_next(DIR *directory)
{
    const struct dirent *entry;
    while ((entry = readdir(directory)) && entry->d_name[0] == '.')
        continue;
    return entry ? entry->d_name : NULL;
}

bool rsci_is_older_at(int directory, const char *name, int64_t age_ns)
{
    struct stat facts;
    return fstatat(directory, name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
           facts.st_mtime < (rsci_system_time_ns(CLOCK_REALTIME) - age_ns) / RSCI_SECOND;
}
