// Inlines the always_inline functions, and then answers what the program asks of the compiler.
#include "inline/inline.h"
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "target/intrinsics.h"

enum { LARGEST_REQUIRED_GROWTH = 1 << 22 };

static bool is_required(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    if (!callee || !(callee->flags & SYMBOL_ALWAYS_INLINE) || !callee->function || inline_call_obstacle(call))
        return false;
    bool has_no_other_body = callee->linkage == LINKAGE_INLINE_ONLY && !callee->function->signature.is_variadic;
    return has_no_other_body || !inline_body_obstacle(callee->function);
}

// Inlines either the calls within the function's own cycle, or the others. `growth` is the module's so far.
static void inline_into(Arena *arena, const CallGraph *graph, Function *function, bool within_cycle, size_t *growth) {
    Instructions calls = {0};
    uint32_t cycle = graph->component[function->symbol->id];
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (is_required(call) && (graph->component[ir_direct_callee(call)->id] == cycle) == within_cycle)
                PUSH(arena, calls, call);
    for (size_t i = calls.count; i-- > 0;) {
        const Symbol *callee = ir_direct_callee(calls.items[i]);
        if ((*growth += callee->function->value_count) > LARGEST_REQUIRED_GROWTH)
            fail_at(calls.items[i]->location, "always_inline functions expand to more than %d instructions",
                    LARGEST_REQUIRED_GROWTH);
        remark(calls.items[i], REMARK_PASSED, "inline", "always_inline", "'%s' inlined into '%s': always_inline",
               callee->source_name, function->symbol->source_name);
        inline_call(calls.items[i]);
    }
    if (calls.count)
        clean_function(function);
}

void inline_required(Module *module, bool follows_queries) {
    Arena scratch = {0};
    CallGraph graph = build_call_graph(&scratch, module);
    Function **order = graph.bottom_up.items;
    size_t growth = 0;
    for (size_t first = 0, end = 0; first < graph.bottom_up.count; first = end) {
        // The members of a cycle lie together. Each takes in its other callees before any is copied into another.
        uint32_t cycle = graph.component[order[first]->symbol->id];
        while (end < graph.bottom_up.count && graph.component[order[end]->symbol->id] == cycle)
            inline_into(&scratch, &graph, order[end++], false, &growth);
        for (size_t i = first; i < end; i++) {
            if (end - first > 1)
                inline_into(&scratch, &graph, order[i], true, &growth);
            // A wrapper of an intrinsic gets its immediates from its callers.
            if (order[i]->symbol->linkage != LINKAGE_EXTERNAL && lacks_immediates(order[i]))
                order[i]->symbol->flags |= SYMBOL_ALWAYS_INLINE;
        }
    }
    arena_free(&scratch);
    if (growth)
        remove_dead_symbols(module);
    if (follows_queries) {
        inline_for_constants(module);
        inline_for_sizes(module);
    }
    FOR_EACH_FUNCTION (function, module)
        answer_queries(function);
}
