// Answers what a program asks of the compiler: whether a value is a constant, and how large an object is. Then the
// checked functions of _FORTIFY_SOURCE become plain ones wherever they have nothing to check.
#include "hunch/opt.h"

#include <string.h>

enum { MOST_STEPS = 200, MOST_ROUNDS = 8 };
enum { WANTS_SUBOBJECT = 1, WANTS_LEAST = 2 }; // the bits of __builtin_object_size's last argument

typedef struct Search {
    unsigned kind;
    int steps_left;
} Search;

// How many bytes lie before and after a pointer. `extra` is a count known only at run time, which comes on top.
typedef struct Extent {
    bool is_known;
    Int128 before, after;
    Instruction *extra;
} Extent;

static Extent of_size(uint64_t size) { return (Extent){true, 0, size, NULL}; }

static Extent of_allocation(Instruction *size, const Instruction *factor) {
    if (size->opcode != OP_CONSTANT)
        return (Extent){!factor && size->type == IR_U64, 0, 0, size};
    Uint128 bytes = (Uint128)(uint64_t)size->number.integer * (factor ? (uint64_t)factor->number.integer : 1);
    return (!factor || factor->opcode == OP_CONSTANT) && bytes <= INT64_MAX ? of_size((uint64_t)bytes) : (Extent){0};
}

static Extent find_extent(Search *search, const Instruction *pointer);

static Extent of_call(Search *search, const Instruction *call) {
    Instruction *const *arguments = call->operands + 1;
    if (ir_calls(call, QUERY_SUBOBJECT))
        return search->kind & WANTS_SUBOBJECT ? of_allocation(arguments[1], NULL) : find_extent(search, arguments[0]);
    const LibraryFunction *known = ir_direct_callee(call) ? ir_builtin_function(ir_direct_callee(call)) : NULL;
    if (!known || !fits_shape(known->shape, call->signature) ||
        !is_among(known->name, "malloc calloc realloc aligned_alloc"))
        return (Extent){0};
    return of_allocation(arguments[call->signature->count - 1], strcmp(known->name, "calloc") ? NULL : arguments[0]);
}

static Extent of_element(Search *search, const Instruction *element) {
    Extent extent = find_extent(search, element->operands[0]);
    if (element->operands[1]->opcode != OP_CONSTANT) // further on there can only be less
        return element->is_forward && !(search->kind & WANTS_LEAST)
                   ? (Extent){extent.is_known, INT64_MAX, extent.after, extent.extra}
                   : (Extent){0};
    Int128 distance = element->operands[1]->number.integer * element->scale;
    return (Extent){extent.is_known && distance >= -extent.before, extent.before + distance, extent.after - distance,
                    extent.extra};
}

static Extent of_phi(Search *search, const Instruction *phi) {
    Extent all = {0};
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        Extent one = find_extent(search, phi->operands[i]);
        if (!one.is_known || one.extra)
            return (Extent){0};
        if (!i || (one.after < all.after) == !!(search->kind & WANTS_LEAST))
            all.after = one.after;
        all.before = i ? MINIMUM(all.before, one.before) : one.before;
        all.is_known = true;
    }
    return all;
}

static Extent find_extent(Search *search, const Instruction *pointer) {
    if (--search->steps_left < 0)
        return (Extent){0};
    switch (pointer->opcode) {
    case OP_SLOT:
        return of_size(pointer->slot.size);
    case OP_ADDRESS: {
        const Symbol *symbol = pointer->symbol;
        bool has_size = (symbol->flags & SYMBOL_DEFINED) && !(symbol->flags & SYMBOL_FUNCTION) && !symbol->alias_of &&
                        !symbol->section && symbol->linkage != LINKAGE_WEAK && symbol->linkage != LINKAGE_COMMON;
        return has_size ? of_size(symbol->size) : (Extent){0};
    }
    case OP_ALLOCATE:
        return of_allocation(pointer->operands[0], NULL);
    case OP_CALL:
        return of_call(search, pointer);
    case OP_ELEMENT:
        return of_element(search, pointer);
    case OP_PHI:
        return of_phi(search, pointer);
    default:
        return (Extent){0};
    }
}

static Instruction *answer_size(Instruction *query) {
    Builder builder = ir_builder_before(query);
    Search search = {(unsigned)query->operands[2]->number.integer, MOST_STEPS};
    Extent extent = find_extent(&search, query->operands[1]);
    if (!extent.is_known || (extent.extra && !ir_calls(query, QUERY_DYNAMIC_SIZE)))
        return ir_integer(builder.function, IR_U64, search.kind & WANTS_LEAST ? 0 : -1);
    if (!extent.extra)
        return ir_integer(builder.function, IR_U64, MAXIMUM(extent.after, 0));
    Instruction *used = ir_integer(builder.function, IR_U64, -extent.after);
    Instruction *is_inside = ir_convert(&builder, IR_U64, ir_emit(&builder, OP_LESS, IR_BOOL, used, extent.extra));
    return ir_emit(&builder, OP_MULTIPLY, IR_U64, ir_emit(&builder, OP_SUBTRACT, IR_U64, extent.extra, used),
                   is_inside);
}

static Instructions find_calls(Arena *arena, const Function *function, const char *names, uint32_t argument_count) {
    Instructions calls = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            const Symbol *callee = ir_direct_callee(call);
            if (callee && *callee->name == '_' && is_among(callee->name, names) &&
                call->signature->count >= argument_count)
                PUSH(arena, calls, call);
        }
    }
    return calls;
}

static void answer_sizes(Arena *arena, Function *function) {
    Instructions sizes = find_calls(arena, function, QUERY_OBJECT_SIZE " " QUERY_DYNAMIC_SIZE, 2);
    Instructions marks = find_calls(arena, function, QUERY_SUBOBJECT, 2);
    for (size_t i = 0; i < sizes.count; i++)
        ir_replace(sizes.items[i], answer_size(sizes.items[i]));
    for (size_t i = 0; i < marks.count; i++)
        ir_replace(marks.items[i], marks.items[i]->operands[1]);
    clean_function(function);
}

// One answer can make the operand of another a constant, so "no" is said last.
static void answer_constants(Arena *arena, Function *function) {
    for (int round = 1;; round++) {
        Instructions queries = find_calls(arena, function, QUERY_CONSTANT, 1);
        bool says_yes = false;
        for (size_t i = 0; i < queries.count && round < MOST_ROUNDS; i++)
            says_yes |= queries.items[i]->operands[1]->opcode == OP_CONSTANT;
        for (size_t i = 0; i < queries.count; i++) {
            bool is_constant = queries.items[i]->operands[1]->opcode == OP_CONSTANT;
            if (is_constant || !says_yes)
                ir_replace(queries.items[i], ir_integer(function, IR_I32, is_constant));
        }
        if (!queries.count)
            return;
        clean_function(function);
    }
}

static bool cannot_fail(const Instruction *call, const CheckedFunction *checked) {
    const Instruction *room = call->operands[1 + checked->room], *source = call->operands[2];
    if (room->opcode != OP_CONSTANT)
        return false;
    if (room->number.integer == UINT64_MAX)
        return true;
    if (checked->length >= 0)
        return call->operands[1 + checked->length]->opcode == OP_CONSTANT &&
               call->operands[1 + checked->length]->number.integer <= room->number.integer;
    return ends_with(checked->name, "cpy") && source->opcode == OP_ADDRESS && (source->symbol->flags & SYMBOL_STRING) &&
           source->symbol->size <= room->number.integer;
}

static void drop_needless_checks(Arena *arena, Function *function) {
    Instructions calls = find_calls(arena, function, "__mem* __st*", 3);
    for (size_t i = 0; i < calls.count; i++) {
        Instruction *call = calls.items[i];
        const CheckedFunction *checked = find_checked_function(ir_direct_callee(call)->name);
        if (!checked || !checked->name || !fits_shape(checked->shape, call->signature) || !cannot_fail(call, checked))
            continue;
        Builder builder = ir_builder_before(call);
        ir_replace(call, ir_call(&builder, ir_symbol(function->module, checked->name), call->type, call->operands + 1,
                                 checked->room));
    }
    if (calls.count)
        ir_tidy(function);
}

void answer_queries(Function *function) {
    Arena scratch = {0};
    Instructions packs = find_calls(&scratch, function, QUERY_ARGUMENTS " " QUERY_ARGUMENT_COUNT, 0);
    if (packs.count && function->symbol->linkage != LINKAGE_INLINE_ONLY)
        fail_at(packs.items[0]->location, "'%s' passes on its variadic arguments, so every use of it must be inlined",
                function->symbol->source_name);
    if (find_calls(&scratch, function, QUERY_CONSTANT " " QUERY_OBJECT_SIZE " " QUERY_DYNAMIC_SIZE " " QUERY_SUBOBJECT,
                   1)
            .count) {
        clean_function(function);
        answer_sizes(&scratch, function);
        answer_constants(&scratch, function);
    }
    drop_needless_checks(&scratch, function);
    arena_free(&scratch);
}
