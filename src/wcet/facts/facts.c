// Flow facts on the IR: those that pragmas state, and the loop bounds that can be inferred.
#include "link/link.h"
#include "wcet/wcet.h"

#include <string.h>

Symbol *find_entry(const Module *module, const char *name) {
    Symbol *entry = NULL;
    name = task_source_name(name);
    FOR_EACH_FUNCTION (function, module) {
        Symbol *symbol = function->symbol;
        if (name ? strcmp(symbol->source_name, name) != 0 : !(symbol->flags & SYMBOL_ENTRY_POINT))
            continue;
        if (entry)
            fail_at(symbol->location,
                    "both '%s' and '%s' could be the entry; choose one, with a name of its own, by "
                    "--entry=NAME",
                    entry->source_name, symbol->source_name);
        entry = symbol;
    }
    if (!entry && !name)
        entry = ir_find_symbol(module, "main");
    if (!entry || !entry->function)
        fail("the program defines no function '%s'; give all of its sources at once, and name the task with "
             "--entry=NAME",
             name ? name : "main");
    return entry;
}

bool is_among_symbols(const Symbols *symbols, const Symbol *symbol) {
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->items[i] == symbol)
            return true;
    return false;
}

bool is_halting_handler(const Symbol *symbol) {
    if (!symbol || !symbol->function || !ends_the_program(symbol->name))
        return false;
    FOR_EACH_BLOCK (block, symbol->function)
        if (block->last->opcode == OP_RETURN || block->last->opcode == OP_UNREACHABLE)
            return false;
    return true;
}

// Nobody, GCC included, can inline or specialize a call through a pointer that has been through an asm.
static void hide_call(Instruction *call) {
    Builder builder = ir_builder_before(call);
    call->operands[0] = ir_emit(&builder, OP_ASM, IR_PTR, call->operands[0], NULL);
    call->operands[0]->text = "";
}

static void bound_recursions(Arena *arena, Module *module, const Map *depths) {
    CallGraph graph = build_call_graph(arena, module);
    FOR_EACH_FUNCTION (function, module) {
        const Instruction *fact = map_get(depths, function->symbol->name);
        if (!graph.is_recursive[function->symbol->id])
            continue;
        if (!bound_recursion(arena, &graph, function, fact ? fact->fact.maximum : 0) && fact)
            fail_at(fact->location,
                    "a depth bounds only a function that calls itself by name, outside any loop, and is "
                    "called from elsewhere, in under 1e14 calls; use a marker and a flowrestriction");
    }
}

double facts_prepare(Module *module, const Symbols *entries) {
    Arena arena = {0};
    Map depths = {0};
    for (size_t i = 0; i < entries->count; i++)
        module->symbols.items[entries->items[i]->id]->flags |= SYMBOL_USED | SYMBOL_NOINLINE;
    FOR_EACH_FUNCTION (function, module) {
        function->symbol->flags |= is_halting_handler(function->symbol) ? SYMBOL_NOINLINE : 0;
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (instruction, block) {
                if (is_fact(instruction, FACT_RESTRICTION) && instruction->fact.maximum)
                    map_put(&arena, &depths, function->symbol->name, instruction);
                else if (is_among_symbols(entries, ir_direct_callee(instruction)))
                    hide_call(instruction);
            }
        }
    }
    FOR_EACH_FUNCTION (function, module)
        ir_tidy(function);
    bound_recursions(&arena, module, &depths);
    FOR_EACH_FUNCTION (function, module)
        ir_tidy(function);
    arena_free(&arena);
    return mark_executed_counts(module, entries);
}

typedef struct FactLowering {
    Arena arena;
    const CallGraph *graph;
    uint32_t loop_count, exclusion_count;
    bool is_reentrant;
    Dominators dominators;
    Loops loops;
    Placements placements;
} FactLowering;

static void mark_entries(FactLowering *lowering, const Loop *loop, FlowMark mark) {
    place_at_entries(&lowering->arena, &lowering->placements, &lowering->loops, loop, mark);
}

// A second pair of marks, for a loop whose trips depend on the loop around it or on who called.
static void infer_total(FactLowering *lowering, const Loop *loop, const Block *exiting, Placement body) {
    const Symbol *function = exiting->function->symbol;
    const Instructions *calls = &lowering->graph->calls_to[function->id];
    uint64_t last_trip = !body.from, count, entries;
    FlowMark mark = body.mark;
    mark.id = lowering->loop_count;
    mark.text = TOTAL_TRIPS;
    if (nest_exit_bound(lowering->graph, &lowering->loops, &lowering->dominators, loop, exiting, &count, &entries)) {
        mark.maximum = count + last_trip * entries;
        mark_entries(lowering, loop->parent, mark);
    } else {
        if (loop->parent || lowering->is_reentrant || lowering->loops.has_irreducible_cycle || calls->count < 2 ||
            !callers_are_known(lowering->graph, function))
            return;
        uint64_t *maxima = NEW_ARRAY(&lowering->arena, uint64_t, calls->count), least = mark.maximum;
        for (size_t i = 0; i < calls->count; i++) {
            bool is_known = call_exit_bound(lowering->graph, &lowering->loops, &lowering->dominators, loop, exiting,
                                            calls->items[i], &count);
            maxima[i] = is_known ? MINIMUM(count + last_trip, mark.maximum) : mark.maximum;
            least = MINIMUM(least, maxima[i]);
        }
        if (least == mark.maximum)
            return;
        for (size_t i = 0; i < calls->count; i++)
            mark_insert(calls->items[i],
                        (FlowMark){MARK_LOOP_ENTRY, mark.id, 0, maxima[i], true, false, TOTAL_TRIPS, mark.location});
    }
    lowering->loop_count++;
    body.mark = mark;
    PUSH(&lowering->arena, lowering->placements, body);
}

static void infer_bound(FactLowering *lowering, const Loop *loop) {
    Block *exiting = NULL;
    uint64_t stays = UINT32_MAX * UINT64_C(256), count;
    for (size_t i = 0; i < loop->blocks.count; i++) {
        if (loop_exit_bound(lowering->graph, &lowering->loops, &lowering->dominators, loop, loop->blocks.items[i],
                            &count) &&
            count < stays) {
            exiting = loop->blocks.items[i];
            stays = count;
        }
    }
    if (!exiting)
        return;
    const Edge *edges = exiting->last->exit.edges;
    Block *onward = edges[!loop_contains(&lowering->loops, loop, edges[0].target)].target;
    // A mark on the back edge of a loop that tests at its end would cost a jump on every trip.
    bool tests_last = onward == loop->header || (onward->first == onward->last && onward->last->opcode == OP_JUMP &&
                                                 onward->last->exit.edges[0].target == loop->header);
    FlowMark mark = {.kind = MARK_LOOP_BODY,
                     .id = lowering->loop_count++,
                     .maximum = stays + tests_last,
                     .is_inferred = true,
                     .is_reentrant = lowering->is_reentrant,
                     .location = exiting->last->location};
    Placement body = tests_last ? (Placement){NULL, loop->header, mark} : (Placement){exiting, onward, mark};
    PUSH(&lowering->arena, lowering->placements, body);
    mark_entries(lowering, loop, mark);
    infer_total(lowering, loop, exiting, body);
}

typedef struct StatedLoop {
    FlowMark mark;
    const Block *entry;
} StatedLoop;

// Each inlined copy of a loop gets an id of its own. Blocks come in reverse postorder, so entries come before bodies.
static FlowMark loop_mark(FactLowering *lowering, Map *stated, const Instruction *fact) {
    uint64_t key[] = {fact->fact.loop, (uintptr_t)fact->context};
    void **place = map_place(&lowering->arena, stated, key, sizeof key);
    if (!*place && fact->fact.kind == FACT_LOOP_ENTRY) {
        StatedLoop loop = {{.id = lowering->loop_count++,
                            .minimum = fact->fact.minimum,
                            .maximum = fact->fact.maximum,
                            .is_reentrant = lowering->is_reentrant,
                            .location = fact->location},
                           fact->block};
        *place = arena_copy(&lowering->arena, &loop, sizeof loop);
    }
    const StatedLoop *loop = *place;
    if (!loop || (fact->fact.kind == FACT_LOOP_BODY && !dominates(&lowering->dominators, loop->entry, fact->block)))
        fail_at(fact->location, "a jump enters this loop past its loopbound; bound it with a marker and a "
                                "flowrestriction instead");
    FlowMark mark = loop->mark;
    mark.kind = fact->fact.kind == FACT_LOOP_ENTRY ? MARK_LOOP_ENTRY : MARK_LOOP_BODY;
    return mark;
}

static void lower_function(FactLowering *lowering, Function *function) {
    lowering->dominators = find_dominators(&lowering->arena, function);
    lowering->loops = find_loops(&lowering->arena, function, &lowering->dominators);
    for (size_t i = 0; i < lowering->loops.all.count; i++)
        infer_bound(lowering, lowering->loops.all.items[i]);
    mark_exclusions(&lowering->arena, function, &lowering->loops, &lowering->dominators, &lowering->exclusion_count);
    Map stated = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (fact, block) {
            if (fact->opcode != OP_FACT)
                continue;
            if (fact->fact.kind == FACT_LOOP_ENTRY || fact->fact.kind == FACT_LOOP_BODY)
                mark_insert(fact, loop_mark(lowering, &stated, fact));
            else if (fact->fact.kind != FACT_NO_UNROLL && !fact->fact.maximum)
                mark_insert(fact, (FlowMark){.kind = fact->fact.kind == FACT_MARKER ? MARK_NAMED : MARK_RESTRICTION,
                                             .text = fact->fact.text,
                                             .location = fact->location});
            ir_remove(fact);
        }
    }
    place_marks(&lowering->arena, &lowering->placements);
    ir_tidy(function);
}

// A call through a pointer may close a cycle that the call graph does not show.
bool *find_reentrant(Arena *arena, const Module *module, const CallGraph *graph) {
    bool *is_reentrant = arena_copy(arena, graph->is_recursive, module->symbols.count * sizeof(bool));
    bool *is_pointed_at = arena_copy(arena, graph->is_address_taken, module->symbols.count * sizeof(bool));
    bool *calls_pointer = NEW_ARRAY(arena, bool, module->symbols.count);
    for (size_t i = 0; i < graph->bottom_up.count; i++) {
        uint32_t id = graph->bottom_up.items[i]->symbol->id;
        for (size_t call = 0; call < graph->calls_from[id].count; call++) {
            const Symbol *callee = ir_direct_callee(graph->calls_from[id].items[call]);
            calls_pointer[id] |= !callee || calls_pointer[callee->id] || graph->is_recursive[callee->id];
        }
    }
    for (size_t i = graph->bottom_up.count; i-- > 0;) {
        uint32_t id = graph->bottom_up.items[i]->symbol->id;
        for (size_t call = 0; call < graph->calls_to[id].count; call++) {
            uint32_t caller = graph->calls_to[id].items[call]->block->function->symbol->id;
            is_pointed_at[id] |= is_pointed_at[caller] || graph->is_recursive[caller];
        }
        is_reentrant[id] |= is_pointed_at[id] && calls_pointer[id];
    }
    return is_reentrant;
}

// Some loops were marked before inlining.
static uint32_t next_loop_id(const Module *module) {
    uint32_t id = 0;
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (ir_is_mark(instruction, MARK_LOOP_ENTRY) || ir_is_mark(instruction, MARK_LOOP_BODY))
                    id = MAXIMUM(id, instruction->mark->id + 1);
    return id;
}

void facts_lower(Module *module) {
    FactLowering lowering = {0};
    lowering.loop_count = next_loop_id(module);
    CallGraph graph = build_call_graph(&lowering.arena, module);
    const bool *is_reentrant = find_reentrant(&lowering.arena, module, &graph);
    lowering.graph = &graph;
    mark_call_targets(module, &graph);
    mark_call_sizes(module, &graph);
    FOR_EACH_FUNCTION (function, module) {
        ir_tidy(function);
        lowering.is_reentrant = is_reentrant[function->symbol->id];
        lower_function(&lowering, function);
    }
    FOR_EACH_FUNCTION (function, module)
        ir_tidy(function); // a callee's loop may have put marks into it
    arena_free(&lowering.arena);
}
