// The C library's functions that must not simply run natively: they allocate, copy undefined bytes or unwind calls.
#include "machine.h"

#include <stdlib.h>
#include <string.h>

static Value argument(Interpreter *machine, Call call, uint32_t index) {
    if (index >= call.signature->count)
        stop_program(machine, "a library function is called with too few arguments");
    return call.arguments[index];
}

static uint64_t size_argument(Interpreter *machine, Call call, uint32_t index) {
    return (uint64_t)argument(machine, call, index).bits;
}

static uint64_t product(uint64_t count, uint64_t size) {
    return size && count > UINT64_MAX / size ? UINT64_MAX : count * size;
}

// Stops unless the string is defined, and ends within its object.
static uint64_t string_length(Interpreter *machine, Value string) {
    uint64_t length = 0;
    while (defined(machine, load_bytes(machine, advanced(string, length), 1), "in a string").bits)
        length++;
    return length;
}

static Value replace_malloc(Interpreter *machine, Call call) {
    return heap_allocate(machine, size_argument(machine, call, 0), 0, false);
}

static Value replace_calloc(Interpreter *machine, Call call) {
    return heap_allocate(machine, product(size_argument(machine, call, 0), size_argument(machine, call, 1)), 0, true);
}

static Value replace_aligned_alloc(Interpreter *machine, Call call) {
    return heap_allocate(machine, size_argument(machine, call, 1), size_argument(machine, call, 0), false);
}

static Value replace_free(Interpreter *machine, Call call) {
    Object *block = heap_block_to_free(machine, argument(machine, call, 0));
    if (!block)
        return call_native(machine, call);
    heap_free(machine, block);
    return (Value){0};
}

// Also reallocarray. A block always moves, so that a pointer to the old one is caught.
static Value replace_realloc(Interpreter *machine, Call call) {
    Value old = argument(machine, call, 0);
    Object *block = heap_block_to_free(machine, old);
    if (old.bits && !block)
        return call_native(machine, call);
    uint64_t size =
        product(size_argument(machine, call, 1), call.signature->count > 2 ? size_argument(machine, call, 2) : 1);
    Value moved = block && !size ? (Value){0} : heap_allocate(machine, size, 0, false);
    if (block && moved.bits)
        copy_memory(machine, moved, old, MINIMUM(size, block->size));
    if (block && (moved.bits || !size))
        heap_free(machine, block);
    return moved;
}

static Value replace_strdup(Interpreter *machine, Call call) {
    uint64_t size = string_length(machine, argument(machine, call, 0)) + 1;
    Value copy = heap_allocate(machine, size, 0, false);
    if (copy.bits)
        copy_memory(machine, copy, call.arguments[0], size);
    return copy;
}

// getline may reallocate its buffer where we cannot see it.
static Value replace_getline(Interpreter *machine, Call call) {
    Object *block = heap_block_to_free(machine, load_value(machine, IR_PTR, argument(machine, call, 0)));
    if (block)
        heap_disown(machine, block);
    return call_checked(machine, NULL, call);
}

static Value replace_memmove(Interpreter *machine, Call call) {
    copy_memory(machine, argument(machine, call, 0), argument(machine, call, 1), size_argument(machine, call, 2));
    return call.arguments[0];
}

static Value replace_memset(Interpreter *machine, Call call) {
    fill_memory(machine, argument(machine, call, 0), (int)argument(machine, call, 1).bits,
                size_argument(machine, call, 2));
    return call.arguments[0];
}

static Value replace_memcmp(Interpreter *machine, Call call) {
    uint64_t size = size_argument(machine, call, 2);
    for (uint32_t i = 0; size && i < 2; i++)
        check_access(machine, call.arguments[i], size, false);
    return call_native(machine, call);
}

static Value replace_strcpy(Interpreter *machine, Call call) {
    Value from = argument(machine, call, 1);
    copy_memory(machine, call.arguments[0], from, string_length(machine, from) + 1);
    return call.arguments[0];
}

static Value replace_strcat(Interpreter *machine, Call call) {
    Value from = argument(machine, call, 1),
          end = advanced(call.arguments[0], string_length(machine, call.arguments[0]));
    copy_memory(machine, end, from, string_length(machine, from) + 1);
    return call.arguments[0];
}

// What the interpreter keeps in a jmp_buf.
typedef struct JumpTarget {
    uint64_t frame_serial;
    const Instruction *call;
    bool restores_signals;
    sigset_t signals;
} JumpTarget;
_Static_assert(sizeof(JumpTarget) <= sizeof(jmp_buf), "it must fit the program's buffer");

// Without its signals, it fits the five words of __builtin_setjmp too.
static size_t stored_size(const JumpTarget *target) {
    return target->restores_signals ? sizeof *target : offsetof(JumpTarget, signals);
}

static Value replace_setjmp(Interpreter *machine, Call call) {
    JumpTarget target = {machine->frame->serial, call.instruction,
                         .restores_signals = call.signature->count > 1 && call.arguments[1].bits};
    if (target.restores_signals)
        pthread_sigmask(SIG_SETMASK, NULL, &target.signals);
    copy_memory(machine, argument(machine, call, 0), from_pointer(&target), stored_size(&target));
    machine->frame->needs_landing = true;
    return (Value){0};
}

static Value replace_longjmp(Interpreter *machine, Call call) {
    JumpTarget target = {0};
    for (int round = 0; round < 2; round++) // the first tells the size
        copy_memory(machine, from_pointer(&target), argument(machine, call, 0), stored_size(&target));
    Int128 result = call.signature->count > 1 ? call.arguments[1].bits : 1;
    size_t objects = machine->memory.object_count;
    Frame *frame = machine->frame;
    for (; frame && frame->serial != target.frame_serial; frame = frame->caller)
        objects = frame->first_object;
    if (!frame || !frame->landing)
        stop_program(machine, "longjmp to a function that has returned, or without a setjmp");
    pop_objects(machine, objects);
    machine->frame = frame;
    machine->free_values = frame->values + frame->function->value_count;
    frame->values[target.call->id] = (Value){.bits = result ? result : 1};
    frame->next = target.call->next;
    if (target.restores_signals)
        pthread_sigmask(SIG_SETMASK, &target.signals, NULL);
    longjmp(*frame->landing, 1);
}

// It is linked into each program, and so is in no shared library.
static Value replace_atexit(Interpreter *machine, Call call) {
    return (Value){.bits = atexit((void (*)(void))(uintptr_t)argument(machine, call, 0).bits)};
}

static Value ignore(Interpreter *machine, Call call) { return (void)machine, (void)call, (Value){0}; }

static Value replace_trap(Interpreter *machine, Call call) {
    (void)call, stop_program(machine, "the program reached a trap");
}

static Value refuse_stacks(Interpreter *machine, Call call) {
    (void)call, stop_program(machine, "the interpreter does not support threads, vfork or ucontext");
}

Replacement *find_replacement(const char *name) {
    static const struct {
        const char *name;
        Replacement *replacement;
    } REPLACEMENTS[] = {
        {"malloc", replace_malloc},      {"calloc", replace_calloc},         {"aligned_alloc", replace_aligned_alloc},
        {"free", replace_free},          {"realloc", replace_realloc},       {"reallocarray", replace_realloc},
        {"strdup", replace_strdup},      {"getline", replace_getline},       {"getdelim", replace_getline},
        {"__getdelim", replace_getline}, {"memcpy", replace_memmove},        {"memmove", replace_memmove},
        {"memset", replace_memset},      {"memcmp", replace_memcmp},         {"strcpy", replace_strcpy},
        {"strcat", replace_strcat},      {"setjmp", replace_setjmp},         {"_setjmp", replace_setjmp},
        {"__sigsetjmp", replace_setjmp}, {"longjmp", replace_longjmp},       {"_longjmp", replace_longjmp},
        {"siglongjmp", replace_longjmp}, {"__longjmp_chk", replace_longjmp}, {"atexit", replace_atexit},
        {"__builtin_prefetch", ignore},  {"__builtin_trap", replace_trap},   {"pthread_create", refuse_stacks},
        {"thrd_create", refuse_stacks},  {"vfork", refuse_stacks},           {"getcontext", refuse_stacks},
        {"swapcontext", refuse_stacks},  {BUILTIN_SETJMP, replace_setjmp},   {BUILTIN_LONGJMP, replace_longjmp}};
    for (size_t i = 0; i < COUNT_OF(REPLACEMENTS); i++)
        if (!strcmp(REPLACEMENTS[i].name, name))
            return REPLACEMENTS[i].replacement;
    return NULL;
}

// Checks the strings that a function like printf will print, up to any argument that is chosen by its number.
static void check_format(Interpreter *machine, const char *name, Call call) {
    static const char *const NAMES[] = {"printf", "fprintf", "dprintf", "sprintf", "snprintf", "asprintf"};
    uint32_t next = call.signature->named_count;
    bool prints = false;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        prints |= !strcmp(name, NAMES[i]);
    if (!prints || !next || !call.signature->is_variadic)
        return;
    string_length(machine, call.arguments[next - 1]);
    for (const char *format = as_pointer(call.arguments[next - 1]); (format = strchr(format, '%')); format++) {
        size_t length = strspn(++format, "-+ #'0123456789.*$hlLqjzt");
        if (!format[length] || memchr(format, '$', length))
            return;
        bool may_lack_end = memchr(format, '.', length) || memchr(format, 'l', length);
        for (; length; length--)
            next += *format++ == '*';
        Value value = *format == '%' || *format == 'm' ? (Value){0} : argument(machine, call, next++);
        if (*format == 's' && !may_lack_end && defined(machine, value, "as an argument").bits)
            string_length(machine, value);
    }
}

static bool is_pointer_argument(Call call, uint32_t index) {
    return call.signature->parameters[index].type == IR_PTR && !call.signature->parameters[index].size;
}

// What a known function only reads stays as it is. Any other object that native code is given counts as written.
Value call_checked(Interpreter *machine, const Callee *callee, Call call) {
    const char *shape = callee && callee->known ? callee->known->shape + 1 : "";
    if (callee)
        check_format(machine, callee->name, call);
    for (uint32_t i = 0; i < call.signature->count; i++) {
        if (!is_pointer_argument(call, i))
            continue;
        Value pointer = defined(machine, call.arguments[i], "as an argument");
        int letter = i < strlen(shape) ? shape[i] : '\0';
        if (letter == 'S' && !strchr(shape, 'z'))
            string_length(machine, pointer);
        else if (letter != 'S' && letter != 'P')
            expose_to_native_code(machine, pointer);
    }
    Value result = call_native(machine, call);
    for (uint32_t i = 0; i < call.signature->count; i++)
        if (is_pointer_argument(call, i))
            check_end_mark(machine, call.arguments[i]);
    return result;
}
