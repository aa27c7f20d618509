// Drives an abstract execution through the blocks. Blocks run in reverse postorder, so all the paths to a block
// have arrived before it runs.
#include "abstract_run.h"

#include <math.h>

static Scene scene_of(Executor *executor, const Activation *frame, State *state) {
    return (Scene){&executor->space, frame->plan, frame->first_object, state};
}

// ---- Blocks

static void set_phis(Executor *executor, const Scene *scene, const Block *from, const Block *to) {
    const Instructions *phis = &scene->plan->blocks[to->id].phis;
    size_t source = 0;
    while (phis->count && to->predecessors.items[source] != from)
        source++;
    executor->incoming.count = 0;
    for (size_t i = 0; i < phis->count; i++)
        PUSH(&executor->arena, executor->incoming, value_in(scene, phis->items[i]->operands[source]));
    for (size_t i = 0; i < phis->count; i++)
        scene->state->values[phis->items[i]->id] = executor->incoming.items[i];
    executor->work += phis->count / 2;
}

static void take_edge(Executor *executor, Activation *frame, State *state, const Block *from, const Block *to,
                      bool is_doubtful) {
    Scene scene = scene_of(executor, frame, state);
    set_phis(executor, &scene, from, to);
    send_to(executor, frame, state, to, is_doubtful);
}

static void rule_out(Executor *executor, const Activation *frame, const Edge *edge) {
    note_peak(executor, frame->plan->blocks[edge->target->id].side, 1);
}

static void run_branch(Executor *executor, Activation *frame, State *state, const Block *block) {
    const Instruction *condition = block->last->operands[0];
    const Edge *edges = block->last->exit.edges;
    Scene scene = scene_of(executor, frame, state);
    Interval truth = value_in(&scene, condition);
    if (is_exact(&truth)) {
        rule_out(executor, frame, &edges[truth.low != 0]);
        take_edge(executor, frame, state, block, edges[truth.low == 0].target, false);
        return;
    }
    State *sides[] = {state_copy(executor, frame->plan, state, block), state};
    for (int side = 0; side < 2; side++) {
        scene.state = sides[side];
        if (assume_outcome(&scene, block, condition, !side))
            take_edge(executor, frame, sides[side], block, edges[side].target, true);
        else
            state_free(executor, frame->plan, sides[side]);
    }
}

static void run_switch(Executor *executor, Activation *frame, State *state, const Block *block) {
    const Instruction *ending = block->last;
    Scene scene = scene_of(executor, frame, state);
    Interval value = value_in(&scene, ending->operands[0]);
    value = value.object ? any_interval(value.type) : value;
    bool can_take[ending->exit.edge_count];
    for (uint32_t i = 0; i < ending->exit.edge_count; i++)
        can_take[i] = false;
    Int128 covered = 0;
    for (const SwitchCase *one = ending->exit.cases; one < ending->exit.cases + ending->exit.case_count; one++) {
        Int128 overlap = MINIMUM(value.high, one->high) - MAXIMUM(value.low, one->low) + 1;
        can_take[one->edge] |= overlap > 0;
        covered += MAXIMUM(overlap, 0);
    }
    can_take[0] |= covered <= value.high - value.low;
    executor->work += ending->exit.case_count / 4;
    for (uint32_t i = 0; i < ending->exit.edge_count; i++) {
        if (can_take[i])
            take_edge(executor, frame, state_copy(executor, frame->plan, state, block), block,
                      ending->exit.edges[i].target, !is_exact(&value));
        else
            rule_out(executor, frame, &ending->exit.edges[i]);
    }
    state_free(executor, frame->plan, state);
}

static void run_return(Executor *executor, Activation *frame, State *state, const Instruction *ending) {
    Scene scene = scene_of(executor, frame, state);
    const Passing *passing = &frame->plan->function->signature.result;
    bool has_value = ending->operand_count && frame->plan->matters[ending->operands[0]->id];
    Interval result = has_value ? value_in(&scene, ending->operands[0]) : (Interval){0};
    if (passing->size) {
        memory_copy(&executor->space, &state->memory, &frame->result_place, &result, passing->size);
        result = (Interval){0};
    }
    if (!frame->returned) {
        frame->returned = state;
        frame->result = result;
        return;
    }
    frame->result = join_intervals(&frame->result, &result, false);
    memory_join(&executor->space, &frame->returned->memory, state->memory, false);
    join_counts(executor, &frame->returned->counts, state->counts);
    state_free(executor, frame->plan, state);
}

static void finish_block(Executor *executor, Activation *frame, State *state, const Block *block, size_t first_step);

// A counter that steps by a comparison's result, as in `i += a < b`, makes two paths as a branch would.
static void fork_on_truth(Executor *executor, Activation *frame, State *state, const Block *block, size_t index) {
    const Instruction *step = frame->plan->blocks[block->id].steps.items[index];
    const Instruction *truth = step->opcode == OP_CONVERT ? step->operands[0] : NULL;
    if (!truth || truth->type != IR_BOOL || !truth->block || !frame->plan->steers[step->id] ||
        is_exact(&state->values[truth->id]) || has_spent(executor, 1))
        return;
    State *other = state_copy(executor, frame->plan, state, block);
    other->values[truth->id] = exact_interval(IR_BOOL, true);
    state->values[truth->id] = exact_interval(IR_BOOL, false);
    if (frame->loop)
        frame->loop->is_in_doubt |= leaves_its_loop(frame->plan, block);
    finish_block(executor, frame, other, block, index);
}

// Returns whether the path gets to the block's ending.
static bool run_steps(Executor *executor, Activation *frame, State *state, const Block *block, size_t first) {
    const BlockPlan *plan = &frame->plan->blocks[block->id];
    Scene scene = scene_of(executor, frame, state);
    executor->work += 2 + plan->steps.count - first;
    for (size_t i = first; i < plan->steps.count; i++) {
        const Instruction *step = plan->steps.items[i];
        if (frame->splits)
            fork_on_truth(executor, frame, state, block, i);
        if (step->opcode != OP_CALL)
            execute_instruction(&scene, step);
        else if (!run_call(executor, frame, &scene, step))
            return false;
    }
    return true;
}

static void finish_block(Executor *executor, Activation *frame, State *state, const Block *block, size_t first_step) {
    Opcode ending = block->last->opcode;
    if (!run_steps(executor, frame, state, block, first_step))
        state_free(executor, frame->plan, state);
    else if (ending == OP_JUMP)
        take_edge(executor, frame, state, block, block->last->exit.edges[0].target, false);
    else if (ending == OP_BRANCH)
        run_branch(executor, frame, state, block);
    else if (ending == OP_SWITCH)
        run_switch(executor, frame, state, block);
    else if (ending == OP_RETURN)
        run_return(executor, frame, state, block->last);
    else
        state_end(executor, frame->plan, state);
}

static void run_block(Executor *executor, Activation *frame, State *state, const Block *block) {
    const BlockPlan *plan = &frame->plan->blocks[block->id];
    if (frame->loop && !note_trip(executor, frame, block)) {
        state_free(executor, frame->plan, state);
        return;
    }
    for (size_t i = 0; i < plan->increments.count; i++)
        state_count(executor, state, plan->increments.items[i].tally, plan->increments.items[i].amount);
    finish_block(executor, frame, state, block, 0);
}

void run_members(Executor *executor, Activation *frame, const Blocks *members) {
    const Loop *own = frame->loop ? frame->loop->plan->loop : NULL;
    executor->work += members->count / 16;
    for (size_t i = 0; i < members->count; i++) {
        const Block *block = members->items[i];
        if (!frame->waiting[block->id].first)
            continue;
        const Loop *loop = frame->plan->loops.of_block[block->id];
        if (loop != own) {
            run_loop(executor, frame, &frame->plan->loop_plans[loop->id]);
            continue;
        }
        for (State *state = take_waiting(executor, frame, block), *next; state; state = next) {
            next = state->next;
            run_block(executor, frame, state, block);
        }
    }
}

// ---- A whole task

static bool is_trusted(const Executor *executor, const CountedEvent *tally) {
    for (size_t i = 0; i < tally->functions.count; i++) {
        uint32_t id = tally->functions.items[i]->symbol->id;
        if (executor->is_distrusted[id] || executor->task->functions[id]->is_exposed)
            return false;
    }
    return true;
}

static void check_restriction(const Executor *executor, size_t id, double slack) {
    const CountedEvent *tally = &executor->task->tallies.items[id];
    const double *peaks = executor->result.counts.peaks;
    const FunctionPlan *home = executor->task->functions[tally->instruction->block->function->symbol->id];
    bool is_never_kept = slack < 0 || (executor->breaks[id] && peaks[id] == 0);
    if (is_never_kept && peaks[home->calls] > 0 && !executor->result.overruled)
        fail_at(tally->location, "every path through this code breaks %s",
                tally->instruction->opcode == OP_FACT ? "its flow restriction" : "the depth of its recursion");
}

static void read_counts(Executor *executor, const CallEffect *effect) {
    const Counts *counts = &executor->result.counts;
    join_counts(executor, &executor->ended, effect->counts);
    for (size_t i = 1; i < executor->task->tallies.count; i++) {
        const CountedEvent *tally = &executor->task->tallies.items[i];
        counts->totals[i] = count_in(executor, executor->ended, i);
        if (!is_trusted(executor, tally))
            counts->totals[i] = counts->peaks[i] = INFINITY;
        else if (tally->kind == TALLY_SLACK && effect->returns)
            check_restriction(executor, i, count_in(executor, effect->counts, i));
    }
}

static CallEffect run_task(Executor *executor, const Symbol *entry) {
    const FunctionPlan *plan = executor->task->functions[entry->id];
    CallEffect effect = plan->loops.has_irreducible_cycle ? (CallEffect){0} : run_entry(executor, plan);
    // Without a single path to the end, there is nothing to count on.
    if (!effect.returns && !executor->ended)
        reach_symbols(entry, executor->is_distrusted);
    return effect;
}

Execution execute_task(const TaskPlan *task, const Symbol *entry, const bool *splits, uint64_t budget) {
    size_t symbols = task->module->symbols.count, tallies = task->tallies.count;
    Executor executor = {.task = task, .splits = splits, .budget = budget};
    executor.result = (Execution){{NEW_ARRAY(task->arena, double, tallies), NEW_ARRAY(task->arena, double, tallies),
                                   NEW_ARRAY(task->arena, double, tallies)},
                                  .blurs = NEW_ARRAY(task->arena, bool, symbols)};
    executor.runs = NEW_ARRAY(&executor.arena, FunctionRun, symbols);
    executor.is_distrusted = NEW_ARRAY(&executor.arena, bool, symbols);
    executor.is_hopeless = NEW_ARRAY(&executor.arena, bool, tallies);
    executor.breaks = NEW_ARRAY(&executor.arena, bool, tallies);
    space_start(&executor.space, &executor.arena, task->module, &executor.work);
    states_start(&executor);
    CallEffect effect = run_task(&executor, entry);
    read_counts(&executor, &effect);
    executor.result.work = executor.work;
    arena_free(&executor.arena);
    return executor.result;
}
