// The builtins that reach past the usual calling convention: jumps between frames, and the variadics of `ms_abi`.
#include "front/parse/parser.h"

enum { MS_WORD = 8 };

// A call, to a function that the back end expands (legalize/jumps.c).
static Expression *call_with_buffer(Parser *parser, const char *name, TypeKind result, uint32_t flags,
                                    Expression *buffer, Position position) {
    Type *type = derive_type(parser->front, TYPE_FUNCTION, basic_type(result));
    type->has_prototype = true;
    PUSH(parser->arena, type->parameters,
         new_entity(parser, ENTITY_VARIABLE, NULL, pointer_to(parser->front, basic_type(TYPE_VOID)), position));
    Expression *function = refer_to_function(parser, name, type, position);
    function->entity->attributes.symbol_flags |= flags;
    Expressions arguments = {0};
    PUSH(parser->arena, arguments, buffer);
    return make_call(parser, function, arguments, position);
}

BUILTIN(build_setjmp) {
    return call_with_buffer(parser, builtin->name, TYPE_INT, SYMBOL_RETURNS_TWICE, arguments[0], position);
}

BUILTIN(build_longjmp) {
    if (!is_constant(arguments[1]) || !is_integer(arguments[1]->type) || arguments[1]->number.integer != 1)
        reject(parser->front, position, "the second argument of '%s' must be 1", builtin->name);
    return call_with_buffer(parser, builtin->name, TYPE_VOID, SYMBOL_NORETURN, arguments[0], position);
}

// It points at the next word.
bool is_ms_list(const Expression *list) {
    return list->is_lvalue && is_pointer(list->type) && list->type->target->kind == TYPE_CHAR;
}

static Expression *parse_ms_list(Parser *parser) {
    Expression *list = parse_assignment(parser);
    if (!is_ms_list(list))
        reject(parser->front, list->position, "expected a __builtin_ms_va_list, not '%s'",
               type_text(parser->front, list->type));
    return list;
}

static Expression *set_list(Parser *parser, Expression *list, Expression *value, Position position) {
    return make_cast(parser, make_assignment(parser, list, value, position), basic_type(TYPE_VOID), position);
}

BUILTIN(parse_ms_start) {
    FunctionBody *function = parser->function;
    if (!function || !function->entity->type->is_variadic || !function->entity->type->is_ms_abi)
        reject(parser->front, position, "'%s' needs a function with '...' and 'ms_abi'", builtin->name);
    Expression *list = parse_ms_list(parser);
    expect(parser, ',');
    parse_assignment(parser);
    if (!function->ms_list)
        function->ms_list =
            new_entity(parser, ENTITY_VARIABLE, NULL, pointer_to(parser->front, parser->plain_char), position);
    return set_list(parser, list, make_reference(parser, function->ms_list, position), position);
}

BUILTIN(parse_ms_copy) {
    Expression *list = parse_ms_list(parser);
    expect(parser, ',');
    return set_list(parser, list, parse_assignment(parser), position);
}

BUILTIN(parse_ms_end) { return make_cast(parser, parse_ms_list(parser), basic_type(TYPE_VOID), position); }

Expression *read_ms_argument(Parser *parser, Expression *list, const Type *type, Position position) {
    Front *front = parser->front;
    Expression *address = make_bound(parser, make_address_of(parser, list, position));
    Expression *word = make_bound(parser, make_dereference(parser, address, position));
    uint32_t room = is_ms_word(type) && is_all_padding(type) ? 0 : MS_WORD;
    Expression *next =
        make_binary(parser, '+', word, make_integer(parser, basic_type(TYPE_INT), room, position), position);
    Type *held = copy_type(front, is_ms_word(type) ? type : pointer_to(front, type));
    held->may_alias = true;
    Expression *value = make_dereference(parser, convert(parser, word, pointer_to(front, held)), position);
    value = is_ms_word(type) ? value : make_dereference(parser, value, position);
    value = make_comma(parser, set_list(parser, make_dereference(parser, address, position), next, position), value);
    return make_let(parser, address, make_let(parser, word, value));
}

const Builtin CONTROL_BUILTINS[] = {{BUILTIN_SETJMP, build_setjmp, .count = 1},
                                    {BUILTIN_LONGJMP, build_longjmp, .count = 2},
                                    {"__builtin_ms_va_start", parse_ms_start, .count = PARSES_ITSELF},
                                    {"__builtin_ms_va_copy", parse_ms_copy, .count = PARSES_ITSELF},
                                    {"__builtin_ms_va_end", parse_ms_end, .count = PARSES_ITSELF},
                                    {0}};
