// Trains the speed or size forest from labelled call sites.
#include "hunch/train.h"

#include <math.h>

enum { LABELS_VERSION = 1 };

static float read_number(const cJSON *item, const char *path, size_t site) {
    if (!cJSON_IsNumber(item) || !(fabs(item->valuedouble) < 1e30))
        fail("%s: site %zu needs %d values, a label and a weight, all finite numbers", path, site + 1,
             SITE_FEATURE_COUNT);
    return (float)item->valuedouble;
}

static Examples read_labels(Arena *arena, const char *path) {
    cJSON *document = document_read(path, "hunch-inline-labels", LABELS_VERSION);
    const cJSON *sites = cJSON_GetObjectItem(document, "sites"), *site;
    size_t count = (size_t)cJSON_GetArraySize(sites), next = 0;
    if (!count)
        fail("%s: there are no sites", path);
    float *features = NEW_ARRAY(arena, float, count *SITE_FEATURE_COUNT), *labels = NEW_ARRAY(arena, float, count),
          *weights = NEW_ARRAY(arena, float, count);
    cJSON_ArrayForEach(site, sites) {
        for (int i = 0; i < SITE_FEATURE_COUNT; i++)
            features[next * SITE_FEATURE_COUNT + (size_t)i] =
                read_number(cJSON_GetArrayItem(cJSON_GetObjectItem(site, "values"), i), path, next);
        labels[next] = read_number(cJSON_GetObjectItem(site, "label"), path, next) != 0;
        weights[next] = fabsf(read_number(cJSON_GetObjectItem(site, "weight"), path, next));
        next++;
    }
    cJSON_Delete(document);
    return (Examples){site_schema(), count, features, labels, weights};
}

void train_inlining_forest(const char *labels_path, ForestOptions options, const char *output_path,
                           const char *source_path) {
    Arena arena = {0};
    Examples examples = read_labels(&arena, labels_path);
    Forest forest = forest_train(&arena, &examples, options);
    forest_write(&forest, output_path);
    if (source_path) {
        Text text = {0};
        forest_export_c(&forest, "inline_vote", &text);
        file_write(source_path, text.data, text.length);
        text_free(&text);
    }
    printf("%zu sites; weighted out-of-bag error %.1f%%\n\n| Feature | Importance |\n|---|---|\n", examples.count,
           100 * forest.out_of_bag_error);
    for (uint32_t i = 0; i < forest.schema.count; i++)
        printf("| %s | %.1f%% |\n", forest.schema.names[i], 100 * forest.importance[i]);
    arena_free(&arena);
}
