// Struct, union and enum specifiers.
#include "parser.h"

const Member *find_member(const Record *record, const Name *name) {
    uintptr_t number = (uintptr_t)map_find(&record->member_by_name, &name, sizeof name);
    return number ? &record->members.items[number - 1] : NULL;
}

static void consider_members(Suggestion *suggestion, const Record *record) {
    for (size_t i = 0; i < record->members.count; i++) {
        const Member *member = &record->members.items[i];
        if (member->name)
            consider_spelling(suggestion, member->name->text);
        else if (is_record(member->type))
            consider_members(suggestion, member->type->record);
    }
}

void reject_member(Parser *parser, Position position, const Type *type, const Name *name) {
    Suggestion suggestion = {.wanted = name->text};
    consider_members(&suggestion, type->record);
    reject(parser->front, position, "'%s' has no member named '%s'%s", type_text(parser->front, type), name->text,
           suggestion_text(parser->front, &suggestion));
}

// Reads up to the "{", if there is one, and gives the type that the tag names or now declares.
static Type *parse_tag(Parser *parser, Specifiers *specifiers, Attributes *attributes) {
    int keyword = parser->token.kind;
    advance(parser);
    parse_attributes(parser, attributes);
    Position position = parser->token.position;
    Name *tag = at(parser, '{') ? NULL : expect_identifier(parser);
    const Binding *known = tag ? tag->tag : NULL;
    bool declares = at(parser, '{') || (at(parser, ';') && keyword != KEYWORD_ENUM);
    specifiers->declares_tag = true;
    if (known && (!declares || known->depth == parser->at.scope_depth)) {
        const Record *record = known->type->record;
        if (known->tag_keyword != keyword)
            reject(parser->front, position, "'%s' is already the tag of '%s'", tag->text,
                   type_text(parser->front, known->type));
        if (at(parser, '{') && (record->is_complete || record->is_being_defined))
            reject(parser->front, position, "redefinition of '%s'", type_text(parser->front, known->type));
        return known->type;
    }
    Type *type = copy_type(parser->front, basic_type(keyword == KEYWORD_ENUM ? TYPE_UNSIGNED : TYPE_VOID));
    type->kind = keyword == KEYWORD_ENUM ? type->kind : keyword == KEYWORD_STRUCT ? TYPE_STRUCT : TYPE_UNION;
    type->record = NEW(parser->arena, Record);
    if ((type->record->tag = tag))
        bind_tag(parser, tag, type, keyword);
    return type;
}

static void index_names(Parser *parser, Record *record, const Member *member) {
    for (size_t i = 0; !member->name && is_record(member->type) && i < member->type->record->members.count; i++)
        index_names(parser, record, &member->type->record->members.items[i]);
    if (!member->name)
        return;
    void **place = map_place(parser->arena, &record->member_by_name, &member->name, sizeof member->name);
    if (*place)
        error_at(parser->front, member->position, "duplicate member '%s'", member->name->text);
    *place = (void *)(uintptr_t)record->members.count;
}

static void parse_bit_width(Parser *parser, Member *member) {
    Position position = parser->token.position;
    Int128 width = parse_integer_constant(parser);
    const char *complaint = !is_integer(member->type) ? "must have an integer type"
                            : is_atomic(member->type) ? "cannot be _Atomic"
                            : width < 0               ? "has a negative width"
                            : width > (member->type->kind == TYPE_BOOL ? 1 : 8 * size_of(member->type))
                                ? "is wider than its type"
                            : !width && member->name ? "has a name but no width"
                                                     : NULL;
    if (complaint) {
        error_at(parser->front, position, "this bit-field %s", complaint);
        return;
    }
    member->is_bit_field = true;
    member->bit_width = (uint8_t)width;
}

static const Type *bit_field_type(Front *front, const Specifiers *specifiers, const Member *field) {
    const Type *type = field->type;
    uint32_t packing = front->options->packing;
    // Unlike #pragma pack, -fpack-struct=N also limits the gap that an empty bit-field makes.
    if (!field->bit_width && packing && packing < alignment_of(type))
        return integer_type(packing, false);
    if (!front->options->unsigned_bit_fields || specifiers->is_explicitly_signed || type->record ||
        !ir_is_signed(type->machine))
        return type;
    Type *variant = copy_type(front, basic_type(type->kind == TYPE_CHAR ? TYPE_UNSIGNED_CHAR : type->kind + 1));
    variant->qualifiers = type->qualifiers;
    variant->alignment = type->alignment;
    return variant;
}

static bool is_flexible(const Type *type) { return type->kind == TYPE_ARRAY && !is_complete(type); }

static void add_member(Parser *parser, Record *record, Member member) {
    const Type *type = member.type;
    const char *complaint = type->kind == TYPE_FUNCTION  ? "is a function"
                            : type->is_variably_modified ? "has a variably modified type, which is not supported"
                            : !is_complete(type) && !is_flexible(type) ? "has an incomplete type"
                                                                       : NULL;
    if (complaint) {
        error_at(parser->front, member.position, "member '%s' %s", member.name ? member.name->text : "<anonymous>",
                 complaint);
        member.type = basic_type(TYPE_INT);
    }
    if (record->has_flexible_member)
        error_at(parser->front, LAST(record->members).position, "a flexible array member must come last");
    record->has_flexible_member = is_flexible(member.type);
    for (type = member.type; type->kind == TYPE_ARRAY;)
        type = type->target;
    record->has_const_member |=
        (type->qualifiers & QUALIFIER_CONST) || (is_record(type) && type->record->has_const_member);
    record->depth = MAXIMUM(record->depth, member.type->depth + (is_record(type) ? type->record->depth : 0) + 1);
    if (record->depth > DEEPEST_NESTING)
        fatal_at(parser->front, member.position, "members are nested more than %d levels deep", DEEPEST_NESTING);
    PUSH(parser->arena, record->members, member);
    index_names(parser, record, &member);
}

// member-declaration: specifiers [member {"," member}] ";"      member: [declarator] [":" constant]
static void parse_member_declaration(Parser *parser, Record *record) {
    Specifiers specifiers = parse_specifiers(parser, false);
    if (specifiers.lacks_type && (!specifiers.qualifiers || at(parser, ';')))
        reject_token(parser, "a member's type");
    if (at(parser, ';')) {
        if (is_record(specifiers.type) &&
            (parser->front->options->ms_extensions || (specifiers.declares_tag && !specifiers.type->record->tag)))
            add_member(
                parser, record,
                (Member){NULL, specifiers.type, specifiers.position, .alignment = specifiers.attributes.alignment});
        else
            warn_at(parser->front, WARNING_OTHER, specifiers.position, "this declaration declares no member");
        advance(parser);
        return;
    }
    do {
        Declarator declarator = parse_declarator(parser, &specifiers, at(parser, ':') ? NAME_FORBIDDEN : NAME_REQUIRED);
        Member member = {declarator.name, declarator.type, .position = declarator.position,
                         .alias = specifiers.attributes.typedef_used};
        if (accept(parser, ':'))
            parse_bit_width(parser, &member);
        if (member.is_bit_field)
            member.type = bit_field_type(parser->front, &specifiers, &member);
        if (member.is_bit_field && specifiers.alignas_value)
            error_at(parser->front, member.position, "a bit-field cannot have _Alignas");
        parse_attributes(parser, &declarator.attributes);
        member.alignment = declarator.attributes.alignment;
        member.is_packed = declarator.attributes.is_packed;
        add_member(parser, record, member);
    } while (accept(parser, ','));
    if (at(parser, '}'))
        warn_at(parser->front, WARNING_CONSTRAINT, parser->previous_end, "expected ';' after the last member");
    else
        expect(parser, ';');
}

// record: ("struct" | "union") [tag] ["{" {member-declaration} "}"]
const Type *parse_record(Parser *parser, Specifiers *specifiers) {
    Attributes attributes = {0};
    Position position = parser->token.position;
    Type *type = parse_tag(parser, specifiers, &attributes);
    Record *record = type->record;
    if (!accept(parser, '{'))
        return type;
    record->is_being_defined = true;
    for (unsigned extension_depth = parser->front->extension_depth; !at(parser, '}');) {
        if (at(parser, KEYWORD_STATIC_ASSERT))
            parse_static_assert(parser);
        else if (accept(parser, KEYWORD_EXTENSION))
            parser->front->extension_depth++;
        else if (!accept(parser, ';'))
            parse_member_declaration(parser, record), parser->front->extension_depth = extension_depth;
    }
    uint32_t packing = parser->packing; // looking past the brace may read the next #pragma pack
    advance(parser);
    parse_attributes(parser, &attributes);
    attributes.is_packed |= parser->front->options->packs_structs;
    if (record->has_flexible_member && (type->kind == TYPE_UNION || record->member_by_name.count < 2))
        error_at(parser->front, LAST(record->members).position,
                 "a flexible array member must follow a named member of a struct");
    if (!record->member_by_name.count)
        warn_at(parser->front, WARNING_PEDANTIC, position, "'%s' has no named members", type_text(parser->front, type));
    if (!lay_out_record(record, type->kind == TYPE_UNION, &attributes, packing))
        error_at(parser->front, position, "'%s' is too large", type_text(parser->front, type));
    for (size_t i = 0; i < record->members.count; i++)
        if (record->members.items[i].bit_offset + record->members.items[i].bit_width > 128)
            error_at(parser->front, record->members.items[i].position,
                     "a bit-field that spans 17 bytes is not supported");
    record->is_transparent = attributes.is_transparent && type->kind == TYPE_UNION;
    record->may_alias = attributes.may_alias;
    record->is_complete = true;
    return type;
}

static const Type *smallest_type_for(Int128 least, Int128 most, uint64_t size) {
    for (; size <= 8; size *= 2) {
        const Type *type = integer_type(size, least < 0);
        if (ir_wrap(type->machine, least) == least && ir_wrap(type->machine, most) == most)
            return type;
    }
    return NULL;
}

// enumerator: name ["=" constant]
static Entity *parse_enumerator(Parser *parser, const Entity *previous) {
    Position position = parser->token.position;
    Name *name = expect_identifier(parser);
    Attributes attributes = {0};
    parse_attributes(parser, &attributes);
    Int128 value = previous ? previous->constant->number.integer + 1 : 0;
    if (accept(parser, '='))
        value = parse_integer_constant(parser);
    else if (previous && ir_wrap(previous->type->machine, value) != value)
        error_at(parser->front, position, "the value of '%s' overflows", name->text);
    const Type *type = value == (int)value ? basic_type(TYPE_INT) : smallest_type_for(value, value, sizeof(int));
    if (!type)
        reject(parser->front, position, "the value of '%s' needs more than 64 bits", name->text);
    if (type->kind != TYPE_INT)
        warn_at(parser->front, WARNING_PEDANTIC, position, "the value of '%s' is outside the range of 'int'",
                name->text);
    if (entity_in_this_scope(parser, name))
        report_redefinition(parser, position, "redeclaration of '%s'", entity_in_this_scope(parser, name));
    Entity *enumerator = new_entity(parser, ENTITY_ENUMERATOR, name, type, position);
    enumerator->attributes = attributes;
    enumerator->constant = make_integer(parser, type, value, position);
    bind_entity(parser, enumerator);
    return enumerator;
}

// enum: "enum" [tag] ["{" enumerator {"," enumerator} [","] "}"]
const Type *parse_enum(Parser *parser, Specifiers *specifiers) {
    Attributes attributes = {0};
    Position position = parser->token.position;
    Type *type = parse_tag(parser, specifiers, &attributes);
    if (!accept(parser, '{'))
        return type;
    type->record->is_being_defined = true;
    Entities enumerators = {0};
    Int128 least = 0, most = 0;
    do {
        Entity *enumerator = parse_enumerator(parser, enumerators.count ? LAST(enumerators) : NULL);
        PUSH(parser->arena, enumerators, enumerator);
        least = MINIMUM(least, enumerator->constant->number.integer);
        most = MAXIMUM(most, enumerator->constant->number.integer);
    } while (accept(parser, ',') && !at(parser, '}'));
    expect(parser, '}');
    parse_attributes(parser, &attributes);
    attributes.is_packed |= parser->front->options->short_enums;
    const Type *underlying = smallest_type_for(least, most,
                                               attributes.mode_size   ? attributes.mode_size
                                               : attributes.is_packed ? 1
                                                                      : sizeof(int));
    if (!underlying)
        reject(parser->front, position, "no integer type holds all the values of this enum");
    type->kind = underlying->kind;
    type->machine = underlying->machine;
    type->record->is_complete = true;
    type->record->enumerators = enumerators;
    if (!position.source->is_system)
        PUSH(parser->arena, parser->unit->enumerations, type);
    for (size_t i = 0; i < enumerators.count; i++)
        if (enumerators.items[i]->type->kind != TYPE_INT)
            enumerators.items[i]->type = type;
    return type;
}
