// The pipeline, as one table. What runs, dumps, timing, verification and --passes= all come from it.
#include "table.h"
#include "opt/opt.h"

static bool is_for_speed(const Options *options) { return options->back.for_speed; }
static bool is_not_for_wcet(const Options *options) { return !options->for_wcet; }
static bool counts_branches(const Options *options) { return options->profile_output; }
static bool splits_copies(const Options *options) { return options->inlining.splits_copies; }
static bool has_tiers(const Options *options) { return is_for_speed(options) && !options->back.backend_inlines; }
// Only a hosted program is sure to have a loader that fills in addresses.
static bool is_hosted(const Options *options) { return is_for_speed(options) && !options->back.no_builtins; }

static bool makes_variants(const Options *options) {
    InlinePolicy policy = options->inlining.policy;
    return is_for_speed(options) && (policy == INLINE_FOREST || policy == INLINE_RANDOM);
}

// On predictions alone, splitting costs more than it gains.
static bool splits_functions(const Options *options) {
    return makes_variants(options) && (options->predict.profile || options->passes);
}

// Whether the module will be linked with nothing but libraries.
static bool is_whole_program(const Options *options) {
    size_t files = 0;
    for (size_t i = 0; i < options->inputs.count; i++)
        files += !is_among(options->inputs.items[i].text, "-l* -L* -pthread");
    return has_tiers(options) && options->goal == GOAL_LINK && !options->is_shared && files == 1;
}

static const PassCondition SPEED = {is_for_speed, "for speed"}, COUNTING = {counts_branches, "-fprofile-generate"},
                           VARIANTS = {makes_variants, "for speed, with the forest"},
                           MEASURED = {splits_functions, "for speed, with the forest and a profile"},
                           TIERS = {has_tiers, "for speed, without GCC's inliner"},
                           ONE_FILE = {is_whole_program, "for speed, in a program of one file"},
                           HOSTED = {is_hosted, "for speed, in a hosted program"},
                           SPLITTING = {splits_copies, "not for WCET"},
                           NOT_WCET = {is_not_for_wcet, "not for WCET"}; // the code analysed must be the code shipped

// Each of these only hands a pass its part of the options.
static void run_required(Module *module, const Options *options) {
    inline_required(module, options->inlining.policy != INLINE_NONE);
}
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
static void run_strings(Module *module, const Options *options) {
    inline_first_comparisons(module, options->inlining.heat);
}
static void run_heat(Module *module, const Options *options) { choose_tiers(module, options->inlining.heat); }
static void run_inline(Module *module, const Options *options) { options->inliner(module, options); }

static void drop_words(Function *function) {
    FOR_EACH_BLOCK (block, function)
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            block->last->exit.edges[i].words = NULL;
}

// clang-format off
const Pass PASSES[] = {
    {"early-dead-symbols", 0, NULL,       .on_module = remove_dead_symbols, .family = "dead-symbols"},
    {"required-inline",    0, NULL,       "inline always_inline functions", .with_options = run_required},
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
    {"split",              2, &MEASURED,  "split early exits from the rest of a function", .on_module = split_module},
    {"inline",             0, NULL,       "decide call sites and inline them", .with_options = run_inline},
    {"specialise",         2, &VARIANTS,  "copy functions for their constant arguments",
                                          .with_options = run_specialise},
    {"recursion",          2, &VARIANTS,  "inline small recursive functions into themselves",
                                          .with_options = run_recursion},
    {"unreached",          2, &ONE_FILE,  "build for size the functions that main never calls", .on_module = mark_unreached_cold},
    {"predict-context",    0, NULL,       "predict inlined branches again, in context", .with_options = run_context},
    {"counters",           0, &COUNTING,  "turn the marks into counters", .with_options = run_counters},
    {"unroll",             2, &SPEED,     "unroll hot loops of constant count", .with_options = run_unroll},
    {"character-sets",     2, &SPEED,     "test for a character of a literal set without calling strchr",
                                          .on_function = expand_character_sets},
    {"library",            2, &NOT_WCET,  "simplify string and printing calls with literal arguments",
                                          .on_module = simplify_library_calls},
    {"strings",            2, &SPEED,     "compare the first bytes of strings before calling the library",
                                          .with_options = run_strings},
    {"hoist",              2, &NOT_WCET,  "call const and pure functions once for a whole loop", .on_function = hoist_calls},
    {"pack-structs",       2, &SPLITTING, "build the small structs that calls pass in registers",
                                          .on_function = pack_passed_structs, .family = "copies"},
    {"addresses",          2, &NOT_WCET,  "move constant offsets to the outside of addresses",
                                          .on_function = order_addresses},
    {"stores",             2, &NOT_WCET,  "join the stores that write an integer byte by byte",
                                          .on_function = join_stores},
    {"shorten",            2, &NOT_WCET,  "compute in 8 or 16 bits what is cut back to them", .on_function = shorten_arithmetic},
    {"narrow",             2, &NOT_WCET,  "compare integers without promoting them", .on_function = narrow_comparisons},
    {"ranges",             2, &NOT_WCET,  "test two bounds of one value with one comparison",
                                          .on_function = join_range_tests},
    {"pairs",              2, &NOT_WCET,  "make one condition of two tests of a value", .on_function = pair_tests},
    {"switches",           2, &SPEED,     "test a dominant case before its switch",
                                          .on_function = peel_switches},
    {"huge",               1, NULL,       "keep GCC's optimizers from functions that are too large for them",
                                          .on_module = spare_huge_functions, .family = "heat"},
    {"heat",               2, &TIERS,     "choose the loops that GCC may vectorize, and the functions it makes small",
                                          .with_options = run_heat},
    {"restrict",           2, &NOT_WCET,  "tell the accesses through restrict parameters apart", .on_function = use_restrict},
    {"words",              2, NULL,       "drop the source's names from the edges, now that the models have read them",
                                          .on_function = drop_words},

    // Whatever libgccjit cannot say is rewritten.
    {"tiers",              0, NULL,       "settle how hard GCC works on each function",
                                          .legalize = choose_tier, .is_required = true},
    {"dead-ends",          1, &NOT_WCET,  "end the paths that call a function which never returns",
                                          .legalize = cut_dead_ends},
    {"registers",          0, NULL,       "refuse code that needs registers which the options forbid",
                                          .legalize = check_registers, .is_required = true},
    {"soft-floats",        0, NULL,       "compute with _Float16 and _Float128 by calls",
                                          .legalize = expand_soft_floats, .is_required = true},
    {"exec",               0, NULL,       "under --coverage, save the counts at fork and exec",
                                          .legalize = save_counts_at_exec, .is_required = true},
    {"word-pairs",         2, &SPLITTING, "pass a struct of two words as two integers",
                                          .legalize = split_word_pairs},
    {"hints",              1, NULL,       "choose the probabilities that GCC is told",
                                          .legalize = choose_hints, .is_required = true},
    {"barriers",           2, &SPEED,     "hide values from the passes of GCC that would lose a conditional move",
                                          .legalize = add_barriers},
    {"negations",          1, NULL,       "let negation wrap outside loops",
                                          .legalize = wrap_negations, .is_required = true},
    {"overflows",          1, NULL,       "use the processor's flag for checked arithmetic",
                                          .legalize = find_checked_arithmetic},
    {"builtins",           0, NULL,       "call GCC's builtins in place of the library's functions",
                                          .legalize = call_builtins, .is_required = true},
    {"forwarding",         2, &SPEED,     "copy member by member the parts of a struct that were just written",
                                          .legalize = forward_to_copies},
    {"clears",             2, &SPEED,     "clear a short block with plain stores", .legalize = cut_clears},
    {"libgcc",             0, NULL,       "convert between __int128 and long double by a call",
                                          .legalize = convert_in_libgcc, .is_required = true},
    {"wide-switches",      0, NULL,       "cut a very wide switch up by comparisons",
                                          .legalize = cut_wide_switches},
    {"intrinsics",         0, NULL,       "make vector operations or an asm of each intrinsic",
                                          .legalize = expand_intrinsics, .is_required = true},
    {"vector-comparisons", 0, NULL,       "compare vectors in an asm, or lane by lane",
                                          .legalize = expand_vector_comparisons, .is_required = true},
    {"asm-goto",           0, NULL,       "make a plain asm of an asm goto with outputs",
                                          .legalize = expand_asm_gotos, .is_required = true},
    {"weak-addresses",     0, NULL,       "hide the addresses that may be null, equal to others or out of bounds",
                                          .legalize = hide_uncertain_addresses, .is_required = true},
    {"tail-calls",         2, NULL,       "require the tail calls that ended scopes hide from GCC",
                                          .legalize = require_tail_calls},
    {"slots",              0, NULL,       "let stack slots that are never alive together share memory",
                                          .legalize = share_slots},
    {"volatile",           0, NULL,       "make an asm of each volatile access",
                                          .legalize = expand_volatile_accesses, .is_required = true},
    {"variadics",          0, NULL,       "save the argument registers and build each va_list",
                                          .legalize = expand_variadics, .is_required = true},
    {"stack",              0, NULL,       "move the stack pointer in an asm, to free variable-length arrays",
                                          .legalize = expand_stack_operations, .is_required = true},
    {"marks",              0, NULL,       "make an asm of each mark of the WCET analyser",
                                          .legalize = expand_marks, .is_required = true},
    {"jumps",              0, NULL,       "make an asm of __builtin_setjmp and __builtin_longjmp",
                                          .legalize = expand_builtin_jumps, .is_required = true},
    {"long-blocks",        0, NULL,       "cut the long blocks of code that GCC does not optimize",
                                          .legalize = cut_long_blocks},

    // GCC runs here, and its output is improved.
    {"join",               0, NULL,       "make one file of the outputs of several runs of GCC",
                                          .on_machine = join_parts, .is_required = true},
    {"padding",            2, &SPEED,     "pad small loops to straddle the fewest cache lines",
                                          .on_machine = pad_loops},
    {"jump-tables",        2, &HOSTED,    "put addresses, not offsets, into an interpreter's jump table",
                                          .on_machine = use_address_tables},
    {"dispatch",           2, &SPEED,     "give each case of an interpreter its own copy of the dispatch",
                                          .on_machine = duplicate_dispatch},
};
// clang-format on

const size_t PASS_COUNT = COUNT_OF(PASSES);
