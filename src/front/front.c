// Runs the front end on one file.
#include "syntax.h"

static void run_phases(Front *front) {
    FrontJob *job = front->job;
    set_up_warnings(front);
    register_keywords(front);
    start_preprocessor(front);
    depend_on_fact_files(front);
    if (job->output == FRONT_PREPROCESSED || job->output == FRONT_MACROS || job->output == FRONT_TOKENS) {
        (job->output == FRONT_PREPROCESSED ? print_preprocessed
         : job->output == FRONT_MACROS     ? print_macros
                                           : print_tokens)(front, &job->text);
        return;
    }
    Unit unit = {front, .module = job->module = ir_new_module(job->path)};
    parse_translation_unit(&unit);
    for (size_t i = 0; i < front->identities.count; i++)
        PUSH(&unit.module->arena, unit.module->assembly,
             arena_format(&unit.module->arena, ".ident %s", front->identities.items[i]));
    if (!front->error_count)
        finish_symbols(&unit);
    if (!front->error_count && (front->options->sanitizers & SANITIZE_ADDRESS))
        add_redzones(&unit);
    if (!front->error_count && front->options->describes_source)
        describe_for_debugger(&unit);
}

bool front_run(const FrontOptions *options, FrontJob *job) {
    Front *const front = NEW(job->arena, Front);
    jmp_buf give_up;
    *front = (Front){.options = options, .job = job, .give_up = &give_up};
    if (!setjmp(give_up))
        run_phases(front);
    stop_preprocessor(front);
    arena_free(&front->arena);
    if (front->error_count && job->module) {
        ir_free_module(job->module);
        job->module = NULL;
    }
    return !front->error_count;
}
