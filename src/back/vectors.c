// Vectors. The IR's have only a size, so each instruction views its operands as its own lanes, which costs nothing.
#include "emitter.h"

gcc_jit_rvalue *view_as(Emitter *emitter, gcc_jit_rvalue *value, gcc_jit_type *type) {
    return gcc_jit_rvalue_get_type(value) == type ? value
                                                  : gcc_jit_context_new_bitcast(emitter->jit, NULL, value, type);
}

gcc_jit_rvalue *from_lanes(Emitter *emitter, IrType vector, IrType lane, gcc_jit_rvalue **lanes) {
    return gcc_jit_context_new_rvalue_from_vector(emitter->jit, NULL, lanes_type(emitter, vector, lane),
                                                  ir_type_size(vector) / ir_type_size(lane), lanes);
}

gcc_jit_rvalue *splat(Emitter *emitter, IrType vector, IrType lane, gcc_jit_rvalue *value) {
    gcc_jit_rvalue *lanes[MOST_LANES];
    for (uint32_t i = 0; i < MOST_LANES; i++)
        lanes[i] = value;
    return from_lanes(emitter, vector, lane, lanes);
}

static gcc_jit_lvalue *in_local(Emitter *emitter, IrType vector, IrType lane, gcc_jit_rvalue *value) {
    gcc_jit_lvalue *local = new_local(emitter, lanes_type(emitter, vector, lane), NULL);
    assign(emitter, local, view_as(emitter, value, lanes_type(emitter, vector, lane)));
    return local;
}

// libgccjit has no subscripts on vectors. GCC turns this access back into one, and keeps the local in a register.
static gcc_jit_lvalue *lane_in(Emitter *emitter, gcc_jit_lvalue *local, IrType lane, uint32_t index) {
    gcc_jit_rvalue *first =
        cast(emitter, gcc_jit_lvalue_get_address(local, NULL), gcc_jit_type_get_pointer(emitter->types[lane]));
    return gcc_jit_context_new_array_access(emitter->jit, NULL, first, integer_value(emitter, IR_U64, index));
}

gcc_jit_rvalue *extract_lane(Emitter *emitter, IrType vector, IrType lane, gcc_jit_rvalue *value, uint32_t index) {
    gcc_jit_lvalue *local = in_local(emitter, vector, ir_is_vector(lane) ? IR_I64 : lane, value);
    return gcc_jit_lvalue_as_rvalue(lane_in(emitter, local, lane, index));
}

gcc_jit_rvalue *insert_lane(Emitter *emitter, IrType vector, IrType lane, gcc_jit_rvalue *value, uint32_t index,
                            gcc_jit_rvalue *new_lane) {
    gcc_jit_lvalue *local = in_local(emitter, vector, lane, value);
    assign(emitter, lane_in(emitter, local, lane, index), new_lane);
    return view_as(emitter, gcc_jit_lvalue_as_rvalue(local), emitter->types[vector]);
}

static gcc_jit_rvalue *compare_each_lane(Emitter *emitter, IrType vector, IrType lane, Opcode operation,
                                         gcc_jit_rvalue *left, gcc_jit_rvalue *right) {
    IrType mask = ir_integer_type(ir_type_size(lane), true);
    gcc_jit_lvalue *first = in_local(emitter, vector, lane, left), *second = in_local(emitter, vector, lane, right);
    gcc_jit_rvalue *lanes[MOST_LANES];
    for (uint32_t i = 0; i < ir_type_size(vector) / ir_type_size(lane); i++) {
        gcc_jit_rvalue *holds =
            operate(emitter, operation, NULL, gcc_jit_lvalue_as_rvalue(lane_in(emitter, first, lane, i)),
                    gcc_jit_lvalue_as_rvalue(lane_in(emitter, second, lane, i)));
        lanes[i] =
            operate(emitter, OP_NEGATE, emitter->types[mask], convert_value(emitter, holds, IR_BOOL, mask), NULL);
    }
    return from_lanes(emitter, vector, mask, lanes);
}

static bool has_comparison(const Emitter *emitter, IrType vector, IrType lane) {
    if (ir_type_size(lane) > 8 || (vector != IR_V128 && vector != IR_V256))
        return false;
    if (vector == IR_V256)
        return emitter->instruction_sets & (ir_is_float(lane) ? ISA(AVX) : ISA(AVX2));
    return ir_is_float(lane) || ir_type_size(lane) < 8 || (emitter->instruction_sets & ISA(SSE4_2));
}

// libgccjit 12 cannot compare vectors, so the instruction is named. For integers there are only "equal" and "greater".
static gcc_jit_rvalue *compare(Emitter *emitter, IrType vector, IrType lane, Opcode operation, gcc_jit_rvalue *left,
                               gcc_jit_rvalue *right) {
    if (!has_comparison(emitter, vector, lane))
        return compare_each_lane(emitter, vector, lane, operation, left, right);
    gcc_jit_type *type = lanes_type(emitter, vector, lane);
    if (ir_is_float(lane) ? operation >= OP_GREATER : operation == OP_LESS)
        return compare(emitter, vector, lane, ir_swap_comparison(operation), right, left);
    if (ir_is_float(lane)) {
        static const char *const NAMES[] = {"eq", "neq", "lt", "le"};
        return emit_binary_instruction(
            emitter, arena_format(&emitter->arena, "cmp%sp%c", NAMES[operation - OP_EQUAL], lane == IR_F32 ? 's' : 'd'),
            type, left, right, operation <= OP_NOT_EQUAL);
    }
    if (operation != OP_EQUAL && operation != OP_GREATER)
        return operate(emitter, OP_NOT, type,
                       compare(emitter, vector, lane, ir_invert_comparison(operation), left, right), NULL);
    if (operation == OP_GREATER && !ir_is_signed(lane)) {
        gcc_jit_rvalue *signs =
            splat(emitter, vector, lane, integer_value(emitter, lane, INT64_MIN >> (64 - 8 * ir_type_size(lane))));
        left = operate(emitter, OP_XOR, type, left, signs);
        right = operate(emitter, OP_XOR, type, right, signs);
    }
    return emit_binary_instruction(emitter,
                                   arena_format(&emitter->arena, "pcmp%s%c", operation == OP_EQUAL ? "eq" : "gt",
                                                "bwdq"[__builtin_ctz(ir_type_size(lane))]),
                                   type, left, right, operation == OP_EQUAL);
}

static gcc_jit_rvalue *emit_lanewise(Emitter *emitter, const Instruction *instruction) {
    gcc_jit_type *type = lanes_type(emitter, instruction->type, instruction->lanes.type);
    gcc_jit_rvalue *left = view_as(emitter, value_for(emitter, instruction->operands[0]), type);
    gcc_jit_rvalue *right =
        instruction->operand_count > 1 ? view_as(emitter, value_for(emitter, instruction->operands[1]), type) : NULL;
    return OPCODES[instruction->lanes.operation].flags & OPCODE_COMPARES
               ? compare(emitter, instruction->type, instruction->lanes.type, instruction->lanes.operation, left, right)
               : operate(emitter, instruction->lanes.operation, type, left, right);
}

static gcc_jit_rvalue *emit_vector(Emitter *emitter, const Instruction *instruction) {
    IrType lane = instruction->operands[0]->type;
    gcc_jit_rvalue *lanes[MOST_LANES];
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        lanes[i] = value_for(emitter, instruction->operands[i]);
    return instruction->operand_count == 1 ? splat(emitter, instruction->type, lane, lanes[0])
                                           : from_lanes(emitter, instruction->type, lane, lanes);
}

gcc_jit_rvalue *emit_vector_operation(Emitter *emitter, const Instruction *instruction) {
    const Instruction *first = instruction->operands[0];
    if (instruction->opcode == OP_LANEWISE || instruction->opcode == OP_VECTOR)
        return view_as(emitter, (instruction->opcode == OP_VECTOR ? emit_vector : emit_lanewise)(emitter, instruction),
                       emitter->types[instruction->type]);
    gcc_jit_rvalue *vector = value_for(emitter, first);
    if (instruction->opcode == OP_EXTRACT)
        return extract_lane(emitter, first->type, instruction->type, vector, instruction->index);
    return insert_lane(emitter, first->type, instruction->operands[1]->type, vector, instruction->index,
                       value_for(emitter, instruction->operands[1]));
}
