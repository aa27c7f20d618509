// Looks backwards from a call, on every path to it, for its size or for the functions that it can reach.
#include "wcet/wcet.h"

#include <math.h>

typedef struct BackwardStep {
    const Node *node;
    intptr_t wanted; // the register that holds the size, or NO_REGISTER in a search for marks
} BackwardStep;

// What the nearest points before a call say about it.
typedef struct Lookback {
    Arena *arena;
    MarkKind kind;
    bool has_failed;
    int64_t largest_constant;
    VECTOR(const FlowMark *) marks;
} Lookback;

static bool leaves_routine(const Node *node, const DecodedInstruction *operation) {
    const Point *point = operation->point;
    bool stays = point->table.count || (point->target && !node->calls.count);
    return operation->flow == FLOW_CALL || (operation->flow == FLOW_JUMP && !stays);
}

// GCC keeps values in any register across a call whose callee it knows to leave that register alone.
static uint16_t registers_written(const Node *node, const DecodedInstruction *operation) {
    if (!leaves_routine(node, operation))
        return operation->writes;
    return operation->point->target && node->calls.count ? (uint16_t)~node->calls.items[0]->callee->keeps : UINT16_MAX;
}

uint16_t registers_kept(const Routine *routine) {
    uint16_t written = 0;
    for (size_t i = 0; i < routine->nodes.count; i++)
        FOR_EACH_POINT (point, routine->nodes.items[i])
            for (uint32_t index = 0; index < point->operation_count; index++)
                written |= registers_written(routine->nodes.items[i], &point->operations[index]);
    return (uint16_t)~written;
}

// This and the next return whether the search ends at the point.
static bool seek_constant(Lookback *lookback, BackwardStep *search, const Point *point) {
    for (uint32_t i = point->operation_count; i-- > 0;) {
        const DecodedInstruction *operation = &point->operations[i];
        if (!(registers_written(search->node, operation) >> search->wanted & 1))
            continue;
        if (operation->copies == NO_REGISTER) {
            lookback->has_failed |= operation->sets < 0;
            lookback->largest_constant = MAXIMUM(lookback->largest_constant, operation->sets);
            return true;
        }
        search->wanted = operation->copies;
    }
    return false;
}

static bool seek_mark(Lookback *lookback, const Point *point) {
    if (point->mark && point->mark->kind == lookback->kind) {
        PUSH(lookback->arena, lookback->marks, point->mark);
        return true;
    }
    // Any mark further back is that of another call.
    bool is_indirect_call = point->operation_count && point->operations->flow == FLOW_CALL && !point->name;
    bool is_too_far =
        lookback->kind == MARK_SIZE ? point->mark && point->mark->kind == MARK_SIZE_END : is_indirect_call;
    lookback->has_failed |= is_too_far;
    return is_too_far;
}

static Lookback look_back(Arena *arena, const Node *start, int wanted, MarkKind kind) {
    Lookback lookback = {arena, .kind = kind};
    Map seen = {0};
    VECTOR(BackwardStep) pending = {0};
    PUSH(arena, pending, ((BackwardStep){start, wanted}));
    for (int skipped = 1; pending.count; skipped = 0) { // the call itself, the first time
        BackwardStep search = POP(pending);
        bool is_settled = false;
        for (const Point *point = search.node->stop - skipped; !is_settled && point-- != search.node->first;)
            is_settled = wanted == NO_REGISTER ? seek_mark(&lookback, point) : seek_constant(&lookback, &search, point);
        for (size_t i = 0; i < search.node->in.count && !is_settled; i++) {
            BackwardStep earlier = {search.node->in.items[i]->from, search.wanted};
            void **place = map_place(arena, &seen, &earlier, sizeof earlier);
            lookback.has_failed |= !earlier.node;
            if (earlier.node && !*place)
                PUSH(arena, pending, earlier);
            *place = arena;
        }
    }
    return lookback;
}

Strings find_call_targets(Arena *arena, const Node *node) {
    Lookback lookback = look_back(arena, node, NO_REGISTER, MARK_TARGETS);
    Strings targets = {0};
    for (size_t i = 0; i < lookback.marks.count; i++) {
        Strings names = split_string(arena, lookback.marks.items[i]->text, " ");
        lookback.has_failed |= !names.count;
        for (size_t name = 0; name < names.count; name++)
            PUSH(arena, targets, names.items[name]);
    }
    return lookback.has_failed || node->stop[-1].is_inline ? (Strings){0} : targets;
}

CallSize find_call_size(Arena *arena, const Node *node) {
    Lookback constants = look_back(arena, node, SIZE_REGISTER, MARK_SIZE);
    CallSize size = {.reached = (double)constants.largest_constant};
    if (!constants.has_failed)
        return (CallSize){size.reached, .most = size.reached};
    Lookback marked = look_back(arena, node, NO_REGISTER, MARK_SIZE);
    if (marked.has_failed || !marked.marks.count)
        return (CallSize){size.reached, .most = INFINITY};
    size.mark = marked.marks.items[0];
    for (size_t i = 0; i < marked.marks.count; i++) {
        const FlowMark *mark = marked.marks.items[i];
        size.reached = fmax(size.reached, (double)mark->minimum);
        size.most = fmax(size.most, (double)mark->maximum);
        size.mark = mark->id && size.mark && size.mark->id == mark->id ? size.mark : NULL;
    }
    return size;
}
