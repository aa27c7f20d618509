// Prepares a task for abstract execution: what is known of each loop beforehand, and where something is counted.
#include "abstract.h"

#include <math.h>

enum { LEAST_SIDE_SIZE = 12, LONGEST_PLAIN_LOOP = 1 << 16 };

static uint32_t add_tally(TaskPlan *task, const FunctionPlan *plan, CountedEvent tally) {
    if (plan)
        PUSH(task->arena, tally.functions, plan->function);
    PUSH(task->arena, task->tallies, tally);
    return (uint32_t)task->tallies.count - 1;
}

static uint32_t count_at(TaskPlan *task, uint32_t tally, Block *block, double amount) {
    FunctionPlan *plan = task->functions[block->function->symbol->id];
    PUSH(task->arena, task->tallies.items[tally].blocks, block);
    PUSH(task->arena, plan->blocks[block->id].increments, ((Increment){tally, amount}));
    return tally;
}

static bool is_on_every_trip(const FunctionPlan *plan, const Loop *loop, const Block *block) {
    for (size_t i = 0; i < loop->header->predecessors.count; i++) {
        const Block *source = loop->header->predecessors.items[i];
        if (loop_contains(&plan->loops, loop, source) && !dominates(&plan->dominators, block, source))
            return false;
    }
    return plan->loops.of_block[block->id] == loop;
}

static bool has_effects(const Block *block) {
    FOR_EACH_INSTRUCTION (instruction, block)
        if (writes_memory(instruction) || instruction->opcode == OP_CALL)
            return true;
    return false;
}

// The first block after the loop's tests. A mark on the back edge would cost a jump on every trip.
static Block *find_body(const FunctionPlan *plan, const Loop *loop) {
    for (Block *block = loop->header;;) {
        if (block->last->opcode != OP_BRANCH || !leaves_its_loop(plan, block) ||
            (block != loop->header && has_effects(block)))
            return block;
        const Edge *edges = block->last->exit.edges;
        Block *onward = edges[!loop_contains(&plan->loops, loop, edges[0].target)].target;
        bool only_jumps_back = onward->first->opcode == OP_JUMP && onward->last->exit.edges[0].target == loop->header;
        if (onward->predecessors.count > 1 || only_jumps_back || !is_on_every_trip(plan, loop, onward))
            return block;
        block = onward;
    }
}

// A count that the loop's own test fixes can be held against its loopbound, whoever calls it.
static void check_exact_count(const FunctionPlan *plan, const LoopPlan *own, const Block *exiting, uint64_t stays,
                              bool is_only_exit) {
    const Instruction *fact = own->stated;
    uint64_t runs = stays + dominates(&plan->dominators, fact->block, exiting);
    bool is_too_low = is_only_exit && fact->fact.maximum && runs > fact->fact.maximum;
    if (is_too_low || runs < fact->fact.minimum)
        fail_at(fact->location, "the body of this loop runs %s %lu times, which contradicts its loopbound",
                is_only_exit ? "exactly" : "at most", runs);
}

static void find_known_repeats(const TaskPlan *task, const FunctionPlan *plan, LoopPlan *own) {
    const Loop *loop = own->loop;
    size_t exits = 0;
    for (size_t i = 0; i < loop->blocks.count; i++)
        for (uint32_t edge = 0; edge < loop->blocks.items[i]->last->exit.edge_count; edge++)
            exits += !loop_contains(&plan->loops, loop, loop->blocks.items[i]->last->exit.edges[edge].target);
    own->known_repeats = INFINITY;
    for (size_t i = 0; i < own->members.count; i++) {
        const Block *exiting = own->members.items[i];
        uint64_t stays;
        if (loop_exit_count(&plan->loops, &plan->dominators, loop, exiting, &stays)) {
            own->is_long_and_plain |= loop->is_innermost && exits == 1 && stays > LONGEST_PLAIN_LOOP;
            if (own->stated)
                check_exact_count(plan, own, exiting, stays, exits == 1);
        }
        if (loop_exit_bound(&task->graph, &plan->loops, &plan->dominators, loop, exiting, &stays))
            own->known_repeats = fmin(own->known_repeats, (double)stays);
    }
}

static void find_stated_bounds(FunctionPlan *plan) {
    Arena arena = {0};
    Map entries = {0};
    FOR_EACH_BLOCK (block, plan->function) {
        FOR_EACH_INSTRUCTION (fact, block) {
            if (is_fact(fact, FACT_RESTRICTION) && fact->fact.maximum)
                plan->stated_depth = fact;
            if (!is_fact(fact, FACT_LOOP_ENTRY) && !is_fact(fact, FACT_LOOP_BODY))
                continue;
            uint64_t key[] = {fact->fact.loop, (uintptr_t)fact->context};
            void **entry = map_place(&arena, &entries, key, sizeof key);
            const Loop *loop = plan->loops.of_block[block->id];
            if (is_fact(fact, FACT_LOOP_ENTRY)) {
                *entry = fact;
            } else if (*entry && loop && is_on_every_trip(plan, loop, block) &&
                       plan->loops.of_block[((Instruction *)*entry)->block->id] == loop->parent) {
                plan->loop_plans[loop->id].stated = fact;
                plan->loop_plans[loop->id].stated_entry = *entry;
            } else if (loop) {
                plan->loop_plans[loop->id].is_restricted = true;
            }
        }
    }
    arena_free(&arena);
}

static void count_siblings(TaskPlan *task, FunctionPlan *plan, const Blocks *members, const Loop *parent) {
    Blocks bodies = {0};
    for (size_t i = 0; i < members->count; i++)
        if (plan->loops.of_block[members->items[i]->id] != parent)
            PUSH(task->arena, bodies, plan->loop_plans[plan->loops.of_block[members->items[i]->id]->id].body);
    uint32_t tally = bodies.count > 1 ? add_tally(task, plan, (CountedEvent){.kind = TALLY_SIBLINGS}) : 0;
    for (size_t i = 0; tally && i < bodies.count; i++)
        count_at(task, tally, bodies.items[i], 1);
}

static Blocks *members_of(FunctionPlan *plan, const Loop *loop) {
    return loop ? &plan->loop_plans[loop->id].members : &plan->members;
}

static void plan_loops(TaskPlan *task, FunctionPlan *plan) {
    FOR_EACH_BLOCK (block, plan->function) {
        const Loop *loop = plan->loops.of_block[block->id];
        PUSH(task->arena, *members_of(plan, loop), block);
        if (loop && loop->header == block)
            PUSH(task->arena, *members_of(plan, loop->parent), block);
    }
    find_stated_bounds(plan);
    for (size_t i = 0; i < plan->loops.all.count; i++) {
        const Loop *loop = plan->loops.all.items[i];
        LoopPlan *own = &plan->loop_plans[loop->id];
        own->loop = loop;
        own->body = find_body(plan, loop);
        own->entries = add_tally(task, plan, (CountedEvent){TALLY_ENTRIES, .loop = own});
        own->trips = count_at(task, add_tally(task, plan, (CountedEvent){TALLY_TRIPS, .loop = own}), own->body, 1);
        find_known_repeats(task, plan, own);
        count_siblings(task, plan, &own->members, loop);
    }
    count_siblings(task, plan, &plan->members, NULL);
}

// A mark would keep GCC from making a selection of a small side.
static void count_sides(TaskPlan *task, FunctionPlan *plan) {
    const uint32_t *sizes = dominated_sizes(task->arena, plan->function, &plan->dominators);
    FOR_EACH_BLOCK (block, plan->function) {
        const Block *test = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
        if (test && test->last->exit.edge_count > 1 && !leaves_its_loop(plan, test) &&
            (sizes[block->id] >= LEAST_SIDE_SIZE || has_effects(block)))
            plan->blocks[block->id].side =
                count_at(task, add_tally(task, plan, (CountedEvent){.kind = TALLY_SIDE}), block, 1);
    }
}

static void count_calls(TaskPlan *task, FunctionPlan *plan) {
    uint32_t id = plan->function->symbol->id;
    const Instructions *calls = &task->graph.calls_from[id];
    for (size_t i = 0; i < calls->count; i++)
        if (size_argument(calls->items[i]))
            plan->byte_tallies[calls->items[i]->id] =
                add_tally(task, plan, (CountedEvent){TALLY_BYTES, .instruction = calls->items[i]});
    plan->calls = add_tally(task, plan, (CountedEvent){.kind = TALLY_CALLS});
    count_at(task, plan->calls, plan->function->blocks.items[0], 1);
}

// The text of a marker or a restriction, whether that is still a fact or already a mark; or NULL.
static const char *text_of(const Instruction *instruction, FactKind fact_kind, MarkKind mark_kind) {
    if (ir_is_mark(instruction, mark_kind))
        return instruction->mark->text;
    return is_fact(instruction, fact_kind) && !instruction->fact.maximum ? instruction->fact.text : NULL;
}

static void note_restricted(const TaskPlan *task, const Block *block) {
    const FunctionPlan *plan = task->functions[block->function->symbol->id];
    for (const Loop *loop = plan->loops.of_block[block->id]; loop; loop = loop->parent)
        plan->loop_plans[loop->id].is_restricted = true;
}

static void count_slack(TaskPlan *task, const Map *markers, Instruction *fact, const Restriction *restriction,
                        double sign) {
    uint32_t tally = add_tally(task, NULL, (CountedEvent){TALLY_SLACK, .instruction = fact});
    bool is_local = true;
    task->tallies.items[tally].location = fact->opcode == OP_MARK ? fact->mark->location : fact->location;
    for (size_t i = 0; i < restriction->terms.count; i++) {
        const Blocks *blocks = map_get(markers, restriction->terms.items[i].name);
        for (size_t index = 0; blocks && index < blocks->count; index++) {
            note_restricted(task, blocks->items[index]);
            is_local &= blocks->items[index]->function == fact->block->function;
            count_at(task, tally, blocks->items[index], -sign * restriction->terms.items[i].factor);
            PUSH(task->arena, task->tallies.items[tally].functions, blocks->items[index]->function);
        }
    }
    FunctionPlan *home = task->functions[fact->block->function->symbol->id];
    if (is_local && home->is_worth_remembering) // only then are a call's counts kept apart
        PUSH(task->arena, home->own_slacks, tally);
}

static void count_restrictions(TaskPlan *task) {
    Map markers = {0};
    Instructions restrictions = {0};
    FOR_EACH_FUNCTION (function, task->module) {
        FOR_EACH_BLOCK (block, function) {
            for (Instruction *fact = block->first; fact && task->functions[function->symbol->id]; fact = fact->next) {
                const char *name = text_of(fact, FACT_MARKER, MARK_NAMED);
                if (name && !map_get(&markers, name))
                    map_put(task->arena, &markers, name, NEW(task->arena, Blocks));
                if (name)
                    PUSH(task->arena, *(Blocks *)map_get(&markers, name), block);
                if (text_of(fact, FACT_RESTRICTION, MARK_RESTRICTION))
                    PUSH(task->arena, restrictions, fact);
            }
        }
    }
    for (size_t i = 0; i < restrictions.count; i++) {
        Instruction *fact = restrictions.items[i];
        Restriction restriction =
            restriction_parse(task->arena, text_of(fact, FACT_RESTRICTION, MARK_RESTRICTION), fact->location);
        count_slack(task, &markers, fact, &restriction, 1);
        if (restriction.is_equation)
            count_slack(task, &markers, fact, &restriction, -1);
    }
}

static void plan_function(TaskPlan *task, Function *function, bool is_exposed) {
    Arena *arena = task->arena;
    FunctionPlan *plan = task->functions[function->symbol->id] = NEW(arena, FunctionPlan);
    *plan = (FunctionPlan){.function = function,
                           .dominators = find_dominators(arena, function),
                           .blocks = NEW_ARRAY(arena, BlockPlan, function->blocks.count),
                           .fixed = NEW_ARRAY(arena, Interval, function->value_count),
                           .byte_tallies = NEW_ARRAY(arena, uint32_t, function->value_count),
                           .matters = NEW_ARRAY(arena, bool, function->value_count),
                           .value_count = function->value_count,
                           .is_exposed = is_exposed};
    plan->loops = find_loops(arena, function, &plan->dominators);
    plan->loop_plans = NEW_ARRAY(arena, LoopPlan, plan->loops.all.count + 1);
    uint32_t id = function->symbol->id;
    plan->is_worth_remembering =
        !task->is_reentrant[id] && (plan->loops.all.count || task->graph.calls_from[id].count > 1);
    count_calls(task, plan);
    plan_loops(task, plan);
    count_sides(task, plan);
}

TaskPlan plan_task(Arena *arena, Module *module, const Symbols *entries) {
    TaskPlan task = {arena, module, build_call_graph(arena, module),
                     .functions = NEW_ARRAY(arena, FunctionPlan *, module->symbols.count)};
    add_tally(&task, NULL, (CountedEvent){0});
    task.is_reentrant = find_reentrant(arena, module, &task.graph);
    bool *is_reached = NEW_ARRAY(arena, bool, module->symbols.count);
    for (size_t i = 0; i < entries->count; i++)
        reach_symbols(entries->items[i], is_reached);
    const bool *is_exposed = find_exposed(&task, entries, is_reached);
    FOR_EACH_FUNCTION (function, module)
        if (is_reached[function->symbol->id])
            plan_function(&task, function, is_exposed[function->symbol->id]);
    slice_task(&task);
    count_restrictions(&task);
    return task;
}
