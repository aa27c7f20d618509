// GCC clears more than 80 bytes with `rep stos`, which takes as long to start as some thirty plain stores. So a short
// block is cleared in pieces that GCC does with those.
#include "legalize.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

enum { LONGEST_BY_STORES = 80, PIECE = 32 };

static bool cut_clear(Instruction *clear, const void *data) {
    (void)data;
    Int128 size = block_operation_size(clear, OP_CLEAR);
    if (size <= LONGEST_BY_STORES || size > whole_parameter(PARAM_CLEAR_SIZE))
        return false;
    Builder builder = ir_builder_before(clear);
    Instruction *start = clear->operands[clear->opcode == OP_CALL];
    for (int64_t at = 0; at < size; at += PIECE)
        ir_emit(&builder, OP_CLEAR, IR_VOID, ir_offset(&builder, start, at), NULL)->memory.size =
            (uint64_t)MINIMUM(PIECE, size - at);
    remark(clear, REMARK_PASSED, "clears", "short block", "clears these bytes with plain stores");
    clear->opcode == OP_CALL ? ir_replace(clear, start) : ir_remove(clear);
    return true;
}

void cut_clears(Function *function, const BackOptions *options) {
    if (is_optimized(options, function) && function->optimization_tier != TIER_COLD)
        rewrite_each(function, cut_clear, NULL);
}
