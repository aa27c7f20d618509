// Gives each region its heat: as measured, or by the model, which is a Poisson regression on the region's features.
#include "hunch/document.h"
#include "internal.h"

#include <math.h>

enum { HEAT_FORMAT_VERSION = 1 };
#define MOST_LOGARITHM 8.0

typedef struct HeatModel {
    double bias, weights[REGION_FEATURE_COUNT];
} HeatModel;

static double read_weight(const cJSON *object, const char *name, const char *path) {
    double weight = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, name));
    if (!(fabs(weight) < 1e6))
        fail("%s: \"%s\" needs a number between -1e6 and 1e6", path, name);
    return weight;
}

static HeatModel read_model(const char *path) {
    cJSON *document = document_read(path, "hunch-heat", HEAT_FORMAT_VERSION);
    const cJSON *weights = cJSON_GetObjectItemCaseSensitive(document, "weights");
    HeatModel model = {.bias = read_weight(document, "bias", path)};
    for (int i = 0; i < REGION_FEATURE_COUNT; i++)
        model.weights[i] = read_weight(weights, REGION_FEATURES[i], path);
    cJSON_Delete(document);
    return model;
}

static double predict(const HeatModel *model, const Region *region) {
    double logarithm = model->bias;
    for (int i = 0; i < REGION_FEATURE_COUNT; i++)
        logarithm += model->weights[i] * region->features[i];
    return exp(MINIMUM(logarithm, MOST_LOGARITHM));
}

ModuleHeat estimate_heat(Arena *arena, const Module *module, HeatOptions options) {
    ModuleHeat heat = find_regions(arena, module);
    HeatModel model = options.models ? read_model(arena_format(arena, "%s/heat.json", options.models)) : (HeatModel){0};
    FOR_EACH_FUNCTION (function, module) {
        FunctionHeat *own = &heat.functions[function->symbol->id];
        for (Region *region = own->regions; region <= own->regions + own->loops.all.count; region++) {
            if (function->has_entry_count || !options.models)
                region->heat = region->cycles * heat.size / (heat.cycles * region->size + 1e-30);
            else if (!(function->symbol->flags & SYMBOL_COLD))
                region->heat = predict(&model, region);
            own->time += region->heat * region->size;
        }
        heat.time += own->time;
    }
    heat.time = MAXIMUM(heat.time, 1e-30);
    return heat;
}

double block_heat(const FunctionHeat *heat, const Block *block) {
    const Region *region = &heat->regions[region_of(&heat->loops, block)];
    return region->heat * region->size * heat->frequencies[block->id] / (region->local_cycles + 1e-30);
}

double *function_times(Arena *arena, const Module *module, HeatOptions options) {
    Arena scratch = {0};
    ModuleHeat heat = estimate_heat(&scratch, module, options);
    double *times = NEW_ARRAY(arena, double, module->symbols.count);
    FOR_EACH_FUNCTION (function, module)
        times[function->symbol->id] = heat.functions[function->symbol->id].time;
    arena_free(&scratch);
    return times;
}
