// Finds what an indirect call can reach, by following its pointer back through phis, const tables and the parameters
// of functions whose callers are all known. Anything else is unknown, which the analysis reports.
#include "wcet/wcet.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_TABLE = 4, MOST_LISTED_INDICES = 64, MOST_VISITS = 256 };

// `offset` bytes past a pointer, and then any multiple of `stride`, if that is not 0.
typedef struct Displacement {
    int64_t offset, stride;
} Displacement;

typedef struct Pointee {
    const Symbol *symbol;
    Displacement displacement;
} Pointee;

typedef struct Pointees {
    VECTOR(Pointee) all; // the pointer is one of these, or null
    Map visits;          // by value: the displacements with which it has been followed
} Pointees;

typedef struct Tracer {
    Arena arena;
    const CallGraph *graph;
    bool is_unknown;
} Tracer;

int64_t greatest_common_divisor(int64_t a, int64_t b) { return b ? greatest_common_divisor(b, a % b) : llabs(a); }

// Returns false if the value has been followed so before. A pointer that walks through a table gets a stride.
static bool visit(Tracer *tracer, Pointees *pointees, const Instruction *value, Displacement *displacement) {
    typedef VECTOR(Displacement) Displacements;
    void **place = map_place(&tracer->arena, &pointees->visits, &value, sizeof value);
    Displacements *seen = *place ? *place : (*place = NEW(&tracer->arena, Displacements));
    for (size_t i = 0; i < seen->count; i++) {
        Displacement old = seen->items[i];
        int64_t stride = greatest_common_divisor(old.stride, displacement->stride);
        stride = greatest_common_divisor(stride, displacement->offset - old.offset);
        if (stride == old.stride)
            return false;
        if (seen->count >= MOST_VISITS)
            displacement->stride = stride;
    }
    PUSH(&tracer->arena, *seen, *displacement);
    return true;
}

static void trace(Tracer *tracer, const Instruction *value, Displacement displacement, Pointees *pointees, int depth);

static const Relocation *relocation_at(const Symbol *table, uint64_t offset) {
    size_t low = 0, high = table->relocations.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->relocations.items[middle].offset == offset)
            return &table->relocations.items[middle];
        if (table->relocations.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

// An entry that is neither a symbol's address nor null is an address that the program made up.
static void read_entry(Tracer *tracer, const Symbol *table, uint64_t offset, Displacement then, Pointees *pointees) {
    const Relocation *relocation = relocation_at(table, offset);
    if (relocation) {
        then.offset += relocation->addend;
        PUSH(&tracer->arena, pointees->all, ((Pointee){relocation->target, then}));
    }
    for (uint64_t byte = offset; !relocation && byte < MINIMUM(offset + sizeof(void *), table->data_size); byte++)
        tracer->is_unknown |= table->data[byte] != 0;
}

static void trace_load(Tracer *tracer, const Instruction *load, Displacement then, Pointees *pointees, int depth) {
    Pointees tables = {0};
    trace(tracer, load->operands[0], (Displacement){0}, &tables, depth + 1);
    tracer->is_unknown |= !tables.all.count;
    for (const Pointee *place = tables.all.items; place < END(tables.all); place++) {
        const Symbol *table = place->symbol;
        while (table->alias_of && table->linkage != LINKAGE_WEAK)
            table = table->alias_of;
        tracer->is_unknown |= !(table->flags & SYMBOL_READ_ONLY) || !ir_definition_is_final(table);
        int64_t stride = place->displacement.stride, offset = place->displacement.offset;
        offset = stride ? (offset % stride + stride) % stride : offset;
        for (; offset >= 0 && (uint64_t)offset < table->data_size; offset += stride ? stride : INT64_MIN)
            read_entry(tracer, table, (uint64_t)offset, then, pointees);
    }
}

static void trace_parameter(Tracer *tracer, const Instruction *parameter, Displacement displacement, Pointees *pointees,
                            int depth) {
    const Symbol *symbol = parameter->block->function->symbol;
    const Instructions *calls = &tracer->graph->calls_to[symbol->id];
    tracer->is_unknown |= !callers_are_known(tracer->graph, symbol);
    for (size_t i = 0; i < calls->count; i++) {
        if (parameter->index < calls->items[i]->signature->count)
            trace(tracer, calls->items[i]->operands[1 + parameter->index], displacement, pointees, depth);
        else
            tracer->is_unknown = true;
    }
}

static void trace_element(Tracer *tracer, const Instruction *element, Displacement displacement, Pointees *pointees,
                          int depth) {
    ValueRange index = value_range(tracer->graph, element->operands[1]);
    bool is_listed = index.high - index.low < MOST_LISTED_INDICES && index.low >= INT32_MIN &&
                     index.high <= INT32_MAX && llabs(element->scale) <= INT32_MAX;
    if (!is_listed) {
        displacement.stride = greatest_common_divisor(displacement.stride, element->scale);
        index = (ValueRange){0, 0};
    }
    for (int64_t i = (int64_t)index.low; i <= index.high; i++)
        trace(tracer, element->operands[0],
              (Displacement){displacement.offset + i * element->scale, displacement.stride}, pointees, depth);
}

static void trace(Tracer *tracer, const Instruction *value, Displacement displacement, Pointees *pointees, int depth) {
    tracer->is_unknown |= depth > DEEPEST_TABLE;
    if (tracer->is_unknown || !visit(tracer, pointees, value, &displacement))
        return;
    if (value->opcode == OP_ADDRESS)
        PUSH(&tracer->arena, pointees->all, ((Pointee){value->symbol, displacement}));
    else if (value->opcode == OP_LOAD)
        trace_load(tracer, value, displacement, pointees, depth);
    else if (value->opcode == OP_PARAMETER)
        trace_parameter(tracer, value, displacement, pointees, depth);
    else if (value->opcode == OP_ELEMENT)
        trace_element(tracer, value, displacement, pointees, depth);
    else if (value->opcode == OP_ASM && value->operand_count && !*value->text)
        trace(tracer, value->operands[0], displacement, pointees, depth);
    else if (value->opcode == OP_PHI)
        for (uint32_t i = 0; i < value->operand_count; i++)
            trace(tracer, value->operands[i], displacement, pointees, depth);
    else // a member of a null table cannot be read, but an address that is added to null can be called
        tracer->is_unknown = !ir_equals(value, 0) || (!depth && (displacement.offset || displacement.stride));
}

// Ordinary data cannot be executed, so no call that returns goes there.
static bool is_data(const Symbol *symbol) {
    return !(symbol->flags & SYMBOL_FUNCTION) && ir_definition_is_final(symbol) && !symbol->section;
}

Symbols find_indirect_callees(Arena *arena, const CallGraph *graph, const Instruction *call) {
    Tracer tracer = {.graph = graph};
    Pointees pointees = {0};
    Symbols callees = {0};
    Map listed = {0};
    trace(&tracer, call->operands[0], (Displacement){0}, &pointees, 0);
    for (const Pointee *pointee = pointees.all.items; pointee < END(pointees.all); pointee++) {
        const Symbol *symbol = pointee->symbol, *body = symbol;
        while (body->alias_of && !(body->flags & SYMBOL_INDIRECT))
            body = body->alias_of;
        if (is_data(body))
            continue;
        tracer.is_unknown |= !body->function || body->linkage == LINKAGE_INLINE_ONLY || pointee->displacement.offset ||
                             pointee->displacement.stride;
        if (!map_get(&listed, symbol->name))
            PUSH(arena, callees, symbol);
        map_put(&tracer.arena, &listed, symbol->name, &tracer);
    }
    arena_free(&tracer.arena);
    return tracer.is_unknown ? (Symbols){0} : callees;
}

// The mark's text is empty if the targets are unknown. It has their names, since the linker may override a weak one.
static void mark_call(const CallGraph *graph, Instruction *call) {
    Arena arena = {0};
    Symbols callees = find_indirect_callees(&arena, graph, call);
    Text names = {0};
    for (size_t i = 0; i < callees.count; i++)
        text_format(&names, "%s ", callees.items[i]->name);
    mark_insert(call, (FlowMark){.kind = MARK_TARGETS, .text = names.data});
    text_free(&names);
    arena_free(&arena);
}

void mark_call_targets(Module *module, const CallGraph *graph) {
    FOR_EACH_FUNCTION (function, module) {
        const Instructions *calls = &graph->calls_from[function->symbol->id];
        for (size_t i = 0; i < calls->count; i++)
            if (!ir_direct_callee(calls->items[i]))
                mark_call(graph, calls->items[i]);
    }
}
