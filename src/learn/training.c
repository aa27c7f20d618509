// Fits a network to labelled graphs.
#include "layers.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

// A batch is always cut into this many shards, whose gradients are added in order, so threads cannot change the sum.
enum { SHARD_COUNT = 2, WARM_UP_STEPS = 50 };
static const double AVERAGE_RATE = 0.005, GRADIENT_LIMIT = 1;

// ---- Inputs

typedef struct Tally {
    double count, sum, squares;
} Tally;

static void tally_entries(Tally *tallies, const Entry *entries, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        Tally *tally = &tallies[entries[i].column];
        tally->count++;
        tally->sum += entries[i].value;
        tally->squares += (double)entries[i].value * entries[i].value;
    }
}

static void fit_inputs(const Inputs *inputs, const Tally *tallies) {
    for (uint32_t i = 0; i < inputs->schema.count; i++) {
        if (tallies[i].count == 0) {
            inputs->scale[i] = 0;
        } else if (i < inputs->dense_count && inputs->scale[i] != 0) {
            double mean = tallies[i].sum / tallies[i].count;
            double variance = tallies[i].squares / tallies[i].count - mean * mean;
            inputs->shift[i] = (float)mean;
            inputs->scale[i] = variance > 1e-9 ? (float)(1 / sqrt(variance)) : 0;
        }
    }
}

void network_fit_inputs(Network *network, const Graphs *graphs) {
    Arena arena = {0};
    Tally *vertex = NEW_ARRAY(&arena, Tally, network->vertex.schema.count);
    Tally *option = NEW_ARRAY(&arena, Tally, network->option.schema.count);
    for (size_t i = 0; i < graphs->count; i++) {
        tally_entries(vertex, graphs->items[i].vertex_entries, graphs->items[i].vertex_entry_count);
        tally_entries(option, graphs->items[i].option_entries, graphs->items[i].option_entry_count);
    }
    fit_inputs(&network->vertex, vertex);
    fit_inputs(&network->option, option);
    arena_free(&arena);
}

// ---- Loss on held-out graphs

static double graph_weight(const Graph *graph) {
    double weight = 0;
    for (uint32_t i = 0; i < graph->option_count; i++)
        weight += graph->targets[i];
    return weight;
}

static float *predict_all(Arena *arena, const Network *network, const Graphs *graphs) {
    size_t count = 0;
    for (size_t i = 0; i < graphs->count; i++)
        count += graphs->items[i].option_count;
    float *logits = NEW_ARRAY(arena, float, count);
    network_predict(network, graphs->items, graphs->count, logits);
    return logits;
}

static double mean_loss(const Graphs *graphs, const float *logits, double temperature) {
    Arena arena = {0};
    double loss = 0, weight = 0;
    for (size_t i = 0; i < graphs->count; i++) {
        const Graph *graph = &graphs->items[i];
        float *scaled = NEW_ARRAY(&arena, float, graph->option_count);
        for (uint32_t option = 0; option < graph->option_count; option++)
            scaled[option] = (float)(*logits++ / temperature);
        loss += cross_entropy(graph, scaled, NULL);
        weight += graph_weight(graph);
    }
    arena_free(&arena);
    return loss / weight;
}

void network_scale_logits(Network *network, double factor) {
    Weights weights = lay_out_weights(network, network->parameters, NULL);
    for (size_t i = 0; i < network->shape.width; i++)
        weights.head[HEAD_DEPTH - 1].data[i] *= (float)factor;
    weights.head_bias[HEAD_DEPTH - 1].data[0] *= (float)factor;
}

double network_calibrate(Network *network, const Graphs *graphs) {
    Arena arena = {0};
    const float *logits = predict_all(&arena, network, graphs);
    double low = 0.5, high = 4; // the loss has one minimum, so thirds find it
    while (high - low > 0.001) {
        double third = (high - low) / 3;
        if (mean_loss(graphs, logits, low + third) < mean_loss(graphs, logits, high - third))
            high -= third;
        else
            low += third;
    }
    network_scale_logits(network, 1 / low);
    arena_free(&arena);
    return low;
}

// ---- Steps

typedef struct Shard {
    const Network *network;
    Workspace workspace;
    Graphs graphs;
    size_t vertex_count;
    Matrix gradient;
    double loss, seconds;
} Shard;

typedef struct Trainer {
    Arena arena;
    Network *network;
    TrainingOptions options;
    Random random;
    Shard shards[SHARD_COUNT];
    Matrix state; // of AdamW
    Graphs graphs;
    double *probabilities; // of each graph being in an epoch
    double batch_weight;   // what a batch weighs on average
    double loss, progress; // of this epoch; of the whole run, from 0 to 1
    uint32_t steps;
    double step_seconds;
} Trainer;

static void *run_shard(void *argument) {
    Shard *shard = argument;
    double start = monotonic_seconds();
    memset(shard->gradient.data, 0, shard->gradient.columns * sizeof(float));
    shard->loss = shard->graphs.count ? batch_gradient(shard->network, &shard->workspace, shard->graphs.items,
                                                       shard->graphs.count, shard->gradient.data)
                                      : 0;
    shard->graphs.count = shard->vertex_count = 0;
    shard->seconds += monotonic_seconds() - start;
    return NULL;
}

static void run_shards(Trainer *trainer) {
    pthread_t threads[SHARD_COUNT];
    size_t started = MINIMUM(trainer->options.threads, SHARD_COUNT);
    for (size_t i = 1; i < started; i++)
        if (pthread_create(&threads[i], NULL, run_shard, &trainer->shards[i]) != 0)
            fail("cannot start a training thread");
    for (size_t i = 0; i < SHARD_COUNT; i++)
        if (i == 0 || i >= started)
            run_shard(&trainer->shards[i]);
    for (size_t i = 1; i < started; i++)
        pthread_join(threads[i], NULL);
}

static void take_step(Trainer *trainer) {
    run_shards(trainer);
    double start = monotonic_seconds(), squares = 0;
    Matrix gradient = trainer->shards[0].gradient;
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        trainer->loss += trainer->shards[i].loss;
        if (i)
            add_matrix(gradient, trainer->shards[i].gradient);
    }
    for (size_t i = 0; i < gradient.columns; i++)
        squares += (double)gradient.data[i] * gradient.data[i];
    double steps = ++trainer->steps;
    double schedule = fmin(1, steps / WARM_UP_STEPS) * (1 - 0.9 * trainer->progress);
    AdamStep step = {
        .gradient_scale = (float)(1 / fmax(trainer->batch_weight, sqrt(squares) / GRADIENT_LIMIT)),
        .rate = (float)(trainer->options.learning_rate * schedule),
        .decay = (float)trainer->options.weight_decay,
        .first_correction = (float)(1 / (1 - pow(0.9, steps))),
        .second_correction = (float)(1 / (1 - pow(0.999, steps))),
        .average_rate = (float)fmax(AVERAGE_RATE, 9 / (steps + 8)),
    };
    adamw_step(trainer->network->parameters, gradient.data, trainer->state, step);
    trainer->step_seconds += monotonic_seconds() - start;
}

// Weights are very uneven, so most vertices would teach next to nothing. A graph that weighs less than its share by
// size joins an epoch by chance, and weighs that much more when it does: the expected gradient stays the same.
static void plan_sampling(Trainer *trainer, const Graphs *training) {
    double total_weight = 0, total_vertices = 0, sampled_vertices = 0;
    for (size_t i = 0; i < training->count; i++) {
        total_weight += graph_weight(&training->items[i]);
        total_vertices += training->items[i].vertex_count;
    }
    trainer->probabilities = NEW_ARRAY(&trainer->arena, double, training->count);
    for (size_t i = 0; i < training->count; i++) {
        Graph graph = training->items[i];
        double probability = fmin(1, graph_weight(&graph) / total_weight * total_vertices / graph.vertex_count);
        float *targets = NEW_ARRAY(&trainer->arena, float, graph.option_count);
        for (uint32_t option = 0; probability > 0 && option < graph.option_count; option++)
            targets[option] = (float)(graph.targets[option] / probability);
        graph.targets = targets;
        PUSH(&trainer->arena, trainer->graphs, graph);
        trainer->probabilities[i] = probability;
        sampled_vertices += probability * graph.vertex_count;
    }
    double steps = ceil(sampled_vertices / trainer->options.batch_vertices);
    trainer->options.epochs = (uint32_t)fmax(trainer->options.epochs, ceil(trainer->options.least_steps / steps));
    trainer->batch_weight = total_weight * fmin(1, trainer->options.batch_vertices / sampled_vertices);
}

// Returns the mean training loss.
static double run_epoch(Trainer *trainer, uint32_t epoch, size_t *order) {
    size_t count = trainer->graphs.count, batch_vertices = 0;
    for (size_t i = 0; i < count; i++) {
        size_t other = random_below(&trainer->random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    double weight = 0;
    trainer->loss = 0;
    for (size_t i = 0; i < count; i++) {
        const Graph *graph = &trainer->graphs.items[order[i]];
        if (random_uniform(&trainer->random) < trainer->probabilities[order[i]]) {
            Shard *lightest = trainer->shards;
            for (Shard *shard = trainer->shards; shard < trainer->shards + SHARD_COUNT; shard++)
                lightest = shard->vertex_count < lightest->vertex_count ? shard : lightest;
            PUSH(&trainer->arena, lightest->graphs, *graph);
            lightest->vertex_count += graph->vertex_count;
            batch_vertices += graph->vertex_count;
            weight += graph_weight(graph);
        }
        if (batch_vertices >= trainer->options.batch_vertices || (batch_vertices && i + 1 == count)) {
            trainer->progress = (epoch + (double)i / (double)count) / trainer->options.epochs;
            take_step(trainer);
            batch_vertices = 0;
        }
    }
    return weight > 0 ? trainer->loss / weight : 0;
}

static Matrix new_rows(Arena *arena, size_t rows, size_t columns) {
    return (Matrix){NEW_ARRAY(arena, float, (rows * columns)), rows, columns, columns};
}

// Releases the trainer, and returns the share of sgemm in the time of its steps.
static double finish(Trainer *trainer) {
    double sgemm_seconds = 0, seconds = trainer->step_seconds;
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        sgemm_seconds += trainer->shards[i].workspace.sgemm_seconds;
        seconds += trainer->shards[i].seconds;
        arena_free(&trainer->shards[i].workspace.arena);
    }
    arena_free(&trainer->arena);
    return seconds > 0 ? sgemm_seconds / seconds : 0;
}

TrainingResult network_train(Network *network, const Graphs *training, const Graphs *validation,
                             TrainingOptions options) {
    blas_load(MAXIMUM(MINIMUM(options.threads, SHARD_COUNT), 1));
    double start = monotonic_seconds();
    size_t count = network->parameter_count;
    Trainer trainer = {.network = network, .options = options, .random = {options.seed}};
    trainer.state = new_rows(&trainer.arena, 3, count);
    for (size_t i = 0; i < SHARD_COUNT; i++)
        trainer.shards[i] = (Shard){.network = network,
                                    .workspace = {.dropout = options.dropout, .random = {random_next(&trainer.random)}},
                                    .gradient = new_rows(&trainer.arena, 1, count)};
    plan_sampling(&trainer, training);
    options = trainer.options;
    size_t *order = NEW_ARRAY(&trainer.arena, size_t, training->count);
    Network averaged = *network;
    averaged.parameters = memcpy(matrix_row(trainer.state, 2), network->parameters, count * sizeof(float));
    float *best = arena_copy(&trainer.arena, network->parameters, count * sizeof(float));

    TrainingResult result = {.validation_loss = INFINITY};
    for (uint32_t epoch = 0; epoch < options.epochs; epoch++) {
        Arena scratch = {0};
        double training_loss = run_epoch(&trainer, epoch, order);
        if (!isfinite(training_loss))
            fail("training diverged in epoch %u; try a lower learning rate", epoch + 1);
        double loss =
            validation->count ? mean_loss(validation, predict_all(&scratch, &averaged, validation), 1) : training_loss;
        arena_free(&scratch);
        if (loss < result.validation_loss || !validation->count) {
            result = (TrainingResult){.best_epoch = epoch + 1, .validation_loss = loss};
            memcpy(best, averaged.parameters, count * sizeof(float));
        }
        if (options.progress) {
            fprintf(options.progress, "epoch %u of %u: training loss %.4f", epoch + 1, options.epochs, training_loss);
            fprintf(options.progress, validation->count ? ", validation loss %.4f\n" : "\n", loss);
        }
    }
    memcpy(network->parameters, best, count * sizeof(float));
    result.sgemm_share = finish(&trainer);
    result.seconds = monotonic_seconds() - start;
    return result;
}
