// Chooses how hard GCC works where. Vectorizing and unswitching cost size, so they go to the loops where they are
// expected to save most time for it; other loops are restrained. What never runs is made small.
#include "hunch/remarks.h"
#include "internal.h"

enum {
    HUGE_FUNCTION = 60000, // values
    // GCC sees less across partitions, so a smaller module stays in one. A larger one gains compile time from two.
    LEAST_DIVIDED_MODULE = 12000,
    LARGEST_IDIOM = 6, // a restraint would keep such a loop from becoming a memset or a memcpy
};
#define MOST_COLD_SHARE 1e-4 // of a measured run

static const Budget BUDGET = {.least_worth = 0.04, .size = 600, .share = 0.08}, BUDGET_AT_O3 = {0.01, 4000, 0.5};

static void choose_treatment(Function *function, const ModuleHeat *heat) {
    double share = heat->functions[function->symbol->id].time / heat->time;
    bool is_cold = (function->symbol->flags & SYMBOL_COLD) || (function->has_entry_count && share < MOST_COLD_SHARE);
    remark_on_function(function, is_cold ? REMARK_PASSED : REMARK_ANALYSIS, "heat",
                       is_cold ? "cold function" : "share of the run", "'%s' is %sexpected to take %.3g%% of the run",
                       function->symbol->name, is_cold ? "optimized for size: it is " : "", 100 * share);
    if (is_cold)
        function->treatment = TREATMENT_COLD;
    else if (heat->size < LEAST_DIVIDED_MODULE || (function->symbol->flags & SYMBOL_HOT))
        function->treatment = TREATMENT_HOT;
}

static void add_prospects(Arena *arena, const Function *function, const FunctionHeat *heat, Prospects *prospects) {
    Arena scratch = {0};
    const Outlook *outlooks = loop_outlooks(&scratch, function, &heat->loops, &heat->dominators);
    for (size_t id = 0; id < heat->loops.all.count; id++) {
        const Region *region = &heat->regions[id];
        Prospect prospect = {heat->loops.all.items[id], outlooks[id].gain * region->heat * region->size,
                             .growth = outlooks[id].growth * region->size};
        if (prospect.growth > 0)
            PUSH(arena, *prospects, arena_copy(arena, &prospect, sizeof prospect));
    }
    arena_free(&scratch);
}

static void settle_loop(const ModuleHeat *heat, const Prospect *prospect) {
    const Block *header = prospect->loop->header;
    double share = 100 * prospect->saving / heat->time;
    if (prospect->is_chosen) {
        remark(header->last, REMARK_PASSED, "heat", "hot loop",
               "GCC may vectorize or unswitch this loop, which is expected to save %.2g%% of the run", share);
        return;
    }
    if (heat->functions[header->function->symbol->id].regions[prospect->loop->id].size <= LARGEST_IDIOM)
        return;
    remark(header->last, REMARK_MISSED, "heat", "loop not hot enough",
           "this loop is not vectorized or unswitched: about %.0f more instructions would save %.2g%% of the run",
           prospect->growth, share);
    // It goes at the loop's end, since GCC would no longer copy the header if that held it.
    Builder builder = ir_builder_before(LAST(header->predecessors)->last);
    if (header->function->treatment == TREATMENT_HOT)
        ir_emit(&builder, OP_FACT, IR_VOID, NULL, NULL)->fact.kind = FACT_RESTRAINT;
}

void follow_heat(Module *module, HeatOptions options) {
    Arena arena = {0};
    ModuleHeat heat = estimate_heat(&arena, module, options);
    Prospects prospects = {0};
    FOR_EACH_FUNCTION (function, module) {
        if (function->treatment == TREATMENT_HUGE)
            continue;
        choose_treatment(function, &heat);
        if (function->treatment != TREATMENT_COLD)
            add_prospects(&arena, function, &heat.functions[function->symbol->id], &prospects);
    }
    choose_prospects(prospects, &heat, options.level >= 3 ? BUDGET_AT_O3 : BUDGET);
    for (size_t i = 0; i < prospects.count; i++)
        if (prospects.items[i]->is_chosen)
            prospects.items[i]->loop->header->function->treatment = TREATMENT_HOT;
    for (size_t i = 0; i < prospects.count; i++)
        settle_loop(&heat, prospects.items[i]);
    FOR_EACH_FUNCTION (function, module)
        if (function->treatment == TREATMENT_HOT)
            ir_tidy(function);
    arena_free(&arena);
}

void spare_huge_functions(Module *module) {
    FOR_EACH_FUNCTION (function, module) {
        if (function->value_count <= HUGE_FUNCTION)
            continue;
        function->treatment = TREATMENT_HUGE;
        remark_on_function(function, REMARK_MISSED, "heat", "function too large",
                           "'%s' has more than %d values, so GCC does not optimize it", function->symbol->source_name,
                           HUGE_FUNCTION);
    }
}
