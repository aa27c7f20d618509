// Rebuilds the control-flow graph of the machine code that the entry can reach. A transfer goes where the linked
// bytes say. Whatever cannot be followed becomes a problem.
#include "wcet/wcet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct GraphExplorer {
    WcetGraph *graph;
    Arena *arena;
    Listing *listing;
    Node **nodes;       // by the index of the first point
    Routine **routines; // likewise
} GraphExplorer;

static bool is_same_file(Location a, Location b) {
    return a.file && b.file ? !strcmp(a.file, b.file) : a.file == b.file;
}

void graph_complain(WcetGraph *graph, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char message[2048];
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < graph->problems.count; i++)
        if (graph->problems.items[i].location.line == location.line &&
            is_same_file(graph->problems.items[i].location, location) &&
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

const char *source_line(Arena *arena, Map *files, Location location) {
    const char *text = map_get(files, location.file);
    if (!text && (text = file_try_read(arena, location.file, NULL)))
        map_put(arena, files, location.file, (void *)text);
    for (uint32_t line = 1; text && line < location.line; line++)
        if ((text = strchr(text, '\n')))
            text++;
    if (!text)
        return "";
    text += starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    text += strspn(text, " \t");
    return arena_string(arena, text, strcspn(text, "\r\n"));
}

bool node_may_stop(const Node *node) {
    for (size_t i = 0; i < node->calls.count; i++)
        if (node->calls.items[i]->callee->may_stop)
            return true;
    return false;
}

uint32_t node_mark_count(const Node *node, MarkKind kind, uint32_t id) {
    uint32_t count = 0;
    FOR_EACH_POINT (point, node)
        count += point->mark && point->mark->kind == kind && point->mark->id == id;
    return count;
}

bool is_total_of_task(const WcetGraph *graph, const FlowMark *mark, MarkKind kind) {
    return mark && mark->kind == kind && !strcmp(mark->text, graph->listing->entry);
}

static size_t index_of(const GraphExplorer *explorer, const Point *point) {
    return (size_t)(point - explorer->listing->points.items);
}

static ControlFlow flow_after(const Point *point) {
    ControlFlow flow = FLOW_NEXT;
    for (uint32_t i = 0; i < point->operation_count && flow == FLOW_NEXT; i++)
        flow = point->operations[i].flow;
    return flow;
}

// The point at which control goes on, or NULL where the function's code ends.
static const Point *point_after(const GraphExplorer *explorer, const Point *point) {
    const Point *next = point + 1;
    bool is_last = index_of(explorer, next) == explorer->listing->points.count;
    return is_last || next->kind == POINT_FUNCTION || next->leads_nowhere ? NULL : next;
}

// GCC names its clones by suffixes: filter.isra.0.
static const Symbol *symbol_of(const GraphExplorer *explorer, const char *name) {
    char *stem = arena_format(explorer->arena, "%s", name);
    const Symbol *symbol;
    while (!(symbol = ir_find_symbol(explorer->listing->module, stem)) && strrchr(stem, '.'))
        *strrchr(stem, '.') = 0;
    return symbol;
}

static Node *node_at(GraphExplorer *explorer, Routine *routine, const Point *first) {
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
        bool is_undecoded = point->end != point->address && !point->operation_count;
        if (point->address != node->end || is_undecoded)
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

static WcetArc *add_arc(GraphExplorer *explorer, Node *from, Node *to, uint32_t cycles) {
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

// And not written in an asm at file scope. Compiled code ends without a return only where nothing can arrive.
static bool is_compiled(const Routine *routine) { return routine->symbol && routine->symbol->function; }

static void fall_through(GraphExplorer *explorer, Node *node) {
    const Point *next = point_after(explorer, node->stop - 1);
    if (next && next->address != node->end)
        graph_complain(explorer->graph, node_location(node), "the code of '%s' is not in one piece",
                       node->routine->name);
    if (next)
        add_arc(explorer, node, node_at(explorer, node->routine, next), 0);
    else if (!is_compiled(node->routine) && flow_after(node->stop - 1) != FLOW_CALL)
        graph_complain(explorer->graph, node_location(node), "'%s' runs on past its end", node->routine->name);
}

static void jump_to(GraphExplorer *explorer, Node *node, const Point *label, uint32_t cycles) {
    if (label && label->kind == POINT_LABEL)
        add_arc(explorer, node, node_at(explorer, node->routine, label), cycles);
    else
        graph_complain(explorer->graph, node_location(node), "cannot follow a jump out of '%s'", node->routine->name);
}

static Routine *routine_at(GraphExplorer *explorer, const Point *label);

// Returns whether the callee may come back.
static bool add_call(GraphExplorer *explorer, Node *node, const Point *label) {
    RoutineCall *call = NEW(explorer->arena, RoutineCall);
    *call = (RoutineCall){.node = node, .callee = routine_at(explorer, label)};
    PUSH(explorer->arena, node->calls, call);
    PUSH(explorer->arena, call->callee->callers, call);
    return call->callee->returns || !call->callee->is_complete;
}

static Point *last_point(const GraphExplorer *explorer, const Node *node) {
    return &explorer->listing->points.items[index_of(explorer, node->stop - 1)];
}

// Returns whether the callee may come back.
static bool find_external(GraphExplorer *explorer, const Node *node) {
    Point *point = last_point(explorer, node);
    const ExternalCall *call = resolve_external_call(explorer->listing, point);
    point->external = call->external;
    if (!call->external)
        graph_complain(explorer->graph, node_location(node), "%s", call->obstacle);
    return !call->external || !call->external->ends_program;
}

static void follow_call(GraphExplorer *explorer, Node *node, const Point *label, bool is_tail) {
    const Point *point = node->stop - 1;
    const Symbol *symbol = point->name ? symbol_of(explorer, point->name) : NULL;
    bool comes_back = !symbol || !(symbol->flags & SYMBOL_NORETURN);
    if (label && is_halting_handler(symbol_of(explorer, label->name)))
        return;
    if (label)
        comes_back = add_call(explorer, node, label);
    else if (point->name)
        comes_back &= find_external(explorer, node);
    if (symbol && (symbol->flags & SYMBOL_RETURNS_TWICE || strstr(symbol->name, "longjmp")))
        graph_complain(explorer->graph, node_location(node), "'%s' makes control flow that cannot be bounded",
                       symbol->name);
    if (comes_back && is_tail)
        node->returns = true;
    else if (comes_back)
        fall_through(explorer, node);
}

static void follow(GraphExplorer *explorer, Node *node) {
    const Point *point = node->stop - 1;
    ControlFlow flow = flow_after(point);
    const Point *label = point->target;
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
    } else if (flow == FLOW_RETURN && point->is_inline && is_compiled(node->routine)) {
        graph_complain(explorer->graph, node_location(node), "cannot tell where this return in an asm goes");
    } else if (flow == FLOW_RETURN) {
        node->returns = true;
    } else if (flow == FLOW_UNKNOWN) {
        graph_complain(explorer->graph, node_location(node),
                       "the machine model cannot price '%s'; move it to an external function with a stated cost",
                       machine_trimmed_text(point->line));
    }
}

static void resolve_indirect_call(GraphExplorer *explorer, Node *node) {
    Strings names = find_call_targets(explorer->arena, node);
    bool is_known = true;
    for (size_t i = 0; i < names.count; i++) {
        const Point *function = map_get(&explorer->listing->linked_functions, names.items[i]);
        // A function that GCC dropped has no address left for the call to reach.
        if (function)
            add_call(explorer, node, function);
        else if (map_get(&explorer->listing->labels, names.items[i]))
            is_known = false;
    }
    if (!is_known || !node->calls.count)
        graph_complain(explorer->graph, node_location(node),
                       "cannot tell what this indirect call reaches; take the pointer from a const table of this "
                       "program's functions, or call them by name in a switch");
}

static void price_external_call(GraphExplorer *explorer, Node *node) {
    Point *point = last_point(explorer, node);
    const External *external = point->external;
    CallSize size = external->cycles_per_byte > 0 ? find_call_size(explorer->arena, node) : (CallSize){0};
    bool is_limited = external->largest_size > 0 && external->largest_size < size.most;
    if (is_limited)
        size.most = fmax(size.reached, external->largest_size);
    else if (isinf(size.most))
        graph_complain(explorer->graph, node_location(node),
                       "the size of this '%s' is not a constant, and has no known range; add \"largest_size\": N to "
                       "its entry in a copy of %s and pass --machine=FILE",
                       point->name, explorer->listing->machine->path);
    point->has_unknown_size = is_limited;
    node->size = size.mark;
    node->largest_size = size.most;
    // With a mark the bytes are priced as a whole, and one more cycle covers the rounding of each call.
    node->cycles += size.mark ? external->cycles + 1 : external_cycles(external, size.most);
}

static Routine *routine_at(GraphExplorer *explorer, const Point *label) {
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
    routine->keeps = registers_kept(routine);
    // These look backwards from a call, so they wait for all of the routine's arcs.
    for (size_t i = 0; i < routine->nodes.count; i++) {
        Node *node = routine->nodes.items[i];
        const Point *point = node->stop - 1;
        if ((flow_after(point) != FLOW_CALL && flow_after(point) != FLOW_JUMP) || point->table.count)
            continue;
        if (!point->name)
            resolve_indirect_call(explorer, node);
        else if (point->external)
            price_external_call(explorer, node);
    }
    return routine;
}

static void find_stops(const WcetGraph *graph) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = graph->nodes.count; i-- > 0;) {
            const Node *node = graph->nodes.items[i];
            bool stops = (!node->out.count && !node->returns) || node_may_stop(node);
            has_changed |= stops && !node->routine->may_stop;
            node->routine->may_stop |= stops;
        }
    }
}

WcetGraph *graph_build(Listing *listing) {
    Arena *arena = listing->arena;
    WcetGraph *graph = NEW(arena, WcetGraph);
    *graph = (WcetGraph){.arena = arena, .listing = listing};
    GraphExplorer explorer = {.graph = graph,
                              .arena = arena,
                              .listing = listing,
                              .nodes = NEW_ARRAY(arena, Node *, listing->points.count),
                              .routines = NEW_ARRAY(arena, Routine *, listing->points.count)};
    const Point *entry = map_get(&listing->labels, listing->entry);
    if (!entry)
        fail_internal("wcet: the assembly has no function '%s'", listing->entry);
    const Symbol *symbol = symbol_of(&explorer, listing->entry);
    if (map_get(&listing->linked_functions, listing->entry) != entry)
        fail_at(symbol->location,
                "the linker puts another definition in the place of this '%s'; compile that one with "
                "--objective=wcet, and name it as the entry",
                symbol->source_name);
    routine_at(&explorer, entry);
    find_stops(graph);
    graph_find_regions(graph);
    return graph;
}
