// Variadic definitions. libgccjit has no va_start, so the function takes every argument register as a parameter.
#include "emitter.h"

enum { SAVE_AREA_SIZE = 8 * GENERAL_REGISTERS + 16 * FLOAT_REGISTERS };

static gcc_jit_rvalue *plus(Emitter *emitter, gcc_jit_rvalue *address, uint64_t bytes) {
    return offset_address(emitter, address, integer_value(emitter, IR_U64, (int64_t)bytes));
}

void save_variadic_registers(Emitter *emitter) {
    gcc_jit_lvalue *area = new_local(emitter, storage_type(emitter, SAVE_AREA_SIZE), NULL);
    gcc_jit_lvalue_set_alignment(area, 16);
    emitter->save_area = address_of(emitter, area);
    RegisterUse used = count_registers(emitter, &emitter->function->signature);
    int next = (int)emitter->function->signature.count;
    for (uint64_t i = used.general; i < GENERAL_REGISTERS; i++)
        store_anywhere(emitter, plus(emitter, emitter->save_area, 8 * i), IR_U64,
                       gcc_jit_param_as_rvalue(gcc_jit_function_get_param(emitter->target, next++)));
    for (uint64_t i = used.floating; i < FLOAT_REGISTERS; i++)
        store_anywhere(emitter, plus(emitter, emitter->save_area, 8 * GENERAL_REGISTERS + 16 * i), IR_V128,
                       gcc_jit_param_as_rvalue(gcc_jit_function_get_param(emitter->target, next++)));
    // GCC must not learn where this points, nor lose it: it would then take the parameter's memory for its own.
    emitter->overflow_area =
        emit_asm(emitter, "", IR_PTR,
                 address_of(emitter, gcc_jit_param_as_lvalue(gcc_jit_function_get_param(emitter->target, next))));
}

void emit_va_start(Emitter *emitter, gcc_jit_rvalue *list) {
    RegisterUse used = count_registers(emitter, &emitter->function->signature);
    store_anywhere(emitter, list, IR_U32, integer_value(emitter, IR_U32, 8 * used.general));
    store_anywhere(emitter, plus(emitter, list, 4), IR_U32,
                   integer_value(emitter, IR_U32, 8 * GENERAL_REGISTERS + 16 * used.floating));
    store_anywhere(emitter, plus(emitter, list, 8), IR_PTR, emitter->overflow_area);
    store_anywhere(emitter, plus(emitter, list, 16), IR_PTR, emitter->save_area);
}
