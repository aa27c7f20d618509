// Chooses what GCC is told of branches, since a hint is not free even when it is right. Afterwards a branch has
// evidence only if it is to be hinted, and is `inverted` if the hint must name its second edge.
#include "legalize.h"
#include "support/parameters.h"

enum { MOST_TIGHT_BLOCKS = 40 };

typedef struct Hint {
    int edge; // -1 for none
    double probability;
} Hint;

// There GCC's conditional moves and joined tests are worth more than a doubtful layout.
static bool is_tight(const Loop *loop) {
    if (!loop || !loop->is_innermost || loop->blocks.count > MOST_TIGHT_BLOCKS)
        return false;
    for (size_t i = 0; i < loop->blocks.count; i++)
        FOR_EACH_INSTRUCTION (instruction, loop->blocks.items[i])
            if (instruction->opcode == OP_CALL)
                return false;
    return true;
}

static bool wants_hint(const BackOptions *options, const Instruction *branch, const Loop *loop, bool leaves_loop) {
    double confidence = MAXIMUM(branch->exit.edges[0].probability, branch->exit.edges[1].probability);
    if (branch->exit.evidence == EVIDENCE_NONE || branch->exit.evidence == EVIDENCE_PROGRAMMER)
        return branch->exit.evidence == EVIDENCE_PROGRAMMER;
    // GCC makes no minimum, maximum or conditional move through a hint.
    if (branch->exit.evidence == EVIDENCE_MEASURED)
        return confidence >= real_parameter(PARAM_HINT_PREDICTABLE) || !join_of_selection(branch);
    // GCC takes a hint on an exit for the loop's trip count, and peels that many trips. Predictions are too rough for
    // that.
    return options->gives_hints && !leaves_loop && !join_of_selection(branch) &&
           confidence >= real_parameter(is_tight(loop) ? PARAM_HINT_CONFIDENCE_TIGHT : PARAM_HINT_CONFIDENCE);
}

// `if ((unsigned)x > 255) x = x < 0 ? 0 : 255`. Whoever clamps with one test for both ends expects it to fail.
static bool leads_to_saturation(const Instruction *branch, int edge) {
    const Instruction *test = branch->operands[0], *next = branch->exit.edges[edge].target->last;
    if (test->opcode != (edge ? OP_LESS_EQUAL : OP_GREATER) || next->opcode != OP_BRANCH || !join_of_selection(next))
        return false;
    const Instruction *value = test->operands[0], *sign = next->operands[0];
    return value->opcode == OP_CONVERT && !ir_is_signed(value->type) && test->operands[1]->opcode == OP_CONSTANT &&
           sign->opcode == OP_LESS && sign->operands[0] == value->operands[0] &&
           sign->operands[1]->opcode == OP_CONSTANT;
}

static Hint hint_for(const BackOptions *options, const Loops *loops, const Dominators *dominators,
                     const Instruction *branch) {
    for (int i = 0; i < 2 && options->for_speed && options->gives_hints && branch->exit.evidence == EVIDENCE_PREDICTED;
         i++)
        if (leads_to_saturation(branch, i))
            return (Hint){i, (1 - real_parameter(PARAM_HINT_PREDICTABLE)) / 2};
    const Loop *loop = loops->of_block[branch->block->id];
    bool leaves[2];
    for (int i = 0; i < 2; i++)
        leaves[i] = loop && !loop_contains(loops, loop, branch->exit.edges[i].target);
    // GCC finds a constant trip count itself, and a hint could only contradict it.
    if (!wants_hint(options, branch, loop, leaves[0] || leaves[1]) ||
        (loop && loop_exit_count(loops, dominators, loop, branch->block, &(uint64_t){0})))
        return (Hint){.edge = -1};
    // On a loop's exit GCC reads the hinted condition as "leave", and takes its inverse for the trip count.
    return (Hint){leaves[1], MINIMUM(branch->exit.edges[leaves[1]].probability, 1)};
}

// GCC can work a branch's probability out from the count of a block that only this branch leads to.
static bool follows_from_counts(const Instruction *branch) {
    for (int i = 0; i < 2; i++)
        if (branch->exit.edges[i].target->predecessors.count == 1 && block_size(branch->exit.edges[i].target))
            return true;
    return false;
}

static void apply_hint(Instruction *branch, Hint hint) {
    branch->exit.is_inverted = hint.edge == 1;
    if (hint.edge < 0) {
        branch->exit.evidence = EVIDENCE_NONE;
        return;
    }
    branch->exit.edges[hint.edge].probability = hint.probability;
    branch->exit.edges[!hint.edge].probability = 1 - hint.probability;
}

void choose_hints(Function *function, const BackOptions *options) {
    if (!is_optimized(options, function))
        return;
    Arena scratch = {0};
    Dominators dominators = find_dominators(&scratch, function);
    Loops loops = find_loops(&scratch, function, &dominators);
    FOR_EACH_BLOCK (block, function)
        if (block->last->opcode == OP_BRANCH && gives_counts(options, function) && follows_from_counts(block->last))
            block->last->exit.evidence = EVIDENCE_NONE;
        else if (block->last->opcode == OP_BRANCH)
            apply_hint(block->last, hint_for(options, &loops, &dominators, block->last));
    arena_free(&scratch);
}
