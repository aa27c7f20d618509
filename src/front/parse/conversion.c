// The leaves of expressions, and conversions: of lvalues, by promotion, as if by assignment, and by cast.
// Constants are folded as the tree is built, so a constant expression is a single node.
#include "front/warn/warn.h"

#include <math.h>

Expression *new_expression(Parser *parser, ExpressionKind kind, const Type *type, Position position, Expression *left,
                           Expression *right) {
    Expression *expression = NEW(parser->arena, Expression);
    *expression = (Expression){kind, .type = type, .position = position, .left = left, .right = right};
    expression->depth = MAXIMUM(left ? left->depth : 0, right ? right->depth : 0) + 1;
    if (expression->depth > 2 * LONGEST_CHAIN) // a link and its conversion
        fatal_at(parser->front, position, "this expression chains more than %d operators", LONGEST_CHAIN);
    return expression;
}

static Int128 wrap_to(const Type *type, Int128 value) {
    if (!type->precision)
        return ir_wrap(type->machine, value);
    Uint128 shifted = (Uint128)value << (128 - type->precision);
    return ir_is_signed(type->machine) ? (Int128)shifted >> (128 - type->precision)
                                       : (Int128)(shifted >> (128 - type->precision));
}

Expression *make_integer(Parser *parser, const Type *type, Int128 value, Position position) {
    Expression *constant = new_expression(parser, EXPRESSION_CONSTANT, type, position, NULL, NULL);
    constant->number.integer = wrap_to(type, value);
    return constant;
}

Expression *make_constant(Parser *parser, const Type *type, Number number, Position position) {
    Expression *constant = new_expression(parser, EXPRESSION_CONSTANT, type, position, NULL, NULL);
    constant->number = number;
    return constant;
}

Expression *make_real(Parser *parser, const Type *type, long double value, Position position) {
    return make_constant(parser, type, (Number){.real = value}, position);
}

Expression *make_unrounded(Parser *parser, Expression *value) {
    Expression *half = convert(parser, value, basic_type(TYPE_FLOAT16));
    half->left = is_constant(half) ? value : half->left;
    half->is_unrounded = true;
    return half;
}

Expression *rounded(Parser *parser, Expression *value) {
    if (!value->is_unrounded)
        return value;
    Expression *copy = arena_copy(parser->arena, value, sizeof *value);
    copy->is_unrounded = false;
    return copy;
}

Expression *make_reference(Parser *parser, Entity *entity, Position position) {
    entity->is_used = true;
    entity->references++;
    check_deprecation(parser, entity, position);
    if (entity->attributes.is_unavailable)
        error_at(parser->front, position, "'%s' is unavailable", entity->name->text);
    if (entity->kind == ENTITY_ENUMERATOR)
        return make_integer(parser, entity->type, entity->constant->number.integer, position);
    Expression *reference = new_expression(parser, EXPRESSION_ENTITY, entity->type, position, NULL, NULL);
    reference->entity = entity;
    reference->is_lvalue = entity->kind == ENTITY_VARIABLE;
    return reference;
}

static bool is_void_pointer(const Type *type) { return is_pointer(type) && type->target->kind == TYPE_VOID; }

bool is_null_pointer(const Expression *expression) {
    const Type *type = expression->type;
    return is_constant(expression) && (is_integer(type) || (is_void_pointer(type) && !type->target->qualifiers)) &&
           !expression->number.integer;
}

// A bit-field's value is an int if that holds it. GCC gives a wider one a type of its own width.
static const Type *bit_field_type(Parser *parser, const Member *member) {
    const Type *declared = unqualified(parser->front, member->type);
    if (member->bit_width == 8 * size_of(declared) || declared->kind == TYPE_BOOL)
        return declared;
    if (member->bit_width <= 32)
        return integer_type(4, member->bit_width < 32 || ir_is_signed(declared->machine));
    Type *narrowed = copy_type(parser->front, integer_type(size_of(declared), ir_is_signed(declared->machine)));
    narrowed->precision = member->bit_width;
    return narrowed;
}

Expression *discard(Parser *parser, Expression *expression) {
    return expression->type->kind == TYPE_VOID ? expression : value_of(parser, expression);
}

Expression *value_of(Parser *parser, Expression *expression) {
    Front *front = parser->front;
    const Type *type = expression->type;
    Position position = expression->position;
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)
        return make_address(parser, expression, pointer_to(front, type->kind == TYPE_ARRAY ? type->target : type),
                            position);
    if (type->kind == TYPE_VOID)
        reject(front, position, "this expression is void, and has no value to use");
    if (!is_complete(type))
        reject(front, position, "'%s' is incomplete, so its value cannot be used", type_text(front, type));
    if (type->kind == TYPE_UNSUPPORTED && !parser->at.unevaluated_depth)
        reject(front, position, "values of the type '%s' are not supported", type_text(front, type));
    if (expression->kind == EXPRESSION_LITERAL && is_vector(type) && !expression->left) // so that its lanes show
        return LAST(expression->initializer->items).value;
    if (!expression->is_lvalue && !type->qualifiers && !is_bit_field(expression))
        return expression;
    type = is_bit_field(expression) ? bit_field_type(parser, expression->member) : unqualified(front, type);
    return new_expression(parser, EXPRESSION_CONVERT, type, position, expression, NULL);
}

static bool is_rounded(const Expression *constant, Number number) {
    long double result = number.real;
    if (is_floating(constant->type))
        return (result != constant->number.real || number.integer != constant->number.integer) && !isnan(result);
    // A long double holds any integer of 64 bits.
    bool is_signed = ir_is_signed(constant->type->machine);
    return size_of(constant->type) > 8 || result != (is_signed ? (long double)constant->number.integer
                                                               : (long double)(Uint128)constant->number.integer);
}

Expression *convert(Parser *parser, Expression *expression, const Type *type) {
    const Type *from = expression->type;
    Number number;
    if (from == type)
        return expression;
    if (expression->is_unrounded && is_arithmetic(type) && type->kind != TYPE_FLOAT16)
        return convert(parser, expression->left, type);
    if ((is_complex(from) || is_complex(type)) && type->kind != TYPE_VOID)
        return convert_complex(parser, expression, type);
    bool folds = is_constant(expression) && is_scalar(type) &&
                 ir_fold_convert(type->machine, from->machine, expression->number, &number);
    if (folds && is_floating(type) && is_rounded(expression, number) && may_change_rounding(parser))
        expression = value_of(parser, make_temporary(parser, expression)); // the IR's builder would fold a constant
    else if (folds)
        return is_floating(type) ? make_constant(parser, type, number, expression->position)
                                 : make_integer(parser, type, number.integer, expression->position);
    if (is_constant(expression) && is_integer(type)) {
        // The conversion is undefined. GCC saturates, and programs that rely on that are at least consistent.
        Int128 most = (Int128)(~(Uint128)0 >> (128 - 8 * size_of(type) + ir_is_signed(type->machine)));
        long double real = expression->number.real;
        warn_at(parser->front, WARNING_OTHER, expression->position, "this constant is outside the range of '%s'",
                type_text(parser->front, type));
        return make_integer(parser, type, isnan(real) ? 0 : real > 0 ? most : ~most, expression->position);
    }
    return new_expression(parser, EXPRESSION_CONVERT, type, expression->position, expression, NULL);
}

Expression *promote(Parser *parser, Expression *expression) {
    expression = value_of(parser, expression);
    return convert(parser, expression, promoted_type(expression->type));
}

static void check_pointer_targets(Parser *parser, const Expression *value, const Type *type, const char *doing) {
    Front *front = parser->front;
    const Type *to = type->target, *from = value->type->target;
    Warning warning = WARNING_INCOMPATIBLE_POINTER;
    if (to->kind == TYPE_VOID || from->kind == TYPE_VOID || are_compatible_unqualified(to, from)) {
        if (to->kind == TYPE_FUNCTION ||
            !(qualifiers_of(from) & ~qualifiers_of(to) & ~(unsigned)(QUALIFIER_RESTRICT | QUALIFIER_ATOMIC)))
            return;
        warning = WARNING_DISCARDED_QUALIFIERS;
    } else if (ir_is_integer(to->machine) && ir_is_integer(from->machine) && size_of(to) == size_of(from) &&
               (size_of(to) == 1 || (to->kind - TYPE_SIGNED_CHAR) / 2 == (from->kind - TYPE_SIGNED_CHAR) / 2)) {
        warning = WARNING_POINTER_SIGN;
    }
    if (front->warnings.is_on[warning])
        warn_at(front, warning, value->position, "%s converts '%s' to %s'%s'%s", doing, type_text(front, value->type),
                warning == WARNING_DISCARDED_QUALIFIERS ? "" : "the incompatible pointer type ", type_text(front, type),
                warning == WARNING_DISCARDED_QUALIFIERS ? ", discarding a qualifier" : "");
}

// GNU C converts a value to a union that has a member of its type, by a cast or for a transparent parameter.
static Expression *wrap_in_union(Parser *parser, Expression *value, const Type *type, bool is_transparent) {
    for (size_t i = 0; type->kind == TYPE_UNION && i < type->record->members.count; i++) {
        const Member *member = &type->record->members.items[i];
        const Type *own = member->type;
        bool takes_pointer =
            is_transparent && is_pointer(own) &&
            (is_null_pointer(value) ||
             (is_pointer(value->type) && (is_void_pointer(value->type) || is_void_pointer(own) ||
                                          are_compatible_unqualified(own->target, value->type->target))));
        if (!member->is_bit_field && (takes_pointer || are_compatible_unqualified(own, value->type)))
            return value_of(parser, make_literal(parser, type, single_initializer(parser, convert(parser, value, own)),
                                                 value->position));
    }
    return NULL;
}

Expression *convert_as_if_assigned(Parser *parser, Expression *expression, const Type *type, const char *doing) {
    Front *front = parser->front;
    Expression *value = value_of(parser, expression), *wrapped;
    const Type *from = value->type;
    type = unqualified(front, type);
    check_narrowing(parser, value, type);
    check_implicit_conversion(parser, value, type);
    if (is_pointer(type) && is_pointer(from)) {
        check_pointer_targets(parser, value, type, doing);
    } else if ((is_pointer(type) && is_integer(from)) || (is_integer(type) && is_pointer(from))) {
        if (!(is_pointer(type) ? is_null_pointer(value) : type->kind == TYPE_BOOL))
            warn_at(front, WARNING_INT_CONVERSION, value->position, "%s converts '%s' to '%s' without a cast", doing,
                    type_text(front, from), type_text(front, type));
    } else if (type->kind == TYPE_UNSUPPORTED && parser->at.unevaluated_depth) {
        return new_expression(parser, EXPRESSION_CONVERT, type, value->position, value, NULL);
    } else if (is_vector(type) && is_vector(from) && size_of(type) == size_of(from)) {
        return are_compatible(type, from) ? value : convert(parser, value, type); // as with -flax-vector-conversions
    } else if (!(is_number(type) && is_number(from)) && !are_compatible(type, from)) {
        if (is_record(type) && type->record->is_transparent && starts_with(doing, "argument") &&
            (wrapped = wrap_in_union(parser, value, type, true)))
            return wrapped;
        reject(front, value->position, "%s cannot convert '%s' to '%s'", doing, type_text(front, from),
               type_text(front, type));
    }
    return rounded(parser, convert(parser, value, type));
}

Expression *make_cast(Parser *parser, Expression *expression, const Type *type, Position position) {
    Front *front = parser->front;
    type = unqualified(front, type);
    if (type->kind == TYPE_VOID)
        return new_expression(parser, EXPRESSION_CONVERT, type, position, discard(parser, expression), NULL);
    Expression *value = value_of(parser, expression), *wrapped;
    const Type *from = value->type;
    if (from->kind == TYPE_UNSUPPORTED && is_number(type)) // it is never computed
        return convert(parser, make_integer(parser, basic_type(TYPE_INT), 0, position), type);
    bool mixes_float_and_pointer = (is_pointer(type) && is_floating(from)) || (is_floating(type) && is_pointer(from));
    bool keeps_bits = (is_vector(type) && (is_vector(from) || ir_is_integer(from->machine))) ||
                      (is_vector(from) && ir_is_integer(type->machine));
    if ((keeps_bits && size_of(type) == size_of(from)) || (is_number(type) && is_number(from)))
        return rounded(parser, convert(parser, value, type));
    if (is_complete(type) &&
        ((is_scalar(type) && is_scalar(from) && !mixes_float_and_pointer) || are_compatible(type, from)))
        return convert(parser, value, type);
    if (!(wrapped = wrap_in_union(parser, value, type, false)))
        reject(front, position, "cannot cast '%s' to '%s'", type_text(front, from), type_text(front, type));
    return wrapped;
}

Expression *make_condition(Parser *parser, Expression *expression) {
    expression = value_of(parser, expression);
    if (is_complex(expression->type))
        return convert(parser, expression, basic_type(TYPE_BOOL));
    if (!is_scalar(expression->type))
        reject(parser->front, expression->position, "a condition must be a number or a pointer, not '%s'",
               type_text(parser->front, expression->type));
    return expression;
}
