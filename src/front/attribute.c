// GNU attributes: those that change meaning are carried out or refused, and the harmless ones are ignored.
#include "parser.h"

#include <string.h>

static const struct {
    const char *name;
    uint32_t flags;
} SYMBOL_ATTRIBUTES[] = {{"noreturn", SYMBOL_NORETURN},
                         {"noinline", SYMBOL_NOINLINE},
                         {"noipa", SYMBOL_NOINLINE},
                         {"always_inline", SYMBOL_ALWAYS_INLINE},
                         {"cold", SYMBOL_COLD},
                         {"hot", SYMBOL_HOT},
                         {"const", SYMBOL_CONST},
                         {"pure", SYMBOL_PURE},
                         {"used", SYMBOL_USED},
                         {"externally_visible", SYMBOL_USED},
                         {"returns_twice", SYMBOL_RETURNS_TWICE},
                         {"constructor", SYMBOL_CONSTRUCTOR},
                         {"destructor", SYMBOL_DESTRUCTOR}};

static const char CARRIED_OUT[] =
    " aligned packed weak unused gnu_inline transparent_union may_alias visibility section alias mode common "
    "uninitialized ";
static const char HARMLESS[] =
    " access alloc_align alloc_size artificial assume_aligned deprecated designated_init error fallthrough flatten "
    "format"
    " format_arg gcc_struct leaf malloc no_address_safety_analysis no_icf no_instrument_function "
    "no_profile_instrument_function"
    " no_reorder no_sanitize no_sanitize_address no_sanitize_thread no_sanitize_undefined no_split_stack "
    "no_stack_protector"
    " noclone nocommon nonnull nonstring noplt nothrow optimize retain returns_nonnull sentinel simd sysv_abi target"
    " target_clones tls_model unavailable warn_unused_result warning cdecl stdcall fastcall regparm ";
static const char REFUSED[] =
    " cleanup ifunc naked interrupt ms_abi ms_struct scalar_storage_order weakref symver copy ";

enum { LONGEST_NAME = 64 };

// Drops the underscores of __name__.
static const char *plain_name(const char *name, char buffer[LONGEST_NAME]) {
    size_t length = strlen(name);
    if (length <= 4 || length >= LONGEST_NAME || !starts_with(name, "__") || !ends_with(name, "__"))
        return name;
    snprintf(buffer, LONGEST_NAME, "%.*s", (int)length - 4, name + 2);
    return buffer;
}

static uint32_t symbol_flags_of(const char *name) {
    for (size_t i = 0; i < COUNT_OF(SYMBOL_ATTRIBUTES); i++)
        if (!strcmp(name, SYMBOL_ATTRIBUTES[i].name))
            return SYMBOL_ATTRIBUTES[i].flags;
    return 0;
}

bool is_known_attribute(const char *name) {
    char buffer[LONGEST_NAME];
    name = plain_name(name, buffer);
    return symbol_flags_of(name) || is_among(name, CARRIED_OUT) || is_among(name, HARMLESS);
}

uint32_t parse_alignment(Parser *parser) {
    Position position = parser->token.position;
    Int128 alignment = parse_integer_constant(parser);
    if (alignment >= 0 && alignment <= LARGEST_ALIGNMENT && !(alignment & (alignment - 1)))
        return (uint32_t)alignment;
    error_at(parser->front, position, "an alignment must be a power of two, and at most %u", LARGEST_ALIGNMENT);
    return 0;
}

static uint32_t parse_mode(Parser *parser) {
    static const struct {
        const char *name;
        uint32_t size;
    } MODES[] = {{"QI", 1},      {"byte", 1},        {"HI", 2},  {"SI", 4}, {"DI", 8}, {"word", 8},
                 {"pointer", 8}, {"unwind_word", 8}, {"TI", 16}, {"SF", 4}, {"DF", 8}, {"XF", 16}};
    char buffer[LONGEST_NAME];
    Position position = parser->token.position;
    const char *name = plain_name(expect_identifier(parser)->text, buffer);
    for (size_t i = 0; i < COUNT_OF(MODES); i++)
        if (!strcmp(name, MODES[i].name))
            return MODES[i].size;
    error_at(parser->front, position, "mode '%s' is not supported", name);
    return 0;
}

static void parse_attribute_arguments(Parser *parser, const char *name, Attributes *attributes) {
    if (!strcmp(name, "aligned")) {
        uint32_t alignment = parse_alignment(parser);
        attributes->alignment = MAXIMUM(attributes->alignment, alignment);
    } else if (!strcmp(name, "section")) {
        attributes->section = parse_string(parser)->bytes;
    } else if (!strcmp(name, "alias")) {
        attributes->alias = parse_string(parser)->bytes;
    } else if (!strcmp(name, "mode")) {
        attributes->mode_size = parse_mode(parser);
    } else if (!strcmp(name, "vector_size")) {
        attributes->vector_size = parse_alignment(parser);
    } else if (!strcmp(name, "constructor") || !strcmp(name, "destructor")) {
        attributes->priority = (uint16_t)parse_integer_constant(parser);
    } else if (!strcmp(name, "visibility")) {
        const char *visibility = parse_string(parser)->bytes;
        attributes->has_visibility = true;
        attributes->symbol_flags |= !strcmp(visibility, "default")     ? 0
                                    : !strcmp(visibility, "protected") ? SYMBOL_PROTECTED
                                                                       : SYMBOL_HIDDEN;
    } else if (!strcmp(name, "optimize") && at(parser, TOKEN_STRING)) {
        // Most options only tune, but these two change what programs mean.
        Position position = parser->token.position;
        const char *option = parse_string(parser)->bytes;
        if ((strstr(option, "wrapv") && !parser->front->options->wraps) ||
            (strstr(option, "no-strict-aliasing") && parser->front->options->strict_aliasing))
            error_at(parser->front, position, "'%s' is not supported for one function; give it on the command line",
                     option);
    }
}

// attribute: name ["(" arguments ")"]
static void parse_attribute(Parser *parser, Attributes *attributes) {
    char buffer[LONGEST_NAME];
    Token token = parser->token;
    const char *name = plain_name(token.name->text, buffer);
    advance(parser);
    bool has_arguments = accept(parser, '(');
    long depth = parser->parenthesis_depth;
    if (has_arguments && !at(parser, ')'))
        parse_attribute_arguments(parser, name, attributes);
    else if (!strcmp(name, "aligned"))
        attributes->alignment = MAXIMUM(attributes->alignment, 16);
    while (has_arguments && !at(parser, TOKEN_END) && parser->parenthesis_depth >= depth)
        advance(parser);
    attributes->symbol_flags |= symbol_flags_of(name);
    attributes->is_packed |= !strcmp(name, "packed");
    attributes->is_uninitialized |= !strcmp(name, "uninitialized");
    attributes->is_weak |= !strcmp(name, "weak");
    attributes->is_common |= !strcmp(name, "common");
    attributes->is_unused |= !strcmp(name, "unused") || !strcmp(name, "used");
    attributes->is_gnu_inline |= !strcmp(name, "gnu_inline");
    attributes->is_transparent |= !strcmp(name, "transparent_union");
    attributes->may_alias |= !strcmp(name, "may_alias");
    if (is_among(name, REFUSED))
        error_at(parser->front, token.position, "attribute '%s' is not supported", name);
    else if (!is_known_attribute(name) && strcmp(name, "vector_size") != 0)
        warn_at(parser->front, WARNING_ATTRIBUTES, token.position, "unknown attribute '%s' is ignored", name);
}

// attributes: {"__attribute__" "(" "(" [attribute] {"," [attribute]} ")" ")"}
void parse_attributes(Parser *parser, Attributes *attributes) {
    while (accept(parser, KEYWORD_ATTRIBUTE)) {
        expect(parser, '(');
        expect(parser, '(');
        do
            if (parser->token.name)
                parse_attribute(parser, attributes);
        while (accept(parser, ','));
        expect(parser, ')');
        expect(parser, ')');
    }
}

void merge_attributes(Attributes *into, const Attributes *from) {
    into->symbol_flags |= from->symbol_flags;
    into->alignment = MAXIMUM(into->alignment, from->alignment);
    into->priority = MAXIMUM(into->priority, from->priority);
    into->is_weak |= from->is_weak;
    into->is_common |= from->is_common;
    into->is_unused |= from->is_unused;
    into->is_gnu_inline |= from->is_gnu_inline;
    into->has_visibility |= from->has_visibility;
    into->section = from->section ? from->section : into->section;
    into->alias = from->alias ? from->alias : into->alias;
    into->assembler_name = from->assembler_name ? from->assembler_name : into->assembler_name;
}

// With `names_type`, as in a typedef, alignment and aliasing belong to the type rather than to one object.
const Type *apply_type_attributes(Parser *parser, const Type *type, const Attributes *attributes, bool names_type) {
    Front *front = parser->front;
    uint32_t size = attributes->mode_size;
    if (size && is_arithmetic(type))
        type = qualified(front,
                         is_integer(type) ? integer_type(size, ir_is_signed(type->machine))
                                          : basic_type(size == 4   ? TYPE_FLOAT
                                                       : size == 8 ? TYPE_DOUBLE
                                                                   : TYPE_LONG_DOUBLE),
                         type->qualifiers);
    if (attributes->vector_size) {
        if (!parser->previous_end.source->is_system)
            reject(front, parser->previous_end, "vector types are not supported");
        Type *vector = copy_type(front, basic_type(TYPE_UNSUPPORTED));
        vector->spelling = "vector";
        vector->length = attributes->vector_size;
        type = vector;
    }
    if (names_type && attributes->is_transparent && type->kind == TYPE_UNION)
        type->record->is_transparent = true;
    if (!names_type || !(attributes->alignment || attributes->may_alias))
        return type;
    Type *variant = copy_type(front, type);
    variant->alignment = attributes->alignment ? attributes->alignment : type->alignment;
    variant->may_alias |= attributes->may_alias;
    return variant;
}
