// Gradient boosting with Newton steps on the logistic loss.
#include "tree.h"

#include <math.h>

static double weight_of(const Examples *examples, size_t index) {
    return examples->weights ? examples->weights[index] : 1;
}

static void add_tree(const Tree *tree, const Examples *examples, double *logits) {
    for (size_t i = 0; i < examples->count; i++)
        logits[i] += tree_value(tree, examples->features + i * examples->schema.count);
}

static double logistic_loss(const Examples *examples, const double *logits) {
    double loss = 0;
    for (size_t i = 0; i < examples->count; i++)
        loss += weight_of(examples, i) * (log1p(exp(logits[i])) - examples->labels[i] * logits[i]);
    return loss;
}

Boosted boosted_train(Arena *arena, const Examples *examples, const Examples *validation, BoostOptions options) {
    size_t count = examples->count;
    uint32_t width = examples->schema.count;
    if (!count)
        fail("there are no examples to train trees on");
    Arena scratch = {0};
    Random random = {options.seed};
    double *logits = NEW_ARRAY(&scratch, double, count), total_weight = 0;
    double *validation_logits = NEW_ARRAY(&scratch, double, validation ? validation->count : 0);
    double *descents = NEW_ARRAY(&scratch, double, count), *curvatures = NEW_ARRAY(&scratch, double, count);
    uint32_t *rows = NEW_ARRAY(&scratch, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        total_weight += weight_of(examples, i);
    Growth growth = {
        .binned = bin_features(&scratch, examples),
        .numerators = descents,
        .denominators = curvatures,
        .smoothing = options.minimum_leaf * total_weight / (double)count,
        .candidates = NEW_ARRAY(&scratch, uint32_t, width),
        .features_per_split = width,
        .maximum_depth = options.maximum_depth,
        .minimum_leaf = MAXIMUM(options.minimum_leaf, 1),
        .random = &random,
    };

    Boosted model = {.schema = examples->schema};
    double best_loss = INFINITY;
    size_t best_count = options.tree_count;
    while (model.trees.count < options.tree_count) {
        for (uint32_t i = 0; i < count; i++) {
            double probability = 1 / (1 + exp(-logits[i]));
            descents[i] = weight_of(examples, i) * (examples->labels[i] - probability);
            curvatures[i] = weight_of(examples, i) * probability * (1 - probability);
            rows[i] = i;
        }
        growth.candidate_count = 0;
        for (uint32_t i = 0; i < width; i++)
            if (random_uniform(&random) < options.feature_share)
                growth.candidates[growth.candidate_count++] = i;
        Tree tree = grow_tree(arena, &growth, rows, count);
        for (size_t i = 0; i < tree.count; i++)
            tree.items[i].value *= (float)options.learning_rate;
        PUSH(arena, model.trees, tree);
        add_tree(&tree, examples, logits);
        if (!validation)
            continue;
        add_tree(&tree, validation, validation_logits);
        double loss = logistic_loss(validation, validation_logits);
        if (loss < best_loss) {
            best_loss = loss;
            best_count = model.trees.count;
        }
    }
    model.trees.count = best_count;
    arena_free(&scratch);
    return model;
}

double boosted_logit(const Boosted *model, const float *features) {
    double logit = 0;
    for (size_t i = 0; i < model->trees.count; i++)
        logit += tree_value(&model->trees.items[i], features);
    return logit;
}
