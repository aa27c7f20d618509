// --coverage: calls libgcov's forms of fork and exec, which keep counts from being doubled or lost.
#include "legalize.h"

static bool redirect(Instruction *call, const void *unused) {
    (void)unused;
    const Symbol *callee = ir_direct_callee(call);
    if (!callee || callee->function || !is_among(callee->name, "fork execl execlp execle execv execvp execve"))
        return false;
    Function *function = call->block->function;
    Symbol *saving = ir_symbol(function->module, arena_format(&function->module->arena, "__gcov_%s", callee->name));
    saving->flags |= SYMBOL_FUNCTION;
    call->operands[0] = ir_address(function, saving);
    return true;
}

void save_counts_at_exec(Function *function, const BackOptions *options) {
    if (options->coverage_stem)
        rewrite_each(function, redirect, NULL);
}
