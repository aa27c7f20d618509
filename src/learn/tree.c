// Grows one decision tree, finding each split from a histogram.
#include "tree.h"

#include <stdlib.h>
#include <string.h>

static int compare_floats(const void *left, const void *right) {
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static float threshold_between(float low, float high) {
    float middle = low / 2 + high / 2;
    return middle >= low && middle < high ? middle : low;
}

static void choose_thresholds(BinnedFeature *feature, const float *sorted, size_t count) {
    size_t distinct = 1, last_cut = 0;
    for (size_t i = 1; i < count; i++)
        distinct += sorted[i] != sorted[i - 1];
    size_t least_in_bin = distinct <= BIN_LIMIT ? 1 : count / BIN_LIMIT + 1;
    feature->bin_count = 1;
    for (size_t i = 1; i < count && feature->bin_count < BIN_LIMIT; i++)
        if (sorted[i] != sorted[i - 1] && i - last_cut >= least_in_bin) {
            feature->thresholds[feature->bin_count++ - 1] = threshold_between(sorted[i - 1], sorted[i]);
            last_cut = i;
        }
}

static uint8_t bin_of(const BinnedFeature *feature, float value) {
    uint32_t low = 0, high = feature->bin_count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (value <= feature->thresholds[middle])
            high = middle;
        else
            low = middle + 1;
    }
    return (uint8_t)low;
}

BinnedFeature *bin_features(Arena *arena, const Examples *examples) {
    uint32_t width = examples->schema.count;
    BinnedFeature *binned = NEW_ARRAY(arena, BinnedFeature, width);
    float *column = NEW_ARRAY(arena, float, examples->count), *sorted = NEW_ARRAY(arena, float, examples->count);
    for (uint32_t index = 0; index < width; index++) {
        BinnedFeature *feature = &binned[index];
        for (size_t i = 0; i < examples->count; i++)
            sorted[i] = column[i] = examples->features[i * width + index];
        qsort(sorted, examples->count, sizeof *sorted, compare_floats);
        feature->thresholds = NEW_ARRAY(arena, float, BIN_LIMIT);
        choose_thresholds(feature, sorted, examples->count);
        feature->bins = NEW_ARRAY(arena, uint8_t, examples->count);
        for (size_t i = 0; i < examples->count; i++)
            feature->bins[i] = bin_of(feature, column[i]);
    }
    return binned;
}

typedef struct Sums {
    double numerator, denominator;
    size_t count;
} Sums;

typedef struct Split {
    uint32_t feature, bin;
    double gain;
} Split;

static double ratio(const Growth *growth, Sums sums) {
    double denominator = sums.denominator + growth->smoothing;
    return denominator > 0 ? sums.numerator / denominator : 0;
}

static double merit(const Growth *growth, Sums sums) { return sums.numerator * ratio(growth, sums); }

static void add_example(Sums *sums, const Growth *growth, uint32_t example) {
    sums->numerator += growth->numerators[example];
    sums->denominator += growth->denominators[example];
    sums->count++;
}

// Improves `best` if it can. Returns false if the feature is constant among these examples.
static bool try_feature(const Growth *growth, uint32_t index, const uint32_t *examples, Sums total, Split *best) {
    const BinnedFeature *feature = &growth->binned[index];
    if (feature->bin_count == 1)
        return false;
    Sums histogram[BIN_LIMIT], below = {0};
    memset(histogram, 0, feature->bin_count * sizeof *histogram);
    for (size_t i = 0; i < total.count; i++)
        add_example(&histogram[feature->bins[examples[i]]], growth, examples[i]);
    for (uint32_t bin = 0; bin + 1 < feature->bin_count; bin++) {
        below.numerator += histogram[bin].numerator;
        below.denominator += histogram[bin].denominator;
        below.count += histogram[bin].count;
        Sums above = {total.numerator - below.numerator, total.denominator - below.denominator,
                      total.count - below.count};
        if (!histogram[bin].count || MINIMUM(below.count, above.count) < growth->minimum_leaf)
            continue;
        double gain = merit(growth, below) + merit(growth, above) - merit(growth, total);
        if (gain > best->gain)
            *best = (Split){index, bin, gain};
    }
    return histogram[feature->bins[examples[0]]].count < total.count;
}

// Draws features without replacement. Constant ones do not count, or deep nodes would stop early.
static Split find_split(const Growth *growth, const uint32_t *examples, Sums total) {
    Split best = {0};
    for (uint32_t drawn = 0, tried = 0; drawn < growth->candidate_count && tried < growth->features_per_split;
         drawn++) {
        uint64_t pick = drawn + random_below(growth->random, growth->candidate_count - drawn);
        uint32_t feature = growth->candidates[pick];
        growth->candidates[pick] = growth->candidates[drawn];
        growth->candidates[drawn] = feature;
        tried += try_feature(growth, feature, examples, total, &best);
    }
    return best;
}

static uint32_t grow_node(Arena *arena, const Growth *growth, Tree *tree, uint32_t *examples, size_t count,
                          uint32_t depth) {
    Sums total = {0};
    for (size_t i = 0; i < count; i++)
        add_example(&total, growth, examples[i]);
    uint32_t position = (uint32_t)tree->count;
    TreeNode node = {.value = (float)ratio(growth, total)};
    PUSH(arena, *tree, node);
    if (depth == MINIMUM(growth->maximum_depth, TREE_DEPTH_LIMIT) || count < 2 * (size_t)growth->minimum_leaf)
        return position;
    Split split = find_split(growth, examples, total);
    if (split.gain <= 1e-9 * total.denominator) // no more than rounding error
        return position;
    if (growth->gains)
        growth->gains[split.feature] += split.gain;

    const BinnedFeature *feature = &growth->binned[split.feature];
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t example = examples[i];
        if (feature->bins[example] <= split.bin) {
            examples[i] = examples[below];
            examples[below++] = example;
        }
    }
    node.feature = split.feature;
    node.threshold = feature->thresholds[split.bin];
    node.below = grow_node(arena, growth, tree, examples, below, depth + 1);
    node.above = grow_node(arena, growth, tree, examples + below, count - below, depth + 1);
    tree->items[position] = node;
    return position;
}

Tree grow_tree(Arena *arena, const Growth *growth, uint32_t *examples, size_t count) {
    Tree tree = {0};
    grow_node(arena, growth, &tree, examples, count, 0);
    return tree;
}
