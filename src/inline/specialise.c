// Copies a function for the calls that pass it the same constants or addresses, where the time that this is
// expected to save is worth the copy. Callers go first, so that constants travel down a chain of calls.
#include "features.h"
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"
#include "variant.h"

typedef struct Specialiser {
    InlineAnalyses survey;
    size_t surveyed; // symbols from here on are copies
    Map copies;
    VECTOR(Function *) waiting;
    VECTOR(double) waiting_calls; // how often each of those is entered
    double budget;
} Specialiser;

// Knowing where a variable lies saves nothing.
static bool is_constant_argument(const Instruction *value) {
    return (value->opcode == OP_CONSTANT && !ir_is_float(value->type)) ||
           (value->opcode == OP_ADDRESS && (value->symbol->flags & (SYMBOL_FUNCTION | SYMBOL_READ_ONLY)) &&
            !(value->symbol->flags & (SYMBOL_STRING | SYMBOL_THREAD_LOCAL)));
}

static ParameterSet constant_arguments(const Instruction *call) {
    ParameterSet constant = 0;
    for (uint32_t i = 0; i < MINIMUM(call->signature->count, MOST_PARAMETERS); i++)
        constant |= (ParameterSet)(is_constant_argument(call->operands[i + 1]) && !call->signature->parameters[i].size)
                    << i;
    return constant;
}

static bool is_in(ParameterSet set, uint32_t index) { return index < MOST_PARAMETERS && (set >> index & 1); }

// Whether the copy would simply take the original's place.
static bool all_calls_agree(const InlineAnalyses *survey, const Instruction *call, ParameterSet useful) {
    const Symbol *callee = ir_direct_callee(call);
    const Instructions *calls = &survey->graph.calls_to[callee->id];
    for (size_t c = 0; c < calls->count; c++)
        for (uint32_t i = 0; i < call->signature->count; i++)
            if (is_in(useful, i) && (i >= calls->items[c]->signature->count ||
                                     !ir_same_value(calls->items[c]->operands[i + 1], call->operands[i + 1])))
                return false;
    return is_removable(survey, callee);
}

static Function *make_copy(const Instruction *call, ParameterSet useful) {
    Function *copy = copy_function(ir_direct_callee(call)->function, "special");
    FOR_EACH_INSTRUCTION (parameter, copy->blocks.items[0])
        if (parameter->opcode == OP_PARAMETER && is_in(useful, parameter->index))
            ir_replace(parameter, ir_copy_instruction(copy, call->operands[parameter->index + 1]));
    clean_function(copy);
    return copy;
}

static void **place_of_copy(Specialiser *specialiser, const Instruction *call, ParameterSet useful) {
    Text key = {0};
    for (uint32_t i = 0; i <= call->signature->count; i++) {
        if (!i || is_in(useful, i - 1))
            ir_print_operand(call->operands[i], &key);
        text_add(&key, ",");
    }
    void **place = map_place(&specialiser->survey.arena, &specialiser->copies, key.data, key.length);
    text_free(&key);
    return place;
}

static void consider(Specialiser *specialiser, Instruction *call, double runs) {
    InlineAnalyses *survey = &specialiser->survey;
    const Symbol *symbol = ir_direct_callee(call);
    Function *callee = symbol && symbol->id < specialiser->surveyed ? symbol->function : NULL;
    const Summary *summary = callee && !inline_call_obstacle(call) ? summary_of(survey, callee) : NULL;
    if (!summary || summary->size < whole_parameter(PARAM_SPECIALISE_SMALLEST) ||
        summary->size > whole_parameter(PARAM_SPECIALISE_LARGEST))
        return;
    Benefit benefit = find_benefit(summary, call, constant_arguments(call), 0);
    ParameterSet useful = benefit.useful;
    double gain = benefit.cycles;
    if (!useful || !can_have_variants(callee))
        return;
    Function **copy = (Function **)place_of_copy(specialiser, call, useful);
    if (!*copy) {
        double growth = all_calls_agree(survey, call, useful) ? 0 : summary->size;
        if (growth > 0 &&
            (growth > specialiser->budget || gain < real_parameter(PARAM_SPECIALISE_GAIN) * summary->cycles ||
             runs * gain / survey->total_cycles < real_parameter(PARAM_SPECIALISE_WORTH) * growth / survey->total_size))
            return;
        *copy = make_copy(call, useful);
        specialiser->budget -= growth > 0 ? function_size(*copy) : 0;
        PUSH(&survey->arena, specialiser->waiting, *copy);
        PUSH(&survey->arena, specialiser->waiting_calls, growth > 0 ? runs : survey->frequencies[symbol->id]);
    }
    remark(call, REMARK_PASSED, "specialise", "constant arguments",
           "'%s' is copied for this call's constants, which are expected to save %.0f%% of its time",
           symbol->source_name, 100 * MINIMUM(gain / summary->cycles, 1));
    call->operands[0] = ir_address(call->block->function, (*copy)->symbol);
    survey->frequencies[symbol->id] = MAXIMUM(survey->frequencies[symbol->id] - runs, 0);
    if (callee->has_entry_count) {
        (*copy)->entry_count += MINIMUM(runs, callee->entry_count);
        callee->entry_count = MAXIMUM(callee->entry_count - runs, 0);
    }
}

static void visit(Specialiser *specialiser, Function *function, double entries) {
    Arena scratch = {0};
    const double *frequencies = block_frequencies(&scratch, function);
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (call->opcode == OP_CALL)
                consider(specialiser, call, entries * frequencies[block->id]);
    arena_free(&scratch);
}

void specialise_module(Module *module, HeatOptions heat) {
    Specialiser specialiser = {.surveyed = module->symbols.count};
    InlineAnalyses *survey = &specialiser.survey;
    survey_module(survey, module);
    survey_heat(survey, module, heat);

    specialiser.budget =
        whole_parameter(PARAM_SPECIALISE_SIZE) + real_parameter(PARAM_SPECIALISE_SHARE) * survey->total_size;
    for (size_t i = survey->graph.bottom_up.count; i-- > 0;) {
        Function *function = survey->graph.bottom_up.items[i];
        visit(&specialiser, function, survey->frequencies[function->symbol->id]);
        while (specialiser.waiting.count)
            visit(&specialiser, POP(specialiser.waiting), POP(specialiser.waiting_calls));
    }
    FOR_EACH_FUNCTION (function, module)
        if (specialiser.copies.count)
            ir_tidy(function);
    arena_free(&survey->arena);
    remove_dead_symbols(module);
}
