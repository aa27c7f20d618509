// What the interpreter says: why it stopped and where, the trace, and the counts.
#include "machine.h"

#include <errno.h>
#include <inttypes.h>

enum { MOST_CALLERS_SHOWN = 16, DEEPEST_INDENT = 40 };

static Location place_of(const Frame *frame) {
    const Instruction *instruction = frame->current;
    return instruction && instruction->location.file ? instruction->location : frame->function->symbol->location;
}

static void print_callers(const Frame *frame) {
    for (size_t shown = 0; frame; frame = frame->caller, shown++) {
        if (shown == MOST_CALLERS_SHOWN) {
            diagnose(SEVERITY_NOTE, (Location){0}, "and %zu more calls", frame->depth);
            return;
        }
        for (const Context *context = frame->current->context; context; context = context->parent)
            diagnose(SEVERITY_NOTE, context->location, "in '%s', inlined here", context->callee);
        const char *name = frame->function->symbol->source_name;
        if (frame->caller)
            diagnose(SEVERITY_NOTE, place_of(frame->caller), "in '%s', called here", name);
        else
            diagnose(SEVERITY_NOTE, (Location){.file = place_of(frame).file}, "in '%s'", name);
    }
}

void stop_program(Interpreter *machine, const char *format, ...) {
    machine->has_stopped = true;
    fflush(NULL);
    va_list arguments;
    va_start(arguments, format);
    diagnose_list(SEVERITY_ERROR, machine->frame ? place_of(machine->frame) : (Location){0}, format, arguments);
    va_end(arguments);
    print_callers(machine->frame);
    fail_with_status(EXIT_BAD_INPUT);
}

const char *describe_object(Interpreter *machine, const Object *object) {
    Arena *arena = &machine->arena;
    const char *what = object->name                    ? arena_format(arena, "'%s'", object->name)
                       : object->kind == OBJECT_GLOBAL ? "a literal"
                       : object->kind == OBJECT_LOCAL  ? "a block of the stack"
                       : object->location.file ? arena_format(arena, "the heap block from %s:%u", object->location.file,
                                                              object->location.line)
                                               : "a heap block";
    return arena_format(arena, "%s (%" PRIu64 " byte%s)", what, object->size, object->size == 1 ? "" : "s");
}

void stop_at_undefined(Interpreter *machine, Value value, const char *use) {
    const Object *source = value.origin.object;
    if (source && source->serial == value.origin.serial)
        stop_program(machine, "an undefined value, read from %s, is used %s", describe_object(machine, source), use);
    stop_program(machine, "an undefined value is used %s", use);
}

// An address differs from run to run, so a pointer is shown by its object where it has one.
static void add_value(Text *line, IrType type, Value value) {
    const Object *object = value.origin.object;
    if (value.undefined) {
        text_add(line, "undefined");
    } else if (type == IR_PTR && object) {
        text_format(line, "&%s%+" PRId64,
                    object->name                  ? object->name
                    : object->kind == OBJECT_HEAP ? "heap"
                                                  : "unnamed",
                    (int64_t)((uintptr_t)value.bits - (uintptr_t)object->bytes));
    } else {
        ir_print_operand(&(Instruction){OP_CONSTANT, type, .number = as_number(type, value)}, line);
    }
}

void trace_instruction(const Frame *frame, const Instruction *instruction, const Value *result) {
    int error = errno; // it is the program's
    Text line = {0};
    text_format(&line, "%*s%s:%u: ", (int)MINIMUM(2 * (frame->depth - 1), DEEPEST_INDENT), "",
                frame->function->symbol->name, instruction->location.line);
    ir_print_instruction(instruction, &line);
    if (result) {
        text_add(&line, " -> ");
        add_value(&line, instruction->type, *result);
    }
    text_add(&line, "\n");
    fputs(line.data, stderr);
    text_free(&line);
    errno = error;
}

void print_counts(const Interpreter *machine) {
    uint64_t total = 0;
    for (Opcode opcode = 0; opcode < OPCODE_COUNT; opcode++)
        total += machine->opcode_counts[opcode];
    fflush(stdout);
    fprintf(stderr, "%12" PRIu64 " instructions\n", total);
    for (Opcode opcode = 0; opcode < OPCODE_COUNT; opcode++)
        if (machine->opcode_counts[opcode])
            fprintf(stderr, "%12" PRIu64 " %s\n", machine->opcode_counts[opcode], OPCODES[opcode].name);
    FOR_EACH_FUNCTION (function, machine->module)
        if (machine->function_counts[function->symbol->id])
            fprintf(stderr, "%12" PRIu64 " @%s\n", machine->function_counts[function->symbol->id],
                    function->symbol->name);
}
