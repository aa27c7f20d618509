// Inline assembly. libgccjit replays calls in order, so all operands are made before the statement.
#include "emitter.h"

#include <string.h>

enum { SEEMING_INSTRUCTIONS = 300 };

// "%=" is a number that GCC keeps unique within one run, so over several runs each adds its own digits.
static const char *with_unique_numbers(Emitter *emitter, const char *text) {
    for (size_t at = 0; emitter->plan->partitions.count > 1 && text[at]; at++)
        if (text[at] == '%' && text[at + 1] && text[++at] == '=')
            text = arena_format(&emitter->arena, "%.*s%04d%s", (int)at + 1, text, emitter->partition, text + at + 1);
    return text;
}

static gcc_jit_extended_asm *add_volatile_asm(Emitter *emitter, const char *text) {
    gcc_jit_extended_asm *statement =
        gcc_jit_block_add_extended_asm(emitter->block, emitter->location, with_unique_numbers(emitter, text));
    gcc_jit_extended_asm_set_volatile_flag(statement, true);
    return statement;
}

gcc_jit_rvalue *emit_asm(Emitter *emitter, const char *text, IrType type, gcc_jit_rvalue *operand) {
    if (!operand) {
        gcc_jit_extended_asm_add_clobber(add_volatile_asm(emitter, text), "memory");
        return NULL;
    }
    gcc_jit_lvalue *value = new_local(emitter, emitter->types[type]);
    assign(emitter, value, operand);
    const char *constraint = type == IR_F80 ? "+m" : ir_is_float(type) || ir_is_vector(type) ? "+x" : "+r";
    gcc_jit_extended_asm_add_output_operand(add_volatile_asm(emitter, text), NULL, constraint, value);
    return gcc_jit_lvalue_as_rvalue(value);
}

// Options hold for a whole run of GCC, so this is how one loop is kept as it is. No loop with an asm is vectorized, and
// GCC takes each semicolon for an instruction, even in a comment, so the loop also seems too large to copy.
void emit_fact(Emitter *emitter, const Instruction *fact) {
    char text[sizeof MARK_PREFIX "0" + SEEMING_INSTRUCTIONS] = MARK_PREFIX "0";
    memset(text + strlen(text), ';', SEEMING_INSTRUCTIONS);
    if (fact->fact.kind == FACT_NO_UNROLL && emitter->is_optimizing)
        add_volatile_asm(emitter, text);
}

typedef struct Prepared {
    gcc_jit_lvalue *object; // of an output
    gcc_jit_rvalue *value;  // of an input
} Prepared;

static gcc_jit_type *memory_type(Emitter *emitter, const AsmOperand *operand) {
    uint64_t size = operand->size;
    if (operand->type)
        return emitter->types[type_in_memory(emitter, operand->type)];
    bool is_scalar = size && size <= 16 && !(size & (size - 1));
    return is_scalar ? emitter->types[ir_integer_type(size, false)] : storage_type(emitter, MAXIMUM(size, 1));
}

static gcc_jit_type *register_type(Emitter *emitter, const AsmOperand *operand, IrType type) {
    return operand->type ? lanes_type(emitter, type, operand->type) : emitter->types[type];
}

// A constant or an address stays an expression, since without optimization "i" takes nothing else.
static bool needs_local(const AsmOperand *operand, const Instruction *given) {
    bool is_constant = !given->block || (given->opcode == OP_ELEMENT && !given->operands[0]->block);
    return ir_is_asm_output(operand) || *operand->constraint == 'm' || !is_constant;
}

static bool is_stack_pointer(const AsmOperand *operand) {
    return operand->register_name && is_among(operand->register_name + (*operand->register_name == '%'), "rsp esp sp");
}

static Prepared prepare(Emitter *emitter, const AsmOperand *operand, const Instruction *given) {
    bool is_unset = given->opcode == OP_UNDEFINED && (*operand->constraint == '=' || is_stack_pointer(operand));
    gcc_jit_rvalue *value = is_unset ? NULL : value_for(emitter, given);
    gcc_jit_lvalue *object = NULL;
    if (operand->is_in_memory) {
        object = dereference(emitter, value, memory_type(emitter, operand));
    } else if (needs_local(operand, given)) {
        gcc_jit_type *type = register_type(emitter, operand, given->type);
        object = new_local(emitter, type);
        if (value)
            assign(emitter, object, view_as(emitter, value, type));
    }
    return (Prepared){object, object ? gcc_jit_lvalue_as_rvalue(object) : value};
}

// Nothing may come between setting a register variable and the asm, so these are set after all else is computed.
static Prepared move_to_register(Emitter *emitter, const AsmOperand *operand, IrType type, Prepared prepared) {
    gcc_jit_lvalue *variable = new_variable(emitter, register_type(emitter, operand, type), NULL);
    gcc_jit_lvalue_set_register_name(variable, operand->register_name);
    if (*operand->constraint != '=' && !is_stack_pointer(operand))
        assign(emitter, variable, prepared.value);
    return (Prepared){variable, gcc_jit_lvalue_as_rvalue(variable)};
}

static void describe(Emitter *emitter, gcc_jit_extended_asm *statement, const Instruction *instruction,
                     const Prepared *operands) {
    const ExtendedAsm *assembly = instruction->assembly;
    bool clobbers_memory = false;
    gcc_jit_extended_asm_set_volatile_flag(statement, assembly->is_volatile);
    gcc_jit_extended_asm_set_inline_flag(statement, assembly->is_inline);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const AsmOperand *operand = &assembly->operands[i];
        if (ir_is_asm_output(operand))
            gcc_jit_extended_asm_add_output_operand(statement, NULL, operand->constraint, operands[i].object);
        else
            gcc_jit_extended_asm_add_input_operand(statement, NULL, operand->constraint, operands[i].value);
        // The type under which we name the memory is then not the program's, and may not have its size.
        clobbers_memory |= operand->is_in_memory && !operand->type && (emitter->uses_alias_types || !operand->size);
    }
    for (size_t i = 0; i < assembly->clobbers.count; i++)
        gcc_jit_extended_asm_add_clobber(statement, assembly->clobbers.items[i]);
    if (clobbers_memory && !*last_among(&assembly->clobbers, "memory"))
        gcc_jit_extended_asm_add_clobber(statement, "memory");
}

// Each way out sets the number of its label, on which the IR then switches. GCC threads those jumps.
static gcc_jit_rvalue *end_with_goto(Emitter *emitter, const Instruction *instruction, const Prepared *operands) {
    uint32_t count = instruction->assembly->label_count;
    gcc_jit_lvalue *taken = emitter->use_counts[instruction->id] ? new_local(emitter, emitter->types[IR_I32]) : NULL;
    // libgccjit crashes on a label without a name, and refuses one that is listed twice.
    gcc_jit_block *ways[MOST_ASM_OPERANDS + 1], *join = gcc_jit_function_new_block(emitter->target, "join");
    for (uint32_t i = 0; i <= count; i++)
        ways[i] = taken || i > 1
                      ? gcc_jit_function_new_block(emitter->target, arena_format(&emitter->arena, "way%u", i))
                      : join;
    const char *text = with_unique_numbers(emitter, instruction->assembly->text);
    describe(emitter,
             gcc_jit_block_end_with_extended_asm_goto(emitter->block, emitter->location, text, (int)count, ways + 1,
                                                      ways[0]),
             instruction, operands);
    for (uint32_t i = taken ? 0 : 2; i <= count; i++) {
        emitter->block = ways[i];
        if (taken)
            assign(emitter, taken, integer_value(emitter, IR_I32, i));
        gcc_jit_block_end_with_jump(ways[i], NULL, join);
    }
    emitter->block = join;
    return taken ? gcc_jit_lvalue_as_rvalue(taken) : NULL;
}

gcc_jit_rvalue *emit_extended_asm(Emitter *emitter, const Instruction *instruction) {
    const ExtendedAsm *assembly = instruction->assembly;
    Prepared *operands = NEW_ARRAY(&emitter->arena, Prepared, instruction->operand_count);
    gcc_jit_lvalue **outputs = emitter->outputs[instruction->id] =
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
    if (assembly->label_count)
        return end_with_goto(emitter, instruction, operands);
    describe(
        emitter,
        gcc_jit_block_add_extended_asm(emitter->block, emitter->location, with_unique_numbers(emitter, assembly->text)),
        instruction, operands);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (outputs[i] && outputs[i] != operands[i].object)
            assign(emitter, outputs[i], operands[i].value);
    return integer_value(emitter, IR_I32, 0);
}
