// Initializers of every form become a flat list of stores. A stack of cursors follows designators and elided braces.
#include "parser.h"

enum { MOST_ITEMS = 1 << 24 };

// An aggregate, and which of its members or elements comes next.
typedef struct Cursor {
    const Type *type;
    uint64_t offset, index;
} Cursor;

typedef struct Range {
    uint64_t count, stride;
} Range;

typedef struct Reader {
    Parser *parser;
    Initializer *result;
    bool is_static;
    VECTOR(Cursor) cursors;
    Map active_members;  // by a union's offset and record: one more than the member that was set last
    Expression *pending; // read, but not yet placed
} Reader;

static uint64_t item_end(const InitializerItem *item) {
    const Member *field = item->bit_field;
    bool is_open = item->type->kind == TYPE_ARRAY && !item->type->has_length;
    return item->offset + (field                    ? (field->bit_offset + field->bit_width + 7U) / 8
                           : is_open && item->value ? item->value->size
                                                    : size_of(item->type));
}

static void add_item(Reader *reader, InitializerItem item) {
    Initializer *result = reader->result;
    if (result->items.count == MOST_ITEMS)
        fatal_at(reader->parser->front, reader->parser->token.position, "an initializer can set at most %d values",
                 MOST_ITEMS);
    result->has_overrides |= item.offset + (item.bit_field && item.bit_field->bit_offset) < result->end;
    result->end = MAXIMUM(result->end, item_end(&item));
    PUSH(reader->parser->arena, result->items, item);
}

static void clear_if_set(Reader *reader, const Type *type, uint64_t offset) {
    if (offset < reader->result->end && is_aggregate(type) && is_complete(type))
        add_item(reader, (InitializerItem){offset, .type = type});
}

static const Member *current_member(const Cursor *cursor) {
    return &cursor->type->record->members.items[cursor->index];
}

// Steps over unnamed bit-fields, and says whether anything is left.
static bool has_more(Cursor *cursor) {
    if (cursor->type->kind == TYPE_ARRAY)
        return !cursor->type->has_length || cursor->index < cursor->type->length;
    const Record *record = cursor->type->record;
    while (cursor->index < record->members.count && current_member(cursor)->is_bit_field &&
           !current_member(cursor)->name)
        cursor->index++;
    return cursor->index < record->members.count;
}

static void step(Cursor *cursor) { cursor->index = cursor->type->kind == TYPE_UNION ? UINT64_MAX : cursor->index + 1; }

static void switch_member(Reader *reader, const Cursor *cursor) {
    const uint64_t key[] = {cursor->offset, (uintptr_t)cursor->type->record};
    void **active = map_place(reader->parser->arena, &reader->active_members, key, sizeof key);
    if (*active && (uintptr_t)*active != cursor->index + 1)
        clear_if_set(reader, cursor->type, cursor->offset);
    *active = (void *)(uintptr_t)(cursor->index + 1);
}

// The subobject under the innermost cursor, as an item without a value.
static InitializerItem subobject(Reader *reader) {
    Parser *parser = reader->parser;
    const Cursor *cursor = &LAST(reader->cursors);
    if (cursor->type->kind == TYPE_ARRAY) {
        if ((Uint128)(cursor->index + 1) * size_of(cursor->type->target) > LARGEST_OBJECT)
            reject(parser->front, parser->token.position, "this array is too large");
        return (InitializerItem){cursor->offset + cursor->index * size_of(cursor->type->target),
                                 .type = cursor->type->target};
    }
    if (cursor->type->kind == TYPE_UNION)
        switch_member(reader, cursor);
    const Member *member = current_member(cursor);
    if (!is_complete(member->type) && (!reader->is_static || reader->cursors.count > 1) &&
        !(at(parser, '{') && peek(parser)->kind == '}'))
        reject(parser->front, parser->token.position,
               "only a static object's own flexible array member can be initialized");
    return (InitializerItem){cursor->offset + member->offset, member->type,
                             .bit_field = member->is_bit_field ? member : NULL};
}

static void descend(Reader *reader, InitializerItem into) {
    PUSH(reader->parser->arena, reader->cursors, ((Cursor){into.type, into.offset, 0}));
}

static bool is_string_for(const Type *type, const Expression *value) {
    if (type->kind != TYPE_ARRAY || value->kind != EXPRESSION_STRING || !is_integer(type->target) ||
        type->target->kind == TYPE_BOOL)
        return false;
    const Type *unit = value->type->target;
    return size_of(unit) == 1 ? size_of(type->target) == 1 : are_compatible_unqualified(unit, type->target);
}

static void store(Reader *reader, InitializerItem item, Expression *value) {
    Parser *parser = reader->parser;
    if (!is_string_for(item.type, value)) {
        if (item.type->kind == TYPE_ARRAY)
            reject(parser->front, value->position, "an array of '%s' needs an initializer in braces",
                   type_text(parser->front, item.type->target));
        value = convert_as_if_assigned(parser, value, item.type, "initialization");
    } else if (item.type->has_length && value->type->length > item.type->length + 1) {
        warn_at(parser->front, WARNING_CONSTRAINT, value->position, "this string is too long for '%s'",
                type_text(parser->front, item.type));
    }
    item.value = value;
    add_item(reader, item);
}

// The lanes of a vector, of which `first` has been read. Without braces of its own it takes no more than it holds.
static Expression *parse_lanes(Reader *reader, const Type *type, Expression *first) {
    Parser *parser = reader->parser;
    Expression **lanes = NEW_ARRAY(parser->arena, Expression *, type->length);
    for (uint64_t i = 0; i < type->length; i++) {
        int next = i && at(parser, ',') ? peek(parser)->kind : '}';
        Expression *value = !i ? first
                            : next != '}' && next != '.' && next != '[' && accept(parser, ',')
                                ? parse_assignment(parser)
                                : make_integer(parser, basic_type(TYPE_INT), 0, first->position);
        lanes[i] = convert_as_if_assigned(parser, value, type->target, "initialization");
    }
    return make_vector(parser, type, lanes, type->length, first->position);
}

// The same as `store`, within braces.
static void store_element(Reader *reader, InitializerItem item, Expression *value) {
    store(reader, item,
          is_vector(item.type) && !is_vector(value->type) ? parse_lanes(reader, item.type, value) : value);
}

static void designate_member(Reader *reader, const Name *name, Position position) {
    for (;; descend(reader, subobject(reader))) {
        Cursor *cursor = &LAST(reader->cursors);
        if (!is_record(cursor->type))
            reject(reader->parser->front, position, "'%s' is not a struct or union",
                   type_text(reader->parser->front, cursor->type));
        const Member *member = find_member(cursor->type->record, name);
        if (!member)
            reject_member(reader->parser, position, cursor->type, name);
        cursor->index = (uint64_t)(member - cursor->type->record->members.items);
        if (member->name)
            return;
    }
}

// index: constant ["..." constant] "]". The cursor goes to the last; returns how many come before it.
static Range designate_index(Reader *reader, Position position) {
    Parser *parser = reader->parser;
    Int128 first = parse_integer_constant(parser),
           last = accept(parser, TOKEN_ELLIPSIS) ? parse_integer_constant(parser) : first;
    expect(parser, ']');
    Cursor *cursor = &LAST(reader->cursors);
    if (cursor->type->kind != TYPE_ARRAY)
        reject(parser->front, position, "'%s' is not an array", type_text(parser->front, cursor->type));
    if (first < 0 || last < first || last >= (cursor->type->has_length ? cursor->type->length : LARGEST_OBJECT))
        reject(parser->front, position, "this index is outside the array");
    cursor->index = (uint64_t)last;
    return (Range){(uint64_t)(last - first), size_of(cursor->type->target)};
}

typedef VECTOR(Range) Ranges;

// designation: {"." name | "[" index} "=" | name ":"
static void parse_designation(Reader *reader, Ranges *ranges) {
    Parser *parser = reader->parser;
    if (at(parser, TOKEN_IDENTIFIER)) {
        Position position = parser->token.position;
        designate_member(reader, expect_identifier(parser), position);
        expect(parser, ':');
        return;
    }
    for (bool is_first = true, is_index = false;; is_first = false) {
        Position position = parser->token.position;
        if (!at(parser, '.') && !at(parser, '[')) {
            if (!is_index || at(parser, '='))
                expect(parser, '=');
            return;
        }
        if (!is_first)
            descend(reader, subobject(reader));
        is_index = at(parser, '[');
        advance(parser);
        Range range = is_index ? designate_index(reader, position) : (Range){0};
        if (!is_index)
            designate_member(reader, expect_identifier(parser), position);
        if (range.count)
            PUSH(parser->arena, *ranges, range);
    }
}

// A range's value is evaluated once, for its last element; the others share it.
static void repeat_items(Reader *reader, size_t start, const Ranges *ranges) {
    for (size_t r = 0; r < ranges->count; r++) {
        size_t end = reader->result->items.count;
        for (uint64_t back = 1; back <= ranges->items[r].count && start < end; back++) {
            for (size_t i = start; i < end; i++) {
                InitializerItem item = reader->result->items.items[i];
                item.offset -= back * ranges->items[r].stride;
                item.repeats = item.repeats ? item.repeats : i + 1;
                add_item(reader, item);
            }
        }
    }
}

static uint64_t parse_braced(Reader *reader, InitializerItem target);

static void skip_excess(Reader *reader, Position position) {
    Parser *parser = reader->parser;
    warn_at(parser->front, WARNING_CONSTRAINT, position, "too many initializers");
    if (!reader->pending && !at(parser, '{'))
        parse_assignment(parser);
    for (long depth = parser->brace_depth;
         !reader->pending && !at(parser, TOKEN_END) && (at(parser, '{') || parser->brace_depth > depth);)
        advance(parser);
    reader->pending = NULL;
}

// Places the next initializer, closing and opening elided braces as it must.
static void parse_element(Reader *reader, size_t base, bool is_ranged) {
    Parser *parser = reader->parser;
    Position position = parser->token.position;
    for (;;) {
        while (!has_more(&LAST(reader->cursors))) {
            if (reader->cursors.count == base) {
                skip_excess(reader, position);
                return;
            }
            reader->cursors.count--;
            step(&LAST(reader->cursors));
        }
        InitializerItem item = subobject(reader);
        if (!reader->pending && at(parser, '{')) {
            if (is_ranged && is_aggregate(item.type))
                add_item(reader, item);
            parse_braced(reader, item);
            break;
        }
        Expression *value = reader->pending = reader->pending ? reader->pending : parse_assignment(parser);
        if (!is_aggregate(item.type) || is_complex(item.type) || is_string_for(item.type, value) ||
            (is_record(item.type) && are_compatible_unqualified(item.type, value->type))) {
            reader->pending = NULL;
            store_element(reader, item, value);
            break;
        }
        if (!size_of(item.type) && is_complete(item.type)) { // as in GCC, an empty aggregate swallows one value
            skip_excess(reader, position);
            break;
        }
        descend(reader, item);
    }
    step(&LAST(reader->cursors));
}

static void parse_braced_scalar(Reader *reader, InitializerItem target) {
    Parser *parser = reader->parser;
    if (at(parser, '{'))
        parse_braced(reader, target);
    else
        store_element(reader, target,
                      at(parser, '}') ? make_integer(parser, basic_type(TYPE_INT), 0, parser->token.position)
                                      : parse_assignment(parser));
    while (accept(parser, ',') && !at(parser, '}'))
        skip_excess(reader, parser->token.position);
}

// Returns the number of elements that an array was given.
static uint64_t parse_list(Reader *reader, InitializerItem target) {
    Parser *parser = reader->parser;
    clear_if_set(reader, target.type, target.offset);
    if (target.type->kind == TYPE_ARRAY && at(parser, TOKEN_STRING) &&
        is_string_for(target.type, reader->pending = parse_assignment(parser))) {
        Expression *string = reader->pending;
        reader->pending = NULL;
        store(reader, target, string);
        accept(parser, ',');
        return string->type->length;
    }
    descend(reader, target);
    size_t base = reader->cursors.count;
    uint64_t length = 0;
    while (reader->pending || !at(parser, '}')) {
        Ranges ranges = {0};
        size_t start = reader->result->items.count;
        if (!reader->pending &&
            (at(parser, '.') || at(parser, '[') || (at(parser, TOKEN_IDENTIFIER) && peek(parser)->kind == ':'))) {
            reader->cursors.count = base;
            parse_designation(reader, &ranges);
        }
        parse_element(reader, base, ranges.count);
        repeat_items(reader, start, &ranges);
        length = MAXIMUM(length, reader->cursors.items[base - 1].index + (reader->cursors.count > base));
        if (!accept(parser, ','))
            break;
    }
    reader->cursors.count = base - 1;
    return length;
}

// braced: "{" [[designation] initializer {"," [designation] initializer} [","]] "}"
static uint64_t parse_braced(Reader *reader, InitializerItem target) {
    uint64_t length = 0;
    enter_nesting(reader->parser);
    expect(reader->parser, '{');
    if (is_aggregate(target.type) && !is_complex(target.type))
        length = parse_list(reader, target);
    else
        parse_braced_scalar(reader, target);
    expect(reader->parser, '}');
    leave_nesting(reader->parser);
    return length;
}

Initializer *parse_initializer(Parser *parser, const Type **type, bool is_static) {
    Reader reader = {parser, NEW(parser->arena, Initializer), .is_static = is_static};
    InitializerItem whole = {.type = *type};
    if (!is_complete(*type) && (*type)->kind != TYPE_ARRAY)
        reject(parser->front, parser->token.position, "the incomplete type '%s' cannot be initialized",
               type_text(parser->front, *type));
    uint64_t length;
    if (at(parser, '{')) {
        length = parse_braced(&reader, whole);
    } else {
        Expression *value = parse_assignment(parser);
        store(&reader, whole, value);
        length = value->type->length;
    }
    if (!is_complete(*type)) {
        Type *completed = copy_type(parser->front, *type);
        completed->has_length = true;
        completed->length = length;
        *type = completed;
    }
    return reader.result;
}

Initializer *single_initializer(Parser *parser, Expression *value) {
    Reader reader = {parser, .result = NEW(parser->arena, Initializer)};
    add_item(&reader, (InitializerItem){.type = value->type, .value = value});
    return reader.result;
}
