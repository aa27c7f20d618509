// Names for values and blocks that last from pass to pass, although every pass renumbers their ids.
#include "explorer.h"

static void set_name(Arena *arena, Names *names, const void *address, uint32_t name) {
    *map_place(arena, &names->by_address, &address, sizeof address) = (void *)((uintptr_t)name + 1);
}

uint32_t name_of(Arena *arena, Names *names, const void *address) {
    uintptr_t known = (uintptr_t)map_find(&names->by_address, &address, sizeof address);
    if (known)
        return (uint32_t)(known - 1);
    set_name(arena, names, address, names->count);
    return names->count++;
}

static Likeness likeness_of(const Instruction *instruction) {
    return (Likeness){instruction->opcode, instruction->type, instruction->location.line, instruction->location.column};
}

// An external pass gives back new objects. Each instruction takes the name of the first unclaimed old one that is like
// it, and a block goes with its ending.
static void match_names(Arena *arena, Subject *subject, const Function *function) {
    Arena scratch = {0};
    Map unclaimed = {0};
    for (size_t i = subject->sightings.count; i-- > 0;) {
        Sighting *old = &subject->sightings.items[i];
        void **first = map_place(&scratch, &unclaimed, &old->likeness, sizeof old->likeness);
        old->next_alike = *first;
        *first = old;
    }
    subject->values.by_address = subject->blocks.by_address = (Map){0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            Likeness likeness = likeness_of(instruction);
            void **first = map_place(&scratch, &unclaimed, &likeness, sizeof likeness);
            const Sighting *old = *first;
            if (!old)
                continue;
            *first = old->next_alike;
            set_name(arena, &subject->values, instruction, old->value);
            if (instruction == block->last)
                set_name(arena, &subject->blocks, block, old->block);
        }
    }
    arena_free(&scratch);
}

void follow_function(Arena *arena, Subject *subject, const Function *function) {
    if (subject->function != function)
        match_names(arena, subject, function);
    subject->function = function;
    subject->sightings.count = 0;
    FOR_EACH_BLOCK (block, function) {
        uint32_t block_name = name_of(arena, &subject->blocks, block);
        FOR_EACH_INSTRUCTION (instruction, block) {
            Sighting seen = {likeness_of(instruction), name_of(arena, &subject->values, instruction), block_name, NULL};
            PUSH(arena, subject->sightings, seen);
        }
    }
}
