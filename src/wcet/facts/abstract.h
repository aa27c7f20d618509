// Abstract execution: runs a task on intervals in place of numbers, with its input unknown. A loop is unrolled for as
// long as that tells something, and paths are joined where they meet within one trip. What comes out is the most that
// each loop, branch side and call can run, for each entry and in one whole call of the task.
#ifndef HUNCH_WCET_ABSTRACT_H
#define HUNCH_WCET_ABSTRACT_H

#include "wcet/wcet.h"

static inline uint64_t mix_hash(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

// ---- Values (abstract_value.c)

// A number from `low` to `high`; or with an object, its address plus such an offset, in steps of `stride`.
typedef struct Interval {
    Int128 low, high;
    int64_t stride;
    uint32_t object;
    IrType type; // void if nothing is known, not even a range
} Interval;

static inline bool is_tracked(IrType type) { return (type >= IR_BOOL && type <= IR_U64) || type == IR_PTR; }
static inline bool is_exact(const Interval *value) { return value->low == value->high && value->type != IR_VOID; }
static inline Interval exact_interval(IrType type, Int128 number) { return (Interval){number, number, .type = type}; }
Interval any_interval(IrType type);
bool is_any(const Interval *value);
// With `widens`, an end that moves goes as far as it can, so that repeated joins come to rest.
Interval join_intervals(const Interval *old, const Interval *other, bool widens);
Interval convert_interval(IrType type, const Interval *value);
Interval compute_interval(const Instruction *operation, const Interval *left,
                          const Interval *right); // of a pure instruction
// Narrows both to the numbers for which the comparison can hold. Returns false if there are none.
bool assume_comparison(Opcode comparison, Interval *left, Interval *right);

// ---- Arrays whose copies share what they have in common (shared_array.c). NULL is one that has no leaves.

typedef struct SharedNode SharedNode;
typedef void LeafJoin(void *result, const void *left, const void *right, double argument);

typedef struct SharedPool {
    Arena *arena;
    size_t leaf_bytes;
    int levels;            // above the leaves
    bool absence_prevails; // in a join; otherwise a missing leaf is one of zeros
    uint64_t *work;
    SharedNode *free_leaves, *free_branches;
    size_t leaf_count;
} SharedPool;

int shared_levels(uint64_t leaf_count);
SharedNode *shared_copy(SharedNode *array);
void shared_free(SharedPool *pool, SharedNode *array);
const void *shared_read(const SharedPool *pool, const SharedNode *array, uint64_t leaf); // NULL if it is missing
void *shared_write(SharedPool *pool, SharedNode **array, uint64_t leaf);
void shared_remove(SharedPool *pool, SharedNode **array, uint64_t first, uint64_t stop);
// Returns whether `array` changed. What the two share is left as it is.
bool shared_join(SharedPool *pool, SharedNode **array, const SharedNode *other, LeafJoin *join, double argument);
// The same for a sum, in which a missing leaf adds nothing.
void shared_add(SharedPool *pool, SharedNode **array, const SharedNode *other, LeafJoin *add, double argument);

// ---- Memory (abstract_memory.c). Its contents are a shared array, in which what is missing is unknown.

typedef struct MemoryObject {
    const Symbol *symbol; // NULL on the stack
    uint64_t base, size;
    uint64_t layout; // a hash of its size and of those before it
    bool is_foreign; // we do not know where it lies, so it may be part of any other
} MemoryObject;

typedef struct AddressSpace {
    Arena *arena;
    SharedPool pool;
    VECTOR(MemoryObject) objects; // none, the module's symbols, and then the stack's
    uint64_t writes;              // of something known
} AddressSpace;

void space_start(AddressSpace *space, Arena *arena, const Module *module, uint64_t *work);
Interval symbol_interval(const Symbol *symbol);
static inline Interval address_of_object(size_t object) {
    return (Interval){.object = (uint32_t)object, .type = IR_PTR};
}
void space_push(AddressSpace *space, uint64_t size);
void space_pop(AddressSpace *space, SharedNode **contents, size_t first_object); // `contents` may be NULL
Interval memory_load(AddressSpace *space, const SharedNode *contents, const Interval *address, IrType type);
bool is_one_place(const AddressSpace *space, const Interval *address, uint64_t size); // whose contents can be known
void memory_store(AddressSpace *space, SharedNode **contents, const Interval *address, const Interval *value);
void memory_forget(AddressSpace *space, SharedNode **contents, const Interval *address, Int128 size);
void memory_forget_all(AddressSpace *space, SharedNode **contents);
void memory_copy(AddressSpace *space, SharedNode **contents, const Interval *to, const Interval *from, uint64_t size);
void memory_clear(AddressSpace *space, SharedNode **contents, const Interval *address, uint64_t size);
bool memory_join(AddressSpace *space, SharedNode **contents, const SharedNode *other, bool widens);

// ---- What is executed, and what is counted (abstract_plan.c)

typedef enum TallyKind {
    TALLY_CALLS,    // of a function; its peak is the depth
    TALLY_ENTRIES,  // into a loop
    TALLY_TRIPS,    // of a loop; its peak is the most for one entry
    TALLY_SIBLINGS, // the trips of all the loops that have one parent, which may share their work as in a merge
    TALLY_SIDE,     // of a branch; its peak is 1 once the branch has been seen to rule it out
    TALLY_BYTES,    // of a call's size; its peak is the largest
    TALLY_SLACK     // by how much a flow restriction holds; its peak is 1 once a call of its function has kept it
} TallyKind;

typedef struct CountedEvent {
    TallyKind kind;
    VECTOR(const Function *) functions; // in which it counts
    Blocks blocks;                      // at whose tops
    Instruction *instruction;           // the call, or the restriction
    Location location;                  // of the restriction
    const struct LoopPlan *loop;
} CountedEvent;

typedef struct Increment {
    uint32_t tally;
    double amount;
} Increment;

typedef struct LoopPlan {
    const Loop *loop;
    Blocks members;             // its own blocks and the headers of its children, in reverse postorder
    Block *body;                // each trip passes it once
    uint32_t entries, trips;    // tallies
    double known_repeats;       // the most back edges for each entry, by its own test; or infinity
    const Block *counting_test; // its only test, if its trips can be skipped
    bool is_restricted;         // it holds a restriction's marker, or a loopbound that is not on every trip
    bool is_long_and_plain;     // it has no inner loops, and its count is exact and too large to be worth running
    Instruction *stated, *stated_entry; // the facts of its loopbound, or NULL
} LoopPlan;

typedef struct BlockPlan {
    Instructions phis, steps; // those that control can depend on
    Instructions live;        // at its top, with the phis
    Instructions keys;        // those of them on which a loop's exit depends
    VECTOR(Increment) increments;
    uint32_t side; // its tally, or 0
} BlockPlan;

typedef struct FunctionPlan {
    Function *function;
    Dominators dominators;
    Loops loops;
    LoopPlan *loop_plans;   // by id
    BlockPlan *blocks;      // by id
    Blocks members;         // as for a loop
    Instructions objects;   // the slots, and the aggregates that are passed by value
    Interval *fixed;        // by id: constants and addresses; for a slot, `object` is its index in `objects`
    uint32_t *byte_tallies; // by the id of a call; or 0
    uint32_t calls;         // its tally
    bool *matters;          // by id
    const bool *steers;     // by id: a loop's exit depends on it
    uint32_t value_count;
    const Instruction *stated_depth; // the fact, or NULL
    VECTOR(uint32_t) own_slacks;     // the tallies of the restrictions that name only its own markers
    bool result_matters, is_worth_remembering;
    bool is_exposed; // code that we do not see may call it
} FunctionPlan;

typedef struct TaskPlan {
    Arena *arena;
    Module *module;
    CallGraph graph;
    FunctionPlan **functions;     // by symbol id; NULL for what no entry can reach
    VECTOR(CountedEvent) tallies; // the first is unused
    unsigned loaded_sizes;        // the sum of the sizes of the loads that matter, each once
    const bool *is_reentrant;     // by symbol id
    size_t slice_size;            // how many values and results matter
    unsigned *sizes_by_object;    // the same by symbol id, then for all slots, then through any other pointer
    bool indirect_results_matter;
} TaskPlan;

TaskPlan plan_task(Arena *arena, Module *module, const Symbols *entries);
const Block *find_counting_test(const FunctionPlan *plan, const Loop *loop); // abstract_skip.c
void slice_task(TaskPlan *task);                                             // abstract_slice.c
bool writes_memory(const Instruction *instruction);
bool leaves_its_loop(const FunctionPlan *plan, const Block *block);
bool *find_exposed(const TaskPlan *task, const Symbols *entries,
                   const bool *is_reached); // by symbol id (abstract_reach.c)
// Adds the symbols that this one names, directly or not, to `is_reached`.
void reach_symbols(const Symbol *symbol, bool *is_reached);

// ---- Executing (abstract_run.c, abstract_step.c)

// What is known on a set of paths that have come to one place.
typedef struct State {
    Interval *values; // by id; only the live ones mean anything
    SharedNode *memory, *counts;
    struct State *next;           // among those that wait at a block
    struct State *next_in_bucket; // where they are kept apart by their keys
    const void *place;            // where it waits, if it is in a bucket; or the block that an exit leads to
    uint64_t hash;
} State;

typedef struct Activation Activation;

// What one execution found, by tally. Whatever it could not follow is infinite.
typedef struct Counts {
    double *totals, *peaks;
    double *least_peaks; // of a call's size: the largest that it is known to reach
} Counts;

typedef struct Execution {
    Counts counts;
    bool *blurs; // by symbol id: joining paths cost one of the function's loops its exact counters
    uint64_t work;
    bool ran_out;              // the budget ended a loop or kept out of a call
    const LoopPlan *overruled; // a loop that some input takes past its loopbound, or NULL
} Execution;

// Keeps apart the paths whose loop counters differ, in the functions that `splits` names; which may be NULL.
Execution execute_task(const TaskPlan *task, const Symbol *entry, const bool *splits, uint64_t budget);

// One function's values, on one path.
typedef struct Scene {
    AddressSpace *space;
    const FunctionPlan *plan;
    size_t first_object;
    State *state;
} Scene;

static inline Interval value_in(const Scene *scene, const Instruction *value) {
    if (value->opcode == OP_SLOT)
        return address_of_object(scene->first_object + scene->plan->fixed[value->id].object);
    return value->block ? scene->state->values[value->id] : scene->plan->fixed[value->id];
}
void execute_instruction(const Scene *scene, const Instruction *instruction); // other than a call or an ending
Interval execute_library_call(const Scene *scene, const Instruction *call);
// Narrows the state to what is so when the block's branch has this outcome. Returns false if that cannot be.
bool assume_outcome(const Scene *scene, const Block *block, const Instruction *condition, bool outcome);

#endif
