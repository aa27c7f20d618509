// Lowers expressions to values, and conditions to branches.
#include "lower.h"

#define NO_EXPECTATION (-1.0)

Instruction *to_type(Lowering *lowering, const Type *type, Instruction *value) {
    if (type->machine != IR_VOID && type->machine != value->type && (is_vector(type) || ir_is_vector(value->type)))
        return ir_emit(&lowering->at, OP_BITCAST, type->machine, value, NULL);
    if (!is_scalar(type))
        return type->kind == TYPE_VOID ? NULL : value;
    value = ir_convert(&lowering->at, type->machine, value);
    return type->precision ? extend_low_bits(lowering, value, type->precision) : value;
}

// Conversions that cannot change whether a value is zero.
static Expression *skip_widening(Expression *value) {
    while (value->kind == EXPRESSION_CONVERT && !value->left->is_lvalue && is_integer(value->left->type) &&
           is_integer(value->type) && !value->type->precision &&
           (value->type->kind == TYPE_BOOL || size_of(value->type) >= size_of(value->left->type)))
        value = value->left;
    return value;
}

static bool is_zero(const Expression *value) {
    return value->kind == EXPRESSION_CONSTANT && is_integer(value->type) && !value->number.integer;
}

static bool compares(const Expression *value) {
    return value->kind == EXPRESSION_OPERATION && !is_vector(value->type) &&
           (OPCODES[value->opcode].flags & OPCODE_COMPARES);
}

static bool is_truth_value(Expression *value) {
    value = skip_widening(value);
    return value->kind == EXPRESSION_AND || value->kind == EXPRESSION_OR || compares(value) ||
           (value->kind == EXPRESSION_EXPECT && is_truth_value(value->left));
}

typedef struct Outcomes {
    Block *if_true, *if_false;
    double expectation; // the programmer's probability of true, or NO_EXPECTATION
    bool is_inverted;   // by the `!`s between here and the condition as the source writes it
} Outcomes;

static Instruction *lower_comparison(Lowering *lowering, Expression *comparison) {
    Instruction *left = lower_value(lowering, comparison->left), *right = lower_value(lowering, comparison->right);
    locate(lowering, comparison->position);
    return operate(lowering, comparison->opcode, left, right);
}

static void lower_test(Lowering *lowering, Expression *test, Outcomes outcomes) {
    note_span(lowering, test->span.end || !test->left ? test->span : test->left->span);
    Instruction *value = compares(test) ? lower_comparison(lowering, test) : lower_value(lowering, test);
    locate(lowering, test->position);
    value = ir_convert(&lowering->at, IR_BOOL, value);
    if (value->opcode == OP_CONSTANT) {
        ir_jump(&lowering->at, value->number.integer ? outcomes.if_true : outcomes.if_false);
        return;
    }
    Instruction *branch = ir_branch(&lowering->at, value, outcomes.if_true, outcomes.if_false);
    branch->exit.is_inverted = outcomes.is_inverted;
    describe_test(lowering, branch, test);
    if (outcomes.expectation >= 0) {
        branch->exit.evidence = EVIDENCE_PROGRAMMER;
        branch->exit.edges[0].probability = outcomes.expectation;
        branch->exit.edges[1].probability = 1 - outcomes.expectation;
    }
}

static void lower_branches(Lowering *lowering, Expression *test, Outcomes outcomes) {
    test = skip_widening(test);
    if (test->kind == EXPRESSION_AND || test->kind == EXPRESSION_OR) {
        bool is_and = test->kind == EXPRESSION_AND;
        Block *rest = ir_new_block(lowering->function);
        outcomes.is_inverted = false;
        Outcomes first = outcomes;
        *(is_and ? &first.if_true : &first.if_false) = rest;
        if ((first.expectation > 0.5) != is_and) // an unlikely `a && b` says nothing of `a`
            first.expectation = NO_EXPECTATION;
        lower_branches(lowering, test->left, first);
        lowering->at.block = rest;
        lower_branches(lowering, test->right, outcomes);
    } else if (test->kind == EXPRESSION_EXPECT) {
        outcomes.expectation = is_zero(test->right) ? 1 - test->probability : test->probability;
        lower_branches(lowering, test->left, outcomes);
    } else if (compares(test) && test->opcode <= OP_NOT_EQUAL && is_zero(test->right) &&
               (is_truth_value(test->left) || skip_widening(test->left)->kind == EXPRESSION_EXPECT)) {
        if (test->opcode == OP_EQUAL)
            outcomes =
                (Outcomes){outcomes.if_false, outcomes.if_true,
                           outcomes.expectation < 0 ? NO_EXPECTATION : 1 - outcomes.expectation, !outcomes.is_inverted};
        lower_branches(lowering, test->left, outcomes);
    } else if (test->kind == EXPRESSION_COMMA) {
        lower_value(lowering, test->left);
        lower_branches(lowering, test->right, outcomes);
    } else {
        lower_test(lowering, test, outcomes);
    }
}

void lower_condition(Lowering *lowering, Expression *condition, Block *if_true, Block *if_false) {
    lower_branches(lowering, condition, (Outcomes){if_true, if_false, NO_EXPECTATION, false});
}

// ?:, && and ||. Without `arms`, the value is the condition's truth.
static Instruction *lower_choice(Lowering *lowering, const Type *type, Expression *condition, Expression *const *arms) {
    Block *blocks[] = {ir_new_block(lowering->function), ir_new_block(lowering->function)},
          *join = ir_new_block(lowering->function);
    Place result = whole_place(lowering, type->kind == TYPE_VOID ? NULL : new_temporary(lowering, type), type);
    lower_condition(lowering, condition, blocks[0], blocks[1]);
    for (int side = 0; side < 2; side++) {
        lowering->at.block = blocks[side];
        if (arms && is_record(type))
            lower_into(lowering, result.address, arms[side]);
        else if (result.address)
            store_place(lowering, result,
                        arms ? lower_value(lowering, arms[side]) : integer(lowering, type->machine, !side));
        else
            lower_value(lowering, arms[side]);
        ir_jump(&lowering->at, join);
    }
    lowering->at.block = join;
    return result.address ? load_place(lowering, result) : NULL;
}

// Under -fwrapv, signed arithmetic is done unsigned, so that the IR means the same whatever it is linked with.
static Instruction *lower_operation(Lowering *lowering, Expression *operation) {
    Opcode opcode = operation->opcode;
    if (compares(operation))
        return ir_convert(&lowering->at, IR_I32, lower_comparison(lowering, operation));
    Instruction *left = lower_value(lowering, operation->left),
                *right = operation->right ? lower_value(lowering, operation->right) : NULL;
    locate(lowering, operation->position);
    IrType type = operation->type->machine;
    sanitize_operation(lowering, operation, left, right);
    if (is_vector(operation->type)) { // programs count on lanes to wrap
        IrType lane = operation->left->type->target->machine;
        Instruction *result = ir_emit(&lowering->at, OP_LANEWISE, type, left, right);
        result->lanes.operation = opcode;
        result->lanes.type = ir_is_signed(lane) && may_overflow(opcode) ? lane + 1 : lane;
        return result;
    }
    if (ir_is_signed(type) && may_overflow(opcode) &&
        (lowering->wraps || (lowering->sanitizers & SANITIZE_SIGNED_OVERFLOW))) {
        left = ir_convert(&lowering->at, ++type, left);
        right = right ? ir_convert(&lowering->at, type, right) : NULL;
    }
    return to_type(lowering, operation->type, ir_emit(&lowering->at, opcode, type, left, right));
}

static Instruction *lower_modification(Lowering *lowering, Expression *modification) {
    Place place = lower_place(lowering, modification->left);
    locate(lowering, modification->position);
    sanitize_access(lowering, place, false);
    if (is_atomic(place.type))
        return modify_atomically(lowering, place, modification);
    Instruction *old = modification->third->bound = to_type(lowering, modification->type, load_place(lowering, place));
    if (modification->is_postfix && is_complex(place.type))
        old =
            store_place(lowering, whole_place(lowering, new_temporary(lowering, place.type), modification->type), old);
    Instruction *stored = store_place(lowering, place, lower_value(lowering, modification->right));
    return modification->is_postfix ? old : to_type(lowering, modification->type, stored);
}

static Instruction *lower_primitive(Lowering *lowering, Expression *primitive) {
    uint32_t count = (uint32_t)primitive->arguments->count;
    Instruction **operands = NEW_ARRAY(&lowering->unit->front->arena, Instruction *, count);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = lower_value(lowering, primitive->arguments->items[i]);
    locate(lowering, primitive->position);
    if (primitive->opcode == OP_UNREACHABLE)
        sanitize_unreachable(lowering);
    if (primitive->opcode == OP_CALL)
        return ir_call(&lowering->at, ir_symbol(lowering->unit->module, primitive->template), primitive->type->machine,
                       operands, count);
    if (primitive->opcode == OP_EXTRACT)
        return ir_extract(&lowering->at, primitive->type->machine, operands[0], (uint32_t)operands[1]->number.integer);
    Instruction *result = ir_emit_many(&lowering->at, primitive->opcode, primitive->type->machine, operands, count);
    if (primitive->opcode == OP_SIMD || primitive->opcode == OP_SIMD_EFFECT || primitive->opcode == OP_ASM)
        result->text = primitive->template ? module_string(lowering->unit, primitive->template) : "";
    if (primitive->opcode == OP_UNREACHABLE)
        end_path(lowering);
    return result;
}

static Instruction *lower_object(Lowering *lowering, Expression *object) {
    Place place = lower_place(lowering, object);
    locate(lowering, object->position);
    if (object->type->kind == TYPE_VOID)
        return NULL;
    sanitize_access(lowering, place, false);
    return load_place(lowering, place);
}

// A struct's value is its address, so one that the block's end or a later operand could change is copied.
static Instruction *lower_statement_expression(Lowering *lowering, Expression *expression) {
    Instruction *copy = is_record(expression->type) ? new_temporary(lowering, expression->type) : NULL;
    open_block(lowering);
    lower_statements(lowering, expression->block->body);
    Instruction *value = expression->left ? lower_value(lowering, expression->left) : NULL;
    if (copy)
        value = store_place(lowering, whole_place(lowering, copy, expression->type), value);
    run_cleanups(lowering, expression->block->cleanups, expression->block->outer_cleanups);
    close_scope(lowering);
    return value;
}

Instruction *lower_value(Lowering *lowering, Expression *expression) {
    Instruction *first;
    switch (expression->kind) {
    case EXPRESSION_CONSTANT:
        return ir_constant(lowering->function, expression->type->machine, expression->number);
    case EXPRESSION_ADDRESS:
        return lower_address(lowering, expression->left);
    case EXPRESSION_CONVERT:
        return to_type(lowering, expression->type, lower_value(lowering, expression->left));
    case EXPRESSION_OPERATION:
        return lower_operation(lowering, expression);
    case EXPRESSION_ELEMENT:
        first = lower_value(lowering, expression->left);
        return ir_element(&lowering->at, first, lower_value(lowering, expression->right), expression->scale);
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        return lower_choice(lowering, expression->type, expression, NULL);
    case EXPRESSION_CONDITIONAL:
        return lower_choice(lowering, expression->type, expression->third,
                            (Expression *[]){expression->left, expression->right});
    case EXPRESSION_COMMA:
        lower_value(lowering, expression->left);
        return lower_value(lowering, expression->right);
    case EXPRESSION_ASSIGN:
        return lower_assignment(lowering, expression);
    case EXPRESSION_MODIFY:
        return lower_modification(lowering, expression);
    case EXPRESSION_LET:
        first = lower_value(lowering, expression->left->left);
        expression->left->bound = first;
        return lower_value(lowering, expression->right);
    case EXPRESSION_BOUND:
        return expression->bound;
    case EXPRESSION_CALL:
        return lower_call(lowering, expression, NULL);
    case EXPRESSION_BLOCK:
        return lower_statement_expression(lowering, expression);
    case EXPRESSION_EXPECT:
        return lower_value(lowering, expression->left);
    case EXPRESSION_VA_ARG:
        return lower_va_arg(lowering, expression);
    case EXPRESSION_PRIMITIVE:
        return lower_primitive(lowering, expression);
    default:
        return lower_object(lowering, expression);
    }
}
