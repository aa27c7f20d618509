// Turns a copy of a small local struct into a load and a store for each member, so that `promote` can take the struct
// out of memory. Any way of cutting a copy is correct; the members only say which way pays.
// Members that overlap, as in a union, make one integer, from which each is then taken by its bits.
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

#include <string.h>

enum { LARGEST_STRUCT = 64, SWEEPS = 3 };

// The type of the member that starts at each byte, as far as accesses and copies have shown it.
typedef struct Layout {
    unsigned char members[LARGEST_STRUCT];
    uint32_t count;
    Instruction *slot;
    bool stays_in_memory, is_cleared, is_cut;
} Layout;

typedef struct Place {
    Layout *layout; // NULL if the pointer is not into a small slot
    uint32_t offset, room;
} Place;

typedef struct Splitter {
    Arena arena;
    Place *places; // by value id
    Instructions copies, accesses;
    bool packs; // passing a struct by value then leaves it free to leave memory
} Splitter;

static bool has_member(const Layout *layout, uint32_t offset, IrType type) {
    IrType known = layout->members[offset];
    return known == type || (ir_is_integer(known) && ir_is_integer(type) && ir_type_size(known) == ir_type_size(type));
}

static bool is_free(const Layout *layout, uint32_t offset, uint32_t size) {
    for (uint32_t at = 0; at < offset + size; at++)
        if (layout->members[at] && at + ir_type_size(layout->members[at]) > offset)
            return false;
    return true;
}

static bool overlaps(const Layout *layout, uint32_t member, uint32_t offset, uint32_t size) {
    return layout->members[member] && member < offset + size && offset < member + ir_type_size(layout->members[member]);
}

// The smallest aligned integer that holds these bytes and the members that they overlap takes their place.
static bool join_members(Layout *layout, uint32_t offset, uint32_t size) {
    for (uint32_t width = size; width <= 8; width *= 2) {
        uint32_t start = offset / width * width, inside = 0;
        bool fits = start + width >= offset + size && start + width <= layout->slot->slot.size;
        for (uint32_t at = 0; fits && at < start + width; at++) {
            inside += overlaps(layout, at, start, width);
            fits = !overlaps(layout, at, start, width) ||
                   (at >= start && at + ir_type_size(layout->members[at]) <= start + width);
        }
        if (!fits)
            continue;
        memset(layout->members + start, IR_VOID, width);
        layout->members[start] = (unsigned char)ir_integer_type(width, false);
        layout->count -= inside - 1;
        return true;
    }
    return false;
}

// A long double does not carry every pattern of bits, and a union may hold any. Nor does a bool, so it counts as a
// byte.
static bool add_member(Place place, uint32_t distance, IrType type) {
    Layout *layout = place.layout;
    uint32_t offset = place.offset + distance, size = ir_type_size(type);
    type = type == IR_BOOL ? IR_U8 : type;
    if (distance + size > place.room || (size > 8 && !ir_is_vector(type)))
        return false;
    if (has_member(layout, offset, type))
        return true;
    if (!is_free(layout, offset, size))
        return join_members(layout, offset, size);
    if (layout->count == whole_parameter(PARAM_COPY_MEMBERS))
        return false;
    layout->members[offset] = (unsigned char)type;
    layout->count++;
    return true;
}

// The size of the struct that this operand passes or returns in registers, or 0.
static uint32_t size_in_registers(const Instruction *user, uint32_t position) {
    bool is_argument = user->opcode == OP_CALL && position && position <= user->signature->count;
    if (!is_argument && user->opcode != OP_RETURN)
        return 0;
    Passing passing = is_argument ? user->signature->parameters[position - 1] : user->block->function->signature.result;
    return passing.classes[0] == CLASS_INTEGER || passing.classes[0] == CLASS_SSE ? passing.size : 0;
}

static bool is_plain_use(Splitter *splitter, Instruction *user, uint32_t position, Place place) {
    if (splitter->packs && size_in_registers(user, position))
        return size_in_registers(user, position) <= place.room;
    if (user->opcode == OP_ELEMENT && !position && user->operands[1]->opcode == OP_CONSTANT) {
        Int128 distance = user->operands[1]->number.integer * user->scale;
        if (distance < 0 || distance >= place.room)
            return false;
        splitter->places[user->id] =
            (Place){place.layout, place.offset + (uint32_t)distance, place.room - (uint32_t)distance};
        return true;
    }
    if (user->opcode == OP_COPY || user->opcode == OP_CLEAR)
        return !user->memory.is_volatile && user->memory.size <= place.room;
    return (user->opcode == OP_LOAD || user->opcode == OP_STORE) && !position && !user->memory.is_volatile &&
           add_member(place, 0, user->opcode == OP_LOAD ? user->type : user->operands[1]->type);
}

static void find_layouts(Splitter *splitter, Function *function) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (user, block) {
            if (user->opcode == OP_SLOT && user->slot.size <= LARGEST_STRUCT)
                splitter->places[user->id] =
                    (Place){arena_copy(&splitter->arena, &(Layout){.slot = user}, sizeof(Layout)), 0,
                            (uint32_t)user->slot.size};
            if (user->opcode == OP_COPY && !user->memory.is_volatile && user->memory.size <= LARGEST_STRUCT)
                PUSH(&splitter->arena, splitter->copies, user);
            if (ir_accessed_type(user) && splitter->places[user->operands[0]->id].layout)
                PUSH(&splitter->arena, splitter->accesses, user);
            for (uint32_t i = 0; i < user->operand_count; i++) {
                Place place = splitter->places[user->operands[i]->id];
                if (place.layout && !is_plain_use(splitter, user, i, place))
                    place.layout->stays_in_memory = true;
            }
        }
    }
}

static bool can_leave_memory(Place place) { return place.layout && !place.layout->stays_in_memory; }

// Gives `to` the members that `from` has within the copy.
static void pass_members(Place to, Place from, uint32_t size) {
    if (!can_leave_memory(to) || !from.layout)
        return;
    for (uint32_t at = 0; at < MINIMUM(size, from.room); at++) {
        IrType type = from.layout->members[from.offset + at];
        if (type && at + ir_type_size(type) <= size && !add_member(to, at, type) && can_leave_memory(from))
            to.layout->stays_in_memory = true;
    }
}

static void spread_members(const Splitter *splitter) {
    size_t count = splitter->copies.count;
    for (size_t step = 0; step < SWEEPS * count; step++) { // forwards, backwards and forwards
        const Instruction *copy = splitter->copies.items[step / count % 2 ? count - 1 - step % count : step % count];
        Place to = splitter->places[copy->operands[0]->id], from = splitter->places[copy->operands[1]->id];
        pass_members(to, from, (uint32_t)copy->memory.size);
        pass_members(from, to, (uint32_t)copy->memory.size);
    }
}

// Bytes that no member covers are copied too, as integers.
static IrType piece_at(Place place, uint32_t at, uint32_t size) {
    uint32_t offset = place.offset + at;
    if (place.layout->members[offset])
        return at + ir_type_size(place.layout->members[offset]) <= size ? place.layout->members[offset] : IR_VOID;
    for (uint32_t width = 8; width; width /= 2)
        if (offset % width == 0 && at + width <= size && is_free(place.layout, offset, width))
            return ir_integer_type(width, false);
    return IR_VOID;
}

// Returns how many pieces cover these bytes, or 0 if they are better left whole.
static uint32_t find_pieces(Place place, uint32_t size, IrType *types) {
    uint32_t count = 0;
    if (!can_leave_memory(place) || !place.layout->count)
        return 0;
    for (uint32_t at = 0; at < size; at += ir_type_size(types[count++]))
        if (count == whole_parameter(PARAM_COPY_MEMBERS) || !(types[count] = piece_at(place, at, size)))
            return 0;
    return count;
}

static Instruction *bits_of(Builder *builder, Instruction *value) {
    IrType type = ir_integer_type(ir_type_size(value->type), false);
    value = ir_is_float(value->type) || ir_is_vector(value->type) ? ir_emit(builder, OP_BITCAST, type, value, NULL)
                                                                  : ir_convert(builder, type, value);
    return ir_convert(builder, IR_U64, value);
}

// GCC must not take a whole word for undefined because its padding is.
static void clear_at_entry(Layout *layout) {
    if (layout->is_cleared)
        return;
    Instruction *start = layout->slot;
    while (start->opcode == OP_SLOT || start->opcode == OP_PARAMETER)
        start = start->next;
    Builder builder = ir_builder_before(start);
    ir_emit(&builder, OP_CLEAR, IR_VOID, layout->slot, NULL)->memory.size = layout->slot->slot.size;
    layout->is_cleared = true;
}

// Whether two pieces are a word's first half, which is a member, and its second, which is not. That is how a union's
// smaller member looks, and whoever reads its larger one would wait for two narrow stores.
static bool are_halves(Place place, uint32_t at, const IrType *types) {
    uint32_t offset = place.offset + at;
    return offset % 8 == 0 && ir_is_integer(types[0]) && ir_type_size(types[0]) == 4 && types[1] == IR_U32 &&
           place.layout->members[offset] && !place.layout->members[offset + 4];
}

static bool split(Instruction *copy, Place place, bool goes_to_memory) {
    IrType types[LARGEST_STRUCT];
    uint32_t count = find_pieces(place, (uint32_t)copy->memory.size, types);
    if (!count)
        return false;
    Builder builder = ir_builder_before(copy);
    Instruction *values[LARGEST_STRUCT];
    for (uint32_t i = 0, at = 0; i < count; at += ir_type_size(types[i++])) {
        values[i] = ir_load(&builder, types[i], ir_offset(&builder, copy->operands[1], at));
        values[i]->memory.is_unaligned = true;
    }
    for (uint32_t i = 0, at = 0; i < count; i++) {
        Instruction *value = values[i];
        if (goes_to_memory && i + 1 < count && are_halves(place, at, types + i)) {
            Instruction *high = ir_emit(&builder, OP_SHIFT_LEFT, IR_U64, bits_of(&builder, values[++i]),
                                        ir_integer(builder.function, IR_I32, 32));
            value = ir_emit(&builder, OP_OR, IR_U64, bits_of(&builder, value), high);
            clear_at_entry(place.layout);
        }
        ir_store(&builder, ir_offset(&builder, copy->operands[0], at), value)->memory.is_unaligned = true;
        at += ir_type_size(value->type);
    }
    ir_remove(copy);
    return true;
}

static Instruction *from_bits(Builder *builder, IrType type, Instruction *bits) {
    bits = ir_convert(builder, ir_integer_type(ir_type_size(type), false), bits);
    return ir_is_float(type) || ir_is_vector(type) ? ir_emit(builder, OP_BITCAST, type, bits, NULL)
                                                   : ir_convert(builder, type, bits);
}

// Loads or stores the whole of the member in which the access lies.
static void widen_access(Instruction *access, Place place) {
    Layout *layout = place.layout;
    IrType type = ir_accessed_type(access);
    uint32_t start = place.offset;
    while (!layout->members[start])
        start--;
    IrType member = layout->members[start];
    bool is_part = ir_type_size(type) < ir_type_size(member);
    if (access->opcode == OP_STORE && is_part)
        clear_at_entry(layout);
    Builder builder = ir_builder_before(access);
    Instruction *address = ir_offset(&builder, layout->slot, start);
    Instruction *shift = ir_integer(builder.function, IR_I32, 8 * (place.offset - start));
    Instruction *old =
        access->opcode == OP_LOAD || is_part ? bits_of(&builder, ir_load(&builder, member, address)) : NULL;
    if (access->opcode == OP_LOAD) {
        ir_replace(access, from_bits(&builder, type, ir_emit(&builder, OP_SHIFT_RIGHT, IR_U64, old, shift)));
        return;
    }
    Instruction *bits =
        ir_emit(&builder, OP_SHIFT_LEFT, IR_U64, bits_of(&builder, ir_resolve(access->operands[1])), shift);
    Int128 mask = (((Int128)1 << 8 * ir_type_size(type)) - 1) << shift->number.integer;
    if (old)
        bits = ir_emit(&builder, OP_OR, IR_U64, bits,
                       ir_emit(&builder, OP_AND, IR_U64, old, ir_integer(builder.function, IR_U64, ~mask)));
    ir_store(&builder, address, ir_convert(&builder, member, bits));
    ir_remove(access);
}

static void widen_accesses(const Splitter *splitter) {
    for (size_t i = 0; i < splitter->accesses.count; i++) {
        Instruction *access = splitter->accesses.items[i];
        Place place = splitter->places[access->operands[0]->id];
        if (can_leave_memory(place) && place.layout->is_cut &&
            !has_member(place.layout, place.offset, ir_accessed_type(access)))
            widen_access(access, place);
    }
}

void split_copies(Function *function) {
    Splitter splitter = {0};
    splitter.places = NEW_ARRAY(&splitter.arena, Place, function->value_count);
    find_layouts(&splitter, function);
    spread_members(&splitter);
    size_t count = splitter.copies.count, split_count = 0;
    for (size_t i = 0; i < count; i++) {
        Instruction *copy = splitter.copies.items[i];
        Place to = splitter.places[copy->operands[0]->id], from = splitter.places[copy->operands[1]->id];
        if (!split(copy, to, false) && !split(copy, from, !can_leave_memory(to)))
            continue;
        split_count++;
        if (to.layout)
            to.layout->is_cut = true;
        if (from.layout)
            from.layout->is_cut = true;
    }
    widen_accesses(&splitter);
    arena_free(&splitter.arena);
    if (!split_count)
        return;
    ir_tidy(function);
    remark_on_function(function, REMARK_PASSED, "copies", "small struct", "struct copies made member by member: %zu",
                       split_count);
    clean_function(function);
}

// A word that is loaded just after narrower stores must wait for them to reach the cache.
static bool pack(Instruction *user, uint32_t position, Place place) {
    IrType types[LARGEST_STRUCT];
    uint32_t size = size_in_registers(user, position), count = find_pieces(place, size, types);
    for (uint32_t i = 0, at = 0; i < count; at += ir_type_size(types[i++]))
        if (at % ir_type_size(types[i]) || ir_type_size(types[i]) > 8)
            return false;
    if (!count)
        return false;
    place.layout->is_cut = true;
    if (8 * count > size)
        clear_at_entry(place.layout);
    Builder builder = ir_builder_before(user);
    Instruction *words = ir_slot(builder.function, 16, 16, NULL), *word = NULL;
    for (uint32_t i = 0, at = 0; i < count; i++) {
        Instruction *piece = ir_load(&builder, types[i], ir_offset(&builder, user->operands[position], at));
        piece->memory.is_unaligned = true;
        if (ir_type_size(types[i]) < 8)
            piece = bits_of(&builder, piece);
        word = at % 8 ? ir_emit(&builder, OP_OR, IR_U64, word,
                                ir_emit(&builder, OP_SHIFT_LEFT, IR_U64, piece,
                                        ir_integer(builder.function, IR_I32, 8 * (at % 8))))
                      : piece;
        at += ir_type_size(types[i]);
        if (at % 8 == 0 || at == size)
            ir_store(&builder, ir_offset(&builder, words, (at - 1) / 8 * 8), word);
    }
    user->operands[position] = words;
    return true;
}

void pack_passed_structs(Function *function) {
    Splitter splitter = {.packs = true};
    splitter.places = NEW_ARRAY(&splitter.arena, Place, function->value_count);
    find_layouts(&splitter, function);
    spread_members(&splitter);
    bool has_packed = false;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (user, block)
            for (uint32_t i = 0; i < user->operand_count; i++)
                has_packed |= size_in_registers(user, i) && pack(user, i, splitter.places[user->operands[i]->id]);
    widen_accesses(&splitter);
    arena_free(&splitter.arena);
    if (has_packed) {
        ir_tidy(function);
        clean_function(function);
        split_copies(function);
    }
}
