// GCC's builtins.
#include "emitter.h"

#include <string.h>

static gcc_jit_function *find_builtin(Emitter *emitter, const char *name) {
    gcc_jit_function *builtin = map_get(&emitter->made, name);
    if (!builtin)
        map_put(&emitter->arena, &emitter->made, name,
                builtin = gcc_jit_context_get_builtin_function(emitter->jit, name));
    return builtin;
}

// GCC turns some calls into others, such as malloc and memset into calloc, and crashes if it has not been asked for
// those.
// Nor does it recognise byte swaps and bit counts without their builtins.
void declare_builtins(Emitter *emitter) {
    static const char *const IDIOMS[] = {"__builtin_bswap16",  "__builtin_bswap32",   "__builtin_bswap64",
                                         "__builtin_popcount", "__builtin_popcountl", "__builtin_popcountll",
                                         "__builtin_prefetch"};
    for (size_t i = 0; i < COUNT_OF(IDIOMS); i++)
        find_builtin(emitter, IDIOMS[i]);
    for (const LibraryFunction *known = LIBRARY_FUNCTIONS; known->name && emitter->has_builtins; known++)
        if (known->is_builtin)
            find_builtin(emitter, arena_format(&emitter->arena, "__builtin_%s", known->name));
}

gcc_jit_rvalue *call_builtin(Emitter *emitter, const char *name, gcc_jit_rvalue **arguments, int count) {
    gcc_jit_function *builtin = find_builtin(emitter, name);
    const char *operation = starts_with(name, "__atomic_") ? name + strlen("__atomic_") : "";
    if (strstr(operation, "_fetch_")) { // libatomic has only the other order
        find_builtin(emitter, arena_format(&emitter->arena, "__atomic_fetch_%.*s%s", (int)strcspn(operation, "_"),
                                           operation, strrchr(name, '_')));
    }
    for (int i = 0; i < count && (size_t)i < gcc_jit_function_get_param_count(builtin); i++)
        arguments[i] = cast(emitter, arguments[i],
                            gcc_jit_rvalue_get_type(gcc_jit_param_as_rvalue(gcc_jit_function_get_param(builtin, i))));
    return gcc_jit_context_new_call(emitter->jit, emitter->location, builtin, count, arguments);
}

// Without optimization the builtins are calls of the C library, which an ifunc resolver cannot make yet.
void copy_bytes(Emitter *emitter, gcc_jit_rvalue *to, gcc_jit_rvalue *from, uint64_t size) {
    gcc_jit_rvalue *arguments[] = {to, from, integer_value(emitter, IR_U64, (int64_t)size)};
    if (emitter->is_optimizing)
        gcc_jit_block_add_eval(emitter->block, emitter->location,
                               call_builtin(emitter, "__builtin_memcpy", arguments, 3));
    else if (size)
        assign(emitter, dereference(emitter, to, storage_type(emitter, size)),
               gcc_jit_lvalue_as_rvalue(dereference(emitter, from, storage_type(emitter, size))));
}

void clear_bytes(Emitter *emitter, gcc_jit_rvalue *address, uint64_t size) {
    gcc_jit_rvalue *arguments[] = {address, integer_value(emitter, IR_I32, 0),
                                   integer_value(emitter, IR_U64, (int64_t)size)};
    if (emitter->is_optimizing)
        gcc_jit_block_add_eval(emitter->block, emitter->location,
                               call_builtin(emitter, "__builtin_memset", arguments, 3));
    else if (size)
        assign(emitter, dereference(emitter, address, storage_type(emitter, size)),
               gcc_jit_context_new_union_constructor(emitter->jit, NULL, storage_type(emitter, size), NULL, NULL));
}
