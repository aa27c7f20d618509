// Checks the operands of the arithmetic, comparison, logical and conditional operators, and builds their nodes.
#include "front/warn/warn.h"

#include <math.h>
#include <string.h>

static const Type *int_type(void) { return basic_type(TYPE_INT); }

bool may_change_rounding(const Parser *parser) {
    if (!parser->function || parser->at.constant_depth)
        return false;
    OwnOptions own = ir_options(parser->arena, parser->float_options, NULL);
    const char *given = last_among(&parser->front->options->code_flags, "-frounding-math -fno-rounding-math");
    return is_chosen(own.rounding_math, !strcmp(given, "-frounding-math"));
}

Expression *make_operation(Parser *parser, Opcode opcode, const Type *type, Expression *left, Expression *right,
                           Position position) {
    const Expression *second = right ? right : left;
    Number number;
    if (is_constant(left) && is_constant(second) &&
        ir_fold(opcode, left->type->machine, left->number, second->number, &number)) {
        if (!is_floating(type))
            return make_integer(parser, type, number.integer, position);
        // As in GCC, 1.0 / 0.0 is left to the processor, which raises an exception, unless an initializer needs it.
        bool is_needed = (parser->at.constant_depth || !parser->function) && !isnan(number.real);
        if ((is_needed || !ir_fold_raises(opcode, type->machine, left->number, second->number, number)) &&
            (opcode == OP_NEGATE || !may_change_rounding(parser)))
            return make_constant(parser, type, number, position);
    }
    Expression *operation = new_expression(parser, EXPRESSION_OPERATION, type, position, left, right);
    operation->opcode = opcode;
    return operation;
}

Expression *make_unary(Parser *parser, int token_kind, Expression *operand, Position position) {
    Expression *value = promote(parser, operand), *result = value;
    if (is_vector(value->type) && token_kind != '!' &&
        (token_kind == '+' ||
         (result = make_vector_operation(parser, token_kind == '-' ? OP_NEGATE : OP_NOT, value, NULL, position))))
        return result;
    if (is_complex(value->type) && token_kind != '!')
        return token_kind == '+' ? value : negate_complex(parser, value, token_kind == '~', position);
    if (!is_complex(value->type) && !(token_kind == '!'   ? is_scalar
                                      : token_kind == '~' ? is_integer
                                                          : is_arithmetic)(value->type))
        reject(parser->front, position, "unary '%c' cannot be applied to '%s'", token_kind,
               type_text(parser->front, value->type));
    if (token_kind == '!')
        return make_binary(parser, TOKEN_EQUAL, value, make_integer(parser, int_type(), 0, position), position);
    if (token_kind == '-' && value->is_unrounded)
        return make_unrounded(parser, make_unary(parser, '-', value->left, position));
    return token_kind == '+'
               ? value
               : make_operation(parser, token_kind == '-' ? OP_NEGATE : OP_NOT, value->type, value, NULL, position);
}

Expression *make_size(Parser *parser, const Type *type, Position position) {
    if (type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION)
        warn_at(parser->front,
                is_wanted(parser, WARNING_POINTER_ARITHMETIC) ? WARNING_POINTER_ARITHMETIC : WARNING_PEDANTIC, position,
                "'%s' has no size in standard C", type_text(parser->front, type));
    else if (!is_complete(type))
        reject(parser->front, position, "'%s' is incomplete, so its size is not known", type_text(parser->front, type));
    if (has_variable_size(type))
        return value_of(parser, make_reference(parser, type->size_holder, position));
    return make_integer(parser, basic_type(TYPE_UNSIGNED_LONG), size_of(type), position);
}

static Expression *make_element(Parser *parser, Expression *pointer, Expression *index, bool subtracts,
                                Position position) {
    const Type *long_type = basic_type(TYPE_LONG);
    Expression *size = convert(parser, make_size(parser, pointer->type->target, position), long_type);
    index = convert(parser, index, long_type);
    if (!is_constant(size))
        index = make_operation(parser, OP_MULTIPLY, long_type, index, size, position);
    int64_t scale = (is_constant(size) ? (int64_t)size->number.integer : 1) * (subtracts ? -1 : 1);
    if (is_constant(pointer) && is_constant(index))
        return make_integer(parser, pointer->type, pointer->number.integer + index->number.integer * scale, position);
    Expression *element = new_expression(parser, EXPRESSION_ELEMENT, pointer->type, position, pointer, index);
    element->scale = scale;
    return element;
}

// The division is exact, so a shift and a multiplication by the odd part's inverse modulo 2^64 do it.
static Expression *make_difference(Parser *parser, Expression *left, Expression *right, Position position) {
    const Type *signed_type = basic_type(TYPE_LONG), *unsigned_type = basic_type(TYPE_UNSIGNED_LONG);
    Expression *size = make_size(parser, left->type->target, position);
    Expression *result = make_operation(parser, OP_SUBTRACT, signed_type, convert(parser, left, signed_type),
                                        convert(parser, right, signed_type), position);
    if (!is_constant(size))
        return make_operation(parser, OP_DIVIDE, signed_type, result, convert(parser, size, signed_type), position);
    if (!size->number.integer)
        reject(parser->front, position, "pointers to an empty type cannot be subtracted");
    int shift = __builtin_ctzll((uint64_t)size->number.integer);
    uint64_t odd = (uint64_t)size->number.integer >> shift, inverse = odd;
    for (int i = 0; i < 5; i++) // Newton's method doubles the correct bits each time
        inverse *= 2 - odd * inverse;
    if (shift)
        result = make_operation(parser, OP_SHIFT_RIGHT, signed_type, result,
                                make_integer(parser, int_type(), shift, position), position);
    if (odd == 1)
        return result;
    result = make_operation(parser, OP_MULTIPLY, unsigned_type, convert(parser, result, unsigned_type),
                            make_integer(parser, unsigned_type, inverse, position), position);
    return convert(parser, result, signed_type);
}

static bool point_to_compatible(const Expression *left, const Expression *right) {
    return is_pointer(left->type) && is_pointer(right->type) &&
           are_compatible_unqualified(left->type->target, right->type->target);
}

static bool is_string_address(const Expression *pointer) {
    while (pointer->kind == EXPRESSION_CONVERT && is_pointer(pointer->left->type))
        pointer = pointer->left;
    return pointer->kind == EXPRESSION_ADDRESS && pointer->left->kind == EXPRESSION_STRING;
}

static Expression *compare_pointers(Parser *parser, Opcode opcode, Expression *left, Expression *right,
                                    Position position) {
    Front *front = parser->front;
    const Type *type = is_pointer(left->type) ? left->type : right->type;
    bool is_equality = opcode == OP_EQUAL || opcode == OP_NOT_EQUAL,
         has_null = is_null_pointer(left) || is_null_pointer(right);
    if (is_equality && has_null && (is_string_address(left) || is_string_address(right)))
        return make_integer(parser, int_type(), opcode == OP_NOT_EQUAL, position);
    if (!is_pointer(left->type) || !is_pointer(right->type)) {
        if (!has_null || !is_equality)
            warn_at(front, has_null ? WARNING_PEDANTIC : WARNING_INT_CONVERSION, position,
                    "comparison between a pointer and an integer");
    } else if (!point_to_compatible(left, right) &&
               !(is_equality && (left->type->target->kind == TYPE_VOID || right->type->target->kind == TYPE_VOID))) {
        warn_at(front, WARNING_INCOMPATIBLE_POINTER, position,
                "comparison of the incompatible pointer types '%s' and '%s'", type_text(front, left->type),
                type_text(front, right->type));
    }
    return make_operation(parser, opcode, int_type(), convert(parser, left, type), convert(parser, right, type),
                          position);
}

static bool is_true(const Expression *constant) {
    return !ir_number_is_zero(constant->type->machine, constant->number);
}

static Expression *make_logical(Parser *parser, bool is_and, Expression *left, Expression *right, Position position) {
    left = make_condition(parser, left);
    right = make_condition(parser, right);
    if (is_constant(left) && (is_true(left) != is_and || is_constant(right)))
        return make_integer(parser, int_type(), is_true(is_true(left) != is_and ? left : right), position);
    return new_expression(parser, is_and ? EXPRESSION_AND : EXPRESSION_OR, int_type(), position, left, right);
}

static Expression *make_arithmetic(Parser *parser, Opcode opcode, Expression *left, Expression *right,
                                   Position position) {
    check_arithmetic(parser, opcode, left, right, position);
    if (opcode == OP_SHIFT_LEFT || opcode == OP_SHIFT_RIGHT) {
        bool is_overlong = is_constant(right) && (Uint128)right->number.integer >= 8 * size_of(left->type);
        if (is_overlong && is_constant(left) && right->number.integer > 0) { // undefined; GCC shifts everything out
            bool fills = opcode == OP_SHIFT_RIGHT && ir_is_signed(left->type->machine) && left->number.integer < 0;
            return make_integer(parser, left->type, -(Int128)fills, position);
        }
        return make_operation(parser, opcode, left->type, left, right, position);
    }
    const Type *type = common_type(left->type, right->type);
    if (OPCODES[opcode].flags & OPCODE_COMPARES) {
        check_comparison(parser, opcode, left, right, position);
    } else {
        check_implicit_conversion(parser, left, type);
        check_implicit_conversion(parser, right, type);
    }
    bool compares = OPCODES[opcode].flags & OPCODE_COMPARES, is_half = type->kind == TYPE_FLOAT16;
    type = is_half ? basic_type(TYPE_FLOAT) : type;
    Expression *result = make_operation(parser, opcode, compares ? int_type() : type, convert(parser, left, type),
                                        convert(parser, right, type), position);
    return is_half && !compares ? make_unrounded(parser, result) : result;
}

Expression *make_binary(Parser *parser, int token_kind, Expression *left, Expression *right, Position position) {
    if (token_kind == TOKEN_AND || token_kind == TOKEN_OR)
        return make_logical(parser, token_kind == TOKEN_AND, left, right, position);
    Opcode opcode = binary_opcode(token_kind);
    left = promote(parser, left);
    right = promote(parser, right);
    const Type *first = left->type, *second = right->type;
    bool compares = OPCODES[opcode].flags & OPCODE_COMPARES, takes_floats = compares || opcode <= OP_DIVIDE;
    Expression *extended =
        is_vector(first) || is_vector(second)     ? make_vector_operation(parser, opcode, left, right, position)
        : is_complex(first) || is_complex(second) ? make_complex_operation(parser, opcode, left, right, position)
                                                  : NULL;
    if (extended)
        return extended;
    if (takes_floats ? is_arithmetic(first) && is_arithmetic(second) : is_integer(first) && is_integer(second))
        return make_arithmetic(parser, opcode, left, right, position);
    if ((opcode == OP_ADD || opcode == OP_SUBTRACT) && is_pointer(first) && is_integer(second))
        return make_element(parser, left, right, opcode == OP_SUBTRACT, position);
    if (opcode == OP_ADD && is_integer(first) && is_pointer(second))
        return make_element(parser, right, left, false, position);
    if (opcode == OP_SUBTRACT && point_to_compatible(left, right))
        return make_difference(parser, left, right, position);
    if (compares && is_scalar(first) && is_scalar(second) && !is_floating(first) && !is_floating(second))
        return compare_pointers(parser, opcode, left, right, position);
    reject(parser->front, position, "'%s' cannot be applied to '%s' and '%s'",
           token_kind_spelling(parser->front, token_kind), type_text(parser->front, first),
           type_text(parser->front, second));
}

static const Type *conditional_type(Parser *parser, const Expression *left, const Expression *right,
                                    Position position) {
    Front *front = parser->front;
    const Type *first = left->type, *second = right->type;
    if (is_arithmetic(first) && is_arithmetic(second))
        return common_type(first, second);
    if (is_number(first) && is_number(second))
        return common_complex_type(parser, first, second);
    if (first->kind == TYPE_VOID || second->kind == TYPE_VOID) {
        if (first->kind != second->kind)
            warn_at(front, WARNING_PEDANTIC, position, "only one side of this '?:' is void");
        return basic_type(TYPE_VOID);
    }
    if (is_pointer(first) && is_null_pointer(right))
        return first;
    if (is_pointer(second) && is_null_pointer(left))
        return second;
    if (is_pointer(first) && is_pointer(second)) {
        const Type *target = basic_type(TYPE_VOID);
        if (point_to_compatible(left, right))
            target = composite_type(front, first->target, second->target);
        else if (first->target->kind != TYPE_VOID && second->target->kind != TYPE_VOID)
            warn_at(front, WARNING_INCOMPATIBLE_POINTER, position,
                    "'?:' has the incompatible pointer types '%s' and '%s'", type_text(front, first),
                    type_text(front, second));
        return pointer_to(front,
                          qualified(front, target, qualifiers_of(first->target) | qualifiers_of(second->target)));
    }
    if ((is_pointer(first) && is_integer(second)) || (is_integer(first) && is_pointer(second)))
        warn_at(front, WARNING_INT_CONVERSION, position, "'?:' has a pointer on one side and an integer on the other");
    else if (!are_compatible(first, second) && !(is_vector(first) && first->machine == second->machine))
        reject(front, position, "'?:' has the incompatible types '%s' and '%s'", type_text(front, first),
               type_text(front, second));
    return is_pointer(second) ? second : first;
}

Expression *make_conditional(Parser *parser, Expression *condition, Expression *if_true, Expression *if_false,
                             Position position) {
    condition = make_condition(parser, condition);
    if_true = discard(parser, if_true);
    if_false = discard(parser, if_false);
    const Type *type = conditional_type(parser, if_true, if_false, position);
    if (!is_constant(condition)) {
        check_implicit_conversion(parser, if_true, type);
        check_implicit_conversion(parser, if_false, type);
    }
    if_true = convert(parser, if_true, type);
    if_false = convert(parser, if_false, type);
    if (is_constant(condition) && is_constant(is_true(condition) ? if_true : if_false))
        return is_true(condition) ? if_true : if_false;
    Expression *conditional = new_expression(parser, EXPRESSION_CONDITIONAL, type, position, if_true, if_false);
    conditional->third = condition;
    conditional->depth = MAXIMUM(conditional->depth, condition->depth + 1);
    return conditional;
}

Expression *make_comma(Parser *parser, Expression *first, Expression *second) {
    if (!first)
        return second;
    second = discard(parser, second);
    return new_expression(parser, EXPRESSION_COMMA, second->type, second->position, discard(parser, first), second);
}

Expression *make_bound(Parser *parser, Expression *value) {
    value = rounded(parser, value_of(parser, value));
    return is_constant(value) ? value
                              : new_expression(parser, EXPRESSION_BOUND, value->type, value->position, value, NULL);
}

Expression *make_let(Parser *parser, Expression *bound, Expression *body) {
    return is_constant(bound) ? body : new_expression(parser, EXPRESSION_LET, body->type, body->position, bound, body);
}
