// The features of a call site. They come from the IR and the predicted frequencies alone.
#include "features.h"
#include "opt/opt.h"
#include "support/parameters.h"

#include <cjson/cJSON.h>
#include <math.h>

static const char *const FEATURE_NAMES[SITE_FEATURE_COUNT] = {"callee size",
                                                              "callee blocks",
                                                              "callee loops",
                                                              "calls in callee",
                                                              "callee cycles",
                                                              "callee registers",
                                                              "callee stack",
                                                              "declared inline",
                                                              "callee is cold",
                                                              "callee is recursive",
                                                              "calls to callee",
                                                              "growth",
                                                              "growth if all calls go",
                                                              "arguments",
                                                              "constant arguments",
                                                              "local-address arguments",
                                                              "tests decided",
                                                              "caller size",
                                                              "loop depth",
                                                              "frequency in caller",
                                                              "share of run",
                                                              "share of run for its growth",
                                                              "live across call",
                                                              "overhead share",
                                                              "module size",
                                                              "callee can go",
                                                              "size folded",
                                                              "cycles folded",
                                                              "local accesses",
                                                              "words by value",
                                                              "calls in loop",
                                                              "caller heat",
                                                              "saving for each call",
                                                              "saving for its growth",
                                                              "callee heat"};

// For each feature: the words around its value, or those for its being 0 and for its being more.
// clang-format off
static const struct {
    const char *before, *after;
    enum { AS_NUMBER, AS_POWER, AS_SHARE, AS_POWER_SHARE, AS_CHOICE } form;
} PHRASES[SITE_FEATURE_COUNT] = {
    {"the callee has ", " instructions", AS_NUMBER}, {"the callee has ", " blocks", AS_NUMBER}, {"the callee has ", " loops", AS_NUMBER},
    {"the callee makes ", " calls", AS_NUMBER}, {"the callee takes about ", " cycles", AS_POWER},
    {"the callee needs ", " registers", AS_NUMBER}, {"the callee takes ", " bytes of stack", AS_NUMBER},
    {"the callee is not declared inline", "the callee is declared inline", AS_CHOICE},
    {"the callee is not marked cold", "the callee is cold or never returns", AS_CHOICE},
    {"the callee is not recursive", "the callee is recursive", AS_CHOICE}, {"the callee is called from ", " places", AS_NUMBER},
    {"inlining adds ", " instructions", AS_NUMBER}, {"inlining every call adds ", " instructions for each", AS_NUMBER},
    {"the call has ", " arguments", AS_NUMBER}, {"", " arguments are constants", AS_NUMBER},
    {"", " arguments point to local variables", AS_NUMBER}, {"the arguments decide ", " of the callee's tests", AS_NUMBER},
    {"the caller has ", " instructions", AS_NUMBER}, {"the call is inside ", " loops", AS_NUMBER},
    {"the call runs about ", " times for each call of the caller", AS_POWER}, {"inlining should save ", "% of the run", AS_POWER_SHARE},
    {"the share of time saved is ", " times the share of code added", AS_POWER}, {"", " values must survive the call", AS_NUMBER},
    {"calling is ", "% of the callee's cost", AS_SHARE}, {"the file has about ", " instructions", AS_POWER},
    {"the callee must stay anyway", "the callee can go once it is inlined", AS_CHOICE},
    {"the arguments fold ", " instructions away", AS_NUMBER}, {"the arguments fold ", "% of the callee's time away", AS_SHARE},
    {"", " accesses to memory become registers", AS_NUMBER}, {"", " words of structs are copied", AS_NUMBER},
    {"the innermost loop makes ", " calls, where 99 is no such loop", AS_NUMBER},
    {"the caller is ", " times as hot as average code", AS_POWER}, {"each call saves about ", " cycles", AS_NUMBER},
    {"the predicted saving is ", " for each instruction added", AS_POWER}, {"the callee is ", " times as hot as average code", AS_POWER}};
// clang-format on

const char *site_feature_phrase(Arena *arena, uint32_t feature, double value) {
    int form = (int)PHRASES[feature].form;
    if (form == AS_CHOICE)
        return value > 0 ? PHRASES[feature].after : PHRASES[feature].before;
    value = (form == AS_POWER || form == AS_POWER_SHARE ? exp2(value) : value) *
            (form == AS_SHARE || form == AS_POWER_SHARE ? 100 : 1);
    return arena_format(arena, fabs(value) >= 10 ? "%s%.0f%s" : "%s%.2g%s", PHRASES[feature].before, value,
                        PHRASES[feature].after);
}

Schema site_schema(void) { return (Schema){FEATURE_NAMES, SITE_FEATURE_COUNT}; }

static void summarize_instruction(Summary *summary, const Instruction *instruction, double frequency) {
    Opcode opcode = instruction->opcode;
    summary->cycles += frequency * (opcode == OP_CALL ? 8 : OPCODES[opcode].cycles); // the callee's own are its own
    summary->call_count += opcode == OP_CALL;
    summary->depth = MAXIMUM(summary->depth, instruction->context ? instruction->context->depth : 0);
    summary->stack_bytes += opcode == OP_SLOT ? instruction->slot.size : 0;
    uint32_t passed =
        opcode == OP_PARAMETER ? instruction->block->function->signature.parameters[instruction->index].size : 0;
    summary->stack_bytes +=
        passed > whole_parameter(PARAM_INLINE_RECURSIVE_FRAME) ? passed : 0; // a small copy seldom stays
    // A result that is only built to be returned seldom stays in memory.
    if (opcode == OP_RETURN && instruction->operand_count && instruction->operands[0]->opcode == OP_SLOT)
        summary->stack_bytes -= MINIMUM(summary->stack_bytes, instruction->operands[0]->slot.size);
}

CallerView view_caller(Arena *arena, Function *function) {
    Dominators dominators = find_dominators(arena, function);
    CallerView view = {function, block_frequencies(arena, function), dominators,
                       find_loops(arena, function, &dominators), .size = function_size(function)};
    view.calls_in_loop = NEW_ARRAY(arena, uint32_t, view.loops.all.count);
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (call->opcode == OP_CALL && view.loops.of_block[block->id])
                view.calls_in_loop[view.loops.of_block[block->id]->id]++;
    // Liveness grows with blocks times values, and says little about a function this large.
    if (view.size < LARGEST_MEASURED_FUNCTION)
        view.pressure = find_pressure(arena, function);
    return view;
}

const Summary *summary_of(InlineAnalyses *survey, const Function *function) {
    Summary *summary = &survey->summaries[function->symbol->id];
    if (summary->is_known)
        return summary;
    Arena scratch = {0};
    CallerView view = view_caller(&scratch, (Function *)function);
    *summary = (Summary){true,
                         inline_body_obstacle(function),
                         view.size,
                         (uint32_t)function->blocks.count,
                         (uint32_t)view.loops.all.count,
                         .peak_registers = view.pressure.peak[REGISTER_GENERAL],
                         .savings = find_savings(&survey->arena, &view),
                         .needs_restrict = gains_from_restrict(function)};
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            summarize_instruction(summary, instruction, view.frequencies[block->id]);
    arena_free(&scratch);
    return summary;
}

void survey_module(InlineAnalyses *survey, const Module *module) {
    survey->graph = build_call_graph(&survey->arena, module);
    survey->call_counts = NEW_ARRAY(&survey->arena, uint32_t, module->symbols.count);
    survey->summaries = NEW_ARRAY(&survey->arena, Summary, module->symbols.count);
    survey->total_size = 1;
    FOR_EACH_FUNCTION (function, module) {
        uint32_t id = function->symbol->id;
        survey->call_counts[id] = (uint32_t)survey->graph.calls_to[id].count;
        survey->total_size += summary_of(survey, function)->size;
    }
}

void survey_heat(InlineAnalyses *survey, const Module *module, HeatOptions heat) {
    const double *times = function_times(&survey->arena, module, heat);
    survey->frequencies = NEW_ARRAY(&survey->arena, double, module->symbols.count);
    survey->heats = NEW_ARRAY(&survey->arena, double, module->symbols.count);
    survey->entries = NEW_ARRAY(&survey->arena, double, module->symbols.count);
    survey->total_cycles = 1e-9;
    FOR_EACH_FUNCTION (function, module) {
        uint32_t id = function->symbol->id;
        const Summary *summary = summary_of(survey, function);
        survey->entries[id] = times[id] / (summary->cycles + 1e-9);
        survey->frequencies[id] = function->has_entry_count ? function->entry_count : survey->entries[id];
        survey->heats[id] = times[id] / (summary->size + 1);
        survey->total_cycles += survey->frequencies[id] * summary->cycles;
    }
}

bool is_removable(const InlineAnalyses *survey, const Symbol *callee) {
    return callee->linkage == LINKAGE_INTERNAL && !survey->graph.is_address_taken[callee->id] &&
           !(callee->flags & SYMBOL_USED);
}

static double logarithm(double value) { return log2(value + 1e-12); }

void describe_site(InlineAnalyses *survey, const CallerView *caller, const Instruction *call, float *features) {
    const Symbol *callee = ir_direct_callee(call);
    const Summary *summary = summary_of(survey, callee->function);
    uint32_t arguments = call->signature->count, constants = 0, addresses = 0;
    ParameterSet constant = 0, local = 0;
    double words = ceil(call->signature->result.size / 8.0);
    for (uint32_t i = 0; i < arguments; i++) {
        const Instruction *argument = call->operands[i + 1];
        uint32_t copied = call->signature->parameters[i].size;
        bool is_local =
            copied || (argument->opcode == OP_ELEMENT ? argument->operands[0] : argument)->opcode == OP_SLOT;
        ParameterSet bit = i < MOST_PARAMETERS ? (ParameterSet)1 << i : 0;
        constants += !argument->block;
        addresses += is_local;
        constant |= argument->block || copied ? 0 : bit;
        local |= is_local ? bit : 0;
        words += ceil(copied / 8.0);
    }
    Benefit benefit = find_benefit(summary, call, constant, local);
    const Loop *loop = caller->loops.of_block[call->block->id];
    double calls = MAXIMUM(survey->call_counts[callee->id], 1), overhead = 2.0 + arguments + 2 * MINIMUM(words, 16);
    double freed = is_removable(survey, callee) ? summary->size + 2.0 : 0,
           added = summary->size - benefit.size - overhead;
    double growth = added - (calls == 1 ? freed : 0), frequency = caller->frequencies[call->block->id];
    double saved = overhead + 4 + MINIMUM(benefit.cycles + benefit.local_cycles / 2, summary->size);
    double share = survey->frequencies[caller->function->symbol->id] * frequency * saved / survey->total_cycles;
    const double values[SITE_FEATURE_COUNT] = {
        summary->size,
        summary->block_count,
        summary->loop_count,
        summary->call_count,
        logarithm(summary->cycles),
        summary->peak_registers,
        (double)summary->stack_bytes,
        (callee->flags & SYMBOL_INLINE_HINT) != 0,
        (callee->flags & (SYMBOL_COLD | SYMBOL_NORETURN)) != 0,
        survey->graph.is_recursive[callee->id],
        calls,
        growth,
        added - freed / calls,
        arguments,
        constants,
        addresses,
        benefit.tests,
        caller->size,
        loop_depth(&caller->loops, call->block),
        logarithm(frequency),
        logarithm(share),
        logarithm(share * survey->total_size / (MAXIMUM(added - freed / calls, 0) + 2)),
        caller->pressure.across ? caller->pressure.across[call->id][REGISTER_GENERAL] : 0,
        overhead / (overhead + summary->cycles),
        logarithm(survey->total_size),
        freed > 0,
        benefit.size,
        benefit.cycles / (summary->cycles + 1),
        benefit.local_accesses,
        words,
        loop && loop->is_innermost ? caller->calls_in_loop[loop->id] : 99,
        logarithm(survey->heats[caller->function->symbol->id]),
        saved + (summary->call_count ? 2 * MINIMUM(summary->peak_registers, 6) / 3.0 : 0),
        logarithm(survey->entries[caller->function->symbol->id] * frequency * saved /
                  (MAXIMUM(added - freed / calls, 0) + 2)),
        logarithm(survey->heats[callee->id])};
    for (int i = 0; i < SITE_FEATURE_COUNT; i++)
        features[i] = (float)values[i];
}

static bool can_be_inlined(InlineAnalyses *survey, const Instruction *call) {
    return !inline_call_obstacle(call) && !summary_of(survey, ir_direct_callee(call)->function)->obstacle;
}

void inline_measure_sites(Arena *arena, MeasuredSites *sites, const Module *module, HeatOptions heat,
                          const Profile *profile, double weight) {
    InlineAnalyses survey = {0};
    survey_module(&survey, module);
    survey_heat(&survey, module, heat);
    FOR_EACH_FUNCTION (function, module) {
        CallerView caller = view_caller(&survey.arena, function);
        const Instructions *calls = &survey.graph.calls_from[function->symbol->id];
        for (size_t i = 0; i < calls->count; i++) {
            if (!can_be_inlined(&survey, calls->items[i]))
                continue;
            MeasuredSite site = {.weight = weight};
            describe_site(&survey, &caller, calls->items[i], site.features);
            site.saving =
                profile_counts(profile, calls->items[i], MATCH_NEAREST, &(double){0}) * site.features[SAVING_FEATURE];
            site.growth = site.features[SHARED_GROWTH_FEATURE];
            PUSH(arena, *sites, site);
        }
    }
    arena_free(&survey.arena);
}

void inline_print_sites(const Module *module, HeatOptions heat, Text *output) {
    InlineAnalyses survey = {0};
    survey_module(&survey, module);
    survey_heat(&survey, module, heat);
    cJSON *root = cJSON_CreateObject();
    cJSON_AddItemToObject(root, "features", cJSON_CreateStringArray(FEATURE_NAMES, SITE_FEATURE_COUNT));
    cJSON *sites = cJSON_AddArrayToObject(root, "sites");
    FOR_EACH_FUNCTION (function, module) {
        CallerView caller = view_caller(&survey.arena, function);
        const Instructions *calls = &survey.graph.calls_from[function->symbol->id];
        for (size_t i = 0; i < calls->count; i++) {
            const Instruction *call = calls->items[i];
            if (!can_be_inlined(&survey, call))
                continue;
            float features[SITE_FEATURE_COUNT];
            describe_site(&survey, &caller, call, features);
            cJSON *site = cJSON_CreateObject();
            cJSON_AddStringToObject(site, "caller", valid_utf8(&survey.arena, function->symbol->name));
            cJSON_AddStringToObject(site, "callee", valid_utf8(&survey.arena, ir_direct_callee(call)->name));
            cJSON_AddNumberToObject(site, "site", call->site);
            cJSON_AddNumberToObject(site, "line", call->location.line);
            cJSON_AddItemToObject(site, "values", cJSON_CreateFloatArray(features, SITE_FEATURE_COUNT));
            cJSON_AddItemToArray(sites, site);
        }
    }
    char *json = cJSON_PrintUnformatted(root);
    text_format(output, "%s\n", json);
    cJSON_free(json);
    cJSON_Delete(root);
    arena_free(&survey.arena);
}
