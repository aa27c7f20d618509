// The x86 intrinsics: the __builtin_ia32_ functions on which GCC's headers are built.
#ifndef HUNCH_INTRINSICS_H
#define HUNCH_INTRINSICS_H

#include "target/target.h"

#define INTRINSIC_PREFIX "__builtin_ia32_"

// How the back end says an intrinsic. GCC cannot fold through an asm, so what vector operations can say has a shape.
typedef enum IntrinsicShape {
    SHAPE_ASM,
    SHAPE_VOLATILE_ASM,
    SHAPE_FUSED,       // an asm that can overwrite either a factor or the addend
    SHAPE_SHIFT,       // an asm only if the count is not a constant
    SHAPE_SHUFFLE,     // an asm unless it repeats one lane of what is in memory
    SHAPE_VEX_OR_EVEX, // an asm that two instruction sets encode differently
    SHAPE_AND_NOT,
    SHAPE_EXTRACT, // a lane or a half, whose number is the last operand, the detail, or 0
    SHAPE_INSERT,  // likewise
    SHAPE_BUILD,   // from all lanes, or from one for all
    SHAPE_IDENTITY,
    SHAPE_PREFETCH,
} IntrinsicShape;

// In `text` and `constraints`, # is the mnemonic, ? is the detail, {a|b} is a without AVX and b with it, and ^ is {|v}.
// For AVX-512, ! is the write mask, ~ is the rounding, and [ ] are the assembler's braces.
// %0 is the result and %1 the first parameter; each has a word in `constraints`, but for those of ! and ~.
typedef struct IntrinsicForm {
    IntrinsicShape shape;
    const char *text, *constraints, *clobbers;
} IntrinsicForm;

typedef enum IntrinsicRole {
    ROLE_VALUE,
    ROLE_WRITE_MASK,  // which lanes get the result
    ROLE_MERGED,      // what the other lanes get
    ROLE_IMMEDIATE,   // from `least` to `most`
    ROLE_ROUNDING,    // an immediate _MM_FROUND_ mode
    ROLE_SUPPRESSION, // one that says only whether exceptions are raised
    ROLE_SCALE,       // an immediate 1, 2, 4 or 8
    ROLE_BYTES,       // an immediate number of bytes, given in bits
    ROLE_LOADED,      // C passes its address, and the IR its value
    ROLE_STORED,      // a result that C has stored through one more argument, the first
    ROLE_OUTPUT,      // a second result, whose address both C and the IR pass
} IntrinsicRole;

typedef struct IntrinsicValue {
    IntrinsicRole role;
    IrType type, lane;
    int least, most;
} IntrinsicValue;

enum { MOST_INTRINSIC_PARAMETERS = 8 };

typedef struct Intrinsic {
    Opcode opcode; // OP_SIMD or OP_SIMD_EFFECT
    IntrinsicForm form;
    char mnemonic[24], detail[8];
    InstructionSets instruction_sets;
    bool zeroes; // the lanes that the write mask leaves out
    uint32_t count;
    IntrinsicValue result, parameters[MOST_INTRINSIC_PARAMETERS];
} Intrinsic;

static inline bool is_immediate(IntrinsicValue value) {
    return value.role >= ROLE_IMMEDIATE && value.role <= ROLE_BYTES;
}

bool find_intrinsic(const char *name, Intrinsic *intrinsic);
// False for other instructions, and for a `simd` of format 1, whose text is an asm template.
bool intrinsic_of(const Instruction *instruction, Intrinsic *intrinsic);
bool fits_intrinsic(const Instruction *instruction); // whether it names one, and has its types
bool lacks_immediates(const Function *function);     // whether some operand that must be a constant is not one yet
// Where the program wrote the instruction, or called the function of GCC's headers that holds it.
Location location_outside_headers(const Instruction *instruction);

#endif
