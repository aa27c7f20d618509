// Gives each case of an interpreter's switch its own copy of the dispatch, which saves a jump and gives the processor's
// predictor a place for each. GCC does this for computed gotos alone, which libgccjit lacks, so it is done on the
// assembly: a jump to a short run of instructions that ends in an indirect jump becomes a copy of that run.
#include "hunch/parameters.h"
#include "plan.h"

static bool is_local_jump(const AssemblyLine *line) {
    return line->flow == LINE_JUMPS && is_local_label(line->label) && !line->is_inline;
}

static bool is_skipped(const AssemblyLine *line) {
    return (line->kind == LINE_LABEL && is_local_label(line->label)) || is_directive(line, ".p2align .loc") ||
           !*line->text;
}

// The indirect jump that ends the run after `label`, or NULL. Unwinding directives, calls and inline assembly cannot be
// copied.
static AssemblyLine *end_of_dispatch(const Assembly *assembly, const AssemblyLabel *label) {
    uint32_t room = whole_parameter(PARAM_DISPATCH_LENGTH);
    for (size_t i = label->line; i < assembly->lines.count && room; i++) {
        AssemblyLine *line = &assembly->lines.items[i];
        if (is_skipped(line))
            continue;
        if (line->kind != LINE_INSTRUCTION || line->is_inline)
            return NULL;
        if (line->flow != LINE_FALLS_THROUGH && line->flow != LINE_BRANCHES)
            return line->flow == LINE_JUMPS && *line->operands == '*' ? line : NULL;
        room--;
    }
    return NULL;
}

void duplicate_dispatch(Assembly *assembly, bool is_hosted) {
    uint32_t *jumps = NEW_ARRAY(assembly->arena, uint32_t, assembly->label_count);
    for (size_t i = 0; i < assembly->lines.count; i++)
        if (is_local_jump(&assembly->lines.items[i]))
            jumps[assembly->lines.items[i].label->id]++;
    AssemblyLine **ends = NEW_ARRAY(assembly->arena, AssemblyLine *, assembly->label_count);
    for (size_t i = 0; i < assembly->lines.count; i++) {
        const AssemblyLabel *label =
            assembly->lines.items[i].kind == LINE_LABEL ? assembly->lines.items[i].label : NULL;
        if (label && jumps[label->id] >= whole_parameter(PARAM_DISPATCH_CASES) &&
            (ends[label->id] = end_of_dispatch(assembly, label)) && is_hosted)
            use_address_table(assembly, ends[label->id]);
    }
    AssemblyLines output = {0};
    for (size_t i = 0; i < assembly->lines.count; i++) {
        const AssemblyLine *line = &assembly->lines.items[i], *end = is_local_jump(line) ? ends[line->label->id] : NULL;
        if (!end)
            PUSH(assembly->arena, output, *line);
        for (const AssemblyLine *copied = end ? &assembly->lines.items[line->label->line] : NULL; end && copied <= end;
             copied++)
            if (!is_skipped(copied))
                PUSH(assembly->arena, output, *copied);
    }
    assembly_set_lines(assembly, output);
}
