// What the passes that rewrite IR for libgccjit share.
#ifndef HUNCH_BACK_LEGALIZE_H
#define HUNCH_BACK_LEGALIZE_H

#include "../settings.h"
#include "analysis/analysis.h"

// Calls `rewrite` on each instruction that the function has now. That may edit freely, and says whether it did.
typedef bool Rewrite(Instruction *instruction, const void *data);
void rewrite_each(Function *function, Rewrite *rewrite, const void *data);

// An extended asm under construction. Outputs come first.
typedef struct AsmDraft {
    ExtendedAsm assembly;
    AsmOperand operands[MOST_ASM_OPERANDS];
    Instruction *values[MOST_ASM_OPERANDS];
    uint32_t count;
} AsmDraft;

void add_operand(AsmDraft *draft, AsmOperand operand, Instruction *value);
Instruction *emit_draft(Builder *builder, const AsmDraft *draft);
// An empty asm. It gives back `value`, of which GCC then knows nothing; without one, no access moves across it.
Instruction *emit_barrier(Builder *builder, Instruction *value);
Instruction *emit_lanewise(Builder *builder, Opcode operation, IrType lane, Instruction *left, Instruction *right);
Instruction *call_named(Builder *builder, const char *name, IrType result, Instruction *const *arguments,
                        uint32_t count);
// The constant bytes of a plain `copy` or `clear`, as `opcode` says, or of a builtin that does the same; otherwise 0.
Int128 block_operation_size(const Instruction *step, Opcode opcode);

const Block *join_of_selection(const Instruction *branch); // NULL if the branch does more than select (barriers.c)

#endif
