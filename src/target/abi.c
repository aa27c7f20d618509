// Where the System V ABI puts arguments.
#include "hunch/target.h"

uint32_t carried_size(Passing passing) {
    return passing.classes[0] <= CLASS_SSE && passing.classes[1] == CLASS_NONE ? MINIMUM(passing.size, 8)
                                                                               : passing.size;
}

RegisterUse count_registers(const Signature *signature, InstructionSets sets) {
    RegisterUse used = {0};
    for (uint32_t i = 0; i < signature->count; i++) {
        Passing passing = signature->parameters[i].size ? signature->parameters[i]
                                                        : ir_classify_scalar(signature->parameters[i].type);
        uint32_t general = 0, floating = 0;
        for (int word = 0; word < 2; word++) {
            general += passing.classes[word] == CLASS_INTEGER;
            floating += passing.classes[word] == CLASS_SSE || passing.classes[word] == CLASS_VECTOR;
        }
        bool has_register = passing.size <= 16 || (sets & (passing.size == 32 ? ISA(AVX) : ISA(AVX512F)));
        if (general + floating && has_register && used.general + general <= GENERAL_REGISTERS &&
            used.floating + floating <= FLOAT_REGISTERS) {
            used.general += general;
            used.floating += floating;
        } else {
            used.stack_bytes = round_up(used.stack_bytes, MAXIMUM(passing.alignment, 8)) + round_up(passing.size, 8);
        }
    }
    return used;
}
