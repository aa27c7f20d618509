// Maps the IR's opcodes onto the models' vocabulary.
#include "vocabulary.h"

// There is no default case, so the compiler names any opcode that has been given no meaning here.
Operation operation_of(const Instruction *instruction) {
    switch (instruction->opcode) {
#define X(name, ...)                                                                                                   \
    case OP_##name:                                                                                                    \
        return OPERATION_##name;
        OPERATIONS(X)
#undef X
    case OP_LANEWISE:
    case OP_VECTOR:
    case OP_EXTRACT:
    case OP_INSERT:
    case OP_SIMD_EFFECT:
        return OPERATION_SIMD;
    case OP_EXTENDED_ASM:
    case OP_MARK:
        return OPERATION_ASM;
    case OP_CHECKED:
        return OPERATION_ADD;
    case OP_OVERFLOWED:
        return OPERATION_NOT_EQUAL;
    case OP_ASM_OUTPUT:
    case OP_STACK_SAVE:
    case OP_STACK_RESTORE:
        return OPERATION_CONVERT;
    case OPCODE_COUNT:
        break;
    }
    fail_internal("an instruction has no opcode");
}

OperationCost operation_cost(Operation operation) {
#define X(name, spelling, cycles, bytes) {cycles, bytes},
    static const OperationCost COSTS[] = {OPERATIONS(X)};
#undef X
    return COSTS[operation];
}
