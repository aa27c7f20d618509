// Puts marks at the tops of blocks and on edges, once the analyses that chose those places are no longer needed.
#include "wcet/wcet.h"

void mark_insert(Instruction *before, FlowMark mark) {
    Builder builder = ir_builder_before(before);
    ir_emit(&builder, OP_MARK, IR_VOID, NULL, NULL)->mark = ir_copy_mark(&builder.function->module->arena, mark);
}

Instruction *first_ordinary(const Block *block) {
    Instruction *instruction = block->first;
    while (instruction->opcode == OP_PHI || instruction->opcode == OP_PARAMETER || instruction->opcode == OP_SLOT)
        instruction = instruction->next;
    return instruction;
}

// The place for code that runs exactly when the edge is taken. The function needs ir_tidy afterwards.
static Instruction *place_on_edge(Block *from, Block *to) {
    if (from->last->exit.edge_count == 1)
        return from->last;
    if (to->predecessors.count == 1)
        return first_ordinary(to);
    Builder builder = ir_builder_before(from->last);
    builder.before = NULL;
    builder.block = ir_new_block(from->function);
    for (uint32_t i = 0; i < from->last->exit.edge_count; i++)
        if (from->last->exit.edges[i].target == to)
            from->last->exit.edges[i].target = builder.block;
    ir_rename_incoming(to, from, builder.block);
    return ir_jump(&builder, to);
}

void place_at_entries(Arena *arena, Placements *placements, const Loops *loops, const Loop *loop, FlowMark mark) {
    mark.kind = MARK_LOOP_ENTRY;
    for (size_t i = 0; i < loop->header->predecessors.count; i++)
        if (!loop_contains(loops, loop, loop->header->predecessors.items[i]))
            PUSH(arena, *placements, ((Placement){loop->header->predecessors.items[i], loop->header, mark}));
}

void place_marks(Arena *arena, Placements *placements) {
    Map places = {0}; // an edge can be both the way into one loop and the way on in another
    for (size_t i = 0; i < placements->count; i++) {
        const Placement *placement = &placements->items[i];
        const Block *edge[] = {placement->from, placement->to};
        void **place = map_place(arena, &places, edge, sizeof edge);
        if (!*place)
            *place = placement->from ? place_on_edge(placement->from, placement->to) : first_ordinary(placement->to);
        mark_insert(*place, placement->mark);
    }
    placements->count = 0;
}
