// Editing control flow. A block always has its ending; whether each phi has its values is the verifier's to judge.
#include "guard.h"

// An analysis drops the blocks that nothing reaches, and those cannot come back.
static bool can_target(const Block *source, const Block *target) {
    const Function *function = source->function;
    return target && target->id && target->id < function->blocks.count && function->blocks.items[target->id] == target;
}

static Block *new_block(Function *function) {
    Builder builder = {function, .block = ir_new_block(function), .location = function->symbol->location};
    ir_emit(&builder, OP_UNREACHABLE, IR_VOID, NULL, NULL);
    return builder.block;
}

hunch_block *hunch_new_block(hunch_function *function) {
    Block *volatile block = NULL;
    GUARDED(block = new_block((Function *)function));
    return (hunch_block *)block;
}

static Block *split(Instruction *first) {
    for (const Instruction *moved = first; moved; moved = moved->next)
        if (!moved->block || moved->opcode == OP_PHI || moved->opcode == OP_PARAMETER || moved->opcode == OP_SLOT)
            return NULL;
    Builder builder = ir_builder_before(first);
    builder.before = NULL;
    Block *rest = ir_split_block(first);
    ir_jump(&builder, rest);
    return rest;
}

hunch_block *hunch_split_block(hunch_value *instruction) {
    Block *volatile rest = NULL;
    GUARDED(rest = split((Instruction *)instruction));
    return (hunch_block *)rest;
}

static bool set_ending(Block *block, Instruction *condition, Block *first, Block *second) {
    Instruction *old = block->last;
    Builder builder = ir_builder_before(old);
    if (condition)
        ir_branch(&builder, condition, first, second);
    else
        ir_jump(&builder, first);
    ir_remove(old);
    return true;
}

bool hunch_set_jump(hunch_block *block, hunch_block *target) {
    volatile bool is_done = false;
    if (can_target((Block *)block, (Block *)target))
        GUARDED(is_done = set_ending((Block *)block, NULL, (Block *)target, NULL));
    return is_done;
}

bool hunch_set_branch(hunch_block *block, hunch_value *condition, hunch_block *if_true, hunch_block *if_false) {
    volatile bool is_done = false;
    Block *source = (Block *)block;
    if (can_use(source->last, (Instruction *)condition) && can_target(source, (Block *)if_true) &&
        can_target(source, (Block *)if_false))
        GUARDED(is_done = set_ending(source, (Instruction *)condition, (Block *)if_true, (Block *)if_false));
    return is_done;
}

bool hunch_set_successor(hunch_block *block, size_t index, hunch_block *target) {
    Instruction *ending = ((Block *)block)->last;
    if (index >= ending->exit.edge_count || !can_target((Block *)block, (Block *)target))
        return false;
    ending->exit.edges[index].target = (Block *)target;
    return true;
}

bool hunch_set_probability(hunch_block *block, size_t index, double probability) {
    Instruction *ending = ((Block *)block)->last;
    uint32_t count = ending->exit.edge_count;
    if (index >= count || count < 2 || !(probability >= 0 && probability <= 1))
        return false;
    Edge *edges = ending->exit.edges;
    double others = 0;
    for (uint32_t i = 0; i < count; i++)
        others += i == index ? 0 : edges[i].probability;
    for (uint32_t i = 0; i < count; i++)
        edges[i].probability =
            i == index ? probability
                       : (1 - probability) * (others > 0 ? edges[i].probability / others : 1.0 / (count - 1));
    ending->exit.evidence = EVIDENCE_PROGRAMMER;
    return true;
}

hunch_value *hunch_new_phi(hunch_block *block, const char *type) {
    Instruction *volatile phi = NULL;
    if (type_named(type) != IR_VOID)
        GUARDED(phi = ir_phi((Block *)block, type_named(type), 0));
    return (hunch_value *)phi;
}

static bool set_incoming(Instruction *phi, Block *source, Instruction *value) {
    uint32_t position = 0, count = phi->operand_count;
    while (position < count && phi->incoming[position] != source)
        position++;
    if (position == count) {
        Arena *arena = &source->function->module->arena;
        Instruction **operands = NEW_ARRAY(arena, Instruction *, count + 1);
        Block **incoming = NEW_ARRAY(arena, Block *, count + 1);
        for (uint32_t i = 0; i < count; i++)
            operands[i] = phi->operands[i], incoming[i] = phi->incoming[i];
        phi->operands = operands, phi->incoming = incoming;
        phi->operand_count++;
    }
    phi->operands[position] = value, phi->incoming[position] = source;
    return true;
}

bool hunch_set_incoming(hunch_value *phi, hunch_block *source, hunch_value *value) {
    volatile bool is_done = false;
    Instruction *user = (Instruction *)phi;
    if (user->opcode == OP_PHI && can_use(user, (Instruction *)value) &&
        ((Block *)source)->function == user->block->function)
        GUARDED(is_done = set_incoming(user, (Block *)source, (Instruction *)value));
    return is_done;
}
