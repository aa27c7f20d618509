// --emit=features and --emit=probabilities, as JSON.
#include "predict/predict.h"
#include "predict/samples.h"

#include <cjson/cJSON.h>
#include <math.h>

enum { PRINTED_FORMAT_VERSION = 1 };

static void add_rounded(cJSON *object, const char *key, double value) {
    cJSON_AddNumberToObject(object, key, round(value * 1e6) / 1e6);
}

static void add_text(cJSON *object, const char *key, const char *value) {
    Arena scratch = {0};
    cJSON_AddStringToObject(object, key, valid_utf8(&scratch, value ? value : ""));
    arena_free(&scratch);
}

static cJSON *new_document(void) {
    cJSON *root = cJSON_CreateObject();
    cJSON_AddNumberToObject(root, "version", PRINTED_FORMAT_VERSION);
    return root;
}

static void finish_document(cJSON *root, Text *output) {
    char *json = cJSON_Print(root);
    cJSON_Delete(root);
    if (!json)
        fail_out_of_memory();
    text_format(output, "%s\n", json);
    cJSON_free(json);
}

static const char *function_name(const Function *function) {
    return function->symbol->source_name ? function->symbol->source_name : function->symbol->name;
}

static cJSON *append_decision(cJSON *array, const Instruction *ending) {
    static const char *const EVIDENCE[] = {"none", "predicted", "programmer", "measured"};
    cJSON *object = json_append_object(array);
    Text context = {0};
    if (ending->context)
        ir_print_context(ending->context, &context);
    add_text(object, "file", ending->location.file);
    cJSON_AddNumberToObject(object, "line", ending->location.line);
    cJSON_AddNumberToObject(object, "column", ending->location.column);
    add_text(object, "function", function_name(ending->block->function));
    add_text(object, "context", context.data);
    add_text(object, "evidence", EVIDENCE[ending->exit.evidence]);
    text_free(&context);
    return object;
}

static void add_targets(cJSON *object, const Instruction *ending) {
    Arena scratch = {0};
    cJSON *targets = cJSON_AddArrayToObject(object, "targets");
    cJSON **cases = NEW_ARRAY(&scratch, cJSON *, ending->exit.edge_count);
    for (uint32_t i = 0; i < ending->exit.edge_count; i++) {
        cJSON *target = json_append_object(targets);
        cJSON_AddBoolToObject(target, "default", i == 0);
        cases[i] = cJSON_AddArrayToObject(target, "cases");
        add_rounded(target, "probability", ending->exit.edges[i].probability);
    }
    for (const SwitchCase *range = ending->exit.cases; range < ending->exit.cases + ending->exit.case_count; range++)
        cJSON_AddItemToArray(
            cases[range->edge],
            cJSON_CreateRaw(arena_format(&scratch, "[%lld, %lld]", (long long)range->low, (long long)range->high)));
    arena_free(&scratch);
}

void predict_print_probabilities(const Module *module, Text *output) {
    cJSON *root = new_document();
    cJSON *branches = cJSON_AddArrayToObject(root, "branches"), *switches = cJSON_AddArrayToObject(root, "switches");
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            const Instruction *ending = block->last;
            if (ending->opcode == OP_BRANCH)
                add_rounded(append_decision(branches, ending), "probability",
                            ending->exit.edges[ending->exit.is_inverted].probability);
            else if (ending->opcode == OP_SWITCH)
                add_targets(append_decision(switches, ending), ending);
        }
    }
    finish_document(root, output);
}

// Adds the entries of one row, and returns where the next row starts.
static const Entry *add_features(cJSON *object, Schema schema, uint32_t row, const Entry *entry, const Entry *end) {
    cJSON *features = cJSON_AddObjectToObject(object, "features");
    for (; entry < end && entry->row == row; entry++)
        add_rounded(features, schema.names[entry->column], entry->value);
    return entry;
}

static void add_graph(cJSON *object, const Function *function, const Graph *graph) {
    cJSON *blocks = cJSON_AddArrayToObject(object, "blocks"), *edges = cJSON_AddArrayToObject(object, "edges");
    const Entry *entry = graph->vertex_entries;
    FOR_EACH_BLOCK (block, function) {
        cJSON *vertex = json_append_object(blocks), *successors = cJSON_AddArrayToObject(vertex, "successors");
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            cJSON_AddItemToArray(successors, cJSON_CreateNumber(block->last->exit.edges[i].target->id));
        entry = add_features(vertex, vertex_inputs().schema, block->id, entry,
                             graph->vertex_entries + graph->vertex_entry_count);
    }
    entry = graph->option_entries;
    for (uint32_t i = 0; i < graph->option_count; i++) {
        cJSON *edge = json_append_object(edges);
        cJSON_AddNumberToObject(edge, "source", graph->options[i].source);
        cJSON_AddNumberToObject(edge, "target", graph->options[i].target);
        cJSON_AddNumberToObject(edge, "line", function->blocks.items[graph->options[i].source]->last->location.line);
        entry = add_features(edge, option_inputs().schema, i, entry, graph->option_entries + graph->option_entry_count);
    }
}

void predict_print_features(const Module *module, Text *output) {
    cJSON *root = new_document(), *functions = cJSON_AddArrayToObject(root, "functions");
    Arena arena = {0};
    const ModuleFacts *facts = gather_facts(&arena, module);
    FOR_EACH_FUNCTION (function, module) {
        Arena scratch = {0};
        Samples samples = {0};
        if (samples_add_with_facts(&scratch, &samples, function, facts)) {
            cJSON *object = json_append_object(functions);
            add_text(object, "function", function_name(function));
            add_graph(object, function, samples.graphs.items);
        }
        arena_free(&scratch);
    }
    arena_free(&arena);
    finish_document(root, output);
}
