// Pure instructions. The arithmetic is ir/arithmetic.c's; this adds which bits of a result are defined.
// Moving and masking undefined bits is allowed, because bit-field stores do it. Computing with them is not.
#include "machine.h"

Number as_number(IrType type, Value value) {
    return ir_is_float(type) ? ir_number_from_bytes(type, (const unsigned char *)&value.bits)
                             : (Number){.integer = value.bits};
}

Value from_number(IrType type, Number number) {
    if (!ir_is_float(type))
        return (Value){.bits = number.integer};
    Value value = {0};
    ir_number_to_bytes(type, number, (unsigned char *)&value.bits);
    return value;
}

static Value convert(Interpreter *machine, IrType to, IrType from, Value value) {
    if (ir_is_float(to) || ir_is_float(from))
        defined(machine, value, "in a conversion");
    Number number, mask = {0};
    if (!ir_fold_convert(to, from, as_number(from, value), &number))
        return (Value){.undefined = ir_wrap(to, -1)};
    Value result = from_number(to, number);
    if (value.undefined) {
        ir_fold_convert(to, from, (Number){.integer = value.undefined}, &mask);
        result.undefined = mask.integer;
        result.origin = result.undefined ? value.origin : result.origin;
    }
    return result;
}

static Int128 undefined_bits(Interpreter *machine, Opcode opcode, IrType type, Value left, Value right) {
    Int128 either = left.undefined | right.undefined;
    Number moved;
    switch (opcode) {
    case OP_AND: // a defined zero decides the bit
        return either & (left.bits | left.undefined) & (right.bits | right.undefined);
    case OP_OR:
        return either & (~left.bits | left.undefined) & (~right.bits | right.undefined);
    case OP_XOR:
    case OP_NOT:
        return either;
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_SWAP_BYTES:
        defined(machine, right, "as a shift count");
        ir_fold(opcode, type, (Number){.integer = left.undefined}, (Number){.integer = right.bits}, &moved);
        return moved.integer;
    default:
        stop_at_undefined(machine, left.undefined ? left : right,
                          OPCODES[opcode].flags & OPCODE_COMPARES ? "in a comparison" : "in arithmetic");
    }
}

static void check_division(Interpreter *machine, IrType type, Value left, Value right) {
    if (!right.bits)
        stop_program(machine, "division by zero");
    // Only zero and the most negative value are their own negations.
    if (ir_is_signed(type) && right.bits == -1 && left.bits &&
        ir_wrap(type, (Int128)(-(Uint128)left.bits)) == left.bits)
        stop_program(machine, "division of the most negative %s by -1", ir_type_name(type));
}

Value compute_pure(Interpreter *machine, const Instruction *instruction, Value left, Value right) {
    Opcode opcode = instruction->opcode;
    IrType type = instruction->type, operand_type = instruction->operands[0]->type;
    if (opcode == OP_CONVERT)
        return convert(machine, type, operand_type, left);
    if (opcode == OP_BITCAST)
        return (Value){ir_wrap(type, left.bits), ir_wrap(type, left.undefined), left.origin};
    if (opcode == OP_ELEMENT) {
        Value result =
            move_pointer(machine, defined(machine, left, "as an address"),
                         (uint64_t)defined(machine, right, "as an index").bits * (uint64_t)instruction->scale);
        check_step(machine, instruction, left, right, result);
        return result;
    }
    Int128 undefined = left.undefined || right.undefined ? undefined_bits(machine, opcode, type, left, right) : 0;
    if ((opcode == OP_DIVIDE || opcode == OP_REMAINDER) && !ir_is_float(type))
        check_division(machine, type, left, right);
    if (ir_is_signed(type))
        check_overflow(machine, opcode, type, left, right);
    Number number;
    if (!ir_fold(opcode, operand_type, as_number(operand_type, left), as_number(operand_type, right), &number))
        return (Value){.undefined = ir_wrap(type, -1)};
    Value result = from_number(type, number);
    if ((result.undefined = undefined))
        result.origin = left.undefined ? left.origin : right.origin;
    return result;
}
