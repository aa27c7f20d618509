// Warnings about names: unused, hidden, deprecated, or defined without a prototype.
#include "warn.h"

#include <string.h>

void check_shadowing(Parser *parser, const Entity *entity) {
    const Binding *hidden = entity->name->ordinary;
    if (!is_wanted(parser, WARNING_SHADOW) || !hidden || !parser->function || parser->at.prototype_depth ||
        entity->has_linkage || hidden->depth == parser->at.scope_depth || !hidden->entity->position.source ||
        hidden->entity->position.source->is_system)
        return;
    bool could_be_called = is_pointer(entity->type) && entity->type->target->kind == TYPE_FUNCTION;
    if ((hidden->entity->kind != ENTITY_FUNCTION || could_be_called) &&
        warn_at(parser->front, WARNING_SHADOW, entity->position, "this '%s' hides another", entity->name->text))
        note_at(hidden->entity->position, "the other is here");
}

void check_unused(Parser *parser, const Entity *entity) {
    const Entity *alias = entity->attributes.typedef_used;
    if (entity->kind != ENTITY_VARIABLE || entity->has_linkage || entity->attributes.is_unused ||
        parser->at.prototype_depth || parser->front->error_count || (alias && alias->attributes.is_unused))
        return;
    const char *kind = entity->is_parameter ? "parameter" : "variable";
    Warning unused = entity->is_parameter ? WARNING_UNUSED_PARAMETER : WARNING_UNUSED_VARIABLE;
    Warning unread = entity->is_parameter ? WARNING_SET_PARAMETER : WARNING_SET_VARIABLE;
    if (!entity->is_used && entity->warnings->is_on[unused])
        warn_at(parser->front, unused, entity->position, "unused %s '%s'", kind, entity->name->text);
    else if (entity->assignments && entity->assignments == entity->references && entity->warnings->is_on[unread])
        warn_at(parser->front, unread, entity->position, "the %s '%s' is set but never read", kind, entity->name->text);
}

void check_deprecation(Parser *parser, const Entity *entity, Position position) {
    const char *reason = entity->attributes.deprecation;
    if (reason && !(parser->function && parser->function->entity->attributes.deprecation) &&
        warn_at(parser->front, WARNING_DEPRECATED, position, "'%s' is deprecated%s%s", entity->name->text,
                *reason ? ": " : "", reason))
        note_at(entity->position, "it is declared here");
}

void check_definition(Parser *parser, const Specifiers *specifiers, const Declarator *declarator) {
    const Entity *earlier = declarator->name->linked;
    const char *name = declarator->name->text;
    Position position = declarator->position;
    bool is_public = specifiers->storage != KEYWORD_STATIC && !specifiers->is_inline && strcmp(name, "main") != 0 &&
                     !(earlier && earlier->is_internal);
    if (is_public && !(earlier && earlier->type->has_prototype) &&
        !warn_at(parser->front, WARNING_MISSING_PROTOTYPES, position, "'%s' has no earlier prototype", name) &&
        !earlier)
        warn_at(parser->front, WARNING_MISSING_DECLARATIONS, position, "'%s' has no earlier declaration", name);
    if (!declarator->function->has_prototype)
        warn_at(parser->front, WARNING_OLD_STYLE_DEFINITION, position, "'%s' is defined in the old style", name);
}

void check_declaration(Parser *parser, const Specifiers *specifiers, const Declarator *declarator) {
    const Entity *earlier = entity_in_this_scope(parser, declarator->name);
    bool is_function = declarator->type->kind == TYPE_FUNCTION,
         only_declares = (is_function || specifiers->storage == KEYWORD_EXTERN) && !at(parser, '=');
    if (parser->function && !declarator->name->linked)
        warn_at(parser->front, WARNING_NESTED_EXTERN, declarator->position, "'%s' is declared extern inside a function",
                declarator->name->text);
    if (earlier && only_declares && !earlier->is_implicit && !earlier->is_defined && !declarator->attributes.alias &&
        warn_at(parser->front, WARNING_REDUNDANT_DECLARATION, declarator->position, "'%s' is declared again",
                declarator->name->text))
        note_at(earlier->position, "the earlier declaration is here");
}
