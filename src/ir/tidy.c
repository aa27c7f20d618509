// Restores the invariants that analyses rely on, after a pass has edited freely. Takes linear time.
#include "ir/ir.h"

#define UNSEEN UINT32_MAX

void ir_replace(Instruction *old, Instruction *value) {
    if (old->block)
        ir_remove(old);
    old->replacement = value;
}

Instruction *ir_resolve(Instruction *value) {
    Instruction *final = value;
    while (final && final->replacement)
        final = final->replacement;
    for (Instruction *next; value != final; value = next) {
        next = value->replacement;
        value->replacement = final;
    }
    return final;
}

// Leaves a switch with one edge for each target that a value can reach. `edge_of` is all zero before and after.
static void merge_switch_edges(Arena *scratch, Instruction *ending, uint32_t *edge_of) {
    uint32_t old_count = ending->exit.edge_count, count = 0, case_count = 0;
    Edge *edges = ending->exit.edges;
    bool *is_used = NEW_ARRAY(scratch, bool, old_count);
    uint32_t *renumbered = NEW_ARRAY(scratch, uint32_t, old_count);
    is_used[0] = true;
    for (uint32_t i = 0; i < ending->exit.case_count; i++)
        is_used[ending->exit.cases[i].edge] = true;
    for (uint32_t i = 0; i < old_count; i++) {
        if (!is_used[i])
            continue;
        uint32_t *known = &edge_of[edges[i].target->id];
        if (*known) {
            edges[*known - 1].probability += edges[i].probability;
        } else {
            edges[count] = edges[i];
            *known = ++count;
        }
        renumbered[i] = *known - 1;
    }
    for (uint32_t i = 0; i < count; i++)
        edge_of[edges[i].target->id] = 0;
    if (count == old_count)
        return;
    // Copies of a switch share their cases, so these are not edited in place.
    SwitchCase *cases = NEW_ARRAY(&ending->block->function->module->arena, SwitchCase, ending->exit.case_count);
    for (uint32_t i = 0; i < ending->exit.case_count; i++) {
        cases[case_count] = ending->exit.cases[i];
        cases[case_count].edge = renumbered[cases[case_count].edge];
        case_count += cases[case_count].edge != 0;
    }
    ending->exit.cases = cases;
    ending->exit.case_count = case_count;
    ending->exit.edge_count = count;
}

static void merge_edges(Arena *scratch, Instruction *ending, uint32_t *edge_of) {
    if (ending->opcode == OP_SWITCH)
        merge_switch_edges(scratch, ending, edge_of);
    if ((ending->opcode == OP_SWITCH && ending->exit.edge_count == 1) ||
        (ending->opcode == OP_BRANCH && ending->exit.edges[0].target == ending->exit.edges[1].target))
        ir_make_jump(ending, ending->exit.edges[0].target);
}

static void order_blocks(Arena *scratch, Function *function) {
    size_t count = function->blocks.count, finished = count;
    uint32_t *edge_of = NEW_ARRAY(scratch, uint32_t, count), *edges_left = NEW_ARRAY(scratch, uint32_t, count);
    Block **order = NEW_ARRAY(scratch, Block *, count), **stack = NEW_ARRAY(scratch, Block *, count);
    FOR_EACH_BLOCK (block, function) {
        block->id = (uint32_t)block_index;
        edges_left[block_index] = UNSEEN;
    }
    size_t depth = 0;
    stack[depth++] = function->blocks.items[0];
    while (depth) {
        Block *block = stack[depth - 1];
        if (edges_left[block->id] == UNSEEN) {
            merge_edges(scratch, block->last, edge_of);
            edges_left[block->id] = block->last->exit.edge_count;
        }
        if (edges_left[block->id] == 0) {
            order[--finished] = stack[--depth];
            continue;
        }
        // The last edge is walked first, so that the order follows the source.
        Block *target = block->last->exit.edges[--edges_left[block->id]].target;
        if (edges_left[target->id] == UNSEEN)
            stack[depth++] = target;
    }
    FOR_EACH_BLOCK (block, function)
        block->id = UNSEEN;
    function->blocks.count = count - finished;
    for (size_t i = 0; i < function->blocks.count; i++) {
        Block *block = function->blocks.items[i] = order[finished + i];
        block->id = (uint32_t)i;
        block->predecessors.count = 0;
    }
}

// A phi may name blocks that no longer lead here. One that it lacks leaves a NULL, for the verifier to report.
static void align_phi(Instruction *phi, Instruction **value_from) {
    const Block *block = phi->block;
    Arena *arena = &block->function->module->arena;
    uint32_t count = (uint32_t)block->predecessors.count;
    for (uint32_t i = 0; i < count; i++)
        value_from[block->predecessors.items[i]->id] = NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++)
        if (phi->incoming[i]->id < block->function->blocks.count)
            value_from[phi->incoming[i]->id] = phi->operands[i];
    if (count > phi->operand_count) {
        phi->operands = NEW_ARRAY(arena, Instruction *, count);
        phi->incoming = NEW_ARRAY(arena, Block *, count);
    }
    phi->operand_count = count;
    for (uint32_t i = 0; i < count; i++) {
        phi->incoming[i] = block->predecessors.items[i];
        phi->operands[i] = value_from[phi->incoming[i]->id];
    }
}

void ir_tidy(Function *function) {
    Arena scratch = {0};
    order_blocks(&scratch, function);
    FOR_EACH_BLOCK (block, function)
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            PUSH(&function->module->arena, block->last->exit.edges[i].target->predecessors, block);

    Instruction **value_from = NEW_ARRAY(&scratch, Instruction *, function->blocks.count);
    VECTOR(Instruction *) floating = {0};
    function->value_count = 0;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            instruction->id = function->value_count++;
            if (instruction->opcode == OP_PHI)
                align_phi(instruction, value_from);
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                Instruction *operand = instruction->operands[i] = ir_resolve(instruction->operands[i]);
                if (operand && !operand->block && operand->id != UNSEEN) {
                    operand->id = UNSEEN;
                    PUSH(&scratch, floating, operand);
                }
            }
        }
    }
    for (size_t i = 0; i < floating.count; i++)
        floating.items[i]->id = function->value_count++;
    arena_free(&scratch);
}
