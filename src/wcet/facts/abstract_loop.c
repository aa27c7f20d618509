// Runs a loop trip by trip. When that stops paying, one trip from a state that covers all later ones stands for the
// rest.
#include "abstract_run.h"

#include <math.h>

enum { MOST_DOUBTS = 1024, MOST_WIDENINGS = 4, SHARE_OF_ONE_LOOP = 16 };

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

bool note_exits(Activation *frame, const Block *target, bool is_doubtful) {
    const Loops *loops = &frame->plan->loops;
    for (LoopRun *run = frame->loop; run && !loop_contains(loops, run->plan->loop, target); run = run->outer) {
        run->has_exited = true;
        run->is_in_doubt |= is_doubtful;
        if (run->is_confined)
            return false;
    }
    return true;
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

static bool is_worth_running(Executor *executor, const Activation *frame, LoopRun *run) {
    if (is_exhausted(executor) || run->plan->is_long_and_plain || has_stalled(executor, frame, run))
        return false;
    if (!run->doubts)
        return true;
    bool *is_hopeless = &executor->is_hopeless[run->plan->trips];
    *is_hopeless |=
        run->doubts > MOST_DOUBTS || executor->work - run->first_work > executor->budget / SHARE_OF_ONE_LOOP;
    return !*is_hopeless;
}

static void forget_what_changes(Executor *executor, const BlockPlan *header, State *state) {
    for (size_t i = 0; i < header->phis.count; i++)
        state->values[header->phis.items[i]->id] = any_interval(header->phis.items[i]->type);
    memory_forget_all(&executor->space, &state->memory);
}

// Widens the state until no trip leads out of it. Returns the counts of the costliest such trip.
static SharedNode *find_invariant(Executor *executor, Activation *frame, State *invariant) {
    const LoopPlan *plan = frame->loop->plan;
    const Block *header = plan->loop->header;
    const BlockPlan *top = &frame->plan->blocks[header->id];
    SharedNode *trip = NULL;
    frame->loop->is_confined = true;
    bool has_changed = true;
    for (int widenings = 0; has_changed; widenings++) {
        if (widenings >= MOST_WIDENINGS || executor->work / 2 > executor->budget)
            forget_what_changes(executor, top, invariant);
        wait_at(executor, frame, header, state_copy(executor, frame->plan, invariant, header));
        run_members(executor, frame, &plan->members);
        State *next = take_joined(executor, frame, header);
        has_changed = next && join_knowledge(executor, &top->live, invariant, next, true);
        if (next) {
            join_counts(executor, &trip, next->counts);
            state_free(executor, frame->plan, next);
        }
    }
    frame->loop->is_confined = false;
    return trip;
}

// Returns the most trips of this entry.
static double summarize(Executor *executor, Activation *frame) {
    LoopRun *run = frame->loop;
    const Block *header = run->plan->loop->header;
    double most = most_repeats(run->plan);
    State *state = take_joined(executor, frame, header);
    SharedNode *counts = state->counts;
    state->counts = NULL;
    run->is_summarized = true;
    SharedNode *trip = find_invariant(executor, frame, state);
    add_counts(executor, &counts, trip, most - (double)run->repeats);
    shared_free(&executor->count_pool, trip);
    state->counts = counts;
    wait_at(executor, frame, header, state);
    run_members(executor, frame, &run->plan->members);
    State *endless = take_joined(executor, frame, header);
    if (!endless)
        return (double)run->trips;
    state_end(executor, frame->plan, endless);
    executor->result.leaves_loop_unbounded |= isinf(most);
    return most + 1;
}

void run_loop(Executor *executor, Activation *frame, const LoopPlan *plan) {
    const Block *header = plan->loop->header;
    const Waiting *waiting = &frame->waiting[header->id];
    bool checks_minimum = plan->stated && plan->stated->fact.minimum && is_certain(executor, frame);
    LoopRun run = {plan, frame->loop, .first_work = executor->work};
    frame->loop = &run;
    for (State *state = waiting->first; state; state = state->next)
        state_count(executor, state, plan->entries, 1);
    for (; waiting->first && (double)run.repeats <= plan->known_repeats && is_worth_running(executor, frame, &run);
         run.repeats++) {
        run_members(executor, frame, &plan->members);
        run.doubts += run.is_in_doubt;
        run.is_in_doubt = false;
    }
    if (waiting->first && (double)run.repeats > plan->known_repeats)
        state_free(executor, frame->plan, take_joined(executor, frame, header));
    double trips = waiting->first ? summarize(executor, frame) : (double)run.trips;
    double *peak = &executor->result.counts.peaks[plan->trips];
    *peak = fmax(*peak, trips);
    frame->loop = run.outer;
    if (checks_minimum && !run.is_summarized && run.has_exited && run.stated_trips < plan->stated->fact.minimum)
        fail_at(plan->stated->location, "the body of this loop runs at most %lu times, which contradicts its loopbound",
                run.stated_trips);
}
