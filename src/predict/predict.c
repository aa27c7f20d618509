// The two passes that put probabilities on a module's edges: one before inlining and one after.
#include "predict/predict.h"

#include "predict/samples.h"
#include "profile/keys.h"
#include "remarks/remarks.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Functions wait until this many blocks have gathered, which bounds the memory that their features take.
enum { BATCH_BLOCKS = 8192 };

typedef struct Method {
    const char *name;
    Predictor predictor;
    bool uses_context;
} Method;

// Under "backend" GCC gets no hints, but hunch's own passes still need estimates. So do branches that a profile missed.
static const Method METHODS[] = {
    {"gnn", PREDICT_NETWORK, true},        {"gnn-parse", PREDICT_NETWORK, false}, {"trees", PREDICT_TREES, false},
    {"wu-larus", PREDICT_WU_LARUS, false}, {"uniform", PREDICT_UNIFORM, false},   {"backend", PREDICT_WU_LARUS, false},
    {"profile", PREDICT_WU_LARUS, false},
};

// "random:SEED" is for testing that no prediction changes what a program does.
static bool parse_random(const char *name, uint64_t *seed) {
    static const char PREFIX[] = "random:";
    char *end = NULL;
    if (starts_with(name, PREFIX) && isdigit((unsigned char)name[strlen(PREFIX)]))
        *seed = strtoull(name + strlen(PREFIX), &end, 10);
    return end && !*end;
}

static const Method *find_method(const char *name) {
    static const Method RANDOM = {"random", PREDICT_UNIFORM, true};
    uint64_t seed = 0;
    if (parse_random(name, &seed))
        return &RANDOM;
    for (size_t i = 0; i < COUNT_OF(METHODS); i++)
        if (!strcmp(name, METHODS[i].name))
            return &METHODS[i];
    fail_usage("--predict takes gnn, gnn-parse, trees, wu-larus, uniform, backend, profile or random:SEED, not '%s'",
               name);
}

void predict_check_options(const PredictOptions *options) {
    guards_parse(options->guards);
    if (options->predictor && !strcmp(find_method(options->predictor)->name, "profile") && !options->profile)
        fail_usage("--predict=profile needs -fprofile-use=FILE");
}

typedef struct Batch {
    const PredictOptions *options;
    Stage stage;
    Arena model_arena, arena;
    Model model;
    bool has_read_model;
    Samples samples;
    VECTOR(Function *) functions;
    size_t block_count;
} Batch;

static const double *current_probabilities(Batch *batch) {
    double *probabilities = NEW_ARRAY(&batch->arena, double, batch->samples.outcomes.count), *next = probabilities;
    for (size_t i = 0; i < batch->functions.count; i++)
        FOR_EACH_BLOCK (block, batch->functions.items[i])
            for (uint32_t edge = 0; is_decision(block->last) && edge < block->last->exit.edge_count; edge++)
                *next++ = block->last->exit.edges[edge].probability;
    return probabilities;
}

static void flush_batch(Batch *batch) {
    Predictor predictor = batch->model.predictor;
    if (!batch->functions.count)
        return;
    if (!batch->has_read_model && (predictor == PREDICT_TREES || predictor == PREDICT_NETWORK)) {
        const char *file = predictor == PREDICT_TREES ? TREES_FILE : NETWORK_FILES[batch->stage];
        batch->model = model_read(&batch->model_arena, predictor,
                                  arena_format(&batch->model_arena, "%s/%s", batch->options->models, file));
        batch->has_read_model = true;
    }
    if (batch->stage == STAGE_CONTEXT)
        batch->samples = with_priors(&batch->arena, &batch->samples, current_probabilities(batch));
    const double *next =
        model_predict(&batch->arena, &batch->model, guards_parse(batch->options->guards), &batch->samples);
    for (size_t i = 0; i < batch->functions.count; i++) {
        FOR_EACH_BLOCK (block, batch->functions.items[i]) {
            Instruction *ending = block->last;
            if (!is_decision(ending))
                continue;
            for (uint32_t edge = 0; edge < ending->exit.edge_count; edge++)
                ending->exit.edges[edge].probability = *next++;
            if (ending->exit.evidence != EVIDENCE_PROGRAMMER)
                ending->exit.evidence = EVIDENCE_PREDICTED;
        }
    }
    arena_free(&batch->arena);
    batch->samples = (Samples){0};
    memset(&batch->functions, 0, sizeof batch->functions);
    batch->block_count = 0;
}

bool has_inlined_decision(const Function *function) {
    FOR_EACH_BLOCK (block, function)
        if (is_decision(block->last) && numbered_context(block->last->context))
            return true;
    return false;
}

const char *decision_origin(Arena *arena, const Instruction *ending) {
    const Context *context = numbered_context(ending->context);
    const char *owner = context ? context->callee : ending->block->function->symbol->source_name;
    return arena_format(arena, "%s#%u:%u:%u", owner, ending->site, ending->location.line, ending->location.column);
}

static void estimate(Module *module, const PredictOptions *options, Stage stage) {
    Batch batch = {
        .options = options, .stage = stage, .model = {.predictor = find_method(options->predictor)->predictor}};
    const ModuleFacts *facts = gather_facts(&batch.model_arena, module);
    FOR_EACH_FUNCTION (function, module) {
        if ((stage == STAGE_CONTEXT && !has_inlined_decision(function)) ||
            !samples_add_with_facts(&batch.arena, &batch.samples, function, facts))
            continue;
        PUSH(&batch.arena, batch.functions, function);
        batch.block_count += function->blocks.count;
        if (batch.block_count >= BATCH_BLOCKS)
            flush_batch(&batch);
    }
    flush_batch(&batch);
    arena_free(&batch.model_arena);
}

// A quarter of the weights are 0 and the rest span many decades, so the extremes are common.
static void scramble(Module *module, Random random) {
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            Instruction *ending = block->last;
            if (!is_decision(ending) || ending->exit.evidence == EVIDENCE_PROGRAMMER)
                continue;
            Edge *edges = ending->exit.edges;
            uint64_t possible = random_below(&random, ending->exit.edge_count);
            double total = 0;
            for (uint32_t i = 0; i < ending->exit.edge_count; i++)
                total += edges[i].probability =
                    i == possible || random_below(&random, 4) ? exp(-10 * random_uniform(&random)) : 0;
            for (uint32_t i = 0; i < ending->exit.edge_count; i++)
                edges[i].probability /= total;
            ending->exit.evidence = EVIDENCE_PREDICTED;
        }
    }
}

// A build system compiles programs of its own with the same flags, so a lack of counts is no error unless it is asked
// to be.
static void tell_of_missing(const PredictOptions *options, const char *message) {
    if (options->missing_profile == CHOICE_ON)
        fail("%s [-Werror=missing-profile]", message);
    if (options->missing_profile == CHOICE_UNSET)
        diagnose(SEVERITY_WARNING, (Location){0}, "%s [-Wmissing-profile]", message);
}

static void fit_profile(Module *module, const PredictOptions *options) {
    const char *path = options->profile;
    if (!file_exists(path)) {
        tell_of_missing(options, arena_format(&module->arena, "there is no profile %s", path));
        return;
    }
    FitSummary fit = profile_fit(module, path);
    if (!fit.matched && fit.functions)
        tell_of_missing(options,
                        arena_format(&module->arena, "the profile %s has no counts for %s", path, module->source));
    else if (options->tells_of_stale && (fit.changed || fit.matched < fit.functions))
        diagnose(SEVERITY_NOTE, (Location){0},
                 "%.0f%% of the profile of %s still applies: of %zu functions, %zu changed and %zu are new",
                 fit.counts > 0 ? floor(100 * fit.applied / fit.counts) : 100, module->source, fit.functions,
                 fit.changed, fit.functions - fit.matched);
}

static void use_profile(Module *module, const PredictOptions *options, Stage stage) {
    if (stage == STAGE_PARSE)
        fit_profile(module, options);
    if (module->profile) {
        profile_apply(module->profile, module, stage == STAGE_CONTEXT);
    } else if (stage == STAGE_CONTEXT &&
               file_exists(options->profile)) { // the module has been written out and read since
        Arena arena = {0};
        Profile profile = profile_read(&arena, options->profile);
        profile_apply(&profile, module, true);
        arena_free(&arena);
    }
}

static void remark_on_decision(const Instruction *ending, const char *pass, const char *predictor) {
    Evidence evidence = ending->exit.evidence;
    const char *source = evidence == EVIDENCE_PROGRAMMER ? "programmer"
                         : evidence == EVIDENCE_MEASURED ? "profile"
                                                         : predictor;
    const Edge *edges = ending->exit.edges;
    if (ending->opcode == OP_BRANCH)
        remark(ending, REMARK_ANALYSIS, pass, "branch probability", "true %.1f%% of the time (%s)",
               100 * edges[ending->exit.is_inverted].probability, source);
    else
        remark(ending, REMARK_ANALYSIS, pass, "switch probabilities", "the likeliest of %u targets has %.1f%% (%s)",
               ending->exit.edge_count, 100 * edges[ir_likeliest_edge(ending)].probability, source);
}

static void predict_stage(Module *module, const PredictOptions *options, Stage stage) {
    bool estimates = stage == STAGE_PARSE || find_method(options->predictor)->uses_context;
    uint64_t seed = 0;
    if (parse_random(options->predictor, &seed))
        scramble(module, (Random){mix_keys(seed, stage)});
    else if (estimates)
        estimate(module, options, stage);
    if (options->profile)
        use_profile(module, options, stage);
    if (!module->remarks || !(estimates || options->profile))
        return;
    FOR_EACH_FUNCTION (function, module) {
        bool was_predicted = stage == STAGE_PARSE || has_inlined_decision(function);
        FOR_EACH_BLOCK (block, function)
            if (was_predicted && is_decision(block->last))
                remark_on_decision(block->last, stage == STAGE_PARSE ? "predict" : "predict-context",
                                   options->predictor);
    }
}

void predict_at_parse(Module *module, const PredictOptions *options) { predict_stage(module, options, STAGE_PARSE); }

void predict_in_context(Module *module, const PredictOptions *options) {
    predict_stage(module, options, STAGE_CONTEXT);
}
