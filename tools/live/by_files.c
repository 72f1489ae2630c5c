#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/thread.h"
#include "tools/live/ways.h"

#define STALE_NS (2 * RSCI_STATUS_PERIOD_NS)
#define TAKING_NS (RSCI_STATUS_PERIOD_NS + RSCI_BOARD_POLL_NS) /* the root may be at its status */
#define LOOK_NS (20 * RSCI_MS)

/* It is opened for each use, since that makes a network file system look again. */
static DIR *open_board(const struct rsci_contact *contact)
{
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s/" RSCI_BOARD_FORMAT, contact->directory, contact->run_id);
    return rsci_private_directory_open(AT_FDCWD, path);
}

static bool read_answer(const struct rsci_contact *contact, const char *name,
                        struct rsci_buffer *answer)
{
    DIR *board = open_board(contact);
    if (!board)
        return false;
    bool is_read = rsci_read_own_at(dirfd(board), name, RSCI_MOST_ANSWER_BYTES, answer);
    closedir(board);
    return is_read;
}

bool rsci_status_file_read(const struct rsci_contact *contact, struct rsci_buffer *answer)
{
    struct rsci_answer_header header;
    int64_t now = rsci_system_time_ns(CLOCK_REALTIME);
    return read_answer(contact, RSCI_STATUS_FILE, answer) &&
           rsci_answer_header_read(answer, &header) && header.unix_ns > now - STALE_NS &&
           header.unix_ns < now + STALE_NS;
}

struct exchange {
    const struct rsci_contact *contact;
    int board;
    char command[NAME_MAX];
    char answer[NAME_MAX];
};

static bool await_taking(const struct exchange *exchange)
{
    int64_t deadline = rsci_monotonic_ns() + TAKING_NS;
    while (faccessat(exchange->board, exchange->command, F_OK, 0) == 0 &&
           rsci_monotonic_ns() < deadline)
        rsci_pause(LOOK_NS);
    return unlinkat(exchange->board, exchange->command, 0) != 0;
}

static bool await_answer(const struct exchange *exchange, int64_t patience_ns,
                         struct rsci_buffer *answer)
{
    int64_t deadline = rsci_monotonic_ns() + patience_ns;
    while (!read_answer(exchange->contact, exchange->answer, answer)) {
        if (rsci_monotonic_ns() > deadline)
            return false;
        rsci_pause(LOOK_NS);
    }
    unlinkat(exchange->board, exchange->answer, 0);
    return true;
}

enum rsci_delivery rsci_ask_by_files(struct rsci_contact *contact, struct rsc_bytes command,
                                     int64_t patience_ns, struct rsci_buffer *answer)
{
    DIR *board = rsci_status_file_read(contact, answer) ? open_board(contact) : NULL;
    if (!board)
        return RSCI_NOT_TAKEN;
    struct exchange exchange = {.contact = contact, .board = dirfd(board)};
    int64_t now = rsci_system_time_ns(CLOCK_REALTIME);
    snprintf(exchange.command, NAME_MAX, RSCI_COMMAND_PREFIX "%d-%" PRId64, getpid(), now);
    snprintf(exchange.answer, NAME_MAX, RSCI_ANSWER_PREFIX "%d-%" PRId64, getpid(), now);
    enum rsci_delivery delivery = RSCI_NOT_TAKEN;
    if (rsci_replace_at(exchange.board, exchange.command, command) && await_taking(&exchange))
        delivery =
            await_answer(&exchange, patience_ns, answer) ? RSCI_ANSWER_CAME : RSCI_NOT_ANSWERED;
    closedir(board);
    return delivery;
}
