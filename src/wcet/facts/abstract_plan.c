// Prepares a task for abstract execution: which functions it can reach, which of their instructions control can depend
// on, and where something is counted.
#include "abstract.h"
#include "hunch/assembly.h"

#include <math.h>
#include <string.h>

enum { LEAST_SIDE_SIZE = 12, LONGEST_PLAIN_LOOP = 1 << 16 };

// ---- Who can call a function

void reach_symbols(const Symbol *symbol, bool *is_reached) {
    if (!symbol || is_reached[symbol->id])
        return;
    is_reached[symbol->id] = true;
    reach_symbols(symbol->alias_of, is_reached);
    for (size_t i = 0; i < symbol->relocations.count; i++)
        reach_symbols(symbol->relocations.items[i].target, is_reached);
    if (symbol->function)
        FOR_EACH_BLOCK (block, symbol->function)
            FOR_EACH_INSTRUCTION (user, block)
                for (uint32_t i = 0; i < user->operand_count; i++)
                    if (user->operands[i]->opcode == OP_ADDRESS)
                        reach_symbols(user->operands[i]->symbol, is_reached);
}

static void reach_from_text(const TaskPlan *task, const char *text, bool *is_reached) {
    size_t length = 0;
    while ((text = assembly_next_symbol(text + length, &length)))
        reach_symbols(ir_find_symbol(task->module, arena_string(task->arena, text, length)), is_reached);
}

static void reach_from_asm(const TaskPlan *task, const Instruction *statement, bool *is_reached) {
    Mark mark;
    if (statement->opcode == OP_ASM && !read_mark(task->arena, statement, &mark))
        reach_from_text(task, statement->text, is_reached);
    if (statement->opcode != OP_EXTENDED_ASM)
        return;
    reach_from_text(task, statement->assembly->text, is_reached);
    for (uint32_t i = 0; i < statement->operand_count; i++) // it may call a constant, which may come from afar
        if (strpbrk(statement->assembly->operands[i].constraint, "isXg"))
            FOR_EACH_FUNCTION (function, task->module)
                if (task->graph.is_address_taken[function->symbol->id] && statement->operands[i]->type == IR_PTR)
                    reach_symbols(function->symbol, is_reached);
}

// An asm may call by name, GCC adds calls of the library's functions, and the linker may send a call to a weak one.
static bool *find_exposed(const TaskPlan *task, const Symbols *entries) {
    bool *is_exposed = NEW_ARRAY(task->arena, bool, task->module->symbols.count);
    for (size_t i = 0; i < task->module->assembly.count; i++)
        reach_from_text(task, task->module->assembly.items[i], is_exposed);
    FOR_EACH_FUNCTION (function, task->module) {
        const Symbol *symbol = function->symbol;
        const char *name = symbol->name + (starts_with(symbol->name, "__wrap_") ? strlen("__wrap_") : 0);
        bool is_of_library = find_library_function(name) || is_among(name, "__* sincos* mcount");
        bool has_other_callers =
            symbol->linkage != LINKAGE_INTERNAL && (is_of_library || !ir_definition_is_final(symbol));
        if (has_other_callers && !is_among_symbols(entries, symbol))
            reach_symbols(symbol, is_exposed);
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                reach_from_asm(task, instruction, is_exposed);
    }
    return is_exposed;
}

// ---- What matters

static void require(TaskPlan *task, FunctionPlan *plan, Instruction *value, Instructions *pending) {
    if (is_tracked(value->type) && !plan->matters[value->id]) {
        plan->matters[value->id] = true;
        PUSH(task->arena, *pending, value);
    }
}

static bool is_from_constant(const Instruction *address) {
    while (address->opcode == OP_ELEMENT)
        address = address->operands[0];
    return address->opcode == OP_ADDRESS && address->symbol->flags & SYMBOL_READ_ONLY;
}

static bool writes_memory(const Instruction *instruction) {
    return instruction->opcode == OP_STORE || instruction->opcode == OP_COPY || instruction->opcode == OP_CLEAR;
}

static void require_operands(TaskPlan *task, FunctionPlan *plan, const Instruction *user, Instructions *pending) {
    bool controls = OPCODES[user->opcode].flags & OPCODE_ENDS || user->opcode == OP_CALL;
    for (uint32_t i = 0; i < user->operand_count; i++) {
        bool is_stored = user->opcode == OP_STORE && i == 1;
        unsigned sizes = task->loaded_sizes & (is_stored ? 2 * ir_type_size(user->operands[i]->type) - 1 : ~0U);
        if (controls || (writes_memory(user) && sizes))
            require(task, plan, user->operands[i], pending);
    }
}

// A stored value matters if a load of its size, or of a part of it, does.
static void find_slice(TaskPlan *task, FunctionPlan *plan) {
    Instructions pending = {0};
    FOR_EACH_BLOCK (block, plan->function)
        FOR_EACH_INSTRUCTION (user, block)
            require_operands(task, plan, user, &pending);
    while (pending.count) {
        const Instruction *value = POP(pending);
        if (value->opcode == OP_LOAD && value->memory.is_volatile)
            continue;
        if (value->opcode == OP_LOAD && !is_from_constant(value->operands[0]))
            task->loaded_sizes |= ir_type_size(value->type);
        for (uint32_t i = 0; i < value->operand_count; i++)
            require(task, plan, value->operands[i], &pending);
    }
}

static bool leaves_its_loop(const FunctionPlan *plan, const Block *block) {
    const Loop *loop = plan->loops.of_block[block->id];
    for (uint32_t i = 0; loop && i < block->last->exit.edge_count; i++)
        if (!loop_contains(&plan->loops, loop, block->last->exit.edges[i].target))
            return true;
    return false;
}

// The values from which the loops' exit tests are computed, other than through memory or a call.
static bool *find_steering(Arena *arena, const FunctionPlan *plan) {
    bool *steers = NEW_ARRAY(arena, bool, plan->function->value_count);
    Instructions pending = {0};
    FOR_EACH_BLOCK (block, plan->function)
        if (leaves_its_loop(plan, block))
            PUSH(arena, pending, block->last);
    while (pending.count) {
        const Instruction *user = POP(pending);
        for (uint32_t i = 0; i < user->operand_count; i++) {
            Instruction *value = user->operands[i];
            if (!steers[value->id] && (value->opcode == OP_PHI || OPCODES[value->opcode].flags & OPCODE_PURE))
                PUSH(arena, pending, value);
            steers[value->id] = true;
        }
    }
    return steers;
}

static bool is_step(const TaskPlan *task, const FunctionPlan *plan, const Instruction *instruction) {
    Mark mark;
    Opcode opcode = instruction->opcode;
    if (opcode == OP_PARAMETER || opcode == OP_SLOT || opcode == OP_FACT || OPCODES[opcode].flags & OPCODE_ENDS)
        return false;
    bool has_effect = OPCODES[opcode].flags & OPCODE_EFFECT && !read_mark(task->arena, instruction, &mark);
    return plan->matters[instruction->id] || opcode == OP_CALL || (has_effect && task->loaded_sizes);
}

static void list_steps(TaskPlan *task, FunctionPlan *plan) {
    Arena *arena = task->arena;
    Liveness liveness = find_liveness(arena, plan->function);
    const bool *steers = find_steering(arena, plan);
    FOR_EACH_BLOCK (block, plan->function) {
        BlockPlan *own = &plan->blocks[block->id];
        const Instructions *live_in = &liveness.live_in[block->id];
        for (size_t i = 0; i < live_in->count; i++)
            if (plan->matters[live_in->items[i]->id])
                PUSH(arena, own->live, live_in->items[i]);
        FOR_EACH_INSTRUCTION (instruction, block) {
            bool is_given = instruction->opcode == OP_PHI || instruction->opcode == OP_PARAMETER;
            if (is_given && plan->matters[instruction->id])
                PUSH(arena, own->live, instruction);
            if (is_step(task, plan, instruction))
                PUSH(arena, *(instruction->opcode == OP_PHI ? &own->phis : &own->steps), instruction);
        }
        for (size_t i = 0; i < own->live.count; i++)
            if (steers[own->live.items[i]->id])
                PUSH(arena, own->keys, own->live.items[i]);
    }
}

static Interval fixed_value(const Instruction *value) {
    if (value->opcode == OP_ADDRESS)
        return symbol_interval(value->symbol);
    bool is_number = value->opcode == OP_CONSTANT && is_tracked(value->type);
    return is_number ? exact_interval(value->type, ir_wrap(value->type, value->number.integer))
                     : any_interval(value->type);
}

static void list_fixed_values(Arena *arena, FunctionPlan *plan) {
    FOR_EACH_BLOCK (block, plan->function) {
        FOR_EACH_INSTRUCTION (user, block) {
            for (uint32_t i = 0; i < user->operand_count; i++)
                if (!user->operands[i]->block)
                    plan->fixed[user->operands[i]->id] = fixed_value(user->operands[i]);
            if (user->opcode == OP_SLOT ||
                (user->opcode == OP_PARAMETER && plan->function->signature.parameters[user->index].size)) {
                plan->fixed[user->id].object = (uint32_t)plan->objects.count;
                PUSH(arena, plan->objects, user);
            }
        }
    }
}

// ---- What is counted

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
static const char *text_of(Arena *arena, const Instruction *instruction, FactKind fact_kind, MarkKind mark_kind) {
    Mark mark;
    if (read_mark(arena, instruction, &mark))
        return mark.kind == mark_kind ? mark.text : NULL;
    return is_fact(instruction, fact_kind) && !instruction->fact.maximum ? instruction->fact.text : NULL;
}

static void count_slack(TaskPlan *task, const Map *markers, Instruction *fact, const Restriction *restriction,
                        double sign) {
    uint32_t tally = add_tally(task, NULL, (CountedEvent){TALLY_SLACK, .instruction = fact});
    Mark mark;
    task->tallies.items[tally].location = read_mark(task->arena, fact, &mark) ? mark.location : fact->location;
    for (size_t i = 0; i < restriction->terms.count; i++) {
        const Blocks *blocks = map_get(markers, restriction->terms.items[i].name);
        for (size_t index = 0; blocks && index < blocks->count; index++) {
            count_at(task, tally, blocks->items[index], -sign * restriction->terms.items[i].factor);
            PUSH(task->arena, task->tallies.items[tally].functions, blocks->items[index]->function);
        }
    }
}

static void count_restrictions(TaskPlan *task) {
    Map markers = {0};
    Instructions restrictions = {0};
    FOR_EACH_FUNCTION (function, task->module) {
        FOR_EACH_BLOCK (block, function) {
            for (Instruction *fact = block->first; fact && task->functions[function->symbol->id]; fact = fact->next) {
                const char *name = text_of(task->arena, fact, FACT_MARKER, MARK_NAMED);
                if (name && !map_get(&markers, name))
                    map_put(task->arena, &markers, name, NEW(task->arena, Blocks));
                if (name)
                    PUSH(task->arena, *(Blocks *)map_get(&markers, name), block);
                if (text_of(task->arena, fact, FACT_RESTRICTION, MARK_RESTRICTION))
                    PUSH(task->arena, restrictions, fact);
            }
        }
    }
    for (size_t i = 0; i < restrictions.count; i++) {
        Instruction *fact = restrictions.items[i];
        Restriction restriction = restriction_parse(
            task->arena, text_of(task->arena, fact, FACT_RESTRICTION, MARK_RESTRICTION), fact->location);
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
    list_fixed_values(arena, plan);
    count_calls(task, plan);
    plan_loops(task, plan);
    count_sides(task, plan);
}

TaskPlan plan_task(Arena *arena, Module *module, const Symbols *entries) {
    TaskPlan task = {arena, module, build_call_graph(arena, module),
                     .functions = NEW_ARRAY(arena, FunctionPlan *, module->symbols.count)};
    add_tally(&task, NULL, (CountedEvent){0});
    bool *is_reached = NEW_ARRAY(arena, bool, module->symbols.count);
    for (size_t i = 0; i < entries->count; i++)
        reach_symbols(entries->items[i], is_reached);
    const bool *is_exposed = find_exposed(&task, entries);
    FOR_EACH_FUNCTION (function, module)
        if (is_reached[function->symbol->id])
            plan_function(&task, function, is_exposed[function->symbol->id]);
    for (unsigned before = UINT32_MAX; before != task.loaded_sizes;) {
        before = task.loaded_sizes;
        FOR_EACH_FUNCTION (function, module)
            if (is_reached[function->symbol->id])
                find_slice(&task, task.functions[function->symbol->id]);
    }
    FOR_EACH_FUNCTION (function, module)
        if (is_reached[function->symbol->id])
            list_steps(&task, task.functions[function->symbol->id]);
    count_restrictions(&task);
    return task;
}
