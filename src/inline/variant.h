// New internal functions made from an existing one.
#ifndef HUNCH_INLINE_VARIANT_H
#define HUNCH_INLINE_VARIANT_H

#include "inline/inline.h"

// Whether nothing ties the function's code to its one name and frame.
bool can_have_variants(const Function *function);
// An empty function. It keeps the original's source name and place, by which profiles and remarks know its code.
Function *new_variant(const Function *original, const char *suffix, Signature signature);
Function *copy_function(const Function *original, const char *suffix);

#endif
