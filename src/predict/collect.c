// Labels the functions of a program with their counts, and with what GCC guessed for the same branches.
#include "predict/samples.h"
#include "profile/keys.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct GccEstimate {
    double executed, taken, probability;
    bool is_claimed;
} GccEstimate;

typedef VECTOR(GccEstimate) GccEstimates;

// Programs that hash addresses do not repeat their counts exactly from one build to another.
static const double COUNT_TOLERANCE = 0.01;

// The lines that matter are ";; Function NAME (...)" and ";;heuristics;combined;EXECUTED;TAKEN;PERCENT;".
void collector_read_gcc_dump(Collector *collector, const char *path) {
    static const char FUNCTION[] = ";; Function ", ESTIMATE[] = ";;heuristics;combined;";
    Arena scratch = {0};
    Strings lines = split_string(&scratch, file_read(&scratch, path, NULL), "\n");
    GccEstimates *estimates = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (starts_with(line, FUNCTION)) {
            const char *name = line + strlen(FUNCTION);
            void **place = map_place(collector->arena, &collector->gcc_estimates, name, strcspn(name, " ."));
            estimates = *place ? *place : (*place = NEW(collector->arena, GccEstimates));
        } else if (starts_with(line, ESTIMATE)) {
            Strings fields = split_string(&scratch, line + strlen(ESTIMATE), ";");
            if (!estimates || fields.count != 3)
                fail("%s: '%s' is not what GCC's -fdump-ipa-profile-details writes", path, line);
            GccEstimate estimate = {strtod(fields.items[0], NULL), strtod(fields.items[1], NULL),
                                    fmin(1, fmax(0, strtod(fields.items[2], NULL) / 100)), false};
            PUSH(collector->arena, *estimates, estimate);
        }
    }
    arena_free(&scratch);
}

// GCC's dump has no places, so a branch is known by its function and its two counts. That also tells which edge is
// which.
static void match_gcc_estimate(const Collector *collector, const Function *function, EdgeOutcome *outcomes,
                               double tolerance) {
    const char *name = function->symbol->source_name;
    GccEstimates *estimates = name ? map_get(&collector->gcc_estimates, name) : NULL;
    double total = outcomes[0].count + outcomes[1].count;
    for (size_t i = 0; estimates && total > 0 && outcomes->gcc_estimate == NOT_KNOWN && i < estimates->count; i++) {
        GccEstimate *estimate = &estimates->items[i];
        int taken = fabs(outcomes[1].count - estimate->taken) < fabs(outcomes[0].count - estimate->taken);
        if (estimate->is_claimed || fabs(estimate->executed - total) > tolerance * total ||
            fabs(outcomes[taken].count - estimate->taken) > tolerance * total)
            continue;
        estimate->is_claimed = true;
        outcomes[taken].gcc_estimate = estimate->probability;
        outcomes[!taken].gcc_estimate = 1 - estimate->probability;
    }
}

static void match_gcc_estimates(const Collector *collector, const Function *function, EdgeOutcome *outcomes,
                                double tolerance) {
    FOR_EACH_BLOCK (block, function) {
        if (block->last->opcode == OP_BRANCH)
            match_gcc_estimate(collector, function, outcomes, tolerance);
        outcomes += is_decision(block->last) ? block->last->exit.edge_count : 0;
    }
}

// Remembers an edge at the parse stage, and finds it again after inlining, by its site and a value that takes it.
static void trace_origin(Collector *collector, Stage stage, uint64_t key, EdgeOutcome *outcome) {
    void **place = map_place(collector->arena, &collector->origins, &key, sizeof key);
    if (stage == STAGE_PARSE)
        *place = (void *)(uintptr_t)(outcome - collector->program.stages[stage].outcomes.items + 1);
    else if (!outcome->origin)
        outcome->origin = (uint32_t)(uintptr_t)*place;
}

static void trace_origins(Collector *collector, Stage stage, const Instruction *ending, EdgeOutcome *outcomes) {
    uint64_t site = site_key(ending);
    if (ending->opcode == OP_BRANCH) {
        for (uint32_t edge = 0; edge < 2; edge++)
            trace_origin(collector, stage, mix_keys(site, edge == ending->exit.is_inverted), &outcomes[edge]);
        return;
    }
    trace_origin(collector, stage, site, outcomes);
    for (uint32_t i = 0; i < ending->exit.case_count; i++)
        trace_origin(collector, stage, mix_keys(site, (uint64_t)ending->exit.cases[i].low),
                     &outcomes[ending->exit.cases[i].edge]);
}

static bool is_skipped(const Collector *collector, const Instruction *ending) {
    for (size_t i = 0; ending->location.file && i < collector->skipped_prefixes.count; i++)
        if (starts_with(ending->location.file, collector->skipped_prefixes.items[i]))
            return true;
    return false;
}

static double count_edges(const Collector *collector, const Instruction *ending, Stage stage, double *counts) {
    if (is_skipped(collector, ending))
        return 0;
    if (!collector->trusts_programmer)
        return profile_counts(collector->profile, ending,
                              stage == STAGE_PARSE || collector->pools_contexts ? MATCH_NEAREST : MATCH_EXACT, counts);
    for (uint32_t i = 0; ending->exit.evidence == EVIDENCE_PROGRAMMER && i < ending->exit.edge_count; i++)
        counts[i] = ending->exit.edges[i].probability;
    return ending->exit.evidence == EVIDENCE_PROGRAMMER;
}

static uint32_t drop_idle_rows(const Entry *entries, uint32_t count, const bool *has_run) {
    Entry *kept = (Entry *)entries;
    for (uint32_t i = 0; i < count; i++)
        if (has_run[entries[i].row])
            *kept++ = entries[i];
    return (uint32_t)(kept - entries);
}

// A choice that never ran is neither learned from nor scored, and most are such.
static void drop_idle_choices(Arena *scratch, Graph *graph, const double *counts) {
    bool *has_run = NEW_ARRAY(scratch, bool, graph->option_count);
    for (uint32_t first = 0, end = 0; first < graph->option_count; first = end) {
        double total = 0;
        end = choice_end(graph, first);
        for (uint32_t i = first; i < end; i++)
            total += counts[i];
        memset(has_run + first, total > 0, end - first);
    }
    graph->option_entry_count = drop_idle_rows(graph->option_entries, graph->option_entry_count, has_run);
    graph->word_count = drop_idle_rows(graph->words, graph->word_count, has_run);
}

static void add_function(Collector *collector, const Function *function, Stage stage, const ModuleFacts *facts,
                         Arena *scratch) {
    VECTOR(double) counts = {0};
    double total = 0;
    FOR_EACH_BLOCK (block, function) {
        if (!is_decision(block->last))
            continue;
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            PUSH(scratch, counts, 0);
        total += count_edges(collector, block->last, stage, counts.items + counts.count - block->last->exit.edge_count);
    }
    Samples *samples = &collector->program.stages[stage];
    if (total == 0 || !samples_add_with_facts(collector->arena, samples, function, facts))
        return;
    drop_idle_choices(scratch, &LAST(samples->graphs), counts.items);
    EdgeOutcome *outcomes = samples->outcomes.items + samples->outcomes.count - counts.count;
    for (size_t i = 0; i < counts.count; i++)
        outcomes[i].count = counts.items[i];
    if (stage == STAGE_PARSE) {
        match_gcc_estimates(collector, function, outcomes, 0);
        match_gcc_estimates(collector, function, outcomes, COUNT_TOLERANCE);
    }
    FOR_EACH_BLOCK (block, function) {
        if (is_decision(block->last)) {
            trace_origins(collector, stage, block->last, outcomes);
            outcomes += block->last->exit.edge_count;
        }
    }
}

void collector_add_module(Collector *collector, const Module *module, Stage stage) {
    Arena arena = {0};
    const ModuleFacts *facts = gather_facts(&arena, module);
    FOR_EACH_FUNCTION (function, module) {
        Arena scratch = {0};
        add_function(collector, function, stage, facts, &scratch);
        arena_free(&scratch);
    }
    arena_free(&arena);
}
