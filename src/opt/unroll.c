// Unrolls loops of constant count in full, where what then folds away is worth the copies. Inner loops go first.
#include "opt/budget.h"
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

static Budget budget_at(int level) {
    if (level >= 3)
        return (Budget){real_parameter(PARAM_UNROLL_WORTH_O3), whole_parameter(PARAM_UNROLL_SIZE_O3),
                        real_parameter(PARAM_UNROLL_SHARE_O3)};
    return (Budget){real_parameter(PARAM_UNROLL_WORTH), whole_parameter(PARAM_UNROLL_SIZE),
                    real_parameter(PARAM_UNROLL_SHARE)};
}

// A loop with those inside it, as it will be once they are unrolled.
typedef struct Nest {
    Investment candidate;
    uint32_t peels, trips; // 0 if it cannot be unrolled; a test at the top runs once more than the body
    uint32_t depth;        // 1 for an innermost loop
    double size, folded;   // in one trip
    bool is_too_large;
} Nest;

typedef struct Planner {
    const FunctionHeat *heat;
    Nest *nests;           // by loop id
    const Loop **deciders; // by value id: the loop whose unrolling makes it a constant, or a fixed address
} Planner;

static void count_trips(const Planner *planner, const Loop *loop, LoopEstimate estimate) {
    Nest *nest = &planner->nests[loop->id];
    nest->is_too_large |= ++nest->depth > whole_parameter(PARAM_UNROLL_DEPTH);
    for (size_t i = 0; !nest->is_too_large && !nest->peels && i < loop->blocks.count; i++) {
        const Block *block = loop->blocks.items[i];
        uint64_t stays;
        if (!loop_exit_count(&planner->heat->loops, &planner->heat->dominators, loop, block, &stays) ||
            stays > whole_parameter(PARAM_UNROLL_TRIPS))
            continue;
        nest->peels = (uint32_t)stays + 1;
        nest->trips = nest->peels - (!i && loop->blocks.count > 1);
    }
    if (estimate.lanes &&
        nest->trips >=
            MAXIMUM(estimate.lanes, whole_parameter(PARAM_UNROLL_VECTOR_TRIPS))) // the vectorizer does better
        nest->peels = nest->trips = 0;
    if (loop->parent) {
        Nest *outer = &planner->nests[loop->parent->id];
        outer->depth = MAXIMUM(outer->depth, nest->depth);
        outer->is_too_large |= !nest->peels;
    }
}

static const Loop *outer_of(const Loop *left, const Loop *right) {
    return !left || (right && right->depth < left->depth) ? right : left;
}

static bool is_counter(const Instruction *phi) {
    if (phi->operand_count != 2 || phi->operands[0]->block)
        return false;
    const Instruction *next = phi->operands[1];
    for (int i = 0; i < 4 && next != phi && (OPCODES[next->opcode].flags & OPCODE_PURE) && next->operand_count; i++)
        next = next->operand_count == 1 || !next->operands[1]->block ? next->operands[0] : next;
    return next == phi;
}

// Returns the share of the instruction that goes when `*decider` is unrolled.
static double share_folded(const Planner *planner, const Instruction *value, const Loop **decider) {
    const Loops *loops = &planner->heat->loops;
    const Loop *loop = loops->of_block[value->block->id];
    bool is_known = true, is_invariant = true;
    if (value->opcode == OP_PHI)
        planner->deciders[value->id] = value->block == loop->header && is_counter(value) ? loop : NULL;
    if (value->opcode == OP_PHI || !value->operand_count)
        return 0;
    uint32_t count = value->opcode == OP_STORE ? 1 : value->operand_count;
    for (uint32_t i = 0; i < count; i++) {
        const Instruction *operand = value->operands[i];
        const Loop *own = planner->deciders[operand->id];
        own = own && loop_contains(loops, own, value->block) ? own : NULL;
        *decider = outer_of(*decider, own);
        is_known &= own || !operand->block || (value->opcode == OP_ELEMENT && !i);
        is_invariant &= own || !operand->block || !loop_contains(loops, loop, operand->block);
    }
    if (!*decider)
        return 0;
    const Instruction *root = base_of(value->operands[0], &(bool){false});
    bool reads_constant =
        value->opcode == OP_LOAD && root->opcode == OP_ADDRESS && (root->symbol->flags & SYMBOL_READ_ONLY);
    if (is_known && ((OPCODES[value->opcode].flags & OPCODE_PURE) || reads_constant))
        planner->deciders[value->id] = *decider;
    if (planner->deciders[value->id] || value->opcode == OP_BRANCH || value->opcode == OP_SWITCH)
        return 1;
    if (value->opcode == OP_LOAD || value->opcode == OP_STORE) // a local array can then live in registers
        return root->opcode == OP_SLOT ? 0.5 : 0;
    // A constant joins an address, or makes a multiplication or a shift cheaper.
    return OPCODES[value->opcode].flags & OPCODE_PURE ? (is_invariant ? 0.75 : 0.25) : 0;
}

static void weigh_block(const Planner *planner, const Block *block) {
    const Loop *loop = planner->heat->loops.of_block[block->id];
    planner->nests[loop->id].size += block_size(block);
    FOR_EACH_INSTRUCTION (value, block) {
        const Loop *decider = NULL;
        double folded = share_folded(planner, value, &decider) * instruction_size(value), copies = 1;
        if (folded == 0)
            continue;
        for (const Loop *inner = loop; inner != decider; inner = inner->parent)
            copies *= planner->nests[inner->id].trips;
        planner->nests[decider->id].folded += folded * copies;
        planner->nests[decider->id].candidate.saving += folded * block_heat(planner->heat, block);
    }
}

static Nest *plan_function(Arena *arena, const Function *function, const FunctionHeat *heat, Investments *candidates) {
    const Loops *loops = &heat->loops;
    Arena scratch = {0};
    Planner planner = {heat, NEW_ARRAY(arena, Nest, loops->all.count),
                       NEW_ARRAY(&scratch, const Loop *, function->value_count)};
    const LoopEstimate *estimates = estimate_loops(&scratch, function, loops, &heat->dominators, heat->frequencies);
    for (size_t id = 0; id < loops->all.count; id++)
        count_trips(&planner, loops->all.items[id], estimates[id]);
    FOR_EACH_BLOCK (block, function)
        if (loops->of_block[block->id] && planner.nests[loops->of_block[block->id]->id].peels)
            weigh_block(&planner, block);
    for (size_t id = 0; id < loops->all.count; id++) {
        const Loop *loop = loops->all.items[id];
        Nest *nest = &planner.nests[id], *outer = loop->parent ? &planner.nests[loop->parent->id] : NULL;
        double size = nest->trips * (nest->size - nest->folded);
        nest->is_too_large |= size > whole_parameter(PARAM_UNROLL_RESULT) ||
                              nest->peels * nest->size > 4 * whole_parameter(PARAM_UNROLL_RESULT);
        if (outer) {
            outer->size += size;
            outer->is_too_large |= nest->is_too_large;
        }
        if (!nest->peels || nest->is_too_large)
            continue;
        nest->candidate = (Investment){loop, nest->candidate.saving, size - nest->size,
                                       .dependent = outer ? &outer->candidate : NULL};
        PUSH(arena, *candidates, &nest->candidate);
    }
    arena_free(&scratch);
    return planner.nests;
}

// Peeling renumbers the loops, so a chosen one is known by its header.
static bool peel_innermost(Function *function, const Map *chosen) {
    Arena scratch = {0};
    Dominators dominators = find_dominators(&scratch, function);
    Loops loops = find_loops(&scratch, function, &dominators);
    uint32_t *peels = NEW_ARRAY(&scratch, uint32_t, loops.all.count);
    bool finds = false;
    for (size_t id = 0; id < loops.all.count; id++) {
        const Loop *loop = loops.all.items[id];
        const Nest *nest = loop->is_innermost ? map_find(chosen, &loop->header, sizeof loop->header) : NULL;
        peels[id] = nest ? nest->peels : 0;
        finds |= nest != NULL;
    }
    if (finds) {
        peel_loops(function, &loops, peels);
        promote_slots(function);
        propagate_constants(function);
    }
    arena_free(&scratch);
    return finds;
}

static void unroll_function(Function *function, const ModuleHeat *heat, Nest *nests) {
    Arena scratch = {0};
    Map chosen = {0};
    for (Nest *nest = nests; nest < nests + heat->functions[function->symbol->id].loops.all.count; nest++) {
        const Investment *candidate = &nest->candidate;
        if (!candidate->loop)
            continue;
        remark(candidate->loop->header->last, candidate->is_chosen ? REMARK_PASSED : REMARK_MISSED, "unroll",
               candidate->is_chosen ? "hot loop" : "loop not hot enough",
               "these %u trips are %sunrolled: about %.0f more instructions for %.2g%% of the run", nest->trips,
               candidate->is_chosen ? "" : "not ", MAXIMUM(candidate->growth, 0), 100 * candidate->saving / heat->time);
        if (candidate->is_chosen)
            *map_place(&scratch, &chosen, &candidate->loop->header, sizeof candidate->loop->header) = nest;
    }
    for (uint32_t round = 0;
         chosen.count && round < whole_parameter(PARAM_UNROLL_DEPTH) && peel_innermost(function, &chosen);)
        round++;
    if (chosen.count)
        clean_function(function);
    arena_free(&scratch);
}

void unroll_hot_loops(Module *module, HeatOptions options) {
    Arena arena = {0};
    ModuleHeat heat = estimate_heat(&arena, module, options);
    Nest **nests = NEW_ARRAY(&arena, Nest *, module->symbols.count);
    Investments candidates = {0};
    FOR_EACH_FUNCTION (function, module)
        nests[function->symbol->id] =
            plan_function(&arena, function, &heat.functions[function->symbol->id], &candidates);
    choose_investments(candidates, &heat, budget_at(options.level));
    FOR_EACH_FUNCTION (function, module)
        unroll_function(function, &heat, nests[function->symbol->id]);
    arena_free(&arena);
}
