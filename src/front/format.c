// -Wformat-security: a call whose format is not the program's own text, and has nothing to format.
#include "parser.h"

// glibc leaves the attribute off these, because GCC knows them.
static uint32_t format_position(const Entity *function) {
    static const char *const BY_POSITION[] = {"printf scanf", "fprintf sprintf fscanf sscanf", "snprintf"};
    for (uint32_t i = 0; i < COUNT_OF(BY_POSITION) && function->name && !function->is_internal; i++)
        if (is_among(function->name->text, BY_POSITION[i]))
            return i + 1;
    return function->attributes.format_position;
}

static bool is_own_text(const Expression *format) {
    switch (format->kind) {
    case EXPRESSION_STRING:
    case EXPRESSION_CONSTANT:
        return true;
    case EXPRESSION_ENTITY:
        return qualifiers_of(format->type) & QUALIFIER_CONST;
    case EXPRESSION_ADDRESS:
    case EXPRESSION_CONVERT:
    case EXPRESSION_DEREFERENCE:
    case EXPRESSION_ELEMENT:
        return is_own_text(format->left);
    case EXPRESSION_COMMA:
    case EXPRESSION_LET:
        return is_own_text(format->right);
    case EXPRESSION_CONDITIONAL:
        return is_own_text(format->left) && is_own_text(format->right);
    case EXPRESSION_CALL: // as gettext("text") is
        for (size_t i = 0; i < format->arguments->count; i++)
            if (is_pointer(format->arguments->items[i]->type) && is_own_text(format->arguments->items[i]))
                return true;
        return false;
    default:
        return false;
    }
}

void check_format(Parser *parser, const Expression *callee, const Expressions *arguments) {
    callee = callee->kind == EXPRESSION_ADDRESS ? callee->left : callee;
    if (parser->front->warnings.is_on[WARNING_FORMAT_SECURITY] && callee->kind == EXPRESSION_ENTITY &&
        arguments->count && arguments->count == format_position(callee->entity) && !is_own_text(LAST(*arguments)))
        warn_at(parser->front, WARNING_FORMAT_SECURITY, LAST(*arguments)->position,
                "the format is not a string literal, and there are no arguments for it");
}
