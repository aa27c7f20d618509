// Implicit path enumeration: the most cycles over all execution counts that keep the flow and the facts.
// The counts need not be whole, which can only raise the bound. GLPK confirms the optimum in rational arithmetic.
#include "solver.h"
#include "wcet/wcet.h"

#include <math.h>
#include <string.h>

// Above this a double no longer holds every whole number of cycles.
static const double LARGEST_BOUND = 9e15;

typedef struct Occurrences {
    const FlowMark *mark;
    VECTOR(const Node *) nodes, entries; // a node for each copy of the mark; for a loop, of its entry mark too
    VECTOR(double) maxima;               // beside the entries
} Occurrences;

typedef VECTOR(Occurrences *) OccurrencesList;

typedef struct Program {
    WcetGraph *graph;
    Arena *arena;
    glp_prob *problem;
    VECTOR(int) columns; // of the row in the making, from index 1 as GLPK wants it
    double *factors;     // by column
    bool *is_used;
    Map marks; // key to Occurrences
    OccurrencesList loops, restrictions, totals, total_sizes;
} Program;

static int add_column(Program *program, double cycles) {
    int column = glp_add_cols(program->problem, 1);
    glp_set_col_bnds(program->problem, column, GLP_LO, 0, 0);
    glp_set_obj_coef(program->problem, column, cycles);
    return column;
}

static void add_cycles(Program *program, int column, double cycles) {
    glp_set_obj_coef(program->problem, column, glp_get_obj_coef(program->problem, column) + cycles);
}

static void add_term(Program *program, int column, double factor) {
    if (!program->is_used[column])
        PUSH(program->arena, program->columns, column);
    program->is_used[column] = true;
    program->factors[column] += factor;
}

// `relation` is GLP_UP for "at most" and GLP_FX for "exactly".
static void end_row(Program *program, int relation, double constant) {
    double *factors = NEW_ARRAY(program->arena, double, program->columns.count);
    for (size_t i = 1; i < program->columns.count; i++) {
        int column = program->columns.items[i];
        factors[i] = program->factors[column];
        program->factors[column] = 0;
        program->is_used[column] = false;
    }
    int row = glp_add_rows(program->problem, 1);
    glp_set_mat_row(program->problem, row, (int)program->columns.count - 1, program->columns.items, factors);
    glp_set_row_bnds(program->problem, row, relation, constant, constant);
    program->columns.count = 1;
}

static void add_flow_columns(Program *program) {
    for (size_t i = 0; i < program->graph->nodes.count; i++) {
        Node *node = program->graph->nodes.items[i];
        node->column = add_column(program, node->cycles);
        node->size_column = node->size ? add_column(program, node->stop[-1].external->cycles_per_byte) : 0;
        for (size_t call = 0; call < node->calls.count; call++)
            node->calls.items[call]->column = node->calls.count == 1 ? node->column : add_column(program, 0);
    }
    // An arc that is the only way into or out of a node runs as often as the node, and needs no column.
    for (size_t i = 0; i < program->graph->nodes.count; i++) {
        const Node *node = program->graph->nodes.items[i];
        for (size_t index = 0; index < node->in.count; index++) {
            WcetArc *arc = node->in.items[index];
            bool is_only_way_out = arc->from && arc->from->out.count == 1 && !node_may_stop(arc->from);
            arc->column = node->in.count == 1 ? node->column
                          : is_only_way_out   ? arc->from->column
                                              : add_column(program, 0);
            add_cycles(program, arc->column, arc->cycles);
        }
    }
}

static void conserve(Program *program, const Node *node, WcetArc *const *arcs, size_t count, int relation) {
    if (!count || (count == 1 && arcs[0]->column == node->column))
        return;
    add_term(program, node->column, -1);
    for (size_t i = 0; i < count; i++)
        add_term(program, arcs[i]->column, 1);
    end_row(program, relation, 0);
}

static void add_flow_rows(Program *program) {
    const WcetGraph *graph = program->graph;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const Node *node = graph->nodes.items[i];
        conserve(program, node, node->in.items, node->in.count, GLP_FX);
        // What follows a call may be known not to run, if the task ends in there.
        conserve(program, node, node->out.items, node->out.count, node_may_stop(node) ? GLP_UP : GLP_FX);
        if (node->calls.count > 1) {
            add_term(program, node->column, -1);
            for (size_t call = 0; call < node->calls.count; call++)
                add_term(program, node->calls.items[call]->column, 1);
            end_row(program, GLP_FX, 0);
        }
    }
    for (size_t i = 0; i < graph->routines.count; i++) {
        const Routine *routine = graph->routines.items[i];
        add_term(program, routine->entry->column, 1);
        for (size_t call = 0; call < routine->callers.count; call++)
            add_term(program, routine->callers.items[call]->column, -1);
        end_row(program, GLP_FX, i == 0);
    }
}

static Occurrences *occurrences_of(Program *program, const char *key, const FlowMark *mark, OccurrencesList *list) {
    Occurrences *occurrences = map_get(&program->marks, key);
    if (!occurrences) {
        occurrences = NEW(program->arena, Occurrences);
        occurrences->mark = mark;
        map_put(program->arena, &program->marks, key, occurrences);
        if (list)
            PUSH(program->arena, *list, occurrences);
    }
    return occurrences;
}

// The keys of marks with an id have a space, which no name has.
static void collect_mark(Program *program, const Node *node, const FlowMark *mark) {
    Arena *arena = program->arena;
    Occurrences *occurrences = NULL;
    if (mark->kind == MARK_LOOP_ENTRY || mark->kind == MARK_LOOP_BODY)
        occurrences = occurrences_of(program, arena_format(arena, "loop %u", mark->id), mark, &program->loops);
    else if (is_total_of_task(program->graph, mark, MARK_TOTAL))
        occurrences = occurrences_of(program, arena_format(arena, "total %u", mark->id), mark, &program->totals);
    else if (is_total_of_task(program->graph, mark, MARK_TOTAL_SIZE))
        occurrences_of(program, arena_format(arena, "size %u", mark->id), mark, &program->total_sizes);
    else if (mark->kind == MARK_NAMED)
        occurrences = occurrences_of(program, mark->text, mark, NULL);
    else if (mark->kind == MARK_RESTRICTION)
        occurrences_of(program, mark->text, mark, &program->restrictions);
    if (mark->kind == MARK_LOOP_ENTRY) {
        PUSH(arena, occurrences->entries, node);
        PUSH(arena, occurrences->maxima, (double)mark->maximum);
    } else if (occurrences) {
        PUSH(arena, occurrences->nodes, node);
    }
}

static void add_total_row(Program *program, const Occurrences *total) {
    for (size_t i = 0; i < total->nodes.count; i++)
        add_term(program, total->nodes.items[i]->column, 1);
    end_row(program, GLP_UP, (double)total->mark->maximum);
}

static void add_size_rows(Program *program) {
    const WcetGraph *graph = program->graph;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const Node *node = graph->nodes.items[i];
        if (!node->size)
            continue;
        add_term(program, node->size_column, 1);
        add_term(program, node->column, -node->largest_size);
        end_row(program, GLP_UP, 0);
    }
    for (size_t total = 0; total < program->total_sizes.count; total++) {
        const FlowMark *mark = program->total_sizes.items[total]->mark;
        for (size_t i = 0; i < graph->nodes.count; i++)
            if (graph->nodes.items[i]->size && graph->nodes.items[i]->size->id == mark->id)
                add_term(program, graph->nodes.items[i]->size_column, 1);
        end_row(program, GLP_UP, (double)mark->maximum);
    }
}

// If only markers outside the task limit those inside it, the restriction would say that these never run.
static void check_sides(Program *program, const FlowMark *mark, const Restriction *restriction) {
    bool is_reached[2] = {false, false}; // the limited side, and the other
    for (size_t i = 0; i < restriction->terms.count; i++)
        if (map_get(&program->marks, restriction->terms.items[i].name))
            is_reached[signbit(restriction->terms.items[i].factor) != 0] = true;
    if (!mark->is_inferred && is_reached[0] != is_reached[1] && (is_reached[0] || restriction->is_equation))
        graph_complain(program->graph, mark->location,
                       "the task '%s' reaches nothing that one side of this flow restriction names",
                       program->graph->listing->entry);
}

static void add_restriction_row(Program *program, const FlowMark *mark) {
    Restriction restriction = restriction_parse(program->arena, mark->text, mark->location);
    check_sides(program, mark, &restriction);
    for (size_t i = 0; i < restriction.terms.count; i++) {
        const Occurrences *named = map_get(&program->marks, restriction.terms.items[i].name);
        for (size_t node = 0; named && node < named->nodes.count; node++)
            add_term(program, named->nodes.items[node]->column, restriction.terms.items[i].factor);
    }
    end_row(program, restriction.is_equation ? GLP_FX : GLP_UP, 0);
}

// Without these rows, one copy of a loop could spend the trips of another.
static void add_region_rows(Program *program, const WcetRegion *region) {
    for (size_t loop = 0; loop < region->loops.count; loop++) {
        const FlowMark *mark = region->loops.items[loop];
        if (mark->is_reentrant)
            continue; // GCC may have joined the trips of several activations in one cycle
        for (size_t i = 0; i < region->nodes.count; i++) {
            uint32_t copies = node_mark_count(region->nodes.items[i], MARK_LOOP_BODY, mark->id);
            if (copies)
                add_term(program, region->nodes.items[i]->column, copies);
        }
        for (size_t i = 0; i < region->entries.count; i++)
            add_term(program, region->entries.items[i]->column, -(double)mark->maximum);
        end_row(program, GLP_UP, 0);
    }
}

static void add_fact_rows(Program *program) {
    const WcetGraph *graph = program->graph;
    for (size_t i = 0; i < graph->nodes.count; i++)
        FOR_EACH_POINT (point, graph->nodes.items[i])
            if (point->mark)
                collect_mark(program, graph->nodes.items[i], point->mark);
    for (size_t loop = 0; loop < program->loops.count; loop++) {
        const Occurrences *occurrences = program->loops.items[loop];
        for (size_t i = 0; i < occurrences->nodes.count; i++)
            add_term(program, occurrences->nodes.items[i]->column, 1);
        for (size_t i = 0; i < occurrences->entries.count; i++)
            add_term(program, occurrences->entries.items[i]->column, -occurrences->maxima.items[i]);
        end_row(program, GLP_UP, 0);
    }
    for (size_t i = 0; i < program->restrictions.count; i++)
        add_restriction_row(program, program->restrictions.items[i]->mark);
    for (size_t i = 0; i < graph->regions.count; i++)
        add_region_rows(program, graph->regions.items[i]);
    for (size_t i = 0; i < program->totals.count; i++)
        add_total_row(program, program->totals.items[i]);
    add_size_rows(program);
}

// A line that nothing keeps in the cache misses at each of its fetches, so it needs no column: that gives 0.
static int add_cache_column(Program *program, const CacheLine *line) {
    double cycles = program->graph->listing->machine->miss_cycles;
    if (line->lone_fetches.count < line->fetches.count)
        return add_column(program, cycles);
    for (size_t i = 0; i < line->fetches.count; i++)
        add_cycles(program, line->fetches.items[i]->column, cycles);
    return 0;
}

static void add_cache_rows(Program *program, const CacheLine *line, int column) {
    add_term(program, column, 1);
    for (size_t i = 0; i < line->fetches.count; i++)
        add_term(program, line->fetches.items[i]->column, -1);
    end_row(program, GLP_UP, 0);
    add_term(program, column, 1);
    for (size_t i = 0; i < line->lone_fetches.count; i++)
        add_term(program, line->lone_fetches.items[i]->column, -1);
    for (size_t i = 0; i < line->arcs.count; i++)
        add_term(program, line->arcs.items[i]->column, -1);
    for (size_t i = 0; i < line->calls.count; i++)
        add_term(program, line->calls.items[i]->column, -1);
    end_row(program, GLP_UP, 0);
}

static bool solve(Program *program) {
    int status = solve_exactly(program->problem);
    if (status == GLP_OPT && glp_get_obj_val(program->problem) < LARGEST_BOUND)
        return true;
    WcetGraph *graph = program->graph;
    Location location = program->restrictions.count ? program->restrictions.items[0]->mark->location
                                                    : node_location(graph->nodes.items[0]);
    graph_complain(graph, location, "%s",
                   status == GLP_UNDEF    ? "GLPK cannot solve the path problem"
                   : status == GLP_OPT    ? "the bound exceeds 9e15 cycles; add loopbound pragmas"
                   : status == GLP_NOFEAS ? "no path through the task ends while keeping its flow facts"
                                          : "the flow restrictions leave a loop or recursion unbounded; limit it "
                                            "by a marker that stands outside it");
    return false;
}

// Returns the line's misses.
static double share_misses(const Program *program, const CacheLine *line, int column) {
    double fetches = 0;
    for (size_t i = 0; i < line->fetches.count; i++)
        fetches += line->fetches.items[i]->count;
    double misses = column ? glp_get_col_prim(program->problem, column) : fetches;
    for (size_t i = 0; i < line->fetches.count && fetches > 0; i++)
        program->graph->nodes.items[line->fetches.items[i]->id]->misses +=
            misses * line->fetches.items[i]->count / fetches;
    return misses;
}

// A callee's cycles go to its callers by their share of its calls. A cycle of calls is cut where the walk meets it.
static void add_up(Routine *routine, bool *is_visited) {
    is_visited[routine->region->id] = true;
    double total = routine->own_cycles;
    for (size_t i = 0; i < routine->nodes.count; i++) {
        for (size_t index = 0; index < routine->nodes.items[i]->calls.count; index++) {
            const RoutineCall *call = routine->nodes.items[i]->calls.items[index];
            if (!is_visited[call->callee->region->id])
                add_up(call->callee, is_visited);
            double outside_calls = call->callee->count;
            for (size_t other = 0; other < call->callee->callers.count; other++)
                if (call->callee->callers.items[other]->node->routine == call->callee)
                    outside_calls -= call->callee->callers.items[other]->count;
            if (call->count > 0 && outside_calls > 0 && call->callee != routine)
                total += call->callee->total_cycles * call->count / outside_calls;
        }
    }
    routine->total_cycles = total;
}

static void read_solution(const Program *program, Bound *bound, const int *line_columns) {
    WcetGraph *graph = program->graph;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        node->count = glp_get_col_prim(program->problem, node->column);
        node->misses = node->routine->own_cycles = node->routine->total_cycles = 0;
        for (size_t call = 0; call < node->calls.count; call++)
            node->calls.items[call]->count = glp_get_col_prim(program->problem, node->calls.items[call]->column);
        for (size_t arc = 0; arc < node->in.count; arc++)
            node->in.items[arc]->count = glp_get_col_prim(program->problem, node->in.items[arc]->column);
    }
    for (size_t i = 0; i < bound->cache.line_count; i++)
        bound->misses += share_misses(program, &bound->cache.lines[i], line_columns[i]);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        Node *node = graph->nodes.items[i];
        node->path_cycles = node->count * node->cycles + node->misses * graph->listing->machine->miss_cycles;
        if (node->size)
            node->path_cycles +=
                glp_get_col_prim(program->problem, node->size_column) * node->stop[-1].external->cycles_per_byte;
        for (size_t arc = 0; arc < node->out.count; arc++)
            node->path_cycles += node->out.items[arc]->count * node->out.items[arc]->cycles;
        node->routine->own_cycles += node->path_cycles;
        node->routine->count = node->routine->entry->count;
    }
    add_up(graph->routines.items[0], NEW_ARRAY(graph->arena, bool, graph->regions.count));
    // Costs are whole, so a fraction can go; the margin covers the rounding of GLPK's sum.
    bound->cycles = floor(glp_get_obj_val(program->problem) * (1 + 1e-12));
}

static void check_capacity(WcetGraph *graph) {
    uint64_t bytes = graph_code_bytes(graph);
    if (bytes > graph->listing->machine->scratchpad_bytes)
        graph_complain(graph, node_location(graph->nodes.items[0]),
                       "the task's %lu bytes of code do not fit the scratchpad's %u; use --memory=flash, or a "
                       "machine file with a larger one",
                       bytes, graph->listing->machine->scratchpad_bytes);
}

bool graph_bound(WcetGraph *graph, CodeMemory memory, Bound *bound) {
    if (memory == MEMORY_SCRATCHPAD)
        check_capacity(graph);
    if (graph->problems.count)
        return false;
    *bound = (Bound){.cache = memory == MEMORY_FLASH ? analyse_cache(graph) : (CacheAnalysis){0}};
    glp_term_out(GLP_OFF);
    Program program = {.graph = graph, .arena = graph->arena, .problem = glp_create_prob()};
    glp_set_obj_dir(program.problem, GLP_MAX);
    add_flow_columns(&program);
    int *line_columns = NEW_ARRAY(graph->arena, int, bound->cache.line_count + 1);
    for (size_t i = 0; i < bound->cache.line_count; i++)
        line_columns[i] = add_cache_column(&program, &bound->cache.lines[i]);
    program.factors = NEW_ARRAY(graph->arena, double, glp_get_num_cols(program.problem) + 1);
    program.is_used = NEW_ARRAY(graph->arena, bool, glp_get_num_cols(program.problem) + 1);
    PUSH(graph->arena, program.columns, 0);
    add_flow_rows(&program);
    add_fact_rows(&program);
    for (size_t i = 0; i < bound->cache.line_count; i++)
        if (line_columns[i])
            add_cache_rows(&program, &bound->cache.lines[i], line_columns[i]);
    bool is_solved = !graph->problems.count && solve(&program);
    if (is_solved)
        read_solution(&program, bound, line_columns);
    glp_delete_prob(program.problem);
    return is_solved;
}
