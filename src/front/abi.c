// The System V classification of values that cross calls. Where the ABI's text is silent, this follows GCC 12.
#include "syntax.h"

enum { WORD = 8, MOST_WORDS = 8 };

// The classes of a value's words, from the one in which it starts. Here CLASS_VECTOR is the ABI's SSEUP: a later word
// of a vector. Both words of a long double are CLASS_X87. If the first word is CLASS_MEMORY, the others mean nothing.
typedef struct Words {
    PassingClass classes[MOST_WORDS];
} Words;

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

// An offset counts from the start of the outermost value.
static uint64_t words_spanned(uint64_t offset, uint64_t size) { return (offset % WORD + size + WORD - 1) / WORD; }

static Words classify_bytes(uint64_t offset, uint64_t size, PassingClass kind) {
    Words words = {0};
    for (uint64_t word = 0; size && word < words_spanned(offset, size); word++)
        words.classes[word] = kind == CLASS_VECTOR && !word ? CLASS_SSE : kind;
    return words;
}

static Words classify_scalar(uint64_t offset, uint64_t size, PassingClass kind) {
    return classify_bytes(offset, size, offset % size ? CLASS_MEMORY : kind);
}

// GCC takes some bit-fields for plain integers, which must then be aligned: all in a union, even those of no width,
// and those in a struct that have an integer's width and place.
static Words classify_bit_field(const Member *field, uint64_t offset, bool is_in_union) {
    uint64_t size = 1;
    while (8 * size < field->bit_width)
        size *= 2;
    bool has_integer_place = !field->is_packed && !field->bit_offset && field->offset % size == 0;
    if (is_in_union || (field->bit_width == 8 * size && has_integer_place))
        return classify_scalar(offset, size, CLASS_INTEGER);
    return classify_bytes(offset, (field->bit_offset + field->bit_width + 7U) / 8, CLASS_INTEGER);
}

static Words classify_at(const Type *type, uint64_t offset);

static Words classify_members(const Type *type, uint64_t offset, uint64_t count) {
    Words words = {0};
    for (size_t i = 0; i < type->record->members.count; i++) {
        const Member *member = &type->record->members.items[i];
        if (!is_complete(member->type)) // a flexible array does not count
            continue;
        uint64_t start = offset + member->offset, first = start / WORD - offset / WORD;
        Words own = member->is_bit_field ? classify_bit_field(member, start, type->kind == TYPE_UNION)
                                         : classify_at(member->type, start);
        for (uint64_t word = first; word < count; word++)
            words.classes[word] = merge_classes(words.classes[word], own.classes[word - first]);
    }
    return words;
}

// GCC classifies the first element and repeats the answer, so later ones may be misaligned.
static Words classify_elements(const Type *type, uint64_t offset, uint64_t count) {
    Words words = {0}, first = classify_at(type->target, offset);
    for (uint64_t word = 0; word < count; word++)
        words.classes[word] = first.classes[word % words_spanned(offset, size_of(type->target))];
    return words;
}

// The ABI's last step. GCC takes it at each level, so an outer union cannot mend an inner one.
static Words clean_up(Words words, uint64_t count) {
    PassingClass *classes = words.classes;
    bool is_memory = classes[1] == CLASS_X87 && classes[0] != CLASS_X87;
    for (uint64_t word = 0; word < count; word++) {
        bool fits_one_vector = classes[word] == (word ? CLASS_VECTOR : CLASS_SSE);
        is_memory |= classes[word] == CLASS_MEMORY || (count > 2 && !fits_one_vector);
    }
    if (classes[1] == CLASS_VECTOR && classes[0] != CLASS_SSE)
        classes[1] = CLASS_SSE;
    return is_memory ? (Words){{CLASS_MEMORY}} : words;
}

// An aggregate of no size spans a word if it lies inside one, and its members then count for that word.
static Words classify_at(const Type *type, uint64_t offset) {
    uint64_t size = size_of(type), count = words_spanned(offset, size);
    if (!count || count > MOST_WORDS)
        return (Words){{count ? CLASS_MEMORY : CLASS_NONE}};
    if (type->kind == TYPE_ARRAY)
        return clean_up(classify_elements(type, offset, count), count);
    if (is_record(type))
        return clean_up(classify_members(type, offset, count), count);
    bool is_unsupported = type->kind == TYPE_UNSUPPORTED;
    return classify_scalar(offset, size, is_unsupported ? CLASS_VECTOR : classify_ir_type(type->machine).classes[0]);
}

Passing classify_type(const Type *type) {
    if (!is_record(type) || !size_of(type))
        return (Passing){.type = type->machine};
    // A typedef's alignment does not count at a call.
    Passing passing = {IR_PTR, (uint32_t)size_of(type), type->record->alignment, .classes = {CLASS_NONE, CLASS_NONE}};
    Words words = classify_at(type, 0);
    if (words.classes[1] == CLASS_VECTOR) {
        passing.classes[0] = CLASS_VECTOR; // where a wide one travels, GCC decides by the function's instruction sets
    } else if (words.classes[0] == CLASS_X87) {
        passing.classes[0] = words.classes[1] == CLASS_X87 ? CLASS_X87 : CLASS_MEMORY;
    } else {
        passing.classes[0] = words.classes[0];
        passing.classes[1] = words.classes[1];
    }
    return passing;
}

bool is_all_padding(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return (is_complete(type) && !size_of(type)) || is_all_padding(type->target);
    for (size_t i = 0; is_record(type) && i < type->record->members.count; i++) {
        const Member *member = &type->record->members.items[i];
        if (member->is_bit_field ? member->name != NULL : !is_all_padding(member->type))
            return false;
    }
    return is_record(type);
}

Passing classify_result(const Type *type) {
    Passing passing = is_all_padding(type) ? (Passing){.type = IR_VOID} : classify_type(type);
    if (is_complex(type) && part_type(type)->kind == TYPE_LONG_DOUBLE)
        passing.classes[0] = CLASS_COMPLEX_X87;
    return passing;
}

bool is_returned_in_memory(const Type *type) { return classify_result(type).classes[0] == CLASS_MEMORY; }

// Takes the registers for one argument, if it travels in registers and enough are left.
static bool take_registers(Passing passing, int *general_left, int *vector_left) {
    int general = (int)registers_for(passing).general, vector = (int)registers_for(passing).floating;
    if (general + vector == 0 || general > *general_left || vector > *vector_left)
        return false;
    *general_left -= general;
    *vector_left -= vector;
    return true;
}

Passing *classify_arguments(Arena *arena, const Type *result, const Type *const *types, size_t count) {
    Passing *passings = NEW_ARRAY(arena, Passing, count);
    int general_left = GENERAL_REGISTERS - is_returned_in_memory(result), vector_left = FLOAT_REGISTERS;
    for (size_t i = 0; i < count; i++) {
        passings[i] = classify_type(types[i]);
        if (!take_registers(passings[i], &general_left, &vector_left) && is_all_padding(types[i]))
            passings[i] = (Passing){.type = IR_VOID};
    }
    return passings;
}
