// GNU attributes: those that change meaning are carried out or refused, and the harmless ones are ignored.
#include "parser.h"

#include <string.h>

enum { LONGEST_NAME = 64 };

// Drops the underscores of __name__.
static const char *plain_name(const char *name, char buffer[LONGEST_NAME]) {
    size_t length = strlen(name);
    if (length <= 4 || length >= LONGEST_NAME || !starts_with(name, "__") || !ends_with(name, "__"))
        return name;
    snprintf(buffer, LONGEST_NAME, "%.*s", (int)length - 4, name + 2);
    return buffer;
}

uint32_t parse_alignment(Parser *parser) {
    Position position = parser->token.position;
    Int128 alignment = parse_integer_constant(parser);
    if (alignment >= 0 && alignment <= LARGEST_ALIGNMENT && !(alignment & (alignment - 1)))
        return (uint32_t)alignment;
    error_at(parser->front, position, "an alignment must be a power of two, and at most %u", LARGEST_ALIGNMENT);
    return 0;
}

static void parse_mode(Parser *parser, Attributes *attributes) {
    static const struct {
        const char *names;
        uint32_t size;
        TypeKind floating;
    } MODES[] = {{"QI byte", .size = 1},
                 {"HI", .size = 2},
                 {"SI", .size = 4},
                 {"DI word pointer unwind_word", .size = 8},
                 {"TI", .size = 16},
                 {"HF HC", 2, TYPE_FLOAT16},
                 {"SF SC", 4, TYPE_FLOAT},
                 {"DF DC", 8, TYPE_DOUBLE},
                 {"XF XC", 16, TYPE_LONG_DOUBLE},
                 {"TF TC", 16, TYPE_FLOAT128}};
    char buffer[LONGEST_NAME];
    Position position = parser->token.position;
    const char *name = plain_name(expect_identifier(parser)->text, buffer);
    for (size_t i = 0; i < COUNT_OF(MODES); i++) {
        if (is_among(name, MODES[i].names)) {
            attributes->mode_size = MODES[i].size;
            attributes->floating_mode = MODES[i].floating;
            return;
        }
    }
    error_at(parser->front, position, "mode '%s' is not supported", name);
}

uint32_t visibility_flags(Front *front, Position position, const char *name) {
    if (!is_among(name, "default hidden internal protected"))
        error_at(front, position, "the visibility must be default, hidden, internal or protected, not '%s'", name);
    return (is_among(name, "hidden internal") ? SYMBOL_HIDDEN : 0) |
           (is_among(name, "internal") ? SYMBOL_INTERNAL_VISIBILITY : 0) |
           (is_among(name, "protected") ? SYMBOL_PROTECTED : 0);
}

// One attribute in the source. If it has arguments, the parser is at the first.
typedef struct Use {
    Parser *parser;
    Attributes *attributes;
    const struct AttributeKind *kind;
    const char *name;
    Position position;
    bool has_arguments;
} Use;

typedef struct AttributeKind {
    const char *names;
    void (*read)(const Use *use);
    uint32_t symbol_flags;
    size_t field;        // for read_switch and read_text: the offset in Attributes
    const char *option;  // for GCC
    const char *choices; // for read_option: what may follow `option`
    const char *needs;   // flags of which the command line's last must not be a negation, or the attribute is idle
} AttributeKind;

static void *field_of(const Use *use) { return (char *)use->attributes + use->kind->field; }
static void read_switch(const Use *use) { *(bool *)field_of(use) = true; }
static void read_text(const Use *use) { *(const char **)field_of(use) = parse_string(use->parser)->bytes; }

static void add_option(const Use *use, const char *option) {
    use->attributes->options = join_words(use->parser->arena, use->attributes->options, option);
}

static void read_flag(const Use *use) { add_option(use, use->kind->option); }

static void read_option(const Use *use) {
    const char *value = parse_string(use->parser)->bytes, *choices = use->kind->choices;
    if (strchr(value, ' ') || !*value || (choices && !is_among(value, choices)))
        error_at(use->parser->front, use->position, "'%s' is not valid for '%s'%s%s", value, use->name,
                 choices ? "; the choices are: " : "", choices ? choices : "");
    else
        add_option(use, arena_format(use->parser->arena, "%s%s", use->kind->option, value));
}

static uint32_t read_short_number(const Use *use) {
    Int128 number = parse_integer_constant(use->parser);
    if (number < 0 || number > UINT16_MAX)
        error_at(use->parser->front, use->position, "'%s' takes numbers from 0 to %d", use->name, UINT16_MAX);
    return (uint16_t)number;
}

static void read_priority(const Use *use) {
    if (!use->has_arguments)
        return;
    // In the IR, 0 stands for no priority. GCC gives the last one that meaning.
    uint32_t priority = read_short_number(use);
    *(uint32_t *)field_of(use) = priority == UINT16_MAX ? 0 : MAXIMUM(priority, 1);
}

static void read_patch_area(const Use *use) {
    uint32_t size = read_short_number(use), before = accept(use->parser, ',') ? read_short_number(use) : 0;
    if (before > size)
        error_at(use->parser->front, use->position, "the function's entry lies outside its patchable area");
    add_option(use, arena_format(use->parser->arena, "-fpatchable-function-entry=%u,%u", size, before));
}

static void read_optimize(const Use *use) {
    Parser *parser = use->parser;
    do
        add_option(use, optimize_flags(parser->front, use->position,
                                       at(parser, TOKEN_STRING)
                                           ? parse_string(parser)->bytes
                                           : arena_format(parser->arena, "%u", read_short_number(use))));
    while (accept(parser, ','));
}

static void read_target(const Use *use) {
    do
        add_option(use, target_flags(use->parser->front, parse_string(use->parser)->bytes));
    while (accept(use->parser, ','));
}

static void read_aligned(const Use *use) {
    uint32_t alignment = use->has_arguments ? parse_alignment(use->parser) : 16;
    use->attributes->alignment = MAXIMUM(use->attributes->alignment, alignment);
}

// format: archetype "," position "," first-checked
static void read_format(const Use *use) {
    Parser *parser = use->parser;
    char buffer[LONGEST_NAME];
    const char *kind = plain_name(expect_identifier(parser)->text, buffer);
    expect(parser, ',');
    uint32_t position = read_short_number(use);
    expect(parser, ',');
    uint32_t first_argument = read_short_number(use);
    if (first_argument)
        use->attributes->format = (FormatAttribute){position, first_argument,
                                                    is_among(kind, "printf gnu_printf") ? FORMAT_PRINTF
                                                    : is_among(kind, "scanf gnu_scanf") ? FORMAT_SCANF
                                                                                        : FORMAT_OTHER};
}

static void add_size(const Use *use, SizeAttribute size) {
    size.next = use->attributes->sizes;
    use->attributes->sizes = arena_copy(use->parser->arena, &size, sizeof size);
}

// alloc_size: position ["," position]
static void read_allocation_size(const Use *use) {
    uint32_t size = read_short_number(use);
    add_size(use, (SizeAttribute){.size = size, .factor = accept(use->parser, ',') ? read_short_number(use) : 0});
}

// access: mode "," position ["," position]
static void read_access(const Use *use) {
    expect_identifier(use->parser);
    expect(use->parser, ',');
    uint32_t pointer = read_short_number(use);
    if (pointer && accept(use->parser, ','))
        add_size(use, (SizeAttribute){.pointer = pointer, .size = read_short_number(use)});
}

static void read_deprecation(const Use *use) {
    use->attributes->deprecation = at(use->parser, TOKEN_STRING) ? parse_string(use->parser)->bytes : "";
}

static void read_no_sanitize(const Use *use) {
    Parser *parser = use->parser;
    uint32_t sanitizers = ends_with(use->name, "undefined") ? SANITIZE_UNDEFINED
                          : strstr(use->name, "address")    ? SANITIZE_ADDRESS
                                                            : 0;
    for (; at(parser, TOKEN_STRING); accept(parser, ',')) {
        Strings names = split_string(parser->arena, parse_string(parser)->bytes, ", ");
        for (size_t i = 0; i < names.count; i++)
            sanitizers |= sanitizers_named(names.items[i]);
    }
    use->attributes->unsanitized |= sanitizers;
    if (sanitizers & parser->front->options->sanitizers & SANITIZE_ADDRESS) {
        add_option(use, "-fno-sanitize=address");
        use->attributes->symbol_flags |= SYMBOL_NOINLINE;
    }
}

static void read_needs_use(const Use *use) {
    *(!strcmp(use->name, "nodiscard") ? &use->attributes->needs_use_or_cast : &use->attributes->needs_use) = true;
}

static void read_mode(const Use *use) { parse_mode(use->parser, use->attributes); }
static void read_vector_size(const Use *use) { use->attributes->vector_size = parse_alignment(use->parser); }
static void read_own_section(const Use *use) {
    use->attributes->section = arena_format(use->parser->arena, ".%s", use->name);
}

static void read_visibility(const Use *use) {
    use->attributes->has_visibility = true;
    use->attributes->symbol_flags |=
        visibility_flags(use->parser->front, use->position, parse_string(use->parser)->bytes);
}

static void read_weak_reference(const Use *use) {
    use->attributes->is_weak_reference = true;
    if (use->has_arguments)
        use->attributes->alias = parse_string(use->parser)->bytes;
}

static void read_version(const Use *use) {
    const char *version = parse_string(use->parser)->bytes;
    if (!strchr(version, '@'))
        error_at(use->parser->front, use->position, "'symver' takes \"NAME@VERSION\"");
    use->attributes->versions = join_words(use->parser->arena, use->attributes->versions, version);
}

// What describes a function or variable is copied; what names or links it is not.
static void read_copy(const Use *use) {
    Parser *parser = use->parser;
    parser->at.unevaluated_depth++;
    const Expression *model = parse_assignment(parser);
    parser->at.unevaluated_depth--;
    model = model->kind == EXPRESSION_ADDRESS ? model->left : model;
    if (model->kind != EXPRESSION_ENTITY) {
        error_at(parser->front, use->position, "'copy' is supported only for a function or variable");
        return;
    }
    const Attributes *from = &model->entity->attributes;
    uint32_t described = SYMBOL_NORETURN | SYMBOL_CONST | SYMBOL_PURE | SYMBOL_COLD | SYMBOL_HOT | SYMBOL_USED |
                         SYMBOL_RETAIN | SYMBOL_RETURNS_TWICE | SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR;
    merge_attributes(parser->arena, use->attributes,
                     &(Attributes){from->symbol_flags & described, from->alignment, from->priority,
                                   from->destructor_priority, .is_unused = from->is_unused, .section = from->section,
                                   .call_error = from->call_error, .call_warning = from->call_warning,
                                   .options = from->options});
}

static void read_cleanup(const Use *use) {
    const Name *name = expect_identifier(use->parser);
    if (!name->ordinary || name->ordinary->entity->kind != ENTITY_FUNCTION)
        reject(use->parser->front, use->position, "'cleanup' needs a function, and '%s' is not one", name->text);
    use->attributes->cleanup = name->ordinary->entity;
}

static void read_naked(const Use *use) {
    read_flag(use);
    use->attributes->is_naked = true;
}

static void read_nonnull(const Use *use) {
    use->attributes->nonnull |= use->has_arguments ? 0 : UINT64_MAX;
    for (bool goes_on = use->has_arguments; goes_on; goes_on = accept(use->parser, ',')) {
        uint32_t position = read_short_number(use);
        use->attributes->nonnull |= position && position <= 64 ? (uint64_t)1 << (position - 1) : 0;
    }
}

static void refuse(const Use *use) {
    error_at(use->parser->front, use->position, "attribute '%s' is not supported%s%s", use->name,
             use->kind->needs ? " with " : "",
             use->kind->needs ? last_among(&use->parser->front->options->code_flags, use->kind->needs) : "");
}

static void warn_of(const Use *use) {
    warn_at(use->parser->front, WARNING_ATTRIBUTES, use->position, "attribute '%s' is not supported, and is ignored",
            use->name);
}

#define FIELD(name) .field = offsetof(Attributes, name)
#define THUNKS "keep thunk thunk-inline thunk-extern"

// docs/options.md says the same in words.
static const AttributeKind KINDS[] = {
    {"noreturn volatile", .symbol_flags = SYMBOL_NORETURN},
    {"noinline", .symbol_flags = SYMBOL_NOINLINE},
    {"noclone", read_flag, .option = "-fno-ipa-cp -fno-ipa-sra"},
    {"noipa", read_flag, SYMBOL_NOINLINE, .option = NO_IPA},
    {"naked", read_naked, SYMBOL_NOINLINE, .option = NAKED_OPTIONS},
    {"no_profile_instrument_function", read_flag, .option = "-fno-profile-arcs"},
    {"ms_abi", read_switch, FIELD(is_ms_abi)},
    {"nonnull", .read = read_nonnull},
    {"always_inline", .symbol_flags = SYMBOL_ALWAYS_INLINE},
    {"cold", .symbol_flags = SYMBOL_COLD},
    {"hot", .symbol_flags = SYMBOL_HOT},
    {"const", .symbol_flags = SYMBOL_CONST},
    {"pure", .symbol_flags = SYMBOL_PURE},
    {"externally_visible", .symbol_flags = SYMBOL_USED},
    {"retain", .symbol_flags = SYMBOL_RETAIN},
    {"returns_twice", .symbol_flags = SYMBOL_RETURNS_TWICE},
    {"constructor", read_priority, SYMBOL_CONSTRUCTOR, FIELD(priority)},
    {"destructor", read_priority, SYMBOL_DESTRUCTOR, FIELD(destructor_priority)},
    {"used", read_switch, SYMBOL_USED, FIELD(is_unused)},
    {"unused", read_switch, FIELD(is_unused)},
    {"packed", read_switch, FIELD(is_packed)},
    {"weak", read_switch, FIELD(is_weak)},
    {"common", read_switch, FIELD(is_common)},
    {"nocommon", read_switch, FIELD(is_never_common)},
    {"gnu_inline", read_switch, FIELD(is_gnu_inline)},
    {"transparent_union", read_switch, FIELD(is_transparent)},
    {"may_alias", read_switch, FIELD(may_alias)},
    {"uninitialized", read_switch, FIELD(is_uninitialized)},
    {"unavailable", read_switch, FIELD(is_unavailable)},
    {"section", read_text, FIELD(section)},
    {"alias", read_text, FIELD(alias)},
    {"ifunc", read_text, SYMBOL_INDIRECT, FIELD(alias)},
    {"error", read_text, FIELD(call_error)},
    {"warning", read_text, FIELD(call_warning)},
    {"aligned", .read = read_aligned},
    {"format", .read = read_format},
    {"alloc_size", .read = read_allocation_size},
    {"access", .read = read_access},
    {"deprecated", .read = read_deprecation},
    {"no_sanitize no_sanitize_address no_address_safety_analysis no_sanitize_undefined", .read = read_no_sanitize},
    {"no_sanitize_thread", read_flag, .option = "-fno-sanitize=thread", .needs = "-fsanitize=thread"},
    {"warn_unused_result", .read = read_needs_use},
    {"mode", .read = read_mode},
    {"vector_size", .read = read_vector_size},
    {"visibility", .read = read_visibility},
    {"noinit persistent", .read = read_own_section},
    {"weakref", .read = read_weak_reference},
    {"symver", read_version, .symbol_flags = SYMBOL_USED},
    {"copy", .read = read_copy},
    {"cleanup", .read = read_cleanup},
    {"optimize", .read = read_optimize},
    {"target", .read = read_target},
    {"patchable_function_entry", .read = read_patch_area},
    {"no_stack_protector", read_flag, .option = "-fno-stack-protector"},
    {"stack_protect", read_flag, .option = "-fstack-protector-all", .needs = "-fstack-protector* -fno-stack-protector"},
    {"no_instrument_function", read_flag, .option = "-fno-profile", .needs = "-pg -p"},
    {"force_align_arg_pointer", read_flag, .option = "-mstackrealign -mincoming-stack-boundary=3"},
    {"cf_check", read_flag, .option = "-mno-manual-endbr", .needs = "-mmanual-endbr -mno-manual-endbr"},
    {"tls_model", read_option, .option = "-ftls-model=", "global-dynamic local-dynamic initial-exec local-exec"},
    {"zero_call_used_regs", read_option,
     .option = "-fzero-call-used-regs=", "skip used used-gpr used-arg used-gpr-arg all all-gpr all-arg all-gpr-arg"},
    {"indirect_branch", read_option, .option = "-mindirect-branch=", THUNKS},
    {"function_return", read_option, .option = "-mfunction-return=", THUNKS},
    {"fentry_name", read_option, .option = "-mfentry-name="},
    {"fentry_section", read_option, .option = "-mfentry-section="},
    {"nocf_check", refuse, .needs = "-fcf-protection*"},
    {"indirect_return", warn_of, .needs = "-fcf-protection*"},
    {"no_reorder simd", .read = warn_of},
    {"interrupt ms_struct ms_hook_prologue scalar_storage_order no_caller_saved_registers "
     "nodirect_extern_access",
     .read = refuse},
    // These only check or tune, concern instrumentation that is refused, or mean nothing on x86-64.
    {.names = "alloc_align artificial assume_aligned designated_init fallthrough flatten "
              "format_arg leaf malloc no_icf nonstring noplt nothrow returns_nonnull sentinel "
              "tainted_args target_clones warn_if_not_aligned "
              "no_sanitize_coverage no_split_stack no_stack_limit "
              "callee_pop_aggregate_return cdecl fastcall gcc_struct regparm sseregparm stdcall sysv_abi thiscall"}};

static const AttributeKind *find_kind(const char *name) {
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (is_among(name, KINDS[i].names))
            return &KINDS[i];
    return NULL;
}

bool is_known_attribute(const char *name) {
    char buffer[LONGEST_NAME];
    const AttributeKind *kind = find_kind(plain_name(name, buffer));
    return kind && kind->read != refuse && kind->read != warn_of;
}

// Those of C23, with the GNU attribute that does the same, and the date that __has_c_attribute gives.
static const struct StandardAttribute {
    const char *name, *same_as;
    uint32_t date;
} STANDARD[] = {{"deprecated", "deprecated", 201904},
                {"fallthrough", "fallthrough", 201904},
                {"maybe_unused", "unused", 201904},
                {"nodiscard", "warn_unused_result", 202003},
                {"noreturn", "noreturn", 202202}};

static const struct StandardAttribute *find_standard(const char *name) {
    char buffer[LONGEST_NAME];
    for (size_t i = 0; i < COUNT_OF(STANDARD); i++)
        if (!strcmp(plain_name(name, buffer), STANDARD[i].name))
            return &STANDARD[i];
    return NULL;
}

uint32_t standard_attribute_date(const char *name) { return find_standard(name) ? find_standard(name)->date : 0; }

static bool is_idle(const Front *front, const AttributeKind *kind) {
    const char *flag = kind->needs ? last_among(&front->options->code_flags, kind->needs) : NULL;
    return flag && (!*flag || strstr(flag, "no-") || ends_with(flag, "=none"));
}

// attribute: name ["(" arguments ")"], where in brackets a GNU attribute's name starts with "gnu" "::"
static void parse_attribute(Parser *parser, Attributes *attributes, bool is_in_brackets) {
    const char *vendor = is_in_brackets ? "" : "gnu";
    if (is_in_brackets && peek(parser)->kind == ':') {
        vendor = parser->token.name->text;
        advance(parser);
        advance(parser);
        expect(parser, ':');
        if (!parser->token.name)
            reject_token(parser, "an attribute");
    }
    Name *word = parser->token.name;
    char buffer[LONGEST_NAME];
    const char *name = plain_name(word->text, buffer);
    word->attribute = word->attribute ? word->attribute : find_kind(name); // system headers have thousands
    Use use = {parser, attributes, word->attribute, name, .position = parser->token.position};
    if (is_in_brackets && !is_among(vendor, "gnu __gnu__"))
        use.kind = !*vendor && find_standard(name) ? find_kind(find_standard(name)->same_as) : NULL;
    advance(parser);
    bool has_parentheses = accept(parser, '(');
    long depth = parser->parenthesis_depth;
    use.has_arguments = has_parentheses && !at(parser, ')');
    if (!use.kind)
        warn_at(parser->front, WARNING_ATTRIBUTES, use.position, "unknown attribute '%s' is ignored", use.name);
    else if (use.kind->read && !is_idle(parser->front, use.kind))
        use.kind->read(&use);
    attributes->symbol_flags |= use.kind ? use.kind->symbol_flags : 0;
    while (has_parentheses && !at(parser, TOKEN_END) && parser->parenthesis_depth >= depth)
        advance(parser);
}

// attributes: {"__attribute__" "(" "(" list ")" ")" | "[[" list "]" "]"}; list: [attribute] {"," [attribute]}
void parse_attributes(Parser *parser, Attributes *attributes) {
    while (at(parser, KEYWORD_ATTRIBUTE)) {
        bool is_in_brackets = at_standard_attributes(parser);
        advance(parser);
        for (int i = 0; i < 2 && !is_in_brackets; i++)
            expect(parser, '(');
        do
            if (parser->token.name)
                parse_attribute(parser, attributes, is_in_brackets);
        while (accept(parser, ','));
        for (int i = 0; i < 2; i++)
            expect(parser, is_in_brackets ? ']' : ')');
    }
}

void merge_attributes(Arena *arena, Attributes *into, const Attributes *from) {
    into->symbol_flags |= from->symbol_flags;
    into->alignment = MAXIMUM(into->alignment, from->alignment);
    into->priority = MAXIMUM(into->priority, from->priority);
    into->destructor_priority = MAXIMUM(into->destructor_priority, from->destructor_priority);
    into->format = from->format.position ? from->format : into->format;
    into->deprecation = from->deprecation ? from->deprecation : into->deprecation;
    into->is_naked |= from->is_naked;
    into->nonnull |= from->nonnull;
    into->unsanitized |= from->unsanitized;
    into->needs_use |= from->needs_use;
    into->needs_use_or_cast |= from->needs_use_or_cast;
    into->is_weak_reference |= from->is_weak_reference;
    into->is_never_common |= from->is_never_common;
    into->is_unavailable |= from->is_unavailable;
    into->is_weak |= from->is_weak;
    into->is_common |= from->is_common;
    into->is_unused |= from->is_unused;
    into->is_gnu_inline |= from->is_gnu_inline;
    into->has_visibility |= from->has_visibility;
    into->section = from->section ? from->section : into->section;
    into->call_error = from->call_error ? from->call_error : into->call_error;
    into->call_warning = from->call_warning ? from->call_warning : into->call_warning;
    into->options = join_words(arena, into->options, from->options);
    into->versions = join_words(arena, into->versions, from->versions);
    into->typedef_used = from->typedef_used ? from->typedef_used : into->typedef_used;
    into->alias = from->alias ? from->alias : into->alias;
    into->assembler_name = from->assembler_name ? from->assembler_name : into->assembler_name;
}

static const Type *function_behind(const Type *type) {
    while (is_pointer(type) || type->kind == TYPE_ARRAY)
        type = type->target;
    return type->kind == TYPE_FUNCTION ? type : NULL;
}

// They describe a function, or the one that pointers lead to.
static const Type *with_function_attributes(Front *front, const Type *type, const Attributes *attributes) {
    if (!function_behind(type))
        return type;
    Type *variant = copy_type(front, type);
    if (type->kind != TYPE_FUNCTION) {
        variant->target = with_function_attributes(front, type->target, attributes);
        return variant;
    }
    variant->sizes = attributes->sizes ? attributes->sizes : variant->sizes;
    variant->is_ms_abi |= attributes->is_ms_abi;
    return variant;
}

static const Type *with_mode(Parser *parser, const Type *type, const Attributes *attributes) {
    if (is_integer(type) && !attributes->floating_mode)
        return integer_type(attributes->mode_size, ir_is_signed(type->machine));
    if (!is_floating(part_type(type)) || !attributes->floating_mode)
        reject(parser->front, parser->token.position, "this mode does not suit '%s'", type_text(parser->front, type));
    const Type *part = basic_type(attributes->floating_mode);
    return is_complex(type) ? complex_of(parser, part) : part;
}

// With `names_type`, as in a typedef, alignment and aliasing belong to the type rather than to one object.
const Type *apply_type_attributes(Parser *parser, const Type *type, const Attributes *attributes, bool names_type) {
    Front *front = parser->front;
    if (attributes->mode_size && is_number(type))
        type = qualified(front, with_mode(parser, type, attributes), type->qualifiers);
    if (attributes->sizes || attributes->is_ms_abi)
        type = with_function_attributes(front, type, attributes);
    if (attributes->is_ms_abi && !function_behind(type))
        error_at(front, parser->token.position, "'ms_abi' is supported only on a function's type, or a pointer to one");
    if (attributes->is_ms_abi_inside && function_behind(type) && function_behind(function_behind(type)->target))
        error_at(front, parser->token.position,
                 "'ms_abi' could belong to either function here; put it before the result's type");
    if (names_type && attributes->is_transparent && type->kind == TYPE_UNION)
        type->record->is_transparent = true;
    if (!names_type || !(attributes->alignment || attributes->may_alias))
        return type;
    Type *variant = copy_type(front, type);
    variant->alignment = attributes->alignment ? attributes->alignment : type->alignment;
    variant->may_alias |= attributes->may_alias;
    return variant;
}
