// The heuristics of Ball and Larus, combined as Wu and Larus do.
#include "survey.h"

static const int PERCENTAGES[HEURISTIC_COUNT] = {
#define X(name, spelling, percentage) percentage,
    HEURISTICS(X)
#undef X
};

enum { GUARD_REACH = 32 }; // instructions

static bool uses_early(const Block *block, const Instruction *value) {
    int seen = 0;
    for (const Instruction *user = block->first; user && seen < GUARD_REACH; user = user->next, seen++)
        for (uint32_t i = 0; user->opcode != OP_PHI && i < user->operand_count; i++)
            if (value && value->block && without_conversions(user->operands[i]) == without_conversions(value))
                return true;
    return false;
}

// A counted loop's test is in its header here; in the machine code that the heuristics were made for, in its latch.
static bool controls_loop(const Survey *survey, const Instruction *branch) {
    const Block *block = branch->block;
    const Edge *edges = branch->exit.edges;
    return is_loop_header(survey, block) || is_back_edge(survey, block, edges[0].target) ||
           is_back_edge(survey, block, edges[1].target);
}

static bool is_unlikely_integer_test(Test test) {
    if (!ir_is_integer(test.left->type) || !test.right || test.right->opcode != OP_CONSTANT)
        return false;
    bool is_below = test.relation == OP_LESS || test.relation == OP_LESS_EQUAL;
    return test.relation == OP_EQUAL || (is_below && test.right->number.integer == 0);
}

static void vote_on_edge(const Survey *survey, const Instruction *branch, uint32_t edge, int *votes) {
    const Block *source = branch->block, *target = branch->exit.edges[edge].target;
    const Block *next = target->last->opcode == OP_JUMP ? target->last->exit.edges[0].target : target;
    const Contents *contents = &survey->own[target->id];
    Test test = edge_test(branch, edge);
    int sign = edge ? -1 : 1;
    bool is_optional = survey->post_dominator[source->id] != target, leaves = leaves_loop(survey, source, target);
    if (controls_loop(survey, branch))
        votes[HEURISTIC_LOOP_BRANCH] += sign * (leaves ? -1 : is_back_edge(survey, source, target));
    else
        votes[HEURISTIC_LOOP_EXIT] -= sign * leaves;
    votes[HEURISTIC_OPCODE] -= sign * is_unlikely_integer_test(test);
    votes[HEURISTIC_POINTER] -= sign * (test.left->type == IR_PTR && test.relation == OP_EQUAL);
    votes[HEURISTIC_CALL] -= sign * (is_optional && contents->calls);
    votes[HEURISTIC_STORE] -= sign * (is_optional && contents->stores);
    votes[HEURISTIC_RETURN] -= sign * !next->last->exit.edge_count;
    votes[HEURISTIC_GUARD] += sign * (is_optional && (uses_early(target, test.left) || uses_early(target, test.right)));
    votes[HEURISTIC_LOOP_HEADER] +=
        sign * (is_optional && is_loop_header(survey, next) && !is_back_edge(survey, source, next));
}

Verdict apply_heuristics(const Survey *survey, const Instruction *branch) {
    Verdict verdict = {.probability = 0.5};
    vote_on_edge(survey, branch, 0, verdict.votes);
    vote_on_edge(survey, branch, 1, verdict.votes);
    for (int i = 0; i < HEURISTIC_COUNT; i++)
        verdict.votes[i] = (verdict.votes[i] > 0) - (verdict.votes[i] < 0);
    for (int i = 0; i < HEURISTIC_COUNT; i++) {
        // The other heuristics are for the branches that do not close a loop.
        if (!verdict.votes[i] || (i != HEURISTIC_LOOP_BRANCH && verdict.votes[HEURISTIC_LOOP_BRANCH]))
            continue;
        double p = verdict.probability, q = (verdict.votes[i] > 0 ? PERCENTAGES[i] : 100 - PERCENTAGES[i]) / 100.0;
        verdict.probability = p * q / (p * q + (1 - p) * (1 - q));
    }
    return verdict;
}
