// Complex numbers. One is a struct of two parts to the rest of the compiler, and its operators are written out here.
#include "parser.h"

#include <complex.h>
#include <string.h>

#define BINARY(token, left, right) make_binary(parser, token, left, right, position)

const Type *complex_of(Parser *parser, const Type *part) {
    const char *spelling = arena_format(parser->arena, "_Complex %s", type_text(parser->front, part));
    Type *type = map_get(&parser->complex_types, spelling);
    if (type)
        return type;
    type = NEW(parser->arena, Type);
    map_put(parser->arena, &parser->complex_types, spelling, type);
    if (part->kind == TYPE_UNSUPPORTED) {
        *type = (Type){TYPE_UNSUPPORTED, .spelling = spelling, .length = 2 * part->length};
        return type;
    }
    *type = (Type){TYPE_STRUCT, .spelling = spelling, .record = NEW(parser->arena, Record)};
    *type->record = (Record){.is_complete = true, .is_complex = true};
    for (int i = 0; i < 2; i++)
        PUSH(parser->arena, type->record->members,
             ((Member){intern(parser->front, i ? "__imag__" : "__real__", strlen("__real__")), .type = part}));
    lay_out_record(type->record, false, &(Attributes){0}, 0);
    return type;
}

Expression *make_complex(Parser *parser, Expression *real, Expression *imaginary, Position position) {
    const Type *type = complex_of(parser, real->type);
    Initializer *parts = single_initializer(parser, real);
    PUSH(parser->arena, parts->items, ((InitializerItem){size_of(real->type), real->type, .value = imaginary}));
    parts->end = size_of(type);
    Expression *value = value_of(parser, make_literal(parser, type, parts, position));
    value->depth = MAXIMUM(real->depth, imaginary->depth) + 2;
    return value;
}

// The initializer of a complex constant, or NULL.
static const Initializer *constant_parts(const Expression *value) {
    if (value->kind != EXPRESSION_CONVERT || value->left->kind != EXPRESSION_LITERAL)
        return NULL;
    const Initializer *parts = value->left->initializer;
    return parts->items.count == 2 && is_constant(parts->items.items[0].value) && is_constant(LAST(parts->items).value)
               ? parts
               : NULL;
}

static Expression *make_zero(Parser *parser, const Type *type, Position position) {
    return convert(parser, make_integer(parser, basic_type(TYPE_INT), 0, position), type);
}

Expression *make_part(Parser *parser, Expression *operand, bool is_imaginary, Position position) {
    if (is_arithmetic(operand->type)) {
        Expression *zero = make_zero(parser, unqualified(parser->front, operand->type), position);
        return is_imaginary ? make_comma(parser, is_constant(operand) ? NULL : operand, zero) : operand;
    }
    if (!is_complex(operand->type))
        reject(parser->front, position, "'%s' is not a number, and has no real or imaginary part",
               type_text(parser->front, operand->type));
    if (constant_parts(operand))
        return constant_parts(operand)->items.items[is_imaginary].value;
    return select_member(parser, operand, &operand->type->record->members.items[is_imaginary], position);
}

// A number that is evaluated once, and its parts in some type. A real number has no imaginary part, not even zero.
typedef struct Operand {
    Expression *bound, *real, *imaginary;
} Operand;

static Operand take_apart(Parser *parser, Expression *value, const Type *part) {
    Operand operand = {.bound = constant_parts(value) || is_constant(value) ? NULL : make_bound(parser, value)};
    value = operand.bound ? operand.bound : value;
    operand.real = convert(parser, value_of(parser, make_part(parser, value, false, value->position)), part);
    if (is_complex(value->type))
        operand.imaginary = convert(parser, value_of(parser, make_part(parser, value, true, value->position)), part);
    return operand;
}

static Expression *with_operand(Parser *parser, Operand operand, Expression *body) {
    return operand.bound ? make_let(parser, operand.bound, body) : body;
}

static Expression *imaginary_or_zero(Parser *parser, Operand operand) {
    return operand.imaginary ? operand.imaginary : make_zero(parser, operand.real->type, operand.real->position);
}

static Expression *join(Parser *parser, const Type *part, Expression *real, Expression *imaginary, Position position) {
    return make_complex(parser, convert(parser, real, part), convert(parser, imaginary, part), position);
}

Expression *convert_complex(Parser *parser, Expression *value, const Type *type) {
    Position position = value->position;
    if (type->record == value->type->record)
        return value;
    if (type->kind == TYPE_BOOL)
        return convert(parser, BINARY(TOKEN_NOT_EQUAL, value, make_zero(parser, basic_type(TYPE_INT), position)), type);
    if (!is_complex(type))
        return convert(parser, value_of(parser, make_part(parser, value, false, position)), type);
    if (!is_complex(value->type)) // unbound, so that an initializer can evaluate it
        return join(parser, part_type(type), value, make_zero(parser, part_type(type), position), position);
    Operand operand = take_apart(parser, value, part_type(type));
    return with_operand(parser, operand, make_complex(parser, operand.real, operand.imaginary, position));
}

Expression *negate_complex(Parser *parser, Expression *value, bool conjugates, Position position) {
    const Type *part = part_type(value->type);
    Operand z = take_apart(parser, value, part);
    return with_operand(parser, z,
                        join(parser, part, conjugates ? z.real : make_unary(parser, '-', z.real, position),
                             make_unary(parser, '-', z.imaginary, position), position));
}

// libgcc's routines keep infinities, and avoid overflow in a division.
static Expression *call_libgcc(Parser *parser, int token, Operand x, Operand y, Position position) {
    const Type *part = x.real->type;
    Type *type = derive_type(parser->front, TYPE_FUNCTION, complex_of(parser, part));
    Expressions arguments = {0};
    Expression *parts[] = {x.real, imaginary_or_zero(parser, x), y.real, y.imaginary};
    type->has_prototype = true;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        PUSH(parser->arena, type->parameters, new_entity(parser, ENTITY_VARIABLE, NULL, part, position));
        PUSH(parser->arena, arguments, parts[i]);
    }
    const char *name =
        arena_format(parser->arena, "__%s%cc3", token == '*' ? "mul" : "div", "hsdxt"[part->kind - TYPE_FLOAT16]);
    return make_call(parser, refer_to_function(parser, name, type, position), arguments, position);
}

static long double complex constant_value(Parser *parser, Operand operand) {
    return __builtin_complex(operand.real->number.real, imaginary_or_zero(parser, operand)->number.real);
}

static Expression *fold(Parser *parser, int token, Operand x, Operand y, Position position) {
    long double complex left = constant_value(parser, x), right = constant_value(parser, y),
                        result = token == '*' ? left * right : left / right;
    const Type *widest = basic_type(TYPE_LONG_DOUBLE);
    return join(parser, x.real->type, make_real(parser, widest, creall(result), position),
                make_real(parser, widest, cimagl(result), position), position);
}

// `fold` lacks the digits for _Float128, whose constants so get the textbook's formulas where a constant is needed.
static bool has_limited_range(const Parser *parser) {
    return !parser->function || parser->at.constant_depth ||
           is_among(last_among(&parser->front->options->code_flags,
                               "-fcx-limited-range -fno-cx-limited-range -ffast-math -fno-fast-math"),
                    "-fcx-limited-range -ffast-math");
}

static Expression *multiply(Parser *parser, Operand x, Operand y, Position position) {
    const Type *part = x.real->type;
    Expression *product =
        join(parser, part, BINARY('-', BINARY('*', x.real, y.real), BINARY('*', x.imaginary, y.imaginary)),
             BINARY('+', BINARY('*', x.real, y.imaginary), BINARY('*', x.imaginary, y.real)), position);
    if (is_integer(part) || has_limited_range(parser))
        return product;
    Operand z = take_apart(parser, product, part);
    Expression *is_lost =
        BINARY(TOKEN_AND, BINARY(TOKEN_NOT_EQUAL, z.real, z.real), BINARY(TOKEN_NOT_EQUAL, z.imaginary, z.imaginary));
    is_lost = new_expression(parser, EXPRESSION_EXPECT, is_lost->type, position, is_lost,
                             make_zero(parser, is_lost->type, position));
    is_lost->probability = 1;
    return with_operand(parser, z,
                        make_conditional(parser, is_lost, call_libgcc(parser, '*', x, y, position), z.bound, position));
}

// The textbook formula, which may overflow where the quotient would not.
static Expression *divide_plainly(Parser *parser, Operand x, Operand y, Position position) {
    Expression *imaginary = imaginary_or_zero(parser, x);
    Expression *norm =
        make_bound(parser, BINARY('+', BINARY('*', y.real, y.real), BINARY('*', y.imaginary, y.imaginary)));
    Expression *across = BINARY('+', BINARY('*', x.real, y.real), BINARY('*', imaginary, y.imaginary));
    Expression *up = BINARY('-', BINARY('*', imaginary, y.real), BINARY('*', x.real, y.imaginary));
    return make_let(parser, norm,
                    join(parser, x.real->type, BINARY('/', across, norm), BINARY('/', up, norm), position));
}

static Expression *operate_on(Parser *parser, int token, Operand x, Operand y, Position position) {
    const Type *part = x.real->type;
    if (token == TOKEN_EQUAL || token == TOKEN_NOT_EQUAL)
        return BINARY(token == TOKEN_EQUAL ? '&' : '|', BINARY(token, x.real, y.real),
                      BINARY(token, imaginary_or_zero(parser, x), imaginary_or_zero(parser, y)));
    if (token == '+' || token == '-')
        return join(parser, part, BINARY(token, x.real, y.real),
                    !y.imaginary  ? x.imaginary
                    : x.imaginary ? BINARY(token, x.imaginary, y.imaginary)
                                  : make_unary(parser, token, y.imaginary, position),
                    position);
    if (token == '*' && !x.imaginary)
        return operate_on(parser, token, y, x, position);
    if (!y.imaginary)
        return join(parser, part, BINARY(token, x.real, y.real), BINARY(token, x.imaginary, y.real), position);
    if (is_floating(part) && part->kind != TYPE_FLOAT128 && !x.bound && !y.bound)
        return fold(parser, token, x, y, position);
    if (token == '*')
        return multiply(parser, x, y, position);
    if (is_integer(part))
        reject(parser->front, position, "division by a complex integer is not supported");
    return has_limited_range(parser) ? divide_plainly(parser, x, y, position)
                                     : call_libgcc(parser, token, x, y, position);
}

const Type *common_complex_type(Parser *parser, const Type *left, const Type *right) {
    left = part_type(left);
    right = part_type(right);
    return complex_of(parser, left->kind == right->kind && is_integer(left) ? basic_type(left->kind)
                                                                            : common_type(left, right));
}

Expression *make_complex_operation(Parser *parser, Opcode opcode, Expression *left, Expression *right,
                                   Position position) {
    int token = opcode == OP_EQUAL       ? TOKEN_EQUAL
                : opcode == OP_NOT_EQUAL ? TOKEN_NOT_EQUAL
                : opcode == OP_ADD       ? '+'
                : opcode == OP_SUBTRACT  ? '-'
                : opcode == OP_MULTIPLY  ? '*'
                : opcode == OP_DIVIDE    ? '/'
                                         : 0;
    if (!token || !is_number(left->type) || !is_number(right->type))
        return NULL;
    const Type *part = part_type(common_complex_type(parser, left->type, right->type));
    Operand x = take_apart(parser, left, part), y = take_apart(parser, right, part);
    return with_operand(parser, x, with_operand(parser, y, operate_on(parser, token, x, y, position)));
}

Expression *apply_complex_function(Parser *parser, const char *name, Expression *argument, Position position) {
    return starts_with(name, "conj")
               ? negate_complex(parser, argument, true, position)
               : value_of(parser, make_part(parser, argument, starts_with(name, "cimag"), position));
}

BUILTIN(build_function) {
    const Type *type = complex_of(parser, basic_type(builtin->type));
    return apply_complex_function(parser, builtin->name + strlen("__builtin_"),
                                  convert_as_if_assigned(parser, arguments[0], type, "argument 1"), position);
}

BUILTIN(build_complex) {
    if (!is_floating(arguments[0]->type) || !are_compatible(arguments[0]->type, arguments[1]->type))
        reject(parser->front, position, "'%s' takes two numbers of one floating type", builtin->name);
    return make_complex(parser, arguments[0], arguments[1], position);
}

static const Type *parameter_of(const Expression *function, size_t index) {
    return function->type->parameters.items[index]->type;
}

static bool is_generic_parameter(const Expressions *candidates, size_t index) {
    return !are_compatible(parameter_of(candidates->items[0], index), parameter_of(LAST(*candidates), index));
}

// Whether the function can take the arguments without loss, in those parameters in which the candidates differ.
static bool suits(const Expression *function, const Expressions *candidates, Expression *const *arguments) {
    for (size_t i = 0; i < function->type->parameters.count; i++) {
        const Type *own = parameter_of(function, i), *given = part_type(arguments[i]->type);
        if (!is_generic_parameter(candidates, i))
            continue;
        if (!is_floating(part_type(own)) || part_type(own)->kind < (is_integer(given) ? TYPE_DOUBLE : given->kind) ||
            (is_complex(arguments[i]->type) && !is_complex(own)))
            return false;
    }
    return true;
}

static bool is_interchange_type(const Type *type) {
    return ir_is_soft_float(type->machine) || (type->spelling && !ends_with(type->spelling, "x"));
}

// The real type that the arguments choose. An integer counts as double, or as _Float64 if every version gives a
// _FloatN.
static const Type *generic_type(Parser *parser, const Expressions *candidates, const Expressions *arguments) {
    const Type *result = candidates->items[0]->type->target, *chosen = NULL, *for_integers = basic_type(TYPE_DOUBLE);
    if (is_interchange_type(result) && are_compatible(result, LAST(*candidates)->type->target))
        for_integers = intern(parser->front, "_Float64", strlen("_Float64"))->ordinary->entity->type;
    for (size_t i = 0; i < arguments->count; i++) {
        const Type *given = part_type(arguments->items[i]->type);
        given = is_floating(given) ? given : for_integers;
        if (is_generic_parameter(candidates, i))
            chosen = chosen ? common_type(chosen, given) : given;
    }
    return chosen;
}

static bool takes_exactly(const Expression *function, const Expressions *candidates, const Type *type) {
    for (size_t i = 0; i < function->type->parameters.count; i++)
        if (is_generic_parameter(candidates, i) && !are_compatible(part_type(parameter_of(function, i)), type))
            return false;
    return true;
}

// tgmath: function {"," function} {"," argument}. The functions come from narrow to wide, and from real to complex.
BUILTIN(parse_type_generic) {
    Expressions candidates = {0}, given = {0};
    do {
        Expression *next = parse_assignment(parser);
        if (next->type->kind == TYPE_FUNCTION && next->type->has_prototype && !given.count)
            PUSH(parser->arena, candidates, next);
        else
            PUSH(parser->arena, given, value_of(parser, next));
    } while (accept(parser, ','));
    for (size_t i = 0; i < candidates.count; i++)
        if (candidates.items[i]->type->parameters.count != given.count)
            reject(parser->front, position, "this type-generic function has the wrong number of arguments");
    const Type *wanted = candidates.count ? generic_type(parser, &candidates, &given) : NULL;
    Expression *chosen = NULL;
    for (size_t i = 0; i < candidates.count; i++) {
        Expression *next = candidates.items[i];
        bool is_better =
            !chosen || (!takes_exactly(chosen, &candidates, wanted) && takes_exactly(next, &candidates, wanted));
        if (is_better && suits(next, &candidates, given.items))
            chosen = next;
    }
    if (chosen)
        return make_call(parser, chosen, given, position);
    reject(parser->front, position, "no version of this type-generic function suits these arguments");
}

// clang-format off
#define FUNCTION(name) \
    {"__builtin_" name "f", build_function, 1, 0, TYPE_FLOAT}, {"__builtin_" name, build_function, 1, 0, TYPE_DOUBLE}, \
    {"__builtin_" name "l", build_function, 1, 0, TYPE_LONG_DOUBLE}

const Builtin COMPLEX_BUILTINS[] = {
    FUNCTION("creal"), FUNCTION("cimag"), FUNCTION("conj"), {"__builtin_complex", build_complex, .count = 2},
    {"__builtin_tgmath", parse_type_generic, .count = PARSES_ITSELF}, {0}};
// clang-format on
