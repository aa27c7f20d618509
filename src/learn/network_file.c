// The network's parameters: their layout, their first values, and their file.
#include "layers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NETWORK_FORMAT_VERSION = 2 }; // version 1 has no words
static const char NETWORK_FORMAT[] = "hunch-network";

typedef struct Cutter {
    float *values;
    size_t used;
    TensorFile *file;
} Cutter;

static Matrix cut(Cutter *cutter, const char *group, size_t number, const char *part, size_t rows, size_t columns) {
    Matrix matrix = {cutter->values ? cutter->values + cutter->used : NULL, rows, columns, columns};
    cutter->used += rows * columns;
    TensorFile *file = cutter->file;
    if (file) {
        const char *name = arena_format(file->arena, "%s.%zu.%s", group, number, part);
        PUSH(file->arena, file->tensors, ((Tensor){name, TENSOR_F32, rows, columns, matrix.data}));
    }
    return matrix;
}

Weights lay_out_weights(const Network *network, float *values, TensorFile *file) {
    NetworkShape shape = network->shape;
    size_t width = shape.width;
    Cutter cutter = {.file = file};
    cutter.values = values;
    Weights weights = {0};
    for (size_t i = 0; i < shape.layer_count; i++) {
        LayerWeights *layer = &weights.layers[i];
        size_t inputs = i ? width : network->vertex.schema.count;
        layer->own = cut(&cutter, "layer", i, "own", inputs, width);
        layer->neighbours[0] =
            cut(&cutter, "layer", i, shape.is_directed ? "predecessors" : "neighbours", inputs, width);
        if (shape.is_directed)
            layer->neighbours[1] = cut(&cutter, "layer", i, "successors", inputs, width);
        layer->bias = cut(&cutter, "layer", i, "bias", 1, width);
        if (shape.has_graph_norm)
            layer->norm = cut(&cutter, "layer", i, "norm", 3, width);
    }
    size_t sizes[HEAD_DEPTH + 1] = {3 * width, 2 * width, width, 1};
    weights.option_features = cut(&cutter, "head", 0, "features", network->option.schema.count, sizes[1]);
    for (size_t i = 0; i < HEAD_DEPTH; i++) {
        weights.head[i] = cut(&cutter, "head", i, "weight", sizes[i], sizes[i + 1]);
        weights.head_bias[i] = cut(&cutter, "head", i, "bias", 1, sizes[i + 1]);
    }
    if (shape.word_width) {
        weights.word_roles = cut(&cutter, "head", 0, "words", WORD_ROLE_COUNT * (size_t)shape.word_width, sizes[1]);
        weights.embedding = cut(&cutter, "words", 0, "embedding", network->word_count, shape.word_width);
    }
    weights.count = cutter.used;
    return weights;
}

void network_list_tensors(const Network *network, float *values, TensorFile *file) {
    lay_out_weights(network, values, file);
}

static Inputs plain_inputs(Arena *arena, Inputs inputs) {
    inputs.shift = NEW_ARRAY(arena, float, inputs.schema.count);
    inputs.scale = NEW_ARRAY(arena, float, inputs.schema.count);
    for (uint32_t i = 0; i < inputs.schema.count; i++)
        inputs.scale[i] = 1;
    return inputs;
}

static Network empty_network(Arena *arena, NetworkShape shape, Inputs vertex, Inputs option, Tensor words) {
    Network network = {shape, plain_inputs(arena, vertex), plain_inputs(arena, option),
                       .word_count = (uint32_t)words.rows, .words = words.data};
    network.parameter_count = lay_out_weights(&network, NULL, NULL).count;
    network.parameters = NEW_ARRAY(arena, float, network.parameter_count);
    return network;
}

// As PyTorch starts a linear layer.
static void randomise(Matrix matrix, Random *random) {
    for (size_t i = 0; i < matrix.rows * matrix.columns; i++)
        matrix.data[i] = (float)((2 * random_uniform(random) - 1) / sqrt((double)matrix.rows));
}

Network network_create(Arena *arena, NetworkShape shape, Inputs vertex, Inputs option, uint64_t seed) {
    Network network = empty_network(arena, shape, vertex, option, (Tensor){0});
    Weights weights = lay_out_weights(&network, network.parameters, NULL);
    Random random = {seed};
    for (size_t i = 0; i < shape.layer_count; i++) {
        const LayerWeights *layer = &weights.layers[i];
        randomise(layer->own, &random);
        randomise(layer->neighbours[0], &random);
        randomise(layer->neighbours[1], &random);
        for (size_t column = 0; column < layer->norm.columns; column++)
            matrix_row(layer->norm, 0)[column] = matrix_row(layer->norm, 2)[column] = 1;
    }
    randomise(weights.option_features, &random);
    for (size_t i = 0; i < HEAD_DEPTH; i++)
        randomise(weights.head[i], &random);
    randomise(weights.word_roles, &random);
    return network;
}

static void list_all_tensors(const Network *network, TensorFile *file) {
    const Inputs *vertex = &network->vertex, *option = &network->option;
    Tensor inputs[] = {{"vertex.shift", TENSOR_F32, 1, vertex->schema.count, vertex->shift},
                       {"vertex.scale", TENSOR_F32, 1, vertex->schema.count, vertex->scale},
                       {"option.shift", TENSOR_F32, 1, option->schema.count, option->shift},
                       {"option.scale", TENSOR_F32, 1, option->schema.count, option->scale}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        PUSH(file->arena, file->tensors, inputs[i]);
    network_list_tensors(network, network->parameters, file);
}

static void put_number(TensorFile *file, const char *key, uint32_t value) {
    tensors_put_text(file, key, arena_format(file->arena, "%u", value));
}

static uint32_t get_number(const TensorFile *file, const char *key, uint32_t least, uint32_t most) {
    const char *text = tensors_get_text(file, key);
    char *end = NULL;
    unsigned long value = strtoul(text, &end, 10);
    if (end == text || *end || value < least || value > most)
        tensors_refuse(file, arena_format(file->arena, "'%s' is not from %u to %u", key, least, most));
    return (uint32_t)value;
}

void network_write(const Network *network, const char *path) {
    Arena arena = {0};
    TensorFile file = {.arena = &arena, .path = path, .format = NETWORK_FORMAT, .version = NETWORK_FORMAT_VERSION};
    put_number(&file, "layers", network->shape.layer_count);
    put_number(&file, "width", network->shape.width);
    put_number(&file, "directed", network->shape.is_directed);
    put_number(&file, "residual", network->shape.is_residual);
    put_number(&file, "graph_norm", network->shape.has_graph_norm);
    put_number(&file, "scores_both_ways", network->shape.scores_both_ways);
    put_number(&file, "prior_discount", network->prior_discount);
    put_number(&file, "word_width", network->shape.word_width);
    PUSH(&arena, file.tensors, ((Tensor){"words.0.keys", TENSOR_U32, network->word_count, 1, network->words}));
    tensors_put_schema(&file, "vertex_features", network->vertex.schema);
    tensors_put_schema(&file, "option_features", network->option.schema);
    list_all_tensors(network, &file);
    tensors_write(&file);
    arena_free(&arena);
}

static Tensor read_words(const TensorFile *file, NetworkShape *shape) {
    if (file->found_version == 1)
        return (Tensor){0};
    shape->word_width = get_number(file, "word_width", 0, WIDTH_LIMIT);
    Tensor words = tensors_get(file, "words.0.keys", TENSOR_U32, 1);
    const uint32_t *keys = words.data;
    for (size_t i = 0; i < words.rows; i++)
        if (i == VOCABULARY_LIMIT || !shape->word_width || (i && keys[i] <= keys[i - 1]))
            tensors_refuse(file, "its words are out of order, or too many");
    return words;
}

Network network_parse(Arena *arena, const char *path, const char *bytes, size_t length, Inputs vertex, Inputs option) {
    TensorFile file = {.arena = arena, .path = path, .format = NETWORK_FORMAT, .version = NETWORK_FORMAT_VERSION};
    file.borrows = true;
    tensors_parse(&file, bytes, length);
    tensors_check_schema(&file, "vertex_features", vertex.schema);
    uint32_t known_count = tensors_count_features(&file, "option_features", option.schema);
    NetworkShape shape = {0};
    shape.layer_count = get_number(&file, "layers", 1, LAYER_LIMIT);
    shape.width = get_number(&file, "width", 1, WIDTH_LIMIT);
    shape.is_directed = get_number(&file, "directed", 0, 1);
    shape.is_residual = get_number(&file, "residual", 0, 1);
    shape.has_graph_norm = get_number(&file, "graph_norm", 0, 1);
    shape.scores_both_ways = get_number(&file, "scores_both_ways", 0, 1);

    Tensor words = read_words(&file, &shape);
    words.data = arena_copy(arena, words.data, words.rows * sizeof(uint32_t));
    Network network = empty_network(arena, shape, vertex, option, words);
    network.prior_discount = file.found_version > 1 ? get_number(&file, "prior_discount", 0, 100) : 0;
    TensorFile wanted = {.arena = arena};
    list_all_tensors(&network, &wanted);
    for (size_t i = 0; i < wanted.tensors.count; i++) {
        Tensor place = wanted.tensors.items[i];
        // The features that an older network does not know keep weights of zero.
        place.columns = starts_with(place.name, "option.") ? known_count : place.columns;
        place.rows = !strcmp(place.name, "head.0.features") ? known_count : place.rows;
        Tensor found = tensors_get(&file, place.name, TENSOR_F32, place.columns);
        if (found.rows != place.rows)
            tensors_refuse(&file, arena_format(arena, "tensor '%s' should have %zu rows", place.name, place.rows));
        memcpy(place.data, found.data, place.rows * place.columns * sizeof(float));
    }
    return network;
}
