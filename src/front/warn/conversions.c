// Warnings about what may change a value or is sure to be so: conversions, casts, and comparisons with a limit.
#include "warn.h"

enum { DEEPEST_OPERAND = 16 };

static bool is_signed(const Type *type) { return ir_is_signed(type->machine); }

// Through the conversions that keep the number: reading an lvalue, and widening.
static const Expression *unwidened(const Expression *value) {
    while (value->kind == EXPRESSION_CONVERT &&
           (value->left->type->kind == value->type->kind || is_bit_field(value->left) ||
            (is_integer(value->type) && is_integer(value->left->type) &&
             size_of(value->left->type) < size_of(value->type) &&
             (is_signed(value->type) || !is_signed(value->left->type))) ||
            (is_floating(value->type) && is_floating(value->left->type) &&
             size_of(value->left->type) < size_of(value->type))))
        value = value->left;
    return value;
}

// Whether it may be any value of its type, for all that GCC can tell.
static bool has_full_range(const Expression *value) {
    bool is_named = value->kind == EXPRESSION_ENTITY && !value->entity->constant;
    bool is_ordinary_call = value->kind == EXPRESSION_CALL && value->left->kind == EXPRESSION_ADDRESS &&
                            value->left->left->kind == EXPRESSION_ENTITY &&
                            !find_library_function(value->left->left->entity->name->text) &&
                            !starts_with(value->left->left->entity->name->text, "__");
    return is_arithmetic(value->type) && !value->type->record && value->type->kind != TYPE_BOOL &&
           !is_bit_field(value) &&
           (is_named || is_ordinary_call || value->kind == EXPRESSION_MEMBER || value->kind == EXPRESSION_DEREFERENCE);
}

static Warning loss_between(const Type *from, const Type *to) {
    if (is_floating(from))
        return is_integer(to) || size_of(to) < size_of(from) ? WARNING_FLOAT_CONVERSION : WARNING_COUNT;
    if (is_floating(to))
        return size_of(from) >= size_of(to) ? WARNING_CONVERSION : WARNING_COUNT;
    if (size_of(to) < size_of(from))
        return WARNING_CONVERSION;
    return is_signed(from) != is_signed(to) && (is_signed(from) || size_of(to) == size_of(from))
               ? WARNING_SIGN_CONVERSION
               : WARNING_COUNT;
}

// As in GCC, a sum or a product is blamed only if one of its operands is. WARNING_COUNT stands for no loss.
static Warning loss_of(const Expression *value, const Type *to, int depth) {
    value = unwidened(value);
    if (has_full_range(value))
        return loss_between(value->type, to);
    if (is_constant(value) && depth == DEEPEST_OPERAND && is_integer(value->type) && is_integer(to))
        return value->number.integer < 0 && !is_signed(to) && size_of(to) >= size_of(value->type)
                   ? WARNING_SIGN_CONVERSION
                   : WARNING_COUNT;
    bool is_sum = value->kind == EXPRESSION_OPERATION && value->opcode >= OP_ADD && value->opcode <= OP_MULTIPLY;
    if (!depth || !is_sum || loss_between(value->type, to) == WARNING_COUNT)
        return WARNING_COUNT;
    bool is_lost =
        loss_of(value->left, to, depth - 1) != WARNING_COUNT || loss_of(value->right, to, depth - 1) != WARNING_COUNT;
    return is_lost ? loss_between(value->type, to) : WARNING_COUNT;
}

void check_implicit_conversion(Parser *parser, const Expression *value, const Type *type) {
    bool is_asked = is_wanted(parser, WARNING_CONVERSION) || is_wanted(parser, WARNING_SIGN_CONVERSION) ||
                    is_wanted(parser, WARNING_FLOAT_CONVERSION);
    if (!is_asked || !may_run(parser) || !is_arithmetic(value->type) || !is_arithmetic(type) ||
        type->kind == TYPE_BOOL || type->record)
        return;
    Warning loss = loss_of(value, type, DEEPEST_OPERAND);
    if (loss != WARNING_COUNT)
        warn_at(parser->front, loss, value->position, "converting '%s' to '%s' may change its %s",
                type_text(parser->front, unwidened(value)->type), type_text(parser->front, type),
                loss == WARNING_SIGN_CONVERSION ? "sign" : "value");
}

void check_cast(Parser *parser, const Expression *operand, const Type *type, Position position) {
    const Type *from = operand->type;
    bool leads_somewhere = is_pointer(from) || from->kind == TYPE_ARRAY;
    if (is_pointer(type) && leads_somewhere && type->target->kind != TYPE_FUNCTION &&
        from->target->kind != TYPE_FUNCTION &&
        (qualifiers_of(from->target) & ~qualifiers_of(type->target) & (QUALIFIER_CONST | QUALIFIER_VOLATILE)))
        warn_at(parser->front, WARNING_CAST_QUAL, position, "this cast to '%s' discards a qualifier",
                type_text(parser->front, type));
    if (operand->kind == EXPRESSION_CALL && operand->written == '(' && is_scalar(type) && is_scalar(from) &&
        !type->record && !from->record &&
        (is_pointer(type) != is_pointer(from) || is_floating(type) != is_floating(from)))
        warn_at(parser->front, WARNING_BAD_FUNCTION_CAST, position, "this casts the result of a call from '%s' to '%s'",
                type_text(parser->front, from), type_text(parser->front, type));
}

// The range of a plain char differs between machines, and a macro may serve other types too.
static void check_limit(Parser *parser, Opcode opcode, const Expression *operand, const Expression *limit,
                        Position position) {
    const Expression *value = unwidened(operand);
    const Type *type = value->type, *common = common_type(operand->type, limit->type);
    if (!is_constant(limit) || !has_full_range(value) || !is_integer(type) || size_of(common) > 8 ||
        position.expansion || type->kind == TYPE_CHAR || (is_signed(type) && !is_signed(common)))
        return;
    Int128 number = ir_wrap(common->machine, limit->number.integer),
           most = ((Int128)1 << (8 * size_of(type) - is_signed(type))) - 1;
    Int128 least = is_signed(type) ? ~most : 0;
    Number at_least, at_most;
    bool is_inside = number >= least && number <= most, is_promoted = size_of(type) < size_of(common);
    if ((is_inside && (opcode == OP_EQUAL || opcode == OP_NOT_EQUAL)) || (!is_promoted && (is_signed(type) || number)))
        return;
    ir_fold(opcode, IR_I128, (Number){.integer = least}, (Number){.integer = number}, &at_least);
    ir_fold(opcode, IR_I128, (Number){.integer = most}, (Number){.integer = number}, &at_most);
    if (at_least.integer == at_most.integer)
        warn_at(parser->front, WARNING_TYPE_LIMITS, position, "this comparison is always %s, by the range of '%s'",
                at_least.integer ? "true" : "false", type_text(parser->front, type));
}

void check_comparison(Parser *parser, Opcode opcode, const Expression *left, const Expression *right,
                      Position position) {
    if ((is_floating(left->type) || is_floating(right->type)) && (opcode == OP_EQUAL || opcode == OP_NOT_EQUAL))
        warn_at(parser->front, WARNING_FLOAT_EQUAL, position, "this compares floating-point numbers for equality");
    if (!is_wanted(parser, WARNING_TYPE_LIMITS) || !may_run(parser) || !is_integer(left->type) ||
        !is_integer(right->type))
        return;
    check_limit(parser, opcode, left, right, position);
    check_limit(parser, ir_swap_comparison(opcode), right, left, position);
}

void check_null_arguments(Parser *parser, const Entity *function, const Expressions *arguments) {
    for (size_t i = 0; function && may_run(parser) && i < MINIMUM(arguments->count, function->type->parameters.count);
         i++) {
        const Expression *argument = arguments->items[i];
        if (i < 64 && (function->attributes.nonnull >> i & 1) && is_pointer(argument->type) && is_constant(argument) &&
            !argument->number.integer)
            warn_at(parser->front, WARNING_NONNULL, argument->position, "argument %zu of '%s' is null, and must not be",
                    i + 1, function->name->text);
    }
}
