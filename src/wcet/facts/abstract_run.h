// The inside of one abstract execution.
#ifndef HUNCH_WCET_ABSTRACT_RUN_H
#define HUNCH_WCET_ABSTRACT_RUN_H

#include "abstract.h"

enum { BUCKET_COUNT = 1 << 13 };

typedef struct Waiting {
    State *first;
    size_t count;
} Waiting;

// One entry into a loop.
typedef struct LoopRun {
    const LoopPlan *plan;
    struct LoopRun *outer;
    uint64_t repeats;             // the back edges so far
    uint64_t trips, stated_trips; // past its body, and past its loopbound's
    uint64_t doubts;              // how many of the repeats had a test that could go either way
    bool has_exited, is_in_doubt; // some path has; and a test of this trip could go either way
    bool is_summarized;           // one trip now stands for all that remain
    State *exits;                 // of that trip, which wait until its state is known to cover the others
    bool has_skipped;
    uint64_t exact_keys; // a bit for each, before the last trip
    uint64_t first_work, last_hash;
} LoopRun;

// What a call leaves, on all of its paths that return.
typedef struct CallEffect {
    bool returns;
    Interval result;
    SharedNode *memory, *counts;
} CallEffect;

// One call of a function.
struct Activation {
    const FunctionPlan *plan;
    Activation *caller;
    Waiting *waiting; // by block id
    LoopRun *loop;    // the innermost
    size_t first_object;
    bool splits;
    Interval result, result_place;
    State *returned;
};

typedef struct FunctionRun {
    State *free_states;
    VECTOR(Waiting *) free_waiting;
    size_t depth;                     // of its recursion
    uint64_t first_work, first_paths; // at the outermost call
    bool is_hopeless;
} FunctionRun;

typedef struct Executor {
    Arena arena;
    const TaskPlan *task;
    const bool *splits;
    uint64_t work, budget;
    AddressSpace space;
    SharedPool count_pool;
    State **buckets;
    uint64_t paths;                      // the states that exist
    SharedNode *ended;                   // the counts of the paths that never return
    FunctionRun *runs;                   // by symbol id
    bool *is_distrusted;                 // by symbol id: it may have run without being counted
    bool *is_hopeless;                   // by a loop's tally of trips
    bool *breaks;                        // by a restriction's tally: a call of its function has broken it on every path
    Map indirect_callees;                // by call
    VECTOR(Interval) incoming;           // of the phis that are being set
    VECTOR(Interval) arguments;          // of the call that is being made
    Map memos;                           // by a call's arguments, callee and memory
    uint64_t cuts;                       // how often a loopbound has stopped a path that had no way out
    size_t doubting_loops;               // those being run that the input may have ended, or that are being summarized
    uint64_t doubt_start, doubtful_work; // the work when they began to, and what such loops took before that
    Execution result;
} Executor;

static inline bool has_spent(const Executor *executor, double budgets) {
    return (double)executor->work > budgets * (double)executor->budget;
}
static inline void note_peak(Executor *executor, uint32_t tally, double value) {
    executor->result.counts.peaks[tally] = MAXIMUM(executor->result.counts.peaks[tally], value);
}
static inline FunctionRun *run_of(const Executor *executor, const FunctionPlan *plan) {
    return &executor->runs[plan->function->symbol->id];
}

// ---- abstract_state.c

void states_start(Executor *executor);
State *state_create(Executor *executor, const FunctionPlan *plan);
void state_free(Executor *executor, const FunctionPlan *plan, State *state);
State *state_copy(Executor *executor, const FunctionPlan *plan, const State *state,
                  const Block *block); // anywhere in it
void state_count(Executor *executor, State *state, uint32_t tally, double amount);
double count_in(const Executor *executor, const SharedNode *counts, size_t tally);
void join_counts(Executor *executor, SharedNode **counts, const SharedNode *other);
void add_counts(Executor *executor, SharedNode **counts, const SharedNode *trip, double times); // up to so many times
void sum_counts(Executor *executor, SharedNode **counts, const SharedNode *more);
void end_paths_after(Executor *executor, SharedNode *counts, const SharedNode *more);
// Joins the values and the memory, and returns whether they changed.
bool join_knowledge(Executor *executor, const Instructions *live, State *state, const State *other, bool widens);
uint64_t hash_values(const State *state, const Instructions *values, bool takes_ranges);
void wait_at(Executor *executor, Activation *frame, const Block *block, State *state);
State *take_waiting(Executor *executor, Activation *frame, const Block *block); // a list
State *take_joined(Executor *executor, Activation *frame, const Block *block);  // one state, or NULL
void state_end(Executor *executor, const FunctionPlan *plan, State *state);

// ---- abstract_run.c

// Runs what waits at these blocks of the frame's innermost loop, or of its function.
void run_members(Executor *executor, Activation *frame, const Blocks *members);

// ---- abstract_loop.c

void run_loop(Executor *executor, Activation *frame, const LoopPlan *plan);
// For a path at the top of a block. Returns false if the loopbound says that it cannot be there.
bool note_trip(Executor *executor, Activation *frame, const Block *block);
// Takes a path, whose phis are set, out of the loops that it leaves and to a block.
void send_to(Executor *executor, Activation *frame, State *state, const Block *target, bool is_doubtful);
// Whether so much work has been done that a loop is run only if it has no other bound.
bool is_hurried(const Executor *executor);

// ---- abstract_skip.c

// For the one path that waits at the header of the innermost loop, before its first trip.
void skip_counting_trips(Executor *executor, Activation *frame, double most_repeats);

// ---- abstract_call.c

CallEffect run_entry(Executor *executor, const FunctionPlan *plan);
bool run_call(Executor *executor, Activation *frame, const Scene *scene,
              const Instruction *call); // whether it may return

#endif
