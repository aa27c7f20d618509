// Trains a forest for each memory, and scores it on programs that it has not seen.
#include "hunch/wcet_inline.h"

#include <math.h>
#include <string.h>

// A site is labelled yes if inlining it alone leaves at most this much of the bound.
static const double WORTHWHILE = 0.99;

typedef struct Row {
    size_t program;
    double ratio;
    float *features;
} Row;

typedef struct Dataset {
    Arena arena;
    Strings programs;
    VECTOR(Row) rows[MEMORY_COUNT];
} Dataset;

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static void read_site(Dataset *dataset, const cJSON *site, const cJSON *reference, Memory memory, const char *path) {
    const char *name = MEMORY_NAMES[memory];
    const cJSON *inlined = member(member(site, "inlined"), name), *values = member(site, name);
    Row row = {.program = dataset->programs.count,
               .ratio = (cJSON_IsNull(inlined) ? INFINITY : cJSON_GetNumberValue(inlined)) /
                        cJSON_GetNumberValue(member(reference, name)),
               .features = NEW_ARRAY(&dataset->arena, float, WCET_SCHEMA.count)};
    bool is_sound = row.ratio > 0 && cJSON_GetArraySize(values) == (int)WCET_SCHEMA.count;
    for (int i = 0; i < (int)WCET_SCHEMA.count && is_sound; i++) {
        row.features[i] = (float)cJSON_GetNumberValue(cJSON_GetArrayItem(values, i));
        is_sound = isfinite(row.features[i]);
    }
    if (!is_sound)
        fail("%s: the site at line %.0f lacks its %s bound or features", path,
             cJSON_GetNumberValue(member(site, "line")), name);
    PUSH(&dataset->arena, dataset->rows[memory], row);
}

static void read_labels(Dataset *dataset, const char *path) {
    cJSON *document = document_read(path, "hunch-wcet-labels", 1);
    cJSON *names = cJSON_CreateStringArray(WCET_SCHEMA.names, (int)WCET_SCHEMA.count);
    if (!cJSON_Compare(names, member(document, "features"), true))
        fail("%s: its features are not this hunch's; run 'hunch wcet label' again", path);
    cJSON_Delete(names);
    const char *program = cJSON_GetStringValue(member(document, "program"));
    if (!program || !*program || *program == '.' || strchr(program, '/') || !cJSON_IsArray(member(document, "sites")))
        fail("%s: expected a \"program\" that can name a directory, and an array of \"sites\"", path);
    for (size_t i = 0; i < dataset->programs.count; i++)
        if (!strcmp(dataset->programs.items[i], program))
            fail("%s: the program '%s' comes twice, so it could not be held out", path, program);
    for (const cJSON *site = member(document, "sites")->child; site; site = site->next)
        for (Memory memory = 0; memory < MEMORY_COUNT; memory++)
            read_site(dataset, site, member(document, "reference"), memory, path);
    PUSH(&dataset->arena, dataset->programs, arena_format(&dataset->arena, "%s", program));
    cJSON_Delete(document);
}

static Forest train_without(Arena *arena, const Dataset *dataset, Memory memory, size_t held_out, uint64_t seed) {
    size_t total = dataset->rows[memory].count, count = 0;
    float *features = NEW_ARRAY(arena, float, total *WCET_SCHEMA.count), *labels = NEW_ARRAY(arena, float, total);
    for (size_t i = 0; i < total; i++) {
        const Row *row = &dataset->rows[memory].items[i];
        if (row->program == held_out)
            continue;
        memcpy(features + count * WCET_SCHEMA.count, row->features, WCET_SCHEMA.count * sizeof *features);
        labels[count++] = row->ratio <= WORTHWHILE;
    }
    if (!count)
        fail("training needs the sites of at least two programs");
    return forest_train(arena, &(Examples){WCET_SCHEMA, count, features, labels, NULL}, (ForestOptions){.seed = seed});
}

typedef struct Confusion {
    double counts[2][2]; // by label, then by decision
} Confusion;

static void hold_out(const Dataset *dataset, Memory memory, size_t program, const TrainingOptions *options,
                     Confusion *confusion) {
    Arena arena = {0};
    Forest forest = train_without(&arena, dataset, memory, program, options->seed);
    for (size_t i = 0; i < dataset->rows[memory].count; i++) {
        const Row *row = &dataset->rows[memory].items[i];
        if (row->program == program)
            confusion->counts[row->ratio <= WORTHWHILE][forest_says_inline(forest_vote(&forest, row->features))]++;
    }
    if (options->held_out_directory) {
        const char *directory =
            arena_format(&arena, "%s/%s", options->held_out_directory, dataset->programs.items[program]);
        directory_create(directory);
        forest_write(&forest, forest_path(&arena, directory, memory));
    }
    arena_free(&arena);
}

static void add_scores(Table *table, const Forest *forest, const Confusion *confusion, Memory memory) {
    const double *no = confusion->counts[0], *yes = confusion->counts[1];
    double total = no[0] + no[1] + yes[0] + yes[1];
    const double shares[] = {1 - forest->out_of_bag_error, (no[0] + yes[1]) / total, yes[1] / (yes[0] + yes[1]),
                             no[0] / (no[0] + no[1])};
    table_row(table);
    table_cell(table, "%s", MEMORY_NAMES[memory]);
    table_cell(table, "%.0f", total);
    table_cell(table, "%.0f", yes[0] + yes[1]);
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        table_cell(table, isnan(shares[i]) ? "-" : "%.1f%%", 100 * shares[i]);
}

static Table importance_table(Arena *arena, const Forest *forests) {
    Table table = {.arena = arena};
    table_heading(&table, "feature|scratchpad importance|flash importance");
    for (uint32_t i = 0; i < WCET_SCHEMA.count; i++) {
        table_row(&table);
        table_cell(&table, "%s", WCET_SCHEMA.names[i]);
        for (Memory memory = 0; memory < MEMORY_COUNT; memory++)
            table_cell(&table, "%.1f%%", 100 * forests[memory].importance[i]);
    }
    return table;
}

static void write_card(const Dataset *dataset, const TrainingOptions *options, const Table *scores,
                       const Table *importance) {
    Text card = {0};
    text_format(
        &card,
        "# WCET inlining forests\n\n"
        "`wcet-scratchpad.json` and `wcet-flash.json`, written with this card by `hunch wcet train --seed %lu`\n"
        "(`make wcet-models` in hunch's own tree). A site's label is yes if inlining it alone leaves at most "
        "99%% of the bound.\nHeld-out figures come from forests trained without the site's whole program.\n\n",
        options->seed);
    table_render(scores, TABLE_MARKDOWN, &card);
    text_add(&card, "\nImportance is a feature's share of the fall in Gini impurity.\n\n");
    table_render(importance, TABLE_MARKDOWN, &card);
    text_format(&card, "\nThe %zu programs:", dataset->programs.count);
    for (size_t i = 0; i < dataset->programs.count; i++) {
        text_add(&card, i % 6 ? " " : "\n");
        text_add_escaped(&card, TABLE_MARKDOWN, dataset->programs.items[i]);
        text_add(&card, i + 1 < dataset->programs.count ? "," : ".\n");
    }
    file_write(arena_format(scores->arena, "%s/wcet.md", options->directory), card.data, card.length);
    text_free(&card);
}

void forests_train(const TrainingOptions *options) {
    Dataset dataset = {0};
    for (size_t i = 0; i < options->label_paths.count; i++)
        read_labels(&dataset, options->label_paths.items[i]);
    Table scores = {.arena = &dataset.arena};
    table_heading(&scores, "memory|sites|labelled yes|out-of-bag accuracy|held-out accuracy|held-out recall of yes|"
                           "held-out recall of no");
    Forest forests[MEMORY_COUNT];
    for (Memory memory = 0; memory < MEMORY_COUNT; memory++) {
        Confusion confusion = {0};
        for (size_t program = 0; program < dataset.programs.count; program++) {
            progress_show(MEMORY_NAMES[memory], (double)program / (double)dataset.programs.count);
            hold_out(&dataset, memory, program, options, &confusion);
        }
        forests[memory] = train_without(&dataset.arena, &dataset, memory, SIZE_MAX, options->seed);
        add_scores(&scores, &forests[memory], &confusion, memory);
    }
    progress_show(NULL, 0);
    directory_create(options->directory);
    for (Memory memory = 0; memory < MEMORY_COUNT; memory++)
        forest_write(&forests[memory], forest_path(&dataset.arena, options->directory, memory));
    Table importance = importance_table(&dataset.arena, forests);
    write_card(&dataset, options, &scores, &importance);
    table_print(&scores);
    arena_free(&dataset.arena);
}
