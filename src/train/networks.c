// Fits the branch models and the heat network to labelled samples.
#include "training.h"

#include <math.h>
#include <string.h>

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

const char *network_file(Task task) { return task == TASK_HEAT ? HEAT_FILE : NETWORK_FILES[task]; }

Network read_network(Arena *arena, Task task, const char *path) {
    return task == TASK_HEAT ? heat_network_read(arena, path) : model_read(arena, PREDICT_NETWORK, path).network;
}

Graphs label_for(const TrainingJob *job, Task task, const Corpus *corpus, const Corpus *held_out, size_t *duplicates) {
    Labelling labelling = {task == TASK_CONTEXT ? STAGE_CONTEXT : STAGE_PARSE,
                           job->weight_power,
                           held_out,
                           job->test_discount,
                           job->disagreement,
                           job->prior_discount};
    return task == TASK_HEAT ? label_regions(job->arena, corpus, labelling)
                             : label_graphs(job->arena, corpus, labelling, duplicates);
}

static void append_graphs(Arena *arena, Graphs *to, const Graphs *from) {
    for (size_t i = 0; i < from->count; i++)
        PUSH(arena, *to, from->items[i]);
}

typedef struct Data {
    Graphs *folds; // from 1; at 0 are the programs that are in none
    Graphs all, validation;
} Data;

static Data label(const TrainingJob *job, Task task) {
    size_t duplicates = 0, vertices = 0, choices = 0;
    Data data = {NEW_ARRAY(job->arena, Graphs, job->fold_count + 1),
                 .validation = label_for(job, task, &job->validation, NULL, &(size_t){0})};
    for (uint32_t fold = 0; fold <= job->fold_count; fold++) {
        Corpus corpus = {0};
        size_t own_duplicates = 0;
        for (size_t i = 0; i < job->training.count; i++)
            if (job->training.items[i].fold == fold)
                PUSH(job->arena, corpus, job->training.items[i]);
        data.folds[fold] = label_for(job, task, &corpus, &job->held_out, &own_duplicates);
        append_graphs(job->arena, &data.all, &data.folds[fold]);
        duplicates += own_duplicates;
    }
    if (!data.all.count)
        fail(task == TASK_HEAT ? "the samples have no regions that ran"
                               : "no branches are left to train on (%zu functions are copies of held-out ones)",
             duplicates);
    for (const Graph *graph = data.all.items; graph < END(data.all); graph++) {
        vertices += graph->vertex_count;
        for (uint32_t first = 0; first < graph->option_count; first = choice_end(graph, first))
            choices++;
    }
    if (task == TASK_HEAT)
        printf("data: %zu programs, %zu modules, %zu regions\n", job->training.count, data.all.count, vertices);
    else
        printf("data: %zu programs, %zu functions, %zu blocks, %zu labelled branches; %zu near-duplicates left out\n",
               job->training.count, data.all.count, vertices, choices, duplicates);
    return data;
}

// Members share their inputs and their words. A word that only one fold has would teach nothing of other code.
static Network new_network(const TrainingJob *job, Task task, const Data *data, const Network *sibling, uint64_t seed) {
    NetworkShape shape = job->shape;
    shape.scores_both_ways &= task != TASK_HEAT;
    Network network = task == TASK_HEAT
                          ? network_create(job->arena, shape, region_inputs(), region_option_inputs(), seed)
                          : network_create(job->arena, shape, vertex_inputs(), option_inputs(), seed);
    network_learn_words(job->arena, &network, data->folds, job->fold_count + 1, job->fold_count ? 2 : 1);
    if (sibling) {
        network.vertex = sibling->vertex;
        network.option = sibling->option;
        return network;
    }
    const Inputs *inputs[] = {&network.vertex, &network.option};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        for (uint32_t feature = 0; feature < inputs[i]->schema.count; feature++)
            inputs[i]->scale[feature] = uses_feature(job, inputs[i]->schema.names[feature]);
    network_fit_inputs(&network, &data->all);
    return network;
}

void set_priors(Arena *arena, ProgramSamples *program, const Network *parse) {
    const double *at_parse = model_predict(arena, &(Model){PREDICT_NETWORK, .network = *parse}, guards_parse(NULL),
                                           &program->stages[STAGE_PARSE]);
    program->stages[STAGE_CONTEXT] =
        with_priors(arena, &program->stages[STAGE_CONTEXT], inherit_from_parse(arena, program, at_parse));
}

double *predict_heats(Arena *arena, const Network *network, const ProgramSamples *program) {
    size_t count = program->regions.outcomes.count;
    float *logits = NEW_ARRAY(arena, float, count);
    double *heats = NEW_ARRAY(arena, double, count);
    network_predict(network, program->regions.graphs.items, program->regions.graphs.count, logits);
    for (size_t i = 0; i < count; i++)
        heats[i] = logits[i];
    return heats;
}

// A miss rate, on the inlined branches for the context network; or the share of the run in the hottest tenth. NAN if
// none.
static double score_of(Task task, const Network *network, const ProgramSamples *program) {
    Arena scratch = {0};
    double result = 0;
    if (task == TASK_HEAT) {
        result = score_heat(program, predict_heats(&scratch, network, program), 0.1);
    } else {
        double *values = model_predict(&scratch, &(Model){PREDICT_NETWORK, .network = *network}, guards_parse(NULL),
                                       &program->stages[task]);
        Score score = task == TASK_PARSE
                          ? score_program(program, inherit_from_parse(&scratch, program, values), BRANCHES_ALL)
                          : score_program(program, values, BRANCHES_INLINED);
        result = score.misses / score.weight;
    }
    arena_free(&scratch);
    return result;
}

static const char *fold_path(const TrainingJob *job, uint32_t fold, Task task) {
    return arena_format(job->arena, "%s/fold-%u/%s", job->fold_models, fold - 1, network_file(task));
}

// Each fold's programs are scored by the members that never saw them.
static void finish_folds(const TrainingJob *job, Task task, const Network *members, uint32_t each) {
    static const char *const SCORES[] = {"miss rate", "miss rate on inlined branches", "run in the hottest tenth"};
    double total = 0, count = 0;
    for (uint32_t fold = 1; fold <= job->fold_count; fold++) {
        Network network = network_join(job->arena, members + (fold - 1) * each, each);
        if (job->fold_models) {
            directory_create(path_directory(job->arena, fold_path(job, fold, task)));
            network_write(&network, fold_path(job, fold, task));
        }
        for (const ProgramSamples *program = job->training.items; program <= &LAST(job->training); program++) {
            double score = program->fold == fold && !program->is_test_suite ? score_of(task, &network, program) : NAN;
            total += isnan(score) ? 0 : score;
            count += !isnan(score);
        }
    }
    if (count > 0)
        printf("out of fold: %s %.2f%%, over %.0f programs\n", SCORES[task], 100 * total / count, count);
}

// A new network is the mean of several narrow ones, which overfit in different ways. With folds, each leaves one out,
// and that one chooses its epoch and calibrates it.
static void train_network(const TrainingJob *job, Task task) {
    Data data = label(job, task);
    uint32_t count = job->start && !job->fold_count ? 1 : job->member_count, each = count / MAXIMUM(job->fold_count, 1);
    Network *members = NEW_ARRAY(job->arena, Network, count);
    TrainingOptions options = job->options;
    Random seeds = {options.seed};
    double seconds = 0, sgemm_seconds = 0;
    bool calibrates = job->calibrates && task != TASK_HEAT;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t left_out = job->fold_count ? 1 + i / each : UINT32_MAX;
        const Graphs *validation = job->fold_count ? &data.folds[left_out] : &data.validation;
        Graphs training = {0};
        for (uint32_t fold = 0; fold <= job->fold_count; fold++)
            if (fold != left_out)
                append_graphs(job->arena, &training, &data.folds[fold]);
        options.seed = random_next(&seeds);
        members[i] = job->start ? read_network(job->arena, task, job->start)
                                : new_network(job, task, &data, i ? members : NULL, options.seed);
        if (job->start)
            network_learn_words(job->arena, &members[i], data.folds, job->fold_count + 1, job->fold_count ? 2 : 1);
        TrainingResult result = network_train(&members[i], &training, validation, options);
        printf("run %u: kept epoch %u of %u, %s loss %.4f", i + 1, result.best_epoch, options.epochs,
               validation->count ? "validation" : "training", result.validation_loss);
        if (job->fold_count && validation->count && calibrates)
            printf(", temperature %.2f", network_calibrate(&members[i], validation));
        if (task == TASK_CONTEXT && job->fresh_share && !job->start) {
            members[i].prior_discount = job->fresh_share;
            network_scale_logits(&members[i], job->fresh_share / 100.0);
        }
        putchar('\n');
        seconds += result.seconds;
        sgemm_seconds += result.seconds * result.sgemm_share;
    }
    finish_folds(job, task, members, each);
    Network network = network_join(job->arena, members, count);
    printf("network: %u layers of width %u, %u words, %zu parameters", network.shape.layer_count, network.shape.width,
           network.word_count, network.parameter_count);
    if (data.validation.count && calibrates && !network.prior_discount)
        printf(", temperature %.2f", network_calibrate(&network, &data.validation));
    printf("\ntime: %.1f s, %.0f%% of each step in sgemm\n", seconds, 100 * sgemm_seconds / seconds);
    network_write(&network, job->output);
}

void train_trees(const TrainingJob *job) {
    Data data = label(job, TASK_PARSE);
    Schema schema = tree_schema(job->arena);
    bool *is_used = NEW_ARRAY(job->arena, bool, schema.count);
    for (uint32_t i = 0; i < schema.count; i++)
        is_used[i] = uses_feature(job, schema.names[i]);
    Examples examples = label_rows(job->arena, &data.all, is_used, job->options.seed);
    Examples checks = label_rows(job->arena, &data.validation, is_used, job->options.seed);
    Boosted model = boosted_train(job->arena, &examples, checks.count ? &checks : NULL, job->boosting);
    printf("trees: kept %zu of %u\n", model.trees.count, job->boosting.tree_count);
    boosted_write(&model, job->output);
}

void train_parse_network(const TrainingJob *job) { train_network(job, TASK_PARSE); }
void train_heat_network(const TrainingJob *job) { train_network(job, TASK_HEAT); }

// A parse network is too sure of the programs that it was trained on, so with folds each has the one that left it out.
void train_context_network(const TrainingJob *job) {
    const Corpus *corpora[] = {&job->training, &job->validation};
    for (uint32_t fold = 0; fold <= job->fold_count; fold++) {
        Network parse = {0};
        for (size_t i = 0; i < COUNT_OF(corpora); i++) {
            for (size_t program = 0; program < corpora[i]->count; program++) {
                if (corpora[i]->items[program].fold != fold)
                    continue;
                const char *path = fold && job->fold_models ? fold_path(job, fold, TASK_PARSE) : job->parse_network;
                if (!path)
                    fail_usage("hunch train context needs --parse FILE, the network whose predictions it will correct");
                parse = parse.parameters ? parse : read_network(job->arena, TASK_PARSE, path);
                set_priors(job->arena, &corpora[i]->items[program], &parse);
            }
        }
    }
    TrainingJob own = *job;
    own.prior_discount =
        job->start ? read_network(job->arena, TASK_CONTEXT, job->start).prior_discount / 100.0 : job->fresh_share > 0;
    train_network(&own, TASK_CONTEXT);
}
