// Warnings about casts, about comparisons with a limit, and about null arguments.
#include "warn.h"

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
