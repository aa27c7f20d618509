// Fits the branch models to labelled samples.
#include "training.h"

#include <string.h>
#include <sys/stat.h>

static bool is_in_group(const char *feature, const char *group) {
    return starts_with(feature, group) && (feature[strlen(group)] == '.' || !feature[strlen(group)]);
}

static bool uses_feature(const TrainingJob *job, const char *feature) {
    for (size_t i = 0; i < job->left_out.count; i++)
        if (is_in_group(feature, job->left_out.items[i]))
            return false;
    return !job->follows_paper || is_in_group(feature, "block");
}

bool is_feature_group(const char *group) {
    Schema schemas[] = {vertex_inputs().schema, option_inputs().schema};
    for (size_t i = 0; i < COUNT_OF(schemas); i++)
        for (uint32_t feature = 0; feature < schemas[i].count; feature++)
            if (is_in_group(schemas[i].names[feature], group))
                return true;
    return false;
}

static void label(const TrainingJob *job, Stage stage, Graphs *training, Graphs *validation) {
    size_t duplicates = 0, vertices = 0, choices = 0;
    *validation = label_graphs(job->arena, &job->validation, (Labelling){stage, job->weight_power, NULL}, &duplicates);
    *training =
        label_graphs(job->arena, &job->training, (Labelling){stage, job->weight_power, &job->held_out}, &duplicates);
    if (!training->count)
        fail("no branches are left to train on (%zu functions are copies of held-out ones)", duplicates);
    for (const Graph *graph = training->items; graph < training->items + training->count; graph++) {
        vertices += graph->vertex_count;
        for (uint32_t first = 0; first < graph->option_count; first = choice_end(graph, first))
            choices++;
    }
    printf("data: %zu programs, %zu functions, %zu blocks, %zu labelled branches; %zu near-duplicates left out\n",
           job->training.count, training->count, vertices, choices, duplicates);
}

static Network new_network(const TrainingJob *job, const Graphs *training, uint64_t seed) {
    Network network = network_create(job->arena, job->shape, vertex_inputs(), option_inputs(), seed);
    const Inputs *inputs[] = {&network.vertex, &network.option};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        for (uint32_t feature = 0; feature < inputs[i]->schema.count; feature++)
            inputs[i]->scale[feature] = uses_feature(job, inputs[i]->schema.names[feature]);
    network_fit_inputs(&network, training);
    return network;
}

// A new network is the mean of several narrow ones, which overfit in different ways.
static void train_network(const TrainingJob *job, Stage stage, const char *start, const char *output) {
    Graphs training, validation;
    label(job, stage, &training, &validation);
    uint32_t count = start ? 1 : job->member_count;
    Network *members = NEW_ARRAY(job->arena, Network, count);
    TrainingOptions options = job->options;
    Random seeds = {options.seed};
    double seconds = 0, sgemm_seconds = 0;
    for (uint32_t i = 0; i < count; i++) {
        options.seed = random_next(&seeds);
        members[i] =
            start ? model_read(job->arena, PREDICT_NETWORK, start).network : new_network(job, &training, options.seed);
        TrainingResult result = network_train(&members[i], &training, &validation, options);
        printf("run %u: kept epoch %u of %u, %s loss %.4f\n", i + 1, result.best_epoch, options.epochs,
               validation.count ? "validation" : "training", result.validation_loss);
        seconds += result.seconds;
        sgemm_seconds += result.seconds * result.sgemm_share;
    }
    Network network = network_join(job->arena, members, count);
    printf("network: %u layers of width %u, %zu parameters", network.shape.layer_count, network.shape.width,
           network.parameter_count);
    if (validation.count && job->calibrates)
        printf(", temperature %.2f", network_calibrate(&network, &validation));
    printf("\ntime: %.1f s, %.0f%% of each step in sgemm\n", seconds, 100 * sgemm_seconds / seconds);
    network_write(&network, output);
}

void train_trees(const TrainingJob *job) {
    Graphs training, validation;
    label(job, STAGE_PARSE, &training, &validation);
    Schema schema = tree_schema(job->arena);
    bool *is_used = NEW_ARRAY(job->arena, bool, schema.count);
    for (uint32_t i = 0; i < schema.count; i++)
        is_used[i] = uses_feature(job, schema.names[i]);
    Examples examples = label_rows(job->arena, &training, is_used, job->options.seed);
    Examples checks = label_rows(job->arena, &validation, is_used, job->options.seed);
    Boosted model = boosted_train(job->arena, &examples, checks.count ? &checks : NULL, job->boosting);
    printf("trees: kept %zu of %u\n", model.trees.count, job->boosting.tree_count);
    boosted_write(&model, job->output);
}

static void set_priors(Arena *arena, const Corpus *corpus, const Model *parse) {
    for (size_t i = 0; i < corpus->count; i++) {
        ProgramSamples *program = &corpus->items[i];
        const double *at_parse = model_predict(arena, parse, guards_parse(NULL), &program->stages[STAGE_PARSE]);
        program->stages[STAGE_CONTEXT] =
            with_priors(arena, &program->stages[STAGE_CONTEXT], inherit_from_parse(arena, program, at_parse));
    }
}

static void train_context(const TrainingJob *job, const char *parse_path, const char *start, const char *output) {
    if (!parse_path)
        fail_usage("hunch train context needs --parse FILE, the network whose predictions it will correct");
    Model parse = model_read(job->arena, PREDICT_NETWORK, parse_path);
    set_priors(job->arena, &job->training, &parse);
    set_priors(job->arena, &job->validation, &parse);
    train_network(job, STAGE_CONTEXT, start, output);
}

void train_parse_network(const TrainingJob *job) { train_network(job, STAGE_PARSE, job->start, job->output); }
void train_context_network(const TrainingJob *job) { train_context(job, job->parse_network, job->start, job->output); }

// The cards are not copied: they describe the originals.
void train_tune(const TrainingJob *job) {
    Arena *arena = job->arena;
    Strings originals = list_directory(arena, job->start);
    directory_create(job->output);
    const char *starts[STAGE_COUNT], *outputs[STAGE_COUNT];
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        starts[stage] = arena_format(arena, "%s/%s", job->start, NETWORK_FILES[stage]);
        outputs[stage] = arena_format(arena, "%s/%s", job->output, NETWORK_FILES[stage]);
    }
    train_network(job, STAGE_PARSE, starts[STAGE_PARSE], outputs[STAGE_PARSE]);
    train_context(job, outputs[STAGE_PARSE], starts[STAGE_CONTEXT], outputs[STAGE_CONTEXT]);
    for (size_t i = 0; i < originals.count; i++) {
        const char *name = path_base_name(originals.items[i]);
        struct stat status;
        if (!strcmp(name, NETWORK_FILES[STAGE_PARSE]) || !strcmp(name, NETWORK_FILES[STAGE_CONTEXT]) ||
            ends_with(name, ".md") || stat(originals.items[i], &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        size_t length = 0;
        const char *bytes = file_read(arena, originals.items[i], &length);
        file_write(arena_format(arena, "%s/%s", job->output, name), bytes, length);
    }
}
