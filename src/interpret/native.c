// Calls between the program and native code, through libffi. abi.c has already placed the arguments, so libffi sees
// one shape of function: every argument register, then the words of the stack.
#include "machine.h"

#include <ffi.h>
#include <string.h>

enum { REGISTER_COUNT = GENERAL_REGISTERS + FLOAT_REGISTERS };

typedef struct Interface {
    ffi_cif description;
    ffi_type pair, *halves[3];
} Interface;

static void prepare_interface(Interface *interface, ffi_type **types, size_t count, Passing given) {
    for (size_t i = 0; i < count; i++)
        types[i] = i >= GENERAL_REGISTERS && i < REGISTER_COUNT ? &ffi_type_double : &ffi_type_uint64;
    Passing result = given.size ? given : classify_ir_type(given.type);
    *interface = (Interface){.pair = {.type = FFI_TYPE_STRUCT, .elements = interface->halves}};
    for (size_t word = 0; word < 2; word++)
        interface->halves[word] = result.classes[word] == CLASS_SSE ? &ffi_type_double : &ffi_type_uint64;
    if (ffi_prep_cif(&interface->description, FFI_DEFAULT_ABI, (unsigned)count,
                     result.classes[0] == CLASS_X87 ? &ffi_type_longdouble : &interface->pair, types) != FFI_OK)
        fail_internal("libffi refuses a call with %zu words of arguments", count);
}

// libffi fills only the low half of a vector register, and aligns the stack to 16 bytes.
static void check_signature(Interpreter *machine, const Signature *signature) {
    for (uint32_t i = 0; i <= signature->count; i++) {
        Passing passing = i < signature->count ? signature->parameters[i] : signature->result;
        if (classify_ir_type(passing.type).classes[0] == CLASS_VECTOR || passing.classes[0] == CLASS_VECTOR ||
            passing.classes[0] == CLASS_COMPLEX_X87 || passing.alignment > 16)
            stop_program(machine,
                         "the interpreter does not support vectors, _Float128, long double _Complex or over-aligned "
                         "structs in native calls");
    }
}

static void *register_place(Registers *registers, size_t index) {
    return index < GENERAL_REGISTERS ? (void *)&registers->general[index]
           : index < REGISTER_COUNT  ? (void *)&registers->vector[index - GENERAL_REGISTERS]
                                     : registers->stack + (index - REGISTER_COUNT) * sizeof(uint64_t);
}

Value call_native(Interpreter *machine, Call call) {
    check_signature(machine, call.signature);
    size_t objects = machine->memory.object_count;
    Registers registers = pass_in_registers(machine, call);
    size_t count = REGISTER_COUNT + registers.stack_size / sizeof(uint64_t);
    // On the program's stack, which a longjmp out of a callback unwinds.
    ffi_type **types = (ffi_type **)push_object(machine, OBJECT_LOCAL, count * sizeof *types, sizeof *types)->bytes;
    void **places = (void **)push_object(machine, OBJECT_LOCAL, count * sizeof *places, sizeof *places)->bytes;
    for (size_t i = 0; i < count; i++)
        places[i] = register_place(&registers, i);
    Interface interface;
    prepare_interface(&interface, types, count, call.signature->result);
    Value result = {0};
    machine->is_in_native_code = true;
    ffi_call(&interface.description, (void (*)(void))(uintptr_t)call.address, &result.bits, places);
    machine->is_in_native_code = false;
    pop_objects(machine, objects);
    return result;
}

static void postpone_signal(Interpreter *machine, const Function *handler, const Registers *registers) {
    uint32_t number = (uint32_t)registers->general[0] % NSIG;
    if (handler->signature.count == 3)
        machine->signal_details[number] = *(const siginfo_t *)registers->general[1];
    machine->signal_handlers[number] = handler;
    machine->has_signals = true;
}

void deliver_signals(Interpreter *machine) {
    machine->has_signals = false;
    for (uint32_t number = 0; number < NSIG; number++) {
        const Function *handler = machine->signal_handlers[number];
        if (!handler)
            continue;
        machine->signal_handlers[number] = NULL;
        run_from_registers(machine, handler,
                           (Registers){.general = {number, (uintptr_t)&machine->signal_details[number]}});
    }
}

static void enter_from_native_code(ffi_cif *description, void *result, void **places, void *data) {
    const Callee *callee = data;
    Interpreter *machine = callee->machine;
    memset(result, 0, description->rtype->size);
    if (machine->has_stopped)
        return;
    if (!pthread_equal(pthread_self(), machine->thread))
        stop_program(machine, "the interpreter does not support threads");
    // The last place is the caller's stack itself, whose length only the callee knows.
    Registers registers = {.stack = places[REGISTER_COUNT], .stack_size = UINT64_MAX};
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        memcpy(register_place(&registers, i), places[i], sizeof(uint64_t));
    if (!machine->is_in_native_code) {
        postpone_signal(machine, callee->function, &registers);
        return;
    }
    machine->is_in_native_code = false;
    check_signature(machine, &callee->function->signature);
    Value value = run_from_registers(machine, callee->function, registers);
    memcpy(result, &value.bits, description->rtype->size);
    machine->is_in_native_code = true;
}

void *make_entry_point(Callee *callee) {
    Arena *arena = &callee->machine->arena;
    Interface *interface = NEW(arena, Interface);
    prepare_interface(interface, NEW_ARRAY(arena, ffi_type *, REGISTER_COUNT + 1), REGISTER_COUNT + 1,
                      callee->function->signature.result);
    void *address;
    ffi_closure *closure = ffi_closure_alloc(sizeof *closure, &address);
    if (!closure ||
        ffi_prep_closure_loc(closure, &interface->description, enter_from_native_code, callee, address) != FFI_OK)
        fail("libffi cannot make an entry point for '%s'", callee->name);
    return address;
}
