/* elfutils' libdw, kept apart from the program.
 *
 * libdwarf, which Realm and Legate have inside them, uses many of libdw's names for other
 * functions. If libdw were linked, whichever came first would get the other's calls, and crash. */
#ifndef PROFILING_RECORD_LIBDW_H
#define PROFILING_RECORD_LIBDW_H

#include <elfutils/libdwfl.h>
#include <stdbool.h>

/* clang-format off */
#define RSCI_LIBDW_FUNCTIONS(F) \
    F(dwarf_cfi_addrframe) F(dwarf_frame_info) F(dwarf_frame_register) F(dwarf_getsrc_die) \
    F(dwarf_haspc) F(dwarf_lineno) F(dwarf_linesrc) F(dwfl_addrmodule) F(dwfl_attach_state) \
    F(dwfl_begin) F(dwfl_end) F(dwfl_frame_pc) F(dwfl_getthread_frames) F(dwfl_lineinfo) \
    F(dwfl_linux_proc_find_elf) F(dwfl_linux_proc_report) F(dwfl_module_addrname) \
    F(dwfl_module_eh_cfi) F(dwfl_module_getsrc) F(dwfl_module_info) F(dwfl_module_nextcu) \
    F(dwfl_report_begin) F(dwfl_report_end) F(dwfl_thread_state_register_pc) \
    F(dwfl_thread_state_registers)
/* clang-format on */

#define RSCI_AS_POINTER(name) __typeof__(name) *(name);
extern struct rsci_libdw {
    RSCI_LIBDW_FUNCTIONS(RSCI_AS_POINTER)
} rsci_libdw;
#undef RSCI_AS_POINTER

/* Any thread. Fills that table in, once, or gives the reason why it cannot; else NULL. */
const char *rsci_libdw_load(void);

#endif
