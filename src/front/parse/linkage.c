// Functions and variables with linkage: all the declarations of one name in a file make one entity.
#include "parser.h"

#include <string.h>

static uint32_t known_flags(const Parser *parser, const char *name) {
    const char *plain = name + strspn(name, "_");
    static const char *const RETURN_TWICE[] = {"setjmp", "sigsetjmp", "vfork", "getcontext", "savectx"};
    for (size_t i = 0; i < COUNT_OF(RETURN_TWICE); i++)
        if (!strcmp(plain, RETURN_TWICE[i]))
            return SYMBOL_RETURNS_TWICE;
    const FrontOptions *options = parser->front->options;
    const LibraryFunction *known = options->no_builtins ? NULL : find_library_function(name);
    return known && !is_left_to_program(options, name) ? known->flags & (SYMBOL_NORETURN | SYMBOL_COLD) : 0;
}

static Entity *new_linked_entity(Parser *parser, Name *name, const Type *type, Position position) {
    Entity *entity = name->linked =
        new_entity(parser, type->kind == TYPE_FUNCTION ? ENTITY_FUNCTION : ENTITY_VARIABLE, name, type, position);
    entity->has_linkage = entity->is_static = true;
    PUSH(parser->arena, parser->file_entities, entity);
    return entity;
}

// As in GCC, an old-style definition may follow a prototype, whose parameter types then count.
static void merge_type(Parser *parser, Entity *entity, const Declarator *declarator, bool defines) {
    const Type *old = entity->type, *type = declarator->type;
    bool is_function = type->kind == TYPE_FUNCTION && old->kind == TYPE_FUNCTION;
    bool is_compatible = is_function && defines && !type->has_prototype && old->has_prototype
                             ? are_compatible(old->target, type->target) &&
                                   old->parameters.count == declarator->function->parameters.count
                             : are_compatible(old, type);
    if (is_compatible) {
        entity->type = composite_type(parser->front, old, type);
        return;
    }
    if (!entity->is_implicit)
        report_redefinition(parser, declarator->position, "conflicting types for '%s'", entity);
    else if (!parser->front->error_count &&
             (!is_function || (type->target->kind != TYPE_VOID && !find_library_function(entity->name->text))))
        report_redefinition(parser, declarator->position,
                            "conflicting types for '%s', which was called before it was declared", entity);
    entity->type = type;
    entity->kind = type->kind == TYPE_FUNCTION ? ENTITY_FUNCTION : ENTITY_VARIABLE;
}

static void check_redeclaration(Parser *parser, Entity *entity, const Specifiers *specifiers,
                                const Declarator *declarator) {
    bool is_static = specifiers->storage == KEYWORD_STATIC;
    bool is_inline_only = (entity->attributes.symbol_flags & SYMBOL_INLINE_HINT) && entity->attributes.is_gnu_inline;
    if (is_static && !entity->is_internal && !is_inline_only && entity->position.source)
        report_redefinition(parser, declarator->position, "static declaration of '%s' follows one that is not", entity);
    if (!specifiers->storage && entity->is_internal && entity->kind == ENTITY_VARIABLE)
        report_redefinition(parser, declarator->position, "declaration of '%s' follows a static one, but is not static",
                            entity);
    if (specifiers->is_thread_local != !!(entity->attributes.symbol_flags & SYMBOL_THREAD_LOCAL))
        report_redefinition(parser, declarator->position, "the declarations of '%s' disagree on _Thread_local", entity);
    const char *label = declarator->attributes.assembler_name;
    if (label && entity->symbol && strcmp(label, entity->symbol->name) != 0)
        error_at(parser->front, declarator->position, "an asm label must come before the first use of '%s'",
                 entity->name->text);
}

// C99 emits an inline function unless all its declarations are plain `inline`; GNU C89 unless it is `extern inline`.
static void apply_inline_rules(Parser *parser, Entity *entity, const Specifiers *specifiers, bool defines) {
    bool is_extern = specifiers->storage == KEYWORD_EXTERN;
    if (specifiers->is_inline) {
        entity->attributes.symbol_flags |= SYMBOL_INLINE_HINT;
        entity->attributes.is_gnu_inline |= parser->front->options->gnu89_inline;
    }
    if (specifiers->is_inline && entity->attributes.is_gnu_inline && defines)
        entity->needs_external_definition = !is_extern || entity->has_plain_inline;
    else if (entity->attributes.is_gnu_inline)
        entity->needs_external_definition |= defines || (specifiers->is_inline && !is_extern);
    else if (!parser->function)
        entity->needs_external_definition |= !specifiers->is_inline || is_extern;
    entity->has_plain_inline |= specifiers->is_inline && !is_extern;
}

Entity *declare_with_linkage(Parser *parser, const Specifiers *specifiers, const Declarator *declarator, bool defines) {
    Name *name = declarator->name;
    Entity *entity = name->linked, *in_scope = entity_in_this_scope(parser, name);
    if (in_scope && in_scope != entity)
        report_redefinition(parser, declarator->position, "'%s' is redeclared as a different kind of thing", in_scope);
    if (declarator->type->is_variably_modified)
        reject(parser->front, declarator->position, "'%s' has linkage, so its type cannot be variably modified",
               name->text);
    if (entity) {
        check_redeclaration(parser, entity, specifiers, declarator);
        merge_type(parser, entity, declarator, defines);
        entity->is_implicit = false;
    } else {
        entity = new_linked_entity(parser, name, declarator->type, declarator->position);
        if (entity->kind == ENTITY_FUNCTION && specifiers->storage != KEYWORD_STATIC)
            entity->attributes.symbol_flags |= known_flags(parser, name->text);
    }
    bool may_be_replaced =
        entity->kind == ENTITY_FUNCTION && entity->attributes.is_gnu_inline && !entity->needs_external_definition;
    if (defines && entity->is_defined && !may_be_replaced)
        report_redefinition(parser, declarator->position, "redefinition of '%s'", entity);
    if (defines || !entity->position.source) {
        entity->position = declarator->position;
        entity->warnings = parser->front->latest_warnings;
    }
    entity->is_defined |= defines;
    entity->inline_body = defines ? NULL : entity->inline_body;
    entity->is_internal |= specifiers->storage == KEYWORD_STATIC;
    merge_attributes(parser->arena, &entity->attributes, &declarator->attributes);
    if (entity->kind == ENTITY_FUNCTION && parser->target_options && (defines || !entity->attributes.options))
        entity->attributes.options = join_words(parser->arena, parser->target_options, entity->attributes.options);
    if (entity->attributes.is_weak_reference && (!entity->is_internal || defines || !entity->attributes.alias))
        reject(parser->front, declarator->position, "the weakref '%s' must be static, name its target and have no body",
               name->text);
    if (parser->visibilities.count && !entity->attributes.has_visibility) {
        entity->attributes.has_visibility = true;
        entity->attributes.symbol_flags |= LAST(parser->visibilities);
    }
    entity->attributes.symbol_flags |= (specifiers->is_noreturn ? SYMBOL_NORETURN : 0) |
                                       (specifiers->is_thread_local ? SYMBOL_THREAD_LOCAL : 0) |
                                       (parser->saw_entry_point ? SYMBOL_ENTRY_POINT : 0);
    parser->saw_entry_point = false;
    if (entity->kind == ENTITY_FUNCTION)
        apply_inline_rules(parser, entity, specifiers, defines);
    if (in_scope != entity)
        bind_entity(parser, entity);
    return entity;
}

// The C library wraps a function in an inline one of the same name, which calls the real one through an asm label.
// Such a body is never emitted under that name, so it gets a name of its own.
Entity *separate_inline_body(Parser *parser, Entity *entity) {
    if (entity->is_internal || entity->needs_external_definition ||
        !(entity->attributes.symbol_flags & SYMBOL_ALWAYS_INLINE) ||
        !(entity->position.source->is_system || entity->type->is_variadic))
        return entity;
    // The wrappers of _FORTIFY_SOURCE are parsed only when called, which may be after a pointer has been made for them.
    parser->unit->asks_sizes |= *entity->name->text != '_';
    // It starts afresh, since earlier uses were of the real function.
    Entity *body = new_entity(parser, ENTITY_FUNCTION, entity->name, entity->type, entity->position);
    body->attributes = entity->attributes;
    body->is_static = body->is_internal = body->is_defined = true;
    entity->is_defined = false;
    return entity->inline_body = body;
}

static Entity *find_or_assume(Parser *parser, Name *name, const Type *type, Position position) {
    if (!name->linked) {
        new_linked_entity(parser, name, type, position)->is_implicit = true;
        name->linked->attributes.symbol_flags = known_flags(parser, name->text);
    }
    return name->linked;
}

Entity *declare_implicitly(Parser *parser, const Token *token) {
    Name *name = token->name;
    if (!name->was_reported && starts_with(name->text, "__builtin_"))
        error_at(parser->front, token->position, "'%s' is not supported", name->text);
    else if (!name->was_reported && parser->front->warnings.is_on[WARNING_IMPLICIT_FUNCTION] &&
             !parser->front->options->no_warnings)
        warn_at(parser->front, WARNING_IMPLICIT_FUNCTION, token->position, "call to undeclared function '%s'%s",
                name->text, suggest_name(parser, name, false));
    name->was_reported = true;
    const Type *type =
        is_left_to_program(parser->front->options, name->text) ? NULL : library_function_type(parser, name->text);
    return find_or_assume(parser, name, type ? type : derive_type(parser->front, TYPE_FUNCTION, basic_type(TYPE_INT)),
                          token->position);
}

Expression *refer_to_function(Parser *parser, const char *name, const Type *type, Position position) {
    Expression *reference = make_reference(
        parser, find_or_assume(parser, intern(parser->front, name, strlen(name)), type, (Position){0}), position);
    reference->type = type;
    return reference;
}

static void finish_tentative(Parser *parser, Entity *entity) {
    if (entity->type->kind == TYPE_ARRAY && !is_complete(entity->type)) {
        warn_at(parser->front, WARNING_OTHER, entity->position, "array '%s' is assumed to have one element",
                entity->name->text);
        entity->type = array_of(parser->front, entity->type->target, 1);
    }
    if (!is_complete(entity->type))
        error_at(parser->front, entity->position, "'%s' has the incomplete type '%s'", entity->name->text,
                 type_text(parser->front, entity->type));
    else
        define_data(parser->unit, entity, NULL);
}

void finish_file_entities(Parser *parser) {
    for (size_t i = 0; i < parser->file_entities.count; i++) {
        const char *target = parser->file_entities.items[i]->attributes.alias;
        if (target && intern(parser->front, target, strlen(target))->linked)
            intern(parser->front, target, strlen(target))->linked->is_used = true;
    }
    for (size_t i = 0; i < parser->file_entities.count; i++) {
        Entity *entity = parser->file_entities.items[i];
        const Attributes *attributes = &entity->attributes;
        bool is_function = entity->kind == ENTITY_FUNCTION;
        if (attributes->is_weak_reference)
            continue;
        if (attributes->alias)
            symbol_for(parser->unit, entity);
        else if (entity->is_tentative && !entity->is_defined)
            finish_tentative(parser, entity);
        else if (is_function && entity->is_internal && entity->symbol && !entity->is_defined)
            warn_at(parser->front, WARNING_OTHER, entity->position, "static function '%s' is used but never defined",
                    entity->name->text);
        bool may_go_unused =
            !entity->warnings->is_on[is_function ? WARNING_UNUSED_FUNCTION : WARNING_UNUSED_VARIABLE] ||
            attributes->is_unused || attributes->alias || (qualifiers_of(entity->type) & QUALIFIER_CONST) ||
            (attributes->symbol_flags & (SYMBOL_INLINE_HINT | SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR));
        if (entity->is_internal && !entity->is_used && !may_go_unused && !parser->front->error_count)
            warn_at(parser->front, is_function ? WARNING_UNUSED_FUNCTION : WARNING_UNUSED_VARIABLE, entity->position,
                    "unused %s '%s'", is_function ? "function" : "variable", entity->name->text);
    }
}
