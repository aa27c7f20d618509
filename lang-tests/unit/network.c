// The network against finite differences and PyTorch Geometric; its kernels, training and files.
#include "../../src/learn/matrix.h"
#include "check.h"

#include <math.h>
#include <string.h>

enum { FEATURES = 5, GRAPHS = 3 };
static const char *const NAMES[FEATURES] = {"a", "b", "c", "d", "e"};
static const Inputs VERTEX = {.schema = {NAMES, FEATURES}, .dense_count = 1}, OPTION = {.schema = {NAMES, 2}};
static Arena arena;

static Entry *random_entries(Random *random, uint32_t rows, uint32_t columns) {
    Entry *entries = NEW_ARRAY(&arena, Entry, (rows * columns));
    for (uint32_t i = 0; i < rows * columns; i++)
        entries[i] = (Entry){i / columns, i % columns, (float)(2 * random_uniform(random) - 1)};
    return entries;
}

// Each vertex has two or three ways out. The right one leads to the vertex with the highest first feature.
static Graph random_graph(Random *random, uint32_t size) {
    Arc *arcs = NEW_ARRAY(&arena, Arc, (3 * size));
    Option *options = NEW_ARRAY(&arena, Option, (3 * size));
    float *targets = NEW_ARRAY(&arena, float, (3 * size));
    const Entry *features = random_entries(random, size, FEATURES);
    uint32_t count = 0;
    for (uint32_t source = 0; source < size; source++) {
        uint32_t ways = source % 4 ? 2 : 3, best = count;
        for (uint32_t way = 0; way < ways; way++, count++) {
            arcs[count] = (Arc){source, (source + 1 + way) % size};
            options[count] = (Option){source, arcs[count].to, (source + 1 + !way) % size};
            if (features[arcs[count].to * FEATURES].value > features[arcs[best].to * FEATURES].value)
                best = count;
        }
        targets[best] = 1;
    }
    return (Graph){
        size,   count, count, size * FEATURES, count * 2, arcs, options, features, random_entries(random, count, 2),
        targets};
}

static Graphs random_graphs(uint64_t seed, size_t count) {
    Random random = {seed};
    Graphs graphs = {0};
    for (uint32_t i = 0; i < count; i++)
        PUSH(&arena, graphs, random_graph(&random, 5 + i % 4));
    return graphs;
}

static float *gradient_of(const Network *network, const Graphs *graphs, double *loss) {
    float *gradient = NEW_ARRAY(&arena, float, network->parameter_count);
    *loss = network_gradient(network, graphs->items, graphs->count, gradient);
    return gradient;
}

static void check_finite_differences(NetworkShape shape) {
    Graphs graphs = random_graphs(1, GRAPHS);
    Network network = network_create(&arena, shape, VERTEX, OPTION, 1);
    Random random = {2};
    for (size_t i = 0; i < network.parameter_count; i++)
        network.parameters[i] += (float)(random_uniform(&random) - 0.5);
    double loss = 0, above = 0, below = 0;
    const float *gradient = gradient_of(&network, &graphs, &loss), step = 0.002F;
    for (size_t i = 0; i < network.parameter_count; i++) {
        float value = network.parameters[i];
        network.parameters[i] = value + step;
        gradient_of(&network, &graphs, &above);
        network.parameters[i] = value - step;
        gradient_of(&network, &graphs, &below);
        network.parameters[i] = value;
        CHECK(fabs((above - below) / (2 * step) - gradient[i]) < 0.005 + 0.01 * fabsf(gradient[i]));
    }
}

static const float *reference(const TensorFile *file, const char *name, size_t columns) {
    return tensors_get(file, name, TENSOR_F32, columns).data;
}

static Graph reference_graph(const TensorFile *file, uint32_t base, uint32_t size) {
    Tensor arcs = tensors_get(file, "arcs", TENSOR_F32, 2), branches = tensors_get(file, "branches", TENSOR_F32, 3);
    Entry *features = NEW_ARRAY(&arena, Entry, (size * FEATURES));
    for (uint32_t i = 0; i < size * FEATURES; i++)
        features[i] = (Entry){i / FEATURES, i % FEATURES, reference(file, "features", FEATURES)[base * FEATURES + i]};
    Arc *own_arcs = NEW_ARRAY(&arena, Arc, arcs.rows);
    Option *options = NEW_ARRAY(&arena, Option, (2 * branches.rows));
    Graph graph = {size, 0, 0, size * FEATURES, 0, own_arcs, options, features, NULL, NULL};
    for (size_t i = 0; i < arcs.rows; i++) {
        const float *arc = (const float *)arcs.data + 2 * i;
        if ((uint32_t)arc[0] - base < size)
            own_arcs[graph.arc_count++] = (Arc){(uint32_t)arc[0] - base, (uint32_t)arc[1] - base};
    }
    for (size_t i = 0; i < branches.rows; i++) {
        const float *branch = (const float *)branches.data + 3 * i;
        Option option = {(uint32_t)branch[0] - base, (uint32_t)branch[1] - base, (uint32_t)branch[2] - base};
        if (option.source >= size)
            continue;
        graph.targets = graph.targets ? graph.targets : reference(file, "targets", 2) + 2 * i;
        options[graph.option_count++] = option;
        options[graph.option_count++] = (Option){option.source, option.rival, option.target};
    }
    return graph;
}

// tools/models/reference.py wrote the file.
static void check_against_pytorch(void) {
    TensorFile file = {&arena, "lang-tests/unit/network.safetensors", "hunch-reference", 1};
    size_t length = 0;
    const char *bytes = file_read(&arena, file.path, &length);
    tensors_parse(&file, bytes, length);
    Network network = network_create(&arena, (NetworkShape){3, 4, .has_graph_norm = true}, VERTEX, OPTION, 1);
    TensorFile parameters = {&arena}, gradients = {&arena};
    network_list_tensors(&network, network.parameters, &parameters);
    for (Tensor *own = parameters.tensors.items; own <= &LAST(parameters.tensors); own++)
        if (!ends_with(own->name, "features"))
            memcpy(own->data, reference(&file, own->name, own->columns), own->rows * own->columns * sizeof(float));
    const float *sizes = reference(&file, "sizes", 2);
    Graph pair[] = {reference_graph(&file, 0, (uint32_t)sizes[0]),
                    reference_graph(&file, (uint32_t)sizes[0], (uint32_t)sizes[1])};

    float logits[6];
    network_predict(&network, pair, 2, logits);
    for (size_t i = 0; i < 3; i++)
        CHECK(fabsf(logits[2 * i] - logits[2 * i + 1] - reference(&file, "logits", 1)[i]) < 1e-5);
    double loss = 0;
    network_list_tensors(&network, gradient_of(&network, &(Graphs){pair, 2, 2}, &loss), &gradients);
    CHECK(fabs(loss - *reference(&file, "loss", 1)) < 1e-5);
    for (Tensor *own = gradients.tensors.items; own <= &LAST(gradients.tensors); own++)
        for (size_t i = 0; !ends_with(own->name, "features") && i < own->rows * own->columns; i++)
            CHECK(fabsf(((const float *)own->data)[i] -
                        reference(&file, arena_format(&arena, "gradient.%s", own->name), own->columns)[i]) < 1e-5);
}

static bool have_same_parameters(const Network *left, const Network *right) {
    return !memcmp((const char *)left->parameters, (const char *)right->parameters,
                   left->parameter_count * sizeof(float));
}

static Network trained(uint32_t threads, bool uses_avx2, double *loss) {
    Graphs training = random_graphs(3, 150), validation = random_graphs(4, 20);
    Network network = network_create(&arena, (NetworkShape){2, 20, true, true, true, true}, VERTEX, OPTION, 1);
    kernels_allow_avx2(uses_avx2);
    network_fit_inputs(&network, &training);
    *loss =
        network_train(&network, &training, &validation, (TrainingOptions){15, 100, threads, 0.01, 0.01, 0.1, 1, NULL})
            .validation_loss;
    return network;
}

// A graph larger than a batch, in company, gets the logits that training computes for it alone.
static void check_large_graph(const Network *network) {
    Random random = {5};
    Graph graphs[] = {random_graph(&random, 6), random_graph(&random, 1500)};
    float *logits = NEW_ARRAY(&arena, float, (graphs[0].option_count + graphs[1].option_count));
    network_predict(network, graphs, 2, logits);
    logits += graphs[0].option_count;
    double loss = 0, expected = 0;
    for (uint32_t first = 0, end = 0; first < graphs[1].option_count; first = end) {
        end = choice_end(&graphs[1], first);
        softmax(logits + first, end - first);
        for (uint32_t i = first; i < end; i++)
            loss -= graphs[1].targets[i] > 0 ? log((double)logits[i]) : 0;
    }
    gradient_of(network, &(Graphs){graphs + 1, 1, 1}, &expected);
    CHECK(fabs(loss - expected) < 1e-4 * expected);
}

static void check_join(void) {
    NetworkShape shape = {2, 3, true, true, true, true};
    Network members[] = {network_create(&arena, shape, VERTEX, OPTION, 1),
                         network_create(&arena, shape, VERTEX, OPTION, 2)};
    Random random = {6};
    for (size_t i = 0; i < 2 * members->parameter_count; i++)
        members[i % 2].parameters[i / 2] += (float)random_uniform(&random) - 0.5F;
    Network joined = network_join(&arena, members, 2);
    Graph graph = random_graph(&random, 6);
    float first[18], second[18], mean[18];
    network_predict(&members[0], &graph, 1, first);
    network_predict(&members[1], &graph, 1, second);
    network_predict(&joined, &graph, 1, mean);
    for (uint32_t i = 0; i < graph.option_count; i++)
        CHECK(fabsf((first[i] + second[i]) / 2 - mean[i]) < 1e-5);
}

static bool is_refused(const char *bytes, size_t length, Inputs vertex) {
    jmp_buf handler;
    failure_set_handler(&handler);
    if (setjmp(handler)) {
        failure_set_handler(NULL);
        return true;
    }
    network_parse(&arena, "network", bytes, length, vertex, OPTION);
    failure_set_handler(NULL);
    return false;
}

static void check_file(const Network *network) {
    const char *path = temporary_path(&arena, ".safetensors");
    network_write(network, path);
    size_t length = 0;
    char *bytes = file_read(&arena, path, &length);
    Network copy = network_parse(&arena, path, bytes, length, VERTEX, OPTION);
    CHECK(have_same_parameters(network, &copy) && copy.vertex.scale[0] == network->vertex.scale[0]);
    CHECK(is_refused(bytes, length, OPTION) && is_refused(bytes, length - 1, VERTEX) && is_refused(bytes, 3, VERTEX));
    bytes[length - 8] ^= 1;
    CHECK(is_refused(bytes, length, VERTEX));
}

int main(void) {
    check_finite_differences((NetworkShape){3, 4, .has_graph_norm = true});
    check_finite_differences((NetworkShape){3, 4, true, true, false, true});
    check_against_pytorch();
    check_join();
    double loss = 0;
    Network plain = trained(1, false, &loss), fast = trained(2, true, &loss);
    CHECK(loss < 0.3); // guessing gives 0.8
    CHECK(have_same_parameters(&plain, &fast));
    check_large_graph(&fast);
    check_file(&fast);
    arena_free(&arena);
}
