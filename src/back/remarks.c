// Turns what GCC's vectorizer and loop passes print under -fopt-info into remarks.
#include "plan.h"

#include "remarks/remarks.h"

#include <stdlib.h>
#include <string.h>

// GCC's messages quote its own temporaries, so the known ones are put in the source's terms. The first match counts.
typedef struct Phrase {
    const char *fragment, *pass, *reason;
} Phrase;

static const Phrase SUCCESSES[] = {
    {"loop vectorized", "vectorize", "loop vectorized"},
    {"versioned for vectorization", "vectorize", "checked at run time"},
    {"peeled for vectorization", "vectorize", "peeled for alignment"},
    {"basic block", "vectorize", "straight-line code vectorized"},
    {"completely unrolled", "unroll", "unrolled completely"},
    {"never loops", "unroll", "never loops"},
    {"unrolled", "unroll", "unrolled"},
    {"peeled", "unroll", "peeled"},
    {"nswitching", "loop", "unswitched"},
    {"distributed", "loop", "distributed"},
    {"split", "loop", "split"},
    {"interchanged", "loop", "interchanged"},
    {"", "loop", "transformed"},
};

static const Phrase REFUSALS[] = {
    {"control flow", "vectorize", "control flow in the loop"},
    {"multiple exits", "vectorize", "control flow in the loop"},
    {"latch block", "vectorize", "control flow in the loop"},
    {"code motion", "vectorize", "control flow in the loop"},
    {"early exit", "vectorize", "control flow in the loop"},
    {"early break", "vectorize", "control flow in the loop"},
    {"nested loops", "vectorize", "not an innermost loop"},
    {"inner", "vectorize", "not an innermost loop"},
    {"number of iterations", "vectorize", "unknown trip count"},
    {"clobbers memory", "vectorize", "call in the loop"},
    {"function calls", "vectorize", "call in the loop"},
    {"volatile", "vectorize", "volatile access"},
    {"alias", "vectorize", "accesses may overlap"},
    {"dependence", "vectorize", "iterations depend on each other"},
    {"unsupported use", "vectorize", "iterations depend on each other"},
    {"access pattern", "vectorize", "irregular access"},
    {"gather", "vectorize", "irregular access"},
    {"scatter", "vectorize", "irregular access"},
    {"data ref", "vectorize", "irregular access"},
    {"profitable", "vectorize", "not profitable"},
    {"cost", "vectorize", "not profitable"},
    {"iteration count", "vectorize", "not profitable"},
    {"data-type", "vectorize", "unsupported type or too few trips"},
    {"vectype", "vectorize", "unsupported type or too few trips"},
    {"not supported", "vectorize", "unsupported operation"},
    {"", "vectorize", "refused by GCC"},
};

typedef struct RemarkReader {
    BackPlan *plan;
    Location refused; // a loop whose reason is still to come
} RemarkReader;

static const Phrase *find_phrase(const Phrase *phrases, const char *message) {
    while (!strstr(message, phrases->fragment))
        phrases++;
    return phrases;
}

static void add_remark(RemarkReader *reader, RemarkKind kind, Location at, const Phrase *phrase, const char *message) {
    CodePlace place = place_from_gcc(reader->plan, at);
    Text context = {0};
    ir_print_context(place.context, &context);
    remarks_add(reader->plan->module->remarks,
                (Remark){kind, phrase->pass, phrase->reason, message,
                         place.function ? place.function->symbol->source_name : "", context.data, place.location});
    text_free(&context);
}

static void finish_refusal(RemarkReader *reader, const char *cause) {
    if (!reader->refused.file)
        return;
    const Phrase *phrase = find_phrase(REFUSALS, cause);
    add_remark(reader, REMARK_MISSED, reader->refused, phrase,
               arena_format(&reader->plan->arena, "loop not vectorized: %s", phrase->reason));
    reader->refused.file = NULL;
}

// Splits "file:line:column" in place.
static Location parse_location(char *text) {
    uint32_t numbers[2];
    for (int i = 0; i < 2; i++) {
        char *colon = strrchr(text, ':');
        if (!colon)
            return (Location){0};
        numbers[i] = (uint32_t)strtoul(colon + 1, NULL, 10);
        *colon = '\0';
    }
    return (Location){text, numbers[1], numbers[0]};
}

static void read_line(RemarkReader *reader, char *line) {
    static const char PASSED[] = ": optimized: ", MISSED[] = ": missed: ";
    char *passed = strstr(line, PASSED), *missed = strstr(line, MISSED);
    if (passed) {
        *passed = '\0';
        const char *message = passed + strlen(PASSED);
        message += strspn(message, " ");
        const Phrase *phrase = find_phrase(SUCCESSES, message);
        const char *aside = strstr(message, " (header execution count");
        if (aside || (aside = strstr(message, " on condition")))
            message = arena_string(&reader->plan->arena, message, (size_t)(aside - message));
        Location at = parse_location(line);
        if (at.file)
            add_remark(reader, REMARK_PASSED, at, phrase, message);
    } else if (missed && strstr(missed, "couldn't vectorize loop")) {
        finish_refusal(reader, "");
        *missed = '\0';
        reader->refused = parse_location(line);
    } else {
        finish_refusal(reader, missed ? missed + strlen(MISSED) : line);
    }
}

const char *remarks_option(Arena *arena, const char *path) {
    return arena_format(arena, "-fopt-info-vec-loop-optimized-missed=%s", path);
}

void read_gcc_remarks(BackPlan *plan, const char *path) {
    char *text = file_try_read(&plan->arena, path, NULL); // GCC makes no file if these passes do not run
    RemarkReader reader = {.plan = plan};
    for (char *line; (line = strsep(&text, "\n"));)
        read_line(&reader, line);
}
