// Tokens, and the state that the whole front end shares.
#ifndef HUNCH_FRONT_TOKEN_H
#define HUNCH_FRONT_TOKEN_H

#include "front/front.h"
#include "target/target.h"

// clang-format off
// Longest first, as the lexer tries them in order.
#define LONG_PUNCTUATORS(X) \
    X(ELLIPSIS, "...") X(SHIFT_LEFT_ASSIGN, "<<=") X(SHIFT_RIGHT_ASSIGN, ">>=") X(ARROW, "->") X(INCREMENT, "++") \
    X(DECREMENT, "--") X(SHIFT_LEFT, "<<") X(SHIFT_RIGHT, ">>") X(LESS_EQUAL, "<=") X(GREATER_EQUAL, ">=") \
    X(EQUAL, "==") X(NOT_EQUAL, "!=") X(AND, "&&") X(OR, "||") X(MULTIPLY_ASSIGN, "*=") X(DIVIDE_ASSIGN, "/=") \
    X(REMAINDER_ASSIGN, "%=") X(ADD_ASSIGN, "+=") X(SUBTRACT_ASSIGN, "-=") X(AND_ASSIGN, "&=") X(XOR_ASSIGN, "^=") \
    X(OR_ASSIGN, "|=") X(PASTE, "##")

// Those that can start a type name come first, then the other declaration specifiers.
#define KEYWORDS(X) \
    X(VOID, "void") X(BOOL, "_Bool") X(CHAR, "char") X(SHORT, "short") X(INT, "int") X(LONG, "long") \
    X(FLOAT, "float") X(DOUBLE, "double") X(SIGNED, "signed") X(UNSIGNED, "unsigned") X(INT128, "__int128") \
    X(COMPLEX, "_Complex") X(STRUCT, "struct") X(UNION, "union") X(ENUM, "enum") \
    X(TYPEOF, "__typeof__") X(AUTO_TYPE, "__auto_type") X(CONST, "const") X(VOLATILE, "volatile") \
    X(RESTRICT, "__restrict") X(ATOMIC, "_Atomic") X(ATTRIBUTE, "__attribute__") X(ALIGNAS, "_Alignas") \
    X(TYPEDEF, "typedef") X(EXTERN, "extern") X(STATIC, "static") X(AUTO, "auto") X(REGISTER, "register") \
    X(THREAD_LOCAL, "_Thread_local") X(INLINE, "__inline") X(NORETURN, "_Noreturn") \
    X(STATIC_ASSERT, "_Static_assert") X(EXTENSION, "__extension__") X(ASM, "__asm__") X(LABEL, "__label__") \
    X(IF, "if") X(ELSE, "else") X(SWITCH, "switch") X(CASE, "case") X(DEFAULT, "default") X(WHILE, "while") \
    X(DO, "do") X(FOR, "for") X(GOTO, "goto") X(CONTINUE, "continue") X(BREAK, "break") X(RETURN, "return") \
    X(SIZEOF, "sizeof") X(ALIGNOF, "_Alignof") X(GENERIC, "_Generic") X(FUNCTION_NAME, "__func__") \
    X(REAL, "__real__") X(IMAGINARY, "__imag__")

// A punctuator of one character is that character.
typedef enum TokenKind {
    TOKEN_END = 0,
    TOKEN_IDENTIFIER = 128, TOKEN_NUMBER, TOKEN_CHARACTER, TOKEN_STRING, TOKEN_OTHER,
    TOKEN_PRAGMA, TOKEN_PLACEMARKER, TOKEN_PARAMETER,
#define X(name, spelling) TOKEN_##name,
    LONG_PUNCTUATORS(X)
#undef X
#define X(name, spelling) KEYWORD_##name,
    KEYWORDS(X)
#undef X
} TokenKind;
// clang-format on

// An identifier, stored once, with what it means at this point.
typedef struct Name {
    const char *text;
    int keyword;
    struct Macro *macro;
    struct Binding *ordinary, *tag;
    struct Entity *linked; // the file's function or variable with linkage of this name
    struct Label *label;
    const struct Builtin *builtin;
    const struct AttributeKind *attribute;
    uint32_t parameter; // from 1, while a macro is being defined
    bool was_reported;  // as undeclared
    bool is_poisoned;
    const char *external_name; // from #pragma redefine_extname
} Name;

typedef struct Expansion {
    const struct Macro *macro;
    const struct Expansion *parent;
} Expansion;

// For a token from a macro's body, the line and column are those of the macro's use.
typedef struct Position {
    const struct Source *source;
    uint32_t line, column;
    const Expansion *expansion;
} Position;

typedef struct Source {
    const char *name; // as #line leaves it
    Position included_at;
    bool is_system;
    bool is_muted; // by -imacros
} Source;

typedef struct Token {
    uint16_t kind;
    bool follows_space : 1, starts_line : 1;
    bool is_from_macro : 1; // or from an argument of one
    bool is_painted : 1;    // named a macro while that was being expanded, and so never expands
    uint32_t length;        // or, for TOKEN_PARAMETER, the index
    const char *text;       // not NUL-terminated, except in a pragma
    Name *name;
    Position position;
} Token;
typedef VECTOR(Token) Tokens;

typedef struct Macro {
    Name *name;
    Position position;
    Tokens body;
    VECTOR(Name *) parameters;
    bool is_function, is_variadic, is_active;
    bool reads_clock;
    int special; // a SpecialMacro
} Macro;

// clang-format off
// Name, option, when it is on, and the other options that cover it. PERMISSIBLE ones are errors that old code may turn
// off or into warnings. Those from PEDANTIC on are also silent in the macros of system headers.
#define WARNINGS(X) \
    X(OTHER, "other", DEFAULT, "") X(CPP, "cpp", DEFAULT, "") X(ATTRIBUTES, "attributes", DEFAULT, "") \
    X(INCOMPATIBLE_POINTER, "incompatible-pointer-types", DEFAULT, "") X(DISCARDED_QUALIFIERS, "discarded-qualifiers", DEFAULT, "") \
    X(DIVISION_BY_ZERO, "div-by-zero", DEFAULT, "") X(RETURN_TYPE, "return-type", DEFAULT, "") \
    X(RETURN_LOCAL_ADDRESS, "return-local-addr", DEFAULT, "") X(MULTICHAR, "multichar", DEFAULT, "") \
    X(MACRO_REDEFINED, "macro-redefined", DEFAULT, "") X(PRAGMAS, "pragmas", DEFAULT, "") \
    X(UNKNOWN_PRAGMAS, "unknown-pragmas", ALL, "") X(DATE_TIME, "date-time", ASKED, "") X(UNDEF, "undef", ASKED, "") \
    X(POINTER_SIGN, "pointer-sign", ALL, "") X(FORMAT_SECURITY, "format-security", ASKED, "format=2") \
    X(IMPLICIT_FUNCTION, "implicit-function-declaration", PERMISSIBLE, "implicit") X(IMPLICIT_INT, "implicit-int", PERMISSIBLE, "implicit") \
    X(INT_CONVERSION, "int-conversion", PERMISSIBLE, "") X(RETURN_MISMATCH, "return-mismatch", PERMISSIBLE, "") \
    X(CONSTRAINT, "constraint", PERMISSIBLE, "") X(DEPRECATED, "deprecated-declarations", DEFAULT, "") \
    X(PEDANTIC, "pedantic", ASKED, "") X(UNUSED_VARIABLE, "unused-variable", ALL, "unused") \
    X(UNUSED_FUNCTION, "unused-function", ALL, "unused") X(UNUSED_LABEL, "unused-label", ALL, "unused") \
    X(UNUSED_VALUE, "unused-value", ALL, "unused") X(SET_VARIABLE, "unused-but-set-variable", ALL, "unused") \
    X(UNUSED_PARAMETER, "unused-parameter", BOTH, "") X(SET_PARAMETER, "unused-but-set-parameter", BOTH, "") \
    X(UNUSED_RESULT, "unused-result", DEFAULT, "") X(PARENTHESES, "parentheses", ALL, "") \
    X(DANGLING_ELSE, "dangling-else", ALL, "parentheses") X(MISLEADING_INDENTATION, "misleading-indentation", ALL, "") \
    X(FORMAT, "format", ALL, "format=2") X(FORMAT_EXTRA_ARGUMENTS, "format-extra-args", ALL, "format format=2") \
    X(UNINITIALIZED, "uninitialized", EITHER, "") X(MAYBE_UNINITIALIZED, "maybe-uninitialized", EITHER, "uninitialized") \
    X(SIGN_COMPARE, "sign-compare", EXTRA, "") X(SWITCH, "switch", ALL, "") X(SWITCH_ENUM, "switch-enum", ASKED, "") \
    X(FALLTHROUGH, "implicit-fallthrough", EXTRA, "") X(ARRAY_BOUNDS, "array-bounds", ALL, "") \
    X(SIZEOF_POINTER_MEMORY, "sizeof-pointer-memaccess", ALL, "") X(SIZEOF_POINTER_DIVISION, "sizeof-pointer-div", ALL, "") \
    X(SIZEOF_ARRAY_ARGUMENT, "sizeof-array-argument", DEFAULT, "") X(OVERFLOW, "overflow", DEFAULT, "") \
    X(SHIFT_COUNT_OVERFLOW, "shift-count-overflow", DEFAULT, "") X(SHIFT_OVERFLOW, "shift-overflow", DEFAULT, "") \
    X(SHIFT_COUNT_NEGATIVE, "shift-count-negative", DEFAULT, "") X(SHIFT_NEGATIVE_VALUE, "shift-negative-value", EXTRA, "") \
    X(SHADOW, "shadow", ASKED, "shadow=global") X(MISSING_PROTOTYPES, "missing-prototypes", ASKED, "") \
    X(MISSING_DECLARATIONS, "missing-declarations", ASKED, "") X(OLD_STYLE_DEFINITION, "old-style-definition", ASKED, "") \
    X(VLA, "vla", ASKED, "") X(STRICT_PROTOTYPES, "strict-prototypes", ASKED, "") X(WRITE_STRINGS, "write-strings", ASKED, "") \
    X(CAST_QUAL, "cast-qual", ASKED, "") X(BAD_FUNCTION_CAST, "bad-function-cast", ASKED, "") X(CONVERSION, "conversion", ASKED, "") \
    X(SIGN_CONVERSION, "sign-conversion", ASKED, "conversion") X(FLOAT_CONVERSION, "float-conversion", ASKED, "conversion") \
    X(LATE_DECLARATION, "declaration-after-statement", ASKED, "") X(REDUNDANT_DECLARATION, "redundant-decls", ASKED, "") \
    X(NESTED_EXTERN, "nested-externs", ASKED, "") X(POINTER_ARITHMETIC, "pointer-arith", ASKED, "") \
    X(TYPE_LIMITS, "type-limits", EXTRA, "") X(NONNULL, "nonnull", ALL, "format format=2") \
    X(FLOAT_EQUAL, "float-equal", ASKED, "") X(SWITCH_DEFAULT, "switch-default", ASKED, "")
typedef enum Warning {
#define X(name, option, when, groups) WARNING_##name,
    WARNINGS(X)
#undef X
    WARNING_COUNT
} Warning;
// clang-format on

typedef struct WarningState {
    bool is_on[WARNING_COUNT], is_error[WARNING_COUNT];
} WarningState;

// A comment or directive that -C or -dD passes on.
typedef struct Aside {
    Position position;
    const char *text;
} Aside;

typedef struct Front {
    Arena arena;
    const FrontOptions *options;
    FrontJob *job;
    Map names;
    VECTOR(Name *) all_names;
    struct Preprocessor *preprocessor;
    WarningState warnings;
    VECTOR(WarningState) saved_warnings;
    unsigned warning_changes;
    // The parser reads ahead, past pragmas. These are copies of `warnings`: as it is, and as it was for the last token
    // taken.
    const WarningState *latest_warnings, *earlier_warnings;
    Position fallthrough_comment; // the end of the latest
    bool any_comment_excuses;     // a fall through
    unsigned error_count;
    unsigned extension_depth;  // within __extension__
    Strings identities;        // of #ident
    struct DebugEntry *macros; // for a debugger, or NULL
    jmp_buf *recovery;         // where a parse error resumes
    jmp_buf *give_up;
    VECTOR(Aside) asides; // not yet printed
} Front;

// ---- messages.c

Location location_of(Position position);
void set_up_warnings(Front *front);
void apply_warning_option(Front *front, const char *option); // what follows -W
void note_changed_warnings(Front *front);
PRINTF_LIKE(3) void error_at(Front *front, Position position, const char *format, ...);
// An error after which the current statement or declaration is abandoned.
PRINTF_LIKE(3) _Noreturn void reject(Front *front, Position position, const char *format, ...);
// An error after which the whole file is.
PRINTF_LIKE(3) _Noreturn void fatal_at(Front *front, Position position, const char *format, ...);
PRINTF_LIKE(4) bool warn_at(Front *front, Warning warning, Position position, const char *format, ...);
PRINTF_LIKE(2) void note_at(Position position, const char *format, ...);

typedef struct Suggestion {
    const char *wanted, *best;
    size_t distance;
} Suggestion;
void consider_spelling(Suggestion *suggestion, const char *candidate);
const char *suggestion_text(Front *front, const Suggestion *suggestion); // "; did you mean 'x'?", or ""

// ---- lower/debug_macros.c. These do nothing unless macros are described.

void describe_inclusion(Front *front, const Source *file, Position from);
void describe_end_of_file(Front *front, const char *name);
void describe_macro(Front *front, Position position, const char *text, bool is_defined);

// ---- lexer.c

typedef struct SourceText {
    const char *text; // with plain newlines, and without line splices
    size_t length;
    VECTOR(size_t) splices; // where lines were joined
} SourceText;

typedef struct Lexer {
    Front *front;
    const SourceText *input;
    const char *next, *line_start;
    const Source *source;
    uint32_t line;
    size_t splices_passed;
    bool at_line_start;
    bool in_directive; // the line's end then reads as TOKEN_END
    bool is_skipping;  // names are then not looked up
} Lexer;

Name *intern(Front *front, const char *text, size_t length);
SourceText *prepare_text(Front *front, const char *bytes, size_t length);
const char *decode_source(Front *front, const char *path, const char *bytes, size_t *length); // charset.c
void encode_for_execution(Front *front, Position position, Text *units, size_t start); // the character from there on
Lexer start_lexer(Front *front, const SourceText *input, const Source *source);
Token lex(Lexer *lexer);
bool lex_header_name(Lexer *lexer, Token *token); // <...>, as one TOKEN_OTHER
const char *token_kind_spelling(Front *front, int kind);
const char *token_text(Front *front, const Token *token);

// ---- The preprocessor (preprocessor.h has its inside)

void start_preprocessor(Front *front);
void depend_on_fact_files(Front *front); // fact_file.c
Token next_token(Front *front);
void stop_preprocessor(Front *front);
void print_preprocessed(Front *front, Text *output);
void print_macros(Front *front, Text *output);
void print_tokens(Front *front, Text *output);

// ---- literal.c

typedef enum Encoding { ENCODING_PLAIN, ENCODING_UTF8, ENCODING_UTF16, ENCODING_UTF32, ENCODING_WIDE } Encoding;

typedef struct NumberLiteral {
    IrType type;
    bool is_long_long, is_imaginary;
    Number value;
    const char *suffix; // of a floating constant, in lower case
} NumberLiteral;

NumberLiteral read_number(Front *front, const Token *token);
NumberLiteral read_character(Front *front, const Token *token);
Encoding literal_encoding(const Token *token);
unsigned encoding_width(Encoding encoding);
// Appends the code units between the quotes.
void read_string(Front *front, const Token *token, Encoding encoding, Text *units);

// ---- What #if and the parser both need to know

int binary_precedence(int token_kind); // 0 if it is no binary operator
Opcode binary_opcode(int token_kind);  // of a compound assignment too
bool is_known_attribute(const char *name);
uint32_t standard_attribute_date(const char *name); // 0 if C23 has no such attribute
bool is_known_builtin(const char *name);

#endif
