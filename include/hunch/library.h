// libhunch for a host program: compile C, read, edit and write IR, run passes, and generate code.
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
hunch_block *hunch_first_block(hunch_function *function); // in reverse postorder
hunch_block *hunch_next_block(hunch_block *block);
hunch_block *hunch_successor(hunch_block *block, size_t index);
hunch_value *hunch_first_instruction(hunch_block *block);
hunch_value *hunch_next_instruction(hunch_value *instruction);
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
bool hunch_set_operand(hunch_value *instruction, size_t index, hunch_value *operand);
// Removes an instruction, and gives its users `replacement`. Ask for the next instruction first.
bool hunch_replace(hunch_value *instruction, hunch_value *replacement);

#ifdef __cplusplus
}
#endif

#endif
