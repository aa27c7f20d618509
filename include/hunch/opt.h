// Transformations. Each takes tidy functions and leaves them tidy.
#ifndef HUNCH_OPT_H
#define HUNCH_OPT_H

#include "hunch/ir.h"

void promote_slots(Function *function);
void propagate_constants(Function *function);
void number_values(Function *function);
void remove_dead_code(Function *function);
void simplify_cfg(Function *function);
// All of the above, in an order that suits code fresh from the front end or the inliner.
void clean_function(Function *function);

// Gives every branch, switch and call that has none its site number, by which profiles know it.
void number_sites(Function *function);
void order_addresses(Function *function);
void bypass_tables(Function *function);
// Tests a switch's likeliest case first, since GCC takes no probabilities for a switch.
void peel_switches(Function *function);
// Chooses each function's treatment from where the run time is expected to go.
void assign_treatments(Module *module, int level, bool follows_heat);
void remove_dead_symbols(Module *module);
// For a module that is the whole program. What `main` cannot reach stays, since a library may yet look it up.
void mark_unreached_cold(Module *module);

#endif
