// What forests and boosted trees share: growing one tree on binned features, and walking it.
#ifndef HUNCH_LEARN_TREE_H
#define HUNCH_LEARN_TREE_H

#include "learn/learn.h"

enum { BIN_LIMIT = 256, TREE_DEPTH_LIMIT = 64 };

// A feature with few distinct values has a bin for each, so its splits are exact. Others are cut at quantiles.
typedef struct BinnedFeature {
    uint32_t bin_count;
    float *thresholds; // between bin i and bin i + 1
    uint8_t *bins;     // for each example
} BinnedFeature;

BinnedFeature *bin_features(Arena *arena, const Examples *examples);

// A node's value is sum(numerators) / (sum(denominators) + smoothing), and a split maximises the sum over its sides of
// numerator^2 / denominator. With weighted 0/1 labels over weights that is the fall in Gini impurity; with gradients
// over curvatures it is a Newton step.
typedef struct Growth {
    const BinnedFeature *binned;
    const double *numerators, *denominators;
    double smoothing;
    uint32_t *candidates; // the features that may be used; their order is changed
    uint32_t candidate_count, features_per_split, maximum_depth, minimum_leaf;
    Random *random;
    double *gains; // if not NULL, each split adds its gain to its feature's entry
} Growth;

Tree grow_tree(Arena *arena, const Growth *growth, uint32_t *examples, size_t count);

static inline const TreeNode *tree_child(const Tree *tree, const TreeNode *node, const float *features) {
    return &tree->items[features[node->feature] <= node->threshold ? node->below : node->above];
}

static inline float tree_value(const Tree *tree, const float *features) {
    const TreeNode *node = tree->items;
    while (node->below)
        node = tree_child(tree, node, features);
    return node->value;
}

#endif
