// Abstract interpretation of an LRU instruction cache that is empty when the task starts.
//   must:        an upper bound on each line's age; a line below the number of ways is sure to hit
//   may:         a lower bound; a line at the number of ways is sure to miss
//   persistence: where a region and its callees touch no more lines of a set than it has ways, each of those lines
//                misses at most once for each entry into the region
#include "hunch/wcet.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_STATE_BYTES = 1 << 28 };

// Ages by line: `line_count` of the must analysis, then as many of the may analysis. NULL is not yet reached.
typedef uint8_t *State;

typedef struct Footprint {
    bool *has;          // by line
    uint32_t *set_size; // by set
} Footprint;

typedef struct Analyser {
    const WcetGraph *graph;
    Arena *arena;
    const Machine *machine;
    uint64_t *numbers; // of the lines that hold code, in order
    size_t line_count;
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
        analyser->footprints[i] = (Footprint){NEW_ARRAY(analyser->arena, bool, analyser->line_count),
                                              NEW_ARRAY(analyser->arena, uint32_t, analyser->machine->sets)};
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = graph->regions.count; i-- > 0;)
            has_grown |= grow_footprint(analyser, graph->regions.items[i]);
    }
}

static bool is_persistent(const Analyser *analyser, const WcetRegion *region, size_t line) {
    const Footprint *footprint = &analyser->footprints[region->id];
    return footprint->has[line] && footprint->set_size[set_of(analyser, line)] <= analyser->machine->ways;
}

static Access fetch(const Analyser *analyser, State state, size_t line) {
    uint8_t *must = state, *may = state + analyser->line_count;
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

// Returns whether `target` changed.
static bool join(const Analyser *analyser, State *target, const uint8_t *state) {
    size_t count = analyser->line_count;
    if (!*target) {
        *target = arena_copy(analyser->arena, state, 2 * count);
        return true;
    }
    bool has_changed = false;
    for (size_t i = 0; i < 2 * count; i++) {
        if (i < count ? state[i] > (*target)[i] : state[i] < (*target)[i]) {
            (*target)[i] = state[i];
            has_changed = true;
        }
    }
    return has_changed;
}

// The most that a line of this age can have aged at any time during the call.
static uint32_t age_through(const Analyser *analyser, const Call *call, size_t line, uint32_t age) {
    const Footprint *footprint = &analyser->footprints[call->callee->region->id];
    return age + footprint->set_size[set_of(analyser, line)] - footprint->has[line];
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

// A callee's states are shared by all of its callers. So after a call each age is also limited by the age before it.
static void update(Analyser *analyser, const Node *node, State state, State after) {
    memcpy(state, analyser->before[node->id], 2 * analyser->line_count);
    for (LineRange range = lines_of(analyser, node); range.first < range.stop; range.first++)
        fetch(analyser, state, range.first);
    if (!node->calls.count)
        pass_on(analyser, node, state);
    for (size_t i = 0; i < node->calls.count; i++) {
        const Call *call = node->calls.items[i];
        uint32_t entry = call->callee->entry->to->id;
        analyser->is_stale[entry] |= join(analyser, &analyser->before[entry], state);
        if (!analyser->at_return[call->callee->region->id])
            continue;
        memcpy(after, analyser->at_return[call->callee->region->id], 2 * analyser->line_count);
        uint8_t *may = after + analyser->line_count;
        for (size_t line = 0; line < analyser->line_count; line++) {
            after[line] = (uint8_t)MINIMUM(after[line], age_through(analyser, call, line, state[line]));
            if (!analyser->footprints[call->callee->region->id].has[line])
                may[line] = MAXIMUM(may[line], state[analyser->line_count + line]);
        }
        pass_on(analyser, node, after);
    }
}

static void find_states(Analyser *analyser, State state) {
    const WcetGraph *graph = analyser->graph;
    State after = NEW_ARRAY(analyser->arena, uint8_t, 2 * analyser->line_count);
    memset(state, (int)analyser->machine->ways, 2 * analyser->line_count);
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
    memcpy(state, analyser->before[node->id], 2 * analyser->line_count);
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
        const Call *call = node->calls.items[i];
        for (size_t line = 0; line < analyser->line_count; line++)
            if (is_persistent(analyser, call->callee->region, line) && !is_persistent(analyser, node->region, line) &&
                age_through(analyser, call, line, state[line]) >= analyser->machine->ways)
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
    State state = NEW_ARRAY(arena, uint8_t, 2 * analyser.line_count);
    find_states(&analyser, state);
    CacheAnalysis result = {.lines = NEW_ARRAY(arena, CacheLine, analyser.line_count),
                            .line_count = analyser.line_count};
    for (size_t i = 0; i < graph->nodes.count; i++)
        classify(&analyser, graph->nodes.items[i], state, &result);
    for (size_t i = 0; i < graph->regions.count; i++)
        charge_entries(&analyser, graph->regions.items[i], &result);
    return result;
}
