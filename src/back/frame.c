// Stack slots. libgccjit's locals all live as long as their function, so GCC cannot let them share memory: we do.
#include "emitter.h"
#include "hunch/parameters.h"

#include <stdlib.h>
#include <string.h>

static uint32_t context_number(const Instruction *slot) { return slot->context ? slot->context->id + 1 : 0; }
static uint32_t scope_end(const Instruction *slot) { return slot->slot.scope_end ? slot->slot.scope_end : UINT32_MAX; }

#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

// A context comes after those around it, and so does a scope. In one scope the largest slot comes first.
static int outermost_first(const void *left, const void *right) {
    const Instruction *a = *(Instruction *const *)left, *b = *(Instruction *const *)right;
    int order = ORDER(context_number(a), context_number(b));
    order = order ? order : ORDER(a->slot.scope_start, b->slot.scope_start);
    order = order ? order : ORDER(b->slot.size, a->slot.size);
    return order ? order : ORDER(a->id, b->id);
}

static Instructions find_large_slots(Arena *arena, const Function *function) {
    Instructions slots = {0};
    uint64_t total = 0;
    FOR_EACH_INSTRUCTION (slot, function->blocks.items[0]) {
        if (slot->opcode == OP_SLOT && slot->slot.size >= whole_parameter(PARAM_SHARED_SLOT)) {
            PUSH(arena, slots, slot);
            total += slot->slot.size;
        }
    }
    if (slots.count < 2 || total < whole_parameter(PARAM_SHARED_FRAME))
        return (Instructions){0};
    qsort(slots.items, slots.count, sizeof *slots.items, outermost_first);
    return slots;
}

// How many pieces of memory the code around an inlined call may be using. `heights` has those of the earlier contexts.
static size_t height_around(const Map *heights, const Context *context) {
    while (context) {
        context = context->parent;
        const size_t *height = map_find(heights, &context, sizeof context);
        if (height)
            return *height;
    }
    return 0;
}

// The pieces of memory form a stack: each slot takes the first one above those of the slots that are alive around it.
SharedSlot **share_slots(Arena *arena, const Plan *plan, const Function *function) {
    SharedSlot **shared = NEW_ARRAY(arena, SharedSlot *, function->value_count);
    if (!strcmp(last_flag(plan, function->symbol->options, "-fstack-reuse=*"), "-fstack-reuse=none"))
        return shared;
    Instructions slots = find_large_slots(arena, function), alive = {0};
    SharedSlot *pieces = NEW_ARRAY(arena, SharedSlot, slots.count);
    bool *is_taken = NEW_ARRAY(arena, bool, slots.count), *is_shared = NEW_ARRAY(arena, bool, slots.count);
    Map heights = {0};
    size_t base = 0, *height = NULL;
    for (size_t i = 0; i < slots.count; i++) {
        Instruction *slot = slots.items[i];
        if (!i || slot->context != slots.items[i - 1]->context) {
            base = height_around(&heights, slot->context);
            height = *map_place(arena, &heights, &slot->context, sizeof slot->context) = NEW(arena, size_t);
            alive.count = 0;
        }
        while (alive.count && scope_end(LAST(alive)) < slot->slot.scope_start)
            alive.count--;
        size_t position = base + alive.count;
        PUSH(arena, alive, slot);
        *height = MAXIMUM(*height, position + 1);
        SharedSlot *piece = shared[slot->id] = &pieces[position];
        *piece = (SharedSlot){MAXIMUM(piece->size, slot->slot.size), MAXIMUM(piece->alignment, slot->slot.alignment),
                              slot->id, NULL};
        is_shared[position] = is_taken[position];
        is_taken[position] = true;
    }
    for (size_t i = 0; i < slots.count; i++)
        if (!is_shared[shared[slots.items[i]->id] - pieces])
            shared[slots.items[i]->id] = NULL;
    return shared;
}

const uint32_t *slot_owners(Arena *arena, const Plan *plan, const Function *function) {
    SharedSlot *const *shared = share_slots(arena, plan, function);
    uint32_t *owners = NEW_ARRAY(arena, uint32_t, function->value_count);
    for (uint32_t id = 0; id < function->value_count; id++)
        owners[id] = shared[id] ? shared[id]->owner : id;
    return owners;
}

// A sanitizer's report gives the variable's own name.
static gcc_jit_rvalue *new_memory(Emitter *emitter, gcc_jit_type *type, uint32_t alignment, uint32_t id,
                                  const char *name) {
    const char *numbered = is_described(emitter->plan) ? slot_name(&emitter->arena, emitter->function, id) : NULL;
    name = numbered && name ? arena_format(&emitter->arena, "%s%s", name, numbered) : numbered ? numbered : name;
    gcc_jit_lvalue *local = new_local(emitter, type, name);
    gcc_jit_lvalue_set_alignment(local, MAXIMUM(alignment, 1));
    return address_of(emitter, local);
}

// Without optimization, a slot that holds one scalar is a variable of that type, which GCC reaches more directly.
gcc_jit_rvalue *emit_slot(Emitter *emitter, const Instruction *slot) {
    SharedSlot *shared = emitter->shared_slots[slot->id];
    if (shared && !shared->address)
        shared->address =
            new_memory(emitter, storage_type(emitter, shared->size), shared->alignment, shared->owner, NULL);
    if (shared)
        return shared->address;
    IrType scalar = emitter->slot_types ? emitter->slot_types[slot->id] : IR_VOID;
    return new_memory(emitter, scalar ? emitter->types[scalar] : storage_type(emitter, slot->slot.size),
                      MAXIMUM(slot->slot.alignment, ir_type_size(scalar)), slot->id, slot->slot.name);
}
