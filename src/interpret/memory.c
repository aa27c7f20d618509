// The program's objects, and every access to them: its bounds, the object's life, and which bits are defined.
#include "machine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    GAP = 32,      // between objects, so that a pointer just past one is not taken for the next
    FILLER = 0xA5, // what an undefined byte holds; anything else there was written by native code
    NULL_PAGE = 4096,
    STORED_POINTERS = 1 << 16,
    LONG_DOUBLE_BYTES = 10
};

// Remembers the origin of a pointer in memory. If the entry is lost, the origin is guessed from the address.
typedef struct StoredPointer {
    uintptr_t place, address;
    uint64_t version; // of the object that holds it
    Origin origin;
} StoredPointer;

void *reserve_memory(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        fail("the interpreter cannot reserve %zu bytes of memory", size);
    return memory;
}

void memory_start(Interpreter *machine, uint64_t global_bytes) {
    Memory *memory = &machine->memory;
    size_t symbols = machine->module->symbols.count, size = global_bytes + symbols * GAP + STACK_BYTES;
    memory->start = memory->top = reserve_memory(size + GAP);
    memory->end = memory->start + size;
    memory->masks = reserve_memory(size);
    memory->objects = reserve_memory((symbols + STACK_BYTES / GAP + 1) * sizeof(Object));
    memory->stored_pointers = reserve_memory(STORED_POINTERS * sizeof(StoredPointer));
}

void make_undefined(Object *object) {
    memset(object->bytes, FILLER, object->size);
    memset(object->undefined, 0xFF, object->size);
    object->is_all_defined = false;
}

Object *push_object(Interpreter *machine, ObjectKind kind, uint64_t size, uint64_t alignment) {
    Memory *memory = &machine->memory;
    uintptr_t start = round_up((uintptr_t)memory->top + GAP, alignment), end = (uintptr_t)memory->end;
    if (start > end || size > end - start || memory->object_count == machine->module->symbols.count + STACK_BYTES / GAP)
        stop_program(machine, "stack overflow: the interpreter's stack holds %d MiB", STACK_BYTES >> 20);
    Object *object = &memory->objects[memory->object_count++];
    uint64_t serial = ++machine->serial;
    *object = (Object){
        (unsigned char *)start, memory->masks + (start - (uintptr_t)memory->start), size, serial, serial, .kind = kind,
        .is_all_defined = true};
    memory->top = object->bytes + size;
    if (kind == OBJECT_LOCAL)
        make_undefined(object);
    return object;
}

void pop_objects(Interpreter *machine, size_t count) {
    Memory *memory = &machine->memory;
    while (memory->object_count > count) {
        Object *object = &memory->objects[--memory->object_count];
        object->serial = 0;
        free(object->classes);
    }
    memory->top = count ? memory->objects[count - 1].bytes + memory->objects[count - 1].size : memory->start;
}

static bool is_global_or_stack(const Memory *memory, uintptr_t address) {
    return address >= (uintptr_t)memory->start && address < (uintptr_t)memory->end;
}

// The object at `address`, or within half a gap of it.
static Object *find_object(const Interpreter *machine, uintptr_t address) {
    const Memory *memory = &machine->memory;
    if (!is_global_or_stack(memory, address))
        return heap_find(machine, address);
    for (size_t low = 0, high = memory->object_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        Object *object = &memory->objects[middle];
        if (address < (uintptr_t)object->bytes - GAP / 2)
            high = middle;
        else if (address >= (uintptr_t)object->bytes + object->size + GAP / 2)
            low = middle + 1;
        else
            return object;
    }
    return NULL;
}

// After realloc, programs add the distance between the blocks to their old pointers. Those belong to the new block.
Value move_pointer(const Interpreter *machine, Value pointer, uint64_t bytes) {
    pointer = advanced(pointer, bytes);
    const Object *old = pointer.origin.object;
    Object *found =
        old && old->kind == OBJECT_HEAP && !old->serial ? heap_find(machine, (uintptr_t)pointer.bits) : NULL;
    if (found)
        pointer.origin = (Origin){found, found->serial};
    return pointer;
}

Object *object_of(Interpreter *machine, Value pointer) {
    uintptr_t address = (uintptr_t)defined(machine, pointer, "as an address").bits;
    Object *object = pointer.origin.object ? pointer.origin.object : find_object(machine, address);
    bool is_dead = object ? !object->serial || (pointer.origin.object && object->serial != pointer.origin.serial)
                          : is_global_or_stack(&machine->memory, address) && address > (uintptr_t)machine->memory.top;
    if (is_dead && object && object->kind == OBJECT_HEAP)
        stop_program(machine, "use of heap memory after it was freed");
    if (is_dead)
        stop_program(machine, "use of a local variable after its function returned");
    return object && object->is_disowned ? NULL : object;
}

Object *check_access(Interpreter *machine, Value pointer, uint64_t size, bool writes) {
    Object *object = object_of(machine, pointer);
    const char *verb = writes ? "write" : "read";
    uintptr_t address = (uintptr_t)pointer.bits;
    if (!object) {
        if (address < NULL_PAGE)
            stop_program(machine, "%s through a null pointer", verb);
        if (is_global_or_stack(&machine->memory, address))
            stop_program(machine, "out-of-bounds %s between two variables", verb);
        return NULL;
    }
    uint64_t offset = address - (uintptr_t)object->bytes;
    if (offset > object->size || size > object->size - offset)
        stop_program(machine, "out-of-bounds %s of %" PRIu64 " byte%s at offset %" PRId64 " of %s", verb, size,
                     size == 1 ? "" : "s", (int64_t)offset, describe_object(machine, object));
    if (writes && object->classes) // a store that has a class puts it there afterwards
        memset(object->classes + offset, 0, size * sizeof *object->classes);
    if (writes && object->is_read_only)
        stop_program(machine, "write to %s, which is read-only", describe_object(machine, object));
    return object;
}

static unsigned char *masks_at(const Object *object, Value pointer) {
    return object->undefined + ((unsigned char *)as_pointer(pointer) - object->bytes);
}

// NULL if the bytes are all defined and may stay so without a record.
static unsigned char *masks_to_write(Object *object, Value pointer, bool brings_undefined) {
    if (!object || (object->is_all_defined && !brings_undefined))
        return NULL;
    if (object->is_all_defined)
        memset(object->undefined, 0, object->size);
    object->is_all_defined = false;
    return masks_at(object, pointer);
}

static Value read_checked(Object *object, Value pointer, size_t size) {
    Value value = {0};
    const unsigned char *bytes = as_pointer(pointer);
    memcpy(&value.bits, bytes, size);
    if (!object || object->is_all_defined)
        return value;
    const unsigned char *masks = masks_at(object, pointer);
    memcpy(&value.undefined, masks, size);
    for (size_t i = 0; value.undefined && i < size; i++) {
        if (masks[i] == 0xFF && bytes[i] != FILLER) { // native code reached the object through another one
            object->is_all_defined = true;
            value.undefined = 0;
        }
    }
    if (value.undefined)
        value.origin = (Origin){object, object->serial};
    return value;
}

static StoredPointer *stored_pointer_at(const Interpreter *machine, Value place) {
    return &machine->memory.stored_pointers[(uintptr_t)place.bits / sizeof(void *) % STORED_POINTERS];
}

static void write_checked(const Interpreter *machine, Object *object, Value pointer, Value value, size_t size) {
    unsigned char *bytes = as_pointer(pointer), *masks = masks_to_write(object, pointer, value.undefined != 0);
    memcpy(bytes, &value.bits, size);
    if (masks)
        memcpy(masks, &value.undefined, size);
    for (size_t i = 0; masks && value.undefined && i < size; i++)
        bytes[i] = masks[i] == 0xFF ? FILLER : bytes[i];
    for (size_t offset = 0; offset < size; offset += sizeof(void *))
        if (stored_pointer_at(machine, advanced(pointer, offset))->place)
            stored_pointer_at(machine, advanced(pointer, offset))->place = 0;
}

Value load_bytes(Interpreter *machine, Value pointer, size_t size) {
    return read_checked(check_access(machine, pointer, size, false), pointer, size);
}

void store_bytes(Interpreter *machine, Value pointer, Value value, size_t size) {
    write_checked(machine, check_access(machine, pointer, size, true), pointer, value, size);
}

static size_t stored_size(IrType type) { return type == IR_F80 ? LONG_DOUBLE_BYTES : ir_type_size(type); }

Value load_value(Interpreter *machine, IrType type, Value pointer) {
    Object *holder = check_access(machine, pointer, stored_size(type), false);
    Value value = read_checked(holder, pointer, stored_size(type));
    value.bits = ir_wrap(type, value.bits);
    if (value.undefined)
        value.undefined = ir_wrap(type, value.undefined);
    if (type != IR_PTR || value.undefined || !value.bits)
        return value;
    const StoredPointer *stored = stored_pointer_at(machine, pointer);
    if (holder && stored->place == pointer.bits && stored->address == value.bits &&
        stored->version == holder->version) {
        value.origin = stored->origin;
    } else {
        Object *object = find_object(machine, (uintptr_t)value.bits);
        value.origin = (Origin){object, object ? object->serial : 0};
    }
    return value;
}

void store_value(Interpreter *machine, IrType type, Value pointer, Value value) {
    Object *holder = check_access(machine, pointer, stored_size(type), true);
    write_checked(machine, holder, pointer, value, stored_size(type));
    if (type == IR_PTR && holder && value.origin.object && !value.undefined)
        *stored_pointer_at(machine, pointer) =
            (StoredPointer){(uintptr_t)pointer.bits, (uintptr_t)value.bits, holder->version, value.origin};
}

void copy_memory(Interpreter *machine, Value to, Value from, uint64_t size) {
    if (!size)
        return;
    Object *source = check_access(machine, from, size, false), *target = check_access(machine, to, size, true);
    const unsigned char *given = source && !source->is_all_defined ? masks_at(source, from) : NULL;
    bool brings_undefined = false;
    for (uint64_t i = 0; given && i < size && !brings_undefined; i++)
        brings_undefined = given[i];
    unsigned char *masks = masks_to_write(target, to, brings_undefined);
    memmove(as_pointer(to), as_pointer(from), size);
    if (masks && given)
        memmove(masks, given, size);
    else if (masks)
        memset(masks, 0, size);
    if (target)
        target->version = ++machine->serial;
}

void fill_memory(Interpreter *machine, Value to, int byte, uint64_t size) {
    if (!size)
        return;
    unsigned char *masks = masks_to_write(check_access(machine, to, size, true), to, false);
    memset(as_pointer(to), byte, size);
    if (masks)
        memset(masks, 0, size);
}

static Object *live_object(const Interpreter *machine, Value pointer) {
    Object *object = pointer.origin.object ? pointer.origin.object : find_object(machine, (uintptr_t)pointer.bits);
    bool is_stale = pointer.origin.object && object->serial != pointer.origin.serial;
    return object && object->serial && !is_stale && !object->is_disowned ? object : NULL;
}

// Native code may write anywhere in the object. A mark just past its end shows whether it went further.
void expose_to_native_code(Interpreter *machine, Value pointer) {
    Object *object = live_object(machine, pointer);
    if (!object)
        return;
    object->is_all_defined = object->has_end_mark = true;
    object->version = ++machine->serial;
    object->bytes[object->size] = FILLER;
    free(object->classes);
    object->classes = NULL;
}

void check_end_mark(Interpreter *machine, Value pointer) {
    const Object *object = live_object(machine, pointer);
    if (object && object->has_end_mark && object->bytes[object->size] != FILLER)
        stop_program(machine, "out-of-bounds write by native code past the end of %s",
                     describe_object(machine, object));
}
