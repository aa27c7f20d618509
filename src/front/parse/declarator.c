// Declarators and type names. A declarator is read into steps, which are then applied to the base type.
#include "front/warn/warn.h"

typedef VECTOR(Step *) Steps; // from the name outwards

static Step *new_step(Parser *parser, TypeKind kind) {
    Step *step = NEW(parser->arena, Step);
    step->kind = kind;
    step->position = parser->token.position;
    return step;
}

static void parse_qualifiers(Parser *parser, Step *step, Attributes *attributes) {
    for (;;) {
        int kind = parser->token.kind;
        if (kind >= KEYWORD_CONST && kind <= KEYWORD_ATOMIC)
            step->qualifiers |= 1U << (kind - KEYWORD_CONST);
        else if (kind == KEYWORD_STATIC && step->kind == TYPE_ARRAY)
            step->is_static = true;
        else if (kind != KEYWORD_ATTRIBUTE)
            return;
        kind == KEYWORD_ATTRIBUTE ? parse_attributes(parser, attributes) : advance(parser);
    }
}

const Type *adjust_parameter(Parser *parser, const Declarator *declarator) {
    const Type *type = declarator->type;
    if (type->kind == TYPE_ARRAY)
        return qualified(parser->front, pointer_to(parser->front, type->target), declarator->array_qualifiers);
    return type->kind == TYPE_FUNCTION ? pointer_to(parser->front, type) : type;
}

static Entity *declare_parameter(Parser *parser, Name *name, const Type *type, Position position) {
    Entity *parameter = new_entity(parser, ENTITY_VARIABLE, name, type, position);
    parameter->is_parameter = true;
    if (name && entity_in_this_scope(parser, name))
        report_redefinition(parser, position, "redefinition of parameter '%s'", entity_in_this_scope(parser, name));
    if (name)
        bind_entity(parser, parameter);
    return parameter;
}

static void parse_parameter(Parser *parser, Step *step) {
    size_t start = parser->tokens_read;
    Specifiers specifiers = parse_specifiers(parser, true);
    if (parser->tokens_read == start || !specifiers.type)
        reject_token(parser, "a parameter's type");
    if ((specifiers.storage && specifiers.storage != KEYWORD_REGISTER) || specifiers.is_thread_local ||
        specifiers.is_inline || specifiers.is_noreturn || specifiers.alignas_value)
        error_at(parser->front, specifiers.position,
                 "the only storage class or specifier for a parameter is 'register'");
    Declarator declarator = parse_declarator(parser, &specifiers, NAME_OPTIONAL);
    const Type *type = adjust_parameter(parser, &declarator);
    if (type->kind == TYPE_VOID) {
        if (declarator.name || type->qualifiers || step->parameters.count || !at(parser, ')'))
            error_at(parser->front, declarator.position,
                     "'void' must be the only parameter, without a name or qualifier");
        return;
    }
    Entity *parameter = declare_parameter(parser, declarator.name, type, declarator.position);
    parameter->attributes = declarator.attributes;
    parameter->was_array = declarator.type->kind == TYPE_ARRAY && declarator.type->target != parser->va_list->target;
    parameter->is_register = specifiers.storage == KEYWORD_REGISTER;
    PUSH(parser->arena, step->parameters, parameter);
}

// parameters: [name {"," name} | parameter {"," parameter} ["," "..."]] ")"
static Step *parse_parameters(Parser *parser) {
    Step *step = new_step(parser, TYPE_FUNCTION);
    Expression *outer_sizes = parser->pending_sizes;
    size_t outer_bindings = parser->bindings.count;
    parser->pending_sizes = NULL;
    parser->at.prototype_depth++;
    enter_scope(parser);
    bool lists_names = at(parser, TOKEN_IDENTIFIER) && !starts_type_name(&parser->token) &&
                       (peek(parser)->kind == ',' || peek(parser)->kind == ')');
    step->has_prototype = !lists_names && !at(parser, ')');
    while (lists_names || step->has_prototype) {
        Position position = parser->token.position;
        if (lists_names)
            PUSH(parser->arena, step->parameters,
                 declare_parameter(parser, expect_identifier(parser), basic_type(TYPE_INT), position));
        else if (!(step->is_variadic = step->parameters.count && accept(parser, TOKEN_ELLIPSIS)))
            parse_parameter(parser, step);
        if (step->is_variadic || !accept(parser, ','))
            break;
    }
    for (size_t i = outer_bindings; i < parser->bindings.count; i++)
        PUSH(parser->arena, step->bindings, *parser->bindings.items[i]);
    leave_scope(parser);
    parser->at.prototype_depth--;
    step->sizes = parser->pending_sizes;
    parser->pending_sizes = outer_sizes;
    expect(parser, ')');
    return step;
}

// array: {qualifier | "static"} [assignment | "*"] "]"
static Step *parse_array(Parser *parser) {
    Step *step = new_step(parser, TYPE_ARRAY);
    parse_qualifiers(parser, step, &(Attributes){0});
    if ((step->is_star = at(parser, '*') && peek(parser)->kind == ']'))
        advance(parser);
    else if (!at(parser, ']') || step->is_static)
        step->length = value_of(parser, parse_assignment(parser));
    expect(parser, ']');
    return step;
}

// declarator: {"*" qualifiers} [name | "(" declarator ")"] {"[" array | "(" parameters}
static void parse_steps(Parser *parser, Declarator *declarator, Steps *steps, Naming naming) {
    enter_nesting(parser);
    parse_attributes(parser, &declarator->attributes);
    if (accept(parser, '*')) {
        Step *pointer = new_step(parser, TYPE_POINTER);
        parse_qualifiers(parser, pointer, &declarator->attributes);
        parse_steps(parser, declarator, steps, naming);
        PUSH(parser->arena, *steps, pointer);
        leave_nesting(parser);
        return;
    }
    if (at(parser, TOKEN_IDENTIFIER) && naming != NAME_FORBIDDEN) {
        declarator->position = parser->token.position;
        declarator->name = expect_identifier(parser);
    } else if (accept(parser, '(')) {
        parse_attributes(parser, &declarator->attributes);
        if (naming != NAME_REQUIRED && (at(parser, ')') || starts_declaration(&parser->token))) {
            PUSH(parser->arena, *steps, parse_parameters(parser));
        } else {
            parse_steps(parser, declarator, steps, naming);
            expect(parser, ')');
        }
    } else if (naming == NAME_REQUIRED) {
        reject_token(parser, "a name");
    }
    for (;;) {
        if (at_standard_attributes(parser))
            parse_attributes(parser, &declarator->attributes);
        bool is_array = accept(parser, '[');
        if (!is_array && !accept(parser, '('))
            break;
        PUSH(parser->arena, *steps, is_array ? parse_array(parser) : parse_parameters(parser));
    }
    leave_nesting(parser);
}

static void give_variable_length(Parser *parser, Type *array, const Step *step) {
    const Type *size_type = basic_type(TYPE_UNSIGNED_LONG);
    array->is_variably_modified = true;
    array->size_holder = new_entity(parser, ENTITY_VARIABLE, NULL, size_type, step->position);
    if (!step->length)
        return;
    if (!is_constant(step->length))
        warn_at(parser->front, WARNING_VLA, step->position, "this array has a variable length");
    if (!parser->function && !parser->at.prototype_depth)
        reject(parser->front, step->position, "an array at file scope needs a constant length");
    Expression *size = make_binary(parser, '*', convert(parser, step->length, size_type),
                                   make_size(parser, array->target, step->position), step->position);
    Expression *assignment =
        make_assignment(parser, make_reference(parser, array->size_holder, step->position), size, step->position);
    parser->pending_sizes = make_comma(parser, parser->pending_sizes, assignment);
}

static const Type *apply_array(Parser *parser, const Type *element, const Step *step) {
    Front *front = parser->front;
    const Expression *length = step->length;
    if (!is_complete(element))
        reject(front, step->position, "an array cannot have elements of %s type '%s'",
               element->kind == TYPE_FUNCTION ? "function" : "incomplete", type_text(front, element));
    if (length && !is_integer(length->type))
        reject(front, length->position, "an array's length must be an integer");
    if (step->is_star && !parser->at.prototype_depth)
        reject(front, step->position, "'[*]' is allowed only in a prototype");
    if (size_of(element) % alignment_of(element))
        error_at(front, step->position, "the size of an array's elements must be a multiple of their alignment");
    if (is_record(element) && element->record->has_flexible_member)
        warn_at(front, WARNING_PEDANTIC, step->position, "array of structs with a flexible array member");
    Type *array = derive_type(front, TYPE_ARRAY, element);
    if (length && is_constant(length)) {
        Int128 count = length->number.integer;
        if (count < 0 || count > LARGEST_OBJECT || count * size_of(element) > LARGEST_OBJECT) {
            error_at(front, length->position,
                     count < 0 ? "this array has a negative length" : "this array is too large");
            count = 1;
        }
        if (!count)
            warn_at(front, WARNING_PEDANTIC, length->position, "this array has the length zero");
        array->has_length = !has_variable_size(element);
        array->length = array->has_length ? (uint64_t)count : 0;
    }
    if (step->is_star || (length && !array->has_length))
        give_variable_length(parser, array, step);
    return array;
}

static const Type *apply_function(Parser *parser, const Type *result, const Step *step) {
    if (result->kind == TYPE_ARRAY || result->kind == TYPE_FUNCTION)
        reject(parser->front, step->position, "a function cannot return %s",
               result->kind == TYPE_ARRAY ? "an array" : "a function");
    Type *function = derive_type(parser->front, TYPE_FUNCTION, unqualified(parser->front, result));
    function->has_prototype = step->has_prototype;
    function->is_variadic = step->is_variadic;
    if (step->has_prototype)
        function->parameters = step->parameters;
    for (size_t i = 0; i < function->parameters.count; i++)
        function->depth = (uint16_t)MAXIMUM(function->depth, function->parameters.items[i]->type->depth + 1);
    return function;
}

static const Type *apply_step(Parser *parser, const Type *type, const Step *step) {
    if (type->depth >= DEEPEST_NESTING)
        fatal_at(parser->front, step->position, "this type is derived more than %d levels deep", DEEPEST_NESTING);
    if (step->kind != TYPE_POINTER)
        return (step->kind == TYPE_ARRAY ? apply_array : apply_function)(parser, type, step);
    if ((step->qualifiers & QUALIFIER_RESTRICT) && type->kind == TYPE_FUNCTION)
        error_at(parser->front, step->position, "'restrict' needs a pointer to an object");
    return qualified(parser->front, pointer_to(parser->front, type), step->qualifiers);
}

Declarator parse_declarator(Parser *parser, const Specifiers *specifiers, Naming naming) {
    Declarator declarator = {
        .position = parser->token.position, .type = specifiers->type, .attributes = specifiers->attributes};
    Steps steps = {0};
    parse_steps(parser, &declarator, &steps, naming);
    declarator.attributes.is_ms_abi_inside = declarator.attributes.is_ms_abi && !specifiers->attributes.is_ms_abi;
    if (naming == NAME_REQUIRED && accept(parser, KEYWORD_ASM)) {
        expect(parser, '(');
        declarator.attributes.assembler_name = parse_string(parser)->bytes;
        expect(parser, ')');
    }
    parse_attributes(parser, &declarator.attributes);
    if (specifiers->lacks_type)
        warn_at(parser->front, WARNING_IMPLICIT_INT, declarator.position, "this declaration has no type");
    if (declarator.attributes.vector_size)
        declarator.type =
            apply_vector_size(parser, declarator.type, declarator.attributes.vector_size, declarator.position);
    for (size_t i = steps.count; i-- > 0;) {
        const Step *step = steps.items[i];
        if (step->kind == TYPE_ARRAY && (step->qualifiers || step->is_static) && (i || !parser->at.prototype_depth))
            error_at(parser->front, step->position,
                     "'static' and qualifiers belong only in the first brackets of a parameter");
        const Entity *earlier = declarator.name && !i ? declarator.name->linked : NULL;
        if (step->kind == TYPE_FUNCTION && !step->has_prototype && !(earlier && earlier->type->has_prototype))
            warn_at(parser->front, WARNING_STRICT_PROTOTYPES, step->position, "this function's type has no prototype");
        declarator.type = apply_step(parser, declarator.type, step);
        declarator.array_qualifiers = step->qualifiers;
        declarator.function = step->kind == TYPE_FUNCTION ? step : NULL;
    }
    bool names_type = specifiers->storage == KEYWORD_TYPEDEF || naming == NAME_FORBIDDEN;
    declarator.type = apply_type_attributes(parser, declarator.type, &declarator.attributes, names_type);
    if (specifiers->alignas_value && specifiers->alignas_value < alignment_of(declarator.type))
        error_at(parser->front, declarator.position, "_Alignas cannot lower the alignment of a type");
    return declarator;
}

// type-name: specifiers abstract-declarator
const Type *parse_type_name(Parser *parser) {
    Specifiers specifiers = parse_specifiers(parser, false);
    if (specifiers.lacks_type && !specifiers.qualifiers)
        reject_token(parser, "a type");
    if (parser->function && parser->front->options->describes_source && specifiers.type && is_record(specifiers.type) &&
        !is_complex(specifiers.type))
        PUSH(parser->arena, parser->unit->named_records, specifiers.type);
    return parse_declarator(parser, &specifiers, NAME_FORBIDDEN).type;
}
