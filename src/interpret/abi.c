// The System V calling convention, for calls that are native, variadic, or unlike their callee's definition.
#include "machine.h"

#include <string.h>

enum { WORD = 8, STACK_ALIGNMENT = 64 };
_Static_assert(SAVE_AREA_SIZE == offsetof(Registers, stack), "the registers lie as va_arg expects");

// Where the words of the next argument lie: in registers or, with one place, whole on the stack.
typedef struct Places {
    unsigned char *start[2];
    size_t size[2];
} Places;

static Places next_places(Registers *registers, Passing given) {
    Passing passing = given.size ? given : classify_ir_type(given.type);
    PassingClass first = passing.classes[0], second = first == CLASS_VECTOR ? CLASS_NONE : passing.classes[1];
    uint32_t general = (uint32_t)((first == CLASS_INTEGER) + (second == CLASS_INTEGER));
    uint32_t vector = (uint32_t)((first == CLASS_SSE || first == CLASS_VECTOR) + (second == CLASS_SSE));
    size_t size = given.size ? given.size : MAXIMUM(passing.size, WORD); // narrow scalars travel extended
    if (first == CLASS_MEMORY || first == CLASS_X87 || registers->general_used + general > GENERAL_REGISTERS ||
        registers->vector_used + vector > FLOAT_REGISTERS) {
        uint64_t offset = round_up(registers->stack_used, MAXIMUM(passing.alignment, WORD));
        registers->stack_used = offset + round_up(size, WORD);
        return (Places){{registers->stack + offset}, {size}};
    }
    Places places = {0};
    for (size_t word = 0; word < general + vector && word * WORD < size; word++) {
        places.start[word] = passing.classes[word] == CLASS_INTEGER
                                 ? (unsigned char *)&registers->general[registers->general_used++]
                                 : (unsigned char *)&registers->vector[registers->vector_used++];
        places.size[word] = first == CLASS_VECTOR ? size : MINIMUM(size - word * WORD, WORD);
    }
    return places;
}

// The stack part is a local object, which the caller pops.
Registers pass_in_registers(Interpreter *machine, Call call) {
    const Signature *signature = call.signature;
    Registers registers = {0};
    for (uint32_t i = 0; i < signature->count; i++)
        registers.stack_size += signature->parameters[i].size + signature->parameters[i].alignment + 2 * sizeof(Int128);
    Object *stack = push_object(machine, OBJECT_LOCAL, registers.stack_size, STACK_ALIGNMENT);
    stack->is_all_defined = true;
    registers.stack = stack->bytes;
    for (uint32_t i = 0; i < signature->count; i++) {
        Passing passing = signature->parameters[i];
        Value argument = defined(machine, call.arguments[i], "as an argument");
        if (passing.size)
            check_access(machine, argument, passing.size, false);
        const unsigned char *bytes = passing.size ? as_pointer(argument) : (unsigned char *)&argument.bits;
        Places places = next_places(&registers, passing);
        for (size_t word = 0; word < 2 && places.size[word]; word++)
            memcpy(places.start[word], bytes + word * WORD, places.size[word]);
    }
    stack->size = registers.stack_size = registers.stack_used; // so that va_arg cannot read further
    registers.general_used = registers.vector_used = 0;
    registers.stack_used = 0;
    return registers;
}

Value run_from_registers(Interpreter *machine, const Function *function, Registers registers) {
    const Signature *signature = &function->signature;
    size_t objects = machine->memory.object_count;
    Value *arguments = reserve_values(machine, signature->count);
    for (uint32_t i = 0; i < signature->count; i++) {
        Passing passing = signature->parameters[i];
        Places places = next_places(&registers, passing);
        if (registers.stack_used > registers.stack_size)
            stop_program(machine, "'%s' is called with too few arguments", function->symbol->source_name);
        arguments[i] = (Value){0};
        unsigned char *bytes = (unsigned char *)&arguments[i].bits;
        if (passing.size) {
            Object *copy = push_object(machine, OBJECT_LOCAL, passing.size, passing.alignment);
            copy->is_all_defined = true;
            arguments[i] = pointer_to_object(copy);
            bytes = copy->bytes;
        }
        for (size_t word = 0; word < 2 && places.size[word]; word++)
            memcpy(bytes + word * WORD, places.start[word], places.size[word]);
        arguments[i].bits = ir_wrap(passing.type, arguments[i].bits);
    }
    Value result = run_function(machine, function, arguments, &registers);
    machine->free_values = arguments;
    pop_objects(machine, objects);
    return result;
}

void start_va_list(Interpreter *machine, Value list) {
    const Registers *registers = machine->frame->variadic;
    Object *saved = push_object(machine, OBJECT_LOCAL, SAVE_AREA_SIZE, sizeof(Int128));
    saved->is_all_defined = true;
    memcpy(saved->bytes, registers, SAVE_AREA_SIZE);
    struct {
        uint32_t general_offset, vector_offset;
        void *overflow_area, *save_area;
    } contents = {WORD * registers->general_used, WORD * (GENERAL_REGISTERS + 2 * registers->vector_used),
                  registers->stack + registers->stack_used, saved->bytes};
    copy_memory(machine, list, from_pointer(&contents), sizeof contents);
}
