// Building one partition's libgccjit context. Each file calls only those that are listed before it.
#ifndef HUNCH_BACK_EMITTER_H
#define HUNCH_BACK_EMITTER_H

#include "plan.h"

#include <libgccjit.h>

typedef struct Callee {
    gcc_jit_function *function;
    const Signature *signature;
} Callee;

typedef struct Emitted {
    gcc_jit_function *definition;
    gcc_jit_rvalue *address;
    Callee import;
} Emitted;

// Memory that several stack slots take turns in.
typedef struct SharedSlot {
    uint64_t size;
    uint32_t alignment;
    uint32_t owner; // the id of one of those
    gcc_jit_rvalue *address;
} SharedSlot;

typedef struct Emitter {
    Arena arena;
    const Plan *plan;
    const BackOptions *options;
    int partition;
    bool is_optimizing, uses_alias_types, wants_locations;
    bool has_builtins, keeps_errno, keeps_rounding; // what GCC may assume of the library's functions
    InstructionSets instruction_sets;
    gcc_jit_context *jit;
    gcc_jit_type *types[IR_TYPE_COUNT], *anything, *every_type;
    Map made; // types and builtins, by a key that describes them
    Emitted *symbols;

    // The function being emitted. Arrays go by value or block id.
    const Function *function;
    gcc_jit_function *target;
    gcc_jit_block *block;
    gcc_jit_location *location;
    gcc_jit_rvalue **values;
    SharedSlot **shared_slots;
    gcc_jit_lvalue ***asm_outputs; // of each extended_asm, by the operand's number
    IrType *slot_types;            // for a debugger; otherwise NULL
    gcc_jit_lvalue *scratch[IR_TYPE_COUNT];
    gcc_jit_rvalue *save_area, *overflow_area;
    unsigned local_count;
} Emitter;

enum { GENERAL_REGISTERS = 6, FLOAT_REGISTERS = 8 }; // for arguments

typedef struct RegisterUse {
    uint32_t general, floating;
    uint64_t stack_bytes;
} RegisterUse;

// ---- options.c

void set_options(Emitter *emitter); // tells GCC, and fills in the emitter's own switches

// ---- types.c

// Signed and unsigned share one type. For 32 bits it is the signed one, since GCC takes only that for errno.
static inline IrType stored_type(IrType type) {
    return type == IR_BOOL       ? IR_U8
           : ir_is_integer(type) ? ir_integer_type(ir_type_size(type), ir_type_size(type) == 4)
                                 : type;
}
static inline IrType accessed_type(const Instruction *access) {
    return access->opcode == OP_LOAD ? access->type : access->operands[1]->type;
}

void make_types(Emitter *emitter);
gcc_jit_type *lanes_type(Emitter *emitter, IrType vector, IrType lane);
gcc_jit_type *storage_type(Emitter *emitter, uint64_t size);
gcc_jit_type *make_storage_type(Emitter *emitter, gcc_jit_type *contents, gcc_jit_field **contents_field);
gcc_jit_field *field_of_every_type(Emitter *emitter, IrType type);
gcc_jit_type *passing_type(Emitter *emitter, Passing passing);
gcc_jit_field *member_tag_field(Emitter *emitter, IrType type, uint32_t tag, gcc_jit_type **wrapper);
gcc_jit_rvalue *cast(Emitter *emitter, gcc_jit_rvalue *value, gcc_jit_type *type);
gcc_jit_rvalue *convert_value(Emitter *emitter, gcc_jit_rvalue *value, IrType from, IrType to);
gcc_jit_rvalue *integer_value(Emitter *emitter, IrType type, int64_t value);
gcc_jit_rvalue *constant_value(Emitter *emitter, IrType type, Number number);
gcc_jit_type *argument_type_for(Emitter *emitter, Passing passing);
uint32_t carried_size(Passing passing);
RegisterUse count_registers(const Emitter *emitter, const Signature *signature);

// ---- locals.c

gcc_jit_lvalue *new_local(Emitter *emitter, gcc_jit_type *type, const char *name);
gcc_jit_lvalue *scratch_for(Emitter *emitter, IrType type); // one local for each type, for a value in passing
gcc_jit_rvalue *address_of(Emitter *emitter, gcc_jit_lvalue *object);
gcc_jit_rvalue *offset_address(Emitter *emitter, gcc_jit_rvalue *base, gcc_jit_rvalue *bytes);
gcc_jit_lvalue *dereference(Emitter *emitter, gcc_jit_rvalue *address, gcc_jit_type *type);
// An arithmetic, bitwise or comparing opcode. `right` is NULL for a unary one.
gcc_jit_rvalue *operate(Emitter *emitter, Opcode opcode, gcc_jit_type *type, gcc_jit_rvalue *left,
                        gcc_jit_rvalue *right);
void assign(Emitter *emitter, gcc_jit_lvalue *target, gcc_jit_rvalue *value);

// ---- builtins.c

void declare_builtins(Emitter *emitter);
gcc_jit_rvalue *call_builtin(Emitter *emitter, const char *name, gcc_jit_rvalue **arguments, int count);
void copy_bytes(Emitter *emitter, gcc_jit_rvalue *to, gcc_jit_rvalue *from, uint64_t size);
gcc_jit_rvalue *call_hint(Emitter *emitter, gcc_jit_rvalue *value, double probability_of_one);

// ---- symbols.c

const char *backend_name(Emitter *emitter, const Symbol *symbol);
gcc_jit_location *source_location(Emitter *emitter, Location location);
gcc_jit_location *backend_location(Emitter *emitter, Location location); // the same, but NULL unless somebody wants it
bool calls_va_start(const Function *function);
void declare_definitions(Emitter *emitter);
// NULL unless the symbol is a string that libgccjit can make. Each partition's copy has its own address.
gcc_jit_rvalue *string_literal(Emitter *emitter, const Symbol *symbol);
gcc_jit_rvalue *symbol_address(Emitter *emitter, const Symbol *symbol);
gcc_jit_function *import_function(Emitter *emitter, const Symbol *symbol, const Signature *signature);
gcc_jit_rvalue *value_for(Emitter *emitter, const Instruction *value);

// ---- asm.c

gcc_jit_extended_asm *add_volatile_asm(Emitter *emitter, const char *text, bool touches_memory);
const char *register_constraint(IrType type);
gcc_jit_rvalue *emit_asm(Emitter *emitter, const char *text, IrType type, gcc_jit_rvalue *operand);
const char *with_unique_numbers(Emitter *emitter, const char *text);
gcc_jit_rvalue *emit_binary_instruction(Emitter *emitter, const char *mnemonic, gcc_jit_type *type,
                                        gcc_jit_rvalue *left, gcc_jit_rvalue *right, bool commutes);
gcc_jit_rvalue *emit_simd(Emitter *emitter, const Instruction *instruction);

// ---- extended_asm.c

gcc_jit_rvalue *emit_extended_asm(Emitter *emitter, const Instruction *instruction);

// ---- vectors.c

gcc_jit_rvalue *emit_vector_operation(Emitter *emitter, const Instruction *instruction);
gcc_jit_rvalue *view_as(Emitter *emitter, gcc_jit_rvalue *value, gcc_jit_type *type);
gcc_jit_rvalue *from_lanes(Emitter *emitter, IrType vector, IrType lane, gcc_jit_rvalue **lanes);
gcc_jit_rvalue *splat(Emitter *emitter, IrType vector, IrType lane, gcc_jit_rvalue *value);
// A lane may itself be a vector.
gcc_jit_rvalue *extract_lane(Emitter *emitter, IrType vector, IrType lane, gcc_jit_rvalue *value, uint32_t index);
gcc_jit_rvalue *insert_lane(Emitter *emitter, IrType vector, IrType lane, gcc_jit_rvalue *value, uint32_t index,
                            gcc_jit_rvalue *new_lane);

// ---- frame.c

SharedSlot **share_slots(Arena *arena, const Plan *plan,
                         const Function *function); // by value id; NULL for a slot with its own memory
gcc_jit_rvalue *emit_slot(Emitter *emitter, const Instruction *slot);

// ---- memory.c

void store_anywhere(Emitter *emitter, gcc_jit_rvalue *address, IrType type, gcc_jit_rvalue *value);
bool load_is_expression(const Emitter *emitter, const Instruction *load);
gcc_jit_rvalue *emit_memory_access(Emitter *emitter, const Instruction *access);

// ---- intrinsics.c

void check_intrinsics(const Plan *plan); // fails at one that cannot be emitted
gcc_jit_rvalue *emit_intrinsic(Emitter *emitter, const Instruction *instruction);

// ---- variadic.c

void save_variadic_registers(Emitter *emitter);
void emit_va_start(Emitter *emitter, gcc_jit_rvalue *list);

// ---- call.c

gcc_jit_rvalue *aggregate_value(Emitter *emitter, Passing passing, gcc_jit_rvalue *address);
gcc_jit_rvalue *emit_call(Emitter *emitter, const Instruction *call);

// ---- overflow.c

const Instruction **find_overflow_tests(Arena *arena, const Emitter *emitter); // by the id of the wide operation
void emit_checked_operation(Emitter *emitter,
                            const Instruction *test); // gives values to the test and the narrow result

// ---- selections.c

// An optimization barrier: which of GCC's passes cannot see where a value comes from.
typedef enum Barrier { BARRIER_NONE, BARRIER_EARLY, BARRIER_FULL } Barrier;

const Block *join_of_selection(const Instruction *branch); // NULL if the branch does more than select
Barrier *choose_barriers(Arena *arena, const Emitter *emitter, const Loops *loops); // by value id
gcc_jit_rvalue *behind_barrier(Emitter *emitter, gcc_jit_rvalue *value, IrType type, Barrier barrier);

// ---- hints.c

// What GCC is told of a branch.
typedef struct Hint {
    int edge; // -1 if nothing
    double probability;
} Hint;

// By loop: what the measured probabilities of its exits are multiplied by.
const double *exit_scales(Arena *arena, const Function *function, const Loops *loops);
Hint hint_for(const BackOptions *options, const Loops *loops, const Dominators *dominators, const double *scales,
              const Instruction *branch);
void seem_to_return(Emitter *emitter);
void emit_no_unroll(Emitter *emitter);

// ---- function.c

void emit_function(Emitter *emitter, const Function *function);

#endif
