// The words of the text form, which the printer and the parser share.
#ifndef HUNCH_IR_SPELLING_H
#define HUNCH_IR_SPELLING_H

#include "hunch/ir.h"

static const char *const LINKAGE_WORDS[] = {"external", "internal", "weak", "common", "inline_only"};
static const char *const CLASS_WORDS[] = {"none", "integer", "sse", "vector", "x87", "memory"};
static const char *const EVIDENCE_WORDS[] = {"unknown", "predicted", "programmer", "measured"};
static const char *const FACT_WORDS[] = {"loop_entry", "loop_body", "marker", "restriction"};
static const char *const TREATMENT_WORDS[] = {"normal", "hot", "cold", "huge"};
static const char *const FLAG_WORDS[] = {
#define X(name, spelling) spelling,
    IR_SYMBOL_FLAGS(X)
#undef X
};

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$+-"

static inline bool has_exit(const Instruction *instruction) {
    return (OPCODES[instruction->opcode].flags & OPCODE_ENDS) || instruction->opcode == OP_PROBE;
}

static inline bool touches_memory(const Instruction *instruction) {
    return instruction->opcode >= OP_LOAD && instruction->opcode <= OP_CLEAR;
}

#endif
