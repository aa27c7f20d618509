// The pure operations. The IR's vectors have only a size, so each instruction views its operands as its own lanes.
#include "emitter.h"

static gcc_jit_rvalue *emit_bit_count(Emitter *emitter, const Instruction *instruction, gcc_jit_rvalue *operand) {
    static const char *const NAMES[] = {"clz", "ctz", "popcount"};
    unsigned bits = 8 * ir_type_size(instruction->operands[0]->type);
    const char *name = instruction->opcode == OP_SWAP_BYTES
                           ? arena_format(&emitter->arena, "__builtin_bswap%u", bits)
                           : arena_format(&emitter->arena, "__builtin_%s%s",
                                          NAMES[instruction->opcode - OP_LEADING_ZEROS], bits == 64 ? "l" : "");
    return cast(emitter, call_builtin(emitter, name, &operand, 1), emitter->types[instruction->type]);
}

static gcc_jit_rvalue *emit_checked(Emitter *emitter, const Instruction *checked, gcc_jit_rvalue *left,
                                    gcc_jit_rvalue *right) {
    static const char *const NAMES[] = {"add", "sub", "mul"};
    gcc_jit_lvalue *result = new_local(emitter, emitter->types[checked->type]),
                   *flag = new_local(emitter, emitter->types[IR_BOOL]);
    const char *name =
        arena_format(&emitter->arena, "__builtin_%c%s%s_overflow", ir_is_signed(checked->type) ? 's' : 'u',
                     NAMES[checked->operation - OP_ADD], ir_type_size(checked->type) == 8 ? "l" : "");
    assign(emitter, flag,
           call_builtin(emitter, name, (gcc_jit_rvalue *[]){left, right, gcc_jit_lvalue_get_address(result, NULL)}, 3));
    emitter->outputs[checked->id] = arena_copy(&emitter->arena, &flag, sizeof flag);
    return gcc_jit_lvalue_as_rvalue(result);
}

static gcc_jit_rvalue *emit_vector(Emitter *emitter, const Instruction *instruction) {
    IrType lane = instruction->operands[0]->type;
    uint32_t count = ir_type_size(instruction->type) / ir_type_size(lane);
    gcc_jit_rvalue *lanes[MOST_LANES];
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = i < instruction->operand_count ? value_for(emitter, instruction->operands[i]) : lanes[0];
    return gcc_jit_context_new_rvalue_from_vector(emitter->jit, NULL, lanes_type(emitter, instruction->type, lane),
                                                  count, lanes);
}

static gcc_jit_rvalue *emit_lanewise(Emitter *emitter, const Instruction *instruction, gcc_jit_rvalue *left,
                                     gcc_jit_rvalue *right) {
    gcc_jit_type *type = lanes_type(emitter, instruction->type, instruction->lanes.type);
    return operate(emitter, instruction->lanes.operation, type, view_as(emitter, left, type),
                   right ? view_as(emitter, right, type) : NULL);
}

// libgccjit has no subscripts on vectors. GCC turns this access back into one, and keeps the local in a register.
static gcc_jit_rvalue *emit_lane(Emitter *emitter, const Instruction *instruction, gcc_jit_rvalue *vector,
                                 gcc_jit_rvalue *new_lane) {
    IrType lane = new_lane ? instruction->operands[1]->type : instruction->type;
    gcc_jit_type *type = lanes_type(emitter, instruction->operands[0]->type, ir_is_vector(lane) ? IR_I64 : lane);
    gcc_jit_lvalue *local = new_local(emitter, type);
    assign(emitter, local, view_as(emitter, vector, type));
    gcc_jit_rvalue *first =
        cast(emitter, gcc_jit_lvalue_get_address(local, NULL), gcc_jit_type_get_pointer(emitter->types[lane]));
    gcc_jit_lvalue *place =
        gcc_jit_context_new_array_access(emitter->jit, NULL, first, integer_value(emitter, IR_U64, instruction->index));
    if (!new_lane)
        return gcc_jit_lvalue_as_rvalue(place);
    assign(emitter, place, new_lane);
    return view_as(emitter, gcc_jit_lvalue_as_rvalue(local), emitter->types[instruction->type]);
}

static gcc_jit_rvalue *emit_element(Emitter *emitter, const Instruction *element, gcc_jit_rvalue *base,
                                    gcc_jit_rvalue *index) {
    gcc_jit_type *size_type = emitter->types[IR_U64];
    gcc_jit_rvalue *bytes = cast(emitter, index, size_type);
    if (element->scale != 1)
        bytes = gcc_jit_context_new_binary_op(emitter->jit, NULL, GCC_JIT_BINARY_OP_MULT, size_type, bytes,
                                              integer_value(emitter, IR_U64, element->scale));
    return offset_address(emitter, base, bytes);
}

gcc_jit_rvalue *emit_operation(Emitter *emitter, const Instruction *instruction) {
    gcc_jit_type *type = emitter->types[instruction->type];
    Opcode opcode = instruction->opcode;
    if (opcode == OP_VECTOR)
        return view_as(emitter, emit_vector(emitter, instruction), type);
    gcc_jit_rvalue *left = value_for(emitter, instruction->operands[0]);
    gcc_jit_rvalue *right = instruction->operand_count > 1 ? value_for(emitter, instruction->operands[1]) : NULL;
    if (OPCODES[opcode].flags & OPCODE_COMPARES)
        return operate(emitter, opcode, type, left, right);
    if (opcode <= OP_NOT)
        return operate(emitter, opcode, type, left, right ? cast(emitter, right, type) : NULL);
    switch (opcode) {
    case OP_CONVERT:
        return convert_value(emitter, left, instruction->operands[0]->type, instruction->type);
    case OP_BITCAST:
        return gcc_jit_context_new_bitcast(emitter->jit, NULL, left, type);
    case OP_ELEMENT:
        return emit_element(emitter, instruction, left, right);
    case OP_CHECKED:
        return emit_checked(emitter, instruction, left, right);
    case OP_LANEWISE:
        return view_as(emitter, emit_lanewise(emitter, instruction, left, right), type);
    case OP_EXTRACT:
    case OP_INSERT:
        return emit_lane(emitter, instruction, left, right);
    default:
        return emit_bit_count(emitter, instruction, left);
    }
}
