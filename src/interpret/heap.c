// Heap blocks. They come from the real malloc, and are held for a while after free so that late uses are seen.
#include "machine.h"

#include <search.h>
#include <stdlib.h>

enum { TAIL = 16, MOST_HELD_BYTES = 32 << 20 };

static int compare_blocks(const void *left_block, const void *right_block) {
    const Object *left = left_block, *right = right_block;
    if ((uintptr_t)left->bytes + left->size + TAIL <= (uintptr_t)right->bytes)
        return -1;
    return (uintptr_t)right->bytes + right->size + TAIL <= (uintptr_t)left->bytes;
}

Object *heap_find(const Interpreter *machine, uintptr_t address) {
    Object probe = {(unsigned char *)address, .size = (uint64_t)1 - TAIL}; // so that it spans one byte
    Object **node = tfind(&probe, &machine->memory.heap, compare_blocks);
    return node ? *node : NULL;
}

static void forget(Memory *memory, Object *block) {
    tdelete(block, &memory->heap, compare_blocks);
    free(block->undefined);
    free(block->classes);
    block->serial = 0;
    block->next = memory->spare;
    memory->spare = block;
}

Value heap_allocate(Interpreter *machine, uint64_t size, uint64_t alignment, bool is_zeroed) {
    Memory *memory = &machine->memory;
    size_t padded = size > PTRDIFF_MAX - TAIL ? PTRDIFF_MAX : size + TAIL;
    unsigned char *bytes = is_zeroed   ? calloc(padded, 1)
                           : alignment ? aligned_alloc(alignment, padded)
                                       : malloc(padded);
    unsigned char *masks = bytes ? malloc(padded) : NULL;
    if (!masks) {
        free(bytes);
        return (Value){0};
    }
    Object *block = memory->spare ? memory->spare : NEW(&machine->arena, Object);
    memory->spare = block->next;
    uint64_t serial = ++machine->serial;
    *block = (Object){bytes,
                      masks,
                      size,
                      serial,
                      serial,
                      .location = machine->frame->current->location,
                      .kind = OBJECT_HEAP,
                      .is_all_defined = true};
    if (!is_zeroed)
        make_undefined(block);
    for (Object **node; (node = tsearch(block, &memory->heap, compare_blocks)) && *node != block;)
        forget(memory, *node); // native code has freed what was here
    return pointer_to_object(block);
}

Object *heap_block_to_free(Interpreter *machine, Value pointer) {
    Object *block = object_of(machine, pointer);
    if (block && block->kind != OBJECT_HEAP)
        stop_program(machine, "free of %s, which is not on the heap", describe_object(machine, block));
    if (block && block->bytes != as_pointer(pointer))
        stop_program(machine, "free of a pointer that is not the start of %s", describe_object(machine, block));
    return block;
}

void heap_free(Interpreter *machine, Object *block) {
    Memory *memory = &machine->memory;
    block->serial = 0;
    *(memory->oldest_freed ? &memory->newest_freed->next : &memory->oldest_freed) = block;
    memory->newest_freed = block;
    memory->freed_bytes += block->size + sizeof *block;
    while (memory->oldest_freed && memory->freed_bytes > MOST_HELD_BYTES) {
        Object *oldest = memory->oldest_freed;
        memory->oldest_freed = oldest->next;
        memory->freed_bytes -= oldest->size + sizeof *oldest;
        forget(memory, oldest);
        free(oldest->bytes);
    }
}

// Pointers may still name the record, so it is never reused.
void heap_disown(Interpreter *machine, Object *block) {
    tdelete(block, &machine->memory.heap, compare_blocks);
    free(block->undefined);
    free(block->classes);
    block->is_disowned = true;
}
