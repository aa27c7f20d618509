// Executes each task abstractly, before anything is inlined, and marks what that finds beyond what a loop's own test or
// a pragma says. The marks speak of the source's blocks, so they hold however calls are then inlined.
#include "abstract.h"
#include "support/parameters.h"

#include <math.h>

#define LARGEST_COUNT 1e15
enum { SHARE_FOR_TIGHTENING = 16, FACTOR_FOR_ANY_BOUND = 16, FACTOR_FOR_DOUBTS = 4 };

typedef struct Marker {
    const TaskPlan *task;
    const Symbols *entries;
    Counts *counts; // by entry
    Placements placements;
    uint32_t loop_count;
} Marker;

static bool has_any(const bool *flags, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (flags[i])
            return true;
    return false;
}

// What the marks of a loop's own test or pragma will allow.
static double known_trips(const LoopPlan *loop) {
    double tested = loop->known_repeats + (loop->body == loop->loop->header);
    return fmin(tested, loop->stated ? (double)loop->stated->fact.maximum : INFINITY);
}

static bool leaves_loop_unbounded(const TaskPlan *task, const Execution *execution) {
    for (size_t i = 1; i < task->tallies.count; i++) {
        const LoopPlan *loop = task->tallies.items[i].loop;
        if (task->tallies.items[i].kind == TALLY_TRIPS && isinf(execution->counts.peaks[i]) &&
            isinf(known_trips(loop)) && !loop->is_restricted &&
            !task->functions[loop->body->function->symbol->id]->is_exposed)
            return true;
    }
    return false;
}

// Each run's counts are true, so the lower ones are.
static void tighten(const TaskPlan *task, Execution *known, Execution other) {
    for (size_t i = 0; i < task->tallies.count && !other.overruled; i++) {
        bool is_tighter = other.counts.totals[i] < known->counts.totals[i];
        known->counts.totals[i] = fmin(known->counts.totals[i], other.counts.totals[i]);
        known->counts.least_peaks[i] = fmax(known->counts.least_peaks[i], other.counts.least_peaks[i]);
        if (task->tallies.items[i].kind != TALLY_SIDE)
            known->counts.peaks[i] = fmin(known->counts.peaks[i], other.counts.peaks[i]);
        else if (is_tighter)
            known->counts.peaks[i] = other.counts.peaks[i];
    }
    known->overruled = other.overruled;
    known->work += other.work;
}

// Where joining paths blurs a loop's counters, as in a merge or a binary search, a second run keeps those paths apart.
// That can take quadratic time, so it is short. But any run is long where the alternative is to refuse the task.
static Execution execute_entry(const TaskPlan *task, const Symbol *entry) {
    uint64_t budget = (uint64_t)real_parameter(PARAM_WCET_STEPS), long_budget = FACTOR_FOR_ANY_BOUND * budget;
    Execution known = execute_task(task, entry, NULL, budget);
    // Loops that the input steers get only a share of the budget, and seldom repay much more.
    uint64_t second_budget = known.work > budget ? long_budget : FACTOR_FOR_DOUBTS * budget;
    uint64_t split_budget = leaves_loop_unbounded(task, &known) ? long_budget : budget / SHARE_FOR_TIGHTENING;
    if (!known.overruled && known.work < split_budget && has_any(known.blurs, task->module->symbols.count))
        tighten(task, &known, execute_task(task, entry, known.blurs, split_budget));
    if (!known.overruled && known.ran_out && leaves_loop_unbounded(task, &known))
        tighten(task, &known, execute_task(task, entry, NULL, second_budget));
    return known;
}

static double peak_of(const Marker *marker, size_t tally) {
    double peak = 0;
    for (size_t i = 0; i < marker->entries->count; i++)
        peak = fmax(peak, marker->counts[i].peaks[tally]);
    return peak;
}

static void mark_loop(Marker *marker, const LoopPlan *loop, double trips) {
    const FunctionPlan *plan = marker->task->functions[loop->body->function->symbol->id];
    FlowMark mark = {.kind = MARK_LOOP_BODY,
                     .id = marker->loop_count++,
                     .maximum = (uint64_t)trips,
                     .is_inferred = true,
                     .is_reentrant = marker->task->is_reentrant[plan->function->symbol->id],
                     .location = loop->loop->header->last->location};
    PUSH(marker->task->arena, marker->placements, ((Placement){NULL, loop->body, mark}));
    place_at_entries(marker->task->arena, &marker->placements, &plan->loops, loop->loop, mark);
}

static double sum_of_siblings(const Marker *marker, const CountedEvent *siblings, const Counts *counts) {
    const FunctionPlan *plan = marker->task->functions[siblings->functions.items[0]->symbol->id];
    double sum = 0;
    for (size_t i = 0; i < siblings->blocks.count; i++)
        sum += counts->totals[plan->loop_plans[plan->loops.of_block[siblings->blocks.items[i]->id]->id].trips];
    return sum;
}

// A mark limits what GCC may do with its block, so a total gets one only if the other facts do not imply it.
static bool is_news(const Marker *marker, size_t id, const Counts *counts) {
    const CountedEvent *tally = &marker->task->tallies.items[id];
    double total = counts->totals[id];
    switch (tally->kind) {
    case TALLY_CALLS:
        return marker->task->is_reentrant[tally->functions.items[0]->symbol->id];
    case TALLY_TRIPS: {
        double most = fmin(peak_of(marker, id), known_trips(tally->loop));
        return isinf(most) || total < most * counts->totals[tally->loop->entries];
    }
    case TALLY_SIBLINGS:
        return total < sum_of_siblings(marker, tally, counts);
    case TALLY_SIDE:
        return counts->peaks[id] > 0;
    default:
        return false;
    }
}

static void mark_totals(Marker *marker, size_t id) {
    const CountedEvent *tally = &marker->task->tallies.items[id];
    for (size_t entry = 0; entry < marker->entries->count; entry++) {
        double total = marker->counts[entry].totals[id];
        if (total > LARGEST_COUNT || total < 0)
            continue;
        FlowMark mark = {MARK_TOTAL, (uint32_t)id, .maximum = (uint64_t)total, .is_inferred = true,
                         .text = marker->entries->items[entry]->name};
        for (size_t i = 0; i < tally->blocks.count && is_news(marker, id, &marker->counts[entry]); i++) {
            mark.location = tally->blocks.items[i]->last->location;
            PUSH(marker->task->arena, marker->placements, ((Placement){NULL, tally->blocks.items[i], mark}));
        }
        mark.kind = MARK_TOTAL_SIZE;
        if (tally->kind == TALLY_BYTES && peak_of(marker, id) <= MOST_RANGED_BYTES)
            mark_insert(tally->instruction, mark);
    }
}

static void mark_bytes(const Marker *marker, size_t id, double most) {
    double reached = 0, total = 0;
    for (size_t i = 0; i < marker->entries->count; i++) {
        reached = fmax(reached, marker->counts[i].least_peaks[id]);
        total = fmax(total, marker->counts[i].totals[id]);
    }
    mark_size(marker->task->tallies.items[id].instruction, total > most ? (uint32_t)id : 0,
              (ValueRange){(Int128)fmin(reached, most), (Int128)most});
}

static void mark_tally(Marker *marker, size_t id) {
    const CountedEvent *tally = &marker->task->tallies.items[id];
    double peak = peak_of(marker, id);
    mark_totals(marker, id);
    if (peak > LARGEST_COUNT)
        return;
    if (tally->kind == TALLY_TRIPS && peak < known_trips(tally->loop))
        mark_loop(marker, tally->loop, peak);
    else if (tally->kind == TALLY_BYTES)
        mark_bytes(marker, id, peak);
    else if (tally->kind == TALLY_CALLS && is_news(marker, id, marker->counts))
        mark_insert(first_ordinary(tally->blocks.items[0]),
                    (FlowMark){MARK_DEPTH, .maximum = (uint64_t)fmax(peak, 1),
                               .text = tally->functions.items[0]->symbol->name});
}

static void drop_loop_bound(const LoopPlan *loop) {
    Function *function = loop->body->function;
    diagnose(SEVERITY_WARNING, loop->stated->location,
             "for some inputs the body of this loop runs at least %lu times, so its loopbound is not used",
             loop->stated->fact.maximum + 1);
    ir_remove(loop->stated);
    ir_remove(loop->stated_entry);
    ir_tidy(function);
}

// Returns false if it had to drop a loop's bound instead, on which the counts may have rested.
static bool try_marking(Arena *arena, Module *module, const Symbols *entries, double *steps) {
    TaskPlan task = plan_task(arena, module, entries);
    Marker marker = {&task, entries, .counts = NEW_ARRAY(arena, Counts, entries->count)};
    for (size_t i = 0; i < entries->count; i++) {
        Execution execution = execute_entry(&task, entries->items[i]);
        marker.counts[i] = execution.counts;
        *steps += (double)execution.work;
        if (execution.overruled) {
            drop_loop_bound(execution.overruled);
            return false;
        }
    }
    for (size_t id = 1; id < task.tallies.count; id++)
        mark_tally(&marker, id);
    place_marks(arena, &marker.placements);
    FOR_EACH_FUNCTION (function, module)
        ir_tidy(function);
    return true;
}

double mark_executed_counts(Module *module, const Symbols *entries) {
    double steps = 0;
    for (bool is_done = false; !is_done;) {
        Arena arena = {0};
        is_done = try_marking(&arena, module, entries, &steps);
        arena_free(&arena);
    }
    return steps;
}
