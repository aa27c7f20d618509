// The network's forward and backward passes over a batch of graphs, which is treated as one graph in pieces.
#include "layers.h"

#include <math.h>
#include <string.h>

// Inference takes this many vertices, or options, at a time, so that its matrices stay in the cache.
enum { INFERENCE_ROWS = 512 };

typedef struct LayerValues {
    Matrix input, mixed, normalised; // vertices x width; the first layer's input is the sparse features
} LayerValues;

typedef struct Sweep {
    NetworkShape shape;
    Weights weights;
    Workspace *workspace;
    const Graph *graphs;
    size_t graph_count, vertex_count, option_count;
    LayerValues layers[LAYER_LIMIT];
    Matrix encoded;                                         // vertices x width
    Matrix head_input[HEAD_DEPTH], head_output[HEAD_DEPTH]; // options x (3w, 2w, w), and options x (2w, w, 1)
    Matrix pooled;                                          // options x roles * word width
    size_t next_feature, next_word;                         // the first entries that the head has not yet taken
} Sweep;

// ---- Setting a batch up

static void reserve(Workspace *workspace, size_t floats) {
    if (floats > workspace->capacity) {
        workspace->capacity = MAXIMUM(floats, 2 * workspace->capacity);
        workspace->pool = NEW_ARRAY(&workspace->arena, float, workspace->capacity);
    }
    workspace->used = 0;
}

static void clear(Matrix matrix) { memset(matrix.data, 0, matrix.rows * matrix.columns * sizeof(float)); }

static Matrix zeros(Sweep *pass, size_t rows, size_t columns) {
    Workspace *workspace = pass->workspace;
    Matrix matrix = {workspace->pool + workspace->used, rows, columns, columns};
    workspace->used += rows * columns;
    if (workspace->used > workspace->capacity)
        fail_internal("the network's workspace is too small");
    clear(matrix);
    return matrix;
}

static Matrix copy_of(Sweep *pass, Matrix original) {
    Matrix copy = zeros(pass, original.rows, original.columns);
    add_matrix(copy, original);
    return copy;
}

static Matrix repeated(Matrix row, size_t count) { return (Matrix){row.data, count, row.columns, 0}; }

static void multiply(Sweep *pass, Matrix result, Matrix left, Matrix right, Product product) {
    double start = monotonic_seconds();
    add_product(result, left, right, product);
    pass->workspace->sgemm_seconds += monotonic_seconds() - start;
}

// False if the feature is switched off or dropped.
static bool prepare_entry(Workspace *workspace, const Inputs *inputs, size_t first_row, Entry *entry) {
    entry->row += (uint32_t)first_row;
    entry->value = (entry->value - inputs->shift[entry->column]) * inputs->scale[entry->column];
    if (workspace->dropout > 0 && entry->column >= inputs->dense_count) {
        bool is_dropped = random_uniform(&workspace->random) < workspace->dropout;
        entry->value = is_dropped ? 0 : entry->value / (float)(1 - workspace->dropout);
    }
    return entry->value != 0;
}

// Each role of each option gets a row.
static void add_words(Sweep *pass, const Network *network, const Graph *graph) {
    Workspace *workspace = pass->workspace;
    // Words are easily learned by heart. So half of the graphs train without them, and they learn at half the pace.
    if (workspace->dropout > 0 && random_below(&workspace->random, 2))
        return;
    for (uint32_t i = 0; network->word_count && i < graph->word_count; i++) {
        Entry word = graph->words[i];
        if (workspace->dropout > 0 && random_uniform(&workspace->random) < workspace->dropout)
            continue;
        size_t role = word.column & ((1U << WORD_ROLE_BITS) - 1),
               row = find_word(network, word.column >> WORD_ROLE_BITS);
        if (row != SIZE_MAX)
            PUSH(&workspace->arena, workspace->words,
                 ((Entry){(uint32_t)((pass->option_count + word.row) * WORD_ROLE_COUNT + role), (uint32_t)row,
                          word.value / 2 / (float)(1 - workspace->dropout)}));
    }
}

static void add_graph(Sweep *pass, const Network *network, const Graph *graph) {
    Workspace *workspace = pass->workspace;
    Arena *arena = &workspace->arena;
    uint32_t base = (uint32_t)pass->vertex_count;
    for (uint32_t i = 0; i < graph->vertex_entry_count; i++) {
        Entry entry = graph->vertex_entries[i];
        if (prepare_entry(workspace, &network->vertex, base, &entry))
            PUSH(arena, workspace->vertex_features, entry);
    }
    for (uint32_t i = 0; i < graph->option_entry_count; i++) {
        Entry entry = graph->option_entries[i];
        if (prepare_entry(workspace, &network->option, pass->option_count, &entry))
            PUSH(arena, workspace->option_features, entry);
    }
    for (uint32_t i = 0; i < graph->arc_count; i++) {
        uint32_t from = base + graph->arcs[i].from, to = base + graph->arcs[i].to;
        PUSH(arena, workspace->neighbours[0], ((Entry){to, from, 1}));
        PUSH(arena, workspace->neighbours[pass->shape.is_directed], ((Entry){from, to, 1}));
    }
    for (uint32_t i = 0; i < graph->option_count; i++) {
        uint32_t vertices[] = {graph->options[i].source, graph->options[i].target, graph->options[i].rival};
        for (size_t end = 0; end < COUNT_OF(vertices); end++)
            PUSH(arena, workspace->ends[end], ((Entry){(uint32_t)pass->option_count + i, base + vertices[end], 1}));
    }
    add_words(pass, network, graph);
    pass->vertex_count += graph->vertex_count;
    pass->option_count += graph->option_count;
}

// Makes each row of the neighbour matrices a mean.
static void divide_by_degrees(Sweep *pass) {
    for (uint32_t direction = 0; direction < direction_count(pass->shape); direction++) {
        float *degrees = zeros(pass, pass->vertex_count, 1).data;
        Entry *entries = pass->workspace->neighbours[direction].items;
        size_t count = pass->workspace->neighbours[direction].count;
        for (size_t i = 0; i < count; i++)
            degrees[entries[i].row]++;
        for (size_t i = 0; i < count; i++)
            entries[i].value = 1 / degrees[entries[i].row];
        pass->workspace->used = 0;
    }
}

static Sweep begin_pass(const Network *network, Workspace *workspace, const Graph *graphs, size_t count,
                        bool is_training) {
    Sweep pass = {.shape = network->shape,
                  .weights = lay_out_weights(network, network->parameters, NULL),
                  .workspace = workspace,
                  .graphs = graphs,
                  .graph_count = count};
    workspace->vertex_features.count = workspace->option_features.count = workspace->words.count = 0;
    workspace->neighbours[0].count = workspace->neighbours[1].count = 0;
    workspace->ends[0].count = workspace->ends[1].count = workspace->ends[2].count = 0;
    for (size_t i = 0; i < count; i++)
        add_graph(&pass, network, &graphs[i]);
    size_t vertex_matrices = is_training ? 3 * pass.shape.layer_count + 5 : 3;
    size_t head_rows = is_training ? 2 * pass.option_count : MINIMUM(pass.option_count, INFERENCE_ROWS);
    reserve(workspace, (vertex_matrices * pass.vertex_count + 10 * head_rows) * pass.shape.width +
                           head_rows * WORD_ROLE_COUNT * pass.shape.word_width);
    divide_by_degrees(&pass);
    return pass;
}

// ---- SAGEConv: mixed = input * own + mean over neighbours(input * neighbours) + bias

static void project(Sweep *pass, uint32_t layer, Matrix result, Matrix weights) {
    const Workspace *workspace = pass->workspace;
    if (layer == 0)
        add_sparse_product(result, workspace->vertex_features.items, workspace->vertex_features.count, weights, false);
    else
        multiply(pass, result, pass->layers[layer].input, weights, PRODUCT_PLAIN);
}

static void project_backward(Sweep *pass, uint32_t layer, Matrix gradient, Matrix weights, Matrix by_weights,
                             Matrix by_input) {
    const Workspace *workspace = pass->workspace;
    if (layer == 0) {
        add_sparse_product(by_weights, workspace->vertex_features.items, workspace->vertex_features.count, gradient,
                           true);
        return;
    }
    multiply(pass, by_weights, pass->layers[layer].input, gradient, PRODUCT_LEFT_TRANSPOSED);
    multiply(pass, by_input, gradient, weights, PRODUCT_RIGHT_TRANSPOSED);
}

static void convolve(Sweep *pass, uint32_t layer, Matrix mixed, Matrix messages) {
    const LayerWeights *weights = &pass->weights.layers[layer];
    project(pass, layer, mixed, weights->own);
    add_matrix(mixed, repeated(weights->bias, mixed.rows));
    for (uint32_t direction = 0; direction < direction_count(pass->shape); direction++) {
        clear(messages);
        project(pass, layer, messages, weights->neighbours[direction]);
        add_sparse_product(mixed, pass->workspace->neighbours[direction].items,
                           pass->workspace->neighbours[direction].count, messages, false);
    }
}

static void convolve_backward(Sweep *pass, uint32_t layer, Matrix by_mixed, const LayerWeights *by_weights,
                              Matrix by_input, Matrix by_messages) {
    const LayerWeights *weights = &pass->weights.layers[layer];
    project_backward(pass, layer, by_mixed, weights->own, by_weights->own, by_input);
    add_matrix(repeated(by_weights->bias, by_mixed.rows), by_mixed);
    for (uint32_t direction = 0; direction < direction_count(pass->shape); direction++) {
        clear(by_messages);
        add_sparse_product(by_messages, pass->workspace->neighbours[direction].items,
                           pass->workspace->neighbours[direction].count, by_mixed, true);
        project_backward(pass, layer, by_messages, weights->neighbours[direction], by_weights->neighbours[direction],
                         by_input);
    }
}

// ---- The encoder: layers of SAGEConv, GraphNorm and GELU. The last has no GELU.

// Training keeps every layer's values. Inference overwrites three matrices.
static void encode(Sweep *pass, bool keeps_values) {
    size_t rows = pass->vertex_count, width = pass->shape.width;
    Matrix state = zeros(pass, rows, width), messages = zeros(pass, rows, width), mixed = zeros(pass, rows, width);
    for (uint32_t layer = 0; layer < pass->shape.layer_count; layer++) {
        LayerValues *values = &pass->layers[layer];
        values->input = keeps_values ? copy_of(pass, state) : state;
        clear(mixed);
        convolve(pass, layer, mixed, messages);
        if (pass->shape.has_graph_norm) {
            values->mixed = keeps_values ? copy_of(pass, mixed) : mixed;
            for (size_t i = 0, first = 0; i < pass->graph_count; first += pass->graphs[i++].vertex_count)
                graph_norm(matrix_rows(mixed, first, pass->graphs[i].vertex_count), pass->weights.layers[layer].norm);
        }
        values->normalised = keeps_values ? copy_of(pass, mixed) : mixed;
        if (!pass->shape.is_residual)
            clear(state);
        if (layer + 1 < pass->shape.layer_count)
            add_gelu(state, mixed);
        else
            add_matrix(state, mixed);
    }
    pass->encoded = state;
}

static void encode_backward(Sweep *pass, Matrix by_state, const Weights *by_weights) {
    Matrix by_mixed = copy_of(pass, by_state);
    for (uint32_t layer = pass->shape.layer_count; layer-- > 0;) {
        const LayerValues *values = &pass->layers[layer];
        if (layer + 1 < pass->shape.layer_count)
            gelu_backward(by_mixed, by_state, values->normalised);
        if (!pass->shape.is_residual)
            clear(by_state);
        for (size_t i = 0, first = 0; pass->shape.has_graph_norm && i < pass->graph_count; i++) {
            size_t rows = pass->graphs[i].vertex_count;
            graph_norm_backward(matrix_rows(by_mixed, first, rows), matrix_rows(values->mixed, first, rows),
                                pass->weights.layers[layer].norm, by_weights->layers[layer].norm);
            first += rows;
        }
        // The normalised values have served, so their memory takes the gradient of the messages.
        convolve_backward(pass, layer, by_mixed, &by_weights->layers[layer], by_state, values->normalised);
    }
}

// ---- The head: an option's three vertices, its own features and its words, through two hidden layers, to one logit

// Adds rows `first` onwards of (sparse * right) to `result`. Starts at entry `*next`, and moves that on.
static void add_sparse_rows(Matrix result, size_t first, Entry *sparse, size_t count, size_t *next, Matrix right) {
    size_t start = *next;
    for (; *next < count && sparse[*next].row < first + result.rows; ++*next)
        sparse[*next].row -= (uint32_t)first;
    if (*next > start)
        add_sparse_product(result, sparse + start, *next - start, right, false);
}

static Matrix by_role(Matrix pooled) {
    size_t width = pooled.columns / WORD_ROLE_COUNT;
    return (Matrix){pooled.data, pooled.rows * WORD_ROLE_COUNT, width, width};
}

static void add_own_inputs(Sweep *pass, Matrix output, size_t first) {
    Workspace *workspace = pass->workspace;
    add_sparse_rows(output, first, workspace->option_features.items, workspace->option_features.count,
                    &pass->next_feature, pass->weights.option_features);
    if (!workspace->words.count)
        return;
    pass->pooled = zeros(pass, output.rows, pass->weights.word_roles.rows);
    add_sparse_rows(by_role(pass->pooled), first * WORD_ROLE_COUNT, workspace->words.items, workspace->words.count,
                    &pass->next_word, pass->weights.embedding);
    multiply(pass, output, pass->pooled, pass->weights.word_roles, PRODUCT_PLAIN);
}

static void own_inputs_backward(Sweep *pass, Matrix gradient, const Weights *by_weights) {
    const Workspace *workspace = pass->workspace;
    add_sparse_product(by_weights->option_features, workspace->option_features.items, workspace->option_features.count,
                       gradient, true);
    if (!workspace->words.count)
        return;
    Matrix by_pooled = zeros(pass, gradient.rows, pass->pooled.columns);
    multiply(pass, by_weights->word_roles, pass->pooled, gradient, PRODUCT_LEFT_TRANSPOSED);
    multiply(pass, by_pooled, gradient, pass->weights.word_roles, PRODUCT_RIGHT_TRANSPOSED);
    add_sparse_product(by_weights->embedding, workspace->words.items, workspace->words.count, by_role(by_pooled), true);
}

static const float *score(Sweep *pass, size_t first, size_t count) {
    Workspace *workspace = pass->workspace;
    size_t width = pass->shape.width;
    pass->head_input[0] = zeros(pass, count, COUNT_OF(workspace->ends) * width);
    for (size_t end = 0; end < COUNT_OF(workspace->ends); end++) {
        size_t next = first;
        add_sparse_rows(matrix_columns(pass->head_input[0], end * width, width), first, workspace->ends[end].items,
                        pass->option_count, &next, pass->encoded);
    }
    for (size_t depth = 0; depth < HEAD_DEPTH; depth++) {
        Matrix output = pass->head_output[depth] = zeros(pass, count, pass->weights.head[depth].columns);
        multiply(pass, output, pass->head_input[depth], pass->weights.head[depth], PRODUCT_PLAIN);
        add_matrix(output, repeated(pass->weights.head_bias[depth], count));
        if (depth == 0)
            add_own_inputs(pass, output, first);
        if (depth + 1 < HEAD_DEPTH) {
            pass->head_input[depth + 1] = zeros(pass, count, output.columns);
            add_gelu(pass->head_input[depth + 1], output);
        }
    }
    return pass->head_output[HEAD_DEPTH - 1].data;
}

// Returns the gradient by the encoded vertices.
static Matrix score_backward(Sweep *pass, Matrix gradient, const Weights *by_weights) {
    const Workspace *workspace = pass->workspace;
    for (size_t depth = HEAD_DEPTH; depth-- > 0;) {
        add_matrix(repeated(by_weights->head_bias[depth], gradient.rows), gradient);
        multiply(pass, by_weights->head[depth], pass->head_input[depth], gradient, PRODUCT_LEFT_TRANSPOSED);
        Matrix by_input = zeros(pass, gradient.rows, pass->head_input[depth].columns);
        multiply(pass, by_input, gradient, pass->weights.head[depth], PRODUCT_RIGHT_TRANSPOSED);
        if (depth == 0) {
            own_inputs_backward(pass, gradient, by_weights);
            gradient = by_input;
        } else {
            gradient = pass->head_input[depth];
            gelu_backward(gradient, by_input, pass->head_output[depth - 1]);
        }
    }
    size_t width = pass->shape.width;
    Matrix by_encoded = zeros(pass, pass->vertex_count, width);
    for (size_t end = 0; end < COUNT_OF(workspace->ends); end++)
        add_sparse_product(by_encoded, workspace->ends[end].items, pass->option_count,
                           matrix_columns(gradient, end * width, width), true);
    return by_encoded;
}

// Applies to logits and to their gradients alike.
static void zero_unscored_options(const Sweep *pass, float *values) {
    for (size_t i = 0; !pass->shape.scores_both_ways && i < pass->graph_count; i++) {
        const Graph *graph = &pass->graphs[i];
        for (uint32_t first = 0, end = 0; first < graph->option_count; first = end) {
            end = choice_end(graph, first);
            if (end - first == 2)
                values[first + 1] = 0;
        }
        values += graph->option_count;
    }
}

// ---- Whole passes

void network_predict(const Network *network, const Graph *graphs, size_t count, float *logits) {
    Workspace workspace = {0};
    for (size_t start = 0, stop = 0; start < count; start = stop) {
        for (size_t vertices = 0; stop < count && vertices < INFERENCE_ROWS; stop++)
            vertices += graphs[stop].vertex_count;
        Sweep pass = begin_pass(network, &workspace, graphs + start, stop - start, false);
        encode(&pass, false);
        for (size_t first = 0, used = workspace.used; first < pass.option_count; first += INFERENCE_ROWS) {
            size_t rows = MINIMUM(pass.option_count - first, INFERENCE_ROWS);
            workspace.used = used;
            memcpy(logits + first, score(&pass, first, rows), rows * sizeof *logits);
        }
        zero_unscored_options(&pass, logits);
        logits += pass.option_count;
    }
    arena_free(&workspace.arena);
}

static double log_sum_of_exponentials(const float *values, size_t count) {
    double highest = values[0], sum = 0;
    for (size_t i = 1; i < count; i++)
        highest = fmax(highest, values[i]);
    for (size_t i = 0; i < count; i++)
        sum += exp(values[i] - highest);
    return highest + log(sum);
}

void softmax(float *values, size_t count) {
    double total = log_sum_of_exponentials(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)exp(values[i] - total);
}

void add_priors(const Graph *graph, float *logits) {
    for (uint32_t i = 0; graph->priors && i < graph->option_count; i++)
        logits[i] += graph->priors[i];
}

double cross_entropy(const Graph *graph, float *logits, float *gradient) {
    double loss = 0;
    add_priors(graph, logits);
    for (uint32_t first = 0, end = 0; first < graph->option_count; first = end) {
        end = choice_end(graph, first);
        double total = log_sum_of_exponentials(logits + first, end - first), weight = 0;
        for (uint32_t i = first; i < end; i++) {
            weight += graph->targets[i];
            loss += graph->targets[i] * (total - logits[i]);
        }
        for (uint32_t i = first; gradient && i < end; i++)
            gradient[i] = (float)(weight * exp(logits[i] - total) - graph->targets[i]);
    }
    return loss;
}

double batch_gradient(const Network *network, Workspace *workspace, const Graph *graphs, size_t count,
                      float *gradient) {
    Sweep pass = begin_pass(network, workspace, graphs, count, true);
    encode(&pass, true);
    score(&pass, 0, pass.option_count);
    float *logits = pass.head_output[HEAD_DEPTH - 1].data;
    zero_unscored_options(&pass, logits);

    Matrix by_logits = zeros(&pass, pass.option_count, 1);
    double loss = 0;
    for (size_t i = 0, first = 0; i < count; first += graphs[i++].option_count)
        loss += cross_entropy(&graphs[i], logits + first, by_logits.data + first);
    zero_unscored_options(&pass, by_logits.data);
    Weights by_weights = lay_out_weights(network, gradient, NULL);
    encode_backward(&pass, score_backward(&pass, by_logits, &by_weights), &by_weights);
    return loss;
}

double network_gradient(const Network *network, const Graph *graphs, size_t count, float *gradient) {
    Workspace workspace = {0};
    double loss = batch_gradient(network, &workspace, graphs, count, gradient);
    arena_free(&workspace.arena);
    return loss;
}
