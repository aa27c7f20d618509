// Tells GCC of `restrict` parameters, which libgccjit cannot declare. Within a loop, the accesses through each get a
// member tag of their own. Those tags are true only there, so fences keep all other accesses away from them.
#include "opt/opt.h"
#include "remarks/remarks.h"

enum { MOST_GROUPS = 16 };
// What a pointer is based on: nothing yet, a variable, some plain parameter, one restrict parameter, or who knows.
enum { UNSEEN, VARIABLE, UNRELATED, FIRST_PARAMETER, UNKNOWN = MOST_GROUPS };

static uint8_t origin_of(const uint8_t *origins, const Instruction *value) {
    return value->opcode == OP_ADDRESS ? VARIABLE : value->block ? origins[value->id] : UNKNOWN;
}

// A pointer that was loaded, or made of an integer, might be a copy of any parameter.
static uint8_t derive_origin(const uint8_t *origins, const Instruction *value) {
    if (value->opcode == OP_PARAMETER && value->block->function->signature.parameters[value->index].is_restrict)
        return (uint8_t)MINIMUM(FIRST_PARAMETER + value->index, UNKNOWN);
    if (value->opcode == OP_PARAMETER || value->opcode == OP_SLOT)
        return value->opcode == OP_SLOT ? VARIABLE : UNRELATED;
    if (value->opcode == OP_ELEMENT)
        return origin_of(origins, value->operands[0]);
    uint8_t joined = value->opcode == OP_PHI ? UNSEEN : UNKNOWN;
    for (uint32_t i = 0; value->opcode == OP_PHI && i < value->operand_count; i++) {
        uint8_t origin = origin_of(origins, value->operands[i]);
        joined = joined == UNSEEN || joined == origin ? origin : origin == UNSEEN ? joined : UNKNOWN;
    }
    return joined;
}

// In `q + (p - q)` the index carries the origin, so no pointer's value may turn into a number that steers an address.
static bool turns_pointer_into_number(const Function *function, const uint8_t *origins) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (value, block)
            if (value->opcode == OP_CONVERT && value->type != IR_BOOL && value->operands[0]->type == IR_PTR &&
                origin_of(origins, value->operands[0]) > UNRELATED)
                return true;
    return false;
}

static uint8_t *find_origins(Arena *arena, const Function *function) {
    uint8_t *origins = NEW_ARRAY(arena, uint8_t, function->value_count);
    for (bool changes = true; changes;) {
        changes = false;
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (value, block) {
                uint8_t origin = value->type == IR_PTR ? derive_origin(origins, value) : UNKNOWN;
                changes |= origin != origins[value->id];
                origins[value->id] = origin;
            }
        }
    }
    return origins;
}

typedef struct Group {
    IrType type;
    bool is_mixed, has_store;
} Group;

static bool is_access(const Instruction *access) { return access->opcode == OP_LOAD || access->opcode == OP_STORE; }

// One tag covers one type, so a group that stores must use only one.
static bool can_be_tagged(const Loop *loop, const uint8_t *origins) {
    Group groups[MOST_GROUPS] = {0};
    for (size_t i = 0; i < loop->blocks.count; i++) {
        FOR_EACH_INSTRUCTION (access, loop->blocks.items[i]) {
            if (!is_access(access)) {
                if (access != access->block->last && access->opcode != OP_FACT &&
                    (OPCODES[access->opcode].flags & (OPCODE_EFFECT | OPCODE_READS)))
                    return false;
                continue;
            }
            IrType type = access->opcode == OP_LOAD ? access->type : access->operands[1]->type;
            uint8_t origin = origin_of(origins, access->operands[0]);
            if (origin == UNKNOWN || access->memory.is_volatile || ir_is_vector(type))
                return false;
            origin = MAXIMUM(origin, UNRELATED); // a plain parameter may point to any variable
            type = ir_is_integer(type) ? ir_integer_type(ir_type_size(type), false) : type;
            groups[origin].is_mixed |= groups[origin].type && groups[origin].type != type;
            groups[origin].type = type;
            groups[origin].has_store |= access->opcode == OP_STORE;
        }
    }
    uint32_t used = 0, storing = 0;
    for (const Group *group = groups; group < groups + MOST_GROUPS; group++) {
        if (group->is_mixed && group->has_store)
            return false;
        used += group->type != IR_VOID;
        storing += group->has_store;
    }
    return used > 1 && storing;
}

// In a block of its own, on the edge.
static void add_fence(Block *source, Edge *edge) {
    Builder builder = {source->function, ir_new_block(source->function), NULL, source->last->location,
                       .context = source->last->context};
    ir_emit(&builder, OP_ASM, IR_VOID, NULL, NULL)->text = "";
    ir_jump(&builder, edge->target);
    ir_rename_incoming(edge->target, source, builder.block);
    edge->target = builder.block;
}

static void tag_accesses(const Function *function, const Loops *loops, const Loop *const *tagged,
                         const uint8_t *origins) {
    for (size_t id = 0, count = function->blocks.count; id < count; id++) {
        Block *block = function->blocks.items[id];
        const Loop *own = loops->of_block[id] ? tagged[loops->of_block[id]->id] : NULL;
        FOR_EACH_INSTRUCTION (access, block) {
            uint32_t origin = own && is_access(access) ? origin_of(origins, access->operands[0]) : UNSEEN;
            if (origin != UNSEEN) // no fence holds back a variable whose address stays private
                access->memory.alias = origin == VARIABLE ? MINIMUM(access->memory.alias, ALIAS_BY_TYPE)
                                                          : ALIAS_FIRST_RESTRICT_TAG + origin;
        }
        for (size_t i = 0; i < block->last->exit.edge_count; i++) {
            Edge *edge = &block->last->exit.edges[i];
            const Loop *next = loops->of_block[edge->target->id];
            if (own != (next ? tagged[next->id] : NULL))
                add_fence(block, edge);
        }
    }
}

// GCC may inline the function where the pointers are to private variables.
static void publish_parameters(const Function *function) {
    Instruction *start = function->blocks.items[0]->last;
    Builder builder = ir_builder_before(start);
    for (Instruction *parameter = start->previous; parameter; parameter = parameter->previous)
        if (parameter->opcode == OP_PARAMETER && parameter->type == IR_PTR)
            ir_emit(&builder, OP_ASM, IR_PTR, parameter, NULL)->text = "";
}

static bool has_restrict_parameter(const Function *function) {
    for (uint32_t i = 0; i < function->signature.count; i++)
        if (function->signature.parameters[i].is_restrict)
            return true;
    return false;
}

// By loop id: the outermost loop around it that can be tagged. NULL if there is none at all.
static const Loop **choose_loops(Arena *arena, const Function *function, const Loops *loops, const uint8_t *origins) {
    const Loop **tagged = NEW_ARRAY(arena, const Loop *, loops->all.count);
    bool has_any = false;
    for (size_t id = loops->all.count; id-- > 0;) {
        const Loop *loop = loops->all.items[id];
        tagged[id] = loop->parent && tagged[loop->parent->id]                     ? tagged[loop->parent->id]
                     : loop->depth <= MOST_GROUPS && can_be_tagged(loop, origins) ? loop
                                                                                  : NULL;
        has_any |= tagged[id] != NULL;
    }
    return has_any && !turns_pointer_into_number(function, origins) ? tagged : NULL;
}

static bool apply_restrict(const Function *function, Function *edited) {
    if (!has_restrict_parameter(function))
        return false;
    Arena arena = {0};
    Dominators dominators = find_dominators(&arena, function);
    Loops loops = find_loops(&arena, function, &dominators);
    const uint8_t *origins = find_origins(&arena, function);
    const Loop **tagged = choose_loops(&arena, function, &loops, origins);
    if (tagged && edited) {
        remark_on_function(edited, REMARK_PASSED, "restrict", "restrict parameters",
                           "the loops of '%s' keep what they read and write in registers",
                           function->symbol->source_name);
        tag_accesses(edited, &loops, tagged, origins);
        publish_parameters(edited);
        ir_tidy(edited);
    }
    arena_free(&arena);
    return tagged != NULL;
}

bool gains_from_restrict(const Function *function) { return apply_restrict(function, NULL); }
void use_restrict(Function *function) { apply_restrict(function, function); }
