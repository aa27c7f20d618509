// GCC takes quadratic time to group cases into tables, so a very wide switch is first cut up by comparisons.
#include "legalize.h"
#include "support/parameters.h"

static uint32_t most_cases(void) { return MAXIMUM(whole_parameter(PARAM_SWITCH_CASES), 1); }

static Block *cut(Arena *arena, Builder builder, const Instruction *ending, SwitchCase *cases, uint32_t count,
                  Blocks *leaves) {
    if (count <= most_cases()) {
        Instruction *part = ir_copy_instruction(builder.function, ending);
        part->exit.cases = cases;
        part->exit.case_count = count;
        ir_insert(builder.block, NULL, part);
        PUSH(arena, *leaves, builder.block);
        return builder.block;
    }
    uint32_t half = count / 2;
    Builder below = builder, above = builder;
    below.block = ir_new_block(builder.function);
    above.block = ir_new_block(builder.function);
    Instruction *value = ending->operands[0];
    ir_branch(&builder,
              ir_emit(&builder, OP_LESS, IR_BOOL, value, ir_integer(builder.function, value->type, cases[half].low)),
              cut(arena, below, ending, cases, half, leaves),
              cut(arena, above, ending, cases + half, count - half, leaves));
    return builder.block;
}

// Tidying drops the leaves that do not lead to the phi.
static void take_from_leaves(Instruction *phi, const Block *source, const Blocks *leaves) {
    Arena *arena = &phi->block->function->module->arena;
    uint32_t count = phi->operand_count + (uint32_t)leaves->count;
    Instruction **operands = NEW_ARRAY(arena, Instruction *, count), *value = NULL;
    Block **incoming = NEW_ARRAY(arena, Block *, count);
    for (uint32_t i = 0; i < count; i++) {
        bool is_old = i < phi->operand_count;
        value = is_old && phi->incoming[i] == source ? phi->operands[i] : value;
        operands[i] = is_old ? phi->operands[i] : value;
        incoming[i] = is_old ? phi->incoming[i] : leaves->items[i - phi->operand_count];
    }
    phi->operands = operands;
    phi->incoming = incoming;
    phi->operand_count = count;
}

static bool cut_switch(Instruction *ending, const void *unused) {
    (void)unused;
    if (ending->opcode != OP_SWITCH || ending->exit.case_count <= most_cases())
        return false;
    Arena scratch = {0};
    Blocks leaves = {0};
    Builder builder = ir_builder_before(ending);
    builder.before = NULL;
    ir_remove(ending);
    cut(&scratch, builder, ending, ending->exit.cases, ending->exit.case_count, &leaves);
    for (uint32_t i = 0; i < ending->exit.edge_count; i++)
        FOR_EACH_PHI (phi, ending->exit.edges[i].target)
            take_from_leaves(phi, builder.block, &leaves);
    arena_free(&scratch);
    return true;
}

void cut_wide_switches(Function *function, const BackOptions *options) {
    (void)options;
    rewrite_each(function, cut_switch, NULL);
}
