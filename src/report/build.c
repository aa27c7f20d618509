// The executables of a report. Marks are calls while hunch's passes decide, and are taken out for the plain executable.
#include "options/options.h"
#include "study.h"

#include <string.h>

Options study_options(const Experiment *study, const char *level, const Strings *extra) {
    Arena *arena = study->report.arena;
    // In DWARF 5, addr2line mistakes the first source file for the name of the unit.
    const char *const own[] = {level, "-g", "-Xbackend", "-gdwarf-4", "-D__HUNCH_REGIONS__"};
    Strings words = {0};
    for (size_t i = 0; i < study->words.count; i++)
        PUSH(arena, words, study->words.items[i]);
    for (size_t i = 0; i < COUNT_OF(own); i++)
        PUSH(arena, words, own[i]);
    for (size_t i = 0; extra && i < extra->count; i++)
        PUSH(arena, words, extra->items[i]);
    if (study->runtime.count) // the first build has shown the warnings
        PUSH(arena, words, "-w");
    return options_parse(arena, &words);
}

static bool remove_marks(Module *module) {
    bool found = false;
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (instruction, block) {
                const Symbol *callee = ir_direct_callee(instruction);
                if (callee && starts_with(callee->name, "__hunch_region_")) {
                    ir_remove(instruction);
                    found = true;
                }
            }
        }
    }
    FOR_EACH_FUNCTION (function, module)
        if (found)
            ir_tidy(function);
    return found;
}

static const char *emit_object(Module *module, const Options *options) {
    Text assembly = {0};
    // The sampler's imports would otherwise shift the code, which alone can change a loop's speed by a tenth.
    text_add(&assembly, "\t.section\t.text.startup,\"ax\",@progbits\n\t.p2align 12\n\t.text\n\t.p2align 12\n");
    pipeline_generate(module, options, &assembly);
    const char *object = assemble_to_temporary(options, &assembly);
    text_free(&assembly);
    return object;
}

// What is being built. Either list of inputs may go unused.
typedef struct Job {
    Experiment *study;
    Options options;
    Variant *level; // NULL unless remarks and a plain executable are wanted
    Options plain, annotated;
} Job;

static void add_input(Options *options, const char *text, InputKind kind) {
    PUSH(options->arena, options->inputs, ((Input){text, kind}));
}

static void compile_unit(Job *job, Module *module) {
    Report *report = &job->study->report;
    bool is_focus = job->level == report->focus;
    if (job->level) {
        report_add_outline(report, module);
        module->remarks = &job->level->remarks;
    }
    pipeline_run_part(module, &job->options, NULL, "inline");
    job->study->file_count += is_focus;
    if (is_focus)
        report_add_calls(report, module, &job->study->profile);
    pipeline_run_part(module, &job->options, "inline", NULL);
    if (is_focus)
        report_add_branches(report, module, &job->study->profile);
    const char *object = emit_object(module, &job->options);
    add_input(&job->annotated, object, INPUT_LINKER);
    module->remarks = NULL; // they describe the code that is sampled
    add_input(&job->plain, job->level && remove_marks(module) ? emit_object(module, &job->options) : object,
              INPUT_LINKER);
    ir_free_module(module);
}

static void read_amalgamations(Report *report, const Options *options, Input input) {
    FrontJob job = {input.text, .output = FRONT_PREPROCESSED, .arena = options->arena};
    if (!front_run(&options->front, &job))
        fail_with_status(EXIT_BAD_INPUT);
    text_free(&job.text);
    report_add_amalgamation(report, input.text);
    for (size_t i = 0; i < job.dependencies.count; i++)
        report_add_amalgamation(report, job.dependencies.items[i].path);
}

static const char *link_executable(const Options *options) {
    const char *path = temporary_path(options->arena, "");
    build_program(options, path);
    return path;
}

// Returns the annotated executable.
static const char *build(Experiment *study, Options options, Variant *level) {
    Job job = {study, options, level, options, options};
    job.plain.for_wcet = job.annotated.for_wcet = false; // these only link
    memset(&job.plain.inputs, 0, sizeof job.plain.inputs);
    memset(&job.annotated.inputs, 0, sizeof job.annotated.inputs);
    bool joins = options.whole_program || options.for_wcet, has_joined = false;
    for (size_t i = 0; i < options.inputs.count; i++) {
        Input input = options.inputs.items[i];
        if (input.kind == INPUT_C && level == study->report.focus)
            read_amalgamations(&study->report, &options, input);
        if (input.kind > INPUT_IR) {
            add_input(&job.plain, input.text, input.kind);
            add_input(&job.annotated, input.text, input.kind);
        } else if (!has_joined) {
            compile_unit(&job, joins ? load_program(&options) : load_module(&options, input));
            has_joined = joins;
        }
    }
    if (!study->runtime.count)
        link_sampler(&options, &study->runtime);
    for (size_t i = 0; i < study->runtime.count; i++)
        add_input(&job.annotated, study->runtime.items[i], INPUT_LINKER);
    if (level)
        level->plain = link_executable(&job.plain);
    return link_executable(&job.annotated);
}

void study_build_level(Experiment *study, Variant *level) {
    if (study->request.project)
        project_build_level(study, level);
    else
        level->annotated = build(study, study_options(study, level->name, NULL), level);
}

void study_build_experiment(Experiment *study, Variant *experiment, const Strings *flags) {
    if (study->request.project)
        project_build_variant(study, experiment, flags, false);
    else
        experiment->annotated = build(study, study_options(study, study->report.focus->name, flags), NULL);
}

void study_build_trial(Experiment *study, Variant *trial, const Strings *flags) {
    if (study->request.project) {
        project_build_variant(study, trial, flags, false);
        return;
    }
    build(study, study_options(study, study->report.focus->name, flags), trial);
    trial->annotated = trial->plain;
}

Variant study_build_counting(Experiment *study, const char *profile_path) {
    const char *flag = arena_format(study->report.arena, "-fprofile-generate=%s", profile_path);
    Variant counting = {0};
    if (study->request.project)
        project_build_variant(study, &counting, &(Strings){&flag, 1, 1}, true);
    else
        study_build_experiment(study, &counting, &(Strings){&flag, 1, 1});
    path_remove(profile_path); // the build's own programs count too
    return counting;
}
