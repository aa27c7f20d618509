// libgccjit's locals all live as long as their function, so GCC cannot let them share memory. Here a slot comes to lie
// in a larger one that is never alive at the same time.
#include "legalize.h"
#include "support/parameters.h"

#include <stdlib.h>
#include <string.h>

// GCC keeps no larger struct in registers. So many owners are tried for a slot, which keeps the pass linear.
enum { LARGEST_IN_REGISTERS = 256, MOST_TRIED = 128 };

// A slot that GCC could still take out of memory must not be tied to one that it cannot.
typedef enum SlotGroup { GROUP_NONE, GROUP_MEMORY, GROUP_UNDECIDED } SlotGroup;

typedef struct Tenant {
    Instruction *slot;
    Lifetime lifetime;
    uint32_t kind; // only slots of one kind share
} Tenant;

typedef struct Owner {
    Tenant first;
    VECTOR(Lifetime) busy; // in order
} Owner;

// As in GCC, small variables of unoptimized code each keep their own place, for the debugger's watchpoints.
static SlotGroup group_of(const Instruction *slot, SlotUse use, bool is_optimizing) {
    bool is_small = slot->slot.size < whole_parameter(PARAM_SHARED_SLOT);
    if (!is_optimizing)
        return is_small && slot->slot.name ? GROUP_NONE : GROUP_MEMORY;
    if ((use & SLOT_IN_MEMORY) || slot->slot.size > LARGEST_IN_REGISTERS)
        return GROUP_MEMORY;
    return is_small ? GROUP_NONE : GROUP_UNDECIDED;
}

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

static int largest_first(const void *left, const void *right) {
    const Tenant *a = left, *b = right;
    int order = ORDER(a->kind, b->kind);
    order = order ? order : ORDER(b->slot->slot.size, a->slot->slot.size);
    return order ? order : ORDER(a->lifetime.start, b->lifetime.start);
}

typedef VECTOR(Tenant) Tenants;

// The stack protector orders the frame by what each slot holds.
static Tenants find_tenants(Arena *arena, const Function *function, const BackOptions *options) {
    const SlotUse *uses = find_slot_uses(arena, function);
    const Lifetime *lifetimes = find_lifetimes(arena, function);
    bool is_optimizing = is_optimized(options, function), is_protected = protects_stack(options, function);
    uint64_t undecided = 0;
    FOR_EACH_INSTRUCTION (slot, function->blocks.items[0])
        if (slot->opcode == OP_SLOT && group_of(slot, uses[slot->id], is_optimizing) == GROUP_UNDECIDED)
            undecided += slot->slot.size;
    Tenants tenants = {0};
    FOR_EACH_INSTRUCTION (slot, function->blocks.items[0]) {
        SlotGroup group = slot->opcode == OP_SLOT ? group_of(slot, uses[slot->id], is_optimizing) : GROUP_NONE;
        if (group == GROUP_MEMORY || (group == GROUP_UNDECIDED && undecided >= whole_parameter(PARAM_SHARED_FRAME)))
            PUSH(arena, tenants,
                 ((Tenant){slot, lifetimes[slot->id], group << 8 | (is_protected ? slot->slot.contents : 0)}));
    }
    if (tenants.count)
        qsort(tenants.items, tenants.count, sizeof *tenants.items, largest_first);
    return tenants;
}

static bool try_to_move_in(Arena *arena, Owner *owner, Lifetime lifetime) {
    size_t low = 0;
    for (size_t high = owner->busy.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (owner->busy.items[middle].end < lifetime.start)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < owner->busy.count && owner->busy.items[low].start <= lifetime.end)
        return false;
    PUSH(arena, owner->busy, lifetime);
    memmove(owner->busy.items + low + 1, owner->busy.items + low, (owner->busy.count - 1 - low) * sizeof lifetime);
    owner->busy.items[low] = lifetime;
    return true;
}

static void put_in(Instruction *slot, Instruction *owner) {
    Block *entry = slot->block;
    slot->operands = arena_copy(&entry->function->module->arena, &owner, sizeof owner);
    slot->operand_count = 1;
    owner->slot.alignment = MAXIMUM(owner->slot.alignment, slot->slot.alignment);
    ir_remove(owner);
    ir_insert(entry, entry->first, owner);
}

static uint32_t count_separate_slots(const Function *function) {
    uint32_t count = 0;
    FOR_EACH_INSTRUCTION (slot, function->blocks.items[0]) {
        if (slot->opcode == OP_SLOT && slot->operand_count)
            return 0;
        count += slot->opcode == OP_SLOT;
    }
    return count;
}

void share_slots(Function *function, const BackOptions *options) {
    if (count_separate_slots(function) < 2 ||
        !strcmp(last_flag(options, function->symbol, "-fstack-reuse=*"), "-fstack-reuse=none"))
        return;
    Arena scratch = {0};
    Tenants tenants = find_tenants(&scratch, function, options);
    VECTOR(Owner) owners = {0};
    for (size_t i = 0; i < tenants.count; i++) {
        Tenant tenant = tenants.items[i];
        if (owners.count && LAST(owners).first.kind != tenant.kind)
            owners.count = 0;
        size_t next = owners.count, last = next - MINIMUM(next, MOST_TRIED);
        while (next > last && !try_to_move_in(&scratch, &owners.items[next - 1], tenant.lifetime))
            next--;
        if (next > last) {
            put_in(tenant.slot, owners.items[next - 1].first.slot);
        } else {
            PUSH(&scratch, owners, ((Owner){.first = tenant}));
            try_to_move_in(&scratch, &LAST(owners), tenant.lifetime);
        }
    }
    arena_free(&scratch);
    ir_tidy(function);
}
