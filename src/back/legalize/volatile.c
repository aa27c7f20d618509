// libgccjit ignores `volatile` through a pointer. An access of one word becomes a volatile asm move, and any other
// goes between two barriers, through a pointer of which GCC knows nothing.
#include "legalize.h"

static void make_move(Instruction *access, IrType type, bool may_alias_anything) {
    Builder builder = ir_builder_before(access);
    type = type == IR_BOOL ? IR_U8 : type;
    AsmDraft move = {.assembly = {type == IR_F32   ? "movss %1, %0"
                                  : type == IR_F64 ? "movsd %1, %0"
                                                   : "mov %1, %0",
                                  .is_volatile = true}};
    if (may_alias_anything)
        PUSH(&builder.function->module->arena, move.assembly.clobbers, "memory");
    AsmOperand memory = {access->opcode == OP_LOAD ? "m" : "=m", .is_in_memory = true, ir_type_size(type), type};
    if (access->opcode == OP_LOAD) {
        add_operand(&move, (AsmOperand){.constraint = ir_is_float(type) ? "=x" : "=r"},
                    ir_undefined(builder.function, type));
        add_operand(&move, memory, access->operands[0]);
        ir_replace(access, ir_convert(&builder, access->type, ir_asm_output(&builder, emit_draft(&builder, &move), 0)));
        return;
    }
    add_operand(&move, memory, access->operands[0]);
    add_operand(&move, (AsmOperand){.constraint = ir_is_float(type) ? "x" : "r"},
                ir_convert(&builder, type, access->operands[1]));
    emit_draft(&builder, &move);
    ir_remove(access);
}

static void fence(Instruction *access) {
    Builder builder = ir_builder_before(access);
    for (int i = 0; i < (access->opcode == OP_COPY ? 2 : 1); i++)
        access->operands[i] = emit_barrier(&builder, access->operands[i]);
    emit_barrier(&builder, NULL);
    builder.before = access->next;
    emit_barrier(&builder, NULL);
    access->memory.is_volatile = false;
}

static bool expand(Instruction *access, const void *options) {
    if (access->opcode < OP_LOAD || access->opcode > OP_CLEAR || !access->memory.is_volatile)
        return false;
    IrType type = ir_accessed_type(access);
    if (type && ir_type_size(type) <= 8 && !ir_is_vector(type))
        make_move(access, type,
                  access->memory.alias == ALIAS_ANY && uses_alias_types(options, access->block->function));
    else
        fence(access);
    return true;
}

void expand_volatile_accesses(Function *function, const BackOptions *options) {
    rewrite_each(function, expand, options);
}
