// Gives each case of an interpreter's switch its own copy of the dispatch, which saves a jump and gives the processor's
// predictor a place for each. GCC does this for computed gotos alone, which libgccjit lacks, so it is done on the
// assembly: a jump to a short run of instructions that ends in an indirect jump becomes a copy of that run.
#include "hunch/parameters.h"
#include "plan.h"

static bool is_local_jump(const AssemblyLine *line) {
    return line->flow == LINE_JUMPS && is_local_label(line->label) && !line->is_inline;
}

// Copies the run after `label`, or returns false. Unwinding directives, calls and inline assembly cannot be copied.
static bool copy_dispatch(const Assembly *assembly, const AssemblyLabel *label, AssemblyLines *copy) {
    uint32_t room = whole_parameter(PARAM_DISPATCH_LENGTH);
    for (size_t i = label->line; i < assembly->lines.count && room; i++) {
        const AssemblyLine *line = &assembly->lines.items[i];
        if ((line->kind == LINE_LABEL && is_local_label(line->label)) || is_directive(line, ".p2align .loc"))
            continue;
        bool is_last = line->flow == LINE_JUMPS && *line->operands == '*';
        if (line->kind != LINE_INSTRUCTION || line->is_inline ||
            !(is_last || line->flow == LINE_FALLS_THROUGH || line->flow == LINE_BRANCHES))
            return false;
        PUSH(assembly->arena, *copy, *line);
        if (is_last)
            return true;
        room--;
    }
    return false;
}

void duplicate_dispatch(Assembly *assembly) {
    uint32_t *jumps = NEW_ARRAY(assembly->arena, uint32_t, assembly->label_count);
    for (size_t i = 0; i < assembly->lines.count; i++)
        if (is_local_jump(&assembly->lines.items[i]))
            jumps[assembly->lines.items[i].label->id]++;
    AssemblyLines output = {0};
    for (size_t i = 0; i < assembly->lines.count; i++) {
        const AssemblyLine *line = &assembly->lines.items[i];
        size_t count = output.count;
        if (is_local_jump(line) && jumps[line->label->id] >= whole_parameter(PARAM_DISPATCH_CASES) &&
            copy_dispatch(assembly, line->label, &output))
            continue;
        output.count = count;
        PUSH(assembly->arena, output, *line);
    }
    assembly_set_lines(assembly, output);
}
