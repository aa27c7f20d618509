// The expressions of #if, in intmax_t and uintmax_t.
#include "preprocessor.h"

enum { DEEPEST_CONDITION = 1000 };

typedef struct Evaluator {
    Front *front;
    const Token *next, *end;
    Position position;
    unsigned depth;
    bool has_failed;
} Evaluator;

typedef struct Value {
    IrType type;
    Int128 integer;
} Value;

static const struct {
    int token, assignment, precedence;
    Opcode opcode;
} OPERATORS[] = {{'*', TOKEN_MULTIPLY_ASSIGN, 10, OP_MULTIPLY},
                 {'/', TOKEN_DIVIDE_ASSIGN, 10, OP_DIVIDE},
                 {'%', TOKEN_REMAINDER_ASSIGN, 10, OP_REMAINDER},
                 {'+', TOKEN_ADD_ASSIGN, 9, OP_ADD},
                 {'-', TOKEN_SUBTRACT_ASSIGN, 9, OP_SUBTRACT},
                 {TOKEN_SHIFT_LEFT, TOKEN_SHIFT_LEFT_ASSIGN, 8, OP_SHIFT_LEFT},
                 {TOKEN_SHIFT_RIGHT, TOKEN_SHIFT_RIGHT_ASSIGN, 8, OP_SHIFT_RIGHT},
                 {'<', -1, 7, OP_LESS},
                 {'>', -1, 7, OP_GREATER},
                 {TOKEN_LESS_EQUAL, -1, 7, OP_LESS_EQUAL},
                 {TOKEN_GREATER_EQUAL, -1, 7, OP_GREATER_EQUAL},
                 {TOKEN_EQUAL, -1, 6, OP_EQUAL},
                 {TOKEN_NOT_EQUAL, -1, 6, OP_NOT_EQUAL},
                 {'&', TOKEN_AND_ASSIGN, 5, OP_AND},
                 {'^', TOKEN_XOR_ASSIGN, 4, OP_XOR},
                 {'|', TOKEN_OR_ASSIGN, 3, OP_OR},
                 {TOKEN_AND, -1, 2, OP_AND},
                 {TOKEN_OR, -1, 1, OP_OR}};

int binary_precedence(int token_kind) {
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++)
        if (OPERATORS[i].token == token_kind)
            return OPERATORS[i].precedence;
    return 0;
}

Opcode binary_opcode(int token_kind) {
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++)
        if (OPERATORS[i].token == token_kind || OPERATORS[i].assignment == token_kind)
            return OPERATORS[i].opcode;
    return OP_UNDEFINED;
}

static Value complain(Evaluator *evaluator, const char *message) {
    if (!evaluator->has_failed)
        error_at(evaluator->front, evaluator->next < evaluator->end ? evaluator->next->position : evaluator->position,
                 "%s in #if", message);
    evaluator->has_failed = true;
    evaluator->next = evaluator->end;
    return (Value){IR_I64, 0};
}

static int peek(const Evaluator *evaluator) {
    return evaluator->next < evaluator->end ? evaluator->next->kind : TOKEN_END;
}

static bool accept(Evaluator *evaluator, int kind) {
    bool matches = peek(evaluator) == kind;
    evaluator->next += matches;
    return matches;
}

static Value conditional(Evaluator *evaluator, bool is_live);

static Value primary(Evaluator *evaluator, bool is_live) {
    const Token *token = evaluator->next;
    if (accept(evaluator, '(')) {
        Value value;
        do
            value = conditional(evaluator, is_live);
        while (accept(evaluator, ','));
        return accept(evaluator, ')') ? value : complain(evaluator, "expected ')'");
    }
    if (accept(evaluator, TOKEN_IDENTIFIER)) {
        if (is_live)
            warn_at(evaluator->front, WARNING_UNDEF, token->position, "'%s' is not defined, and counts as 0",
                    token->name->text);
        return (Value){IR_I64, 0};
    }
    if (peek(evaluator) != TOKEN_NUMBER && peek(evaluator) != TOKEN_CHARACTER)
        return complain(evaluator, "expected an integer");
    NumberLiteral literal = (token->kind == TOKEN_NUMBER ? read_number : read_character)(evaluator->front, token);
    if (ir_is_float(literal.type) || literal.is_imaginary)
        return complain(evaluator, literal.is_imaginary ? "imaginary constant" : "floating constant");
    evaluator->next++;
    bool is_unsigned = token->kind == TOKEN_CHARACTER && !ir_is_signed(literal.type);
    for (uint32_t i = 0; token->kind == TOKEN_NUMBER && i < token->length; i++)
        is_unsigned |= (token->text[i] | 0x20) == 'u';
    return (Value){is_unsigned || literal.value.integer > INT64_MAX ? IR_U64 : IR_I64, literal.value.integer};
}

static Value unary(Evaluator *evaluator, bool is_live) {
    int kind = peek(evaluator);
    if (evaluator->depth > DEEPEST_CONDITION)
        return complain(evaluator, "nesting is too deep");
    if (kind != '+' && kind != '-' && kind != '~' && kind != '!')
        return primary(evaluator, is_live);
    evaluator->next++;
    evaluator->depth++;
    Value value = unary(evaluator, is_live);
    evaluator->depth--;
    if (kind == '!')
        return (Value){IR_I64, !value.integer};
    return (Value){value.type, ir_wrap(value.type, kind == '-'   ? -value.integer
                                                   : kind == '~' ? ~value.integer
                                                                 : value.integer)};
}

static IrType common_type(Value left, Value right) { return MAXIMUM(left.type, right.type); }

static Value binary(Evaluator *evaluator, int least_precedence, bool is_live) {
    Value left = unary(evaluator, is_live);
    while (binary_precedence(peek(evaluator)) >= least_precedence) {
        int kind = evaluator->next++->kind;
        bool is_decided = (kind == TOKEN_AND && !left.integer) || (kind == TOKEN_OR && left.integer);
        Value right = binary(evaluator, binary_precedence(kind) + 1, is_live && !is_decided);
        if (kind == TOKEN_AND || kind == TOKEN_OR) {
            left = (Value){IR_I64, is_decided ? kind == TOKEN_OR : right.integer != 0};
            continue;
        }
        Opcode opcode = binary_opcode(kind);
        bool is_shift = opcode == OP_SHIFT_LEFT || opcode == OP_SHIFT_RIGHT;
        IrType type = is_shift ? left.type : common_type(left, right);
        Number result;
        if (!ir_fold(opcode, type, (Number){.integer = ir_wrap(type, left.integer)},
                     (Number){.integer = ir_wrap(type, right.integer)}, &result) &&
            is_live && !is_shift)
            return complain(evaluator, "division by zero");
        left = (Value){OPCODES[opcode].flags & OPCODE_COMPARES ? IR_I64 : type, result.integer};
    }
    return left;
}

static Value conditional(Evaluator *evaluator, bool is_live) {
    evaluator->depth++;
    Value value = binary(evaluator, 1, is_live);
    if (accept(evaluator, '?')) {
        Value if_true = conditional(evaluator, is_live && value.integer);
        Value if_false = accept(evaluator, ':') ? conditional(evaluator, is_live && !value.integer)
                                                : complain(evaluator, "expected ':'");
        IrType type = common_type(if_true, if_false);
        value = (Value){type, ir_wrap(type, value.integer ? if_true.integer : if_false.integer)};
    }
    evaluator->depth--;
    return value;
}

bool evaluate_condition(Preprocessor *preprocessor, Position position, Tokens tokens) {
    preprocessor->in_condition = true;
    tokens = expand_all(preprocessor, tokens);
    preprocessor->in_condition = false;
    if (!tokens.count) {
        error_at(preprocessor->front, position, "#if needs an expression");
        return false;
    }
    Evaluator evaluator = {preprocessor->front, tokens.items, END(tokens), .position = position};
    Value value = conditional(&evaluator, true);
    if (evaluator.next != evaluator.end)
        complain(&evaluator, "expected an operator");
    return value.integer && !evaluator.has_failed;
}
