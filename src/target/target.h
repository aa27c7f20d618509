// What is true of x86-64 and its System V ABI.
#ifndef HUNCH_TARGET_H
#define HUNCH_TARGET_H

#include "ir/ir.h"

// ---- Instruction sets (instruction_sets.c)

// Name, as in -mNAME and the `target` attribute; GCC's macro; the sets that it implies.
// clang-format off
#define INSTRUCTION_SETS(X) \
    X(MMX, "mmx", "MMX", "") X(SSE, "sse", "SSE", "") X(SSE2, "sse2", "SSE2", "sse") X(SSE3, "sse3", "SSE3", "sse2") \
    X(SSSE3, "ssse3", "SSSE3", "sse3") X(SSE4_1, "sse4.1", "SSE4_1", "ssse3") \
    X(SSE4_2, "sse4.2", "SSE4_2", "sse4.1 popcnt crc32") X(POPCNT, "popcnt", "POPCNT", "") X(CRC32, "crc32", "CRC32", "") \
    X(AVX, "avx", "AVX", "sse4.2 xsave") X(AVX2, "avx2", "AVX2", "avx") X(FMA, "fma", "FMA", "avx") \
    X(F16C, "f16c", "F16C", "avx") X(BMI, "bmi", "BMI", "") X(BMI2, "bmi2", "BMI2", "") X(LZCNT, "lzcnt", "LZCNT", "") \
    X(AES, "aes", "AES", "sse2") X(PCLMUL, "pclmul", "PCLMUL", "sse2") X(SHA, "sha", "SHA", "sse2") \
    X(VAES, "vaes", "VAES", "") X(VPCLMULQDQ, "vpclmulqdq", "VPCLMULQDQ", "") X(ADX, "adx", "ADX", "") \
    X(RDRND, "rdrnd", "RDRND", "") X(RDSEED, "rdseed", "RDSEED", "") X(XSAVE, "xsave", "XSAVE", "") \
    X(GFNI, "gfni", "GFNI", "") X(AVXVNNI, "avxvnni", "AVXVNNI", "avx2") X(AVX512F, "avx512f", "AVX512F", "avx2") \
    X(VL, "avx512vl", "AVX512VL", "avx512f") X(BW, "avx512bw", "AVX512BW", "avx512f") \
    X(DQ, "avx512dq", "AVX512DQ", "avx512f") X(CD, "avx512cd", "AVX512CD", "avx512f") \
    X(IFMA, "avx512ifma", "AVX512IFMA", "avx512f") X(VBMI, "avx512vbmi", "AVX512VBMI", "avx512bw") \
    X(VBMI2, "avx512vbmi2", "AVX512VBMI2", LATER_AVX512) X(VNNI, "avx512vnni", "AVX512VNNI", "avx512f") \
    X(BITALG, "avx512bitalg", "AVX512BITALG", LATER_AVX512) X(VPOPCNTDQ, "avx512vpopcntdq", "AVX512VPOPCNTDQ", "avx512f")
enum {
#define X(name, ...) ISA_BIT_##name,
    INSTRUCTION_SETS(X)
#undef X
    ISA_COUNT
};
// clang-format on

typedef uint64_t InstructionSets;
#define ISA(name) ((InstructionSets)1 << ISA_BIT_##name)
#define ISA_BASELINE (ISA(MMX) | ISA(SSE) | ISA(SSE2))

typedef struct InstructionSet {
    const char *name, *macro, *implied;
} InstructionSet;
extern const InstructionSet ISA_TABLE[ISA_COUNT];

// The sets that are on after these flags, which are separated by spaces and may be NULL.
InstructionSets isa_after_flags(InstructionSets sets, const char *flags);
InstructionSets isa_after_words(InstructionSets sets, const Strings *flags);
InstructionSets isa_of_command_line(const Strings *flags, const Symbol *function); // and its own, unless it is NULL
InstructionSets isa_missing(InstructionSets wanted, InstructionSets present);

// ---- Calls (abi.c)

enum { GENERAL_REGISTERS = 6, FLOAT_REGISTERS = 8 }; // for arguments

// The members of a va_list, and the register save area that it points to.
enum { VA_GENERAL_OFFSET = 0, VA_FLOAT_OFFSET = 4, VA_OVERFLOW_AREA = 8, VA_SAVE_AREA = 16 };
enum {
    GENERAL_SAVE_SIZE = 8,
    FLOAT_SAVE_SIZE = 16,
    GENERAL_SAVE_END = GENERAL_SAVE_SIZE * GENERAL_REGISTERS,
    SAVE_AREA_SIZE = GENERAL_SAVE_END + FLOAT_SAVE_SIZE * FLOAT_REGISTERS
};

typedef struct RegisterUse {
    uint32_t general, floating;
    uint64_t stack_bytes;
} RegisterUse;

Passing classify_ir_type(IrType type);      // as if it were a struct with that one member
RegisterUse registers_for(Passing passing); // none if it always travels in memory
RegisterUse count_registers(const Signature *signature, InstructionSets sets); // that its arguments take
uint32_t carried_size(Passing passing); // of a struct: a second half that is all padding does not travel

#endif
