// GCC takes a function that cannot return to run once, and builds for size all that it thinks rarer than the entry.
// If a profile has seen such a function run, and it has a loop, it gets a return that is never taken.
#include "legalize.h"

static bool needs_return(const Function *function) {
    bool has_loop = false;
    FOR_EACH_BLOCK (block, function) {
        if (block->last->opcode == OP_RETURN)
            return false;
        has_loop |= block->predecessors.count && LAST(block->predecessors)->id >= block->id;
    }
    return has_loop;
}

void add_false_return(Function *function, const BackOptions *options) {
    if (!is_optimized(options, function) || function->entry_count <= 0 || !needs_return(function))
        return;
    Block *entry = function->blocks.items[0], *never = ir_new_block(function);
    Builder builder = ir_builder_before(entry->last);
    Instruction *zero = ir_convert(&builder, IR_BOOL, emit_barrier(&builder, ir_integer(function, IR_I32, 0)));
    Block *rest = ir_split_block(entry->last);
    builder.before = NULL;
    ir_branch(&builder, zero, never, rest);
    builder.block = never;
    Passing result = function->signature.result;
    Instruction *value = result.size   ? ir_slot(function, result.size, result.alignment, NULL)
                         : result.type ? ir_undefined(function, result.type)
                                       : NULL;
    ir_emit(&builder, OP_RETURN, IR_VOID, value, NULL);
    ir_tidy(function);
}
