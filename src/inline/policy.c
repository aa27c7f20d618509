// Decides call sites, callees first. In each caller the likeliest calls are asked about first, while there is room.
#include "features.h"
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct Candidate {
    Instruction *call;
    double frequency;
    bool is_chosen;
} Candidate;

typedef struct Inliner {
    const InlineOptions *options;
    InlineAnalyses survey;
    Forest forests[2]; // for speed and for size, each read when it is first asked
    bool has_forest[2];
    Map named_sites;       // to &named_sites if forced, and to the inliner if forbidden
    const bool *runs_long; // by symbol id, under the forest
    Random random;
    double growth;
    uint64_t own_frame, frame; // that the current caller had, and has gained
} Inliner;

typedef struct Decision {
    bool inlines;
    const char *reason, *detail;
} Decision;

// Code that is optimized for size is inlined into for size too.
static const Forest *forest_for(Inliner *inliner, const Function *caller) {
    bool for_size = inliner->options->for_size || (caller->symbol->flags & SYMBOL_COLD);
    Arena *arena = &inliner->survey.arena;
    if (!inliner->has_forest[for_size])
        inliner->forests[for_size] = forest_read(
            arena, arena_format(arena, "%s/inline-%s.json", inliner->options->models, for_size ? "size" : "speed"),
            site_schema());
    inliner->has_forest[for_size] = true;
    return &inliner->forests[for_size];
}

// Heat is hard to predict, so a site that adds little code gets the benefit of the doubt.
static double needed_vote(Inliner *inliner, const Forest *forest, const Instruction *call, const float *features) {
    if (forest == &inliner->forests[true])
        return real_parameter(PARAM_INLINE_VOTE_SIZE);
    if (call->block->function->has_entry_count)
        return real_parameter(PARAM_INLINE_VOTE_MEASURED);
    double growth = features[SHARED_GROWTH_FEATURE], vote = real_parameter(PARAM_INLINE_VOTE);
    bool is_bold = inliner->options->level >= 3;
    if (growth <= whole_parameter(PARAM_INLINE_SMALL_GROWTH))
        vote = real_parameter(is_bold ? PARAM_INLINE_VOTE_SMALL_O3 : PARAM_INLINE_VOTE_SMALL);
    else if (is_bold && growth <= whole_parameter(PARAM_INLINE_MODERATE_GROWTH))
        vote = real_parameter(PARAM_INLINE_VOTE_MODERATE_O3);
    // Whoever wrote `inline` may well have measured.
    bool is_declared =
        (ir_direct_callee(call)->flags & SYMBOL_INLINE_HINT) && growth <= whole_parameter(PARAM_INLINE_DECLARED_SIZE);
    return is_declared ? MINIMUM(vote, real_parameter(PARAM_INLINE_VOTE_DECLARED)) : vote;
}

// Another input may take the ways that a profiled run did not, above all in a function that is hot anyway.
static bool may_be_hot(const Inliner *inliner, const CallerView *caller, const Instruction *call) {
    const Symbol *symbol = caller->function->symbol;
    if (caller->function->has_entry_count)
        return inliner->survey.heats[symbol->id] >= real_parameter(PARAM_INLINE_OBEYED_HEAT) ||
               (symbol->flags & SYMBOL_INLINE_HINT);
    return caller->frequencies[call->block->id] >= real_parameter(PARAM_INLINE_OBEYED_FREQUENCY);
}

static Decision ask_forest(Inliner *inliner, const CallerView *caller, const Instruction *call) {
    Arena *arena = &inliner->survey.arena;
    const Forest *forest = forest_for(inliner, caller->function);
    float features[SITE_FEATURE_COUNT];
    describe_site(&inliner->survey, caller, call, features);
    const Symbol *callee = ir_direct_callee(call);
    if (inliner->runs_long[callee->id])
        return (Decision){false, "runs long for each call", ""};
    // The forest has learned how far to trust a predicted heat. A measured one needs no such doubt.
    if (caller->function->has_entry_count && forest != &inliner->forests[true] &&
        exp2((double)features[WORTH_FEATURE]) >= real_parameter(PARAM_INLINE_WORTH_MEASURED))
        return (Decision){true, "measured saving", ""};
    // A count of calls does not show what a loop in the callee would gain from its caller's constants.
    // Samples do not say how often a call runs.
    if (caller->function->module->profile && !is_sampled(caller->function) && caller->function->has_entry_count &&
        caller->function->entry_count > 0 && features[SHARED_GROWTH_FEATURE] <= 0 &&
        caller->frequencies[call->block->id] >= real_parameter(PARAM_INLINE_OBEYED_FREQUENCY) &&
        summary_of(&inliner->survey, callee->function)->size <= whole_parameter(PARAM_INLINE_MODERATE_GROWTH))
        return (Decision){true, "runs, and adds no code", ""};
    if (forest != &inliner->forests[true] && !(callee->flags & SYMBOL_COLD) && may_be_hot(inliner, caller, call)) {
        uint32_t size = summary_of(&inliner->survey, callee->function)->size;
        if ((callee->flags & SYMBOL_INLINE_HINT) && size <= whole_parameter(PARAM_INLINE_OBEYED_SIZE))
            return (Decision){true, "declared inline", ""};
        if (size <= call->signature->count + whole_parameter(PARAM_INLINE_CALL_SIZE))
            return (Decision){true, "no larger than its call", ""};
    }
    double vote = forest_vote(forest, features);
    Decision decision = {vote >= needed_vote(inliner, forest, call, features), "forest's vote", ""};
    if (caller->function->module->remarks) {
        Reason reasons[3];
        decision.detail = arena_format(arena, " (%.0f%% for", 100 * vote);
        for (uint32_t i = 0, count = forest_explain(forest, features, reasons, COUNT_OF(reasons)); i < count; i++)
            decision.detail =
                arena_format(arena, "%s; %s", decision.detail,
                             site_feature_phrase(arena, reasons[i].feature, features[reasons[i].feature]));
        decision.detail = arena_format(arena, "%s)", decision.detail);
    }
    return decision;
}

static const void *find_named_site(Inliner *inliner, const Instruction *call) {
    if (!inliner->named_sites.count)
        return NULL;
    Arena *arena = &inliner->survey.arena;
    Location at = call->location;
    const void *found =
        at.file ? map_get(&inliner->named_sites, arena_format(arena, "%s:%u:%u", at.file, at.line, at.column)) : NULL;
    if (!found && at.file)
        found = map_get(&inliner->named_sites,
                        arena_format(arena, "%s:%u:%u", path_base_name(at.file), at.line, at.column));
    return found || call->context
               ? found
               : map_get(&inliner->named_sites,
                         arena_format(arena, "%s#%u", call->block->function->symbol->name, call->site));
}

static bool is_inside_callee(const Instruction *call) {
    for (const Context *context = call->context; context; context = context->parent)
        if (!strcmp(context->callee, ir_direct_callee(call)->source_name))
            return true;
    return false;
}

static const char *find_limit(const Inliner *inliner, const CallerView *caller, const Symbol *callee,
                              const Summary *summary) {
    const InlineAnalyses *survey = &inliner->survey;
    bool is_tiny =
        summary->size <= callee->function->signature.count + 2 ||
        ((callee->flags & SYMBOL_INLINE_HINT) && summary->size <= whole_parameter(PARAM_INLINE_OBEYED_SIZE) &&
         caller->size <= whole_parameter(PARAM_HUGE_FUNCTION) / 2);
    if (!is_tiny && caller->size + summary->size > whole_parameter(PARAM_INLINE_CALLER_SIZE))
        return "caller too large";
    if (summary->depth >= whole_parameter(PARAM_INLINE_DEPTH))
        return "calls nested too deeply";
    if (!is_tiny && inliner->growth + summary->size > real_parameter(PARAM_INLINE_MODULE_GROWTH) * survey->total_size +
                                                          whole_parameter(PARAM_INLINE_CALLER_SIZE))
        return "module grown too much";
    uint64_t most = survey->graph.is_recursive[caller->function->symbol->id]
                        ? whole_parameter(PARAM_INLINE_RECURSIVE_FRAME)
                        : whole_parameter(PARAM_INLINE_FRAME);
    bool is_too_large =
        inliner->frame + summary->stack_bytes > most || outgrows_frame(inliner->own_frame, summary->stack_bytes);
    return summary->stack_bytes && is_too_large ? "stack frame too large" : NULL;
}

// GCC can tell variables apart by itself.
static bool hides_overlap(const Instruction *call) {
    for (uint32_t i = 1; i <= call->signature->count; i++) {
        const Instruction *base = call->operands[i];
        for (int step = 0; step < 4 && base->opcode == OP_ELEMENT; step++)
            base = base->operands[0];
        if (base->type == IR_PTR && base->opcode != OP_ADDRESS && base->opcode != OP_SLOT)
            return true;
    }
    return false;
}

// Programs count on such a stub to remove its arguments and the code that it guards, which may name what is defined
// nowhere.
static bool gives_constant(const Function *callee) {
    const Instruction *first = callee->blocks.items[0]->first;
    while (first->opcode == OP_PARAMETER)
        first = first->next;
    return first->opcode == OP_RETURN && (!first->operand_count || first->operands[0]->opcode == OP_CONSTANT) &&
           (callee->symbol->flags & SYMBOL_INLINE_HINT);
}

static Decision decide(Inliner *inliner, const CallerView *caller, const Instruction *call) {
    const InlineOptions *options = inliner->options;
    const Symbol *callee = ir_direct_callee(call);
    const char *obstacle = inline_call_obstacle(call);
    const Summary *summary = obstacle ? NULL : summary_of(&inliner->survey, callee->function);
    if (obstacle || (obstacle = summary->obstacle) || (obstacle = is_inside_callee(call) ? "recursive call" : NULL))
        return (Decision){false, obstacle, ""};
    const void *named = find_named_site(inliner, call);
    if (named)
        return (Decision){named == &inliner->named_sites, "named on the command line", ""};
    if (options->policy == INLINE_NONE)
        return (Decision){false, "inlining is off", ""};
    if (gives_constant(callee->function))
        return (Decision){true, "only returns", ""};
    if ((obstacle = find_limit(inliner, caller, callee, summary)))
        return (Decision){false, obstacle, ""};
    // A copy out of line would lie outside that section, and Linux forbids it to name what lies inside.
    if (options->policy == INLINE_FOREST && caller->function->symbol->section && !callee->section &&
        (callee->flags & SYMBOL_INLINE_HINT) && summary->size <= whole_parameter(PARAM_INLINE_DECLARED_SIZE))
        return (Decision){true, "caller has its own section", ""};
    if (options->policy == INLINE_FOREST && summary->needs_restrict && !options->for_size && hides_overlap(call))
        return (Decision){false, "restrict would be lost", ""};
    if (options->policy == INLINE_FOREST)
        return ask_forest(inliner, caller, call);
    if (options->policy == INLINE_RANDOM)
        return (Decision){random_below(&inliner->random, 2), "random choice", ""};
    if (options->policy == INLINE_SIZE)
        return (Decision){summary->size <= options->size_limit,
                          summary->size <= options->size_limit ? "small callee" : "callee too large", ""};
    bool is_declared = (callee->flags & SYMBOL_INLINE_HINT) &&
                       summary->size <= whole_parameter(PARAM_INLINE_DECLARED_SIZE) && !options->for_size;
    return (Decision){is_declared, is_declared ? "declared inline" : "left to GCC", ""};
}

static void account_for(Inliner *inliner, CallerView *caller, const Symbol *callee) {
    InlineAnalyses *survey = &inliner->survey;
    const Summary *summary = summary_of(survey, callee->function);
    caller->size += summary->size;
    inliner->frame += summary->stack_bytes;
    survey->call_counts[callee->id] -= survey->call_counts[callee->id] > 0;
    if (!survey->call_counts[callee->id] && is_removable(survey, callee))
        return; // the body only moves
    inliner->growth += summary->size;
    FOR_EACH_BLOCK (block, callee->function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (ir_direct_callee(instruction))
                survey->call_counts[ir_direct_callee(instruction)->id]++;
}

static int likeliest_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->frequency != b->frequency ? (a->frequency < b->frequency) - (a->frequency > b->frequency)
                                        : (a->call->id > b->call->id) - (a->call->id < b->call->id);
}

// Splitting a block costs as much as its tail, so the last call goes first.
static int last_first(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return (a->call->id < b->call->id) - (a->call->id > b->call->id);
}

static bool run_round(Inliner *inliner, Function *function, Map *decided, Arena *scratch) {
    VECTOR(Candidate) candidates = {0};
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (ir_direct_callee(call) && ir_direct_callee(call)->function && !map_find(decided, &call, sizeof call))
                PUSH(scratch, candidates, ((Candidate){.call = call}));
    if (!candidates.count)
        return false;
    CallerView caller = view_caller(scratch, function);
    for (size_t i = 0; i < candidates.count; i++)
        candidates.items[i].frequency = caller.frequencies[candidates.items[i].call->block->id];
    qsort(candidates.items, candidates.count, sizeof *candidates.items, likeliest_first);
    bool changes = false;
    for (size_t i = 0; i < candidates.count; i++) {
        Instruction *call = *map_place(scratch, decided, &candidates.items[i].call, sizeof call) =
            candidates.items[i].call;
        const Symbol *callee = ir_direct_callee(call);
        Decision decision = decide(inliner, &caller, call);
        remark(call, decision.inlines ? REMARK_PASSED : REMARK_MISSED, "inline", decision.reason,
               "'%s' %s into '%s': %s%s", callee->source_name, decision.inlines ? "inlined" : "not inlined",
               function->symbol->source_name, decision.reason, decision.detail);
        if ((candidates.items[i].is_chosen = decision.inlines))
            account_for(inliner, &caller, callee);
        changes |= decision.inlines;
    }
    qsort(candidates.items, candidates.count, sizeof *candidates.items, last_first);
    for (size_t i = 0; i < candidates.count; i++) {
        Instruction *call = candidates.items[i].call;
        Function *callee = ir_direct_callee(call)->function;
        if (!candidates.items[i].is_chosen)
            continue;
        callee->entry_count = MAXIMUM(callee->entry_count - function->entry_count * candidates.items[i].frequency, 0);
        inline_call(call);
    }
    if (changes) {
        inliner->options->level ? clean_function(function) : ir_tidy(function);
        if (inliner->options->splits_copies)
            split_copies(function);
        inliner->survey.summaries[function->symbol->id].is_known = false;
    }
    return changes;
}

void inline_module(Module *module, const InlineOptions *options) {
    if (options->policy == INLINE_NONE && !options->forced.count && !module->remarks)
        return;
    Inliner inliner = {options, .random = {options->seed}};
    survey_module(&inliner.survey, module);
    if (options->policy == INLINE_FOREST) {
        survey_heat(&inliner.survey, module, options->heat);
        inliner.runs_long = find_long_runners(&inliner.survey, module);
    }
    for (size_t i = 0; i < options->forced.count; i++)
        map_put(&inliner.survey.arena, &inliner.named_sites, options->forced.items[i], &inliner.named_sites);
    for (size_t i = 0; i < options->forbidden.count; i++)
        map_put(&inliner.survey.arena, &inliner.named_sites, options->forbidden.items[i], &inliner);
    for (size_t i = 0; i < inliner.survey.graph.bottom_up.count; i++) {
        Arena scratch = {0};
        Map decided = {0};
        inliner.frame = 0;
        inliner.own_frame = frame_size(inliner.survey.graph.bottom_up.items[i]);
        for (uint32_t round = 0; round < whole_parameter(PARAM_INLINE_ROUNDS) &&
                                 run_round(&inliner, inliner.survey.graph.bottom_up.items[i], &decided, &scratch);)
            round++;
        arena_free(&scratch);
    }
    arena_free(&inliner.survey.arena);
    remove_dead_symbols(module);
}
