// Gives each region its heat: as measured, or by the network.
#include "heat/regions.h"

#include <math.h>

#define MOST_LOGARITHM 8.0

typedef struct HeatCache {
    Arena *arena;
    Network *network;
} HeatCache;

HeatCache *heat_cache_create(Arena *arena) { return arena_copy(arena, &(HeatCache){arena, NULL}, sizeof(HeatCache)); }

static const float *predict_logarithms(Arena *arena, const Module *module, const ModuleHeat *heat,
                                       HeatOptions options) {
    Arena scratch = {0};
    const char *models = options.models;
    Graph graph = draw_regions(&scratch, module, heat, 1);
    float *logarithms = NEW_ARRAY(arena, float, graph.vertex_count);
    const char *path = arena_format(&scratch, "%s/%s", models, HEAT_FILE);
    const char *linear_path = arena_format(&scratch, "%s/heat.json", models);
    if (!file_exists(path) && file_exists(linear_path)) {
        apply_linear_model(linear_path, &graph, logarithms);
    } else if (graph.vertex_count) {
        HeatCache *cache = options.cache ? options.cache : heat_cache_create(&scratch);
        if (!cache->network) {
            Network network = heat_network_read(cache->arena, path);
            cache->network = arena_copy(cache->arena, &network, sizeof network);
        }
        network_predict(cache->network, &graph, 1, logarithms);
    }
    arena_free(&scratch);
    return logarithms;
}

ModuleHeat estimate_heat(Arena *arena, const Module *module, HeatOptions options) {
    ModuleHeat heat = find_regions(arena, module);
    const float *logarithms = options.models ? predict_logarithms(arena, module, &heat, options) : NULL;
    size_t next = 0;
    double relative_heat = module->share_of_code > 0 ? module->share_of_run / module->share_of_code : 1;
    FOR_EACH_FUNCTION (function, module) {
        FunctionHeat *own = &heat.functions[function->symbol->id];
        for (Region *region = own->regions; region <= own->regions + own->loops.all.count; region++, next++) {
            if (function->has_entry_count || !options.models)
                region->heat = relative_heat * region->cycles * heat.size / (heat.cycles * region->size + 1e-30);
            else if (!(function->symbol->flags & SYMBOL_COLD))
                region->heat = exp(fmin(logarithms[next], MOST_LOGARITHM)); // fmin also replaces a NaN
            own->time += region->heat * region->size;
        }
        heat.time += own->time;
    }
    heat.time = MAXIMUM(module->share_of_code > 0 ? heat.time / module->share_of_run : heat.time, 1e-30);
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
