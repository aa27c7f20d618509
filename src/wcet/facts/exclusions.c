// Finds branches that exclude each other: those that compare one value with constants, such as `if (mode == 1)` and a
// later `if (mode == 2)`. Together their sides run no more often than the first test does.
#include "wcet/wcet.h"

enum { LEAST_SIDE_SIZE = 12, MOST_SIDES = 16 }; // marks would keep GCC from making a selection of a small side

typedef struct Side {
    const Instruction *value;
    Block *test, *target;
    Int128 low, high; // of the value, on that side
} Side;

static bool find_side(Block *test, uint32_t edge, Side *side) {
    const Instruction *comparison = test->last->opcode == OP_BRANCH ? test->last->operands[0] : NULL;
    if (!comparison || !(OPCODES[comparison->opcode].flags & OPCODE_COMPARES) ||
        comparison->operands[1]->opcode != OP_CONSTANT || !ir_is_integer(comparison->operands[0]->type) ||
        ir_type_size(comparison->operands[0]->type) > 8)
        return false;
    Opcode holds = edge ? ir_invert_comparison(comparison->opcode) : comparison->opcode;
    Int128 constant = comparison->operands[1]->number.integer, far = (Int128)1 << 64;
    *side = (Side){comparison->operands[0], test, test->last->exit.edges[edge].target,
                   holds == OP_LESS || holds == OP_LESS_EQUAL ? -far : constant + (holds == OP_GREATER),
                   holds == OP_GREATER || holds == OP_GREATER_EQUAL ? far : constant - (holds == OP_LESS)};
    return holds != OP_NOT_EQUAL && side->target->predecessors.count == 1;
}

static bool is_costly(const Block *block, const uint32_t *sizes) {
    FOR_EACH_INSTRUCTION (instruction, block)
        if (instruction->opcode == OP_CALL)
            return true;
    return sizes[block->id] >= LEAST_SIDE_SIZE;
}

// A test under another's own branch is excluded by the flow already.
static bool can_join(const Loops *loops, const Dominators *dominators, const Side *group, size_t count, Side next) {
    bool adds_something = false;
    for (size_t i = 0; i < count; i++) {
        const Edge *edges = group[i].test->last->exit.edges;
        if (next.test == group[i].test || (next.low <= group[i].high && group[i].low <= next.high))
            return false;
        const Block *other = edges[edges[0].target == group[i].target].target;
        adds_something |= other->predecessors.count > 1 || !dominates(dominators, other, next.test);
    }
    return adds_something && next.value == group->value && dominates(dominators, group->test, next.test) &&
           loops->of_block[next.test->id] == loops->of_block[group->test->id];
}

static void mark_group(Arena *arena, const Side *group, size_t count, uint32_t number) {
    const char *name = arena_format(arena, "exclusive-%u", number), *whole = arena_format(arena, "%s-test", name);
    for (size_t i = 0; i < count; i++)
        mark_insert(first_ordinary(group[i].target), (FlowMark){.kind = MARK_NAMED, .text = name});
    Instruction *test = group->test->last;
    mark_insert(test, (FlowMark){.kind = MARK_NAMED, .text = whole});
    mark_insert(test, (FlowMark){.kind = MARK_RESTRICTION,
                                 .is_inferred = true,
                                 .text = arena_format(arena, "1*%s <= 1*%s", name, whole),
                                 .location = test->location});
}

void mark_exclusions(Arena *arena, Function *function, const Loops *loops, const Dominators *dominators,
                     uint32_t *group_count) {
    const uint32_t *sizes = dominated_sizes(arena, function, dominators);
    Map groups = {0}; // by the value that is tested
    typedef VECTOR(Side) Sides;
    VECTOR(Sides *) all = {0};
    FOR_EACH_BLOCK (block, function) {
        for (uint32_t edge = 0; edge < 2 && !loops->has_irreducible_cycle; edge++) {
            Side side;
            if (!find_side(block, edge, &side) || !is_costly(side.target, sizes))
                continue;
            void **place = map_place(arena, &groups, &side.value, sizeof side.value);
            if (!*place)
                PUSH(arena, all, *place = NEW(arena, Sides));
            Sides *group = *place;
            if (!group->count ||
                (group->count < MOST_SIDES && can_join(loops, dominators, group->items, group->count, side)))
                PUSH(arena, *group, side);
        }
    }
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->count > 1)
            mark_group(arena, all.items[i]->items, all.items[i]->count, (*group_count)++);
}
