// hunch train: fits the branch models to labelled samples.
#include "train.h"

#include <string.h>
#include <sys/stat.h>

static const char HELP[] =
    "usage: hunch train collect [compiler options] FILE... -fprofile-use=PROFILE -o NAME.samples\n"
    "       hunch train tune SAMPLES... -o DIRECTORY\n"
    "       hunch train parse|context|trees SAMPLES... -o FILE\n"
    "To fit the networks to your own program:\n"
    "\n"
    "  hunch -O2 -fprofile-generate=app.profile app.c -o app && ./app\n"
    "  hunch train collect -O2 app.c -fprofile-use=app.profile -o app.samples\n"
    "  hunch train tune app.samples -o tuned\n"
    "  hunch -O2 --models=tuned app.c -o app\n"
    "\n"
    "collect labels the branches that ran. Give it the options of the instrumented build.\n"
    "  --skip PREFIX          no labels for files whose paths start so\n"
    "  --gcc-dump FILE        GCC's -fdump-ipa-profile-details for the same runs, for hunch eval\n"
    "tune continues the training of both networks, and writes a whole directory for --models.\n"
    "  --models DIRECTORY     the models to start from (default: hunch's own)\n"
    "parse, context and trees train one model.\n"
    "  --parse FILE           for context: the parse network whose predictions it corrects\n"
    "  --from FILE            a network to start from\n"
    "  --without GROUP,...    leave out features: block, edge, region, test, constant, value, trips, callee, return,\n"
    "                         heuristic, switch, context\n"
    "  --paper                the paper's features, layers and loss, with no dropout or calibration\n"
    "  --members N            train this many networks, and join them into one that gives their mean\n"
    "  --layers N, --width N, --directed 0|1, --residual 0|1, --graph-norm 0|1, --calibrate 0|1\n"
    "  --trees N, --depth N   for the boosted trees\n"
    "For all training (SAMPLES are files, or directories of them):\n"
    "  --validate SAMPLES     programs that choose the epoch to keep, and calibrate it\n"
    "  --held-out SAMPLES     train on no function shaped like one of these, or like one in --validate\n"
    "  --weight-power X       a branch weighs its share of its program's executions, to this power\n"
    "  --epochs N, --batch BLOCKS, --learning-rate X, --weight-decay X, --dropout X, --seed N, --threads N, --quiet\n";

typedef struct Job {
    Arena *arena;
    const char *output, *start, *parse_network;
    Corpus training, validation, held_out;
    Strings left_out; // groups of features
    bool follows_paper, calibrates;
    double weight_power;
    NetworkShape shape; // of each member
    uint32_t member_count;
    TrainingOptions options;
    BoostOptions boosting;
} Job;

static bool take_switch(CommandLine *line, const char *name, bool fallback) {
    return line_take_number(line, name, fallback, 0, 1) != 0;
}

static uint32_t take_count(CommandLine *line, const char *name, uint32_t fallback, uint32_t most) {
    return (uint32_t)line_take_number(line, name, fallback, 1, most);
}

static void take_settings(CommandLine *line, Job *job, bool continues) {
    bool is_paper = job->follows_paper = line_take_flag(line, "--paper");
    job->shape.layer_count = take_count(line, "--layers", is_paper ? 8 : 2, LAYER_LIMIT);
    job->shape.width = take_count(line, "--width", is_paper ? 64 : 16, WIDTH_LIMIT);
    job->member_count = take_count(line, "--members", is_paper ? 1 : 4, WIDTH_LIMIT);
    if (job->member_count * job->shape.width > WIDTH_LIMIT)
        fail_usage("--members times --width must be at most %d", WIDTH_LIMIT);
    job->shape.is_directed = take_switch(line, "--directed", !is_paper);
    job->shape.is_residual = take_switch(line, "--residual", !is_paper);
    job->shape.has_graph_norm = take_switch(line, "--graph-norm", is_paper);
    job->shape.scores_both_ways = !is_paper;
    job->calibrates = take_switch(line, "--calibrate", !is_paper);
    job->weight_power = line_take_number(line, "--weight-power", is_paper ? 1 : 0.75, 0, 1);
    job->options.epochs = take_count(line, "--epochs", 6, 100000);
    job->options.batch_vertices = take_count(line, "--batch", 1024, 1 << 20);
    job->options.threads = take_count(line, "--threads", 2, 1024);
    job->options.learning_rate = line_take_number(line, "--learning-rate",
                                                  continues  ? 0.0003
                                                  : is_paper ? 0.001
                                                             : 0.003,
                                                  0, 1);
    job->options.weight_decay = line_take_number(line, "--weight-decay", 0.01, 0, 100);
    job->options.dropout = line_take_number(line, "--dropout", is_paper ? 0 : 0.3, 0, 0.9);
    job->options.seed = (uint64_t)line_take_number(line, "--seed", 1, 0, UINT32_MAX);
    job->options.progress = line_take_flag(line, "--quiet") ? NULL : stderr;
    job->boosting =
        (BoostOptions){.minimum_leaf = 20, .learning_rate = 0.05, .feature_share = 0.3, .seed = job->options.seed};
    job->boosting.tree_count = take_count(line, "--trees", 200, 100000);
    job->boosting.maximum_depth = take_count(line, "--depth", 6, 16);
}

static bool is_in_group(const char *feature, const char *group) {
    return starts_with(feature, group) && (feature[strlen(group)] == '.' || !feature[strlen(group)]);
}

static bool uses_feature(const Job *job, const char *feature) {
    for (size_t i = 0; i < job->left_out.count; i++)
        if (is_in_group(feature, job->left_out.items[i]))
            return false;
    return !job->follows_paper || is_in_group(feature, "block");
}

static void check_group(const char *group) {
    Schema schemas[] = {vertex_inputs().schema, option_inputs().schema};
    for (size_t i = 0; i < COUNT_OF(schemas); i++)
        for (uint32_t feature = 0; feature < schemas[i].count; feature++)
            if (is_in_group(schemas[i].names[feature], group))
                return;
    fail_usage("--without: there is no group of features called '%s'", group);
}

static Job take_job(CommandLine *line, bool is_tuning) {
    Arena *arena = line->arena;
    Job job = {.arena = arena, .output = line_take_value(line, "-o", NULL)};
    job.start = is_tuning ? line_take_value(line, "--models", resource_path(arena, "models"))
                          : line_take_value(line, "--from", NULL);
    job.parse_network = line_take_value(line, "--parse", NULL);
    take_settings(line, &job, job.start != NULL);
    job.left_out = split_string(arena, line_take_value(line, "--without", ""), ",");
    for (size_t i = 0; i < job.left_out.count; i++)
        check_group(job.left_out.items[i]);
    Strings validation = line_take_values(line, "--validate"), held_out = line_take_values(line, "--held-out");
    if (!job.output || !line->words.count)
        fail_usage("hunch train needs samples, and -o to say where the result goes");
    job.training = read_corpus(arena, &line->words);
    job.validation = read_corpus(arena, &validation);
    job.held_out = read_corpus(arena, &held_out);
    for (size_t i = 0; i < job.validation.count; i++)
        PUSH(arena, job.held_out, job.validation.items[i]);
    return job;
}

static void label(const Job *job, Stage stage, Graphs *training, Graphs *validation) {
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

static Network new_network(const Job *job, const Graphs *training, uint64_t seed) {
    Network network = network_create(job->arena, job->shape, vertex_inputs(), option_inputs(), seed);
    const Inputs *inputs[] = {&network.vertex, &network.option};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        for (uint32_t feature = 0; feature < inputs[i]->schema.count; feature++)
            inputs[i]->scale[feature] = uses_feature(job, inputs[i]->schema.names[feature]);
    network_fit_inputs(&network, training);
    return network;
}

// A new network is the mean of several narrow ones, which overfit in different ways.
static void train_network(const Job *job, Stage stage, const char *start, const char *output) {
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

static void train_trees(const Job *job) {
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

static void train_context(const Job *job, const char *parse_path, const char *start, const char *output) {
    if (!parse_path)
        fail_usage("hunch train context needs --parse FILE, the network whose predictions it will correct");
    Model parse = model_read(job->arena, PREDICT_NETWORK, parse_path);
    set_priors(job->arena, &job->training, &parse);
    set_priors(job->arena, &job->validation, &parse);
    train_network(job, STAGE_CONTEXT, start, output);
}

// The cards are not copied: they describe the originals.
static void tune(const Job *job) {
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

int command_train(int count, char **arguments) {
    Arena arena = {0};
    const char *action = count ? arguments[0] : "";
    CommandLine line = command_line(&arena, count - 1, arguments + 1);
    bool is_tuning = !strcmp(action, "tune"), is_context = !strcmp(action, "context"),
         is_trees = !strcmp(action, "trees");
    if (!strcmp(action, "--help") || line_take_flag(&line, "--help")) {
        fputs(HELP, stdout);
    } else if (!strcmp(action, "collect")) {
        train_collect(&line);
    } else if (is_tuning || is_context || is_trees || !strcmp(action, "parse")) {
        Job job = take_job(&line, is_tuning);
        if (is_tuning)
            tune(&job);
        else if (is_trees)
            train_trees(&job);
        else if (is_context)
            train_context(&job, job.parse_network, job.start, job.output);
        else
            train_network(&job, STAGE_PARSE, job.start, job.output);
    } else {
        fail_usage("hunch train takes collect, tune, parse, context or trees; see hunch train --help");
    }
    arena_free(&arena);
    return 0;
}
