// Bounds a function from its machine code: one of the C library, as the loader resolves it on this machine, or one of
// libgcc, as the executable holds it. Most of libm and libgcc has no loops, so the bound is the longest path. A loop,
// or a jump that cannot be followed, leaves a function without one.
#include "hunch/wcet.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <math.h>
#include <string.h>

enum { MOST_INSTRUCTIONS = 20000, LONGEST_INSTRUCTION = 15 };

typedef struct Walker {
    Arena arena;
    const Machine *machine;
    void *library;       // in this process, or else
    const ElfFile *file; // the executable
    Map costs;           // by address, from there to the return; infinite while that is being found
} Walker;

static bool ends_the_program(const Walker *walker, uint64_t address) {
    static const char *const NAMES[] = {"__stack_chk_fail", "abort", "__assert_fail"};
    for (size_t i = 0; i < COUNT_OF(NAMES) && walker->library; i++)
        if (address == (uintptr_t)dlsym(walker->library, NAMES[i]))
            return true;
    return false;
}

static bool decode_at(const Walker *walker, uint64_t address, Operation *operation) {
    if (walker->library)
        return address && decode_operation(walker->machine, (const uint8_t *)(uintptr_t)address, LONGEST_INSTRUCTION,
                                           address, operation);
    size_t size = LONGEST_INSTRUCTION;
    while (size && !code_at(walker->file, address, address + size))
        size--;
    // Only the loader fills the executable's slots.
    return size &&
           decode_operation(walker->machine, code_at(walker->file, address, address + size), size, address,
                            operation) &&
           !operation->slot;
}

// Minus infinity stands for a way that never returns.
static double longest_path(Walker *walker, uint64_t address) {
    Dl_info place;
    Operation operation;
    const double *known = map_find(&walker->costs, &address, sizeof address);
    if (known)
        return *known;
    if (walker->costs.count > MOST_INSTRUCTIONS || !decode_at(walker, address, &operation))
        return INFINITY;
    double *cost = *map_place(&walker->arena, &walker->costs, &address, sizeof address) = NEW(&walker->arena, double);
    *cost = INFINITY;
    uint64_t target = operation.target;
    if (operation.slot)
        memcpy(&target, (const void *)(uintptr_t)operation.slot, sizeof target);
    if (operation.flow == FLOW_UNKNOWN || (operation.slot && !dladdr((const void *)(uintptr_t)target, &place)))
        return INFINITY;
    if (operation.flow == FLOW_RETURN || operation.flow == FLOW_TRAP)
        return *cost = operation.flow == FLOW_RETURN ? (double)operation.cycles : -HUGE_VAL;
    double there = operation.flow == FLOW_NEXT        ? 0
                   : ends_the_program(walker, target) ? -INFINITY
                                                      : longest_path(walker, target);
    if (operation.flow == FLOW_JUMP || there == INFINITY || (operation.flow == FLOW_CALL && there < 0))
        return *cost = operation.cycles + there;
    double next = longest_path(walker, address + operation.size);
    return *cost =
               operation.cycles +
               (operation.flow == FLOW_BRANCH ? fmax(next, there + walker->machine->redirect_cycles) : there + next);
}

static const External *bound_function(Arena *arena, Walker walker, const char *name, uint64_t address,
                                      double approach) {
    External external = {arena_format(arena, "%s", name), longest_path(&walker, address) + approach,
                         .is_analysed = true};
    arena_free(&walker.arena);
    return isfinite(external.cycles) ? arena_copy(arena, &external, sizeof external) : NULL;
}

const External *bound_library_function(Arena *arena, const Machine *machine, const char *name) {
    // A copy of its own has every slot bound, whatever hunch has called so far.
    static void *library;
    library = library ? library : dlmopen(LM_ID_NEWLM, LIBM_SO, RTLD_NOW);
    if (!library)
        return NULL;
    Operation stub;
    decode_operation(machine, (const uint8_t *)"\xff\x25\0\0\0\0", 6, 0, &stub); // the jump in the executable's PLT
    return bound_function(arena, (Walker){.machine = machine, .library = library}, name,
                          (uintptr_t)dlsym(library, name), stub.cycles);
}

// libgcc's arithmetic is named for its machine modes, and perhaps its number of operands: __divti3, __floattidf.
static bool is_arithmetic_helper(const char *name) {
    size_t length = strlen(name);
    if (!starts_with(name, "__") || length < 5)
        return false;
    length -= name[length - 1] >= '2' && name[length - 1] <= '4';
    return is_among((char[]){name[length - 2], name[length - 1], '\0'}, "si di ti hf sf df xf tf sc dc xc tc");
}

const External *bound_arithmetic_helper(Arena *arena, const Machine *machine, const ElfFile *file, const char *name,
                                        uint64_t address) {
    return is_arithmetic_helper(name)
               ? bound_function(arena, (Walker){.machine = machine, .file = file}, name, address, 0)
               : NULL;
}
