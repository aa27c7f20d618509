// asm statements, basic and extended. Names of operands and labels become numbers here.
#include "parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct Reader {
    Parser *parser;
    AsmStatement *result;
    Strings names; // of the operands and then the labels; "" if there is none
    VECTOR(AsmOperand) operands;
    size_t output_count, read_output_count;
} Reader;

typedef struct Qualifiers {
    bool is_volatile, is_inline, is_goto;
} Qualifiers;

static const char *parse_template(Parser *parser, Qualifiers *qualifiers) {
    for (advance(parser); at(parser, KEYWORD_VOLATILE) || at(parser, KEYWORD_INLINE) || at(parser, KEYWORD_GOTO);
         advance(parser)) {
        qualifiers->is_volatile |= at(parser, KEYWORD_VOLATILE);
        qualifiers->is_inline |= at(parser, KEYWORD_INLINE);
        qualifiers->is_goto |= at(parser, KEYWORD_GOTO);
    }
    expect(parser, '(');
    return parse_string(parser)->bytes;
}

const char *parse_basic_asm(Parser *parser) {
    const char *text = parse_template(parser, &(Qualifiers){0});
    expect(parser, ')');
    expect(parser, ';');
    return text;
}

// The number of the operand or label whose name follows the "[" at `*text`, which moves past the "]".
static size_t read_name(const Reader *reader, const char **text, size_t count, Position position) {
    const char *name = arena_string(reader->parser->arena, *text + 1, strcspn(*text + 1, "]"));
    *text += 1 + strlen(name);
    for (size_t i = 0; **text && *name && i < count; i++)
        if (!strcmp(reader->names.items[i], name))
            return ++*text, i;
    reject(reader->parser->front, position, "this asm has no operand named '%s'", name);
}

typedef struct Allowed {
    bool in_register, in_memory;
} Allowed;

static const char *read_constraint(const Reader *reader, const Expression *string, bool is_output, Allowed *allowed) {
    Front *front = reader->parser->front;
    const char *constraint = "", *next = string->bytes;
    const char *mark = strpbrk(next, "=+");
    if (is_output != (mark != NULL))
        reject(front, string->position,
               is_output ? "the constraint of an output needs '=' or '+'"
                         : "the constraint of an input cannot have '=' or '+'");
    if (mark)
        constraint = arena_string(&front->arena, mark, 1); // it must come first
    while (*next) {
        const char *start = next;
        if (isdigit((unsigned char)*next) || *next == '[') {
            size_t output = *next == '[' ? read_name(reader, &next, reader->output_count, string->position)
                                         : strtoul(next, (char **)&next, 10);
            if (is_output || output >= reader->output_count)
                reject(front, string->position, "the constraint '%s' must be an input's, and name an output",
                       string->bytes);
            constraint = arena_format(&front->arena, "%s%zu", constraint, output);
            allowed->in_register = true;
            continue;
        }
        next += starts_with(next, "@cc") ? strlen(next) : strchr("YBWT", *next) && next[1] ? 2 : 1;
        if (!strchr("=+&%,#*?!^$ mVo<>rinEFsgXpRqQabcdSDAUftuyxvkIJKLMNOGCeZYBWT@", *start) ||
            (*start == '@' && !(is_output && starts_with(start, "@cc"))))
            reject(front, string->position, "'%c' is not a constraint on x86", *start);
        allowed->in_memory |= strchr("mVo<>gX", *start) != NULL;
        allowed->in_register |= !strchr("=+&%,#*?!^$ mVo<>", *start);
        if (start != mark)
            constraint = arena_format(&front->arena, "%s%.*s", constraint, (int)(next - start), start);
    }
    return constraint;
}

static bool fits_register(const Type *type) {
    uint64_t size = size_of(type);
    return !is_aggregate(type) || (is_record(type) && size && size <= 16 && !(size & (size - 1)));
}

// The address of a string or of a static object is as good as a constant.
static bool may_need_arguments(const Expression *value) {
    while (value->kind == EXPRESSION_ADDRESS || value->kind == EXPRESSION_MEMBER ||
           value->kind == EXPRESSION_DEREFERENCE || (value->kind == EXPRESSION_CONVERT && !value->left->is_lvalue) ||
           (value->kind == EXPRESSION_ELEMENT && is_constant(value->right)))
        value = value->left;
    return value->kind == EXPRESSION_ENTITY ? !value->entity->is_static
                                            : !is_constant(value) && value->kind != EXPRESSION_STRING;
}

// operand: ["[" name "]"] string "(" expression ")". One that is in memory becomes its address.
static void parse_operand(Reader *reader, bool is_output) {
    Parser *parser = reader->parser;
    const char *name = "";
    if (accept(parser, '[')) {
        name = parser->token.name ? parser->token.name->text : expect_identifier(parser)->text;
        advance(parser);
        expect(parser, ']');
    }
    Allowed allowed = {0};
    AsmOperand operand = {
        .constraint = module_string(parser->unit, read_constraint(reader, parse_string(parser), is_output, &allowed))};
    expect(parser, '(');
    Expression *value = parse_expression(parser);
    expect(parser, ')');
    // Old code casts its outputs, which GCC still takes if nothing changes but the name of the type.
    while (is_output && value->kind == EXPRESSION_CONVERT && size_of(value->type) == size_of(value->left->type))
        value = value->left;
    if (is_output && (!value->is_lvalue || (qualifiers_of(value->type) & QUALIFIER_CONST)))
        reject(parser->front, value->position, "the output of an asm must be an lvalue that is not const");
    if (value->kind == EXPRESSION_ENTITY && value->entity->is_register && value->entity->attributes.assembler_name)
        operand.register_name = module_string(parser->unit, value->entity->attributes.assembler_name);
    bool decays = !is_output && allowed.in_register && value->type->kind == TYPE_ARRAY;
    operand.is_in_memory = allowed.in_memory && !decays && value->type->kind != TYPE_FUNCTION &&
                           (!allowed.in_register || !fits_register(value->type));
    if (operand.is_in_memory) {
        operand.size = has_variable_size(value->type) || value->type->kind == TYPE_VOID ? 0 : size_of(value->type);
        if (!value->is_lvalue)
            value = make_temporary(parser, value);
        value = make_address_of(parser, value, value->position);
    } else if (!is_output) {
        value = value_of(parser, value);
    }
    if (!operand.is_in_memory &&
        (!fits_register(value->type) || !is_complete(value->type) || value->type->kind == TYPE_UNSUPPORTED))
        reject(parser->front, value->position, "'%s' does not fit a register", type_text(parser->front, value->type));
    // Only inlining can make a parameter the constant that such a constraint needs.
    Entity *function = parser->function->entity;
    if (may_need_arguments(value) && function->is_internal &&
        !operand.constraint[strspn(operand.constraint, "inIJKLMNOeZ")] && parser->function->parameters.count &&
        !(function->attributes.symbol_flags & SYMBOL_NOINLINE))
        function->attributes.symbol_flags |= SYMBOL_ALWAYS_INLINE;
    reader->output_count += is_output;
    reader->read_output_count += *operand.constraint == '+';
    PUSH(parser->arena, reader->names, name);
    PUSH(&parser->unit->module->arena, reader->operands, operand);
    PUSH(parser->arena, reader->result->operands, value);
}

static void parse_item(Reader *reader, int section) {
    Parser *parser = reader->parser;
    AsmStatement *result = reader->result;
    if (section < 2) {
        parse_operand(reader, section == 0);
    } else if (section == 2) {
        PUSH(&parser->unit->module->arena, result->assembly->clobbers,
             module_string(parser->unit, parse_string(parser)->bytes));
    } else {
        PUSH(parser->arena, result->labels, use_jump_target(parser));
        PUSH(parser->arena, reader->names, LAST(result->labels)->name->text);
    }
}

// An operand that is read and written counts twice before the labels.
static const char *number_operands(const Reader *reader, const char *template, Position position) {
    Parser *parser = reader->parser;
    for (const char *next = template; (next = strchr(next, '%'));) {
        const char *reference = next + 1 + (isalpha((unsigned char)next[1]) != 0);
        size_t kept = (size_t)(reference - template), count = reader->names.count + reader->read_output_count;
        if (isdigit((unsigned char)*reference) && strtoul(reference, NULL, 10) >= count)
            reject(parser->front, position, "this asm has no operand number %lu", strtoul(reference, NULL, 10));
        next += next[1] ? 2 : 1;
        if (*reference != '[')
            continue;
        size_t number = read_name(reader, &reference, reader->names.count, position);
        number += number >= reader->operands.count ? reader->read_output_count : 0;
        template = arena_format(parser->arena, "%.*s%zu%s", (int)kept, template, number, reference);
        next = template + kept;
    }
    return template;
}

// In a basic asm, nothing is special.
static const char *escaped(Arena *arena, const char *template) {
    Text text = {0};
    for (const char *next = template; *next; next++)
        text_format(&text, strchr("%{|}", *next) ? "%%%c" : "%c", *next);
    const char *result = arena_string(arena, text.data, text.length);
    text_free(&text);
    return result;
}

// asm: "asm" {qualifier} "(" string [":" operands [":" operands [":" strings [":" names]]]] ")" ";"
void parse_asm_statement(Parser *parser, Statement *statement) {
    Qualifiers qualifiers = {0};
    const char *template = parse_template(parser, &qualifiers);
    statement->kind = STATEMENT_ASM;
    if (!at(parser, ':') && !qualifiers.is_goto) {
        statement->text = escaped(parser->arena, template);
    } else {
        Reader reader = {parser, .result = statement->extended_asm = NEW(parser->arena, AsmStatement)};
        ExtendedAsm *assembly = reader.result->assembly = NEW(&parser->unit->module->arena, ExtendedAsm);
        for (int section = 0; section < 3 + qualifiers.is_goto && accept(parser, ':'); section++)
            for (bool goes_on = !at(parser, ':') && !at(parser, ')'); goes_on; goes_on = accept(parser, ','))
                parse_item(&reader, section);
        if (reader.names.count + reader.read_output_count > MOST_ASM_OPERANDS)
            reject(parser->front, statement->position, "an asm can have at most %d operands", MOST_ASM_OPERANDS);
        if (qualifiers.is_goto && !reader.result->labels.count)
            reject(parser->front, statement->position, "an asm goto needs labels");
        assembly->text = module_string(parser->unit, number_operands(&reader, template, statement->position));
        assembly->operands = reader.operands.items;
        assembly->label_count = (uint32_t)reader.result->labels.count;
        assembly->is_inline = qualifiers.is_inline;
        assembly->is_volatile = qualifiers.is_volatile || qualifiers.is_goto || !reader.output_count;
    }
    expect(parser, ')');
    expect(parser, ';');
}
