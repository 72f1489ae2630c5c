/* The rscope command: reads the command line, and runs what it names. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "base/text.h"
#include "tools/arguments.h"
#include "tools/view/diff.h"
#include "tools/view/dump.h"
#include "tools/view/path.h"
#include "tools/view/report_json.h"
#include "tools/view/report_text.h"

enum exit_status {
    DONE = 0,
    NOTHING_USABLE = 1,
    BAD_USAGE = 2,
    OVER_THRESHOLD = 3
};

enum {
    NEAR_MISS = 2 /* edits, for suggesting a command */
};

static enum exit_status exit_status_of(rsc_status status)
{
    return status == RSC_OK ? DONE : status == RSC_ERR_ARGUMENT ? BAD_USAGE : NOTHING_USABLE;
}

static enum exit_status print_run(const struct rsci_arguments *arguments,
                                  void (*print)(struct rsci_run *run,
                                                const struct rsci_arguments *arguments))
{
    struct rsci_run *runs = rsci_allocate(arguments->path_count * sizeof *runs);
    size_t opened = 0;
    rsc_status status = RSC_OK;
    for (; status == RSC_OK && opened < arguments->path_count; opened++)
        status = rsci_run_init(&runs[opened], arguments->paths[opened], arguments->runs[opened]);
    if (status == RSC_OK)
        print(runs, arguments);
    /* After the result, where a reader of a terminal will still see it. */
    fflush(stdout);
    for (size_t i = 0; i < opened; i++) {
        if (status == RSC_OK)
            rsci_damage_warn(&runs[i].damage);
        rsci_run_fini(&runs[i]);
    }
    free(runs);
    return exit_status_of(status);
}

static void print_report(struct rsci_run *run, const struct rsci_arguments *arguments)
{
    struct rsci_run_report report;
    struct rsci_diagnosis diagnosis;
    rsci_progress_begin(&run->progress, "Reading", rsci_run_chunks(run));
    rsci_run_report_init(&report, run);
    rsci_progress_begin(&run->progress, "Judging", rsci_run_chunks(run));
    rsci_diagnosis_init(&diagnosis, run, &report,
                        arguments->least_share < 0 ? RSCI_DEFAULT_LEAST_SHARE
                                                   : arguments->least_share);
    rsci_progress_end(&run->progress);
    if (arguments->as_json)
        rsci_print_report_json(&diagnosis);
    else
        rsci_print_report(&diagnosis, arguments->links);
    rsci_diagnosis_fini(&diagnosis);
    rsci_run_report_fini(&report);
}

static void print_dump(struct rsci_run *runs, const struct rsci_arguments *arguments)
{
    rsci_print_dump(runs, arguments->path_count, arguments->as_json);
}

static enum exit_status report(const struct rsci_arguments *arguments)
{
    return print_run(arguments, print_report);
}

static enum exit_status dump(const struct rsci_arguments *arguments)
{
    return print_run(arguments, print_dump);
}

static enum exit_status path(const struct rsci_arguments *arguments)
{
    struct rsci_run run;
    struct rsci_path found;
    rsc_status status = rsci_run_init(&run, arguments->paths[0], arguments->runs[0]);
    if (status == RSC_OK) {
        status = rsci_path_init(&found, &run);
        if (status == RSC_OK)
            (arguments->as_json ? rsci_print_path_json : rsci_print_path)(&found);
        fflush(stdout);
        rsci_damage_warn(&run.damage);
        rsci_path_fini(&found);
    }
    rsci_run_fini(&run);
    return exit_status_of(status);
}

static enum exit_status diff(const struct rsci_arguments *arguments)
{
    struct rsci_comparison comparison;
    rsci_comparison_init(&comparison, arguments->threshold);
    enum exit_status status =
        exit_status_of(rsci_comparison_read(&comparison, arguments->paths, arguments->runs));
    if (status == DONE)
        (arguments->as_json ? rsci_print_diff_json : rsci_print_diff)(&comparison);
    if (status == DONE && !rsci_comparison_passes(&comparison))
        status = OVER_THRESHOLD;
    rsci_comparison_fini(&comparison);
    return status;
}

static const struct command {
    const char *name;
    const char *help;
    struct rsci_syntax syntax;
    enum exit_status (*run)(const struct rsci_arguments *arguments);
} commands[] = {
    {"report",
     "what went wrong, and what the workers, network and barriers did",
     {1, RSCI_OPTION_FINDINGS},
     report},
    {"diff",
     "what changed from the old run to the new, largest first",
     {RSCI_SIDES, RSCI_OPTION_THRESHOLD},
     diff},
    {"path", "the critical path of a run at -prof=trace, by kind and node", {1, 0}, path},
    {"dump",
     "every record of all nodes, one a line, in order of job time",
     {1, RSCI_OPTION_MORE_RUNS},
     dump},
};

static enum exit_status print_help(FILE *out)
{
    fputs("Usage: rscope COMMAND DIR [--json] [--run ID]\n"
          "       rscope diff OLD_DIR NEW_DIR [--json] [--run OLD_ID [--run NEW_ID]] [--threshold "
          "P%]\n"
          "       rscope dump DIR... [--json] [--run ID]...    several programs on one timeline\n"
          "\nReads the logs that a program wrote when given -prof. DIR is their directory, or one "
          "log.\n"
          "\nCommands:\n",
          out);
    for (size_t i = 0; i < RSCI_COUNT_OF(commands); i++)
        fprintf(out, "  %-15s %s\n", commands[i].name, commands[i].help);
    fputs(
        "  help            this text\n"
        "\nOptions:\n"
        "  --json          print JSON: one object, or for a dump one a line\n"
        "  --run ID        read the run whose id starts with ID, and not the newest\n"
        "  --share P%      report: find what cost at least P% of the run (default 10%)\n"
        "  --links         report: the node-to-node matrix and the ledger, instead of the tables\n"
        "  --threshold P%  diff: fail if the run, or any of its costs, grew by P% of the old run\n"
        "  --version       print the version\n"
        "\nExit status: 0 done, even if only in part; 1 nothing usable; 2 bad usage; 3 over the "
        "threshold.\n",
        out);
    return out == stdout ? DONE : BAD_USAGE;
}

static enum exit_status run_command(const struct command *command, char **words)
{
    struct rsci_arguments arguments;
    if (!rsci_arguments_parse(words, command->syntax, &arguments))
        return BAD_USAGE;
    return arguments.wants_help ? print_help(stdout) : command->run(&arguments);
}

static enum exit_status dispatch(const char *name, char **words)
{
    if (strcmp(name, "help") == 0 || rsci_is_help_option(name))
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
