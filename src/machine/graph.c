// Finds the functions of machine code, their blocks, and the edges between those.
#include "machine/machine.h"

#include <string.h>

typedef struct GraphBuilder {
    Arena *arena;
    MachineGraph graph;
    bool *is_target;     // by symbol id: named by code, or by data other than debug information
    MachineBlock *block; // that takes the next line, or NULL
    MachineBlock *falling;
    MachineBlock *jumping; // ends in an indirect jump that a table may still follow
    bool is_in_function, has_code;
} GraphBuilder;

static bool *find_targets(Arena *arena, const MachineFile *file) {
    bool *is_target = NEW_ARRAY(arena, bool, file->symbols.count);
    FOR_EACH_LINE (line, file) {
        if (line->kind == LINE_LABEL || starts_with(line->section->name, ".debug_"))
            continue;
        for (uint32_t i = 0; line->text && i < line->mention_count; i++)
            is_target[machine_resolve(line->mentions[i].symbol)->id] = true;
        for (uint32_t i = 0; !line->text && i < line->operand_count; i++)
            if (line->operands[i].value.symbol)
                is_target[machine_resolve(line->operands[i].value.symbol)->id] = true;
    }
    return is_target;
}

static void add_edge(Arena *arena, MachineBlock *from, MachineBlock *to) {
    if (!to || (to->predecessors.count && LAST(to->predecessors) == from))
        return;
    PUSH(arena, from->successors, to);
    PUSH(arena, to->predecessors, from);
}

static void start_block(GraphBuilder *builder, MachineLine *line) {
    MachineFunction *function = &LAST(builder->graph.functions);
    MachineBlock *block = NEW(builder->arena, MachineBlock),
                 *before = builder->block ? builder->block : builder->falling;
    *block = (MachineBlock){(uint32_t)function->blocks.count, .first = line};
    PUSH(builder->arena, function->blocks, block);
    if (before && before->first->section == line->section)
        before->next = block;
    builder->block = block;
    builder->falling = NULL;
    builder->has_code = false;
}

static bool is_cold_part(const GraphBuilder *builder, const MachineSymbol *symbol) {
    if (!builder->is_in_function)
        return false;
    const char *whole = LAST(builder->graph.functions).symbol->name;
    return starts_with(symbol->name, whole) && starts_with(symbol->name + strlen(whole), ".cold");
}

static void add_label(GraphBuilder *builder, MachineLine *line) {
    MachineSymbol *symbol = machine_resolve(line->symbol);
    if (symbol->is_function && !line->is_inline) {
        if (!is_cold_part(builder, symbol))
            PUSH(builder->arena, builder->graph.functions, ((MachineFunction){.symbol = symbol}));
        builder->block = builder->falling = builder->jumping = NULL;
        builder->is_in_function = true;
    }
    if (!builder->is_in_function)
        return;
    if (!builder->block || (builder->is_target[symbol->id] && builder->has_code))
        start_block(builder, line);
    builder->block->starts_part |= symbol->is_function && !line->is_inline;
    builder->block->last = line;
    builder->graph.block_of[symbol->id] = builder->block;
}

static void add_code(GraphBuilder *builder, MachineLine *line) {
    if (!builder->block)
        start_block(builder, line);
    MachineBlock *block = builder->block;
    block->last = line;
    builder->has_code |= line->kind == LINE_INSTRUCTION || line->kind == LINE_MARK || line->is_inline;
    if (line->kind == LINE_INSTRUCTION)
        builder->jumping = NULL;
    if (!is_transfer(line) || line->operation == MACHINE_CALL)
        return;
    block->ending = line;
    builder->block = NULL;
    // A template may have labels of its own that we cannot see.
    builder->falling = line->operation == MACHINE_BRANCH || line->is_inline ? block : NULL;
    builder->jumping = line->operation == MACHINE_JUMP && !machine_target(line) && !line->is_inline ? block : NULL;
}

static void add_line(GraphBuilder *builder, MachineLine *line) {
    if (line->kind == LINE_SIZE && !line->is_inline) {
        builder->is_in_function = false;
    } else if (!line->section->is_code) {
        // GCC writes a table straight after its one jump.
        if (line->kind == LINE_LABEL && builder->jumping && builder->is_in_function && !line->is_inline) {
            builder->jumping->table = line;
            builder->jumping->ending->stays_inside = true;
            builder->jumping = NULL;
        }
    } else if (line->kind == LINE_LABEL && line->symbol) {
        add_label(builder, line);
    } else if (builder->is_in_function && line->kind != LINE_SECTION) {
        bool is_elsewhere = builder->block && builder->block->first->section != line->section;
        if (!is_elsewhere)
            add_code(builder, line);
    }
}

static void add_edges(const GraphBuilder *builder, MachineBlock *block) {
    MachineBlock *const *block_of = builder->graph.block_of;
    const MachineSymbol *target = block->ending ? machine_target(block->ending) : NULL;
    if (target && !target->is_function)
        add_edge(builder->arena, block, block_of[target->id]);
    for (const MachineLine *entry = block->table ? block->table->next : NULL; entry && entry->kind == LINE_DATA;
         entry = entry->next)
        if (entry->operands->value.symbol)
            add_edge(builder->arena, block, block_of[machine_resolve(entry->operands->value.symbol)->id]);
    add_edge(builder->arena, block, block->next);
}

MachineGraph machine_graph(Arena *arena, MachineFile *file) {
    GraphBuilder builder = {arena, .graph.block_of = NEW_ARRAY(arena, MachineBlock *, file->symbols.count),
                            .is_target = find_targets(arena, file)};
    FOR_EACH_LINE (line, file)
        add_line(&builder, line);
    for (size_t i = 0; i < builder.graph.functions.count; i++)
        for (size_t b = 0; b < builder.graph.functions.items[i].blocks.count; b++)
            add_edges(&builder, builder.graph.functions.items[i].blocks.items[b]);
    return builder.graph;
}

MachineLine *machine_next_in(const MachineBlock *block, const MachineLine *line) {
    while (line != block->last) {
        line = line->next;
        if (line->section == block->first->section && line->kind != LINE_SECTION)
            return (MachineLine *)line;
    }
    return NULL;
}
