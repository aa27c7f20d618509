// Checks the formats of printf, scanf and their like against the arguments.
#include "warn.h"

#include <string.h>

typedef struct Checker {
    Parser *parser;
    FormatAttribute format;
    const Expressions *arguments;
    size_t next; // the argument for the next conversion
    Position position;
} Checker;

// glibc leaves the attribute off these, because GCC knows them.
static FormatAttribute format_of(const Entity *function) {
    static const char *const BY_POSITION[] = {"printf scanf", "fprintf sprintf fscanf sscanf", "snprintf"};
    const char *name = function->name->text;
    for (uint32_t i = 0;
         i < COUNT_OF(BY_POSITION) && (!function->position.source || function->position.source->is_system); i++)
        if (is_among(name, BY_POSITION[i]))
            return (FormatAttribute){i + 1, i + 2, ends_with(name, "scanf") ? FORMAT_SCANF : FORMAT_PRINTF};
    return function->attributes.format;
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

// The literal, perhaps before its translation; or NULL.
static const Expression *literal_of(const Expression *format) {
    format = unconverted(format);
    if (format->kind == EXPRESSION_CALL && format->left->kind == EXPRESSION_ADDRESS &&
        format->left->left->kind == EXPRESSION_ENTITY) {
        const char *name = format->left->left->entity->name->text;
        size_t index = is_among(name, "dgettext dcgettext");
        return (index || !strcmp(name, "gettext")) && index < format->arguments->count
                   ? literal_of(format->arguments->items[index])
                   : NULL;
    }
    return format->kind == EXPRESSION_ADDRESS && format->left->kind == EXPRESSION_STRING &&
                   size_of(format->left->type->target) == 1
               ? format->left
               : NULL;
}

// The sign does not matter.
static int family(TypeKind kind) {
    return kind == TYPE_CHAR                                          ? TYPE_SIGNED_CHAR
           : kind >= TYPE_SIGNED_CHAR && kind <= TYPE_UNSIGNED_INT128 ? (int)kind - ((int)kind - TYPE_SIGNED_CHAR) % 2
                                                                      : (int)kind;
}

// TYPE_VOID behind a pointer takes anything.
static void take_argument(Checker *checker, const char *start, const char *end, TypeKind kind, int pointers) {
    Front *front = checker->parser->front;
    const Type *wanted = basic_type(kind);
    for (int i = 0; i < pointers; i++)
        wanted = pointer_to(front, wanted);
    if (checker->next++ >= checker->arguments->count) {
        warn_at(front, WARNING_FORMAT, checker->position, "'%.*s' has no argument", (int)(end - start), start);
        return;
    }
    const Expression *argument = checker->arguments->items[checker->next - 1];
    const Type *type = argument->type;
    for (; pointers && is_pointer(type); pointers--)
        type = type->target;
    bool is_long_bit_field = is_bit_field(unconverted(argument)) && is_integer(wanted);
    if (pointers || (kind != TYPE_VOID && family(type->kind) != family(kind) && !is_long_bit_field))
        warn_at(front, WARNING_FORMAT, checker->position, "'%.*s' takes '%s', but argument %zu is '%s'",
                (int)(end - start), start, type_text(front, wanted), checker->next, type_text(front, argument->type));
}

static const char *skip_number(Checker *checker, const char *start, const char *next) {
    if (*next != '*' || checker->format.kind == FORMAT_SCANF)
        return next + strspn(next, "0123456789");
    take_argument(checker, start, next + 1, TYPE_INT, 0);
    return next + 1;
}

static TypeKind integer_kind(const char *length, size_t count) {
    return !count                                           ? TYPE_INT
           : *length == 'h'                                 ? (count == 2 ? TYPE_SIGNED_CHAR : TYPE_SHORT)
           : count == 2 || *length == 'q' || *length == 'L' ? TYPE_LONG_LONG
                                                            : TYPE_LONG;
}

// Returns what follows the conversion at `start`, or NULL if the rest cannot be matched to the arguments.
static const char *check_conversion(Checker *checker, const char *start) {
    bool scans = checker->format.kind == FORMAT_SCANF, skips = scans && start[1] == '*';
    const char *next = skip_number(checker, start, start + 1 + strspn(start + 1, scans ? "*'I" : "-+ #0'I"));
    next = *next == '.' && !scans ? skip_number(checker, start, next + 1) : next;
    bool allocates = scans && *next == 'm';
    const char *length = next + allocates;
    size_t count = strspn(length, "hlqLjzZt");
    char letter = length[count];
    next = length + count + 1;
    if (scans && letter == '[') {
        const char *first = next + (*next == '^');
        next = *first ? strchr(first + 1, ']') : NULL;
        letter = next++ ? 's' : '\0';
    }
    if (letter == '%' || (letter == 'm' && !scans) || (letter && skips))
        return next;
    bool is_wide = count || letter == 'S' || letter == 'C';
    if (letter && strchr("diouxXbBn", letter)) {
        TypeKind kind = integer_kind(length, count);
        take_argument(checker, start, next, scans || letter == 'n' ? kind : MAXIMUM(kind, TYPE_INT),
                      scans || letter == 'n');
    } else if (letter && strchr("eEfFgGaA", letter) && !(scans && letter == 'a' && *next && strchr("sS[", *next))) {
        take_argument(checker, start, next,
                      count && (*length != 'l' || count == 2) ? TYPE_LONG_DOUBLE
                      : count || !scans                       ? TYPE_DOUBLE
                                                              : TYPE_FLOAT,
                      scans);
    } else if (letter && strchr("cCsS", letter)) {
        bool is_value = !scans && (letter == 'c' || letter == 'C');
        take_argument(checker, start, next, is_wide || is_value ? TYPE_INT : TYPE_CHAR, !is_value + allocates);
    } else if (letter == 'p') {
        take_argument(checker, start, next, TYPE_VOID, 1 + scans);
    } else {
        if (!letter || !strchr("aDH", letter))
            warn_at(checker->parser->front, WARNING_FORMAT, checker->position, "'%.*s' is not a conversion",
                    (int)(length + count - start) + !!length[count], start);
        return NULL;
    }
    return next;
}

void check_format(Parser *parser, const Entity *function, const Expressions *arguments, Position position) {
    if (!function || !function->type->is_variadic ||
        !(is_wanted(parser, WARNING_FORMAT) || is_wanted(parser, WARNING_FORMAT_SECURITY)))
        return;
    FormatAttribute format = format_of(function);
    if (!format.position || format.position > arguments->count)
        return;
    const Expression *argument = arguments->items[format.position - 1], *literal = literal_of(argument);
    if (arguments->count == format.position && !is_own_text(argument))
        warn_at(parser->front, WARNING_FORMAT_SECURITY, argument->position,
                "the format is not a string literal, and there are no arguments for it");
    if (!literal || format.kind == FORMAT_OTHER || strchr(literal->bytes, '$') || !is_wanted(parser, WARNING_FORMAT))
        return;
    position = literal->position.expansion ? position : literal->position;
    Checker checker = {parser, format, arguments, format.first_argument - 1, position};
    const char *next = literal->bytes;
    while (next && strchr(next, '%'))
        next = check_conversion(&checker, strchr(next, '%'));
    if (next && checker.next < arguments->count)
        warn_at(parser->front, WARNING_FORMAT_EXTRA_ARGUMENTS, position,
                "there are more arguments than the format takes");
}
