// The pragmas that the parser acts on: those of layout, linkage, options and diagnostics, and flow facts.
#include "parser.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool word_is(const Strings *words, size_t index, const char *wanted) {
    return index < words->count && !strcmp(words->items[index], wanted);
}

static bool read_count(const char *word, uint64_t *count) {
    errno = 0;
    *count = strtoull(word, NULL, 10);
    return !word[strspn(word, "0123456789")] && !errno;
}

static void pop_packing(Parser *parser, const char *name) {
    size_t depth = parser->saved_packings.count;
    while (name && depth && strcmp(parser->saved_packings.items[depth - 1].name, name) != 0)
        depth--;
    parser->saved_packings.count = depth ? depth : parser->saved_packings.count;
    if (parser->saved_packings.count)
        parser->packing = POP(parser->saved_packings).packing;
}

// pack: "(" [number | ("push" | "pop") ["," name] ["," number]] ")"
static void handle_pack(Parser *parser, const Token *pragma, const Strings *words) {
    bool pushes = word_is(words, 1, "push"), pops = word_is(words, 1, "pop"), has_number = false;
    const char *name = NULL;
    uint64_t packing = parser->front->options->packing, number;
    for (size_t i = pushes || pops ? 2 : 1; i < words->count; i++) {
        bool is_number = read_count(words->items[i], &number);
        has_number |= is_number;
        packing = is_number ? number : packing;
        name = is_number ? name : words->items[i];
    }
    if (parser->front->options->packs_structs) {
        warn_at(parser->front, WARNING_PRAGMAS, pragma->position, "#pragma pack is ignored with -fpack-struct");
    } else if (pops) {
        pop_packing(parser, name);
    } else if ((name && !pushes) || packing > 16 || (packing & (packing - 1))) {
        warn_at(parser->front, WARNING_PRAGMAS, pragma->position,
                "#pragma pack takes 1, 2, 4, 8 or 16, and is ignored here");
    } else {
        if (pushes)
            PUSH(parser->arena, parser->saved_packings, ((SavedPacking){name ? name : "", parser->packing}));
        parser->packing = has_number || !pushes ? (uint32_t)packing : parser->packing;
    }
}

static void handle_weak(Parser *parser, const Token *pragma, const Strings *words) {
    PUSH(parser->arena, parser->unit->weak_pragmas,
         ((WeakPragma){words->items[1], words->count > 2 ? words->items[2] : NULL, pragma->position}));
}

static void handle_external_name(Parser *parser, const Token *pragma, const Strings *words) {
    Name *name = intern(parser->front, words->items[1], strlen(words->items[1]));
    if (name->linked && name->linked->symbol && strcmp(name->linked->symbol->name, words->items[2]) != 0)
        error_at(parser->front, pragma->position, "#pragma redefine_extname must come before the first use of '%s'",
                 name->text);
    name->external_name = words->items[2];
}

static void handle_visibility(Parser *parser, const Token *pragma, const Strings *words) {
    if (word_is(words, 2, "push"))
        PUSH(parser->arena, parser->visibilities, visibility_flags(parser->front, pragma->position, LAST(*words)));
    else if (parser->visibilities.count)
        parser->visibilities.count--;
}

static void handle_target(Parser *parser, const Token *pragma, const Strings *words) {
    (void)words;
    Strings arguments = split_string(parser->arena, pragma->text, " \t(),\""); // with their "="
    const char *options = parser->target_options;
    for (size_t i = 2; i < arguments.count; i++)
        options = join_words(parser->arena, options, target_flags(parser->front, arguments.items[i]));
    set_target_options(parser, options);
}

static void handle_options(Parser *parser, const Token *pragma, const Strings *words) {
    if (word_is(words, 1, "push_options")) {
        PUSH(parser->arena, parser->saved_options, parser->optimize_options);
        PUSH(parser->arena, parser->saved_options, parser->target_options);
    } else if (word_is(words, 1, "reset_options")) {
        parser->optimize_options = NULL;
        set_target_options(parser, NULL);
    } else if (parser->saved_options.count) {
        set_target_options(parser, POP(parser->saved_options));
        parser->optimize_options = POP(parser->saved_options);
    } else {
        warn_at(parser->front, WARNING_PRAGMAS, pragma->position, "there is no push_options for this pop_options");
    }
}

static void handle_optimize(Parser *parser, const Token *pragma, const Strings *words) {
    (void)words;
    if (parser->brace_depth)
        error_at(parser->front, pragma->position, "#pragma GCC optimize is not allowed inside a function");
    Strings arguments = split_string(parser->arena, pragma->text, " \t(),\""); // with their "="
    for (size_t i = 2; i < arguments.count; i++)
        parser->optimize_options = join_words(parser->arena, parser->optimize_options,
                                              optimize_flags(parser->front, pragma->position, arguments.items[i]));
}

// These only ever take freedom from the optimizer, so it is safe that they last to the end of the function or file.
static void handle_standard(Parser *parser, const Token *pragma, const Strings *words) {
    (void)pragma;
    const char *flags = word_is(words, 1, "FENV_ACCESS") && word_is(words, 2, "ON") ? "-frounding-math -ftrapping-math"
                        : word_is(words, 1, "FP_CONTRACT") && word_is(words, 2, "OFF") ? "-ffp-contract=off"
                                                                                       : NULL;
    const char **options = parser->function && parser->brace_depth ? &parser->function->entity->attributes.options
                                                                   : &parser->float_options;
    *options = join_words(parser->arena, *options, flags);
}

static void handle_flow_fact(Parser *parser, const Token *pragma, const Strings *words) {
    if (parser->front->options->keeps_flow_facts && word_is(words, 0, "entrypoint"))
        parser->saw_entry_point = true;
    else if (parser->front->options->keeps_flow_facts)
        PUSH(parser->arena, parser->flow_facts, *pragma);
}

static void refuse(Parser *parser, const Token *pragma, const Strings *words) {
    if (!word_is(words, 1, "default") && !word_is(words, 1, "little-endian") && !word_is(words, 1, "little"))
        error_at(parser->front, pragma->position, "#pragma %s is not supported", pragma->text);
}

// It would make plain constants decimal.
static void handle_decimal(Parser *parser, const Token *pragma, const Strings *words) {
    if (word_is(words, 2, "ON"))
        refuse(parser, pragma, words);
}

static void handle_diagnostic(Parser *parser, const Token *pragma, const Strings *words) {
    (void)pragma;
    Front *front = parser->front;
    if (word_is(words, 2, "push"))
        PUSH(&front->arena, front->saved_warnings, front->warnings);
    else if (word_is(words, 2, "pop") && front->saved_warnings.count) {
        front->warnings = POP(front->saved_warnings);
        note_changed_warnings(front);
    } else if (words->count >= 4 && starts_with(words->items[3], "-W"))
        apply_warning_option(front, arena_format(&front->arena, "%s%s",
                                                 word_is(words, 2, "ignored") ? "no-"
                                                 : word_is(words, 2, "error") ? "error="
                                                                              : "no-error=",
                                                 words->items[3] + 2));
}

static const struct {
    const char *first, *second;
    size_t least_words;
    void (*handle)(Parser *parser, const Token *pragma, const Strings *words);
} PRAGMAS[] = {{"pack", NULL, 1, handle_pack},
               {"weak", NULL, 2, handle_weak},
               {"redefine_extname", NULL, 3, handle_external_name},
               {"scalar_storage_order", NULL, 2, refuse},
               {"entrypoint loopbound marker flowrestriction recursion", NULL, 1, handle_flow_fact},
               {"hunch", "facts", 3, NULL},
               {"STDC", "FENV_ACCESS FP_CONTRACT CX_LIMITED_RANGE", 3, handle_standard},
               {"STDC", "FLOAT_CONST_DECIMAL64", 3, handle_decimal},
               {"GCC", "diagnostic", 3, handle_diagnostic},
               {"GCC", "visibility", 3, handle_visibility},
               {"GCC", "optimize", 3, handle_optimize},
               {"GCC", "push_options pop_options reset_options", 2, handle_options},
               {"GCC", "target", 3, handle_target},
               {"GCC", "ivdep unroll dependency", 2, NULL}};

void handle_pragma(Parser *parser, const Token *pragma) {
    Strings words = split_string(parser->arena, pragma->text, " \t(),\"=");
    for (size_t i = 0; words.count && i < COUNT_OF(PRAGMAS); i++) {
        if (!is_among(words.items[0], PRAGMAS[i].first) ||
            (PRAGMAS[i].second && (words.count < 2 || !is_among(words.items[1], PRAGMAS[i].second))))
            continue;
        if (words.count < PRAGMAS[i].least_words)
            warn_at(parser->front, WARNING_PRAGMAS, pragma->position, "this #pragma is incomplete, and is ignored");
        else if (PRAGMAS[i].handle)
            PRAGMAS[i].handle(parser, pragma, &words);
        return;
    }
    warn_at(parser->front, WARNING_UNKNOWN_PRAGMAS, pragma->position, "unknown '#pragma %s' is ignored", pragma->text);
}
