// The System V classification of values that cross calls.
#include "syntax.h"

enum { LARGEST_IN_REGISTERS = 16 };

// The two halves of a long double or a vector are both marked with its class, and told apart by position.
static PassingClass merge_classes(PassingClass left, PassingClass right) {
    if (left == right || right == CLASS_NONE)
        return left;
    if (left == CLASS_NONE)
        return right;
    if (left == CLASS_MEMORY || right == CLASS_MEMORY)
        return CLASS_MEMORY;
    if (left == CLASS_INTEGER || right == CLASS_INTEGER)
        return CLASS_INTEGER;
    return left == CLASS_X87 || right == CLASS_X87 ? CLASS_MEMORY : CLASS_SSE;
}

static void mark_bits(PassingClass *classes, uint64_t start, uint64_t width, PassingClass kind) {
    for (uint64_t word = start / 64; width && word <= (start + width - 1) / 64 && word < 2; word++)
        classes[word] = merge_classes(classes[word], kind);
}

static void classify_at(const Type *type, uint64_t offset, PassingClass *classes) {
    uint64_t size = size_of(type);
    if (!size)
        return;
    if (type->kind == TYPE_ARRAY) {
        // GCC classifies the first element and repeats the answer, so later ones may be misaligned.
        PassingClass first[2] = {CLASS_NONE, CLASS_NONE};
        classify_at(type->target, offset, first);
        uint64_t start = offset / 8, words = (offset % 8 + size_of(type->target) + 7) / 8;
        for (uint64_t word = start; word <= (offset + size - 1) / 8; word++)
            classes[word] = merge_classes(classes[word], first[start + (word - start) % words]);
    } else if (is_record(type)) {
        PassingClass own[2] = {CLASS_NONE, CLASS_NONE};
        for (size_t i = 0; i < type->record->members.count; i++) {
            const Member *member = &type->record->members.items[i];
            if (member->is_bit_field)
                mark_bits(own, 8 * (offset + member->offset) + member->bit_offset, member->bit_width, CLASS_INTEGER);
            else
                classify_at(member->type, offset + member->offset, own);
        }
        // Half a long double goes to memory, whatever an outer union lays over it.
        bool is_torn = own[1] == CLASS_X87 && own[0] != CLASS_X87;
        for (int word = 0; word < 2; word++)
            classes[word] = merge_classes(classes[word], is_torn ? CLASS_MEMORY : own[word]);
    } else {
        PassingClass kind = type->kind == TYPE_UNSUPPORTED ? (size == 16 ? CLASS_VECTOR : CLASS_SSE)
                                                           : ir_classify_scalar(type->machine).classes[0];
        mark_bits(classes, 8 * offset, 8 * size, offset % size ? CLASS_MEMORY : kind);
    }
}

// Such a record travels as its vector does, which GCC decides by the function's instruction sets.
static bool is_one_vector(const Type *type, uint64_t size) {
    if (size_of(type) != size || !is_aggregate(type))
        return size_of(type) == size && is_vector(type);
    bool is_one = !type->target || is_one_vector(type->target, size);
    for (size_t i = 0; is_record(type) && i < type->record->members.count; i++)
        is_one &= is_one_vector(type->record->members.items[i].type, size);
    return is_one;
}

Passing classify_type(const Type *type) {
    if (!is_record(type) || !size_of(type))
        return (Passing){.type = type->machine};
    // A typedef's alignment does not count at a call.
    Passing passing = {IR_PTR, (uint32_t)size_of(type), type->record->alignment, .classes = {CLASS_NONE, CLASS_NONE}};
    PassingClass *classes = passing.classes;
    if (size_of(type) > LARGEST_IN_REGISTERS && is_one_vector(type, size_of(type))) {
        classes[0] = CLASS_VECTOR;
        return passing;
    }
    if (size_of(type) <= LARGEST_IN_REGISTERS)
        classify_at(type, 0, classes);
    if (size_of(type) > LARGEST_IN_REGISTERS || classes[0] == CLASS_MEMORY || classes[1] == CLASS_MEMORY ||
        (classes[0] == CLASS_X87) != (classes[1] == CLASS_X87))
        classes[0] = CLASS_MEMORY;
    if (classes[0] == CLASS_MEMORY || classes[0] == CLASS_X87 ||
        (classes[0] == CLASS_VECTOR && classes[1] == CLASS_VECTOR))
        classes[1] = CLASS_NONE;
    else
        for (int word = 0; word < 2; word++)
            classes[word] = classes[word] == CLASS_VECTOR ? CLASS_SSE : classes[word];
    return passing;
}

Passing classify_result(const Type *type) {
    Passing passing = classify_type(type);
    if (is_complex(type) && part_type(type)->kind == TYPE_LONG_DOUBLE)
        passing.classes[0] = CLASS_COMPLEX_X87;
    return passing;
}

bool is_returned_in_memory(const Type *type) { return classify_result(type).classes[0] == CLASS_MEMORY; }
