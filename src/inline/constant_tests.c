// Inlines the calls that stand between a constant and a test of it that the compiler must settle: __builtin_constant_p,
// or a branch around a call with the `error` or `warning` attribute. So neither depends on a prediction.
#include "inline/inline.h"
#include "opt/opt.h"
#include "remarks/remarks.h"

// In instructions, with both sides of each test. Each is well above what GCC inlines.
enum { LARGEST_PLAIN = 120, LARGEST_DECLARED = 400, LARGEST_CALLER = 6000 };
enum { MOST_ROUNDS = 8, MOST_PARAMETERS = 64, DEEPEST_VALUE = 32 };

typedef struct TestSummary {
    uint64_t asked;     // the parameters that lead to a test
    bool only_computes; // its result follows from its arguments alone
    uint32_t size;
} TestSummary;

typedef struct TestInliner {
    Arena arena;
    CallGraph graph;
    TestSummary *summaries; // by symbol id
    Function *function;
    Instructions chosen;
    bool *is_chosen, *is_asked; // by value id
    uint32_t size;              // of the function, with the chosen calls
} TestInliner;

static const TestSummary *summary_of_callee(const TestInliner *inliner, const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    return callee && callee->function ? &inliner->summaries[callee->id]
                                      : &inliner->summaries[inliner->function->module->symbols.count];
}

static void choose(TestInliner *inliner, Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    uint32_t size = inliner->summaries[callee->id].size;
    bool is_called_once = callee->linkage == LINKAGE_INTERNAL && inliner->graph.calls_to[callee->id].count == 1;
    bool is_small = size <= (callee->flags & SYMBOL_INLINE_HINT ? LARGEST_DECLARED : LARGEST_PLAIN);
    if (inliner->is_chosen[call->id] || inliner->graph.is_recursive[callee->id] || !(is_small || is_called_once) ||
        inliner->size + size > LARGEST_CALLER || inline_obstacle(call) ||
        outgrows_frame(frame_size(inliner->function), frame_size(callee->function)))
        return;
    inliner->is_chosen[call->id] = true;
    inliner->size += size;
    PUSH(&inliner->arena, inliner->chosen, call);
}

// Passes the question on to the callers, or to the callees that compute the value.
static void ask(TestInliner *inliner, Instruction *value, int depth) {
    if (!value->block || inliner->is_asked[value->id] || depth == DEEPEST_VALUE)
        return;
    inliner->is_asked[value->id] = true;
    if (value->opcode == OP_PARAMETER && value->index < MOST_PARAMETERS)
        inliner->summaries[inliner->function->symbol->id].asked |= (uint64_t)1 << value->index;
    if (value->opcode == OP_CALL && summary_of_callee(inliner, value)->only_computes)
        choose(inliner, value);
    if (value->opcode != OP_PHI && !(OPCODES[value->opcode].flags & OPCODE_PURE))
        return;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        ask(inliner, value->operands[i], depth + 1);
        if (value->opcode == OP_PHI && is_decision(value->incoming[i]->last))
            ask(inliner, value->incoming[i]->last->operands[0], depth + 1);
    }
}

static bool is_forbidden(const Symbol *callee) { return callee && (callee->call_error || callee->call_warning); }

static void consider(TestInliner *inliner, Instruction *call) {
    if (ir_calls(call, QUERY_CONSTANT) && call->signature->count)
        ask(inliner, call->operands[1], 0);
    for (size_t i = 0; is_forbidden(ir_direct_callee(call)) && i < call->block->predecessors.count; i++)
        if (is_decision(call->block->predecessors.items[i]->last))
            ask(inliner, call->block->predecessors.items[i]->last->operands[0], 0);
    uint64_t asked = summary_of_callee(inliner, call)->asked;
    for (uint32_t i = 0; i < MINIMUM(call->signature->count, MOST_PARAMETERS); i++) {
        if ((asked >> i & 1) && call->operands[1 + i]->opcode == OP_CONSTANT)
            choose(inliner, call);
        else if (asked >> i & 1)
            ask(inliner, call->operands[1 + i], 0);
    }
}

static bool run_round(TestInliner *inliner) {
    Function *function = inliner->function;
    inliner->chosen.count = 0;
    inliner->is_chosen = NEW_ARRAY(&inliner->arena, bool, function->value_count);
    inliner->is_asked = NEW_ARRAY(&inliner->arena, bool, function->value_count);
    inliner->size = function_size(function);
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (call->opcode == OP_CALL)
                consider(inliner, call);
    for (size_t i = inliner->chosen.count; i-- > 0;) {
        Instruction *call = inliner->chosen.items[i];
        remark(call, REMARK_PASSED, "inline", "constant test", "'%s' inlined into '%s': a constant is tested for",
               ir_direct_callee(call)->source_name, function->symbol->source_name);
        inline_call(call);
    }
    if (inliner->chosen.count)
        clean_function(function);
    return inliner->chosen.count;
}

static bool only_computes(const TestInliner *inliner) {
    FOR_EACH_BLOCK (block, inliner->function) {
        FOR_EACH_INSTRUCTION (step, block) {
            bool is_computation =
                step->opcode == OP_CALL
                    ? ir_calls(step, QUERY_CONSTANT) || summary_of_callee(inliner, step)->only_computes
                    : step == block->last || !(OPCODES[step->opcode].flags & (OPCODE_READS | OPCODE_EFFECT));
            if (!is_computation)
                return false;
        }
    }
    return true;
}

static bool has_tests(const Module *module) {
    for (size_t i = 0; i < module->symbols.count; i++)
        if (is_forbidden(module->symbols.items[i]))
            return true;
    return ir_find_symbol(module, QUERY_CONSTANT);
}

void inline_for_constants(Module *module) {
    if (!has_tests(module))
        return;
    TestInliner inliner = {0};
    inliner.graph = build_call_graph(&inliner.arena, module);
    inliner.summaries = NEW_ARRAY(&inliner.arena, TestSummary, module->symbols.count + 1); // the last says nothing
    for (size_t i = 0; i < inliner.graph.bottom_up.count; i++) {
        Function *function = inliner.function = inliner.graph.bottom_up.items[i];
        if (function->symbol->options.is_unoptimized)
            continue;
        clean_function(function);
        for (int round = 0; round < MOST_ROUNDS && run_round(&inliner);)
            round++;
        inliner.summaries[function->symbol->id].only_computes = only_computes(&inliner);
        inliner.summaries[function->symbol->id].size = function_size(function);
    }
    arena_free(&inliner.arena);
    remove_dead_symbols(module);
}
