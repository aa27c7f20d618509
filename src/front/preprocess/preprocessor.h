// The inside of the preprocessor.
#ifndef HUNCH_FRONT_PREPROCESSOR_H
#define HUNCH_FRONT_PREPROCESSOR_H

#include "front/token.h"

enum {
    DEEPEST_INCLUDE = 200,
    MOST_INCLUDES = 100000,
    DEEPEST_EXPANSION = 4096,
    MOST_EXPANDED_TOKENS = 4000000, // handled for one use of a macro in the source
    LONGEST_MADE_TOKEN = 1 << 24,   // by # or ##
};

#define BUILT_IN_NAME "<built-in>"

typedef enum SpecialMacro {
    SPECIAL_NONE,
    SPECIAL_FILE,
    SPECIAL_FILE_NAME,
    SPECIAL_BASE_FILE,
    SPECIAL_LINE,
    SPECIAL_COUNTER,
    SPECIAL_INCLUDE_LEVEL,
    SPECIAL_PRAGMA,
    SPECIAL_HAS_INCLUDE,
    SPECIAL_HAS_INCLUDE_NEXT,
    SPECIAL_HAS_ATTRIBUTE,
    SPECIAL_HAS_C_ATTRIBUTE,
    SPECIAL_HAS_CPP_ATTRIBUTE,
    SPECIAL_HAS_BUILTIN
} SpecialMacro;

typedef struct File {
    const SourceText *text;
    const Name *guard; // the macro whose #ifndef encloses the whole file
    bool is_once;
} File;

typedef struct Inclusion {
    Lexer lexer;
    File *file;
    const char *path;
    size_t next_directory;   // where #include_next goes on
    size_t outer_conditions; // how many were open on entry
    const Name *guard;       // so far
    bool has_content;
} Inclusion;

typedef struct Condition {
    Position position;
    bool was_taken, has_else;
} Condition;

// Tokens that are read before the file goes on.
typedef struct Replacement {
    const Token *next, *end;
    Macro *macro;
    bool is_sealed; // reading past the end gives TOKEN_END
    bool ends_with_space;
} Replacement;

typedef struct SavedMacro {
    Name *name;
    Macro *macro;
} SavedMacro;

typedef struct Preprocessor {
    Front *front;
    VECTOR(Dependency) directories;
    size_t first_angle_directory, include_count;
    Map files_by_path, files_by_identity;
    VECTOR(Inclusion) inclusions;
    VECTOR(Condition) conditions;
    VECTOR(SavedMacro) saved_macros;

    VECTOR(Replacement) replacements;
    Arena scratch; // for the replacements; emptied between uses of macros
    size_t expanded_tokens, depth;
    Position use;        // of the outermost macro
    Position line_start; // of the latest logical line that began outside a macro's arguments
    bool owes_space;     // an expansion began after a space
    bool in_condition;
    unsigned counter;
} Preprocessor;

// ---- directive.c

Token read_file_token(Preprocessor *preprocessor);
Tokens read_rest_of_line(Preprocessor *preprocessor);

// ---- preprocessor_pragma.c

// Acts on the pragmas that concern the preprocessor. Returns whether the parser should see this one.
bool run_pragma(Preprocessor *preprocessor, Token *pragma);

// ---- include.c

void set_up_directories(Preprocessor *preprocessor);
void enter_text(Preprocessor *preprocessor, Source source, const char *bytes, size_t length);
void enter_main_file(Preprocessor *preprocessor);
// `operand` is "name" or <name>, in one token or in several. With `only_looks`, says whether the file is there.
bool include_file(Preprocessor *preprocessor, Position position, Tokens operand, bool is_next, bool only_looks);

// ---- macro.c and expand.c

void define_macro(Preprocessor *preprocessor, Token name);
bool starts_optional(const Macro *macro, const Token *body, size_t count); // with __VA_OPT__(
void spell_tokens(const Tokens *tokens, Text *output);
Token expand_next(Preprocessor *preprocessor);
bool is_within_macro(const Preprocessor *preprocessor); // whether the last token came from one
Tokens expand_all(Preprocessor *preprocessor, Tokens tokens);

// ---- output.c

void note_definition(Front *front, const Token *name); // for -dD and -g3, after a #define or #undef

// ---- condition.c

bool evaluate_condition(Preprocessor *preprocessor, Position position, Tokens tokens);

#endif
