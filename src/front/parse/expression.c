// The grammar of expressions.
#include "front/warn/warn.h"

#include <string.h>

static Expression *parse_cast(Parser *parser);
static Expression *parse_unary(Parser *parser);

static Expression *written_as(int token_kind, Expression *expression) {
    expression->written = (uint16_t)token_kind;
    expression->has_parentheses = false;
    return expression;
}

static Expression *new_string(Parser *parser, const Type *unit, const void *bytes, size_t size, Position position) {
    const Type *type = array_of(parser->front, unit, size / size_of(unit) + 1);
    Expression *string = new_expression(parser, EXPRESSION_STRING, type, position, NULL, NULL);
    string->size = size_of(type);
    char *terminated = arena_allocate(parser->arena, string->size);
    string->bytes = size ? memcpy(terminated, bytes, size) : terminated;
    string->is_lvalue = true;
    return string;
}

Expression *make_string(Parser *parser, const char *text, Position position) {
    return new_string(parser, qualified(parser->front, parser->plain_char, QUALIFIER_CONST), text, strlen(text),
                      position);
}

static Expression *parse_function_name(Parser *parser) {
    Text text = {0};
    text_add(&text, parser->function ? parser->function->entity->name->text : "");
    if (parser->front->options->execution_charset)
        encode_for_execution(parser->front, parser->token.position, &text, 0);
    Expression *name = make_string(parser, arena_string(parser->arena, text.data, text.length), parser->token.position);
    text_free(&text);
    name->name_spelling = parser->token.name->text[strlen("__")];
    advance(parser);
    return name;
}

// string: string-literal {string-literal}
Expression *parse_string(Parser *parser) {
    if (!at(parser, TOKEN_STRING))
        reject_token(parser, "a string");
    Tokens pieces = {0};
    Encoding encoding = ENCODING_PLAIN;
    for (; at(parser, TOKEN_STRING); advance(parser)) {
        Encoding own = literal_encoding(&parser->token);
        if (own && encoding && own != encoding)
            error_at(parser->front, parser->token.position, "strings with different prefixes cannot be joined");
        encoding = MAXIMUM(encoding, own);
        PUSH(parser->arena, pieces, parser->token);
    }
    Text units = {0};
    for (size_t i = 0; i < pieces.count; i++)
        read_string(parser->front, &pieces.items[i], encoding, &units);
    const Type *unit = encoding <= ENCODING_UTF8 ? parser->plain_char
                                                 : integer_type(encoding_width(encoding), encoding == ENCODING_WIDE);
    unit = is_wanted(parser, WARNING_WRITE_STRINGS) ? qualified(parser->front, unit, QUALIFIER_CONST) : unit;
    Expression *string = new_string(parser, unit, units.data, units.length, pieces.items[0].position);
    text_free(&units);
    return string;
}

static Expression *make_number(Parser *parser, NumberLiteral literal, Position position) {
    if (literal.type == IR_F16)
        return make_unrounded(parser, make_constant(parser, basic_type(TYPE_FLOAT), literal.value, position));
    if (literal.type == IR_F128)
        return make_constant(parser, basic_type(TYPE_FLOAT128), literal.value, position);
    if (ir_is_float(literal.type))
        return make_real(parser, floating_type(parser, TYPE_FLOAT + (literal.type - IR_F32), literal.suffix),
                         literal.value.real, position);
    const Type *type = integer_type(ir_type_size(literal.type), ir_is_signed(literal.type));
    if (literal.is_long_long && size_of(type) == 8)
        type = basic_type(type->kind + (TYPE_LONG_LONG - TYPE_LONG));
    return make_integer(parser, type, literal.value.integer, position);
}

static Expression *parse_number(Parser *parser) {
    Token token = parser->token;
    NumberLiteral literal = (token.kind == TOKEN_NUMBER ? read_number : read_character)(parser->front, &token);
    advance(parser);
    Expression *number = make_number(parser, literal, token.position);
    return literal.is_imaginary
               ? make_complex(parser, make_part(parser, number, true, token.position), number, token.position)
               : number;
}

static Expression *parse_name(Parser *parser) {
    Token token = parser->token;
    Name *name = token.name;
    Entity *entity = name->ordinary ? name->ordinary->entity : NULL;
    if (entity && entity->kind == ENTITY_TYPEDEF)
        reject_token(parser, "an expression");
    advance(parser);
    bool is_called = at(parser, '(');
    recognize_builtin(parser, name);
    if (name->builtin && is_called && !is_left_to_program(parser->front->options, name->text) &&
        (!entity || (entity->kind == ENTITY_FUNCTION && !entity->is_defined && !entity->is_internal)))
        return written_as('(', parse_builtin(parser, &token));
    if (entity)
        return written_as(TOKEN_IDENTIFIER, make_reference(parser, entity, token.position));
    if (is_library_builtin(name->text)) {
        Expression *function = refer_to_library_function(parser, name->text + strlen("__builtin_"), token.position);
        function->is_named_as_builtin = true;
        return function;
    }
    if (is_called || (name->linked && name->linked->is_implicit))
        return make_reference(parser, declare_implicitly(parser, &token), token.position);
    if (name->was_reported && parser->front->error_count)
        longjmp(*parser->front->recovery, 1);
    name->was_reported = true;
    reject(parser->front, token.position, "'%s' is not declared%s", name->text,
           suggest_name(parser, name, at(parser, '*')));
}

// generic: "_Generic" "(" assignment {"," (type-name | "default") ":" assignment} ")"
static Expression *parse_generic(Parser *parser) {
    Front *front = parser->front;
    Position position = parser->token.position;
    advance(parser);
    expect(parser, '(');
    parser->at.unevaluated_depth++;
    const Type *controlling = discard(parser, parse_assignment(parser))->type;
    parser->at.unevaluated_depth--;
    Expression *chosen = NULL, *fallback = NULL;
    VECTOR(const Type *) seen = {0};
    while (accept(parser, ',')) {
        Position start = parser->token.position;
        const Type *type = accept(parser, KEYWORD_DEFAULT) ? NULL : parse_type_name(parser);
        if (type && (!is_complete(type) || type->is_variably_modified))
            error_at(front, start, "a _Generic association needs a complete type of fixed size");
        for (size_t i = 0; i < seen.count; i++)
            if (type && seen.items[i] ? are_compatible(type, seen.items[i]) : type == seen.items[i])
                error_at(front, start, "this _Generic association repeats an earlier one");
        PUSH(parser->arena, seen, type);
        expect(parser, ':');
        bool is_passed_over = type && !are_compatible(type, controlling);
        parser->at.unevaluated_depth += is_passed_over;
        Expression *value = parse_assignment(parser);
        parser->at.unevaluated_depth -= is_passed_over;
        if (!is_passed_over)
            *(type ? &chosen : &fallback) = value;
    }
    expect(parser, ')');
    if (!chosen && !fallback)
        reject(front, position, "no _Generic association matches '%s'", type_text(front, controlling));
    return chosen ? chosen : fallback;
}

// The value of a statement expression is that of its last statement, which is moved out of the block.
static Expression *parse_statement_expression(Parser *parser, Position position) {
    if (!parser->function || parser->at.prototype_depth)
        reject(parser->front, position, "a statement expression must be inside a function");
    Surroundings outer = parser->at;
    raise_barrier(parser, "a statement expression");
    Statement *block = parse_block(parser, true), *last = NULL;
    parser->at = outer;
    for (Statement *next = block->body; next; next = next->next)
        if (next->kind != STATEMENT_EXPRESSION || next->value)
            last = next;
    Expression *value = last && last->kind == STATEMENT_EXPRESSION ? last->value : NULL;
    if (value && is_constant(value) && last == block->body && block->cleanups == block->outer_cleanups)
        return written_as('{', value);
    Expression *result =
        new_expression(parser, EXPRESSION_BLOCK, value ? value->type : basic_type(TYPE_VOID), position, value, NULL);
    result->block = block;
    if (value)
        last->value = NULL;
    return result;
}

// primary: name | constant | string | "(" expression ")" | "(" block ")" | generic
static Expression *parse_primary(Parser *parser) {
    Position position = parser->token.position;
    switch (parser->token.kind) {
    case TOKEN_IDENTIFIER:
        return parse_name(parser);
    case TOKEN_NUMBER:
    case TOKEN_CHARACTER:
        return written_as(TOKEN_NUMBER, parse_number(parser));
    case TOKEN_STRING:
        return parse_string(parser);
    case KEYWORD_GENERIC:
        return parse_generic(parser);
    case KEYWORD_FUNCTION_NAME:
        return parse_function_name(parser);
    case '(':
        advance(parser);
        Expression *inner = at(parser, '{') ? parse_statement_expression(parser, position) : parse_expression(parser);
        expect(parser, ')');
        inner->has_parentheses = true;
        return inner;
    default:
        reject_token(parser, "an expression");
    }
}

static Expression *make_step(Parser *parser, int token_kind, Expression *target, Position position) {
    Expression *one = make_integer(parser, basic_type(TYPE_INT), 1, position);
    return make_modification(parser, token_kind == TOKEN_INCREMENT ? '+' : '-', target, one, position);
}

static Expression *parse_subscript(Parser *parser, Expression *base, Position position) {
    base = is_vector(base->type) ? base : value_of(parser, base);
    Expression *index = value_of(parser, parse_expression(parser));
    if (is_vector(base->type) && is_integer(index->type) && accept(parser, ']'))
        return make_vector_subscript(parser, base, index, position);
    const Type *pointer = is_pointer(base->type) ? base->type : index->type,
               *other = pointer == base->type ? index->type : base->type;
    if (!is_pointer(pointer) || pointer->target->kind == TYPE_FUNCTION)
        reject(parser->front, position, "'%s' is not an array or pointer, and cannot be subscripted",
               type_text(parser->front, base->type));
    if (!is_integer(other))
        reject(parser->front, index->position, "a subscript must be an integer, not '%s'",
               type_text(parser->front, other));
    expect(parser, ']');
    check_index(parser, base, index, position);
    return written_as('[', make_dereference(parser, make_binary(parser, '+', base, index, position), position));
}

// postfix: primary {"[" expression "]" | arguments | "." name | "->" name | "++" | "--"}
static Expression *parse_postfix(Parser *parser, Expression *operand) {
    for (;;) {
        Position position = parser->token.position;
        int kind = parser->token.kind;
        if (kind == '(') {
            operand = written_as('(', make_call(parser, operand, parse_arguments(parser), operand->position));
        } else if (accept(parser, '[')) {
            operand = parse_subscript(parser, operand, position);
        } else if (accept(parser, '.') || accept(parser, TOKEN_ARROW)) {
            if (kind == TOKEN_ARROW && is_record(operand->type))
                reject(parser->front, position, "'%s' is not a pointer; did you mean '.'?",
                       type_text(parser->front, operand->type));
            operand = kind == '.' ? operand : make_dereference(parser, operand, position);
            position = parser->token.position;
            operand = written_as('.', make_member(parser, operand, expect_identifier(parser), position));
        } else if (accept(parser, TOKEN_INCREMENT) || accept(parser, TOKEN_DECREMENT)) {
            operand = make_step(parser, kind, operand, position);
            operand->is_postfix = true;
        } else {
            return operand;
        }
    }
}

const Type *parse_type_with_sizes(Parser *parser, Expression **sizes) {
    Expression *outer = parser->pending_sizes;
    parser->pending_sizes = NULL;
    const Type *type = parse_type_name(parser);
    *sizes = parser->pending_sizes;
    parser->pending_sizes = outer;
    return type;
}

static const Type *accept_type_in_parentheses(Parser *parser, Expression **sizes) {
    if (!at(parser, '(') || !starts_type_name(peek(parser)))
        return NULL;
    advance(parser);
    const Type *type = parse_type_with_sizes(parser, sizes);
    expect(parser, ')');
    return type;
}

static Expression *parse_compound_literal(Parser *parser, const Type *type, Expression *sizes, Position position) {
    if (has_variable_size(type))
        reject(parser->front, position, "a compound literal cannot have a variable size");
    Initializer *initializer = parse_initializer(parser, &type, !parser->function);
    Expression *literal = make_literal(parser, type, initializer, position);
    literal->left = sizes;
    return parse_postfix(parser, literal);
}

static uint32_t alignment_of_object(const Expression *operand) {
    if (operand->kind == EXPRESSION_MEMBER)
        return operand->member->alignment;
    uint32_t asked = operand->kind == EXPRESSION_ENTITY ? operand->entity->attributes.alignment : 0;
    return asked ? asked : alignment_of(operand->type);
}

// size: ("sizeof" | "_Alignof") (unary | "(" type-name ")")
static Expression *parse_size(Parser *parser, bool wants_size, Position position) {
    Expression *sizes = NULL, *operand = NULL;
    parser->at.unevaluated_depth++;
    const Type *type = accept_type_in_parentheses(parser, &sizes);
    if (!type || at(parser, '{')) {
        operand = type ? parse_compound_literal(parser, type, sizes, position) : parse_unary(parser);
        type = operand->type;
        if (is_bit_field(operand))
            error_at(parser->front, position, "a bit-field has no size or alignment in bytes");
    }
    parser->at.unevaluated_depth--;
    if (!wants_size && (is_complete(type) || type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION))
        return make_integer(parser, basic_type(TYPE_UNSIGNED_LONG),
                            operand ? alignment_of_object(operand) : alignment_of(type), position);
    Expression *size = make_size(parser, type, position);
    if (has_variable_size(type))
        return make_comma(parser, operand ? operand : sizes, size);
    check_sizeof(parser, operand, position);
    size->third = operand; // for warnings
    return written_as(KEYWORD_SIZEOF, size);
}

// libgccjit has no label addresses. So a label's is that of a byte in an array, and a computed goto is a switch on
// which.
static Expression *parse_label_address(Parser *parser, Position position) {
    if (!parser->function)
        reject(parser->front, position, "a label's address can be taken only inside its function");
    Label *label = use_label(parser);
    if (!label->number) {
        PUSH(parser->arena, parser->function->addressed_labels, label);
        label->number = (uint32_t)parser->function->addressed_labels.count;
    }
    Entity **bytes = &parser->function->label_bytes;
    if (!*bytes) {
        *bytes = new_entity(parser, ENTITY_VARIABLE, NULL, basic_type(TYPE_CHAR), position);
        (*bytes)->is_static = (*bytes)->is_internal = true;
    }
    const Type *type = pointer_to(parser->front, basic_type(TYPE_VOID));
    Expression *first = make_address(parser, make_reference(parser, *bytes, position), type, position);
    Expression *offset = make_integer(parser, basic_type(TYPE_LONG), label->number - 1, position);
    Expression *address = new_expression(parser, EXPRESSION_ELEMENT, type, position, first, offset);
    address->scale = 1;
    return address;
}

static Expression *parse_prefixed(Parser *parser, int kind, Position position) {
    switch (kind) {
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT:
        return make_step(parser, kind, parse_cast(parser), position);
    case '&': {
        parser->at.address_depth++;
        Expression *object = parse_cast(parser);
        parser->at.address_depth--;
        return written_as(0, make_address_of(parser, object, position));
    }
    case '*':
        return written_as(WRITTEN_PREFIX, make_dereference(parser, parse_cast(parser), position));
    case TOKEN_AND:
        return parse_label_address(parser, position);
    case KEYWORD_SIZEOF:
    case KEYWORD_ALIGNOF:
        return parse_size(parser, kind == KEYWORD_SIZEOF, position);
    case KEYWORD_REAL:
    case KEYWORD_IMAGINARY:
        return make_part(parser, parse_cast(parser), kind == KEYWORD_IMAGINARY, position);
    case KEYWORD_EXTENSION: {
        parser->front->extension_depth++;
        Expression *operand = parse_cast(parser);
        parser->front->extension_depth--;
        return operand;
    }
    default:
        return written_as(kind == '!' || kind == '~' ? kind : WRITTEN_PREFIX,
                          make_unary(parser, kind, parse_cast(parser), position));
    }
}

// unary: postfix | ("++" | "--" | "&" | "*" | "+" | "-" | "~" | "!") cast | "&&" name | size
static Expression *parse_unary(Parser *parser) {
    static const int PREFIXES[] = {'&',
                                   '*',
                                   '+',
                                   '-',
                                   '~',
                                   '!',
                                   TOKEN_INCREMENT,
                                   TOKEN_DECREMENT,
                                   TOKEN_AND,
                                   KEYWORD_SIZEOF,
                                   KEYWORD_ALIGNOF,
                                   KEYWORD_REAL,
                                   KEYWORD_IMAGINARY,
                                   KEYWORD_EXTENSION};
    Position position = parser->token.position;
    Expression *result = NULL;
    uint32_t start = span_start(parser);
    enter_nesting(parser);
    for (size_t i = 0; i < COUNT_OF(PREFIXES) && !result; i++)
        if (accept(parser, PREFIXES[i]))
            result = parse_prefixed(parser, PREFIXES[i], position);
    if (!result)
        result = parse_postfix(parser, parse_primary(parser));
    leave_nesting(parser);
    result->span = span_since(parser, start);
    return result;
}

// cast: unary | "(" type-name ")" (cast | braced-initializer {postfix-operator})
static Expression *parse_cast(Parser *parser) {
    Position position = parser->token.position;
    Expression *sizes;
    const Type *type = accept_type_in_parentheses(parser, &sizes);
    if (!type)
        return parse_unary(parser);
    enter_nesting(parser);
    Expression *operand = at(parser, '{') ? NULL : parse_cast(parser);
    if (operand)
        check_cast(parser, operand, type, position);
    Expression *result = operand ? make_comma(parser, sizes, make_cast(parser, operand, type, position))
                                 : parse_compound_literal(parser, type, sizes, position);
    leave_nesting(parser);
    return written_as(')', result);
}

// binary: cast {binary-operator cast}, by precedence climbing
static Expression *parse_binary(Parser *parser, int least_precedence) {
    uint32_t start = span_start(parser);
    Expression *left = parse_cast(parser);
    left->span = span_since(parser, start);
    for (int precedence; (precedence = binary_precedence(parser->token.kind)) >= least_precedence;) {
        Token symbol = parser->token;
        advance(parser);
        Span before = span_since(parser, start);
        bool skips =
            (symbol.kind == TOKEN_AND || symbol.kind == TOKEN_OR) && is_known_to_be(left, symbol.kind == TOKEN_OR);
        parser->at.quiet_depth += skips;
        Expression *right = parse_binary(parser, precedence + 1);
        parser->at.quiet_depth -= skips;
        check_binary(parser, &symbol, left, right);
        left = written_as(symbol.kind, make_binary(parser, symbol.kind, left, right, symbol.position));
        if (left->kind == EXPRESSION_OPERATION && left->right) { // a converted constant is a new node
            left->left->span = before;
            left->right->span = span_since(parser, before.end);
        }
        left->span = span_since(parser, start);
    }
    return left;
}

// conditional: binary ["?" [expression] ":" conditional]
static Expression *parse_conditional(Parser *parser) {
    Expression *condition = parse_binary(parser, 1);
    Position position = parser->token.position;
    if (!accept(parser, '?'))
        return condition;
    enter_nesting(parser);
    Expression *shared = at(parser, ':') ? condition = make_bound(parser, condition) : NULL;
    uint32_t quiet_depth = parser->at.quiet_depth;
    parser->at.quiet_depth = quiet_depth + is_known_to_be(condition, false);
    Expression *if_true = shared ? shared : parse_expression(parser);
    expect(parser, ':');
    parser->at.quiet_depth = quiet_depth + is_known_to_be(condition, true);
    Expression *if_false = parse_conditional(parser);
    parser->at.quiet_depth = quiet_depth;
    if (!is_constant(condition))
        check_arms(parser, if_true, if_false);
    Expression *result = make_conditional(parser, condition, if_true, if_false, position);
    leave_nesting(parser);
    return written_as('?', shared ? make_let(parser, shared, result) : result);
}

// assignment: conditional [assignment-operator assignment]
Expression *parse_assignment(Parser *parser) {
    Expression *target = parse_conditional(parser);
    Token symbol = parser->token;
    if (symbol.kind != '=' && binary_opcode(symbol.kind) == OP_UNDEFINED)
        return target;
    advance(parser);
    enter_nesting(parser);
    Expression *value = parse_assignment(parser);
    leave_nesting(parser);
    return symbol.kind == '=' ? make_assignment(parser, target, value, symbol.position)
                              : make_modification(parser, symbol.kind, target, value, symbol.position);
}

// expression: assignment {"," assignment}
Expression *parse_expression(Parser *parser) {
    Expression *result = parse_assignment(parser);
    while (accept(parser, ',')) {
        if (!parser->previous_end.expansion) // macros put constants before commas on purpose
            check_discarded(parser, result);
        result = written_as(',', make_comma(parser, result, parse_assignment(parser)));
    }
    return result;
}

Int128 parse_integer_constant(Parser *parser) {
    Position position = parser->token.position;
    parser->at.constant_depth++;
    const Expression *value = parse_conditional(parser);
    parser->at.constant_depth--;
    if (!is_constant(value) || !is_integer(value->type))
        reject(parser->front, position, "expected an integer constant expression");
    return value->number.integer;
}
