// What the files that write debug information share.
#ifndef HUNCH_BACK_DWARF_H
#define HUNCH_BACK_DWARF_H

#include "../plan.h"
#include "gcc_dwarf.h"
#include "ir/debug.h"

enum {
    FORM_ADDRESS = 0x01,
    FORM_BLOCK2 = 0x03,
    FORM_BLOCK4 = 0x04,
    FORM_DATA4 = 0x06,
    FORM_STRING = 0x08,
    FORM_BLOCK1 = 0x0A,
    FORM_FLAG = 0x0C,
    FORM_SIGNED = 0x0D,
    FORM_INDIRECT_STRING = 0x0E,
    FORM_UNSIGNED = 0x0F,
    FORM_REFERENCE4 = 0x13,
    FORM_SECTION_OFFSET = 0x17,
    FORM_EXPRESSION = 0x18,
    FORM_FLAG_PRESENT = 0x19,
    FORM_DATA16 = 0x1E,
    FORM_IMPLICIT_CONSTANT = 0x21
};

typedef struct CodeRange {
    uint32_t start, end; // labels
} CodeRange;
typedef VECTOR(CodeRange) CodeRanges;

typedef struct CallSite {
    const char *callee; // its label, or "" if that is unknown
    uint32_t return_label;
    bool is_tail;
    const GccCall *known; // what GCC says of it, or NULL
} CallSite;

// A function in the assembly, with its cold part.
typedef struct Routine {
    const Function *function;
    const MachineFunction *code;
    DebugEntry *entry; // NULL if it has no code
    uint32_t start_label;
    DebugEntry *first_scope, *start; // the innermost entry that holds its first instruction, and a label for that
    VECTOR(CallSite) calls;
    bool has_tail_calls, is_split;
} Routine;

typedef struct Dwarf {
    BackPlan *plan;
    MachineFile *machine;
    Arena *arena;
    int version;
    Text ranges, location_lists;
    uint32_t label_count;
    CodeRanges code; // all of it
    DebugEntry *unit;
    Map routines, declarations; // by label
    const DebugEntry *macros;   // or NULL
} Dwarf;

#define CODE_LABEL ".Lhunch_code"

// ---- dwarf.c

uint32_t add_code_label(Dwarf *dwarf, MachineLine *before); // gives its number
void add_address(Dwarf *dwarf, DebugEntry *entry, DebugName name, uint32_t label, uint32_t offset);
void add_offset(Dwarf *dwarf, DebugEntry *entry, DebugName name, const char *label); // into another section
void add_ranges(Dwarf *dwarf, DebugEntry *entry, const CodeRanges *ranges);
void add_expression(Dwarf *dwarf, DebugEntry *entry, DebugName name, const char *directives);
// The unit's entries, and whatever they refer to.
void write_dwarf(Dwarf *dwarf, Text *output);

// ---- expressions.c

// A location: a general register, an address in memory, a value that is only computed, or anything else.
typedef enum LocationShape { SHAPE_REGISTER, SHAPE_MEMORY, SHAPE_VALUE, SHAPE_OTHER } LocationShape;

typedef struct DwarfExpression {
    bool is_known; // false if it is too long, or says what ours cannot
    LocationShape shape;
    size_t size, address_offset;
    MachineValue address;    // without a symbol there is none
    unsigned char bytes[96]; // so that one byte holds the length
} DwarfExpression;

uint64_t data_size(const MachineLine *line);
DwarfExpression expression_from_gcc(GccExpression given, int version);
DwarfExpression constant_expression(IrType type, Number number);
DwarfExpression symbol_expression(MachineSymbol *symbol); // its address
void take_address(DwarfExpression *place);
bool is_computable(const Instruction *value);                     // from its first operand alone
void compute(DwarfExpression *operand, const Instruction *value); // makes it the location of such a value
void print_expression(const DwarfExpression *expression, Text *output);
const char *expression_directives(Arena *arena, DwarfExpression expression); // NULL if it is not known

// ---- frame_places.c

// A variable is known by the inlined copy that it is in, its name, and the place of its declaration.
const char *variable_key(Arena *arena, const Context *context, const char *name, uint64_t line, uint64_t column);
bool is_in_memory(const Instruction *holder);                   // a slot or a struct parameter
const char *key_of_slot(Arena *arena, const Instruction *slot); // NULL unless it is in memory
const GccVariable *find_gcc_variable(const BackPlan *plan, const Function *function, const Instruction *holder);
const char *find_frame_place(const BackPlan *plan, const Function *function,
                             const Instruction *holder);     // as directives
MachineSymbol *label_of(Dwarf *dwarf, const Symbol *symbol); // NULL unless this file surely defines it

// ---- macros.c

void add_macros(Dwarf *dwarf, const DebugEntry *macros, Text *output);

// ---- locations.c

Map track_variables(Dwarf *dwarf, const Function *function, const MachineFunction *code); // keys to their lists' labels

// ---- call_sites.c

void note_call(Dwarf *dwarf, Routine *caller, MachineLine *line); // if the line is one
void add_call_sites(Dwarf *dwarf, const Routine *caller);         // once every routine has its entry

#endif
