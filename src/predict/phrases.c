// The features in a student's words.
#include "predict/samples.h"

#include <string.h>

typedef struct Phrase {
    const char *name, *words;
} Phrase;

// By family: what it says of one member, whose parts stand for {1} and {2}, and then what it says as a whole.
// clang-format off
static const struct {
    const char *name, *member, *whole;
} FAMILIES[] = {
    {"block.cycles", .whole = "how long the blocks take"}, {"block.bytes", .whole = "how large the blocks are"},
    {"block.cheap", .whole = "the cheap instructions nearby"}, {"block.expensive", .whole = "the slow instructions nearby"},
    {"block.split_depth", .whole = "how many tests come before"}, {"block.loop_depth", .whole = "how deep in loops it is"},
    {"block.dominator_depth", .whole = "how far into the function it is"},
    {"block.opcode", .whole = "the kinds of instructions nearby"}, {"edge.ways_in", .whole = "how many ways lead to the blocks"},
    {"edge.heads_loop", .whole = "a loop starts nearby"}, {"edge.closes_loop", .whole = "a loop ends nearby"},
    {"edge.exits_loop", .whole = "a loop can be left nearby"}, {"edge.in_innermost_loop", .whole = "it is in an innermost loop"},
    {"edge.is_true_in_source", .whole = "which side the source writes first"},
    {"edge.goes_back", "{1} goes round the loop again", "the sides go round a loop again"},
    {"edge.leaves_loop", "{1} leaves the loop", "the sides leave a loop"},
    {"edge.leaves_from_header", "{1} leaves at the loop's own test", "it is a loop's own test"},
    {"edge.is_only_exit", "{1} is the loop's only way out", "it is a loop's only way out"},
    {"edge.leaves_several_loops", "{1} leaves several loops at once", "the sides leave several loops"},
    {"edge.enters_loop", "{1} enters a loop", "both sides enter loops"},
    {"edge.continues_loop", "{1} skips to the loop's next trip", "both sides go to the next trip"},
    {"edge.post_dominates", "{1} is reached in any case", "where the sides meet"},
    {"edge.joins", "{1} joins other paths at once", "both sides join other paths"},
    {"edge.rejoins_rival", "{1} soon rejoins the other", "the sides soon rejoin"},
    {"edge.shared_with_last_test", "{1} goes where the test before did", "it continues a chain of tests"},
    {"edge.shared_with_next_test", "{1} goes where the next test does", "it starts a chain of tests"},
    {"edge.never_returns", "{1} never returns", "neither side returns"},
    {"edge.loop_exits", .whole = "how many ways out the loop has"}, {"edge.loop_blocks", .whole = "how large the loop is"},
    {"edge.runs_every_trip", .whole = "the test runs on every trip"},
    {"region.blocks", .whole = "how many blocks each side has"}, {"region.bytes", .whole = "how much code each side has"},
    {"region.calls", "{1} makes calls", "how many calls each side makes"},
    {"region.stores", "{1} writes to memory", "how much each side writes"},
    {"region.loops", "{1} holds a loop", "both sides hold loops"}, {"region.returns", "{1} returns", "both sides return"},
    {"region.share", .whole = "how much of the function each side is"},
    {"callee.calls", "a call nearby is of the kind '{1}'", "which functions are called nearby"},
    {"callee.on_path", "{1} calls a function of the kind '{2}'", "which functions each side calls"},
    {"callee.tested", "the result of a function of the kind '{2}' is tested", "whose result is tested"},
    {"return.gives", "a block nearby returns {1}", "what the blocks nearby return"},
    {"return.on_path", "{1} returns {2}", "what each side returns"},
    {"test.type", "{2} is tested for being {1} another", "the type of what is compared"},
    {"test.is_equality", .whole = "it tests for equality"},
    {"test.tested_next", "{1} tests the same value again", "both sides test the value again"},
    {"test.tested_before", .whole = "the value was tested just before"},
    {"test.chance_of_random_bits", .whole = "how often random bits would pass the test"},
    {"constant.tested", "the value is compared with {1}", "the constants that are compared nearby"},
    {"constant.compared", "this side needs the value to be {1} {2}", "the constant in the test"},
    {"constant.magnitude", .whole = "how large the constant is"},
    {"value.tested", "what is tested is {1}", "where the tested values come from"},
    {"value.left", "what is tested is {2}", "where the tested value comes from"},
    {"value.right", "it is compared with {2}", "what it is compared with"},
    {"value.left_operand", "the tested value is computed from {1}", "what the tested value is computed from"},
    {"value.stores_constant", .whole = "a constant is stored nearby"}, {"value.floats", .whole = "the code nearby is floating-point"},
    {"value.is_invariant", .whole = "a side of the test stays the same in the loop"},
    {"value.sets_constant", "{1} sets a variable to a constant", "both sides set constants"},
    {"value.clamps", "{1} clamps the value to a limit", "the value is clamped"},
    {"value.changes_tested", "{1} changes the tested value", "both sides change the tested value"},
    {"value.uses_tested", "{1} uses the tested value", "both sides use the tested value"},
    {"trips.starts_constant", .whole = "the counter starts at a constant"},
    {"trips.known", .whole = "the number of trips is known"}, {"trips.logit", .whole = "the number of trips"},
    {"heuristic.vote", "Wu and Larus's '{1}' rule applies", "which of Wu and Larus's rules apply"},
    {"heuristic.logit", .whole = "what Wu and Larus's rules say together"},
    {"switch.case", "the case is {1}", "the values of the cases"}, {"switch.default", .whole = "which case is the default"},
    {"switch.first", .whole = "which case comes first"}, {"switch.values", .whole = "how many values share the case"},
    {"switch.targets", .whole = "how many cases there are"}, {"switch.rank", .whole = "the order of the cases"},
    {"facts.returned", .whole = "the constants that the callee returns"},
    {"facts.returned_last", .whole = "what the callee returns at its end"},
    {"facts.passed", .whole = "the constants that callers pass"}, {"facts.merged", .whole = "the constants that the variable is set to"},
    {"facts.stored", .whole = "the constants that are stored in the field"}, {"facts.initial", .whole = "the variable's first value"},
    {"facts.unchanged", .whole = "nothing here changes the variable"}, {"facts.assigned", .whole = "what is assigned to the variable"},
    {"facts.tested", .whole = "how the value is tested elsewhere"},
    {"summary.size", .whole = "how large the called function is"}, {"summary.callers", .whole = "how often the file calls that function"},
    {"summary.fails", "{1} calls a function that reports failure", "both sides call functions that fail"},
    {"summary.is_variadic", "{1} calls something like printf", "both sides call something like printf"},
    {"loop.calls", .whole = "the calls in the loop"}, {"loop.stores", .whole = "the stores in the loop"},
    {"loop.share_ahead", .whole = "how much of the loop lies on each side"}, {"chain.earlier", .whole = "the tests that came before"},
    {"context.depth", .whole = "how deeply it was inlined"}, {"context.crosses", .whole = "an inlined call ends nearby"},
    {"context.in_caller_loop", .whole = "the call is in a loop of the caller's"},
    {"context.tests_argument", .whole = "what the caller passed is tested"},
    {"words.tested", .whole = "the names in the condition"}, {"words.macro", .whole = "the macro that the test came from"},
    {"words.ahead", .whole = "the names and messages on each side"}};

static const Phrase PARTS[] = {
    {"own", "this side"}, {"other", "the other side"}, {"eq", "equal to"}, {"ne", "different from"}, {"lt", "less than"},
    {"le", "at most"}, {"gt", "greater than"}, {"ge", "at least"}, {"bool", "a truth value"}, {"signed", "a signed number"},
    {"unsigned", "an unsigned number"}, {"pointer", "a pointer"}, {"float", "a floating-point number"}, {"minus_one", "-1"},
    {"negative", "a negative number, as an error would"}, {"small", "a small number"}, {"letter", "a letter"}, {"byte", "a byte"},
    {"power", "a power of two"}, {"mask", "a mask"}, {"medium", "a middling number"}, {"large", "a large number"},
    {"real", "a real number"}, {"address", "an address"}, {"parameter", "a parameter"}, {"rising", "a rising counter"},
    {"falling", "a falling counter"}, {"stepping", "a moving pointer"}, {"chasing", "a link of a list"},
    {"carried", "a value from the trip before"}, {"flag", "a flag"}, {"merged", "one of several values"},
    {"global", "a global variable"}, {"field", "a field"}, {"element", "an array's element"}, {"table", "a table's entry"},
    {"local", "a local variable"}, {"call", "a call's result"}, {"bit", "one bit"}, {"bits", "some bits"},
    {"remainder", "a remainder"}, {"sum", "a sum"}, {"difference", "a difference"}, {"shift", "a shifted value"},
    {"product", "a product"}, {"truth", "a comparison's result"}, {"positive", "a positive number"}, {"value", "a computed value"}};
// clang-format on

static void add_part(Text *text, const char *part, const char *after) {
    bool is_quoted = *after == '\'';
    for (size_t i = 0; i < COUNT_OF(PARTS) && !is_quoted; i++)
        part = !strcmp(part, PARTS[i].name) ? PARTS[i].words : part;
    for (; *part; part++)
        text_append(text, *part == '_' ? " " : part, 1);
}

const char *feature_phrase(Arena *arena, const char *feature) {
    Strings parts = split_string(arena, feature, ".");
    const char *family = parts.count > 1 ? arena_format(arena, "%s.%s", parts.items[0], parts.items[1]) : "";
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++) {
        const char *pattern = FAMILIES[i].member;
        if (strcmp(family, FAMILIES[i].name) != 0)
            continue;
        // "other" is also a kind of value, of which there is nothing to say.
        if (!pattern || parts.count < (strstr(pattern, "{2}") ? 4U : 3U) ||
            (starts_with(pattern, "{1}") ? false : ends_with(feature, ".other")))
            return FAMILIES[i].whole;
        Text text = {0};
        for (; *pattern; pattern += *pattern == '{' ? strlen("{1}") : 1)
            *pattern == '{' ? add_part(&text, parts.items[pattern[1] - '0' + 1], pattern + strlen("{1}"))
                            : text_append(&text, pattern, 1);
        const char *phrase = arena_string(arena, text.data, text.length);
        text_free(&text);
        return phrase;
    }
    return NULL;
}
