// Partial inlining. A function that often returns after a few tests keeps those, and calls a new function for the
// rest. The inliner then sees a small callee, and the early exit pays for no frame.
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"
#include "variant.h"

enum { MOST_ARGUMENTS = 6 };

// The rest is all that `root` dominates.
typedef struct Split {
    Arena arena;
    Function *function;
    Dominators dominators;
    Block *root;
    Instructions arguments;
} Split;

static bool is_in_rest(const Split *split, const Block *block) {
    return dominates(&split->dominators, split->root, block);
}

static bool only_returns(const Block *block) {
    const Instruction *before = block->last->previous;
    return block->last->opcode == OP_RETURN && (!before || before->opcode == OP_PHI);
}

static Instruction *value_returned(const Block *exit, const Block *source) {
    Instruction *value = exit->last->operand_count ? exit->last->operands[0] : NULL;
    for (uint32_t i = 0; value && value->block == exit && value->opcode == OP_PHI && i < value->operand_count; i++)
        if (value->incoming[i] == source)
            return value->operands[i];
    return value;
}

static size_t argument_index(const Split *split, const Instruction *value) {
    size_t index = 0;
    while (index < split->arguments.count && split->arguments.items[index] != value)
        index++;
    return index;
}

// Stack slots move with the rest, since the head may use none.
static bool can_pass(Split *split, Instruction *value) {
    if (!value || !value->block || value->opcode == OP_SLOT || is_in_rest(split, value->block))
        return true;
    if (argument_index(split, value) == split->arguments.count)
        PUSH(&split->arena, split->arguments, value);
    return split->arguments.count <= MOST_ARGUMENTS && ir_type_size(value->type) <= 8;
}

static bool suits_block(Split *split, const Block *block) {
    bool is_rest = is_in_rest(split, block);
    FOR_EACH_INSTRUCTION (instruction, block)
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            if (is_rest ? !can_pass(split, instruction->operands[i]) : instruction->operands[i]->opcode == OP_SLOT)
                return false;
    for (uint32_t i = 0; is_rest && i < block->last->exit.edge_count; i++) {
        const Block *target = block->last->exit.edges[i].target;
        if (!is_in_rest(split, target) && !(only_returns(target) && can_pass(split, value_returned(target, block))))
            return false;
    }
    return true;
}

static bool can_split(Split *split) {
    split->arguments.count = 0;
    FOR_EACH_BLOCK (block, split->function)
        if (!suits_block(split, block))
            return false;
    return true;
}

static bool has_one_entry(const Split *split) {
    size_t entries = 0;
    for (size_t i = 0; i < split->root->predecessors.count; i++)
        entries += !is_in_rest(split, split->root->predecessors.items[i]);
    return entries == 1;
}

// The edge into the rest, and the probability that a call takes it.
static Edge *choose_edge(Split *split, double *probability) {
    const double *frequencies = block_frequencies(&split->arena, split->function);
    const Function *function = split->function;
    const uint32_t *below = dominated_sizes(&split->arena, function, &split->dominators);
    Edge *best = NULL;
    *probability = real_parameter(PARAM_SPLIT_PROBABILITY);
    FOR_EACH_BLOCK (block, function) {
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++) {
            Edge *edge = &block->last->exit.edges[i];
            uint32_t size = below[edge->target->id];
            double flow = frequencies[block->id] * edge->probability;
            split->root = edge->target;
            // A larger head must buy clearly more early exits.
            if (size < whole_parameter(PARAM_SPLIT_REST) || below[0] - size > whole_parameter(PARAM_SPLIT_HEAD) ||
                flow >= *probability * (best ? real_parameter(PARAM_SPLIT_MARGIN) : 1) || !has_one_entry(split) ||
                is_in_rest(split, block) || !can_split(split))
                continue;
            best = edge;
            *probability = flow;
        }
    }
    return best;
}

static void give_own_returns(const Split *split, Block *block, Function *rest) {
    for (uint32_t i = 0; i < block->last->exit.edge_count; i++) {
        Edge *edge = &block->last->exit.edges[i];
        if (is_in_rest(split, edge->target))
            continue;
        Builder builder = {rest, ir_new_block(rest), NULL, .location = edge->target->last->location,
                           .context = edge->target->last->context};
        ir_emit(&builder, OP_RETURN, IR_VOID, value_returned(edge->target, block), NULL);
        edge->target = builder.block;
    }
}

static void take_operands(const Split *split, Instruction *user, Instruction *const *parameters) {
    Function *rest = user->block->function;
    for (uint32_t i = 0; i < user->operand_count; i++) {
        Instruction *operand = user->operands[i];
        if (!operand->block) {
            user->operands[i] = ir_copy_instruction(rest, operand);
        } else if (operand->block->function != rest && operand->opcode == OP_SLOT) {
            ir_remove(operand);
            ir_insert(rest->blocks.items[0], rest->blocks.items[0]->first, operand);
        } else if (operand->block->function != rest) {
            user->operands[i] = parameters[argument_index(split, operand)];
        }
    }
}

typedef struct Arguments {
    const Function *rest;
    const Instructions *values;
    Instruction *const *parameters;
} Arguments;

// Of the values that stay behind, the rest has only those that it is passed.
static void bind_to_parameter(VariableBinding *binding, void *data) {
    const Arguments *arguments = data;
    const Instruction *value = binding->value;
    if (!value ||
        (value->block ? value->block->function == arguments->rest : OPCODES[value->opcode].flags & OPCODE_FLOATS))
        return;
    binding->value = NULL;
    for (size_t i = 0; i < arguments->values->count; i++)
        if (value == arguments->values->items[i])
            binding->value = arguments->parameters[i];
}

static Function *move_rest(Split *split) {
    Function *function = split->function;
    Arena *arena = &function->module->arena;
    uint32_t count = (uint32_t)split->arguments.count;
    Signature signature = {function->signature.result, NEW_ARRAY(arena, Passing, count), count, count, false};
    Function *rest = new_variant(function, "rest", signature);
    Builder builder = {rest, ir_new_block(rest), .location = function->symbol->location};
    Instruction *parameters[MOST_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++) {
        signature.parameters[i].type = split->arguments.items[i]->type;
        (parameters[i] = ir_emit(&builder, OP_PARAMETER, signature.parameters[i].type, NULL, NULL))->index = i;
    }
    ir_jump(&builder, split->root);
    ir_rename_incoming(split->root, split->dominators.parent[split->root->id], builder.block);
    size_t kept = 0;
    FOR_EACH_BLOCK (block, function) {
        if (!is_in_rest(split, block)) {
            function->blocks.items[kept++] = block;
            continue;
        }
        give_own_returns(split, block, rest);
        block->function = rest;
        PUSH(arena, rest->blocks, block);
    }
    function->blocks.count = kept;
    Arena scratch = {0};
    BindingCopier copier = {&scratch, function->module, bind_to_parameter,
                            .data = &(Arguments){rest, &split->arguments, parameters}};
    FOR_EACH_BLOCK (block, rest) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            take_operands(split, instruction, parameters);
            instruction->bindings = ir_copy_bindings(&copier, instruction->bindings);
        }
    }
    arena_free(&scratch);
    return rest;
}

// The phis of a shared exit must forget the blocks that have left, whose ids now mean something else.
static void forget_moved_blocks(Function *function) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_PHI (phi, block) {
            uint32_t kept = 0;
            for (uint32_t i = 0; i < phi->operand_count; i++) {
                phi->operands[kept] = phi->operands[i];
                phi->incoming[kept] = phi->incoming[i];
                kept += phi->incoming[i]->function == function;
            }
            phi->operand_count = kept;
        }
    }
}

static void split_at(Split *split, Edge *edge, double probability) {
    Function *function = split->function;
    Instruction *test = split->dominators.parent[split->root->id]->last;
    remark(test, REMARK_PASSED, "split", "early exit",
           "'%s' is expected to return early %.0f%% of the time, so the rest of it is a function of its own",
           function->symbol->source_name, 100 * (1 - probability));
    Function *rest = move_rest(split);
    rest->entry_count = function->entry_count * probability;
    forget_moved_blocks(function);
    Builder builder = {function, ir_new_block(function), .location = test->location, .context = test->context};
    IrType type = function->signature.result.type;
    Instruction *call = ir_call(&builder, rest->symbol, type, split->arguments.items, (uint32_t)split->arguments.count);
    ir_emit(&builder, OP_RETURN, IR_VOID, type == IR_VOID ? NULL : call, NULL);
    edge->target = builder.block;
    rest->symbol->flags |= SYMBOL_NOINLINE; // or it would go straight back, as the callee of one call
    clean_function(rest);
    clean_function(function);
}

static void split_function(Function *function) {
    Split split = {.function = function};
    split.dominators = find_dominators(&split.arena, function);
    double probability;
    Edge *edge = choose_edge(&split, &probability);
    split.root = edge ? edge->target : NULL;
    if (edge && can_split(&split)) // again, to collect the arguments
        split_at(&split, edge, probability);
    arena_free(&split.arena);
}

static bool passes_aggregates(const Signature *signature) {
    bool passes = signature->result.size;
    for (uint32_t i = 0; i < signature->count; i++)
        passes |= signature->parameters[i].size != 0;
    return passes;
}

void split_module(Module *module) {
    Arena scratch = {0};
    CallGraph graph = build_call_graph(&scratch, module);
    for (size_t i = 0; i < graph.bottom_up.count; i++) {
        Function *function = graph.bottom_up.items[i];
        // A function with one call is inlined whole.
        if (graph.calls_to[function->symbol->id].count > 1 && !(function->symbol->flags & SYMBOL_NORETURN) &&
            can_have_variants(function) && !passes_aggregates(&function->signature))
            split_function(function);
    }
    arena_free(&scratch);
}
