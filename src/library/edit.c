// Editing a module. Only what could corrupt it is refused here; the verifier judges types and dominance later.
#include "hunch/ir.h"
#include "hunch/library.h"

#include <string.h>

static IrType type_named(const char *name) {
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        if (!strcmp(ir_type_name(type), name))
            return type;
    return IR_VOID;
}

// Only these say all that they do by their operands.
static bool is_plain(Opcode opcode) {
    return (OPCODES[opcode].flags & OPCODE_PURE) && OPCODES[opcode].operand_count > 0 && opcode != OP_ELEMENT;
}

static bool can_use(const Instruction *user, const Instruction *value) {
    return user->block && value && value->type != IR_VOID &&
           (value->block ? value->block->function == user->block->function
                         : (OPCODES[value->opcode].flags & OPCODE_FLOATS) != 0);
}

hunch_value *hunch_new_integer(hunch_function *function, const char *type, int64_t value) {
    jmp_buf on_failure, *outer = failure_set_handler(&on_failure);
    Instruction *volatile constant = NULL;
    if (!setjmp(on_failure)) {
        IrType found = type_named(type);
        if (ir_is_integer(found) || found == IR_BOOL)
            constant = ir_integer((Function *)function, found, value);
    }
    failure_set_handler(outer);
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
    jmp_buf on_failure, *outer = failure_set_handler(&on_failure);
    Instruction *volatile added = NULL;
    if (!setjmp(on_failure))
        added =
            insert((Instruction *)instruction, opcode, type_named(type), (Instruction *)first, (Instruction *)second);
    failure_set_handler(outer);
    return (hunch_value *)added;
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
