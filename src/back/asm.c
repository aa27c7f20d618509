// The inline assembly that stands in for things that libgccjit cannot say, and basic asm.
#include "emitter.h"

#include <string.h>

// "%=" is a number that GCC keeps unique within one run, so over several runs each adds its own digits.
const char *with_unique_numbers(Emitter *emitter, const char *text) {
    for (size_t at = 0; emitter->plan->partitions.count > 1 && text[at]; at++)
        if (text[at] == '%' && text[at + 1] && text[++at] == '=')
            text = arena_format(&emitter->arena, "%.*s%04d%s", (int)at + 1, text, emitter->partition, text + at + 1);
    return text;
}

gcc_jit_extended_asm *add_volatile_asm(Emitter *emitter, const char *text, bool touches_memory) {
    gcc_jit_extended_asm *statement =
        gcc_jit_block_add_extended_asm(emitter->block, emitter->location, with_unique_numbers(emitter, text));
    gcc_jit_extended_asm_set_volatile_flag(statement, true);
    if (touches_memory)
        gcc_jit_extended_asm_add_clobber(statement, "memory");
    return statement;
}

const char *register_constraint(IrType type) {
    return type == IR_F80 ? "m" : ir_is_float(type) || ir_is_vector(type) ? "x" : "r";
}

// Stored IR may bring a marker to a build that cannot honour it.
static void claim_saved_registers(Emitter *emitter, gcc_jit_extended_asm *statement) {
    static const char *const CALLEE_SAVED[] = {"rbx", "rbp", "r12", "r13", "r14", "r15"};
    if (emitter->is_optimizing && back_has_plain_frames(emitter->options))
        for (size_t i = 0; i < COUNT_OF(CALLEE_SAVED); i++)
            gcc_jit_extended_asm_add_clobber(statement, CALLEE_SAVED[i]);
}

// An asm that only adds to another section cannot touch the program's memory.
gcc_jit_rvalue *emit_asm(Emitter *emitter, const char *text, IrType type, gcc_jit_rvalue *operand) {
    gcc_jit_lvalue *value = operand ? new_local(emitter, emitter->types[type], NULL) : NULL;
    if (operand)
        assign(emitter, value, operand);
    gcc_jit_extended_asm *statement =
        add_volatile_asm(emitter, text, !operand && !starts_with(text, BACK_MARKER_PREFIX));
    if (!strcmp(text, BACK_SPILL_MARKER))
        claim_saved_registers(emitter, statement);
    if (operand)
        gcc_jit_extended_asm_add_output_operand(statement, NULL,
                                                arena_format(&emitter->arena, "+%s", register_constraint(type)), value);
    return operand ? gcc_jit_lvalue_as_rvalue(value) : NULL;
}

// Without AVX the instruction overwrites its first operand, and takes only aligned memory, which "m" does not promise.
gcc_jit_rvalue *emit_binary_instruction(Emitter *emitter, const char *mnemonic, gcc_jit_type *type,
                                        gcc_jit_rvalue *left, gcc_jit_rvalue *right, bool commutes) {
    bool has_avx = emitter->instruction_sets & ISA(AVX);
    gcc_jit_lvalue *result = new_local(emitter, type, NULL);
    gcc_jit_extended_asm *statement = gcc_jit_block_add_extended_asm(
        emitter->block, emitter->location,
        arena_format(&emitter->arena, has_avx ? "v%s %%2, %%1, %%0" : "%s %%2, %%0", mnemonic));
    gcc_jit_extended_asm_add_output_operand(statement, NULL, "=x", result);
    const char *first = has_avx ? "%x" : "%0";
    gcc_jit_extended_asm_add_input_operand(statement, NULL, first + !commutes, left);
    gcc_jit_extended_asm_add_input_operand(statement, NULL, has_avx ? "xm" : "x", right);
    return gcc_jit_lvalue_as_rvalue(result);
}

// As format 1 of the IR has it: `text` is a template whose %0 starts as the first operand, unless it names %1.
gcc_jit_rvalue *emit_simd(Emitter *emitter, const Instruction *instruction) {
    gcc_jit_rvalue **operands = NEW_ARRAY(&emitter->arena, gcc_jit_rvalue *, instruction->operand_count);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        operands[i] = value_for(emitter, instruction->operands[i]);
    gcc_jit_lvalue *result = new_local(emitter, emitter->types[instruction->type], NULL);
    gcc_jit_extended_asm *statement =
        gcc_jit_block_add_extended_asm(emitter->block, emitter->location, instruction->text);
    gcc_jit_extended_asm_add_output_operand(statement, NULL, instruction->type == IR_V128 ? "=x" : "=r", result);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        IrType type = instruction->operands[i]->type;
        const char *constraint = !i && !strstr(instruction->text, "%1") ? "0"
                                 : type == IR_U8                        ? "i"
                                                                        : register_constraint(type);
        gcc_jit_extended_asm_add_input_operand(statement, NULL, constraint, operands[i]);
    }
    return gcc_jit_lvalue_as_rvalue(result);
}
