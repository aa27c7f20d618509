// Follows the directives that choose a section, as the assembler does.
#include "assembly/assembly.h"

#include <string.h>

SectionState sections_start(Arena *arena) {
    return (SectionState){arena, {".text", true}, .previous = {".text", true}};
}

static void enter(SectionState *state, AssemblySection section) {
    state->previous = state->current;
    state->current = section;
}

// A section's flags are given only the first time.
static void enter_named(SectionState *state, const char *name, const char *flags) {
    if (starts_with(name, ".text") || strchr(flags, 'x'))
        map_put(state->arena, &state->code_names, name, state);
    enter(state, (AssemblySection){name, map_get(&state->code_names, name) != NULL});
}

bool sections_follow(SectionState *state, const AssemblyLine *line) {
    if (!is_directive(line, ".text .data .bss .section .pushsection .popsection .previous"))
        return false;
    if (is_directive(line, ".pushsection"))
        PUSH(state->arena, state->pushed, state->current);
    if (is_directive(line, ".section .pushsection"))
        enter_named(state, assembly_operand(state->arena, line, 0), assembly_operand(state->arena, line, 1));
    else if (is_directive(line, ".previous"))
        enter(state, state->previous);
    else if (!is_directive(line, ".popsection"))
        enter_named(state, line->name, "");
    else if (state->pushed.count)
        state->current = POP(state->pushed);
    return true;
}
