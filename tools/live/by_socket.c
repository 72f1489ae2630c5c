#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "tools/live/ways.h"

/* A stopped node's socket still accepts. So another is tried after this long, beside the first. */
#define NEXT_SOCKET_NS (150 * RSCI_MS)
#define TAKING_NS (750 * RSCI_MS)

enum {
    MOST_TRIES = TAKING_NS / NEXT_SOCKET_NS
};

struct tries {
    struct rsci_socket_directory place;
    struct rsc_bytes command;
    struct pollfd sockets[MOST_TRIES];
    char names[MOST_TRIES][NAME_MAX + 1];
    size_t count;
};

bool rsci_is_other_socket(const struct rsci_contact *contact, const char *name)
{
    return rsci_is_socket_name(name) && strncmp(name, contact->run, RSCI_RUN_ID_DIGITS) == 0 &&
           strcmp(name, contact->socket) != 0;
}

int rsci_socket_give(const struct rsci_socket_directory *place, const char *name,
                     struct rsc_bytes command)
{
    struct sockaddr_un address;
    int fd = rsci_socket_address(place, name, &address) ? rsci_socket_connect(&address) : -1;
    if (fd < 0 ||
        (rsci_socket_peer_is_owner(fd) && send(fd, command.data, command.size, MSG_NOSIGNAL) >= 0))
        return fd;
    close(fd);
    return -1;
}

static bool try_socket(struct tries *tries, const char *name)
{
    int fd = rsci_socket_give(&tries->place, name, tries->command);
    if (fd < 0)
        return false;
    snprintf(tries->names[tries->count], sizeof tries->names[0], "%s", name);
    tries->sockets[tries->count++] = (struct pollfd){.fd = fd, .events = POLLIN};
    return true;
}

static void try_another(struct tries *tries, DIR *directory, const struct rsci_contact *contact)
{
    if (tries->count == 0 && contact->socket[0] && try_socket(tries, contact->socket))
        return;
    for (const char *name; (name = rsci_directory_next(directory));) {
        if (rsci_is_other_socket(contact, name) && try_socket(tries, name))
            return;
    }
}

static bool await_sockets(struct pollfd *sockets, size_t count, int64_t ns)
{
    struct timespec timeout = rsci_timespec(ns);
    return ppoll(sockets, count, &timeout, NULL) > 0;
}

/* Gives the first on which the command was taken, or NULL. */
static struct pollfd *find_taker(struct tries *tries, DIR *directory,
                                 const struct rsci_contact *contact)
{
    for (size_t turn = 0; turn < MOST_TRIES; turn++) {
        try_another(tries, directory, contact);
        if (tries->count == 0)
            break;
        await_sockets(tries->sockets, tries->count, NEXT_SOCKET_NS);
        for (struct pollfd *one = tries->sockets; one < tries->sockets + tries->count; one++) {
            int no_file;
            if (one->revents && rsci_socket_receive_byte(one->fd, &no_file))
                return one;
            if (one->revents) {
                close(one->fd);
                one->fd = -1;
            }
        }
    }
    return NULL;
}

static bool receive_answer(struct pollfd *taker, int64_t patience_ns, struct rsci_buffer *answer)
{
    int file = -1;
    if (!await_sockets(taker, 1, patience_ns) || !rsci_socket_receive_byte(taker->fd, &file) ||
        file < 0)
        return false;
    bool is_read = rsci_read_own(file, RSCI_MOST_ANSWER_BYTES, answer);
    close(file);
    return is_read;
}

enum rsci_delivery rsci_ask_by_socket(struct rsci_contact *contact, struct rsc_bytes command,
                                      int64_t patience_ns, struct rsci_buffer *answer)
{
    struct tries tries = {.command = command};
    DIR *directory = rsci_socket_directory_get(&tries.place)
                         ? rsci_private_directory_open(AT_FDCWD, tries.place.path)
                         : NULL;
    if (!directory)
        return RSCI_NOT_TAKEN;
    struct pollfd *taker = find_taker(&tries, directory, contact);
    closedir(directory);
    for (struct pollfd *one = tries.sockets; one < tries.sockets + tries.count; one++) {
        if (one != taker && one->fd >= 0)
            close(one->fd);
    }
    contact->sockets_were_mute = !taker && tries.count > 0;
    if (!taker)
        return RSCI_NOT_TAKEN;
    memcpy(contact->socket, tries.names[taker - tries.sockets], sizeof contact->socket);
    bool answered = receive_answer(taker, patience_ns, answer);
    close(taker->fd);
    return answered ? RSCI_ANSWER_CAME : RSCI_NOT_ANSWERED;
}
