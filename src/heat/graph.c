// A module as the heat network sees it: a vertex for each region, with arcs from a region to its inner loops and to the
// functions that it calls.
#include "heat/regions.h"

#include <string.h>

enum { ROLE_FUNCTION, ROLE_FILE, ROLE_CALLEE, ROLE_TEST, ROLE_STRING };

typedef struct Drawing {
    Arena *arena;
    const ModuleHeat *heat;
    uint32_t *first_vertex; // by symbol id
    uint32_t options_each;
    VECTOR(Arc) arcs;
    VECTOR(Option) options;
    VECTOR(Entry) vertex_entries, option_entries;
    WordList words;
} Drawing;

static uint32_t outermost_vertex(const Drawing *drawing, const Symbol *symbol) {
    return drawing->first_vertex[symbol->id] + (uint32_t)drawing->heat->functions[symbol->id].loops.all.count;
}

static void add_name(Drawing *drawing, uint32_t role, const char *name) {
    if (name)
        add_name_words(&drawing->words, role, name, strcspn(name, "."));
}

static void draw_block(Drawing *drawing, const Block *block, uint32_t vertex) {
    static const char *const MARKERS[] = {"then:", NULL};
    FOR_EACH_INSTRUCTION (call, block) {
        const Symbol *callee = ir_direct_callee(call);
        if (callee)
            add_name(drawing, ROLE_CALLEE, callee->source_name);
        if (callee && callee->function)
            PUSH(drawing->arena, drawing->arcs, ((Arc){vertex, outermost_vertex(drawing, callee)}));
    }
    if (block->last->opcode == OP_BRANCH)
        add_phrase_words(&drawing->words, block->last->exit.edges[0].words, MARKERS,
                         (const int[]){ROLE_STRING, ROLE_TEST});
}

static void draw_region(Drawing *drawing, const Function *function, uint32_t id, const Blocks *blocks) {
    const Symbol *symbol = function->symbol;
    const FunctionHeat *own = &drawing->heat->functions[symbol->id];
    const Loop *loop = id < own->loops.all.count ? own->loops.all.items[id] : NULL;
    uint32_t first = drawing->first_vertex[symbol->id], vertex = first + id, top = outermost_vertex(drawing, symbol);
    uint32_t outer = loop && loop->parent ? first + loop->parent->id : top;
    for (uint32_t i = 0; i < REGION_FEATURE_COUNT; i++)
        PUSH(drawing->arena, drawing->vertex_entries, ((Entry){vertex, i, own->regions[id].features[i]}));
    if (loop) {
        PUSH(drawing->arena, drawing->arcs, ((Arc){outer, vertex}));
        PUSH(drawing->arena, drawing->option_entries, ((Entry){(uint32_t)drawing->options.count, 0, 1}));
    }
    const Context *context = loop ? loop->header->last->context : NULL;
    add_name(drawing, ROLE_FUNCTION, context ? context->callee : NULL);
    add_name(drawing, ROLE_FUNCTION, symbol->source_name);
    add_name(drawing, ROLE_FILE, symbol->location.file ? path_base_name(symbol->location.file) : NULL);
    for (size_t i = 0; i < blocks->count; i++)
        draw_block(drawing, blocks->items[i], vertex);
    for (uint32_t i = 0; i < drawing->options_each; i++) {
        PUSH(drawing->arena, drawing->options, ((Option){vertex, top, outer}));
        finish_words(&drawing->words);
    }
}

Graph draw_regions(Arena *arena, const Module *module, const ModuleHeat *heat, uint32_t options_each) {
    Drawing drawing = {arena, heat, NEW_ARRAY(arena, uint32_t, module->symbols.count), options_each,
                       .words.arena = arena};
    uint32_t count = 0;
    FOR_EACH_FUNCTION (function, module) {
        drawing.first_vertex[function->symbol->id] = count;
        count = outermost_vertex(&drawing, function->symbol) + 1;
    }
    FOR_EACH_FUNCTION (function, module) {
        const Loops *loops = &heat->functions[function->symbol->id].loops;
        Blocks *blocks = NEW_ARRAY(arena, Blocks, loops->all.count + 1);
        FOR_EACH_BLOCK (block, function)
            PUSH(arena, blocks[region_of(loops, block)], block);
        for (uint32_t id = 0; id <= loops->all.count; id++)
            draw_region(&drawing, function, id, &blocks[id]);
    }
    return (Graph){count,
                   (uint32_t)drawing.arcs.count,
                   (uint32_t)drawing.options.count,
                   (uint32_t)drawing.vertex_entries.count,
                   (uint32_t)drawing.option_entries.count,
                   drawing.arcs.items,
                   drawing.options.items,
                   drawing.vertex_entries.items,
                   drawing.option_entries.items,
                   .word_count = (uint32_t)drawing.words.entries.count,
                   drawing.words.entries.items};
}

static Graph copy_graph(Arena *arena, Graph graph) {
    graph.arcs = arena_copy(arena, graph.arcs, graph.arc_count * sizeof(Arc));
    graph.options = arena_copy(arena, graph.options, graph.option_count * sizeof(Option));
    graph.vertex_entries = arena_copy(arena, graph.vertex_entries, graph.vertex_entry_count * sizeof(Entry));
    graph.option_entries = arena_copy(arena, graph.option_entries, graph.option_entry_count * sizeof(Entry));
    graph.words = arena_copy(arena, graph.words, graph.word_count * sizeof(Entry));
    return graph;
}

void heat_add_samples(Collector *collector, const Module *module, bool is_inlined, double weight) {
    Arena scratch = {0};
    Module *counted = ir_copy_module(module);
    profile_measure(collector->profile, counted,
                    is_inlined && !collector->pools_contexts ? MATCH_EXACT : MATCH_NEAREST);
    ModuleHeat predicted = find_regions(&scratch, module), measured = find_regions(&scratch, counted);
    Samples *samples = &collector->program.regions;
    Graph graph = draw_regions(&scratch, module, &predicted, 2);
    if (graph.vertex_count)
        PUSH(collector->arena, samples->graphs, copy_graph(collector->arena, graph));
    FOR_EACH_FUNCTION (function, module) {
        const FunctionHeat *own = &predicted.functions[function->symbol->id];
        const Region *ran = measured.functions[ir_find_symbol(counted, function->symbol->name)->id].regions;
        for (size_t id = 0; id <= own->loops.all.count; id++) {
            const Region *region = &own->regions[id];
            double by_branches = region->cycles * predicted.size / (predicted.cycles * region->size + 1e-30);
            EdgeOutcome outcome = {is_inlined ? OUTCOME_IS_INLINED : 0, .count = MINIMUM(ran[id].cycles, 1e20),
                                   MAXIMUM(by_branches, 1e-30), NOT_KNOWN, NOT_KNOWN};
            PUSH(collector->arena, samples->outcomes, outcome);
            outcome.count = region->size * weight;
            PUSH(collector->arena, samples->outcomes, outcome);
        }
    }
    ir_free_module(counted);
    arena_free(&scratch);
}
