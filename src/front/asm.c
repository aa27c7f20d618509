// asm statements: basic ones, and the empty extended ones that code uses as barriers to the optimizer.
#include "parser.h"

#include <string.h>

static const char *parse_template(Parser *parser) {
    advance(parser);
    while (accept(parser, KEYWORD_VOLATILE) || accept(parser, KEYWORD_INLINE))
        continue;
    if (at(parser, KEYWORD_GOTO))
        reject(parser->front, parser->token.position, "extended asm is not supported");
    expect(parser, '(');
    return parse_string(parser)->bytes;
}

static void finish_asm(Parser *parser) {
    expect(parser, ')');
    expect(parser, ';');
}

const char *parse_basic_asm(Parser *parser) {
    const char *text = parse_template(parser);
    finish_asm(parser);
    return text;
}

// operand: ["[" name "]"] string "(" expression ")". An empty template changes nothing, so an operand that is both
// read and written keeps its value. Each operand, or its address, passes through an `asm` instruction.
static Expression *parse_operand(Parser *parser, bool is_output) {
    if (accept(parser, '[')) {
        expect_identifier(parser);
        expect(parser, ']');
    }
    const Expression *constraint = parse_string(parser);
    expect(parser, '(');
    Expression *operand = parse_expression(parser);
    expect(parser, ')');
    Position position = constraint->position;
    bool is_memory = operand->is_lvalue && !is_bit_field(operand) && strchr(constraint->bytes, 'm') &&
                     !strpbrk(constraint->bytes, "rg");
    Expression *value = is_memory ? make_address_of(parser, operand, position) : value_of(parser, operand);
    if ((is_output && *constraint->bytes != '+' && !is_memory) || value->type->machine == IR_VOID)
        reject(parser->front, position,
               "extended asm is not supported, except as an empty barrier with inputs and \"+\" operands");
    return make_primitive(parser, OP_ASM, value->type, &value, 1, position);
}

// asm: "asm" {qualifier} "(" string [":" operands [":" operands [":" strings]]] ")" ";"
void parse_asm_statement(Parser *parser, Statement *statement) {
    const char *template = parse_template(parser);
    statement->kind = STATEMENT_ASM;
    if (at(parser, ':') && template[strspn(template, " \t\n")]) {
        require_unsupported(parser, statement->position, "extended asm");
        for (long depth = parser->parenthesis_depth;
             !at(parser, TOKEN_END) && !(at(parser, ')') && parser->parenthesis_depth == depth);)
            advance(parser);
    }
    for (int section = 0; section < 3 && accept(parser, ':'); section++) {
        if (at(parser, ':') || at(parser, ')'))
            continue;
        do
            if (section == 2)
                parse_string(parser);
            else
                statement->value = make_comma(parser, statement->value, parse_operand(parser, section == 0));
        while (accept(parser, ','));
    }
    finish_asm(parser);
    Text escaped = {0};
    for (; *template; template ++)
        text_format(&escaped, strchr("%{|}", *template) ? "%%%c" : "%c", *template);
    statement->text = arena_string(parser->arena, escaped.data, escaped.length);
    text_free(&escaped);
}
