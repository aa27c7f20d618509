// --keep-ir: an instrumented build leaves each module's IR under the name of its section of the profile. Training then
// needs neither the sources nor their flags.
#include "pipeline/pipeline.h"

#include <inttypes.h>

const char *kept_ir_path(Arena *arena, const char *directory, uint64_t section) {
    return arena_format(arena, "%s/%016" PRIx64 ".hir", directory, section);
}

void pipeline_run_keeping_ir(Module *module, const Options *options) {
    Text text = {0};
    pipeline_run_part(module, options, NULL, "probes");
    ir_print_module(module, &text);
    pipeline_run_part(module, options, "probes", "counters");
    directory_create(options->kept_ir);
    file_write(kept_ir_path(options->arena, options->kept_ir, profile_section_name(module)), text.data, text.length);
    text_free(&text);
    pipeline_run_part(module, options, "counters", NULL);
}
