// GCC finds out which functions never return, but only within one partition. So the paths that call one end here.
#include "legalize.h"

// A function that is kept from analysis, as a naked one is, may return in an asm.
static bool never_returns(const Symbol *callee) {
    if (!callee->function || !ir_definition_is_final(callee) || !is_emitted(callee->function) ||
        *last_among(&callee->options.flags, "-fno-ipa-pure-const"))
        return false;
    for (size_t i = callee->function->blocks.count; i-- > 0;)
        if (callee->function->blocks.items[i]->last->opcode == OP_RETURN)
            return false;
    return true;
}

static bool end_path(Instruction *call, const void *unused) {
    (void)unused;
    const Symbol *callee = ir_direct_callee(call);
    if (!callee || call->next->opcode == OP_UNREACHABLE || callee->function == call->block->function ||
        !never_returns(callee))
        return false;
    Builder builder = ir_builder_before(call);
    builder.before = NULL;
    ir_split_block(call->next);
    ir_emit(&builder, OP_UNREACHABLE, IR_VOID, NULL, NULL);
    return true;
}

void cut_dead_ends(Function *function, const BackOptions *options) {
    (void)options;
    rewrite_each(function, end_path, NULL);
}
