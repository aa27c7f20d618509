// Trains the speed or size forest from labelled call sites.
#include "training.h"

#include <math.h>

enum { LABELS_VERSION = 2, VERSION_1_FEATURES = 32 };
static const char LABELS_FORMAT[] = "hunch-inline-labels";
// A site is worth inlining if each 1% of the program's size that it adds saves this many % of the instructions run.
static const double EXCHANGE_RATE = 0.12;
// Rarely decisive sites still count, and one decisive site must not drown out the others.
static const double LEAST_WEIGHT = 2e-5, MOST_WEIGHT = 1e-2;

// Light sites are kept by chance, and then weigh that much more.
void write_site_labels(const MeasuredSites *sites, const ProgramSamples *program, const char *path) {
    double ran = 1, size = 1;
    const EdgeOutcome *outcomes = program->regions.outcomes.items;
    for (size_t i = 0; i < program->regions.outcomes.count; i++)
        *(i % 2 ? &size : &ran) += outcomes[i].flags & OUTCOME_IS_INLINED ? 0 : outcomes[i].count;
    cJSON *document = document_create(LABELS_FORMAT, LABELS_VERSION), *list = cJSON_AddArrayToObject(document, "sites");
    Random random = {1};
    for (size_t i = 0; i < sites->count; i++) {
        const MeasuredSite *site = &sites->items[i];
        double worth = site->saving / ran - EXCHANGE_RATE * site->growth / size;
        double weight = fmin(fabs(worth), MOST_WEIGHT) * site->weight / LEAST_WEIGHT / (program->is_test_suite ? 2 : 1);
        if (random_uniform(&random) >= weight)
            continue;
        cJSON *item = json_append_object(list);
        cJSON_AddItemToObject(item, "values", cJSON_CreateFloatArray(site->features, SITE_FEATURE_COUNT));
        cJSON_AddNumberToObject(item, "label", worth > 0);
        cJSON_AddNumberToObject(item, "weight", fmax(weight, 1));
    }
    document_write(path, document);
}

static float read_number(const cJSON *item, const char *path, size_t site) {
    if (!cJSON_IsNumber(item) || !(fabs(item->valuedouble) < 1e30))
        fail("%s: site %zu needs %d values, a label and a weight, all finite numbers", path, site + 1,
             SITE_FEATURE_COUNT);
    return (float)item->valuedouble;
}

static Examples read_labels(Arena *arena, const char *path) {
    cJSON *document = document_read(path, LABELS_FORMAT, LABELS_VERSION);
    bool is_old = cJSON_GetNumberValue(cJSON_GetObjectItem(document, "version")) == 1;
    const cJSON *sites = cJSON_GetObjectItem(document, "sites"), *site;
    size_t count = (size_t)cJSON_GetArraySize(sites), next = 0;
    if (!count)
        fail("%s: there are no sites", path);
    float *features = NEW_ARRAY(arena, float, count *SITE_FEATURE_COUNT), *labels = NEW_ARRAY(arena, float, count),
          *weights = NEW_ARRAY(arena, float, count);
    cJSON_ArrayForEach(site, sites) {
        for (int i = 0; i < (is_old ? VERSION_1_FEATURES : SITE_FEATURE_COUNT); i++)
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
