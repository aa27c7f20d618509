// Analyses of tidy functions. Results are arrays beside the block and value ids: recompute them after a change.
#ifndef HUNCH_ANALYSIS_H
#define HUNCH_ANALYSIS_H

#include "ir/ir.h"

// ---- Dominators (dominators.c)

typedef struct Dominators {
    Block **parent; // the immediate dominator; NULL for the entry
    Block **first_child, **next_sibling;
    uint32_t *depth;
    uint32_t *enter, *leave; // the interval of each block in a walk of the tree
    Block **preorder;        // the blocks in that walk's order
} Dominators;

Dominators find_dominators(Arena *arena, const Function *function);
static inline bool dominates(const Dominators *tree, const Block *above, const Block *below) {
    return tree->enter[above->id] <= tree->enter[below->id] && tree->leave[below->id] <= tree->leave[above->id];
}
// Checks every function with ir_verify_function, and then intrinsics and dominance (verify.c).
bool verify_module(const Module *module, Text *problem);

// ---- Natural loops (loops.c)

typedef VECTOR(Block *) Blocks;

typedef struct Loop {
    Block *header;
    struct Loop *parent;
    uint32_t id, depth; // an outermost loop has depth 1
    bool is_innermost;
    Blocks blocks; // in reverse postorder, those of inner loops too
} Loop;

typedef struct Loops {
    VECTOR(Loop *) all; // an inner loop comes before the loops around it
    Loop **of_block;    // the innermost, or NULL
    bool has_irreducible_cycle;
} Loops;

Loops find_loops(Arena *arena, const Function *function, const Dominators *dominators);
bool loop_contains(const Loops *loops, const Loop *loop, const Block *block);
static inline uint32_t loop_depth(const Loops *loops, const Block *block) {
    return loops->of_block[block->id] ? loops->of_block[block->id]->depth : 0;
}
// If `exiting` runs on every trip and leaves by comparing a counter with constant start, step and limit, gives the
// number of times that it stays in the loop before it leaves. The count is exact for that exit (trip_count.c).
bool loop_exit_count(const Loops *loops, const Dominators *dominators, const Loop *loop, const Block *exiting,
                     uint64_t *count);

// ---- Signs (signs.c)

// By value id: false for the integers that are never negative when converted to an i64.
bool *find_negatives(Arena *arena, const Function *function);

// ---- Liveness (liveness.c)

typedef VECTOR(Instruction *) Instructions;

typedef struct Liveness {
    Instructions *live_in, *live_out; // for each block; a block's own phis are not live into it
} Liveness;

typedef enum RegisterClass { REGISTER_GENERAL, REGISTER_FLOAT, REGISTER_CLASS_COUNT } RegisterClass;

typedef struct Pressure {
    uint32_t peak[REGISTER_CLASS_COUNT];
    uint32_t (*across)[REGISTER_CLASS_COUNT]; // by the id of a call: the values that live across it
} Pressure;

Liveness find_liveness(Arena *arena, const Function *function);
Pressure find_pressure(Arena *arena, const Function *function);

// ---- Stack slots (slots.c)

// Whether the user may keep the pointer that is its operand, or hand it on; and not just reach memory through it.
bool lets_escape(const Instruction *user, uint32_t position);

// With none of these, a slot is only read and written, at constant offsets.
enum {
    SLOT_COMPUTED = 1, // pointers into it are computed, and may go anywhere
    SLOT_PASSED = 2,   // its address surely goes to memory or to a call
    SLOT_VOLATILE = 4,
    SLOT_EXPOSED = SLOT_COMPUTED | SLOT_PASSED,
    SLOT_IN_MEMORY = SLOT_PASSED | SLOT_VOLATILE, // no optimizer will take it out of the stack
};
typedef uint8_t SlotUse;
const SlotUse *find_slot_uses(Arena *arena, const Function *function); // by value id, of struct parameters too
uint64_t frame_size(const Function *function);                         // of all its slots
bool is_alive_at(const Instruction *slot, const Instruction *call);
void forget_needless_scopes(Function *function); // those of its calls, if no slot has one

// Slots whose lifetimes do not overlap are never alive together.
typedef struct Lifetime {
    uint32_t start, end;
} Lifetime;
const Lifetime *find_lifetimes(Arena *arena, const Function *function); // by value id

// ---- Call graph (call_graph.c). Arrays go by symbol id.

typedef struct CallGraph {
    Instructions *calls_to;       // direct calls
    Instructions *calls_from;     // direct and indirect
    bool *is_address_taken;       // named other than by a direct call
    bool *is_recursive;           // on a cycle of direct calls
    uint32_t *component;          // the same within a cycle
    VECTOR(Function *) bottom_up; // callees before their callers
} CallGraph;

CallGraph build_call_graph(Arena *arena, const Module *module);

// ---- Frequencies (frequency.c)

// By block id: expected runs for each call of the function, solved from the edges' probabilities.
double *block_frequencies(Arena *arena, const Function *function);
// How often a function is taken to be called other than by the direct calls in its module.
double unseen_calls(const CallGraph *graph, const Symbol *symbol);
// By symbol id: expected calls for each run of the program, or the measured ones where there is a profile.
double *function_frequencies(Arena *arena, const Module *module, const CallGraph *graph);

// ---- Size, in instructions that will be machine code (size.c)

uint32_t instruction_size(const Instruction *instruction);
uint32_t block_size(const Block *block);
uint32_t function_size(const Function *function); // what --inline=size:N compares
uint32_t *dominated_sizes(Arena *arena, const Function *function, const Dominators *dominators); // by block id

#endif
