// Breiman's random forest for two classes.
#include "tree.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_TREE_COUNT = 100 };

static bool tree_votes_yes(const Tree *tree, const float *features) { return tree_value(tree, features) > 0.5F; }

static double *example_weights(Arena *arena, const Examples *examples, bool balances_classes) {
    double *weights = NEW_ARRAY(arena, double, examples->count), class_total[2] = {0};
    for (size_t i = 0; i < examples->count; i++) {
        weights[i] = examples->weights ? examples->weights[i] : 1;
        class_total[examples->labels[i] > 0.5F] += weights[i];
    }
    for (size_t i = 0; balances_classes && i < examples->count; i++)
        if (weights[i] > 0)
            weights[i] /= class_total[examples->labels[i] > 0.5F];
    return weights;
}

// For one example, the trees that never saw it, and how many of them vote for label 1.
typedef struct Ballot {
    uint32_t voters, ayes;
} Ballot;

static double out_of_bag_error(const Examples *examples, const double *weights, const Ballot *ballots) {
    double wrong = 0, total = 0;
    for (size_t i = 0; i < examples->count; i++)
        if (ballots[i].voters) {
            total += weights[i];
            if ((2 * ballots[i].ayes > ballots[i].voters) != (examples->labels[i] > 0.5F))
                wrong += weights[i];
        }
    return total > 0 ? wrong / total : 0;
}

static void normalise(double *values, uint32_t count) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += values[i];
    for (uint32_t i = 0; total > 0 && i < count; i++)
        values[i] /= total;
}

Forest forest_train(Arena *arena, const Examples *examples, ForestOptions options) {
    size_t count = examples->count;
    uint32_t width = examples->schema.count;
    if (!count)
        fail("there are no examples to train a forest on");
    Arena scratch = {0};
    Random random = {options.seed};
    Forest forest = {.schema = examples->schema, .importance = NEW_ARRAY(arena, double, width)};
    double *weights = example_weights(&scratch, examples, options.balances_classes);
    double *positive = NEW_ARRAY(&scratch, double, count), *drawn = NEW_ARRAY(&scratch, double, count);
    uint32_t *bag = NEW_ARRAY(&scratch, uint32_t, count);
    Ballot *ballots = NEW_ARRAY(&scratch, Ballot, count);
    Growth growth = {
        .binned = bin_features(&scratch, examples),
        .numerators = positive,
        .denominators = drawn,
        .candidates = NEW_ARRAY(&scratch, uint32_t, width),
        .candidate_count = width,
        .features_per_split = options.features_per_split ? options.features_per_split : (uint32_t)lround(sqrt(width)),
        .maximum_depth = options.maximum_depth ? options.maximum_depth : TREE_DEPTH_LIMIT,
        .minimum_leaf = MAXIMUM(options.minimum_leaf, 1),
        .random = &random,
        .gains = forest.importance,
    };
    for (uint32_t i = 0; i < width; i++)
        growth.candidates[i] = i;

    while (forest.trees.count < (options.tree_count ? options.tree_count : DEFAULT_TREE_COUNT)) {
        memset(drawn, 0, count * sizeof *drawn);
        for (size_t i = 0; i < count; i++) {
            uint64_t pick = random_below(&random, count);
            drawn[pick] += weights[pick];
        }
        size_t bag_size = 0;
        for (uint32_t i = 0; i < count; i++) {
            positive[i] = examples->labels[i] > 0.5F ? drawn[i] : 0;
            if (drawn[i] > 0)
                bag[bag_size++] = i;
        }
        Tree tree = grow_tree(arena, &growth, bag, bag_size);
        PUSH(arena, forest.trees, tree);
        for (size_t i = 0; i < count; i++)
            if (drawn[i] == 0) {
                ballots[i].voters++;
                ballots[i].ayes += tree_votes_yes(&tree, examples->features + i * width);
            }
    }
    forest.out_of_bag_error = out_of_bag_error(examples, weights, ballots);
    normalise(forest.importance, width);
    arena_free(&scratch);
    return forest;
}

double forest_vote(const Forest *forest, const float *features) {
    uint32_t ayes = 0;
    for (size_t i = 0; i < forest->trees.count; i++)
        ayes += tree_votes_yes(&forest->trees.items[i], features);
    return ayes / (double)forest->trees.count;
}

uint32_t forest_explain(const Forest *forest, const float *features, Reason *reasons, uint32_t limit) {
    Arena scratch = {0};
    double *pushes = NEW_ARRAY(&scratch, double, forest->schema.count);
    for (size_t i = 0; i < forest->trees.count; i++) {
        const Tree *tree = &forest->trees.items[i];
        for (const TreeNode *node = tree->items, *child; node->below; node = child) {
            child = tree_child(tree, node, features);
            pushes[node->feature] += (child->value - node->value) / (double)forest->trees.count;
        }
    }
    double direction = forest_vote(forest, features) > 0.5 ? 1 : -1;
    uint32_t count = 0;
    for (; count < limit; count++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < forest->schema.count; i++)
            if (pushes[i] * direction > pushes[best] * direction)
                best = i;
        if (pushes[best] * direction <= 0)
            break;
        reasons[count] = (Reason){best, pushes[best]};
        pushes[best] = 0;
    }
    arena_free(&scratch);
    return count;
}

static void export_node(const Forest *forest, const Tree *tree, uint32_t position, int indent, Text *output) {
    const TreeNode *node = &tree->items[position];
    if (!node->below) {
        text_format(output, "%*sayes += %d;\n", indent, "", node->value > 0.5F);
        return;
    }
    text_format(output, "%*sif (features[%u] <= %#.9gf) { // %s\n", indent, "", node->feature, node->threshold,
                forest->schema.names[node->feature]);
    export_node(forest, tree, node->below, indent + 2, output);
    text_format(output, "%*s} else {\n", indent, "");
    export_node(forest, tree, node->above, indent + 2, output);
    text_format(output, "%*s}\n", indent, "");
}

void forest_export_c(const Forest *forest, const char *name, Text *output) {
    text_format(output, "double %s(const float *features) {\n  int ayes = 0;\n", name);
    for (size_t i = 0; i < forest->trees.count; i++)
        export_node(forest, &forest->trees.items[i], 0, 2, output);
    text_format(output, "  return ayes / %zu.0;\n}\n", forest->trees.count);
}
