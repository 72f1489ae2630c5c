/* What `rscope` and a running job say to each other, and where. doc/live.md describes both ways. */
#ifndef PROFILING_LIVE_PROTOCOL_H
#define PROFILING_LIVE_PROTOCOL_H

#include <inttypes.h>
#include <sys/un.h>

#include "base/buffer.h"
#include "profiling/record/domain.h"

#define RSCI_LIVE_MAGIC "RSCLIVE2" /* the digit changes with the layouts below */
#define RSCI_LIVE_MAGIC_BYTES (sizeof RSCI_LIVE_MAGIC - 1)

enum rsci_errand {
    RSCI_ERRAND_STATUS = 1,
    RSCI_ERRAND_SWEEP,
    RSCI_ERRAND_SWEEP_WITH_STACKS,
    RSCI_ERRAND_DUMP,
    RSCI_ERRAND_SET,
    RSCI_ERRANDS_END,
};

#define RSCI_LEVEL_AS_IT_IS UINT8_MAX
#define RSCI_LONGEST_SET_NS (RSCI_SECOND * 3600 * 24 * 30)

/* All but the errand belongs to RSCI_ERRAND_SET. */
struct rsci_directive {
    uint32_t errand;
    uint8_t levels[RSCI_DOMAINS];
    uint64_t for_ns; /* 0 for good */
};

bool rsci_directive_is_sound(const struct rsci_directive *directive);
/* For how long a job waits for its nodes. */
uint64_t rsci_directive_patience_ns(const struct rsci_directive *directive);

/* Followed by the nodes that it is for, as struct rsc_node_range; by none for all. */
struct rsci_command_header {
    char magic[RSCI_LIVE_MAGIC_BYTES];
    struct rsci_directive directive;
};

struct rsci_command_header rsci_command_of(struct rsci_directive directive);

#define RSCI_MOST_COMMAND_RANGES 4096
#define RSCI_MOST_COMMAND_BYTES \
    (sizeof(struct rsci_command_header) + RSCI_MOST_COMMAND_RANGES * sizeof(struct rsc_node_range))

/* Followed by the chunks of the nodes that were heard. The status file is an answer too. */
struct rsci_answer_header {
    char magic[RSCI_LIVE_MAGIC_BYTES];
    uint32_t status; /* RSC_ERR_ARGUMENT for a node that the job lacks */
    uint32_t nodes;  /* of the job */
    int64_t unix_ns;
    uint64_t is_alone; /* the job has other nodes, and no control lane by which to ask them */
};

#define RSCI_MOST_ANSWER_BYTES (64 * RSCI_MIB)

/* ---- The root's files, in a directory beside the logs ---- */

#define RSCI_BOARD_FORMAT ".%016" PRIx64 ".live"
#define RSCI_STATUS_FILE "status"
#define RSCI_COMMAND_PREFIX "command-" /* the answer's name ends as the command's does */
#define RSCI_ANSWER_PREFIX "answer-"
#define RSCI_STATUS_PERIOD_NS RSCI_SECOND
#define RSCI_BOARD_POLL_NS (200 * RSCI_MS)

/* ---- The sockets ----
 * A connection carries one command. The node sends a byte when it takes it up, and later another
 * with a file descriptor that holds the answer. So it never waits for a viewer to read. */

#define RSCI_SOCKET_DIR_VARIABLE "RSCOPE_SOCKET_DIR"
#define RSCI_SOCKET_PREFIX_FORMAT "%016" PRIx64 "-" /* and then the node */

struct rsci_socket_directory {
    char path[sizeof((struct sockaddr_un){0}.sun_path) - sizeof "/0123456789abcdef-65535"];
};

/* False if the variable names one that is too long. */
bool rsci_socket_directory_get(struct rsci_socket_directory *directory);
bool rsci_is_socket_name(const char *name);
/* False if the name is too long. */
bool rsci_socket_address(const struct rsci_socket_directory *directory, const char *name,
                         struct sockaddr_un *address);
/* Without blocking. Gives -1 and errno if it fails. */
int rsci_socket_connect(const struct sockaddr_un *address);
bool rsci_socket_peer_is_owner(int socket);
/* `fd` may be -1, and is if none came. Neither blocks. */
bool rsci_socket_send_byte(int socket, int fd);
bool rsci_socket_receive_byte(int socket, int *fd);

#endif
