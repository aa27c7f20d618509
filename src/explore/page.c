// Compiles one file while the explorer watches, and writes its page.
#include "explore/explore.h"
#include "pipeline/pipeline.h"

static FrontJob read_input(const Options *options, FrontOutput output) {
    FrontJob job = {options->inputs.items[0].text, .output = output, .arena = options->arena};
    FrontOptions settings = options->front;
    settings.no_warnings |= output == FRONT_TOKENS; // the other run has printed them
    if (!front_run(&settings, &job))
        fail_with_status(EXIT_BAD_INPUT);
    return job;
}

void explore_file(const Options *given) {
    Options options = *given;
    options.goal = GOAL_ASSEMBLY; // the file may be one of many, even if it has `main`

    FrontJob tree = read_input(&options, FRONT_AST), tokens = read_input(&options, FRONT_TOKENS);
    Explorer *explorer = explorer_create(options.arena, &tree, &options.predict);
    explorer_add_tokens(explorer, &tokens);
    explorer_add_tree(explorer, &tree);
    explorer_add_stage(tree.module, "front end", explorer);
    options.after_pass = explorer_add_stage;
    options.after_pass_data = explorer;
    pipeline_run(tree.module, &options);

    Text assembly = {0};
    options.back.debug = true; // for the line directives; it does not change the code
    Module *legal = ir_copy_module(tree.module);
    pipeline_generate(legal, &options, &assembly);
    ir_free_module(legal);
    explorer_add_assembly(explorer, assembly.data);
    cJSON *document = explorer_finish(explorer);
    pipeline_describe_plan(&options, cJSON_AddObjectToObject(document, "purposes"));
    page_write("explore", document, options.output);

    cJSON_Delete(document);
    text_free(&assembly);
    text_free(&tokens.text);
    text_free(&tree.text);
    ir_free_module(tree.module);
}
