// libgccjit has no _Float16 or _Float128. Their operations become calls of libgcc, as they do under GCC. Then their
// values become ones that travel in the same registers: an f16 lies in the low bits of an f32, and an f128 is a v128.
#include "legalize.h"

static IrType carrier_of(IrType type) { return type == IR_F16 ? IR_F32 : type == IR_F128 ? IR_V128 : type; }

static bool has_soft_float(const Instruction *instruction) {
    bool has = ir_is_soft_float(instruction->type);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        has |= ir_is_soft_float(instruction->operands[i]->type);
    return has;
}

static Instruction *bitcast(Builder *builder, IrType type, Instruction *value) {
    return value->type == type ? value : ir_emit(builder, OP_BITCAST, type, value, NULL);
}

// These two are right once the types have changed.
static Instruction *to_bits(Builder *builder, Instruction *value) {
    if (!ir_is_soft_float(value->type))
        return bitcast(builder, ir_integer_type(ir_type_size(value->type), false), value);
    return value->type == IR_F16 ? ir_convert(builder, IR_U16, bitcast(builder, IR_U32, value))
                                 : bitcast(builder, IR_U128, value);
}

static Instruction *from_bits(Builder *builder, IrType type, Instruction *bits) {
    return bitcast(builder, type, type == IR_F16 ? ir_convert(builder, IR_U32, bits) : bits);
}

// As libgcc's names have it.
static const char *mode_of(IrType type) {
    static const char *const MODES[IR_TYPE_COUNT] = {
        [IR_I64] = "di", [IR_U64] = "di", [IR_I128] = "ti", [IR_U128] = "ti", [IR_F16] = "hf",
        [IR_F32] = "sf", [IR_F64] = "df", [IR_F80] = "xf",  [IR_F128] = "tf"};
    return MODES[type];
}

static Instruction *call_conversion(Builder *builder, const char *verb, IrType to, Instruction *value) {
    const char *name = arena_format(&builder->function->module->arena, "__%s%s%s%s", verb, mode_of(value->type),
                                    mode_of(to), ir_is_float(to) && ir_is_float(value->type) ? "2" : "");
    return call_named(builder, name, to, &value, 1);
}

static IrType widened(IrType integer) { return ir_type_size(integer) < 8 ? IR_I64 : integer; }

// A float holds every f16, and every integer that is not too large for one.
static Instruction *convert(Builder *builder, IrType to, Instruction *value) {
    IrType from = value->type;
    if (from == to)
        return value;
    if (!ir_is_soft_float(from) && !ir_is_soft_float(to))
        return ir_convert(builder, to, value);
    if (from == IR_F16)
        return convert(builder, to, call_conversion(builder, "extend", IR_F32, value));
    if (to == IR_F16)
        return call_conversion(builder, "trunc", to, ir_is_float(from) ? value : ir_convert(builder, IR_F32, value));
    if (ir_is_float(from) && ir_is_float(to))
        return call_conversion(builder, to == IR_F128 ? "extend" : "trunc", to, value);
    if (to == IR_F128)
        return call_conversion(builder, ir_is_signed(widened(from)) ? "float" : "floatun", to,
                               ir_convert(builder, widened(from), value));
    return ir_convert(builder, to,
                      call_conversion(builder, ir_is_signed(widened(to)) ? "fix" : "fixuns", widened(to), value));
}

// A float has more than twice the digits of an f16, so rounding twice changes nothing.
static Instruction *calculate(Builder *builder, const Instruction *operation) {
    static const char *const NAMES[] = {
        [OP_ADD] = "__addtf3",         [OP_SUBTRACT] = "__subtf3",  [OP_MULTIPLY] = "__multf3",
        [OP_DIVIDE] = "__divtf3",      [OP_EQUAL] = "__eqtf2",      [OP_NOT_EQUAL] = "__netf2",
        [OP_LESS] = "__lttf2",         [OP_LESS_EQUAL] = "__letf2", [OP_GREATER] = "__gttf2",
        [OP_GREATER_EQUAL] = "__getf2"};
    Opcode opcode = operation->opcode;
    bool compares = OPCODES[opcode].flags & OPCODE_COMPARES;
    if (operation->operands[0]->type == IR_F16) {
        Instruction *left = convert(builder, IR_F32, operation->operands[0]),
                    *right = convert(builder, IR_F32, operation->operands[1]);
        return convert(builder, operation->type, ir_emit(builder, opcode, compares ? IR_BOOL : IR_F32, left, right));
    }
    Instruction *result = call_named(builder, NAMES[opcode], compares ? IR_I32 : IR_F128, operation->operands, 2);
    return compares ? ir_emit(builder, opcode, IR_BOOL, result, ir_integer(builder->function, IR_I32, 0)) : result;
}

static Instruction *negate(Builder *builder, Instruction *value) {
    Instruction *bits = to_bits(builder, value);
    Instruction *sign =
        ir_integer(builder->function, bits->type, (Int128)((Uint128)1 << (8 * ir_type_size(bits->type) - 1)));
    return from_bits(builder, value->type, ir_emit(builder, OP_XOR, bits->type, bits, sign));
}

static Instruction *load_half(Builder *builder, const Instruction *load) {
    Instruction *bits = ir_load(builder, IR_U16, load->operands[0]);
    bits->memory = load->memory;
    return from_bits(builder, IR_F16, bits);
}

static bool expand(Instruction *instruction, const void *unused) {
    (void)unused;
    if (!has_soft_float(instruction))
        return false;
    Builder builder = ir_builder_before(instruction);
    Opcode opcode = instruction->opcode;
    Instruction **operands = instruction->operands;
    if ((opcode >= OP_ADD && opcode <= OP_DIVIDE) || (OPCODES[opcode].flags & OPCODE_COMPARES))
        ir_replace(instruction, calculate(&builder, instruction));
    else if (opcode == OP_NEGATE)
        ir_replace(instruction, negate(&builder, operands[0]));
    else if (opcode == OP_CONVERT)
        ir_replace(instruction, convert(&builder, instruction->type, operands[0]));
    else if (opcode == OP_BITCAST)
        ir_replace(instruction, from_bits(&builder, instruction->type, to_bits(&builder, operands[0])));
    else if (opcode == OP_LOAD && instruction->type == IR_F16)
        ir_replace(instruction, load_half(&builder, instruction));
    else if (opcode == OP_STORE && operands[1]->type == IR_F16)
        operands[1] = to_bits(&builder, operands[1]);
    return true;
}

static void carry_signature(Arena *arena, Signature *signature) {
    Passing *parameters = NEW_ARRAY(arena, Passing, signature->count);
    for (uint32_t i = 0; i < signature->count; i++) {
        parameters[i] = signature->parameters[i];
        parameters[i].type = carrier_of(parameters[i].type);
    }
    signature->parameters = parameters;
    signature->result.type = carrier_of(signature->result.type);
}

static Instruction *carried_constant(Builder *builder, const Instruction *value) {
    if (value->opcode == OP_UNDEFINED)
        return ir_undefined(builder->function, carrier_of(value->type));
    unsigned char bytes[sizeof(Number)] = {0};
    ir_number_to_bytes(value->type, value->number, bytes);
    if (value->type == IR_F16)
        return ir_constant(builder->function, IR_F32, ir_number_from_bytes(IR_F32, bytes));
    return ir_emit(builder, OP_VECTOR, IR_V128,
                   ir_constant(builder->function, IR_U64, ir_number_from_bytes(IR_U64, bytes)),
                   ir_constant(builder->function, IR_U64, ir_number_from_bytes(IR_U64, bytes + sizeof(uint64_t))));
}

static bool carry(Instruction *instruction, const void *unused) {
    (void)unused;
    Arena *arena = &instruction->block->function->module->arena;
    instruction->type = carrier_of(instruction->type);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i]->block || !ir_is_soft_float(instruction->operands[i]->type))
            continue;
        Builder builder =
            ir_builder_before(instruction->opcode == OP_PHI ? instruction->incoming[i]->last : instruction);
        instruction->operands[i] = carried_constant(&builder, instruction->operands[i]);
    }
    if (instruction->opcode == OP_CALL) {
        Signature *signature = arena_copy(arena, instruction->signature, sizeof *signature);
        carry_signature(arena, signature);
        instruction->signature = signature;
    }
    return true;
}

static bool uses_soft_floats(const Function *function) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (has_soft_float(instruction))
                return true;
    return false;
}

void expand_soft_floats(Function *function, const BackOptions *options) {
    (void)options;
    carry_signature(&function->module->arena, &function->signature);
    if (!uses_soft_floats(function))
        return;
    rewrite_each(function, expand, NULL);
    rewrite_each(function, carry, NULL);
}
