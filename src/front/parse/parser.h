// The inside of the parser, which checks types as it goes.
#ifndef HUNCH_FRONT_PARSER_H
#define HUNCH_FRONT_PARSER_H

#include "front/syntax.h"

enum {
    DEEPEST_NESTING = 2000, // of brackets, blocks, operators and derived types
    LONGEST_CHAIN = 100000, // of a + b + c ..., and of else-ifs
};

typedef struct Binding {
    Name *name;
    Entity *entity; // or, for a tag:
    Type *type;
    int tag_keyword;
    uint32_t depth;
    struct Binding *shadowed;
} Binding;

// A scope that a jump may leave but not enter: a variably modified declaration, or a statement expression.
typedef struct ClosedScope {
    const struct ClosedScope *outer;
    const char *description;
} ClosedScope;

typedef struct Jump {
    Position position;
    Label *label;
    const ClosedScope *barrier;
} Jump;

typedef struct SavedLabel {
    Label *label, *hidden;
} SavedLabel;

// What changes with nesting, and is put back after an error.
typedef struct Surroundings {
    uint32_t scope_depth, nesting, chain, prototype_depth, unevaluated_depth;
    uint32_t quiet_depth;    // in any code that a constant test skips
    bool follows_statement;  // in its block
    uint32_t address_depth;  // in the operand of a unary '&'
    uint32_t constant_depth; // within an expression that must be a constant
    Statement *loop, *breakable, *in_switch;
    const ClosedScope *barrier, *switch_barrier;
    Cleanup *cleanups;
} Surroundings;

typedef struct SavedPacking {
    const char *name; // or NULL
    uint32_t packing;
} SavedPacking;

// A line of a --facts file.
typedef struct FiledFact {
    Location origin;
    const char *whole_line, *file, *text;
    uint32_t line, column; // the column may be 0
    Strings real_paths;    // of the files that `file` names, if it names any by itself
    const Source *taker;   // the last inclusion that took it
    bool is_used;
} FiledFact;
typedef VECTOR(FiledFact) FiledFacts;

typedef struct ParsedLoop {
    Statement *statement;
    Position end;
    const FiledFact *fact;
} ParsedLoop;

typedef struct Parser {
    Front *front;
    Arena *arena;
    Unit *unit;
    Token token, ahead, after_bracket;
    bool has_ahead, has_after_bracket;
    const WarningState *token_warnings; // as they were when `token` had been read
    Position previous_end, block_end;
    long brace_depth, parenthesis_depth;
    size_t tokens_read;
    Surroundings at;
    VECTOR(Binding *) bindings;
    VECTOR(LocalScope) open_scopes; // by depth, from 1
    const Type *plain_char, *va_list;
    Map distinct_types;        // _Float32 and its kin, by name
    Map complex_types;         // by spelling
    Expression *pending_sizes; // computes the sizes of the variable-length arrays just declared

    uint32_t packing;
    VECTOR(SavedPacking) saved_packings;
    VECTOR(uint32_t) visibilities;    // as symbol flags
    const char *optimize_options;     // of #pragma GCC optimize
    const char *target_options;       // of #pragma GCC target
    Strings saved_options;            // those two, in turn
    InstructionSets instruction_sets; // by the command line
    const char *float_options;        // of #pragma STDC
    Tokens flow_facts;                // the pragmas before this token
    FiledFacts filed_facts;
    Map real_paths;           // by the name of a source
    VECTOR(ParsedLoop) loops; // of this function, if there are filed facts
    bool saw_entry_point;
    uint32_t bounded_loops;

    FunctionBody *function;
    VECTOR(Jump) jumps;
    VECTOR(SavedLabel) labels; // those that have been bound to their names, with what they hid
    Entities file_entities;
    VECTOR(struct DeferredBody *) due_bodies;
    const Token *replay, *replay_end; // if not NULL, read in place of the preprocessor's
} Parser;

// ---- cursor.c

void advance(Parser *parser);
const Token *peek(Parser *parser); // the token after the current one
static inline bool at(const Parser *parser, int kind) { return parser->token.kind == kind; }
static inline uint32_t span_start(const Parser *parser) { return (uint32_t)parser->unit->log.count; }
static inline Span span_since(const Parser *parser, uint32_t start) { return (Span){start, span_start(parser)}; }
bool accept(Parser *parser, int kind);
void expect(Parser *parser, int kind);
Name *expect_identifier(Parser *parser);
_Noreturn void reject_token(Parser *parser, const char *wanted);
void enter_nesting(Parser *parser);
static inline void leave_nesting(Parser *parser) { parser->at.nesting--; }
// Runs `parse`. After an error in it, skips to the end of the statement or declaration and returns NULL.
Statement *parse_or_recover(Parser *parser, Statement *(*parse)(Parser *));
void handle_pragma(Parser *parser, const Token *pragma); // pragma.c

// ---- flow_facts.c

// Returns the markers and restrictions that stand before the statement that starts here, and gives it its loop bound.
Statement *take_flow_facts(Parser *parser, Statement *statement);
void read_loop_bound(Parser *parser, const Token *pragma, Statement *loop);

// ---- fact_file.c, fact_receipts.c

FiledFacts read_fact_files(Arena *arena, const Strings *paths);
Tokens take_filed_facts(Parser *parser); // those for the statement that starts here, other than loop bounds
void note_loop_start(Parser *parser, Statement *loop);
void note_statement_end(Parser *parser, const Statement *statement);
void apply_filed_loop_bounds(Parser *parser); // at the end of a function
void report_unused_facts(Parser *parser);
// `path` is a file that the fact's place names, or NULL if it may name none.
void leave_fact_receipt(Module *module, const FiledFact *fact, const char *path, bool is_used);

// ---- scope.c

void enter_scope(Parser *parser);
void leave_scope(Parser *parser);
void note_change_of_source(Parser *parser); // the open scopes go on at the current token
Entity *new_entity(Parser *parser, EntityKind kind, Name *name, const Type *type, Position position);
void bind_entity(Parser *parser, Entity *entity);
void bind_tag(Parser *parser, Name *name, Type *type, int keyword);
Entity *entity_in_this_scope(const Parser *parser, const Name *name);
void report_redefinition(Parser *parser, Position position, const char *format, const Entity *earlier);
const char *suggest_name(Parser *parser, const Name *name, bool wants_type);
const Type *floating_type(Parser *parser, TypeKind kind, const char *suffix); // _Float32 for "f32", and so on
void declare_built_in_types(Parser *parser);

// ---- specifier.c, record.c, attribute.c and declarator.c

typedef struct Specifiers {
    const Type *type; // NULL for __auto_type
    int storage;      // a keyword, or 0
    bool is_thread_local, is_inline, is_noreturn, lacks_type, declares_tag, is_explicitly_signed;
    uint32_t alignas_value, qualifiers;
    Attributes attributes;
    Position position;
} Specifiers;

typedef struct Declarator {
    Name *name;
    Position position;
    const Type *type;
    Attributes attributes;
    unsigned array_qualifiers;   // in a parameter's brackets
    const struct Step *function; // the innermost parameter list
} Declarator;

// One step from a declaration's base type towards its name: a pointer, an array or a function.
typedef struct Step {
    TypeKind kind;
    Position position;
    unsigned qualifiers;
    Expression *length;
    bool is_static, is_star, has_prototype, is_variadic;
    Entities parameters;
    VECTOR(Binding) bindings; // what the parameter list declared
    Expression *sizes;
} Step;

typedef enum Naming { NAME_REQUIRED, NAME_OPTIONAL, NAME_FORBIDDEN } Naming;

bool starts_type_name(const Token *token);
bool starts_declaration(const Token *token);
Specifiers parse_specifiers(Parser *parser, bool allows_storage);
const Type *parse_record(Parser *parser, Specifiers *specifiers);
const Type *parse_enum(Parser *parser, Specifiers *specifiers);
const Member *find_member(const Record *record, const Name *name); // perhaps an anonymous one that holds it
_Noreturn void reject_member(Parser *parser, Position position, const Type *type, const Name *name);
void parse_attributes(Parser *parser, Attributes *attributes);
static inline bool at_standard_attributes(const Parser *parser) { // "[[" is read as a spelling of __attribute__
    return at(parser, KEYWORD_ATTRIBUTE) && !parser->token.name;
}
void merge_attributes(Arena *arena, Attributes *into, const Attributes *from);
const Type *apply_type_attributes(Parser *parser, const Type *type, const Attributes *attributes, bool names_type);
uint32_t parse_alignment(Parser *parser);
uint32_t visibility_flags(Front *front, Position position, const char *name);
Declarator parse_declarator(Parser *parser, const Specifiers *specifiers, Naming naming);
const Type *adjust_parameter(Parser *parser, const Declarator *declarator);
const Type *parse_type_name(Parser *parser);

// ---- declaration.c, linkage.c and initializer.c

Statement *parse_declaration(Parser *parser);
void parse_function_body(Parser *parser, FunctionBody *function, const Step *step);
void parse_static_assert(Parser *parser);
Entity *declare_with_linkage(Parser *parser, const Specifiers *specifiers, const Declarator *declarator, bool defines);
Entity *separate_inline_body(Parser *parser, Entity *entity); // the entity that the function's body defines
Entity *declare_implicitly(Parser *parser, const Token *token);
void finish_file_entities(Parser *parser);
// Completes `*type` if it is an array of unknown length.
Initializer *parse_initializer(Parser *parser, const Type **type, bool is_static);
Initializer *single_initializer(Parser *parser, Expression *value);

// ---- deferred.c

void defer_body(Parser *parser, FunctionBody *function, const Step *step);
void require_body(Parser *parser, Entity *entity, Position position); // before each reference to the function
void parse_due_bodies(Parser *parser);                                // between external declarations

// ---- target.c

const char *target_flags(Front *front, const char *argument); // GCC's, for one argument of `target`
void set_target_options(Parser *parser, const char *options);
// Rejects the use of `name` unless the current function has these instruction sets.
void require_instruction_sets(Parser *parser, InstructionSets wanted, const char *name, Position position);

// ---- statement.c

Statement *new_statement(Parser *parser, StatementKind kind, Position position);
Statement *parse_block(Parser *parser, bool opens_scope);
Label *use_label(Parser *parser);
Label *use_jump_target(Parser *parser); // the same, and checks later that the jump enters nothing that it must not
void finish_labels(Parser *parser);
void raise_barrier(Parser *parser, const char *description);
const char *parse_basic_asm(Parser *parser); // asm.c
void parse_asm_statement(Parser *parser, Statement *statement);

// ---- expression.c and call.c

Expression *parse_expression(Parser *parser);
Expression *parse_assignment(Parser *parser);
Int128 parse_integer_constant(Parser *parser);
// `*sizes` computes the sizes of the variable-length arrays in the type, or is NULL.
const Type *parse_type_with_sizes(Parser *parser, Expression **sizes);
Expression *parse_string(Parser *parser);
Expressions parse_arguments(Parser *parser);
Expression *make_call(Parser *parser, Expression *callee, Expressions arguments, Position position);
Expression *make_string(Parser *parser, const char *text, Position position);

// ---- conversion.c

Expression *new_expression(Parser *parser, ExpressionKind kind, const Type *type, Position position, Expression *left,
                           Expression *right);
Expression *make_integer(Parser *parser, const Type *type, Int128 value, Position position);
Expression *make_real(Parser *parser, const Type *type, long double value, Position position);
Expression *make_constant(Parser *parser, const Type *type, Number number, Position position);
// As in GCC, arithmetic on _Float16 is done in float, and only an assignment or a cast is sure to round.
Expression *make_unrounded(Parser *parser, Expression *value); // a _Float16, from a float
Expression *rounded(Parser *parser, Expression *value);
Expression *make_reference(Parser *parser, Entity *entity, Position position);
static inline bool is_constant(const Expression *expression) { return expression->kind == EXPRESSION_CONSTANT; }
static inline bool is_known_to_be(const Expression *condition, bool truth) {
    return is_constant(condition) && ir_number_is_zero(condition->type->machine, condition->number) != truth;
}
static inline bool is_bit_field(const Expression *expression) {
    return expression->kind == EXPRESSION_MEMBER && expression->member->is_bit_field;
}
bool is_null_pointer(const Expression *expression);
Expression *value_of(Parser *parser, Expression *expression); // reads an lvalue; an array or function decays
Expression *discard(Parser *parser, Expression *expression);  // the same, where void is allowed
Expression *promote(Parser *parser, Expression *expression);
Expression *convert(Parser *parser, Expression *expression, const Type *type);
Expression *convert_as_if_assigned(Parser *parser, Expression *expression, const Type *type, const char *doing);
Expression *make_cast(Parser *parser, Expression *expression, const Type *type, Position position);
Expression *make_condition(Parser *parser, Expression *expression);

// ---- operator.c and access.c

bool may_change_rounding(const Parser *parser); // at run time, so that what is inexact must not be folded
Expression *make_operation(Parser *parser, Opcode opcode, const Type *type, Expression *left, Expression *right,
                           Position position);
Expression *make_unary(Parser *parser, int token_kind, Expression *operand, Position position);
Expression *make_binary(Parser *parser, int token_kind, Expression *left, Expression *right, Position position);
Expression *make_conditional(Parser *parser, Expression *condition, Expression *if_true, Expression *if_false,
                             Position position);
Expression *make_comma(Parser *parser, Expression *first, Expression *second); // `first` may be NULL
// Gives a stand-in that can be used many times for one evaluation of `value`; make_let then scopes it.
Expression *make_bound(Parser *parser, Expression *value);
Expression *make_let(Parser *parser, Expression *bound, Expression *body);
Expression *make_size(Parser *parser, const Type *type, Position position);
Expression *make_address(Parser *parser, Expression *operand, const Type *type, Position position); // unchecked
Expression *make_address_of(Parser *parser, Expression *operand, Position position);
Expression *make_dereference(Parser *parser, Expression *pointer, Position position);
Expression *select_member(Parser *parser, Expression *record, const Member *member, Position position); // unchecked
Expression *make_member(Parser *parser, Expression *record, const Name *name, Position position);
Expression *make_assignment(Parser *parser, Expression *target, Expression *value, Position position);
Expression *make_modification(Parser *parser, int token_kind, Expression *target, Expression *value, Position position);
Expression *make_literal(Parser *parser, const Type *type, Initializer *initializer, Position position);

Expression *make_temporary(Parser *parser, Expression *value); // an lvalue that holds it

// ---- vector.c

const Type *apply_vector_size(Parser *parser, const Type *element, uint64_t size, Position position);
// From a value of the element type for each lane, or from one for all.
Expression *make_vector(Parser *parser, const Type *type, Expression **lanes, size_t count, Position position);
Expression *make_lane(Parser *parser, Expression *vector, size_t lane, Position position); // bind a vector to reuse it
// `second` may be NULL. Its lanes are numbered on from those of `first`.
Expression *make_shuffle(Parser *parser, Expression *first, Expression *second, const size_t *choices, size_t count,
                         Position position);
// NULL if the operands do not suit. One is a vector, and `right` is NULL for a unary operator.
Expression *make_vector_operation(Parser *parser, Opcode opcode, Expression *left, Expression *right,
                                  Position position);
Expression *make_vector_subscript(Parser *parser, Expression *vector, Expression *index, Position position);

// ---- complex.c

const Type *complex_of(Parser *parser, const Type *part);
const Type *common_complex_type(Parser *parser, const Type *left, const Type *right);
Expression *make_complex(Parser *parser, Expression *real, Expression *imaginary, Position position);
Expression *make_part(Parser *parser, Expression *operand, bool is_imaginary, Position position);
Expression *convert_complex(Parser *parser, Expression *value, const Type *type); // one of the two is complex
Expression *negate_complex(Parser *parser, Expression *value, bool conjugates, Position position);
// NULL if the operands do not suit.
Expression *make_complex_operation(Parser *parser, Opcode opcode, Expression *left, Expression *right,
                                   Position position);
// Does the work of creal, cimag or conj.
Expression *apply_complex_function(Parser *parser, const char *name, Expression *argument, Position position);

// ---- The builtins (builtin*.c)

typedef struct Builtin {
    const char *name;
    // Called after the "(" with the arguments unread if `count` is negative, and otherwise with that many values.
    Expression *(*build)(Parser *parser, const struct Builtin *builtin, Expression **arguments, Position position);
    int count, detail;
    TypeKind type;
} Builtin;

#define BUILTIN(name)                                                                                                  \
    static Expression *name(__attribute__((unused)) Parser *parser, __attribute__((unused)) const Builtin *builtin,    \
                            __attribute__((unused)) Expression **arguments, __attribute__((unused)) Position position)

enum { PARSES_ITSELF = -1 };

extern const Builtin COMPLEX_BUILTINS[], NUMERIC_BUILTINS[], ATOMIC_BUILTINS[], QUERY_BUILTINS[], CPU_BUILTINS[],
    VECTOR_BUILTINS[], CONTROL_BUILTINS[]; // each ends with a NULL name
bool is_ms_list(const Expression *list);   // control.c
Expression *read_ms_argument(Parser *parser, Expression *list, const Type *type, Position position);
void register_builtins(Front *front);
// There are thousands of these, and most programs name none, so they are not registered beforehand.
void recognize_builtin(Parser *parser, Name *name);
bool find_x86_builtin(const char *name, Builtin *builtin);
bool find_sized_atomic(const char *name, Builtin *sized);
Expression *parse_builtin(Parser *parser, const Token *name);
const Type *library_function_type(Parser *parser, const char *name); // NULL if it is not known
Expression *refer_to_function(Parser *parser, const char *name, const Type *type, Position position);
Expression *refer_to_library_function(Parser *parser, const char *name, Position position);
// Marks a pointer into an array member with that member's size, for __builtin_object_size.
bool is_library_builtin(const char *name); // __builtin_ before the name of a known function
Expression *make_primitive(Parser *parser, Opcode opcode, const Type *type, Expression **arguments, size_t count,
                           Position position);
// Calls a function that the back end provides.
Expression *call_intrinsic(Parser *parser, const char *name, const Type *result, Expression **arguments, size_t count,
                           Position position);

#endif
