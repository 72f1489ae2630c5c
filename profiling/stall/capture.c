#include "profiling/stall/capture.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/thread.h"

#define CAPTURE_SIGNAL SIGPROF /* which rsci_thread_start() leaves unblocked */
#define LOOK_NS (100 * RSCI_US)

/* The fields of /proc/PID/task/TID/syscall, for a thread that is in one. */
enum {
    CALL_NUMBER,
    FUTEX_OPERATION = 2,
    FUTEX_TIMEOUT = 4,
    CALL_FIELDS = 9, /* the last two are always sp and pc */
    CALL_TEXT_BYTES = 256
};

static void copy_stack(int memory, struct rsci_capture *capture)
{
    ssize_t size = pread(memory, capture->stack, sizeof capture->stack, (off_t)capture->sp);
    capture->stack_bytes = (size_t)RSCI_MAX(size, 0);
}

static enum rsci_thread_state state_in_call(const uint64_t fields[CALL_FIELDS], size_t count)
{
    uint64_t operation = fields[FUTEX_OPERATION] & (uint32_t)FUTEX_CMD_MASK;
    bool is_restarted = count == CALL_FIELDS && fields[CALL_NUMBER] == SYS_futex &&
                        (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
                        fields[FUTEX_TIMEOUT] == 0;
    return is_restarted ? RSCI_THREAD_IN_RESTARTED_WAIT : RSCI_THREAD_IN_OTHER_WAIT;
}

enum rsci_thread_state rsci_capture_quietly(pid_t thread, int memory, struct rsci_capture *capture)
{
    char call[CALL_TEXT_BYTES];
    char afterwards[CALL_TEXT_BYTES];
    if (!rsci_read_thread_fact(thread, "syscall", call, sizeof call))
        return RSCI_THREAD_UNSEEN;
    uint64_t fields[CALL_FIELDS] = {0};
    size_t count = 0;
    for (char *rest = call; count < CALL_FIELDS && *rest && strcmp(call, "running") != 0;)
        fields[count++] = strtoull(rest, &rest, 0);
    if (count < 2)
        return RSCI_THREAD_RUNNING;
    capture->sp = fields[count - 2];
    capture->pc = fields[count - 1];
    capture->fp = capture->link_register = 0;
    copy_stack(memory, capture);
    /* If it moved meanwhile it may be about to wait again, so it is not interrupted either. */
    if (!rsci_read_thread_fact(thread, "syscall", afterwards, sizeof afterwards) ||
        strcmp(call, afterwards) != 0)
        return RSCI_THREAD_UNSEEN;
    return state_in_call(fields, count);
}

/* Signals belong to the process, and so must this. `thread` passes the rest to the handler, which
 * takes it by an exchange, and `is_done` passes it back. */
static struct {
    pthread_mutex_t lock;
    _Atomic pid_t thread;
    _Atomic bool is_done;
    int memory;
    struct rsci_capture *capture;
} wanted = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void copy_registers(const mcontext_t *machine, struct rsci_capture *capture)
{
#if defined(__x86_64__)
    capture->pc = (uint64_t)machine->gregs[REG_RIP];
    capture->sp = (uint64_t)machine->gregs[REG_RSP];
    capture->fp = (uint64_t)machine->gregs[REG_RBP];
    capture->link_register = 0;
#else
    capture->pc = machine->pc;
    capture->sp = machine->sp;
    capture->fp = machine->regs[RSCI_FP_REGISTER];
    capture->link_register = machine->regs[RSCI_LINK_REGISTER];
#endif
}

static bool take_request(pid_t thread)
{
    return atomic_compare_exchange_strong_explicit(&wanted.thread, &thread, 0, memory_order_acquire,
                                                   memory_order_relaxed);
}

static void capture_self(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    int error = errno;
    if (take_request(gettid())) {
        copy_registers(&((const ucontext_t *)context)->uc_mcontext, wanted.capture);
        copy_stack(wanted.memory, wanted.capture);
        atomic_store_explicit(&wanted.is_done, true, memory_order_release);
    }
    errno = error;
}

/* A handler that has taken the request is past waiting for anything but a core. */
static bool await_handler(pid_t thread, int64_t deadline_ns)
{
    while (!atomic_load_explicit(&wanted.is_done, memory_order_acquire)) {
        if (rsci_monotonic_ns() >= deadline_ns && take_request(thread))
            return false;
        rsci_pause(LOOK_NS);
    }
    return true;
}

static bool interrupt_locked(pid_t thread, int64_t deadline_ns)
{
    struct sigaction ours = {.sa_sigaction = capture_self, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;
    sigfillset(&ours.sa_mask);
    if (sigaction(CAPTURE_SIGNAL, NULL, &before) != 0 || before.sa_handler != SIG_DFL)
        return false;
    sigaction(CAPTURE_SIGNAL, &ours, NULL);
    atomic_store_explicit(&wanted.is_done, false, memory_order_relaxed);
    atomic_store_explicit(&wanted.thread, thread, memory_order_release);
    bool is_sent = tgkill(getpid(), thread, CAPTURE_SIGNAL) == 0;
    bool is_captured = await_handler(thread, is_sent ? deadline_ns : 0);
    /* Ignoring it discards one that is still pending, which by default would end the process. */
    struct sigaction meanwhile;
    sigaction(CAPTURE_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, &meanwhile);
    sigaction(CAPTURE_SIGNAL, meanwhile.sa_sigaction == capture_self ? &before : &meanwhile, NULL);
    return is_captured;
}

bool rsci_capture_by_signal(pid_t thread, int memory, int64_t deadline_ns,
                            struct rsci_capture *capture)
{
    if (rsci_monotonic_ns() >= deadline_ns || pthread_mutex_trylock(&wanted.lock) != 0)
        return false;
    wanted.memory = memory;
    wanted.capture = capture;
    bool is_captured = interrupt_locked(thread, deadline_ns);
    pthread_mutex_unlock(&wanted.lock);
    return is_captured;
}
