// Drives an abstract execution through blocks and calls. Blocks run in reverse postorder, so all the paths to a block
// have arrived before it runs.
#include "abstract_run.h"

#include <math.h>

enum { DEEPEST_RECURSION = 2048, SHARE_OF_ONE_RECURSION = 8 };

static Scene scene_of(Executor *executor, const Activation *frame, State *state) {
    return (Scene){&executor->space, frame->plan, frame->first_object, state};
}

static void note_peak(Executor *executor, uint32_t tally, double value) {
    double *peak = &executor->result.counts.peaks[tally];
    *peak = MAXIMUM(*peak, value);
}

// ---- Calls

// What a call leaves, on all of its paths that return.
typedef struct CallEffect {
    bool returns;
    Interval result;
    SharedNode *memory, *counts;
} CallEffect;

static void add_outcome(Executor *executor, CallEffect *outcome, const State *state, Interval result) {
    if (outcome->returns) {
        outcome->result = join_intervals(&outcome->result, &result, false);
        memory_join(&executor->space, &outcome->memory, state->memory, false);
        join_counts(executor, &outcome->counts, state->counts);
    } else {
        *outcome = (CallEffect){true, result, shared_copy(state->memory), shared_copy(state->counts)};
    }
}

static Activation start_frame(Executor *executor, const FunctionPlan *plan, Activation *caller) {
    FunctionRun *run = run_of(executor, plan);
    Activation frame = {plan, caller, .first_object = executor->space.objects.count,
                        .result_place = any_interval(IR_PTR)};
    frame.splits = executor->splits && executor->splits[plan->function->symbol->id];
    frame.waiting = run->free_waiting.count ? POP(run->free_waiting)
                                            : NEW_ARRAY(&executor->arena, Waiting, plan->function->blocks.count);
    for (size_t i = 0; i < plan->objects.count; i++) {
        const Instruction *object = plan->objects.items[i];
        space_push(&executor->space, object->opcode == OP_SLOT
                                         ? object->slot.size
                                         : plan->function->signature.parameters[object->index].size);
    }
    if (!run->depth++) {
        run->first_work = executor->work;
        run->first_paths = executor->paths;
    }
    note_peak(executor, plan->calls, (double)run->depth);
    executor->work += 4 + plan->objects.count;
    return frame;
}

// Without a call, as for the task itself, the arguments are unknown.
static void pass_arguments(Executor *executor, Activation *frame, State *state, const Scene *caller,
                           const Instruction *call) {
    const FunctionPlan *plan = frame->plan;
    const Instructions *parameters = &plan->blocks[0].live;
    for (size_t i = 0; i < parameters->count; i++) {
        const Instruction *parameter = parameters->items[i];
        Interval argument =
            call ? value_in(caller, call->operands[1 + parameter->index]) : any_interval(parameter->type);
        uint32_t size = plan->function->signature.parameters[parameter->index].size;
        Interval *own = &state->values[parameter->id];
        *own = size ? address_of_object(frame->first_object + plan->fixed[parameter->id].object)
               : argument.type == parameter->type ? argument
                                                  : any_interval(parameter->type);
        if (size)
            memory_copy(&executor->space, &state->memory, own, &argument, size);
    }
    if (call && call->signature->result.size)
        frame->result_place = value_in(caller, call->operands[call->operand_count - 1]);
}

static void finish_frame(Executor *executor, Activation *frame, CallEffect *outcome) {
    FunctionRun *run = run_of(executor, frame->plan);
    space_pop(&executor->space, frame->returned ? &frame->returned->memory : NULL, frame->first_object);
    if (frame->returned) {
        add_outcome(executor, outcome, frame->returned, frame->result);
        state_free(executor, frame->plan, frame->returned);
    }
    PUSH(&executor->arena, run->free_waiting, frame->waiting);
    run->depth--;
}

// A recursion that the input steers would branch without end.
static bool can_enter(Executor *executor, const Symbol *callee, const Instruction *call) {
    const FunctionPlan *plan = executor->task->functions[callee->id];
    if (!plan || !ir_definition_is_final(callee) || plan->loops.has_irreducible_cycle ||
        !ir_signatures_match(call->signature, &plan->function->signature) || executor->work / 2 > executor->budget)
        return false;
    FunctionRun *run = run_of(executor, plan);
    bool is_long = executor->work - run->first_work > executor->budget / SHARE_OF_ONE_RECURSION;
    run->is_hopeless |=
        run->depth == DEEPEST_RECURSION || (run->depth && executor->paths > run->first_paths && is_long);
    return !run->is_hopeless;
}

static void count_bytes(Executor *executor, const Scene *scene, const Instruction *call) {
    uint32_t tally = scene->plan->byte_tallies[call->id];
    if (!tally)
        return;
    Interval size = value_in(scene, size_argument(call));
    bool is_number = !size.object && size.low >= 0;
    double most = is_number ? (double)size.high : INFINITY, *reached = &executor->result.counts.least_peaks[tally];
    state_count(executor, scene->state, tally, most);
    note_peak(executor, tally, most);
    *reached = fmax(*reached, is_number ? (double)size.low : 0);
}

// `callee` is NULL if it may be any function whose address is taken.
static void skip_call(Executor *executor, const Scene *scene, const Symbol *callee, const Instruction *call,
                      CallEffect *outcome) {
    Interval result = any_interval(call->type);
    if (callee && !callee->function && !callee->alias_of && callee == ir_direct_callee(call)) {
        count_bytes(executor, scene, call);
        result = execute_library_call(scene, call);
    } else {
        reach_symbols(callee, executor->is_distrusted);
        for (size_t id = 0; !callee && id < executor->task->module->symbols.count; id++)
            if (executor->task->graph.is_address_taken[id])
                reach_symbols(executor->task->module->symbols.items[id], executor->is_distrusted);
        executor->work += callee ? 0 : executor->task->module->symbols.count / 8;
        memory_forget_all(&executor->space, &scene->state->memory);
    }
    add_outcome(executor, outcome, scene->state, result);
}

// The last of a call's callees takes over the state's memory and counts, so that it need not copy them to write.
static void call_one(Executor *executor, Activation *frame, const Scene *scene, const Symbol *callee,
                     const Instruction *call, bool is_last, CallEffect *outcome) {
    State *state = scene->state;
    SharedNode *memory = is_last ? NULL : shared_copy(state->memory),
               *counts = is_last ? NULL : shared_copy(state->counts);
    if (callee && can_enter(executor, callee, call)) {
        executor->paths -= is_last;
        State *inner = state_create(executor, executor->task->functions[callee->id]);
        Activation own = start_frame(executor, executor->task->functions[callee->id], frame);
        inner->memory = state->memory;
        inner->counts = state->counts;
        pass_arguments(executor, &own, inner, scene, call);
        wait_at(executor, &own, own.plan->function->blocks.items[0], inner);
        run_members(executor, &own, &own.plan->members);
        finish_frame(executor, &own, outcome);
        executor->paths += is_last;
    } else {
        skip_call(executor, scene, callee, call, outcome);
        shared_free(&executor->space.pool, state->memory);
        shared_free(&executor->count_pool, state->counts);
    }
    state->memory = memory;
    state->counts = counts;
}

static const Symbol *symbol_at(const Executor *executor, Interval address) {
    const Module *module = executor->task->module;
    bool is_symbol = address.object && address.object <= module->symbols.count && !address.low && !address.high;
    return is_symbol ? module->symbols.items[address.object - 1] : NULL;
}

static const Symbols *possible_callees(Executor *executor, const Instruction *call) {
    void **place = map_place(&executor->arena, &executor->indirect_callees, &call, sizeof call);
    if (!*place) {
        Symbols callees = find_indirect_callees(&executor->arena, &executor->task->graph, call);
        *place = arena_copy(&executor->arena, &callees, sizeof callees);
    }
    return *place;
}

// Returns whether the call may come back.
static bool run_call(Executor *executor, Activation *frame, const Scene *scene, const Instruction *call) {
    const Symbol *known = symbol_at(executor, value_in(scene, call->operands[0]));
    known = known ? known : ir_direct_callee(call);
    const Symbols *callees = known ? &(Symbols){0} : possible_callees(executor, call);
    CallEffect outcome = {0};
    if (!callees->count)
        call_one(executor, frame, scene, known, call, true, &outcome);
    executor->paths += callees->count > 1; // none of several is certain
    for (size_t i = 0; i < callees->count; i++)
        call_one(executor, frame, scene, symbol_at(executor, symbol_interval(callees->items[i])), call,
                 i + 1 == callees->count, &outcome);
    executor->paths -= callees->count > 1;
    scene->state->memory = outcome.memory;
    scene->state->counts = outcome.counts;
    scene->state->values[call->id] = outcome.result.type == call->type ? outcome.result : any_interval(call->type);
    return outcome.returns;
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
    if (!note_exits(frame, to, is_doubtful)) {
        state_free(executor, frame->plan, state);
        return;
    }
    set_phis(executor, &scene, from, to);
    wait_at(executor, frame, to, state);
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
    bool has_value = ending->operand_count && is_tracked(ending->operands[0]->type);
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

// Returns whether the path gets to the block's ending.
static bool run_steps(Executor *executor, Activation *frame, State *state, const Block *block) {
    const BlockPlan *plan = &frame->plan->blocks[block->id];
    Scene scene = scene_of(executor, frame, state);
    if (frame->loop && !note_trip(executor, frame, block))
        return false;
    for (size_t i = 0; i < plan->increments.count; i++)
        state_count(executor, state, plan->increments.items[i].tally, plan->increments.items[i].amount);
    executor->work += 2 + plan->steps.count;
    for (size_t i = 0; i < plan->steps.count; i++) {
        const Instruction *step = plan->steps.items[i];
        if (step->opcode != OP_CALL)
            execute_instruction(&scene, step);
        else if (!run_call(executor, frame, &scene, step))
            return false;
    }
    return true;
}

static void run_block(Executor *executor, Activation *frame, State *state, const Block *block) {
    Opcode ending = block->last->opcode;
    if (!run_steps(executor, frame, state, block))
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

static void check_restriction(const Executor *executor, const CountedEvent *tally, double slack) {
    const FunctionPlan *home = executor->task->functions[tally->instruction->block->function->symbol->id];
    if (slack < 0 && executor->result.counts.peaks[home->calls] > 0 && !executor->result.overruled)
        fail_at(tally->location, "every path through the task breaks %s",
                tally->instruction->opcode == OP_FACT ? "this flow restriction" : "the depth of this recursion");
}

static void read_counts(Executor *executor, const CallEffect *outcome) {
    const Counts *counts = &executor->result.counts;
    join_counts(executor, &executor->ended, outcome->counts);
    for (size_t i = 1; i < executor->task->tallies.count; i++) {
        const CountedEvent *tally = &executor->task->tallies.items[i];
        counts->totals[i] = count_in(executor, executor->ended, i);
        if (!is_trusted(executor, tally))
            counts->totals[i] = counts->peaks[i] = INFINITY;
        else if (tally->kind == TALLY_SLACK && outcome->returns)
            check_restriction(executor, tally, count_in(executor, outcome->counts, i));
    }
}

static CallEffect run_task(Executor *executor, const Symbol *entry) {
    const FunctionPlan *plan = executor->task->functions[entry->id];
    CallEffect outcome = {0};
    if (plan->loops.has_irreducible_cycle) {
        reach_symbols(entry, executor->is_distrusted);
        return outcome;
    }
    State *state = state_create(executor, plan);
    Activation frame = start_frame(executor, plan, NULL);
    pass_arguments(executor, &frame, state, NULL, NULL);
    wait_at(executor, &frame, plan->function->blocks.items[0], state);
    run_members(executor, &frame, &plan->members);
    finish_frame(executor, &frame, &outcome);
    // The stated bounds leave no way to the end, so they say nothing that can be counted.
    if (!outcome.returns && !executor->ended)
        reach_symbols(entry, executor->is_distrusted);
    return outcome;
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
    space_start(&executor.space, &executor.arena, task->module, &executor.work);
    states_start(&executor);
    CallEffect outcome = run_task(&executor, entry);
    read_counts(&executor, &outcome);
    arena_free(&executor.arena);
    return executor.result;
}
