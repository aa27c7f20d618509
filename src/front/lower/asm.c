// Lowers extended asm. An asm goto gives the number of the label that it takes, and a switch follows it.
#include "lower.h"

#include <string.h>

// A small struct travels as an integer.
static Place register_place(Place place) {
    if (!is_record(place.type))
        return place;
    return (Place){place.address, integer_type(size_of(place.type), false), .alias = ALIAS_ANY, .is_unaligned = true};
}

static void take_label(Lowering *lowering, const AsmStatement *source, Instruction *statement) {
    Case cases[MOST_ASM_OPERANDS];
    for (size_t i = 0; i < source->labels.count; i++)
        cases[i] = (Case){i + 1, i + 1, source->labels.items[i]};
    Block *onward = ir_new_block(lowering->function);
    emit_switch(lowering, statement, cases, source->labels.count, onward);
    lowering->at.block = onward;
}

void lower_extended_asm(Lowering *lowering, const AsmStatement *source, Position position) {
    uint32_t count = (uint32_t)source->operands.count;
    Instruction *values[MOST_ASM_OPERANDS];
    Place places[MOST_ASM_OPERANDS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        const AsmOperand *operand = &source->assembly->operands[i];
        Expression *given = source->operands.items[i];
        if (ir_is_asm_output(operand) && !operand->is_in_memory) {
            places[i] = register_place(lower_place(lowering, given));
            continue;
        }
        values[i] = lower_value(lowering, given);
        if (is_record(given->type))
            values[i] = load_place(lowering, register_place(whole_place(lowering, values[i], given->type)));
    }
    for (uint32_t i = 0; i < count; i++)
        if (places[i].address)
            values[i] = *source->assembly->operands[i].constraint == '+'
                            ? load_place(lowering, places[i])
                            : ir_undefined(lowering->function, places[i].type->machine);
    locate(lowering, position);
    Instruction *statement = ir_emit_many(&lowering->at, OP_EXTENDED_ASM, IR_I32, values, count);
    statement->assembly = source->assembly;
    for (uint32_t i = 0; i < count; i++)
        values[i] = places[i].address ? ir_asm_output(&lowering->at, statement, i) : NULL;
    for (uint32_t i = 0; i < count; i++)
        if (values[i] &&
            !(places[i].global_register && !strcmp(places[i].global_register, "rsp"))) // the asm has set it
            store_place(lowering, places[i], values[i]);
    if (source->labels.count)
        take_label(lowering, source, statement);
}

void read_register(Lowering *lowering, Entity *variable) {
    Arena *arena = &lowering->unit->module->arena;
    IrType type = variable->type->machine;
    AsmOperand operand = {ir_is_float(type) || ir_is_vector(type) ? "=x" : "=r",
                          .register_name = module_string(lowering->unit, variable->attributes.assembler_name)};
    Instruction *statement =
        ir_emit(&lowering->at, OP_EXTENDED_ASM, IR_I32, ir_undefined(lowering->function, type), NULL);
    statement->assembly = arena_copy(arena, &(ExtendedAsm){"", .operands = arena_copy(arena, &operand, sizeof operand)},
                                     sizeof(ExtendedAsm));
    store_place(lowering, whole_place(lowering, variable_address(lowering, variable), variable->type),
                ir_asm_output(&lowering->at, statement, 0));
}

Instruction *access_global_register(Lowering *lowering, Place place, Instruction *value) {
    Arena *arena = &lowering->unit->module->arena;
    Instruction *operand = value ? ir_convert(&lowering->at, IR_U64, value) : ir_undefined(lowering->function, IR_U64);
    ExtendedAsm assembly = {arena_format(arena, value ? "movq %%0, %%%%%s" : "movq %%%%%s, %%0", place.global_register),
                            .operands =
                                arena_copy(arena, &(AsmOperand){.constraint = value ? "r" : "=r"}, sizeof(AsmOperand)),
                            .is_volatile = true};
    PUSH(arena, assembly.clobbers, "memory"); // a call may use the register, and must not seem pure
    Instruction *statement = ir_emit(&lowering->at, OP_EXTENDED_ASM, IR_I32, operand, NULL);
    statement->assembly = arena_copy(arena, &assembly, sizeof assembly);
    return value ? value : ir_convert(&lowering->at, place.type->machine, ir_asm_output(&lowering->at, statement, 0));
}
