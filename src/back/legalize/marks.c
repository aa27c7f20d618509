// Only an asm goes through GCC, so each mark becomes a volatile one that touches no memory. Its text is a comment with
// the mark's number.
#include "legalize.h"

#include <inttypes.h>

static bool expand(Instruction *mark, const void *unused) {
    (void)unused;
    if (mark->opcode != OP_MARK)
        return false;
    Builder builder = ir_builder_before(mark);
    const char *text =
        arena_format(&builder.function->module->arena, MARK_PREFIX "%" PRIu64, ir_mark_number(mark->mark));
    emit_draft(&builder, &(AsmDraft){.assembly = {text, .is_volatile = true}});
    ir_remove(mark);
    return true;
}

void expand_marks(Function *function, const BackOptions *options) {
    (void)options;
    rewrite_each(function, expand, NULL);
}
