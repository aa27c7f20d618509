// --emit=regions: what the heat model is trained on and scored by.
#include "heat/regions.h"
#include "profile/profile.h"
#include "support/document.h"

static bool is_profiled(const Module *module) {
    FOR_EACH_FUNCTION (function, module)
        if (function->has_entry_count)
            return true;
    return false;
}

void heat_print_regions(Module *module, HeatOptions options, const char *profile_path, Text *output) {
    Arena arena = {0};
    ModuleHeat predicted = estimate_heat(&arena, module, options), measured = predicted;
    if (profile_path && !is_profiled(module)) {
        Profile profile = profile_read(&arena, profile_path);
        profile_check(&profile, module);
        profile_apply(&profile, module, false);
        measured = find_regions(&arena, module);
    }
    cJSON *root = cJSON_CreateObject();
    cJSON_AddItemToObject(root, "features",
                          cJSON_CreateStringArray(region_inputs().schema.names, REGION_FEATURE_COUNT));
    cJSON *list = cJSON_AddArrayToObject(root, "regions");
    FOR_EACH_FUNCTION (function, module) {
        const FunctionHeat *own = &predicted.functions[function->symbol->id];
        for (size_t id = 0; id <= own->loops.all.count; id++) {
            const Region *region = &own->regions[id];
            cJSON *item = cJSON_CreateObject();
            json_add_text(item, "function", function->symbol->name);
            cJSON_AddNumberToObject(item, "line", region->header->last->location.line);
            cJSON_AddNumberToObject(item, "size", region->size);
            cJSON_AddNumberToObject(item, "heat", region->heat);
            if (profile_path)
                cJSON_AddNumberToObject(item, "measured", measured.functions[function->symbol->id].regions[id].cycles);
            cJSON_AddItemToObject(item, "values", cJSON_CreateFloatArray(region->features, REGION_FEATURE_COUNT));
            cJSON_AddItemToArray(list, item);
        }
    }
    char *json = cJSON_PrintUnformatted(root);
    text_format(output, "%s\n", json);
    cJSON_free(json);
    cJSON_Delete(root);
    arena_free(&arena);
}
