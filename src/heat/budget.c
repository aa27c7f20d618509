// Spends a budget of size on the transformations that save most time for it.
#include "internal.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_MEASURED_SAVING 0.002 // of a measured run; such a loop is worth going over the budget

static int best_first(const void *left, const void *right) {
    const Prospect *a = *(Prospect *const *)left, *b = *(Prospect *const *)right;
    if (a->worth != b->worth)
        return a->worth < b->worth ? 1 : -1;
    uint32_t first = a->loop->header->function->symbol->id, second = b->loop->header->function->symbol->id;
    return first != second ? (first > second) - (first < second)
                           : (a->loop->id > b->loop->id) - (a->loop->id < b->loop->id);
}

void choose_prospects(Prospects prospects, const ModuleHeat *heat, Budget budget) {
    for (size_t i = 0; i < prospects.count; i++)
        prospects.items[i]->worth =
            prospects.items[i]->growth > 0 ? prospects.items[i]->saving / prospects.items[i]->growth : INFINITY;
    for (size_t i = 0; i < prospects.count; i++) {
        Prospect *prospect = prospects.items[i];
        if (prospect->dependent)
            prospect->dependent->worth = MINIMUM(prospect->dependent->worth, prospect->worth);
    }
    if (prospects.count)
        qsort(prospects.items, prospects.count, sizeof *prospects.items, best_first);
    double room = budget.size + budget.share * heat->size;
    for (size_t i = 0; i < prospects.count; i++) {
        Prospect *prospect = prospects.items[i];
        const Function *function = prospect->loop->header->function;
        bool is_sure = (function->symbol->flags & SYMBOL_HOT) || prospect->growth <= 0 ||
                       (function->has_entry_count && prospect->saving > LEAST_MEASURED_SAVING * heat->time);
        prospect->is_chosen =
            !prospect->is_barred && (is_sure || (prospect->worth >= budget.least_worth && prospect->growth <= room));
        if (prospect->is_chosen)
            room -= MAXIMUM(prospect->growth, 0);
        else if (prospect->dependent)
            prospect->dependent->is_barred = true;
    }
}
