// Abstract interpretation of an LRU instruction cache that is empty when the task starts.
//   must:        an upper bound on each line's age; a line below the number of ways is sure to hit
//   may:         a lower bound; a line at the number of ways is sure to miss
//   persistence: where a region and its callees touch no more lines of a set than it has ways, each of those lines
//                misses at most once for each entry into the region
#include "wcet/wcet.h"

#include <stdlib.h>
#include <string.h>

// Loops over a state go by whole strides, which lets the compiler use vector instructions.
enum { MOST_STATE_BYTES = 1 << 28, STRIDE = 64 };

// Ages by line: `width` of the must analysis, then as many of the may analysis. NULL is not yet reached.
typedef uint8_t *State;

typedef struct Footprint {
    bool *has;          // by line
    uint32_t *set_size; // by set
    uint8_t *ageing;    // of a routine, by line: the other lines of its set in here, up to the number of ways
    uint8_t *untouched; // of a routine, by line: all ones where it is not in here
} Footprint;

typedef struct Analyser {
    const WcetGraph *graph;
    Arena *arena;
    const CostModel *machine;
    uint64_t *numbers;        // of the lines that hold code, in order
    size_t line_count, width; // the width is the count in whole strides
    VECTOR(uint32_t) *set_lines;
    Footprint *footprints; // by region
    State *before;         // by node
    State *at_return;      // by the region of a routine
    bool *is_stale;        // by node
} Analyser;

static int compare_numbers(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void number_lines(Analyser *analyser) {
    uint32_t bytes = analyser->machine->line_bytes;
    VECTOR(uint64_t) numbers = {0};
    for (size_t i = 0; i < analyser->graph->nodes.count; i++) {
        const Node *node = analyser->graph->nodes.items[i];
        for (uint64_t number = node->address / bytes; node->end > node->address && number * bytes < node->end; number++)
            PUSH(analyser->arena, numbers, number);
    }
    if (numbers.count)
        qsort(numbers.items, numbers.count, sizeof *numbers.items, compare_numbers);
    analyser->numbers = numbers.items;
    analyser->set_lines = arena_allocate(analyser->arena, analyser->machine->sets * sizeof *analyser->set_lines);
    for (size_t i = 0; i < numbers.count; i++) {
        if (analyser->line_count && numbers.items[analyser->line_count - 1] == numbers.items[i])
            continue;
        PUSH(analyser->arena, analyser->set_lines[numbers.items[i] % analyser->machine->sets],
             (uint32_t)analyser->line_count);
        numbers.items[analyser->line_count++] = numbers.items[i];
    }
    analyser->width = (analyser->line_count + STRIDE - 1) / STRIDE * STRIDE;
}

typedef struct LineRange {
    size_t first, stop;
} LineRange;

static LineRange lines_of(const Analyser *analyser, const Node *node) {
    if (node->end <= node->address)
        return (LineRange){0, 0};
    uint64_t number = node->address / analyser->machine->line_bytes;
    const uint64_t *found = bsearch(&number, analyser->numbers, analyser->line_count, sizeof number, compare_numbers);
    size_t first = (size_t)(found - analyser->numbers);
    return (LineRange){first, first + ((node->end - 1) / analyser->machine->line_bytes - number) + 1};
}

static size_t set_of(const Analyser *analyser, size_t line) {
    return analyser->numbers[line] % analyser->machine->sets;
}

static bool add_line(const Analyser *analyser, Footprint *footprint, size_t line) {
    bool is_new = !footprint->has[line];
    footprint->has[line] = true;
    footprint->set_size[set_of(analyser, line)] += is_new;
    return is_new;
}

static bool grow_footprint(const Analyser *analyser, const WcetRegion *region) {
    Footprint *footprint = &analyser->footprints[region->id];
    bool has_grown = false;
    for (size_t i = 0; i < region->nodes.count; i++) {
        const Node *node = region->nodes.items[i];
        for (LineRange range = lines_of(analyser, node); range.first < range.stop; range.first++)
            has_grown |= add_line(analyser, footprint, range.first);
        for (size_t call = 0; call < node->calls.count; call++) {
            const Footprint *inner = &analyser->footprints[node->calls.items[call]->callee->region->id];
            for (size_t line = 0; line < analyser->line_count; line++)
                has_grown |= inner->has[line] && add_line(analyser, footprint, line);
        }
    }
    return has_grown;
}

static void find_footprints(Analyser *analyser) {
    const WcetGraph *graph = analyser->graph;
    analyser->footprints = NEW_ARRAY(analyser->arena, Footprint, graph->regions.count);
    for (size_t i = 0; i < graph->regions.count; i++)
        analyser->footprints[i] =
            (Footprint){.has = NEW_ARRAY(analyser->arena, bool, analyser->line_count),
                        .set_size = NEW_ARRAY(analyser->arena, uint32_t, analyser->machine->sets)};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = graph->regions.count; i-- > 0;)
            has_grown |= grow_footprint(analyser, graph->regions.items[i]);
    }
}

static void summarize_routines(const Analyser *analyser) {
    for (size_t i = 0; i < analyser->graph->routines.count; i++) {
        Footprint *footprint = &analyser->footprints[analyser->graph->routines.items[i]->region->id];
        footprint->ageing = NEW_ARRAY(analyser->arena, uint8_t, analyser->width);
        footprint->untouched = NEW_ARRAY(analyser->arena, uint8_t, analyser->width);
        for (size_t line = 0; line < analyser->line_count; line++) {
            uint32_t others = footprint->set_size[set_of(analyser, line)] - footprint->has[line];
            footprint->ageing[line] = (uint8_t)MINIMUM(others, analyser->machine->ways);
            footprint->untouched[line] = footprint->has[line] ? 0 : UINT8_MAX;
        }
    }
}

static bool is_persistent(const Analyser *analyser, const WcetRegion *region, size_t line) {
    const Footprint *footprint = &analyser->footprints[region->id];
    return footprint->has[line] && footprint->set_size[set_of(analyser, line)] <= analyser->machine->ways;
}

static Access fetch(const Analyser *analyser, State state, size_t line) {
    uint8_t *must = state, *may = state + analyser->width;
    uint32_t ways = analyser->machine->ways;
    Access access = must[line] < ways   ? ACCESS_ALWAYS_HIT
                    : may[line] == ways ? ACCESS_ALWAYS_MISS
                                        : ACCESS_UNCLASSIFIED;
    uint8_t oldest = must[line], youngest = may[line];
    size_t set = set_of(analyser, line);
    for (size_t i = 0; i < analyser->set_lines[set].count; i++) {
        uint32_t other = analyser->set_lines[set].items[i];
        must[other] = (uint8_t)(must[other] + (must[other] < oldest));
        may[other] = (uint8_t)(may[other] + (may[other] <= youngest && may[other] < ways));
    }
    must[line] = may[line] = 0;
    return access;
}

static uint8_t older(uint8_t a, uint8_t b) { return a > b ? a : b; }
static uint8_t younger(uint8_t a, uint8_t b) { return a < b ? a : b; }

// Returns a number other than 0 if the ages changed.
static uint8_t join_stride(uint8_t *restrict must, uint8_t *restrict may, const uint8_t *restrict other_must,
                           const uint8_t *restrict other_may) {
    uint8_t changes = 0;
    for (size_t line = 0; line < STRIDE; line++) {
        uint8_t most = older(must[line], other_must[line]), least = younger(may[line], other_may[line]);
        changes |= (uint8_t)((most ^ must[line]) | (least ^ may[line]));
        must[line] = most;
        may[line] = least;
    }
    return changes;
}

// Returns whether `target` changed.
static bool join(const Analyser *analyser, State *target, const uint8_t *state) {
    size_t width = analyser->width;
    State ages = *target;
    if (!ages) {
        *target = arena_copy(analyser->arena, state, 2 * width);
        return true;
    }
    uint8_t changes = 0;
    for (size_t line = 0; line < width; line += STRIDE)
        changes |= join_stride(ages + line, ages + width + line, state + line, state + width + line);
    return changes != 0;
}

// The most that a line of this age can have aged at any time during a call, up to the number of ways.
static uint8_t age_through(uint8_t age, uint8_t ageing, uint8_t ways) {
    return (uint8_t)(age + younger(ageing, (uint8_t)(ways - age)));
}

static void limit_must_stride(uint8_t *restrict must, const uint8_t *restrict before, const uint8_t *restrict ageing,
                              uint8_t ways) {
    for (size_t line = 0; line < STRIDE; line++)
        must[line] = younger(must[line], age_through(before[line], ageing[line], ways));
}

static void limit_may_stride(uint8_t *restrict may, const uint8_t *restrict before, const uint8_t *restrict untouched) {
    for (size_t line = 0; line < STRIDE; line++)
        may[line] = older(may[line], before[line] & untouched[line]);
}

// A callee's states are shared by all of its callers. So after a call each age is also limited by the age before it.
static void limit_ages(const Analyser *analyser, const RoutineCall *call, const uint8_t *before, State after) {
    Footprint callee = analyser->footprints[call->callee->region->id];
    size_t width = analyser->width;
    uint8_t ways = (uint8_t)analyser->machine->ways;
    for (size_t line = 0; line < width; line += STRIDE) {
        limit_must_stride(after + line, before + line, callee.ageing + line, ways);
        limit_may_stride(after + width + line, before + width + line, callee.untouched + line);
    }
}

static void pass_on(Analyser *analyser, const Node *node, const uint8_t *state) {
    for (size_t i = 0; i < node->out.count; i++)
        analyser->is_stale[node->out.items[i]->to->id] |=
            join(analyser, &analyser->before[node->out.items[i]->to->id], state);
    const Routine *routine = node->routine;
    if (node->returns && join(analyser, &analyser->at_return[routine->region->id], state))
        for (size_t i = 0; i < routine->callers.count; i++)
            analyser->is_stale[routine->callers.items[i]->node->id] = true;
}

static void update(Analyser *analyser, const Node *node, State state, State after) {
    memcpy(state, analyser->before[node->id], 2 * analyser->width);
    for (LineRange range = lines_of(analyser, node); range.first < range.stop; range.first++)
        fetch(analyser, state, range.first);
    if (!node->calls.count)
        pass_on(analyser, node, state);
    for (size_t i = 0; i < node->calls.count; i++) {
        const RoutineCall *call = node->calls.items[i];
        uint32_t entry = call->callee->entry->to->id;
        analyser->is_stale[entry] |= join(analyser, &analyser->before[entry], state);
        if (!analyser->at_return[call->callee->region->id])
            continue;
        memcpy(after, analyser->at_return[call->callee->region->id], 2 * analyser->width);
        limit_ages(analyser, call, state, after);
        pass_on(analyser, node, after);
    }
}

static void find_states(Analyser *analyser, State state) {
    const WcetGraph *graph = analyser->graph;
    State after = NEW_ARRAY(analyser->arena, uint8_t, 2 * analyser->width);
    memset(state, (int)analyser->machine->ways, 2 * analyser->width);
    analyser->is_stale[0] = join(analyser, &analyser->before[0], state);
    for (bool is_stable = false; !is_stable;) {
        is_stable = true;
        for (size_t i = 0; i < graph->nodes.count; i++) {
            if (!analyser->is_stale[i] || !analyser->before[i])
                continue;
            analyser->is_stale[i] = is_stable = false;
            update(analyser, graph->nodes.items[i], state, after);
        }
    }
}

static void classify(const Analyser *analyser, const Node *node, State state, CacheAnalysis *result) {
    if (!analyser->before[node->id])
        return; // it follows a call that never returns
    memcpy(state, analyser->before[node->id], 2 * analyser->width);
    for (LineRange range = lines_of(analyser, node); range.first < range.stop; range.first++) {
        CacheLine *line = &result->lines[range.first];
        Access access = fetch(analyser, state, range.first);
        bool persists = is_persistent(analyser, node->region, range.first);
        if (access == ACCESS_UNCLASSIFIED && persists)
            result->persistent_fetches++;
        else
            result->fetch_counts[access]++;
        if (access != ACCESS_ALWAYS_HIT)
            PUSH(analyser->arena, line->fetches, node);
        if (access != ACCESS_ALWAYS_HIT && !persists)
            PUSH(analyser->arena, line->lone_fetches, node);
    }
    for (size_t i = 0; i < node->calls.count; i++) {
        const RoutineCall *call = node->calls.items[i];
        const uint8_t *ageing = analyser->footprints[call->callee->region->id].ageing;
        uint8_t ways = (uint8_t)analyser->machine->ways;
        for (size_t line = 0; line < analyser->line_count; line++)
            if (is_persistent(analyser, call->callee->region, line) && !is_persistent(analyser, node->region, line) &&
                age_through(state[line], ageing[line], ways) == ways)
                PUSH(analyser->arena, result->lines[line].calls, call);
    }
}

static void charge_entries(const Analyser *analyser, const WcetRegion *region, CacheAnalysis *result) {
    const Routine *task = analyser->graph->routines.items[0];
    for (size_t line = 0; line < analyser->line_count; line++) {
        if (!is_persistent(analyser, region, line))
            continue;
        // The task's entry arc also counts its recursive calls, which only adds to the limit.
        if (region == task->region)
            PUSH(analyser->arena, result->lines[line].arcs, task->entry);
        for (size_t i = 0; i < region->entries.count && !is_persistent(analyser, region->parent, line); i++)
            PUSH(analyser->arena, result->lines[line].arcs, region->entries.items[i]);
    }
}

CacheAnalysis analyse_cache(const WcetGraph *graph) {
    Arena *arena = graph->arena;
    Analyser analyser = {.graph = graph,
                         .arena = arena,
                         .machine = graph->listing->machine,
                         .before = NEW_ARRAY(arena, State, graph->nodes.count),
                         .at_return = NEW_ARRAY(arena, State, graph->regions.count),
                         .is_stale = NEW_ARRAY(arena, bool, graph->nodes.count)};
    number_lines(&analyser);
    if (analyser.line_count * graph->nodes.count > MOST_STATE_BYTES)
        fail("the task is too large for the cache analysis: %zu blocks on %zu lines", graph->nodes.count,
             analyser.line_count);
    find_footprints(&analyser);
    summarize_routines(&analyser);
    State state = NEW_ARRAY(arena, uint8_t, 2 * analyser.width);
    find_states(&analyser, state);
    CacheAnalysis result = {.lines = NEW_ARRAY(arena, CacheLine, analyser.line_count),
                            .line_count = analyser.line_count};
    for (size_t i = 0; i < graph->nodes.count; i++)
        classify(&analyser, graph->nodes.items[i], state, &result);
    for (size_t i = 0; i < graph->regions.count; i++)
        charge_entries(&analyser, graph->regions.items[i], &result);
    return result;
}
