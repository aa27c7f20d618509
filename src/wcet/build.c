// Compiling under --objective=wcet. hunch wcet goes the same way, so the code that it analyses is the code that ships.
#include "build.h"

#include "opt/opt.h"

#include <string.h>

enum { STEPS_PER_WORK = 4000 }; // of abstract execution, in the time that a build takes for one IR instruction

void configure_for_wcet(Options *options) {
    if (options->profile_output || options->predict.profile)
        fail_usage("a profile says nothing of the worst case; leave it out with --objective=wcet");
    options->front.keeps_flow_facts = true;
    options->whole_program = true;
    options->inliner = inline_for_wcet;
    options->resolve_fact_names = resolve_fact_names;
    // What is likely says nothing of the worst path.
    options->predict.predictor = "backend";
    // GCC's other ways to copy memory are loops that carry no marks, or string instructions of unknown length.
    PUSH(options->arena, options->back.flags, "-mstringop-strategy=libcall");
    // The bound would charge the slower part of a split loop for all of its trips.
    PUSH(options->arena, options->back.flags, "-fno-split-loops");
}

static Strings entry_names(Arena *arena, const Options *options, const Module *module) {
    Strings names = {0};
    for (size_t i = 0; i < MAXIMUM(options->entries.count, 1); i++)
        PUSH(arena, names,
             arena_format(arena, "%s", find_entry(module, i ? options->entries.items[i] : options->entry)->name));
    return names;
}

static Strings library_directories(Arena *arena, const Options *options) {
    Strings directories = {0};
    for (size_t i = 0; i < options->inputs.count; i++) {
        const char *word = options->inputs.items[i].text;
        if (starts_with(word, "-L") || *word != '-')
            PUSH(arena, directories, *word == '-' ? word + strlen("-L") : path_directory(arena, word));
    }
    return directories;
}

static bool has_linker_word(const Options *options, const char *word) {
    for (size_t i = 0; i < options->inputs.count; i++)
        if (options->inputs.items[i].kind == INPUT_LINKER && strstr(options->inputs.items[i].text, word))
            return true;
    return false;
}

Target target_create(Arena *arena, const Options *options, const Module *module) {
    const char *path = options->machine_path ? options->machine_path : resource_path(arena, "models/machine.json");
    return (Target){.options = options,
                    .machine = read_cost_model(arena, path),
                    .memory = memory_named(options->memory),
                    .entries = entry_names(arena, options, module),
                    .executable = temporary_path(arena, "")};
}

static void generate(const Options *options, const Module *module, Text *assembly) {
    Options with_lines = *options;
    with_lines.back.debug = true;
    Module *legal = ir_copy_module(module);
    legal->remarks = module->remarks;
    pipeline_generate(legal, &with_lines, assembly);
    ir_free_module(legal);
}

// The last build is most often one of the trials again.
static void emit_assembly(const Options *options, Module *module, Text *assembly) {
    TrialBuilds *builds = module->remarks ? NULL : options->trial_builds;
    Text key = {0};
    if (builds)
        ir_print_module(module, &key);
    const char *known = builds ? map_get(&builds->assemblies, key.data) : NULL;
    if (known)
        text_add(assembly, known);
    else
        generate(options, module, assembly);
    if (builds && !known)
        map_put(&builds->arena, &builds->assemblies, key.data,
                arena_string(&builds->arena, assembly->data, assembly->length));
    text_free(&key);
}

Listing *target_link(const Target *target, Arena *arena, Module *module) {
    Text assembly = {0}, labelled = {0};
    emit_assembly(target->options, module, &assembly);
    const Symbol *start = ir_find_symbol(module, "main");
    Options options = *target->options;
    // A task is analysed without the start-up code and the drivers that its firmware will have.
    if (!start || !start->function) {
        text_add(&assembly, "\t.text\n\t.weak\tmain\n\t.type\tmain, @function\nmain:\n\txorl\t%eax, "
                            "%eax\n\tret\n\t.size\tmain, .-main\n");
        options.inputs.capacity = options.inputs.count;
        PUSH(arena, options.inputs, ((Input){"-Wl,--unresolved-symbols=ignore-all", INPUT_LINKER}));
    }
    Listing *listing = NEW(arena, Listing);
    *listing = (Listing){.arena = arena,
                         .machine = &target->machine,
                         .module = module,
                         .entry = target->entries.items[0],
                         .executable = target->executable};
    listing->is_for_gold = has_linker_word(&options, "-fuse-ld=gold") && has_linker_word(&options, "-gc-sections");
    listing->code = machine_parse_finished(arena, assembly.data);
    listing_find_points(listing, &labelled);
    listing_add_table(listing, &target->entries, &labelled);
    link_assembly(&options, &labelled, target->executable);
    listing_decode(listing, loader_open(arena, target->executable, library_directories(arena, &options)));
    text_free(&assembly);
    text_free(&labelled);
    return listing;
}

static Listing *build_trial(const void *context, Arena *arena, Module *module) {
    const Target *target = context;
    Options quiet = *target->options;
    quiet.dump_after = NULL;
    quiet.times_passes = false;
    module->remarks = NULL;
    pipeline_run_part(module, &quiet, "predict-context", NULL);
    return target_link(target, arena, module);
}

// Loop bounds are inferred on SSA form, so every -O level gets it. Returns the steps that were executed.
static double prepare(Module *module, const Options *options) {
    if (options->resolve_fact_names) // no link has joined the program
        resolve_fact_names(&module, 1);
    FOR_EACH_FUNCTION (function, module)
        clean_function(function);
    if (options->back.level > 0)
        find_read_only_variables(module);
    Strings names = entry_names(options->arena, options, module);
    Symbols entries = {0};
    for (size_t i = 0; i < names.count; i++)
        PUSH(options->arena, entries, ir_find_symbol(module, names.items[i]));
    return facts_prepare(module, &entries);
}

Study target_study(const Target *target, Arena *arena, Module *module) {
    double steps = prepare(module, target->options);
    Study study = {
        .arena = arena, .module = module, .entries = target->entries, .build = build_trial, .context = target};
    study.forced = target->options->inlining.forced;
    study.forbidden = target->options->inlining.forbidden;
    study.code_limit = target->options->code_budget;
    if (target->memory == MEMORY_SCRATCHPAD &&
        (study.code_limit == 0 || study.code_limit > target->machine.scratchpad_bytes))
        study.code_limit = target->machine.scratchpad_bytes;
    study_start(&study, target->options->code_budget > 0);
    study.allowance -= steps / STEPS_PER_WORK;
    return study;
}

Forest read_wcet_forest(Arena *arena, const Options *options, ForestQuestion question) {
    return forest_read(arena, forest_path(arena, options->models, memory_named(options->memory), question),
                       WCET_SCHEMA);
}

static void inline_by_forests(Module *module, const Options *options) {
    Arena arena = {0};
    Target target = target_create(&arena, options, module);
    Forest gain = read_wcet_forest(&arena, options, QUESTION_GAIN);
    Forest harmless = read_wcet_forest(&arena, options, QUESTION_HARMLESS);
    const Forest *forests[QUESTION_COUNT] = {&gain, options->wants_large_gains_only ? NULL : &harmless};
    Study study = target_study(&target, &arena, module);
    inline_by_forest(&study, target.memory, forests, !options->skips_reanalysis);
    arena_free(&arena);
}

static bool raises_a_bound(Study *study, CodeMemory memory, const InlineOptions *rule) {
    Module *copy = ir_copy_module(study->module);
    inline_module(copy, rule);
    remove_dead_symbols(copy);
    study->wants[memory] = true;
    Trial inlined = study_try_module(study, copy);
    Trial plain = study_try(study, NEW_ARRAY(study->arena, bool, study->sites.count + 1));
    ir_free_module(copy);
    bool is_raised = inlined.cycles[memory] > plain.cycles[memory];
    for (size_t i = 0; i + 1 < study->entries.count; i++)
        is_raised |= inlined.other_cycles[i] > plain.other_cycles[i];
    return is_raised && (study->code_limit <= 0 || plain.code_bytes <= study->code_limit);
}

// The rule that -O1 implies is held against no inlining, as the forests are. One that was asked for is not.
static void inline_by_rule(Module *module, const Options *options) {
    bool is_implied = !options->policy && options->inlining.policy == INLINE_SIZE && !options->inlining.forced.count;
    bool is_checked = is_implied && options->goal == GOAL_LINK && !options->is_shared && !options->skips_reanalysis;
    bool is_harmful = false;
    if (is_checked) {
        Arena arena = {0};
        Target target = target_create(&arena, options, module);
        Study study = target_study(&target, &arena, module);
        is_harmful = study.sites.count && raises_a_bound(&study, target.memory, &options->inlining);
        arena_free(&arena);
    } else {
        prepare(module, options);
    }
    if (!is_harmful)
        inline_module(module, &options->inlining);
    remove_dead_symbols(module);
}

void inline_for_wcet(Module *module, const Options *options) {
    (options->inlining.policy == INLINE_FOREST ? inline_by_forests : inline_by_rule)(module, options);
    facts_lower(module);
}
