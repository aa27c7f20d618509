// An initialized static variable that is only ever read is a constant, such as a table that lacks its `const`.
#include "opt/opt.h"

#include <string.h>

static void note_uses(const Function *function, bool *may_change) {
    Arena scratch = {0};
    const Symbol **inside = NEW_ARRAY(&scratch, const Symbol *, function->value_count); // what each pointer points into
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (user, block)
            if (user->opcode == OP_ELEMENT)
                inside[user->id] =
                    user->operands[0]->opcode == OP_ADDRESS ? user->operands[0]->symbol : inside[user->operands[0]->id];
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (user, block) {
            for (uint32_t i = 0; i < user->operand_count; i++) {
                const Instruction *pointer = user->operands[i];
                const Symbol *variable = pointer->opcode == OP_ADDRESS ? pointer->symbol : inside[pointer->id];
                bool reads =
                    user->opcode == OP_ELEMENT ||
                    ((user->opcode == OP_LOAD || (user->opcode == OP_COPY && i == 1)) && !user->memory.is_volatile);
                if (variable && !reads)
                    may_change[variable->id] = true;
            }
        }
    }
    arena_free(&scratch);
}

// An asm may name a variable in its text.
static bool has_assembly(const Module *module) {
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (statement, block)
                if ((statement->opcode == OP_ASM && *statement->text) ||
                    (statement->opcode == OP_EXTENDED_ASM && strchr(statement->assembly->text, '(')))
                    return true;
    return module->assembly.count;
}

void find_read_only_variables(Module *module) {
    if (has_assembly(module))
        return;
    Arena scratch = {0};
    bool *may_change = NEW_ARRAY(&scratch, bool, module->symbols.count);
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = module->symbols.items[id];
        for (size_t i = 0; i < symbol->relocations.count; i++)
            may_change[symbol->relocations.items[i].target->id] = true;
        if (symbol->alias_of)
            may_change[id] = may_change[symbol->alias_of->id] = true;
        if (symbol->function)
            note_uses(symbol->function, may_change);
    }
    for (size_t id = 0; id < module->symbols.count; id++) {
        Symbol *symbol = module->symbols.items[id];
        if (!may_change[id] && symbol->linkage == LINKAGE_INTERNAL && symbol->data_size && !symbol->section &&
            !(symbol->flags & (SYMBOL_USED | SYMBOL_RETAIN | SYMBOL_THREAD_LOCAL)))
            symbol->flags |= SYMBOL_READ_ONLY;
    }
    arena_free(&scratch);
}
