// What GCC is told of branches and loops. A hint is not free even when it is right.
#include "emitter.h"

#include <string.h>

enum { LONGEST_ARM = 3, SEEMING_INSTRUCTIONS = 300 };
#define LEAST_CONFIDENCE 0.7
#define PREDICTABLE 0.98 // from here on a branch beats a conditional move

// Where control goes after `block`, if that only computes or stores a value or two.
static const Block *after_arm(const Block *block) {
    uint32_t length = 0;
    for (const Instruction *step = block->first; step != block->last; step = step->next)
        if (step->opcode == OP_CALL || (step->opcode != OP_CONVERT && ++length > LONGEST_ARM))
            return NULL;
    return block->predecessors.count == 1 && block->last->opcode == OP_JUMP ? block->last->exit.edges[0].target : NULL;
}

// GCC would make a minimum, a maximum or a conditional move of it, but not through a hint.
static bool only_selects(const Instruction *branch) {
    const Block *first = branch->exit.edges[0].target, *second = branch->exit.edges[1].target;
    return after_arm(first) == second || after_arm(second) == first ||
           (after_arm(first) && after_arm(first) == after_arm(second));
}

bool wants_hint(const BackOptions *options, const Loops *loops, const Dominators *dominators,
                const Instruction *branch) {
    const Edge *edges = branch->exit.edges;
    const Loop *loop = loops->of_block[branch->block->id];
    bool leaves = loop && !(loop_contains(loops, loop, edges[0].target) && loop_contains(loops, loop, edges[1].target));
    double confidence = MAXIMUM(edges[0].probability, edges[1].probability);
    // GCC finds a constant trip count itself, and a hint could only contradict it.
    if (branch->exit.evidence == EVIDENCE_NONE ||
        (leaves && loop_exit_count(loops, dominators, loop, branch->block, &(uint64_t){0})))
        return false;
    if (branch->exit.evidence == EVIDENCE_PROGRAMMER)
        return true;
    if (branch->exit.evidence == EVIDENCE_MEASURED)
        return confidence >= PREDICTABLE || !only_selects(branch);
    // GCC takes a hint on an exit for the loop's trip count, and peels that many trips. Predictions are too rough for
    // that.
    return options->gives_hints && !leaves && confidence >= LEAST_CONFIDENCE && !only_selects(branch);
}

// Options hold for a whole run of GCC, so this is how one loop is kept as it is. No loop with an asm is vectorized, and
// GCC takes each semicolon for an instruction, even in a comment, so the loop also seems too large to copy.
void emit_restraint(Emitter *emitter) {
    char text[sizeof RESTRAINT_PREFIX + SEEMING_INSTRUCTIONS] = RESTRAINT_PREFIX;
    memset(text + strlen(RESTRAINT_PREFIX), ';', SEEMING_INSTRUCTIONS);
    emit_asm(emitter, text, IR_VOID, NULL);
}
