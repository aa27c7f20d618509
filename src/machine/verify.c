// Checks what a pass on machine code could break without the assembler noticing.
#include "machine/machine.h"

static bool complain(Text *problem, const MachineLine *line, const char *complaint) {
    text_add(problem, "at '");
    machine_print_line(line, problem);
    text_format(problem, "': %s", complaint);
    return false;
}

static const char *check_line(const MachineLine *line) {
    if (line->next && line->next->previous != line)
        return "the list of lines is broken";
    const MachineSymbol *symbol = machine_resolve(line->symbol);
    if (line->kind == LINE_LABEL && symbol && symbol->definition != line && !line->is_inline)
        return "the label is defined twice";
    const MachineSymbol *target = line->is_inline ? NULL : machine_target(line);
    if (is_local_symbol(target) && !target->definition)
        return "its target is never defined";
    for (uint32_t i = 0; !line->text && i < line->operand_count; i++)
        if (line->operands[i].kind == OPERAND_OTHER)
            return "an operand has no kind";
    return line->kind == LINE_INSTRUCTION && !line->is_inline && !line->section->is_code ? "this is no section for code"
                                                                                         : NULL;
}

static const MachineLine *first_instruction(const MachineBlock *block) {
    FOR_EACH_BLOCK_LINE (line, block)
        if (line->kind == LINE_INSTRUCTION)
            return line;
    return NULL;
}

// GCC puts a label that cannot be reached anywhere, so only the plain jumps are sure to lead to real code.
static bool frames_agree(const MachineBlock *block) {
    const MachineLine *jump = block->ending;
    if (!jump || jump->operation != MACHINE_JUMP || jump->is_inline || block->table || !block->successors.count)
        return true;
    const MachineLine *target = first_instruction(block->successors.items[0]);
    if (!target || !jump->unwind.is_known || !target->unwind.is_known)
        return true;
    return jump->unwind.base == target->unwind.base && jump->unwind.offset == target->unwind.offset;
}

bool machine_verify(MachineFile *file, Text *problem) {
    FOR_EACH_LINE (line, file)
        if (check_line(line))
            return complain(problem, line, check_line(line));
    Arena scratch = {0};
    MachineGraph graph = machine_graph(&scratch, file);
    const MachineLine *faulty = NULL;
    for (const MachineFunction *function = graph.functions.items; function < END(graph.functions); function++)
        for (size_t i = 0; i < function->blocks.count && !faulty; i++)
            faulty = frames_agree(function->blocks.items[i]) ? NULL : function->blocks.items[i]->ending;
    arena_free(&scratch);
    return !faulty || complain(problem, faulty, "the frame is another at its target");
}
