// The __builtin_ functions that concern types, variadics and control. Numeric and atomic ones have their own files.
#include "front/parse/parser.h"

#include <string.h>

#define DEFAULT_EXPECTATION 0.9 // as in GCC

Expression *make_primitive(Parser *parser, Opcode opcode, const Type *type, Expression **arguments, size_t count,
                           Position position) {
    Expression *primitive = new_expression(parser, EXPRESSION_PRIMITIVE, type, position, NULL, NULL);
    Expressions list = {arena_copy(parser->arena, arguments, count * sizeof *arguments), count, count};
    primitive->opcode = opcode;
    primitive->arguments = arena_copy(parser->arena, &list, sizeof list);
    return primitive;
}

Expression *call_intrinsic(Parser *parser, const char *name, const Type *result, Expression **arguments, size_t count,
                           Position position) {
    Expression *call = make_primitive(parser, OP_CALL, result, arguments, count, position);
    call->template = name;
    return call;
}

static const Type *void_type(void) { return basic_type(TYPE_VOID); }
static Expression *make_int(Parser *parser, Int128 value, Position position) {
    return make_integer(parser, basic_type(TYPE_INT), value, position);
}

static Expression *as_va_list(Parser *parser, Expression *list) {
    list = value_of(parser, list);
    if (!is_pointer(list->type) || list->type->target->record != parser->va_list->target->record)
        reject(parser->front, list->position, "expected a va_list, not '%s'", type_text(parser->front, list->type));
    return list;
}

BUILTIN(build_va_start) {
    if (!parser->function || !parser->function->entity->type->is_variadic)
        reject(parser->front, position, "va_start is used in a function that has no '...'");
    if (parser->function->entity->type->is_ms_abi)
        reject(parser->front, position, "a function with 'ms_abi' needs __builtin_ms_va_start");
    return make_primitive(parser, OP_VA_START, void_type(), (Expression *[]){as_va_list(parser, arguments[0])}, 1,
                          position);
}

BUILTIN(build_va_end) { return make_cast(parser, as_va_list(parser, arguments[0]), void_type(), position); }

BUILTIN(build_va_copy) {
    Expression *to = make_dereference(parser, as_va_list(parser, arguments[0]), position);
    Expression *from = make_dereference(parser, as_va_list(parser, arguments[1]), position);
    return make_cast(parser, make_assignment(parser, to, from, position), void_type(), position);
}

BUILTIN(parse_va_arg) {
    Expression *list = parse_assignment(parser), *sizes;
    expect(parser, ',');
    const Type *type = unqualified(parser->front, parse_type_with_sizes(parser, &sizes));
    if (!is_complete(type) || type->kind == TYPE_ARRAY || type->kind == TYPE_UNSUPPORTED)
        reject(parser->front, position, "va_arg cannot read the type '%s'", type_text(parser->front, type));
    const Type *passed = argument_type(type);
    if (size_of(passed) != size_of(type))
        warn_at(parser->front, WARNING_OTHER, position, "'%s' is promoted to '%s' when it is passed through '...'",
                type_text(parser->front, type), type_text(parser->front, passed));
    Expression *value =
        is_ms_list(list) ? read_ms_argument(parser, list, passed, position)
                         : new_expression(parser, EXPRESSION_VA_ARG, passed, position, as_va_list(parser, list), NULL);
    return make_comma(parser, sizes, convert(parser, value, type));
}

// offsetof: type-name "," name {"." name | "[" expression "]"}
BUILTIN(parse_offsetof) {
    Expression *object = make_dereference(
        parser, make_integer(parser, pointer_to(parser->front, parse_type_name(parser)), 0, position), position);
    expect(parser, ',');
    for (bool is_member = true; is_member || accept(parser, '['); is_member = accept(parser, '.')) {
        Position start = parser->token.position;
        if (is_member) {
            object = make_member(parser, object, expect_identifier(parser), start);
        } else {
            object = make_dereference(parser, make_binary(parser, '+', object, parse_expression(parser), start), start);
            expect(parser, ']');
        }
    }
    return convert(parser, make_address_of(parser, object, position), basic_type(TYPE_UNSIGNED_LONG));
}

BUILTIN(parse_types_compatible) {
    const Type *first = parse_type_name(parser);
    expect(parser, ',');
    return make_int(parser, are_compatible_unqualified(first, parse_type_name(parser)), position);
}

BUILTIN(parse_choose) {
    bool takes_first = parse_integer_constant(parser);
    expect(parser, ',');
    Expression *first = parse_assignment(parser);
    expect(parser, ',');
    Expression *second = parse_assignment(parser);
    return takes_first ? first : second;
}

BUILTIN(build_classify_type) {
    const Type *type = arguments[0]->type;
    return make_int(parser,
                    is_integer(type)            ? 1
                    : is_pointer(type)          ? 5
                    : is_floating(type)         ? 8
                    : is_complex(type)          ? 9
                    : type->kind == TYPE_STRUCT ? 12
                                                : 13,
                    position);
}

BUILTIN(build_expect) {
    Expression *value = convert_as_if_assigned(parser, arguments[0], basic_type(TYPE_LONG), "argument 1");
    Expression *expected = convert_as_if_assigned(parser, arguments[1], basic_type(TYPE_LONG), "argument 2");
    double probability = DEFAULT_EXPECTATION;
    if (builtin->count == 3) {
        const Expression *given = convert_as_if_assigned(parser, arguments[2], basic_type(TYPE_DOUBLE), "argument 3");
        if (!is_constant(given) || !(given->number.real >= 0 && given->number.real <= 1))
            reject(parser->front, given->position, "a probability must be a constant from 0 to 1");
        probability = (double)given->number.real;
    }
    if (!is_constant(expected) || is_constant(value))
        return make_comma(parser, is_constant(expected) ? NULL : expected, value);
    Expression *hint = new_expression(parser, EXPRESSION_EXPECT, value->type, position, value, expected);
    hint->probability = probability;
    return hint;
}

BUILTIN(build_unreachable) { return make_primitive(parser, OP_UNREACHABLE, void_type(), NULL, 0, position); }

BUILTIN(build_trap) {
    return make_comma(parser, call_intrinsic(parser, builtin->name, void_type(), NULL, 0, position),
                      build_unreachable(parser, builtin, arguments, position));
}

// Its memory lasts until the function returns, so the arrays that lie above it in the stack must stay too.
BUILTIN(build_alloca) {
    for (Cleanup *cleanup = parser->at.cleanups; cleanup; cleanup = cleanup->outer)
        cleanup->array = NULL;
    Expression *size = convert_as_if_assigned(parser, arguments[0], basic_type(TYPE_UNSIGNED_LONG), "argument 1");
    return make_primitive(parser, OP_ALLOCATE, pointer_to(parser->front, void_type()), &size, 1, position);
}

BUILTIN(build_aligned_alloca) {
    if (!is_constant(arguments[1]) || !is_integer(arguments[1]->type) || arguments[1]->number.integer < 8 ||
        arguments[1]->number.integer > LARGEST_ALIGNMENT ||
        (arguments[1]->number.integer & (arguments[1]->number.integer - 1)))
        reject(parser->front, position, "'%s' needs a constant power of two, in bits", builtin->name);
    const Type *size_type = basic_type(TYPE_UNSIGNED_LONG);
    Expression *slack = make_integer(parser, size_type, arguments[1]->number.integer / 8 - 1, position);
    Expression *size = make_binary(parser, '+', arguments[0], slack, position),
               *start = build_alloca(parser, builtin, &size, position);
    Expression *last = make_binary(parser, '+', convert(parser, start, size_type), slack, position);
    return convert(parser, make_binary(parser, '&', last, make_unary(parser, '~', slack, position), position),
                   start->type);
}

static Expression *parse_any_pointer(Parser *parser) {
    const Type *type =
        pointer_to(parser->front, qualified(parser->front, void_type(), QUALIFIER_CONST | QUALIFIER_VOLATILE));
    return convert_as_if_assigned(parser, parse_assignment(parser), type, "argument 1");
}

// prefetch: address ["," is-for-writing ["," locality]]
BUILTIN(parse_prefetch) {
    Expression *operands[3] = {parse_any_pointer(parser)};
    size_t count = 1;
    for (; count < 3 && accept(parser, ','); count++) {
        Expression *hint = value_of(parser, parse_assignment(parser));
        bool is_valid = is_constant(hint) && is_integer(hint->type) && (Uint128)hint->number.integer <= 2 * count - 1;
        operands[count] =
            make_int(parser, is_valid ? hint->number.integer : 3 * (count - 1), position); // or the default
    }
    return call_intrinsic(parser, builtin->name, void_type(), operands, count, position);
}

BUILTIN(parse_assume_aligned) {
    Expression *pointer = parse_any_pointer(parser), *rest = NULL;
    while (accept(parser, ','))
        rest = make_comma(parser, rest, parse_assignment(parser));
    return make_comma(parser, rest, convert(parser, pointer, pointer_to(parser->front, void_type())));
}

// These concern the function's own frame, which it must therefore keep. In an always_inline one they mean its caller's.
BUILTIN(build_frame_query) {
    if (!parser->function || (builtin->count && (!is_constant(arguments[0]) || !is_integer(arguments[0]->type))))
        reject(parser->front, position, "'%s' must be in a function, and takes only a constant", builtin->name);
    if (parser->function->entity->type->is_ms_abi && !builtin->detail) // its entry has a frame of its own
        reject(parser->front, position, "'%s' is not supported in a function with 'ms_abi'", builtin->name);
    uint32_t *flags = &parser->function->entity->attributes.symbol_flags;
    *flags |= *flags & SYMBOL_ALWAYS_INLINE ? 0 : SYMBOL_NOINLINE;
    Expression *level = builtin->count ? convert(parser, arguments[0], basic_type(TYPE_UNSIGNED)) : NULL;
    return call_intrinsic(parser, builtin->name, builtin->detail ? void_type() : pointer_to(parser->front, void_type()),
                          &level, (size_t)builtin->count, position);
}

BUILTIN(build_thread_pointer) {
    return call_intrinsic(parser, builtin->name, pointer_to(parser->front, void_type()), NULL, 0, position);
}

// On x86, instructions see stores at once.
BUILTIN(build_clear_cache) {
    return make_cast(parser, make_comma(parser, arguments[0], arguments[1]), void_type(), position);
}

BUILTIN(build_identity) { return arguments[0]; }
BUILTIN(build_line) { return make_int(parser, position.line, position); }

BUILTIN(build_place_name) {
    return value_of(parser, make_string(parser,
                                        !builtin->detail   ? position.source->name
                                        : parser->function ? parser->function->entity->name->text
                                                           : "",
                                        position));
}

static const Expression *string_argument(const Expression *argument) {
    return argument->kind == EXPRESSION_ADDRESS && argument->left->kind == EXPRESSION_STRING ? argument->left : NULL;
}

BUILTIN(build_string_length) {
    const Expression *string = string_argument(arguments[0]);
    if (string)
        return make_integer(parser, basic_type(TYPE_UNSIGNED_LONG), strlen(string->bytes), position);
    return make_call(parser, refer_to_library_function(parser, "strlen", position), (Expressions){arguments, 1, 1},
                     position);
}

static const Builtin GENERAL_BUILTINS[] = {
    {"__builtin_va_start", build_va_start, .count = 2},
    {"__builtin_va_end", build_va_end, .count = 1},
    {"__builtin_va_copy", build_va_copy, .count = 2},
    {"__builtin_sysv_va_start", build_va_start, .count = 2},
    {"__builtin_sysv_va_end", build_va_end, .count = 1},
    {"__builtin_sysv_va_copy", build_va_copy, .count = 2},
    {"__builtin_va_arg", parse_va_arg, .count = PARSES_ITSELF},
    {"__builtin_offsetof", parse_offsetof, .count = PARSES_ITSELF},
    {"__builtin_types_compatible_p", parse_types_compatible, .count = PARSES_ITSELF},
    {"__builtin_choose_expr", parse_choose, .count = PARSES_ITSELF},
    {"__builtin_classify_type", build_classify_type, .count = 1},
    {"__builtin_expect", build_expect, .count = 2},
    {"__builtin_expect_with_probability", build_expect, .count = 3},
    {"__builtin_unreachable", build_unreachable, .count = 0},
    {"__builtin_trap", build_trap, .count = 0},
    {"__builtin_alloca", build_alloca, .count = 1},
    {"alloca", build_alloca, .count = 1},
    {"__builtin_alloca_with_align", build_aligned_alloca, .count = 2},
    {"__builtin_prefetch", parse_prefetch, .count = PARSES_ITSELF},
    {"__builtin_assume_aligned", parse_assume_aligned, .count = PARSES_ITSELF},
    {"__builtin_dwarf_cfa", build_frame_query, .count = 0},
    {"__builtin_unwind_init", build_frame_query, .detail = true},
    {"__builtin_thread_pointer", build_thread_pointer, .count = 0},
    {"__builtin___clear_cache", build_clear_cache, .count = 2},
    {"__builtin_frob_return_addr", build_identity, .count = 1},
    {"__builtin_frame_address", build_frame_query, .count = 1},
    {"__builtin_return_address", build_frame_query, .count = 1},
    {"__builtin_extract_return_addr", build_identity, .count = 1},
    {"__builtin_LINE", build_line, .count = 0},
    {"__builtin_FILE", build_place_name, .count = 0},
    {"__builtin_FUNCTION", build_place_name, .detail = true},
    {"__builtin_strlen", build_string_length, .count = 1},
    {0}};

static const Builtin *const TABLES[] = {GENERAL_BUILTINS, COMPLEX_BUILTINS, NUMERIC_BUILTINS, ATOMIC_BUILTINS,
                                        QUERY_BUILTINS,   VECTOR_BUILTINS,  CPU_BUILTINS,     CONTROL_BUILTINS};

void register_builtins(Front *front) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        for (const Builtin *builtin = TABLES[i]; builtin->name; builtin++)
            intern(front, builtin->name, strlen(builtin->name))->builtin = builtin;
}

// These are too many to enter in the table of names beforehand.
static bool find_late_builtin(const char *name, Builtin *builtin) {
    return find_x86_builtin(name, builtin) || find_sized_atomic(name, builtin);
}

bool is_known_builtin(const char *name) {
    for (size_t i = 0; i < COUNT_OF(TABLES); i++)
        for (const Builtin *builtin = TABLES[i]; builtin->name; builtin++)
            if (!strcmp(builtin->name, name))
                return true;
    return is_library_builtin(name) || find_late_builtin(name, &(Builtin){0});
}

void recognize_builtin(Parser *parser, Name *name) {
    Builtin builtin;
    if (!name->builtin && *name->text == '_' && find_late_builtin(name->text, &builtin))
        name->builtin = arena_copy(parser->arena, &builtin, sizeof builtin);
}

Expression *parse_builtin(Parser *parser, const Token *name) {
    const Builtin *builtin = name->name->builtin;
    if (builtin->count == PARSES_ITSELF) {
        expect(parser, '(');
        Expression *result = builtin->build(parser, builtin, NULL, name->position);
        expect(parser, ')');
        return result;
    }
    Expressions arguments = parse_arguments(parser);
    if (arguments.count != (size_t)builtin->count)
        reject(parser->front, name->position, "'%s' takes %d argument%s", builtin->name, builtin->count,
               builtin->count == 1 ? "" : "s");
    for (size_t i = 0; i < arguments.count; i++)
        arguments.items[i] = value_of(parser, arguments.items[i]);
    return builtin->build(parser, builtin, arguments.items, name->position);
}
