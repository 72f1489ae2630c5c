#include "profiling/live/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* A status must be done before the next is due, and two sweeps must fit into 5 s. */
#define STATUS_PATIENCE_NS (750 * RSCI_MS)
#define PATIENCE_NS (1200 * RSCI_MS)

bool rsci_directive_is_sound(const struct rsci_directive *directive)
{
    for (size_t i = 0; i < RSCI_DOMAINS; i++) {
        if (directive->levels[i] != RSCI_LEVEL_AS_IT_IS && !rsci_is_level(directive->levels[i]))
            return false;
    }
    return directive->errand >= RSCI_ERRAND_STATUS && directive->errand < RSCI_ERRANDS_END &&
           directive->for_ns <= RSCI_LONGEST_SET_NS;
}

uint64_t rsci_directive_patience_ns(const struct rsci_directive *directive)
{
    return directive->errand == RSCI_ERRAND_STATUS ? STATUS_PATIENCE_NS : PATIENCE_NS;
}

struct rsci_command_header rsci_command_of(struct rsci_directive directive)
{
    struct rsci_command_header command = {.directive = directive};
    memcpy(command.magic, RSCI_LIVE_MAGIC, sizeof command.magic);
    return command;
}

bool rsci_is_socket_name(const char *name)
{
    int length = 0;
    sscanf(name, "%*16[0-9a-f]-%*5[0-9]%n", &length);
    return length > 0 && !name[length];
}

/* Not under TMPDIR, which a batch system sets for the job and not for whoever logs in later. */
bool rsci_socket_directory_get(struct rsci_socket_directory *directory)
{
    const char *chosen = getenv(RSCI_SOCKET_DIR_VARIABLE);
    size_t room = sizeof directory->path;
    int length = chosen && *chosen ? snprintf(directory->path, room, "%s", chosen)
                                   : snprintf(directory->path, room, "/tmp/rscope-%u", geteuid());
    return (size_t)length < room;
}

bool rsci_socket_address(const struct rsci_socket_directory *directory, const char *name,
                         struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    size_t room = sizeof address->sun_path;
    return (size_t)snprintf(address->sun_path, room, "%s/%s", directory->path, name) < room;
}

int rsci_socket_connect(const struct sockaddr_un *address)
{
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || connect(fd, (const struct sockaddr *)address, sizeof *address) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

bool rsci_socket_peer_is_owner(int socket)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == geteuid();
}

struct envelope {
    struct msghdr message;
    struct iovec content;
    char byte;
    _Alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof(int))];
};

static void envelope_init(struct envelope *envelope, bool with_fd)
{
    *envelope = (struct envelope){
        .message = {.msg_iov = &envelope->content,
                    .msg_iovlen = 1,
                    .msg_control = with_fd ? envelope->rights : NULL,
                    .msg_controllen = with_fd ? sizeof envelope->rights : 0},
        .content = {&envelope->byte, 1},
    };
}

bool rsci_socket_send_byte(int socket, int fd)
{
    struct envelope envelope;
    envelope_init(&envelope, fd >= 0);
    struct cmsghdr *rights = CMSG_FIRSTHDR(&envelope.message);
    if (rights) {
        *rights = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    }
    return sendmsg(socket, &envelope.message, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
}

bool rsci_socket_receive_byte(int socket, int *fd)
{
    struct envelope envelope;
    envelope_init(&envelope, true);
    *fd = -1;
    if (recvmsg(socket, &envelope.message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) != 1)
        return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&envelope.message);
    if (rights && rights->cmsg_type == SCM_RIGHTS)
        memcpy(fd, CMSG_DATA(rights), sizeof *fd);
    return true;
}
