// The tuning constants, which `--param NAME=VALUE` sets. They change speed and size, never behaviour. Constants that
// shape a model's inputs are not here, since the models were trained with them.
#ifndef HUNCH_PARAMETERS_H
#define HUNCH_PARAMETERS_H

#include "support/support.h"

// Name, spelling, default, largest value, unit and reason. A default without a point takes only whole numbers.
// clang-format off
#define TUNING_PARAMETERS(X) \
    X(INLINE_ROUNDS, "inline-rounds", 3, 100, "rounds", "calls that inlining brings in, or makes direct, wait for the next round") \
    X(INLINE_DEPTH, "inline-depth", 24, 1000, "calls", "how deep inlined calls may nest; a longer chain would take quadratic time") \
    X(INLINE_CALLER_SIZE, "inline-caller-size", 6000, 1e6, "instructions", "GCC's passes slow down badly on larger functions") \
    X(INLINE_MODULE_GROWTH, "inline-module-growth", 4.0, 100, "times", "how much a module may grow, beside one largest caller") \
    X(INLINE_FRAME, "inline-frame", 16384, 1e9, "bytes", "the stack that inlining may add to a caller") \
    X(INLINE_RECURSIVE_FRAME, "inline-recursive-frame", 256, 1e9, "bytes", "the same where recursion multiplies it") \
    X(INLINE_FRAME_GROWTH, "inline-frame-growth", 4.0, 1e9, "times", "a callee that needs more than that may need this many times its caller's stack") \
    X(INLINE_DECLARED_SIZE, "inline-declared-size", 70, 1e6, "instructions", "with --inline=backend: GCC's limit for functions declared inline") \
    X(INLINE_OBEYED_SIZE, "inline-obeyed-size", 30, 1e6, "instructions", "a function this small that is declared inline needs no vote, and no room") \
    X(INLINE_CALL_SIZE, "inline-call-size", 4, 1e6, "instructions", "nor does any that is only this much larger than its list of arguments") \
    X(INLINE_OBEYED_FREQUENCY, "inline-obeyed-frequency", 1e-4, 1e9, "runs", "unless each call of the caller is expected to reach the site less often") \
    X(INLINE_OBEYED_HEAT, "inline-obeyed-heat", 0.1, 1e9, "ratio", "or, with a profile, the caller is this much cooler than average code") \
    X(INLINE_SMALL_GROWTH, "inline-small-growth", 12, 1e6, "instructions", "a site that adds this little gets the benefit of the doubt") \
    X(INLINE_MODERATE_GROWTH, "inline-moderate-growth", 100, 1e6, "instructions", "at -O3, so does one that adds this much") \
    X(INLINE_VOTE, "inline-vote", 0.8, 1, "share", "the forest's vote that a site needs") \
    X(INLINE_VOTE_SMALL, "inline-vote-small", 0.6, 1, "share", "the vote that a site of small growth needs") \
    X(INLINE_VOTE_DECLARED, "inline-vote-declared", 0.25, 1, "share", "the vote that a callee needs which is declared inline and no larger than inline-declared-size") \
    X(INLINE_VOTE_SMALL_O3, "inline-vote-small-o3", 0.2, 1, "share", "the same at -O3") \
    X(INLINE_VOTE_MODERATE_O3, "inline-vote-moderate-o3", 0.5, 1, "share", "the vote that a site of moderate growth needs at -O3") \
    X(INLINE_VOTE_MEASURED, "inline-vote-measured", 0.8, 1, "share", "the vote with a profile, when a call's share of the run is no guess") \
    X(INLINE_WORTH_MEASURED, "inline-worth-measured", 0.06, 100, "ratio", "with a profile, a site whose each 1% of size saves this many % of the run needs no vote") \
    X(SAMPLED_SURPLUS, "sampled-surplus", 20.0, 1e30, "times", "a callee with loops is not inlined if it has this many times the samples that its calls explain") \
    X(INLINE_VOTE_SIZE, "inline-vote-size", 0.5, 1, "share", "the size forest's vote that a site needs") \
    X(INLINE_TINY, "inline-tiny", 12, 1e6, "instructions", "-O1 inlines functions up to this size") \
    X(WCET_GROWTH, "wcet-growth", 3, 100, "times", "inlining for the bound may make the task this many times as large") \
    X(WCET_TRIALS, "wcet-trials", 8, 1e4, "builds", "how often the bound is computed again to check single sites") \
    X(WCET_WORK, "wcet-work", 4000, 1e12, "instructions", "what a task's trial builds may compile in all, or 3.4 times the program if that is more") \
    X(WCET_STEPS, "wcet-steps", 1.6e7, 1e12, "steps", "how long a task is executed abstractly, before its remaining loops are taken at their bounds") \
    X(WCET_LIKELY, "wcet-likely", 0.9, 1, "share", "the probability that GCC is told for the side of a branch that is laid out straight") \
    X(RECURSION_BODY, "recursion-body", 60, 1e6, "instructions", "the largest function that is inlined into itself") \
    X(RECURSION_RESULT, "recursion-result", 150, 1e6, "instructions", "what it may grow to; twice this at -O3") \
    X(RECURSION_LEVELS, "recursion-levels", 4, 100, "levels", "how often it is inlined") \
    X(SPECIALISE_SMALLEST, "specialise-smallest", 10, 1e6, "instructions", "the inliner takes smaller functions") \
    X(SPECIALISE_LARGEST, "specialise-largest", 3000, 1e6, "instructions", "the largest function that is copied") \
    X(SPECIALISE_SIZE, "specialise-size", 150, 1e6, "instructions", "what copies may add to any module") \
    X(SPECIALISE_SHARE, "specialise-share", 0.03, 100, "share", "and the share of its size that they may add") \
    X(SPECIALISE_WORTH, "specialise-worth", 0.05, 100, "ratio", "each 1% of size must save this many % of the run") \
    X(SPECIALISE_GAIN, "specialise-gain", 0.03, 1, "share", "what a copy must save of the callee's own cycles") \
    X(TARGET_SIZE, "target-size", 40, 1e6, "instructions", "the largest function that an indirect call is guessed to reach") \
    X(TARGET_HEAT, "target-heat", 0.3, 1e6, "ratio", "and how hot the call must be, beside the module's average instruction") \
    X(SPLIT_HEAD, "split-head", 30, 1e6, "instructions", "the largest early exit that is split off") \
    X(SPLIT_REST, "split-rest", 25, 1e6, "instructions", "the smallest rest that is worth a function") \
    X(SPLIT_PROBABILITY, "split-probability", 0.5, 1, "share", "the rest must be less likely than this") \
    X(SPLIT_MARGIN, "split-margin", 0.8, 1, "ratio", "a larger head must make the rest this much less likely") \
    X(UNROLL_TRIPS, "unroll-trips", 32, 1e4, "trips", "the longest loop that is unrolled in full") \
    X(UNROLL_RESULT, "unroll-result", 400, 1e6, "instructions", "what it may grow to") \
    X(UNROLL_DEPTH, "unroll-depth", 3, 100, "loops", "the deepest nest that is unrolled") \
    X(UNROLL_VECTOR_TRIPS, "unroll-vector-trips", 4, 1e4, "trips", "from here on the vectorizer does better, if it can") \
    X(UNROLL_WORTH, "unroll-worth", 0.05, 100, "ratio", "each 1% of size must save this many % of the run") \
    X(UNROLL_SIZE, "unroll-size", 200, 1e6, "instructions", "what unrolling may add to any module") \
    X(UNROLL_SHARE, "unroll-share", 0.06, 100, "share", "and the share of its size that it may add") \
    X(UNROLL_WORTH_O3, "unroll-worth-o3", 0.01, 100, "ratio", "unroll-worth at -O3") \
    X(UNROLL_SIZE_O3, "unroll-size-o3", 2400, 1e6, "instructions", "unroll-size at -O3") \
    X(UNROLL_SHARE_O3, "unroll-share-o3", 0.4, 100, "share", "unroll-share at -O3") \
    X(VECTORIZE_WORTH, "vectorize-worth", 0.04, 100, "ratio", "each 1% of size for vectorizing or unswitching must save this many % of the run") \
    X(VECTORIZE_SIZE, "vectorize-size", 300, 1e6, "instructions", "what those may add to any module") \
    X(VECTORIZE_SHARE, "vectorize-share", 0.08, 100, "share", "and the share of its size that they may add") \
    X(VECTORIZE_WORTH_O3, "vectorize-worth-o3", 0.01, 100, "ratio", "vectorize-worth at -O3") \
    X(VECTORIZE_SIZE_O3, "vectorize-size-o3", 4000, 1e6, "instructions", "vectorize-size at -O3") \
    X(VECTORIZE_SHARE_O3, "vectorize-share-o3", 0.5, 100, "share", "vectorize-share at -O3") \
    X(VECTORIZE_SETUP, "vectorize-setup", 25, 1e4, "instructions", "what GCC is expected to add around a vectorized loop") \
    X(VECTORIZE_SHORTCUT, "vectorize-shortcut", 30, 1e6, "instructions", "a loop whose trips are expected to skip more is not vectorized") \
    X(UNSWITCH_SIZE, "unswitch-size", 60, 1e6, "instructions", "the largest loop that GCC is expected to unswitch") \
    X(UNSWITCH_TESTS, "unswitch-tests", 3, 16, "tests", "and on how many tests") \
    X(IDIOM_SIZE, "idiom-size", 6, 1e6, "instructions", "so small a loop is left free to become a memset or a memcpy") \
    X(MEASURED_SAVING, "measured-saving", 0.002, 1, "share", "a loop that saves this much of a measured run may go over the budget") \
    X(COLD_SHARE, "cold-share", 1e-4, 1, "share", "a function that takes less of a measured run is optimized for size") \
    X(HOT_CALLER_SHARE, "hot-caller-share", 0.05, 1, "share", "unless a function that takes this much calls it, as it may for another input") \
    X(COLD_HEAT, "cold-heat", 0.0, 100, "ratio", "without a profile, one is if its every region is predicted cooler than this") \
    X(HUGE_FUNCTION, "huge-function", 60000, 4e9, "values", "GCC does not optimize a larger function: it would take more than linear time") \
    X(DIVIDED_MODULE, "divided-module", 12000, 4e9, "instructions", "GCC sees less across partitions, but a larger module gains compile time from two") \
    X(COPY_MEMBERS, "copy-members", 12, 64, "members", "a struct with more is copied whole") \
    X(PROMOTE_PIECES, "promote-pieces", 16, 1e4, "pieces", "a variable with more stays in memory") \
    X(TABLE_ENTRIES, "table-entries", 1024, 1e6, "entries", "the largest constant table that a switch bypasses") \
    X(SWITCH_DOMINANT, "switch-dominant", 0.6, 1, "share", "a case that a profile finds this likely is tested first") \
    X(SWITCH_DOMINANT_SMALL, "switch-dominant-small", 0.35, 1, "share", "the same in a switch of up to six cases") \
    X(SWITCH_CASES, "switch-cases", 2048, 1e9, "cases", "a wider switch is cut up, since GCC groups cases in quadratic time") \
    X(LONG_BLOCK, "long-block", 256, 1e9, "instructions", "a longer block is cut where GCC does not optimize, since its registers take quadratic time") \
    X(STRING_HEAT, "string-heat", 0.1, 1e6, "ratio", "how often two strings must differ, beside an average instruction's runs, for their first bytes to be compared in place") \
    X(SET_RUNS, "set-runs", 12, 128, "runs", "strchr is still called for a set with more runs of consecutive characters") \
    X(SHARED_VALUE, "shared-value", 512, 1e9, "cases", "an address that this many cases compute is moved before their switch, since GCC compares each with each") \
    X(HINT_CONFIDENCE, "hint-confidence", 0.5, 1, "share", "GCC is told only of predictions this sure") \
    X(HINT_CONFIDENCE_TIGHT, "hint-confidence-tight", 0.8, 1, "share", "the same in an innermost loop that calls nothing") \
    X(HINT_PREDICTABLE, "hint-predictable", 0.98, 1, "share", "from here on a measured branch beats a conditional move") \
    X(SELECTION_ARM, "selection-arm", 3, 1e4, "instructions", "a branch with arms this short may become a conditional move") \
    X(STORE_WINDOW, "store-window", 100, 400, "instructions", "a store this long before a copy of its struct may still hold that up") \
    X(CLEAR_SIZE, "clear-size", 256, 8192, "bytes", "the longest block that is cleared with plain stores") \
    X(PAD_LOOP, "pad-loop", 96, 1e4, "bytes", "a smaller loop is padded to straddle the fewest cache lines") \
    X(DISPATCH_LENGTH, "dispatch-length", 16, 1e4, "instructions", "the longest dispatch that each case of an interpreter gets a copy of") \
    X(DISPATCH_CASES, "dispatch-cases", 10, 1e6, "jumps", "the fewest jumps to a switch that make an interpreter; a computed goto needs one") \
    X(INTERPRETER_CASES, "interpreter-cases", 32, 1e6, "cases", "beside a loop with so wide a switch, straight-line code is not vectorized") \
    X(MOVE_COST, "move-cost", 64, 200, "quarter instructions", "what conditional moves may cost in place of an unpredictable branch; GCC's own figure is 40") \
    X(SHOWN_MODULE_DATA, "shown-module-data", 262144, 1e9, "bytes", "the contents that GCC sees of all variables together") \
    X(SHOWN_DATA, "shown-data", 16384, 1e9, "bytes", "GCC can fold a variable's contents, but larger ones only cost it time") \
    X(SHARED_SLOT, "shared-slot", 33, 1e9, "bytes", "smaller stack slots that GCC may yet keep in registers never share memory") \
    X(SHARED_FRAME, "shared-frame", 256, 1e9, "bytes", "nor do larger ones, unless together they take this much") \
    X(PREDICTED_TRIPS, "predicted-trips", 1e4, 1e9, "trips", "the weight of a loop that is predicted never to end") \
    X(RECURSION_WEIGHT, "recursion-weight", 8.0, 1e6, "times", "what a cycle of calls multiplies its members' frequencies by")

typedef enum Parameter {
#define X(name, ...) PARAM_##name,
    TUNING_PARAMETERS(X)
#undef X
    PARAMETER_COUNT
} Parameter;
// clang-format on

double real_parameter(Parameter parameter);
static inline uint32_t whole_parameter(Parameter parameter) { return (uint32_t)real_parameter(parameter); }
// Takes NAME=VALUE. Returns false if no parameter has the name, and fails as a wrong command line on a bad value.
bool parameter_set(const char *assignment);
void parameters_reset(void);
void parameters_print(FILE *stream); // each with its present value, unit and reason

#endif
