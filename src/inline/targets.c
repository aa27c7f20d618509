// Guesses the targets of indirect calls. If only one or two small functions of the module fit a call, it first tests
// for those and calls them directly, which lets the inliner at them.
#include "features.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

enum { MOST_GUESSES = 2 };
#define CHANCE_OF_A_GUESS 0.75 // of all of them together

typedef struct Fitting {
    Symbol *targets[MOST_GUESSES];
    uint32_t count; // may be more than are kept
} Fitting;

static Fitting *fitting_for(Arena *arena, Map *all, const Signature *signature) {
    Text key = {0};
    for (uint32_t i = 0; i <= signature->count; i++) {
        Passing passing = i ? signature->parameters[i - 1] : signature->result;
        text_format(&key, "%d:%u ", passing.type, passing.size);
    }
    void **place = map_place(arena, all, key.data, key.length);
    text_free(&key);
    return *place ? *place : (*place = NEW(arena, Fitting));
}

// Returns the call that remains indirect.
static Instruction *add_guess(Instruction *call, Symbol *target, double probability) {
    Function *function = call->block->function;
    Builder at = ir_builder_before(call);
    Instruction *direct = ir_copy_instruction(function, call), *other = ir_copy_instruction(function, call);
    direct->operands[0] = ir_address(function, target);
    Instruction *test = ir_emit(&at, OP_EQUAL, IR_BOOL, call->operands[0], direct->operands[0]);
    Block *ways[] = {ir_new_block(function), ir_new_block(function)}, *rest = ir_split_block(call);
    at.before = NULL;
    Instruction *branch = ir_branch(&at, test, ways[0], ways[1]);
    branch->exit.edges[1].probability = 1 - (branch->exit.edges[0].probability = probability);
    branch->exit.evidence = EVIDENCE_PREDICTED;
    Instruction *result = call->type == IR_VOID ? NULL : ir_phi(rest, call->type, 2);
    for (int i = 0; i < 2; i++) {
        ir_insert(at.block = ways[i], NULL, i ? other : direct);
        ir_jump(&at, rest);
        if (result) {
            result->operands[i] = i ? other : direct;
            result->incoming[i] = ways[i];
        }
    }
    remark(call, REMARK_PASSED, "targets", "guessed target", "tests whether this calls '%s'", target->source_name);
    ir_replace(call, result);
    return other;
}

static bool is_worth_guessing(InlineAnalyses *survey, const Instruction *call, const Symbol *target) {
    Instruction direct = *call;
    direct.operands = (Instruction *[]){&(Instruction){OP_ADDRESS, IR_PTR, .symbol = (Symbol *)target}};
    const Summary *summary = inline_call_obstacle(&direct) ? NULL : summary_of(survey, target->function);
    return summary && !summary->obstacle && !(target->flags & SYMBOL_COLD) &&
           summary->size <= whole_parameter(PARAM_TARGET_SIZE) &&
           (!target->function->has_entry_count || target->function->entry_count > 0);
}

static void guess_in(InlineAnalyses *survey, Map *fittings, Function *function) {
    const Instructions *calls = &survey->graph.calls_from[function->symbol->id];
    const double *frequencies = block_frequencies(&survey->arena, function);
    bool has_changed = false;
    for (size_t i = calls->count; i-- > 0;) {
        Instruction *call = calls->items[i];
        const Fitting *fitting = ir_direct_callee(call) ? NULL : fitting_for(&survey->arena, fittings, call->signature);
        if (!fitting || fitting->count > MOST_GUESSES ||
            survey->frequencies[function->symbol->id] * frequencies[call->block->id] / survey->total_cycles *
                    survey->total_size <
                real_parameter(PARAM_TARGET_HEAT))
            continue;
        for (uint32_t guess = 0; guess < fitting->count; guess++) {
            if (!is_worth_guessing(survey, call, fitting->targets[guess]))
                continue;
            call = add_guess(call, fitting->targets[guess], CHANCE_OF_A_GUESS / (fitting->count - guess));
            has_changed = true;
        }
    }
    if (has_changed)
        ir_tidy(function);
}

void guess_targets(Module *module, HeatOptions heat) {
    InlineAnalyses survey = {0};
    Map fittings = {0};
    survey_module(&survey, module);
    FOR_EACH_FUNCTION (function, module) {
        Fitting *fitting = survey.graph.is_address_taken[function->symbol->id]
                               ? fitting_for(&survey.arena, &fittings, &function->signature)
                               : NULL;
        if (fitting && fitting->count++ < MOST_GUESSES)
            fitting->targets[fitting->count - 1] = function->symbol;
    }
    if (fittings.count)
        survey_heat(&survey, module, heat);
    FOR_EACH_FUNCTION (function, module)
        if (survey.frequencies)
            guess_in(&survey, &fittings, function);
    arena_free(&survey.arena);
}
