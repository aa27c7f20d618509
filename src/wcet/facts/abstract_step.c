// What one instruction, or the outcome of one branch, does to a state.
#include "abstract.h"

#include <string.h>

enum { DEEPEST_ASSUMPTION = 6 };

static void execute_store(const Scene *scene, const Instruction *store) {
    Interval address = value_in(scene, store->operands[0]);
    const Instruction *stored = store->operands[1];
    bool is_known = is_tracked(stored->type) && scene->plan->matters[stored->id] && !store->memory.is_volatile;
    if (is_known) {
        Interval value = value_in(scene, stored);
        memory_store(scene->space, &scene->state->memory, &address, &value);
    } else if (address.object || !is_exact(&address) || !store->memory.is_volatile) { // not a device's register
        memory_forget(scene->space, &scene->state->memory, &address, ir_type_size(stored->type));
    }
}

static void execute_on_block(const Scene *scene, const Instruction *instruction) {
    Interval to = value_in(scene, instruction->operands[0]);
    SharedNode **memory = &scene->state->memory;
    if (instruction->memory.is_volatile) {
        memory_forget(scene->space, memory, &to, instruction->memory.size);
    } else if (instruction->opcode == OP_CLEAR) {
        memory_clear(scene->space, memory, &to, instruction->memory.size);
    } else {
        Interval from = value_in(scene, instruction->operands[1]);
        memory_copy(scene->space, memory, &to, &from, instruction->memory.size);
    }
}

static Interval operand_in(const Scene *scene, const Instruction *operand) {
    return is_tracked(operand->type) ? value_in(scene, operand) : (Interval){0};
}

void execute_instruction(const Scene *scene, const Instruction *instruction) {
    Interval *result = &scene->state->values[instruction->id];
    Opcode opcode = instruction->opcode;
    if (opcode >= OP_ADD && opcode <= OP_ELEMENT) {
        Interval left = operand_in(scene, instruction->operands[0]);
        Interval right = instruction->operand_count > 1 ? operand_in(scene, instruction->operands[1]) : left;
        *result = compute_interval(instruction, &left, &right);
    } else if (opcode == OP_LOAD && !instruction->memory.is_volatile) {
        Interval address = value_in(scene, instruction->operands[0]);
        *result = memory_load(scene->space, scene->state->memory, &address, instruction->type);
    } else if (opcode == OP_STORE) {
        execute_store(scene, instruction);
    } else if (opcode == OP_COPY || opcode == OP_CLEAR) {
        execute_on_block(scene, instruction);
    } else if (opcode == OP_ASM && instruction->operand_count && !*instruction->text) {
        *result = operand_in(scene, instruction->operands[0]);
    } else {
        if (OPCODES[opcode].flags & OPCODE_EFFECT)
            memory_forget_all(scene->space, &scene->state->memory);
        *result = any_interval(instruction->type);
    }
}

static Interval absolute_value(IrType type, Interval value) {
    if (value.object || value.type != type || value.low == any_interval(type).low)
        return any_interval(type);
    return (Interval){MAXIMUM(MAXIMUM(value.low, -value.high), 0), MAXIMUM(-value.low, value.high), .type = type};
}

static Interval execute_memory_function(const Scene *scene, const Instruction *call, bool sets) {
    Interval to = value_in(scene, call->operands[1]), from = value_in(scene, call->operands[2]);
    Interval size = value_in(scene, call->operands[3]);
    SharedNode **memory = &scene->state->memory;
    if (size.object || !is_exact(&size) || (sets && (from.low || from.high || from.object)))
        memory_forget(scene->space, memory, &to, size.object ? UINT64_MAX : size.high);
    else if (sets)
        memory_clear(scene->space, memory, &to, (uint64_t)size.low);
    else
        memory_copy(scene->space, memory, &to, &from, (uint64_t)size.low);
    return to;
}

Interval execute_library_call(const Scene *scene, const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    const LibraryFunction *known = callee ? ir_builtin_function(callee) : NULL;
    known = known && fits_shape(known->shape, call->signature) ? known : NULL;
    if (known && is_among(known->name, "memcpy memmove memset"))
        return execute_memory_function(scene, call, !strcmp(known->name, "memset"));
    if (known && is_among(known->name, "abs labs llabs"))
        return absolute_value(call->type, value_in(scene, call->operands[1]));
    bool is_mathematical = known && strpbrk(known->shape, "fde");
    if (!is_mathematical && !(known && known->flags & (SYMBOL_CONST | SYMBOL_PURE)))
        memory_forget_all(scene->space, &scene->state->memory);
    return any_interval(call->type);
}

// Nothing from the load to the end of its block can have changed memory.
static bool is_still_in_memory(const Instruction *load) {
    for (const Instruction *later = load->next; later != load->block->last; later = later->next)
        if (OPCODES[later->opcode].flags & OPCODE_EFFECT && later->opcode != OP_FACT)
            return false;
    return !load->memory.is_volatile;
}

// Only what the block itself computes has operands that are still in the state.
static void assume_value(const Scene *scene, const Block *block, const Instruction *value, Interval narrowed,
                         int depth) {
    if (!value->block || value->opcode == OP_SLOT || narrowed.type == IR_VOID)
        return;
    Interval *known = &scene->state->values[value->id];
    bool is_news = known->low != narrowed.low || known->high != narrowed.high;
    *known = narrowed;
    if (!is_news || value->block != block || depth == DEEPEST_ASSUMPTION)
        return;
    if (value->opcode == OP_LOAD && depth < DEEPEST_ASSUMPTION - 1 && is_still_in_memory(value)) {
        Interval address = value_in(scene, value->operands[0]);
        if (is_one_place(scene->space, &address, ir_type_size(value->type)))
            memory_store(scene->space, &scene->state->memory, &address, &narrowed);
        return;
    }
    bool adds = (value->opcode == OP_ADD || value->opcode == OP_SUBTRACT) && value->operands[1]->opcode == OP_CONSTANT;
    if (!adds && value->opcode != OP_CONVERT)
        return;
    Int128 step = !adds ? 0 : value->operands[1]->number.integer * (value->opcode == OP_ADD ? 1 : -1);
    Interval source = operand_in(scene, value->operands[0]), any = any_interval(value->type);
    if (source.type == IR_VOID || source.object || narrowed.object || source.low + step < any.low ||
        source.high + step > any.high)
        return;
    source.low = MAXIMUM(source.low, narrowed.low - step);
    source.high = MINIMUM(source.high, narrowed.high - step);
    if (source.low <= source.high)
        assume_value(scene, block, value->operands[0], source, depth + 1);
}

bool assume_outcome(const Scene *scene, const Block *block, const Instruction *condition, bool outcome) {
    if (condition->block)
        scene->state->values[condition->id] = exact_interval(IR_BOOL, outcome);
    if (condition->block != block)
        return true;
    if (condition->opcode == OP_NOT)
        return assume_outcome(scene, block, condition->operands[0], !outcome);
    if (condition->opcode == (outcome ? OP_AND : OP_OR))
        return assume_outcome(scene, block, condition->operands[0], outcome) &&
               assume_outcome(scene, block, condition->operands[1], outcome);
    if (!(OPCODES[condition->opcode].flags & OPCODE_COMPARES) || !is_tracked(condition->operands[0]->type))
        return true;
    Interval left = value_in(scene, condition->operands[0]), right = value_in(scene, condition->operands[1]);
    if (!assume_comparison(outcome ? condition->opcode : ir_invert_comparison(condition->opcode), &left, &right))
        return false;
    // What two unknowns tell of each other is not worth following back to memory.
    assume_value(scene, block, condition->operands[0], left, is_exact(&right) ? 0 : DEEPEST_ASSUMPTION - 1);
    assume_value(scene, block, condition->operands[1], right, is_exact(&left) ? 0 : DEEPEST_ASSUMPTION - 1);
    return true;
}
