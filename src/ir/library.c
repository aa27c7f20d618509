// The C library functions whose types and behaviour the compiler knows.
#include "ir/ir.h"

#include <string.h>

// clang-format off
#define MATH(name, shape_f, shape_d, shape_l, sets_errno) \
    {name, shape_d, 0, true, sets_errno}, {name "f", shape_f, 0, true, sets_errno}, {name "l", shape_l, 0, true, sets_errno}
#define UNARY(name, sets_errno) MATH(name, "ff", "dd", "ee", sets_errno)
#define BINARY(name, sets_errno) MATH(name, "fff", "ddd", "eee", sets_errno)
#define BUILTIN(name, shape, flags) {name, shape, flags, true, false}
#define PLAIN(name, shape, flags) {name, shape, flags, false, false}

const LibraryFunction LIBRARY_FUNCTIONS[] = {
    BUILTIN("abort", "v", SYMBOL_NORETURN | SYMBOL_COLD), BUILTIN("exit", "vi", SYMBOL_NORETURN),
    BUILTIN("_exit", "vi", SYMBOL_NORETURN), BUILTIN("_Exit", "vi", SYMBOL_NORETURN), BUILTIN("malloc", "pz", 0),
    BUILTIN("calloc", "pzz", 0), BUILTIN("realloc", "ppz", 0), BUILTIN("free", "vp", 0),
    BUILTIN("aligned_alloc", "pzz", 0), BUILTIN("memcpy", "ppPz", 0), BUILTIN("memmove", "ppPz", 0),
    BUILTIN("mempcpy", "ppPz", 0), BUILTIN("memset", "ppiz", 0), BUILTIN("memcmp", "iPPz", SYMBOL_PURE),
    BUILTIN("memchr", "pPiz", SYMBOL_PURE), BUILTIN("bcmp", "iPPz", SYMBOL_PURE), BUILTIN("bzero", "vpz", 0),
    BUILTIN("bcopy", "vPpz", 0), BUILTIN("strlen", "zS", SYMBOL_PURE), BUILTIN("strnlen", "zSz", SYMBOL_PURE),
    BUILTIN("strcmp", "iSS", SYMBOL_PURE), BUILTIN("strncmp", "iSSz", SYMBOL_PURE),
    BUILTIN("strcasecmp", "iSS", SYMBOL_PURE), BUILTIN("strncasecmp", "iSSz", SYMBOL_PURE),
    BUILTIN("strspn", "zSS", SYMBOL_PURE), BUILTIN("strcspn", "zSS", SYMBOL_PURE), PLAIN("strchr", "sSi", SYMBOL_PURE),
    PLAIN("strrchr", "sSi", SYMBOL_PURE), PLAIN("strstr", "sSS", SYMBOL_PURE), PLAIN("strpbrk", "sSS", SYMBOL_PURE),
    PLAIN("strcpy", "ssS", 0), PLAIN("stpcpy", "ssS", 0), PLAIN("strncpy", "ssSz", 0), PLAIN("strcat", "ssS", 0),
    PLAIN("strncat", "ssSz", 0), PLAIN("strdup", "sS", 0), PLAIN("printf", "iS.", 0), PLAIN("sprintf", "isS.", 0),
    PLAIN("snprintf", "iszS.", 0), PLAIN("puts", "iS", 0), PLAIN("putchar", "ii", 0),
    BUILTIN("abs", "ii", SYMBOL_CONST), BUILTIN("labs", "ll", SYMBOL_CONST), BUILTIN("llabs", "LL", SYMBOL_CONST),
    BUILTIN("ffs", "ii", SYMBOL_CONST), BUILTIN("ffsl", "il", SYMBOL_CONST), BUILTIN("ffsll", "iL", SYMBOL_CONST),
    UNARY("fabs", false), UNARY("sqrt", true), UNARY("cbrt", false), UNARY("floor", false), UNARY("ceil", false),
    UNARY("trunc", false), UNARY("round", false), UNARY("rint", false), UNARY("nearbyint", false), UNARY("sin", false),
    UNARY("cos", false), UNARY("tan", false), UNARY("asin", true), UNARY("acos", true), UNARY("atan", false),
    UNARY("sinh", true), UNARY("cosh", true), UNARY("tanh", false), UNARY("exp", true), UNARY("exp2", true),
    UNARY("expm1", true), UNARY("log", true), UNARY("log2", true), UNARY("log10", true), UNARY("log1p", true),
    BINARY("pow", true), BINARY("fmod", true), BINARY("atan2", true), BINARY("hypot", true), BINARY("fmin", false),
    BINARY("fmax", false), BINARY("copysign", false), MATH("ldexp", "ffi", "ddi", "eei", true),
    MATH("lrint", "lf", "ld", "le", true), MATH("lround", "lf", "ld", "le", true),
    MATH("fma", "ffff", "dddd", "eeee", false),
    {0}};
// clang-format on

// clang-format off
static const CheckedFunction CHECKED_FUNCTIONS[] = {
    {"__memcpy_chk", "ppPzz", "memcpy", 3, 2}, {"__memmove_chk", "ppPzz", "memmove", 3, 2},
    {"__mempcpy_chk", "ppPzz", "mempcpy", 3, 2}, {"__memset_chk", "ppizz", "memset", 3, 2},
    {"__strcpy_chk", "ssSz", "strcpy", 2, -1}, {"__stpcpy_chk", "ssSz", "stpcpy", 2, -1},
    {"__strcat_chk", "ssSz", "strcat", 2, -1}, {"__strncpy_chk", "ssSzz", "strncpy", 3, 2},
    {"__stpncpy_chk", "ssSzz", "stpncpy", 3, 2}, {"__strncat_chk", "ssSzz", "strncat", 3, -1},
    {"__sprintf_chk", .shape = "isizS."}, {"__snprintf_chk", .shape = "iszizS."}, {"__vsprintf_chk", .shape = "isizSp"},
    {"__vsnprintf_chk", .shape = "iszizSp"}, {"__printf_chk", .shape = "iiS."}, {"__vprintf_chk", .shape = "iiSp"},
    {"__fprintf_chk", .shape = "ipiS."}, {"__vfprintf_chk", .shape = "ipiSp"}};
// clang-format on

const CheckedFunction *find_checked_function(const char *checked_name) {
    for (size_t i = 0; *checked_name == '_' && i < COUNT_OF(CHECKED_FUNCTIONS); i++)
        if (!strcmp(CHECKED_FUNCTIONS[i].checked_name, checked_name))
            return &CHECKED_FUNCTIONS[i];
    return NULL;
}

const char *ir_literal_text(const Instruction *value) {
    const Symbol *symbol = value->opcode == OP_ADDRESS ? value->symbol : NULL;
    bool is_string = symbol && (symbol->flags & SYMBOL_STRING) && symbol->data_size;
    return is_string && memchr(symbol->data, 0, symbol->data_size) ? (const char *)symbol->data : NULL;
}

bool ir_calls(const Instruction *instruction, const char *name) {
    const Symbol *callee = ir_direct_callee(instruction);
    return callee && !strcmp(callee->name, name);
}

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

const LibraryFunction *ir_library_function(const Symbol *symbol) {
    bool is_reserved = symbol->linkage != LINKAGE_INTERNAL && !(symbol->flags & SYMBOL_NO_BUILTIN);
    return is_reserved ? find_library_function(symbol->name) : NULL;
}

bool ir_is_builtin(const Symbol *symbol) {
    return *symbol->name == '_' && symbol->linkage != LINKAGE_INTERNAL && !symbol->location.file && !symbol->function &&
           is_among(symbol->name, "__builtin_* __atomic_* __sync_*");
}

const LibraryFunction *ir_builtin_function(const Symbol *symbol) {
    const LibraryFunction *known = ir_library_function(symbol);
    return known && known->is_builtin ? known : NULL;
}
