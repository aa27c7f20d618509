// A program's life: loading, constructors, main, and what runs at exit.
#include "machine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_PRIORITY = 65535 };

static Interpreter running; // exit and signals reach it with no argument

typedef struct Ranked {
    uint32_t priority;
    const Function *function;
} Ranked;

static int compare_priorities(const void *left_place, const void *right_place) {
    const Ranked *left = left_place, *right = right_place;
    int difference = (int)left->priority - (int)right->priority;
    return difference ? difference : (int)left->function->symbol->id - (int)right->function->symbol->id;
}

static void run_all(Interpreter *machine, uint32_t flag, Registers registers) {
    VECTOR(Ranked) symbols = {0};
    FOR_EACH_FUNCTION (function, machine->module) {
        const Symbol *symbol = function->symbol;
        uint32_t priority = flag == SYMBOL_DESTRUCTOR ? symbol->destructor_priority : symbol->priority;
        if (symbol->flags & flag)
            PUSH(&machine->arena, symbols, ((Ranked){priority ? priority : DEFAULT_PRIORITY, function}));
    }
    if (symbols.count)
        qsort(symbols.items, symbols.count, sizeof *symbols.items, compare_priorities);
    for (size_t i = 0; i < symbols.count; i++)
        run_from_registers(machine, symbols.items[flag == SYMBOL_DESTRUCTOR ? symbols.count - 1 - i : i].function,
                           registers);
}

static void finish(void) {
    running.is_in_native_code = false;
    if (!running.has_stopped)
        run_all(&running, SYMBOL_DESTRUCTOR, (Registers){0});
    if (running.options.counts)
        print_counts(&running);
}

static void handle_fault(int number) {
    stop_program(&running, "%s in %s", strsignal(number),
                 running.is_in_native_code ? "the native code that is called here"
                                           : "an access through a wild pointer");
}

void interpret_program(const Module *module, const InterpretOptions *options) {
    const Symbol *entry = ir_find_symbol(module, "main");
    entry = entry && entry->alias_of ? entry->alias_of : entry;
    if (!entry || !entry->function)
        fail("the program has no function 'main'");
    if (module->assembly.count)
        fail_at((Location){.file = module->source}, "the interpreter does not support assembly");
    Interpreter *machine = &running;
    *machine = (Interpreter){.module = module, .options = *options, .main = entry->function, .thread = pthread_self()};
    machine->values = machine->free_values = reserve_memory(MOST_VALUES * sizeof(Value));
    machine->addresses = NEW_ARRAY(&machine->arena, Value, module->symbols.count);
    machine->function_counts = NEW_ARRAY(&machine->arena, uint64_t, module->symbols.count);
    machine->stack_start = (uintptr_t)&entry;
    machine->own_stack_size = deep_stack_size();
    load_libraries(machine);
    load_globals(machine);

    char **arguments = NEW_ARRAY(&machine->arena, char *, options->arguments.count + 1);
    for (size_t i = 0; i < options->arguments.count; i++)
        arguments[i] = arena_format(&machine->arena, "%s", options->arguments.items[i]);
    Registers registers = {.general = {options->arguments.count, (uintptr_t)arguments, (uintptr_t)environ}};
    signal(SIGSEGV, handle_fault);
    signal(SIGBUS, handle_fault);
    atexit(finish);
    errno = 0;
    run_all(machine, SYMBOL_CONSTRUCTOR, registers);
    int status = (int)run_from_registers(machine, machine->main, registers).bits;
    machine->is_in_native_code = true;
    exit(status);
}
