// Runs a loop trip by trip. When that stops paying, one trip from a state that covers all later ones stands for the
// rest.
#include "abstract_run.h"

#include <math.h>

enum { MOST_DOUBTS = 1024, MOST_WIDENINGS = 4, SHARE_OF_DOUBTS = 32, SHARE_BEFORE_HURRY = 8 };

// Every input that gets to the end of the task comes this way.
static bool is_certain(const Executor *executor, const Activation *frame) {
    for (; frame; frame = frame->caller)
        for (const LoopRun *run = frame->loop; run; run = run->outer)
            if (run->is_summarized)
                return false;
    return executor->paths == 1;
}

// Whatever gets to the loop makes this trip, and no loop or recursion around it may have been run for too long.
static bool is_forced(const Executor *executor, const Activation *frame) {
    for (; frame; frame = frame->caller) {
        if (frame->splits || run_of(executor, frame->plan)->depth > 1)
            return false;
        for (const LoopRun *run = frame->loop; run; run = run->outer)
            if (run->has_exited || run->is_summarized)
                return false;
    }
    return true;
}

bool note_trip(Executor *executor, Activation *frame, const Block *block) {
    LoopRun *run = frame->loop;
    const Instruction *stated = run->plan->stated;
    if (stated && block == stated->block && !run->is_summarized) {
        run->stated_trips = run->repeats + 1;
        if (run->stated_trips > stated->fact.maximum) {
            if (is_certain(executor, frame))
                fail_at(stated->location,
                        "the body of this loop runs at least %lu times, which contradicts its loopbound",
                        run->stated_trips);
            executor->cuts += !run->has_exited;
            // A maximum of 0 says that nothing gets here.
            if (stated->fact.maximum && is_forced(executor, frame)) {
                executor->result.overruled = run->plan;
                executor->budget = 0;
            }
            return false;
        }
    }
    if (block == run->plan->body)
        run->trips = run->repeats + 1;
    return true;
}

void send_to(Executor *executor, Activation *frame, State *state, const Block *target, bool is_doubtful) {
    const Loops *loops = &frame->plan->loops;
    for (LoopRun *run = frame->loop; run && !loop_contains(loops, run->plan->loop, target); run = run->outer) {
        run->has_exited = true;
        run->is_in_doubt |= is_doubtful;
        if (run->is_summarized) {
            state->place = target;
            state->next = run->exits;
            run->exits = state;
            return;
        }
    }
    wait_at(executor, frame, target, state);
}

// Loops that the input may end give little for their trips, so all of them together get only a share of the budget.
static bool has_doubted_for(const Executor *executor, uint64_t share) {
    uint64_t work = executor->doubtful_work + (executor->doubting_loops ? executor->work - executor->doubt_start : 0);
    return work > executor->budget / share;
}

bool is_hurried(const Executor *executor) {
    return has_spent(executor, 1) || (executor->doubting_loops && has_doubted_for(executor, SHARE_BEFORE_HURRY));
}

static void start_doubting(Executor *executor, LoopRun *run) {
    if (!run->doubts++ && !executor->doubting_loops++)
        executor->doubt_start = executor->work;
}

static void stop_doubting(Executor *executor, const LoopRun *run) {
    if (run->doubts && !--executor->doubting_loops)
        executor->doubtful_work += executor->work - executor->doubt_start;
}

static double most_repeats(const LoopPlan *plan) {
    return fmin(plan->known_repeats, plan->stated ? (double)plan->stated->fact.maximum : INFINITY);
}

// Whether a trip has changed nothing that we know. It looks only now and then.
static bool has_stalled(const Executor *executor, const Activation *frame, LoopRun *run) {
    uint64_t earlier = run->repeats - 1, hash = executor->space.writes;
    bool remembers = !(run->repeats & earlier), compares = run->repeats && !(earlier & (earlier - 1));
    const Block *header = run->plan->loop->header;
    for (const State *state = frame->waiting[header->id].first; state && (remembers || compares); state = state->next)
        hash += hash_values(state, &frame->plan->blocks[header->id].live, true);
    bool is_same = compares && hash == run->last_hash;
    run->last_hash = hash;
    return is_same;
}

// A counter can also lose its exact value with no join, by stepping by a comparison's result.
static void note_blur(Executor *executor, const Activation *frame, LoopRun *run) {
    const Block *header = run->plan->loop->header;
    const Instructions *keys = &frame->plan->blocks[header->id].keys;
    uint64_t exact_keys = 0;
    for (size_t i = 0; i < MINIMUM(keys->count, 64) && run->repeats < 2; i++)
        exact_keys |= (uint64_t)is_exact(&frame->waiting[header->id].first->values[keys->items[i]->id]) << i;
    executor->result.blurs[header->function->symbol->id] |= run->repeats == 1 && run->exact_keys & ~exact_keys;
    run->exact_keys = exact_keys;
}

static bool is_worth_running(Executor *executor, const Activation *frame, LoopRun *run) {
    const LoopPlan *plan = run->plan;
    note_blur(executor, frame, run);
    if (has_stalled(executor, frame, run))
        return false;
    if (isfinite(most_repeats(plan))) {
        bool is_long = plan->is_long_and_plain && !run->repeats;
        bool is_doubtful = run->doubts > MOST_DOUBTS || (run->doubts && has_doubted_for(executor, SHARE_OF_DOUBTS));
        // A loop whose trips were skipped has only its last one left.
        bool is_too_costly = is_doubtful || (is_hurried(executor) && !run->has_skipped);
        executor->result.ran_out |= is_too_costly;
        return !is_long && !is_too_costly;
    }
    bool *is_hopeless = &executor->is_hopeless[plan->trips];
    *is_hopeless |= run->doubts > MOST_DOUBTS ||
                    (run->doubts && executor->work - run->first_work > executor->budget / SHARE_BEFORE_HURRY);
    executor->result.ran_out |= !run->doubts && has_spent(executor, 1.5);
    return !(run->doubts && *is_hopeless) && !has_spent(executor, 1.5);
}

static void forget_what_changes(Executor *executor, const BlockPlan *header, State *state) {
    for (size_t i = 0; i < header->phis.count; i++)
        state->values[header->phis.items[i]->id] = any_interval(header->phis.items[i]->type);
    memory_forget_all(&executor->space, &state->memory);
}

static void drop_exits(Executor *executor, const Activation *frame) {
    for (State *state = frame->loop->exits, *next; state; state = next) {
        next = state->next;
        state_free(executor, frame->plan, state);
    }
    frame->loop->exits = NULL;
}

// Widens the state until no trip leads out of it. Returns whether it can repeat, with the costliest trip's counts.
static bool find_invariant(Executor *executor, Activation *frame, State *invariant, SharedNode **trip) {
    const LoopPlan *plan = frame->loop->plan;
    const Block *header = plan->loop->header;
    const BlockPlan *top = &frame->plan->blocks[header->id];
    for (int widenings = 0;; widenings++) {
        if (widenings >= MOST_WIDENINGS || has_spent(executor, 1.5))
            forget_what_changes(executor, top, invariant);
        drop_exits(executor, frame);
        wait_at(executor, frame, header, state_copy(executor, frame->plan, invariant, header));
        run_members(executor, frame, &plan->members);
        State *next = take_joined(executor, frame, header);
        if (!next)
            return widenings > 0;
        bool has_changed = join_knowledge(executor, &top->live, invariant, next, true);
        join_counts(executor, trip, next->counts);
        state_free(executor, frame->plan, next);
        if (!has_changed)
            return true;
    }
}

// The trip counts from nothing, so what leaves it gets the counts of all that went before. Returns the most trips.
static double summarize(Executor *executor, Activation *frame) {
    LoopRun *run = frame->loop;
    double most = most_repeats(run->plan);
    State *invariant = take_joined(executor, frame, run->plan->loop->header);
    SharedNode *counts = invariant->counts, *ended = executor->ended, *trip = NULL;
    invariant->counts = executor->ended = NULL;
    run->is_summarized = true;
    start_doubting(executor, run);
    bool repeats = find_invariant(executor, frame, invariant, &trip);
    add_counts(executor, &counts, trip, most - (double)run->repeats);
    SharedNode *ended_inside = executor->ended;
    executor->ended = ended;
    end_paths_after(executor, counts, ended_inside); // also a path that stays for ever
    frame->loop = run->outer;
    for (State *state = run->exits, *next; state; state = next) {
        next = state->next;
        sum_counts(executor, &state->counts, counts);
        send_to(executor, frame, state, state->place, true);
    }
    shared_free(&executor->count_pool, ended_inside);
    shared_free(&executor->count_pool, trip);
    invariant->counts = counts;
    state_free(executor, frame->plan, invariant);
    return repeats ? most + 1 : (double)run->trips;
}

void run_loop(Executor *executor, Activation *frame, const LoopPlan *plan) {
    const Block *header = plan->loop->header;
    const Waiting *waiting = &frame->waiting[header->id];
    bool checks_minimum = plan->stated && plan->stated->fact.minimum && is_certain(executor, frame);
    LoopRun run = {plan, frame->loop, .first_work = executor->work};
    frame->loop = &run;
    for (State *state = waiting->first; state; state = state->next)
        state_count(executor, state, plan->entries, 1);
    if (plan->counting_test && waiting->count == 1 && !frame->splits)
        skip_counting_trips(executor, frame, most_repeats(plan));
    for (; waiting->first && (double)run.repeats <= plan->known_repeats && is_worth_running(executor, frame, &run);
         run.repeats++) {
        run_members(executor, frame, &plan->members);
        if (run.is_in_doubt)
            start_doubting(executor, &run);
        run.is_in_doubt = false;
    }
    if (waiting->first && (double)run.repeats > plan->known_repeats)
        state_free(executor, frame->plan, take_joined(executor, frame, header));
    double trips = waiting->first ? summarize(executor, frame) : (double)run.trips;
    note_peak(executor, plan->trips, trips);
    stop_doubting(executor, &run);
    frame->loop = run.outer;
    if (checks_minimum && !run.is_summarized && run.has_exited && run.stated_trips < plan->stated->fact.minimum)
        fail_at(plan->stated->location, "the body of this loop runs at most %lu times, which contradicts its loopbound",
                run.stated_trips);
}
