// Has a function that makes few calls save its values around them, and not save registers on entry. GCC takes a
// callee-saved register for nearly free, however seldom the call runs, so a fast path pays for a slow one's frame.
// A marker after each call claims those registers, and back/prologue.c then drops the pushes that nothing needs.
#include "hunch/back.h"
#include "hunch/opt.h"
#include "hunch/parameters.h"
#include "hunch/remarks.h"

#include <string.h>

enum { CALLEE_SAVED = 6, ARGUMENT_REGISTERS = 6, LARGEST_FUNCTION = 4000, STACK_ALIGNMENT = 16 };

static bool is_overaligned(const Signature *signature) {
    uint32_t most = signature->result.alignment;
    for (uint32_t i = 0; i < signature->count; i++)
        most = MAXIMUM(most, MAXIMUM(signature->parameters[i].alignment, ir_type_size(signature->parameters[i].type)));
    return most > STACK_ALIGNMENT;
}

// Whether it depends on the frame's layout, or may use a register without naming it.
static bool fixes_frame(const Instruction *instruction) {
    const Symbol *callee = ir_direct_callee(instruction);
    if (ir_is_vector(instruction->type) || (instruction->opcode == OP_CALL && is_overaligned(instruction->signature)))
        return true;
    switch (instruction->opcode) {
    case OP_ASM:
    case OP_EXTENDED_ASM:
    case OP_SIMD:
    case OP_SIMD_EFFECT:
    case OP_ALLOCATE:
    case OP_VA_START:
        return true;
    case OP_SLOT:
        return instruction->slot.alignment > STACK_ALIGNMENT;
    case OP_LOAD:
    case OP_STORE:
    case OP_COPY:
    case OP_CLEAR:
        return instruction->memory.is_volatile;
    default:
        return callee && ((callee->flags & SYMBOL_RETURNS_TWICE) || is_among(callee->name, "__builtin_dwarf_cfa "
                                                                                           "__builtin_frame_address "
                                                                                           "__builtin_return_address"));
    }
}

static bool has_plain_frame(const Function *function) {
    const Signature *signature = &function->signature;
    bool is_plain = !signature->is_variadic && !signature->result.size && signature->count <= ARGUMENT_REGISTERS;
    for (uint32_t i = 0; i < signature->count; i++)
        is_plain &= !signature->parameters[i].size && ir_type_size(signature->parameters[i].type) <= 8;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            is_plain &= !fixes_frame(instruction);
    return is_plain;
}

// GCC does many of the library's functions in place.
static bool stays_a_call(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    const LibraryFunction *known = callee ? ir_builtin_function(callee) : NULL;
    if (!known)
        return !callee || !is_among(callee->name, "__builtin_* __atomic_* __sync_*");
    if (is_among(known->name, "mem* bcmp bcopy bzero"))
        return call->operands[call->operand_count - 1]->opcode != OP_CONSTANT;
    return !is_among(known->name, "*abs fabs* ffs* sqrt* copysign*");
}

// Stored IR may have been through this pass, and its functions may since have been inlined or changed.
void drop_saves(Function *function) {
    bool has_changed = false;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (marker, block)
            if (marker->opcode == OP_ASM && !strcmp(marker->text, BACK_SPILL_MARKER)) {
                ir_remove(marker);
                has_changed = true;
            }
    if (has_changed)
        ir_tidy(function);
}

void choose_saves(Function *function) {
    if (function->optimization_tier == TIER_COLD || function->optimization_tier == TIER_HUGE ||
        function->symbol->options || function_size(function) > LARGEST_FUNCTION || !has_plain_frame(function))
        return;
    Arena scratch = {0};
    const double *frequencies = block_frequencies(&scratch, function);
    Pressure pressure = find_pressure(&scratch, function);
    Instructions calls = {0};
    uint32_t most = 0, written = 0;
    double run = 0;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            uint32_t across = call->opcode == OP_CALL ? pressure.across[call->id][REGISTER_GENERAL] : 0;
            if (!across || !stays_a_call(call))
                continue;
            PUSH(&scratch, calls, call);
            most = MAXIMUM(most, across);
            written += across;
            run += frequencies[block->id] * across;
        }
    }
    bool pays = run < real_parameter(PARAM_SAVES_RATIO) * MINIMUM(most, CALLEE_SAVED) &&
                written <= whole_parameter(PARAM_SAVES_WRITTEN);
    if (pays)
        remark_on_function(function, REMARK_PASSED, "saves", "few calls",
                           "'%s' is expected to save %.2g values around its calls, and not %u registers on entry",
                           function->symbol->source_name, run, MINIMUM(most, CALLEE_SAVED));
    for (size_t i = 0; pays && i < calls.count; i++) {
        Builder builder = ir_builder_before(calls.items[i]);
        builder.before = calls.items[i]->next;
        ir_emit(&builder, OP_ASM, IR_VOID, NULL, NULL)->text = BACK_SPILL_MARKER;
    }
    if (pays)
        ir_tidy(function);
    arena_free(&scratch);
}
