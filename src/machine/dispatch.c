// Gives each case of an interpreter its own copy of the dispatch, which saves a jump and gives the processor's
// predictor a place for each: a jump to a short run of instructions that ends in an indirect jump becomes that run.
#include "machine/machine.h"
#include "support/parameters.h"

typedef VECTOR(const MachineLine *) MachineLines;

// From a jump to the indirect jump that it soon leads to. GCC merges the cases' tails, so it may pass other jumps.
typedef struct Way {
    const MachineBlock *from, *end;
    MachineLines run;
    const char *obstacle; // to copying it, or NULL
} Way;
typedef VECTOR(Way) Ways;

static bool jumps_indirectly(const MachineBlock *block) {
    const MachineLine *jump = block->ending;
    return jump && jump->operation == MACHINE_JUMP && jump->operand_count && jump->operands->is_indirect;
}

static const MachineBlock *target_of_jump(const MachineBlock *block) {
    const MachineLine *jump = block->ending;
    bool is_direct = jump && jump->operation == MACHINE_JUMP && !jump->is_inline && !jumps_indirectly(block);
    return is_direct && block->successors.count ? block->successors.items[0] : NULL;
}

static const char *copy_obstacle(const MachineLine *line, size_t length) {
    if (line->is_inline)
        return "it holds an asm";
    if (line->kind != LINE_INSTRUCTION)
        return "it changes the frame";
    if (line->operation == MACHINE_CALL)
        return "it makes a call";
    return length > whole_parameter(PARAM_DISPATCH_LENGTH) ? "it is too long" : NULL;
}

// The search goes on past the limit, to tell a long dispatch from what is none.
static Way follow(Arena *arena, const MachineBlock *from) {
    Way way = {.from = from};
    size_t most = 4 * (size_t)whole_parameter(PARAM_DISPATCH_LENGTH), steps = 0;
    for (const MachineBlock *block = target_of_jump(from); block && way.run.count + steps++ <= most;
         block = target_of_jump(block) ? target_of_jump(block) : block->next) {
        FOR_EACH_BLOCK_LINE (line, block) {
            if (takes_no_room(line) || line->kind == LINE_ALIGN || (line == block->ending && target_of_jump(block)))
                continue;
            PUSH(arena, way.run, line);
            way.obstacle = way.obstacle ? way.obstacle : copy_obstacle(line, way.run.count);
        }
        if (jumps_indirectly(block)) {
            way.end = block;
            break;
        }
    }
    return way;
}

// By the id of the block in which they end. There are none unless they are enough for an interpreter.
static Ways *find_ways(Arena *arena, const MachineFunction *function) {
    Ways *ways = NEW_ARRAY(arena, Ways, function->blocks.count);
    bool has_indirect = false;
    for (size_t i = 0; i < function->blocks.count; i++)
        has_indirect |= jumps_indirectly(function->blocks.items[i]);
    for (size_t i = 0; has_indirect && !function->symbol->is_built_for_size && i < function->blocks.count; i++) {
        Way way = follow(arena, function->blocks.items[i]);
        if (way.end)
            PUSH(arena, ways[way.end->id], way);
    }
    for (size_t i = 0; i < function->blocks.count; i++)
        if (ways[i].count < whole_parameter(PARAM_DISPATCH_CASES) && !function->symbol->has_computed_goto)
            ways[i].count = 0;
    return ways;
}

static size_t count_free(Ways ways) {
    size_t count = 0;
    for (size_t i = 0; i < ways.count; i++)
        count += !ways.items[i].obstacle;
    return count;
}

const bool *find_dispatches(Arena *arena, const MachineFunction *function) {
    const Ways *ways = find_ways(arena, function);
    bool *ends_dispatch = NEW_ARRAY(arena, bool, function->blocks.count);
    for (size_t i = 0; i < function->blocks.count; i++)
        ends_dispatch[i] =
            count_free(ways[i]) > 0 || (function->symbol->has_computed_goto && function->blocks.items[i]->table);
    return ends_dispatch;
}

static void copy_run(MachineFile *file, const Way *way) {
    MachineLine *jump = way->from->ending;
    for (size_t i = 0; i < way->run.count; i++) {
        MachineLine *line = machine_copy_line(file, way->run.items[i]);
        line->section = jump->section;
        line->place.number = 0;
        machine_insert(file, jump, line);
    }
    machine_remove(file, jump);
}

static void copy_dispatch(MachineFile *file, const MachineFunction *function, Ways ways) {
    size_t count = count_free(ways);
    const char *message = count ? arena_format(&file->arena, "dispatch copied into %zu cases", count)
                                : arena_format(&file->arena, "dispatch not copied: %s", ways.items->obstacle);
    machine_remark(file, (MachineRemark){count > 0, function->symbol, ways.items->end->ending->place,
                                         count ? "interpreter" : ways.items->obstacle, message});
    for (size_t i = 0; i < ways.count; i++)
        if (!ways.items[i].obstacle)
            copy_run(file, &ways.items[i]);
}

void duplicate_dispatch(MachineFile *file) {
    Arena scratch = {0};
    MachineGraph graph = machine_graph(&scratch, file);
    for (size_t i = 0; i < graph.functions.count; i++) {
        const MachineFunction *function = &graph.functions.items[i];
        const Ways *ways = find_ways(&scratch, function);
        for (size_t b = 0; b < function->blocks.count; b++)
            if (ways[b].count)
                copy_dispatch(file, function, ways[b]);
    }
    arena_free(&scratch);
}
