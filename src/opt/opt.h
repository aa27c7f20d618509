// Transformations. Each takes tidy functions and leaves them tidy.
#ifndef HUNCH_OPT_H
#define HUNCH_OPT_H

#include "analysis/analysis.h"
#include "heat/heat.h"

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
void shorten_arithmetic(Function *function);
void narrow_comparisons(Function *function);
void join_range_tests(Function *function);
void pair_tests(Function *function);
void move_words(Function *function);
void join_stores(Function *function);
void bypass_tables(Function *function);
void find_read_only_variables(Module *module);
void expand_character_sets(Function *function);
void hoist_calls(Function *function);
// The first says whether the second would do anything, which inlining the function would prevent.
bool gains_from_restrict(const Function *function);
void use_restrict(Function *function);
// Tests a switch's likeliest case first, since GCC takes no probabilities for a switch.
void peel_switches(Function *function);
// Copies small local structs member by member, and cleans up after that.
void split_copies(Function *function);
// Builds the structs that travel in registers a word at a time, and not member by member in memory.
void pack_passed_structs(Function *function);
// `trips` goes by loop id, and is 0 for all but some innermost loops. Values that outlive those are left in stack
// slots.
void peel_loops(Function *function, const Loops *loops, const uint32_t *trips);

// ---- Spending size where the heat is

// Unrolls the loops of constant count that are worth their size (unroll.c).
void unroll_hot_loops(Module *module, HeatOptions options);
// Compares the first bytes of strings before the hot calls that compare them (strings.c).
void inline_first_comparisons(Module *module, HeatOptions options);
// Chooses the loops that GCC may vectorize and unswitch, and the functions that it makes small (loop_tiers.c).
void choose_tiers(Module *module, HeatOptions options);
// Keeps GCC's optimizers, which take more than linear time, from functions that are too large for them.
void spare_huge_functions(Module *module);

// ---- Object sizes (object_sizes.c)

// What the pointer may have been computed from, other than objects of known size: parameters, loads and calls.
Instructions unsized_origins(Arena *arena, Function *function, Instruction *pointer, bool wants_member);
Instruction *answer_size(Instruction *query); // a call of __builtin_object_size or its dynamic form

// Answers __builtin_constant_p and __builtin_object_size, and drops the checks of _FORTIFY_SOURCE that cannot fail.
void answer_queries(Function *function);
Instructions find_queries(Arena *arena, const Function *function, const char *names, uint32_t least_arguments);
void simplify_library_calls(Module *module);
void remove_dead_symbols(Module *module);
// For a module that is the whole program. What `main` cannot reach stays, since a library may yet look it up.
void mark_unreached_cold(Module *module);

#endif
