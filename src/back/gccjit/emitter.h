// Building one partition's libgccjit context from legal IR. Each file calls only those that are listed before it.
#ifndef HUNCH_BACK_EMITTER_H
#define HUNCH_BACK_EMITTER_H

#include "../plan.h"
#include "target/target.h"

#include <libgccjit.h>

typedef struct Import {
    gcc_jit_function *function;
    const Signature *signature;
} Import;

typedef struct Emitted {
    gcc_jit_function *definition;
    gcc_jit_rvalue *address;
    Import import;
    // A variable that this partition reaches by name only as one scalar is declared as that.
    IrType scalar_type;
    bool is_not_scalar, aliases_anything;
    gcc_jit_lvalue *scalar;
} Emitted;

typedef VECTOR(gcc_jit_lvalue *) Locals;

typedef struct Emitter {
    Arena arena;
    const BackPlan *plan;
    const BackOptions *options;
    int partition;
    const Function *first; // of the partition's functions, whose settings all share
    bool is_optimizing, uses_alias_types, has_builtins, protects_stack;
    gcc_jit_context *jit;
    gcc_jit_type *types[IR_TYPE_COUNT], *anything, *every_type;
    Map made; // types and builtins, by a key that describes them
    Emitted *symbols;
    gcc_jit_location **locations; // by the number of the place

    // The function being emitted. Arrays go by value id.
    const Function *function;
    gcc_jit_function *target;
    gcc_jit_block *block;
    gcc_jit_location *location;
    gcc_jit_rvalue **values;
    const uint32_t *use_counts;
    gcc_jit_lvalue ***outputs; // of an extended_asm, by the operand's number; of a checked operation, the flag
    gcc_jit_lvalue *scratch[IR_TYPE_COUNT];
    unsigned local_count;
    Map spare_locals; // by type
    Locals *held;     // where to note the temporaries of the present instruction
} Emitter;

// ---- options.c

void set_options(Emitter *emitter, const char *counts_path); // NULL without counts

// ---- types.c

// Signed and unsigned share one type. For 32 bits it is the signed one, since GCC takes only that for errno.
static inline IrType stored_type(IrType type) {
    return type == IR_BOOL       ? IR_U8
           : ir_is_integer(type) ? ir_integer_type(ir_type_size(type), ir_type_size(type) == 4)
                                 : type;
}

void make_types(Emitter *emitter);
gcc_jit_type *lanes_type(Emitter *emitter, IrType vector, IrType lane);
gcc_jit_type *storage_type(Emitter *emitter, uint64_t size);
gcc_jit_type *make_storage_type(Emitter *emitter, gcc_jit_type *contents, gcc_jit_field **contents_field);
gcc_jit_type *protected_type(Emitter *emitter, uint64_t size, SlotContents contents); // for the stack protector
gcc_jit_type *unsized_type(Emitter *emitter);
gcc_jit_field *field_of_every_type(Emitter *emitter, IrType type);
gcc_jit_type *passing_type(Emitter *emitter, Passing passing);
bool is_passed_as_storage(Passing passing); // its type then suits any access, so the struct needs no copy
gcc_jit_field *member_tag_field(Emitter *emitter, IrType type, uint32_t tag, gcc_jit_type **wrapper);
gcc_jit_rvalue *cast(Emitter *emitter, gcc_jit_rvalue *value, gcc_jit_type *type);
gcc_jit_rvalue *view_as(Emitter *emitter, gcc_jit_rvalue *value, gcc_jit_type *type);
gcc_jit_rvalue *convert_value(Emitter *emitter, gcc_jit_rvalue *value, IrType from, IrType to);
gcc_jit_rvalue *integer_value(Emitter *emitter, IrType type, int64_t value);
gcc_jit_rvalue *constant_value(Emitter *emitter, IrType type, Number number);
gcc_jit_type *argument_type_for(Emitter *emitter, Passing passing);

// ---- locals.c

gcc_jit_lvalue *new_variable(Emitter *emitter, gcc_jit_type *type, const char *name); // for the whole function
// These two last as long as the present instruction's value. The latter is for what GCC may have to keep in memory.
gcc_jit_lvalue *new_local(Emitter *emitter, gcc_jit_type *type);
gcc_jit_lvalue *new_temporary_object(Emitter *emitter, gcc_jit_type *type);
void release_locals(Emitter *emitter, const Locals *locals);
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
void clear_bytes(Emitter *emitter, gcc_jit_rvalue *address, uint64_t size);

// ---- symbols.c

gcc_jit_location *jit_location(Emitter *emitter, const Function *function, const Instruction *instruction); // or NULL
void declare_definitions(Emitter *emitter);
// NULL unless the symbol is a string that libgccjit can make. Each partition's copy has its own address.
gcc_jit_rvalue *string_literal(Emitter *emitter, const Symbol *symbol);
gcc_jit_function *import_function(Emitter *emitter, const Symbol *symbol, const Signature *signature);
gcc_jit_rvalue *value_for(Emitter *emitter, const Instruction *value);

// ---- memory.c

IrType type_in_memory(const Emitter *emitter, IrType type);
bool load_is_expression(const Emitter *emitter, const Instruction *load);
gcc_jit_rvalue *emit_memory_access(Emitter *emitter, const Instruction *access);

// ---- asm.c

gcc_jit_rvalue *emit_asm(Emitter *emitter, const char *text, IrType type, gcc_jit_rvalue *operand);
void emit_fact(Emitter *emitter, const Instruction *fact);
gcc_jit_rvalue *emit_extended_asm(Emitter *emitter, const Instruction *instruction);

// ---- operations.c

gcc_jit_rvalue *emit_operation(Emitter *emitter, const Instruction *instruction); // a pure one

// ---- call.c

void copy_carried(Emitter *emitter, gcc_jit_rvalue *to, gcc_jit_rvalue *from, Passing passing);
gcc_jit_rvalue *aggregate_value(Emitter *emitter, Passing passing, gcc_jit_rvalue *address);
gcc_jit_rvalue *emit_call(Emitter *emitter, const Instruction *call);

// ---- schedule.c

// By value id. An instruction's position is its id.
typedef struct Schedule {
    bool *is_deferred;  // it becomes a subexpression of its only user
    uint32_t *last_use; // the position after which its locals are free; UINT32_MAX if never
} Schedule;

Schedule schedule_function(Arena *arena, const Emitter *emitter);

// ---- function.c

void emit_function(Emitter *emitter, const Function *function);

#endif
