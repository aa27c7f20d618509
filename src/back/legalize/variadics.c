// libgccjit has no va_start. So a variadic function takes every argument register as a parameter, stores them, and
// builds its va_list itself. GCC still knows that it is variadic, and says where the arguments on the stack begin.
#include "legalize.h"
#include "target/target.h"

typedef struct Areas {
    Instruction *saved, *overflow;
    RegisterUse named;
} Areas;

static void save_register(Builder *builder, Instruction *place, IrType type) {
    Signature *signature = &builder->function->signature;
    Instruction *parameter = ir_emit(builder, OP_PARAMETER, type, NULL, NULL);
    parameter->index = signature->count++;
    signature->parameters[parameter->index] = (Passing){.type = type};
    ir_store(builder, place, parameter);
}

static Areas save_registers(Function *function, InstructionSets sets) {
    Signature *signature = &function->signature;
    Passing *parameters =
        NEW_ARRAY(&function->module->arena, Passing, signature->count + GENERAL_REGISTERS + FLOAT_REGISTERS);
    for (uint32_t i = 0; i < signature->count; i++)
        parameters[i] = signature->parameters[i];
    signature->parameters = parameters;
    Areas areas = {sets & ISA(SSE) ? ir_slot(function, SAVE_AREA_SIZE, FLOAT_SAVE_SIZE, NULL)
                                   : ir_slot(function, GENERAL_SAVE_END, GENERAL_SAVE_SIZE, NULL),
                   .named = count_registers(signature, sets)};
    areas.saved->slot.contents = CONTENTS_SCALARS;
    Builder builder = {function, areas.saved->block, areas.saved->next, .location = function->symbol->location};
    for (int64_t i = areas.named.general; i < GENERAL_REGISTERS; i++)
        save_register(&builder, ir_offset(&builder, areas.saved, GENERAL_SAVE_SIZE * i), IR_U64);
    for (int64_t i = areas.named.floating; (sets & ISA(SSE)) && i < FLOAT_REGISTERS; i++)
        save_register(&builder, ir_offset(&builder, areas.saved, GENERAL_SAVE_END + FLOAT_SAVE_SIZE * i), IR_V128);
    signature->named_count = signature->count;
    areas.overflow =
        call_named(&builder, "__builtin_next_arg", IR_PTR, (Instruction *[]){ir_integer(function, IR_I32, 0)}, 1);
    return areas;
}

static bool start_list(Instruction *start, const void *data) {
    const Areas *areas = data;
    if (start->opcode != OP_VA_START)
        return false;
    Builder builder = ir_builder_before(start);
    Instruction *list = start->operands[0];
    ir_store(&builder, ir_offset(&builder, list, VA_GENERAL_OFFSET),
             ir_integer(builder.function, IR_U32, GENERAL_SAVE_SIZE * areas->named.general));
    ir_store(&builder, ir_offset(&builder, list, VA_FLOAT_OFFSET),
             ir_integer(builder.function, IR_U32, GENERAL_SAVE_END + FLOAT_SAVE_SIZE * areas->named.floating));
    ir_store(&builder, ir_offset(&builder, list, VA_OVERFLOW_AREA), areas->overflow);
    ir_store(&builder, ir_offset(&builder, list, VA_SAVE_AREA), areas->saved);
    ir_remove(start);
    return true;
}

void expand_variadics(Function *function, const BackOptions *options) {
    if (!function->signature.is_variadic || !ir_has_opcode(function, OP_VA_START))
        return;
    Areas areas = save_registers(function, isa_of_command_line(&options->flags, function->symbol));
    rewrite_each(function, start_list, &areas);
}
