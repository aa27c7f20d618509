// Settles how hard GCC works on each function, which the later passes and the partitions follow.
#include "legalize.h"

// GCC knows such functions only by their names, and without optimization it need not know.
static bool calls_unknown_setjmp(const Function *function) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            const Symbol *callee = ir_direct_callee(call);
            if (callee && (callee->flags & SYMBOL_RETURNS_TWICE) &&
                (callee->function ||
                 !is_among(callee->name,
                           "setjmp _setjmp __setjmp sigsetjmp _sigsetjmp __sigsetjmp savectx vfork getcontext")))
                return true;
        }
    }
    return false;
}

// Hot and cold functions go to separate runs of GCC, whose own inliner could not reach across.
void choose_tier(Function *function, const BackOptions *options) {
    bool keeps_tier =
        function->optimization_tier == TIER_HUGE ? options->level : options->for_speed && !options->backend_inlines;
    if (options->level && (function->symbol->options.is_unoptimized || calls_unknown_setjmp(function)))
        function->optimization_tier = TIER_HUGE;
    else if (!keeps_tier)
        function->optimization_tier = TIER_NORMAL;
}
