// A graph neural network that chooses among the arcs leaving a vertex, and the files that hold tensors.
#ifndef HUNCH_NETWORK_H
#define HUNCH_NETWORK_H

#include "learn/learn.h"

// wcet.h and wcet_inline.h give up these names.
#undef Arc
#undef Graph
#undef TrainingOptions

// ---- safetensors files (tensor_file.c)

typedef enum TensorType { TENSOR_U8, TENSOR_U32, TENSOR_F32, TENSOR_F64 } TensorType;

typedef struct Tensor {
    const char *name;
    TensorType type;
    size_t rows, columns;
    void *data;
} Tensor;

typedef struct TensorFile {
    Arena *arena;
    const char *path;
    const char *format; // kept in the metadata with the version; a reader insists on both
    uint32_t version;
    VECTOR(Tensor) tensors;
    Strings metadata;       // keys and values in turn
    uint32_t found_version; // of a file that has been read: from 1 to `version`
    bool borrows;           // whether its tensors may point into the bytes that were parsed
} TensorFile;

void tensors_put_text(TensorFile *file, const char *key, const char *value);
void tensors_put_schema(TensorFile *file, const char *key, Schema schema);
void tensors_write(const TensorFile *file);
// The readers fail, naming the file, on damage or a mismatch. Floating-point values must be finite.
void tensors_parse(TensorFile *file, const char *bytes, size_t length);
Tensor tensors_get(const TensorFile *file, const char *name, TensorType type, size_t columns);
const char *tensors_get_text(const TensorFile *file, const char *key);
void tensors_check_schema(const TensorFile *file, const char *key, Schema schema);
// The same, but an older file may lack the last features. Returns how many it has.
uint32_t tensors_count_features(const TensorFile *file, const char *key, Schema schema);
_Noreturn void tensors_refuse(const TensorFile *file, const char *cause);

// ---- Graphs

// One entry of a sparse matrix.
typedef struct Entry {
    uint32_t row, column;
    float value;
} Entry;

typedef struct Arc {
    uint32_t from, to;
} Arc;

// One way out of `source`, seen beside a `rival` way out. Neighbouring options with one source form a choice.
typedef struct Option {
    uint32_t source, target, rival;
} Option;

typedef struct Graph {
    uint32_t vertex_count, arc_count, option_count, vertex_entry_count, option_entry_count;
    const Arc *arcs;
    const Option *options;
    const Entry *vertex_entries, *option_entries; // the features, sorted by row
    const float *targets; // for training: each option's true share of its choice, times the choice's weight
    const float *priors;  // if not NULL, logits to which the network's are a correction
    uint32_t word_count;
    const Entry *words; // of the options, sorted by row. A column is a word's key, above the bits of its role.
} Graph;

enum { WORD_ROLE_BITS = 4, WORD_ROLE_COUNT = 11 };

typedef VECTOR(Graph) Graphs;

// Where the choice that starts at option `first` ends.
static inline uint32_t choice_end(const Graph *graph, uint32_t first) {
    uint32_t end = first + 1;
    while (end < graph->option_count && graph->options[end].source == graph->options[first].source)
        end++;
    return end;
}

// ---- The network (network.c, network_file.c)

enum { LAYER_LIMIT = 16, WIDTH_LIMIT = 512, VOCABULARY_LIMIT = 1 << 16 };

typedef struct NetworkShape {
    uint32_t layer_count, width;
    bool is_directed;      // predecessors and successors have their own weights
    bool is_residual;      // a layer's input is added to its output
    bool has_graph_norm;   // GraphNorm follows each SAGEConv
    bool scores_both_ways; // otherwise the second of two options has logit 0
    uint32_t word_width;   // of a word's embedding; 0 if the network reads none
} NetworkShape;

// A feature enters as (value - shift) * scale. Scale 0 switches it off.
typedef struct Inputs {
    Schema schema;
    uint32_t dense_count; // this many leading features are in every row, and are standardised
    float *shift, *scale;
} Inputs;

typedef struct Network {
    NetworkShape shape;
    Inputs vertex, option;
    size_t parameter_count;
    float *parameters;
    uint32_t word_count;
    uint32_t *words;         // their keys, sorted
    uint32_t prior_discount; // the percentage that is taken off a graph's priors before its logits are added
} Network;

// Has random parameters, and takes every feature as it is. Only the schema and dense_count of the inputs are read.
Network network_create(Arena *arena, NetworkShape shape, Inputs vertex, Inputs option, uint64_t seed);
// Adds the words that occur in at least `least_groups` of these groups of graphs (vocabulary.c).
void network_learn_words(Arena *arena, Network *network, const Graphs *groups, size_t count, size_t least_groups);
// One network whose logits are the mean of the members'. They must have the same shape, inputs and words (ensemble.c).
Network network_join(Arena *arena, const Network *members, uint32_t count);
// The named views of `values`, which is laid out as the parameters are.
void network_list_tensors(const Network *network, float *values, TensorFile *file);
void network_write(const Network *network, const char *path);
Network network_parse(Arena *arena, const char *path, const char *bytes, size_t length, Inputs vertex, Inputs option);

// Gives a logit for each option, graph after graph, without the priors. Small graphs go through together.
void network_predict(const Network *network, const Graph *graphs, size_t count, float *logits);
void add_priors(const Graph *graph, float *logits);
// Replaces the logits of one choice by probabilities.
void softmax(float *values, size_t count);
// The cross-entropy against the targets. Adds its gradient to `gradient`.
double network_gradient(const Network *network, const Graph *graphs, size_t count, float *gradient);

// ---- Training (training.c)

typedef struct TrainingOptions {
    uint32_t epochs, batch_vertices;
    uint32_t threads; // changes the time taken, never the result
    double learning_rate, weight_decay;
    double dropout; // the chance that a sparse feature is hidden
    uint64_t seed;
    FILE *progress;       // may be NULL
    uint32_t least_steps; // few graphs get more epochs, so as to take this many steps
} TrainingOptions;

typedef struct TrainingResult {
    uint32_t best_epoch;
    double validation_loss;
    double seconds, sgemm_share;
} TrainingResult;

// Standardises the dense features, and switches off those that no graph has.
void network_fit_inputs(Network *network, const Graphs *graphs);
// AdamW. Keeps the running average of the parameters from the epoch with the least validation loss, or from the last
// epoch if there are no validation graphs.
TrainingResult network_train(Network *network, const Graphs *training, const Graphs *validation,
                             TrainingOptions options);
void network_scale_logits(Network *network, double factor);
// Divides the logits by the temperature that gives the least loss on these graphs, and returns it.
double network_calibrate(Network *network, const Graphs *graphs);

#endif
