// The __atomic_ and __sync_ builtins. They become calls to GCC's sized builtins, or to libatomic for other sizes.
#include "front/parse/parser.h"

#include <stdlib.h>
#include <string.h>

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

static const Type *object_type(Parser *parser, const Builtin *builtin, const Expression *pointer) {
    if (!is_pointer(pointer->type) || !is_complete(pointer->type->target) || has_variable_size(pointer->type->target))
        reject(parser->front, pointer->position, "this argument of '%s' must point to an object of known size",
               builtin->name);
    return unqualified(parser->front, pointer->type->target);
}

static const Type *result_type(Form form, const Type *word) {
    return form == FORM_STORE || form == FORM_SYNC_RELEASE  ? basic_type(TYPE_VOID)
           : form == FORM_COMPARE || form == FORM_SYNC_BOOL ? basic_type(TYPE_BOOL)
                                                            : word;
}

static Expression *call_sized(Parser *parser, const Builtin *builtin, const Type *object, Expression **arguments,
                              Position position) {
    Form form = (Form)builtin->detail;
    const Type *word = integer_type(size_of(object), false);
    size_t count = strlen(PARAMETERS[form]) + 1;
    for (size_t i = 1; i < count; i++) {
        char letter = PARAMETERS[form][i - 1];
        if (letter == 'v' && object->kind == TYPE_BOOL)
            arguments[i] = make_cast(parser, arguments[i], object, position);
        if (letter != 'p')
            arguments[i] = make_cast(parser, arguments[i],
                                     letter == 'v' ? word : basic_type(letter == 'b' ? TYPE_BOOL : TYPE_INT), position);
        else if (!is_pointer(arguments[i]->type))
            reject(parser->front, position, "the second argument of '%s' must be a pointer", builtin->name);
    }
    int stem = (int)strlen(builtin->name) - (ends_with(builtin->name, "_n") ? 2 : 0);
    const char *name = arena_format(parser->arena, "%.*s_%d", stem, builtin->name, (int)size_of(object));
    Expression *call = call_intrinsic(parser, name, result_type(form, word), arguments, count, position);
    return call->type == word ? convert(parser, call, object) : call;
}

BUILTIN(build_atomic) {
    const Type *object = builtin->type && is_pointer(arguments[0]->type) ? basic_type(builtin->type)
                                                                         : object_type(parser, builtin, arguments[0]);
    if (!is_integer(object) && !is_pointer(object))
        reject(parser->front, position, "'%s' needs a pointer to an integer or to a pointer", builtin->name);
    return call_sized(parser, builtin, object, arguments, position);
}

static Expression *view_as(Parser *parser, Expression *pointer, const Type *type) {
    return make_dereference(parser, convert(parser, pointer, pointer_to(parser->front, type)), pointer->position);
}

static Expression *call_libatomic(Parser *parser, const Builtin *builtin, uint64_t size, Expression **arguments,
                                  Position position) {
    Expression *all[6] = {make_integer(parser, basic_type(TYPE_UNSIGNED_LONG), size, position)};
    bool compares = builtin->detail == FORM_COMPARE;
    size_t count = 1;
    for (int i = 0; i < builtin->count; i++)
        if (!compares || i != 3) // it has no weak form
            all[count++] = is_pointer(arguments[i]->type)
                               ? arguments[i]
                               : make_cast(parser, arguments[i], basic_type(TYPE_INT), position);
    return call_intrinsic(parser, builtin->name, basic_type(compares ? TYPE_BOOL : TYPE_VOID), all, count, position);
}

// These take objects of any type, and so their values and results go through pointers.
BUILTIN(build_generic) {
    Form form = (Form)builtin->detail;
    const Type *object = object_type(parser, builtin, arguments[0]);
    int pointer_count = form == FORM_CHANGE || form == FORM_COMPARE ? 3 : 2;
    for (int i = 1; i < pointer_count; i++)
        if (!is_pointer(arguments[i]->type) || size_of(arguments[i]->type->target) != size_of(object))
            reject(parser->front, arguments[i]->position, "the arguments of '%s' must point to objects of one size",
                   builtin->name);
    if (!has_atomic_word(size_of(object)))
        return call_libatomic(parser, builtin, size_of(object), arguments, position);
    Type *word = copy_type(parser->front,
                           is_integer(object) || is_pointer(object) ? object : integer_type(size_of(object), false));
    word->may_alias = true;
    word->alignment = alignment_of(object);
    Expression *result = NULL;
    if (form == FORM_LOAD || form == FORM_CHANGE) {
        result = view_as(parser, arguments[pointer_count - 1], word);
        arguments[pointer_count - 1] = arguments[pointer_count];
    }
    if (form != FORM_LOAD)
        arguments[1 + (form == FORM_COMPARE)] = view_as(parser, arguments[1 + (form == FORM_COMPARE)], word);
    Expression *call = call_sized(parser, builtin, word, arguments, position);
    return result ? make_cast(parser, make_assignment(parser, result, call, position), basic_type(TYPE_VOID), position)
                  : call;
}

// A flag is one byte, whatever the pointer's type.
BUILTIN(build_flag) {
    bool sets = builtin->detail == FORM_CHANGE;
    const Builtin sized = {sets ? "__atomic_exchange" : "__atomic_store", .detail = builtin->detail};
    if (!is_pointer(arguments[0]->type))
        reject(parser->front, position, "the first argument of '%s' must be a pointer", builtin->name);
    Expression *value = make_integer(parser, basic_type(TYPE_INT), sets, position);
    return call_sized(parser, &sized, basic_type(TYPE_BOOL), (Expression *[]){arguments[0], value, arguments[1]},
                      position);
}

// What is not known now, libatomic answers when the program runs.
BUILTIN(build_lock_free) {
    Expression *size = make_cast(parser, arguments[0], basic_type(TYPE_UNSIGNED_LONG), position),
               *pointer = arguments[1];
    bool is_always = is_constant(size) && size->number.integer <= 8 && has_atomic_word((uint64_t)size->number.integer);
    while (pointer->kind == EXPRESSION_CONVERT && is_pointer(pointer->left->type) && !pointer->left->is_lvalue)
        pointer = pointer->left;
    if (is_always && is_constant(pointer))
        is_always = !(pointer->number.integer % size->number.integer);
    else if (is_always)
        is_always = is_pointer(pointer->type) && alignment_of(pointer->type->target) >= size->number.integer;
    if (is_always || builtin->detail)
        return make_integer(parser, basic_type(TYPE_BOOL), is_always, position);
    pointer = make_cast(parser, arguments[1], pointer_to(parser->front, basic_type(TYPE_VOID)), position);
    return call_intrinsic(parser, builtin->name, basic_type(TYPE_BOOL), (Expression *[]){size, pointer}, 2, position);
}

BUILTIN(build_fence) {
    Expression *order = builtin->count ? make_cast(parser, arguments[0], basic_type(TYPE_INT), position)
                                       : make_integer(parser, basic_type(TYPE_INT), SEQUENTIALLY_CONSISTENT, position);
    return call_intrinsic(parser, builtin->count ? builtin->name : "__atomic_thread_fence", basic_type(TYPE_VOID),
                          &order, 1, position);
}

// clang-format off
#define ATOMIC(name, count, form) {name, build_atomic, count, form, TYPE_VOID}
#define GENERIC(name, count, form) {name, build_generic, count, form, TYPE_VOID}
#define OPERATION(name) \
    ATOMIC("__atomic_fetch_" name, 3, FORM_CHANGE), ATOMIC("__atomic_" name "_fetch", 3, FORM_CHANGE), \
    ATOMIC("__sync_fetch_and_" name, 2, FORM_SYNC), ATOMIC("__sync_" name "_and_fetch", 2, FORM_SYNC)

const Builtin ATOMIC_BUILTINS[] = {
    ATOMIC("__atomic_load_n", 2, FORM_LOAD), ATOMIC("__atomic_store_n", 3, FORM_STORE),
    ATOMIC("__atomic_exchange_n", 3, FORM_CHANGE), ATOMIC("__atomic_compare_exchange_n", 6, FORM_COMPARE),
    GENERIC("__atomic_load", 3, FORM_LOAD), GENERIC("__atomic_store", 3, FORM_STORE),
    GENERIC("__atomic_exchange", 4, FORM_CHANGE), GENERIC("__atomic_compare_exchange", 6, FORM_COMPARE),
    OPERATION("add"), OPERATION("sub"), OPERATION("and"), OPERATION("or"), OPERATION("xor"), OPERATION("nand"),
    ATOMIC("__sync_val_compare_and_swap", 3, FORM_SYNC_VALUE), ATOMIC("__sync_bool_compare_and_swap", 3, FORM_SYNC_BOOL),
    ATOMIC("__sync_lock_test_and_set", 2, FORM_SYNC), ATOMIC("__sync_lock_release", 1, FORM_SYNC_RELEASE),
    {"__atomic_test_and_set", build_flag, 2, FORM_CHANGE, TYPE_VOID}, {"__atomic_clear", build_flag, 2, FORM_STORE, TYPE_VOID},
    {"__atomic_always_lock_free", build_lock_free, 2, true, TYPE_VOID}, {"__atomic_is_lock_free", build_lock_free, .count = 2},
    {"__atomic_thread_fence", build_fence, .count = 1}, {"__atomic_signal_fence", build_fence, .count = 1},
    {"__sync_synchronize", build_fence, .count = 0}, {0}};
// clang-format on

// A name such as __atomic_load_8 states the size, whatever the pointer's type.
bool find_sized_atomic(const char *name, Builtin *sized) {
    const char *size = starts_with(name, "__atomic_") || starts_with(name, "__sync_") ? strrchr(name, '_') : "";
    if (!is_among(size, "_1 _2 _4 _8 _16"))
        return false;
    size_t stem = (size_t)(size - name);
    for (const Builtin *builtin = ATOMIC_BUILTINS; builtin->name; builtin++) {
        if (builtin->build == build_atomic && !strncmp(builtin->name, name, stem) &&
            (!builtin->name[stem] || !strcmp(builtin->name + stem, "_n"))) {
            *sized = *builtin;
            sized->type = integer_type(strtoul(size + 1, NULL, 10), false)->kind;
            return true;
        }
    }
    return false;
}
