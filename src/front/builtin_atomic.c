// The __atomic_ and __sync_ builtins, on integers and pointers. They become calls to GCC's sized builtins.
#include "parser.h"

#include <string.h>

enum { SEQUENTIALLY_CONSISTENT = 5 };

// What follows the object's address, one letter each: v a value, p a pointer, i an int, b a bool.
typedef enum Form {
    FORM_LOAD,
    FORM_STORE,
    FORM_CHANGE,
    FORM_COMPARE,
    FORM_SYNC,
    FORM_SYNC_VALUE,
    FORM_SYNC_BOOL,
    FORM_SYNC_RELEASE
} Form;
static const char *const PARAMETERS[] = {"i", "vi", "vi", "pvbii", "v", "vv", "vv", ""};

BUILTIN(build_atomic) {
    Front *front = parser->front;
    Form form = (Form)builtin->detail;
    const Type *object =
        is_pointer(arguments[0]->type) ? unqualified(front, arguments[0]->type->target) : basic_type(TYPE_VOID);
    if ((!is_integer(object) && !is_pointer(object)) || size_of(object) > 8)
        reject(front, position, "'%s' is supported for pointers to integers of at most 64 bits, and to pointers",
               builtin->name);
    const Type *bits = integer_type(size_of(object), false);
    for (int i = 1; i < builtin->count; i++) {
        char letter = PARAMETERS[form][i - 1];
        if (letter != 'p')
            arguments[i] = make_cast(parser, arguments[i],
                                     letter == 'v' ? bits : basic_type(letter == 'b' ? TYPE_BOOL : TYPE_INT), position);
        else if (!is_pointer(arguments[i]->type))
            reject(front, position, "the second argument of '%s' must be a pointer", builtin->name);
    }
    int stem = (int)strlen(builtin->name) - (ends_with(builtin->name, "_n") ? 2 : 0);
    const char *name = arena_format(parser->arena, "%.*s_%d", stem, builtin->name, (int)size_of(object));
    const Type *result = form == FORM_STORE || form == FORM_SYNC_RELEASE  ? basic_type(TYPE_VOID)
                         : form == FORM_COMPARE || form == FORM_SYNC_BOOL ? basic_type(TYPE_BOOL)
                                                                          : bits;
    Expression *call = call_intrinsic(parser, name, result, arguments, (size_t)builtin->count, position);
    return result == bits ? convert(parser, call, object) : call;
}

BUILTIN(build_fence) {
    Expression *order = builtin->count ? make_cast(parser, arguments[0], basic_type(TYPE_INT), position)
                                       : make_integer(parser, basic_type(TYPE_INT), SEQUENTIALLY_CONSISTENT, position);
    return call_intrinsic(parser, builtin->count ? builtin->name : "__atomic_thread_fence", basic_type(TYPE_VOID),
                          &order, 1, position);
}

// clang-format off
#define ATOMIC(name, count, form) {name, build_atomic, count, form, TYPE_VOID}
#define OPERATION(name) \
    ATOMIC("__atomic_fetch_" name, 3, FORM_CHANGE), ATOMIC("__atomic_" name "_fetch", 3, FORM_CHANGE), \
    ATOMIC("__sync_fetch_and_" name, 2, FORM_SYNC), ATOMIC("__sync_" name "_and_fetch", 2, FORM_SYNC)

const Builtin ATOMIC_BUILTINS[] = {
    ATOMIC("__atomic_load_n", 2, FORM_LOAD), ATOMIC("__atomic_store_n", 3, FORM_STORE),
    ATOMIC("__atomic_exchange_n", 3, FORM_CHANGE), ATOMIC("__atomic_compare_exchange_n", 6, FORM_COMPARE),
    OPERATION("add"), OPERATION("sub"), OPERATION("and"), OPERATION("or"), OPERATION("xor"), OPERATION("nand"),
    ATOMIC("__sync_val_compare_and_swap", 3, FORM_SYNC_VALUE), ATOMIC("__sync_bool_compare_and_swap", 3, FORM_SYNC_BOOL),
    ATOMIC("__sync_lock_test_and_set", 2, FORM_SYNC), ATOMIC("__sync_lock_release", 1, FORM_SYNC_RELEASE),
    {"__atomic_thread_fence", build_fence, .count = 1}, {"__atomic_signal_fence", build_fence, .count = 1},
    {"__sync_synchronize", build_fence, .count = 0}, {0}};
// clang-format on
