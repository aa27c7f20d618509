// Finds what an indirect call can reach, by following its pointer back through phis, const tables and the parameters
// of functions whose callers are all known. Anything else is unknown, which the analysis reports.
#include "hunch/wcet.h"

typedef VECTOR(const Symbol *) Symbols;

typedef struct Tracer {
    Arena arena;
    const CallGraph *graph;
    bool is_unknown;
} Tracer;

typedef struct Pointees {
    Symbols symbols; // the pointer is into one of these, or null
    Map seen;        // the values and symbols so far
} Pointees;

static bool is_new(Tracer *tracer, Pointees *pointees, const void *thing) {
    void **place = map_place(&tracer->arena, &pointees->seen, &thing, sizeof thing);
    bool was_missing = !*place;
    *place = tracer;
    return was_missing;
}

static void add_symbol(Tracer *tracer, Pointees *pointees, const Symbol *symbol) {
    while (symbol->alias_of)
        symbol = symbol->alias_of;
    if (is_new(tracer, pointees, symbol))
        PUSH(&tracer->arena, pointees->symbols, symbol);
}

static void trace(Tracer *tracer, const Instruction *value, Pointees *pointees, int depth);

static void trace_load(Tracer *tracer, const Instruction *load, Pointees *pointees, int depth) {
    Pointees tables = {0};
    trace(tracer, load->operands[0], &tables, depth + 1);
    for (size_t i = 0; i < tables.symbols.count; i++) {
        const Symbol *table = tables.symbols.items[i];
        tracer->is_unknown |= !(table->flags & SYMBOL_READ_ONLY) || !ir_definition_is_final(table);
        for (size_t entry = 0; entry < table->relocations.count; entry++)
            add_symbol(tracer, pointees, table->relocations.items[entry].target);
    }
}

static void trace_parameter(Tracer *tracer, const Instruction *parameter, Pointees *pointees, int depth) {
    const Symbol *symbol = parameter->block->function->symbol;
    const Instructions *calls = &tracer->graph->calls_to[symbol->id];
    tracer->is_unknown |= !callers_are_known(tracer->graph, symbol);
    for (size_t i = 0; i < calls->count; i++) {
        if (parameter->index < calls->items[i]->signature->count)
            trace(tracer, calls->items[i]->operands[1 + parameter->index], pointees, depth);
        else
            tracer->is_unknown = true;
    }
}

static void trace(Tracer *tracer, const Instruction *value, Pointees *pointees, int depth) {
    enum { DEEPEST_TABLE = 4 };
    tracer->is_unknown |= depth > DEEPEST_TABLE;
    if (tracer->is_unknown || !is_new(tracer, pointees, value))
        return;
    if (value->opcode == OP_ADDRESS)
        add_symbol(tracer, pointees, value->symbol);
    else if (value->opcode == OP_LOAD)
        trace_load(tracer, value, pointees, depth);
    else if (value->opcode == OP_PARAMETER)
        trace_parameter(tracer, value, pointees, depth);
    else if (value->opcode == OP_ELEMENT || (value->opcode == OP_ASM && value->operand_count && !*value->text))
        trace(tracer, value->operands[0], pointees, depth);
    else if (value->opcode == OP_PHI)
        for (uint32_t i = 0; i < value->operand_count; i++)
            trace(tracer, value->operands[i], pointees, depth);
    else
        tracer->is_unknown = value->opcode != OP_CONSTANT || value->number.integer != 0;
}

// The mark's text is empty if the targets are unknown.
static void mark_call(const CallGraph *graph, Instruction *call) {
    Tracer tracer = {.graph = graph};
    Pointees pointees = {0};
    trace(&tracer, call->operands[0], &pointees, 0);
    Text names = {0};
    for (size_t i = 0; i < pointees.symbols.count; i++) {
        const Symbol *symbol = pointees.symbols.items[i];
        if (symbol->function && ir_definition_is_final(symbol) && symbol->linkage != LINKAGE_INLINE_ONLY)
            text_format(&names, "%s ", symbol->name);
        else if (symbol->flags & SYMBOL_FUNCTION)
            tracer.is_unknown = true;
    }
    mark_insert(call, (Mark){.kind = MARK_TARGETS, .text = tracer.is_unknown ? "" : names.data});
    text_free(&names);
    arena_free(&tracer.arena);
}

void mark_call_targets(Module *module, const CallGraph *graph) {
    FOR_EACH_FUNCTION (function, module) {
        const Instructions *calls = &graph->calls_from[function->symbol->id];
        for (size_t i = 0; i < calls->count; i++)
            if (!ir_direct_callee(calls->items[i]))
                mark_call(graph, calls->items[i]);
    }
}
