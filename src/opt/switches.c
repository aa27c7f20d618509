// Tests a switch's dominant cases with branches before the switch, which then need not jump through its table.
// It takes a measured profile: predictions of switches are wrong too often.
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

enum { MOST_PEELED = 3, FEWEST_IN_TABLE = 7 };

// The one range that leads to the likeliest edge, if that is likely enough. A small switch becomes comparisons anyway.
static const SwitchCase *find_dominant(const Instruction *ending) {
    const Edge *edges = ending->exit.edges;
    uint32_t likeliest = ir_likeliest_edge(ending);
    bool is_small = ending->exit.case_count < FEWEST_IN_TABLE;
    if (!likeliest ||
        edges[likeliest].probability < real_parameter(is_small ? PARAM_SWITCH_DOMINANT_SMALL : PARAM_SWITCH_DOMINANT))
        return NULL;
    const SwitchCase *found = NULL;
    for (uint32_t i = 0; i < ending->exit.case_count; i++) {
        if (ending->exit.cases[i].edge != likeliest)
            continue;
        if (found)
            return NULL;
        found = &ending->exit.cases[i];
    }
    return found;
}

static Instruction *emit_test(Builder *builder, Instruction *value, SwitchCase range) {
    IrType type = ir_integer_type(ir_type_size(value->type), false);
    if (range.low == range.high)
        return ir_emit(builder, OP_EQUAL, IR_BOOL, value, ir_integer(builder->function, value->type, range.low));
    Instruction *distance = ir_emit(builder, OP_SUBTRACT, type, ir_convert(builder, type, value),
                                    ir_integer(builder->function, type, range.low));
    return ir_emit(builder, OP_LESS_EQUAL, IR_BOOL, distance,
                   ir_integer(builder->function, type, (Int128)range.high - range.low));
}

static void peel(Instruction *ending, const SwitchCase *dominant) {
    Function *function = ending->block->function;
    Edge *edges = ending->exit.edges, taken = edges[dominant->edge];
    remark(ending, REMARK_PASSED, "switches", "dominant case", "tested case %lld first: it is taken %.0f%% of the time",
           (long long)dominant->low, 100 * taken.probability);
    Builder builder = ir_builder_before(ending);
    builder.before = NULL;
    Block *rest = ir_split_block(ending);
    Instruction *branch = ir_branch(&builder, emit_test(&builder, ending->operands[0], *dominant), taken.target, rest);
    ir_rename_incoming(taken.target, rest, builder.block);
    branch->exit.evidence = ending->exit.evidence;
    branch->exit.edges[0].probability = taken.probability;
    branch->exit.edges[1].probability = MAXIMUM(1 - taken.probability, 0);
    SwitchCase *cases = ending->exit.cases =
        arena_copy(&function->module->arena, ending->exit.cases, ending->exit.case_count * sizeof *cases);
    for (uint32_t i = 0; i < ending->exit.case_count; i++)
        cases[i].edge = cases[i].edge == dominant->edge ? 0 : cases[i].edge;
    edges[dominant->edge].probability = 0;
    for (uint32_t i = 0; i < ending->exit.edge_count; i++)
        edges[i].probability = MINIMUM(edges[i].probability / MAXIMUM(1 - taken.probability, 1e-9), 1);
}

static bool peel_once(Function *function) {
    size_t count = function->blocks.count;
    for (size_t i = 0; i < count; i++) {
        Instruction *ending = function->blocks.items[i]->last;
        const SwitchCase *dominant =
            ending->opcode == OP_SWITCH && ending->exit.evidence == EVIDENCE_MEASURED ? find_dominant(ending) : NULL;
        if (dominant)
            peel(ending, dominant);
    }
    return function->blocks.count != count;
}

void peel_switches(Function *function) {
    for (int round = 0; round < MOST_PEELED && peel_once(function); round++)
        ir_tidy(function);
}
