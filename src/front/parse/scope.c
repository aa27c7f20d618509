// Scopes. Each name points at its innermost binding, so a lookup is one load.
#include "front/warn/warn.h"

#include <string.h>

void enter_scope(Parser *parser) {
    parser->open_scopes.count = parser->at.scope_depth++;
    Position start =
        parser->token.position.source == parser->previous_end.source ? parser->previous_end : parser->token.position;
    PUSH(parser->arena, parser->open_scopes,
         ((LocalScope){start, .first_inner = parser->function ? parser->function->scopes.count : 0,
                       .is_outermost = parser->at.scope_depth == 1}));
}

// The scope's bindings lie just past the end of the parser's, up to `end`.
static void record_scope(Parser *parser, size_t end) {
    LocalScope scope = parser->open_scopes.items[parser->at.scope_depth - 1];
    PUSH(parser->arena, scope.stretches, ((SourceStretch){scope.start, parser->previous_end}));
    for (size_t i = parser->bindings.count; i < end; i++) {
        Entity *entity = parser->bindings.items[i]->entity;
        if (entity && entity->kind == ENTITY_VARIABLE && !entity->is_parameter && !entity->has_linkage)
            PUSH(parser->arena, scope.variables, entity);
    }
    if (scope.variables.count)
        PUSH(parser->arena, parser->function->scopes, scope);
}

void note_change_of_source(Parser *parser) {
    for (size_t i = 0; i < MINIMUM(parser->at.scope_depth, parser->open_scopes.count); i++) {
        LocalScope *scope = &parser->open_scopes.items[i];
        PUSH(parser->arena, scope->stretches, ((SourceStretch){scope->start, parser->previous_end}));
        scope->start = parser->token.position;
    }
}

void leave_scope(Parser *parser) {
    size_t end = parser->bindings.count;
    while (parser->bindings.count && LAST(parser->bindings)->depth == parser->at.scope_depth) {
        const Binding *binding = POP(parser->bindings);
        *(binding->entity ? &binding->name->ordinary : &binding->name->tag) = binding->shadowed;
    }
    for (size_t i = parser->bindings.count; i < end; i++)
        if (parser->bindings.items[i]->entity)
            check_unused(parser, parser->bindings.items[i]->entity);
    if (parser->function && parser->front->options->describes_source && !parser->at.prototype_depth)
        record_scope(parser, end);
    parser->at.scope_depth--;
}

Entity *new_entity(Parser *parser, EntityKind kind, Name *name, const Type *type, Position position) {
    Entity *entity = NEW(parser->arena, Entity);
    *entity = (Entity){kind, name, type, .position = position, .warnings = parser->front->latest_warnings};
    return entity;
}

static void bind(Parser *parser, Binding **innermost, Binding binding) {
    binding.depth = parser->at.scope_depth;
    binding.shadowed = *innermost;
    *innermost = arena_copy(parser->arena, &binding, sizeof binding);
    PUSH(parser->arena, parser->bindings, *innermost);
}

void bind_entity(Parser *parser, Entity *entity) {
    check_shadowing(parser, entity);
    bind(parser, &entity->name->ordinary, (Binding){entity->name, .entity = entity});
}

void bind_tag(Parser *parser, Name *name, Type *type, int keyword) {
    bind(parser, &name->tag, (Binding){name, .type = type, .tag_keyword = keyword});
}

Entity *entity_in_this_scope(const Parser *parser, const Name *name) {
    return name->ordinary && name->ordinary->depth == parser->at.scope_depth ? name->ordinary->entity : NULL;
}

void report_redefinition(Parser *parser, Position position, const char *format, const Entity *earlier) {
    error_at(parser->front, position, format, earlier->name->text);
    if (earlier->position.source)
        note_at(earlier->position, "the earlier declaration, of type '%s', is here",
                type_text(parser->front, earlier->type));
}

static const char *declaring_header(const char *name) {
    static const char *const HEADERS[][2] = {
        {"stdio.h", " printf fprintf sprintf snprintf scanf sscanf puts putchar getchar fopen fclose fgets FILE EOF "
                    "stdin stdout stderr "},
        {"stdlib.h",
         " malloc calloc realloc free exit abort atoi abs rand srand qsort strtol EXIT_SUCCESS EXIT_FAILURE "},
        {"string.h", " strlen strcmp strncmp strcpy strncpy strcat strchr strstr memcpy memmove memset memcmp "},
        {"math.h", " sqrt pow sin cos exp log fabs floor ceil "},
        {"stdint.h", " int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t "},
        {"stddef.h", " NULL size_t ptrdiff_t offsetof "},
        {"stdbool.h", " bool true false "},
        {"assert.h", " assert "}};
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        if (is_among(name, HEADERS[i][1]))
            return HEADERS[i][0];
    return NULL;
}

const char *suggest_name(Parser *parser, const Name *name, bool wants_type) {
    const char *header = declaring_header(name->text);
    if (header)
        return arena_format(parser->arena, "; did you forget '#include <%s>'?", header);
    Suggestion suggestion = {.wanted = name->text};
    // The latest names go first, so that the user's own win ties against the headers'.
    for (size_t i = parser->front->all_names.count; i-- > 0;) {
        const Name *other = parser->front->all_names.items[i];
        if (other->keyword || other->macro ||
            (other->ordinary && (other->ordinary->entity->kind == ENTITY_TYPEDEF) == wants_type))
            consider_spelling(&suggestion, other->text);
    }
    return suggestion_text(parser->front, &suggestion);
}

static Name *name_of(Parser *parser, const char *text) { return intern(parser->front, text, strlen(text)); }

static void declare_type(Parser *parser, const char *name, const Type *type) {
    bind_entity(parser, new_entity(parser, ENTITY_TYPEDEF, name_of(parser, name), type, (Position){0}));
}

static const Type *make_va_list(Parser *parser) {
    static const char *const FIELDS[] = {"gp_offset", "fp_offset", "overflow_arg_area", "reg_save_area"};
    Type *type = NEW(parser->arena, Type);
    *type = (Type){TYPE_STRUCT, .record = NEW(parser->arena, Record)};
    *type->record = (Record){name_of(parser, "__va_list_tag"), .is_complete = true, .may_alias = true};
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
        const Type *field = i < 2 ? basic_type(TYPE_UNSIGNED) : pointer_to(parser->front, basic_type(TYPE_VOID));
        PUSH(parser->arena, type->record->members, ((Member){name_of(parser, FIELDS[i]), .type = field}));
    }
    lay_out_record(type->record, false, &(Attributes){0}, 0);
    return array_of(parser->front, type, 1);
}

const Type *floating_type(Parser *parser, TypeKind kind, const char *suffix) {
    const Type *named = suffix[0] == 'f' && suffix[1]
                            ? map_get(&parser->distinct_types, arena_format(parser->arena, "_Float%s", suffix + 1))
                            : NULL;
    return named ? named : basic_type(kind);
}

void declare_built_in_types(Parser *parser) {
    static const struct {
        const char *name;
        TypeKind kind;
    } DISTINCT[] = {{"__bf16", TYPE_UNSUPPORTED},
                    {"_Float32", TYPE_FLOAT},
                    {"_Float64", TYPE_DOUBLE},
                    {"_Float32x", TYPE_DOUBLE},
                    {"_Float64x", TYPE_LONG_DOUBLE}};
    Type *type = NULL;
    for (size_t i = 0; i < COUNT_OF(DISTINCT); i++) {
        type = copy_type(parser->front, basic_type(DISTINCT[i].kind));
        type->spelling = DISTINCT[i].name;
        type->length = type->kind == TYPE_UNSUPPORTED ? 2 : 0;
        declare_type(parser, DISTINCT[i].name, type);
        map_put(parser->arena, &parser->distinct_types, DISTINCT[i].name, type);
    }
    declare_type(parser, "__float80", basic_type(TYPE_LONG_DOUBLE));
    declare_type(parser, "_Float16", basic_type(TYPE_FLOAT16));
    declare_type(parser, "_Float128", basic_type(TYPE_FLOAT128));
    declare_type(parser, "__float128", basic_type(TYPE_FLOAT128));
    declare_type(parser, "__int128_t", basic_type(TYPE_INT128));
    declare_type(parser, "__uint128_t", basic_type(TYPE_UNSIGNED_INT128));
    declare_type(parser, "__builtin_va_list", parser->va_list = make_va_list(parser));
    parser->plain_char = type = copy_type(parser->front, basic_type(TYPE_CHAR));
    type->machine = parser->front->options->char_is_unsigned ? IR_U8 : IR_I8;
    declare_type(parser, "__builtin_sysv_va_list", parser->va_list);
    declare_type(parser, "__builtin_ms_va_list", pointer_to(parser->front, type));
}
