// -Wconversion, -Wsign-conversion and -Wfloat-conversion, by GCC's rules. GCC folds an expression first, so whatever it
// might fold away is left alone.
#include "warn.h"

#include <float.h>
#include <math.h>

enum { DEEPEST_OPERAND = 16 };
#define NO_LOSS WARNING_COUNT

// The values that an arithmetic expression may have, or that an object can hold.
typedef struct Capacity {
    unsigned bits; // of a floating type, those of its significand
    bool is_signed, is_floating;
} Capacity;

static Capacity capacity_of(const Type *type) {
    if (is_floating(type))
        return (Capacity){size_of(type) == sizeof(float)    ? FLT_MANT_DIG
                          : size_of(type) == sizeof(double) ? DBL_MANT_DIG
                                                            : LDBL_MANT_DIG,
                          true, true};
    return (Capacity){type->kind == TYPE_BOOL ? 1
                      : type->precision       ? type->precision
                                              : 8 * (unsigned)size_of(type),
                      ir_is_signed(type->machine), false};
}

static Capacity capacity_of_value(const Expression *value) {
    value = value->kind == EXPRESSION_ASSIGN || value->kind == EXPRESSION_MODIFY ? value->left : value;
    return is_bit_field(value) ? (Capacity){value->member->bit_width, ir_is_signed(value->member->type->machine), false}
                               : capacity_of(value->type);
}

static bool holds(Capacity to, Int128 number) {
    return (to.is_signed || number >= 0) &&
           (to.bits >= 128 || (number < 0 ? ~number : number) >> (to.bits - to.is_signed) == 0);
}

static bool is_widening(const Expression *conversion, bool may_extend_sign) {
    if (!is_integer(conversion->type) || !is_integer(conversion->left->type))
        return false;
    Capacity from = capacity_of_value(conversion->left);
    return from.bits < capacity_of(conversion->type).bits && (may_extend_sign || !from.is_signed);
}

// Of a promotion to int and then a change of sign, GCC makes one conversion.
static bool is_second_step(const Expression *value) {
    const Expression *first = value->left;
    return value->kind == EXPRESSION_CONVERT && first->kind == EXPRESSION_CONVERT && is_integer(value->type) &&
           is_widening(first, true) && size_of(value->type) == size_of(first->type);
}

// Through whatever only hands a value on, and with `unwidens` through the conversions that widen an integer.
static const Expression *bare(const Expression *value, bool unwidens) {
    for (bool may_extend_sign = true;;) {
        bool is_conversion = value->kind == EXPRESSION_CONVERT;
        if (is_conversion && unwidens && is_widening(value, may_extend_sign)) {
            value = value->left;
            may_extend_sign = ir_is_signed(value->type->machine);
        } else if (value->kind == EXPRESSION_BOUND || (unwidens && is_second_step(value)) ||
                   (is_conversion && (value->left->type->kind == value->type->kind || is_bit_field(value->left)))) {
            value = value->left;
        } else if (value->kind == EXPRESSION_COMMA || value->kind == EXPRESSION_LET) {
            value = value->right;
        } else {
            return value;
        }
    }
}

static Warning loss_between(Capacity from, Capacity to) {
    if (from.is_floating)
        return !to.is_floating || to.bits < from.bits ? WARNING_FLOAT_CONVERSION : NO_LOSS;
    if (to.is_floating)
        return from.bits - from.is_signed > to.bits ? WARNING_CONVERSION : NO_LOSS;
    if (to.bits < from.bits)
        return WARNING_CONVERSION;
    return from.is_signed != to.is_signed && (from.is_signed || to.bits == from.bits) ? WARNING_SIGN_CONVERSION
                                                                                      : NO_LOSS;
}

static Warning loss_of_constant(const Expression *constant, Capacity to) {
    Capacity from = capacity_of(constant->type);
    if (from.bits > 64 || constant->type->record)
        return NO_LOSS;
    long double real = from.is_floating ? constant->number.real : (long double)constant->number.integer;
    if (to.is_floating) {
        long double kept = to.bits == FLT_MANT_DIG && fabsl(real) <= FLT_MAX   ? (float)real
                           : to.bits == DBL_MANT_DIG && fabsl(real) <= DBL_MAX ? (double)real
                                                                               : real;
        return kept != real && !isnan(real) ? WARNING_FLOAT_CONVERSION : NO_LOSS;
    }
    if (from.is_floating)
        return isfinite(real) && real != truncl(real) ? WARNING_FLOAT_CONVERSION : NO_LOSS;
    if (holds(to, constant->number.integer))
        return NO_LOSS;
    return (to.is_signed ? !from.is_signed : constant->number.integer < 0) ? WARNING_SIGN_CONVERSION
                                                                           : WARNING_CONVERSION;
}

static bool is_truth_value(const Expression *value) {
    return value->kind == EXPRESSION_AND || value->kind == EXPRESSION_OR ||
           (value->kind == EXPRESSION_OPERATION && (OPCODES[value->opcode].flags & OPCODE_COMPARES));
}

static bool is_bitwise(const Expression *value) {
    return value->kind == EXPRESSION_OPERATION && value->opcode >= OP_AND && value->opcode <= OP_XOR;
}

bool is_constant_if_optimized(const Expression *value) {
    if (value->kind == EXPRESSION_ENTITY)
        return value->entity->constant;
    bool is_computed =
        (value->kind == EXPRESSION_CONVERT || value->kind == EXPRESSION_OPERATION) && value->depth < DEEPEST_OPERAND;
    return is_constant(value) || (is_computed && is_constant_if_optimized(value->left) &&
                                  (!value->right || is_constant_if_optimized(value->right)));
}

static bool has_constant_operand(const Expression *value, Opcode first, Opcode last) {
    return value->kind == EXPRESSION_OPERATION && value->opcode >= first && value->opcode <= last &&
           (is_constant(value->left) || is_constant(value->right));
}

// As in (x & 0xF0) >> 4, (char)(x & 15), x + 1 - 1, and an unsigned x % 2, which is a mask.
static bool has_constants_to_combine(const Expression *value) {
    if (value->kind == EXPRESSION_CONVERT || has_constant_operand(value, OP_SHIFT_LEFT, OP_SHIFT_RIGHT))
        return has_constant_operand(bare(value->left, false), OP_AND, OP_AND);
    if (has_constant_operand(value, OP_REMAINDER, OP_REMAINDER) && is_constant(value->right))
        return !ir_is_signed(value->type->machine) &&
               !(value->right->number.integer & (value->right->number.integer - 1));
    const Expression *inner = has_constant_operand(value, OP_ADD, OP_SUBTRACT) ? bare(value->left, false) : NULL;
    return inner && has_constant_operand(inner, OP_ADD, OP_SUBTRACT);
}

// GCC divides and shifts in the type that the operand was widened from.
static bool is_done_narrower(const Expression *value) {
    bool shrinks = value->opcode == OP_DIVIDE || value->opcode == OP_REMAINDER || value->opcode == OP_SHIFT_RIGHT;
    return value->kind == EXPRESSION_OPERATION && shrinks && is_integer(value->type) &&
           capacity_of_value(bare(value->left, true)).bits < capacity_of(value->type).bits;
}

static bool tests_sign_of_unsigned(const Expression *test) {
    test = unconverted(test);
    return has_constant_operand(test, OP_LESS, OP_GREATER_EQUAL) && is_constant(test->right) &&
           !test->right->number.integer && (test->opcode == OP_LESS || test->opcode == OP_GREATER_EQUAL) &&
           is_integer(test->left->type) && !ir_is_signed(bare(test->left, true)->type->machine);
}

// GCC also knows its builtins, and folds the library's functions on constants.
static bool may_be_folded(const Expression *value) {
    if (is_constant_if_optimized(value) || has_constants_to_combine(value) || is_done_narrower(value))
        return true;
    if (value->kind == EXPRESSION_CONVERT) // a cast goes into the arms
        return bare(value->left, false)->kind == EXPRESSION_CONDITIONAL;
    if (value->kind == EXPRESSION_CONDITIONAL)
        return is_constant_if_optimized(value->third) || tests_sign_of_unsigned(value->third);
    if (value->kind != EXPRESSION_CALL)
        return value->kind == EXPRESSION_PRIMITIVE || value->kind == EXPRESSION_EXPECT;
    const Expression *callee = value->left->kind == EXPRESSION_ADDRESS ? value->left->left : value->left;
    const char *name = callee->kind == EXPRESSION_ENTITY ? callee->entity->name->text : "";
    if (starts_with(name, "__"))
        return true;
    for (size_t i = 0; find_library_function(name) && i < value->arguments->count; i++) {
        const Expression *argument = unconverted(value->arguments->items[i]);
        if (!is_constant(argument) && argument->kind != EXPRESSION_ADDRESS)
            return false;
    }
    return find_library_function(name);
}

// Whether this operand of `&` leaves nothing that does not fit.
static bool is_fitting_mask(const Expression *operand, Capacity to) {
    const Expression *mask = bare(operand, true);
    Capacity own = capacity_of_value(mask);
    if (!is_constant(mask))
        return is_constant_if_optimized(mask) ||
               (!own.is_signed && own.bits <= to.bits && own.bits < capacity_of(operand->type).bits);
    return mask->number.integer >= 0 &&
           holds((Capacity){to.bits, to.is_signed || own.is_signed, false}, mask->number.integer);
}

// By the type of the expression, and no further look at its operands.
static Warning loss_by_type(const Expression *value, Capacity to) {
    value = bare(value, true);
    if (is_constant(value))
        return loss_of_constant(value, to);
    if (!is_arithmetic(value->type) || value->type->record || value->type->kind == TYPE_BOOL || is_truth_value(value) ||
        may_be_folded(value))
        return NO_LOSS;
    if (value->kind == EXPRESSION_CONVERT && (value->left->type->record || is_truth_value(bare(value->left, false))))
        return NO_LOSS;
    if (is_bitwise(value) && value->opcode == OP_AND && !to.is_floating &&
        (is_fitting_mask(value->left, to) || is_fitting_mask(value->right, to)))
        return NO_LOSS;
    bool is_made_of_operands = (is_bitwise(value) && !to.is_floating) || value->kind == EXPRESSION_CONDITIONAL;
    if (is_made_of_operands && loss_by_type(value->left, to) == NO_LOSS && loss_by_type(value->right, to) == NO_LOSS)
        return NO_LOSS;
    return loss_between(capacity_of_value(value), to);
}

// An operation is blamed only if one of its operands is.
static Warning loss_of(const Expression *value, Capacity to, int depth) {
    value = bare(value, false);
    Warning whole = depth && value->depth < 8 * DEEPEST_OPERAND ? loss_by_type(value, to) : NO_LOSS;
    if (whole == NO_LOSS || (value->kind != EXPRESSION_CONDITIONAL && value->kind != EXPRESSION_OPERATION))
        return whole;
    if (value->kind == EXPRESSION_CONDITIONAL || is_bitwise(value)) {
        Warning first = loss_of(value->left, to, depth - 1);
        return first != NO_LOSS ? first : loss_of(value->right, to, depth - 1);
    }
    if (value->opcode < OP_ADD || value->opcode > OP_NOT)
        return NO_LOSS;
    const Expression *right = value->opcode <= OP_REMAINDER ? bare(value->right, false) : NULL;
    bool adds_negative =
        right && value->opcode == OP_ADD && is_constant(right) && is_integer(right->type) && right->number.integer < 0;
    return loss_by_type(value->left, to) != NO_LOSS || (right && !adds_negative && loss_by_type(right, to) != NO_LOSS)
               ? whole
               : NO_LOSS;
}

static void check_fit(Parser *parser, const Expression *value, const Type *type, Capacity to) {
    bool is_asked = is_wanted(parser, WARNING_CONVERSION) || is_wanted(parser, WARNING_SIGN_CONVERSION) ||
                    is_wanted(parser, WARNING_FLOAT_CONVERSION);
    if (!is_asked || !may_run(parser) || !is_arithmetic(value->type) || !is_arithmetic(type) ||
        type->kind == TYPE_BOOL || type->record)
        return;
    bool overflows = is_constant(value) && is_integer(value->type) && !to.is_floating && // which -Woverflow reports
                     !holds((Capacity){to.bits, value->number.integer < 0, false}, value->number.integer);
    Warning loss = overflows ? NO_LOSS : loss_of(value, to, DEEPEST_OPERAND);
    if (loss != NO_LOSS)
        warn_at(parser->front, loss, value->position, "converting '%s' to %s'%s' may change its %s",
                type_text(parser->front, bare(value, true)->type),
                to.bits < capacity_of(type).bits ? "a bit-field of " : "", type_text(parser->front, type),
                loss == WARNING_SIGN_CONVERSION ? "sign" : "value");
}

void check_implicit_conversion(Parser *parser, const Expression *value, const Type *type) {
    if (is_arithmetic(type) && value->type->machine != type->machine)
        check_fit(parser, value, type, capacity_of(type));
}

void check_bit_field_store(Parser *parser, const Expression *value, const Member *member) {
    if (is_integer(member->type))
        check_fit(parser, value, member->type,
                  (Capacity){member->bit_width, ir_is_signed(member->type->machine), false});
}
