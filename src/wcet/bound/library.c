// Bounds a library function from its machine code. Most of libm and libgcc has no loops, so the bound is the longest
// path. A loop for which no fact is shipped, or a jump that cannot be followed, leaves a function without one.
#include "loader.h"

#include <gnu/libc-version.h>
#include <math.h>
#include <string.h>

enum { MOST_INSTRUCTIONS = 20000, LONGEST_INSTRUCTION = 15 };

// What is known of the GNU C library's functions beyond their control flow.
typedef struct LibraryFact {
    const char *functions;
    const char *first_version, *last_version;
    unsigned loop_trips;     // of each loop that is a single block
    bool skips_svid_handler; // it reports errors only if _LIB_VERSION says SVID, which no new program can set
} LibraryFact;

static const LibraryFact FACTS[] = {
    // A huge argument is reduced with six digits of 2/pi.
    {"sin cos sincos tan", "2.34", "2.41", .loop_trips = 6},
    {"atan2", "2.34", "2.41", .skips_svid_handler = true},
    {"atan2f", "2.34", "2.40", .skips_svid_handler = true}};

// From an instruction to the return. Minus infinity cycles stand for a way that never returns.
typedef struct Cost {
    double cycles, stack_bytes;
} Cost;

static const Cost UNBOUNDED = {INFINITY, INFINITY}, NEVER_RETURNS = {-INFINITY, 0};

typedef struct Walker {
    Arena arena;
    Loader *loader;
    const CostModel *machine;
    Decoder *decoder;
    LibraryFact fact;
    const LoadedFile *home; // of the function
    Map costs;              // by CodeAddress; unbounded while that is being found
} Walker;

bool ends_the_program(const char *name) {
    return name && is_among(name, "abort __assert_fail __assert_perror_fail __assert __stack_chk_fail "
                                  "__stack_chk_fail_local __chk_fail");
}

static bool decode_at(const Walker *walker, CodeAddress at, DecodedInstruction *operation) {
    for (size_t size = LONGEST_INSTRUCTION; size && at.image; size--) {
        const uint8_t *bytes = code_at(&at.image->file, at.address, at.address + size);
        if (bytes)
            return decode_operation(walker->decoder, bytes, size, at.address, operation);
    }
    return false;
}

static Cost after(double cycles, double stack_growth, Cost rest) {
    return (Cost){cycles + rest.cycles, fmax(0, stack_growth + rest.stack_bytes)};
}

static Cost worse(Cost a, Cost b) { return (Cost){fmax(a.cycles, b.cycles), fmax(a.stack_bytes, b.stack_bytes)}; }

static Cost walk(Walker *walker, CodeAddress at, bool tests_for_svid);

static Cost walk_target(Walker *walker, const LoadedFile *image, const DecodedInstruction *transfer) {
    if (!transfer->slot)
        return transfer->target ? walk(walker, (CodeAddress){image, transfer->target}, false) : UNBOUNDED;
    SlotBinding binding = loader_binding(walker->loader, image, transfer->slot);
    if (binding.definer && binding.definer->own_copy && ends_the_program(binding.name))
        return NEVER_RETURNS;
    // The program's own code runs through the cache, which a library's bound knows nothing of.
    bool calls_back = binding.target.image == &walker->loader->executable;
    return binding.is_lazy || calls_back ? UNBOUNDED : walk(walker, binding.target, false);
}

// The cycles of one trip, if the branch closes a loop that is a single block; otherwise 0.
static double trip_cycles(const Walker *walker, const LoadedFile *image, const DecodedInstruction *branch) {
    double cycles = branch->cycles + walker->machine->redirect_cycles;
    uint64_t address = branch->target;
    for (DecodedInstruction operation; address < branch->address; address += operation.size) {
        if (!decode_at(walker, (CodeAddress){image, address}, &operation) || operation.flow != FLOW_NEXT ||
            operation.stack_growth != 0)
            return 0;
        cycles += operation.cycles;
    }
    return address == branch->address ? cycles : 0;
}

static Cost walk_branch(Walker *walker, const LoadedFile *image, const DecodedInstruction *branch,
                        bool tests_for_svid) {
    Cost onward = walk(walker, (CodeAddress){image, branch->address + branch->size}, false);
    double trip = walker->fact.loop_trips && image == walker->home ? trip_cycles(walker, image, branch) : 0;
    if (trip > 0)
        return after(walker->fact.loop_trips * trip, 0, onward);
    Cost taken = after(walker->machine->redirect_cycles, 0, walk_target(walker, image, branch));
    // The handler is the side that has no bound.
    if (tests_for_svid && (taken.cycles == INFINITY || onward.cycles == INFINITY))
        return taken.cycles == INFINITY ? onward : taken;
    return worse(taken, onward);
}

static Cost walk_call(Walker *walker, const LoadedFile *image, const DecodedInstruction *call) {
    Cost callee = after(0, RETURN_ADDRESS_BYTES, walk_target(walker, image, call));
    if (isinf(callee.cycles))
        return callee;
    Cost rest = walk(walker, (CodeAddress){image, call->address + call->size}, false);
    return (Cost){callee.cycles + rest.cycles, fmax(callee.stack_bytes, rest.stack_bytes)};
}

static bool reads_library_version(const Walker *walker, const LoadedFile *image, const DecodedInstruction *operation) {
    if (!walker->fact.skips_svid_handler || !operation->slot)
        return false;
    SlotBinding binding = loader_binding(walker->loader, image, operation->slot);
    return binding.definer == image && !strcmp(binding.name, "_LIB_VERSION");
}

static Cost walk_past(Walker *walker, const LoadedFile *image, const DecodedInstruction *operation,
                      bool tests_for_svid) {
    switch (operation->flow) {
    case FLOW_NEXT:
        return walk(walker, (CodeAddress){image, operation->address + operation->size},
                    tests_for_svid || reads_library_version(walker, image, operation));
    case FLOW_BRANCH:
        return walk_branch(walker, image, operation, tests_for_svid);
    case FLOW_JUMP:
        return walk_target(walker, image, operation);
    case FLOW_CALL:
        return walk_call(walker, image, operation);
    case FLOW_RETURN:
        return (Cost){0, 0};
    case FLOW_TRAP:
        return NEVER_RETURNS;
    default:
        return UNBOUNDED;
    }
}

static Cost walk(Walker *walker, CodeAddress at, bool tests_for_svid) {
    uint64_t key[] = {(uintptr_t)at.image, at.address, tests_for_svid};
    const Cost *known = map_find(&walker->costs, key, sizeof key);
    DecodedInstruction operation;
    if (known)
        return *known;
    if (walker->costs.count > MOST_INSTRUCTIONS || !decode_at(walker, at, &operation))
        return UNBOUNDED;
    Cost *cost = arena_copy(&walker->arena, &UNBOUNDED, sizeof UNBOUNDED);
    *map_place(&walker->arena, &walker->costs, key, sizeof key) = cost;
    double growth = operation.switches_stack ? INFINITY : operation.stack_growth;
    return *cost = after(operation.cycles, growth, walk_past(walker, at.image, &operation, tests_for_svid));
}

static LibraryFact fact_for(const char *name) {
    const char *version = gnu_get_libc_version();
    for (const LibraryFact *fact = FACTS; name && fact < FACTS + COUNT_OF(FACTS); fact++)
        if (is_among(name, fact->functions) && strverscmp(fact->first_version, version) <= 0 &&
            strverscmp(version, fact->last_version) <= 0)
            return *fact;
    return (LibraryFact){0};
}

bool bound_library_code(Loader *loader, const CostModel *machine, CodeAddress start, const char *name,
                        External *external) {
    Walker walker = {.loader = loader, .machine = machine, .fact = fact_for(name), .home = start.image};
    walker.decoder = decoder_open(machine);
    Cost cost = walk(&walker, start, false);
    decoder_close(walker.decoder);
    arena_free(&walker.arena);
    external->cycles += cost.cycles;
    external->stack_bytes = cost.stack_bytes + RED_ZONE_BYTES;
    return isfinite(cost.cycles);
}
