// What arithmetic.c needs for f16 and f128.
#ifndef HUNCH_IR_SOFT_FLOATS_H
#define HUNCH_IR_SOFT_FLOATS_H

#include "ir/ir.h"

// It holds every value of the other floating types, and of the integers up to 64 bits.
__extension__ typedef __float128 Quad;

Quad quad_value(IrType type, Number number);
Number rounded_quad(IrType type, Quad value); // to any floating type
void soft_float_to_bytes(IrType type, Number number, unsigned char *bytes);
Number soft_float_from_bytes(IrType type, const unsigned char *bytes);

#endif
