// Makes a load and a store of a memcpy of one word, which is how portable C reads unaligned data. GCC would do so too,
// but until then the inliner and the loop passes would take it for a call, and its variable for memory.
#include "opt/opt.h"
#include "remarks/remarks.h"

// 0 unless the call copies one word.
static uint64_t word_copied(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    const LibraryFunction *known = callee ? ir_builtin_function(callee) : NULL;
    if (!known || !is_among(known->name, "memcpy memmove") || !fits_shape(known->shape, call->signature))
        return 0;
    for (uint64_t size = 1; size <= sizeof(uint64_t); size *= 2)
        if (ir_equals(call->operands[3], size))
            return size;
    return 0;
}

void move_words(Function *function) {
    bool has_changed = false;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            uint64_t size = word_copied(call);
            if (!size)
                continue;
            remark(call, REMARK_PASSED, "moves", "one word", "made a load and a store of this copy");
            Builder builder = ir_builder_before(call);
            Instruction *word = ir_load(&builder, ir_integer_type(size, false), call->operands[2]);
            word->memory.is_unaligned = ir_store(&builder, call->operands[1], word)->memory.is_unaligned = true;
            ir_replace(call, call->operands[1]);
            has_changed = true;
        }
    }
    if (has_changed)
        clean_function(function);
}
