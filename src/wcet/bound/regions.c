// Finds the cycles of the machine graph and the facts that bound them, whatever GCC has made of the source's loops.
// A strongly connected region that holds a loop's body mark but not its entry mark passes that body a bounded number
// of times for each entry. Those nodes are taken out, and the cycles that remain need facts of their own.
#include "wcet/wcet.h"

#include <string.h>

typedef VECTOR(Node *) Nodes;

typedef struct Finder {
    WcetGraph *graph;
    Arena *arena;
    Map restricted;             // the names whose counts a restriction limits
    VECTOR(Location) unbounded; // the loops that lack a fact
    uint32_t *stamps, stamp;    // by node: the set that it was last put in
} Finder;

static uint32_t stamp_all(Finder *finder, Node *const *nodes, size_t count) {
    finder->stamp++;
    for (size_t i = 0; i < count; i++)
        finder->stamps[nodes[i]->id] = finder->stamp;
    return finder->stamp;
}

// The first half of Kosaraju's algorithm: the nodes in postorder, along arcs that stay among them.
static Nodes postorder(Finder *finder, Nodes nodes) {
    typedef struct Frame {
        Node *node;
        size_t next;
    } Frame;
    uint32_t unvisited = stamp_all(finder, nodes.items, nodes.count);
    VECTOR(Frame) stack = {0};
    Nodes order = {0};
    for (size_t i = 0; i < nodes.count; i++) {
        for (Node *node = nodes.items[i];;) {
            if (node && finder->stamps[node->id] == unvisited) {
                finder->stamps[node->id] = 0;
                PUSH(finder->arena, stack, ((Frame){node, 0}));
            }
            if (!stack.count)
                break;
            Frame *top = &LAST(stack);
            node = top->next < top->node->out.count ? top->node->out.items[top->next++]->to : NULL;
            if (!node)
                PUSH(finder->arena, order, POP(stack).node);
        }
    }
    return order;
}

// The second half: what reaches `start` among the nodes that are still unclaimed. NULL if that holds no cycle.
static WcetRegion *claim_component(Finder *finder, Node *start, uint32_t unclaimed) {
    WcetRegion region = {0};
    bool has_self_arc = false;
    finder->stamps[start->id] = 0;
    PUSH(finder->arena, region.nodes, start);
    for (size_t i = 0; i < region.nodes.count; i++) {
        const Node *node = region.nodes.items[i];
        for (size_t arc = 0; arc < node->in.count; arc++) {
            Node *from = node->in.items[arc]->from;
            has_self_arc |= from == node;
            if (from && finder->stamps[from->id] == unclaimed) {
                finder->stamps[from->id] = 0;
                PUSH(finder->arena, region.nodes, from);
            }
        }
    }
    return region.nodes.count > 1 || has_self_arc ? arena_copy(finder->arena, &region, sizeof region) : NULL;
}

static void adopt(Finder *finder, WcetRegion *region, WcetRegion *parent) {
    region->id = (uint32_t)finder->graph->regions.count;
    region->parent = parent;
    PUSH(finder->arena, finder->graph->regions, region);
    uint32_t inside = stamp_all(finder, region->nodes.items, region->nodes.count);
    for (size_t i = 0; i < region->nodes.count; i++) {
        Node *node = region->nodes.items[i];
        node->region = region;
        for (size_t arc = 0; parent && arc < node->in.count; arc++)
            if (!node->in.items[arc]->from || finder->stamps[node->in.items[arc]->from->id] != inside)
                PUSH(finder->arena, region->entries, node->in.items[arc]);
    }
}

static bool is_restricted(const Finder *finder, const Node *node) {
    FOR_EACH_POINT (point, node)
        if (is_total_of_task(finder->graph, point->mark, MARK_TOTAL) ||
            (point->mark && point->mark->kind == MARK_NAMED && map_get(&finder->restricted, point->mark->text)))
            return true;
    return false;
}

// Fills in the region's loops, and returns the nodes that none of them bounds.
static Nodes apply_loops(Finder *finder, WcetRegion *region) {
    Map entered = {0}, listed = {0};
    for (size_t i = 0; i < region->nodes.count; i++)
        FOR_EACH_POINT (point, region->nodes.items[i])
            if (point->mark && point->mark->kind == MARK_LOOP_ENTRY)
                *map_place(finder->arena, &entered, &point->mark->id, sizeof(uint32_t)) = (void *)point->mark;
    Nodes rest = {0};
    for (size_t i = 0; i < region->nodes.count; i++) {
        bool is_bounded = false;
        FOR_EACH_POINT (point, region->nodes.items[i]) {
            const FlowMark *mark = point->mark;
            if (!mark || mark->kind != MARK_LOOP_BODY || !strcmp(mark->text, TOTAL_TRIPS) ||
                map_find(&entered, &mark->id, sizeof mark->id))
                continue;
            is_bounded = true;
            void **place = map_place(finder->arena, &listed, &mark->id, sizeof mark->id);
            if (!*place)
                PUSH(finder->arena, region->loops, mark);
            *place = (void *)mark;
        }
        if (!is_bounded)
            PUSH(finder->arena, rest, region->nodes.items[i]);
    }
    return rest;
}

// The first line among the cycle's exit tests is most often the line of the loop statement.
static Location loop_location(Finder *finder, const WcetRegion *region) {
    uint32_t inside = stamp_all(finder, region->nodes.items, region->nodes.count);
    Location best = {0};
    for (size_t i = 0; i < region->nodes.count; i++) {
        const Node *node = region->nodes.items[i];
        for (size_t arc = 0; arc < node->out.count; arc++)
            if (finder->stamps[node->out.items[arc]->to->id] != inside &&
                (!best.file || node_location(node).line < best.line))
                best = node_location(node);
    }
    return best.file ? best : node_location(region->nodes.items[0]);
}

static void decompose(Finder *finder, WcetRegion *parent, Nodes nodes) {
    Nodes order = postorder(finder, nodes);
    uint32_t unclaimed = stamp_all(finder, nodes.items, nodes.count);
    VECTOR(WcetRegion *) cycles = {0};
    while (order.count) {
        Node *node = POP(order);
        WcetRegion *region = finder->stamps[node->id] == unclaimed ? claim_component(finder, node, unclaimed) : NULL;
        if (region)
            PUSH(finder->arena, cycles, region);
    }
    for (size_t i = 0; i < cycles.count; i++) {
        WcetRegion *region = cycles.items[i];
        adopt(finder, region, parent);
        Nodes rest = apply_loops(finder, region);
        if (!region->loops.count) {
            rest.count = 0;
            for (size_t node = 0; node < region->nodes.count; node++)
                if (!is_restricted(finder, region->nodes.items[node]))
                    PUSH(finder->arena, rest, region->nodes.items[node]);
        }
        if (rest.count < region->nodes.count) {
            decompose(finder, region, rest);
            continue;
        }
        PUSH(finder->arena, finder->unbounded, loop_location(finder, region));
        // The loops inside it may lack bounds too.
        rest.count = 0;
        for (size_t node = 0; node < region->nodes.count; node++)
            if (region->nodes.items[node] != region->entries.items[0]->to)
                PUSH(finder->arena, rest, region->nodes.items[node]);
        decompose(finder, region, rest);
    }
}

static bool is_beside(Location a, Location b) {
    return a.file && b.file && a.line == b.line && a.column != b.column && !strcmp(a.file, b.file);
}

static bool shares_its_line(const Finder *finder, Location loop) {
    const Listing *listing = finder->graph->listing;
    for (size_t i = 0; i < finder->unbounded.count; i++)
        if (is_beside(loop, finder->unbounded.items[i]))
            return true;
    for (const Point *point = listing->points.items; point < END(listing->points); point++)
        if (point->mark && point->mark->kind == MARK_LOOP_BODY && is_beside(loop, point->mark->location))
            return true;
    return false;
}

// The test may stand inside its loop, or in a macro.
static bool has_loop_keyword(Arena *arena, Location location) {
    Strings words = split_string(arena, source_line(arena, &(Map){0}, location), " \t(){};:");
    return !words.count || *last_among(&words, "for while do");
}

// A line names a loop that starts there, and a column the innermost loop around it.
static void ask_for_bound(const Finder *finder, Location loop) {
    bool needs_column = loop.file && (shares_its_line(finder, loop) || !has_loop_keyword(finder->arena, loop));
    const char *column = needs_column ? arena_format(finder->arena, ":%u", loop.column) : "";
    graph_complain(finder->graph, loop,
                   "this loop, or recursion that became a loop, has no bound; put _Pragma(\"loopbound min N max M\") "
                   "before the loop, or this line in a file for --facts: %s:%u%s loopbound min 0 max M",
                   loop.file ? loop.file : "", loop.line, column);
}

typedef enum Progress { UNSEEN, ACTIVE, DONE } Progress;

// Calls cycle only through restricted routines. Whether the restrictions suffice is for the linear program to find.
static void check_recursion(Finder *finder, const Routine *routine, Progress *progress) {
    progress[routine->region->id] = ACTIVE;
    bool is_limited = false;
    for (size_t i = 0; i < routine->nodes.count; i++)
        is_limited |= is_restricted(finder, routine->nodes.items[i]);
    for (size_t i = 0; i < routine->nodes.count && !is_limited; i++) {
        const Node *node = routine->nodes.items[i];
        for (size_t call = 0; call < node->calls.count; call++) {
            const Routine *callee = node->calls.items[call]->callee;
            const char *name = callee->symbol ? callee->symbol->source_name : callee->name;
            if (progress[callee->region->id] == ACTIVE)
                graph_complain(finder->graph, node_location(node),
                               "the recursion of '%s' has no bound; put _Pragma(\"recursion depth N\") in it, or put "
                               "_Pragma(\"marker start\") before its first call and add _Pragma(\"flowrestriction 1*%s "
                               "<= N*start\")",
                               name, name);
            else if (progress[callee->region->id] == UNSEEN)
                check_recursion(finder, callee, progress);
        }
    }
    progress[routine->region->id] = DONE;
}

static void note_restriction(Finder *finder, const FlowMark *mark) {
    Restriction restriction = restriction_parse(finder->arena, mark->text, mark->location);
    for (size_t i = 0; i < restriction.terms.count; i++)
        if (restriction.terms.items[i].factor > 0 || restriction.is_equation)
            map_put(finder->arena, &finder->restricted, restriction.terms.items[i].name, finder);
}

void graph_find_regions(WcetGraph *graph) {
    Finder finder = {
        .graph = graph, .arena = graph->arena, .stamps = NEW_ARRAY(graph->arena, uint32_t, graph->nodes.count)};
    for (size_t i = 0; i < graph->nodes.count; i++)
        FOR_EACH_POINT (point, graph->nodes.items[i])
            if (point->mark && point->mark->kind == MARK_RESTRICTION && !point->mark->is_inferred)
                note_restriction(&finder, point->mark);
    for (size_t i = 0; i < graph->routines.count; i++) {
        Routine *routine = graph->routines.items[i];
        routine->region = NEW(graph->arena, WcetRegion);
        routine->region->nodes.items = routine->nodes.items;
        routine->region->nodes.count = routine->nodes.count;
        adopt(&finder, routine->region, NULL);
        decompose(&finder, routine->region, (Nodes){routine->nodes.items, routine->nodes.count, routine->nodes.count});
    }
    for (size_t i = 0; i < finder.unbounded.count; i++)
        ask_for_bound(&finder, finder.unbounded.items[i]);
    Progress *progress = NEW_ARRAY(graph->arena, Progress, graph->regions.count);
    for (size_t i = 0; i < graph->routines.count; i++)
        if (progress[graph->routines.items[i]->region->id] == UNSEEN)
            check_recursion(&finder, graph->routines.items[i], progress);
}
