#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/status.h"
#include "tools/commands/exporting.h"
#include "tools/export/hints.h"
#include "tools/export/legion/program.h"
#include "tools/export/legion/readers.h"

struct viewing {
    const struct rsci_legion_reader *reader;
    struct rsci_selection selection;
    struct rsci_output *output; /* it is never published, so it goes as a draft does */
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool has_wayland(void)
{
    return variable("WAYLAND_DISPLAY") || variable("WAYLAND_SOCKET");
}

static bool has_display(void)
{
    if (has_wayland() || variable("DISPLAY"))
        return true;
    rsci_warn("there is no display for the viewer's window; log in with ssh -X, or run");
    rsci_warn("    rscope export DIR --to legion-prof");
    return RSCI_FAIL(false, "and open the result with legion_prof on a machine that has one");
}

static void say_how_to_install(void)
{
    rsci_warn(
        "    cargo install legion_prof --locked --version %s",
        (has_wayland() ? rsci_legion_newest_reader() : rsci_legion_newest_reader_for_x11())->crate);
}

static const struct rsci_legion_reader *installed_reader(void)
{
    struct rsci_words version = rsci_legion_program_version();
    const struct rsci_legion_reader *reader =
        *version.text ? rsci_legion_reader_installed(version.text) : NULL;
    if (!reader) {
        rsci_warn("view needs legion_prof on the PATH. Rust's cargo puts it in ~/.cargo/bin:");
        say_how_to_install();
    }
    return reader;
}

static rsc_status write_runs(struct rsci_run *runs, const struct rsci_arguments *arguments,
                             const void *context)
{
    const struct viewing *viewing = context;
    struct rsci_scene scene;
    rsc_status status = rsci_scene_init(&scene, runs, arguments->path_count, &viewing->selection);
    viewing->output->progress = &scene.progress;
    if (status == RSC_OK)
        status = rsci_legion_prof_format.write(
            &(struct rsci_export){&scene, viewing->output, viewing->reader->release});
    viewing->output->progress = NULL;
    if (status == RSC_OK && viewing->output->failed)
        status = RSCI_FAIL(RSC_ERR_SYSTEM, "TMPDIR names another place for the viewer's files");
    if (status == RSC_OK)
        rsci_print_export_hints(&scene, &rsci_legion_prof_format);
    rsci_scene_fini(&scene);
    return status;
}

static int is_log(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static rsc_status show(const char *directory)
{
    enum {
        FIRST_FILE = 2
    };
    struct dirent **entries;
    int count = scandir(directory, &entries, is_log, versionsort);
    if (count < 0)
        return RSCI_FAIL(RSC_ERR_SYSTEM, "cannot read %s: %s", directory, strerror(errno));
    char program[] = RSCI_LEGION_PROGRAM;
    char subcommand[] = "view";
    char **words = rsci_allocate((FIRST_FILE + (size_t)count + 1) * sizeof *words);
    words[0] = program;
    words[1] = subcommand;
    for (int i = 0; i < count; i++) {
        if (asprintf(&words[FIRST_FILE + i], "%s%s/%s", *directory == '-' ? "./" : "", directory,
                     entries[i]->d_name) < 0)
            rsci_out_of_memory();
        free(entries[i]);
    }
    free(entries);
    rsc_status status = rsci_legion_program_run(words);
    for (int i = 0; i < count; i++)
        free(words[FIRST_FILE + i]);
    free(words);
    return status;
}

/* Only afterwards, since a build of the user's own may have X11. */
static void explain_failure(const struct rsci_legion_reader *reader)
{
    if (!reader->needs_wayland || has_wayland())
        return;
    rsci_warn("legion_prof %s opens its window only on Wayland. For X11:", reader->release);
    say_how_to_install();
}

/* The runs are closed, and their damage is told, before the viewer starts. */
static enum rsci_exit_status write_and_show(const struct rsci_arguments *arguments,
                                            struct viewing viewing)
{
    char *path;
    if (asprintf(&path, "%s/rscope-view-%d", variable("TMPDIR") ? variable("TMPDIR") : P_tmpdir,
                 getpid()) < 0)
        rsci_out_of_memory();
    struct rsci_destination destination = {.path = path, .files = rsci_legion_prof_format.files};
    struct rsci_output output;
    enum rsci_exit_status status = RSCI_NOTHING_USABLE;
    if (rsci_output_init(&output, &destination) == RSC_OK) {
        viewing.output = &output;
        status = rsci_with_runs(arguments, write_runs, &viewing);
        if (status == RSCI_DONE && show(output.made) != RSC_OK) {
            explain_failure(viewing.reader);
            status = RSCI_NOTHING_USABLE;
        }
        rsci_output_fini(&output);
    }
    free(path);
    return status;
}

static enum rsci_exit_status view_runs(const struct rsci_arguments *arguments)
{
    if (arguments->as_json)
        return RSCI_FAIL(RSCI_BAD_USAGE, "--json does not apply to view, which prints no result");
    struct viewing viewing = {0};
    enum rsci_exit_status status = RSCI_BAD_USAGE;
    if (rsci_selection_parse(arguments, &viewing.selection)) {
        viewing.reader = has_display() ? installed_reader() : NULL;
        status = viewing.reader ? write_and_show(arguments, viewing) : RSCI_NOTHING_USABLE;
    }
    rsci_buffer_fini(&viewing.selection.nodes);
    return status;
}

const struct rsci_command rsci_view_command = {
    "view",
    "open a run in Legion Prof",
    {.runs = 1,
     .more_runs = true,
     .options = {&rsci_from_option, &rsci_until_option, &rsci_nodes_option, &rsci_beside_option}},
    view_runs,
};
