// Graphviz places the blocks and routes the edges, and the page draws them. Only numbers go into the DOT text, so equal
// shapes share one layout, and no name can be mistaken for markup.
#include "explorer.h"

#include <string.h>

// dot's time grows much faster than a graph does. Past the last limit, new pictures are folded to the small size.
enum { MOST_NODES = 300, EDGES_PER_NODE = 2, SMALL_NODES = 24, MOST_DRAWN_BLOCKS = 30000 };

typedef struct Drawing {
    Arena *arena;
    const Function *function;
    uint32_t *shown_as, *sizes; // by block; a size is how many blocks it stands for
    size_t node_count, edge_count;
    Text edges;
    Map known_edges;
} Drawing;

static void start_drawing(Drawing *drawing) {
    const Function *function = drawing->function;
    drawing->sizes = NEW_ARRAY(drawing->arena, uint32_t, function->blocks.count);
    drawing->node_count = drawing->edge_count = drawing->edges.length = 0;
    drawing->known_edges = (Map){0};
    FOR_EACH_BLOCK (block, function)
        drawing->node_count += !drawing->sizes[drawing->shown_as[block->id]]++;
    text_add(&drawing->edges, "0\n");
}

static void add_edge(Drawing *drawing, const Block *from, const Block *to, bool has_label) {
    uint32_t ends[] = {drawing->shown_as[from->id], drawing->shown_as[to->id]};
    bool is_folded = drawing->sizes[ends[0]] > 1 || drawing->sizes[ends[1]] > 1;
    void **known = map_place(drawing->arena, &drawing->known_edges, ends, sizeof ends);
    if (is_folded && (*known || ends[0] == ends[1]))
        return;
    *known = drawing;
    drawing->edge_count++;
    // The label keeps room for a probability.
    text_format(&drawing->edges, "%u->%u%s\n", ends[0], ends[1], has_label && !is_folded ? "[label=0000000]" : "");
}

// Returns whether it is within the limit.
static bool draw_flow(Drawing *drawing, size_t limit) {
    start_drawing(drawing);
    FOR_EACH_BLOCK (block, drawing->function)
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            add_edge(drawing, block, block->last->exit.edges[i].target, is_decision(block->last));
    return drawing->node_count <= limit && drawing->edge_count <= EDGES_PER_NODE * limit;
}

// Joins each two neighbours in the order of the blocks.
static void fold_pairs(Drawing *drawing) {
    size_t count = drawing->function->blocks.count;
    uint32_t *joined = NEW_ARRAY(drawing->arena, uint32_t, count);
    for (uint32_t id = 0, position = 0, first = 0; id < count; id++)
        if (drawing->sizes[id])
            joined[id] = first = position++ % 2 ? first : id;
    for (size_t id = 0; id < count; id++)
        drawing->shown_as[id] = joined[drawing->shown_as[id]];
}

// Loops fold into their headers, the deepest first. One that is most of the function stays open, or nothing would show.
static void fold(Drawing *drawing, const Loops *loops, size_t limit) {
    uint32_t depth = 0;
    for (size_t i = 0; i < loops->all.count; i++)
        depth = MAXIMUM(depth, loops->all.items[i]->depth);
    for (; depth && !draw_flow(drawing, limit); depth--) {
        for (size_t i = 0; i < loops->all.count; i++) {
            const Loop *loop = loops->all.items[i];
            if (loop->depth != depth || 2 * loop->blocks.count > drawing->function->blocks.count)
                continue;
            for (size_t b = 0; b < loop->blocks.count; b++)
                drawing->shown_as[loop->blocks.items[b]->id] = loop->header->id;
        }
    }
    while (!draw_flow(drawing, limit))
        fold_pairs(drawing);
}

static int picture_number(Explorer *explorer, const Drawing *drawing) {
    size_t known = explorer->picture_numbers.count;
    uint32_t number =
        number_of(explorer->arena, &explorer->picture_numbers, drawing->edges.data, drawing->edges.length);
    if (number == known) {
        explorer->drawn_blocks += drawing->node_count;
        text_format(&explorer->pictures,
                    "digraph { nodesep=0.25 ranksep=0.28\n"
                    "node [shape=box fixedsize=true width=2.3 height=0.56 label=\"\"] edge [fontsize=12]\n%s }\n",
                    drawing->edges.data);
    }
    return (int)number;
}

Pictures draw_function(Explorer *explorer, Arena *scratch, const Function *function, const Dominators *dominators,
                       const Loops *loops) {
    Drawing drawing = {scratch, function, .shown_as = NEW_ARRAY(scratch, uint32_t, function->blocks.count)};
    FOR_EACH_BLOCK (block, function)
        drawing.shown_as[block->id] = block->id;
    draw_flow(&drawing, MOST_NODES);
    void **limit = map_place(explorer->arena, &explorer->shape_limits, drawing.edges.data, drawing.edges.length);
    if (!*limit)
        *limit = (void *)(uintptr_t)(explorer->drawn_blocks > MOST_DRAWN_BLOCKS ? SMALL_NODES : MOST_NODES);
    fold(&drawing, loops, (uintptr_t)*limit);
    Pictures pictures = {.flow = picture_number(explorer, &drawing), .shown_as = drawing.shown_as};
    start_drawing(&drawing);
    FOR_EACH_BLOCK (block, function)
        if (dominators->parent[block->id] && drawing.shown_as[block->id] == block->id)
            add_edge(&drawing, dominators->parent[block->id], block, false);
    pictures.dominators = picture_number(explorer, &drawing);
    text_free(&drawing.edges);
    return pictures;
}

// One run of dot lays out every picture. Each is a string in dot's "plain" format.
void lay_out_pictures(Explorer *explorer) {
    static const char STOP[] = "stop\n";
    Arena *arena = explorer->arena;
    cJSON *layouts = cJSON_AddArrayToObject(explorer->document, "pictures");
    if (!explorer->pictures.length)
        return;
    Process dot = {.input_path = temporary_path(arena, ".dot"),
                   .output_path = temporary_path(arena, ".txt"),
                   .error_path = temporary_path(arena, ".log")};
    PUSH(arena, dot.arguments, "dot");
    PUSH(arena, dot.arguments, "-Tplain");
    file_write(dot.input_path, explorer->pictures.data, explorer->pictures.length);
    text_free(&explorer->pictures);
    int status = process_run(&dot);
    size_t count = 0;
    const char *next = file_read(arena, dot.output_path, NULL);
    for (const char *end; (end = strstr(next, STOP)); next = end + strlen(STOP), count++)
        cJSON_AddItemToArray(layouts, cJSON_CreateString(arena_string(arena, next, (size_t)(end - next))));
    // dot also exits with 1 when it could not route some edge well, and has drawn it all the same.
    if (count != explorer->picture_numbers.count)
        fail("Graphviz's dot laid out %zu of %zu pictures, and exited with status %d\n%s", count,
             explorer->picture_numbers.count, status, file_read(arena, dot.error_path, NULL));
}
