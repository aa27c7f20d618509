// Decides which run of GCC defines each symbol, and with which options.
#include "plan.h"
#include "hunch/parameters.h"

#include <string.h>

enum { LARGEST_SHOWN_ZEROS = 1 << 30 };

bool is_opaque(const Plan *plan, const Symbol *symbol) {
    const Function *function = symbol->function;
    bool must_stay_whole = plan->options->backend_inlines && (symbol->flags & SYMBOL_NOINLINE);
    return function && (function->signature.is_variadic || !ir_definition_is_final(symbol) || must_stay_whole ||
                        (symbol->flags & SYMBOL_RETURNS_TWICE));
}

const char *last_flag(const Plan *plan, const char *own, const char *choices) {
    Strings words = own ? split_string(&plan->module->arena, own, " ") : (Strings){0};
    const char *flag = last_among(&words, choices);
    return *flag ? flag : last_among(&plan->options->flags, choices);
}

static bool same_text(const char *left, const char *right) {
    return left && right ? !strcmp(left, right) : left == right;
}

// GCC knows such functions only by their names, and without optimization it need not know.
static bool calls_unknown_setjmp(const Function *function) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            const Symbol *callee = ir_direct_callee(call);
            if (callee && (callee->flags & SYMBOL_RETURNS_TWICE) &&
                (callee->function ||
                 !is_among(callee->name,
                           "setjmp _setjmp __setjmp sigsetjmp _sigsetjmp __sigsetjmp savectx vfork getcontext")))
                return true;
        }
    }
    return false;
}

static int partition_for(Plan *plan, const Function *function) {
    const Symbol *symbol = function->symbol;
    Partition wanted = {function->optimization_tier, symbol->section, symbol->options, symbol->flags & SYMBOL_RETAIN};
    // The address sanitizer would move the parameter that marks where the variadic arguments start.
    if (function->signature.is_variadic && ends_with(last_flag(plan, symbol->options, "-fsanitize=address"), "address"))
        wanted.options = arena_format(&plan->arena, "%s --param=asan-stack=0", symbol->options ? symbol->options : "");
    if (wanted.is_retained && !wanted.section)
        wanted.section = ".text.retained";
    if (!plan->options->level || (!plan->options->follows_heat && wanted.tier != TIER_HUGE))
        wanted.tier = TIER_NORMAL;
    if (plan->options->level && (ir_is_unoptimized(function->symbol) || calls_unknown_setjmp(function)))
        wanted.tier = TIER_HUGE;
    for (size_t i = 0; i < plan->partitions.count; i++)
        if (plan->partitions.items[i].tier == wanted.tier &&
            plan->partitions.items[i].is_retained == wanted.is_retained &&
            same_text(plan->partitions.items[i].section, wanted.section) &&
            same_text(plan->partitions.items[i].options, wanted.options))
            return (int)i;
    PUSH(&plan->arena, plan->partitions, wanted);
    return (int)plan->partitions.count - 1;
}

static void note_user(int *user, const Symbol *symbol, int partition) {
    user[symbol->id] = user[symbol->id] == NOWHERE || user[symbol->id] == partition ? partition : EVERYWHERE;
}

static int *find_users(Plan *plan) {
    const Module *module = plan->module;
    int *user = NEW_ARRAY(&plan->arena, int, module->symbols.count);
    for (size_t id = 0; id < module->symbols.count; id++)
        user[id] = module->symbols.items[id]->flags &
                           (SYMBOL_USED | SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR | SYMBOL_ENTRY_POINT)
                       ? EVERYWHERE
                       : NOWHERE;
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = module->symbols.items[id];
        if (symbol->alias_of)
            note_user(user, symbol->alias_of, EVERYWHERE);
        for (size_t i = 0; i < symbol->relocations.count; i++)
            note_user(user, symbol->relocations.items[i].target, EVERYWHERE);
        if (plan->home[id] == NOWHERE)
            continue;
        FOR_EACH_BLOCK (block, symbol->function)
            FOR_EACH_INSTRUCTION (instruction, block)
                for (uint32_t i = 0; i < instruction->operand_count; i++)
                    if (instruction->operands[i]->opcode == OP_ADDRESS)
                        note_user(user, instruction->operands[i]->symbol, plan->home[id]);
    }
    return user;
}

static bool is_worth_showing(const Symbol *variable) {
    bool is_read_only = variable->flags & SYMBOL_READ_ONLY;
    return ir_definition_is_final(variable) && (is_read_only || variable->linkage == LINKAGE_INTERNAL) &&
           !variable->relocations.count && !variable->section && !(variable->flags & SYMBOL_RETAIN) &&
           !(variable->flags & SYMBOL_THREAD_LOCAL) && variable->size &&
           variable->size <=
               (variable->data_size || is_read_only ? whole_parameter(PARAM_SHOWN_DATA) : LARGEST_SHOWN_ZEROS);
}

void make_plan(Plan *plan) {
    const Module *module = plan->module;
    plan->home = NEW_ARRAY(&plan->arena, int, module->symbols.count);
    plan->is_named = NEW_ARRAY(&plan->arena, bool, module->symbols.count);
    plan->is_shared = NEW_ARRAY(&plan->arena, bool, module->symbols.count);
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = module->symbols.items[id];
        plan->home[id] = symbol->function && symbol->linkage != LINKAGE_INLINE_ONLY
                             ? partition_for(plan, symbol->function)
                             : NOWHERE;
    }
    const int *user = find_users(plan);
    for (size_t id = 0; id < module->symbols.count; id++) {
        const Symbol *symbol = module->symbols.items[id];
        if (!symbol->function && user[id] >= 0 && plan->options->level && is_worth_showing(symbol))
            plan->home[id] = user[id];
        if (symbol->section && !symbol->function && needs_writable_section(symbol))
            map_put(&plan->arena, &plan->writable_sections, symbol->section, plan);
        plan->is_shared[id] = user[id] != NOWHERE && user[id] != plan->home[id];
    }
}

bool needs_writable_section(const Symbol *variable) {
    return (variable->flags & SYMBOL_THREAD_LOCAL) || !(variable->flags & SYMBOL_READ_ONLY) ||
           variable->relocations.count;
}

char *without_context_marks(char *text) {
    char *kept = text;
    for (const char *next = text; next && *next; next++) {
        if (*next == '<' && starts_with(next, CONTEXT_MARK) && strchr(next, '>'))
            next = strchr(next, '>');
        else
            *kept++ = *next;
    }
    if (kept)
        *kept = '\0';
    return text;
}

const char *debug_name(const Plan *plan, const char *path) {
    for (size_t i = plan->options->flags.count; i-- > 0;) {
        const char *flag = plan->options->flags.items[i], *old = strchr(flag, '='), *new = strrchr(flag, '=');
        if (starts_with(flag, "-fdebug-prefix-map=") && new > old++ && !strncmp(path, old, (size_t)(new - old)))
            return arena_format(&plan->module->arena, "%s%s", new + 1, path + (new - old));
    }
    return path;
}
