// The pipeline, as one table. What runs, dumps, timing, verification and --passes= all come from it.
#include "hunch/opt.h"
#include "hunch/pipeline.h"

#include <string.h>

// When a row runs, beside its least level. --passes= sets the level aside, but not this.
typedef struct Condition {
    bool (*holds)(const Options *options);
    const char *description;
} Condition;

static bool follows_heat(const Options *options) { return options->back.follows_heat; }
static bool is_not_for_wcet(const Options *options) { return !options->for_wcet; }
static bool counts_branches(const Options *options) { return options->profile_output; }
static bool splits_copies(const Options *options) { return options->inlining.splits_copies; }

static bool makes_variants(const Options *options) {
    InlinePolicy policy = options->inlining.policy;
    return follows_heat(options) && (policy == INLINE_FOREST || policy == INLINE_RANDOM);
}

// Whether the module will be linked with nothing but libraries.
static bool is_whole_program(const Options *options) {
    size_t files = 0;
    for (size_t i = 0; i < options->inputs.count; i++)
        files += !is_among(options->inputs.items[i].text, "-l* -L* -pthread");
    return follows_heat(options) && options->goal == GOAL_LINK && !options->is_shared && files == 1;
}

static bool has_plain_frames(const Options *options) { return back_has_plain_frames(&options->back); }

static const Condition PLAIN_FRAMES = {has_plain_frames, "following heat, without AVX or a frame pointer"};
static const Condition BY_HEAT = {follows_heat, "following heat"}, COUNTING = {counts_branches, "-fprofile-generate"},
                       VARIANTS = {makes_variants, "following heat, with the forest"},
                       ONE_FILE = {is_whole_program, "following heat, in a program of one file"},
                       SPLITTING = {splits_copies, "not for WCET"},
                       NOT_WCET = {is_not_for_wcet, "not for WCET"}; // the code analysed must be the code shipped

// Each of these only hands a pass its part of the options.
static void run_predict(Module *module, const Options *options) { predict_at_parse(module, &options->predict); }
static void run_context(Module *module, const Options *options) { predict_in_context(module, &options->predict); }
static void run_counters(Module *module, const Options *options) {
    profile_lower_probes(module, options->profile_output);
}
static void run_specialise(Module *module, const Options *options) {
    specialise_module(module, options->inlining.heat);
}
static void run_targets(Module *module, const Options *options) { guess_targets(module, options->inlining.heat); }
static void run_recursion(Module *module, const Options *options) { inline_recursion(module, options->back.level); }
static void run_unroll(Module *module, const Options *options) { unroll_hot_loops(module, options->inlining.heat); }
static void run_strings(Module *module, const Options *options) { hasten_comparisons(module, options->inlining.heat); }
static void run_heat(Module *module, const Options *options) { follow_heat(module, options->inlining.heat); }
static void run_inline(Module *module, const Options *options) { options->inliner(module, options); }

static void drop_words(Function *function) {
    FOR_EACH_BLOCK (block, function)
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            block->last->exit.edges[i].words = NULL;
}

typedef struct Pass {
    const char *name; // unique
    int least_level;
    const Condition *condition; // or NULL
    const char *purpose;        // NULL for an early run of its family's pass
    void (*on_function)(Function *function);
    void (*on_module)(Module *module);
    void (*with_options)(Module *module, const Options *options);
    const char *family; // the name of another row, which stands for this one too
} Pass;

// clang-format off
static const Pass PASSES[] = {
    {"early-dead-symbols", 0, NULL,       .on_module = remove_dead_symbols, .family = "dead-symbols"},
    {"early-saves",        2, &PLAIN_FRAMES, .on_function = drop_saves, .family = "saves"},
    {"required-inline",    0, NULL,       "inline always_inline functions", .on_module = inline_required},
    {"promote",            1, NULL,       "move local variables into SSA form", .on_function = promote_slots},
    {"early-constants",    1, NULL,       .on_function = propagate_constants, .family = "constants"},
    {"early-dead-code",    1, NULL,       .on_function = remove_dead_code, .family = "dead-code"},
    {"cfg",                1, NULL,       "thread jumps, and merge and skip blocks", .on_function = simplify_cfg},
    {"constants",          1, NULL,       "fold constants and decided branches", .on_function = propagate_constants},
    {"values",             1, NULL,       "reuse equal computations", .on_function = number_values},
    {"dead-code",          1, NULL,       "remove unused instructions", .on_function = remove_dead_code},
    {"dead-symbols",       0, NULL,       "drop what nothing uses", .on_module = remove_dead_symbols},
    {"read-only",          2, &NOT_WCET,  "make constants of the static variables that are only read",
                                          .on_module = find_read_only_variables},
    {"tables",             2, &NOT_WCET,  "switch on an index, not on its entry in a constant table",
                                          .on_function = bypass_tables},
    {"sites",              0, NULL,       "number branches and calls for profiles", .on_function = number_sites},
    {"probes",             0, &COUNTING,  "mark what is to be counted", .on_module = profile_insert_probes},
    {"predict",            0, NULL,       "predict branches with the parse model", .with_options = run_predict},
    {"moves",              2, &NOT_WCET,  "make a load and a store of a memcpy of one word", .on_function = move_words},
    {"copies",             2, &SPLITTING, "copy small structs member by member, here and after each inlining",
                                          .on_function = split_copies},
    {"early-unreached",    2, &ONE_FILE,  .on_module = mark_unreached_cold, .family = "unreached"},
    {"early-specialise",   2, &VARIANTS,  .with_options = run_specialise, .family = "specialise"},
    {"targets",            2, &VARIANTS,  "test for the likely targets of indirect calls", .with_options = run_targets},
    {"split",              2, &VARIANTS,  "split early exits from the rest of a function", .on_module = split_module},
    {"inline",             0, NULL,       "decide call sites and inline them", .with_options = run_inline},
    {"specialise",         2, &VARIANTS,  "copy functions for their constant arguments",
                                          .with_options = run_specialise},
    {"recursion",          2, &VARIANTS,  "inline small recursive functions into themselves",
                                          .with_options = run_recursion},
    {"unreached",          2, &ONE_FILE,  "call cold what main cannot reach", .on_module = mark_unreached_cold},
    {"predict-context",    0, NULL,       "predict inlined branches again, in context", .with_options = run_context},
    {"counters",           0, &COUNTING,  "turn the marks into counters", .with_options = run_counters},
    {"unroll",             2, &BY_HEAT,   "unroll hot loops of constant count", .with_options = run_unroll},
    {"library",            2, &NOT_WCET,  "simplify string and printing calls with literal arguments",
                                          .on_module = simplify_library_calls},
    {"strings",            2, &BY_HEAT,   "compare the first bytes of strings before calling the library",
                                          .with_options = run_strings},
    {"hoist",              2, &NOT_WCET,  "call const and pure functions once for a whole loop", .on_function = hoist_calls},
    {"pack-structs",       2, &SPLITTING, "build the small structs that calls pass in registers",
                                          .on_function = pack_passed_structs, .family = "copies"},
    {"addresses",          2, &NOT_WCET,  "move constant offsets to the outside of addresses",
                                          .on_function = order_addresses},
    {"stores",             2, &NOT_WCET,  "join the stores that write an integer byte by byte",
                                          .on_function = join_stores},
    {"narrow",             2, &NOT_WCET,  "compare integers without promoting them", .on_function = narrow_comparisons},
    {"ranges",             2, &NOT_WCET,  "test two bounds of one value with one comparison",
                                          .on_function = join_range_tests},
    {"pairs",              2, &NOT_WCET,  "make one condition of two tests of a value", .on_function = pair_tests},
    {"switches",           2, &BY_HEAT,   "test a dominant case before its switch, and copy an interpreter's dispatch",
                                          .on_function = peel_switches},
    {"huge",               1, NULL,       "keep GCC's optimizers from functions that are too large for them",
                                          .on_module = spare_huge_functions, .family = "heat"},
    {"heat",               2, &BY_HEAT,   "choose the loops that GCC may vectorize, and the functions it makes small",
                                          .with_options = run_heat},
    {"restrict",           2, &NOT_WCET,  "tell the accesses through restrict parameters apart", .on_function = use_restrict},
    {"saves",              2, &PLAIN_FRAMES, "save values around rare calls, and not registers on entry",
                                          .on_function = choose_saves},
    {"words",              2, NULL,       "drop the source's names from the edges, now that the models have read them",
                                          .on_function = drop_words},
};
// clang-format on

typedef VECTOR(const Pass *) Plan;

static const Pass *find_pass(const char *name) {
    for (size_t i = 0; i < COUNT_OF(PASSES); i++)
        if (!strcmp(PASSES[i].name, name))
            return &PASSES[i];
    fail_usage("there is no pass named '%s'; --list-passes shows them", name);
}

static bool answers_to(const Pass *pass, const char *name) {
    return !strcmp(pass->name, name) || (pass->family && !strcmp(pass->family, name));
}

static bool is_disabled(const Options *options, const Pass *pass) {
    bool is_named = false;
    for (size_t i = 0; i < options->disabled_passes.count; i++)
        is_named |= answers_to(pass, find_pass(options->disabled_passes.items[i])->name);
    return is_named;
}

bool is_pass_disabled(const Options *options, const char *name) { return is_disabled(options, find_pass(name)); }

static void plan_if_it_applies(Plan *plan, const Options *options, const Pass *pass) {
    if (!pass->condition || pass->condition->holds(options))
        PUSH(options->arena, *plan, pass);
}

static const Pass *external_pass(Arena *arena, const char *name) {
    return arena_copy(arena, &(Pass){name, .purpose = "a program of your own"}, sizeof(Pass));
}

static const Pass *last_row_named(const char *name) {
    const Pass *last = find_pass(name);
    for (const Pass *row = last; row < PASSES + COUNT_OF(PASSES); row++)
        last = answers_to(row, name) ? row : last;
    return last;
}

// An added pass follows the row that it names, whether or not that row runs.
static Plan plan_rows(const Options *options, const char *first, const char *stop) {
    Plan plan = {0};
    const Pass *end = stop ? find_pass(stop) : PASSES + COUNT_OF(PASSES);
    for (const Pass *row = first ? find_pass(first) : PASSES; row < end; row++) {
        if (!is_disabled(options, row) && options->back.level >= row->least_level)
            plan_if_it_applies(&plan, options, row);
        for (size_t i = 0; i < options->added_passes.count; i++)
            if (last_row_named(options->added_passes.items[i].after) == row)
                PUSH(options->arena, plan, external_pass(options->arena, options->added_passes.items[i].name));
    }
    return plan;
}

static Plan plan_all(const Options *options) {
    if (!options->passes)
        return plan_rows(options, NULL, NULL);
    Plan plan = {0};
    Strings names = split_string(options->arena, options->passes, ",");
    for (size_t i = 0; i < names.count; i++)
        plan_if_it_applies(&plan, options,
                           starts_with(names.items[i], EXTERNAL_PASS_PREFIX)
                               ? external_pass(options->arena, names.items[i])
                               : find_pass(names.items[i]));
    return plan;
}

static const char *purpose_of(const Pass *pass) {
    return pass->purpose ? pass->purpose : find_pass(pass->family)->purpose;
}

void pipeline_print_passes(void) {
    for (const Pass *row = PASSES; row < PASSES + COUNT_OF(PASSES); row++)
        printf("%-18s %s (from -O%d%s%s)\n", row->name, purpose_of(row), row->least_level, row->condition ? "; " : "",
               row->condition ? row->condition->description : "");
}

void pipeline_print_plan(const Options *options) {
    Plan plan = plan_all(options);
    for (size_t i = 0; i < plan.count; i++)
        printf("%-18s %s\n", plan.items[i]->name, purpose_of(plan.items[i]));
}

void pipeline_describe_plan(const Options *options, cJSON *purposes) {
    Plan plan = plan_all(options);
    for (size_t i = 0; i < plan.count; i++)
        json_add_text(purposes, plan.items[i]->name, purpose_of(plan.items[i]));
}

void pipeline_describe_passes(cJSON *purposes) {
    for (size_t i = 0; i < COUNT_OF(PASSES); i++)
        json_add_text(purposes, PASSES[i].name, purpose_of(&PASSES[i]));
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
    else if (pass->with_options)
        pass->with_options(module, options);
    else if (pass->on_module)
        pass->on_module(module);
    else
        FOR_EACH_FUNCTION (function, module)
            pass->on_function(function);
    if (options->times_passes)
        fprintf(stderr, "%-16s %9.3f ms\n", pass->name, 1e3 * (monotonic_seconds() - start));
    if (options->verifies)
        verify_after(module, pass->name);
    if (options->after_pass)
        options->after_pass(module, pass->name, options->after_pass_data);
    if (options->dump_after && (!strcmp(options->dump_after, "all") || answers_to(pass, options->dump_after))) {
        Text dump = {0};
        ir_print_module(module, &dump);
        fprintf(stderr, "; after %s\n%s", pass->name, dump.data);
        text_free(&dump);
    }
}

static void run_plan(Module *module, const Options *options, Plan plan) {
    for (size_t i = 0; i < plan.count; i++)
        run_pass(module, options, plan.items[i]);
}

void pipeline_run_part(Module *module, const Options *options, const char *first, const char *stop) {
    run_plan(module, options, plan_rows(options, first, stop));
}

void pipeline_run(Module *module, const Options *options) {
    if (options->dump_after && !is_among(options->dump_after, "all " EXTERNAL_PASS_PREFIX "*"))
        find_pass(options->dump_after);
    if (options->verifies)
        verify_after(module, "the front end");
    run_plan(module, options, plan_all(options));
}
