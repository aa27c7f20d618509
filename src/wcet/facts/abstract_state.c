// The states of an abstract execution: copying, joining and counting, and waiting at a block for the other paths.
#include "abstract_run.h"

#include <math.h>
#include <string.h>

enum { COUNTS_PER_LEAF = 16, MOST_SEPARATE_STATES = 4096, MOST_BYTES = 1 << 28 };

void states_start(Executor *executor) {
    size_t leaves = executor->task->tallies.count / COUNTS_PER_LEAF + 1;
    executor->count_pool = (SharedPool){&executor->arena, COUNTS_PER_LEAF * sizeof(double), shared_levels(leaves),
                                        .work = &executor->work};
    executor->buckets = NEW_ARRAY(&executor->arena, State *, BUCKET_COUNT);
}

State *state_create(Executor *executor, const FunctionPlan *plan) {
    FunctionRun *run = run_of(executor, plan);
    State *state = run->free_states;
    if (state) {
        run->free_states = state->next;
    } else {
        state = NEW(&executor->arena, State);
        state->values = NEW_ARRAY(&executor->arena, Interval, plan->value_count);
        executor->work += plan->value_count;
        if (executor->arena.total > MOST_BYTES)
            executor->budget = MINIMUM(executor->budget, executor->work / 2);
    }
    *state = (State){.values = state->values};
    executor->paths++;
    return state;
}

void state_free(Executor *executor, const FunctionPlan *plan, State *state) {
    FunctionRun *run = run_of(executor, plan);
    shared_free(&executor->space.pool, state->memory);
    shared_free(&executor->count_pool, state->counts);
    state->next = run->free_states;
    run->free_states = state;
    executor->paths--;
}

static void copy_values(Executor *executor, State *to, const State *from, const Instructions *values) {
    for (size_t i = 0; i < values->count; i++)
        to->values[values->items[i]->id] = from->values[values->items[i]->id];
    executor->work += values->count / 4;
}

State *state_copy(Executor *executor, const FunctionPlan *plan, const State *state, const Block *block) {
    State *copy = state_create(executor, plan);
    copy->memory = shared_copy(state->memory);
    copy->counts = shared_copy(state->counts);
    copy_values(executor, copy, state, &plan->blocks[block->id].live);
    copy_values(executor, copy, state, &plan->blocks[block->id].steps);
    return copy;
}

void state_count(Executor *executor, State *state, uint32_t tally, double amount) {
    double *leaf = shared_write(&executor->count_pool, &state->counts, tally / COUNTS_PER_LEAF);
    leaf[tally % COUNTS_PER_LEAF] += amount;
}

double count_in(const Executor *executor, const SharedNode *counts, size_t tally) {
    const double *leaf = shared_read(&executor->count_pool, counts, tally / COUNTS_PER_LEAF);
    return leaf ? leaf[tally % COUNTS_PER_LEAF] : 0;
}

static void take_most(void *result, const void *left, const void *right, double unused) {
    const double *old = left, *other = right;
    (void)unused;
    for (size_t i = 0; i < COUNTS_PER_LEAF; i++)
        ((double *)result)[i] = MAXIMUM(old[i], other[i]);
}

static void add_at_most(void *result, const void *left, const void *right, double times) {
    const double *old = left, *trip = right;
    for (size_t i = 0; i < COUNTS_PER_LEAF; i++)
        ((double *)result)[i] = old[i] + (trip[i] > 0 && times > 0 ? trip[i] * times : 0);
}

static void add_exactly(void *result, const void *left, const void *right, double unused) {
    const double *old = left, *more = right;
    (void)unused;
    for (size_t i = 0; i < COUNTS_PER_LEAF; i++)
        ((double *)result)[i] = old[i] + more[i];
}

void sum_counts(Executor *executor, SharedNode **counts, const SharedNode *more) {
    shared_add(&executor->count_pool, counts, more, add_exactly, 0);
}

void end_paths_after(Executor *executor, SharedNode *counts, const SharedNode *more) {
    SharedNode *sum = shared_copy(counts);
    sum_counts(executor, &sum, more);
    join_counts(executor, &executor->ended, sum);
    shared_free(&executor->count_pool, sum);
}

void join_counts(Executor *executor, SharedNode **counts, const SharedNode *other) {
    shared_join(&executor->count_pool, counts, other, take_most, 0);
}

void add_counts(Executor *executor, SharedNode **counts, const SharedNode *trip, double times) {
    shared_add(&executor->count_pool, counts, trip, add_at_most, times);
}

bool join_knowledge(Executor *executor, const Instructions *live, State *state, const State *other, bool widens) {
    bool has_changed = memory_join(&executor->space, &state->memory, other->memory, widens);
    for (size_t i = 0; i < live->count; i++) {
        Interval *own = &state->values[live->items[i]->id];
        const Interval *theirs = &other->values[live->items[i]->id];
        if (!memcmp(own, theirs, sizeof *own))
            continue;
        Interval joined = join_intervals(own, theirs, widens);
        has_changed |= memcmp(own, &joined, sizeof joined) != 0;
        *own = joined;
    }
    executor->work += live->count / 2;
    return has_changed;
}

// Without `takes_ranges`, all values that are not exact count as the same.
uint64_t hash_values(const State *state, const Instructions *values, bool takes_ranges) {
    uint64_t hash = 1;
    for (size_t i = 0; i < values->count; i++) {
        const Interval *value = &state->values[values->items[i]->id];
        bool counts = takes_ranges || is_exact(value);
        hash = counts ? mix_hash(mix_hash(hash, (uint64_t)value->low + value->object), (uint64_t)value->high)
                      : mix_hash(hash, 1);
    }
    return hash;
}

static bool blurs_key(const Instructions *keys, const State *state, const State *other) {
    for (size_t i = 0; i < keys->count; i++) {
        const Interval *own = &state->values[keys->items[i]->id], *theirs = &other->values[keys->items[i]->id];
        if (is_exact(own) && is_exact(theirs) && own->low != theirs->low)
            return true;
    }
    return false;
}

static void absorb(Executor *executor, const Activation *frame, const Block *block, State *state, State *other) {
    const BlockPlan *plan = &frame->plan->blocks[block->id];
    bool *blurs = &executor->result.blurs[frame->plan->function->symbol->id];
    *blurs = *blurs || (frame->loop && blurs_key(&plan->keys, state, other));
    join_knowledge(executor, &plan->live, state, other, false);
    join_counts(executor, &state->counts, other->counts);
    state_free(executor, frame->plan, other);
}

// Two sets of keys with one hash are joined, which only loses precision.
static State *find_twin(Executor *executor, const Waiting *waiting, const State *state) {
    State *twin = executor->buckets[state->hash % BUCKET_COUNT];
    while (twin && !(twin->hash == state->hash && twin->place == waiting))
        twin = twin->next_in_bucket;
    return twin;
}

void wait_at(Executor *executor, Activation *frame, const Block *block, State *state) {
    Waiting *waiting = &frame->waiting[block->id];
    State *twin = waiting->first;
    bool stays_apart = frame->splits && waiting->count < MOST_SEPARATE_STATES && !has_spent(executor, 1);
    if (stays_apart) {
        state->hash = hash_values(state, &frame->plan->blocks[block->id].keys, false);
        twin = find_twin(executor, waiting, state);
        executor->work++;
    }
    if (twin) {
        absorb(executor, frame, block, twin, state);
        return;
    }
    state->place = stays_apart ? waiting : NULL;
    if (stays_apart) {
        state->next_in_bucket = executor->buckets[state->hash % BUCKET_COUNT];
        executor->buckets[state->hash % BUCKET_COUNT] = state;
    }
    state->next = waiting->first;
    *waiting = (Waiting){state, waiting->count + 1};
}

State *take_waiting(Executor *executor, Activation *frame, const Block *block) {
    State *first = frame->waiting[block->id].first;
    for (State *state = first; state && frame->splits; state = state->next) {
        State **link = &executor->buckets[state->hash % BUCKET_COUNT];
        while (state->place && *link != state)
            link = &(*link)->next_in_bucket;
        if (state->place)
            *link = state->next_in_bucket;
    }
    frame->waiting[block->id] = (Waiting){0};
    return first;
}

State *take_joined(Executor *executor, Activation *frame, const Block *block) {
    State *first = take_waiting(executor, frame, block);
    while (first && first->next) {
        State *other = first->next;
        first->next = other->next;
        absorb(executor, frame, block, first, other);
    }
    return first;
}

void state_end(Executor *executor, const FunctionPlan *plan, State *state) {
    join_counts(executor, &executor->ended, state->counts);
    state_free(executor, plan, state);
}
