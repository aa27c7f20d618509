// --journal: a project's own build leaves behind what `hunch report` needs to know of each file.
#include "pipeline/pipeline.h"
#include "remarks/remarks.h"

#include <inttypes.h>
#include <string.h>

static const char *entry_path(const Module *module, const Options *options, const char *ending) {
    const char *source = path_absolute(options->arena, module->source);
    return arena_format(options->arena, "%s/%016" PRIx64 "%s", options->journal, hash_bytes(source, strlen(source)),
                        ending);
}

static void write_stage(const Module *module, const Options *options, const char *ending) {
    Text text = {0};
    ir_print_module(module, &text);
    file_write(entry_path(module, options, ending), text.data, text.length);
    text_free(&text);
}

void pipeline_run_with_journal(Module *module, const Options *options) {
    directory_create(options->journal);
    write_stage(module, options, JOURNAL_FRESH);
    pipeline_run_part(module, options, NULL, "inline");
    write_stage(module, options, JOURNAL_BEFORE_INLINING);
    pipeline_run_part(module, options, "inline", NULL);
    write_stage(module, options, JOURNAL_FINAL);
}

void finish_journal(const Module *module, const Options *options) {
    const char *directory = path_absolute(options->arena, ".");
    remarks_write_json(module->remarks, path_absolute(options->arena, module->source),
                       entry_path(module, options, JOURNAL_REMARKS));
    file_write(entry_path(module, options, JOURNAL_DIRECTORY), directory, strlen(directory));
}
