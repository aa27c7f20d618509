// Finds the cost of a call that leaves the listing. It goes by the code that the linker and the loader give the call,
// and not by the name that the assembly has for it.
#include "loader.h"

#include <string.h>

enum { LONGEST_STUB = 16 };

typedef struct LinkedCallee {
    Strings names;             // the likeliest first
    const LoadedFile *definer; // NULL if nothing defines it
    CodeAddress code;
    double stub_cycles; // in the procedure linkage table
    bool is_of_c_library;
} LinkedCallee;

static bool is_in_linkage_table(const ElfFile *file, uint64_t address) {
    for (const Elf64_Shdr *section = file->sections; section < file->sections + file->section_count; section++)
        if (is_among(file->section_names + section->sh_name, ".plt* .iplt") &&
            address - section->sh_addr < section->sh_size)
            return true;
    return false;
}

// The slot that a stub of the procedure linkage table jumps through, or 0.
static uint64_t follow_stub(const Listing *listing, uint64_t address, double *cycles) {
    const ElfFile *file = loader_executable(listing->loader);
    Decoder *decoder = decoder_open(listing->machine);
    DecodedInstruction operation = {.flow = FLOW_NEXT};
    // The linker leaves the stub of a missing function empty.
    for (uint64_t end = address + LONGEST_STUB;
         operation.flow == FLOW_NEXT && address < end && is_in_linkage_table(file, address);) {
        size_t size = LONGEST_STUB;
        while (size && !code_at(file, address, address + size))
            size--;
        if (!decode_operation(decoder, code_at(file, address, address + size), size, address, &operation))
            break;
        *cycles += operation.cycles;
        address += operation.size;
    }
    decoder_close(decoder);
    return operation.flow == FLOW_JUMP ? operation.slot : 0;
}

static LinkedCallee find_callee(const Listing *listing, const Point *point) {
    Loader *loader = listing->loader;
    const ElfFile *file = loader_executable(loader);
    const DecodedInstruction *transfer = point->operations;
    const char *written = point->name + (starts_with(point->name, "__real_") ? strlen("__real_") : 0);
    LinkedCallee callee = {0};
    uint64_t slot = transfer->slot ? transfer->slot : follow_stub(listing, transfer->target, &callee.stub_cycles);
    if (slot) {
        SlotBinding binding = loader_binding(loader, &loader->executable, slot);
        callee.definer = binding.is_picked_at_run ? &loader->executable : binding.definer;
        callee.code = binding.target;
        // Linked statically, the C library shows by picking its code for the processor.
        bool is_static = !elf_section(file, ".interp");
        callee.is_of_c_library = binding.is_picked_at_run ? is_static : binding.definer && binding.definer->own_copy;
        written = binding.name ? binding.name : written;
    } else if (code_at(file, transfer->target, transfer->target + 1) && !is_in_linkage_table(file, transfer->target)) {
        callee.code = (CodeAddress){callee.definer = &loader->executable, transfer->target};
        callee.names = loader_names_at(loader, transfer->target);
    }
    for (size_t i = 0; i < callee.names.count; i++) {
        if (!strcmp(callee.names.items[i], written)) {
            callee.names.items[i] = callee.names.items[0];
            callee.names.items[0] = written;
        }
    }
    if (!callee.names.count)
        PUSH(listing->arena, callee.names, written);
    return callee;
}

// libgcc's arithmetic is named for its machine modes, and perhaps its number of operands: __divti3, __floattidf.
bool is_arithmetic_helper(const char *name) {
    size_t length = strlen(name);
    if (!starts_with(name, "__") || length < 5)
        return false;
    length -= name[length - 1] >= '2' && name[length - 1] <= '4';
    return is_among((char[]){name[length - 2], name[length - 1], '\0'}, "si di ti hf sf df xf tf sc dc xc tc");
}

static const External *stated_cost(const Listing *listing, const LinkedCallee *callee) {
    bool is_absent = !callee->definer && !listing->loader->missing;
    for (size_t i = 0; i < callee->names.count; i++) {
        const External *stated = map_get(&listing->machine->externals, callee->names.items[i]);
        if (stated && (!stated->is_of_c_library || callee->is_of_c_library || is_absent))
            return stated;
    }
    return NULL;
}

static const External *cost_of(const Listing *listing, const LinkedCallee *callee) {
    const char *name = callee->names.items[0];
    const External *stated = stated_cost(listing, callee);
    if (stated)
        return stated;
    // GCC adds the stack protector's call by itself.
    const Symbol *declared = ir_find_symbol(listing->module, name);
    bool never_returns = !declared || declared->flags & SYMBOL_NORETURN || callee->is_of_c_library;
    External found = {name, .ends_program = never_returns && ends_the_program(name)};
    if (found.ends_program)
        return arena_copy(listing->arena, &found, sizeof found);
    // The rest of the executable shares the task's memory and its cache, so it is no library.
    if (callee->definer == &listing->loader->executable && !is_arithmetic_helper(name))
        return NULL;
    found.cycles = callee->stub_cycles;
    found.is_analysed = bound_library_code(listing->loader, listing->machine, callee->code,
                                           callee->is_of_c_library ? name : NULL, &found);
    return found.is_analysed ? arena_copy(listing->arena, &found, sizeof found) : NULL;
}

static const char *explain(const Listing *listing, const LinkedCallee *callee) {
    const Loader *loader = listing->loader;
    const char *name = callee->names.items[0], *path = listing->machine->path;
    if (!callee->definer && loader->missing)
        return arena_format(listing->arena,
                            "cannot tell which '%s' this calls, because the loader does not find %s; set "
                            "LD_LIBRARY_PATH, or state the function's cost in a copy of %s and pass --machine=FILE",
                            name, loader->missing, path);
    const char *origin = !callee->definer || callee->is_of_c_library ? ""
                         : callee->definer == &loader->executable
                             ? " as it is linked, from a file without IR"
                             : arena_format(listing->arena, " as %s defines it", path_base_name(callee->definer->path));
    return arena_format(listing->arena,
                        "'%s' has no stated cost%s; compile its source with the program, or add \"%s\": {\"cycles\": "
                        "N} to \"externals\" in a copy of %s and pass --machine=FILE",
                        name, origin, name, path);
}

const ExternalCall *resolve_external_call(Listing *listing, const Point *point) {
    ExternalCall *call = map_get(&listing->external_calls, point->name);
    if (call)
        return call;
    LinkedCallee callee = find_callee(listing, point);
    call = NEW(listing->arena, ExternalCall);
    call->external = cost_of(listing, &callee);
    call->obstacle = call->external ? NULL : explain(listing, &callee);
    map_put(listing->arena, &listing->external_calls, point->name, call);
    return call;
}
