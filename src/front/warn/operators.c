// Warnings about operators and their operands: precedence, signs, constants out of range, and sizeof.
#include "warn.h"

#include <string.h>

enum { DEEPEST_PROOF = 32 };

static bool is_equality(int kind) { return kind == TOKEN_EQUAL || kind == TOKEN_NOT_EQUAL; }
static bool is_ordering(int kind) {
    return kind == '<' || kind == '>' || kind == TOKEN_LESS_EQUAL || kind == TOKEN_GREATER_EQUAL;
}

static bool is_easily_misread(int outer, const Expression *operand) {
    int inner = operand->has_parentheses ? 0 : operand->written;
    bool adds = inner == '+' || inner == '-', compares = is_equality(inner) || is_ordering(inner);
    switch (outer) {
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT:
        return adds;
    case TOKEN_OR:
        return inner == TOKEN_AND;
    case '|':
        return adds || compares || inner == '&' || inner == '^';
    case '^':
        return adds || compares || inner == '&';
    case '&':
        return adds || compares;
    default:
        return (is_equality(outer) && compares) || (is_ordering(outer) && is_ordering(inner));
    }
}

static const Expression *measured_by(const Expression *size) {
    return size->written == KEYWORD_SIZEOF && is_constant(size) ? size->third : NULL;
}

void check_binary(Parser *parser, const Token *symbol, const Expression *left, const Expression *right) {
    Front *front = parser->front;
    const Expression *misread = is_easily_misread(symbol->kind, left)    ? left
                                : is_easily_misread(symbol->kind, right) ? right
                                                                         : NULL;
    if (misread)
        warn_at(front, WARNING_PARENTHESES, symbol->position, "'%s' binds tighter than '%s'; add parentheses",
                token_kind_spelling(front, misread->written), token_kind_spelling(front, symbol->kind));
    if (symbol->kind == '&' && left->written == '!' && !left->has_parentheses && is_constant(right) &&
        is_integer(right->type) && right->number.integer > 1)
        warn_at(front, WARNING_PARENTHESES, symbol->position,
                "'!' applies to the left side of this '&' alone; add parentheses");
    const Expression *whole = measured_by(left), *part = measured_by(right);
    if (symbol->kind == '/' && whole && part && is_pointer(whole->type) && !left->has_parentheses &&
        !right->has_parentheses && !is_pointer(part->type) &&
        are_compatible_unqualified(whole->type->target, part->type) && may_run(parser) &&
        !(whole->kind == EXPRESSION_ENTITY && whole->entity->was_array))
        warn_at(front, WARNING_SIZEOF_POINTER_DIVISION, symbol->position,
                "this divides the size of a pointer, not of an array");
}

static bool may_be_negative(const Expression *value, int depth) {
    if (!is_integer(value->type) || !ir_is_signed(value->type->machine) || depth++ > DEEPEST_PROOF)
        return false;
    switch (value->kind) {
    case EXPRESSION_CONSTANT:
        return value->number.integer < 0;
    case EXPRESSION_ENTITY:
        return !value->entity->constant || may_be_negative(value->entity->constant, depth);
    case EXPRESSION_CONVERT:
        return (size_of(value->left->type) >= size_of(value->type) && !is_bit_field(value->left) &&
                !value->left->is_lvalue && value->left->type->machine != value->type->machine) ||
               may_be_negative(value->left, depth);
    case EXPRESSION_OPERATION:
        if ((OPCODES[value->opcode].flags & OPCODE_COMPARES) || is_constant_if_optimized(value))
            return false;
        if (value->opcode == OP_AND)
            return may_be_negative(value->left, depth) && may_be_negative(value->right, depth);
        if (value->opcode == OP_SHIFT_RIGHT || value->opcode == OP_REMAINDER)
            return may_be_negative(value->left, depth);
        return !value->right || value->opcode == OP_SUBTRACT || value->opcode == OP_SHIFT_LEFT ||
               may_be_negative(value->left, depth) || may_be_negative(value->right, depth);
    case EXPRESSION_CONDITIONAL:
        return may_be_negative(value->left, depth) || may_be_negative(value->right, depth);
    case EXPRESSION_COMMA:
    case EXPRESSION_ASSIGN:
    case EXPRESSION_LET:
        return may_be_negative(value->right, depth);
    case EXPRESSION_CALL: {
        const Expression *callee = value->left->kind == EXPRESSION_ADDRESS ? value->left->left : value->left;
        return callee->kind != EXPRESSION_ENTITY ||
               !is_among(callee->entity->name->text, "abs labs llabs imaxabs ffs ffsl ffsll");
    }
    default:
        return value->kind == EXPRESSION_MEMBER || value->kind == EXPRESSION_DEREFERENCE ||
               value->kind == EXPRESSION_MODIFY;
    }
}

static const Type *operand_type(const Expression *operand) {
    return is_bit_field(operand) && operand->member->bit_width < 8 * sizeof(int) ? basic_type(TYPE_INT) : operand->type;
}

// The operand that the usual conversions may turn from a negative number into a large one, or NULL.
static const Expression *losing_sign(const Expression *left, const Expression *right) {
    if (!is_integer(left->type) || !is_integer(right->type) ||
        ir_is_signed(common_type(operand_type(left), operand_type(right))->machine))
        return NULL;
    return may_be_negative(left, 0) ? left : may_be_negative(right, 0) ? right : NULL;
}

static bool fits(Int128 value, uint64_t size, bool is_signed) {
    return value == ir_wrap(integer_type(size, is_signed)->machine, value);
}

static void check_signs(Parser *parser, Opcode opcode, const Expression *left, const Expression *right,
                        Position position) {
    const Expression *lost = is_wanted(parser, WARNING_SIGN_COMPARE) ? losing_sign(left, right) : NULL;
    const Expression *other = lost == left ? right : left, *source = unconverted(other);
    source = source->kind == EXPRESSION_ENTITY && source->entity->constant ? source->entity->constant : source;
    // A small unsigned number cannot equal a converted negative one.
    bool is_small =
        is_integer(source->type) &&
        (is_constant(source) ? fits(source->number.integer, size_of(other->type), true)
                             : size_of(source->type) < size_of(other->type) && !ir_is_signed(source->type->machine));
    if (lost && !(is_small && (opcode == OP_EQUAL || opcode == OP_NOT_EQUAL)))
        warn_at(parser->front, WARNING_SIGN_COMPARE, position, "comparison of '%s' with '%s', which differ in sign",
                type_text(parser->front, left->type), type_text(parser->front, right->type));
}

static void check_shift(Parser *parser, Opcode opcode, const Expression *left, const Expression *right,
                        Position position) {
    Front *front = parser->front;
    uint64_t size = size_of(left->type);
    bool is_checked = opcode == OP_SHIFT_LEFT && is_constant(left) && ir_is_signed(left->type->machine) && size <= 8 &&
                      !front->options->wraps && front->options->standard >= 1999;
    if (is_checked && left->number.integer < 0)
        warn_at(front, WARNING_SHIFT_NEGATIVE_VALUE, position, "left shift of a negative value");
    if (!is_constant(right))
        return;
    if (right->number.integer < 0)
        warn_at(front, WARNING_SHIFT_COUNT_NEGATIVE, position, "shift by a negative count");
    else if (right->number.integer >= 8 * size)
        warn_at(front, WARNING_SHIFT_COUNT_OVERFLOW, position, "shift by the width of '%s' or more",
                type_text(front, left->type));
    else if (is_checked &&
             !fits(left->number.integer * ((Int128)1 << right->number.integer), size, left->number.integer < 0))
        warn_at(front, WARNING_SHIFT_OVERFLOW, position, "the result of this shift does not fit in '%s'",
                type_text(front, left->type));
}

void check_arithmetic(Parser *parser, Opcode opcode, const Expression *left, const Expression *right,
                      Position position) {
    if (!may_run(parser) || !is_integer(right->type))
        return;
    if ((opcode == OP_DIVIDE || opcode == OP_REMAINDER) && is_integer(left->type) && is_constant(right) &&
        !right->number.integer)
        warn_at(parser->front, WARNING_DIVISION_BY_ZERO, position, "division by zero");
    if (opcode == OP_SHIFT_LEFT || opcode == OP_SHIFT_RIGHT)
        check_shift(parser, opcode, left, right, position);
    if (OPCODES[opcode].flags & OPCODE_COMPARES)
        check_signs(parser, opcode, left, right, position);
    if (!is_constant(left) || !is_constant(right) || !is_integer(left->type))
        return;
    const Type *type = common_type(left->type, right->type);
    Int128 a = left->number.integer, b = right->number.integer;
    if (ir_is_signed(type->machine) && size_of(type) <= 8 &&
        !fits(opcode == OP_ADD        ? a + b
              : opcode == OP_SUBTRACT ? a - b
              : opcode == OP_MULTIPLY ? a * b
                                      : 0,
              size_of(type), true))
        warn_at(parser->front, WARNING_OVERFLOW, position, "this constant expression overflows '%s'",
                type_text(parser->front, type));
}

void check_arms(Parser *parser, const Expression *if_true, const Expression *if_false) {
    const Expression *lost =
        is_wanted(parser, WARNING_SIGN_COMPARE) && may_run(parser) ? losing_sign(if_true, if_false) : NULL;
    if (lost)
        warn_at(parser->front, WARNING_SIGN_COMPARE, lost->position,
                "this side of '?:' is signed, but the other makes it unsigned");
}

// A constant may mean its bits in either sign, as in `char c = 0xFF`.
void check_narrowing(Parser *parser, const Expression *value, const Type *type) {
    if (is_constant(value) && is_integer(value->type) && is_integer(type) && type->kind != TYPE_BOOL &&
        may_run(parser) && size_of(type) < size_of(value->type) && !fits(value->number.integer, size_of(type), true) &&
        !fits(value->number.integer, size_of(type), false))
        warn_at(parser->front, WARNING_OVERFLOW, value->position, "this constant changes its value as it becomes '%s'",
                type_text(parser->front, type));
}

void check_index(Parser *parser, const Expression *base, const Expression *index, Position position) {
    const Expression *array = base->kind == EXPRESSION_ADDRESS ? base->left : NULL;
    if (!array || !is_constant(index) || !has_known_bounds(array) || !may_run(parser) || position.expansion ||
        !parser->function)
        return;
    bool may_be_the_end = parser->at.address_depth || array->type->target->kind == TYPE_ARRAY;
    if (index->number.integer < 0 ? !parser->at.address_depth
                                  : index->number.integer >= array->type->length + may_be_the_end)
        warn_at(parser->front, WARNING_ARRAY_BOUNDS, position, "the index %lld is outside the bounds of '%s'",
                (long long)index->number.integer, type_text(parser->front, array->type));
}

void check_sizeof(Parser *parser, const Expression *operand, Position position) {
    if (operand && operand->kind == EXPRESSION_ENTITY && operand->entity->was_array)
        warn_at(parser->front, WARNING_SIZEOF_ARRAY_ARGUMENT, position,
                "the parameter '%s' is a pointer, and this is the size of that", operand->entity->name->text);
}

static bool are_same_object(const Expression *left, const Expression *right) {
    left = unconverted(left);
    right = unconverted(right);
    if (left->kind != right->kind || left->kind == EXPRESSION_ENTITY)
        return left->kind == right->kind && left->entity == right->entity;
    return (left->kind == EXPRESSION_DEREFERENCE ||
            (left->kind == EXPRESSION_MEMBER && left->member == right->member)) &&
           are_same_object(left->left, right->left);
}

void check_size_argument(Parser *parser, const Entity *function, const Expressions *arguments) {
    const Expression *pointer = function && arguments->count == 3 ? measured_by(LAST(*arguments)) : NULL;
    if (pointer && is_pointer(pointer->type) &&
        is_among(function->name->text, "memset memcpy memmove memcmp strncpy strncat strncmp strncasecmp") &&
        (are_same_object(pointer, arguments->items[0]) || are_same_object(pointer, arguments->items[1])))
        warn_at(parser->front, WARNING_SIZEOF_POINTER_MEMORY, LAST(*arguments)->position,
                "this gives '%s' the size of the pointer, not of what it points to", function->name->text);
}
