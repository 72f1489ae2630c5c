/* Profiling requests and responses: what application code and mappers use.
 *
 * Every call here may be made from any thread, and none blocks. Times are nanoseconds of job time,
 * one timeline for all nodes that starts when node 0 does. */
#ifndef RSCOPE_PROFILING_H
#define RSCOPE_PROFILING_H

#include <rscope/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One node's profiler. The host runtime hands it out, as rsc_rt_profiler() does. */
typedef struct rsc_profiler rsc_profiler;

enum rsc_level {
    RSC_LEVEL_OFF = 0,
    RSC_LEVEL_SUMMARY = 10, /* exact totals */
    RSC_LEVEL_BINNED = 20,  /* those over time, congestion episodes, late arrivals */
    RSC_LEVEL_TRACE = 40,   /* every item */
};

RSC_API int64_t rsc_job_time_ns(const rsc_profiler *profiler);

/* ---- Measurements ---- */

/* A time that may not exist, such as the start of a task that was cancelled. */
struct rsc_time {
    int64_t ns;
    uint32_t present;
    uint32_t reserved;
};

/* Numbered as in Realm. */
enum rsc_op_result {
    RSC_OP_SUCCEEDED = 0,
    RSC_OP_FAILED = 4,    /* it began, and ended early with an error */
    RSC_OP_WAITING = 5,   /* the job ended before its precondition triggered */
    RSC_OP_CANCELLED = 7, /* it never began: see the error code */
};
#define RSC_OP_ERROR_POISONED_PRECONDITION (-999)
#define RSC_OP_ERROR_CANCELLED (-998)

struct rsc_op_status {
    uint32_t result; /* enum rsc_op_result */
    int32_t
        error_code; /* RSC_OP_ERROR_*, what a task returned, or another operation's rsc_status */
};

struct rsc_op_timeline {
    struct rsc_time created;   /* at the call that launched it, on the caller's node */
    struct rsc_time ready;     /* its precondition had triggered */
    struct rsc_time started;   /* a processor or worker took it up */
    struct rsc_time ended;     /* it left the processor or worker for the last time */
    struct rsc_time completed; /* all of its effects were in place, or it was given up */
};

struct rsc_op_wait {
    rsc_event event;
    int64_t blocked_ns;
    int64_t ready_ns;
    int64_t resumed_ns;
};

struct rsc_op_processor {
    rsc_processor processor;
};

struct rsc_op_finish_event {
    rsc_event event;
};

/* Summed over the node's workers. The four parts add up to wall_ns. */
struct rsc_worker_time {
    uint64_t workers;
    uint64_t wall_ns;
    uint64_t busy_ns;
    uint64_t polling_ns; /* looking for work, and polls that moved nothing */
    uint64_t asleep_ns;
    uint64_t descheduled_ns; /* runnable, but waiting for a core */
    /* For how many workers that can be told; with the others it lies in the other parts. */
    uint64_t descheduled_workers;
};

struct rsc_worker_kind {
    char name[RSC_NAME_BYTES];
    char inside[RSC_NAME_BYTES]; /* empty for a work item; else the item whose time includes this */
    uint64_t count;
    uint64_t busy_ns;
    uint64_t wait_ns; /* from activation to start, summed; work items only */
};

struct rsc_traffic {
    char kind[RSC_NAME_BYTES];
    uint64_t peer;
    uint64_t sent; /* to the peer */
    uint64_t sent_bytes;
    uint64_t handled; /* from the peer */
    uint64_t handled_bytes;
};

/* A span in which the oldest message that `peer` had not acknowledged was too old. An episode that
 * overlaps the window is given whole. */
struct rsc_congestion {
    uint32_t peer;
    uint32_t ongoing; /* if so, end_ns is the time of the answer */
    int64_t start_ns;
    int64_t end_ns;
    uint64_t peak_age_ns;
    uint64_t peak_backlog_bytes;
};

struct rsc_congestion_kind {
    char kind[RSC_NAME_BYTES];
    uint64_t episode; /* a row of RSC_CONGESTION */
    uint64_t messages;
    uint64_t bytes;
};

/* The last arrival is the one that took effect latest: at its call, or when its precondition
 * triggered if that was later. */
struct rsc_barrier_generation {
    rsc_event generation;
    uint64_t last_node;
    rsc_event last_precondition; /* RSC_NO_EVENT if it had none */
    rsc_event
        last_operation; /* finish event of the task that arrived; RSC_NO_EVENT outside tasks */
    struct rsc_time last_arrived; /* absent, like last_*, if the generation needed no arrival */
    struct rsc_time received;     /* by the owner */
    struct rsc_time triggered;
    struct rsc_time notified; /* on the asking node; absent if it was never notified */
    uint64_t poisoned;        /* 1 if it triggered poisoned */
};

enum rsc_subject {
    RSC_SUBJECT_OPERATION = 0, /* the one that the request is attached to at its launch */
    RSC_SUBJECT_NODE = 1,
    RSC_SUBJECT_BARRIER = 2,
};

/* Numbers under 9000 are Realm's, with Realm's meaning. The enum is the interface; the table that
 * makes it may gain columns. */
#define RSC_MEASUREMENTS(X) /* number, name, subject, row, meaning */                          \
    X(0, OP_STATUS, OPERATION, rsc_op_status, "how it ended")                                  \
    X(3, OP_TIMELINE, OPERATION, rsc_op_timeline, "when it was made, ready, begun and done")   \
    X(4, OP_WAITS, OPERATION, rsc_op_wait, "a row for each time that it blocked")              \
    X(5, OP_PROCESSOR, OPERATION, rsc_op_processor, "where a task ran")                        \
    X(21, OP_FINISH_EVENT, OPERATION, rsc_op_finish_event, "its identity")                     \
    X(9000, WORKER_TIME, NODE, rsc_worker_time, "worker time by state")                        \
    X(9001, WORKER_KINDS, NODE, rsc_worker_kind, "a row for each kind of work, busiest first") \
    X(9100, TRAFFIC, NODE, rsc_traffic, "a row for each peer and message kind, largest first") \
    X(9101, CONGESTION, NODE, rsc_congestion, "a row for each episode")                        \
    X(9102, CONGESTION_KINDS, NODE, rsc_congestion_kind, "a row for each episode and kind")    \
    X(9200, BARRIER_GENERATION, BARRIER, rsc_barrier_generation, "its last arrival and trigger")

#define RSC_MEASUREMENT_AS_ENUM(number, name, subject, row, meaning) RSC_##name = (number),
enum rsc_measurement {
    RSC_MEASUREMENTS(RSC_MEASUREMENT_AS_ENUM)
};
#undef RSC_MEASUREMENT_AS_ENUM

/* ---- Requests ---- */

enum rsc_window {
    RSC_WINDOW_SO_FAR = 0, /* all the time for which the domain has been on */
    RSC_WINDOW_NEXT = 1,   /* the next window_ns; turns the domain on for that long */
};

#define RSC_MAX_PAYLOAD_BYTES 65536
#define RSC_MAX_OPEN_REQUESTS 65536 /* of rsc_ask(), from one node */
#define RSC_MAX_ROWS 4096           /* of one measurement in one response */

/* Everything is copied at the call. Fields that do not concern the subject must be zero. */
struct rsc_request {
    uint32_t size;    /* sizeof(struct rsc_request), as the caller compiled it */
    uint32_t subject; /* enum rsc_subject */
    const uint32_t *measurements;
    uint32_t measurement_count;

    uint32_t node;       /* RSC_SUBJECT_NODE: which */
    rsc_event barrier;   /* RSC_SUBJECT_BARRIER: the generation's event */
    uint64_t window;     /* RSC_SUBJECT_NODE: enum rsc_window */
    uint64_t window_ns;  /* RSC_WINDOW_NEXT: its length */
    uint64_t timeout_ns; /* RSC_SUBJECT_NODE: patience after the window's end; 0 means 10 s */

    rsc_processor processor; /* the response is the argument of `task`, run here, on any node */
    uint32_t task;
    int32_t priority;
    struct rsc_bytes payload; /* comes back in the response */
};

/* For C: RSC_REQUEST(RSC_MEASURE(RSC_OP_STATUS, RSC_OP_TIMELINE), .processor = p, .task = t) */
#define RSC_REQUEST(...) ((struct rsc_request){.size = sizeof(struct rsc_request), __VA_ARGS__})
#define RSC_MEASURE(...)                             \
    .measurements = (const uint32_t[]){__VA_ARGS__}, \
    .measurement_count = sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

/* Asks about a node or a barrier generation. RSC_OK promises exactly one response, and any other
 * status that there will be none:
 *   RSC_ERR_ARGUMENT      an unknown measurement, one of another subject, a bad node or window
 *   RSC_ERR_HANDLE        no such processor, task or barrier
 *   RSC_ERR_NOT_PROFILED  the barrier did not opt in
 *   RSC_ERR_LIMIT         the payload is too large, or too many requests are open
 *   RSC_ERR_UNSUPPORTED   the subject is on another node and the host has no control lane
 *   RSC_ERR_SHUTDOWN, RSC_ERR_NO_MEMORY */
RSC_API RSC_CHECKED rsc_status rsc_ask(rsc_profiler *profiler, const struct rsc_request *request);

/* ---- Responses ----
 * A response is one flat buffer, of any alignment, that can be stored or forwarded. Each reader
 * checks its bounds and returns RSC_ERR_CORRUPT for one that is cut short or malformed. */

enum rsc_outcome {
    RSC_ANSWERED = 0,
    RSC_UNFINISHED = 1, /* the job or the barrier ended first; what exists so far is included */
    RSC_SILENT = 2,     /* the node did not answer in time */
    RSC_GONE = 3,       /* the barrier had been destroyed */
};

struct rsc_response_info {
    uint32_t outcome;     /* enum rsc_outcome */
    uint32_t level;       /* enum rsc_level: the lowest at which any of it was measured */
    uint64_t node;        /* the subject's node; for a barrier, its owner */
    struct rsc_time from; /* the span that it covers */
    struct rsc_time until;
    struct rsc_time measured;    /* how much of it: less, if the domain was off in between */
    struct rsc_time clock_error; /* how far the measuring node's times may be from node 0's */
    struct rsc_bytes payload;    /* points into the response */
};

/* Output structs only ever grow, so each reader takes the size that the caller compiled. It writes
 * exactly that many bytes, and only on success. */
RSC_API RSC_CHECKED rsc_status rsc_response_info(struct rsc_bytes response,
                                                 struct rsc_response_info *info, size_t info_size);

/* How many rows a measurement has, and how many more did not fit (`omitted` may be NULL). If it is
 * absent, the status says why: RSC_ERR_NOT_REQUESTED, RSC_ERR_NOT_MEASURED, RSC_ERR_NOT_REACHED,
 * RSC_ERR_SILENT, RSC_ERR_HANDLE (the subject is gone) or RSC_ERR_NO_MEMORY. */
RSC_API RSC_CHECKED rsc_status rsc_response_rows(struct rsc_bytes response, uint32_t measurement,
                                                 uint32_t *rows, uint64_t *omitted);

/* Copies one row out. Fails as rsc_response_rows() does, and with RSC_ERR_LIMIT past the last. */
RSC_API RSC_CHECKED rsc_status rsc_response_get(struct rsc_bytes response, uint32_t measurement,
                                                uint32_t index, void *row, size_t row_size);

#ifdef __cplusplus
}
#endif
#endif
