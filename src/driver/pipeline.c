// The pipeline, as one table. Dumps, timing, verification and --passes= all come from it.
#include "hunch/driver.h"
#include "hunch/opt.h"

#include <string.h>

typedef struct Pass {
    const char *name;
    int least_level;
    void (*on_function)(Function *function);
    void (*on_module)(Module *module, const Options *options);
    const char *purpose;
    bool skips_wcet; // the code that was analysed must be the code that is shipped
} Pass;

static void run_required_inline(Module *module, const Options *options) { (void)options, inline_required(module); }
static void run_dead_symbols(Module *module, const Options *options) { (void)options, remove_dead_symbols(module); }
static void run_predict(Module *module, const Options *options) { predict_at_parse(module, &options->predict); }
static void run_predict_context(Module *module, const Options *options) {
    predict_in_context(module, &options->predict);
}

static void run_probes(Module *module, const Options *options) {
    if (options->profile_output)
        profile_insert_probes(module);
}

static void run_counters(Module *module, const Options *options) {
    if (options->profile_output)
        profile_lower_probes(module, options->profile_output);
}

// Whether the module will be linked with nothing but libraries.
static bool is_whole_program(const Options *options) {
    size_t files = 0;
    for (size_t i = 0; i < options->inputs.count; i++) {
        const char *text = options->inputs.items[i].text;
        files += !starts_with(text, "-l") && !starts_with(text, "-L") && strcmp(text, "-pthread") != 0;
    }
    return options->goal == GOAL_LINK && !options->is_shared && files == 1;
}

static void run_unreached(Module *module, const Options *options) {
    if (options->back.follows_heat && is_whole_program(options))
        mark_unreached_cold(module);
}

static bool makes_variants(const Options *options) {
    return options->back.follows_heat &&
           (options->inlining.policy == INLINE_FOREST || options->inlining.policy == INLINE_RANDOM);
}

static void run_specialise(Module *module, const Options *options) {
    if (makes_variants(options))
        specialise_module(module, options->inlining.heat);
}

static void run_split(Module *module, const Options *options) {
    if (makes_variants(options))
        split_module(module);
}

static void run_switches(Module *module, const Options *options) {
    FOR_EACH_FUNCTION (function, module)
        if (options->back.follows_heat)
            peel_switches(function);
}

static void run_heat(Module *module, const Options *options) {
    spare_huge_functions(module);
    if (options->back.follows_heat)
        follow_heat(module, options->inlining.heat);
}

static void run_library(Module *module, const Options *options) { (void)options, simplify_library_calls(module); }

static void run_packing(Module *module, const Options *options) {
    FOR_EACH_FUNCTION (function, module)
        if (options->inlining.splits_copies)
            pack_passed_structs(function);
}

static void run_unroll(Module *module, const Options *options) {
    if (options->back.follows_heat)
        unroll_hot_loops(module, options->inlining.heat);
}

static void run_recursion(Module *module, const Options *options) {
    if (makes_variants(options))
        inline_recursion(module, options->back.level);
}

static void run_copies(Module *module, const Options *options) {
    FOR_EACH_FUNCTION (function, module)
        if (options->inlining.splits_copies)
            split_copies(function);
}

static void run_inline(Module *module, const Options *options) {
    options->for_wcet ? inline_for_wcet(module, options) : inline_module(module, &options->inlining);
}

static const Pass PASSES[] = {
    {"dead-symbols", 0, NULL, run_dead_symbols, "drop what nothing uses", false},
    {"required-inline", 0, NULL, run_required_inline, "inline always_inline functions", false},
    {"promote", 1, promote_slots, NULL, "move local variables into SSA form", false},
    {"constants", 1, propagate_constants, NULL, "fold constants and decided branches", false},
    {"dead-code", 1, remove_dead_code, NULL, "remove unused instructions", false},
    {"cfg", 1, simplify_cfg, NULL, "thread jumps, and merge and skip blocks", false},
    {"constants", 1, propagate_constants, NULL, NULL, false},
    {"values", 1, number_values, NULL, "reuse equal computations", false},
    {"dead-code", 1, remove_dead_code, NULL, NULL, false},
    {"dead-symbols", 0, NULL, run_dead_symbols, NULL, false},
    {"tables", 2, bypass_tables, NULL, "switch on an index, not on its entry in a constant table", true},
    {"sites", 0, number_sites, NULL, "number branches and calls for profiles", false},
    {"probes", 0, NULL, run_probes, "mark what -fprofile-generate counts", false},
    {"predict", 0, NULL, run_predict, "predict branches with the parse model", false},
    {"copies", 2, NULL, run_copies, "copy small structs member by member, here and after each inlining", false},
    {"unreached", 2, NULL, run_unreached, "in a program of one file, call cold what main cannot reach", false},
    {"specialise", 2, NULL, run_specialise, "copy functions for their constant arguments", false},
    {"split", 2, NULL, run_split, "split early exits from the rest of a function", false},
    {"inline", 0, NULL, run_inline, "decide call sites and inline them", false},
    {"specialise", 2, NULL, run_specialise, NULL, false},
    {"recursion", 2, NULL, run_recursion, "inline small recursive functions into themselves", false},
    {"unreached", 2, NULL, run_unreached, NULL, false},
    {"predict-context", 0, NULL, run_predict_context, "predict inlined branches again, in context", false},
    {"counters", 0, NULL, run_counters, "turn the marks into counters", false},
    {"unroll", 2, NULL, run_unroll, "unroll hot loops of constant count", false},
    {"library", 2, NULL, run_library, "simplify string and printing calls with literal arguments", true},
    {"copies", 2, NULL, run_packing, NULL, false},
    {"addresses", 2, order_addresses, NULL, "move constant offsets to the outside of addresses", true},
    {"stores", 2, join_stores, NULL, "join the stores that write an integer byte by byte", true},
    {"ranges", 2, join_range_tests, NULL, "test two bounds of one value with one comparison", true},
    {"switches", 2, NULL, run_switches, "test a dominant case before its switch, and copy an interpreter's dispatch",
     false},
    {"heat", 1, NULL, run_heat, "choose the loops that GCC may vectorize, and the functions that it makes small",
     false},
};

static size_t find_pass(const char *name) {
    for (size_t i = 0; i < COUNT_OF(PASSES); i++)
        if (!strcmp(PASSES[i].name, name))
            return i;
    fail_usage("there is no pass named '%s'; --list-passes shows them", name);
}

void pipeline_print_passes(void) {
    for (size_t i = 0; i < COUNT_OF(PASSES); i++)
        printf("%-16s %s\n", PASSES[i].name, PASSES[i].purpose ? PASSES[i].purpose : "again");
}

void pipeline_describe_passes(cJSON *purposes) {
    for (size_t i = 0; i < COUNT_OF(PASSES); i++)
        if (PASSES[i].purpose)
            json_add_text(purposes, PASSES[i].name, PASSES[i].purpose);
}

static void verify_after(const Module *module, const char *stage) {
    Text problem = {0};
    if (!verify_module(module, &problem))
        fail_internal("the IR is broken after %s: %s", stage, problem.data);
}

static void run_pass(Module *module, const Options *options, const Pass *pass) {
    double start = monotonic_seconds();
    if (starts_with(pass->name, EXTERNAL_PASS_PREFIX))
        run_external_pass(module, pass->name + strlen(EXTERNAL_PASS_PREFIX));
    else if (pass->on_module)
        pass->on_module(module, options);
    else
        FOR_EACH_FUNCTION (function, module)
            pass->on_function(function);
    if (options->times_passes)
        fprintf(stderr, "%-16s %9.3f ms\n", pass->name, 1e3 * (monotonic_seconds() - start));
    if (options->verifies)
        verify_after(module, pass->name);
    if (options->after_pass)
        options->after_pass(module, pass->name, options->after_pass_data);
    if (options->dump_after && (!strcmp(options->dump_after, "all") || !strcmp(options->dump_after, pass->name))) {
        Text dump = {0};
        ir_print_module(module, &dump);
        fprintf(stderr, "; after %s\n%s", pass->name, dump.data);
        text_free(&dump);
    }
}

bool is_pass_disabled(const Options *options, const char *name) {
    bool is_named = false;
    for (size_t i = 0; i < options->disabled_passes.count; i++)
        is_named |= !strcmp(PASSES[find_pass(options->disabled_passes.items[i])].name, name);
    return is_named;
}

// An added pass follows the last row of the name that it gives, whether or not that row runs.
static void run_added_passes(Module *module, const Options *options, size_t row) {
    for (size_t i = 0; i < options->added_passes.count; i++) {
        AddedPass added = options->added_passes.items[i];
        size_t last = find_pass(added.after);
        for (size_t later = last; later < COUNT_OF(PASSES); later++)
            last = strcmp(PASSES[later].name, added.after) ? last : later;
        if (last == row)
            run_pass(module, options, &(Pass){.name = added.name});
    }
}

void pipeline_run_part(Module *module, const Options *options, const char *first, const char *stop) {
    for (size_t i = first ? find_pass(first) : 0, end = stop ? find_pass(stop) : COUNT_OF(PASSES); i < end; i++) {
        if (options->back.level >= PASSES[i].least_level && !is_pass_disabled(options, PASSES[i].name) &&
            !(options->for_wcet && PASSES[i].skips_wcet))
            run_pass(module, options, &PASSES[i]);
        run_added_passes(module, options, i);
    }
}

void pipeline_run(Module *module, const Options *options) {
    if (options->dump_after && strcmp(options->dump_after, "all") != 0 &&
        !starts_with(options->dump_after, EXTERNAL_PASS_PREFIX))
        find_pass(options->dump_after);
    if (options->verifies)
        verify_after(module, "the front end");
    if (!options->passes) {
        pipeline_run_part(module, options, NULL, NULL);
        return;
    }
    Strings names = split_string(options->arena, options->passes, ",");
    for (size_t i = 0; i < names.count; i++)
        run_pass(module, options,
                 starts_with(names.items[i], EXTERNAL_PASS_PREFIX) ? &(Pass){.name = names.items[i]}
                                                                   : &PASSES[find_pass(names.items[i])]);
}
