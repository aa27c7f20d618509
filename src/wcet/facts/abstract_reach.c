// Which functions a task can reach, and which of them may be called in ways that abstract execution does not see.
#include "abstract.h"

#include <string.h>

// What else GCC may call, for instrumentation, hardening and its builtins.
static const char ADDED_CALLS[] =
    "sincos* cexp* exp10* fput* fwrite mcount __fentry__ __cyg_* __stack_chk_* __tls_* __x86_* "
    "__atomic_* __sync_* __gcov_* __asan_* __ubsan_* __tsan_* __sanitizer_* __morestack*";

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
    Strings names = machine_template_names(task->arena, text);
    for (size_t i = 0; i < names.count; i++)
        reach_symbols(ir_find_symbol(task->module, names.items[i]), is_reached);
}

static void reach_from_asm(const TaskPlan *task, const Instruction *statement, bool *is_reached) {
    if (statement->opcode == OP_ASM)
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

// The link leaves the names that --defsym or a script has in this state.
static bool may_be_assigned(const Symbol *symbol) {
    return symbol->flags & SYMBOL_USED && (symbol->linkage == LINKAGE_WEAK || !(symbol->flags & SYMBOL_DEFINED));
}

// If the task uses one such name, that may stand for any of the others.
static void reach_from_assignments(const Module *module, const Symbols *entries, const bool *is_used,
                                   bool *is_reached) {
    bool uses_one = false;
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = module->symbols.items[id];
        bool may_be_called = symbol->flags & SYMBOL_FUNCTION && is_used[id] && !is_among_symbols(entries, symbol);
        uses_one |= may_be_called && may_be_assigned(symbol);
    }
    for (size_t id = 0; id < module->symbols.count && uses_one; id++)
        if (may_be_assigned(module->symbols.items[id]) && !is_among_symbols(entries, module->symbols.items[id]))
            reach_symbols(module->symbols.items[id], is_reached);
}

// An asm may call by name, GCC adds calls of the library's functions, and the linker may send a call elsewhere.
bool *find_exposed(const TaskPlan *task, const Symbols *entries, const bool *is_reached) {
    bool *is_exposed = NEW_ARRAY(task->arena, bool, task->module->symbols.count);
    reach_from_assignments(task->module, entries, is_reached, is_exposed);
    for (size_t i = 0; i < task->module->assembly.count; i++)
        reach_from_text(task, task->module->assembly.items[i], is_exposed);
    FOR_EACH_FUNCTION (function, task->module) {
        const Symbol *symbol = function->symbol;
        const char *name = symbol->name + (starts_with(symbol->name, "__wrap_") ? strlen("__wrap_") : 0);
        bool is_of_library = find_library_function(name) || find_checked_function(name) || is_arithmetic_helper(name) ||
                             is_among(name, ADDED_CALLS);
        if (is_of_library && symbol->linkage != LINKAGE_INTERNAL && !is_among_symbols(entries, symbol))
            reach_symbols(symbol, is_exposed);
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                reach_from_asm(task, instruction, is_exposed);
    }
    return is_exposed;
}
