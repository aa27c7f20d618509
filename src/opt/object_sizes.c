// How many bytes lie after a pointer, for __builtin_object_size. The plain form gives a bound that is a constant, and
// the dynamic form follows the pointer with instructions that compute the exact number.
#include "opt/opt.h"

#include <string.h>

enum { MOST_STEPS = 2000, LONGEST_LOOK_BACK = 200 };
enum { WANTS_SUBOBJECT = 1, WANTS_LEAST = 2 }; // the bits of the query's last argument
enum { LEAST_SUBOBJECT = WANTS_SUBOBJECT | WANTS_LEAST };

// ---- One step towards a pointer's object

// A pointer is the start of an object of `size` times `factor` bytes, or equals another, or neither is known.
typedef struct PointerSource {
    Instruction *size, *factor, *same;
} PointerSource;

static Instruction *split_address(Instruction *address, Int128 *offset) {
    for (*offset = 0;;) {
        if (ir_calls(address, QUERY_NAMED) && address->signature->count == 2) {
            address = address->operands[1];
            continue;
        }
        if (address->opcode != OP_ELEMENT || address->operands[1]->opcode != OP_CONSTANT)
            return address;
        *offset += address->operands[1]->number.integer * address->scale;
        address = address->operands[0];
    }
}

static bool is_variable(const Instruction *base) { return base->opcode == OP_SLOT || base->opcode == OP_ADDRESS; }

static bool is_query(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    return callee && is_among(callee->name, SIZE_MARKS " " SIZE_QUERIES " " QUERY_CONSTANT);
}

// The pointer that was last stored where the load reads, if the way from there is straight and changes nothing.
static Instruction *stored_pointer(const Instruction *load) {
    Int128 wanted, offset;
    const Instruction *base = split_address(load->operands[0], &wanted), *step = load;
    for (int i = 0; i < LONGEST_LOOK_BACK && !load->memory.is_volatile; i++) {
        if (!step->previous && step->block->predecessors.count != 1)
            break;
        step = step->previous ? step->previous : step->block->predecessors.items[0]->last;
        if (step->opcode != OP_STORE) {
            if (ir_has_effect(step) && !(OPCODES[step->opcode].flags & OPCODE_ENDS) && !is_query(step))
                break;
            continue;
        }
        Instruction *other = split_address(step->operands[0], &offset), *value = step->operands[1];
        bool has_same_base = ir_same_value(other, base);
        if (has_same_base && offset == wanted)
            return value->type == IR_PTR ? value : NULL;
        bool is_beside = offset + ir_type_size(value->type) <= wanted || offset >= wanted + ir_type_size(IR_PTR);
        bool has_other_type = value->type != IR_PTR && step->memory.alias && load->memory.alias;
        if (has_same_base ? !is_beside : !has_other_type && !(is_variable(other) && is_variable(base)))
            break;
    }
    return NULL;
}

// The mark of a member that may run on to the end of the whole object.
static bool is_open_ended(const Instruction *pointer) {
    return ir_calls(pointer, QUERY_SUBOBJECT) && pointer->signature->count == 2 && ir_equals(pointer->operands[2], 0);
}

static PointerSource origin_of_call(const Instruction *call, unsigned kind) {
    const Symbol *callee = ir_direct_callee(call);
    Instruction *const *arguments = call->operands + 1;
    uint32_t count = call->signature->count;
    if (callee && count == 2 && is_among(callee->name, SIZE_MARKS)) {
        bool applies = ir_calls(call, QUERY_ALLOCATION) ||
                       (kind == WANTS_SUBOBJECT && ir_calls(call, QUERY_SUBOBJECT) && !is_open_ended(call)) ||
                       (kind == LEAST_SUBOBJECT && ir_calls(call, QUERY_NAMED));
        return applies ? (PointerSource){.size = arguments[1]} : (PointerSource){.same = arguments[0]};
    }
    const CheckedFunction *checked = callee ? find_checked_function(callee->name) : NULL;
    const LibraryFunction *known = callee ? ir_library_function(callee) : NULL;
    const char *name = checked && checked->name ? checked->name : known ? known->name : NULL;
    if (!name || !fits_shape(checked ? checked->shape : known->shape, call->signature))
        return (PointerSource){0};
    if (is_among(name, "malloc calloc realloc aligned_alloc"))
        return (PointerSource){arguments[count - 1], .factor = strcmp(name, "calloc") ? NULL : arguments[0]};
    return (PointerSource){.same = is_among(name, "memcpy memmove memset strcpy strncpy strcat strncat") ? arguments[0]
                                                                                                         : NULL};
}

static PointerSource of_size(Function *function, uint64_t size) {
    return (PointerSource){.size = ir_integer(function, IR_U64, size)};
}

static PointerSource origin_of(Function *function, const Instruction *pointer, unsigned kind) {
    if (kind == LEAST_SUBOBJECT && is_variable(pointer)) // without a mark, it may stand for any of its members
        return (PointerSource){0};
    switch (pointer->opcode) {
    case OP_SLOT:
        return of_size(function, pointer->slot.size);
    case OP_PARAMETER: {
        uint32_t size = function->signature.parameters[pointer->index].size;
        return size ? of_size(function, size) : (PointerSource){0};
    }
    case OP_ADDRESS:
        return ir_size_is_known(pointer->symbol) ? of_size(function, pointer->symbol->size) : (PointerSource){0};
    case OP_ALLOCATE:
        return (PointerSource){.size = pointer->operands[0]};
    case OP_LOAD:
        return (PointerSource){.same = stored_pointer(pointer)};
    case OP_CALL:
        return origin_of_call(pointer, kind);
    default:
        return (PointerSource){0};
    }
}

// ---- Bounds

// At least `before` bytes of the object lie before a pointer. `after` is the most after it, or the least.
typedef struct SizeBounds {
    Int128 before, after;
} SizeBounds;

typedef struct SizeSearch {
    Arena *arena;
    Function *function;
    unsigned kind;
    bool trusts_access; // the `access` attribute stands in for what a parameter points to
    Map extents;        // of the pointers seen, or the search itself for one that is still open
    Instructions unsized;
    Int128 largest;
    bool is_inexact;    // only a bound can be a constant
    bool has_free_size; // not even that can
    bool wanders;       // the pointer may be anywhere in its object
    bool goes_back;     // so it may have left a member for the struct around it
    bool is_open_ended; // its member does not bound it, nor does one that it was reached from
} SizeSearch;

static SizeBounds find_extent(SizeSearch *search, Instruction *pointer);

static PointerSource find_origin(const SizeSearch *search, const Instruction *pointer) {
    if (search->trusts_access && ir_calls(pointer, QUERY_ACCESS) && pointer->signature->count == 2)
        return (PointerSource){.size = pointer->operands[2]};
    return origin_of(search->function, pointer, search->kind);
}

static SizeBounds extent_of_object(SizeSearch *search, PointerSource origin) {
    bool is_constant = origin.size->opcode == OP_CONSTANT && (!origin.factor || origin.factor->opcode == OP_CONSTANT);
    Uint128 bytes = is_constant ? (Uint128)(uint64_t)origin.size->number.integer *
                                      (origin.factor ? (uint64_t)origin.factor->number.integer : 1)
                                : 0;
    search->has_free_size |= !is_constant || bytes > INT64_MAX;
    bytes = MINIMUM(bytes, INT64_MAX);
    search->largest = MAXIMUM(search->largest, (Int128)bytes);
    return (SizeBounds){0, (Int128)bytes};
}

static bool steps_forward(const Instruction *element) {
    const Instruction *index = element->operands[1];
    bool is_unsigned = index->opcode == OP_CONVERT && !ir_is_signed(index->operands[0]->type) &&
                       ir_type_size(index->operands[0]->type) < ir_type_size(IR_I64);
    return element->is_forward || (is_unsigned && element->scale > 0);
}

static SizeBounds extent_of_element(SizeSearch *search, const Instruction *element) {
    SizeBounds extent = find_extent(search, element->operands[0]);
    if (element->operands[1]->opcode != OP_CONSTANT) {
        search->is_inexact = true;
        search->wanders |= !steps_forward(element) || (search->kind & WANTS_LEAST);
        search->goes_back |= !steps_forward(element);
        return extent;
    }
    Int128 distance = (int64_t)((uint64_t)element->operands[1]->number.integer * (uint64_t)element->scale);
    search->goes_back |= extent.before + distance < 0;
    return (SizeBounds){extent.before + distance, extent.after - distance};
}

static SizeBounds extent_of_phi(SizeSearch *search, const Instruction *phi) {
    SizeBounds all = find_extent(search, phi->operands[0]);
    for (uint32_t i = 1; i < phi->operand_count; i++) {
        SizeBounds one = find_extent(search, phi->operands[i]);
        search->is_inexact |= one.after != all.after || one.before != all.before;
        all.after = search->kind & WANTS_LEAST ? MINIMUM(all.after, one.after) : MAXIMUM(all.after, one.after);
        all.before = MINIMUM(all.before, one.before);
    }
    return all;
}

static SizeBounds extent_of_other(SizeSearch *search, Instruction *pointer) {
    PointerSource origin = search->extents.count < MOST_STEPS ? find_origin(search, pointer) : (PointerSource){0};
    search->is_open_ended |= search->kind == WANTS_SUBOBJECT && is_open_ended(pointer);
    if (origin.size)
        return extent_of_object(search, origin);
    if (origin.same)
        return find_extent(search, origin.same);
    PUSH(search->arena, search->unsized, pointer);
    return (SizeBounds){0};
}

static SizeBounds find_extent(SizeSearch *search, Instruction *pointer) {
    const void *seen = map_find(&search->extents, &pointer, sizeof pointer);
    if (seen == search) { // the pointer moves round a loop
        search->wanders = search->is_inexact = true;
        return (SizeBounds){0};
    }
    if (seen)
        return *(const SizeBounds *)seen;
    *map_place(search->arena, &search->extents, &pointer, sizeof pointer) = search;
    bool goes_on = search->extents.count < MOST_STEPS;
    SizeBounds extent = goes_on && pointer->opcode == OP_ELEMENT ? extent_of_element(search, pointer)
                        : goes_on && pointer->opcode == OP_PHI   ? extent_of_phi(search, pointer)
                                                                 : extent_of_other(search, pointer);
    *map_place(search->arena, &search->extents, &pointer, sizeof pointer) =
        arena_copy(search->arena, &extent, sizeof extent);
    return extent;
}

Instructions unsized_origins(Arena *arena, Function *function, Instruction *pointer, bool wants_member) {
    SizeSearch search = {arena, function, .kind = wants_member ? WANTS_SUBOBJECT : 0};
    find_extent(&search, pointer);
    return search.unsized;
}

// ---- Exact sizes

// The size of a pointer's object and the pointer's offset in it, as values that are available wherever the pointer is.
typedef struct PointerOffset {
    Instruction *size, *offset;
} PointerOffset;

static PointerOffset *follow(const SizeSearch *search, Map *positions, Instruction *pointer);

static void follow_phi(const SizeSearch *search, Map *positions, const Instruction *phi, PointerOffset *position) {
    *position =
        (PointerOffset){ir_phi(phi->block, IR_U64, phi->operand_count), ir_phi(phi->block, IR_U64, phi->operand_count)};
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        const PointerOffset *incoming = follow(search, positions, phi->operands[i]);
        position->size->operands[i] = incoming->size;
        position->offset->operands[i] = incoming->offset;
        position->size->incoming[i] = position->offset->incoming[i] = phi->incoming[i];
    }
}

static PointerOffset follow_element(const SizeSearch *search, Map *positions, Instruction *element) {
    PointerOffset base = *follow(search, positions, element->operands[0]);
    Builder builder = ir_builder_before(element);
    Instruction *distance = ir_emit(&builder, OP_MULTIPLY, IR_U64, ir_convert(&builder, IR_U64, element->operands[1]),
                                    ir_integer(search->function, IR_U64, element->scale));
    return (PointerOffset){base.size, ir_emit(&builder, OP_ADD, IR_U64, base.offset, distance)};
}

static PointerOffset follow_other(const SizeSearch *search, Map *positions, Instruction *pointer) {
    PointerSource origin = find_origin(search, pointer);
    if (origin.same)
        return *follow(search, positions, origin.same);
    if (origin.factor) {
        Builder builder = ir_builder_before(pointer);
        origin.size = ir_emit(&builder, OP_MULTIPLY, IR_U64, origin.size, origin.factor);
    }
    return (PointerOffset){origin.size, ir_integer(search->function, IR_U64, 0)};
}

// Only a phi is remembered before it is done, since a loop comes back to it.
static PointerOffset *follow(const SizeSearch *search, Map *positions, Instruction *pointer) {
    PointerOffset *position = map_find(positions, &pointer, sizeof pointer);
    if (position)
        return position;
    position = NEW(search->arena, PointerOffset);
    if (pointer->opcode != OP_PHI)
        *position = (pointer->opcode == OP_ELEMENT ? follow_element : follow_other)(search, positions, pointer);
    *map_place(search->arena, positions, &pointer, sizeof pointer) = position;
    if (pointer->opcode == OP_PHI)
        follow_phi(search, positions, pointer, position);
    return position;
}

static Instruction *as_number(Builder *builder, Opcode comparison, Instruction *left, Instruction *right) {
    return ir_convert(builder, IR_U64, ir_emit(builder, comparison, IR_BOOL, left, right));
}

static Instruction *exact_size(const SizeSearch *search, Instruction *query) {
    PointerOffset position = *follow(search, &(Map){0}, query->operands[1]);
    Builder builder = ir_builder_before(query);
    Instruction *rest = ir_emit(&builder, OP_SUBTRACT, IR_U64, position.size, position.offset);
    rest = ir_emit(&builder, OP_MULTIPLY, IR_U64, rest, as_number(&builder, OP_LESS, position.offset, position.size));
    if (search->kind != WANTS_SUBOBJECT || !search->goes_back)
        return rest;
    // Before the start of a member, nothing is known.
    Instruction *is_before =
        as_number(&builder, OP_GREATER, position.offset, ir_integer(search->function, IR_U64, INT64_MAX));
    return ir_emit(&builder, OP_OR, IR_U64, rest, ir_emit(&builder, OP_NEGATE, IR_U64, is_before, NULL));
}

// NULL if the search finds no answer.
static Instruction *try_answer(SizeSearch search, Instruction *query) {
    SizeBounds extent = find_extent(&search, query->operands[1]);
    if (search.unsized.count || search.is_open_ended)
        return NULL;
    if (ir_calls(query, QUERY_DYNAMIC_SIZE) && (search.is_inexact || search.has_free_size))
        return exact_size(&search, query);
    bool has_left_member = search.goes_back && (search.kind & WANTS_SUBOBJECT);
    if (search.has_free_size || has_left_member || (search.wanders && (search.kind & WANTS_LEAST)))
        return NULL;
    // An earlier step of unknown length may have made room for one that goes back.
    Int128 most = search.wanders ? search.largest : MINIMUM(extent.after, search.largest);
    return ir_integer(search.function, IR_U64, MAXIMUM(most, 0));
}

Instruction *answer_size(Instruction *query) {
    Arena scratch = {0};
    SizeSearch search = {&scratch, query->block->function, .kind = (unsigned)query->operands[2]->number.integer};
    Instruction *answer = try_answer(search, query);
    if (!answer && search.kind == WANTS_SUBOBJECT) { // the whole object still bounds it
        SizeSearch whole = {&scratch, .function = search.function};
        answer = try_answer(whole, query);
    }
    search.trusts_access = true;
    if (!answer && ir_calls(query, QUERY_DYNAMIC_SIZE))
        answer = try_answer(search, query);
    arena_free(&scratch);
    return answer ? answer : ir_integer(search.function, IR_U64, search.kind & WANTS_LEAST ? 0 : -1);
}
