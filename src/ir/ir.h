// The intermediate representation: modules of typed SSA control-flow graphs. docs/ir.md gives the meaning.
#ifndef HUNCH_IR_H
#define HUNCH_IR_H

#include "support/support.h"

enum { IR_FORMAT_VERSION = 3 }; // every earlier one is read too

// Integer types carry their sign, as in C: signed overflow is undefined, and unsigned arithmetic wraps.
typedef enum IrType {
    IR_VOID,
    IR_BOOL,
    IR_I8,
    IR_U8,
    IR_I16,
    IR_U16,
    IR_I32,
    IR_U32,
    IR_I64,
    IR_U64,
    IR_I128,
    IR_U128,
    IR_F32,
    IR_F64,
    IR_F80,
    IR_PTR,
    IR_V128, // a vector type is only a size: each instruction says how it is cut into lanes
    IR_V256,
    IR_V512,
    IR_V16,
    IR_V32,
    IR_V64,
    IR_F16, // libgcc computes with these two
    IR_F128,
    IR_TYPE_COUNT
} IrType;

const char *ir_type_name(IrType type);
uint32_t ir_type_size(IrType type);
IrType ir_integer_type(uint64_t size, bool is_signed);
static inline bool ir_is_integer(IrType type) { return type >= IR_I8 && type <= IR_U128; }
static inline bool ir_is_signed(IrType type) { return ir_is_integer(type) && (type - IR_I8) % 2 == 0; }
enum { MOST_LANES = 64 };
IrType ir_vector_type(uint64_t size); // IR_VOID if there is none of that many bytes
static inline bool ir_is_vector(IrType type) { return type >= IR_V128 && type <= IR_V64; }
static inline bool ir_is_soft_float(IrType type) { return type >= IR_F16; }
static inline bool ir_is_float(IrType type) { return (type >= IR_F32 && type <= IR_F80) || ir_is_soft_float(type); }

enum {
    OPCODE_PURE = 1,   // depends on its operands alone
    OPCODE_READS = 2,  // may read memory
    OPCODE_EFFECT = 4, // must not be removed or reordered
    OPCODE_ENDS = 8,   // ends a block
    OPCODE_COMMUTES = 16,
    OPCODE_COMPARES = 32,
    OPCODE_FLOATS = 64, // belongs to no block
};

// Name, spelling, operands (-1: any number), flags, estimated cycles and bytes.
// clang-format off
#define IR_OPCODES(X) \
    X(CONSTANT,    "constant",     0, OPCODE_PURE | OPCODE_FLOATS, 0, 0) \
    X(ADDRESS,     "address",      0, OPCODE_PURE | OPCODE_FLOATS, 0, 0) /* of `symbol` */ \
    X(UNDEFINED,   "undefined",    0, OPCODE_PURE | OPCODE_FLOATS, 0, 0) \
    X(PARAMETER,   "parameter",    0, 0, 0, 0)                           /* number `index`; entry block */ \
    X(SLOT,        "slot",        -1, 0, 0, 0)                           /* stack memory, perhaps another's; entry block */ \
    X(PHI,         "phi",         -1, 0, 0, 1) \
    X(ADD,         "add",          2, OPCODE_PURE | OPCODE_COMMUTES, 1, 3) \
    X(SUBTRACT,    "subtract",     2, OPCODE_PURE, 1, 3) \
    X(MULTIPLY,    "multiply",     2, OPCODE_PURE | OPCODE_COMMUTES, 3, 4) \
    X(DIVIDE,      "divide",       2, OPCODE_PURE, 24, 8) \
    X(REMAINDER,   "remainder",    2, OPCODE_PURE, 24, 8) \
    X(AND,         "and",          2, OPCODE_PURE | OPCODE_COMMUTES, 1, 3) \
    X(OR,          "or",           2, OPCODE_PURE | OPCODE_COMMUTES, 1, 3) \
    X(XOR,         "xor",          2, OPCODE_PURE | OPCODE_COMMUTES, 1, 3) \
    X(SHIFT_LEFT,  "shift_left",   2, OPCODE_PURE, 1, 3)                 /* the count is any integer type */ \
    X(SHIFT_RIGHT, "shift_right",  2, OPCODE_PURE, 1, 3) \
    X(NEGATE,      "negate",       1, OPCODE_PURE, 1, 2) \
    X(NOT,         "not",          1, OPCODE_PURE, 1, 2)                 /* of every bit; a bool has one */ \
    X(LEADING_ZEROS,  "leading_zeros",  1, OPCODE_PURE, 3, 6)            /* u32 or u64 to i32 */ \
    X(TRAILING_ZEROS, "trailing_zeros", 1, OPCODE_PURE, 3, 4) \
    X(COUNT_ONES,  "count_ones",   1, OPCODE_PURE, 12, 8) \
    X(SWAP_BYTES,  "swap_bytes",   1, OPCODE_PURE, 1, 3)                 /* u16, u32 or u64 */ \
    X(EQUAL,       "equal",        2, OPCODE_PURE | OPCODE_COMPARES | OPCODE_COMMUTES, 1, 3) \
    X(NOT_EQUAL,   "not_equal",    2, OPCODE_PURE | OPCODE_COMPARES | OPCODE_COMMUTES, 1, 3) \
    X(LESS,        "less",         2, OPCODE_PURE | OPCODE_COMPARES, 1, 3) \
    X(LESS_EQUAL,  "less_equal",   2, OPCODE_PURE | OPCODE_COMPARES, 1, 3) \
    X(GREATER,     "greater",      2, OPCODE_PURE | OPCODE_COMPARES, 1, 3) \
    X(GREATER_EQUAL, "greater_equal", 2, OPCODE_PURE | OPCODE_COMPARES, 1, 3) \
    X(CONVERT,     "convert",      1, OPCODE_PURE, 0, 1)                 /* keeps the value; never to bool */ \
    X(BITCAST,     "bitcast",      1, OPCODE_PURE, 1, 2)                 /* keeps the bits */ \
    X(ELEMENT,     "element",      2, OPCODE_PURE, 0, 1)                 /* pointer + i64 * `scale` */ \
    X(SIMD,        "simd",        -1, OPCODE_PURE, 1, 4)                 /* the x86 intrinsic in `text` */ \
    X(LOAD,        "load",         1, OPCODE_READS, 4, 4) \
    X(STORE,       "store",        2, OPCODE_EFFECT, 1, 4)               /* address, value */ \
    X(COPY,        "copy",         2, OPCODE_EFFECT | OPCODE_READS, 8, 16) /* to, from; `memory.size` bytes */ \
    X(CLEAR,       "clear",        1, OPCODE_EFFECT, 4, 10)              /* zeroes `memory.size` bytes */ \
    X(ALLOCATE,    "allocate",     1, OPCODE_EFFECT, 4, 16)              /* u64 bytes of stack */ \
    X(CALL,        "call",        -1, OPCODE_EFFECT | OPCODE_READS, 64, 8) /* callee, arguments[, result place] */ \
    X(VA_START,    "va_start",     1, OPCODE_EFFECT, 4, 32) \
    X(ASM,         "asm",         -1, OPCODE_EFFECT | OPCODE_READS, 0, 0) /* `text`; gives back its operand, if any */ \
    X(FACT,        "fact",         0, OPCODE_EFFECT, 0, 0)               /* a flow fact; emits nothing */ \
    X(PROBE,       "probe",       -1, OPCODE_EFFECT, 0, 0)               /* a profile count, before it is lowered */ \
    X(JUMP,        "jump",         0, OPCODE_EFFECT | OPCODE_ENDS, 0, 1) \
    X(BRANCH,      "branch",       1, OPCODE_EFFECT | OPCODE_ENDS, 1, 3) /* edges: true, false */ \
    X(SWITCH,      "switch",       1, OPCODE_EFFECT | OPCODE_ENDS, 4, 16) /* i32 or i64; edge 0 is the default */ \
    X(RETURN,      "return",      -1, OPCODE_EFFECT | OPCODE_ENDS, 1, 2) \
    X(UNREACHABLE, "unreachable",  0, OPCODE_EFFECT | OPCODE_ENDS, 0, 0) \
    X(LANEWISE,    "lanewise",    -1, OPCODE_PURE, 1, 4)                 /* `lanes.operation` on each lane */ \
    X(VECTOR,      "vector",      -1, OPCODE_PURE, 2, 6)                 /* of these lanes, or all of one */ \
    X(EXTRACT,     "extract",      1, OPCODE_PURE, 1, 4)                 /* lane number `index` */ \
    X(INSERT,      "insert",       2, OPCODE_PURE, 1, 4)                 /* vector, new lane number `index` */ \
    X(EXTENDED_ASM, "extended_asm", -1, OPCODE_EFFECT | OPCODE_READS, 2, 6) /* gives 0, or the label taken from 1 */ \
    X(ASM_OUTPUT,  "asm_output",   1, 0, 0, 0)                           /* operand number `index` of that asm */ \
    X(SIMD_EFFECT, "simd_effect", -1, OPCODE_EFFECT | OPCODE_READS, 4, 5) /* an intrinsic that is not pure */ \
    X(STACK_SAVE,  "stack_save",   0, OPCODE_EFFECT, 1, 3)               /* a ptr, for stack_restore alone */ \
    X(STACK_RESTORE, "stack_restore", 1, OPCODE_EFFECT, 1, 3)            /* frees what was allocated since */ \
    X(CHECKED,     "checked",      2, OPCODE_PURE, 1, 3)                 /* `operation`, wrapping */ \
    X(OVERFLOWED,  "overflowed",   1, 0, 0, 2)                           /* whether that checked operation wrapped */ \
    X(MARK,        "mark",         0, OPCODE_EFFECT | OPCODE_READS, 0, 0) /* `mark`, for the WCET analyser */

typedef enum Opcode {
#define X(name, ...) OP_##name,
    IR_OPCODES(X)
#undef X
    OPCODE_COUNT
} Opcode;
// clang-format on

typedef struct OpcodeInfo {
    const char *name;
    int operand_count;
    unsigned flags, cycles, bytes;
} OpcodeInfo;
extern const OpcodeInfo OPCODES[OPCODE_COUNT];

// A constant. Integers and pointers are extended to 128 bits by their sign; floats are exact in long double.
// Only an f128 is not: `real` is then cut short, and `integer` holds the last 49 bits.
// It is no union because GCC 12 may copy a union through its long double, which loses the last six bytes.
typedef struct Number {
    Int128 integer;
    long double real;
} Number;

typedef struct Module Module;
typedef struct Function Function;
typedef struct Block Block;
typedef struct Instruction Instruction;
typedef struct Symbol Symbol;

// The System V class of each eight bytes of a struct or union passed by value. The last is for results alone.
typedef enum PassingClass {
    CLASS_NONE,
    CLASS_INTEGER,
    CLASS_SSE,
    CLASS_VECTOR,
    CLASS_X87,
    CLASS_MEMORY,
    CLASS_COMPLEX_X87
} PassingClass;

// How one value crosses a call. With a size, the value is a ptr to an aggregate that travels by value.
typedef struct Passing {
    IrType type;
    uint32_t size, alignment;
    PassingClass classes[2];
    bool is_restrict; // of a function's own pointer parameter
} Passing;

typedef struct Signature {
    Passing result;
    Passing *parameters; // at a call, every actual argument
    uint32_t count, named_count;
    bool is_variadic;
} Signature;

// Where inlined code came from, innermost call first. Equal contexts are one object.
typedef struct Context {
    const struct Context *parent; // the context of the call itself
    const char *callee, *callee_file;
    uint32_t site; // of the call, in the function whose source holds it
    uint32_t depth, id;
    Location location;
    uint32_t scope; // of the call
} Context;

typedef enum Evidence { EVIDENCE_NONE, EVIDENCE_PREDICTED, EVIDENCE_PROGRAMMER, EVIDENCE_MEASURED } Evidence;

typedef struct Edge {
    Block *target;
    double probability;
    const char *words; // the source's names, for the models alone, such as "zero: buffer then: goto fail"; or NULL
} Edge;

typedef struct SwitchCase {
    int64_t low, high; // sorted, and without overlaps
    uint32_t edge;
} SwitchCase;

typedef enum FactKind {
    FACT_LOOP_ENTRY,  // just before loop `loop`, whose body runs `minimum` to `maximum` times for each entry
    FACT_LOOP_BODY,   // at the top of that loop's body
    FACT_MARKER,      // `text` is the name
    FACT_RESTRICTION, // `text` is what follows "flowrestriction"
    FACT_NO_UNROLL,   // the loop that holds it is not worth unrolling or vectorizing
} FactKind;
enum { FACT_OVERRIDES = 1 }; // the `minimum` of a restriction that is from a facts file, and so replaces a pragma

// What the WCET analyser needs to know of a place in the code. Unlike a fact, a mark goes through GCC, which may copy
// or merge it but must pass it exactly as often, and in the same order, as the IR does.
typedef enum MarkKind {
    MARK_LOOP_ENTRY,
    MARK_LOOP_BODY,
    MARK_NAMED,       // `text` is the name of a marker or a function
    MARK_RESTRICTION, // `text` is an inequality over names
    MARK_TARGETS,     // `text` lists the functions that the next indirect call can reach
    MARK_PROBE,       // counts a block of the IR
    MARK_SIZE,        // until MARK_SIZE_END, a call's size is at most `maximum`, and at times at least `minimum`
    MARK_SIZE_END,
    MARK_TOTAL,      // one call of the task `text` passes the marks of this id at most `maximum` times
    MARK_TOTAL_SIZE, // and the sizes of the calls with this id add up to at most `maximum`
    MARK_DEPTH,      // at most `maximum` calls of the function `text` are active at once
    MARK_KIND_COUNT
} MarkKind;

typedef struct FlowMark {
    MarkKind kind;
    uint32_t id; // of a loop, a probe, a size or a total
    uint64_t minimum, maximum;
    bool is_inferred;
    bool is_reentrant; // the loop is in a recursive function
    const char *text;  // never NULL in an instruction
    Location location;
} FlowMark;

// Beside each operand of an extended_asm. The operand is the input value, or undefined for an output that is not read.
typedef struct AsmOperand {
    const char *constraint;    // GCC's; that of an output starts with = or +
    const char *register_name; // of a register variable, or NULL
    bool is_in_memory;         // the operand is then its address, and it has no asm_output
    uint64_t size;             // in memory; 0 if unknown
    IrType type;               // of what is in memory, or of a vector's lanes; IR_VOID if that may be any
} AsmOperand;

enum { MOST_ASM_OPERANDS = 30 }; // GCC's limit, with the labels

typedef struct ExtendedAsm {
    const char *text; // with operands and labels by number
    AsmOperand *operands;
    Strings clobbers;
    uint32_t label_count;
    bool is_volatile, is_inline; // the latter: it counts as one instruction, however long its text
} ExtendedAsm;

static inline bool ir_is_asm_output(const AsmOperand *operand) {
    return *operand->constraint == '=' || *operand->constraint == '+';
}

// Accesses may overlap if either is ALIAS_ANY, or if their types agree up to sign and their member tags do not differ.
enum { ALIAS_ANY = 0, ALIAS_BY_TYPE = 1, ALIAS_FIRST_MEMBER_TAG = 2 };
enum { ALIAS_FIRST_RESTRICT_TAG = ALIAS_FIRST_MEMBER_TAG + (1 << 16) }; // these hold only from one asm to the next

// What a slot holds, by which the stack protector orders the frame.
typedef enum SlotContents {
    CONTENTS_ANY,        // perhaps an array of characters among other things
    CONTENTS_SCALARS,    // no array
    CONTENTS_ARRAYS,     // arrays, but none of characters
    CONTENTS_CHARACTERS, // just an array of characters
} SlotContents;

// For a debugger: a variable that has left memory is this value, until a newer binding says otherwise. A binding is no
// use of its value, so it changes no code. It is not stored.
typedef struct VariableBinding {
    const struct VariableBinding *earlier;
    const char *name;
    Location declared;
    const Context *context;
    Instruction *value; // NULL if it is not known
} VariableBinding;

struct Instruction {
    Opcode opcode;
    IrType type;
    uint32_t id;   // below function->value_count; analyses keep arrays beside it
    uint32_t site; // from 1, for a branch, switch or call: its number in the function whose source holds it
    uint32_t operand_count;
    Instruction **operands;
    Block *block; // NULL for constants, addresses and undefined values, and once removed
    Instruction *previous, *next;
    Instruction *replacement; // see ir_replace
    Location location;
    const Context *context;          // NULL unless inlined
    const VariableBinding *bindings; // as they are before it; NULL in a copy in another function
    union {
        Number number;
        Symbol *symbol;
        uint32_t index;
        struct {
            int64_t scale;
            bool is_forward; // the index is not negative, as in a subscript of an array
        };
        struct {
            Block **incoming;     // a phi's: beside its operands, and in the order of block->predecessors
            const char *variable; // that it stands for, or NULL; only for display, and not stored
        };
        struct {
            const Signature *signature;
            uint32_t scope; // a number in the scope of each slot that is alive at the call; 0 if any may be
            bool is_tail;   // the call must reuse its caller's frame
        };
        const ExtendedAsm *assembly;
        const FlowMark *mark;
        Opcode operation; // of a checked operation: add, subtract or multiply
        struct {
            Opcode operation; // a comparison gives all ones or all zeros
            IrType type;
        } lanes;
        const char *text;
        struct {
            uint64_t size;
            uint32_t alignment;
            const char *name; // of the variable, or NULL
            // Within one inlining context, slots whose scopes do not overlap are never alive together.
            uint32_t scope_start, scope_end; // both 0 for the whole function
            SlotContents contents;
        } slot;
        struct {
            uint64_t size;
            uint32_t alias;
            bool is_volatile, is_unaligned;
        } memory;
        struct {
            FactKind kind;
            uint32_t loop;
            uint64_t minimum, maximum;
            const char *text;
        } fact;
        // Every block ending has it. A probe may keep a copy of a switch's cases here, with no edges.
        struct {
            Edge *edges; // with distinct targets, once tidy
            SwitchCase *cases;
            uint32_t edge_count, case_count;
            Evidence evidence;
            bool is_inverted; // the condition as the source writes it is true on edge 1
        } exit;
    };
};

struct Block {
    uint32_t id; // its position in function->blocks, once tidy
    Function *function;
    Instruction *first, *last;
    VECTOR(Block *) predecessors; // each once; valid once tidy
};

// How hard the back end works on a function. It does not optimize a huge one.
typedef enum OptimizationTier { TIER_NORMAL, TIER_HOT, TIER_COLD, TIER_HUGE } OptimizationTier;

struct Function {
    Symbol *symbol;
    Module *module;
    Signature signature;
    VECTOR(Block *) blocks; // in reverse postorder once tidy, so the entry is first
    uint32_t value_count;
    double entry_count; // calls in a measured profile, if has_entry_count
    bool has_entry_count;
    OptimizationTier optimization_tier;
    bool has_bindings;                       // the first promotion has made them
    Location end;                            // of its source, if that is known; not stored
    const char **block_names, **value_names; // by id, as the JSON form had them; valid until the function is edited
};

typedef enum Linkage {
    LINKAGE_EXTERNAL,
    LINKAGE_INTERNAL,
    LINKAGE_WEAK,
    LINKAGE_COMMON,
    LINKAGE_INLINE_ONLY, // a C99 inline definition: may be inlined, is never emitted
} Linkage;

// clang-format off
#define IR_SYMBOL_FLAGS(X) \
    X(FUNCTION, "function") X(DEFINED, "defined") X(READ_ONLY, "read_only") X(THREAD_LOCAL, "thread_local") \
    X(HIDDEN, "hidden") X(PROTECTED, "protected") X(USED, "used") X(NORETURN, "noreturn") X(CONST, "const") \
    X(PURE, "pure") X(COLD, "cold") X(HOT, "hot") X(NOINLINE, "noinline") X(ALWAYS_INLINE, "always_inline") \
    X(INLINE_HINT, "inline") X(RETURNS_TWICE, "returns_twice") X(CONSTRUCTOR, "constructor") \
    X(DESTRUCTOR, "destructor") X(ENTRY_POINT, "entry_point") X(STRING, "string") X(NO_BUILTIN, "no_builtin") \
    X(INTERPOSABLE, "interposable") X(RETAIN, "retain") X(INTERNAL_VISIBILITY, "internal_visibility") \
    X(INDIRECT, "indirect") /* an ifunc, whose resolver is `alias_of` */ \
    X(SIZED, "sized")       /* whichever definition of the variable prevails, `size` is its size */
enum {
#define X(name, spelling) SYMBOL_BIT_##name,
    IR_SYMBOL_FLAGS(X)
#undef X
#define X(name, spelling) SYMBOL_##name = 1 << SYMBOL_BIT_##name,
    IR_SYMBOL_FLAGS(X)
#undef X
};
// clang-format on

// A symbol with one of these is used in ways that the module does not show.
enum { PINNING_FLAGS = SYMBOL_USED | SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR | SYMBOL_ENTRY_POINT };

typedef struct Relocation {
    uint64_t offset;
    Symbol *target;
    int64_t addend;
} Relocation;

// Two lists of flags: all that speak of a feature, and those that turn it off.
#define FEATURE(on, off) on " " off, off

typedef enum Choice { CHOICE_UNSET, CHOICE_ON, CHOICE_OFF } Choice;
static inline bool is_chosen(Choice choice, bool usual) { return choice ? choice == CHOICE_ON : usual; }

// Options for one symbol, which count for more than the command line's. With none, all is zero.
typedef struct OwnOptions {
    const char *text; // as they are stored: `flags`, separated by spaces
    Strings flags;    // for GCC
    bool is_unoptimized;
    Choice wraps, strict_aliasing, rounding_math, protects_stack, may_be_cloned, is_counted;
} OwnOptions;

struct Symbol {
    const char *name;        // for the linker; unique in the module
    const char *source_name; // as the source spells it
    uint32_t id;             // its position in module->symbols
    uint32_t flags;
    uint32_t priority; // of a constructor; 0 if it has none
    Linkage linkage;
    Location location;
    const char *section;
    Symbol *alias_of;
    Function *function; // the body, for a defined function
    // A variable. Bytes past data_size are zero. Relocations are sorted, and lie within the data.
    uint64_t size, data_size;
    uint32_t alignment;
    unsigned char *data;
    VECTOR(Relocation) relocations;
    uint32_t destructor_priority;
    OwnOptions options;
    const char *call_error, *call_warning; // what to say of a call that optimization does not remove
};

struct Module {
    Arena arena;
    const char *source;
    VECTOR(Symbol *) symbols;
    VECTOR(const Context *) contexts; // by id
    Map names, context_keys;
    uint32_t fresh_names;
    Strings assembly;                   // file-scope asm
    const struct Profile *profile;      // as it was fitted to the module, or NULL; not stored
    struct Remarks *remarks;            // NULL unless somebody wants them
    Strings debug_units;                // for each source file compiled with -g, as debug.h describes
    double share_of_run, share_of_code; // of the whole program's, by a profile; 0 if unknown
};

#define FOR_EACH_FUNCTION(function_, module)                                                                           \
    for (size_t function_##_index = 0; function_##_index < (module)->symbols.count; function_##_index++)               \
        for (Function *function_ = (module)->symbols.items[function_##_index]->function; function_; function_ = NULL)
#define FOR_EACH_BLOCK(block, function)                                                                                \
    for (size_t block##_index = 0; block##_index < (function)->blocks.count; block##_index++)                          \
        for (Block *block = (function)->blocks.items[block##_index]; block; block = NULL)
// The current instruction may be removed. `break` is not allowed in FOR_EACH_FUNCTION or FOR_EACH_BLOCK.
#define FOR_EACH_INSTRUCTION(instruction, block)                                                                       \
    for (Instruction *instruction = (block)->first, *instruction##_next;                                               \
         instruction && (instruction##_next = instruction->next, true); instruction = instruction##_next)
#define FOR_EACH_PHI(phi, block)                                                                                       \
    for (Instruction *phi = (block)->first, *phi##_next;                                                               \
         phi && phi->opcode == OP_PHI && (phi##_next = phi->next, true); phi = phi##_next)

// ---- Modules and symbols (module.c)

Module *ir_new_module(const char *source);
void ir_free_module(Module *module);
Module *ir_copy_module(const Module *module);
Symbol *ir_symbol(Module *module, const char *name); // found, or added as an undefined external
Symbol *ir_find_symbol(const Module *module, const char *name);
Symbol *ir_fresh_symbol(Module *module, const char *stem); // internal, under a name that is free
Function *ir_define_function(Module *module, Symbol *symbol, Signature signature);
// The context of code from `callee`, inlined at the call numbered `site` in the context `parent`.
const Context *ir_context(Module *module, Context value);
// Whether the body or data that we see is what the program will use.
bool ir_definition_is_final(const Symbol *symbol);
bool ir_size_is_known(const Symbol *variable);
const Relocation *ir_relocation_in(const Symbol *variable, uint64_t offset, uint64_t size); // the first there, or NULL
// `first` and `second` are flags separated by spaces, or NULL (options.c).
OwnOptions ir_options(Arena *arena, const char *first, const char *second);
bool ir_signatures_match(const Signature *call, const Signature *definition);
// Joins modules as the linker would (link.c). They stay untouched.
Module *ir_link_modules(Module *const *modules, size_t count);

// ---- Building and editing (builder.c)

typedef struct Builder {
    Function *function;
    Block *block;
    Instruction *before; // NULL appends
    Location location;
    const Context *context;
    const VariableBinding *bindings;
} Builder;

Builder ir_builder_before(Instruction *instruction); // with its location and context
Block *ir_new_block(Function *function);
Instruction *ir_new_instruction(Function *function, Opcode opcode, IrType type, uint32_t operand_count);
void ir_insert(Block *block, Instruction *before, Instruction *instruction);
void ir_remove(Instruction *instruction);
Instruction *ir_constant(Function *function, IrType type, Number number);
Instruction *ir_integer(Function *function, IrType type, Int128 value);
Instruction *ir_address(Function *function, Symbol *symbol);
Instruction *ir_undefined(Function *function, IrType type);
Instruction *ir_slot(Function *function, uint64_t size, uint32_t alignment, const char *name);
// Adds an instruction with the operands that are not NULL.
Instruction *ir_emit(Builder *builder, Opcode opcode, IrType type, Instruction *first, Instruction *second);
Instruction *ir_emit_many(Builder *builder, Opcode opcode, IrType type, Instruction *const *operands, uint32_t count);
Instruction *ir_convert(Builder *builder, IrType type, Instruction *value);
Instruction *ir_element(Builder *builder, Instruction *base, Instruction *index, int64_t scale);
Instruction *ir_offset(Builder *builder, Instruction *base, int64_t bytes);
Instruction *ir_load(Builder *builder, IrType type, Instruction *address); // ALIAS_ANY
Instruction *ir_store(Builder *builder, Instruction *address, Instruction *value);
Instruction *ir_copy(Builder *builder, Instruction *to, Instruction *from, uint64_t size);
// Calls with scalar arguments, deriving the signature from them.
Instruction *ir_call(Builder *builder, Symbol *callee, IrType result, Instruction *const *arguments, uint32_t count);
Instruction *ir_zero(Builder *builder, IrType type);
Instruction *ir_extract(Builder *builder, IrType lane_type, Instruction *vector, uint32_t lane);
Instruction *ir_asm_output(Builder *builder, Instruction *statement, uint32_t index);
Instruction *ir_phi(Block *block, IrType type, uint32_t count); // the caller fills operands and incoming
Instruction *ir_jump(Builder *builder, Block *target);
Instruction *ir_branch(Builder *builder, Instruction *condition, Block *if_true, Block *if_false);
void ir_set_edge_count(Function *function, Instruction *ending, uint32_t count); // fresh, equally likely edges
uint32_t ir_likeliest_edge(const Instruction *ending);                           // of equals, the first
void ir_make_jump(Instruction *ending, Block *target);
// Moves `instruction` and what follows into a new block, which it returns; the old one is left without an ending.
Block *ir_split_block(Instruction *instruction);
// Makes the phis of `block` take from `new_source` what they took from `old_source`.
void ir_rename_incoming(Block *block, const Block *old_source, Block *new_source);
// A copy with its own operand, edge and incoming arrays, in no block yet.
Instruction *ir_copy_instruction(Function *function, const Instruction *original);
Symbol *ir_direct_callee(const Instruction *call);                // NULL for an indirect call, or any other instruction
const Instruction *without_conversions(const Instruction *value); // of a long chain, only the last few
const Instruction *incoming_value(const Instruction *phi, const Block *source); // in a tidy function; or NULL
IrType ir_accessed_type(const Instruction *access); // of a load or a store; otherwise IR_VOID
static inline bool ir_is_tail_call(const Instruction *call) { return call->opcode == OP_CALL && call->is_tail; }
static inline bool is_decision(const Instruction *instruction) {
    return instruction->opcode == OP_BRANCH || instruction->opcode == OP_SWITCH;
}
bool ir_has_effect(const Instruction *instruction);
bool ir_same_value(const Instruction *left, const Instruction *right); // one instruction, or equal constants
bool ir_has_opcode(const Function *function, Opcode opcode);
uint32_t *ir_count_uses(Arena *arena, const Function *function); // by value id, in a tidy function

// ---- Bindings in copied code (bindings.c)

typedef struct BindingCopier {
    Arena *scratch;
    Module *module;
    void (*translate)(VariableBinding *copy, void *data); // from the original's terms; the value is resolved, or NULL
    void *data;
    Map copies;
} BindingCopier;

static inline bool ir_is_unused_parameter(const Instruction *value) {
    return value->opcode == OP_PARAMETER && !value->block;
}
const VariableBinding *ir_copy_bindings(BindingCopier *copier, const VariableBinding *newest);
// For a function whose instructions are, in order, copies of those of `original`. `adjust` may be NULL.
void ir_copy_all_bindings(Function *copy, const Function *original, void (*adjust)(VariableBinding *, void *),
                          void *data);

// ---- Marks (marks.c)

const FlowMark *ir_copy_mark(Arena *arena, FlowMark mark); // with its strings
uint64_t ir_mark_number(const FlowMark *mark);             // by which the assembly names it; never 0
static inline bool ir_is_mark(const Instruction *instruction, MarkKind kind) {
    return instruction->opcode == OP_MARK && instruction->mark->kind == kind;
}

// ---- Keeping a function in shape (tidy.c)

// Removes `old`. Its users see `value` after the next ir_tidy, or at once through ir_resolve.
void ir_replace(Instruction *old, Instruction *value);
Instruction *ir_resolve(Instruction *value);
// Every pass ends with this. It applies replacements, merges parallel edges, drops unreachable blocks, orders the rest
// in reverse postorder, recomputes predecessors, lines phis up with them and renumbers blocks and values.
void ir_tidy(Function *function);

// ---- C's arithmetic, written once (arithmetic.c)

Int128 ir_wrap(IrType type, Int128 value);
bool ir_equals(const Instruction *value, Int128 number); // is it that integer constant, wrapped to its type?
// False where there is no constant answer: division by zero, an overlong shift, a float outside the integer's range.
bool ir_fold(Opcode opcode, IrType operand_type, Number left, Number right, Number *result);
bool ir_fold_convert(IrType to, IrType from, Number value, Number *result);
// Whether the folded `result` hides a floating-point exception, other than "inexact", that the program could test.
bool ir_fold_raises(Opcode opcode, IrType type, Number left, Number right, Number result);
bool ir_number_is_zero(IrType type, Number number);
void ir_number_to_bytes(IrType type, Number number, unsigned char *bytes);
Number ir_number_from_bytes(IrType type, const unsigned char *bytes);
Number ir_read_quad(const char *text, char **end); // as strtod does, an f128 (soft_floats.c)
void ir_print_quad(Number number, Text *output);
Opcode ir_swap_comparison(Opcode opcode);   // for swapped operands
Opcode ir_invert_comparison(Opcode opcode); // not for floats
uint32_t ir_switch_edge(const Instruction *ending, int64_t value);

// ---- Known functions of the C library (library.c)

typedef struct LibraryFunction {
    const char *name;
    // The result, then the parameters: v void, i int, l long, L long long, z size_t, f float, d double, e long double,
    // p void *, s char *, P and S the same to const, and a dot for "...".
    const char *shape;
    uint32_t flags;  // of its symbol
    bool is_builtin; // libgccjit can give it as a builtin
    bool sets_errno; // a mathematical function, when its result is out of range
} LibraryFunction;

// Calls of these ask the compiler a question, which is answered once the always_inline functions are in their callers.
#define QUERY_CONSTANT "__builtin_constant_p"
#define QUERY_OBJECT_SIZE "__builtin_object_size"
#define QUERY_DYNAMIC_SIZE "__builtin_dynamic_object_size"
// Each of these gives its pointer, and says how many bytes are there: in a member or row (0: to the object's end), in
// the innermost variable, member or row, in an object, or at least.
#define QUERY_SUBOBJECT "__builtin_hunch_subobject"
#define QUERY_NAMED "__builtin_hunch_named"
#define QUERY_ALLOCATION "__builtin_hunch_allocation"
#define QUERY_ACCESS "__builtin_hunch_access"
#define SIZE_MARKS QUERY_SUBOBJECT " " QUERY_NAMED " " QUERY_ALLOCATION " " QUERY_ACCESS
#define SIZE_QUERIES QUERY_OBJECT_SIZE " " QUERY_DYNAMIC_SIZE
#define PERSONALITY_ROUTINE "__hunch_personality" // in src/runtime/unwind.c
#define BUILTIN_SETJMP "__builtin_setjmp"         // these two take only the buffer
#define BUILTIN_LONGJMP "__builtin_longjmp"
#define QUERY_ARGUMENTS "__builtin_va_arg_pack"
#define QUERY_ARGUMENT_COUNT "__builtin_va_arg_pack_len"
const char *ir_literal_text(const Instruction *value);           // NULL unless it is the address of a string literal
bool ir_calls(const Instruction *instruction, const char *name); // whether it is a direct call of that function

// The checked form of a function, as _FORTIFY_SOURCE calls it: `name` with more arguments.
typedef struct CheckedFunction {
    const char *checked_name, *shape;
    const char *name; // NULL if it checks more than the room, and so is always called
    uint32_t room;    // the position of the argument that says how many bytes there are; 0 if none does
    int length;       // the position of the argument that bounds what is written, or -1
} CheckedFunction;

const CheckedFunction *find_checked_function(const char *checked_name);

extern const LibraryFunction LIBRARY_FUNCTIONS[]; // ends with a NULL name
IrType shape_type(char letter);
bool fits_shape(const char *shape, const Signature *signature);
const LibraryFunction *find_library_function(const char *name);
const LibraryFunction *ir_library_function(const Symbol *symbol); // NULL if the name means something else here
bool ir_is_builtin(const Symbol *symbol); // one of GCC's, under its own name, such as __builtin_trap
// As in GCC, such a name means the library's function even where the program defines it.
const LibraryFunction *ir_builtin_function(const Symbol *symbol);

// ---- Text and JSON forms (print*.c, parse*.c) and verifier (verify.c)

void ir_print_module(const Module *module, Text *output);
void ir_print_function(const Function *function, Text *output);
void ir_print_instruction(const Instruction *instruction, Text *output);
void ir_print_context(const Context *context, Text *output); // "callee@line:column < ..." for people
void ir_print_operand(const Instruction *value, Text *output);
void ir_print_json(const Module *module, Text *output);
void ir_print_dot(const Module *module, Text *output);
// `text` ends in a NUL. Fails with a located error on a malformed module; the caller should verify what it gets.
Module *ir_parse_module(const char *path, const char *text);
// The same for the JSON form. It replaces the contents of `module`, whose memory and remarks stay.
void ir_parse_json(Module *module, const char *path, const char *text);
// Checks structure and types, and describes the first fault in `problem`. See also verify_module, in analysis.h.
bool ir_verify_function(const Function *function, Text *problem);
void ir_describe_fault(const Instruction *instruction, const Block *block, const char *complaint, Text *problem);

#endif
