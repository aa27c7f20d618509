// The program's own extended asm. libgccjit replays calls in order, so all operands are made before the statement.
#include "emitter.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Operand {
    gcc_jit_lvalue *object; // of an output
    gcc_jit_rvalue *value;  // of an input
} Operand;

static gcc_jit_type *memory_type(Emitter *emitter, uint64_t size) {
    bool is_scalar = size && size <= 16 && !(size & (size - 1));
    return is_scalar ? emitter->types[ir_integer_type(size, false)] : storage_type(emitter, size);
}

static Operand prepare(Emitter *emitter, const AsmOperand *operand, const Instruction *given) {
    gcc_jit_rvalue *value =
        given->opcode == OP_UNDEFINED && *operand->constraint == '=' ? NULL : value_for(emitter, given);
    gcc_jit_lvalue *object = NULL;
    if (operand->is_in_memory) {
        object = dereference(emitter, value, memory_type(emitter, operand->size));
    } else if (ir_is_asm_output(operand) || operand->register_name || !(OPCODES[given->opcode].flags & OPCODE_FLOATS)) {
        // An address stays an expression, since without optimization "i" takes nothing else.
        if (!ir_is_asm_output(operand) && !operand->register_name && given->opcode == OP_ELEMENT &&
            !given->operands[0]->block)
            return (Operand){NULL, value};
        object = new_local(emitter, emitter->types[given->type], NULL);
        if (value)
            assign(emitter, object, value);
    }
    return (Operand){object, object ? gcc_jit_lvalue_as_rvalue(object) : value};
}

// Nothing may come between setting a register variable and the asm, so these are set after all else is computed.
static Operand move_to_register(Emitter *emitter, const AsmOperand *operand, IrType type, Operand prepared) {
    gcc_jit_lvalue *variable = new_local(emitter, emitter->types[type], NULL);
    gcc_jit_lvalue_set_register_name(variable, operand->register_name);
    bool is_stack_pointer = is_among(operand->register_name + (*operand->register_name == '%'), "rsp esp sp");
    if (*operand->constraint != '=' && !is_stack_pointer)
        assign(emitter, variable, prepared.value);
    return (Operand){variable, gcc_jit_lvalue_as_rvalue(variable)};
}

static void describe(Emitter *emitter, gcc_jit_extended_asm *statement, const Instruction *instruction,
                     const Operand *operands) {
    const ExtendedAsm *assembly = instruction->assembly;
    bool clobbers_memory = false;
    gcc_jit_extended_asm_set_volatile_flag(statement, assembly->is_volatile);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        if (ir_is_asm_output(operand))
            gcc_jit_extended_asm_add_output_operand(statement, NULL, operand->constraint, operands[i].object);
        else
            gcc_jit_extended_asm_add_input_operand(statement, NULL, operand->constraint, operands[i].value);
        // The type under which we name the memory is not the program's, and may not have its size.
        clobbers_memory |= operand->is_in_memory && (emitter->uses_alias_types || !operand->size);
    }
    for (size_t i = 0; i < assembly->clobbers.count; i++)
        gcc_jit_extended_asm_add_clobber(statement, assembly->clobbers.items[i]);
    if (clobbers_memory && !*last_among(&assembly->clobbers, "memory"))
        gcc_jit_extended_asm_add_clobber(statement, "memory");
}

static void take_outputs(Emitter *emitter, const Instruction *instruction, const Operand *operands,
                         gcc_jit_lvalue **outputs) {
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (outputs[i] && outputs[i] != operands[i].object)
            assign(emitter, outputs[i], operands[i].value);
}

// Each way out sets the number of its label, on which the IR then switches. GCC threads those jumps.
static gcc_jit_rvalue *end_with_goto(Emitter *emitter, const Instruction *instruction, gcc_jit_location *location,
                                     const Operand *operands) {
    uint32_t count = instruction->assembly->label_count;
    gcc_jit_lvalue *taken = new_local(emitter, emitter->types[IR_I32], NULL);
    gcc_jit_block *ways[MOST_ASM_OPERANDS + 1], *join = gcc_jit_function_new_block(emitter->target, NULL);
    for (uint32_t i = 0; i <= count; i++) // libgccjit crashes on a label without a name
        ways[i] = gcc_jit_function_new_block(emitter->target, arena_format(&emitter->arena, "way%u", i));
    describe(emitter,
             gcc_jit_block_end_with_extended_asm_goto(emitter->block, location,
                                                      with_unique_numbers(emitter, instruction->assembly->text),
                                                      (int)count, ways + 1, ways[0]),
             instruction, operands);
    for (uint32_t i = 0; i <= count; i++) {
        emitter->block = ways[i];
        assign(emitter, taken, integer_value(emitter, IR_I32, i));
        gcc_jit_block_end_with_jump(ways[i], NULL, join);
    }
    emitter->block = join;
    return gcc_jit_lvalue_as_rvalue(taken);
}

// libgccjit allows an asm goto no outputs. So its labels become local ones, which set one more output to their number.
static const char *with_local_labels(Emitter *emitter, const Instruction *instruction) {
    const ExtendedAsm *assembly = instruction->assembly;
    unsigned long output_count = 0, first_label = instruction->operand_count;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        output_count += ir_is_asm_output(&assembly->operands[i]);
        first_label += *assembly->operands[i].constraint == '+';
    }
    Text text = {0};
    for (const char *next = assembly->text; *next;) {
        int length = *next != '%' || !next[1] ? 1 : isdigit((unsigned char)next[1]) ? 1 : 2;
        bool is_reference =
            *next == '%' && isdigit((unsigned char)next[length]) && (length == 1 || isalpha((unsigned char)next[1]));
        char *end = (char *)next + length;
        unsigned long number = is_reference ? strtoul(end, &end, 10) : 0;
        if (!is_reference)
            text_append(&text, next, (size_t)length);
        else if (number >= first_label)
            text_format(&text, ".Lway%%=_%lu", number - first_label + 1);
        else
            text_format(&text, "%.*s%lu", length, next, number + (number >= output_count));
        next = end;
    }
    for (uint32_t way = 0; way <= assembly->label_count; way++)
        text_format(&text, "\n.Lway%%=_%u: mov{l $%u, %%%lu| %%%lu, %u}; jmp .Lways%%=", way, way, output_count,
                    output_count, way);
    const char *result = arena_format(&emitter->arena, "%s\n.Lways%%=:", text.data);
    text_free(&text);
    return result;
}

gcc_jit_rvalue *emit_extended_asm(Emitter *emitter, const Instruction *instruction) {
    const ExtendedAsm *assembly = instruction->assembly;
    Operand *operands = NEW_ARRAY(&emitter->arena, Operand, instruction->operand_count);
    gcc_jit_lvalue **outputs = emitter->asm_outputs[instruction->id] =
        NEW_ARRAY(&emitter->arena, gcc_jit_lvalue *, instruction->operand_count);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        operands[i] = prepare(emitter, &assembly->operands[i], instruction->operands[i]);
        if (ir_is_asm_output(&assembly->operands[i]) && !assembly->operands[i].is_in_memory)
            outputs[i] = operands[i].object;
    }
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (assembly->operands[i].register_name && !assembly->operands[i].is_in_memory)
            operands[i] =
                move_to_register(emitter, &assembly->operands[i], instruction->operands[i]->type, operands[i]);
    gcc_jit_location *location =
        source_location(emitter, instruction->location); // for GCC's and the assembler's errors
    if (assembly->label_count && !(instruction->operand_count && ir_is_asm_output(assembly->operands)))
        return end_with_goto(emitter, instruction, location, operands);
    gcc_jit_lvalue *taken = assembly->label_count ? new_local(emitter, emitter->types[IR_I32], NULL) : NULL;
    const char *text = with_unique_numbers(emitter, taken ? with_local_labels(emitter, instruction) : assembly->text);
    gcc_jit_extended_asm *statement = gcc_jit_block_add_extended_asm(emitter->block, location, text);
    describe(emitter, statement, instruction, operands);
    if (taken)
        gcc_jit_extended_asm_add_output_operand(statement, NULL, "=r", taken);
    take_outputs(emitter, instruction, operands, outputs);
    return taken ? gcc_jit_lvalue_as_rvalue(taken) : integer_value(emitter, IR_I32, 0);
}
