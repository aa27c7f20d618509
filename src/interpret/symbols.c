// Gives symbols their addresses, as the linker and the loader would.
#include "machine.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

// These are in the process already, and their .so files are linker scripts or absent.
static bool is_part_of_the_c_library(const char *name) {
    static const char *const NAMES[] = {"c", "m", "dl", "rt", "util", "pthread"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (!strcmp(name, NAMES[i]))
            return true;
    return false;
}

static const char *find_library(Interpreter *machine, const char *name) {
    const Strings *words = &machine->options.linker_words;
    for (size_t i = 0; i < words->count; i++) {
        if (!starts_with(words->items[i], "-L"))
            continue;
        const char *path = arena_format(&machine->arena, "%s/lib%s.so", words->items[i] + 2, name);
        if (file_exists(path))
            return path;
    }
    const char *of_gcc = arena_format(&machine->arena, HUNCH_GCC_INCLUDE "/../lib%s.so", name);
    return file_exists(of_gcc) ? of_gcc : arena_format(&machine->arena, "lib%s.so", name);
}

void load_libraries(Interpreter *machine) {
    for (size_t i = 0; i < machine->options.linker_words.count; i++) {
        const char *word = machine->options.linker_words.items[i];
        if (*word == '-' && (word[1] != 'l' || is_part_of_the_c_library(word + 2)))
            continue;
        const char *path = *word == '-'   ? find_library(machine, word + 2)
                           : *word == '/' ? word
                                          : arena_format(&machine->arena, "./%s", word);
        void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
        if (!library)
            fail("the interpreter needs '%s' to be a shared library: %s", word, dlerror());
        PUSH(&machine->arena, machine->libraries, library);
    }
    void *support = dlopen("libgcc_s.so.1", RTLD_NOW); // every link has it, for complex division and the like
    if (!support)
        fail("the interpreter cannot load GCC's support library: %s", dlerror());
    PUSH(&machine->arena, machine->libraries, support);
}

// The program's libraries come before hunch's own, and a function of hunch itself, such as its `accept`, never counts.
// Not so for data, of which hunch may hold the live copy.
static void *find_native(const Interpreter *machine, const Symbol *symbol) {
    for (size_t i = 0; (symbol->flags & SYMBOL_FUNCTION) && i < machine->libraries.count; i++) {
        void *address = dlsym(machine->libraries.items[i], symbol->name);
        if (address)
            return address;
    }
    return dlsym(symbol->flags & SYMBOL_FUNCTION ? RTLD_NEXT : RTLD_DEFAULT, symbol->name);
}

static bool is_made_by_the_toolchain(const char *name) {
    static const char *const PREFIXES[] = {"__builtin_", "__atomic_", "__sync_", "__cpu_", "__start_", "__stop_"};
    for (size_t i = 0; i < COUNT_OF(PREFIXES); i++)
        if (starts_with(name, PREFIXES[i]))
            return true;
    return false;
}

static void *resolve(Interpreter *machine, const Symbol *symbol) {
    Callee *callee = NEW(&machine->arena, Callee);
    *callee = (Callee){machine, symbol->name, .known = find_library_function(symbol->name)};
    bool is_ours = symbol->function && symbol->linkage != LINKAGE_INLINE_ONLY;
    void *address = is_ours ? NULL : find_native(machine, symbol);
    if (!is_ours && (callee->replacement = find_replacement(symbol->name)) && !address)
        address = callee; // it is in no shared library, and any address of its own will do
    if (!address && (callee->function = symbol->function))
        address = make_entry_point(callee);
    if (!address && symbol->linkage != LINKAGE_WEAK && is_made_by_the_toolchain(symbol->name))
        stop_program(machine, "the interpreter does not support '%s'", symbol->name);
    if (!address && symbol->linkage != LINKAGE_WEAK)
        stop_program(machine, "'%s' is defined neither in the program nor in its libraries", symbol->name);
    *map_place(&machine->arena, &machine->callees, &address, sizeof address) = callee;
    return address;
}

Value address_of_symbol(Interpreter *machine, const Symbol *symbol) {
    if (symbol->flags & SYMBOL_INDIRECT)
        stop_program(machine, "the interpreter does not support the ifunc '%s'", symbol->source_name);
    symbol = symbol->alias_of ? symbol->alias_of : symbol;
    Value *address = &machine->addresses[symbol->id];
    if (!address->bits) {
        int error = errno; // it is the program's
        *address = from_pointer(resolve(machine, symbol));
        errno = error;
    }
    return *address;
}

static bool is_variable(const Symbol *symbol) {
    return (symbol->flags & SYMBOL_DEFINED) && !(symbol->flags & SYMBOL_FUNCTION) && !symbol->alias_of;
}

void load_globals(Interpreter *machine) {
    const Module *module = machine->module;
    uint64_t total = 0;
    for (size_t i = 0; i < module->symbols.count; i++)
        if (is_variable(module->symbols.items[i]))
            total += module->symbols.items[i]->size + module->symbols.items[i]->alignment;
    memory_start(machine, total);
    for (size_t i = 0; i < module->symbols.count; i++) {
        const Symbol *symbol = module->symbols.items[i];
        if (!is_variable(symbol))
            continue;
        Object *object = push_object(machine, OBJECT_GLOBAL, symbol->size, symbol->alignment);
        object->name = symbol->flags & SYMBOL_STRING ? NULL : symbol->source_name;
        object->is_read_only = symbol->flags & SYMBOL_READ_ONLY;
        if (symbol->data_size)
            memcpy(object->bytes, symbol->data, symbol->data_size);
        machine->addresses[i] = pointer_to_object(object);
    }
    for (size_t i = 0; i < module->symbols.count; i++) {
        const Symbol *symbol = module->symbols.items[i];
        for (size_t j = 0; is_variable(symbol) && j < symbol->relocations.count; j++) {
            Relocation relocation = symbol->relocations.items[j];
            Value target = advanced(address_of_symbol(machine, relocation.target), (uint64_t)relocation.addend);
            memcpy(as_pointer(advanced(machine->addresses[i], relocation.offset)), &target.bits, sizeof(void *));
        }
    }
}
