// What the passes share that spend size where the heat is.
#ifndef HUNCH_OPT_BUDGET_H
#define HUNCH_OPT_BUDGET_H

#include "heat/regions.h"
#include "opt/opt.h"

// ---- budget.c

// A transformation of one loop.
typedef struct Investment {
    const Loop *loop;
    double saving; // in the units of ModuleHeat's `time`
    double growth;
    double worth;                 // the share of the run that is saved, over the share of size that is added
    struct Investment *dependent; // can be chosen only with this one, and comes later in the list
    bool is_chosen, is_barred, has_shortcut;
} Investment;

typedef VECTOR(Investment *) Investments;

typedef struct Budget {
    double least_worth;
    double size, share; // what may be added: this many instructions, and this share of the module
} Budget;

// Reorders the list.
void choose_investments(Investments candidates, const ModuleHeat *heat, Budget budget);

// ---- vectorizer_model.c

// What GCC's vectorizer, or else its unswitching, is likely to do to an innermost loop.
typedef struct LoopEstimate {
    double gain, growth; // as shares of the loop's time and size
    uint32_t lanes;      // of a vector, if every access is to neighbouring elements; otherwise 0
    bool is_short_copy;  // which the checks before a vectorized loop would only slow down
    bool has_shortcut;   // past a long arm, which a vectorized loop could not skip
} LoopEstimate;

// By loop id.
LoopEstimate *estimate_loops(Arena *arena, const Function *function, const Loops *loops, const Dominators *dominators,
                             const double *frequencies);

#endif
