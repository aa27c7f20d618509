// Forests and boosted trees learn a known rule, explain it, survive a file, and refuse damaged files.
#include "check.h"
#include "learn/learn.h"

#include <math.h>
#include <string.h>

enum { COUNT = 1200, WIDTH = 4 };
static const char *const NAMES[WIDTH] = {"noise", "size", "depth", "constant"};
static const Schema SCHEMA = {NAMES, WIDTH};
static Arena arena;

static Examples make_examples(uint64_t seed, double flipped_share) {
    Random random = {seed};
    float *features = NEW_ARRAY(&arena, float, (size_t)COUNT *WIDTH), *labels = NEW_ARRAY(&arena, float, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        float *row = features + i * WIDTH;
        row[0] = (float)random_uniform(&random);
        row[1] = (float)random_below(&random, 1000);
        row[2] = (float)random_below(&random, 4);
        labels[i] = (float)((row[1] < 400 && row[2] > 0) != (random_uniform(&random) < flipped_share));
    }
    return (Examples){SCHEMA, COUNT, features, labels, NULL};
}

static bool is_refused(const char *bytes, size_t length, Schema schema) {
    jmp_buf handler;
    failure_set_handler(&handler);
    if (setjmp(handler)) {
        failure_set_handler(NULL);
        return true;
    }
    forest_parse(&arena, "forest.json", bytes, length, schema);
    failure_set_handler(NULL);
    return false;
}

static void check_export(const Forest *forest, const Examples *examples) {
    Text source = {0};
    forest_export_c(forest, "vote", &source);
    text_add(&source, "int main(void) {\n");
    for (size_t i = 0; i < 50; i++) {
        const float *row = examples->features + i * WIDTH;
        text_format(&source, "if (vote((float[]){%a, %a, %a, 0}) != %a) return 1;\n", row[0], row[1], row[2],
                    forest_vote(forest, row));
    }
    text_add(&source, "}\n");
    const char *path = temporary_path(&arena, ".c"), *program = temporary_path(&arena, ".out");
    file_write(path, source.data, source.length);
    text_free(&source);
    CHECK(process_run(&(Process){.arguments = {(const char *[]){HUNCH_GCC_DRIVER, path, "-o", program}, 4, 4}}) == 0);
    CHECK(process_run(&(Process){.arguments = {&program, 1, 1}}) == 0);
}

static void check_forest_file(const Forest *forest, const Examples *examples) {
    const char *path = temporary_path(&arena, ".json");
    forest_write(forest, path);
    Forest copy = forest_read(&arena, path, SCHEMA);
    for (size_t i = 0; i < COUNT; i++)
        CHECK(forest_vote(&copy, examples->features + i * WIDTH) ==
              forest_vote(forest, examples->features + i * WIDTH));
    size_t length = 0;
    char *bytes = file_read(&arena, path, &length);
    CHECK(is_refused(bytes, length / 2, SCHEMA));
    CHECK(is_refused(bytes, length, (Schema){NAMES, WIDTH - 1}));
    CHECK(is_refused(bytes, length, (Schema){(const char *[]){"noise", "depth", "size", "constant"}, WIDTH}));
    strstr(bytes, "\n[")[2] = '9';
    CHECK(is_refused(bytes, length, SCHEMA));
}

static void check_forest(void) {
    Examples noisy = make_examples(1, 0.1), clean = make_examples(2, 0);
    Forest forest = forest_train(&arena, &noisy, (ForestOptions){.tree_count = 31, .minimum_leaf = 5, .seed = 1});
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT; i++)
        wrong += (forest_vote(&forest, clean.features + i * WIDTH) > 0.5) != (clean.labels[i] > 0.5F);
    CHECK(wrong < COUNT / 50);
    CHECK(forest.out_of_bag_error > 0.07 && forest.out_of_bag_error < 0.14); // the flipped tenth cannot be learned
    CHECK(forest.importance[1] > forest.importance[2] && forest.importance[2] > forest.importance[0]);
    CHECK(forest.importance[3] == 0);
    Reason reason;
    CHECK(forest_explain(&forest, (float[]){0.5F, 100, 0, 0}, &reason, 1) == 1);
    CHECK(reason.feature == 2 && reason.push < 0);
    check_forest_file(&forest, &clean);
    check_export(&forest, &clean);
}

// With nothing to split on, the heavier class wins.
static void check_weights(void) {
    float features[100] = {0}, labels[100], weights[100];
    for (int i = 0; i < 100; i++) {
        labels[i] = (float)(i < 25);
        weights[i] = i < 25 ? 20 : 1;
    }
    Examples examples = {{NAMES, 1}, 100, features, labels, NULL};
    Forest plain = forest_train(&arena, &examples, (ForestOptions){0});
    Forest balanced = forest_train(&arena, &examples, (ForestOptions){.balances_classes = true});
    examples.weights = weights;
    Forest weighted = forest_train(&arena, &examples, (ForestOptions){0});
    CHECK(forest_vote(&plain, features) == 0 && forest_vote(&weighted, features) == 1);
    CHECK(fabs(forest_vote(&balanced, features) - 0.5) < 0.2);
}

static void check_boosting(void) {
    Examples noisy = make_examples(3, 0.1), validation = make_examples(4, 0.1);
    Boosted model = boosted_train(&arena, &noisy, &validation, (BoostOptions){300, 3, 5, 0.2, 1, 1});
    CHECK(model.trees.count < 300);
    const char *path = temporary_path(&arena, ".json");
    boosted_write(&model, path);
    size_t length = 0;
    const char *bytes = file_read(&arena, path, &length);
    Boosted copy = boosted_parse(&arena, path, bytes, length, SCHEMA);
    const float yes[WIDTH] = {0.5F, 200, 2}, no[WIDTH] = {0.5F, 700, 2};
    CHECK(fabs(boosted_logit(&copy, yes) - log(9)) < 0.7 && fabs(boosted_logit(&copy, no) + log(9)) < 0.7);
    CHECK(boosted_logit(&copy, yes) == boosted_logit(&model, yes));
    CHECK(is_refused(bytes, length, SCHEMA));
}

int main(void) {
    check_forest();
    check_weights();
    check_boosting();
    arena_free(&arena);
}
