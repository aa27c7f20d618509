// The inside of the back end.
#ifndef HUNCH_BACK_EMITTER_H
#define HUNCH_BACK_EMITTER_H

#include "hunch/analysis.h"
#include "hunch/back.h"

#include <libgccjit.h>

// libgccjit takes only C identifiers, so other names go in as this prefix and the symbol's id, and are put back after.
#define STAND_IN_PREFIX "__hunch_symbol_"

// The start of an `asm` that is only there for GCC to see, and is left out of the assembly.
#define RESTRAINT_PREFIX BACK_MARKER_PREFIX "restraint"

// A group of functions that one run of GCC compiles, since options hold for a whole run.
typedef struct Partition {
    Treatment treatment;
    const char *section;
} Partition;

enum { NOWHERE = -1, EVERYWHERE = -2 };

// Arrays go by symbol id.
typedef struct Plan {
    Arena arena;
    Module *module;
    const BackOptions *options;
    VECTOR(Partition) partitions;
    int *home;       // the partition that defines it; NOWHERE if it is imported, or is data that we write ourselves
    bool *is_shared; // named outside its home
} Plan;

// ---- plan.c

void make_plan(Plan *plan);
// Whether even its own partition must call it by name alone, so that GCC assumes nothing of its body.
bool is_opaque(const Plan *plan, const Symbol *symbol);

// ---- assembly.c, alignment.c, dispatch.c and data.c

void add_symbol_name(Text *output, const Symbol *symbol);
void add_partition_assembly(Plan *plan, int partition, const char *text, Map *files, Text *output);
const char *next_line(const char *line);
const char *align_loops(Arena *arena, const char *assembly);
const char *duplicate_dispatch(Arena *arena, const char *assembly);
void add_data_and_directives(const Plan *plan, Text *output);

// ---- Building one partition's libgccjit context

typedef struct Callee {
    gcc_jit_function *function;
    const Signature *signature;
} Callee;

typedef struct Emitted {
    gcc_jit_function *definition;
    gcc_jit_rvalue *address;
    Callee import;
} Emitted;

typedef struct Emitter {
    Arena arena;
    const Plan *plan;
    const BackOptions *options;
    int partition;
    bool is_optimizing, uses_alias_types, wants_locations;
    gcc_jit_context *jit;
    gcc_jit_type *types[IR_TYPE_COUNT], *anything;
    Map made; // types and builtins, by a key that describes them
    Emitted *symbols;

    // The function being emitted. Arrays go by value or block id.
    const Function *function;
    gcc_jit_function *target;
    gcc_jit_block *block;
    gcc_jit_location *location;
    gcc_jit_rvalue **values;
    IrType *slot_types; // for a debugger; otherwise NULL
    gcc_jit_lvalue *scratch[IR_TYPE_COUNT];
    gcc_jit_rvalue *save_area;
    unsigned local_count;
} Emitter;

enum { GENERAL_REGISTERS = 6, FLOAT_REGISTERS = 8 }; // for arguments

typedef struct RegisterUse {
    uint32_t general, floating;
    uint64_t stack_bytes;
} RegisterUse;

void set_options(Emitter *emitter); // options.c

// ---- types.c

static inline IrType stored_type(IrType type) { return type == IR_BOOL ? IR_U8 : ir_is_signed(type) ? type + 1 : type; }
static inline IrType accessed_type(const Instruction *access) {
    return access->opcode == OP_LOAD ? access->type : access->operands[1]->type;
}

void make_types(Emitter *emitter);
gcc_jit_type *storage_type(Emitter *emitter, uint64_t size);
gcc_jit_type *make_storage_type(Emitter *emitter, gcc_jit_type *contents, gcc_jit_field **contents_field);
gcc_jit_type *passing_type(Emitter *emitter, Passing passing);
gcc_jit_field *member_tag_field(Emitter *emitter, IrType type, uint32_t tag, gcc_jit_type **wrapper);
gcc_jit_rvalue *cast(Emitter *emitter, gcc_jit_rvalue *value, gcc_jit_type *type);
gcc_jit_rvalue *convert_value(Emitter *emitter, gcc_jit_rvalue *value, IrType from, IrType to);
gcc_jit_rvalue *integer_value(Emitter *emitter, IrType type, int64_t value);
gcc_jit_rvalue *constant_value(Emitter *emitter, IrType type, Number number);

// ---- symbols.c

const char *backend_name(Emitter *emitter, const Symbol *symbol);
gcc_jit_location *backend_location(Emitter *emitter, Location location);
void declare_definitions(Emitter *emitter);
gcc_jit_rvalue *symbol_address(Emitter *emitter, const Symbol *symbol);
gcc_jit_function *import_function(Emitter *emitter, const Symbol *symbol, const Signature *signature);
gcc_jit_type *argument_type_for(Emitter *emitter, Passing passing);

// ---- memory.c

gcc_jit_lvalue *new_local(Emitter *emitter, gcc_jit_type *type, const char *name);
gcc_jit_rvalue *address_of(Emitter *emitter, gcc_jit_lvalue *object);
gcc_jit_rvalue *offset_address(Emitter *emitter, gcc_jit_rvalue *base, gcc_jit_rvalue *bytes);
void assign(Emitter *emitter, gcc_jit_lvalue *target, gcc_jit_rvalue *value);
void copy_bytes(Emitter *emitter, gcc_jit_rvalue *to, gcc_jit_rvalue *from, uint64_t size);
void store_anywhere(Emitter *emitter, gcc_jit_rvalue *address, IrType type, gcc_jit_rvalue *value);
bool load_is_expression(const Emitter *emitter, const Instruction *load);
gcc_jit_rvalue *emit_slot(Emitter *emitter, const Instruction *slot);
gcc_jit_rvalue *emit_memory_access(Emitter *emitter, const Instruction *access);
gcc_jit_rvalue *emit_asm(Emitter *emitter, const char *text, IrType type, gcc_jit_rvalue *operand);
gcc_jit_rvalue *emit_simd(Emitter *emitter, const Instruction *instruction);

// ---- call.c

void declare_builtins(Emitter *emitter);
gcc_jit_rvalue *call_builtin(Emitter *emitter, const char *name, gcc_jit_rvalue **arguments, int count);
gcc_jit_rvalue *emit_call(Emitter *emitter, const Instruction *call);
RegisterUse count_registers(const Signature *signature);
uint32_t carried_size(Passing passing);
void save_variadic_registers(Emitter *emitter);
void emit_va_start(Emitter *emitter, gcc_jit_rvalue *list);
gcc_jit_rvalue *aggregate_value(Emitter *emitter, Passing passing, gcc_jit_rvalue *address);

// ---- hints.c

// The edge of a branch whose probability GCC is told, or -1.
int hinted_edge(const BackOptions *options, const Loops *loops, const Dominators *dominators,
                const Instruction *branch);
gcc_jit_rvalue *call_hint(Emitter *emitter, gcc_jit_rvalue *value, double probability_of_one);
void emit_restraint(Emitter *emitter);

// ---- selections.c

// Which of GCC's passes cannot see where a value comes from.
typedef enum Veil { VEIL_NONE, VEIL_EARLY, VEIL_FULL } Veil;

const Block *join_of_selection(const Instruction *branch); // NULL if the branch does more than select
Veil *choose_veils(Arena *arena, const Emitter *emitter, const Loops *loops); // by value id
gcc_jit_rvalue *veiled(Emitter *emitter, gcc_jit_rvalue *value, IrType type, Veil veil);

// ---- function.c

gcc_jit_rvalue *value_for(Emitter *emitter, const Instruction *value);
void emit_function(Emitter *emitter, const Function *function);

#endif
