// hunch forest: trains the speed or size forest from labelled call sites.
#include "arguments.h"
#include "hunch/driver.h"

#include <math.h>
#include <string.h>

enum { LABELS_VERSION = 1 };

static const char HELP[] =
    "Usage: hunch forest LABELS.json -o FOREST.json [--c FILE.c] [--depth N] [--leaf N]\n\n"
    "Trains an inlining forest, and prints its out-of-bag error and each feature's importance. LABELS.json is\n"
    "{\"format\": \"hunch-inline-labels\", \"version\": 1, \"sites\": [{\"values\": [...], \"label\": 1, \"weight\": "
    "1}]},\n"
    "with the values that --emit=sites prints. --c also writes the forest as C. --depth (default 9) limits the\n"
    "trees, and --leaf (default 8) is the fewest sites in a leaf.\n\n"
    "Example: hunch forest labels.json -o my-models/inline-speed.json\n";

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

int command_forest(int count, char **arguments) {
    static Arena arena;
    const char *input = NULL, *output = NULL, *source = NULL;
    // Every compilation reads the forest, so it is kept small.
    ForestOptions options = {
        .tree_count = 40, .features_per_split = 8, .maximum_depth = 9, .minimum_leaf = 8, .seed = 1};
    for (Arguments line = {arguments, .end = arguments + count}; line.next < line.end;) {
        if (take_flag(&line, "--help"))
            return fputs(HELP, stdout) < 0;
        if (take_value(&line, "-o"))
            output = line.value;
        else if (take_value(&line, "--c"))
            source = line.value;
        else if (take_value(&line, "--depth"))
            options.maximum_depth = (uint32_t)number_between(&line, 1, 32);
        else if (take_value(&line, "--leaf"))
            options.minimum_leaf = (uint32_t)number_between(&line, 1, 1e6);
        else if (input || **line.next == '-')
            fail_usage("unexpected argument '%s'; see 'hunch forest --help'", *line.next);
        else
            input = *line.next++;
    }
    if (!input || !output)
        fail_usage("a file of labels and -o are both needed; see 'hunch forest --help'");
    Examples examples = read_labels(&arena, input);
    Forest forest = forest_train(&arena, &examples, options);
    forest_write(&forest, output);
    if (source) {
        Text text = {0};
        forest_export_c(&forest, "inline_vote", &text);
        file_write(source, text.data, text.length);
        text_free(&text);
    }
    printf("%zu sites; weighted out-of-bag error %.1f%%\n\n| Feature | Importance |\n|---|---|\n", examples.count,
           100 * forest.out_of_bag_error);
    for (uint32_t i = 0; i < forest.schema.count; i++)
        printf("| %s | %.1f%% |\n", forest.schema.names[i], 100 * forest.importance[i]);
    return 0;
}
