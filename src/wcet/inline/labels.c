// Measures what inlining each site alone does to the bound. One build serves both memories.
#include "wcet/wcet_inline.h"

#include <math.h>
#include <string.h>

enum { MOST_SITES_FOR_OPTIMUM = 10 };

static void add_trial(cJSON *object, Trial trial) {
    for (CodeMemory memory = 0; memory < MEMORY_COUNT; memory++)
        cJSON_AddNumberToObject(object, MEMORY_NAMES[memory], trial.cycles[memory]);
    cJSON_AddNumberToObject(object, "code_bytes", trial.code_bytes);
}

static void add_optimum(cJSON *optimum, Study *study, bool *chosen) {
    Trial best[MEMORY_COUNT];
    for (size_t choice = 0; choice < (size_t)1 << study->sites.count; choice++) {
        for (size_t i = 0; i < study->sites.count; i++)
            chosen[i] = choice >> i & 1;
        Trial trial = study_try(study, chosen);
        for (CodeMemory memory = 0; memory < MEMORY_COUNT; memory++)
            if (!choice || trial.cycles[memory] < best[memory].cycles[memory])
                best[memory] = trial;
    }
    for (CodeMemory memory = 0; memory < MEMORY_COUNT; memory++)
        add_trial(cJSON_AddObjectToObject(optimum, MEMORY_NAMES[memory]), best[memory]);
}

void study_label(Study *study, const LabelOptions *options) {
    const float *features[MEMORY_COUNT];
    study->allowance = INFINITY;
    for (CodeMemory memory = 0; memory < MEMORY_COUNT; memory++) {
        study->wants[memory] = true;
        features[memory] = study_survey(study, memory);
    }
    bool *chosen = NEW_ARRAY(study->arena, bool, study->sites.count + 1);
    cJSON *document = document_create("hunch-wcet-labels", WCET_LABELS_VERSION);
    json_add_text(document, "program", options->program);
    if (options->code_base)
        json_add_text(document, "code_base", options->code_base);
    cJSON_AddItemToObject(document, "features", cJSON_CreateStringArray(WCET_SCHEMA.names, (int)WCET_SCHEMA.count));
    add_trial(cJSON_AddObjectToObject(document, "reference"), study_try(study, chosen));
    cJSON *sites = cJSON_AddArrayToObject(document, "sites");
    for (size_t i = 0; i < study->sites.count; i++) {
        progress_show(options->program, (double)i / (double)study->sites.count);
        const Instruction *call = study->sites.items[i];
        cJSON *site = json_append_object(sites);
        json_add_text(site, "caller", call->block->function->symbol->source_name);
        json_add_text(site, "callee", ir_direct_callee(call)->source_name);
        cJSON_AddNumberToObject(site, "line", call->location.line);
        chosen[i] = true;
        add_trial(cJSON_AddObjectToObject(site, "inlined"), study_try(study, chosen));
        chosen[i] = false;
        for (CodeMemory memory = 0; memory < MEMORY_COUNT; memory++)
            cJSON_AddItemToObject(
                site, MEMORY_NAMES[memory],
                cJSON_CreateFloatArray(features[memory] + i * WCET_SCHEMA.count, (int)WCET_SCHEMA.count));
    }
    if (options->wants_optimum && study->sites.count <= MOST_SITES_FOR_OPTIMUM)
        add_optimum(cJSON_AddObjectToObject(document, "optimum"), study, chosen);
    progress_show(NULL, 0);
    document_write(options->path, document);
}
