// Trains a forest for each memory, and scores it on code bases that it has not seen.
#include "wcet/wcet_inline.h"

#include <math.h>
#include <string.h>

// A site is labelled yes if inlining it alone leaves at most this much of the bound.
static const double YES_UP_TO[QUESTION_COUNT] = {0.99, 1};
static const double SMALLEST_WEIGHED_CHANGE = 0.001, LARGEST_WEIGHED_CHANGE = 0.1; // as shares of the bound
static const char *const LABEL_NAMES[QUESTION_COUNT] = {"gain", "harmless"};

typedef struct Row {
    size_t code_base;
    double ratio;
    float *features;
} Row;

typedef struct Dataset {
    Arena arena;
    Strings programs, code_bases;
    Schema schema; // the features that all of the files have
    VECTOR(Row) rows[MEMORY_COUNT];
} Dataset;

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static void read_site(Dataset *dataset, const cJSON *site, const cJSON *document, size_t code_base, CodeMemory memory,
                      const char *path) {
    const cJSON *reference = member(document, "reference");
    int width = cJSON_GetArraySize(member(document, "features"));
    const char *name = MEMORY_NAMES[memory];
    const cJSON *inlined = member(member(site, "inlined"), name), *values = member(site, name);
    Row row = {.code_base = code_base,
               .ratio = (cJSON_IsNull(inlined) ? INFINITY : cJSON_GetNumberValue(inlined)) /
                        cJSON_GetNumberValue(member(reference, name)),
               .features = NEW_ARRAY(&dataset->arena, float, WCET_SCHEMA.count)};
    bool is_sound = row.ratio > 0 && cJSON_GetArraySize(values) == width;
    for (int i = 0; i < width && is_sound; i++) {
        row.features[i] = (float)cJSON_GetNumberValue(cJSON_GetArrayItem(values, i));
        is_sound = isfinite(row.features[i]);
    }
    if (!is_sound)
        fail("%s: the site at line %.0f lacks its %s bound or features", path,
             cJSON_GetNumberValue(member(site, "line")), name);
    PUSH(&dataset->arena, dataset->rows[memory], row);
}

// An earlier hunch's features are the start of today's.
static void check_features(Dataset *dataset, const cJSON *features, const char *path) {
    uint32_t count = MINIMUM((uint32_t)cJSON_GetArraySize(features), WCET_SCHEMA.count);
    cJSON *names = cJSON_CreateStringArray(WCET_SCHEMA.names, (int)count);
    if (!count || !cJSON_Compare(names, features, true))
        fail("%s: its features are not this hunch's; run 'hunch wcet label' again", path);
    cJSON_Delete(names);
    dataset->schema.count = MINIMUM(dataset->schema.count, count);
}

static bool can_name_directory(const char *name) { return name && *name && *name != '.' && !strchr(name, '/'); }

static size_t number_code_base(Dataset *dataset, const char *name) {
    for (size_t i = 0; i < dataset->code_bases.count; i++)
        if (!strcmp(dataset->code_bases.items[i], name))
            return i;
    PUSH(&dataset->arena, dataset->code_bases, arena_format(&dataset->arena, "%s", name));
    return dataset->code_bases.count - 1;
}

static void read_labels(Dataset *dataset, const char *path) {
    cJSON *document = document_read(path, "hunch-wcet-labels", WCET_LABELS_VERSION);
    check_features(dataset, member(document, "features"), path);
    const char *program = cJSON_GetStringValue(member(document, "program"));
    const char *base = member(document, "code_base") ? cJSON_GetStringValue(member(document, "code_base")) : program;
    if (!can_name_directory(program) || !cJSON_IsArray(member(document, "sites")))
        fail("%s: expected a \"program\" that can name a directory, and an array of \"sites\"", path);
    if (!can_name_directory(base))
        fail("%s: expected a \"code_base\" that can name a directory", path);
    size_t code_base = number_code_base(dataset, base);
    for (size_t i = 0; i < dataset->programs.count; i++)
        if (!strcmp(dataset->programs.items[i], program))
            fail("%s: the program '%s' comes twice, so it could not be held out", path, program);
    for (const cJSON *site = member(document, "sites")->child; site; site = site->next)
        for (CodeMemory memory = 0; memory < MEMORY_COUNT; memory++)
            read_site(dataset, site, document, code_base, memory, path);
    PUSH(&dataset->arena, dataset->programs, arena_format(&dataset->arena, "%s", program));
    cJSON_Delete(document);
}

typedef struct ForestTraining {
    CodeMemory memory;
    ForestQuestion question;
    Forest forest;
    double counts[2][2]; // of held-out sites, by label and then by decision
} ForestTraining;

enum { MODEL_COUNT = MEMORY_COUNT * QUESTION_COUNT };

// To miss a large gain or a large loss matters most. The gain forest weighs all sites alike, as the paper's does.
static float weight_of(const Row *row, ForestQuestion question) {
    double change = fmin(fabs(row->ratio - 1), LARGEST_WEIGHED_CHANGE);
    return question == QUESTION_GAIN ? 1 : (float)(change + SMALLEST_WEIGHED_CHANGE);
}

static Forest train_without(Arena *arena, const Dataset *dataset, const ForestTraining *model, size_t held_out,
                            uint64_t seed) {
    size_t total = dataset->rows[model->memory].count, width = dataset->schema.count, count = 0;
    float *features = NEW_ARRAY(arena, float, total *width), *labels = NEW_ARRAY(arena, float, total);
    float *weights = NEW_ARRAY(arena, float, total);
    for (size_t i = 0; i < total; i++) {
        const Row *row = &dataset->rows[model->memory].items[i];
        if (row->code_base == held_out)
            continue;
        memcpy(features + count * width, row->features, width * sizeof *features);
        weights[count] = weight_of(row, model->question);
        labels[count++] = row->ratio <= YES_UP_TO[model->question];
    }
    if (!count)
        fail("training needs the sites of at least two programs, from different code bases");
    return forest_train(arena, &(Examples){dataset->schema, count, features, labels, weights},
                        (ForestOptions){.tree_count = 51, .minimum_leaf = 3, .seed = seed});
}

static void hold_out(const Dataset *dataset, ForestTraining *model, size_t code_base,
                     const WcetTrainingOptions *options) {
    Arena arena = {0};
    Forest forest = train_without(&arena, dataset, model, code_base, options->seed);
    for (size_t i = 0; i < dataset->rows[model->memory].count; i++) {
        const Row *row = &dataset->rows[model->memory].items[i];
        if (row->code_base == code_base)
            model->counts[row->ratio <= YES_UP_TO[model->question]][is_majority(forest_vote(&forest, row->features))]++;
    }
    if (options->held_out_directory) {
        const char *directory =
            arena_format(&arena, "%s/%s", options->held_out_directory, dataset->code_bases.items[code_base]);
        directory_create(directory);
        forest_write(&forest, forest_path(&arena, directory, model->memory, model->question));
    }
    arena_free(&arena);
}

static Table score_table(Arena *arena, const ForestTraining *models) {
    Table table = {.arena = arena};
    table_heading(&table, "forest|sites|labelled yes|out-of-bag accuracy|held-out accuracy|recall of yes|recall of no");
    for (const ForestTraining *model = models; model < models + MODEL_COUNT; model++) {
        const double *no = model->counts[0], *yes = model->counts[1];
        double total = no[0] + no[1] + yes[0] + yes[1];
        const double shares[] = {1 - model->forest.out_of_bag_error, (no[0] + yes[1]) / total,
                                 yes[1] / (yes[0] + yes[1]), no[0] / (no[0] + no[1])};
        table_row(&table);
        table_cell(&table, "%s %s", MEMORY_NAMES[model->memory], LABEL_NAMES[model->question]);
        table_cell(&table, "%.0f", total);
        table_cell(&table, "%.0f", yes[0] + yes[1]);
        for (size_t i = 0; i < COUNT_OF(shares); i++)
            table_cell(&table, isnan(shares[i]) ? "-" : "%.1f%%", 100 * shares[i]);
    }
    return table;
}

static Table importance_table(Arena *arena, const ForestTraining *models) {
    Table table = {.arena = arena};
    table_heading(&table, "feature");
    for (const ForestTraining *model = models; model < models + MODEL_COUNT; model++)
        table_cell(&table, "%s %s", MEMORY_NAMES[model->memory], LABEL_NAMES[model->question]);
    for (uint32_t i = 0; i < models->forest.schema.count; i++) {
        table_row(&table);
        table_cell(&table, "%s", WCET_SCHEMA.names[i]);
        for (const ForestTraining *model = models; model < models + MODEL_COUNT; model++)
            table_cell(&table, "%.1f%%", 100 * model->forest.importance[i]);
    }
    return table;
}

static void write_card(Dataset *dataset, const WcetTrainingOptions *options, const ForestTraining *models) {
    Text card = {0};
    text_format(
        &card,
        "# WCET inlining forests\n\n"
        "`hunch wcet train --seed %lu` wrote `wcet-*.json` and this card; in hunch's tree, `make wcet-models`.\n"
        "A site's gain label is yes if inlining it alone leaves at most 99%% of the bound, and its harmless\n"
        "label if that leaves at most 100%%. Held-out accuracy and both recalls come from forests that were\n"
        "trained without the site's whole code base. The harmless forests weigh a site by how far it moves the bound,\n"
        "and so does their out-of-bag accuracy.\n\n",
        options->seed);
    Table scores = score_table(&dataset->arena, models), importance = importance_table(&dataset->arena, models);
    table_render(&scores, TABLE_MARKDOWN, &card);
    text_add(&card, "\nImportance is a feature's share of the fall in Gini impurity.\n\n");
    table_render(&importance, TABLE_MARKDOWN, &card);
    text_format(&card, "\nThe %zu programs:", dataset->programs.count);
    for (size_t i = 0; i < dataset->programs.count; i++) {
        text_add(&card, i % 6 ? " " : "\n");
        text_add_escaped(&card, TABLE_MARKDOWN, dataset->programs.items[i]);
        text_add(&card, i + 1 < dataset->programs.count ? "," : ".\n");
    }
    file_write(arena_format(&dataset->arena, "%s/wcet.md", options->directory), card.data, card.length);
    text_free(&card);
    table_print(&scores);
}

void forests_train(const WcetTrainingOptions *options) {
    Dataset dataset = {.schema = WCET_SCHEMA};
    for (size_t i = 0; i < options->label_paths.count; i++)
        read_labels(&dataset, options->label_paths.items[i]);
    ForestTraining models[MODEL_COUNT];
    for (unsigned i = 0; i < MODEL_COUNT; i++) {
        models[i] = (ForestTraining){.memory = i % MEMORY_COUNT, .question = i / MEMORY_COUNT};
        for (size_t base = 0; base < dataset.code_bases.count; base++) {
            progress_show("training", (i + (double)base / (double)dataset.code_bases.count) / MODEL_COUNT);
            hold_out(&dataset, &models[i], base, options);
        }
        models[i].forest = train_without(&dataset.arena, &dataset, &models[i], SIZE_MAX, options->seed);
    }
    progress_show(NULL, 0);
    directory_create(options->directory);
    for (const ForestTraining *model = models; model < models + MODEL_COUNT; model++)
        forest_write(&model->forest, forest_path(&dataset.arena, options->directory, model->memory, model->question));
    write_card(&dataset, options, models);
    arena_free(&dataset.arena);
}
