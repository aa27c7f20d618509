// GCC takes every address for non-null and different from all others. A weak symbol's need not be, so an asm loads it.
// An alias has its target's, as long as neither can be replaced. GCC also takes a load at any constant offset from a
// variable for safe to do early, so where that may be out of bounds the variable is hidden.
#include "legalize.h"

#include <string.h>

static bool has_uncertain_address(const Symbol *symbol) {
    if (symbol->alias_of)
        return symbol->linkage == LINKAGE_WEAK || (symbol->flags & (SYMBOL_INTERPOSABLE | SYMBOL_INDIRECT)) ||
               !ir_definition_is_final(symbol->alias_of);
    return symbol->linkage == LINKAGE_WEAK && !(symbol->flags & SYMBOL_DEFINED);
}

// Code at a fixed address may have no global offset table, as a kernel has none.
static Instruction *load_address(Builder *builder, const Symbol *symbol, const BackOptions *options) {
    Text name = {0}, text = {0};
    machine_print_name(symbol->name, &name);
    for (const char *next = name.data; *next; next++)
        text_format(&text, strchr("%{|}", *next) ? "%%%c" : "%c", *next);
    AsmDraft load = {.assembly.text = arena_format(&builder->function->module->arena,
                                                   options->code_model == CODE_FIXED ? "movq $%s, %%0"
                                                                                     : "movq %s@GOTPCREL(%%%%rip), %%0",
                                                   text.data)};
    text_free(&name);
    text_free(&text);
    add_operand(&load, (AsmOperand){.constraint = "=r"}, ir_undefined(builder->function, IR_PTR));
    return ir_asm_output(builder, emit_draft(builder, &load), 0);
}

// A call goes by name, and so does an operand of an asm that must be a constant.
static bool goes_by_name(const Instruction *user, uint32_t position) {
    if (user->opcode == OP_CALL)
        return !position && (user->operands[0]->symbol->flags & SYMBOL_FUNCTION);
    const char *constraint = user->opcode == OP_EXTENDED_ASM ? user->assembly->operands[position].constraint : NULL;
    return constraint && !constraint[strspn(constraint, "iseZ")];
}

static bool hide_operands(Instruction *user, const void *options) {
    bool has_changed = false;
    for (uint32_t i = 0; i < user->operand_count; i++) {
        Symbol *symbol = user->operands[i]->opcode == OP_ADDRESS ? user->operands[i]->symbol : NULL;
        if (!symbol || goes_by_name(user, i))
            continue;
        Builder builder = ir_builder_before(user->opcode == OP_PHI ? user->incoming[i]->last : user);
        if (has_uncertain_address(symbol) && !(symbol->flags & SYMBOL_THREAD_LOCAL))
            user->operands[i] = load_address(&builder, symbol, options);
        else if (symbol->alias_of && has_uncertain_address(symbol)) // a thread-local address is GCC's to compute
            user->operands[i] = emit_barrier(&builder, user->operands[i]);
        else if (symbol->alias_of)
            user->operands[i] = ir_address(builder.function, symbol->alias_of);
        else
            continue;
        has_changed = true;
    }
    return has_changed;
}

static bool hide_overrun(Instruction *load, const void *unused) {
    (void)unused;
    if (load->opcode != OP_LOAD)
        return false;
    Instruction *base = load->operands[0];
    uint64_t offset = 0;
    for (; base->opcode == OP_ELEMENT && base->operands[1]->opcode == OP_CONSTANT; base = base->operands[0])
        offset += (uint64_t)base->operands[1]->number.integer * (uint64_t)base->scale;
    if (base->opcode != OP_ADDRESS || !offset || offset < base->symbol->size)
        return false;
    Builder builder = ir_builder_before(load);
    load->operands[0] = ir_offset(&builder, emit_barrier(&builder, base), (int64_t)offset);
    return true;
}

void hide_uncertain_addresses(Function *function, const BackOptions *options) {
    if (options->level)
        rewrite_each(function, hide_overrun, NULL);
    rewrite_each(function, hide_operands, options);
}
