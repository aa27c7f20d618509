// GCC copies a struct 16 bytes at a time. The processor cannot forward a narrower store to such a load, which then
// waits until the store has reached the cache. So the parts of a copy whose source was just written go member by
// member. Any way of cutting a copy is correct; the stores only say which way pays.
#include "legalize.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

enum { CHUNK = 16, LARGEST_COPY = 128, MOST_PIECES = 5, DEEPEST_ADDRESS = 4, MOST_STEPS = 400 };

typedef struct Address {
    const Instruction *base;
    Int128 offset;
} Address;

typedef struct Search {
    Address source;
    uint32_t size, steps;
    bool is_cut[LARGEST_COPY + 1], is_written[LARGEST_COPY / CHUNK];
} Search;

static Address address_of(const Instruction *pointer) {
    Int128 offset = 0;
    for (int i = 0; i < DEEPEST_ADDRESS && pointer->opcode == OP_ELEMENT && pointer->operands[1]->opcode == OP_CONSTANT;
         i++, pointer = pointer->operands[0])
        offset += (Int128)(int32_t)pointer->operands[1]->number.integer * pointer->scale;
    return (Address){pointer, offset};
}

// Whether the two are computed in the same way, and so are probably equal.
static bool are_alike(const Instruction *left, const Instruction *right, int depth) {
    if (ir_same_value(left, right))
        return true;
    if (!depth || left->opcode != right->opcode || !left->operand_count ||
        left->operand_count != right->operand_count ||
        !(left->opcode == OP_LOAD || (OPCODES[left->opcode].flags & OPCODE_PURE)))
        return false;
    for (uint32_t i = 0; i < left->operand_count; i++)
        if (i > 1 || !are_alike(left->operands[i], right->operands[i], depth - 1))
            return false;
    return true;
}

static void note_store(Search *search, const Instruction *store) {
    Address place = address_of(store->operands[0]);
    IrType type = ir_accessed_type(store);
    Int128 start = place.offset - search->source.offset, end = start + ir_type_size(type);
    if (start < 0 || end > search->size || ir_type_size(type) > 8 ||
        !are_alike(place.base, search->source.base, DEEPEST_ADDRESS))
        return;
    search->is_cut[start] = search->is_cut[end] = search->is_written[start / CHUNK] = true;
}

// Along each path, as far as the processor's window of instructions reaches.
static void look_back(Search *search, const Instruction *step, uint32_t reach) {
    for (; step->previous && reach && search->steps++ < MOST_STEPS; reach--) {
        step = step->previous;
        if (step->opcode == OP_STORE)
            note_store(search, step);
        if (step->opcode == OP_CALL)
            reach -= reach / 2;
    }
    for (size_t i = 0; !step->previous && reach && i < step->block->predecessors.count && search->steps++ < MOST_STEPS;
         i++)
        look_back(search, step->block->predecessors.items[i]->last, reach - 1);
}

// The widest load at this byte that lies within one store, or beside them all. Only an integer keeps any bits.
static IrType piece_at(const Search *search, uint32_t at, uint32_t end) {
    uint32_t room = 1, size = 8;
    while (at + room < end && !search->is_cut[at + room])
        room++;
    while (size > room || (at % size && size != room))
        size /= 2;
    return ir_integer_type(size, false);
}

static bool is_worth_cutting(const Search *search, uint32_t start) {
    uint32_t count = 0, end = MINIMUM(start + CHUNK, search->size);
    for (uint32_t at = start; at < end; at += ir_type_size(piece_at(search, at, end)))
        count++;
    return search->is_written[start / CHUNK] && count <= MOST_PIECES;
}

static void copy_pieces(Builder *builder, const Search *search, Instruction *const *ends, uint32_t at, uint32_t end) {
    for (IrType type; at < end; at += ir_type_size(type)) {
        type = piece_at(search, at, end);
        Instruction *value = ir_load(builder, type, ir_offset(builder, ends[1], at));
        value->memory.is_unaligned = true;
        ir_store(builder, ir_offset(builder, ends[0], at), value)->memory.is_unaligned = true;
    }
}

static void copy_whole(Builder *builder, Instruction *const *ends, uint32_t at, uint32_t end) {
    Instruction *from = ir_offset(builder, ends[1], at);
    ir_copy(builder, ir_offset(builder, ends[0], at), from, end - at);
}

static bool cut_copy(Instruction *copy, const void *data) {
    (void)data;
    Int128 size = block_operation_size(copy, OP_COPY);
    if (size < CHUNK || size > LARGEST_COPY)
        return false;
    Instruction *const *ends = copy->operands + (copy->opcode == OP_CALL);
    Search search = {address_of(ends[1]), .size = (uint32_t)size};
    look_back(&search, copy, whole_parameter(PARAM_STORE_WINDOW));
    Builder builder = ir_builder_before(copy);
    uint32_t done = 0;
    for (uint32_t at = 0; at < search.size; at += CHUNK) {
        if (!is_worth_cutting(&search, at))
            continue;
        if (done < at)
            copy_whole(&builder, ends, done, at);
        done = MINIMUM(at + CHUNK, search.size);
        copy_pieces(&builder, &search, ends, at, done);
    }
    if (!done)
        return false;
    if (done < search.size)
        copy_whole(&builder, ends, done, search.size);
    remark(copy, REMARK_PASSED, "forwarding", "fresh source", "copies member by member what was just written");
    copy->opcode == OP_CALL ? ir_replace(copy, ends[0]) : ir_remove(copy);
    return true;
}

void forward_to_copies(Function *function, const BackOptions *options) {
    if (is_optimized(options, function) && function->optimization_tier != TIER_COLD)
        rewrite_each(function, cut_copy, NULL);
}
