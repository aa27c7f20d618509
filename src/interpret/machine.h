// The interpreter's state. The program's addresses are real ones, so that native code can use its memory.
#ifndef HUNCH_INTERPRET_MACHINE_H
#define HUNCH_INTERPRET_MACHINE_H

#include "interpret/interpret.h"
#include "target/target.h"

#include <pthread.h>
#include <signal.h>

enum { DEEPEST_CALL = 100000, STACK_BYTES = 256 << 20, MOST_VALUES = 1 << 24 };

typedef enum ObjectKind { OBJECT_GLOBAL, OBJECT_LOCAL, OBJECT_HEAP } ObjectKind;

typedef struct Object {
    unsigned char *bytes;
    unsigned char *undefined; // a mask beside each byte; ignored while is_all_defined
    uint64_t size;
    uint64_t serial;  // 0 once its life has ended
    uint64_t version; // changes when pointers in it may have been overwritten in bulk
    const char *name;
    Location location;
    ObjectKind kind;
    bool is_all_defined, is_read_only, has_end_mark;
    bool is_disowned;    // it has passed to native code, and pointers to it are no longer checked
    struct Object *next; // among freed blocks
    uint32_t *classes;   // for each byte, the alias class of the store that wrote it, or 0; NULL if all are 0
} Object;

// The object that a pointer was derived from. Records are reused, so the serial tells whether it is still that one.
typedef struct Origin {
    Object *object;
    uint64_t serial;
} Origin;

typedef struct Value {
    Int128 bits;      // an integer, extended as in a Number; otherwise the bytes of a float, vector or small struct
    Int128 undefined; // a mask beside the bits
    Origin origin;    // of a pointer, if known; of an undefined value, the object that it was read from
} Value;

// Arguments where the System V ABI puts them. The first two members are a va_list's register save area.
typedef struct Registers {
    uint64_t general[GENERAL_REGISTERS];
    Int128 vector[FLOAT_REGISTERS];
    unsigned char *stack;
    uint32_t general_used, vector_used;
    uint64_t stack_used, stack_size;
} Registers;

typedef struct Frame {
    struct Frame *caller;
    const Function *function;
    const Instruction *current, *next;
    Value *values; // by id
    const Value *arguments;
    const Registers *variadic; // with the named arguments taken
    size_t first_object, depth;
    uint64_t serial;
    bool needs_landing; // it has called setjmp
    jmp_buf *landing;
} Frame;

typedef struct Interpreter Interpreter;
typedef struct Call {
    const Instruction *instruction;
    const Signature *signature;
    const Value *arguments;
    void *address; // of the callee
} Call;
typedef Value Replacement(Interpreter *machine, Call call);

// What lies at a function's address.
typedef struct Callee {
    Interpreter *machine;
    const char *name;
    const Function *function; // interpreted, or
    Replacement *replacement; // the interpreter's own version, or else native
    const LibraryFunction *known;
} Callee;

typedef struct Memory {
    unsigned char *start, *top, *end, *masks; // globals, then the stack
    Object *objects;                          // those, by address
    size_t object_count;
    void *heap; // a tsearch tree of blocks, live or lately freed
    Object *oldest_freed, *newest_freed, *spare;
    uint64_t freed_bytes;
    struct StoredPointer *stored_pointers;
} Memory;

struct Interpreter {
    Arena arena;
    const Module *module;
    const Function *main;
    InterpretOptions options;
    Memory memory;
    uint64_t serial;
    Frame *frame;
    Value *values, *free_values;
    Value *addresses; // by symbol id; found when first needed
    Map callees;      // by address
    VECTOR(void *) libraries;
    pthread_t thread;
    uintptr_t stack_start, own_stack_size; // of the interpreter itself
    bool has_stopped;
    volatile sig_atomic_t is_in_native_code;
    // A signal that arrives in the middle of an instruction waits for its end.
    volatile sig_atomic_t has_signals;
    const Function *volatile signal_handlers[NSIG];
    siginfo_t signal_details[NSIG];
    uint64_t opcode_counts[OPCODE_COUNT], *function_counts;
};

static inline void *as_pointer(Value value) { return (void *)(uintptr_t)value.bits; }
static inline Value from_pointer(const void *pointer) { return (Value){.bits = (uintptr_t)pointer}; }
static inline Value pointer_to_object(Object *object) {
    return (Value){(uintptr_t)object->bytes, .origin = {object, object->serial}};
}
static inline Value advanced(Value pointer, uint64_t bytes) {
    pointer.bits = (uint64_t)pointer.bits + bytes;
    return pointer;
}

// ---- Objects and checked accesses (memory.c)

void *reserve_memory(size_t size);
void memory_start(Interpreter *machine, uint64_t global_bytes);
Object *push_object(Interpreter *machine, ObjectKind kind, uint64_t size, uint64_t alignment);
void pop_objects(Interpreter *machine, size_t count);   // leaves that many
Object *object_of(Interpreter *machine, Value pointer); // NULL for memory that native code owns
// Stops unless `size` bytes may be accessed. Returns their object, if they have one.
Object *check_access(Interpreter *machine, Value pointer, uint64_t size, bool writes);
Value load_bytes(Interpreter *machine, Value pointer, size_t size); // at most 16
void store_bytes(Interpreter *machine, Value pointer, Value value, size_t size);
Value load_value(Interpreter *machine, IrType type, Value pointer);
void store_value(Interpreter *machine, IrType type, Value pointer, Value value);
void copy_memory(Interpreter *machine, Value to, Value from, uint64_t size);
void fill_memory(Interpreter *machine, Value to, int byte, uint64_t size);
void expose_to_native_code(Interpreter *machine, Value pointer);
void check_end_mark(Interpreter *machine, Value pointer); // after the native call
Value move_pointer(const Interpreter *machine, Value pointer, uint64_t bytes);
void make_undefined(Object *object);

// ---- The rules that optimization relies on (rules.c)

void check_overflow(Interpreter *machine, Opcode opcode, IrType type, Value left, Value right);
void check_step(Interpreter *machine, const Instruction *element, Value base, Value index, Value result);
void check_alias_class(Interpreter *machine, const Instruction *access, Value pointer); // after a load or store

// ---- The heap (heap.c)

Value heap_allocate(Interpreter *machine, uint64_t size, uint64_t alignment, bool is_zeroed);
Object *heap_find(const Interpreter *machine, uintptr_t address);
Object *heap_block_to_free(Interpreter *machine, Value pointer); // NULL if native code allocated it
void heap_free(Interpreter *machine, Object *block);
void heap_disown(Interpreter *machine, Object *block); // native code may now free it

// ---- Pure instructions (operations.c)

Number as_number(IrType type, Value value);
Value from_number(IrType type, Number number);
Value compute_pure(Interpreter *machine, const Instruction *instruction, Value left, Value right);

// ---- Vectors (vectors.c)

Value lane_of(Value vector, IrType type, uint32_t lane);
Value with_lane(Value vector, IrType type, uint32_t lane, Value value);
Value compute_lanewise(Interpreter *machine, const Instruction *instruction, Value left, Value right);

// ---- Running functions (execute.c)

Value run_function(Interpreter *machine, const Function *function, const Value *arguments, const Registers *variadic);
Value *reserve_values(Interpreter *machine, size_t count);

// ---- The calling convention (abi.c) and native code (native.c)

Registers pass_in_registers(Interpreter *machine, Call call);
Value run_from_registers(Interpreter *machine, const Function *function, Registers registers);
void start_va_list(Interpreter *machine, Value list);
Value call_native(Interpreter *machine, Call call);
void *make_entry_point(Callee *callee); // an address through which native code can call an interpreted function
void deliver_signals(Interpreter *machine);

// ---- Linking (symbols.c)

void load_libraries(Interpreter *machine);
void load_globals(Interpreter *machine);
Value address_of_symbol(Interpreter *machine, const Symbol *symbol);

// ---- The C library's functions that the interpreter must see (library.c)

Replacement *find_replacement(const char *name);
Value call_checked(Interpreter *machine, const Callee *callee, Call call); // natively; the callee may be NULL

// ---- Messages (messages.c)

PRINTF_LIKE(2) _Noreturn void stop_program(Interpreter *machine, const char *format, ...);
_Noreturn void stop_at_undefined(Interpreter *machine, Value value, const char *use);
const char *describe_object(Interpreter *machine, const Object *object);
void trace_instruction(const Frame *frame, const Instruction *instruction, const Value *result);
void print_counts(const Interpreter *machine);

static inline Value defined(Interpreter *machine, Value value, const char *use) {
    if (value.undefined)
        stop_at_undefined(machine, value, use);
    return value;
}

#endif
