// The front end: C source to IR.
#ifndef HUNCH_FRONT_H
#define HUNCH_FRONT_H

#include "ir/ir.h"

typedef enum FrontOutput { FRONT_IR, FRONT_PREPROCESSED, FRONT_MACROS, FRONT_TOKENS, FRONT_AST } FrontOutput;

// What an automatic variable without an initializer holds.
typedef enum AutoInit { AUTO_INIT_NONE, AUTO_INIT_ZERO, AUTO_INIT_PATTERN } AutoInit;

typedef enum Sanitizer {
    SANITIZE_SIGNED_OVERFLOW = 1 << 0,
    SANITIZE_SHIFT_BASE = 1 << 1,
    SANITIZE_SHIFT_EXPONENT = 1 << 2,
    SANITIZE_DIVISION = 1 << 3,
    SANITIZE_NULL = 1 << 4,
    SANITIZE_ALIGNMENT = 1 << 5,
    SANITIZE_BOUNDS = 1 << 6,
    SANITIZE_UNREACHABLE = 1 << 7,
    SANITIZE_UNDEFINED = (1 << 8) - 1,
    SANITIZE_ADDRESS = 1 << 8,
    SANITIZE_LEAK = 1 << 9,
    SANITIZE_THREAD = 1 << 10
} Sanitizer;

uint32_t sanitizers_named(const char *name); // 0 for one that hunch lacks

typedef struct FrontOptions {
    Strings quote_directories, include_directories, system_directories, late_directories;
    Strings definitions;     // "DNAME=VALUE" and "UNAME", in order
    Strings forced_includes; // -include
    Strings warnings;        // what follows each -W, in order
    int standard;            // the year: 1989, 1994, 1999, 2011, 2017 or 2023
    bool is_strict;          // -std=c11 rather than -std=gnu11
    bool no_standard_includes, no_line_markers, no_warnings;
    bool char_is_unsigned, gnu89_inline, uses_common, hides_symbols, no_builtins;
    bool optimizes, wraps, strict_aliasing, is_interposable;
    bool keeps_flow_facts; // turn flow-fact pragmas into `fact` instructions
    AutoInit auto_init;
    uint32_t visibility; // the symbol flags of -fvisibility=
    uint32_t packing;    // -fpack-struct=N
    bool packs_structs, short_enums, short_wchar, unsigned_bit_fields, single_precision_constants, ms_extensions;
    bool no_gnu_keywords, has_trigraphs, no_dollars; // -fno-asm, -trigraphs, -fno-dollars-in-identifiers
    bool pedantic_errors;
    bool describes_source;     // for a debugger
    bool describes_macros;     // too
    bool keeps_words;          // give the edges of branches and switches the names around them
    Strings code_flags;        // the command line's flags for GCC, on which some attributes depend
    Strings macro_includes;    // -imacros
    Strings macro_prefix_maps; // "OLD=NEW", for __FILE__
    const char *system_root;
    const char *input_charset, *execution_charset;                            // NULL for UTF-8
    bool no_target_macros, assumes_generated_headers;                         // -undef, -MG
    bool keeps_comments, keeps_definitions, lists_headers, lists_directories; // -C, -dD, -H, -v
    uint32_t sanitizers, fatal_sanitizers;
    bool ignores_scopes;      // -fno-sanitize-address-use-after-scope
    bool traps_overflow;      // -ftrapv
    uint32_t deepest_include; // -fmax-include-depth, or 0
    Strings fact_files;
} FrontOptions;

bool gives_warning(const char *option); // what follows -W or -Werror=
bool extends_ascii(const char *charset);

typedef struct Dependency {
    const char *path;
    bool is_system;
} Dependency;

typedef struct FrontJob {
    const char *path;     // "-" is standard input
    const char *contents; // if not NULL, stands for the file's
    size_t length;
    bool is_preprocessed, is_assembly;
    FrontOutput output;

    // Results. The places and dependencies live in `arena`, which the caller provides.
    Arena *arena;
    Module *module;
    Text text;
    VECTOR(Location) places; // for FRONT_AST: where each line of the text comes from
    VECTOR(Dependency) dependencies;
} FrontJob;

// Fails if a line of --facts went unused, or named two files. The modules after the linked ones only vouch for lines.
void check_fact_receipts(Module *const *modules, size_t linked_count, size_t count, const Strings *fact_files);

// Prints every diagnostic, and returns false if any was an error.
bool front_run(const FrontOptions *options, FrontJob *job);

#endif
