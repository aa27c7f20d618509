// Places the members of a struct or union as the System V ABI and GCC do.
#include "syntax.h"

static Uint128 align_bits(Uint128 bits, uint32_t alignment) {
    Uint128 unit = 8 * (Uint128)alignment;
    return (bits + unit - 1) / unit * unit;
}

static uint32_t limited(uint32_t alignment, uint32_t packing) {
    return packing ? MINIMUM(alignment, packing) : alignment;
}

static Uint128 place_bit_field(const Member *member, Uint128 bits, uint32_t packing) {
    uint32_t natural = alignment_of(member->type);
    if (!member->bit_width)
        return align_bits(bits, MAXIMUM(natural, member->alignment));
    if (member->alignment)
        bits = align_bits(bits, limited(member->alignment, packing));
    // Unless it is packed, a bit-field spans no more alignment units than its type does.
    uint64_t unit = 8 * (uint64_t)natural;
    bool spans_too_many = (bits % unit + member->bit_width + unit - 1) / unit > size_of(member->type) / natural;
    return spans_too_many && !member->is_packed && !packing ? align_bits(bits, natural) : bits;
}

static bool has_bits(const Member *member) { return member->is_bit_field && member->bit_width; }

// Adjacent bit-fields are one memory location, so each can be reached through the aligned unit that holds it, if that
// lies between `start` and `end`. Accesses of one size let the processor pass a store on to the next load.
static void choose_span(Member *field, uint64_t start, uint64_t end) {
    uint64_t past = field->offset + (field->bit_offset + field->bit_width + 7U) / 8;
    field->span = (uint8_t)(past - field->offset);
    for (uint64_t size = 1; size <= MINIMUM(size_of(field->type), 8); size *= 2) {
        uint64_t first = field->offset / size * size;
        if (first >= start && first + size >= past && first + size <= end) {
            field->lead = (uint8_t)(field->offset - first);
            field->span = (uint8_t)size;
        }
    }
}

static void choose_spans(Record *record, bool is_union) {
    Member *members = record->members.items;
    for (size_t first = 0, next; first < record->members.count; first = MAXIMUM(next, first + 1)) {
        for (next = first; next < record->members.count && has_bits(&members[next]);)
            next++;
        uint64_t end = is_union ? 0 : next < record->members.count ? members[next].offset : record->size;
        for (size_t i = first; i < next; i++)
            choose_span(&members[i], members[first].offset, end);
    }
}

bool lay_out_record(Record *record, bool is_union, const Attributes *attributes, uint32_t packing) {
    Uint128 end = 0;
    record->alignment = MAXIMUM(attributes->alignment, 1);
    for (size_t i = 0; i < record->members.count; i++) {
        Member *member = &record->members.items[i];
        member->is_packed |= attributes->is_packed;
        // For a bit-field, #pragma pack takes the place of the packed attribute.
        uint32_t natural = member->is_packed && !(member->is_bit_field && packing) ? 1 : alignment_of(member->type);
        uint32_t alignment = limited(MAXIMUM(natural, member->alignment), packing);
        Uint128 start = is_union               ? 0
                        : member->is_bit_field ? place_bit_field(member, end, packing)
                                               : align_bits(end, alignment);
        member->offset = (uint64_t)(start / 8);
        member->bit_offset = (uint8_t)(start % 8);
        member->alignment = alignment;
        if (member->name || !member->is_bit_field)
            record->alignment = MAXIMUM(record->alignment, alignment);
        end = MAXIMUM(end, start + (member->is_bit_field ? member->bit_width : 8 * (Uint128)size_of(member->type)));
    }
    end = align_bits(end, record->alignment) / 8;
    record->size = end > LARGEST_OBJECT ? 0 : (uint64_t)end;
    choose_spans(record, is_union);
    return end <= LARGEST_OBJECT;
}
