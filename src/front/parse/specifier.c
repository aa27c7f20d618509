// Declaration specifiers: storage classes, qualifiers and base types.
#include "front/warn/warn.h"

static bool is_typedef_name(const Token *token) {
    return token->kind == TOKEN_IDENTIFIER && token->name->ordinary &&
           token->name->ordinary->entity->kind == ENTITY_TYPEDEF;
}

bool starts_type_name(const Token *token) {
    return (token->kind >= KEYWORD_VOID && token->kind <= KEYWORD_ALIGNAS) || is_typedef_name(token);
}

bool starts_declaration(const Token *token) {
    return (token->kind >= KEYWORD_VOID && token->kind <= KEYWORD_STATIC_ASSERT) || is_typedef_name(token);
}

// Each basic keyword is counted in its own three bits, so that a combination is one number.
#define ONE(keyword) ((uint64_t)1 << 3 * (KEYWORD_##keyword - KEYWORD_VOID))

static const Type *combine_keywords(Parser *parser, uint64_t keywords) {
    static const struct {
        uint64_t keywords;
        TypeKind kind;
    } COMBINATIONS[] = {{0, TYPE_INT},
                        {ONE(INT), TYPE_INT},
                        {ONE(CHAR), TYPE_SIGNED_CHAR},
                        {ONE(SHORT), TYPE_SHORT},
                        {ONE(SHORT) + ONE(INT), TYPE_SHORT},
                        {ONE(LONG), TYPE_LONG},
                        {ONE(LONG) + ONE(INT), TYPE_LONG},
                        {2 * ONE(LONG), TYPE_LONG_LONG},
                        {2 * ONE(LONG) + ONE(INT), TYPE_LONG_LONG},
                        {ONE(INT128), TYPE_INT128},
                        {ONE(VOID), TYPE_VOID},
                        {ONE(BOOL), TYPE_BOOL},
                        {ONE(FLOAT), TYPE_FLOAT},
                        {ONE(DOUBLE), TYPE_DOUBLE},
                        {ONE(LONG) + ONE(DOUBLE), TYPE_LONG_DOUBLE}};
    if (keywords == ONE(CHAR))
        return parser->plain_char;
    for (size_t i = 0; i < COUNT_OF(COMBINATIONS); i++) {
        TypeKind kind = COMBINATIONS[i].kind;
        uint64_t sign = keywords - COMBINATIONS[i].keywords;
        if (!sign || (ir_is_integer(basic_type(kind)->machine) && (sign == ONE(SIGNED) || sign == ONE(UNSIGNED))))
            return basic_type(kind + (sign == ONE(UNSIGNED)));
    }
    return NULL;
}

// typeof: "typeof" "(" (type-name | expression) ")"
static const Type *parse_typeof(Parser *parser) {
    advance(parser);
    expect(parser, '(');
    const Type *type;
    if (starts_type_name(&parser->token)) {
        type = parse_type_name(parser);
    } else {
        parser->at.unevaluated_depth++;
        Expression *operand = parse_expression(parser);
        parser->at.unevaluated_depth--;
        if (is_bit_field(operand))
            error_at(parser->front, operand->position, "'typeof' cannot be applied to a bit-field");
        if ((type = operand->type)->is_variably_modified)
            parser->pending_sizes = make_comma(parser, parser->pending_sizes, value_of(parser, operand));
    }
    expect(parser, ')');
    return type;
}

static const Type *make_atomic(Parser *parser, const Type *type, Position position) {
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)
        reject(parser->front, position, "'%s' cannot be _Atomic", type_text(parser->front, type));
    return qualified(parser->front, type, QUALIFIER_ATOMIC);
}

// atomic: "_Atomic" "(" type-name ")"
static const Type *parse_atomic(Parser *parser) {
    Position position = parser->token.position;
    advance(parser);
    expect(parser, '(');
    const Type *type = parse_type_name(parser);
    expect(parser, ')');
    return make_atomic(parser, type, position);
}

static const Type *make_complex_type(Parser *parser, const Type *part, Position position) {
    if (!part || part->record || part->kind == TYPE_BOOL || !(is_arithmetic(part) || part->kind == TYPE_UNSUPPORTED))
        reject(parser->front, position, "'_Complex' needs an integer or floating type");
    return complex_of(parser, part);
}

static void parse_alignas(Parser *parser, Specifiers *specifiers) {
    advance(parser);
    expect(parser, '(');
    uint32_t alignment =
        starts_type_name(&parser->token) ? alignment_of(parse_type_name(parser)) : parse_alignment(parser);
    specifiers->alignas_value = MAXIMUM(specifiers->alignas_value, alignment);
    specifiers->attributes.alignment = MAXIMUM(specifiers->attributes.alignment, alignment);
    expect(parser, ')');
}

static void parse_storage(Parser *parser, Specifiers *specifiers, bool is_allowed) {
    const Token *token = &parser->token;
    if (!is_allowed)
        error_at(parser->front, token->position, "'%s' is not allowed here", token->name->text);
    else if (token->kind == KEYWORD_THREAD_LOCAL)
        specifiers->is_thread_local = true;
    else if (token->kind == KEYWORD_INLINE)
        specifiers->is_inline = true;
    else if (token->kind == KEYWORD_NORETURN)
        specifiers->is_noreturn = true;
    else if (specifiers->storage)
        error_at(parser->front, token->position, "a declaration can have only one storage class");
    else
        specifiers->storage = token->kind;
    advance(parser);
}

// An undeclared word that is followed by a declarator was surely meant as a type.
static bool skip_unknown_type(Parser *parser) {
    if (!at(parser, TOKEN_IDENTIFIER) || parser->token.name->ordinary ||
        (peek(parser)->kind != TOKEN_IDENTIFIER && peek(parser)->kind != '*'))
        return false;
    Name *name = parser->token.name;
    if (!name->was_reported)
        error_at(parser->front, parser->token.position, "unknown type name '%s'%s", name->text,
                 name->tag ? arena_format(parser->arena, "; did you mean '%s %s'?",
                                          token_kind_spelling(parser->front, name->tag->tag_keyword), name->text)
                           : suggest_name(parser, name, true));
    name->was_reported = true;
    advance(parser);
    return true;
}

Specifiers parse_specifiers(Parser *parser, bool allows_storage) {
    Specifiers specifiers = {.position = parser->token.position};
    uint64_t keywords = 0;
    unsigned qualifiers = 0, named_types = 0;
    bool has_two_parts = false;
    enter_nesting(parser);
    for (bool is_valid = true;;) {
        int kind = parser->token.kind;
        Position position = parser->token.position;
        if (kind >= KEYWORD_VOID && kind <= KEYWORD_INT128) {
            keywords += (uint64_t)1 << 3 * (kind - KEYWORD_VOID);
            specifiers.is_explicitly_signed |= kind == KEYWORD_SIGNED;
            is_valid = combine_keywords(parser, keywords);
            advance(parser);
        } else if (accept(parser, KEYWORD_COMPLEX)) {
            is_valid = !has_two_parts;
            has_two_parts = true;
        } else if (kind == KEYWORD_ATOMIC && peek(parser)->kind == '(') {
            specifiers.type = parse_atomic(parser);
            named_types++;
        } else if (kind >= KEYWORD_STRUCT && kind <= KEYWORD_TYPEOF) {
            specifiers.type = kind == KEYWORD_TYPEOF
                                  ? parse_typeof(parser)
                                  : (kind == KEYWORD_ENUM ? parse_enum : parse_record)(parser, &specifiers);
            named_types++;
        } else if (accept(parser, KEYWORD_AUTO_TYPE)) {
            named_types++;
        } else if (kind >= KEYWORD_CONST && kind <= KEYWORD_ATOMIC) {
            qualifiers |= 1U << (kind - KEYWORD_CONST);
            advance(parser);
        } else if (kind == KEYWORD_ATTRIBUTE) {
            parse_attributes(parser, &specifiers.attributes);
        } else if (kind == KEYWORD_ALIGNAS) {
            parse_alignas(parser, &specifiers);
        } else if (kind >= KEYWORD_TYPEDEF && kind <= KEYWORD_NORETURN) {
            parse_storage(parser, &specifiers, allows_storage);
        } else if (!keywords && !named_types && is_typedef_name(&parser->token)) {
            specifiers.attributes.typedef_used = parser->token.name->ordinary->entity;
            if (parser->function)
                check_deprecation(parser, specifiers.attributes.typedef_used, parser->token.position);
            specifiers.type = parser->token.name->ordinary->entity->type;
            specifiers.is_explicitly_signed = parser->token.name->ordinary->entity->is_explicitly_signed;
            named_types++;
            advance(parser);
        } else if (!keywords && !named_types && skip_unknown_type(parser)) {
            keywords = ONE(INT);
        } else if (!accept(parser, KEYWORD_EXTENSION)) {
            break;
        }
        if (!is_valid || named_types + (keywords != 0) > 1)
            reject(parser->front, position, "this type specifier cannot be combined with the one before it");
    }
    leave_nesting(parser);
    if (has_two_parts && !keywords && !named_types)
        keywords = ONE(DOUBLE);
    specifiers.lacks_type = !keywords && !named_types;
    if (!named_types)
        specifiers.type = combine_keywords(parser, keywords);
    if (has_two_parts)
        specifiers.type = make_complex_type(parser, specifiers.type, specifiers.position);
    if (specifiers.type && (qualifiers & QUALIFIER_ATOMIC))
        specifiers.type = make_atomic(parser, specifiers.type, specifiers.position);
    specifiers.qualifiers = qualifiers;
    if (!specifiers.type) {
        if (!allows_storage)
            reject(parser->front, specifiers.position, "'__auto_type' is not allowed here");
        return specifiers;
    }
    const Type *element = specifiers.type;
    while (element->kind == TYPE_ARRAY)
        element = element->target;
    if ((qualifiers & QUALIFIER_RESTRICT) && (!is_pointer(element) || element->target->kind == TYPE_FUNCTION))
        error_at(parser->front, specifiers.position, "'restrict' needs a pointer to an object");
    specifiers.type = qualified(parser->front, specifiers.type, qualifiers);
    return specifiers;
}
