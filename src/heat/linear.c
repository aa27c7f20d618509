// heat.json: a Poisson regression on a region's features. A directory of models from version 0.1.0 has this and no
// network.
#include "heat/regions.h"
#include "support/document.h"

#include <math.h>

enum { HEAT_FORMAT_VERSION = 1 };

static double read_weight(const cJSON *object, const char *name, const char *path) {
    double weight = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(object, name));
    if (!(fabs(weight) < 1e6))
        fail("%s: \"%s\" needs a number between -1e6 and 1e6", path, name);
    return weight;
}

void apply_linear_model(const char *path, const Graph *graph, float *logarithms) {
    cJSON *document = document_read(path, "hunch-heat", HEAT_FORMAT_VERSION);
    double bias = read_weight(document, "bias", path), weights[REGION_FEATURE_COUNT];
    for (int i = 0; i < REGION_FEATURE_COUNT; i++)
        weights[i] =
            read_weight(cJSON_GetObjectItemCaseSensitive(document, "weights"), region_inputs().schema.names[i], path);
    cJSON_Delete(document);
    const Entry *entry = graph->vertex_entries;
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        double logarithm = bias;
        for (int i = 0; i < REGION_FEATURE_COUNT; i++)
            logarithm += weights[i] * entry++->value;
        logarithms[vertex] = (float)logarithm;
    }
}
