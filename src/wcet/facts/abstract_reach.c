// Which functions a task can reach, and which of them may be called in ways that abstract execution does not see.
#include "abstract.h"
#include "assembly/assembly.h"

#include <string.h>

void reach_symbols(const Symbol *symbol, bool *is_reached) {
    if (!symbol || is_reached[symbol->id])
        return;
    is_reached[symbol->id] = true;
    reach_symbols(symbol->alias_of, is_reached);
    for (size_t i = 0; i < symbol->relocations.count; i++)
        reach_symbols(symbol->relocations.items[i].target, is_reached);
    if (symbol->function)
        FOR_EACH_BLOCK (block, symbol->function)
            FOR_EACH_INSTRUCTION (user, block)
                for (uint32_t i = 0; i < user->operand_count; i++)
                    if (user->operands[i]->opcode == OP_ADDRESS)
                        reach_symbols(user->operands[i]->symbol, is_reached);
}

static void reach_from_text(const TaskPlan *task, const char *text, bool *is_reached) {
    size_t length = 0;
    while ((text = assembly_next_symbol(text + length, &length)))
        reach_symbols(ir_find_symbol(task->module, arena_string(task->arena, text, length)), is_reached);
}

static void reach_from_asm(const TaskPlan *task, const Instruction *statement, bool *is_reached) {
    Mark mark;
    if (statement->opcode == OP_ASM && !read_mark(task->arena, statement, &mark))
        reach_from_text(task, statement->text, is_reached);
    if (statement->opcode != OP_EXTENDED_ASM)
        return;
    reach_from_text(task, statement->assembly->text, is_reached);
    for (uint32_t i = 0; i < statement->operand_count; i++) // it may call a constant, which may come from afar
        if (strpbrk(statement->assembly->operands[i].constraint, "isXg"))
            FOR_EACH_FUNCTION (function, task->module)
                if (task->graph.is_address_taken[function->symbol->id] && statement->operands[i]->type == IR_PTR)
                    reach_symbols(function->symbol, is_reached);
}

// An asm may call by name, GCC adds calls of the library's functions, and the linker may send a call to a weak one.
bool *find_exposed(const TaskPlan *task, const Symbols *entries) {
    bool *is_exposed = NEW_ARRAY(task->arena, bool, task->module->symbols.count);
    for (size_t i = 0; i < task->module->assembly.count; i++)
        reach_from_text(task, task->module->assembly.items[i], is_exposed);
    FOR_EACH_FUNCTION (function, task->module) {
        const Symbol *symbol = function->symbol;
        const char *name = symbol->name + (starts_with(symbol->name, "__wrap_") ? strlen("__wrap_") : 0);
        bool is_of_library = find_library_function(name) || is_among(name, "__* sincos* mcount");
        bool has_other_callers =
            symbol->linkage != LINKAGE_INTERNAL && (is_of_library || !ir_definition_is_final(symbol));
        if (has_other_callers && !is_among_symbols(entries, symbol))
            reach_symbols(symbol, is_exposed);
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                reach_from_asm(task, instruction, is_exposed);
    }
    return is_exposed;
}
