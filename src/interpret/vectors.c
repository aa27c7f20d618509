// Vectors, a lane at a time.
#include "machine.h"

Value lane_of(Value vector, IrType type, uint32_t lane) {
    unsigned shift = 8 * ir_type_size(type) * lane;
    return (Value){ir_wrap(type, vector.bits >> shift), .undefined = ir_wrap(type, vector.undefined >> shift)};
}

static Int128 with_bits(Int128 all, Int128 own, unsigned width, unsigned shift) {
    Uint128 mask = ~(Uint128)0 >> (128 - width) << shift;
    return (Int128)(((Uint128)all & ~mask) | ((Uint128)own << shift & mask));
}

Value with_lane(Value vector, IrType type, uint32_t lane, Value value) {
    unsigned width = 8 * ir_type_size(type);
    return (Value){with_bits(vector.bits, value.bits, width, width * lane),
                   .undefined = with_bits(vector.undefined, value.undefined, width, width * lane)};
}

Value compute_lanewise(Interpreter *machine, const Instruction *instruction, Value left, Value right) {
    IrType type = instruction->lanes.type;
    bool compares = OPCODES[instruction->lanes.operation].flags & OPCODE_COMPARES;
    Instruction operand = {.type = type}, *operands = &operand;
    const Instruction scalar = {instruction->lanes.operation, compares ? IR_BOOL : type, .operands = &operands};
    Value result = {0};
    for (uint32_t lane = 0; lane < ir_type_size(instruction->type) / ir_type_size(type); lane++) {
        Value value = compute_pure(machine, &scalar, lane_of(left, type, lane), lane_of(right, type, lane));
        value.bits = compares ? -value.bits : value.bits;
        result = with_lane(result, type, lane, value);
    }
    return result;
}
