// Removes the two copies of a large result that only the whole function shows to be needless: from a variable to the
// caller's memory, and from a call's temporary to a variable that the callee cannot see.
#include "analysis/analysis.h"
#include "lower.h"

// The slot or parameter that the pointer was computed from.
static Instruction *base_of(Instruction *pointer) {
    while (pointer->opcode == OP_ELEMENT)
        pointer = pointer->operands[0];
    return pointer;
}

static bool is_fixed(const Instruction *pointer) {
    while (pointer->opcode == OP_ELEMENT && pointer->operands[1]->opcode == OP_CONSTANT)
        pointer = pointer->operands[0];
    return pointer->opcode == OP_SLOT;
}

static bool is_reached(const Lowering *lowering, const Instruction *instruction) {
    return instruction->block->id < lowering->function->blocks.count;
}

static void move_before(Instruction *pointer, Instruction *call) {
    if (pointer->opcode != OP_ELEMENT)
        return;
    move_before(pointer->operands[0], call);
    ir_remove(pointer);
    ir_insert(call->block, call, pointer);
}

// The call that filled the source of `copy`. Only the target's address has been computed since.
static Instruction *producer_of(const Instruction *copy) {
    Instruction *call = copy->previous;
    while (call && call->opcode == OP_ELEMENT)
        call = call->previous;
    return call && call->opcode == OP_CALL && call->operands[1] == copy->operands[1] ? call : NULL;
}

static void elide_assignments(Lowering *lowering) {
    Arena *arena = &lowering->unit->front->arena;
    bool *is_result = NEW_ARRAY(arena, bool, lowering->function->value_count);
    for (size_t i = 0; i < lowering->result_calls.count; i++)
        if (is_reached(lowering, lowering->result_calls.items[i]))
            is_result[lowering->result_calls.items[i]->id] = true;
    bool *escapes = NEW_ARRAY(arena, bool, lowering->function->value_count);
    FOR_EACH_BLOCK (block, lowering->function)
        FOR_EACH_INSTRUCTION (user, block)
            for (uint32_t i = 0; i < user->operand_count; i++)
                escapes[base_of(user->operands[i])->id] |= lets_escape(user, i) && !(is_result[user->id] && i == 1);
    for (size_t i = 0; i < lowering->assigned_calls.count; i++) {
        Instruction *copy = lowering->assigned_calls.items[i], *target = copy->operands[0];
        Instruction *call = is_reached(lowering, copy) ? producer_of(copy) : NULL;
        if (!call || !is_fixed(target) || escapes[base_of(target)->id])
            continue;
        move_before(target, call);
        ir_replace(copy->operands[1], target);
        ir_remove(copy);
    }
}

// The variable that every `return` gives, or NULL.
static Instruction *returned_variable(const Lowering *lowering) {
    const Type *type = lowering->body->entity->type->target;
    Instruction *variable = NULL;
    for (size_t i = 0; i < lowering->result_copies.count; i++) {
        const Instruction *copy = lowering->result_copies.items[i];
        if (!copy || (variable && copy->operands[1] != variable))
            return NULL;
        variable = copy->operands[1];
    }
    bool fits = variable && variable->opcode == OP_SLOT && variable->slot.size == size_of(type) &&
                variable->slot.alignment <= type->record->alignment;
    return fits && size_of(type) > LARGEST_SMALL_RECORD ? variable : NULL;
}

static void elide_results(Lowering *lowering) {
    Instruction *variable = returned_variable(lowering);
    if (!variable)
        return;
    lowering->at = ir_builder_before(lowering->result_place->next);
    Instruction *size = integer(lowering, IR_U64, variable->slot.size);
    ir_replace(variable, with_size_mark(lowering, QUERY_ALLOCATION, lowering->result_place, size));
    for (size_t i = 0; i < lowering->result_copies.count; i++)
        ir_remove(lowering->result_copies.items[i]);
}

// After a longjmp out of the callee, the variable must be as it was. A debugger must find each variable in its slot.
void elide_copies(Lowering *lowering) {
    if (lowering->assigned_calls.count && !lowering->calls_setjmp)
        elide_assignments(lowering);
    if (lowering->unit->front->options->optimizes)
        elide_results(lowering);
    if (lowering->assigned_calls.count || lowering->result_copies.count)
        ir_tidy(lowering->function);
}
