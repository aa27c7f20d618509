// Turns what GCC's vectorizer and loop passes print under -fopt-info into remarks.
#include "remarks.h"

#include "hunch/remarks.h"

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

typedef struct Origin {
    const char *function, *context;
} Origin;

typedef struct Reader {
    Plan *plan;
    Map origins;      // by "file:line:column"
    Location refused; // a loop whose reason is still to come
} Reader;

static const Phrase *find_phrase(const Phrase *phrases, const char *message) {
    while (!strstr(message, phrases->fragment))
        phrases++;
    return phrases;
}

// GCC names only a place. Where inlining made several copies of it, the remark goes to the function that it is written
// in.
static void note_origin(Reader *reader, const Instruction *instruction, Text *key) {
    Arena *arena = &reader->plan->arena;
    Location at = instruction->location;
    const Context *context = instruction->context;
    const char *function = instruction->block->function->symbol->source_name;
    key->length = 0;
    text_format(key, "%s:%u:%u", at.file, at.line, at.column);
    void **place = map_place(arena, &reader->origins, key->data, key->length);
    key->length = 0;
    ir_print_context(context, key);
    Origin *origin = *place;
    if (!origin)
        *place = arena_copy(arena, &(Origin){function, arena_string(arena, key->data, key->length)}, sizeof *origin);
    else if (strcmp(origin->function, function) != 0 || strcmp(origin->context, key->data) != 0)
        *origin = (Origin){context ? context->callee : function, ""};
}

static void add_remark(Reader *reader, RemarkKind kind, Location at, const Phrase *phrase, const char *message) {
    const Origin *origin =
        map_get(&reader->origins, arena_format(&reader->plan->arena, "%s:%u:%u", at.file, at.line, at.column));
    remarks_add(reader->plan->module->remarks,
                (Remark){kind, phrase->pass, phrase->reason, message, origin ? origin->function : "",
                         origin ? origin->context : "", at});
}

static void finish_refusal(Reader *reader, const char *cause) {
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

static void read_line(Reader *reader, char *line) {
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

void request_backend_remarks(Emitter *emitter, const char *path) {
    emitter->wants_locations = true;
    gcc_jit_context_add_command_line_option(
        emitter->jit, arena_format(&emitter->arena, "-fopt-info-vec-loop-optimized-missed=%s", path));
}

void read_backend_remarks(Plan *plan, int partition, const char *path) {
    char *text =
        without_context_marks(file_try_read(&plan->arena, path, NULL)); // GCC makes no file if these passes do not run
    if (!text)
        return;
    Reader reader = {.plan = plan};
    Text key = {0};
    FOR_EACH_FUNCTION (function, plan->module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (plan->home[function->symbol->id] == partition && instruction->location.file)
                    note_origin(&reader, instruction, &key);
    text_free(&key);
    for (char *line; (line = strsep(&text, "\n"));)
        read_line(&reader, line);
}
