// Decides which run of GCC defines each symbol.
#include "plan.h"
#include "support/parameters.h"

#include <string.h>

enum { LARGEST_SHOWN_ZEROS = 1 << 30 };

static bool same_text(const char *left, const char *right) {
    return left && right ? !strcmp(left, right) : left == right;
}

static bool can_share_run(const Partition *left, const Partition *right) {
    return left->first->optimization_tier == right->first->optimization_tier &&
           left->is_retained == right->is_retained && same_text(left->section, right->section) &&
           same_text(left->first->symbol->options.text, right->first->symbol->options.text);
}

static int partition_for(BackPlan *plan, const Function *function) {
    const Symbol *symbol = function->symbol;
    Partition wanted = {function, symbol->section, symbol->flags & SYMBOL_RETAIN};
    if (wanted.is_retained && !wanted.section)
        wanted.section = ".text.retained";
    for (size_t i = 0; i < plan->partitions.count; i++)
        if (can_share_run(&plan->partitions.items[i], &wanted))
            return (int)i;
    PUSH(&plan->arena, plan->partitions, wanted);
    return (int)plan->partitions.count - 1;
}

static void note_user(int *user, const Symbol *symbol, int partition) {
    user[symbol->id] = user[symbol->id] == NOWHERE || user[symbol->id] == partition ? partition : EVERYWHERE;
}

// A required tail call goes by name alone.
static void note_uses_in(int *user, const Function *function, int partition) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                if (instruction->operands[i]->opcode == OP_ADDRESS)
                    note_user(user, instruction->operands[i]->symbol,
                              !i && ir_is_tail_call(instruction) ? EVERYWHERE : partition);
}

static int *find_users(BackPlan *plan) {
    const Module *module = plan->module;
    int *user = NEW_ARRAY(&plan->arena, int, module->symbols.count);
    for (size_t id = 0; id < module->symbols.count; id++)
        user[id] = module->symbols.items[id]->flags & PINNING_FLAGS ? EVERYWHERE : NOWHERE;
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = module->symbols.items[id];
        if (symbol->alias_of)
            note_user(user, symbol->alias_of, EVERYWHERE);
        for (size_t i = 0; i < symbol->relocations.count; i++)
            note_user(user, symbol->relocations.items[i].target, EVERYWHERE);
        if (home_of(plan, symbol) != NOWHERE)
            note_uses_in(user, symbol->function, home_of(plan, symbol));
    }
    return user;
}

// Or a switch that is as good as one, since it has no default.
bool has_computed_goto(const Function *function) {
    FOR_EACH_BLOCK (block, function)
        if (block->last->opcode == OP_SWITCH && block->last->exit.edges[0].target->first->opcode == OP_UNREACHABLE &&
            block->predecessors.count > 1)
            return true;
    return false;
}

// A call stays in tail position only if GCC neither inlines its function nor turns that function's recursion into a
// loop.
static bool is_opaque(const BackPlan *plan, const Function *function) {
    const Symbol *symbol = function->symbol;
    bool must_stay_whole = plan->options->backend_inlines && (symbol->flags & SYMBOL_NOINLINE);
    return function->signature.is_variadic || !ir_definition_is_final(symbol) || must_stay_whole ||
           (symbol->flags & SYMBOL_RETURNS_TWICE) || has_tail_call(function);
}

static bool is_worth_showing(const Symbol *variable) {
    bool is_read_only = variable->flags & SYMBOL_READ_ONLY;
    bool is_private = ir_definition_is_final(variable) && (is_read_only || variable->linkage == LINKAGE_INTERNAL);
    bool is_plain = !variable->relocations.count && !variable->section &&
                    !(variable->flags & (SYMBOL_RETAIN | SYMBOL_THREAD_LOCAL));
    uint64_t most = variable->data_size || is_read_only ? whole_parameter(PARAM_SHOWN_DATA) : LARGEST_SHOWN_ZEROS;
    return is_private && is_plain && variable->size && variable->size <= most;
}

// Each word of a variable's contents costs libgccjit some hundred bytes. A string or a scalar costs it little.
static void place_variables(BackPlan *plan, const int *user) {
    uint64_t shown = 0;
    for (size_t id = 0; plan->options->level && id < plan->module->symbols.count; id++) {
        const Symbol *symbol = plan->module->symbols.items[id];
        uint64_t cost = (symbol->flags & SYMBOL_STRING) || symbol->size <= sizeof(Int128) ? 0 : symbol->data_size;
        if (symbol->function || user[id] < 0 || !is_worth_showing(symbol) ||
            shown + cost > whole_parameter(PARAM_SHOWN_MODULE_DATA))
            continue;
        plan->symbols[id].home = user[id];
        shown += cost;
    }
}

void make_plan(BackPlan *plan) {
    const Module *module = plan->module;
    plan->symbols = NEW_ARRAY(&plan->arena, SymbolPlan, module->symbols.count);
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Function *function = module->symbols.items[id]->function;
        plan->symbols[id].home = function && is_emitted(function) ? partition_for(plan, function) : NOWHERE;
        plan->symbols[id].is_opaque = function && is_opaque(plan, function);
    }
    const int *user = find_users(plan);
    place_variables(plan, user);
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = module->symbols.items[id];
        if (symbol->section && !symbol->function && needs_writable_section(plan, symbol))
            map_put(&plan->arena, &plan->writable_sections, symbol->section, plan);
        plan->symbols[id].is_shared = user[id] != NOWHERE && user[id] != plan->symbols[id].home;
    }
    choose_stand_in_prefix(plan);
    number_places(plan);
}

bool needs_writable_section(const BackPlan *plan, const Symbol *variable) {
    return (variable->flags & SYMBOL_THREAD_LOCAL) || !(variable->flags & SYMBOL_READ_ONLY) ||
           (variable->relocations.count && plan->options->code_model != CODE_FIXED);
}
