// The findings of hunch wcet: the bound, each function's share, and the worst path on the source lines.
#include "build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char CAVEAT[] =
    "The bound holds for this in-order cost model. It is no guarantee for a real out-of-order processor.";
enum { COSTLIEST_LINES = 12, GAP_LINES = 3, SOURCE_WIDTH = 70 };
#define WIDE_GAP 1.5

typedef struct SourceLine {
    Location location;
    double count, cycles;          // the count is that of the line's most executed instruction
    double observed_count, excess; // the cycles of its instructions that the observed run did not spend
} SourceLine;

typedef VECTOR(SourceLine *) SourceLines;

static int compare_by_place(const void *left, const void *right) {
    const Location *a = &(*(SourceLine *const *)left)->location, *b = &(*(SourceLine *const *)right)->location;
    return strcmp(a->file, b->file) != 0 ? strcmp(a->file, b->file) : (a->line > b->line) - (a->line < b->line);
}

static int compare_by_cycles(const void *left, const void *right) {
    const SourceLine *a = *(SourceLine *const *)left, *b = *(SourceLine *const *)right;
    return a->cycles != b->cycles ? (a->cycles < b->cycles ? 1 : -1) : compare_by_place(left, right);
}

static int compare_routines(const void *left, const void *right) {
    const Routine *a = *(Routine *const *)left, *b = *(Routine *const *)right;
    return a->own_cycles != b->own_cycles ? (a->own_cycles < b->own_cycles ? 1 : -1) : strcmp(a->name, b->name);
}

static SourceLine *charge(Arena *arena, Map *places, SourceLines *lines, Location location, double count,
                          double cycles) {
    location.file = location.file ? location.file : "";
    const char *key = arena_format(arena, "%u:%s", location.line, location.file);
    SourceLine *line = map_get(places, key);
    if (!line) {
        line = NEW(arena, SourceLine);
        line->location = location;
        map_put(arena, places, key, line);
        PUSH(arena, *lines, line);
    }
    line->count = fmax(line->count, count);
    line->cycles += cycles;
    return line;
}

// A block's redirects, misses and external calls go to its last line.
static SourceLines worst_path(const WcetGraph *graph, const Observation *observation) {
    SourceLines lines = {0};
    Map places = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const Node *node = graph->nodes.items[i];
        double rest = node->path_cycles;
        if (rest <= 0)
            continue;
        FOR_EACH_POINT (point, node) {
            if (point->kind != POINT_INSTRUCTION || !point->location.line)
                continue;
            double cycles = 0;
            for (uint32_t index = 0; index < point->operation_count; index++)
                cycles += point->operations[index].cycles;
            SourceLine *line =
                charge(graph->arena, &places, &lines, point->location, node->count, node->count * cycles);
            double runs = observation ? observation->runs[point - graph->listing->points.items] : 0;
            line->observed_count = fmax(line->observed_count, runs);
            line->excess += (node->count - runs) * cycles;
            rest -= node->count * cycles;
        }
        charge(graph->arena, &places, &lines, node_location(node), 0, rest);
    }
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, compare_by_place);
    return lines;
}

static Routine **routines_by_share(const WcetGraph *graph) {
    Routine **routines = arena_copy(graph->arena, graph->routines.items, graph->routines.count * sizeof *routines);
    qsort(routines, graph->routines.count, sizeof *routines, compare_routines);
    return routines;
}

static void print_functions(const Findings *findings) {
    const WcetGraph *graph = findings->graph;
    Routine **routines = routines_by_share(graph);
    Table table = {.arena = graph->arena};
    table_heading(&table, "function|calls|own cycles|share|with callees");
    for (size_t i = 0; i < graph->routines.count && routines[i]->own_cycles > 0; i++) {
        table_row(&table);
        table_cell(&table, "%s", routines[i]->name);
        table_cell(&table, "%.0f", routines[i]->count);
        table_cell(&table, "%.0f", routines[i]->own_cycles);
        table_cell(&table, "%.1f%%", 100 * routines[i]->own_cycles / findings->bound.cycles);
        table_cell(&table, "%.0f", routines[i]->total_cycles);
    }
    table_print(&table);
}

static void print_path(const Findings *findings) {
    Arena *arena = findings->graph->arena;
    SourceLines lines = worst_path(findings->graph, NULL);
    size_t shown = findings->shows_whole_path ? lines.count : MINIMUM(lines.count, COSTLIEST_LINES);
    if (shown < lines.count) {
        qsort(lines.items, lines.count, sizeof *lines.items, compare_by_cycles);
        qsort(lines.items, shown, sizeof *lines.items, compare_by_place);
    }
    Table table = {.arena = arena};
    Map files = {0};
    table_heading(&table, "worst path|runs|cycles|share|source");
    for (size_t i = 0; i < shown; i++) {
        const SourceLine *line = lines.items[i];
        table_row(&table);
        table_cell(&table, "%s:%u", path_base_name(line->location.file), line->location.line);
        table_cell(&table, "%.0f", line->count);
        table_cell(&table, "%.0f", line->cycles);
        table_cell(&table, "%.1f%%", 100 * line->cycles / findings->bound.cycles);
        table_cell(&table, "%.*s", SOURCE_WIDTH, source_line(arena, &files, line->location));
    }
    table_print(&table);
    if (shown < lines.count)
        printf("(the %zu costliest of %zu lines; --path shows them all)\n", shown, lines.count);
}

static int compare_by_excess(const void *left, const void *right) {
    const SourceLine *a = *(SourceLine *const *)left, *b = *(SourceLine *const *)right;
    return a->excess != b->excess ? (a->excess < b->excess ? 1 : -1) : compare_by_place(left, right);
}

static void print_gap(const Findings *findings) {
    SourceLines lines = worst_path(findings->graph, findings->observation);
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, compare_by_excess);
    for (size_t i = 0; i < MINIMUM(lines.count, GAP_LINES) && lines.items[i]->excess > 0; i++)
        printf("  %s:%u runs %.0f times on the worst path, but ran %.0f times: %s\n",
               path_base_name(lines.items[i]->location.file), lines.items[i]->location.line, lines.items[i]->count,
               lines.items[i]->observed_count,
               lines.items[i]->observed_count > 0 ? "is a loop bound too loose?" : "can this path happen?");
}

static void print_stack(StackBound stack) {
    if (isinf(stack.bytes))
        printf("stack: no bound, because %s\n", stack.obstacle);
    else
        printf("stack: at most %.0f bytes\n", stack.bytes);
}

void findings_print(const Findings *findings) {
    const WcetGraph *graph = findings->graph;
    const CacheAnalysis *cache = &findings->bound.cache;
    printf("bound: %.0f cycles for '%s', %lu bytes of code in %s\n", findings->bound.cycles, graph->listing->entry,
           graph_code_bytes(graph), MEMORY_NAMES[findings->memory]);
    if (findings->observation) {
        double cycles = findings->observation->cycles[findings->memory];
        printf("observed: %.0f cycles, %.1f%% of the bound (the costliest of %lu call%s)\n", cycles,
               100 * cycles / findings->bound.cycles, findings->observation->calls,
               findings->observation->calls == 1 ? "" : "s");
        if (findings->bound.cycles > WIDE_GAP * cycles)
            print_gap(findings);
    }
    print_stack(findings->stack);
    if (findings->memory == MEMORY_FLASH)
        printf("cache: at most %.0f misses; fetches: %zu always hit, %zu always miss, %zu persistent, %zu unknown\n",
               findings->bound.misses, cache->fetch_counts[ACCESS_ALWAYS_HIT], cache->fetch_counts[ACCESS_ALWAYS_MISS],
               cache->persistent_fetches, cache->fetch_counts[ACCESS_UNCLASSIFIED]);
    printf("machine: %s\n%s\n\n", graph->listing->machine->path, CAVEAT);
    print_functions(findings);
    putchar('\n');
    print_path(findings);
}

static void add_place(cJSON *object, Location location) {
    json_add_text(object, "file", location.file);
    cJSON_AddNumberToObject(object, "line", location.line);
}

static void add_observation(cJSON *document, const Observation *observation, CodeMemory memory) {
    cJSON_AddNumberToObject(document, "observed_cycles", observation->cycles[memory]);
    cJSON_AddNumberToObject(document, "observed_calls", (double)observation->calls);
    cJSON_AddNumberToObject(document, "observed_instructions", (double)observation->instructions);
    cJSON_AddNumberToObject(document, "observed_stack_bytes", (double)observation->stack_bytes);
    cJSON *broken = cJSON_AddArrayToObject(document, "broken_facts");
    for (size_t i = 0; i < observation->broken_facts.count; i++) {
        cJSON *fact = json_append_object(broken);
        add_place(fact, observation->broken_facts.items[i].location);
        json_add_text(fact, "message", observation->broken_facts.items[i].message);
    }
}

static void add_cache(cJSON *object, const Bound *bound) {
    cJSON_AddNumberToObject(object, "misses", bound->misses);
    cJSON_AddNumberToObject(object, "always_hit", (double)bound->cache.fetch_counts[ACCESS_ALWAYS_HIT]);
    cJSON_AddNumberToObject(object, "always_miss", (double)bound->cache.fetch_counts[ACCESS_ALWAYS_MISS]);
    cJSON_AddNumberToObject(object, "persistent", (double)bound->cache.persistent_fetches);
    cJSON_AddNumberToObject(object, "unknown", (double)bound->cache.fetch_counts[ACCESS_UNCLASSIFIED]);
}

cJSON *findings_document(const Findings *findings) {
    const WcetGraph *graph = findings->graph;
    cJSON *document = document_create("hunch-wcet", 2);
    json_add_text(document, "entry", graph->listing->entry);
    json_add_text(document, "memory", MEMORY_NAMES[findings->memory]);
    json_add_text(document, "machine", graph->listing->machine->path);
    json_add_text(document, "caveat", CAVEAT);
    cJSON_AddNumberToObject(document, "wcet_cycles", findings->bound.cycles);
    cJSON_AddNumberToObject(document, "code_bytes", (double)graph_code_bytes(graph));
    cJSON_AddNumberToObject(document, "stack_bytes", findings->stack.bytes); // null if there is no bound
    if (findings->observation)
        add_observation(document, findings->observation, findings->memory);
    if (findings->memory == MEMORY_FLASH)
        add_cache(cJSON_AddObjectToObject(document, "cache"), &findings->bound);
    cJSON *functions = cJSON_AddArrayToObject(document, "functions");
    Routine **routines = routines_by_share(graph);
    for (size_t i = 0; i < graph->routines.count; i++) {
        cJSON *function = json_append_object(functions);
        json_add_text(function, "name", routines[i]->name);
        cJSON_AddNumberToObject(function, "calls", routines[i]->count);
        cJSON_AddNumberToObject(function, "own_cycles", routines[i]->own_cycles);
        cJSON_AddNumberToObject(function, "total_cycles", routines[i]->total_cycles);
    }
    cJSON *path_lines = cJSON_AddArrayToObject(document, "worst_path");
    SourceLines lines = worst_path(graph, NULL);
    for (size_t i = 0; i < lines.count; i++) {
        cJSON *line = json_append_object(path_lines);
        add_place(line, lines.items[i]->location);
        cJSON_AddNumberToObject(line, "runs", lines.items[i]->count);
        cJSON_AddNumberToObject(line, "cycles", lines.items[i]->cycles);
    }
    return document;
}
