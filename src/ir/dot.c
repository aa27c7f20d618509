// Control-flow graphs for Graphviz, with each edge as thick as it is likely.
#include "ir/ir.h"

static void add_label_text(const char *string, Text *output) {
    Arena scratch = {0};
    for (const char *next = valid_utf8(&scratch, string); *next; next++) {
        if (*next == '&')
            text_add(output, "&amp;"); // Graphviz reads entities in labels
        else if (*next == '"' || *next == '\\')
            text_format(output, "\\%c", *next);
        else
            text_append(output, next, 1);
    }
    arena_free(&scratch);
}

static void print_block(const Block *block, Text *output) {
    uint32_t function_id = block->function->symbol->id;
    text_format(output, "    f%ub%u [label=\"b%u:\\l", function_id, block->id, block->id);
    FOR_EACH_INSTRUCTION (instruction, block) {
        Text line = {0};
        ir_print_instruction(instruction, &line);
        add_label_text(line.data, output);
        text_add(output, "\\l");
        text_free(&line);
    }
    text_add(output, "\"];\n");
    for (uint32_t i = 0; i < block->last->exit.edge_count; i++) {
        Edge edge = block->last->exit.edges[i];
        text_format(output, "    f%ub%u -> f%ub%u", function_id, block->id, function_id, edge.target->id);
        if (block->last->exit.evidence != EVIDENCE_NONE)
            text_format(output, " [label=\"%.0f%%\", penwidth=%.2f]", 100 * edge.probability,
                        0.5 + 3 * edge.probability);
        text_add(output, ";\n");
    }
}

void ir_print_dot(const Module *module, Text *output) {
    text_add(output, "digraph module {\n  node [shape=box, fontname=monospace];\n");
    FOR_EACH_FUNCTION (function, module) {
        text_format(output, "  subgraph cluster_%u {\n    label=\"", function->symbol->id);
        add_label_text(function->symbol->name, output);
        text_add(output, "\";\n");
        FOR_EACH_BLOCK (block, function)
            print_block(block, output);
        text_add(output, "  }\n");
    }
    text_add(output, "}\n");
}
