// The builtins that ask what the compiler knows. Those that cannot be answered yet become calls, for opt/queries.c.
#include "front/parse/parser.h"

enum { DEEPEST_QUERY = 64 };

static bool has_no_effect(const Expression *value);

static bool is_const_call(const Expression *call) {
    const Expression *callee = call->left->kind == EXPRESSION_ADDRESS ? call->left->left : call->left;
    bool is_const = callee->kind == EXPRESSION_ENTITY && (callee->entity->attributes.symbol_flags & SYMBOL_CONST) &&
                    is_scalar(call->type);
    for (size_t i = 0; is_const && i < call->arguments->count; i++)
        is_const = has_no_effect(call->arguments->items[i]);
    return is_const;
}

// The operands of these builtins are not evaluated, so only one without effects can be kept for later.
static bool has_no_effect(const Expression *value) {
    if (!value)
        return true;
    if (value->depth > DEEPEST_QUERY || (value->type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC)))
        return false;
    switch (value->kind) {
    case EXPRESSION_CONSTANT:
    case EXPRESSION_STRING:
    case EXPRESSION_ENTITY:
        return true;
    case EXPRESSION_PRIMITIVE:
        return value->opcode == OP_CALL && is_among(value->template, QUERY_CONSTANT " " SIZE_QUERIES);
    case EXPRESSION_BOUND: // its value is looked at where it is bound
        return true;
    case EXPRESSION_LET:
        return has_no_effect(value->left->left) && has_no_effect(value->right);
    case EXPRESSION_CALL:
        return is_const_call(value);
    case EXPRESSION_EXPECT:
    case EXPRESSION_COMMA:
    case EXPRESSION_ADDRESS:
    case EXPRESSION_DEREFERENCE:
    case EXPRESSION_MEMBER:
    case EXPRESSION_CONVERT:
    case EXPRESSION_OPERATION:
    case EXPRESSION_ELEMENT:
    case EXPRESSION_AND:
    case EXPRESSION_OR:
    case EXPRESSION_CONDITIONAL:
        return has_no_effect(value->left) && has_no_effect(value->right) && has_no_effect(value->third);
    default:
        return false;
    }
}

static bool can_wait(const Parser *parser, const Expression *operand) {
    return parser->function && !parser->at.constant_depth && !parser->at.prototype_depth && is_scalar(operand->type) &&
           has_no_effect(operand);
}

static bool is_in_required_inline(const Parser *parser) {
    return parser->function && (parser->function->entity->attributes.symbol_flags & SYMBOL_ALWAYS_INLINE);
}

// The checks of a sanitizer or of -ftrapv would give the operand an effect.
static bool may_learn_more(const Parser *parser) {
    const FrontOptions *options = parser->front->options;
    return is_in_required_inline(parser) ||
           (options->optimizes && !(options->sanitizers & SANITIZE_UNDEFINED) && !options->traps_overflow);
}

BUILTIN(build_constant_test) {
    const Expression *value = arguments[0];
    bool is_known = is_constant(value) || (value->kind == EXPRESSION_ADDRESS && value->left->kind == EXPRESSION_STRING);
    if (!is_known && may_learn_more(parser) && can_wait(parser, value))
        return call_intrinsic(parser, builtin->name, basic_type(TYPE_INT), arguments, 1, position);
    return make_integer(parser, basic_type(TYPE_INT), is_known, position);
}

BUILTIN(build_object_size) {
    const Type *size_type = basic_type(TYPE_UNSIGNED_LONG);
    if (!is_constant(arguments[1]) || !is_integer(arguments[1]->type) || (Uint128)arguments[1]->number.integer > 3)
        reject(parser->front, position, "the last argument of '%s' must be a constant from 0 to 3", builtin->name);
    if (!is_pointer(arguments[0]->type) || !can_wait(parser, arguments[0]))
        return make_integer(parser, size_type, arguments[1]->number.integer & 2 ? 0 : -1, position); // "unknown"
    parser->unit->asks_sizes = true;
    Expression *operands[] = {arguments[0], convert(parser, arguments[1], basic_type(TYPE_INT))};
    Expression *answer = call_intrinsic(parser, builtin->name, size_type, operands, 2, position);
    if (arguments[1]->number.integer != 3)
        return answer;
    // A member may have less room than it declares, if its object has.
    parser->unit->asks_least_subobject = true;
    Expression *of_whole[] = {arguments[0], make_integer(parser, basic_type(TYPE_INT), 2, position)};
    Expression *member = make_bound(parser, answer),
               *whole = make_bound(parser, call_intrinsic(parser, builtin->name, size_type, of_whole, 2, position));
    Expression *least =
        make_conditional(parser, make_binary(parser, '<', member, whole, position), member, whole, position);
    return make_let(parser, member, make_let(parser, whole, least));
}

BUILTIN(build_argument_pack) {
    if (!is_in_required_inline(parser) || !parser->function->entity->type->is_variadic)
        reject(parser->front, position, "'%s' is supported only in a variadic function that is always_inline",
               builtin->name);
    return call_intrinsic(parser, builtin->name, basic_type(TYPE_INT), NULL, 0, position);
}

const Builtin QUERY_BUILTINS[] = {
    {QUERY_CONSTANT, build_constant_test, .count = 1},       {QUERY_OBJECT_SIZE, build_object_size, .count = 2},
    {QUERY_DYNAMIC_SIZE, build_object_size, .count = 2},     {QUERY_ARGUMENTS, build_argument_pack, .count = 0},
    {QUERY_ARGUMENT_COUNT, build_argument_pack, .count = 0}, {0}};
