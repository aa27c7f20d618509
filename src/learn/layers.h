// The inside of the network, shared by its passes, its file and its training.
#ifndef HUNCH_LEARN_LAYERS_H
#define HUNCH_LEARN_LAYERS_H

#include "matrix.h"

// Every weight matrix is inputs x outputs.
typedef struct LayerWeights {
    Matrix own, neighbours[2], bias, norm;
} LayerWeights;

enum { HEAD_DEPTH = 3 };

typedef struct Weights {
    LayerWeights layers[LAYER_LIMIT];
    Matrix option_features, head[HEAD_DEPTH], head_bias[HEAD_DEPTH];
    Matrix word_roles; // from each role's sum of embeddings to the head's first layer
    Matrix embedding;  // comes last, since it can grow
    size_t count;
} Weights;

size_t find_word(const Network *network, uint32_t key); // its row of the embedding, or SIZE_MAX

// Cuts `values` into matrices. If `file` is not NULL, lists them there by name.
Weights lay_out_weights(const Network *network, float *values, TensorFile *file);
static inline uint32_t direction_count(NetworkShape shape) { return shape.is_directed ? 2 : 1; }

// Memory that lasts from one batch to the next. A zeroed workspace is ready, and arena_free releases it.
typedef struct Workspace {
    Arena arena;
    float *pool;
    size_t capacity, used;
    VECTOR(Entry) vertex_features, option_features, words, neighbours[2], ends[3];
    double dropout; // with `random`, hides sparse features
    Random random;
    double sgemm_seconds;
} Workspace;

double batch_gradient(const Network *network, Workspace *workspace, const Graph *graphs, size_t count, float *gradient);
// The loss of one graph, whose priors it adds to `logits`. If `gradient` is not NULL it gets the gradient by the
// logits.
double cross_entropy(const Graph *graph, float *logits, float *gradient);

#endif
