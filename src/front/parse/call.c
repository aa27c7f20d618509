// Calls and their arguments.
#include "front/warn/warn.h"

// arguments: "(" [assignment {"," assignment}] ")"
Expressions parse_arguments(Parser *parser) {
    Expressions arguments = {0};
    expect(parser, '(');
    if (!at(parser, ')')) {
        do
            PUSH(parser->arena, arguments, parse_assignment(parser));
        while (accept(parser, ','));
    }
    expect(parser, ')');
    return arguments;
}

static void require_passable(Parser *parser, const Type *type, Position position) {
    Passing passing = classify_type(type);
    if (!is_complete(type))
        reject(parser->front, position, "'%s' is incomplete, and cannot be passed or returned",
               type_text(parser->front, type));
    if (size_of(type) > INT32_MAX || (passing.size && passing.classes[0] == CLASS_NONE) ||
        (type->kind == TYPE_UNSUPPORTED && !parser->at.unevaluated_depth))
        reject(parser->front, position, "passing or returning '%s' is not supported", type_text(parser->front, type));
}

Expression *make_call(Parser *parser, Expression *callee, Expressions arguments, Position position) {
    const Entity *named = callee->kind == EXPRESSION_ENTITY ? callee->entity : NULL;
    const char *name = named ? named->name->text : "the function";
    bool is_wrapper = named && named->inline_body && named->type == callee->type &&
                      !(parser->function && parser->function->entity == named->inline_body);
    if (is_wrapper && !parser->at.unevaluated_depth)
        require_body(parser, named->inline_body, position);
    if (named && named->attributes.options && (named->attributes.symbol_flags & SYMBOL_ALWAYS_INLINE))
        require_instruction_sets(parser, isa_after_flags(0, named->attributes.options), name, position);
    is_wrapper &= !parser->at.unevaluated_depth;
    callee = value_of(parser, is_wrapper ? make_reference(parser, named->inline_body, callee->position) : callee);
    const Type *type = callee->type->target;
    if (!is_pointer(callee->type) || type->kind != TYPE_FUNCTION)
        reject(parser->front, position, "'%s' is not a function, and cannot be called",
               type_text(parser->front, callee->type));
    size_t wanted = type->parameters.count;
    if (type->has_prototype && (arguments.count < wanted || (arguments.count > wanted && !type->is_variadic))) {
        error_at(parser->front, position, "too %s arguments to '%s', which takes %zu",
                 arguments.count < wanted ? "few" : "many", name, wanted);
        if (named && named->position.source)
            note_at(named->position, "it is declared here");
    }
    Expression *call = new_expression(parser, EXPRESSION_CALL, type->target, position, callee, NULL);
    check_size_argument(parser, named, &arguments);
    for (size_t i = 0; i < arguments.count; i++) {
        Expression *argument = value_of(parser, arguments.items[i]);
        char doing[96];
        snprintf(doing, sizeof doing, "argument %zu of '%.60s'", i + 1, name);
        argument = i < wanted ? convert_as_if_assigned(parser, argument, type->parameters.items[i]->type, doing)
                              : convert(parser, argument, argument_type(argument->type));
        require_passable(parser, argument->type, argument->position);
        arguments.items[i] = argument;
        call->depth = MAXIMUM(call->depth, argument->depth + 1);
    }
    if (call->type->kind != TYPE_VOID)
        require_passable(parser, call->type, position);
    if (arguments.count == 1 && is_complex(arguments.items[0]->type) && named && named->position.source &&
        named->position.source->is_system && is_among(name, "creal crealf creall cimag cimagf cimagl conj conjf conjl"))
        return apply_complex_function(parser, name, arguments.items[0], position);
    check_null_arguments(parser, named, &arguments);
    check_format(parser, named, &arguments, position);
    call->arguments = arena_copy(parser->arena, &arguments, sizeof arguments);
    return call;
}
