// Spends a budget of size on the transformations that save most time for it.
#include "opt/budget.h"
#include "support/parameters.h"

#include <math.h>
#include <stdlib.h>

static int best_first(const void *left, const void *right) {
    const Investment *a = *(Investment *const *)left, *b = *(Investment *const *)right;
    if (a->worth != b->worth)
        return a->worth < b->worth ? 1 : -1;
    uint32_t first = a->loop->header->function->symbol->id, second = b->loop->header->function->symbol->id;
    return first != second ? (first > second) - (first < second)
                           : (a->loop->id > b->loop->id) - (a->loop->id < b->loop->id);
}

void choose_investments(Investments candidates, const ModuleHeat *heat, Budget budget) {
    for (size_t i = 0; i < candidates.count; i++)
        candidates.items[i]->worth =
            candidates.items[i]->growth > 0 ? candidates.items[i]->saving / candidates.items[i]->growth : INFINITY;
    for (size_t i = 0; i < candidates.count; i++) {
        Investment *candidate = candidates.items[i];
        if (candidate->dependent)
            candidate->dependent->worth = MINIMUM(candidate->dependent->worth, candidate->worth);
    }
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof *candidates.items, best_first);
    double room = budget.size + budget.share * heat->size;
    for (size_t i = 0; i < candidates.count; i++) {
        Investment *candidate = candidates.items[i];
        const Function *function = candidate->loop->header->function;
        bool is_sure =
            (function->symbol->flags & SYMBOL_HOT) || candidate->growth <= 0 ||
            (function->has_entry_count && candidate->saving > real_parameter(PARAM_MEASURED_SAVING) * heat->time);
        candidate->is_chosen =
            !candidate->is_barred && (is_sure || (candidate->worth >= budget.least_worth && candidate->growth <= room));
        if (candidate->is_chosen)
            room -= MAXIMUM(candidate->growth, 0);
        else if (candidate->dependent)
            candidate->dependent->is_barred = true;
    }
}
