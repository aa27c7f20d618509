// Which instruction sets a function may use: the command line's, and those of `target`, as an attribute or a pragma.
#include "parser.h"

#include <string.h>

const char *target_flags(Front *front, const char *argument) {
    Strings words = split_string(&front->arena, argument, ", ");
    const char *flags = NULL;
    for (size_t i = 0; i < words.count; i++)
        if (strcmp(words.items[i], "default") != 0)
            flags = join_words(&front->arena, flags, arena_format(&front->arena, "-m%s", words.items[i]));
    return flags;
}

// As in GCC, the macros follow the pragma.
void set_target_options(Parser *parser, const char *options) {
    InstructionSets before = isa_after_flags(parser->instruction_sets, parser->target_options),
                    after = isa_after_flags(parser->instruction_sets, options);
    parser->target_options = options;
    for (int bit = 0; bit < ISA_COUNT; bit++) {
        if (!((before ^ after) >> bit & 1))
            continue;
        Name *name = intern(parser->front, ISA_TABLE[bit].macro, strlen(ISA_TABLE[bit].macro));
        Macro macro = {name, .position = parser->token.position};
        PUSH(parser->arena, macro.body, ((Token){TOKEN_NUMBER, .length = 1, .text = "1", .position = macro.position}));
        name->macro = after >> bit & 1 ? arena_copy(parser->arena, &macro, sizeof macro) : NULL;
    }
}

void require_instruction_sets(Parser *parser, InstructionSets wanted, const char *name, Position position) {
    const char *own = parser->function ? parser->function->entity->attributes.options : NULL;
    InstructionSets missing = isa_missing(wanted, isa_after_flags(parser->instruction_sets, own));
    if (!missing || !parser->function || parser->at.unevaluated_depth)
        return;
    int bit = 0; // one that no other missing set implies
    for (int other = 0; other < ISA_COUNT; other++)
        if ((missing >> other & 1) &&
            (!(missing >> bit & 1) ||
             (isa_after_flags(0, arena_format(parser->arena, "-m%s", ISA_TABLE[other].name)) >> bit & 1)))
            bit = other;
    reject(parser->front, position, "'%s' needs -m%s, or a function with __attribute__((target(\"%s\")))", name,
           ISA_TABLE[bit].name, ISA_TABLE[bit].name);
}
