// What each predictor says of each branch and switch, and which features moved the network.
#include "explorer.h"

#include <math.h>
#include <string.h>

// Occlusion runs the network some fifty times, so it stops after this many blocks at each stage.
enum { MOST_EXPLAINED_BLOCKS = 5000 };

static const struct {
    const char *name; // as --predict spells it
    Predictor predictor;
} PREDICTORS[] = {{"gnn-parse", PREDICT_NETWORK}, {"trees", PREDICT_TREES}, {"wu-larus", PREDICT_WU_LARUS}};

typedef struct Panel {
    Explorer *explorer;
    Stage stage;
    Model models[COUNT_OF(PREDICTORS)]; // the first is the stage's network; the others serve before inlining only
    const ModuleFacts *facts;
} Panel;

// The edge that is talked about: where the source's condition is true, or a switch's likeliest.
static uint32_t edge_in_question(const Instruction *ending) {
    if (ending->opcode == OP_SWITCH)
        return ir_likeliest_edge(ending);
    return ending->opcode == OP_BRANCH && ending->exit.is_inverted;
}

// A feature that is one member of its family states a fact about this branch. A family's own phrase is only a topic.
static bool is_fact(Arena *arena, const char *feature, const char *phrase) {
    const char *member = strchr(strchr(feature, '.') + 1, '.');
    const char *topic = member ? feature_phrase(arena, arena_string(arena, feature, (size_t)(member - feature))) : NULL;
    return topic && strcmp(phrase, topic) != 0;
}

// Two families can say the same thing, and then the stronger speaks for both.
static void add_influences(Explorer *explorer, cJSON *item, const Explanation *explanation) {
    cJSON *pushes = cJSON_AddObjectToObject(item, "pushes"), *facts = cJSON_AddArrayToObject(item, "facts");
    Arena scratch = {0};
    Map said = {0};
    for (size_t i = 0; i < INFLUENCE_COUNT && explanation->influences[i].feature; i++) {
        const char *feature = explanation->influences[i].feature, *phrase = feature_phrase(&scratch, feature);
        if (!phrase || map_get(&said, phrase))
            continue;
        map_put(&scratch, &said, phrase, item);
        cJSON_AddNumberToObject(pushes, feature, round(100 * explanation->influences[i].push) / 100);
        if (is_fact(&scratch, feature, phrase))
            cJSON_AddItemToArray(facts, cJSON_CreateString(feature));
        if (!cJSON_GetObjectItemCaseSensitive(explorer->phrases, feature))
            json_add_text(explorer->phrases, feature, phrase);
    }
    arena_free(&scratch);
}

static void attach_explanation(Explorer *explorer, Subject *subject, const Instruction *ending, size_t number) {
    const char *name = arena_format(explorer->arena, "%u", name_of(explorer->arena, &subject->values, ending));
    cJSON_DeleteItemFromObjectCaseSensitive(subject->decisions, name);
    cJSON_AddNumberToObject(subject->decisions, name, (double)number);
}

void inherit_explanations(Explorer *explorer, const Module *module) {
    FOR_EACH_FUNCTION (function, module) {
        Subject *subject = subject_of(explorer, function->symbol);
        FOR_EACH_BLOCK (block, function) {
            if (!subject || !is_decision(block->last))
                continue;
            uintptr_t original = (uintptr_t)map_get(&explorer->origins, decision_origin(explorer->arena, block->last));
            if (original)
                attach_explanation(explorer, subject, block->last, original - 1);
        }
    }
}

// Files a new explanation under the instruction. One made after inlining refers to that of the original.
static cJSON *add_explanation(const Panel *panel, Subject *subject, const Instruction *ending) {
    Explorer *explorer = panel->explorer;
    const char *origin = decision_origin(explorer->arena, ending);
    cJSON *item = json_append_object(explorer->explanations);
    size_t number = explorer->explanation_count++;
    uintptr_t original = (uintptr_t)map_get(&explorer->origins, origin);
    if (panel->stage == STAGE_PARSE)
        map_put(explorer->arena, &explorer->origins, origin, (void *)(uintptr_t)(number + 1));
    else if (original)
        cJSON_AddNumberToObject(item, "original", (double)(original - 1));
    cJSON_AddNumberToObject(item, "edge", edge_in_question(ending));
    attach_explanation(explorer, subject, ending, number);
    return item;
}

static void explain_function(Arena *scratch, const Panel *panel, Subject *subject, const Function *function) {
    Samples samples = {0};
    if (!samples_add_with_facts(scratch, &samples, function, panel->facts))
        return;
    Explanation *explanations = NEW_ARRAY(scratch, Explanation, function->blocks.count);
    Instructions endings = {0};
    uint32_t first_option = 0;
    FOR_EACH_BLOCK (block, function) {
        if (!is_decision(block->last))
            continue;
        explanations[endings.count].option = first_option + edge_in_question(block->last);
        first_option += block->last->exit.edge_count;
        PUSH(scratch, endings, block->last);
    }
    size_t *explained = &panel->explorer->explained_blocks[panel->stage];
    bool is_affordable = *explained + function->blocks.count <= MOST_EXPLAINED_BLOCKS;
    if (is_affordable) {
        *explained += function->blocks.count;
        explain_options(scratch, &panel->models[0].network, samples.graphs.items, explanations, endings.count);
    }
    const double *answers[COUNT_OF(PREDICTORS)] = {0};
    for (size_t i = 0; panel->stage == STAGE_PARSE && i < COUNT_OF(PREDICTORS); i++)
        answers[i] =
            model_predict(scratch, &panel->models[i], guards_parse(panel->explorer->predict->guards), &samples);
    for (size_t i = 0; i < endings.count; i++) {
        const Instruction *ending = endings.items[i];
        cJSON *item = add_explanation(panel, subject, ending), *said = cJSON_AddObjectToObject(item, "answers");
        if (ending->exit.evidence == EVIDENCE_PROGRAMMER) { // every predictor only repeats the hint
            cJSON_AddTrueToObject(item, "hinted");
            continue;
        }
        for (size_t p = 0; p < COUNT_OF(PREDICTORS) && answers[p]; p++)
            cJSON_AddNumberToObject(said, PREDICTORS[p].name, round(1e4 * answers[p][explanations[i].option]) / 1e4);
        if (panel->stage == STAGE_CONTEXT && ending->exit.evidence == EVIDENCE_PREDICTED)
            cJSON_AddNumberToObject(said, "gnn",
                                    round(1e4 * ending->exit.edges[edge_in_question(ending)].probability) / 1e4);
        if (is_affordable)
            add_influences(panel->explorer, item, &explanations[i]);
    }
}

void explain_decisions(Explorer *explorer, const Module *module, Stage stage) {
    Arena arena = {0};
    Panel panel = {.explorer = explorer, .stage = stage, .facts = gather_facts(&arena, module)};
    for (size_t i = 0; i < (stage == STAGE_PARSE ? COUNT_OF(PREDICTORS) : 1); i++) {
        Predictor predictor = PREDICTORS[i].predictor;
        const char *path = arena_format(&arena, "%s/%s", explorer->predict->models,
                                        predictor == PREDICT_TREES ? TREES_FILE : NETWORK_FILES[stage]);
        panel.models[i] =
            predictor == PREDICT_WU_LARUS ? (Model){.predictor = predictor} : model_read(&arena, predictor, path);
    }
    FOR_EACH_FUNCTION (function, module) {
        Subject *subject = subject_of(explorer, function->symbol);
        Arena scratch = {0};
        if (subject && (stage == STAGE_PARSE || has_inlined_decision(function)))
            explain_function(&scratch, &panel, subject, function);
        arena_free(&scratch);
    }
    arena_free(&arena);
}
