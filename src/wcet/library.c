// Bounds a function of the C library from its machine code, as the loader resolves it on this machine. Most of libm
// has no loops, so its bound is the longest path. A loop, or a jump that cannot be followed, leaves it without one.
#include "hunch/wcet.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <math.h>
#include <string.h>

enum { MOST_INSTRUCTIONS = 20000, LONGEST_INSTRUCTION = 15 };

typedef struct Walker {
    Arena arena;
    const Machine *machine;
    void *library;
    Map costs; // by address, from there to the return; infinite while that is being found
} Walker;

static bool ends_the_program(const Walker *walker, uint64_t address) {
    static const char *const NAMES[] = {"__stack_chk_fail", "abort", "__assert_fail"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (address == (uintptr_t)dlsym(walker->library, NAMES[i]))
            return true;
    return false;
}

// Minus infinity stands for a way that never returns.
static double longest_path(Walker *walker, uint64_t address) {
    Dl_info place;
    Operation operation;
    const double *known = map_find(&walker->costs, &address, sizeof address);
    if (known)
        return *known;
    if (walker->costs.count > MOST_INSTRUCTIONS || !address ||
        !decode_operation(walker->machine, (const uint8_t *)(uintptr_t)address, LONGEST_INSTRUCTION, address,
                          &operation))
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

const External *bound_library_function(Arena *arena, const Machine *machine, const char *name) {
    // A copy of its own has every slot bound, whatever hunch has called so far.
    static void *library;
    library = library ? library : dlmopen(LM_ID_NEWLM, LIBM_SO, RTLD_NOW);
    Walker walker = {.machine = machine, .library = library};
    double cycles = library ? longest_path(&walker, (uintptr_t)dlsym(library, name)) : INFINITY;
    arena_free(&walker.arena);
    Operation stub;
    decode_operation(machine, (const uint8_t *)"\xff\x25\0\0\0\0", 6, 0, &stub); // the jump in the executable's PLT
    External external = {arena_format(arena, "%s", name), cycles + stub.cycles, .is_analysed = true};
    return isfinite(cycles) ? arena_copy(arena, &external, sizeof external) : NULL;
}
