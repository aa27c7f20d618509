// The builtins for bits, overflow and floating-point classes, written in terms of ordinary operators.
#include "front/parse/parser.h"

#include <float.h>
#include <math.h>
#include <string.h>

// These keep the formulas below readable; they use the `parser` and `position` in scope.
#define BINARY(token, left, right) make_binary(parser, token, left, right, position)
#define CHOOSE(condition, if_true, if_false) make_conditional(parser, condition, if_true, if_false, position)
#define INT(value) make_integer(parser, basic_type(TYPE_INT), value, position)
#define REAL(type, value) make_real(parser, type, value, position)

static Expression *as_type(Parser *parser, Expression *argument, TypeKind kind) {
    return convert_as_if_assigned(parser, argument, basic_type(kind), "this argument");
}

static Expression *count_bits(Parser *parser, Opcode opcode, Expression *value, Position position) {
    return make_operation(parser, opcode, opcode == OP_SWAP_BYTES ? value->type : basic_type(TYPE_INT), value, NULL,
                          position);
}

BUILTIN(build_bits) {
    return count_bits(parser, (Opcode)builtin->detail, as_type(parser, arguments[0], builtin->type), position);
}
BUILTIN(build_parity) {
    return BINARY('&', count_bits(parser, OP_COUNT_ONES, as_type(parser, arguments[0], builtin->type), position),
                  INT(1));
}

// Not a call, since the program may have an ffs of its own.
BUILTIN(build_first_set) {
    Expression *value = make_bound(parser, as_type(parser, arguments[0], builtin->type));
    Expression *place = BINARY('+', count_bits(parser, OP_TRAILING_ZEROS, value, position), INT(1));
    return make_let(parser, value, CHOOSE(BINARY(TOKEN_NOT_EQUAL, value, INT(0)), place, INT(0)));
}

BUILTIN(build_wide_swap) {
    Expression *value = make_bound(parser, as_type(parser, arguments[0], TYPE_UNSIGNED_INT128)), *halves[2];
    for (int i = 0; i < 2; i++) {
        Expression *half =
            convert(parser, BINARY(TOKEN_SHIFT_RIGHT, value, INT(64 * i)), basic_type(TYPE_UNSIGNED_LONG));
        halves[i] = convert(parser, count_bits(parser, OP_SWAP_BYTES, half, position), value->type);
    }
    return make_let(parser, value, BINARY('|', BINARY(TOKEN_SHIFT_LEFT, halves[0], INT(64)), halves[1]));
}

BUILTIN(build_integer_power) {
    const char *name = arena_format(parser->arena, "__powi%cf2", "sdx"[builtin->type - TYPE_FLOAT]); // libgcc's
    const char *like = arena_format(parser->arena, "ldexp%s", builtin->name + strlen("__builtin_powi"));
    return make_call(parser, refer_to_function(parser, name, library_function_type(parser, like), position),
                     (Expressions){arguments, 2, 2}, position);
}

BUILTIN(build_sign_bits) {
    Expression *value = make_bound(parser, as_type(parser, arguments[0], builtin->type - 1));
    Expression *flipped = BINARY('^', value, BINARY(TOKEN_SHIFT_RIGHT, value, INT(8 * size_of(value->type) - 1)));
    Expression *shifted =
        BINARY('|', BINARY(TOKEN_SHIFT_LEFT, convert(parser, flipped, basic_type(builtin->type)), INT(1)), INT(1));
    return make_let(parser, value, count_bits(parser, OP_LEADING_ZEROS, shifted, position));
}

enum { ONLY_TESTS = 256 };

static Expression *is_negative(Parser *parser, Expression *value, Position position) {
    return BINARY('<', value, INT(0));
}

// With 128 bits there is no wider type. The exact result is `low` plus this many times 2^128, or is a huge product.
static Expression *excess_of(Parser *parser, int token, Expression **operands, Expression *low, Position position) {
    Expression *bits[2], *signs[2], *sizes[2];
    for (int i = 0; i < 2; i++) {
        bits[i] = convert(parser, operands[i], low->type);
        signs[i] = is_negative(parser, operands[i], position);
        Expression *ones = convert(parser, BINARY('-', INT(0), signs[i]), low->type);
        sizes[i] = BINARY('-', BINARY('^', bits[i], ones), ones);
    }
    if (token == '+')
        return BINARY('-', BINARY('-', BINARY('<', low, bits[0]), signs[0]), signs[1]);
    if (token == '-')
        return BINARY('-', BINARY('-', signs[1], signs[0]), BINARY('<', bits[0], bits[1]));
    Expression *divisor = BINARY('|', sizes[0], BINARY(TOKEN_EQUAL, sizes[0], INT(0)));
    Expression *is_huge = BINARY('>', sizes[1], BINARY('/', convert(parser, INT(-1), low->type), divisor));
    Expression *is_below_zero = BINARY('&', BINARY('^', signs[0], signs[1]), BINARY(TOKEN_NOT_EQUAL, low, INT(0)));
    return BINARY('-', BINARY('*', is_huge, INT(2)), is_below_zero);
}

// The exact result is computed in a type twice as wide. Only the product of two u64 can exceed __int128.
BUILTIN(build_overflow) {
    bool stores = !(builtin->detail & ONLY_TESTS);
    int token = builtin->detail & ~ONLY_TESTS;
    Expression *operands[3];
    uint64_t widest = 0;
    if (stores && !is_pointer(arguments[2]->type))
        reject(parser->front, position, "the last argument of '%s' must be a pointer", builtin->name);
    const Type *result = unqualified(parser->front, stores ? arguments[2]->type->target : arguments[2]->type);
    if (!stores && arguments[2]->kind == EXPRESSION_CONVERT && is_bit_field(arguments[2]->left))
        reject(parser->front, position, "a bit-field as the last argument of '%s' is not supported", builtin->name);
    for (int i = 0; i < 3; i++) {
        operands[i] =
            make_bound(parser, i < 2 && builtin->type ? as_type(parser, arguments[i], builtin->type) : arguments[i]);
        const Type *type = i < 2 ? operands[i]->type : result;
        if (!is_integer(type))
            reject(parser->front, position, "'%s' takes integers", builtin->name);
        widest = MAXIMUM(widest, size_of(type));
    }
    bool is_unsigned =
        token == '*' && !ir_is_signed(operands[0]->type->machine) && !ir_is_signed(operands[1]->type->machine);
    const Type *wide = integer_type(widest >= 8 ? 16 : 8, !is_unsigned && widest <= 8);
    Expression *exact =
        make_bound(parser, BINARY(token, convert(parser, operands[0], wide), convert(parser, operands[1], wide)));
    Expression *narrow = convert(parser, exact, result);
    Expression *answer = BINARY(TOKEN_NOT_EQUAL, convert(parser, narrow, wide), exact);
    if (widest > 8)
        answer = BINARY(
            '|', answer,
            BINARY('+', excess_of(parser, token, operands, exact, position), is_negative(parser, narrow, position)));
    answer = convert(parser, answer, basic_type(TYPE_BOOL));
    if (stores)
        answer = make_comma(
            parser, make_assignment(parser, make_dereference(parser, operands[2], position), narrow, position), answer);
    answer = make_let(parser, exact, answer);
    for (int i = 0; i < 3; i++)
        answer = make_let(parser, operands[i], answer);
    return answer;
}

static const Type *type_in_name(Parser *parser, const Builtin *builtin) {
    const char *suffix = strrchr(builtin->name, 'f');
    return floating_type(parser, builtin->type, suffix ? suffix : "");
}

BUILTIN(build_infinity) { return REAL(type_in_name(parser, builtin), INFINITY); }

BUILTIN(build_nan) {
    const Expression *tag = arguments[0]->kind == EXPRESSION_ADDRESS ? arguments[0]->left : arguments[0];
    if (tag->kind != EXPRESSION_STRING || *tag->bytes)
        reject(parser->front, position, "'%s' is supported only with the argument \"\"", builtin->name);
    return REAL(type_in_name(parser, builtin), NAN);
}

static Expression *bind_float(Parser *parser, Expression *argument) {
    if (!is_floating(argument->type))
        reject(parser->front, argument->position, "expected a floating-point argument, not '%s'",
               type_text(parser->front, argument->type));
    return make_bound(parser, argument);
}

static Expression *is_within(Parser *parser, Expression *value, int comparison, long double limit, Position position) {
    return BINARY('&', BINARY(comparison, value, REAL(value->type, limit)),
                  BINARY(comparison, REAL(value->type, -limit), value));
}

// Only == and != raise no exception for a NaN.
static Expression *is_finite(Parser *parser, Expression *value, Position position) {
    return BINARY('&', BINARY(TOKEN_EQUAL, value, value),
                  BINARY('&', BINARY(TOKEN_NOT_EQUAL, value, REAL(value->type, INFINITY)),
                         BINARY(TOKEN_NOT_EQUAL, value, REAL(value->type, -INFINITY))));
}

// `answers` are for NaN, infinite, normal, subnormal and zero.
static Expression *classify(Parser *parser, Expression *value, Expression **answers, Position position) {
    long double least = value->type->kind == TYPE_FLOAT16  ? 0x1p-14
                        : value->type->kind == TYPE_FLOAT  ? FLT_MIN
                        : value->type->kind == TYPE_DOUBLE ? DBL_MIN
                                                           : LDBL_MIN;
    Expression *tiny = CHOOSE(BINARY(TOKEN_EQUAL, value, INT(0)), answers[4], answers[3]);
    Expression *finite = CHOOSE(is_within(parser, value, '<', least, position), tiny, answers[2]);
    return CHOOSE(BINARY(TOKEN_NOT_EQUAL, value, value), answers[0],
                  CHOOSE(is_within(parser, value, '<', INFINITY, position), finite, answers[1]));
}

BUILTIN(build_classify) {
    Expression *value = bind_float(parser, arguments[5]);
    return make_let(parser, value, classify(parser, value, arguments, position));
}

// By its bits, since even a conversion may raise an exception.
static Expression *has_sign_bit(Parser *parser, Expression *value, Position position) {
    enum { X87_SIGN_BYTE = 9 };
    if (value->type->kind != TYPE_LONG_DOUBLE)
        return BINARY('<',
                      make_primitive(parser, OP_BITCAST, integer_type(size_of(value->type), true), &value, 1, position),
                      INT(0));
    Expression *bytes = convert(parser, make_address_of(parser, make_temporary(parser, value), position),
                                pointer_to(parser->front, basic_type(TYPE_SIGNED_CHAR)));
    return BINARY('<', make_dereference(parser, BINARY('+', bytes, INT(X87_SIGN_BYTE)), position), INT(0));
}

enum { TEST_NAN, TEST_INFINITE, TEST_FINITE, TEST_NORMAL, TEST_SIGN };

static Expression *test_float(Parser *parser, int test, Expression *value, Position position) {
    if (test == TEST_NAN)
        return BINARY(TOKEN_NOT_EQUAL, value, value);
    if (test == TEST_INFINITE)
        return BINARY('-', BINARY(TOKEN_EQUAL, value, REAL(value->type, INFINITY)),
                      BINARY(TOKEN_EQUAL, value, REAL(value->type, -INFINITY)));
    if (test == TEST_FINITE)
        return is_finite(parser, value, position);
    if (test == TEST_NORMAL)
        return classify(parser, value, (Expression *[]){INT(0), INT(0), INT(1), INT(0), INT(0)}, position);
    if (is_constant(value))
        return INT(signbit(value->number.real) != 0);
    return has_sign_bit(parser, value, position);
}

BUILTIN(build_float_test) {
    Expression *value = bind_float(parser, arguments[0]),
               *answer = test_float(parser, builtin->detail, value, position);
    return make_let(parser, value, answer);
}

BUILTIN(build_is_infinite) {
    return BINARY(TOKEN_NOT_EQUAL, build_float_test(parser, builtin, arguments, position), INT(0));
}

// These comparisons must raise no exception for a NaN, so that is ruled out first.
BUILTIN(build_quiet_comparison) {
    Expression *left = make_bound(parser, arguments[0]), *right = make_bound(parser, arguments[1]);
    Expression *is_ordered = BINARY('&', BINARY(TOKEN_EQUAL, left, left), BINARY(TOKEN_EQUAL, right, right));
    Expression *answer = builtin->detail ? BINARY(TOKEN_AND, is_ordered, BINARY(builtin->detail, left, right))
                                         : BINARY('^', is_ordered, INT(1));
    return make_let(parser, left, make_let(parser, right, answer));
}

// ---- Library functions that GCC never calls, so that a freestanding program need not have them

// Where the optimizer knows the library's function, that is the better form. Otherwise NULL.
static Expression *call_if_known(Parser *parser, const Builtin *builtin, Expression **arguments, Position position) {
    const char *name = builtin->name + strlen("__builtin_");
    size_t count = (size_t)builtin->count;
    if (parser->front->options->no_builtins || !find_library_function(name))
        return NULL;
    Expressions copies = {arena_copy(parser->arena, arguments, count * sizeof *arguments), count, count};
    return make_call(parser, refer_to_library_function(parser, name, position), copies, position);
}

BUILTIN(build_absolute) {
    Expression *value = as_type(parser, arguments[0], builtin->type);
    Expression *call = is_constant(value) ? NULL : call_if_known(parser, builtin, &value, position);
    value = make_bound(parser, value);
    return call ? call : make_let(parser, value, CHOOSE(BINARY('<', value, INT(0)), BINARY('-', INT(0), value), value));
}

BUILTIN(build_is_digit) {
    return BINARY(
        '<', BINARY('-', convert(parser, as_type(parser, arguments[0], TYPE_INT), basic_type(TYPE_UNSIGNED)), INT('0')),
        INT(10));
}

BUILTIN(build_is_ascii) {
    return BINARY(TOKEN_EQUAL, BINARY('&', as_type(parser, arguments[0], TYPE_INT), INT(~0x7F)), INT(0));
}

BUILTIN(build_to_ascii) { return BINARY('&', as_type(parser, arguments[0], TYPE_INT), INT(0x7F)); }

// fabs and copysign.
BUILTIN(build_with_sign) {
    Expression *call = call_if_known(parser, builtin, arguments, position);
    if (call)
        return call;
    const Type *type = basic_type(builtin->type), *word = integer_type(size_of(type), false);
    Expression *sign = make_integer(parser, word, (Int128)((Uint128)1 << (8 * size_of(type) - 1)), position),
               *bits = INT(0);
    for (int i = 0; i < builtin->count; i++) {
        Expression *value = as_type(parser, arguments[i], builtin->type);
        value = make_primitive(parser, OP_BITCAST, word, &value, 1, position);
        bits = BINARY('|', bits, BINARY('&', value, i ? sign : make_unary(parser, '~', sign, position)));
    }
    bits = convert(parser, bits, word);
    return make_primitive(parser, OP_BITCAST, type, &bits, 1, position);
}

// clang-format off
#define FOR_WIDTHS(name, build, detail) \
    {"__builtin_" name, build, 1, detail, TYPE_UNSIGNED}, {"__builtin_" name "l", build, 1, detail, TYPE_UNSIGNED_LONG}, \
    {"__builtin_" name "ll", build, 1, detail, TYPE_UNSIGNED_LONG_LONG}, \
    {"__builtin_" name "imax", build, 1, detail, TYPE_UNSIGNED_LONG}
#define FOR_PRECISIONS(name, build, count, detail) \
    {"__builtin_" name "f", build, count, detail, TYPE_FLOAT}, {"__builtin_" name, build, count, detail, TYPE_DOUBLE}, \
    {"__builtin_" name "l", build, count, detail, TYPE_LONG_DOUBLE}
#define FOR_SOFT_FLOATS(name, build, count) \
    {"__builtin_" name "f16", build, count, 0, TYPE_FLOAT16}, {"__builtin_" name "f128", build, count, 0, TYPE_FLOAT128}, \
    {"__builtin_" name "q", build, count, 0, TYPE_FLOAT128}
#define FOR_ALL_FLOATS(name, build, count) \
    FOR_PRECISIONS(name, build, count, 0), FOR_SOFT_FLOATS(name, build, count), \
    {"__builtin_" name "f32", build, count, 0, TYPE_FLOAT}, {"__builtin_" name "f64", build, count, 0, TYPE_DOUBLE}, \
    {"__builtin_" name "f32x", build, count, 0, TYPE_DOUBLE}, {"__builtin_" name "f64x", build, count, 0, TYPE_LONG_DOUBLE}
#define OVERFLOW(name, token, type) {"__builtin_" name "_overflow", build_overflow, 3, token, type}
#define OVERFLOWS(name, token) \
    OVERFLOW(name, token, TYPE_VOID), {"__builtin_" name "_overflow_p", build_overflow, 3, (token) | ONLY_TESTS, TYPE_VOID}, \
    OVERFLOW("s" name, token, TYPE_INT), OVERFLOW("s" name "l", token, TYPE_LONG), OVERFLOW("s" name "ll", token, TYPE_LONG_LONG), \
    OVERFLOW("u" name, token, TYPE_UNSIGNED), OVERFLOW("u" name "l", token, TYPE_UNSIGNED_LONG), \
    OVERFLOW("u" name "ll", token, TYPE_UNSIGNED_LONG_LONG)
#define COMPARISON(name, token) {"__builtin_" name, build_quiet_comparison, 2, token, TYPE_VOID}

const Builtin NUMERIC_BUILTINS[] = {
    FOR_WIDTHS("clz", build_bits, OP_LEADING_ZEROS), FOR_WIDTHS("ctz", build_bits, OP_TRAILING_ZEROS),
    FOR_WIDTHS("popcount", build_bits, OP_COUNT_ONES), FOR_WIDTHS("parity", build_parity, 0),
    FOR_WIDTHS("clrsb", build_sign_bits, 0), FOR_WIDTHS("ffs", build_first_set, 0),
    {"__builtin_bswap16", build_bits, 1, OP_SWAP_BYTES, TYPE_UNSIGNED_SHORT},
    {"__builtin_bswap32", build_bits, 1, OP_SWAP_BYTES, TYPE_UNSIGNED},
    {"__builtin_bswap64", build_bits, 1, OP_SWAP_BYTES, TYPE_UNSIGNED_LONG},
    {"__builtin_bswap128", build_wide_swap, .count = 1}, FOR_PRECISIONS("powi", build_integer_power, 2, 0),

    OVERFLOWS("add", '+'), OVERFLOWS("sub", '-'), OVERFLOWS("mul", '*'),
    {"__builtin_abs", build_absolute, 1, 0, TYPE_INT}, {"__builtin_labs", build_absolute, 1, 0, TYPE_LONG},
    {"__builtin_llabs", build_absolute, 1, 0, TYPE_LONG_LONG}, {"__builtin_imaxabs", build_absolute, 1, 0, TYPE_LONG},
    {"__builtin_isdigit", build_is_digit, .count = 1}, {"__builtin_isascii", build_is_ascii, .count = 1},
    {"__builtin_toascii", build_to_ascii, .count = 1},
    {"__builtin_fabsf", build_with_sign, 1, 0, TYPE_FLOAT}, {"__builtin_copysignf", build_with_sign, 2, 0, TYPE_FLOAT},
    {"__builtin_fabs", build_with_sign, 1, 0, TYPE_DOUBLE}, {"__builtin_copysign", build_with_sign, 2, 0, TYPE_DOUBLE},
    FOR_SOFT_FLOATS("fabs", build_with_sign, 1), FOR_SOFT_FLOATS("copysign", build_with_sign, 2),
    FOR_ALL_FLOATS("inf", build_infinity, 0), FOR_ALL_FLOATS("huge_val", build_infinity, 0),
    FOR_ALL_FLOATS("nan", build_nan, 1), FOR_PRECISIONS("isnan", build_float_test, 1, TEST_NAN),
    FOR_PRECISIONS("isinf", build_is_infinite, 1, TEST_INFINITE), FOR_PRECISIONS("signbit", build_float_test, 1, TEST_SIGN),
    FOR_PRECISIONS("finite", build_float_test, 1, TEST_FINITE),
    {"__builtin_isinf_sign", build_float_test, 1, TEST_INFINITE, TYPE_VOID},
    {"__builtin_isfinite", build_float_test, 1, TEST_FINITE, TYPE_VOID},
    {"__builtin_isnormal", build_float_test, 1, TEST_NORMAL, TYPE_VOID},
    {"__builtin_fpclassify", build_classify, 6, 0, TYPE_VOID},
    COMPARISON("isgreater", '>'), COMPARISON("isgreaterequal", TOKEN_GREATER_EQUAL), COMPARISON("isless", '<'),
    COMPARISON("islessequal", TOKEN_LESS_EQUAL), COMPARISON("islessgreater", TOKEN_NOT_EQUAL), COMPARISON("isunordered", 0),
    {0}};
// clang-format on
