/* For a job whose nodes do not pass a command on: it goes to all on this host at once. */
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "tools/live/ways.h"

#define SOCKETS(buffer) RSCI_BUFFER_ITEMS(buffer, struct pollfd)
#define SOCKET_COUNT(buffer) RSCI_BUFFER_COUNT(buffer, struct pollfd)

static void send_to_all(const struct rsci_contact *contact, struct rsc_bytes command,
                        struct rsci_buffer *sockets)
{
    struct rsci_socket_directory place;
    DIR *directory = rsci_socket_directory_get(&place)
                         ? rsci_private_directory_open(AT_FDCWD, place.path)
                         : NULL;
    if (!directory)
        return;
    for (const char *name; (name = rsci_directory_next(directory));) {
        int fd = rsci_is_other_socket(contact, name) ? rsci_socket_give(&place, name, command) : -1;
        if (fd >= 0)
            *(struct pollfd *)rsci_array_add(sockets, sizeof(struct pollfd)) =
                (struct pollfd){.fd = fd, .events = POLLIN};
    }
    closedir(directory);
}

static bool append_answer(int file, struct rsci_buffer *chunks)
{
    struct rsci_buffer answer = {0};
    struct rsci_answer_header header;
    bool is_sound = rsci_read_own(file, RSCI_MOST_ANSWER_BYTES, &answer) &&
                    rsci_answer_header_read(&answer, &header) && header.status == RSC_OK;
    if (is_sound)
        rsci_buffer_append(chunks, answer.data + sizeof header, answer.size - sizeof header);
    if (chunks->failed)
        rsci_out_of_memory();
    rsci_buffer_fini(&answer);
    close(file);
    return is_sound;
}

uint32_t rsci_ask_other_sockets(const struct rsci_contact *contact, struct rsc_bytes command,
                                int64_t patience_ns, struct rsci_buffer *chunks)
{
    struct rsci_buffer sockets = {0};
    send_to_all(contact, command, &sockets);
    uint32_t answers = 0;
    int64_t deadline = rsci_monotonic_ns() + patience_ns;
    for (size_t open = SOCKET_COUNT(&sockets); open > 0;) {
        struct timespec left = rsci_timespec(RSCI_MAX(deadline - rsci_monotonic_ns(), 0));
        bool has_given_up = ppoll(SOCKETS(&sockets), SOCKET_COUNT(&sockets), &left, NULL) <= 0;
        for (size_t i = 0; i < SOCKET_COUNT(&sockets); i++) {
            struct pollfd *one = &SOCKETS(&sockets)[i];
            int file = -1;
            if (one->fd < 0 || (!has_given_up && !one->revents))
                continue;
            /* The first byte only says that the command was taken. */
            if (!has_given_up && rsci_socket_receive_byte(one->fd, &file) && file < 0)
                continue;
            answers += file >= 0 && append_answer(file, chunks);
            close(one->fd);
            one->fd = -1;
            open--;
        }
    }
    rsci_buffer_fini(&sockets);
    return answers;
}
