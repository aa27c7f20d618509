// The inside of the lowering from syntax tree to IR. Variables become slots; a later pass puts them into SSA form.
#ifndef HUNCH_FRONT_LOWER_H
#define HUNCH_FRONT_LOWER_H

#include "front/syntax.h"

// The place of a block or a full expression in the order in which those open and close.
typedef struct Scope {
    struct Scope *outer;
    uint32_t start;
    bool is_block;
    VECTOR(Instruction *) slots;
} Scope;

typedef VECTOR(Instruction *) InstructionList;

typedef struct Lowering {
    Unit *unit;
    const FunctionBody *body;
    Function *function;
    Builder at;
    Instruction *result_place; // where a struct that is returned in memory goes
    Instruction *ms_words;     // with `ms_abi`, the address of the arguments; otherwise NULL
    Instruction *returned;     // holds the result while cleanups run
    Block *dispatch;           // where computed gotos go, with their target in `goto_target`
    Instruction *goto_target;
    Instruction *unwind_record;      // NULL unless unwinding must run cleanups
    bool wraps, has_strict_aliasing; // for this function
    uint32_t sanitizers;             // likewise
    Scope *scope;                    // the innermost
    uint32_t scope_count;
    uint32_t last_target; // scope_count at the last label or setjmp, to which control may come back
    bool calls_setjmp, has_dead_slots;
    InstructionList result_calls;   // those that return in memory
    InstructionList assigned_calls; // copies of a call's result into a variable
    InstructionList result_copies;  // into `result_place`; NULL for a result that was built there
    Map block_spans;                // what the source says in each block
} Lowering;

// An object, and what is known about reaching it.
typedef struct Place {
    Instruction *address;
    const Type *type;
    const Member *bit_field;
    uint32_t alias;
    bool is_unaligned;
    const char *global_register; // in place of an address
    struct {
        Instruction *pointer, *index;
        const Type *target, *array; // what those two lead into, or NULL
    } origin;                       // for the sanitizer
} Place;

static inline bool may_overflow(Opcode opcode) {
    return opcode == OP_ADD || opcode == OP_SUBTRACT || opcode == OP_MULTIPLY || opcode == OP_NEGATE;
}

// ---- sanitize.c. Each does nothing unless its sanitizer is on.

void sanitize_operation(Lowering *lowering, const Expression *operation, Instruction *left, Instruction *right);
void sanitize_index(Lowering *lowering, Place place);
void sanitize_access(Lowering *lowering, Place place, bool stores);
void sanitize_unreachable(Lowering *lowering);

// ---- lifetimes.c

void start_lifetime(Lowering *lowering, const Statement *declaration);
void resume_lifetimes(Lowering *lowering, const Label *label);
void end_lifetime(Lowering *lowering, Entity *variable);
bool finish_lifetimes(Lowering *lowering); // in the tidy function; says whether it poisons any variable

// ---- storage.c

void open_block(Lowering *lowering);
void open_full_expression(Lowering *lowering); // whose temporaries end with it
void close_scope(Lowering *lowering);
Scope *enclosing_block(const Lowering *lowering);
Instruction *new_temporary(Lowering *lowering, const Type *type);
void give_storage(Lowering *lowering, Entity *entity, Instruction *address);
Instruction *variable_address(Lowering *lowering, Entity *entity);
void lower_declaration(Lowering *lowering, const Statement *declaration);
void free_array(Lowering *lowering, const Cleanup *cleanup);

// ---- place.c. The value of a struct or union is its address.

Place whole_place(Lowering *lowering, Instruction *address, const Type *type);
Place lower_place(Lowering *lowering, Expression *object);
Instruction *load_place(Lowering *lowering, Place place);
Instruction *store_place(Lowering *lowering, Place place, Instruction *value); // returns what the place then holds
Instruction *extend_low_bits(Lowering *lowering, Instruction *value, unsigned width);

// ---- initializer.c. Large structs are built where they are wanted, since a temporary may not fit the stack.

// These two fill memory that nothing can see yet.
void lower_initializer(Lowering *lowering, Instruction *address, const Type *type, const Initializer *initializer);
void lower_into(Lowering *lowering, Instruction *address, Expression *record);
Instruction *lower_assignment(Lowering *lowering, Expression *assignment);
void lower_result(Lowering *lowering, Expression *record); // into `result_place`

// ---- elision.c

enum { LARGEST_SMALL_RECORD = 64 };    // a copy of one is cheap, and the optimizer may keep its members in registers
void elide_copies(Lowering *lowering); // in the tidy function

// ---- sizes.c. Each gives back the pointer, perhaps with a mark for __builtin_object_size.

Instruction *lower_address(Lowering *lowering, Expression *object);
Instruction *with_size_mark(Lowering *lowering, const char *mark, Instruction *pointer, Instruction *size);
Instruction *mark_allocation(Lowering *lowering, const Expression *call, Instruction *const *arguments,
                             Instruction *result);
void mark_accesses(Lowering *lowering); // of the function's parameters, once those are stored

// ---- expression.c

static inline Instruction *integer(Lowering *lowering, IrType type, Int128 value) {
    return ir_integer(lowering->function, type, value);
}
static inline Instruction *operate(Lowering *lowering, Opcode opcode, Instruction *left, Instruction *right) {
    return ir_emit(&lowering->at, opcode, OPCODES[opcode].flags & OPCODE_COMPARES ? IR_BOOL : left->type, left, right);
}
static inline void locate(Lowering *lowering, Position position) {
    lowering->at.location = module_location(lowering->unit, position);
}
Instruction *lower_value(Lowering *lowering, Expression *expression); // NULL for void
void lower_condition(Lowering *lowering, Expression *condition, Block *if_true, Block *if_false);
Instruction *to_type(Lowering *lowering, const Type *type, Instruction *value);

// ---- call.c

Signature lower_signature(Lowering *lowering, const Type *result, const Type *const *parameters, size_t count,
                          size_t named_count);
Instruction *lower_call(Lowering *lowering, Expression *call, Instruction *place); // of a struct result, or NULL
Instruction *lower_va_arg(Lowering *lowering, Expression *reading);

// ---- ms_abi.c

// `place` is that of a struct result, or NULL.
Instruction *lower_ms_call(Lowering *lowering, const Expression *call, Instruction *callee, Instruction *const *values,
                           Instruction *place);
Signature ms_body_signature(Lowering *lowering, const Type *result);
Instruction *load_ms_parameter(Lowering *lowering, size_t number, const Type *type);
void start_ms_list(Lowering *lowering);
Instruction *ms_result(Lowering *lowering, Instruction *value); // what to return; either may be NULL

// ---- atomic.c

Instruction *load_atomically(Lowering *lowering, Place place);
void store_atomically(Lowering *lowering, Place place, Instruction *value);
Instruction *modify_atomically(Lowering *lowering, Place place, Expression *modification);

// ---- cleanup.c

void run_cleanups(Lowering *lowering, Cleanup *from, const Cleanup *to); // those whose scopes the way leaves
Cleanup *next_call(Cleanup *cleanup); // the first from here outwards that calls a function, or NULL
void return_through_cleanups(Lowering *lowering, Cleanup *cleanup, Instruction *value);

// ---- unwinding.c

void start_unwind_record(Lowering *lowering);
void list_for_unwinding(Lowering *lowering, Cleanup *cleanup);   // once its variable is initialized
void strike_for_unwinding(Lowering *lowering, Cleanup *cleanup); // before it is called

// ---- asm.c

void lower_extended_asm(Lowering *lowering, const AsmStatement *source, Position position);
Instruction *access_global_register(Lowering *lowering, Place place, Instruction *value); // NULL reads it
void read_register(Lowering *lowering, Entity *variable); // a register variable starts with what is there

// ---- words.c

void note_span(Lowering *lowering, Span span); // belongs to the present block
void describe_test(Lowering *lowering, Instruction *branch, const Expression *test);
void describe_what_follows(Lowering *lowering); // each edge of the tidy function

// ---- statement.c

void lower_statement(Lowering *lowering, Statement *statement);
void lower_statements(Lowering *lowering, Statement *first);
void emit_return(Lowering *lowering, Instruction *value);
void emit_switch(Lowering *lowering, Instruction *value, const Case *cases, size_t count, Block *otherwise);
void continue_in(Lowering *lowering, Block *block); // falls through into it
void end_path(Lowering *lowering);                  // what follows the block's ending goes in an unreachable block

#endif
