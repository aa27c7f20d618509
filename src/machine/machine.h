// x86-64 machine code as GCC writes it: lines with typed operands, and over them functions, blocks and edges.
// The text is read once, here. This module knows nothing of the IR.
#ifndef HUNCH_MACHINE_H
#define HUNCH_MACHINE_H

#include "support/support.h"

typedef struct MachineLine MachineLine;

typedef struct MachineSymbol {
    const char *name;
    uint32_t id;                       // below file->symbols.count, so that a pass can keep arrays beside the symbols
    uint32_t part;                     // each run of GCC has names of its own until they are joined
    MachineLine *definition;           // a label, .set or .comm; or NULL
    struct MachineSymbol *merged_into; // see machine_resolve
    bool is_function, is_ifunc;        // by its .type
    bool is_built_for_size, has_computed_goto; // of a function
    bool keeps_name;                           // it is the program's own, and not one that GCC made up
    const void *source;                        // for the back end: what it is, or is a piece or a copy of
} MachineSymbol;

// symbol@relocation - minus + number
typedef struct MachineValue {
    MachineSymbol *symbol, *minus; // either may be NULL
    const char *relocation;
    int64_t number;
} MachineValue;

typedef enum RegisterFile { FILE_NONE, FILE_GENERAL, FILE_RIP, FILE_SEGMENT, FILE_OTHER } RegisterFile;
enum { REGISTER_RSP = 4, REGISTER_RBP = 5, GENERAL_REGISTER_COUNT = 16 };

typedef struct MachineRegister {
    const char *name; // without the percent sign
    RegisterFile file;
    uint8_t number, size; // of a general register: as it is encoded, and in bytes
} MachineRegister;

typedef enum OperandKind {
    OPERAND_OTHER, // such as one with a write mask
    OPERAND_REGISTER,
    OPERAND_IMMEDIATE,
    OPERAND_MEMORY,         // segment:value(base, index, scale). The target of a direct jump has only the value
    OPERAND_NEXT_LABEL,     // as "1f": the next label of an asm that is numbered `value.number`
    OPERAND_PREVIOUS_LABEL, // as "1b"
} OperandKind;

typedef struct MachineOperand {
    OperandKind kind;
    bool is_indirect; // it has a star
    uint8_t scale;
    const MachineRegister *base, *index, *segment; // `base` is also the register of OPERAND_REGISTER
    MachineValue value;
} MachineOperand;

// The operations that some pass looks for.
typedef enum MachineOperation {
    MACHINE_OTHER,
    MACHINE_MOVE_QUAD,
    MACHINE_EXTEND_LONG, // by its sign, to 64 bits
    MACHINE_ADD_QUAD,
    MACHINE_JUMP,
    MACHINE_BRANCH,
    MACHINE_CALL,
    MACHINE_RETURN,
    MACHINE_TRAP,
} MachineOperation;

typedef enum LineKind {
    LINE_COMMENT, // or empty
    LINE_LABEL,   // `symbol`; or NULL, for one that an asm calls `number`
    LINE_INSTRUCTION,
    LINE_MARK,      // `number`: what the back end asked GCC to pass through, with the operands that GCC chose
    LINE_SECTION,   // changes to `section`
    LINE_ALIGN,     // to `number` bytes
    LINE_DATA,      // one value, `operands[0]`, of `size` bytes; a LEB128 number has none
    LINE_STRING,    // see machine_string
    LINE_UNWIND,    // a .cfi_ directive
    LINE_GLOBAL,    // `symbol`
    LINE_TYPE,      // `symbol`
    LINE_SIZE,      // `symbol`
    LINE_SET,       // `symbol` to `operands[0]`
    LINE_COMMON,    // `symbol`
    LINE_ORIGIN,    // tells the assembler that the asm below is from `place`
    LINE_IDENTITY,  // names the source or the compiler
    LINE_PLACE,     // a .loc or a numbered .file, which only machine_parse_finished keeps
    LINE_DIRECTIVE, // any other
} LineKind;

typedef struct MachineSection {
    const char *name;
    const char *attributes; // what follows the name in the first directive, such as ,"ax",@progbits
    bool is_code;
} MachineSection;

typedef struct SourcePlace {
    Location location;
    uint32_t context; // for the back end: an inlining context from 1, or 0
    uint32_t number;  // likewise: of its place; 0 on a line that GCC did not put where it is
} SourcePlace;

// How to find the caller's frame before an instruction.
typedef struct UnwindState {
    bool is_known;
    uint8_t base; // DWARF's number of the register from which the canonical frame address is reckoned
    int32_t offset;
    uint32_t saved; // a bit for each register, by the same numbers
} UnwindState;

// Where a line's text names a symbol, so that it can be printed under another name.
typedef struct Mention {
    MachineSymbol *symbol;
    uint32_t start, length;
} Mention;

struct MachineLine {
    MachineLine *previous, *next;
    LineKind kind;
    MachineOperation operation;
    bool is_inline;       // from the template of an asm statement, and so not GCC's own
    bool is_continuation; // inside a .rept, .macro, .if or C comment that an earlier line of an asm opened
    bool is_signed;       // of a LEB128 number
    bool is_untracked;    // has the prefix `notrack`
    bool stays_inside;    // an indirect jump that is no tail call
    uint16_t registers;   // a bit for each general register that it names
    uint32_t size;        // of an instruction, in bytes, if GCC ran with -dp
    uint32_t part;
    uint32_t operand_count, mention_count;
    uint64_t number;
    MachineOperand *operands; // in the assembler's order: the destination is last
    MachineSymbol *symbol;
    MachineSection *section; // in which it lies
    SourcePlace place;
    UnwindState unwind;
    const char *mnemonic; // of an instruction or a directive
    const char *text;     // as it was written; NULL for a line that a pass made
    Mention *mentions;
};

// What a pass has to say of a function.
typedef struct MachineRemark {
    bool has_passed;
    const MachineSymbol *function;
    SourcePlace place;
    const char *reason, *message;
} MachineRemark;

typedef struct MachineFile {
    Arena arena;
    MachineLine *first, *last;
    VECTOR(MachineSymbol *) symbols;
    VECTOR(Map) names; // by part
    Map sections, registers;
    Strings source_files; // those of the line table, which numbers them from 1
    Map source_numbers;
    VECTOR(MachineRemark) remarks; // of the last pass
} MachineFile;

#define FOR_EACH_LINE(line, file)                                                                                      \
    for (MachineLine *line = (file)->first, *line##_next; line && (line##_next = line->next, true); line = line##_next)

// The text of an asm that becomes a LINE_MARK: this, a number, and perhaps operands. From a semicolon on it is ignored.
#define MARK_PREFIX "# hunch-mark "

// ---- Reading and writing (parse.c, operands.c, directives.c and print.c)

// Appends the lines of `text`. A `.file` with only a name starts a new part, as it starts each output of GCC.
void machine_parse(MachineFile *file, const char *text);
// Reads a whole file as hunch wrote it, to be looked at and not edited. It is one part, lives in `arena`, and its lines
// give the text back when each is printed.
const MachineFile *machine_parse_finished(Arena *arena, const char *text);
Strings machine_template_names(Arena *arena, const char *text); // every word of an asm's template that may be a symbol
const char *machine_trimmed_text(const MachineLine *line);      // of a comment, or for a message
const char *machine_string(Arena *arena, const MachineLine *line, size_t *length); // with the NUL, if it writes one
// With the .file and .loc directives for the lines' places.
void machine_print(MachineFile *file, Text *output);
void machine_print_line(const MachineLine *line, Text *output);
void machine_print_value(MachineValue value, Text *output);
void machine_print_name(const char *name, Text *output); // in quotes, if the assembler needs them
bool is_plain_name(const char *name);

// ---- Editing (edit.c)

void machine_free(MachineFile *file);
MachineSymbol *machine_symbol(MachineFile *file, uint32_t part, const char *name, size_t length); // found, or added
MachineSymbol *machine_find_symbol(const MachineFile *file, uint32_t part, const char *name);
MachineSymbol *machine_resolve(MachineSymbol *symbol); // what it has been merged into, or itself; NULL stays NULL
void machine_rename(MachineFile *file, MachineSymbol *symbol, const char *name); // merges it, if its part has the name
MachineSection *machine_section(MachineFile *file, const char *name, const char *attributes);
uint32_t machine_source_number(MachineFile *file, const char *path);
// A line with the section, place and unwind state of `model`, in no file yet.
MachineLine *machine_new_line(MachineFile *file, const MachineLine *model, LineKind kind, uint32_t operand_count);
MachineLine *machine_copy_line(MachineFile *file, const MachineLine *line);
MachineLine *machine_add_label(MachineFile *file, MachineLine *before, MachineSymbol *symbol);
void machine_insert(MachineFile *file, MachineLine *before, MachineLine *line); // NULL appends
void machine_remove(MachineFile *file, MachineLine *line);
void machine_replace(MachineFile *file, MachineLine *old, MachineLine *line);
void machine_set_string(MachineFile *file, MachineLine *line, const char *string); // of a LINE_STRING
void machine_remark(MachineFile *file, MachineRemark remark);

// The symbol that a jump or a call goes to, directly or through the global offset table; or NULL.
MachineSymbol *machine_target(const MachineLine *line);
static inline bool is_local_symbol(const MachineSymbol *symbol) { return symbol && starts_with(symbol->name, ".L"); }
static inline bool is_transfer(const MachineLine *line) { return line->operation >= MACHINE_JUMP; }
// Whether the line puts nothing into its section, nor describes what does.
bool takes_no_room(const MachineLine *line);

// ---- Functions, blocks and edges (graph.c). Recompute them after a change.

typedef struct MachineBlock MachineBlock;
typedef VECTOR(MachineBlock *) MachineBlocks;

// Calls do not end blocks. The lines between `first` and `last` that lie in other sections are not part of it.
struct MachineBlock {
    uint32_t id;
    MachineLine *first, *last;
    MachineLine *ending; // its last instruction, if that is a jump, branch, return or trap; or NULL
    MachineLine *table;  // the label of the table through which `ending` jumps, or NULL
    bool starts_part;    // it is the function's entry, or the first of its cold part
    MachineBlock *next;  // into which it falls, or NULL
    MachineBlocks successors, predecessors;
};

typedef struct MachineFunction {
    MachineSymbol *symbol;
    MachineBlocks blocks; // in the order of the text, with those of its cold part last
} MachineFunction;

typedef struct MachineGraph {
    VECTOR(MachineFunction) functions;
    MachineBlock **block_of; // by the id of a label's symbol
} MachineGraph;

MachineGraph machine_graph(Arena *arena, MachineFile *file);
#define FOR_EACH_BLOCK_LINE(line, block)                                                                               \
    for (MachineLine *line = (block)->first; line; line = machine_next_in(block, line))
MachineLine *machine_next_in(const MachineBlock *block, const MachineLine *line);
bool machine_verify(MachineFile *file, Text *problem); // verify.c

// ---- Passes, one to a file

void join_parts(MachineFile *file);
void use_address_tables(MachineFile *file);
void duplicate_dispatch(MachineFile *file);
void pad_loops(MachineFile *file);

// By block id: whether it ends in the indirect jump of an interpreter (dispatch.c).
const bool *find_dispatches(Arena *arena, const MachineFunction *function);

#endif
