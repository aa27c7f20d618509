// Editing a module. Only what could corrupt it is refused here; the verifier judges types and dominance later.
#include "guard.h"

#include <string.h>

IrType type_named(const char *name) {
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        if (!strcmp(ir_type_name(type), name))
            return type;
    return IR_VOID;
}

// Only these say all that they do by their operands.
static bool is_plain(Opcode opcode) {
    return (OPCODES[opcode].flags & OPCODE_PURE) && OPCODES[opcode].operand_count > 0 && opcode != OP_ELEMENT;
}

bool can_use(const Instruction *user, const Instruction *value) {
    return user->block && value && value->type != IR_VOID &&
           (value->block ? value->block->function == user->block->function
                         : (OPCODES[value->opcode].flags & OPCODE_FLOATS) != 0);
}

hunch_value *hunch_new_integer(hunch_function *function, const char *type, int64_t value) {
    Instruction *volatile constant = NULL;
    if (ir_is_integer(type_named(type)) || type_named(type) == IR_BOOL)
        GUARDED(constant = ir_integer((Function *)function, type_named(type), value));
    return (hunch_value *)constant;
}

static Instruction *insert(Instruction *next, const char *name, IrType type, Instruction *first, Instruction *second) {
    if (type == IR_VOID || !can_use(next, first) || (second && !can_use(next, second)))
        return NULL;
    Builder builder = ir_builder_before(next);
    for (Opcode opcode = 0; opcode < OPCODE_COUNT; opcode++)
        if (!strcmp(OPCODES[opcode].name, name) && is_plain(opcode) && OPCODES[opcode].operand_count == 1 + !!second)
            return ir_emit(&builder, opcode, type, first, second);
    return NULL;
}

hunch_value *hunch_insert_before(hunch_value *instruction, const char *opcode, const char *type, hunch_value *first,
                                 hunch_value *second) {
    Instruction *volatile added = NULL;
    GUARDED(added = insert((Instruction *)instruction, opcode, type_named(type), (Instruction *)first,
                           (Instruction *)second));
    return (hunch_value *)added;
}

static Instruction *insert_call(Instruction *next, const char *name, IrType type, Instruction *const *arguments,
                                size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!can_use(next, arguments[i]))
            return NULL;
    Module *module = next->block->function->module;
    const Symbol *known = ir_find_symbol(module, name);
    if (known && !(known->flags & SYMBOL_FUNCTION))
        return NULL;
    Builder builder = ir_builder_before(next);
    return ir_call(&builder, ir_symbol(module, arena_format(&module->arena, "%s", name)), type, arguments,
                   (uint32_t)count);
}

hunch_value *hunch_insert_call(hunch_value *instruction, const char *callee, const char *type,
                               hunch_value *const *arguments, size_t count) {
    Instruction *volatile added = NULL;
    if (((Instruction *)instruction)->block && *callee && (type_named(type) != IR_VOID || !strcmp(type, "void")))
        GUARDED(added = insert_call((Instruction *)instruction, callee, type_named(type),
                                    (Instruction *const *)arguments, count));
    return (hunch_value *)added;
}

bool hunch_remove(hunch_value *instruction) {
    Instruction *old = (Instruction *)instruction;
    if (!old->block || old->type != IR_VOID || old == old->block->last)
        return false;
    ir_remove(old);
    return true;
}

bool hunch_set_operand(hunch_value *instruction, size_t index, hunch_value *operand) {
    Instruction *user = (Instruction *)instruction;
    if (index >= user->operand_count || !can_use(user, (Instruction *)operand))
        return false;
    user->operands[index] = (Instruction *)operand;
    return true;
}

bool hunch_replace(hunch_value *instruction, hunch_value *replacement) {
    Instruction *old = (Instruction *)instruction, *value = (Instruction *)replacement;
    if (old == value || !can_use(old, value) || old->type != value->type)
        return false;
    ir_replace(old, value);
    return true;
}
