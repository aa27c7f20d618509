// Simplifies the control-flow graph: threads jumps through tests of constants, skips empty blocks and merges chains.
#include "analysis/analysis.h"
#include "opt/opt.h"
#include "remarks/remarks.h"

static bool has_phis(const Block *block) { return block->first->opcode == OP_PHI; }

// A block that only branches on its own phi, perhaps after converting it and comparing it with a constant.
static bool only_tests_phi(const Block *block, const uint32_t *uses) {
    // A branch that has a site is counted or predicted as a whole, so it must keep all of its executions.
    if (!has_phis(block) || block->last->opcode != OP_BRANCH || block->last->site)
        return false;
    for (const Instruction *step = block->first->next; step; step = step->next) {
        bool is_simple = step == block->last || step->opcode == OP_CONVERT ||
                         ((OPCODES[step->opcode].flags & OPCODE_COMPARES) && step->operands[1]->opcode == OP_CONSTANT);
        if (!is_simple || step->operands[0] != step->previous || uses[step->previous->id] != 1)
            return false;
    }
    return true;
}

static Block *outcome_for(const Block *block, const Instruction *value) {
    if (value->opcode != OP_CONSTANT)
        return NULL;
    Number number = value->number;
    for (const Instruction *step = block->first->next; step != block->last; step = step->next) {
        IrType from = step->previous->type;
        if (!(step->opcode == OP_CONVERT ? ir_fold_convert(step->type, from, number, &number)
                                         : ir_fold(step->opcode, from, number, step->operands[1]->number, &number)))
            return NULL;
    }
    return block->last->exit.edges[!number.integer].target;
}

static bool thread_jumps(Function *function) {
    Arena scratch = {0};
    const uint32_t *uses = ir_count_uses(&scratch, function);
    bool changed = false;
    FOR_EACH_BLOCK (block, function) {
        if (!only_tests_phi(block, uses))
            continue;
        const Instruction *phi = block->first;
        for (uint32_t i = 0; i < phi->operand_count; i++) {
            Instruction *ending = phi->incoming[i]->last;
            Block *target = outcome_for(block, phi->operands[i]);
            // Entering a loop past its header would make it irreducible.
            if (!target || has_phis(target) || ending->opcode == OP_SWITCH ||
                LAST(block->predecessors)->id >= block->id)
                continue;
            ending->exit.edges[ending->exit.edges[0].target != block].target = target;
            changed = true;
        }
    }
    arena_free(&scratch);
    return changed;
}

static bool only_jumps(const Block *block) { return block->id && block->first->opcode == OP_JUMP; }

// Blocks that lead to phis stay, unless the phis can simply take their value from one step further back.
static void skip_empty_blocks(Function *function) {
    Arena scratch = {0};
    Block **destination = NEW_ARRAY(&scratch, Block *, function->blocks.count);
    for (size_t id = function->blocks.count; id-- > 0;) {
        Block *block = destination[id] = function->blocks.items[id];
        Block *next = only_jumps(block) ? block->last->exit.edges[0].target : NULL;
        if (next && !has_phis(next))
            destination[id] = next->id > id ? destination[next->id] : next;
    }
    FOR_EACH_BLOCK (block, function)
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            block->last->exit.edges[i].target = destination[block->last->exit.edges[i].target->id];
    arena_free(&scratch);
    ir_tidy(function);

    FOR_EACH_BLOCK (join, function) {
        for (size_t i = 0; has_phis(join) && i < join->predecessors.count; i++) {
            const Block *empty = join->predecessors.items[i];
            Block *source = only_jumps(empty) && empty->predecessors.count == 1 ? empty->predecessors.items[0] : NULL;
            Edge *edges = source && source->last->opcode == OP_BRANCH ? source->last->exit.edges : NULL;
            if (!edges || edges[0].target == join || edges[1].target == join)
                continue;
            edges[edges[0].target != empty].target = join;
            FOR_EACH_PHI (phi, join)
                phi->incoming[i] = source;
        }
    }
    ir_tidy(function);
}

static void merge_chains(Function *function) {
    Arena scratch = {0};
    Block **merged_into = NEW_ARRAY(&scratch, Block *, function->blocks.count);
    FOR_EACH_BLOCK (block, function) {
        while (!merged_into[block->id] && block->last->opcode == OP_JUMP &&
               block->last->exit.edges[0].target->predecessors.count == 1) {
            Block *next = block->last->exit.edges[0].target;
            ir_remove(block->last);
            FOR_EACH_INSTRUCTION (moved, next) {
                ir_remove(moved);
                if (moved->opcode == OP_PHI)
                    ir_replace(moved, moved->operands[0]);
                else
                    ir_insert(block, NULL, moved);
            }
            merged_into[next->id] = block;
        }
    }
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_PHI (phi, block)
            for (uint32_t i = 0; i < phi->operand_count; i++)
                if (merged_into[phi->incoming[i]->id])
                    phi->incoming[i] = merged_into[phi->incoming[i]->id];
    arena_free(&scratch);
    ir_tidy(function);
}

void simplify_cfg(Function *function) {
    size_t before = function->blocks.count;
    merge_chains(function);
    if (thread_jumps(function))
        ir_tidy(function);
    skip_empty_blocks(function);
    merge_chains(function);
    if (function->blocks.count < before)
        remark_on_function(function, REMARK_PASSED, "cfg", "needless block", "blocks removed: %zu",
                           before - function->blocks.count);
}
