// libhunch for a host program: compile C, read, analyse, edit and write IR, run passes, and generate code.
// No function ends the process. Call them from one thread at a time. docs/library.md has examples.
#ifndef HUNCH_LIBRARY_H
#define HUNCH_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// The same numbers as hunch's exit status.
typedef enum hunch_status {
    HUNCH_OK = 0,
    HUNCH_BAD_INPUT = 1,
    HUNCH_BAD_USAGE = 2,
    HUNCH_INTERNAL_ERROR = 70
} hunch_status;

typedef struct hunch_context hunch_context;
typedef struct hunch_module hunch_module;
typedef struct hunch_function hunch_function;
typedef struct hunch_block hunch_block;
typedef struct hunch_value hunch_value; // an instruction, a constant or the address of a symbol
typedef struct hunch_analysis hunch_analysis;

// `data` has a NUL after its `size` bytes. The caller frees it with free().
typedef struct hunch_bytes {
    char *data;
    size_t size;
} hunch_bytes;

// ---- Contexts

// `resources` is an installed share/hunch; NULL finds it beside this program, or beside the hunch on PATH.
// Returns NULL if memory runs out.
hunch_context *hunch_new_context(const char *resources);
void hunch_free_context(hunch_context *context);
// The errors and warnings of the last call that took this context, as hunch prints them. Never NULL.
const char *hunch_messages(const hunch_context *context);

// ---- Modules. On failure a result is NULL or empty. A module is verified whenever it is read or used.

// Takes the text form or the JSON form. `name` stands for the file in messages.
hunch_status hunch_read_module(hunch_context *context, const char *name, const char *text, hunch_module **result);
hunch_status hunch_write_text(hunch_context *context, const hunch_module *module, hunch_bytes *result);
hunch_status hunch_write_json(hunch_context *context, const hunch_module *module, hunch_bytes *result);
void hunch_free_module(hunch_module *module);

// ---- Compiling. `options` are hunch's own, end with NULL, and may be NULL. These need `pkg-config --static`.

// The front end alone.
hunch_status hunch_parse_c(hunch_context *context, const char *name, const char *source, const char *const *options,
                           hunch_module **result);
// Makes a new module by the pipeline of the -O level, or by --passes=.
hunch_status hunch_run_passes(hunch_context *context, const hunch_module *module, const char *const *options,
                              hunch_module **result);
// These run the passes too, as `hunch -S` and `hunch -c` do. "--passes=" runs none.
hunch_status hunch_generate_assembly(hunch_context *context, const hunch_module *module, const char *const *options,
                                     hunch_bytes *result);
hunch_status hunch_generate_object(hunch_context *context, const hunch_module *module, const char *const *options,
                                   hunch_bytes *result);

// ---- Walking. Each gives NULL past the end. What they give lives as long as its module.

hunch_function *hunch_first_function(hunch_module *module);
hunch_function *hunch_next_function(hunch_function *function);
const char *hunch_function_name(const hunch_function *function);
hunch_block *hunch_first_block(hunch_function *function); // in reverse postorder; new blocks come last
hunch_block *hunch_next_block(hunch_block *block);
hunch_block *hunch_successor(hunch_block *block, size_t index);
hunch_value *hunch_first_instruction(hunch_block *block);
hunch_value *hunch_next_instruction(hunch_value *instruction);
hunch_value *hunch_last_instruction(hunch_block *block);           // its jump, branch, switch, return or unreachable
hunch_block *hunch_block_of(hunch_value *value);                   // NULL for a constant or an address
hunch_block *hunch_incoming_block(hunch_value *phi, size_t index); // from which that operand comes
double hunch_probability(const hunch_block *block, size_t index);  // of that successor
hunch_value *hunch_operand(hunch_value *value, size_t index);
// Both are spelled as in the text form: "multiply", "constant"; "i32", "void".
const char *hunch_opcode(const hunch_value *value);
const char *hunch_type(const hunch_value *value);
// Whether the value is an integer constant that fits.
bool hunch_is_integer(const hunch_value *value, int64_t *result);
const char *hunch_symbol_name(const hunch_value *value); // NULL unless it is the address of a symbol

// ---- Editing. NULL or false means that the arguments are wrong, or that memory ran out; nothing has changed then.

hunch_value *hunch_new_integer(hunch_function *function, const char *type, int64_t value);
// Adds an arithmetic, comparing or converting instruction. `second` is NULL if the opcode takes one operand.
hunch_value *hunch_insert_before(hunch_value *instruction, const char *opcode, const char *type, hunch_value *first,
                                 hunch_value *second);
// Calls a function by name, with scalar arguments. `type` is that of its result, and may be "void".
hunch_value *hunch_insert_call(hunch_value *instruction, const char *callee, const char *type,
                               hunch_value *const *arguments, size_t count);
bool hunch_remove(hunch_value *instruction); // one that has no value, such as a store; not a block's last
bool hunch_set_operand(hunch_value *instruction, size_t index, hunch_value *operand);
// Removes an instruction, and gives its users `replacement`. Ask for the next instruction first.
bool hunch_replace(hunch_value *instruction, hunch_value *replacement);

// ---- Editing control flow. The first block is no target. A new edge needs a value in each phi of its target.

hunch_block *hunch_new_block(hunch_function *function); // holds only `unreachable`
// Moves the instruction and all after it, which may not be phis, parameters or slots, to a new block. The old one jumps
// there.
hunch_block *hunch_split_block(hunch_value *instruction);
// These two replace a block's last instruction.
bool hunch_set_jump(hunch_block *block, hunch_block *target);
bool hunch_set_branch(hunch_block *block, hunch_value *condition, hunch_block *if_true, hunch_block *if_false);
bool hunch_set_successor(hunch_block *block, size_t index, hunch_block *target);
// The other successors share the rest as before. The predictors leave it alone, as they do __builtin_expect.
bool hunch_set_probability(hunch_block *block, size_t index, double probability);
hunch_value *hunch_new_phi(hunch_block *block, const char *type);
bool hunch_set_incoming(hunch_value *phi, hunch_block *source, hunch_value *value);

// ---- Analysis. It tells of a function as it was when analysed, and gives NULL, false or 0 for a newer block.

// Drops the blocks that nothing reaches, and puts the rest in reverse postorder. That ends the use of an earlier
// analysis of the function. Returns NULL if memory runs out.
hunch_analysis *hunch_analyse(hunch_function *function);
void hunch_free_analysis(hunch_analysis *analysis);
hunch_block *hunch_predecessor(const hunch_analysis *analysis, const hunch_block *block, size_t index);
hunch_block *hunch_immediate_dominator(const hunch_analysis *analysis, const hunch_block *block);
bool hunch_dominates(const hunch_analysis *analysis, const hunch_block *above, const hunch_block *below);
size_t hunch_loop_depth(const hunch_analysis *analysis, const hunch_block *block); // how many natural loops hold it
// The header of the loop at that depth around the block. The outermost has depth 1.
hunch_block *hunch_loop_header(const hunch_analysis *analysis, const hunch_block *block, size_t depth);
// The block's expected runs in one call of its function, by the probabilities on the edges.
double hunch_frequency(const hunch_analysis *analysis, const hunch_block *block);

#ifdef __cplusplus
}
#endif

#endif
