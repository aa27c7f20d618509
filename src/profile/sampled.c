// Turns a function's samples into counts. The samples say how much time it took, and the predicted probabilities what
// one call costs. Where the ways out of a branch have enough samples of their own, those correct the prediction.
#include "analysis/analysis.h"
#include "outline.h"

#define CYCLES_A_SAMPLE 4e6
#define UNSEEN_SAMPLES 0.2 // what is allowed for code in which no sample fell
#define PRIOR_SAMPLES 8.0  // the weight of the prediction
#define LEAST_SAMPLES 20.0

typedef struct Weighing {
    Arena arena;
    const Function *function;
    const double *frequencies;
    double *cycles, *samples; // by block id: in one call, by the prediction; and as they fell
} Weighing;

// A call's time is its callee's.
static double own_cycles(const Instruction *instruction) {
    return instruction->opcode == OP_CALL ? 2 : MINIMUM(OPCODES[instruction->opcode].cycles, 8);
}

// Code from an always_inline function stands at its call.
static int64_t line_of(const Instruction *instruction) {
    Location location = instruction->location;
    for (const Context *context = instruction->context; context; context = context->parent)
        location = context->location;
    return location.line;
}

static double count_of(const ValueCounts *counts, int64_t value) {
    for (size_t low = 0, high = counts->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (counts->items[middle].value == value)
            return counts->items[middle].count;
        if (counts->items[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

// Shares each line's samples among its blocks. Returns all of the function's, those of lines that have gone too.
static double place_samples(Weighing *work, const Outline *sampled) {
    ValueCounts line_cycles = {0}, calls = {0};
    FOR_EACH_BLOCK (block, work->function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            double cycles = work->frequencies[block->id] * own_cycles(instruction);
            work->cycles[block->id] += cycles;
            add_count(&work->arena, &line_cycles, line_of(instruction), cycles);
            if (ir_direct_callee(instruction) && ir_direct_callee(instruction)->function)
                add_count(&work->arena, &calls, line_of(instruction), 1);
        }
    }
    ValueCounts samples = {0};
    for (size_t i = 0; sampled && i < sampled->samples.count; i++)
        add_count(&work->arena, &samples, sampled->samples.items[i].value, sampled->samples.items[i].count);
    for (size_t i = 0; sampled && i < sampled->inlined_samples.count; i++)
        if (count_of(&calls, sampled->inlined_samples.items[i].value) == 0) // otherwise the callee has them
            add_count(&work->arena, &samples, sampled->inlined_samples.items[i].value,
                      sampled->inlined_samples.items[i].count);
    FOR_EACH_BLOCK (block, work->function)
        FOR_EACH_INSTRUCTION (instruction, block)
            work->samples[block->id] += count_of(&samples, line_of(instruction)) * work->frequencies[block->id] *
                                        own_cycles(instruction) /
                                        (count_of(&line_cycles, line_of(instruction)) + 1e-30);
    return total_of(&samples);
}

// Afterwards each block's figures hold those of all that it dominates.
static void sum_subtrees(Weighing *work) {
    Dominators tree = find_dominators(&work->arena, work->function);
    for (size_t id = work->function->blocks.count; id-- > 1;) {
        work->cycles[tree.parent[id]->id] += work->cycles[id];
        work->samples[tree.parent[id]->id] += work->samples[id];
    }
}

static bool is_own_way(const Weighing *work, const Edge *edge) {
    return edge->target->predecessors.count == 1 && work->cycles[edge->target->id] > 0;
}

// Scales the probability of each way that has code of its own by its samples over those that were expected of it.
static void list_decision(Arena *arena, Profile *fitted, const Weighing *work, const Instruction *ending, double runs) {
    double samples = 0, cycles = 0, total = 0;
    uint32_t own_ways = 0, count = ending->exit.edge_count;
    for (uint32_t i = 0; i < count; i++) {
        const Edge *edge = &ending->exit.edges[i];
        own_ways += is_own_way(work, edge);
        samples += is_own_way(work, edge) ? work->samples[edge->target->id] : 0;
        cycles += is_own_way(work, edge) ? work->cycles[edge->target->id] : 0;
    }
    if (own_ways == 1) // then it is compared with the code around it
        samples = work->samples[ending->block->id], cycles = work->cycles[ending->block->id];
    if (!own_ways || samples < LEAST_SAMPLES)
        return;
    double *weights = NEW_ARRAY(arena, double, count);
    for (uint32_t i = 0; i < count; i++) {
        const Edge *edge = &ending->exit.edges[i];
        double expected = samples * work->cycles[edge->target->id] / cycles, prior = PRIOR_SAMPLES / count;
        total += weights[i] =
            edge->probability *
            (is_own_way(work, edge) ? (work->samples[edge->target->id] + prior) / (expected + prior) : 1);
    }
    SiteCounts *counts = NEW(arena, SiteCounts);
    uint32_t last = ending->opcode == OP_BRANCH ? ending->exit.is_inverted : 0;
    counts->rest = runs * weights[last] / total;
    if (ending->opcode == OP_BRANCH)
        add_count(arena, &counts->values, 0, runs * weights[!last] / total);
    for (uint32_t i = 0; i < ending->exit.case_count; i++) {
        SwitchCase range = ending->exit.cases[i];
        add_count(arena, &counts->values, range.low, runs * weights[range.edge] / total);
        weights[range.edge] = 0;
    }
    uint64_t key = site_key(ending);
    list_counts(arena, fitted, (Words){&key, 1, 1}, true, counts);
}

double list_sampled_counts(Arena *arena, Profile *fitted, const Function *function, const Outline *sampled) {
    Weighing work = {.function = function};
    work.frequencies = block_frequencies(&work.arena, function);
    work.cycles = NEW_ARRAY(&work.arena, double, function->blocks.count);
    work.samples = NEW_ARRAY(&work.arena, double, function->blocks.count);
    double samples = place_samples(&work, sampled);
    sum_subtrees(&work);
    SiteCounts *entry = NEW(arena, SiteCounts);
    entry->rest = (samples + UNSEEN_SAMPLES) * CYCLES_A_SAMPLE / (work.cycles[0] + 1);
    uint64_t key = function_key(function, NULL);
    list_counts(arena, fitted, (Words){&key, 1, 1}, true, entry);
    FOR_EACH_BLOCK (block, function)
        if (is_decision(block->last) && block->last->site)
            list_decision(arena, fitted, &work, block->last, entry->rest * work.frequencies[block->id]);
    arena_free(&work.arena);
    return samples;
}
