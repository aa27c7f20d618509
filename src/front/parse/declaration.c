// Declarations and function definitions.
#include "front/warn/warn.h"

#include <string.h>

// static-assert: "_Static_assert" "(" constant ["," string] ")" ";"
void parse_static_assert(Parser *parser) {
    Position position = parser->token.position;
    advance(parser);
    expect(parser, '(');
    bool holds = parse_integer_constant(parser);
    const char *message = accept(parser, ',') ? parse_string(parser)->bytes : "";
    expect(parser, ')');
    if (!holds)
        error_at(parser->front, position, "static assertion failed%s%s", *message ? ": " : "", message);
    expect(parser, ';');
}

static bool is_global_register(const Parser *parser, const Specifiers *specifiers, const Declarator *declarator) {
    return !parser->function && specifiers->storage == KEYWORD_REGISTER && declarator->attributes.assembler_name;
}

static void check_specifiers(Parser *parser, const Specifiers *specifiers, const Declarator *declarator) {
    int storage = specifiers->storage;
    bool is_function = declarator->type->kind == TYPE_FUNCTION && storage != KEYWORD_TYPEDEF;
    bool is_automatic = storage == KEYWORD_AUTO || storage == KEYWORD_REGISTER;
    const char *complaint = NULL;
    if (is_automatic && (!parser->function || is_function) && !is_global_register(parser, specifiers, declarator))
        complaint = "cannot be 'auto' or 'register'";
    else if (is_function && parser->function && storage == KEYWORD_STATIC)
        complaint = "is a function declared in a block, and so cannot be static";
    else if (specifiers->is_thread_local &&
             (is_function || storage == KEYWORD_TYPEDEF || is_automatic || (parser->function && !storage)))
        complaint = "must be a static or extern variable to be _Thread_local";
    else if ((specifiers->is_inline || specifiers->is_noreturn) && !is_function)
        complaint = "is not a function, and so cannot be 'inline' or '_Noreturn'";
    else if (specifiers->alignas_value && (is_function || storage == KEYWORD_TYPEDEF || storage == KEYWORD_REGISTER))
        complaint = "cannot have _Alignas";

    if (declarator->attributes.cleanup && (!parser->function || is_function || (storage && !is_automatic)))
        warn_at(parser->front, WARNING_ATTRIBUTES, declarator->position,
                "'cleanup' is ignored, since '%s' is not an automatic variable", declarator->name->text);
    if (complaint)
        error_at(parser->front, declarator->position, "'%s' %s", declarator->name->text, complaint);
}

static Entity *declare_without_linkage(Parser *parser, EntityKind kind, const Declarator *declarator) {
    const Entity *earlier = entity_in_this_scope(parser, declarator->name);
    const Type *type = declarator->type;
    if (earlier && !(kind == ENTITY_TYPEDEF && earlier->kind == kind && are_compatible(earlier->type, type) &&
                     is_complete(earlier->type) == is_complete(type) && !type->is_variably_modified))
        report_redefinition(parser, declarator->position, "redefinition of '%s'", earlier);
    Entity *entity = new_entity(parser, kind, declarator->name, type, declarator->position);
    entity->attributes = declarator->attributes;
    bind_entity(parser, entity);
    if (type->is_variably_modified)
        raise_barrier(parser, "the scope of a variably modified declaration");
    return entity;
}

static void require_complete(Parser *parser, Entity *entity) {
    if (is_complete(entity->type))
        return;
    error_at(parser->front, entity->position, "'%s' has the incomplete type '%s'", entity->name->text,
             type_text(parser->front, entity->type));
    entity->type = basic_type(TYPE_INT);
}

static Initializer *parse_variable_initializer(Parser *parser, Entity *entity) {
    if (!accept(parser, '='))
        return NULL;
    if (has_variable_size(entity->type))
        reject(parser->front, entity->position, "a variable-length array cannot have an initializer");
    parser->at.constant_depth += entity->is_static;
    Initializer *initializer = parse_initializer(parser, &entity->type, entity->is_static);
    parser->at.constant_depth -= entity->is_static;
    // GCC lets the value of a const variable into later initializers, and real code relies on it.
    if (is_scalar(entity->type) && (entity->type->qualifiers & ~QUALIFIER_RESTRICT) == QUALIFIER_CONST &&
        initializer->items.count && is_constant(LAST(initializer->items).value))
        entity->constant = LAST(initializer->items).value;
    return initializer;
}

static void finish_static(Parser *parser, Entity *entity, const Initializer *initializer) {
    if (parser->front->job->output == FRONT_AST && !parser->function && !parser->front->error_count)
        dump_variable(parser->front, entity, initializer, &parser->front->job->text);
    define_data(parser->unit, entity, initializer);
}

static void push_cleanup(Parser *parser, Cleanup cleanup) {
    cleanup.outer = parser->at.cleanups;
    cleanup.depth = cleanup.outer ? cleanup.outer->depth + 1 : 1;
    parser->at.cleanups = arena_copy(parser->arena, &cleanup, sizeof cleanup);
}

static void add_cleanup(Parser *parser, Entity *variable) {
    Position position = variable->position;
    if (has_variable_size(variable->type))
        push_cleanup(parser, (Cleanup){.array = variable});
    else if (checks_scopes(parser->front, parser->function))
        push_cleanup(parser, (Cleanup){.ending = variable});
    if (!variable->attributes.cleanup)
        return;
    if (!parser->function->unwinds_cleanups &&
        !strcmp(last_among(&parser->front->options->code_flags, "-fexceptions -fno-exceptions"), "-fexceptions")) {
        // The personality routine belongs to one frame, and to one entry of the unwind table.
        Attributes *own = &parser->function->entity->attributes;
        parser->function->unwinds_cleanups = true;
        own->symbol_flags = (own->symbol_flags & ~(uint32_t)SYMBOL_ALWAYS_INLINE) | SYMBOL_NOINLINE;
        own->options =
            join_words(parser->arena, own->options, "-fno-reorder-blocks-and-partition -fno-partial-inlining");
    }
    Expressions arguments = {0};
    PUSH(parser->arena, arguments, make_address_of(parser, make_reference(parser, variable, position), position));
    Expression *function = make_reference(parser, variable->attributes.cleanup, position);
    push_cleanup(parser, (Cleanup){.call = make_call(parser, function, arguments, position), .variable = variable});
}

static Statement *declare_local(Parser *parser, const Specifiers *specifiers, const Declarator *declarator) {
    Entity *entity = declare_without_linkage(parser, ENTITY_VARIABLE, declarator);
    entity->is_static = entity->is_internal = specifiers->storage == KEYWORD_STATIC;
    entity->is_register = specifiers->storage == KEYWORD_REGISTER;
    entity->attributes.symbol_flags |= specifiers->is_thread_local ? SYMBOL_THREAD_LOCAL : 0;
    if (entity->is_static && has_variable_size(entity->type))
        reject(parser->front, entity->position, "a variable-length array cannot be static");
    Initializer *initializer = parse_variable_initializer(parser, entity);
    require_complete(parser, entity);
    if (entity->is_static) {
        finish_static(parser, entity, initializer);
        return NULL;
    }
    add_cleanup(parser, entity);
    Statement *statement = new_statement(parser, STATEMENT_DECLARATION, entity->position);
    statement->entity = entity;
    statement->initializer = initializer;
    return statement;
}

static void declare_linked(Parser *parser, const Specifiers *specifiers, const Declarator *declarator) {
    bool is_function = declarator->type->kind == TYPE_FUNCTION;
    if (at(parser, '=') && (is_function || parser->function))
        reject(parser->front, declarator->position, "'%s' is %s, and so cannot have an initializer",
               declarator->name->text, is_function ? "a function" : "extern in a block");
    if (declarator->function && !declarator->function->has_prototype && declarator->function->parameters.count)
        warn_at(parser->front, WARNING_CONSTRAINT, declarator->function->position,
                "parameters need types, except in a function's definition");
    check_declaration(parser, specifiers, declarator);
    Entity *entity = declare_with_linkage(parser, specifiers, declarator, at(parser, '='));
    entity->is_tentative |= !is_function && specifiers->storage != KEYWORD_EXTERN;
    const Initializer *initializer = parse_variable_initializer(parser, entity);
    if (initializer)
        finish_static(parser, entity, initializer);
}

// inferred: "__auto_type" name "=" assignment
static Statement *declare_inferred(Parser *parser, const Specifiers *specifiers) {
    Declarator declarator = {.position = parser->token.position, .attributes = specifiers->attributes};
    declarator.name = expect_identifier(parser);
    parse_attributes(parser, &declarator.attributes);
    if (!parser->function || specifiers->storage == KEYWORD_STATIC || specifiers->storage == KEYWORD_EXTERN ||
        specifiers->storage == KEYWORD_TYPEDEF)
        reject(parser->front, declarator.position, "'__auto_type' is supported for automatic variables only");
    expect(parser, '=');
    Expression *value = value_of(parser, parse_assignment(parser));
    declarator.type = qualified(parser->front, value->type, specifiers->qualifiers);
    Statement *statement = new_statement(parser, STATEMENT_DECLARATION, declarator.position);
    require_complete(parser, statement->entity = declare_without_linkage(parser, ENTITY_VARIABLE, &declarator));
    statement->initializer = single_initializer(parser, value);
    add_cleanup(parser, statement->entity);
    statement->cleanups = parser->at.cleanups;
    expect(parser, ';');
    return statement;
}

// Each access to it is an asm, and the functions that follow leave its register alone.
static void declare_global_register(Parser *parser, const Declarator *declarator) {
    const char *name = declarator->attributes.assembler_name + (*declarator->attributes.assembler_name == '%');
    if (!is_among(name, "rsp rbx rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15") ||
        !(is_integer(declarator->type) || is_pointer(declarator->type)) || size_of(declarator->type) > 8)
        reject(parser->front, declarator->position,
               "a global register variable must be an integer or a pointer in a register such as 'rbx' or 'r12'");
    const Entity *earlier = entity_in_this_scope(parser, declarator->name);
    if (earlier && earlier->global_register && !strcmp(earlier->global_register, name))
        return;
    Entity *entity = declare_without_linkage(parser, ENTITY_VARIABLE, declarator);
    entity->is_register = true;
    entity->global_register = name;
    if (strcmp(name, "rsp") != 0)
        parser->unit->fixed_registers =
            join_words(parser->arena, parser->unit->fixed_registers, arena_format(parser->arena, "-ffixed-%s", name));
}

static Statement *take_pending_sizes(Parser *parser) {
    if (!parser->pending_sizes)
        return NULL;
    Statement *statement = new_statement(parser, STATEMENT_EXPRESSION, parser->pending_sizes->position);
    statement->value = parser->pending_sizes;
    parser->pending_sizes = NULL;
    return statement;
}

// old-parameters: {specifiers declarator {"," declarator} ";"}
static void parse_old_parameters(Parser *parser) {
    while (!at(parser, '{')) {
        if (!starts_declaration(&parser->token))
            reject_token(parser, "';' or '{'");
        Specifiers specifiers = parse_specifiers(parser, true);
        if (!specifiers.type || (specifiers.storage && specifiers.storage != KEYWORD_REGISTER))
            reject(parser->front, specifiers.position, "expected ';' or '{' before this declaration");
        do {
            parser->at.prototype_depth++;
            Declarator declarator = parse_declarator(parser, &specifiers, NAME_REQUIRED);
            parser->at.prototype_depth--;
            Entity *parameter = entity_in_this_scope(parser, declarator.name);
            if (!parameter || !parameter->is_parameter || parameter->is_defined)
                reject(parser->front, declarator.position, "'%s' is not a parameter, or is declared twice",
                       declarator.name->text);
            parameter->type = adjust_parameter(parser, &declarator);
            parameter->is_defined = true;
        } while (accept(parser, ','));
        expect(parser, ';');
    }
}

static void check_parameters(Parser *parser, const FunctionBody *function) {
    const Type *type = function->entity->type;
    for (size_t i = 0; i < function->parameters.count; i++) {
        Entity *parameter = function->parameters.items[i];
        if (!parameter->name && parser->front->options->standard <= 2017)
            warn_at(parser->front, WARNING_PEDANTIC, parameter->position,
                    "before C23, a parameter of a definition needs a name");
        if (!is_complete(parameter->type) || parameter->type->kind == TYPE_UNSUPPORTED)
            reject(parser->front, parameter->position,
                   "a parameter cannot have the type '%s', which is incomplete or not supported",
                   type_text(parser->front, parameter->type));
        if (!function->is_old_style)
            continue;
        if (!parameter->is_defined)
            warn_at(parser->front, WARNING_IMPLICIT_INT, parameter->position, "parameter '%s' has no type",
                    parameter->name->text);
        const Type *promised = type->has_prototype ? type->parameters.items[i]->type : parameter->type;
        if (!are_compatible_unqualified(promised, parameter->type) &&
            !are_compatible_unqualified(promised, argument_type(parameter->type)))
            error_at(parser->front, parameter->position, "parameter '%s' does not match the prototype",
                     parameter->name->text);
    }
    if (type->target->kind == TYPE_UNSUPPORTED || (type->target->kind != TYPE_VOID && !is_complete(type->target)))
        reject(parser->front, function->entity->position,
               "a function cannot return '%s', which is incomplete or not supported",
               type_text(parser->front, type->target));
}

void parse_function_body(Parser *parser, FunctionBody *function, const Step *step) {
    parser->function = function;
    function->warning_changes = parser->front->warning_changes;
    parser->pending_sizes = step->sizes;
    enter_scope(parser);
    for (size_t i = 0; i < step->bindings.count; i++) {
        const Binding *binding = &step->bindings.items[i];
        binding->entity ? bind_entity(parser, binding->entity)
                        : bind_tag(parser, binding->name, binding->type, binding->tag_keyword);
    }
    if (function->is_old_style)
        parse_old_parameters(parser);
    check_parameters(parser, function);
    Statement *sizes = take_pending_sizes(parser);
    function->body = parse_block(parser, false);
    function->end = parser->block_end;
    if (sizes) {
        sizes->next = function->body->body;
        function->body->body = sizes;
    }
    finish_labels(parser);
    leave_scope(parser);
    parser->function = NULL;
    parser->at.barrier = NULL;
    if (parser->front->error_count)
        return;
    if (parser->front->job->output == FRONT_AST && !function->entity->position.source->is_system)
        dump_function(parser->front, function, &parser->front->job->text);
    symbol_for(parser->unit, function->entity)->options =
        ir_options(&parser->unit->module->arena, function->entity->attributes.options, parser->float_options);
    PUSH(parser->arena, parser->unit->bodies, function);
    lower_function(parser->unit, function);
    if (!parser->front->error_count)
        check_uninitialized(parser->front, function, function->entity->symbol->function);
}

static void define_function(Parser *parser, const Specifiers *specifiers, const Declarator *declarator) {
    const Step *step = declarator->function;
    check_definition(parser, specifiers, declarator);
    if (declarator->type->is_ms_abi && !step->has_prototype && step->parameters.count)
        error_at(parser->front, declarator->position, "an old-style definition with 'ms_abi' is not supported");
    Entity *entity = declare_with_linkage(parser, specifiers, declarator, true);
    FunctionBody *function = NEW(parser->arena, FunctionBody);
    *function =
        (FunctionBody){separate_inline_body(parser, entity), step->parameters, .is_old_style = !step->has_prototype};
    Attributes *attributes = &function->entity->attributes;
    attributes->options = join_words(parser->arena, parser->optimize_options, attributes->options);
    attributes->options = join_words(parser->arena, attributes->options, parser->unit->fixed_registers);
    if (function->entity != entity && at(parser, '{') && entity->position.source->is_system)
        defer_body(parser, function, step);
    else
        parse_function_body(parser, function, step);
}

static bool starts_function_body(Parser *parser, const Declarator *declarator) {
    const Step *step = declarator->function;
    return step &&
           (at(parser, '{') || (!step->has_prototype && step->parameters.count && starts_declaration(&parser->token)));
}

// declaration: static-assert | specifiers [declarator ["=" initializer] {"," ...}] ";" | specifiers declarator block
// Returns a block, without a scope, of what the declaration does at run time.
static Statement *parse_plain_declaration(Parser *parser) {
    Statement *block = new_statement(parser, STATEMENT_BLOCK, parser->token.position), **tail = &block->body;
    if (at(parser, KEYWORD_STATIC_ASSERT)) {
        parse_static_assert(parser);
        return block;
    }
    Specifiers specifiers = parse_specifiers(parser, true);
    if (!specifiers.type)
        return declare_inferred(parser, &specifiers);
    block->is_annotation = at(parser, ';') && specifiers.lacks_type;
    if (at(parser, ';') && !specifiers.declares_tag &&
        (!specifiers.lacks_type || specifiers.storage || specifiers.qualifiers))
        warn_at(parser->front, WARNING_CONSTRAINT, specifiers.position, "this declaration declares nothing");
    for (bool is_first = true; is_first ? !at(parser, ';') : accept(parser, ','); is_first = false) {
        Declarator declarator = parse_declarator(parser, &specifiers, NAME_REQUIRED);
        check_specifiers(parser, &specifiers, &declarator);
        if (is_first && specifiers.storage != KEYWORD_TYPEDEF && starts_function_body(parser, &declarator)) {
            if (parser->function)
                reject(parser->front, declarator.position,
                       "nested functions are not supported; is a '}' missing above?");
            define_function(parser, &specifiers, &declarator);
            return block;
        }
        if ((*tail = take_pending_sizes(parser)))
            tail = &(*tail)->next;
        if (specifiers.storage == KEYWORD_TYPEDEF)
            declare_without_linkage(parser, ENTITY_TYPEDEF, &declarator)->is_explicitly_signed =
                specifiers.is_explicitly_signed;
        else if (is_global_register(parser, &specifiers, &declarator))
            declare_global_register(parser, &declarator);
        else if (!parser->function || declarator.type->kind == TYPE_FUNCTION || specifiers.storage == KEYWORD_EXTERN)
            declare_linked(parser, &specifiers, &declarator);
        else if ((*tail = declare_local(parser, &specifiers, &declarator)))
            tail = &(*tail)->next;
    }
    expect(parser, ';');
    return block;
}

Statement *parse_declaration(Parser *parser) {
    unsigned depth = parser->front->extension_depth;
    while (accept(parser, KEYWORD_EXTENSION))
        parser->front->extension_depth++;
    Statement *declaration = parse_plain_declaration(parser);
    parser->front->extension_depth = depth;
    return declaration;
}

static Statement *parse_external_declaration(Parser *parser) {
    parser->front->extension_depth = 0;
    while (accept(parser, KEYWORD_EXTENSION))
        parser->front->extension_depth = 1;
    if (at(parser, KEYWORD_ASM)) {
        Module *module = parser->unit->module;
        PUSH(&module->arena, module->assembly, arena_format(&module->arena, "%s", parse_basic_asm(parser)));
        return NULL;
    }
    if (!starts_declaration(&parser->token) && !at(parser, TOKEN_IDENTIFIER) && !at(parser, '*') && !at(parser, '('))
        reject_token(parser, "a declaration");
    return parse_declaration(parser);
}

void parse_translation_unit(Unit *unit) {
    Parser *parser = NEW(&unit->front->arena, Parser);
    *parser = (Parser){unit->front, &unit->front->arena, .unit = unit, .packing = unit->front->options->packing};
    parser->instruction_sets = isa_of_command_line(&unit->front->options->code_flags, NULL);
    register_builtins(parser->front);
    declare_built_in_types(parser);
    parser->filed_facts = read_fact_files(parser->arena, &parser->front->options->fact_files);
    advance(parser);
    while (!at(parser, TOKEN_END)) {
        if (!accept(parser, ';'))
            parse_or_recover(parser, parse_external_declaration);
        parse_due_bodies(parser);
    }
    if (parser->flow_facts.count)
        error_at(parser->front, LAST(parser->flow_facts).position, "a flow fact must stand inside a function");
    report_unused_facts(parser);
    finish_file_entities(parser);
}
