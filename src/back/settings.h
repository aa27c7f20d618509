// What holds for one function, from the command line and from its own options.
#ifndef HUNCH_BACK_SETTINGS_H
#define HUNCH_BACK_SETTINGS_H

#include "back/back.h"

// The last of the command line's flags and then the symbol's own, if it is not NULL, that is among `choices`; or "".
const char *last_flag(const BackOptions *options, const Symbol *symbol, const char *choices);
// Its two lists come from FEATURE.
bool is_flag_on(const BackOptions *options, const Symbol *symbol, const char *both, const char *off, bool usual);

bool is_emitted(const Function *function);
bool is_optimized(const BackOptions *options, const Function *function); // by GCC
bool gives_counts(const BackOptions *options, const Function *function); // to GCC, in place of hints (counts.c)
bool uses_alias_types(const BackOptions *options, const Function *function);
bool has_builtins(const BackOptions *options, const Function *function);
bool protects_stack(const BackOptions *options, const Function *function);
bool checks_addresses(const BackOptions *options, const Function *function); // with AddressSanitizer
bool has_tail_call(const Function *function);                                // one that is required

#endif
