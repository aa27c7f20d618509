// Scores every predictor on the same executed branches.
#include "training.h"

#include <math.h>
#include <string.h>

typedef enum Source { FROM_MODEL, FROM_GCC, FROM_PROFILE, FROM_PROFILE_IN_CONTEXT } Source;

typedef struct Contender {
    const char *name;
    Source source;
    Model model;
    const Model *context_model; // or NULL
    Guards guards;
    Score *scores, total;
} Contender;

typedef struct Contest {
    Arena *arena;
    Corpus corpus;
    BranchSet set;
    VECTOR(Contender) contenders;
    size_t rival, networks, floor; // positions among the contenders
} Contest;

static const double *values_of(Arena *arena, const Contender *contender, const ProgramSamples *program) {
    if (contender->source == FROM_MODEL) {
        double *values = inherit_from_parse(
            arena, program, model_predict(arena, &contender->model, contender->guards, &program->stages[STAGE_PARSE]));
        if (contender->context_model)
            refine_in_context(arena, program, contender->context_model, contender->guards, values);
        return values;
    }
    bool is_in_context = contender->source == FROM_PROFILE_IN_CONTEXT;
    const Samples *samples = &program->stages[is_in_context ? STAGE_CONTEXT : STAGE_PARSE];
    double *values = NEW_ARRAY(arena, double, samples->outcomes.count);
    for (size_t i = 0; i < samples->outcomes.count; i++)
        values[i] =
            contender->source == FROM_GCC ? samples->outcomes.items[i].gcc_estimate : samples->outcomes.items[i].count;
    return is_in_context ? values : inherit_from_parse(arena, program, values);
}

static size_t enter(Contest *contest, Contender contender) {
    contender.scores = NEW_ARRAY(contest->arena, Score, contest->corpus.count);
    for (size_t i = 0; i < contest->corpus.count; i++) {
        Arena scratch = {0};
        const ProgramSamples *program = &contest->corpus.items[i];
        contender.scores[i] = score_program(program, values_of(&scratch, &contender, program), contest->set);
        score_add(&contender.total, &contender.scores[i]);
        arena_free(&scratch);
    }
    if (contender.total.weight == 0)
        fail("these samples have no such branches%s",
             contest->set == BRANCHES_WITH_GCC ? "; collect them with --gcc-dump" : "");
    PUSH(contest->arena, contest->contenders, contender);
    return contest->contenders.count - 1;
}

static Model read_model(Arena *arena, const char *directory, const char *file) {
    const char *path = directory ? arena_format(arena, "%s/%s", directory, file) : file;
    return model_read(arena, ends_with(file, ".json") ? PREDICT_TREES : PREDICT_NETWORK, path);
}

static void enter_all(Contest *contest, const char *models, const Strings *others, Guards guards) {
    Arena *arena = contest->arena;
    enter(contest, (Contender){.name = "uniform", .model = {.predictor = PREDICT_UNIFORM}});
    contest->rival = enter(contest, (Contender){.name = "wu-larus", .model = {.predictor = PREDICT_WU_LARUS}});
    if (contest->set == BRANCHES_WITH_GCC)
        contest->rival = enter(contest, (Contender){.name = "gcc", .source = FROM_GCC});
    enter(contest, (Contender){.name = "trees", .model = read_model(arena, models, TREES_FILE), .guards = guards});
    for (size_t i = 0; i < others->count; i++) {
        const char *other = others->items[i], *equals = strchr(other, '=');
        if (!equals)
            fail_usage("--also takes NAME=FILE, not '%s'", other);
        enter(contest, (Contender){.name = arena_string(arena, other, (size_t)(equals - other)),
                                   .model = read_model(arena, NULL, equals + 1),
                                   .guards = guards});
    }
    Model parse = read_model(arena, models, NETWORK_FILES[STAGE_PARSE]), *context = NEW(arena, Model);
    *context = read_model(arena, models, NETWORK_FILES[STAGE_CONTEXT]);
    enter(contest, (Contender){.name = "gnn-parse", .model = parse, .guards = guards});
    enter(
        contest,
        (Contender){.name = "gnn, no guards", .model = parse, .context_model = context, .guards = guards_parse("off")});
    contest->networks =
        enter(contest, (Contender){.name = "gnn", .model = parse, .context_model = context, .guards = guards});
    contest->floor = enter(contest, (Contender){.name = "perfect static", .source = FROM_PROFILE});
    enter(contest, (Contender){.name = "profile", .source = FROM_PROFILE_IN_CONTEXT});
}

static void add_percentage(Table *table, double part, double whole) {
    if (whole > 0)
        table_cell(table, "%.2f%%", 100 * part / whole + 0.0);
    else
        table_cell(table, "-");
}

// Of the mean over the programs of the difference in miss rate.
static double standard_error(const Contest *contest, const Contender *left, const Contender *right) {
    double count = left->total.weight, mean = (left->total.misses - right->total.misses) / count, squares = 0;
    for (size_t i = 0; i < contest->corpus.count; i++)
        squares += left->scores[i].weight * pow(left->scores[i].misses - right->scores[i].misses - mean, 2);
    return count > 1.5 ? sqrt(squares / (count - 1) / count) : 0;
}

static void tabulate_summary(const Contest *contest, Table *table) {
    const Contender *all = contest->contenders.items, *rival = &all[contest->rival],
                    *networks = &all[contest->networks];
    table_heading(
        table,
        arena_format(
            contest->arena,
            "predictor|miss rate|points over gnn|standard error|gap closed from %s|probability error|calibration error",
            rival->name));
    for (const Contender *contender = all; contender < all + contest->contenders.count; contender++) {
        const Score *score = &contender->total;
        table_row(table);
        table_cell(table, "%s", contender->name);
        add_percentage(table, score->misses, score->weight);
        table_cell(table, "%.2f", 100 * (score->misses - networks->total.misses) / score->weight);
        table_cell(table, "%.2f", 100 * standard_error(contest, contender, networks));
        add_percentage(table, rival->total.misses - score->misses,
                       rival->total.misses - all[contest->floor].total.misses);
        add_percentage(table, score->error, score->weight);
        add_percentage(table, calibration_error(score), 1);
    }
}

static void tabulate_programs(const Contest *contest, Table *table) {
    table_heading(table, "program");
    for (size_t column = 0; column < contest->contenders.count; column++)
        table_cell(table, "%s", contest->contenders.items[column].name);
    for (size_t i = 0; i < contest->corpus.count; i++) {
        table_row(table);
        table_cell(table, "%s", contest->corpus.items[i].name);
        for (size_t column = 0; column < contest->contenders.count; column++)
            add_percentage(table, contest->contenders.items[column].scores[i].misses,
                           contest->contenders.items[column].scores[i].weight);
    }
}

static void tabulate_confidence(const Contest *contest, Table *table) {
    const Score *score = &contest->contenders.items[contest->networks].total;
    table_heading(table, "confidence|executions|mean confidence|hit rate|executions at or above|their hit rate");
    double weight = 0, hits = 0;
    for (size_t bin = CALIBRATION_BINS; bin-- > 0;) {
        if (score->bins[bin].weight == 0)
            continue;
        weight += score->bins[bin].weight;
        hits += score->bins[bin].hits;
        table_row(table);
        table_cell(table, "%zu-%zu%%", 100 * bin / CALIBRATION_BINS, 100 * (bin + 1) / CALIBRATION_BINS);
        add_percentage(table, score->bins[bin].weight, score->weight);
        add_percentage(table, score->bins[bin].confidence, score->bins[bin].weight);
        add_percentage(table, score->bins[bin].hits, score->bins[bin].weight);
        add_percentage(table, weight, score->weight);
        add_percentage(table, hits, weight);
    }
}

// Programs may share code. A branch is known again by its place among the same blocks with the same features.
static size_t count_new_branches(Arena *arena, Map *seen, const Samples *samples) {
    size_t count = 0;
    const EdgeOutcome *outcomes = samples->outcomes.items;
    for (Graph *graph = samples->graphs.items; graph < END(samples->graphs); graph++) {
        uint64_t key[2] = {hash_bytes(graph->vertex_entries, graph->vertex_entry_count * sizeof(Entry))};
        for (uint32_t i = 0; i < graph->option_count; i++, outcomes++) {
            key[1] = graph->options[i].source;
            if (outcomes->count > 0 && !map_find(seen, key, sizeof key)) {
                *map_place(arena, seen, key, sizeof key) = graph;
                count++;
            }
        }
    }
    return count;
}

static void tabulate_corpus(const Contest *contest, Table *table) {
    Map seen = {0};
    size_t distinct = 0;
    double coverage = 0;
    for (size_t i = 0; i < contest->corpus.count; i++) {
        const Samples *samples = &contest->corpus.items[i].stages[STAGE_PARSE];
        double total = 0, shared = 0;
        for (const EdgeOutcome *outcome = samples->outcomes.items; outcome < END(samples->outcomes); outcome++) {
            total += outcome->flags & OUTCOME_OF_SWITCH ? 0 : outcome->count;
            shared += outcome->gcc_estimate == NOT_KNOWN ? 0 : outcome->count;
        }
        coverage += total > 0 ? shared / total : 0;
        distinct += count_new_branches(contest->arena, &seen, samples);
    }
    table_heading(table, "programs|distinct executed branches|executions with an estimate from gcc");
    table_row(table);
    table_cell(table, "%zu", contest->corpus.count);
    table_cell(table, "%zu", distinct);
    add_percentage(table, coverage, (double)contest->corpus.count);
}

static void tabulate_time(const Contest *contest, const char *models, Table *table) {
    enum { ROUNDS = 9 };
    Model model = read_model(contest->arena, models, NETWORK_FILES[STAGE_PARSE]);
    double least = INFINITY, graphs = 0, vertices = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Arena scratch = {0};
        double start = monotonic_seconds();
        for (size_t i = 0; i < contest->corpus.count; i++)
            model_predict(&scratch, &model, guards_parse(NULL), &contest->corpus.items[i].stages[STAGE_PARSE]);
        least = fmin(least, monotonic_seconds() - start);
        arena_free(&scratch);
    }
    for (size_t i = 0; i < contest->corpus.count; i++) {
        const Graphs *all = &contest->corpus.items[i].stages[STAGE_PARSE].graphs;
        graphs += (double)all->count;
        for (size_t graph = 0; graph < all->count; graph++)
            vertices += all->items[graph].vertex_count;
    }
    table_heading(table, "graphs|blocks for each|ms for each (least of 9 rounds)");
    table_row(table);
    table_cell(table, "%.0f", graphs);
    table_cell(table, "%.1f", vertices / graphs);
    table_cell(table, "%.3f", 1000 * least / graphs);
}

static void tabulate_heat(const Contest *contest, const char *models, Table *table) {
    Network network = heat_network_read(contest->arena, arena_format(contest->arena, "%s/%s", models, HEAT_FILE));
    table_heading(table, "program|by branches|by the network|by the true counts");
    for (const ProgramSamples *program = contest->corpus.items; program <= &LAST(contest->corpus); program++) {
        Arena scratch = {0};
        size_t count = program->regions.outcomes.count;
        const EdgeOutcome *outcomes = program->regions.outcomes.items;
        double *rankings[] = {NEW_ARRAY(&scratch, double, count), predict_heats(&scratch, &network, program),
                              NEW_ARRAY(&scratch, double, count)};
        for (size_t i = 0; i + 1 < count; i += 2) {
            rankings[0][i] = outcomes[i].heuristic;
            rankings[2][i] = outcomes[i].count / (outcomes[i + 1].count + 1e-9);
        }
        table_row(table);
        table_cell(table, "%s", program->name);
        for (size_t i = 0; i < COUNT_OF(rankings); i++) {
            double share = score_heat(program, rankings[i], 0.1);
            add_percentage(table, share, !isnan(share));
        }
        arena_free(&scratch);
    }
}

Table evaluate_predictors(Arena *arena, const Evaluation *evaluation) {
    static void (*const VIEWS[])(const Contest *, Table *) = {tabulate_summary, tabulate_programs, tabulate_confidence,
                                                              tabulate_corpus};
    Contest contest = {arena, evaluation->corpus, .set = evaluation->set};
    Table table = {.arena = arena};
    if (evaluation->view < VIEW_CORPUS)
        enter_all(&contest, evaluation->models, &evaluation->others, evaluation->guards);
    if (evaluation->view == VIEW_TIME)
        tabulate_time(&contest, evaluation->models, &table);
    else if (evaluation->view == VIEW_HEAT)
        tabulate_heat(&contest, evaluation->models, &table);
    else
        VIEWS[evaluation->view](&contest, &table);
    return table;
}
