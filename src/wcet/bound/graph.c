// Rebuilds the control-flow graph of the machine code that the entry can reach. The labels of the assembly text say
// where a transfer goes, and the decoded bytes must agree. Whatever cannot be followed becomes a problem.
#include "hunch/wcet.h"

#include <stdlib.h>
#include <string.h>

typedef struct Explorer {
    WcetGraph *graph;
    Arena *arena;
    const Listing *listing;
    Node **nodes;       // by the index of the first point
    Routine **routines; // likewise
} Explorer;

void graph_complain(WcetGraph *graph, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < graph->problems.count; i++)
        if (graph->problems.items[i].location.line == location.line &&
            !strcmp(graph->problems.items[i].message, message))
            return;
    PUSH(graph->arena, graph->problems, ((Problem){location, arena_format(graph->arena, "%s", message)}));
}

void graph_fail(const WcetGraph *graph) {
    for (size_t i = 0; i < graph->problems.count; i++)
        diagnose(SEVERITY_ERROR, graph->problems.items[i].location, "%s", graph->problems.items[i].message);
    fail_with_status(EXIT_BAD_INPUT);
}

uint64_t graph_code_bytes(const WcetGraph *graph) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < graph->nodes.count; i++)
        bytes += graph->nodes.items[i]->end - graph->nodes.items[i]->address;
    return bytes;
}

Location node_location(const Node *node) {
    Location location = node->routine->symbol ? node->routine->symbol->location : (Location){0};
    FOR_EACH_POINT (point, node)
        if (point->kind == POINT_INSTRUCTION && point->location.file && point->location.line)
            location = point->location;
    return location;
}

uint32_t node_mark_count(const Node *node, MarkKind kind, uint32_t id) {
    uint32_t count = 0;
    FOR_EACH_POINT (point, node)
        count += point->mark && point->mark->kind == kind && point->mark->id == id;
    return count;
}

static size_t index_of(const Explorer *explorer, const Point *point) {
    return (size_t)(point - explorer->listing->points.items);
}

static Flow flow_after(const Point *point) {
    Flow flow = FLOW_NEXT;
    for (uint32_t i = 0; i < point->operation_count && flow == FLOW_NEXT; i++)
        flow = point->operations[i].flow;
    return flow;
}

// The point at which control goes on, or NULL where the function's code ends.
static const Point *point_after(const Explorer *explorer, const Point *point) {
    const Point *next = point + 1;
    bool is_last = index_of(explorer, next) == explorer->listing->points.count;
    return is_last || next->kind == POINT_FUNCTION || next->leads_nowhere ? NULL : next;
}

// GCC names its clones by suffixes: filter.isra.0.
static const Symbol *symbol_of(const Explorer *explorer, const char *name) {
    char *stem = arena_format(explorer->arena, "%s", name);
    const Symbol *symbol;
    while (!(symbol = ir_find_symbol(explorer->listing->module, stem)) && strrchr(stem, '.'))
        *strrchr(stem, '.') = 0;
    return symbol;
}

static Node *node_at(Explorer *explorer, Routine *routine, const Point *first) {
    Node **place = &explorer->nodes[index_of(explorer, first)];
    if (*place && (*place)->routine != routine)
        graph_complain(explorer->graph, node_location(*place), "'%s' jumps into '%s'", routine->name,
                       (*place)->routine->name);
    if (*place)
        return *place;
    Node *node = *place = NEW(explorer->arena, Node);
    *node = (Node){.id = (uint32_t)explorer->graph->nodes.count, .routine = routine, .first = first};
    node->address = node->end = first->address;
    for (const Point *point = first; point;) {
        if (point->address != node->end || (point->kind == POINT_INSTRUCTION && !point->operation_count))
            graph_complain(explorer->graph, point->location, "the code of '%s' is not in one piece", routine->name);
        for (uint32_t i = 0; i < point->operation_count; i++)
            node->cycles += point->operations[i].cycles;
        node->end = point->end;
        node->stop = point + 1;
        const Point *next = flow_after(point) == FLOW_NEXT ? point_after(explorer, point) : NULL;
        point = next && !next->is_target ? next : NULL;
    }
    PUSH(explorer->arena, explorer->graph->nodes, node);
    PUSH(explorer->arena, routine->nodes, node);
    return node;
}

static WcetArc *add_arc(Explorer *explorer, Node *from, Node *to, uint32_t cycles) {
    for (size_t i = 0; from && i < from->out.count; i++)
        if (from->out.items[i]->to == to && from->out.items[i]->cycles == cycles)
            return from->out.items[i];
    WcetArc *arc = NEW(explorer->arena, WcetArc);
    *arc = (WcetArc){.from = from, .to = to, .cycles = cycles};
    if (from)
        PUSH(explorer->arena, from->out, arc);
    PUSH(explorer->arena, to->in, arc);
    return arc;
}

static void fall_through(Explorer *explorer, Node *node) {
    const Point *next = point_after(explorer, node->stop - 1);
    if (next && next->address != node->end)
        graph_complain(explorer->graph, node_location(node), "the code of '%s' is not in one piece",
                       node->routine->name);
    if (next)
        add_arc(explorer, node, node_at(explorer, node->routine, next), 0);
}

static void jump_to(Explorer *explorer, Node *node, const Point *label, uint32_t cycles) {
    if (label && label->kind == POINT_LABEL)
        add_arc(explorer, node, node_at(explorer, node->routine, label), cycles);
    else
        graph_complain(explorer->graph, node_location(node), "cannot follow a jump out of '%s'", node->routine->name);
}

static Routine *routine_at(Explorer *explorer, const Point *label);

// Returns whether the callee may come back.
static bool add_call(Explorer *explorer, Node *node, const Point *label) {
    Call *call = NEW(explorer->arena, Call);
    *call = (Call){.node = node, .callee = routine_at(explorer, label)};
    PUSH(explorer->arena, node->calls, call);
    PUSH(explorer->arena, call->callee->callers, call);
    return call->callee->returns || !call->callee->is_complete;
}

static void follow_call(Explorer *explorer, Node *node, const Point *label, bool is_tail) {
    const Point *point = node->stop - 1;
    const Symbol *symbol = point->name ? symbol_of(explorer, point->name) : NULL;
    bool comes_back = !symbol || !(symbol->flags & SYMBOL_NORETURN);
    if (label)
        comes_back = add_call(explorer, node, label);
    if (symbol && (symbol->flags & SYMBOL_RETURNS_TWICE || strstr(symbol->name, "longjmp")))
        graph_complain(explorer->graph, node_location(node), "'%s' makes control flow that cannot be bounded",
                       symbol->name);
    if (comes_back && is_tail)
        node->returns = true;
    else if (comes_back)
        fall_through(explorer, node);
}

static void follow(Explorer *explorer, Node *node) {
    const Point *point = node->stop - 1;
    Flow flow = flow_after(point);
    const Point *label = flow != FLOW_NEXT && point->name ? map_get(&explorer->listing->labels, point->name) : NULL;
    if (label && point->operation_count && point->operations[0].target != label->address)
        graph_complain(explorer->graph, node_location(node),
                       "the linker sends this transfer to another '%s'; link an executable, with one definition",
                       point->name);
    if (flow == FLOW_NEXT) {
        fall_through(explorer, node);
    } else if (flow == FLOW_BRANCH) {
        fall_through(explorer, node);
        jump_to(explorer, node, label,
                label && label->address != node->end ? explorer->listing->machine->redirect_cycles : 0);
    } else if (flow == FLOW_JUMP && point->table.count) {
        for (size_t i = 0; i < point->table.count; i++)
            jump_to(explorer, node, map_get(&explorer->listing->labels, point->table.items[i]), 0);
    } else if (flow == FLOW_JUMP && label && label->kind == POINT_LABEL) {
        jump_to(explorer, node, label, 0);
    } else if (flow == FLOW_JUMP || flow == FLOW_CALL) {
        follow_call(explorer, node, label, flow == FLOW_JUMP);
    } else if (flow == FLOW_RETURN) {
        node->returns = true;
    } else if (flow == FLOW_UNKNOWN) {
        graph_complain(explorer->graph, node_location(node),
                       "the machine model cannot price '%s'; move it to an external function with a stated cost",
                       arena_string(explorer->arena, point->source + 1, point->length - 1));
    }
}

// GCC keeps values in any register across a call whose callee it knows to leave that register alone.
static uint16_t registers_written(const Explorer *explorer, const Node *node, const Operation *operation) {
    const Point *point = operation->point;
    if ((operation->flow != FLOW_CALL && operation->flow != FLOW_JUMP) || point->table.count)
        return operation->writes;
    if (!point->name || !map_get(&explorer->listing->labels, point->name))
        return UINT16_MAX;
    return node->calls.count ? (uint16_t)~node->calls.items[0]->callee->keeps : operation->writes;
}

static uint16_t registers_kept(const Explorer *explorer, const Routine *routine) {
    uint16_t written = 0;
    for (size_t i = 0; i < routine->nodes.count; i++)
        FOR_EACH_POINT (point, routine->nodes.items[i])
            for (uint32_t index = 0; index < point->operation_count; index++)
                written |= registers_written(explorer, routine->nodes.items[i], &point->operations[index]);
    return (uint16_t)~written;
}

// What the nearest points before a call say about it, on every path to it.
typedef struct Lookback {
    bool has_failed;
    int64_t largest_size;
    Strings targets;
} Lookback;

typedef struct Search {
    const Node *node;
    intptr_t wanted; // the register that holds the size, or NO_REGISTER in a search for targets
} Search;

// Returns whether the search ends at this point.
static bool inspect(Explorer *explorer, Lookback *lookback, Search *search, const Point *point) {
    for (uint32_t i = point->operation_count; search->wanted != NO_REGISTER && i-- > 0;) {
        const Operation *operation = &point->operations[i];
        if (!(registers_written(explorer, search->node, operation) >> search->wanted & 1))
            continue;
        if (operation->copies == NO_REGISTER) {
            lookback->has_failed |= operation->sets < 0;
            lookback->largest_size = MAXIMUM(lookback->largest_size, operation->sets);
            return true;
        }
        search->wanted = operation->copies;
    }
    if (search->wanted != NO_REGISTER || !point->mark || point->mark->kind != MARK_TARGETS)
        return false;
    Strings names = split_string(explorer->arena, point->mark->text, " ");
    lookback->has_failed |= !names.count;
    for (size_t i = 0; i < names.count; i++)
        PUSH(explorer->arena, lookback->targets, names.items[i]);
    return true;
}

static Lookback look_back(Explorer *explorer, const Node *start, int wanted) {
    Lookback lookback = {0};
    Map seen = {0};
    VECTOR(Search) pending = {0};
    PUSH(explorer->arena, pending, ((Search){start, wanted}));
    for (int skipped = 1; pending.count; skipped = 0) { // the call itself, the first time
        Search search = POP(pending);
        bool is_settled = false;
        for (const Point *point = search.node->stop - skipped; !is_settled && point != search.node->first;)
            is_settled = inspect(explorer, &lookback, &search, --point);
        for (size_t i = 0; i < search.node->in.count && !is_settled; i++) {
            Search earlier = {search.node->in.items[i]->from, search.wanted};
            void **place = map_place(explorer->arena, &seen, &earlier, sizeof earlier);
            lookback.has_failed |= !earlier.node;
            if (earlier.node && !*place)
                PUSH(explorer->arena, pending, earlier);
            *place = explorer;
        }
    }
    return lookback;
}

static void resolve_indirect_call(Explorer *explorer, Node *node) {
    Lookback lookback = look_back(explorer, node, NO_REGISTER);
    for (size_t i = 0; i < lookback.targets.count && !lookback.has_failed; i++) {
        const Point *label = map_get(&explorer->listing->labels, lookback.targets.items[i]);
        // A function that GCC dropped has no address left for the call to reach.
        if (label)
            add_call(explorer, node, label);
    }
    if (lookback.has_failed || !node->calls.count)
        graph_complain(explorer->graph, node_location(node),
                       "cannot tell what this indirect call reaches; take the pointer from a const table of this "
                       "program's functions, or call them by name in a switch");
}

static void price_external_call(Explorer *explorer, Node *node) {
    const Point *point = node->stop - 1;
    const External *external = listing_external(explorer->listing, point);
    if (!external) {
        graph_complain(explorer->graph, node_location(node),
                       "'%s' has no stated cost; compile its source with the program, or add \"%s\": {\"cycles\": N} "
                       "to \"externals\" in a copy of %s and pass --machine=FILE",
                       point->name, point->name, explorer->listing->machine->path);
        return;
    }
    Lookback lookback = external->cycles_per_byte > 0 ? look_back(explorer, node, SIZE_REGISTER) : (Lookback){0};
    if (lookback.has_failed && external->largest_size == 0)
        graph_complain(explorer->graph, node_location(node),
                       "the size of this '%s' is not a constant; add \"largest_size\": N to its entry in a copy of %s "
                       "and pass --machine=FILE",
                       point->name, explorer->listing->machine->path);
    explorer->listing->points.items[index_of(explorer, point)].has_unknown_size = lookback.has_failed;
    double size = (double)lookback.largest_size;
    node->cycles += external_cycles(external, lookback.has_failed ? MAXIMUM(size, external->largest_size) : size);
}

static Routine *routine_at(Explorer *explorer, const Point *label) {
    Routine **place = &explorer->routines[index_of(explorer, label)];
    if (*place)
        return *place;
    Routine *routine = *place = NEW(explorer->arena, Routine);
    routine->name = label->name;
    routine->symbol = symbol_of(explorer, label->name);
    PUSH(explorer->arena, explorer->graph->routines, routine);
    routine->entry = add_arc(explorer, NULL, node_at(explorer, routine, label), 0);
    for (size_t i = 0; i < routine->nodes.count; i++) {
        follow(explorer, routine->nodes.items[i]);
        routine->returns |= routine->nodes.items[i]->returns;
    }
    routine->is_complete = true;
    routine->keeps = registers_kept(explorer, routine);
    // These look backwards from a call, so they wait for all of the routine's arcs.
    for (size_t i = 0; i < routine->nodes.count; i++) {
        Node *node = routine->nodes.items[i];
        const Point *point = node->stop - 1;
        if ((flow_after(point) != FLOW_CALL && flow_after(point) != FLOW_JUMP) || point->table.count)
            continue;
        if (!point->name)
            resolve_indirect_call(explorer, node);
        else if (!map_get(&explorer->listing->labels, point->name))
            price_external_call(explorer, node);
    }
    return routine;
}

WcetGraph *graph_build(const Listing *listing) {
    Arena *arena = listing->arena;
    WcetGraph *graph = NEW(arena, WcetGraph);
    *graph = (WcetGraph){.arena = arena, .listing = listing};
    Explorer explorer = {.graph = graph,
                         .arena = arena,
                         .listing = listing,
                         .nodes = NEW_ARRAY(arena, Node *, listing->points.count),
                         .routines = NEW_ARRAY(arena, Routine *, listing->points.count)};
    const Point *entry = map_get(&listing->labels, listing->entry);
    if (!entry)
        fail_internal("wcet: the assembly has no function '%s'", listing->entry);
    routine_at(&explorer, entry);
    graph_find_regions(graph);
    return graph;
}
