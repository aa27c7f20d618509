// Chooses how hard GCC works where. Unrolling and vectorizing cost size, so they go to the loops where they are
// expected to save most time for that size, until a budget is spent; other loops are restrained. What never runs is
// made small.
#include "hunch/analysis.h"
#include "hunch/opt.h"
#include "hunch/remarks.h"

#include <stdlib.h>

enum {
    HUGE_FUNCTION = 60000, // values; GCC's optimizers take more than linear time
    // GCC sees less across partitions, so a smaller module stays in one. A larger one gains compile time from two.
    LEAST_DIVIDED_MODULE = 12000,
};
#define FREE_GROWTH 10   // instructions; a restraint would cost such a loop more, such as becoming a memset
#define LEAST_BUDGET 300 // instructions, which even a small module can afford
#define BUDGET 0.06      // the share of the module's instructions
#define BUDGET_FACTOR_AT_O3 8
#define LEAST_MEASURED_GAIN 0.002 // of a measured run; such a loop is worth going over the budget
#define MOST_COLD_SHARE 1e-4      // of a measured run

typedef struct Candidate {
    Instruction *latch; // the ending of a block that runs on every trip
    Location location;
    Prospect prospect;
    size_t order;
    bool is_chosen;
} Candidate;

typedef struct Heat {
    Arena arena;
    VECTOR(Candidate) candidates;
    double *cycles; // by symbol id
    double total_cycles, total_size;
} Heat;

// A block at the loop's end, since GCC would no longer copy the header if it held the restraint.
static Instruction *find_latch(const Loop *loop) { return LAST(loop->header->predecessors)->last; }

static void measure(Heat *heat, Function *function, double calls) {
    Arena scratch = {0};
    Dominators dominators = find_dominators(&scratch, function);
    Loops loops = find_loops(&scratch, function, &dominators);
    const double *frequencies = block_frequencies(&scratch, function);
    FOR_EACH_BLOCK (block, function) {
        heat->total_size += block_work(block);
        heat->cycles[function->symbol->id] += calls * frequencies[block->id] * block_work(block);
    }
    heat->total_cycles += heat->cycles[function->symbol->id];
    const Prospect *prospects = loop_prospects(&scratch, function, &dominators, &loops, frequencies);
    for (size_t id = 0; id < loops.all.count; id++) {
        const Loop *loop = loops.all.items[id];
        Candidate candidate = {find_latch(loop),
                               loop->header->last->location,
                               {calls * prospects[id].cycles, prospects[id].growth},
                               heat->candidates.count,
                               false};
        if (candidate.prospect.growth > 0)
            PUSH(&heat->arena, heat->candidates, candidate);
    }
    arena_free(&scratch);
}

static int densest_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    double first = a->prospect.cycles / a->prospect.growth, second = b->prospect.cycles / b->prospect.growth;
    return first != second ? (first < second) - (first > second) : (a->order > b->order) - (a->order < b->order);
}

static bool is_cold(const Heat *heat, const Function *function) {
    return (function->symbol->flags & SYMBOL_COLD) ||
           (function->has_entry_count && heat->cycles[function->symbol->id] < MOST_COLD_SHARE * heat->total_cycles);
}

static void choose_loops(Heat *heat, double budget) {
    if (heat->candidates.count)
        qsort(heat->candidates.items, heat->candidates.count, sizeof(Candidate), densest_first);
    for (size_t i = 0; i < heat->candidates.count; i++) {
        Candidate *candidate = &heat->candidates.items[i];
        Function *function = candidate->latch->block->function;
        bool is_sure =
            (function->symbol->flags & SYMBOL_HOT) ||
            (function->has_entry_count && candidate->prospect.cycles > LEAST_MEASURED_GAIN * heat->total_cycles);
        if (function->treatment == TREATMENT_COLD || (candidate->prospect.growth > budget && !is_sure))
            continue;
        candidate->is_chosen = true;
        function->treatment = TREATMENT_HOT;
        budget -= candidate->prospect.growth;
    }
}

static void settle_loop(const Heat *heat, const Candidate *candidate) {
    Builder builder = ir_builder_before(candidate->latch);
    Instruction subject = *candidate->latch;
    subject.location = candidate->location;
    double share = 100 * candidate->prospect.cycles / heat->total_cycles;
    if (candidate->is_chosen) {
        remark(&subject, REMARK_PASSED, "heat", "hot loop",
               "GCC may unroll or vectorize this loop, which is expected to save %.2g%% of the run", share);
    } else if (builder.function->treatment != TREATMENT_COLD && candidate->prospect.growth > FREE_GROWTH) {
        remark(&subject, REMARK_MISSED, "heat", "loop not hot enough",
               "this loop is not unrolled or vectorized: about %.0f more instructions would save %.2g%% of the run",
               candidate->prospect.growth, share);
        if (builder.function->treatment == TREATMENT_HOT)
            ir_emit(&builder, OP_FACT, IR_VOID, NULL, NULL)->fact.kind = FACT_RESTRAINT;
    }
}

static void follow_heat(Module *module, int level) {
    Heat heat = {.total_cycles = 1e-30};
    CallGraph graph = build_call_graph(&heat.arena, module);
    const double *calls = function_frequencies(&heat.arena, module, &graph);
    heat.cycles = NEW_ARRAY(&heat.arena, double, module->symbols.count);
    FOR_EACH_FUNCTION (function, module)
        if (function->treatment == TREATMENT_NORMAL)
            measure(&heat, function, calls[function->symbol->id]);
    FOR_EACH_FUNCTION (function, module) {
        if (function->treatment != TREATMENT_NORMAL)
            continue;
        double share = 100 * heat.cycles[function->symbol->id] / heat.total_cycles;
        bool makes_small = is_cold(&heat, function);
        remark_on_function(function, makes_small ? REMARK_PASSED : REMARK_ANALYSIS, "heat",
                           makes_small ? "cold function" : "share of the run",
                           "'%s' is %sexpected to take %.3g%% of the run", function->symbol->name,
                           makes_small ? "optimized for size: it is " : "", share);
        if (makes_small)
            function->treatment = TREATMENT_COLD;
        else if (heat.total_size < LEAST_DIVIDED_MODULE || (function->symbol->flags & SYMBOL_HOT))
            function->treatment = TREATMENT_HOT;
    }
    choose_loops(&heat, (LEAST_BUDGET + BUDGET * heat.total_size) * (level >= 3 ? BUDGET_FACTOR_AT_O3 : 1));
    for (size_t i = 0; i < heat.candidates.count; i++)
        settle_loop(&heat, &heat.candidates.items[i]);
    FOR_EACH_FUNCTION (function, module)
        if (function->treatment == TREATMENT_HOT)
            ir_tidy(function);
    arena_free(&heat.arena);
}

void assign_treatments(Module *module, int level, bool follows_heat) {
    FOR_EACH_FUNCTION (function, module) {
        if (function->value_count <= HUGE_FUNCTION)
            continue;
        function->treatment = TREATMENT_HUGE;
        remark_on_function(function, REMARK_MISSED, "heat", "function too large",
                           "'%s' has more than %d values, so GCC does not optimize it", function->symbol->source_name,
                           HUGE_FUNCTION);
    }
    if (follows_heat)
        follow_heat(module, level);
}
