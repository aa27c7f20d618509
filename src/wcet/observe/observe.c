// Prices the instructions of a real run, with a simulated cache, and checks the flow facts against it.
// It shares the instruction costs with the bound, and nothing of the graph's arcs or the cache analysis.
#include "wcet/wcet.h"

#include <inttypes.h>
#include <string.h>

typedef struct LoopWatch {
    const FlowMark *mark;
    uint64_t trips, total_trips, entries;
    bool is_reported;
} LoopWatch;

struct Observer {
    Arena *arena;
    const WcetGraph *graph;
    const Listing *listing;
    bool counts_libraries;
    Observation result;
    uint64_t task_stack;     // at the entry's first instruction; 0 outside the task
    uint64_t external_stack; // while the stack is below this, an external function runs
    DecodedInstruction previous;
    double cycles, misses;
    uint64_t *cache; // for each set, its lines plus 1, youngest first
    VECTOR(LoopWatch) loops;
    VECTOR(const FlowMark *) restrictions;
    Map counts, totals, reported;
    const FlowMark *broken_inference; // which is our fault, unless the run also broke a fact that it rests on
    double *runs, *worst_runs;        // by point
};

Observer *observer_create(const WcetGraph *graph, bool counts_libraries) {
    const CostModel *machine = graph->listing->machine;
    Observer *observer = NEW(graph->arena, Observer);
    *observer = (Observer){.arena = graph->arena,
                           .graph = graph,
                           .listing = graph->listing,
                           .counts_libraries = counts_libraries,
                           .cache = NEW_ARRAY(graph->arena, uint64_t, machine->sets * machine->ways),
                           .runs = NEW_ARRAY(graph->arena, double, graph->listing->points.count),
                           .worst_runs = NEW_ARRAY(graph->arena, double, graph->listing->points.count)};
    observer->result.runs = observer->worst_runs;
    for (size_t i = 0; i < graph->nodes.count; i++)
        FOR_EACH_POINT (point, graph->nodes.items[i])
            if (point->mark && point->mark->kind == MARK_RESTRICTION)
                PUSH(graph->arena, observer->restrictions, point->mark);
    return observer;
}

// Each place is reported once.
static void report(Observer *observer, Location location, const char *message) {
    const char *key = arena_format(observer->arena, "%s:%u", location.file ? location.file : "", location.line);
    if (!map_get(&observer->reported, key))
        PUSH(observer->arena, observer->result.broken_facts, ((Problem){location, message}));
    map_put(observer->arena, &observer->reported, key, observer);
}

static void check_trips(Observer *observer, LoopWatch *watch, uint64_t trips, uint64_t entries, bool is_over) {
    const FlowMark *mark = watch->mark;
    if (watch->is_reported ||
        (trips <= (Uint128)mark->maximum * entries && (!is_over || trips >= (Uint128)mark->minimum * entries)))
        return;
    watch->is_reported = true;
    if (mark->is_inferred) {
        observer->broken_inference = mark;
        return;
    }
    report(observer, mark->location,
           arena_format(observer->arena,
                        "the run broke 'loopbound min %" PRIu64 " max %" PRIu64 "': the body ran %g times",
                        mark->minimum, mark->maximum, (double)trips / (double)MAXIMUM(entries, 1)));
}

static double *count_of(Observer *observer, const char *name) {
    void **place = map_place(observer->arena, &observer->counts, name, strlen(name));
    return *place ? *place : (*place = NEW(observer->arena, double));
}

static void check_restriction(Observer *observer, const FlowMark *mark) {
    Restriction restriction = restriction_parse(observer->arena, mark->text, mark->location);
    const char *message = arena_format(observer->arena, "the run broke 'flowrestriction %s':", mark->text);
    double sum = 0;
    for (size_t i = 0; i < restriction.terms.count; i++) {
        const Term *term = &restriction.terms.items[i];
        sum += term->factor * *count_of(observer, term->name);
        message = arena_format(observer->arena, "%s%s %s ran %.0f times", message, i ? "," : "", term->name,
                               *count_of(observer, term->name));
    }
    if (sum > 0 || (restriction.is_equation && sum < 0))
        report(observer, mark->location, message);
}

static void end_task(Observer *observer, bool has_returned) {
    for (size_t i = 0; i < observer->loops.count; i++) {
        LoopWatch *watch = &observer->loops.items[i];
        if (watch->mark && watch->mark->is_reentrant)
            check_trips(observer, watch, watch->total_trips, watch->entries, has_returned);
        else if (watch->mark)
            check_trips(observer, watch, watch->trips, watch->entries > 0, has_returned);
        watch->trips = watch->total_trips = watch->entries = 0;
    }
    for (size_t i = 0; i < observer->restrictions.count; i++)
        check_restriction(observer, observer->restrictions.items[i]);
    double *worst = observer->result.cycles;
    if (observer->cycles > worst[MEMORY_SCRATCHPAD])
        memcpy(observer->worst_runs, observer->runs, observer->listing->points.count * sizeof(double));
    memset(observer->runs, 0, observer->listing->points.count * sizeof(double));
    worst[MEMORY_SCRATCHPAD] = MAXIMUM(worst[MEMORY_SCRATCHPAD], observer->cycles);
    worst[MEMORY_FLASH] =
        MAXIMUM(worst[MEMORY_FLASH], observer->cycles + observer->misses * observer->listing->machine->miss_cycles);
    observer->task_stack = 0;
}

bool observer_is_in_task(const Observer *observer) { return observer->task_stack != 0; }
bool observer_is_in_external(const Observer *observer, uint64_t stack) { return stack < observer->external_stack; }

static bool is_watching(Observer *observer, uint64_t stack) {
    if (!observer->task_stack || observer_is_in_external(observer, stack))
        return false;
    observer->external_stack = 0;
    return true;
}

void observer_enter(Observer *observer, uint64_t stack) {
    if (observer->task_stack)
        return;
    const CostModel *machine = observer->listing->machine;
    memset(observer->cache, 0, sizeof *observer->cache * machine->sets * machine->ways);
    observer->task_stack = stack;
    observer->external_stack = 0;
    observer->previous = (DecodedInstruction){0};
    observer->cycles = observer->misses = 0;
    observer->counts = observer->totals = (Map){0};
    observer->result.calls++;
}

static void fetch(Observer *observer, uint64_t line) {
    const CostModel *machine = observer->listing->machine;
    uint64_t *set = observer->cache + line % machine->sets * machine->ways;
    uint32_t age = 0;
    while (age + 1 < machine->ways && set[age] != line + 1)
        age++;
    observer->misses += set[age] != line + 1;
    memmove(set + 1, set, age * sizeof *set);
    set[0] = line + 1;
}

static void call_external(Observer *observer, const DecodedInstruction *call, const External *external, uint64_t size) {
    observer->cycles += external_cycles(external, external->cycles_per_byte > 0 ? (double)size : 0);
    if (call->point->has_unknown_size && (double)size > external->largest_size)
        report(observer, call->point->location,
               arena_format(observer->arena, "the run broke the \"largest_size\" of '%s': it passed %" PRIu64 " bytes",
                            call->point->name, size));
}

static void charge(Observer *observer, const DecodedInstruction *operation, uint64_t stack) {
    const DecodedInstruction *previous = &observer->previous;
    if (previous->flow == FLOW_BRANCH && operation->address != previous->address + previous->size)
        observer->cycles += observer->listing->machine->redirect_cycles;
    observer->previous = *operation;
    observer->cycles += operation->cycles;
    observer->result.stack_bytes =
        MAXIMUM(observer->result.stack_bytes, observer->task_stack + RETURN_ADDRESS_BYTES - stack);
}

void observer_execute_library(Observer *observer, const DecodedInstruction *operation, uint64_t stack) {
    charge(observer, operation, stack);
    if (stack == observer->task_stack && operation->flow == FLOW_RETURN)
        end_task(observer, true);
}

void observer_execute(Observer *observer, const DecodedInstruction *operation, uint64_t stack, uint64_t size) {
    if (!is_watching(observer, stack))
        return;
    const CostModel *machine = observer->listing->machine;
    charge(observer, operation, stack);
    observer->result.instructions++;
    observer->runs[operation->point - observer->listing->points.items] += operation == operation->point->operations;
    for (uint64_t line = operation->address / machine->line_bytes;
         line * machine->line_bytes < operation->address + operation->size; line++)
        fetch(observer, line);
    const External *external = operation->point->external;
    bool is_tail_call = external && operation->flow == FLOW_JUMP;
    bool is_priced_at_once = external && !(external->is_analysed && observer->counts_libraries);
    if (external)
        observer->external_stack = stack + is_tail_call;
    if (is_priced_at_once)
        call_external(observer, operation, external, size);
    if (stack == observer->task_stack && (operation->flow == FLOW_RETURN || (is_tail_call && is_priced_at_once)))
        end_task(observer, true);
}

void observer_pass(Observer *observer, const FlowMark *mark, uint64_t stack) {
    if (!is_watching(observer, stack))
        return;
    if (mark->kind == MARK_NAMED)
        ++*count_of(observer, mark->text);
    if (is_total_of_task(observer->graph, mark, MARK_TOTAL)) {
        void **place = map_place(observer->arena, &observer->totals, &mark->id, sizeof mark->id);
        *place = (void *)((uintptr_t)*place + 1);
        observer->broken_inference = (uintptr_t)*place > mark->maximum ? mark : observer->broken_inference;
    }
    if (mark->kind != MARK_LOOP_ENTRY && mark->kind != MARK_LOOP_BODY)
        return;
    while (observer->loops.count <= mark->id)
        PUSH(observer->arena, observer->loops, (LoopWatch){0});
    LoopWatch *watch = &observer->loops.items[mark->id];
    watch->mark = watch->mark ? watch->mark : mark;
    if (mark->kind == MARK_LOOP_BODY) {
        watch->trips++;
        watch->total_trips++;
        return;
    }
    if (!mark->is_reentrant)
        check_trips(observer, watch, watch->trips, watch->entries > 0, true);
    watch->mark = mark;
    watch->trips = 0;
    watch->entries++;
}

Observation observer_finish(Observer *observer) {
    if (observer->task_stack)
        end_task(observer, false);
    const FlowMark *mark = observer->broken_inference;
    if (mark && !observer->result.broken_facts.count)
        fail_internal("wcet: the code at line %u ran more often than its inferred bound of %" PRIu64,
                      mark->location.line, mark->maximum);
    return observer->result;
}
