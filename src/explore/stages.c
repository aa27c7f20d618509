// The IR after each pass. A function that a pass left alone shares its version with the stage before.
#include "explorer.h"

#include <math.h>
#include <string.h>

typedef struct Snapshot {
    Explorer *explorer;
    Function *function;
    Subject *subject;
    Arena arena;
    uint32_t *value_names, *block_names; // by id
    Text text;
} Snapshot;

static double rounded(double value) { return round(value * 1e4) / 1e4; }

static void find_names(Snapshot *snapshot, Subject *subject) {
    const Function *function = snapshot->function;
    Arena *arena = snapshot->explorer->arena;
    follow_function(arena, subject, function);
    snapshot->value_names = NEW_ARRAY(&snapshot->arena, uint32_t, function->value_count);
    snapshot->block_names = NEW_ARRAY(&snapshot->arena, uint32_t, function->blocks.count);
    FOR_EACH_BLOCK (block, function) {
        snapshot->block_names[block->id] = name_of(arena, &subject->blocks, block);
        FOR_EACH_INSTRUCTION (instruction, block)
            snapshot->value_names[instruction->id] = name_of(arena, &subject->values, instruction);
    }
}

// The printer spells ids, which every pass renumbers. This swaps them with the lasting names, and a second call undoes
// it.
static void swap_names(Snapshot *snapshot) {
    uint32_t position = 0;
    FOR_EACH_BLOCK (block, snapshot->function) {
        uint32_t name = snapshot->block_names[block_index];
        snapshot->block_names[block_index] = block->id;
        block->id = name;
        FOR_EACH_INSTRUCTION (instruction, block) {
            name = snapshot->value_names[position];
            snapshot->value_names[position++] = instruction->id;
            instruction->id = name;
        }
    }
}

static int take_text(Snapshot *snapshot) {
    int number = string_number(snapshot->explorer, snapshot->text.data, snapshot->text.length);
    snapshot->text.length = 0;
    return number;
}

static int variable_of(Snapshot *snapshot, const Instruction *instruction) {
    Arena *arena = snapshot->explorer->arena;
    void **known = instruction->opcode == OP_PHI
                       ? map_place(arena, &snapshot->subject->variables, &instruction->id, sizeof instruction->id)
                       : NULL;
    if (known && instruction->variable)
        *known = arena_format(arena, "%s", instruction->variable);
    text_add(&snapshot->text, known && *known ? *known : "");
    return take_text(snapshot);
}

// A row is a place, the instruction's name, and strings for its text, its inlining context and a phi's variable.
static void add_code(Snapshot *snapshot, cJSON *blocks) {
    swap_names(snapshot);
    cJSON *item = blocks->child;
    FOR_EACH_BLOCK (block, snapshot->function) {
        cJSON *rows = cJSON_AddArrayToObject(item, "code");
        FOR_EACH_INSTRUCTION (instruction, block) {
            Location at = instruction->location;
            ir_print_instruction(instruction, &snapshot->text);
            int text = take_text(snapshot);
            ir_print_context(instruction->context, &snapshot->text);
            int context = take_text(snapshot);
            int variable = variable_of(snapshot, instruction);
            int row[] = {file_number(snapshot->explorer, at.file),
                         (int)at.line,
                         (int)at.column,
                         (int)instruction->id,
                         text,
                         context,
                         variable};
            append_row(rows, row, COUNT_OF(row));
        }
        item = item->next;
    }
    swap_names(snapshot);
}

static void add_values(const Snapshot *snapshot, cJSON *item, const char *key, const Instructions *values) {
    cJSON *names = cJSON_AddArrayToObject(item, key);
    for (size_t i = 0; i < values->count; i++)
        cJSON_AddItemToArray(names, cJSON_CreateNumber(snapshot->value_names[values->items[i]->id]));
}

// Edges name blocks by position, and have a probability once something has estimated it.
static void add_edges(cJSON *item, const Instruction *ending) {
    cJSON *edges = cJSON_AddArrayToObject(item, "edges");
    for (uint32_t i = 0; i < ending->exit.edge_count; i++) {
        cJSON *edge = append_row(edges, (int[]){(int)ending->exit.edges[i].target->id}, 1);
        if (is_decision(ending) && ending->exit.evidence != EVIDENCE_NONE)
            cJSON_AddItemToArray(edge, cJSON_CreateNumber(rounded(ending->exit.edges[i].probability)));
    }
    if (ending->opcode == OP_BRANCH)
        cJSON_AddNumberToObject(item, "true", ending->exit.is_inverted);
}

static cJSON *describe_version(Snapshot *snapshot) {
    const Function *function = snapshot->function;
    Dominators dominators = find_dominators(&snapshot->arena, function);
    Loops loops = find_loops(&snapshot->arena, function, &dominators);
    Liveness liveness = find_liveness(&snapshot->arena, function);
    const double *frequencies = block_frequencies(&snapshot->arena, function);
    cJSON *version = cJSON_CreateObject(), *blocks = cJSON_AddArrayToObject(version, "blocks");
    Pictures pictures = draw_function(snapshot->explorer, &snapshot->arena, function, &dominators, &loops);
    cJSON_AddNumberToObject(version, "flow", pictures.flow);
    cJSON_AddNumberToObject(version, "dominators", pictures.dominators);
    if (function->optimization_tier == TIER_HOT || function->optimization_tier == TIER_COLD)
        json_add_text(version, "tier", function->optimization_tier == TIER_HOT ? "hot" : "cold");
    FOR_EACH_BLOCK (block, function) {
        cJSON *item = json_append_object(blocks);
        const Loop *loop = loops.of_block[block->id];
        cJSON_AddNumberToObject(item, "name", snapshot->block_names[block->id]);
        cJSON_AddNumberToObject(item, "runs", rounded(frequencies[block->id]));
        if (pictures.shown_as[block->id] != block->id)
            cJSON_AddNumberToObject(item, "folded", pictures.shown_as[block->id]);
        if (dominators.parent[block->id])
            cJSON_AddNumberToObject(item, "dominator", dominators.parent[block->id]->id);
        if (loop)
            cJSON_AddItemToObject(item, "loop",
                                  cJSON_CreateIntArray((int[]){(int)loop->header->id, (int)loop->depth}, 2));
        add_edges(item, block->last);
        add_values(snapshot, item, "in", &liveness.live_in[block->id]);
        add_values(snapshot, item, "out", &liveness.live_out[block->id]);
    }
    add_code(snapshot, blocks);
    return version;
}

// Versions are kept as printed text, which is far smaller than cJSON's nodes and is its own key.
static uint32_t version_number(Explorer *explorer, Subject *subject, Function *function) {
    Snapshot snapshot = {.explorer = explorer, .function = function, .subject = subject};
    find_names(&snapshot, subject);
    cJSON *version = describe_version(&snapshot);
    char *printed = cJSON_PrintUnformatted(version);
    if (!printed)
        fail_out_of_memory();
    size_t known = explorer->version_numbers.count;
    uint32_t number = number_of(explorer->arena, &explorer->version_numbers, printed, strlen(printed));
    if (number == known)
        cJSON_AddItemToArray(explorer->versions, cJSON_CreateRaw(printed));
    cJSON_free(printed);
    cJSON_Delete(version);
    text_free(&snapshot.text);
    arena_free(&snapshot.arena);
    return number;
}

void explorer_add_stage(Module *module, const char *pass, void *data) {
    Explorer *explorer = data;
    if (module != explorer->module) // inlining for the worst case tries its choices on copies
        return;
    const char *stage = arena_format(explorer->arena, "%d", cJSON_GetArraySize(explorer->stages));
    cJSON_AddItemToArray(explorer->stages, cJSON_CreateString(valid_utf8(explorer->arena, pass)));
    FOR_EACH_FUNCTION (function, module) {
        Subject *subject = subject_of(explorer, function->symbol);
        if (subject)
            cJSON_AddNumberToObject(subject->stages, stage, version_number(explorer, subject, function));
    }
    if (!strcmp(pass, "predict"))
        explain_decisions(explorer, module, STAGE_PARSE);
    else if (!strcmp(pass, "inline"))
        inherit_explanations(explorer, module);
    else if (!strcmp(pass, "predict-context") && !strcmp(explorer->predict->predictor, "gnn"))
        explain_decisions(explorer, module, STAGE_CONTEXT);
}
