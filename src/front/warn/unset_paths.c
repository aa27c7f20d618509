// Finds a read of a variable that is set on some paths only, in a function's IR before SSA. Most such paths can never
// be taken, so this asks for more: that the caller or the system can force one, whichever way all other branches go.
#include "warn.h"

typedef struct SlotUses {
    Instructions accesses; // loads and stores, in the order of the code
    uint32_t stores;
    bool escapes;
} SlotUses;

typedef struct PathFinder {
    Arena *arena;
    Front *front;
    bool is_exported; // so that nothing in the file shows what its arguments are
    const Function *function;
    const Dominators *dominators;
    const uint32_t *uses;
    SlotUses *slots;      // by id
    uint32_t *tests;      // by id: how many branches depend on an input
    Map calls;            // how many there are of each function
    bool *is_free;        // by block: its input can make it take any edge
    uint32_t *first_stop; // by block: the id of its first call that might be meant not to return, or UINT32_MAX
    // By block: for the slot in `seen`, how many more of its edges must lead to the read; and that read.
    const Instruction **seen, **reads;
    uint32_t *needed;
} PathFinder;

static void find_accesses(PathFinder *finder) {
    FOR_EACH_BLOCK (block, finder->function) {
        FOR_EACH_INSTRUCTION (user, block) {
            for (uint32_t i = 0; i < user->operand_count; i++) {
                const Instruction *slot = user->operands[i];
                if (slot->opcode != OP_SLOT)
                    continue;
                SlotUses *own = &finder->slots[slot->id];
                own->escapes |= i || ir_type_size(ir_accessed_type(user)) != slot->slot.size ||
                                !ir_accessed_type(user) || user->memory.is_volatile;
                own->stores += user->opcode == OP_STORE;
                PUSH(finder->arena, own->accesses, user);
            }
            const Symbol *callee = ir_direct_callee(user);
            if (callee)
                map_put(finder->arena, &finder->calls, callee->name,
                        (void *)((uintptr_t)map_get(&finder->calls, callee->name) + 1));
        }
    }
}

// NULL unless it is a call of a function that a system header declares.
static const Entity *system_function(const PathFinder *finder, const Instruction *call) {
    const Entity *entity = called_entity(finder->front, call);
    return entity && !entity->is_defined && entity->position.source && entity->position.source->is_system ? entity
                                                                                                          : NULL;
}

// The parameter or the result of a call that the value is, if nothing in the file can tell what that will be; or NULL.
static const Instruction *input_of(const PathFinder *finder, const Instruction *value) {
    const SlotUses *slot = value->opcode == OP_LOAD && value->operands[0]->opcode == OP_SLOT
                               ? &finder->slots[value->operands[0]->id]
                               : NULL;
    if (slot && !slot->escapes && slot->stores == 1 && slot->accesses.items[0]->opcode == OP_STORE)
        value = slot->accesses.items[0]->operands[1];
    if (value->opcode == OP_PARAMETER)
        return finder->is_exported ? value : NULL;
    const Entity *callee = system_function(finder, value);
    bool varies = callee && !(callee->attributes.symbol_flags & (SYMBOL_CONST | SYMBOL_PURE));
    return varies && (uintptr_t)map_get(&finder->calls, ir_direct_callee(value)->name) == 1 ? value : NULL;
}

static const Instruction *unwidened(const Instruction *value) {
    while (value->opcode == OP_CONVERT && !ir_is_float(value->type) &&
           ir_type_size(value->operands[0]->type) < ir_type_size(value->type))
        value = value->operands[0];
    return value;
}

// The input that alone decides the block's way, if it can decide either way.
static const Instruction *deciding_input(const PathFinder *finder, const Block *block) {
    if (block->last->opcode != OP_BRANCH)
        return NULL;
    const Instruction *test = block->last->operands[0];
    if (!(OPCODES[test->opcode].flags & OPCODE_COMPARES))
        return input_of(finder, test);
    const Instruction *value = unwidened(test->operands[0]), *limit = test->operands[1];
    if (limit->opcode != OP_CONSTANT || ir_is_float(limit->type))
        return NULL;
    Int128 number = limit->number.integer;
    bool is_equality = test->opcode == OP_EQUAL || test->opcode == OP_NOT_EQUAL;
    bool is_inside = ir_is_integer(value->type) &&
                     number > (ir_is_signed(value->type) && ir_is_signed(limit->type) ? INT8_MIN : 0) &&
                     number < INT8_MAX;
    const Instruction *input = is_inside || (is_equality && !number) ? input_of(finder, value) : NULL;
    return input && input->opcode == OP_CALL && (!is_equality || number) ? NULL : input; // a result may have few values
}

static void count_tests(PathFinder *finder, const Instruction *value, int depth) {
    const Instruction *input = input_of(finder, value);
    if (input)
        finder->tests[input->id]++;
    for (uint32_t i = 0; !input && depth && i < value->operand_count; i++)
        count_tests(finder, value->operands[i], depth - 1);
}

static void find_free_branches(PathFinder *finder) {
    enum { DEEPEST_CONDITION = 8 };
    FOR_EACH_BLOCK (block, finder->function)
        if (is_decision(block->last))
            count_tests(finder, block->last->operands[0], DEEPEST_CONDITION);
    FOR_EACH_BLOCK (block, finder->function) {
        const Instruction *input = deciding_input(finder, block);
        finder->is_free[block->id] = input && finder->tests[input->id] == 1;
        finder->first_stop[block->id] = UINT32_MAX;
        for (const Instruction *call = block->last; call; call = call->previous)
            if (call->opcode == OP_CALL && !system_function(finder, call))
                finder->first_stop[block->id] = call->id;
    }
}

// A call of the program's own function on one arm of a branch may be a report of an error, which does not return.
static bool may_stop_before(const PathFinder *finder, const Block *block, uint32_t position) {
    return finder->first_stop[block->id] < position && !always_runs(finder->function, finder->dominators, block);
}

// Works back from the reads, to the blocks from which one can be forced without a store.
static const Instruction *find_forced_read(PathFinder *finder, const Instruction *slot) {
    const Instructions *accesses = &finder->slots[slot->id].accesses;
    Blocks pending = {0};
    for (Instruction *const *access = accesses->items; access < END(*accesses); access++) {
        Block *block = (*access)->block;
        bool is_load = (*access)->opcode == OP_LOAD;
        if (finder->seen[block->id] == slot || (is_load && !finder->uses[(*access)->id]))
            continue;
        finder->seen[block->id] = slot;
        finder->needed[block->id] = 0;
        finder->reads[block->id] = *access;
        if (is_load && !is_stored_back(*access) && !may_stop_before(finder, block, (*access)->id))
            PUSH(finder->arena, pending, block);
    }
    while (pending.count) {
        const Block *block = POP(pending);
        if (!block->id)
            return finder->reads[0];
        for (size_t i = 0; i < block->predecessors.count; i++) {
            Block *before = block->predecessors.items[i];
            if (finder->seen[before->id] != slot)
                finder->needed[before->id] = finder->is_free[before->id] ? 1 : before->last->exit.edge_count;
            finder->seen[before->id] = slot;
            if (!finder->needed[before->id] || --finder->needed[before->id] ||
                may_stop_before(finder, before, UINT32_MAX))
                continue;
            finder->reads[before->id] = finder->reads[block->id];
            PUSH(finder->arena, pending, before);
        }
    }
    return NULL;
}

const Instruction **find_unset_reads(Arena *arena, Front *front, const FunctionBody *body, const Function *function,
                                     const Dominators *dominators) {
    size_t values = function->value_count, blocks = function->blocks.count;
    PathFinder finder = {arena,
                         front,
                         !body->entity->is_internal,
                         function,
                         dominators,
                         ir_count_uses(arena, function),
                         NEW_ARRAY(arena, SlotUses, values),
                         NEW_ARRAY(arena, uint32_t, values),
                         .is_free = NEW_ARRAY(arena, bool, blocks),
                         NEW_ARRAY(arena, uint32_t, blocks),
                         NEW_ARRAY(arena, const Instruction *, blocks),
                         NEW_ARRAY(arena, const Instruction *, blocks),
                         NEW_ARRAY(arena, uint32_t, blocks)};
    const Instruction **reads = NEW_ARRAY(arena, const Instruction *, values);
    find_accesses(&finder);
    find_free_branches(&finder);
    for (const Instruction *slot = function->blocks.items[0]->first; slot; slot = slot->next)
        if (slot->opcode == OP_SLOT && slot->slot.name && !finder.slots[slot->id].escapes)
            reads[slot->id] = find_forced_read(&finder, slot);
    return reads;
}
