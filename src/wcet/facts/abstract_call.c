// Calls in an abstract execution. A callee is run for each call, unless it has been run from the same state before.
#include "abstract_run.h"

#include <math.h>

enum { DEEPEST_RECURSION = 2048, SHARE_OF_ONE_RECURSION = 8, LEAST_WORK_TO_REMEMBER = 100, MOST_REMEMBERED = 1 << 13 };

static void add_effect(Executor *executor, CallEffect *effect, SharedNode *memory, SharedNode *counts,
                       Interval result) {
    if (effect->returns) {
        effect->result = join_intervals(&effect->result, &result, false);
        memory_join(&executor->space, &effect->memory, memory, false);
        join_counts(executor, &effect->counts, counts);
    } else {
        *effect = (CallEffect){true, result, shared_copy(memory), shared_copy(counts)};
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

// The arguments that matter to the callee, and then the place for a struct that it returns.
static void list_arguments(Executor *executor, const FunctionPlan *callee, const Scene *scene,
                           const Instruction *call) {
    const Instructions *parameters = &callee->blocks[0].live;
    executor->arguments.count = 0;
    for (size_t i = 0; i < parameters->count; i++) {
        IrType type = parameters->items[i]->type;
        Interval argument =
            call ? value_in(scene, call->operands[1 + parameters->items[i]->index]) : any_interval(type);
        PUSH(&executor->arena, executor->arguments, argument.type == type ? argument : any_interval(type));
    }
    const Instruction *place = call && call->signature->result.size ? call->operands[call->operand_count - 1] : NULL;
    PUSH(&executor->arena, executor->arguments,
         place && scene->plan->matters[place->id] ? value_in(scene, place) : any_interval(IR_PTR));
}

static void pass_arguments(Executor *executor, Activation *frame, State *state) {
    const FunctionPlan *plan = frame->plan;
    const Instructions *parameters = &plan->blocks[0].live;
    for (size_t i = 0; i < parameters->count; i++) {
        const Instruction *parameter = parameters->items[i];
        uint32_t size = plan->function->signature.parameters[parameter->index].size;
        Interval *own = &state->values[parameter->id];
        *own = size ? address_of_object(frame->first_object + plan->fixed[parameter->id].object)
                    : executor->arguments.items[i];
        if (size)
            memory_copy(&executor->space, &state->memory, own, &executor->arguments.items[i], size);
    }
    frame->result_place = LAST(executor->arguments);
}

// Runs a function on the listed arguments. It takes over the memory and the counts.
static CallEffect run_function(Executor *executor, const FunctionPlan *plan, Activation *caller, SharedNode *memory,
                               SharedNode *counts) {
    FunctionRun *run = run_of(executor, plan);
    State *state = state_create(executor, plan);
    Activation frame = start_frame(executor, plan, caller);
    state->memory = memory;
    state->counts = counts;
    pass_arguments(executor, &frame, state);
    wait_at(executor, &frame, plan->function->blocks.items[0], state);
    run_members(executor, &frame, &plan->members);
    space_pop(&executor->space, frame.returned ? &frame.returned->memory : NULL, frame.first_object);
    CallEffect effect = {0};
    if (frame.returned) {
        add_effect(executor, &effect, frame.returned->memory, frame.returned->counts, frame.result);
        state_free(executor, plan, frame.returned);
    }
    PUSH(&executor->arena, run->free_waiting, frame.waiting);
    run->depth--;
    return effect;
}

CallEffect run_entry(Executor *executor, const FunctionPlan *plan) {
    list_arguments(executor, plan, NULL, NULL);
    return run_function(executor, plan, NULL, NULL, NULL);
}

// What a call did, with counts that start from nothing.
typedef struct Memo {
    CallEffect effect;
    SharedNode *ended;
} Memo;

// The memory is part of the key, so a remembered call keeps it from being freed or changed.
static CallEffect run_or_recall(Executor *executor, const FunctionPlan *plan, Activation *caller, SharedNode *memory,
                                SharedNode *counts) {
    Interval context = {(uintptr_t)memory, (uintptr_t)plan, .stride = (int64_t)LAST(executor->space.objects).layout};
    PUSH(&executor->arena, executor->arguments, context);
    size_t size = executor->arguments.count-- * sizeof context;
    const Memo *known = map_find(&executor->memos, executor->arguments.items, size);
    Memo memo = known ? *known : (Memo){0};
    bool is_kept = known;
    if (!known) {
        Interval key[size / sizeof context];
        for (size_t i = 0; i < size / sizeof context; i++)
            key[i] = executor->arguments.items[i];
        uint64_t work = executor->work, cuts = executor->cuts;
        SharedNode *ended = executor->ended;
        executor->ended = NULL;
        memo.effect = run_function(executor, plan, caller, shared_copy(memory), NULL);
        memo.ended = executor->ended;
        executor->ended = ended;
        for (size_t i = 0; i < plan->own_slacks.count; i++) {
            uint32_t tally = plan->own_slacks.items[i];
            bool is_broken = memo.effect.returns && count_in(executor, memo.effect.counts, tally) < 0;
            note_peak(executor, tally, !is_broken);
            executor->breaks[tally] |= is_broken;
        }
        // Whether a loopbound is contradicted depends on who calls.
        is_kept = executor->work - work > LEAST_WORK_TO_REMEMBER && executor->cuts == cuts &&
                  executor->memos.count < MOST_REMEMBERED;
        if (is_kept)
            *map_place(&executor->arena, &executor->memos, key, size) =
                arena_copy(&executor->arena, &memo, sizeof memo);
    }
    if (known || !is_kept)
        shared_free(&executor->space.pool, memory);
    if (memo.ended)
        end_paths_after(executor, counts, memo.ended);
    sum_counts(executor, &counts, memo.effect.counts);
    if (is_kept) {
        shared_copy(memo.effect.memory);
    } else {
        shared_free(&executor->count_pool, memo.effect.counts);
        shared_free(&executor->count_pool, memo.ended);
    }
    executor->work += 4;
    memo.effect.counts = counts;
    return memo.effect;
}

// A recursion that the input steers would branch without end.
static bool can_enter(Executor *executor, const Symbol *callee, const Instruction *call) {
    const FunctionPlan *plan = executor->task->functions[callee->id];
    if (!plan || plan->loops.has_irreducible_cycle ||
        !ir_signatures_match(call->signature, &plan->function->signature) || has_spent(executor, 2))
        return false;
    FunctionRun *run = run_of(executor, plan);
    bool is_forced = run->depth && executor->paths == run->first_paths && !executor->doubting_loops;
    if (plan->stated_depth && run->depth >= plan->stated_depth->fact.maximum && is_forced)
        fail_at(plan->stated_depth->location,
                "this recursion gets at least %zu calls deep, which contradicts its depth", run->depth + 1);
    bool is_long = executor->work - run->first_work > executor->budget / SHARE_OF_ONE_RECURSION;
    run->is_hopeless |=
        run->depth == DEEPEST_RECURSION || (run->depth && executor->paths > run->first_paths && is_long);
    return !run->is_hopeless;
}

static CallEffect enter(Executor *executor, Activation *frame, const Scene *scene, const Symbol *callee,
                        const Instruction *call) {
    const FunctionPlan *plan = executor->task->functions[callee->id];
    State *state = scene->state;
    list_arguments(executor, plan, scene, call);
    if (!plan->is_worth_remembering)
        return run_function(executor, plan, frame, state->memory, state->counts);
    if (is_hurried(executor)) // so that more calls are alike
        memory_forget_all(&executor->space, &state->memory);
    return run_or_recall(executor, plan, frame, state->memory, state->counts);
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
static CallEffect skip(Executor *executor, const Scene *scene, const Symbol *callee, const Instruction *call) {
    const TaskPlan *task = executor->task;
    Interval result = any_interval(call->type);
    if (callee && !callee->function && !callee->alias_of && callee == ir_direct_callee(call)) {
        count_bytes(executor, scene, call);
        if (task->loaded_sizes || scene->plan->matters[call->id])
            result = execute_library_call(scene, call);
    } else {
        reach_symbols(callee, executor->is_distrusted);
        for (size_t id = 0; !callee && id < task->module->symbols.count; id++)
            if (task->graph.is_address_taken[id])
                reach_symbols(task->module->symbols.items[id], executor->is_distrusted);
        executor->work += callee ? 0 : task->module->symbols.count / 8;
        executor->result.ran_out |= has_spent(executor, 2);
        memory_forget_all(&executor->space, &scene->state->memory);
    }
    return (CallEffect){true, result, scene->state->memory, scene->state->counts};
}

// The linker may put a function from outside the program in the place of a weak one.
static CallEffect enter_or_not(Executor *executor, Activation *frame, const Scene *scene, const Symbol *callee,
                               const Instruction *call) {
    SharedNode *before = shared_copy(scene->state->counts);
    CallEffect effect = enter(executor, frame, scene, callee, call);
    if (effect.returns)
        join_counts(executor, &before, effect.counts);
    shared_free(&executor->count_pool, effect.counts);
    shared_free(&executor->space.pool, effect.memory);
    return (CallEffect){true, any_interval(call->type), .counts = before};
}

// It takes over the state's memory and counts, and the caller's path is the callee's for that time.
static CallEffect call_one(Executor *executor, Activation *frame, const Scene *scene, const Symbol *callee,
                           const Instruction *call) {
    const Symbol *body = callee;
    while (body && body->alias_of && !(body->flags & SYMBOL_INDIRECT))
        body = body->alias_of;
    if (!body || !can_enter(executor, body, call))
        return skip(executor, scene, callee, call);
    if (!ir_definition_is_final(callee))
        return enter_or_not(executor, frame, scene, body, call);
    executor->paths--;
    CallEffect effect = enter(executor, frame, scene, body, call);
    executor->paths++;
    return effect;
}

static const Symbol *symbol_at(const Executor *executor, Interval address) {
    const Module *module = executor->task->module;
    bool is_symbol = address.object && address.object <= module->symbols.count && !address.low && !address.high;
    return is_symbol ? module->symbols.items[address.object - 1] : NULL;
}

static CallEffect call_any(Executor *executor, Activation *frame, const Scene *scene, const Instruction *call) {
    void **place = map_place(&executor->arena, &executor->indirect_callees, &call, sizeof call);
    if (!*place) {
        Symbols found = find_indirect_callees(&executor->arena, &executor->task->graph, call);
        *place = arena_copy(&executor->arena, &found, sizeof found);
    }
    const Symbols *callees = *place;
    if (!callees->count)
        return call_one(executor, frame, scene, NULL, call);
    SharedNode *memory = scene->state->memory, *counts = scene->state->counts;
    CallEffect all = {0};
    executor->paths++; // none of them is certain
    for (size_t i = 0; i < callees->count; i++) {
        scene->state->memory = shared_copy(memory);
        scene->state->counts = shared_copy(counts);
        CallEffect one =
            call_one(executor, frame, scene, symbol_at(executor, symbol_interval(callees->items[i])), call);
        if (one.returns)
            add_effect(executor, &all, one.memory, one.counts, one.result);
        shared_free(&executor->space.pool, one.memory);
        shared_free(&executor->count_pool, one.counts);
    }
    executor->paths--;
    shared_free(&executor->space.pool, memory);
    shared_free(&executor->count_pool, counts);
    return all;
}

bool run_call(Executor *executor, Activation *frame, const Scene *scene, const Instruction *call) {
    const Symbol *callee = symbol_at(executor, value_in(scene, call->operands[0]));
    callee = callee ? callee : ir_direct_callee(call);
    CallEffect effect =
        callee ? call_one(executor, frame, scene, callee, call) : call_any(executor, frame, scene, call);
    scene->state->memory = effect.memory;
    scene->state->counts = effect.counts;
    scene->state->values[call->id] = effect.result.type == call->type ? effect.result : any_interval(call->type);
    return effect.returns;
}
