// Samples say how long each function ran, but not who called it. Where a function with loops took far more time than
// its calls explain, the loops are longer than was predicted, and an inlined copy of them would be taken for cold.
#include "features.h"
#include "profile/profile.h"
#include "support/parameters.h"

#define LEAST_SHARE 2e-3 // of the module's time: less may be only the allowance for code without samples

bool is_sampled(const Function *function) {
    return function->has_entry_count && function->module->profile && function->module->profile->sampled_bytes > 0;
}

const bool *find_long_runners(InlineAnalyses *survey, const Module *module) {
    Arena scratch = {0};
    double *explained = NEW_ARRAY(&scratch, double, module->symbols.count);
    FOR_EACH_FUNCTION (function, module) {
        const Instructions *calls = &survey->graph.calls_from[function->symbol->id];
        const double *frequencies = is_sampled(function) ? block_frequencies(&scratch, function) : NULL;
        for (size_t i = 0; frequencies && i < calls->count; i++)
            if (ir_direct_callee(calls->items[i]))
                explained[ir_direct_callee(calls->items[i])->id] +=
                    function->entry_count * frequencies[calls->items[i]->block->id];
    }
    bool *runs_long = NEW_ARRAY(&survey->arena, bool, module->symbols.count);
    FOR_EACH_FUNCTION (function, module) {
        const Summary *summary = summary_of(survey, function);
        uint32_t id = function->symbol->id;
        runs_long[id] = is_sampled(function) && summary->loop_count &&
                        function->entry_count * summary->cycles > LEAST_SHARE * survey->total_cycles &&
                        function->entry_count > real_parameter(PARAM_SAMPLED_SURPLUS) * explained[id];
    }
    arena_free(&scratch);
    return runs_long;
}
