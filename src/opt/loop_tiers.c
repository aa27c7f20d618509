// Chooses how hard GCC works where. Vectorizing and unswitching cost size, so they go to the loops where they are
// expected to save most time for it; other loops are marked no_unroll. What never runs is made small.
#include "opt/budget.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

static Budget budget_at(int level) {
    if (level >= 3)
        return (Budget){real_parameter(PARAM_VECTORIZE_WORTH_O3), whole_parameter(PARAM_VECTORIZE_SIZE_O3),
                        real_parameter(PARAM_VECTORIZE_SHARE_O3)};
    return (Budget){real_parameter(PARAM_VECTORIZE_WORTH), whole_parameter(PARAM_VECTORIZE_SIZE),
                    real_parameter(PARAM_VECTORIZE_SHARE)};
}

static double share_of(const Function *function, const ModuleHeat *heat) {
    return heat->functions[function->symbol->id].time / heat->time;
}

static bool has_hot_caller(const Instructions *calls, const ModuleHeat *heat) {
    for (size_t i = 0; i < calls->count; i++)
        if (share_of(calls->items[i]->block->function, heat) >= real_parameter(PARAM_HOT_CALLER_SHARE))
            return true;
    return false;
}

static void choose_tier(Function *function, const Instructions *calls, const ModuleHeat *heat) {
    double share = share_of(function, heat);
    const FunctionHeat *own = &heat->functions[function->symbol->id];
    double hottest = 0;
    for (size_t id = 0; id <= own->loops.all.count; id++)
        hottest = MAXIMUM(hottest, own->regions[id].heat);
    bool is_cold = (function->symbol->flags & SYMBOL_COLD) ||
                   (function->has_entry_count
                        ? share < real_parameter(PARAM_COLD_SHARE) && !has_hot_caller(calls, heat)
                        : hottest < real_parameter(PARAM_COLD_HEAT) && !(function->symbol->flags & SYMBOL_HOT));
    remark_on_function(function, is_cold ? REMARK_PASSED : REMARK_ANALYSIS, "heat",
                       is_cold ? "cold function" : "share of the run", "'%s' is %sexpected to take %.3g%% of the run",
                       function->symbol->name, is_cold ? "optimized for size: it is " : "", 100 * share);
    if (is_cold)
        function->optimization_tier = TIER_COLD;
    else if (function->symbol->flags & SYMBOL_HOT)
        function->optimization_tier = TIER_HOT;
}

static void add_candidates(Arena *arena, const Function *function, const FunctionHeat *heat, Investments *candidates) {
    Arena scratch = {0};
    const LoopEstimate *estimates =
        estimate_loops(&scratch, function, &heat->loops, &heat->dominators, heat->frequencies);
    for (size_t id = 0; id < heat->loops.all.count; id++) {
        const Region *region = &heat->regions[id];
        Investment candidate = {heat->loops.all.items[id], estimates[id].gain * region->heat * region->size,
                                .growth = estimates[id].growth * region->size,
                                .is_barred = estimates[id].is_short_copy || estimates[id].has_shortcut,
                                .has_shortcut = estimates[id].has_shortcut};
        if (candidate.growth > 0)
            PUSH(arena, *candidates, arena_copy(arena, &candidate, sizeof candidate));
    }
    arena_free(&scratch);
}

static void settle_loop(const ModuleHeat *heat, const Investment *candidate) {
    const Block *header = candidate->loop->header;
    double share = 100 * candidate->saving / heat->time;
    if (candidate->is_chosen) {
        remark(header->last, REMARK_PASSED, "heat", "hot loop",
               "GCC may vectorize or unswitch this loop, which is expected to save %.2g%% of the run", share);
        return;
    }
    if (candidate->has_shortcut)
        remark(header->last, REMARK_MISSED, "heat", "shortcut",
               "this loop is not vectorized: every trip would then pay for the arm that many skip");
    else if (candidate->is_barred)
        remark(header->last, REMARK_MISSED, "heat", "short copy",
               "this loop is not vectorized: such a copy is usually short, or overlaps its source");
    else if (heat->functions[header->function->symbol->id].regions[candidate->loop->id].size >
             whole_parameter(PARAM_IDIOM_SIZE))
        remark(header->last, REMARK_MISSED, "heat", "loop not hot enough",
               "this loop is not vectorized or unswitched: about %.0f more instructions would save %.2g%% of the run",
               candidate->growth, share);
    else
        return;
    // It goes at the loop's end, since GCC would no longer copy the header if that held it.
    Builder builder = ir_builder_before(LAST(header->predecessors)->last);
    if (header->function->optimization_tier == TIER_HOT)
        ir_emit(&builder, OP_FACT, IR_VOID, NULL, NULL)->fact.kind = FACT_NO_UNROLL;
}

// GCC sees nothing across partitions, so in a small module one hot function takes the others with it.
static void keep_together(Module *module) {
    bool has_hot = false;
    FOR_EACH_FUNCTION (function, module)
        has_hot |= function->optimization_tier == TIER_HOT;
    FOR_EACH_FUNCTION (function, module)
        if (has_hot && function->optimization_tier == TIER_NORMAL)
            function->optimization_tier = TIER_HOT;
}

void choose_tiers(Module *module, HeatOptions options) {
    Arena arena = {0};
    ModuleHeat heat = estimate_heat(&arena, module, options);
    CallGraph graph = build_call_graph(&arena, module);
    Investments candidates = {0};
    FOR_EACH_FUNCTION (function, module) {
        if (function->optimization_tier == TIER_HUGE)
            continue;
        choose_tier(function, &graph.calls_to[function->symbol->id], &heat);
        if (function->optimization_tier != TIER_COLD)
            add_candidates(&arena, function, &heat.functions[function->symbol->id], &candidates);
    }
    choose_investments(candidates, &heat, budget_at(options.level));
    for (size_t i = 0; i < candidates.count; i++)
        if (candidates.items[i]->is_chosen)
            candidates.items[i]->loop->header->function->optimization_tier = TIER_HOT;
    if (heat.size < whole_parameter(PARAM_DIVIDED_MODULE))
        keep_together(module);
    for (size_t i = 0; i < candidates.count; i++)
        settle_loop(&heat, candidates.items[i]);
    FOR_EACH_FUNCTION (function, module)
        if (function->optimization_tier == TIER_HOT)
            ir_tidy(function);
    arena_free(&arena);
}

void spare_huge_functions(Module *module) {
    FOR_EACH_FUNCTION (function, module) {
        if (function->value_count <= whole_parameter(PARAM_HUGE_FUNCTION))
            continue;
        function->optimization_tier = TIER_HUGE;
        remark_on_function(function, REMARK_MISSED, "heat", "function too large",
                           "'%s' has more than %u values, so GCC does not optimize it", function->symbol->source_name,
                           whole_parameter(PARAM_HUGE_FUNCTION));
    }
}
