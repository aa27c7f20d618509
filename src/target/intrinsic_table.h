// The rows that describe the x86 intrinsics.
#ifndef HUNCH_IR_INTRINSIC_TABLE_H
#define HUNCH_IR_INTRINSIC_TABLE_H

#include "target/intrinsics.h"

enum { WIDTH_COUNT = 4 }; // 64, 128, 256 and 512 bits

typedef struct IntrinsicWidths {
    const char
        *suffixes[WIDTH_COUNT]; // of the name; NULL where there is no such width. @ is the result's mode, as v4si
    InstructionSets sets[WIDTH_COUNT]; // what each needs, beside the row's own
} IntrinsicWidths;

// A signature is the result and then the parameters:
//   b w d q s r   a vector of the row's width, of 8, 16, 32 or 64-bit integers, floats or doubles
//   v u           the same, with the lanes that the mnemonic's last letter names, or its last but one
//   B W D Q S R V U   the same in 128 bits; M is two ints
//   c h i l f e   char, short, int, long long, float, double; C H I L are unsigned; p is a pointer; - is void
//   1 to 8        an immediate of so many bits; n is a lane's number, x a scale, and y a count of bytes in bits
//   k j           a mask with a bit for each lane of the result, or of the first vector among the parameters
//   ~ ^           ROLE_ROUNDING, ROLE_SUPPRESSION; where the row has 512 bits, only that width takes them
//   * > & =       before a letter: ROLE_LOADED, ROLE_STORED, ROLE_OUTPUT, ROLE_MERGED
//   /             before a letter: half the width, but at least 128 bits
typedef struct IntrinsicRow {
    InstructionSets instruction_sets;
    IntrinsicWidths widths;
    const char *signature;
    IntrinsicForm form;
    const char *names; // each is NAME[=MNEMONIC][:DETAIL]
} IntrinsicRow;

extern const IntrinsicRow INTRINSIC_ROWS[], AVX512_ROWS[]; // each ends with NULL names

// clang-format off
#define ASM(text, constraints) {SHAPE_ASM, text, constraints, ""}
#define EFFECT(text, constraints, clobbers) {SHAPE_VOLATILE_ASM, text, constraints, clobbers}
#define PLAIN(shape) {SHAPE_##shape, "", "", ""}
// clang-format on

#endif
