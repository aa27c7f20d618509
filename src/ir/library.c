// The C library functions whose types and behaviour the compiler knows.
#include "hunch/ir.h"

#include <string.h>

#define MATH(name, shape_f, shape_d, shape_l)                                                                          \
    {name, shape_d, 0, true}, {name "f", shape_f, 0, true}, { name "l", shape_l, 0, true }
#define UNARY(name) MATH(name, "ff", "dd", "ee")
#define BINARY(name) MATH(name, "fff", "ddd", "eee")

// clang-format off
const LibraryFunction LIBRARY_FUNCTIONS[] = {
    {"abort", "v", SYMBOL_NORETURN | SYMBOL_COLD, true}, {"exit", "vi", SYMBOL_NORETURN, true},
    {"_exit", "vi", SYMBOL_NORETURN, true}, {"_Exit", "vi", SYMBOL_NORETURN, true},
    {"malloc", "pz", 0, true}, {"calloc", "pzz", 0, true}, {"realloc", "ppz", 0, true}, {"free", "vp", 0, true},
    {"aligned_alloc", "pzz", 0, true},
    {"memcpy", "ppPz", 0, true}, {"memmove", "ppPz", 0, true}, {"mempcpy", "ppPz", 0, true}, {"memset", "ppiz", 0, true},
    {"memcmp", "iPPz", SYMBOL_PURE, true}, {"memchr", "pPiz", SYMBOL_PURE, true}, {"bcmp", "iPPz", SYMBOL_PURE, true},
    {"bzero", "vpz", 0, true}, {"bcopy", "vPpz", 0, true},
    {"strlen", "zS", SYMBOL_PURE, true}, {"strnlen", "zSz", SYMBOL_PURE, true}, {"strcmp", "iSS", SYMBOL_PURE, true},
    {"strncmp", "iSSz", SYMBOL_PURE, true}, {"strcasecmp", "iSS", SYMBOL_PURE, true},
    {"strncasecmp", "iSSz", SYMBOL_PURE, true}, {"strspn", "zSS", SYMBOL_PURE, true}, {"strcspn", "zSS", SYMBOL_PURE, true},
    {"strchr", "sSi", SYMBOL_PURE, false}, {"strrchr", "sSi", SYMBOL_PURE, false}, {"strstr", "sSS", SYMBOL_PURE, false},
    {"strpbrk", "sSS", SYMBOL_PURE, false}, {"strcpy", "ssS", 0, false}, {"stpcpy", "ssS", 0, false},
    {"strncpy", "ssSz", 0, false}, {"strcat", "ssS", 0, false}, {"strncat", "ssSz", 0, false}, {"strdup", "sS", 0, false},
    {"printf", "iS.", 0, false}, {"sprintf", "isS.", 0, false}, {"snprintf", "iszS.", 0, false}, {"puts", "iS", 0, false},
    {"putchar", "ii", 0, false},
    {"abs", "ii", SYMBOL_CONST, true}, {"labs", "ll", SYMBOL_CONST, true}, {"llabs", "LL", SYMBOL_CONST, true},
    {"ffs", "ii", SYMBOL_CONST, true}, {"ffsl", "il", SYMBOL_CONST, true}, {"ffsll", "iL", SYMBOL_CONST, true},
    UNARY("fabs"), UNARY("sqrt"), UNARY("cbrt"), UNARY("floor"), UNARY("ceil"), UNARY("trunc"), UNARY("round"),
    UNARY("rint"), UNARY("nearbyint"), UNARY("sin"), UNARY("cos"), UNARY("tan"), UNARY("asin"), UNARY("acos"),
    UNARY("atan"), UNARY("sinh"), UNARY("cosh"), UNARY("tanh"), UNARY("exp"), UNARY("exp2"), UNARY("expm1"),
    UNARY("log"), UNARY("log2"), UNARY("log10"), UNARY("log1p"),
    BINARY("pow"), BINARY("fmod"), BINARY("atan2"), BINARY("hypot"), BINARY("fmin"), BINARY("fmax"), BINARY("copysign"),
    MATH("ldexp", "ffi", "ddi", "eei"), MATH("lrint", "lf", "ld", "le"), MATH("lround", "lf", "ld", "le"),
    MATH("fma", "ffff", "dddd", "eeee"),
    {0}};
// clang-format on

IrType shape_type(char letter) {
    static const char LETTERS[] = "vilLzfde";
    static const IrType TYPES[] = {IR_VOID, IR_I32, IR_I64, IR_I64, IR_U64, IR_F32, IR_F64, IR_F80};
    const char *found = strchr(LETTERS, letter);
    return found ? TYPES[found - LETTERS] : IR_PTR;
}

bool fits_shape(const char *shape, const Signature *signature) {
    size_t named = strcspn(shape, ".") - 1;
    if (shape[named + 1] ? signature->count < named : signature->count != named)
        return false;
    for (uint32_t i = 0; i <= signature->count; i++) {
        Passing passing = i ? signature->parameters[i - 1] : signature->result;
        if (passing.size || (i <= named && passing.type != shape_type(shape[i])))
            return false;
    }
    return true;
}

const LibraryFunction *find_library_function(const char *name) {
    for (const LibraryFunction *function = LIBRARY_FUNCTIONS; function->name; function++)
        if (*function->name == *name && !strcmp(function->name, name))
            return function;
    return NULL;
}

const LibraryFunction *ir_builtin_function(const Symbol *symbol) {
    bool is_reserved = symbol->linkage != LINKAGE_INTERNAL && !(symbol->flags & SYMBOL_NO_BUILTIN);
    const LibraryFunction *known = is_reserved ? find_library_function(symbol->name) : NULL;
    return known && known->is_builtin ? known : NULL;
}
