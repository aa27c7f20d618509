// Where the System V ABI puts arguments.
#include "target/target.h"

Passing classify_ir_type(IrType type) {
    uint32_t size = ir_type_size(type);
    PassingClass kind = type == IR_F80                        ? CLASS_X87
                        : size > 8 && !ir_is_integer(type)    ? CLASS_VECTOR
                        : ir_is_float(type) || type == IR_V64 ? CLASS_SSE
                                                              : CLASS_INTEGER;
    return (Passing){type, size, size, .classes = {kind, kind == CLASS_INTEGER && size == 16 ? kind : CLASS_NONE}};
}

uint32_t carried_size(Passing passing) {
    return passing.classes[0] <= CLASS_SSE && passing.classes[1] == CLASS_NONE ? MINIMUM(passing.size, 8)
                                                                               : passing.size;
}

RegisterUse registers_for(Passing passing) {
    RegisterUse use = {0};
    if (!passing.size && passing.type != IR_VOID)
        passing = classify_ir_type(passing.type);
    for (int word = 0; word < 2; word++) {
        use.general += passing.classes[word] == CLASS_INTEGER;
        use.floating += passing.classes[word] == CLASS_SSE || passing.classes[word] == CLASS_VECTOR;
    }
    return use;
}

RegisterUse count_registers(const Signature *signature, InstructionSets sets) {
    RegisterUse used = {0};
    for (uint32_t i = 0; i < signature->count; i++) {
        Passing passing =
            signature->parameters[i].size ? signature->parameters[i] : classify_ir_type(signature->parameters[i].type);
        uint32_t general = registers_for(passing).general, floating = registers_for(passing).floating;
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
