// C's types, and the typed syntax tree that the parser builds and the lowering reads.
#ifndef HUNCH_FRONT_SYNTAX_H
#define HUNCH_FRONT_SYNTAX_H

#include "token.h"

#define LARGEST_OBJECT ((uint64_t)1 << 46)
#define LARGEST_ALIGNMENT (1U << 28)

typedef struct Type Type;
typedef struct Entity Entity;
typedef struct Expression Expression;
typedef struct Statement Statement;
typedef VECTOR(Expression *) Expressions;
typedef VECTOR(Entity *) Entities;

// Integers go by rank, each signed type before its unsigned one.
typedef enum TypeKind {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_CHAR,
    TYPE_SIGNED_CHAR,
    TYPE_UNSIGNED_CHAR,
    TYPE_SHORT,
    TYPE_UNSIGNED_SHORT,
    TYPE_INT,
    TYPE_UNSIGNED,
    TYPE_LONG,
    TYPE_UNSIGNED_LONG,
    TYPE_LONG_LONG,
    TYPE_UNSIGNED_LONG_LONG,
    TYPE_INT128,
    TYPE_UNSIGNED_INT128,
    TYPE_FLOAT16,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LONG_DOUBLE,
    TYPE_FLOAT128,
    TYPE_VECTOR,      // of `length` lanes of `target`
    TYPE_UNSUPPORTED, // may be declared, as system headers do, but has no values
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_STRUCT,
    TYPE_UNION
} TypeKind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4, QUALIFIER_ATOMIC = 8 };
enum { SEQUENTIALLY_CONSISTENT = 5 }; // the memory order of an _Atomic object

typedef struct Member {
    Name *name;
    const Type *type;
    Position position;
    uint64_t offset;
    uint32_t alignment; // asked for by an attribute, or 0; after layout, the actual one
    uint8_t bit_offset; // from `offset`, below 8
    uint8_t bit_width;
    uint8_t lead, span; // a bit-field is read and written as `span` bytes, from `lead` before `offset`
    bool is_bit_field, is_packed;
    const Entity *alias; // the typedef in its declaration, or NULL
} Member;

// The body of a struct, union or enum, which all its qualified versions share.
typedef struct Record {
    Name *tag;
    VECTOR(Member) members;
    Entities enumerators;
    Map member_by_name; // for a name inside an anonymous member, that member
    uint64_t size;
    uint32_t alignment, depth;
    bool is_complete, is_being_defined, has_const_member, has_flexible_member, is_transparent, may_alias;
    bool is_complex; // the two members are a number's parts
} Record;

// What `alloc_size` or one `access` says of a function. Parameters count from 1.
typedef struct SizeAttribute {
    const struct SizeAttribute *next;
    uint32_t pointer;      // 0 for the result
    uint32_t size, factor; // the latter may be 0
} SizeAttribute;

struct Type {
    TypeKind kind;
    IrType machine; // of a scalar
    uint8_t qualifiers;
    uint8_t precision; // of the value of a bit-field wider than int, in which GCC computes; otherwise 0
    uint16_t depth;
    bool may_alias, is_variably_modified;
    uint32_t alignment;   // asked for by an attribute, or 0
    const char *spelling; // of a type that differs from its kind's plain one, as _Float32 does from float
    const Type *target;   // pointed to, element or result
    Record *record;
    uint64_t length;     // of an array; the size of an unsupported type
    Entity *size_holder; // of a variable-length array: the hidden variable with its size in bytes
    bool has_length;
    bool has_prototype, is_variadic, is_ms_abi;
    Entities parameters;
    const SizeAttribute *sizes;
};

typedef enum FormatKind { FORMAT_OTHER, FORMAT_PRINTF, FORMAT_SCANF } FormatKind;

typedef struct FormatAttribute {
    uint32_t position, first_argument; // from 1
    FormatKind kind;
} FormatAttribute;

typedef struct Attributes {
    uint32_t symbol_flags, alignment, priority, destructor_priority, mode_size;
    TypeKind floating_mode; // or TYPE_VOID
    uint64_t vector_size;
    bool is_packed, is_weak, is_unused, is_gnu_inline, is_transparent, may_alias, has_visibility, is_common;
    bool is_uninitialized; // exempt from -ftrivial-auto-var-init
    FormatAttribute format;
    const SizeAttribute *sizes;
    bool needs_use, needs_use_or_cast; // of a function's result
    uint32_t unsanitized;
    uint64_t nonnull; // a bit for each parameter
    bool is_ms_abi, is_naked;
    bool is_ms_abi_inside;   // the declarator, where it stands beside one of several types
    const char *deprecation; // the reason, which may be empty
    bool is_never_common, is_weak_reference, is_unavailable;
    const char *section, *alias, *assembler_name, *call_error, *call_warning;
    const char *options;  // as in Symbol
    const char *versions; // the names of `symver`, separated by spaces
    Entity *cleanup;
    const Entity *typedef_used; // among the declaration's specifiers; for a debugger
} Attributes;

typedef enum EntityKind { ENTITY_VARIABLE, ENTITY_FUNCTION, ENTITY_TYPEDEF, ENTITY_ENUMERATOR } EntityKind;

// One store of an initializer. Later items override earlier ones.
typedef struct InitializerItem {
    uint64_t offset;
    const Type *type;
    const Member *bit_field;
    Expression *value; // NULL zeroes the whole type
    size_t repeats;    // one more than the index of the item whose value this shares, or 0
} InitializerItem;

typedef struct Initializer {
    VECTOR(InitializerItem) items;
    uint64_t end; // just past the last byte that an item sets
    bool has_overrides;
} Initializer;

struct Entity {
    EntityKind kind;
    Name *name;
    const Type *type;
    Position position;
    Attributes attributes;
    bool is_static;                // in storage duration
    struct DeferredBody *deferred; // of a function whose body is parsed only if it is called
    bool has_linkage, is_internal, is_register, is_parameter, is_used, is_defined, is_tentative, is_implicit;
    bool needs_external_definition, has_plain_inline; // by the rules for inline functions
    const WarningState *warnings;                     // where it was declared or defined
    bool was_array;                                   // of a parameter, as it was written
    uint32_t references, assignments;                 // the latter are those that only store into it
    bool is_explicitly_signed;                        // of a typedef, for -funsigned-bitfields
    Expression *constant;                             // an enumerator's value, or a const variable's
    const char *global_register;
    Symbol *symbol;
    Instruction *address; // of an automatic variable, in the function being lowered
    struct Scope *scope;  // likewise
    uint32_t born;        // the number of the scope from which it can be in use
    Entity *inline_body;  // what a call of this function by name calls instead
};

// What the end of a variable's scope does, linked to the same for the variables that were in scope before it.
typedef struct Cleanup {
    struct Cleanup *outer;
    uint32_t depth;
    Expression *call;    // of its `cleanup`, or NULL
    Entity *variable;    // that has it
    Instruction *entry;  // the slot by which unwinding finds it
    Block *on_return;    // makes the call, then those of `outer`, and returns
    const Entity *array; // of variable length, whose stack is given back; or NULL
    Instruction *stack;  // the slot that remembers where the stack ended before that array
    Entity *ending;      // a variable whose end AddressSanitizer is told of, or NULL
} Cleanup;

typedef struct Label {
    Name *name;
    Position position;
    const struct ClosedScope *barrier;
    Cleanup *cleanups; // in scope here
    bool is_defined, is_used;
    bool must_be_jumped_to; // a case that nothing excuses a fall into
    uint32_t number;        // from 1, if its address is taken: see label_bytes
    Block *block;
} Label;

// clang-format off
#define EXPRESSION_KINDS(X) \
    X(CONSTANT) X(STRING) X(ENTITY) X(LITERAL) /* a compound literal: `entity` and `initializer` */ \
    X(ADDRESS) X(DEREFERENCE) X(MEMBER) X(CONVERT) \
    X(OPERATION) /* `opcode` on one or two operands that already have the right types */ \
    X(ELEMENT)   /* pointer `left` + `right` * `scale` */ \
    X(AND) X(OR) X(CONDITIONAL) X(COMMA) X(ASSIGN) \
    X(MODIFY)    /* binds `third` to the old value of `left`, and stores `right` there */ \
    X(LET)       /* evaluates the BOUND node `left`, and gives `right` */ \
    X(BOUND) X(CALL) X(BLOCK) X(EXPECT) X(VA_ARG) \
    X(PRIMITIVE) /* `opcode` with `arguments`, for a builtin */
typedef enum ExpressionKind {
#define X(name) EXPRESSION_##name,
    EXPRESSION_KINDS(X)
#undef X
} ExpressionKind;
// clang-format on

// Some of the unit's log of tokens.
typedef struct Span {
    uint32_t start, end;
} Span;

enum { WRITTEN_PREFIX = 1 }; // a unary '+', '-' or '*'

struct Expression {
    ExpressionKind kind;
    Opcode opcode;
    const Type *type;
    Position position;
    Span span;
    uint32_t depth;
    bool is_lvalue, is_postfix, has_parentheses;
    bool is_named_as_builtin; // of a library function, as in __builtin_memset
    bool is_unrounded;        // a _Float16 that was computed as the float `left`, which counts in further arithmetic
    char name_spelling;       // of a string that is __func__ or a synonym: the letter after the underscores
    uint16_t written;         // for warnings: the kind of token that made it, though it may have been folded since
    Expression *left, *right, *third;
    union {
        Number number;
        struct {
            const char *bytes; // with the terminator
            uint64_t size;
        };
        struct {
            Entity *entity;
            Initializer *initializer;
        };
        const Member *member;
        int64_t scale;
        Expression *change; // of an atomic modification that one instruction does: the operand of `opcode`
        double probability;
        struct {
            const Expressions *arguments;
            const char *template; // of a SIMD primitive, or the name of an intrinsic
        };
        Statement *block;
        Instruction *bound;
    };
};

// clang-format off
#define STATEMENT_KINDS(X) \
    X(BLOCK) X(EXPRESSION) X(DECLARATION) X(IF) X(LOOP) X(SWITCH) X(LABEL) X(GOTO) X(COMPUTED_GOTO) X(RETURN) \
    X(ASM) X(FACT)
typedef enum StatementKind {
#define X(name) STATEMENT_##name,
    STATEMENT_KINDS(X)
#undef X
} StatementKind;
// clang-format on

typedef struct Case {
    Int128 low, high;
    Label *label;
} Case;

typedef struct AsmStatement {
    ExtendedAsm *assembly;
    Expressions operands; // an lvalue for an output in a register; an address for what is in memory; or a value
    VECTOR(Label *) labels;
} AsmStatement;

// Cases, `break` and `continue` are all labels and gotos here.
struct Statement {
    StatementKind kind;
    Position position;
    Span span;       // of one that holds no other statement
    Statement *next; // in a block
    Expression *value, *step;
    Statement *body, *otherwise; // a loop's `otherwise` is the first clause of its `for`
    Label *label;                // also a loop's `continue`, and a switch's `default`
    Label *end;                  // where `break` goes
    Entity *entity;
    Initializer *initializer;
    Cleanup *cleanups, *outer_cleanups; // in scope at a jump, or at the end of a block or loop; and after that end
    VECTOR(Case) cases;
    bool tests_last;    // a do loop
    bool is_scope;      // a block in braces
    bool is_annotation; // only attributes, as in `[[fallthrough]];`
    const char *text;
    AsmStatement *extended_asm; // a basic one has only `text`
    FactKind fact;
    uint32_t loop_number; // from 1, if the loop has a stated bound
    uint64_t minimum, maximum;
};

typedef struct SourceStretch {
    Position start, end;
} SourceStretch;

// For a debugger, a scope that declares variables.
typedef struct LocalScope {
    Position start;                  // of its last stretch
    VECTOR(SourceStretch) stretches; // #line and #include start another
    size_t first_inner;              // the scopes from this one of the function's on lie inside it
    bool is_outermost;
    Entities variables;
} LocalScope;

typedef struct FunctionBody {
    Entity *entity;
    Entities parameters;
    bool is_old_style, stores_bit_fields, unwinds_cleanups;
    unsigned warning_changes; // as the front end's at the start
    Statement *body;
    Position end;
    VECTOR(Label *) addressed_labels;
    Entity *label_bytes;       // a static array, in which the address of each of those is that of a byte
    Entity *ms_list;           // with `ms_abi`: the hidden variable that points at the variadic arguments, or NULL
    VECTOR(LocalScope) scopes; // in the order in which they close
} FunctionBody;

// ---- type.c

const Type *basic_type(TypeKind kind);
const Type *integer_type(uint64_t size, bool is_signed);
Type *copy_type(Front *front, const Type *type);
const Type *qualified(Front *front, const Type *type, unsigned qualifiers); // adds them
const Type *unqualified(Front *front, const Type *type);
const Type *without_atomic(Front *front, const Type *type); // initialization is an ordinary store
unsigned qualifiers_of(const Type *type);                   // an array's are its element's
Type *derive_type(Front *front, TypeKind kind, const Type *target);
const Type *pointer_to(Front *front, const Type *target);
const Type *array_of(Front *front, const Type *element, uint64_t length);
const Type *vector_of(Front *front, const Type *element, uint64_t length);
bool is_complete(const Type *type);
bool has_variable_size(const Type *type);
uint64_t size_of(const Type *type);
uint32_t alignment_of(const Type *type);
const Type *promoted_type(const Type *type);
const Type *argument_type(const Type *type); // after the default argument promotions
const Type *common_type(const Type *left, const Type *right);
bool are_compatible(const Type *left, const Type *right);
bool are_compatible_unqualified(const Type *left, const Type *right);
const Type *composite_type(Front *front, const Type *left, const Type *right);
const char *type_text(Front *front, const Type *type);

static inline bool is_integer(const Type *type) {
    return type->kind >= TYPE_BOOL && type->kind <= TYPE_UNSIGNED_INT128;
}
static inline bool is_floating(const Type *type) { return type->kind >= TYPE_FLOAT16 && type->kind <= TYPE_FLOAT128; }
static inline bool is_arithmetic(const Type *type) { return is_integer(type) || is_floating(type); }
static inline bool is_pointer(const Type *type) { return type->kind == TYPE_POINTER; }
static inline bool is_scalar(const Type *type) { return is_arithmetic(type) || is_pointer(type); }
static inline bool is_vector(const Type *type) { return type->kind == TYPE_VECTOR; }
static inline bool is_record(const Type *type) { return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION; }
static inline bool is_aggregate(const Type *type) { return is_record(type) || type->kind == TYPE_ARRAY; }
static inline bool is_complex(const Type *type) { return type->record && type->record->is_complex; }
static inline bool is_number(const Type *type) { return is_arithmetic(type) || is_complex(type); }
static inline const Type *part_type(const Type *type) {
    return is_complex(type) ? type->record->members.items[0].type : type;
}
static inline bool is_atomic(const Type *type) { return type->qualifiers & QUALIFIER_ATOMIC; }
static inline bool has_atomic_word(uint64_t size) { return size && size <= 16 && !(size & (size - 1)); }

// ---- layout.c and abi.c

// `packing` is the limit set by #pragma pack, or 0. Returns false if the record is too large.
bool lay_out_record(Record *record, bool is_union, const Attributes *attributes, uint32_t packing);
Passing classify_type(const Type *type); // IR_VOID for void and for empty records
Passing classify_result(const Type *type);
bool is_returned_in_memory(const Type *type);
// A record of unnamed bit-fields and empty members takes registers like any other, but no room on the stack.
bool is_all_padding(const Type *type);
// IR_VOID for each argument that does not travel.
Passing *classify_arguments(Arena *arena, const Type *result, const Type *const *types, size_t count);

// ---- ms_abi.c

bool is_ms_word(const Type *type); // any other argument travels as the address of a copy

// ---- builtin_library.c

// Whether this is the name of a library function that the chosen standard lacks, so that a program may have its own.
bool is_left_to_program(const FrontOptions *options, const char *name);

// ---- function_options.c

#define NO_IPA                                                                                                         \
    "-fno-ipa-cp -fno-ipa-sra -fno-ipa-vrp -fno-ipa-bit-cp -fno-ipa-icf -fno-ipa-pure-const -fno-ipa-modref "          \
    "-fno-ipa-ra"
// GCC gives a function that holds only an asm no frame, as long as it optimizes.
#define NAKED_OPTIONS                                                                                                  \
    NO_IPA " -O1 -fomit-frame-pointer -fno-stack-protector -fno-profile -fno-profile-arcs -fno-sanitize=all"

const char *join_words(Arena *arena, const char *first, const char *second); // either may be NULL
// The flags for GCC that stand for one argument of `optimize`, such as "O0,wrapv"; or NULL.
const char *optimize_flags(Front *front, Position position, const char *argument);

// ---- symbol.c and data.c: symbols, and the bytes of static objects

typedef struct WeakPragma {
    const char *name, *alias;
    Position position;
} WeakPragma;

typedef struct LoggedToken {
    const char *text;
    uint32_t length;
} LoggedToken;

typedef struct Unit {
    Front *front;
    Module *module;
    Entities with_symbols;
    VECTOR(WeakPragma) weak_pragmas;
    Map strings, function_names, file_names;
    const Source *last_source;
    const char *last_file_name;
    VECTOR(LoggedToken) log;
    Map descriptors;           // of types, for the sanitizer
    bool asks_least_subobject; // with its last kind, which needs a mark on every address
    bool asks_sizes;           // with __builtin_object_size, as _FORTIFY_SOURCE does
    VECTOR(const FunctionBody *) bodies;
    VECTOR(const Type *) named_records; // by casts and the like, for a debugger
    const char *fixed_registers;        // the flags that keep GCC from those of global register variables
    VECTOR(const Type *) enumerations;  // outside system headers
} Unit;

void describe_for_debugger(Unit *unit); // debug.c

// ---- redzones.c, with what the sanitizers share

Symbol *new_record(Module *module, const char *stem, const void *bytes, size_t size); // zeros if `bytes` is NULL
void point_at(Module *module, Symbol *record, uint64_t offset, Symbol *target);       // in order of offset
Symbol *text_symbol(Unit *unit, const char *text);
void add_redzones(Unit *unit);
bool has_known_bounds(const Expression *array); // in access.c

bool checks_scopes(const Front *front, const FunctionBody *body); // lifetimes.c
void log_token(Unit *unit, const Token *token);                   // words.c

// The module outlives the front end, so it gets its own copies of strings.
Location module_location(Unit *unit, Position position);
const char *module_string(Unit *unit, const char *string);
uint32_t storage_alignment(const Entity *entity);
Symbol *symbol_for(Unit *unit, Entity *entity);
Symbol *string_symbol(Unit *unit, const Expression *string);
void define_data(Unit *unit, Entity *entity, const Initializer *initializer);
// A read-only image of the initializer, or NULL if some of it is known only at run time.
Symbol *constant_image(Unit *unit, const Type *type, const Initializer *initializer);
void finish_symbols(Unit *unit);

// ---- lower_statement.c and dump.c

void lower_function(Unit *unit, const FunctionBody *body);
void add_ms_entry(Unit *unit, const FunctionBody *source); // once its symbol is finished
void dump_function(Front *front, const FunctionBody *body, Text *output);
void dump_variable(Front *front, const Entity *entity, const Initializer *initializer, Text *output);

// ---- declaration.c

void parse_translation_unit(Unit *unit);
void register_keywords(Front *front);

#endif
