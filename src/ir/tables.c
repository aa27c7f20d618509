// The facts about each type and opcode.
#include "ir/ir.h"

const OpcodeInfo OPCODES[OPCODE_COUNT] = {
#define X(name, ...) {__VA_ARGS__},
    IR_OPCODES(X)
#undef X
};

static const struct {
    const char *name;
    uint32_t size;
} TYPES[IR_TYPE_COUNT] = {{"void", 0},  {"bool", 1}, {"i8", 1},   {"u8", 1},  {"i16", 2},   {"u16", 2},
                          {"i32", 4},   {"u32", 4},  {"i64", 8},  {"u64", 8}, {"i128", 16}, {"u128", 16},
                          {"f32", 4},   {"f64", 8},  {"f80", 16}, {"ptr", 8}, {"v128", 16}, {"v256", 32},
                          {"v512", 64}, {"v16", 2},  {"v32", 4},  {"v64", 8}, {"f16", 2},   {"f128", 16}};

const char *ir_type_name(IrType type) { return TYPES[type].name; }

uint32_t ir_type_size(IrType type) { return TYPES[type].size; }

IrType ir_integer_type(uint64_t size, bool is_signed) {
    return (IrType)(IR_I8 + 2 * __builtin_ctzll(size) + !is_signed);
}

IrType ir_vector_type(uint64_t size) {
    for (IrType type = IR_V128; ir_is_vector(type); type++)
        if (TYPES[type].size == size)
            return type;
    return IR_VOID;
}
