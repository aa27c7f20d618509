// Stops early and prints: -E, -M and --emit.
#include "pipeline/pipeline.h"

#include <string.h>

// Probabilities are shown for the source's branches, which these passes merge and cut up.
static const Options *keeping_branches(const Options *options) {
    Options *kept = arena_copy(options->arena, options, sizeof *options);
    kept->disabled_passes = split_string(options->arena, "strings ranges pairs switches", " ");
    for (size_t i = 0; i < options->disabled_passes.count; i++)
        PUSH(options->arena, kept->disabled_passes, options->disabled_passes.items[i]);
    return kept;
}

static void emit_module(Module *module, const Options *options, Text *printed) {
    const char *form = options->emit;
    if (!strcmp(form, "sites") || !strcmp(form, "features"))
        pipeline_run_part(module, options, NULL, !strcmp(form, "sites") ? "inline" : "predict");
    else
        compile_module(module, strcmp(form, "probabilities") ? options : keeping_branches(options),
                       path_base_name(module->source), NULL);
    if (!strcmp(form, "regions"))
        heat_print_regions(module, options->inlining.heat, options->predict.profile, printed);
    else if (!strcmp(form, "sites"))
        inline_print_sites(module, options->inlining.heat, printed);
    else
        (!strcmp(form, "ir")         ? ir_print_module
         : !strcmp(form, "ir-json")  ? ir_print_json
         : !strcmp(form, "dot")      ? ir_print_dot
         : !strcmp(form, "features") ? predict_print_features
                                     : predict_print_probabilities)(module, printed);
}

void print_inputs(const Options *options) {
    const char *form = options->emit ? options->emit : "";
    FrontOutput output = !strcmp(form, "tokens") ? FRONT_TOKENS
                         : !strcmp(form, "ast")  ? FRONT_AST
                         : *form                 ? FRONT_IR
                         : options->lists_macros ? FRONT_MACROS
                                                 : FRONT_PREPROCESSED;
    Text printed = {0};
    if (output == FRONT_IR)
        emit_module(load_program(options), options, &printed);
    for (size_t i = 0; output != FRONT_IR && i < options->inputs.count; i++) {
        Input input = options->inputs.items[i];
        if (input.kind == INPUT_C || input.kind == INPUT_PREPROCESSED || input.kind == INPUT_ASSEMBLY_WITH_MACROS)
            print_input(options, input, output, &printed);
    }
    file_write(options->output ? options->output : "-", printed.data, printed.length);
    text_free(&printed);
}
