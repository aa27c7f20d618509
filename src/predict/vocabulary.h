// The kinds of instruction that the models know. Stored models and samples name these, so the list never changes:
// a new opcode is given the nearest of them.
#ifndef HUNCH_PREDICT_VOCABULARY_H
#define HUNCH_PREDICT_VOCABULARY_H

#include "ir/ir.h"

// Name, spelling, and the cycles and bytes that the models were trained to associate with it.
// clang-format off
#define OPERATIONS(X) \
    X(CONSTANT, "constant", 0, 0) X(ADDRESS, "address", 0, 0) X(UNDEFINED, "undefined", 0, 0) \
    X(PARAMETER, "parameter", 0, 0) X(SLOT, "slot", 0, 0) X(PHI, "phi", 0, 1) X(ADD, "add", 1, 3) \
    X(SUBTRACT, "subtract", 1, 3) X(MULTIPLY, "multiply", 3, 4) X(DIVIDE, "divide", 24, 8) \
    X(REMAINDER, "remainder", 24, 8) X(AND, "and", 1, 3) X(OR, "or", 1, 3) X(XOR, "xor", 1, 3) \
    X(SHIFT_LEFT, "shift_left", 1, 3) X(SHIFT_RIGHT, "shift_right", 1, 3) X(NEGATE, "negate", 1, 2) \
    X(NOT, "not", 1, 2) X(LEADING_ZEROS, "leading_zeros", 3, 6) X(TRAILING_ZEROS, "trailing_zeros", 3, 4) \
    X(COUNT_ONES, "count_ones", 12, 8) X(SWAP_BYTES, "swap_bytes", 1, 3) X(EQUAL, "equal", 1, 3) \
    X(NOT_EQUAL, "not_equal", 1, 3) X(LESS, "less", 1, 3) X(LESS_EQUAL, "less_equal", 1, 3) \
    X(GREATER, "greater", 1, 3) X(GREATER_EQUAL, "greater_equal", 1, 3) X(CONVERT, "convert", 0, 1) \
    X(BITCAST, "bitcast", 1, 2) X(ELEMENT, "element", 0, 1) X(SIMD, "simd", 1, 4) X(LOAD, "load", 4, 4) \
    X(STORE, "store", 1, 4) X(COPY, "copy", 8, 16) X(CLEAR, "clear", 4, 10) X(ALLOCATE, "allocate", 4, 16) \
    X(CALL, "call", 64, 8) X(VA_START, "va_start", 4, 32) X(ASM, "asm", 0, 0) X(FACT, "fact", 0, 0) \
    X(PROBE, "probe", 0, 0) X(JUMP, "jump", 0, 1) X(BRANCH, "branch", 1, 3) X(SWITCH, "switch", 4, 16) \
    X(RETURN, "return", 1, 2) X(UNREACHABLE, "unreachable", 0, 0)

#define X(name, ...) OPERATION_##name,
typedef enum Operation { OPERATIONS(X) OPERATION_COUNT } Operation;
#undef X
// clang-format on

typedef struct OperationCost {
    unsigned cycles, bytes;
} OperationCost;

Operation operation_of(const Instruction *instruction);
OperationCost operation_cost(Operation operation);

#endif
