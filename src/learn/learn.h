// Decision trees: random forests and boosted trees. Networks are in network.h. Neither knows anything of compilers.
#ifndef HUNCH_LEARN_H
#define HUNCH_LEARN_H

#include "support/support.h"

// The names of a model's features, in order. A stored model is refused unless its schema is the same, or the start of
// this one.
typedef struct Schema {
    const char *const *names;
    uint32_t count;
} Schema;

typedef struct Examples {
    Schema schema;
    size_t count;
    const float *features; // count x schema.count, all finite
    const float *labels;   // 0 or 1; boosted trees also take the probabilities between
    const float *weights;  // NULL weighs every example alike
} Examples;

// A split sends `features[feature] <= threshold` to `below`. Children come after their parent, and the root is first.
typedef struct TreeNode {
    uint32_t feature, below, above; // a leaf has below == 0
    float threshold;
    float value; // in a forest, the share of label 1 at this node; in boosted trees, a leaf's part of the logit
} TreeNode;

typedef VECTOR(TreeNode) Tree;
typedef VECTOR(Tree) Trees;

// ---- Random forests (forest.c)

typedef struct ForestOptions {   // zero picks the default
    uint32_t tree_count;         // 100
    uint32_t features_per_split; // the square root of their number
    uint32_t maximum_depth;      // 64
    uint32_t minimum_leaf;       // 1 example
    bool balances_classes;       // give both labels the same total weight
    uint64_t seed;
} ForestOptions;

typedef struct Forest {
    Schema schema;
    Trees trees;
    double out_of_bag_error; // weighted as in training
    double *importance;      // for each feature, its share of the fall in Gini impurity
} Forest;

// How far the splits on one feature moved the mean leaf value: positive is towards label 1.
typedef struct Reason {
    uint32_t feature;
    double push;
} Reason;

Forest forest_train(Arena *arena, const Examples *examples, ForestOptions options);
// The share of trees that vote for label 1.
double forest_vote(const Forest *forest, const float *features);
// Gives the features that pushed hardest the way that the vote went, strongest first. Returns how many it gave.
uint32_t forest_explain(const Forest *forest, const float *features, Reason *reasons, uint32_t limit);
// Appends `double NAME(const float *features)`, which computes forest_vote by if-then-else.
void forest_export_c(const Forest *forest, const char *name, Text *output);

// ---- Gradient-boosted trees with the logistic loss (boost.c)

typedef struct BoostOptions {
    uint32_t tree_count, maximum_depth, minimum_leaf;
    double learning_rate;
    double feature_share; // of the features, how many each tree may use
    uint64_t seed;
} BoostOptions;

typedef struct Boosted {
    Schema schema;
    Trees trees;
} Boosted;

// With `validation`, keeps as many of the trees as give the least loss on it.
Boosted boosted_train(Arena *arena, const Examples *examples, const Examples *validation, BoostOptions options);
double boosted_logit(const Boosted *model, const float *features);

// ---- Model files, which are JSON (tree_file.c). A reader fails, naming `path`, on damage or another schema.

void forest_write(const Forest *forest, const char *path);
Forest forest_read(Arena *arena, const char *path, Schema schema);
Forest forest_parse(Arena *arena, const char *path, const char *bytes, size_t length, Schema schema);
void boosted_write(const Boosted *model, const char *path);
Boosted boosted_parse(Arena *arena, const char *path, const char *bytes, size_t length, Schema schema);

#endif
