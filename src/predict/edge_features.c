// The features of one edge of a branch or switch. A test is described as it holds on that edge, and what lies ahead is
// described for the edge (side 0) and for its rival (side 1), so a branch's two edges are mirror images.
#include "profile/keys.h"
#include "schema.h"

#include <math.h>

enum { REACH = 24 }; // how many instructions of a block are searched

typedef struct Describer {
    const Survey *survey;
    const Instruction *ending;
    const Block *source;
    const Loop *loop;
    Test test; // for a switch, that its value is equal to something
    Rows *rows;
    WordList *words;
} Describer;

static void put(const Describer *describer, uint32_t feature, double value) {
    put_feature(describer->rows, feature, value);
}

static bool leads_to(const Block *block, const Block *target) {
    const Instruction *ending = block->last;
    return ending->opcode == OP_BRANCH &&
           (ending->exit.edges[0].target == target || ending->exit.edges[1].target == target);
}

static bool tests_value(const Block *block, const Instruction *value) {
    return block->last->opcode == OP_BRANCH && look_alike(edge_test(block->last, 0).left, value);
}

static void describe_course(const Describer *describer, uint32_t side, const Block *target, const Block *rival) {
    const Survey *survey = describer->survey;
    const Block *source = describer->source;
    Path path = follow_edge(survey, source, target);
    bool leaves = leaves_loop(survey, source, target);
    bool reaches_header = path.join && is_loop_header(survey, path.join);
    put(describer, OPTION_BACK + side, is_back_edge(survey, source, target));
    put(describer, OPTION_LEAVES + side, leaves);
    put(describer, OPTION_LEAVES_HEADER + side, leaves && describer->loop->header == source);
    put(describer, OPTION_LEAVES_ALONE + side, leaves && survey->exit_count[describer->loop->id] == 1);
    put(describer, OPTION_LEAVES_SEVERAL + side,
        leaves && loop_depth(&survey->loops, target) + 1 < describer->loop->depth);
    put(describer, OPTION_ENTERS + side, reaches_header && !is_back_edge(survey, source, path.join));
    put(describer, OPTION_CONTINUES + side, describer->loop && path.end == describer->loop->header);
    put(describer, OPTION_POST_DOMINATES + side, survey->post_dominator[source->id] == target);
    put(describer, OPTION_JOINS + side, target->predecessors.count > 1);
    put(describer, OPTION_REJOINS + side, path.join == rival);
    put(describer, OPTION_SHARED_BEFORE + side,
        source->predecessors.count == 1 && leads_to(source->predecessors.items[0], target));
    put(describer, OPTION_SHARED_AFTER + side, leads_to(rival, target));
    put(describer, OPTION_NEVER_RETURNS + side, path.end->last->opcode == OP_UNREACHABLE);
    put(describer, OPTION_RETESTED + side, tests_value(target, describer->test.left));
    if (path.end->last->opcode == OP_RETURN)
        put(describer, OPTION_RETURNED + side * RETURN_KIND_COUNT + return_kind(path.end, path.before_end), 1);
    for (uint32_t kind = 0; kind < CALLEE_KIND_COUNT; kind++)
        put(describer, OPTION_CALLEE + side * CALLEE_KIND_COUNT + kind, path.callee_kinds >> kind & 1);
}

static void describe_region(const Describer *describer, uint32_t side, const Block *target) {
    Contents region = edge_region(describer->survey, describer->source, target);
    put(describer, OPTION_REGION_BLOCKS + side, compress_count(region.blocks));
    put(describer, OPTION_REGION_BYTES + side, compress_count(region.bytes) / 2);
    put(describer, OPTION_REGION_CALLS + side, compress_count(region.calls));
    put(describer, OPTION_REGION_STORES + side, compress_count(region.stores));
    put(describer, OPTION_REGION_LOOPS + side, compress_count(region.loops));
    put(describer, OPTION_REGION_RETURNS + side, region.returns > 0);
    put(describer, OPTION_REGION_SHARE + side,
        region.bytes / (describer->survey->dominated[describer->source->id].bytes + 1.0));
    if (describer->loop && !leaves_loop(describer->survey, describer->source, target))
        put(describer, OPTION_LOOP_SHARE + side,
            fmin(1, region.bytes / (describer->survey->in_loop[describer->loop->id].bytes + 1.0)));
    describe_first_call(describer->survey, target, side, describer->rows);
}

typedef struct Effects {
    bool sets_constant, clamps, changes, uses;
} Effects;

// `place` is what the variable held, or where it is stored.
static void note_assignment(Test test, const Instruction *place, const Instruction *value, Effects *effects) {
    const Instruction *sides[] = {test.left, test.right};
    for (int i = 0; i < 2 && sides[i]; i++) {
        const Instruction *tested = without_conversions(sides[i]);
        if (tested->block &&
            (look_alike(tested, place) || (tested->opcode == OP_LOAD && look_alike(tested->operands[0], place))) &&
            !look_alike(tested, value)) {
            effects->changes = true;
            effects->clamps |= look_alike(sides[!i], value);
        }
    }
    effects->sets_constant |= value->opcode == OP_CONSTANT;
}

// Finds the likes of `if (x > best) best = x` and `if (bits < 8) bits += 8`.
static void describe_effects(const Describer *describer, uint32_t side, const Block *target, const Block *rival) {
    Path path = follow_edge(describer->survey, describer->source, target);
    Path rival_path = follow_edge(describer->survey, describer->source, rival);
    Effects effects = {0};
    const Instruction *step = target->predecessors.count == 1 ? target->first : NULL;
    for (int i = 0; step && i < REACH; i++, step = step->next) {
        if (step->opcode == OP_STORE)
            note_assignment(describer->test, step->operands[0], step->operands[1], &effects);
        for (uint32_t operand = 0; operand < MINIMUM(step->operand_count, REACH); operand++)
            effects.uses |= look_alike(step->operands[operand], describer->test.left);
    }
    step = path.join ? path.join->first : NULL;
    for (int i = 0; step && step->opcode == OP_PHI && i < REACH; i++, step = step->next) {
        const Instruction *value = incoming_value(step, path.before_join);
        const Instruction *otherwise =
            rival_path.join == path.join ? incoming_value(step, rival_path.before_join) : NULL;
        if (value && value != otherwise)
            note_assignment(describer->test, otherwise, value, &effects);
    }
    put(describer, OPTION_SETS_CONSTANT + side, effects.sets_constant);
    put(describer, OPTION_CLAMPS + side, effects.clamps);
    put(describer, OPTION_CHANGES + side, effects.changes);
    put(describer, OPTION_USES + side, effects.uses);
}

static Relation relation_of(Opcode comparison) {
#define X(name, spelling) comparison == OP_##name ? RELATION_##name:
    return RELATIONS(X) RELATION_EQUAL;
#undef X
}

// How many values a masked or reduced number can have, as a natural logarithm; 0 if that is not known.
static double log_of_range(const Instruction *value) {
    if ((value->opcode != OP_AND && value->opcode != OP_REMAINDER) || value->operands[1]->opcode != OP_CONSTANT)
        return 0;
    uint64_t number = (uint64_t)value->operands[1]->number.integer;
    return value->opcode == OP_AND ? __builtin_popcountll(number) * log(2) : log((double)MAXIMUM(number, 1));
}

static void describe_test(const Describer *describer) {
    const Survey *survey = describer->survey;
    Test test = describer->test;
    const Instruction *left = without_conversions(test.left);
    uint32_t relation = relation_of(test.relation), constant = constant_kind(test.right);
    put(describer, OPTION_TYPE + relation * TYPE_KIND_COUNT + type_kind(test.left->type), 1);
    put(describer, OPTION_LEFT + relation * VALUE_KIND_COUNT + value_kind(survey, left), 1);
    if (constant == CONSTANT_KIND_COUNT)
        put(describer, OPTION_RIGHT + relation * VALUE_KIND_COUNT + value_kind(survey, test.right), 1);
    else
        put(describer, OPTION_CONSTANT + relation * CONSTANT_KIND_COUNT + constant, 1);
    if (test.right && test.right->opcode == OP_CONSTANT && ir_is_integer(test.right->type))
        put(describer, OPTION_MAGNITUDE + relation,
            compress_count(fmin(fabs((double)test.right->number.integer), 1e5)) / 2);
    if (left->opcode == OP_CALL)
        put(describer, OPTION_TESTED_CALLEE + relation * CALLEE_KIND_COUNT + callee_kind(left), 1);
    else if (left->opcode != OP_PHI && left->operand_count && left->operands[0]->block)
        put(describer, OPTION_INNER + value_kind(survey, left->operands[0]), 1);
    if (relation == RELATION_EQUAL || relation == RELATION_NOT_EQUAL)
        put(describer, OPTION_CHANCE, fmin(log_of_range(left), 4) * (relation == RELATION_EQUAL ? -0.5 : 0.5));
    put(describer, OPTION_INVARIANT + relation, is_loop_invariant(survey, describer->loop, test.left));
    put(describer, OPTION_INVARIANT + RELATION_COUNT + relation,
        constant == CONSTANT_KIND_COUNT && is_loop_invariant(survey, describer->loop, test.right));
    const Block *dominator = survey->dominators.parent[describer->source->id];
    put(describer, OPTION_TESTED_BEFORE + relation, dominator && tests_value(dominator, left));
    uint32_t earlier = 0;
    for (; dominator && earlier < REACH / 4 && tests_value(dominator, left); earlier++)
        dominator = survey->dominators.parent[dominator->id];
    put(describer, OPTION_CHAIN + relation, compress_count(earlier));

    const Context *context = numbered_context(describer->ending->context);
    if (context && describer->loop && numbered_context(describer->loop->header->last->context) != context)
        put(describer,
            OPTION_CALLER_LOOP + (is_loop_invariant(survey, describer->loop, left) ? RELATION_COUNT : 0U) + relation,
            1);
    put(describer, OPTION_ARGUMENT + relation, context && left->block && numbered_context(left->context) != context);
}

static void describe_loop(const Describer *describer, const Block *target) {
    const Survey *survey = describer->survey;
    const Loop *loop = describer->loop;
    put(describer, OPTION_LOOP_EXITS, compress_count(survey->exit_count[loop->id]));
    put(describer, OPTION_LOOP_BLOCKS, compress_count((double)loop->blocks.count) / 2);
    put(describer, OPTION_LOOP_CALLS, compress_count(survey->in_loop[loop->id].calls));
    put(describer, OPTION_LOOP_STORES, compress_count(survey->in_loop[loop->id].stores));
    put(describer, OPTION_EVERY_TRIP,
        dominates(&survey->dominators, describer->source, LAST(loop->header->predecessors)));
    const Instruction *tested = without_conversions(describer->test.left);
    if (describer->ending->opcode != OP_BRANCH)
        return;

    // What a test of the loop's variable gives on the first trip.
    const Instruction *limit = describer->test.right;
    Number holds;
    if (tested->opcode == OP_PHI && tested->block == loop->header && tested->operands[0]->opcode == OP_CONSTANT &&
        limit && limit->opcode == OP_CONSTANT && limit->type == tested->type &&
        ir_fold(describer->test.relation, limit->type, tested->operands[0]->number, limit->number, &holds))
        put(describer, OPTION_START + !holds.integer, 1);
    uint64_t stays = 0;
    if (survey->exit_count[loop->id] < REACH &&
        loop_exit_count(&survey->loops, &survey->dominators, loop, describer->source, &stays)) {
        bool leaves = leaves_loop(survey, describer->source, target);
        put(describer, OPTION_KNOWN_TRIPS + leaves, 1);
        put(describer, OPTION_TRIPS, log(fmin((double)stays, 1e4) + 0.01) / (leaves ? -2 : 2));
    }
}

static EdgeOutcome describe_edge(const Describer *describer, uint32_t edge, uint32_t rival_edge) {
    const Survey *survey = describer->survey;
    const Instruction *ending = describer->ending;
    const Block *source = describer->source;
    const Block *ends[] = {ending->exit.edges[edge].target, ending->exit.edges[rival_edge].target};
    for (uint32_t side = 0; side < SIDE_COUNT; side++) {
        describe_course(describer, side, ends[side], ends[!side]);
        describe_region(describer, side, ends[side]);
        describe_effects(describer, side, ends[side], ends[!side]);
    }
    describe_test(describer);
    describe_facts(survey, ending, edge, describer->test, describer->rows);
    if (describer->loop)
        describe_loop(describer, ends[0]);

    EdgeOutcome outcome = {.programmer = NOT_KNOWN, .gcc_estimate = NOT_KNOWN};
    if (ending->exit.evidence == EVIDENCE_PROGRAMMER)
        outcome.programmer = ending->exit.edges[edge].probability;
    outcome.flags = numbered_context(ending->context) ? OUTCOME_IS_INLINED : 0;
    if (ending->opcode == OP_SWITCH) {
        outcome.flags |= OUTCOME_OF_SWITCH;
        return outcome;
    }
    Path path = follow_edge(survey, source, ends[0]), rival_path = follow_edge(survey, source, ends[1]);
    if (!leaves_loop(survey, source, ends[0]) && leaves_loop(survey, source, ends[1]))
        outcome.flags |= OUTCOME_STAYS_IN_LOOP;
    if (ends_function(&path) && !ends_function(&rival_path))
        outcome.flags |= OUTCOME_IS_DEAD_END;
    outcome.rival_size = edge_region(survey, source, ends[1]).bytes;
    return outcome;
}

static void describe_branch(Describer *describer, EdgeOutcome *outcomes) {
    Verdict verdict = apply_heuristics(describer->survey, describer->ending);
    for (uint32_t edge = 0; edge < 2; edge++, describer->rows->row++) {
        double sign = edge ? -1 : 1;
        describer->test = edge_test(describer->ending, edge);
        outcomes[edge] = describe_edge(describer, edge, !edge);
        add_edge_words(describer->words, describer->ending, edge, NULL);
        outcomes[edge].heuristic = edge ? 1 - verdict.probability : verdict.probability;
        put(describer, OPTION_SOURCE_TRUE, edge == describer->ending->exit.is_inverted);
        put(describer, OPTION_VERDICT, sign * log(verdict.probability / (1 - verdict.probability)) / 2);
        for (uint32_t i = 0; i < HEURISTIC_COUNT; i++)
            put(describer, OPTION_VOTE + i, sign * verdict.votes[i]);
    }
}

// Wu and Larus take a switch's labels as equally likely. The rival of each case is the default.
static void describe_switch(Describer *describer, EdgeOutcome *outcomes) {
    const Instruction *ending = describer->ending;
    Arena scratch = {0};
    const SwitchCase **first = NEW_ARRAY(&scratch, const SwitchCase *, ending->exit.edge_count);
    uint32_t *labels = NEW_ARRAY(&scratch, uint32_t, ending->exit.edge_count);
    labels[0] = 1;
    for (uint32_t i = ending->exit.case_count; i-- > 0;) {
        first[ending->exit.cases[i].edge] = &ending->exit.cases[i];
        labels[ending->exit.cases[i].edge]++;
    }
    describer->test = (Test){OP_EQUAL, ending->operands[0], NULL};
    for (uint32_t edge = 0; edge < ending->exit.edge_count; edge++, describer->rows->row++) {
        outcomes[edge] = describe_edge(describer, edge, !edge);
        outcomes[edge].heuristic = labels[edge] / (ending->exit.case_count + 1.0);
        put(describer, edge && first[edge] ? OPTION_CASE + integer_kind(first[edge]->low) : OPTION_DEFAULT, 1);
        put(describer, OPTION_FIRST_CASE, edge == 1);
        put(describer, OPTION_CASE_RANK, (double)edge / ending->exit.edge_count);
        add_edge_words(describer->words, ending, edge, edge ? first[edge] : NULL);
        put(describer, OPTION_CASE_VALUES, compress_count(labels[edge] - 1.0));
        put(describer, OPTION_CASE_TARGETS, compress_count(ending->exit.edge_count));
    }
    arena_free(&scratch);
}

void describe_decision(const Survey *survey, const Instruction *ending, Rows *rows, WordList *words, Option *options,
                       EdgeOutcome *outcomes) {
    const Block *source = ending->block;
    Describer describer = {survey, ending, source, survey->loops.of_block[source->id], .rows = rows, .words = words};
    for (uint32_t edge = 0; edge < ending->exit.edge_count; edge++)
        options[edge] = (Option){source->id, ending->exit.edges[edge].target->id, ending->exit.edges[!edge].target->id};
    if (ending->opcode == OP_BRANCH)
        describe_branch(&describer, outcomes);
    else
        describe_switch(&describer, outcomes);
}
