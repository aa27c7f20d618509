// What is known of memory. At the start of a task that is only its constants, since the task has run before, and so
// have others. A leaf covers eight bytes, and holds each aligned value at the byte where it starts.
#include "abstract.h"

#include <string.h>

enum {
    LEAF_BYTES = 8,
    SPACE_BYTES = 1 << 27,
    LARGEST_OBJECT = 1 << 22,
    MOST_LEAVES = 1 << 17,
    MOST_COPIED_BYTES = 1 << 16,
    MOST_JOINED_LOADS = 256
};

typedef struct Leaf {
    Interval cells[LEAF_BYTES];
} Leaf;

// The contents of an object that gets no addresses are never known.
static void add_object(AddressSpace *space, MemoryObject object) {
    const MemoryObject *last = space->objects.count ? &LAST(space->objects) : &(MemoryObject){0};
    object.base = last->base + (last->size <= LARGEST_OBJECT ? round_up(last->size, LEAF_BYTES) : 0);
    object.layout = mix_hash(last->layout, object.size + 1);
    PUSH(space->arena, space->objects, object);
}

static bool has_addresses(const MemoryObject *object) {
    return object->size <= LARGEST_OBJECT && object->base + object->size <= SPACE_BYTES && !object->is_foreign;
}

void space_start(AddressSpace *space, Arena *arena, const Module *module, uint64_t *work) {
    *space = (AddressSpace){arena, .pool = {arena, sizeof(Leaf), shared_levels(SPACE_BYTES / LEAF_BYTES), true}};
    space->pool.work = work;
    add_object(space, (MemoryObject){.is_foreign = true});
    for (size_t i = 0; i < module->symbols.count; i++) {
        const Symbol *symbol = module->symbols.items[i];
        bool is_own = ir_definition_is_final(symbol) || symbol->linkage == LINKAGE_COMMON;
        add_object(space, (MemoryObject){symbol, .size = symbol->size, .is_foreign = !is_own});
    }
}

Interval symbol_interval(const Symbol *symbol) {
    while (symbol->alias_of && symbol->linkage != LINKAGE_WEAK && !(symbol->flags & SYMBOL_INDIRECT))
        symbol = symbol->alias_of;
    bool may_be_null = symbol->linkage == LINKAGE_WEAK && !(symbol->flags & SYMBOL_DEFINED);
    return may_be_null ? any_interval(IR_PTR) : address_of_object(symbol->id + 1);
}

void space_push(AddressSpace *space, uint64_t size) { add_object(space, (MemoryObject){.size = size}); }

void space_pop(AddressSpace *space, SharedNode **contents, size_t first_object) {
    if (contents && first_object < space->objects.count)
        shared_remove(&space->pool, contents, space->objects.items[first_object].base / LEAF_BYTES,
                      SPACE_BYTES / LEAF_BYTES);
    space->objects.count = first_object;
}

// An address that has outlived its object is as good as any other.
static const MemoryObject *object_of(const AddressSpace *space, const Interval *address) {
    return &space->objects.items[address->object < space->objects.count ? address->object : 0];
}

// Firmware walks from one object of a section to the next, though C does not allow that.
static bool may_leave(const MemoryObject *object, const Interval *address, Int128 size) {
    bool is_inside = address->low >= 0 && address->high + size <= object->size;
    return object->is_foreign || (!is_inside && object->symbol && object->symbol->section);
}

static bool is_constant(const MemoryObject *object) {
    return object->symbol && object->symbol->flags & SYMBOL_READ_ONLY && ir_definition_is_final(object->symbol);
}

static Interval read_constant(const Symbol *symbol, uint64_t offset, IrType type) {
    uint64_t size = ir_type_size(type);
    const Relocation *relocation = ir_relocation_in(symbol, offset, size);
    if (relocation) {
        Interval address = symbol_interval(relocation->target);
        if (relocation->offset != offset || !address.object)
            return any_interval(type);
        address.low = address.high = relocation->addend;
        return convert_interval(type, &address);
    }
    uint64_t bits = 0;
    if (offset < symbol->data_size)
        memcpy(&bits, symbol->data + offset, MINIMUM(size, symbol->data_size - offset));
    return exact_interval(type, ir_wrap(type, bits));
}

// A part of a wider value is known only if that is an exact number.
static Interval read_cell(const Leaf *leaf, uint64_t offset, IrType type) {
    uint32_t size = ir_type_size(type);
    for (uint32_t width = size; width <= LEAF_BYTES && offset % size == 0; width *= 2) {
        const Interval *cell = &leaf->cells[offset & -(uint64_t)width];
        if (cell->type == IR_VOID || ir_type_size(cell->type) != width)
            continue;
        if (width == size)
            return convert_interval(type, cell);
        if (is_exact(cell) && !cell->object)
            return exact_interval(type, ir_wrap(type, cell->low >> 8 * (offset % width)));
    }
    return any_interval(type);
}

static Interval read_at(const AddressSpace *space, const SharedNode *contents, const MemoryObject *object,
                        uint64_t offset, IrType type) {
    if (is_constant(object))
        return read_constant(object->symbol, offset, type);
    const Leaf *leaf =
        has_addresses(object) ? shared_read(&space->pool, contents, (object->base + offset) / LEAF_BYTES) : NULL;
    return leaf ? read_cell(leaf, offset % LEAF_BYTES, type) : any_interval(type);
}

Interval memory_load(AddressSpace *space, const SharedNode *contents, const Interval *address, IrType type) {
    const MemoryObject *object = object_of(space, address);
    Int128 last = MINIMUM(address->high, (Int128)object->size - ir_type_size(type)),
           stride = MAXIMUM(address->stride, 1);
    // C allows no access outside the object.
    Int128 first = address->low >= 0 ? address->low : (address->low % stride + stride) % stride;
    if (may_leave(object, address, ir_type_size(type)) || !is_tracked(type) || first > last ||
        last - first > MOST_JOINED_LOADS * stride)
        return any_interval(type);
    Interval value = read_at(space, contents, object, (uint64_t)first, type);
    for (Int128 offset = first + stride; offset <= last && !is_any(&value); offset += stride) {
        Interval other = read_at(space, contents, object, (uint64_t)offset, type);
        value = join_intervals(&value, &other, false);
        ++*space->pool.work;
    }
    return value;
}

// Keeps what it can of the exact numbers that reach into these bytes.
static void make_room(Leaf *leaf, uint64_t first, uint64_t stop) {
    for (uint64_t offset = 0; offset < stop; offset++) {
        Interval cell = leaf->cells[offset];
        uint32_t size = cell.type == IR_VOID ? 0 : ir_type_size(cell.type);
        if (!size || offset + size <= first)
            continue;
        leaf->cells[offset] = (Interval){0};
        if ((offset >= first && offset + size <= stop) || !is_exact(&cell) || cell.object)
            continue;
        IrType half = ir_integer_type(size / 2, false);
        leaf->cells[offset] = exact_interval(half, ir_wrap(half, cell.low));
        leaf->cells[offset + size / 2] = exact_interval(half, ir_wrap(half, cell.low >> 4 * size));
        offset--; // the lower half comes next
    }
}

static void forget_within_leaf(AddressSpace *space, SharedNode **contents, uint64_t first, uint64_t stop) {
    if (first < stop && shared_read(&space->pool, *contents, first / LEAF_BYTES))
        make_room(shared_write(&space->pool, contents, first / LEAF_BYTES), first % LEAF_BYTES,
                  first % LEAF_BYTES + (stop - first));
}

void memory_forget_all(AddressSpace *space, SharedNode **contents) {
    shared_free(&space->pool, *contents);
    *contents = NULL;
}

void memory_forget(AddressSpace *space, SharedNode **contents, const Interval *address, Int128 size) {
    const MemoryObject *object = object_of(space, address);
    Int128 low = MAXIMUM(address->low, 0), high = MINIMUM(address->high + size, (Int128)object->size);
    if (!*contents || !size)
        return;
    if (may_leave(object, address, size) || low >= high) {
        memory_forget_all(space, contents);
    } else if (has_addresses(object)) {
        uint64_t first = object->base + (uint64_t)low, stop = object->base + (uint64_t)high;
        uint64_t inner_first = MINIMUM(round_up(first, LEAF_BYTES), stop);
        uint64_t inner_stop = MAXIMUM(stop - stop % LEAF_BYTES, inner_first);
        forget_within_leaf(space, contents, first, inner_first);
        shared_remove(&space->pool, contents, inner_first / LEAF_BYTES, inner_stop / LEAF_BYTES);
        forget_within_leaf(space, contents, inner_stop, stop);
    }
}

bool is_one_place(const AddressSpace *space, const Interval *address, uint64_t size) {
    const MemoryObject *object = object_of(space, address);
    return is_exact(address) && has_addresses(object) && address->low >= 0 && address->low + size <= object->size;
}

void memory_store(AddressSpace *space, SharedNode **contents, const Interval *address, const Interval *value) {
    uint32_t size = ir_type_size(value->type);
    if (is_any(value) || !is_one_place(space, address, size) || (uint64_t)address->low % size ||
        space->pool.leaf_count > MOST_LEAVES) {
        memory_forget(space, contents, address, size);
        return;
    }
    uint64_t place = object_of(space, address)->base + (uint64_t)address->low;
    Leaf *leaf = shared_write(&space->pool, contents, place / LEAF_BYTES);
    make_room(leaf, place % LEAF_BYTES, place % LEAF_BYTES + size);
    leaf->cells[place % LEAF_BYTES] = *value;
    space->writes++;
    *space->pool.work += 2;
}

static Interval moved(const Interval *address, uint64_t bytes) {
    return (Interval){address->low + bytes, address->high + bytes, address->stride, address->object, address->type};
}

// The widest aligned piece that starts at the address, and has at most `room` bytes.
static uint32_t piece_size(const Interval *address, uint64_t room) {
    uint32_t size = LEAF_BYTES;
    while (size > room || (uint64_t)address->low % size)
        size /= 2;
    return size;
}

void memory_clear(AddressSpace *space, SharedNode **contents, const Interval *address, uint64_t size) {
    memory_forget(space, contents, address, size);
    for (uint64_t done = 0; size <= MOST_COPIED_BYTES && is_one_place(space, address, size) && done < size;) {
        Interval place = moved(address, done),
                 zero = exact_interval(ir_integer_type(piece_size(&place, size - done), false), 0);
        memory_store(space, contents, &place, &zero);
        done += ir_type_size(zero.type);
    }
}

// Copies the widest piece that is known, and returns how many bytes it has dealt with.
static uint32_t copy_piece(AddressSpace *space, SharedNode **contents, const SharedNode *before, Interval to,
                           Interval from, uint64_t room) {
    const MemoryObject *source = object_of(space, &from);
    uint32_t widest = MINIMUM(piece_size(&to, room), piece_size(&from, room));
    uint64_t place = source->base + (uint64_t)from.low;
    const Leaf *leaf = is_constant(source) ? NULL : shared_read(&space->pool, before, place / LEAF_BYTES);
    ++*space->pool.work;
    if (!leaf && !is_constant(source))
        return widest;
    IrType stored = leaf ? leaf->cells[place % LEAF_BYTES].type : IR_VOID;
    bool is_whole_cell = stored != IR_VOID && ir_type_size(stored) <= widest;
    Interval value =
        read_at(space, before, source, (uint64_t)from.low, is_whole_cell ? stored : ir_integer_type(widest, false));
    if (is_any(&value))
        return 1;
    memory_store(space, contents, &to, &value);
    return ir_type_size(value.type);
}

void memory_copy(AddressSpace *space, SharedNode **contents, const Interval *to, const Interval *from, uint64_t size) {
    bool is_followed = size <= MOST_COPIED_BYTES && is_one_place(space, to, size) && is_one_place(space, from, size);
    SharedNode *before = is_followed ? shared_copy(*contents) : NULL; // the two may overlap
    memory_forget(space, contents, to, size);
    for (uint64_t done = 0; is_followed && done < size;)
        done += copy_piece(space, contents, before, moved(to, done), moved(from, done), size - done);
    shared_free(&space->pool, before);
}

// Where the two cut their bytes differently, the narrower cell counts.
static void join_leaves(void *result, const void *left, const void *right, double widens) {
    const Leaf *old = left, *other = right;
    Leaf *joined = memset(result, 0, sizeof(Leaf));
    for (uint64_t offset = 0; offset < LEAF_BYTES; offset++) {
        IrType type = old->cells[offset].type, other_type = other->cells[offset].type;
        if (type == IR_VOID || (other_type != IR_VOID && ir_type_size(other_type) < ir_type_size(type)))
            type = other_type;
        if (type == IR_VOID)
            continue;
        Interval first = read_cell(old, offset, type), second = read_cell(other, offset, type);
        Interval value = join_intervals(&first, &second, widens != 0);
        if (!is_any(&value))
            joined->cells[offset] = value;
    }
}

bool memory_join(AddressSpace *space, SharedNode **contents, const SharedNode *other, bool widens) {
    return shared_join(&space->pool, contents, other, join_leaves, widens);
}
