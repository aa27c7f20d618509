// Gives each case of an interpreter its own copy of the dispatch, which saves a jump and gives the processor's
// predictor a place for each: a jump to a short run of instructions that ends in an indirect jump becomes that run.
#include "machine/machine.h"
#include "support/parameters.h"

static bool jumps_to(const MachineBlock *block, const MachineBlock *target) {
    const MachineLine *jump = block->ending;
    return jump && jump->operation == MACHINE_JUMP && !jump->is_inline && !block->table &&
           block->successors.items[0] == target;
}

static bool is_left_behind(const MachineLine *line) { return takes_no_room(line) || line->kind == LINE_ALIGN; }

static const char *copy_obstacle(const MachineLine *line) {
    if (line->is_inline)
        return "it holds an asm";
    if (line->kind != LINE_INSTRUCTION)
        return "it changes the frame";
    return line->operation == MACHINE_CALL ? "it makes a call" : NULL;
}

const MachineLine *dispatch_of(const MachineBlock *block, const char **obstacle) {
    uint32_t jump_count = 0, length = 0;
    for (size_t i = 0; i < block->predecessors.count; i++)
        jump_count += jumps_to(block->predecessors.items[i], block);
    *obstacle = NULL;
    // The search goes on past the limit, to tell a long dispatch from what is none.
    for (; jump_count >= whole_parameter(PARAM_DISPATCH_CASES) && block &&
           length <= 4 * whole_parameter(PARAM_DISPATCH_LENGTH);
         block = block->next) {
        FOR_EACH_BLOCK_LINE(line, block) {
            if (is_left_behind(line))
                continue;
            *obstacle = *obstacle ? *obstacle : copy_obstacle(line);
            if (++length > whole_parameter(PARAM_DISPATCH_LENGTH) && !*obstacle)
                *obstacle = "it is too long";
        }
        if (block->ending && block->ending->operation == MACHINE_JUMP && block->ending->operand_count &&
            block->ending->operands->is_indirect)
            return block->ending;
    }
    return NULL;
}

typedef VECTOR(const MachineLine *) MachineLines;

static MachineLines run_to(Arena *arena, const MachineBlock *block, const MachineLine *end) {
    MachineLines run = {0};
    for (; !run.count || LAST(run) != end; block = block->next)
        FOR_EACH_BLOCK_LINE(line, block)
    if (!is_left_behind(line))
        PUSH(arena, run, line);
    return run;
}

typedef struct DispatchCopy {
    MachineLine *jump;
    MachineLines run;
} DispatchCopy;
typedef VECTOR(DispatchCopy) DispatchCopies;

static void plan_copies(Arena *arena, MachineFile *file, const MachineFunction *function, const MachineBlock *block,
                        DispatchCopies *copies) {
    const char *obstacle;
    const MachineLine *end = dispatch_of(block, &obstacle);
    if (!end)
        return;
    size_t before = copies->count;
    MachineLines run = obstacle ? (MachineLines){0} : run_to(arena, block, end);
    for (size_t i = 0; !obstacle && i < block->predecessors.count; i++)
        if (jumps_to(block->predecessors.items[i], block))
            PUSH(arena, *copies, ((DispatchCopy){block->predecessors.items[i]->ending, run}));
    const char *message = obstacle
                              ? arena_format(&file->arena, "dispatch not copied: %s", obstacle)
                              : arena_format(&file->arena, "dispatch copied into %zu cases", copies->count - before);
    machine_remark(
        file, (MachineRemark){!obstacle, function->symbol, end->place, obstacle ? obstacle : "interpreter", message});
}

void duplicate_dispatch(MachineFile *file) {
    Arena scratch = {0};
    MachineGraph graph = machine_graph(&scratch, file);
    DispatchCopies copies = {0};
    for (size_t i = 0; i < graph.functions.count; i++)
        for (size_t b = 0;
             !graph.functions.items[i].symbol->is_built_for_size && b < graph.functions.items[i].blocks.count; b++)
            plan_copies(&scratch, file, &graph.functions.items[i], graph.functions.items[i].blocks.items[b], &copies);
    for (const DispatchCopy *copy = copies.items; copy && copy < copies.items + copies.count; copy++) {
        for (size_t i = 0; i < copy->run.count; i++) {
            MachineLine *line = machine_copy_line(file, copy->run.items[i]);
            line->section = copy->jump->section;
            machine_insert(file, copy->jump, line);
        }
        machine_remove(file, copy->jump);
    }
    arena_free(&scratch);
}
