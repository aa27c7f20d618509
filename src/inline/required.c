// Inlines the always_inline functions, and then answers what the program asks of the compiler.
#include "inline/inline.h"
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "target/intrinsics.h"

enum { LARGEST_REQUIRED_GROWTH = 1 << 22 };

void inline_required(Module *module, bool follows_queries) {
    Arena scratch = {0};
    CallGraph graph = build_call_graph(&scratch, module);
    size_t growth = 0;
    for (size_t i = 0; i < graph.bottom_up.count; i++) {
        Function *function = graph.bottom_up.items[i];
        const Instructions *calls = &graph.calls_from[function->symbol->id];
        size_t before = growth;
        for (size_t c = calls->count; c-- > 0;) {
            const Symbol *callee = ir_direct_callee(calls->items[c]);
            if (!callee || !(callee->flags & SYMBOL_ALWAYS_INLINE) || !callee->function)
                continue;
            const char *obstacle = inline_call_obstacle(calls->items[c]);
            bool has_no_other_body = callee->linkage == LINKAGE_INLINE_ONLY && !callee->function->signature.is_variadic;
            if (obstacle || (!has_no_other_body && inline_body_obstacle(callee->function)))
                continue;
            if ((growth += callee->function->value_count) > LARGEST_REQUIRED_GROWTH)
                fail_at(calls->items[c]->location, "always_inline functions expand to more than %d instructions",
                        LARGEST_REQUIRED_GROWTH);
            remark(calls->items[c], REMARK_PASSED, "inline", "always_inline", "'%s' inlined into '%s': always_inline",
                   callee->source_name, function->symbol->source_name);
            inline_call(calls->items[c]);
        }
        if (growth != before)
            clean_function(function);
        // A wrapper of an intrinsic gets its immediates from its callers.
        if (function->symbol->linkage != LINKAGE_EXTERNAL && lacks_immediates(function))
            function->symbol->flags |= SYMBOL_ALWAYS_INLINE;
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
