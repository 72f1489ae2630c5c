/* The rscope command: reads the command line, and runs what it names. */
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "base/status.h"
#include "base/text.h"
#include "tools/view/dump.h"
#include "tools/view/report_json.h"
#include "tools/view/report_text.h"

enum exit_status {
    DONE = 0,
    NOTHING_USABLE = 1,
    BAD_USAGE = 2
};

enum {
    NEAR_MISS = 2 /* edits, for suggesting a command */
};

static void report(struct rsci_run *run, bool as_json)
{
    struct rsci_run_report report;
    rsci_run_report_init(&report, run);
    if (as_json)
        rsci_print_report_json(&report);
    else
        rsci_print_report(&report);
    rsci_run_report_fini(&report);
}

static const struct command {
    const char *name;
    const char *help;
    void (*print)(struct rsci_run *run, bool as_json);
} commands[] = {
    {"report", "what the workers, the network and the barriers did, on one screen", report},
    {"dump", "every record of all nodes, one a line, in order of job time", rsci_print_dump},
};

struct arguments {
    const char *path;
    const char *run;
    bool as_json;
    bool wants_help;
};

static enum exit_status print_help(FILE *out)
{
    fputs("Usage: rscope COMMAND DIR [--json] [--run ID]\n\n"
          "Reads the logs that a program wrote when given -prof. DIR is their directory, or one "
          "log.\n"
          "\nCommands:\n",
          out);
    for (size_t i = 0; i < RSCI_COUNT_OF(commands); i++)
        fprintf(out, "  %-10s %s\n", commands[i].name, commands[i].help);
    fputs("  help       this text\n"
          "\nOptions:\n"
          "  --json     print JSON: one object for a report, one a line for a dump\n"
          "  --run ID   read the run whose id starts with ID, and not the newest\n"
          "  --version  print the version\n"
          "\nExit status: 0 done, even if only in part; 1 nothing usable; 2 bad usage.\n",
          out);
    return out == stdout ? DONE : BAD_USAGE;
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* `words` follow the command's name, and end with NULL. */
static bool parse_arguments(char **words, struct arguments *arguments)
{
    for (bool options = true; *words; words++) {
        const char *word = *words;
        if (!options || word[0] != '-') {
            if (arguments->path)
                return RSCI_FAIL(false, "expected one directory, and got '%s' too", word);
            arguments->path = word;
        } else if (strcmp(word, "--") == 0) {
            options = false;
        } else if (strcmp(word, "--json") == 0) {
            arguments->as_json = true;
        } else if (is_help(word)) {
            arguments->wants_help = true;
        } else if (strcmp(word, "--run") == 0) {
            arguments->run = words[1] ? *++words : "";
        } else if (strncmp(word, "--run=", strlen("--run=")) == 0) {
            arguments->run = word + strlen("--run=");
        } else {
            return RSCI_FAIL(false, "unknown option '%s'; see 'rscope help'", word);
        }
    }
    const char *id = arguments->run;
    if (id && (!*id || id[strspn(id, "0123456789abcdefABCDEF")]))
        return RSCI_FAIL(false, "--run needs the first hex digits of a run's id, not '%s'", id);
    if (!arguments->path && !arguments->wants_help)
        return RSCI_FAIL(false, "name the directory that holds the logs, such as rscope-PROGRAM");
    return true;
}

static enum exit_status run_command(const struct command *command, char **words)
{
    struct arguments arguments = {0};
    if (!parse_arguments(words, &arguments))
        return BAD_USAGE;
    if (arguments.wants_help)
        return print_help(stdout);
    struct rsci_run run;
    rsc_status status = rsci_run_init(&run, arguments.path, arguments.run);
    if (status == RSC_OK) {
        command->print(&run, arguments.as_json);
        /* After the result, where a reader of a terminal will still see it. */
        fflush(stdout);
        rsci_damage_warn(&run.damage);
    }
    rsci_run_fini(&run);
    return status == RSC_OK ? DONE : status == RSC_ERR_ARGUMENT ? BAD_USAGE : NOTHING_USABLE;
}

static enum exit_status dispatch(const char *name, char **words)
{
    if (strcmp(name, "help") == 0 || is_help(name))
        return print_help(stdout);
    if (strcmp(name, "--version") == 0) {
        puts("rscope " RSC_VERSION);
        return DONE;
    }
    const char *near = "help";
    for (size_t i = 0; i < RSCI_COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) == 0)
            return run_command(&commands[i], words);
        if (rsci_text_distance(name, commands[i].name) <= NEAR_MISS)
            near = commands[i].name;
    }
    return RSCI_FAIL(BAD_USAGE, "unknown command '%s'; try 'rscope %s'", name, near);
}

int main(int argc, char **argv)
{
    /* Only to learn whether the terminal can show bars: numbers ignore the locale. */
    setlocale(LC_CTYPE, "");
    rsci_json_init();
    enum exit_status status = argc > 1 ? dispatch(argv[1], argv + 2) : print_help(stderr);
    if (fflush(stdout) != 0 || ferror(stdout))
        return RSCI_FAIL(NOTHING_USABLE, "cannot write to standard output");
    return (int)status;
}
