// Finds variables that are read before anything can have been stored in them, in a function's IR before SSA.
#include "warn.h"

#include <string.h>

typedef struct VariableUse {
    const Instruction *first_read; // if it comes before all else, in reverse postorder
    bool is_touched, may_be_set;
} VariableUse;

// For each block, whether a backward edge jumps over it or to it.
static bool *find_repeatable(Arena *arena, const Function *function) {
    bool *is_repeatable = NEW_ARRAY(arena, bool, function->blocks.count);
    uint32_t earliest = UINT32_MAX;
    for (size_t id = function->blocks.count; id-- > 0;) {
        const Block *block = function->blocks.items[id];
        for (size_t i = 0; i < block->last->exit.edge_count; i++)
            earliest = MINIMUM(earliest, block->last->exit.edges[i].target->id);
        is_repeatable[id] = earliest <= id;
    }
    return is_repeatable;
}

static const Instruction *slot_under(const Instruction *address) {
    while (address->opcode == OP_ELEMENT)
        address = address->operands[0];
    return address->opcode == OP_SLOT && address->slot.name ? address : NULL;
}

// `int x = x` asks for silence.
bool is_stored_back(const Instruction *load) {
    const Instruction *next = load->next;
    while (next->opcode == OP_CONVERT)
        next = next->next;
    return next->opcode == OP_STORE && next->operands[0] == load->operands[0] &&
           without_conversions(next->operands[1]) == load;
}

bool always_runs(const Function *function, const Dominators *dominators, const Block *block) {
    for (size_t i = 0; i < function->blocks.count; i++)
        if (function->blocks.items[i]->last->opcode == OP_RETURN &&
            !dominates(dominators, block, function->blocks.items[i]))
            return false;
    return true;
}

// Its symbol does not have its flags yet.
const Entity *called_entity(Front *front, const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    return callee && callee->source_name ? intern(front, callee->source_name, strlen(callee->source_name))->linked
                                         : NULL;
}

// A variable may have been set by the time of the second return.
static bool calls_setjmp(Front *front, const Function *function) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (called_entity(front, call) &&
                (called_entity(front, call)->attributes.symbol_flags & SYMBOL_RETURNS_TWICE))
                return true;
    return false;
}

void check_uninitialized(Front *front, const FunctionBody *body, const Function *function) {
    if (!front->warnings.is_on[WARNING_UNINITIALIZED] || body->entity->position.source->is_system ||
        body->warning_changes != front->warning_changes || calls_setjmp(front, function))
        return;
    Arena arena = {0};
    VariableUse *variables = NEW_ARRAY(&arena, VariableUse, function->value_count);
    const bool *is_repeatable = find_repeatable(&arena, function);
    const uint32_t *uses = ir_count_uses(&arena, function);
    Dominators dominators = find_dominators(&arena, function);
    for (size_t id = 0; id < function->blocks.count; id++) {
        for (const Instruction *user = function->blocks.items[id]->first; user; user = user->next) {
            for (uint32_t i = user->opcode == OP_ELEMENT; i < user->operand_count; i++) {
                const Instruction *slot = slot_under(user->operands[i]);
                VariableUse *variable = slot ? &variables[slot->id] : NULL;
                if (!slot || (user->opcode == OP_LOAD && (!uses[user->id] || variable->is_touched)))
                    continue;
                // A bit-field is stored by reading its neighbours.
                if (user->opcode == OP_LOAD && !is_stored_back(user) && !body->stores_bit_fields)
                    variable->first_read = user;
                else if (variable->first_read && is_repeatable[variable->first_read->block->id])
                    variable->may_be_set |= !dominates(&dominators, variable->first_read->block, user->block);
                variable->is_touched = true;
            }
        }
    }
    const Instruction **on_some_path = find_unset_reads(&arena, front, body, function, &dominators);
    for (const Instruction *slot = function->blocks.items[0]->first; slot; slot = slot->next) {
        bool is_never_set = variables[slot->id].first_read && !variables[slot->id].may_be_set;
        const Instruction *read = is_never_set              ? variables[slot->id].first_read
                                  : body->stores_bit_fields ? NULL
                                                            : on_some_path[slot->id];
        if (!read)
            continue;
        bool is_sure = is_never_set && always_runs(function, &dominators, read->block);
        warn_at(front, is_sure ? WARNING_UNINITIALIZED : WARNING_MAYBE_UNINITIALIZED,
                (Position){body->entity->position.source, read->location.line, read->location.column, NULL},
                "'%s' %s used before it is set", slot->slot.name, is_sure ? "is" : "may be");
    }
    arena_free(&arena);
}
