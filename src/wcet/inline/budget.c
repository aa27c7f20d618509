// Fits the inlining into a limit on code. The IR's sizes only estimate bytes and know nothing of what folds away, so
// near the limit builds measure each choice. They are judged by their expected gain, never by a new bound.
#include "wcet/wcet_inline.h"

#include <math.h>
#include <string.h>

enum { BISECTIONS = 5, TOP_UPS = 6, SMALLEST_CALLEE = 12, LARGEST_CALLEE = 192, BUILDS_FOR_SEARCH = 8 };
#define MARGIN 0.98 // of the limit, at which an estimate aims

typedef struct BudgetSearch {
    Study *study;
    const double *gains;
    bool *best;
    double gain, bytes; // of the best
} BudgetSearch;

static bool *copy_choice(const Study *study, const bool *chosen) {
    return arena_copy(study->arena, chosen, study->sites.count);
}

// Returns whether the choice fits. Until one does, the smallest is the best.
static bool offer(BudgetSearch *search, const bool *chosen) {
    size_t count = search->study->sites.count;
    double limit = search->study->code_limit, gain = 0;
    for (size_t site = 0; site < count; site++)
        gain += chosen[site] ? search->gains[site] : 0;
    if (search->bytes <= limit && gain <= search->gain)
        return true; // as good as fitting: only more inlining can be better
    if (!study_affords(search->study, study_work(search->study, chosen)))
        return false;
    double bytes = study_try(search->study, chosen).code_bytes;
    if (bytes <= limit || bytes < search->bytes) {
        memcpy(search->best, chosen, count);
        search->gain = gain;
        search->bytes = bytes;
    }
    return bytes <= limit;
}

// Adds sites to `start` by their gain for each byte. With a growth of 0, only those that shrink the code.
static bool *grow(const BudgetSearch *search, const bool *start, double growth) {
    bool *trial = copy_choice(search->study, start);
    select_sites(search->study, search->gains, growth, trial);
    return trial;
}

static void bisect(BudgetSearch *search, const bool *start, double too_much) {
    const bool *smallest = grow(search, start, 0);
    offer(search, smallest);
    double fits = selection_growth(search->study, smallest);
    for (int attempt = 0; attempt < BISECTIONS; attempt++) {
        double growth = (fits + too_much) / 2;
        const bool *trial = grow(search, start, growth);
        double grown = selection_growth(search->study, trial);
        if (offer(search, trial))
            fits = fmax(growth, grown);
        else
            too_much = grown;
    }
}

// What is left of the limit may hold calls that the estimate thinks too large. Each try adds those of one callee.
static void top_up(BudgetSearch *search) {
    const Study *study = search->study;
    size_t symbols = study->module->symbols.count;
    double *missed = NEW_ARRAY(study->arena, double, symbols);
    for (size_t site = 0; site < study->sites.count; site++)
        missed[ir_direct_callee(study->sites.items[site])->id] += search->best[site] ? 0 : search->gains[site];
    for (int attempt = 0; attempt < TOP_UPS; attempt++) {
        size_t callee = 0;
        for (size_t id = 0; id < symbols; id++)
            callee = missed[id] > missed[callee] ? id : callee;
        if (missed[callee] <= 0)
            return;
        missed[callee] = 0;
        bool *trial = copy_choice(study, search->best);
        for (size_t site = 0; site < study->sites.count; site++)
            trial[site] |= search->gains[site] > 0 && ir_direct_callee(study->sites.items[site])->id == callee;
        if (selection_growth(study, trial) <= study->most_growth)
            offer(search, trial);
    }
}

static void search_widely(BudgetSearch *search, const bool *settled) {
    Study *study = search->study;
    double growth = selection_growth(study, search->best);
    if (offer(search, copy_choice(study, search->best)))
        return;
    // Small callees are where the estimate errs most: with their calls go the spills and copies around them.
    for (int size = LARGEST_CALLEE; size >= SMALLEST_CALLEE; size /= 2) {
        bool *trial = copy_choice(study, settled);
        select_small_callees(study, search->gains, size, trial);
        if (selection_growth(study, trial) <= study->most_growth && offer(search, trial))
            break;
    }
    const bool *start = copy_choice(study, search->best);
    bisect(search, start, growth);
    if (memcmp(start, settled, study->sites.count) != 0)
        bisect(search, settled, growth);
    top_up(search);
}

// For a task so large that it gets few builds: each corrects the estimate by how far the last one was over.
static void aim(BudgetSearch *search, const bool *settled, double base_bytes) {
    Study *study = search->study;
    double growth = fmin(MARGIN * study->code_limit / base_bytes, study->most_growth);
    growth = fmin(growth, study->allowance / module_work(study->module));
    for (int attempt = 0; attempt < BUILDS_FOR_SEARCH; attempt++) {
        const bool *trial = grow(search, settled, growth);
        if (!study_affords(study, study_work(study, trial)) || offer(search, trial))
            return;
        growth = selection_growth(study, trial) * MARGIN * study->code_limit / study_try(study, trial).code_bytes;
    }
}

bool select_within_budget(Study *study, const double *gains, double base_bytes, bool *chosen) {
    const bool *settled = copy_choice(study, chosen);
    select_sites(study, gains, study->most_growth, chosen);
    if (study->code_limit <= 0 || 2 * selection_growth(study, chosen) * base_bytes <= study->code_limit)
        return true;
    BudgetSearch search = {study, gains, chosen, .bytes = INFINITY};
    if (study_affords(study, BUILDS_FOR_SEARCH * (module_work(study->module) + selection_added_size(study, chosen))))
        search_widely(&search, settled);
    else
        aim(&search, settled, base_bytes);
    if (search.bytes <= study->code_limit)
        return true;
    // If the allowance ran out before the smallest choice was measured, that is the likeliest to fit.
    const bool *smallest = grow(&search, settled, 0);
    if (study_work(study, smallest) > 0)
        memcpy(chosen, smallest, study->sites.count);
    return false;
}
