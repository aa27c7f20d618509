// The predictors, and the guards on what the learned ones say.
#include "schema.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const NETWORK_FILES[STAGE_COUNT] = {"branch-parse.safetensors", "branch-context.safetensors"};
const char TREES_FILE[] = "branch-trees.json", HEAT_FILE[] = "heat.safetensors";

static const char DEFAULT_GUARDS[] = "30,80,50";
// A model never says "never": frequencies are products of probabilities, and a zero could not be undone.
static const double LEAST_PROBABILITY = 1e-4;
enum { TREE_FEATURE_COUNT = 3 * VERTEX_FEATURE_COUNT + OPTION_FEATURE_COUNT };

Guards guards_parse(const char *text) {
    if (text && !strcmp(text, "off"))
        return (Guards){0, 1, 0};
    const double limits[] = {100, 100, UINT32_MAX};
    const char *next = text ? text : DEFAULT_GUARDS;
    double numbers[COUNT_OF(limits)];
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        char *end = NULL;
        numbers[i] = strtod(next, &end);
        if (end == next || *end != (i + 1 < COUNT_OF(limits) ? ',' : '\0') ||
            !(numbers[i] >= 0 && numbers[i] <= limits[i]))
            fail_usage("--guards takes 'off', or two percentages and a size such as %s, not '%s'", DEFAULT_GUARDS,
                       text);
        next = end + 1;
    }
    return (Guards){numbers[0] / 100, numbers[1] / 100, (uint32_t)numbers[2]};
}

Schema tree_schema(Arena *arena) {
    static const char *const ROLES[] = {"source", "target", "rival"};
    const char **names = NEW_ARRAY(arena, const char *, TREE_FEATURE_COUNT);
    for (uint32_t i = 0; i < TREE_FEATURE_COUNT; i++) {
        uint32_t role = i / VERTEX_FEATURE_COUNT;
        names[i] =
            role < COUNT_OF(ROLES)
                ? arena_format(arena, "%s@%s", vertex_inputs().schema.names[i % VERTEX_FEATURE_COUNT], ROLES[role])
                : option_inputs().schema.names[i - 3 * VERTEX_FEATURE_COUNT];
    }
    return (Schema){names, TREE_FEATURE_COUNT};
}

static void copy_row(const Entry *entries, uint32_t count, uint32_t row, float *values) {
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (entries[middle].row < row)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < count && entries[low].row == row; low++)
        values[entries[low].column] = entries[low].value;
}

void tree_row(const Graph *graph, uint32_t option, float *row) {
    uint32_t vertices[] = {graph->options[option].source, graph->options[option].target, graph->options[option].rival};
    memset(row, 0, TREE_FEATURE_COUNT * sizeof *row);
    for (size_t i = 0; i < COUNT_OF(vertices); i++, row += VERTEX_FEATURE_COUNT)
        copy_row(graph->vertex_entries, graph->vertex_entry_count, vertices[i], row);
    copy_row(graph->option_entries, graph->option_entry_count, option, row);
}

Model model_read(Arena *arena, Predictor predictor, const char *path) {
    Model model = {.predictor = predictor};
    size_t length = 0;
    const char *bytes = file_read(arena, path, &length);
    if (predictor == PREDICT_TREES)
        model.trees = boosted_parse(arena, path, bytes, length, tree_schema(arena));
    else
        model.network = network_parse(arena, path, bytes, length, vertex_inputs(), option_inputs());
    return model;
}

Network heat_network_read(Arena *arena, const char *path) {
    size_t length = 0;
    const char *bytes = file_read(arena, path, &length);
    return network_parse(arena, path, bytes, length, region_inputs(), region_option_inputs());
}

Samples with_priors(Arena *arena, const Samples *samples, const double *probabilities) {
    Samples copy = *samples;
    copy.graphs.items = arena_copy(arena, samples->graphs.items, samples->graphs.count * sizeof(Graph));
    copy.graphs.capacity = copy.graphs.count;
    for (size_t i = 0; i < copy.graphs.count; i++) {
        float *priors = NEW_ARRAY(arena, float, copy.graphs.items[i].option_count);
        for (uint32_t option = 0; option < copy.graphs.items[i].option_count; option++)
            priors[option] = (float)log(fmax(*probabilities++, LEAST_PROBABILITY));
        copy.graphs.items[i].priors = priors;
    }
    return copy;
}

// The logarithm of each option's weight within its choice.
static float *find_logits(Arena *arena, const Model *model, const Samples *samples) {
    float *logits = NEW_ARRAY(arena, float, samples->outcomes.count), *next = logits, row[TREE_FEATURE_COUNT];
    if (model->predictor == PREDICT_NETWORK)
        network_predict(&model->network, samples->graphs.items, samples->graphs.count, logits);
    for (size_t i = 0; model->predictor == PREDICT_WU_LARUS && i < samples->outcomes.count; i++)
        logits[i] = (float)log(samples->outcomes.items[i].heuristic);
    for (size_t i = 0; model->predictor == PREDICT_TREES && i < samples->graphs.count; i++)
        for (uint32_t option = 0; option < samples->graphs.items[i].option_count; option++) {
            tree_row(&samples->graphs.items[i], option, row);
            *next++ = (float)-log1p(exp(-boosted_logit(&model->trees, row)));
        }
    return logits;
}

static void apply_guards(Guards guards, const EdgeOutcome *outcomes, double *probabilities) {
    for (int own = 0; own < 2; own++) {
        double probability = probabilities[own];
        if (outcomes[own].flags & OUTCOME_STAYS_IN_LOOP)
            probability = fmax(probability, guards.loop_minimum);
        if ((outcomes[own].flags & OUTCOME_IS_DEAD_END) && outcomes[own].rival_size >= guards.exit_size)
            probability = fmin(probability, guards.exit_maximum);
        probabilities[own] = probability;
        probabilities[!own] = 1 - probability;
    }
}

static void settle_choice(const Model *model, Guards guards, const EdgeOutcome *outcomes, float *logits, uint32_t count,
                          double *probabilities) {
    softmax(logits, count);
    double total = 0;
    for (uint32_t i = 0; i < count; i++) // fmax also replaces the NaN of a model that overflows
        total += probabilities[i] = fmax(logits[i], LEAST_PROBABILITY / (count - 1));
    for (uint32_t i = 0; i < count; i++)
        probabilities[i] /= total;
    if (count == 2 && (model->predictor == PREDICT_TREES || model->predictor == PREDICT_NETWORK))
        apply_guards(guards, outcomes, probabilities);
    for (uint32_t i = 0; i < count && outcomes[i].programmer != NOT_KNOWN; i++)
        probabilities[i] = outcomes[i].programmer;
}

double *model_predict(Arena *arena, const Model *model, Guards guards, const Samples *samples) {
    float *logits = find_logits(arena, model, samples);
    double *probabilities = NEW_ARRAY(arena, double, samples->outcomes.count);
    for (size_t i = 0, base = 0; i < samples->graphs.count; base += samples->graphs.items[i++].option_count) {
        const Graph *graph = &samples->graphs.items[i];
        for (uint32_t option = 0; graph->priors && option < graph->option_count; option++)
            logits[base + option] += graph->priors[option] * (1 - (float)model->network.prior_discount / 100);
        for (uint32_t first = 0, end = 0; first < graph->option_count; first = end) {
            end = choice_end(graph, first);
            settle_choice(model, guards, samples->outcomes.items + base + first, logits + base + first, end - first,
                          probabilities + base + first);
        }
    }
    return probabilities;
}
