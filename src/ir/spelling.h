// The words and limits of the text and JSON forms, which their printers and parsers share.
#ifndef HUNCH_IR_SPELLING_H
#define HUNCH_IR_SPELLING_H

#include "ir/ir.h"

#include <string.h>

static const char *const LINKAGE_WORDS[] = {"external", "internal", "weak", "common", "inline_only"};
static const char *const CLASS_WORDS[] = {"none", "integer", "sse", "vector", "x87", "memory", "complex_x87"};
static const char *const EVIDENCE_WORDS[] = {"unknown", "predicted", "programmer", "measured"};
static const char *const FACT_WORDS[] = {"loop_entry", "loop_body", "marker", "restriction", "no_unroll"};
static const char *const FORMAT_1_FACT_WORDS[] = {"loop_entry", "loop_body", "marker", "restriction", "restraint"};
static const char *const MARK_WORDS[MARK_KIND_COUNT] = {"loop_entry", "loop_body",  "named", "restriction",
                                                        "targets",    "probe",      "size",  "size_end",
                                                        "total",      "total_size", "depth"};
static const char *const CONTENTS_WORDS[] = {"any", "scalars", "arrays", "characters"};
static const char *const TIER_WORDS[] = {"normal", "hot", "cold", "huge"};
static const char *const FLAG_WORDS[] = {
#define X(name, spelling) spelling,
    IR_SYMBOL_FLAGS(X)
#undef X
};

#define WORD_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$+-"
#define HEXADECIMAL_DIGITS "0123456789abcdef"
#define LARGEST_SIZE ((Int128)1 << 47)
#define LARGEST_ALIGNMENT (1 << 28)
#define LARGEST_JSON_INTEGER (((uint64_t)1 << 53) - 1)

static inline uint32_t edges_needed(Opcode opcode, uint32_t given) {
    return opcode == OP_BRANCH ? 2 : opcode == OP_JUMP ? 1 : opcode == OP_SWITCH ? MAXIMUM(given, 1) : 0;
}

static inline const char *const *fact_words(uint32_t version) {
    return version == 1 ? FORMAT_1_FACT_WORDS : FACT_WORDS;
}

// Format 1 had one priority for a constructor and a destructor.
static inline void migrate_symbol(Symbol *symbol, uint32_t version) {
    if (version == 1 && (symbol->flags & SYMBOL_DESTRUCTOR))
        symbol->destructor_priority = symbol->priority;
}

void print_mark(const FlowMark *mark, Text *output);
const FlowMark *read_old_mark(Arena *arena, const char *text); // NULL if the text of this asm is none

// Before format 3 a mark was an asm. Format 2 also had one that asked for registers to be saved around a call.
static inline void migrate_instruction(Arena *arena, Instruction *instruction, uint32_t version) {
    if (version > 2 || instruction->opcode != OP_ASM)
        return;
    const FlowMark *mark = instruction->operand_count ? NULL : read_old_mark(arena, instruction->text);
    if (mark) {
        instruction->opcode = OP_MARK;
        instruction->mark = mark;
    } else if (version == 2 && !strcmp(instruction->text, "# hunch-flow spill")) {
        instruction->text = "";
    }
}

static inline bool has_exit(const Instruction *instruction) {
    return (OPCODES[instruction->opcode].flags & OPCODE_ENDS) || instruction->opcode == OP_PROBE;
}

static inline bool touches_memory(const Instruction *instruction) {
    return instruction->opcode >= OP_LOAD && instruction->opcode <= OP_CLEAR;
}

bool has_words(const Instruction *instruction); // on any of its edges

#endif
