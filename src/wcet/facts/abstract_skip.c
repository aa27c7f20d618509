// Skips most trips of a loop that only counts: an innermost one with a single test, whose counters move by fixed steps,
// and whose body computes nothing else that control depends on.
#include "abstract_run.h"

#include <math.h>

enum { FEWEST_SKIPPED = 3, DEEPEST_INVARIANT = 4 };

static bool is_inside(const FunctionPlan *plan, const Loop *loop, const Instruction *value) {
    return value->block && loop_contains(&plan->loops, loop, value->block);
}

static bool is_invariant(const FunctionPlan *plan, const Loop *loop, const Instruction *value, int depth) {
    if (!is_inside(plan, loop, value))
        return is_tracked(value->type);
    bool is_computed = value->opcode >= OP_ADD && value->opcode <= OP_ELEMENT && depth < DEEPEST_INVARIANT;
    for (uint32_t i = 0; is_computed && i < value->operand_count; i++)
        is_computed = is_invariant(plan, loop, value->operands[i], depth + 1);
    return is_computed;
}

// What the phi becomes, if that is itself plus something that does not change; or NULL.
static const Instruction *next_of(const FunctionPlan *plan, const Loop *loop, const Instruction *phi) {
    if (phi->opcode != OP_PHI || phi->block != loop->header || phi->operand_count != 2)
        return NULL;
    const Instruction *next = phi->operands[!loop_contains(&plan->loops, loop, phi->incoming[0])];
    bool adds = next->opcode == OP_ADD || next->opcode == OP_SUBTRACT || next->opcode == OP_ELEMENT;
    return adds && next->operands[0] == phi && is_invariant(plan, loop, next->operands[1], 0) ? next : NULL;
}

static const Instruction *tested_phi(const FunctionPlan *plan, const Loop *loop, const Instruction *tested) {
    if (next_of(plan, loop, tested))
        return tested;
    return tested->operand_count && next_of(plan, loop, tested->operands[0]) == tested ? tested->operands[0] : NULL;
}

static bool only_counts(const FunctionPlan *plan, const Loop *loop, const Block *block) {
    const BlockPlan *own = &plan->blocks[block->id];
    for (size_t i = 0; i < own->phis.count; i++)
        if (!next_of(plan, loop, own->phis.items[i]))
            return false;
    for (size_t i = 0; i < own->steps.count; i++) {
        const Instruction *step = own->steps.items[i];
        bool stores_unknown = step->opcode == OP_STORE && !plan->matters[step->operands[1]->id];
        if (!stores_unknown && !(OPCODES[step->opcode].flags & OPCODE_PURE))
            return false;
    }
    return true;
}

const Block *find_counting_test(const FunctionPlan *plan, const Loop *loop) {
    const Block *test = NULL;
    for (size_t i = 0; i < loop->blocks.count; i++) {
        const Block *block = loop->blocks.items[i];
        bool tests = block->last->opcode != OP_JUMP;
        if (!loop->is_innermost || !only_counts(plan, loop, block) || (tests && test))
            return NULL;
        test = tests ? block : test;
    }
    const Instruction *comparison = test && test->last->opcode == OP_BRANCH ? test->last->operands[0] : NULL;
    if (!comparison || !(OPCODES[comparison->opcode].flags & OPCODE_COMPARES))
        return NULL;
    const Edge *edges = test->last->exit.edges;
    bool exits =
        loop_contains(&plan->loops, loop, edges[0].target) != loop_contains(&plan->loops, loop, edges[1].target);
    bool compares_counter =
        tested_phi(plan, loop, comparison->operands[0]) && is_invariant(plan, loop, comparison->operands[1], 0);
    return exits && compares_counter ? test : NULL;
}

static Interval invariant_in(const Scene *scene, const Loop *loop, const Instruction *value) {
    if (!is_inside(scene->plan, loop, value))
        return value_in(scene, value);
    Interval left = invariant_in(scene, loop, value->operands[0]);
    Interval right = value->operand_count > 1 ? invariant_in(scene, loop, value->operands[1]) : left;
    return compute_interval(value, &left, &right);
}

// 0 if it is not known.
static Int128 step_of(const Scene *scene, const Loop *loop, const Instruction *phi) {
    const Instruction *next = next_of(scene->plan, loop, phi);
    Interval amount = invariant_in(scene, loop, next->operands[1]);
    if (!is_exact(&amount) || amount.object || !is_exact(&scene->state->values[phi->id]))
        return 0;
    Int128 step = ir_wrap(ir_integer_type(ir_type_size(amount.type), true), amount.low);
    step *= next->opcode == OP_ELEMENT ? next->scale : next->opcode == OP_SUBTRACT ? -1 : 1;
    return step >= INT32_MIN && step <= INT32_MAX ? step : 0;
}

// How often the test will yet stay in the loop, or 0 if that is not known.
static Int128 count_stays(const Scene *scene, const LoopPlan *plan) {
    const Loop *loop = plan->loop;
    const Instruction *branch = plan->counting_test->last, *comparison = branch->operands[0];
    const Instruction *phi = tested_phi(scene->plan, loop, comparison->operands[0]);
    Interval start = value_in(scene, phi), limit = invariant_in(scene, loop, comparison->operands[1]);
    Int128 step = step_of(scene, loop, phi);
    if (!step || !is_exact(&limit) || limit.object != start.object)
        return 0;
    bool stays_if_true = loop_contains(&scene->plan->loops, loop, branch->exit.edges[0].target);
    Opcode stay = stays_if_true ? comparison->opcode : ir_invert_comparison(comparison->opcode);
    Int128 distance = limit.low - start.low - (phi == comparison->operands[0] ? 0 : step);
    bool approaches = stay == OP_NOT_EQUAL || (step > 0 ? stay == OP_LESS || stay == OP_LESS_EQUAL
                                                        : stay == OP_GREATER || stay == OP_GREATER_EQUAL);
    return approaches ? MAXIMUM(distance / step, 0) : 0; // one too few at most
}

static bool can_advance(const Scene *scene, const Loop *loop, const Instruction *phi, Int128 trips) {
    const Interval *value = &scene->state->values[phi->id];
    Interval range = any_interval(value->object ? IR_I32 : phi->type);
    Int128 step = step_of(scene, loop, phi), last = value->low + trips * step;
    return step && last >= range.low && last <= range.high;
}

static void forget_stored_object(const Scene *scene, const Loop *loop, const Instruction *store) {
    const Instruction *base = store->operands[0];
    while (base->opcode == OP_ELEMENT && is_inside(scene->plan, loop, base))
        base = base->operands[0];
    bool is_at_header = !is_inside(scene->plan, loop, base) || next_of(scene->plan, loop, base);
    Interval object = address_of_object(is_at_header ? value_in(scene, base).object : 0);
    memory_forget(scene->space, &scene->state->memory, &object, INT64_MAX);
}

void skip_counting_trips(Executor *executor, Activation *frame, double most_repeats) {
    LoopRun *run = frame->loop;
    const Loop *loop = run->plan->loop;
    const Instructions *phis = &frame->plan->blocks[loop->header->id].phis;
    Scene scene = {&executor->space, frame->plan, frame->first_object, frame->waiting[loop->header->id].first};
    // The last trip is run, which leaves all else as it would be.
    Int128 trips = MINIMUM(count_stays(&scene, run->plan), (Int128)fmin(most_repeats, 1e15)) - 1;
    for (size_t i = 0; i < phis->count && trips >= FEWEST_SKIPPED; i++)
        trips = can_advance(&scene, loop, phis->items[i], trips) ? trips : 0;
    executor->work += 4;
    if (trips < FEWEST_SKIPPED)
        return;
    for (size_t i = 0; i < loop->blocks.count; i++) {
        const BlockPlan *block = &frame->plan->blocks[loop->blocks.items[i]->id];
        for (const Increment *add = block->increments.items; add < END(block->increments); add++)
            state_count(executor, scene.state, add->tally, add->amount * (double)trips);
        for (size_t step = 0; step < block->steps.count && scene.state->memory; step++)
            if (block->steps.items[step]->opcode == OP_STORE)
                forget_stored_object(&scene, loop, block->steps.items[step]);
    }
    for (size_t i = 0; i < phis->count; i++) {
        Interval *value = &scene.state->values[phis->items[i]->id];
        value->low = value->high = value->low + trips * step_of(&scene, loop, phis->items[i]);
    }
    run->repeats = (uint64_t)trips;
    run->has_skipped = true;
}
