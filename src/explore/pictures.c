// Graphviz places the blocks and routes the edges, and the page draws them. Only numbers go into the DOT text, so equal
// shapes share one layout, and no name can be mistaken for markup.
#include "explorer.h"

#include <string.h>

// dot's time grows much faster than a graph does.
enum { MOST_BLOCKS = 200, MOST_EDGES = 400, MOST_DRAWN_BLOCKS = 30000 };

static int picture_number(Explorer *explorer, const Function *function, Text *edges) {
    text_add(edges, "0");
    size_t known = explorer->picture_numbers.count;
    int number = -1;
    if (map_find(&explorer->picture_numbers, edges->data, edges->length) ||
        explorer->drawn_blocks + function->blocks.count <= MOST_DRAWN_BLOCKS)
        number = (int)number_of(explorer->arena, &explorer->picture_numbers, edges->data, edges->length);
    if (explorer->picture_numbers.count > known) {
        explorer->drawn_blocks += function->blocks.count;
        text_format(&explorer->pictures,
                    "digraph { nodesep=0.25 ranksep=0.28 nslimit=4 mclimit=0.5\n"
                    "node [shape=box fixedsize=true width=2.3 height=0.56 label=\"\"] edge [fontsize=12]\n%s }\n",
                    edges->data);
    }
    text_free(edges);
    return number;
}

int picture_of_flow(Explorer *explorer, const Function *function) {
    size_t edge_count = 0;
    FOR_EACH_BLOCK (block, function)
        edge_count += block->last->exit.edge_count;
    if (function->blocks.count > MOST_BLOCKS || edge_count > MOST_EDGES)
        return -1;
    Text edges = {0};
    FOR_EACH_BLOCK (block, function)
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++) // the label keeps room for a probability
            text_format(&edges, "%u->%u%s\n", block->id, block->last->exit.edges[i].target->id,
                        is_decision(block->last) ? "[label=0000000]" : "");
    return picture_number(explorer, function, &edges);
}

int picture_of_dominators(Explorer *explorer, const Function *function, const Dominators *dominators) {
    if (function->blocks.count > MOST_BLOCKS)
        return -1;
    Text edges = {0};
    FOR_EACH_BLOCK (block, function)
        if (dominators->parent[block->id])
            text_format(&edges, "%u->%u\n", dominators->parent[block->id]->id, block->id);
    return picture_number(explorer, function, &edges);
}

// One run of dot lays out every picture. Each is a string in dot's "plain" format.
void lay_out_pictures(Explorer *explorer) {
    static const char END[] = "stop\n";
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
    for (const char *end; (end = strstr(next, END)); next = end + strlen(END), count++)
        cJSON_AddItemToArray(layouts, cJSON_CreateString(arena_string(arena, next, (size_t)(end - next))));
    // dot also exits with 1 when it could not route some edge well, and has drawn it all the same.
    if (count != explorer->picture_numbers.count)
        fail("Graphviz's dot laid out %zu of %zu pictures, and exited with status %d\n%s", count,
             explorer->picture_numbers.count, status, file_read(arena, dot.error_path, NULL));
}
