// Turns a function into a graph whose vertices carry the features of its blocks.
#include "profile/keys.h"
#include "schema.h"

#include <math.h>

enum { CHEAP_CYCLES = 1, EXPENSIVE_CYCLES = 64 };

double compress_count(double count) { return count > 0 ? log1p(count) / 2 : 0; }

// The paper's features. Constants and addresses belong to no block, so they count where they are used.
static void describe_code(const Survey *survey, const Block *block, Rows *rows) {
    uint32_t counts[VERTEX_OPCODES_LAST + 1] = {0}, *histogram = counts + VERTEX_OPCODES, floats = 0,
                                          constants_stored = 0;
    FOR_EACH_INSTRUCTION (instruction, block) {
        if (instruction->opcode == OP_PROBE || instruction->opcode == OP_FACT)
            continue;
        OperationCost cost = operation_cost(operation_of(instruction));
        counts[VERTEX_CYCLES] += cost.cycles;
        counts[VERTEX_BYTES] += cost.bytes;
        counts[VERTEX_CHEAP] += cost.cycles <= CHEAP_CYCLES;
        counts[VERTEX_EXPENSIVE] += cost.cycles >= EXPENSIVE_CYCLES;
        histogram[operation_of(instruction)]++;
        for (uint32_t i = 0; i < instruction->operand_count; i++)
            histogram[operation_of(instruction->operands[i])] += !instruction->operands[i]->block;
        floats += ir_is_float(instruction->type);
        constants_stored += instruction->opcode == OP_STORE && instruction->operands[1]->opcode == OP_CONSTANT;
    }
    counts[VERTEX_SPLIT_DEPTH] = survey->split_depth[block->id];
    counts[VERTEX_LOOP_DEPTH] = loop_depth(&survey->loops, block);
    counts[VERTEX_DOMINATOR_DEPTH] = survey->dominators.depth[block->id];
    for (uint32_t i = 0; i < COUNT_OF(counts); i++)
        if (counts[i] || i < VERTEX_DENSE_COUNT)
            PUSH(rows->arena, rows->entries, ((Entry){rows->row, i, (float)compress_count(counts[i])}));
    put_feature(rows, VERTEX_FLOATS, compress_count(floats));
    put_feature(rows, VERTEX_STORES_CONSTANT, compress_count(constants_stored));
}

static void describe_place(const Survey *survey, const Block *block, Rows *rows) {
    const Instruction *ending = block->last;
    const Loop *loop = survey->loops.of_block[block->id];
    bool closes = false, exits = false;
    for (uint32_t i = 0; i < ending->exit.edge_count; i++) {
        closes |= is_back_edge(survey, block, ending->exit.edges[i].target);
        exits |= leaves_loop(survey, block, ending->exit.edges[i].target);
    }
    put_feature(rows, VERTEX_WAYS_IN, compress_count((double)block->predecessors.count - 1));
    put_feature(rows, VERTEX_HEADER, is_loop_header(survey, block));
    put_feature(rows, VERTEX_LATCH, closes);
    put_feature(rows, VERTEX_EXITING, exits);
    put_feature(rows, VERTEX_INNERMOST, loop && loop->is_innermost);
    const Context *context = numbered_context(ending->context);
    const Block *dominator = survey->dominators.parent[block->id];
    put_feature(rows, VERTEX_INLINED, context ? compress_count(context->depth) : 0);
    put_feature(rows, VERTEX_BOUNDARY, dominator && numbered_context(dominator->last->context) != context);
}

static void describe_ending(const Survey *survey, const Block *block, Rows *rows) {
    for (uint32_t kind = 0; kind < CALLEE_KIND_COUNT; kind++)
        put_feature(rows, VERTEX_CALLEE + kind, survey->own[block->id].callee_kinds >> kind & 1);
    if (block->last->opcode == OP_RETURN)
        put_feature(rows, VERTEX_RETURNED + return_kind(block, NULL), 1);
    if (block->last->opcode != OP_BRANCH)
        return;
    Test test = edge_test(block->last, 0);
    put_feature(rows, VERTEX_TEST_TYPE + type_kind(test.left->type), 1);
    put_feature(rows, VERTEX_TEST_EQUALITY, test.relation == OP_EQUAL || test.relation == OP_NOT_EQUAL);
    put_feature(rows, VERTEX_TEST_VALUE + value_kind(survey, test.left), 1);
    if (constant_kind(test.right) != CONSTANT_KIND_COUNT)
        put_feature(rows, VERTEX_TEST_CONSTANT + constant_kind(test.right), 1);
}

bool samples_add_function(Arena *arena, Samples *samples, const Function *function) {
    Arena scratch = {0};
    bool is_added = samples_add_with_facts(arena, samples, function, gather_facts(&scratch, function->module));
    arena_free(&scratch);
    return is_added;
}

bool samples_add_with_facts(Arena *arena, Samples *samples, const Function *function, const ModuleFacts *facts) {
    Graph graph = {.vertex_count = (uint32_t)function->blocks.count};
    FOR_EACH_BLOCK (block, function) {
        graph.arc_count += block->last->exit.edge_count;
        graph.option_count += is_decision(block->last) ? block->last->exit.edge_count : 0;
    }
    if (!graph.option_count)
        return false;
    Arena scratch = {0};
    Survey survey = survey_function(&scratch, function);
    survey.facts = facts;
    WordList words = {.arena = &scratch};
    Arc *arcs = NEW_ARRAY(arena, Arc, graph.arc_count), *next_arc = arcs;
    Option *options = NEW_ARRAY(arena, Option, graph.option_count);
    EdgeOutcome *outcomes = NEW_ARRAY(&scratch, EdgeOutcome, graph.option_count);
    Rows vertices = {.arena = &scratch}, edges = {.arena = &scratch};
    FOR_EACH_BLOCK (block, function) {
        vertices.row = block->id;
        describe_code(&survey, block, &vertices);
        describe_place(&survey, block, &vertices);
        describe_ending(&survey, block, &vertices);
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            *next_arc++ = (Arc){block->id, block->last->exit.edges[i].target->id};
        if (is_decision(block->last))
            describe_decision(&survey, block->last, &edges, &words, options + edges.row, outcomes + edges.row);
    }
    graph.arcs = arcs;
    graph.options = options;
    graph.vertex_entry_count = (uint32_t)vertices.entries.count;
    graph.vertex_entries = arena_copy(arena, vertices.entries.items, vertices.entries.count * sizeof(Entry));
    graph.option_entry_count = (uint32_t)edges.entries.count;
    graph.option_entries = arena_copy(arena, edges.entries.items, edges.entries.count * sizeof(Entry));
    graph.word_count = (uint32_t)words.entries.count;
    graph.words = arena_copy(arena, words.entries.items, words.entries.count * sizeof(Entry));
    PUSH(arena, samples->graphs, graph);
    for (uint32_t i = 0; i < graph.option_count; i++)
        PUSH(arena, samples->outcomes, outcomes[i]);
    arena_free(&scratch);
    return true;
}
