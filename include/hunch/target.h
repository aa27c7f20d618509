// What is true of x86-64 and its System V ABI.
#ifndef HUNCH_TARGET_H
#define HUNCH_TARGET_H

#include "hunch/ir.h"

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

RegisterUse count_registers(const Signature *signature, InstructionSets sets); // that its arguments take
uint32_t carried_size(Passing passing); // of a struct: a second half that is all padding does not travel

#endif
