// Without optimization, GCC's register allocator takes time in the square of a block's length. An empty `asm goto` ends
// a block in a way that GCC cannot undo.
#include "legalize.h"
#include "support/parameters.h"

static bool can_end_before(const Instruction *instruction) {
    return instruction->opcode != OP_PHI && instruction->opcode != OP_ASM_OUTPUT && instruction->opcode != OP_SLOT;
}

void cut_long_blocks(Function *function, const BackOptions *options) {
    bool has_cut = false;
    FOR_EACH_BLOCK (block, function) {
        uint32_t length = 0;
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (++length < whole_parameter(PARAM_LONG_BLOCK) || !can_end_before(instruction) ||
                is_optimized(options, function))
                continue;
            Builder builder = ir_builder_before(instruction);
            emit_draft(&builder, &(AsmDraft){.assembly = {"", .label_count = 1, .is_volatile = true}});
            has_cut = true;
            length = 0;
        }
    }
    if (has_cut)
        ir_tidy(function);
}
