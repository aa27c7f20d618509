// hunch train: collects labelled samples, and fits the branch models to them.
#include "train/train.h"
#include "arguments.h"
#include "measure/measure.h"

#include <string.h>

static const char HELP[] =
    "usage: hunch train collect [compiler options] FILE... -fprofile-use=PROFILE -o NAME.samples\n"
    "       hunch train tune SAMPLES... -o DIRECTORY\n"
    "       hunch train tune [compiler options] --project DIR --build COMMAND... --run COMMAND... -o DIRECTORY\n"
    "       hunch train parse|context|heat|trees SAMPLES... -o FILE\n"
    "To fit the networks to your own program:\n"
    "\n"
    "  hunch -O2 -fprofile-generate=app.profile app.c -o app && ./app\n"
    "  hunch train collect -O2 app.c -fprofile-use=app.profile -o app.samples\n"
    "  hunch train tune app.samples -o tuned\n"
    "  hunch -O2 --models=tuned app.c -o app\n"
    "\n"
    "collect labels the branches and loops that ran. Give it the options of the instrumented build. In place of the\n"
    "files it takes the directory that a build with -fprofile-generate --keep-ir=DIRECTORY left.\n"
    "  --tests                the run was a test suite, which weighs less\n"
    "  --only branches|heat   leave out the other labels\n"
    "  --sites FILE           also write labels for hunch forest\n"
    "  --annotations          no profile: the labels are what __builtin_expect says\n"
    "  --skip PREFIX          no labels for files whose paths start so\n"
    "  --gcc-dump FILE        GCC's -fdump-ipa-profile-details for the same runs, for hunch eval\n"
    "tune continues the training of the networks, says whether that helps on what it left out of a trial, and writes "
    "a\n"
    "whole directory for --models.\n"
    "  --models DIRECTORY     the models to start from (default: hunch's own)\n" PROJECT_HELP
    "parse, context, heat and trees train one model.\n"
    "  --fold SAMPLES         may be repeated: each member trains on the other folds, and is validated on this one\n"
    "  --fold-models DIRECTORY  gets fold-0/ and so on, with the members that left each out; context reads them\n"
    "  --parse FILE           for context: the parse network whose predictions it corrects\n"
    "  --from FILE            a network to start from\n"
    "  --without GROUP,...    leave out features: block, edge, region, test, constant, value, trips, callee, return,\n"
    "                         heuristic, switch, context, facts, summary, loop, chain\n"
    "  --paper                the paper's features, layers and loss, with no dropout or calibration\n"
    "  --members N            train this many networks, and join them into one that gives their mean\n"
    "  --word-width N         of a word's embedding; 0 reads no words\n"
    "  --fresh PERCENT        for context: it predicts afresh and has this much of the say; 0 trains a correction\n"
    "  --disagreement X       for context: the extra weight of a copy that differs wholly from the other copies\n"
    "  --layers N, --width N, --directed 0|1, --residual 0|1, --graph-norm 0|1, --calibrate 0|1\n"
    "  --trees N, --depth N   for the boosted trees\n"
    "For all training (SAMPLES are files, or directories of them):\n"
    "  --validate SAMPLES     programs that choose the epoch to keep, and calibrate it\n"
    "  --held-out SAMPLES     train on no function shaped like one of these, or like one in --validate\n"
    "  --weight-power X       a branch weighs its share of its program's executions, to this power\n"
    "  --test-weight X        what a test suite weighs beside real use (default 0.5)\n"
    "  --epochs N, --batch BLOCKS, --learning-rate X, --weight-decay X, --dropout X, --seed N, --threads N, --quiet\n";

static bool take_switch(CommandLine *line, const char *name, bool fallback) {
    return line_take_number(line, name, fallback, 0, 1) != 0;
}

static uint32_t take_count(CommandLine *line, const char *name, uint32_t fallback, uint32_t most) {
    return (uint32_t)line_take_number(line, name, fallback, 1, most);
}

static void take_settings(CommandLine *line, TrainingJob *job, bool continues) {
    bool is_paper = job->follows_paper = line_take_flag(line, "--paper");
    job->shape.layer_count = take_count(line, "--layers", is_paper ? 8 : 2, LAYER_LIMIT);
    job->shape.width = take_count(line, "--width", is_paper ? 64 : 16, WIDTH_LIMIT);
    job->shape.word_width = (uint32_t)line_take_number(line, "--word-width", is_paper ? 0 : 4, 0, WIDTH_LIMIT);
    job->member_count = take_count(line, "--members",
                                   job->fold_count ? job->fold_count
                                   : is_paper      ? 1
                                                   : 4,
                                   WIDTH_LIMIT);
    if (job->fold_count && (job->fold_count < 2 || job->member_count % job->fold_count))
        fail_usage("there must be two folds or more, and the same number of --members for each");
    job->test_discount = 1 - line_take_number(line, "--test-weight", 0.5, 0, 1);
    job->fresh_share = (uint32_t)line_take_number(line, "--fresh", 0, 0, 100);
    job->disagreement = line_take_number(line, "--disagreement", 0, 0, 1000);
    if (job->member_count * MAXIMUM(job->shape.width, job->shape.word_width) > WIDTH_LIMIT)
        fail_usage("--members times --width must be at most %d", WIDTH_LIMIT);
    job->shape.is_directed = take_switch(line, "--directed", !is_paper);
    job->shape.is_residual = take_switch(line, "--residual", !is_paper);
    job->shape.has_graph_norm = take_switch(line, "--graph-norm", is_paper);
    job->shape.scores_both_ways = !is_paper;
    job->calibrates = take_switch(line, "--calibrate", !is_paper);
    job->weight_power = line_take_number(line, "--weight-power", is_paper ? 1 : 0.75, 0, 1);
    job->options.epochs = take_count(line, "--epochs", 0, 100000);
    job->options.least_steps = continues && !job->options.epochs ? 400 : 0;
    job->options.epochs += job->options.epochs ? 0 : 6;
    job->options.batch_vertices = take_count(line, "--batch", 1024, 1 << 20);
    job->options.threads = take_count(line, "--threads", 2, 1024);
    job->options.learning_rate = line_take_number(line, "--learning-rate",
                                                  continues  ? 0.001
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

static TrainingJob take_job(CommandLine *line, bool is_tuning) {
    Arena *arena = line->arena;
    TrainingJob job = {.arena = arena, .output = line_take_value(line, "-o", NULL)};
    job.start = is_tuning ? line_take_value(line, "--models", resource_path(arena, "models"))
                          : line_take_value(line, "--from", NULL);
    job.parse_network = line_take_value(line, "--parse", NULL);
    Strings folds = is_tuning ? (Strings){0} : line_take_values(line, "--fold");
    job.fold_count = (uint32_t)folds.count;
    job.fold_models = line_take_value(line, "--fold-models", NULL);
    take_settings(line, &job, job.start != NULL);
    job.left_out = split_string(arena, line_take_value(line, "--without", ""), ",");
    for (size_t i = 0; i < job.left_out.count; i++)
        if (!is_feature_group(job.left_out.items[i]))
            fail_usage("--without: there is no group of features called '%s'", job.left_out.items[i]);
    Strings validation = line_take_values(line, "--validate"), held_out = line_take_values(line, "--held-out");
    Project project = {0};
    Runs runs = is_tuning && job.output ? line_take_project(line, &project) : (Runs){0};
    if (runs.count) {
        if (line_options(line, NULL).inputs.count)
            fail_usage("a project takes the place of samples and files");
        line->words = train_collect_project(arena, &project, &line->words, runs.items, runs.count);
    }
    if (!job.output || !(line->words.count + folds.count))
        fail_usage("hunch train needs samples, and -o to say where the result goes");
    job.training = read_corpus(arena, &line->words);
    for (uint32_t fold = 0; fold < folds.count; fold++) {
        Corpus corpus = read_corpus(arena, &(Strings){&folds.items[fold], 1, 1});
        for (size_t i = 0; i < corpus.count; i++) {
            corpus.items[i].fold = fold + 1;
            PUSH(arena, job.training, corpus.items[i]);
        }
    }
    job.validation = read_corpus(arena, &validation);
    job.held_out = read_corpus(arena, &held_out);
    for (size_t i = 0; i < job.validation.count; i++)
        PUSH(arena, job.held_out, job.validation.items[i]);
    return job;
}

static void collect(CommandLine *line) {
    CollectRequest request = {.skipped_prefixes = line_take_values(line, "--skip")};
    request.gcc_dumps = line_take_values(line, "--gcc-dump");
    request.is_test_suite = line_take_flag(line, "--tests");
    request.sites_path = line_take_value(line, "--sites", NULL);
    size_t only = line_take_choice(line, "--only", "all|branches|heat");
    bool is_annotated = line_take_flag(line, "--annotations");
    request.skips_heat = only == 1;
    request.skips_branches = only == 2;
    Options options = line_options(line, NULL);
    if (!options.predict.profile != is_annotated || !options.output || !options.inputs.count)
        fail_usage("hunch train collect needs source files, -fprofile-use=FILE and -o FILE.samples");
    if (request.sites_path && (is_annotated || request.skips_heat))
        fail_usage("--sites needs a profile, and the labels for heat");
    train_collect_request(&options, &request);
}

int command_train(int count, char **arguments) {
    static Arena arena;
    static const struct {
        const char *word;
        void (*train)(const TrainingJob *job);
    } ACTIONS[] = {{"tune", train_tune},
                   {"parse", train_parse_network},
                   {"context", train_context_network},
                   {"heat", train_heat_network},
                   {"trees", train_trees}};
    const char *action = count ? arguments[0] : "";
    CommandLine line = command_line(&arena, count - 1, arguments + 1);
    if (!strcmp(action, "--help") || line_wants_help(&line))
        return fputs(HELP, stdout) < 0;
    for (size_t i = 0; i < COUNT_OF(ACTIONS); i++) {
        if (!strcmp(action, ACTIONS[i].word)) {
            TrainingJob job = take_job(&line, ACTIONS[i].train == train_tune);
            ACTIONS[i].train(&job);
            return 0;
        }
    }
    if (strcmp(action, "collect") != 0)
        fail_usage("hunch train takes collect, tune, parse, context, heat or trees; see hunch train --help");
    collect(&line);
    return 0;
}
