// Chooses among the sites that the forests allow: by gain for each byte, until the code reaches a limit.
#include "support/parameters.h"
#include "wcet/wcet_inline.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Inlining one site, or all the sites of one callee, which then goes.
typedef struct Move {
    uint32_t callee;
    size_t site; // SIZE_MAX for all
    double worth;
} Move;

typedef struct Sizes {
    const Study *study;
    CallGraph graph;
    double *own, *inlined; // by symbol
    size_t *calls_left;
    bool *is_in_task;
} Sizes;

static uint32_t callee_of(const Study *study, size_t site) { return ir_direct_callee(study->sites.items[site])->id; }
static double call_size(const Instruction *call) { return 1.0 + call->operand_count; }

static bool can_go(const Sizes *sizes, uint32_t id) {
    return !sizes->graph.is_address_taken[id] &&
           strcmp(sizes->study->module->symbols.items[id]->name, sizes->study->entries.items[0]) != 0;
}

// Grows the caller by the callee as it is so far. The sites of callees come before those of their callers.
static void take_site(const Sizes *sizes, size_t site) {
    const Instruction *call = sizes->study->sites.items[site];
    sizes->inlined[call->block->function->symbol->id] +=
        sizes->inlined[callee_of(sizes->study, site)] - call_size(call);
}

// In IR instructions.
static double task_size(const Sizes *sizes, const bool *chosen) {
    const Study *study = sizes->study;
    size_t count = study->module->symbols.count;
    memcpy(sizes->inlined, sizes->own, count * sizeof(double));
    memset(sizes->calls_left, 0, count * sizeof(size_t));
    for (size_t i = 0; i < study->refusals.count; i++)
        if (ir_direct_callee(study->refusals.items[i]))
            sizes->calls_left[ir_direct_callee(study->refusals.items[i])->id]++;
    for (size_t site = 0; site < study->sites.count; site++) {
        if (chosen[site])
            take_site(sizes, site);
        sizes->calls_left[callee_of(study, site)] += !chosen[site];
    }
    double total = 0;
    for (uint32_t id = 0; id < count; id++)
        total += sizes->is_in_task[id] && (sizes->calls_left[id] || !can_go(sizes, id)) ? sizes->inlined[id] : 0;
    return total;
}

// After task_size: by how much functions are over the size at which GCC's passes slow down badly.
static double excess_size(const Sizes *sizes) {
    double excess = 0, largest = whole_parameter(PARAM_INLINE_CALLER_SIZE);
    for (size_t id = 0; id < sizes->study->module->symbols.count; id++)
        excess += fmax(sizes->inlined[id] - largest, 0);
    return excess;
}

static Sizes measure(const Study *study) {
    size_t count = study->module->symbols.count;
    Sizes sizes = {study,
                   build_call_graph(study->arena, study->module),
                   NEW_ARRAY(study->arena, double, count),
                   NEW_ARRAY(study->arena, double, count),
                   NEW_ARRAY(study->arena, size_t, count),
                   NEW_ARRAY(study->arena, bool, count)};
    FOR_EACH_FUNCTION (function, study->module)
        sizes.own[function->symbol->id] = function_size(function) + 2.0;
    for (size_t site = 0; site < study->sites.count; site++)
        sizes.is_in_task[callee_of(study, site)] =
            sizes.is_in_task[study->sites.items[site]->block->function->symbol->id] = true;
    return sizes;
}

static int worthiest_first(const void *left, const void *right) {
    const Move *a = left, *b = right;
    return a->worth != b->worth ? (a->worth < b->worth) - (a->worth > b->worth)
           : a->site != b->site ? (a->site > b->site) - (a->site < b->site)
                                : (a->callee > b->callee) - (a->callee < b->callee);
}

static double worth_of(double gain, double growth) { return growth > 0 ? gain / growth : 1e18; }

void select_sites(const Study *study, const double *gains, double most_growth, bool *chosen) {
    Sizes sizes = measure(study);
    size_t count = study->sites.count, symbols = study->module->symbols.count;
    double limit = most_growth * task_size(&sizes, NEW_ARRAY(study->arena, bool, count));
    double *callee_gains = NEW_ARRAY(study->arena, double, symbols),
           *callee_growth = NEW_ARRAY(study->arena, double, symbols);
    VECTOR(Move) moves = {0};
    for (size_t site = 0; site < count; site++) {
        uint32_t callee = callee_of(study, site);
        double growth = sizes.own[callee] - call_size(study->sites.items[site]);
        callee_gains[callee] += gains[site];
        callee_growth[callee] += growth;
        if (gains[site] > 0)
            PUSH(study->arena, moves, ((Move){callee, site, worth_of(gains[site], growth)}));
    }
    for (uint32_t id = 0; id < symbols; id++)
        if (callee_gains[id] > 0 && can_go(&sizes, id))
            PUSH(study->arena, moves,
                 ((Move){id, SIZE_MAX, worth_of(callee_gains[id], callee_growth[id] - sizes.own[id])}));
    if (moves.count)
        qsort(moves.items, moves.count, sizeof(Move), worthiest_first);
    bool *trial = NEW_ARRAY(study->arena, bool, count);
    double size = task_size(&sizes, chosen), excess = excess_size(&sizes);
    for (const Move *move = moves.items; move < END(moves); move++) {
        for (size_t site = 0; site < count; site++)
            trial[site] = chosen[site] ||
                          (gains[site] > 0 &&
                           (move->site == SIZE_MAX ? callee_of(study, site) == move->callee : site == move->site));
        if (!memcmp(trial, chosen, count))
            continue;
        double grown = task_size(&sizes, trial), grown_excess = excess_size(&sizes);
        bool is_tiny = sizes.inlined[move->callee] <= whole_parameter(PARAM_INLINE_TINY);
        if ((grown <= limit || grown < size) && (grown_excess <= excess || is_tiny)) {
            memcpy(chosen, trial, count);
            size = grown;
            excess = grown_excess;
        }
    }
}

void select_small_callees(const Study *study, const double *gains, double largest, bool *chosen) {
    Sizes sizes = measure(study);
    memcpy(sizes.inlined, sizes.own, study->module->symbols.count * sizeof(double));
    for (size_t site = 0; site < study->sites.count; site++) {
        chosen[site] |= gains[site] > 0 && sizes.inlined[callee_of(study, site)] <= largest;
        if (chosen[site])
            take_site(&sizes, site);
    }
}

double selection_added_size(const Study *study, const bool *chosen) {
    Sizes sizes = measure(study);
    return task_size(&sizes, chosen) - task_size(&sizes, NEW_ARRAY(study->arena, bool, study->sites.count + 1));
}

double selection_growth(const Study *study, const bool *chosen) {
    Sizes sizes = measure(study);
    return study->sites.count
               ? task_size(&sizes, chosen) / task_size(&sizes, NEW_ARRAY(study->arena, bool, study->sites.count))
               : 1;
}
