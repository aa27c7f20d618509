// Scores predictions against a program's counts.
#include "predict/samples.h"

#include <math.h>
#include <stdlib.h>

double *inherit_from_parse(Arena *arena, const ProgramSamples *program, const double *at_parse) {
    const Samples *samples = &program->stages[STAGE_CONTEXT];
    double *values = NEW_ARRAY(arena, double, samples->outcomes.count);
    for (size_t i = 0; i < samples->outcomes.count; i++)
        values[i] = samples->outcomes.items[i].origin ? at_parse[samples->outcomes.items[i].origin - 1] : NOT_KNOWN;
    return values;
}

void refine_in_context(Arena *arena, const ProgramSamples *program, const Model *model, Guards guards,
                       double *probabilities) {
    const Samples *samples = &program->stages[STAGE_CONTEXT];
    Samples informed = with_priors(arena, samples, probabilities);
    const double *refined = model_predict(arena, model, guards, &informed);
    for (size_t i = 0, first = 0; i < samples->graphs.count; i++) {
        size_t end = first + samples->graphs.items[i].option_count;
        uint32_t flags = 0;
        for (size_t option = first; option < end; option++)
            flags |= samples->outcomes.items[option].flags;
        for (; first < end; first++)
            probabilities[first] = flags & OUTCOME_IS_INLINED ? refined[first] : probabilities[first];
    }
}

static bool is_in_set(const ProgramSamples *program, const EdgeOutcome *outcomes, uint32_t count, BranchSet set) {
    for (uint32_t i = 0; i < count; i++)
        if (!outcomes[i].origin)
            return false;
    if (outcomes->flags & OUTCOME_OF_SWITCH)
        return set == BRANCHES_SWITCHES;
    if (set == BRANCHES_WITH_GCC)
        return program->stages[STAGE_PARSE].outcomes.items[outcomes->origin - 1].gcc_estimate != NOT_KNOWN;
    return set == BRANCHES_ALL || (set == BRANCHES_INLINED && (outcomes->flags & OUTCOME_IS_INLINED));
}

static void score_choice(Score *score, const EdgeOutcome *outcomes, const double *values, uint32_t count) {
    double executions = 0, total = 0, highest = 0, hits = 0, ties = 0;
    for (uint32_t i = 0; i < count; i++) {
        executions += outcomes[i].count;
        total += values[i];
        highest = fmax(highest, values[i]);
    }
    if (executions == 0 || total <= 0)
        return;
    for (uint32_t i = 0; i < count; i++) {
        score->error += fabs(executions * values[i] / total - outcomes[i].count) / 2;
        if (values[i] >= highest * (1 - 1e-9)) {
            hits += outcomes[i].count;
            ties++;
        }
    }
    hits /= ties; // as if a coin settled the tie
    score->branch_count++;
    score->weight += executions;
    score->misses += executions - hits;
    size_t bin = (size_t)fmin(fmax(highest / total, 0) * CALIBRATION_BINS + 1e-6, CALIBRATION_BINS - 1);
    score->bins[bin].weight += executions;
    score->bins[bin].confidence += executions * highest / total;
    score->bins[bin].hits += hits;
}

static void add_scaled(Score *total, const Score *part, double scale) {
    total->branch_count += part->branch_count;
    total->weight += part->weight * scale;
    total->misses += part->misses * scale;
    total->error += part->error * scale;
    for (size_t i = 0; i < CALIBRATION_BINS; i++) {
        total->bins[i].weight += part->bins[i].weight * scale;
        total->bins[i].confidence += part->bins[i].confidence * scale;
        total->bins[i].hits += part->bins[i].hits * scale;
    }
}

void score_add(Score *total, const Score *part) { add_scaled(total, part, 1); }

Score score_program(const ProgramSamples *program, const double *values, BranchSet set) {
    const Samples *samples = &program->stages[STAGE_CONTEXT];
    const EdgeOutcome *outcomes = samples->outcomes.items;
    Score counted = {0}, shares = {0};
    for (size_t i = 0; i < samples->graphs.count; i++) {
        const Graph *graph = &samples->graphs.items[i];
        for (uint32_t first = 0, end = 0; first < graph->option_count; first = end) {
            end = choice_end(graph, first);
            if (is_in_set(program, outcomes + first, end - first, set))
                score_choice(&counted, outcomes + first, values + first, end - first);
        }
        outcomes += graph->option_count;
        values += graph->option_count;
    }
    if (counted.weight > 0)
        add_scaled(&shares, &counted, 1 / counted.weight);
    return shares;
}

typedef struct RankedRegion {
    double heat, ran, size;
} RankedRegion;

static int hottest_first(const void *left, const void *right) {
    const RankedRegion *a = left, *b = right;
    return (a->heat < b->heat) - (a->heat > b->heat);
}

double score_heat(const ProgramSamples *program, const double *heats, double share) {
    Arena arena = {0};
    const EdgeOutcome *outcomes = program->regions.outcomes.items;
    VECTOR(RankedRegion) regions = {0};
    double ran = 0, room = 0, found = 0;
    for (size_t i = 0; i + 1 < program->regions.outcomes.count; i += 2) {
        if ((outcomes[i].flags & OUTCOME_IS_INLINED) && outcomes[i + 1].count > 0) {
            PUSH(&arena, regions, ((RankedRegion){heats[i], outcomes[i].count, outcomes[i + 1].count}));
            ran += outcomes[i].count;
            room += share * outcomes[i + 1].count;
        }
    }
    if (regions.count)
        qsort(regions.items, regions.count, sizeof *regions.items, hottest_first);
    for (size_t i = 0; i < regions.count && room > 0; room -= regions.items[i++].size)
        found += regions.items[i].ran * fmin(1, room / regions.items[i].size);
    arena_free(&arena);
    return ran > 0 ? found / ran : NAN;
}

double calibration_error(const Score *score) {
    double error = 0;
    for (size_t i = 0; i < CALIBRATION_BINS; i++)
        error += fabs(score->bins[i].confidence - score->bins[i].hits);
    return error / score->weight;
}
