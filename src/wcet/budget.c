// Fits the inlining into a limit on code. The IR's sizes only estimate bytes and know nothing of what folds away, so
// near the limit builds measure each choice. They are judged by their expected gain, never by a new bound.
#include "hunch/parameters.h"
#include "hunch/wcet_inline.h"

#include <math.h>
#include <string.h>

enum { BISECTIONS = 5, SMALLEST_CALLEE = 12, LARGEST_CALLEE = 192 };

typedef struct Search {
    Study *study;
    const double *gains;
    bool *best;
    double gain, bytes; // of the best
} Search;

static bool *copy_choice(const Study *study, const bool *chosen) {
    return arena_copy(study->arena, chosen, study->sites.count);
}

// Returns whether the choice fits. Until one does, the smallest is the best.
static bool offer(Search *search, const bool *chosen) {
    size_t count = search->study->sites.count;
    double limit = search->study->code_limit, gain = 0;
    for (size_t site = 0; site < count; site++)
        gain += chosen[site] ? search->gains[site] : 0;
    if (search->bytes <= limit && gain <= search->gain)
        return true; // as good as fitting: only more inlining can be better
    double bytes = study_try(search->study, chosen).code_bytes;
    if (bytes <= limit || bytes < search->bytes) {
        memcpy(search->best, chosen, count);
        search->gain = gain;
        search->bytes = bytes;
    }
    return bytes <= limit;
}

// Adds sites to `start` by their gain for each byte, as far as they fit.
static void bisect(Search *search, const bool *start, double too_much) {
    double fits = 0;
    for (int attempt = 0; attempt <= BISECTIONS; attempt++) {
        bool *trial = copy_choice(search->study, start);
        double growth = attempt ? (fits + too_much) / 2 : 0; // first, only what shrinks the code
        select_sites(search->study, search->gains, growth, trial);
        double grown = selection_growth(search->study, trial);
        if (offer(search, trial) || !attempt)
            fits = fmax(growth, grown);
        else
            too_much = grown;
    }
}

void select_within_budget(Study *study, const double *gains, double base_bytes, bool *chosen) {
    const bool *settled = copy_choice(study, chosen);
    select_sites(study, gains, whole_parameter(PARAM_WCET_GROWTH), chosen);
    double growth = selection_growth(study, chosen);
    Search search = {study, gains, chosen, .bytes = INFINITY};
    if (study->code_limit <= 0 || 2 * growth * base_bytes <= study->code_limit ||
        offer(&search, copy_choice(study, chosen)))
        return;
    // Small callees are where the estimate errs most: with their calls go the spills and copies around them.
    for (int size = LARGEST_CALLEE; size >= SMALLEST_CALLEE; size /= 2) {
        bool *trial = copy_choice(study, settled);
        select_small_callees(study, gains, size, trial);
        if (selection_growth(study, trial) <= whole_parameter(PARAM_WCET_GROWTH) && offer(&search, trial))
            break;
    }
    bisect(&search, copy_choice(study, chosen), growth);
    bisect(&search, settled, growth);
}
