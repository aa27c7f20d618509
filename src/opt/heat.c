// Chooses how hard GCC works on each function. Loop transformations cost size, so they go to the functions whose loops
// are expected to take most time for their size, until a budget is spent. What never runs is made small.
#include "hunch/analysis.h"
#include "hunch/opt.h"
#include "hunch/remarks.h"

#include <stdlib.h>

enum {
    HUGE_FUNCTION = 60000, // instructions; GCC's optimizers take more than linear time
    LEAST_BUDGET = 200,    // instructions in hot loops, which even a small module can afford
};
#define BUDGET_AT_O2 0.06 // the share of the module's instructions
#define BUDGET_AT_O3 0.5
#define LEAST_HOT_SHARE 0.002
#define MOST_COLD_SHARE 1e-4 // of a measured run

typedef struct Heat {
    Function *function;
    double cycles, loop_cycles;
    size_t size, loop_size; // of the innermost loops
} Heat;

static Heat measure_heat(Function *function, double calls) {
    Arena scratch = {0};
    Dominators dominators = find_dominators(&scratch, function);
    Loops loops = find_loops(&scratch, function, &dominators);
    const double *frequencies = block_frequencies(&scratch, function);
    Heat heat = {.function = function};
    FOR_EACH_BLOCK (block, function) {
        const Loop *loop = loops.of_block[block->id];
        FOR_EACH_INSTRUCTION (instruction, block) {
            double cycles = calls * frequencies[block->id];
            heat.size++;
            heat.cycles += cycles;
            heat.loop_size += loop && loop->is_innermost;
            heat.loop_cycles += loop && loop->is_innermost ? cycles : 0;
        }
    }
    arena_free(&scratch);
    return heat;
}

static int densest_first(const void *left, const void *right) {
    const Heat *a = left, *b = right;
    double first = a->loop_cycles / (double)(a->loop_size + 1), second = b->loop_cycles / (double)(b->loop_size + 1);
    return first != second ? (first < second) - (first > second)
                           : (int)a->function->symbol->id - (int)b->function->symbol->id;
}

static void treat(Function *function, Treatment treatment, double share) {
    function->treatment = treatment;
    remark_on_function(function, REMARK_PASSED, "heat", treatment == TREATMENT_HOT ? "hot function" : "cold function",
                       "'%s' is optimized for %s: it is expected to take %.2g%% of the run",
                       function->symbol->source_name, treatment == TREATMENT_HOT ? "its loops' speed" : "size",
                       100 * share);
}

static void follow_heat(Module *module, int level) {
    Arena scratch = {0};
    CallGraph graph = build_call_graph(&scratch, module);
    const double *calls = function_frequencies(&scratch, module, &graph);
    VECTOR(Heat) heats = {0};
    double total = 1e-30, size = 0;
    FOR_EACH_FUNCTION (function, module) {
        if (function->treatment != TREATMENT_NORMAL)
            continue;
        PUSH(&scratch, heats, measure_heat(function, calls[function->symbol->id]));
        total += LAST(heats).cycles;
        size += (double)LAST(heats).size;
    }
    if (heats.count)
        qsort(heats.items, heats.count, sizeof *heats.items, densest_first);
    double budget = LEAST_BUDGET + size * (level >= 3 ? BUDGET_AT_O3 : BUDGET_AT_O2);
    for (size_t i = 0; i < heats.count; i++) {
        Heat heat = heats.items[i];
        uint32_t flags = heat.function->symbol->flags;
        if ((flags & SYMBOL_COLD) || (heat.function->has_entry_count && heat.cycles < MOST_COLD_SHARE * total)) {
            treat(heat.function, TREATMENT_COLD, heat.cycles / total);
        } else if ((flags & SYMBOL_HOT) ||
                   (heat.loop_cycles > LEAST_HOT_SHARE * total && (double)heat.loop_size <= budget)) {
            treat(heat.function, TREATMENT_HOT, heat.cycles / total);
            budget -= (double)heat.loop_size;
        }
    }
    arena_free(&scratch);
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
