#include "profiling/stall/unwind.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "profiling/record/libdw.h"
#include "profiling/record/stacks.h"

/* To libdw the process has one thread, which is whichever was captured. */
static pid_t next_thread(Dwfl *binaries, void *unwinder, void **thread)
{
    (void)binaries;
    bool is_first = *thread == NULL;
    *thread = unwinder;
    return is_first ? getpid() : 0;
}

static bool read_word(Dwfl *binaries, Dwarf_Addr address, Dwarf_Word *word, void *unwinder)
{
    (void)binaries;
    const struct rsci_capture *capture = ((const struct rsci_unwinder *)unwinder)->capture;
    uint64_t offset = address - capture->sp;
    if (offset >= capture->stack_bytes || capture->stack_bytes - offset < sizeof *word)
        return false;
    memcpy(word, capture->stack + offset, sizeof *word);
    return true;
}

static bool set_if_known(Dwfl_Thread *thread, int number, Dwarf_Word value)
{
    return value == 0 || rsci_libdw.dwfl_thread_state_registers(thread, number, 1, &value);
}

static bool set_registers(Dwfl_Thread *thread, void *unwinder)
{
    const struct rsci_capture *capture = ((const struct rsci_unwinder *)unwinder)->capture;
    rsci_libdw.dwfl_thread_state_register_pc(thread, capture->pc);
    return set_if_known(thread, RSCI_SP_REGISTER, capture->sp) &&
           set_if_known(thread, RSCI_FP_REGISTER, capture->fp) &&
           set_if_known(thread, RSCI_LINK_REGISTER, capture->link_register);
}

bool rsci_unwinder_init(struct rsci_unwinder *unwinder)
{
    static const Dwfl_Thread_Callbacks threads = {.next_thread = next_thread,
                                                  .memory_read = read_word,
                                                  .set_initial_registers = set_registers};
    *unwinder = (struct rsci_unwinder){0};
    return rsci_own_binaries_list(&unwinder->binaries) &&
           rsci_libdw.dwfl_attach_state(unwinder->binaries, NULL, getpid(), &threads, unwinder);
}

void rsci_unwinder_fini(struct rsci_unwinder *unwinder)
{
    if (unwinder->binaries)
        rsci_libdw.dwfl_end(unwinder->binaries);
}

static int note_frame(Dwfl_Frame *frame, void *argument)
{
    struct rsci_unwound *unwound = argument;
    Dwarf_Addr address;
    bool is_exact;
    if (unwound->count == RSCI_MOST_THREAD_FRAMES ||
        !rsci_libdw.dwfl_frame_pc(frame, &address, &is_exact))
        return DWARF_CB_ABORT;
    unwound->addresses[unwound->count++] = address + is_exact;
    return DWARF_CB_OK;
}

/* libdw also reports success where it lacked a register. A stack's true end is marked in the
 * binary, by a return address that is "undefined": a rule with no operations, in the caller's
 * array. */
static bool is_outermost(Dwfl *binaries, Dwarf_Addr address)
{
    Dwarf_Addr bias = 0;
    Dwarf_CFI *rules =
        rsci_libdw.dwfl_module_eh_cfi(rsci_libdw.dwfl_addrmodule(binaries, address), &bias);
    Dwarf_Frame *frame;
    if (!rules || rsci_libdw.dwarf_cfi_addrframe(rules, address - bias, &frame) != 0)
        return false;
    Dwarf_Op room[3];
    Dwarf_Op *operations;
    size_t count;
    int return_address = rsci_libdw.dwarf_frame_info(frame, NULL, NULL, NULL);
    bool is_undefined =
        rsci_libdw.dwarf_frame_register(frame, return_address, room, &operations, &count) == 0 &&
        count == 0 && operations == room;
    free(frame);
    return is_undefined;
}

struct rsci_unwound rsci_unwind(struct rsci_unwinder *unwinder, const struct rsci_capture *capture)
{
    struct rsci_unwound unwound = {0};
    unwinder->capture = capture;
    rsci_libdw.dwfl_getthread_frames(unwinder->binaries, getpid(), note_frame, &unwound);
    unwound.is_whole = unwound.count > 0 &&
                       is_outermost(unwinder->binaries, unwound.addresses[unwound.count - 1] - 1);
    return unwound;
}
