#include "tools/top/terminfo.h"

#include <curses.h>
#include <stdint.h>
#include <string.h>
#include <term.h>
#include <unistd.h>

#include "base/macros.h"

/* NULL if the terminal lacks it. */
static const char *capability(const char *name)
{
    const char *sequence = tigetstr(name);
    return (intptr_t)sequence == -1 ? NULL : sequence;
}

bool rsci_terminfo_read(struct rsci_farewell *farewell)
{
    static const char *const names[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    int reason;
    if (setupterm(NULL, STDOUT_FILENO, &reason) != OK)
        return false;
    char *out = farewell->text;
    for (size_t i = 0; i < RSCI_COUNT_OF(names); i++) {
        const char *sequence = capability(names[i]);
        /* What follows is a delay, which only ncurses can read. */
        size_t bytes = sequence ? strcspn(sequence, "$") : 0;
        if (bytes > 0 && out + bytes < farewell->text + sizeof farewell->text)
            out = mempcpy(out, sequence, bytes);
    }
    *out = '\0';
    bool can_be_drawn_on = capability("cup") != NULL;
    del_curterm(cur_term);
    return can_be_drawn_on;
}
