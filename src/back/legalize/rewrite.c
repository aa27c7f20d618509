// What the passes that rewrite IR for libgccjit share.
#include "legalize.h"

void rewrite_each(Function *function, Rewrite *rewrite, const void *data) {
    uint32_t known = function->value_count;
    bool has_changed = false;
    // Where a block is split, its rest comes up again as a new block.
    FOR_EACH_BLOCK (block, function)
        for (Instruction *next = block->first, *instruction; (instruction = next) && instruction->block == block;) {
            next = instruction->next;
            for (uint32_t i = 0; has_changed && i < instruction->operand_count; i++)
                instruction->operands[i] = ir_resolve(instruction->operands[i]);
            has_changed |= instruction->id < known && rewrite(instruction, data);
        }
    if (has_changed)
        ir_tidy(function);
}

void add_operand(AsmDraft *draft, AsmOperand operand, Instruction *value) {
    draft->operands[draft->count] = operand;
    draft->values[draft->count++] = value;
}

Instruction *emit_draft(Builder *builder, const AsmDraft *draft) {
    Arena *arena = &builder->function->module->arena;
    ExtendedAsm *assembly = arena_copy(arena, &draft->assembly, sizeof *assembly);
    assembly->operands = arena_copy(arena, draft->operands, draft->count * sizeof(AsmOperand));
    Instruction *statement = ir_emit_many(builder, OP_EXTENDED_ASM, IR_I32, draft->values, draft->count);
    statement->assembly = assembly;
    return statement;
}

Instruction *emit_barrier(Builder *builder, Instruction *value) {
    Instruction *barrier = ir_emit(builder, OP_ASM, value ? value->type : IR_VOID, value, NULL);
    barrier->text = "";
    return barrier;
}

Instruction *emit_lanewise(Builder *builder, Opcode operation, IrType lane, Instruction *left, Instruction *right) {
    Instruction *result = ir_emit(builder, OP_LANEWISE, left->type, left, right);
    result->lanes.operation = operation;
    result->lanes.type = lane;
    return result;
}

Instruction *call_named(Builder *builder, const char *name, IrType result, Instruction *const *arguments,
                        uint32_t count) {
    return ir_call(builder, ir_symbol(builder->function->module, name), result, arguments, count);
}

Int128 block_operation_size(const Instruction *step, Opcode opcode) {
    if (step->opcode == opcode)
        return step->memory.is_volatile ? 0 : step->memory.size;
    bool is_same = ir_calls(step, opcode == OP_COPY ? "__builtin_memcpy" : "__builtin_memset") &&
                   step->signature->count == 3 && (opcode == OP_COPY || ir_equals(step->operands[2], 0));
    return is_same && step->operands[3]->opcode == OP_CONSTANT ? step->operands[3]->number.integer : 0;
}
