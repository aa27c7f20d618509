// Inlines the calls that stand between __builtin_object_size and its object: those that take a pointer to the query,
// and those that bring one back. So what _FORTIFY_SOURCE checks does not depend on a prediction.
#include "inline/inline.h"
#include "opt/opt.h"
#include "remarks/remarks.h"

// In instructions, with the unanswered queries. Each is well above what GCC inlines.
enum { LARGEST_PLAIN = 120, LARGEST_DECLARED = 400, LARGEST_CALLER = 6000 };
enum { MOST_ROUNDS = 8, MOST_PARAMETERS = 64 };

typedef struct SizeSummary {
    uint64_t asked;  // the parameters that lead to a query
    bool tells_size; // it returns a pointer into a known object, or into one of its arguments
    uint32_t size;
} SizeSummary;

typedef struct SizeInliner {
    Arena arena;
    CallGraph graph;
    SizeSummary *summaries; // by symbol id
    Function *function;
    Instructions chosen;
    bool *is_chosen; // by value id
    uint32_t size;   // of the function, with the chosen calls
} SizeInliner;

static void choose(SizeInliner *inliner, Instruction *call) {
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

static const SizeSummary *summary_of_callee(const SizeInliner *inliner, const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    return callee && callee->function ? &inliner->summaries[callee->id]
                                      : &inliner->summaries[inliner->function->module->symbols.count];
}

// Returns whether the pointer's object is known already. Otherwise passes the question on to a callee or the callers.
static bool ask(SizeInliner *inliner, Instruction *pointer, bool through_memory) {
    Instructions origins = unsized_origins(&inliner->arena, inliner->function, pointer, true);
    for (size_t i = 0; i < origins.count; i++) {
        Instruction *origin = origins.items[i];
        if (origin->opcode == OP_PARAMETER && origin->index < MOST_PARAMETERS)
            inliner->summaries[inliner->function->symbol->id].asked |= (uint64_t)1 << origin->index;
        else if (origin->opcode == OP_LOAD && through_memory) // the caller may have put it in a local struct
            ask(inliner, origin->operands[0], false);
        else if (origin->opcode == OP_CALL && summary_of_callee(inliner, origin)->tells_size)
            choose(inliner, origin);
    }
    return !origins.count;
}

static void consider(SizeInliner *inliner, Instruction *call) {
    if ((ir_calls(call, QUERY_OBJECT_SIZE) || ir_calls(call, QUERY_DYNAMIC_SIZE)) && call->signature->count)
        ask(inliner, call->operands[1], true);
    uint64_t asked = summary_of_callee(inliner, call)->asked;
    for (uint32_t i = 0; i < MINIMUM(call->signature->count, MOST_PARAMETERS); i++)
        if ((asked >> i & 1) && call->operands[1 + i]->type == IR_PTR && ask(inliner, call->operands[1 + i], false))
            choose(inliner, call);
}

static bool run_round(SizeInliner *inliner) {
    Function *function = inliner->function;
    inliner->chosen.count = 0;
    inliner->is_chosen = NEW_ARRAY(&inliner->arena, bool, function->value_count);
    inliner->size = function_size(function);
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (call->opcode == OP_CALL)
                consider(inliner, call);
    for (size_t i = inliner->chosen.count; i-- > 0;) {
        Instruction *call = inliner->chosen.items[i];
        remark(call, REMARK_PASSED, "inline", "object size", "'%s' inlined into '%s': an object's size is asked for",
               ir_direct_callee(call)->source_name, function->symbol->source_name);
        inline_call(call);
    }
    if (inliner->chosen.count)
        clean_function(function);
    return inliner->chosen.count;
}

static bool tells_size(SizeInliner *inliner) {
    Function *function = inliner->function;
    bool tells = function->signature.result.type == IR_PTR && !function->signature.result.size;
    FOR_EACH_BLOCK (block, function) {
        if (!tells || block->last->opcode != OP_RETURN)
            continue;
        Instructions origins = unsized_origins(&inliner->arena, function, block->last->operands[0], true);
        for (size_t i = 0; i < origins.count; i++)
            tells &=
                origins.items[i]->opcode == OP_PARAMETER || summary_of_callee(inliner, origins.items[i])->tells_size;
    }
    return tells;
}

void inline_for_sizes(Module *module) {
    if (!ir_find_symbol(module, QUERY_OBJECT_SIZE) && !ir_find_symbol(module, QUERY_DYNAMIC_SIZE))
        return;
    SizeInliner inliner = {0};
    inliner.graph = build_call_graph(&inliner.arena, module);
    inliner.summaries = NEW_ARRAY(&inliner.arena, SizeSummary, module->symbols.count + 1); // the last says nothing
    for (size_t i = 0; i < inliner.graph.bottom_up.count; i++) {
        Function *function = inliner.function = inliner.graph.bottom_up.items[i];
        if (function->symbol->options.is_unoptimized)
            continue;
        clean_function(function);
        for (int round = 0; round < MOST_ROUNDS && run_round(&inliner);)
            round++;
        inliner.summaries[function->symbol->id].tells_size = tells_size(&inliner);
        inliner.summaries[function->symbol->id].size = function_size(function);
    }
    arena_free(&inliner.arena);
    remove_dead_symbols(module);
}
