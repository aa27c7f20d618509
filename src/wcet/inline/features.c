// What the forest knows of a call site: the IR, the worst path annotated back onto it, and register pressure.
#include "inline/inline.h"
#include "wcet/wcet_inline.h"

#include <string.h>

// The first 22 are those of Lokuciejewski et al. Their address and data registers are x86-64's general and vector ones.
static const char *const NAMES[] = {
    "caller_size",
    "callee_size",
    "calls_in_caller",
    "caller_wcet",
    "callee_wcet",
    "call_related_wcet",
    "call_frequency",
    "relative_caller_wcet",
    "relative_callee_wcet",
    "relative_call_related_wcet",
    "is_one_call_function",
    "is_in_loop",
    "general_live_across_call",
    "float_live_across_call",
    "caller_general_peak",
    "caller_float_peak",
    "callee_general_peak",
    "callee_float_peak",
    "block_frequency",
    "calls_in_callee",
    "calls_to_callee",
    "calls_to_callee_on_worst_path",
    "relative_call_overhead",
    "callee_wcet_per_call",
    "constant_arguments",
    "address_arguments",
    "relative_wcet_with_constants",
    "relative_wcet_of_decided_tests",
    "relative_wcet_of_decided_loops",
    "callee_code_bytes",
    "task_code_bytes",
    "relative_miss_cycles",
    "call_overhead_share_of_callee",
    "bytes_of_copy",
    "cache_share_of_repeated_code",
    "cache_share_with_copy",
    "miss_cycles_of_copy_over_overhead",
};
const Schema WCET_SCHEMA = {NAMES, COUNT_OF(NAMES)};

// A function's share of the worst path, over all of GCC's clones of it.
typedef struct Timing {
    double calls, cycles, overhead, bytes, path_bytes;
} Timing;

typedef struct Extractor {
    Arena *arena;
    CallGraph graph;
    Timing *timings; // by symbol id
    double **counts;
    const CostModel *machine;
    double bound, task_bytes, miss_cycles;
    double repeated_bytes; // of the code that the worst path runs more than once
} Extractor;

static void annotate(Extractor *extractor, const WcetGraph *graph) {
    const CostModel *machine = graph->listing->machine;
    for (size_t i = 0; i < graph->routines.count; i++) {
        const Routine *routine = graph->routines.items[i];
        if (!routine->symbol)
            continue;
        Timing *timing = &extractor->timings[routine->symbol->id];
        timing->calls += routine->count;
        timing->cycles += routine->total_cycles;
        timing->overhead += routine->count * (machine->default_cycles + machine->redirect_cycles);
        for (size_t index = 0; index < routine->nodes.count; index++) {
            const Node *node = routine->nodes.items[index];
            double bytes = (double)(node->end - node->address);
            timing->bytes += bytes;
            timing->path_bytes += node->count > 0 ? bytes : 0;
            extractor->repeated_bytes += node->count > 1 ? bytes : 0;
            FOR_EACH_POINT (point, node)
                if (point->operation_count && (point->operations->uses_stack || point->operations->flow == FLOW_RETURN))
                    timing->overhead += node->count * point->operations->cycles;
        }
    }
}

static double count_of(const Extractor *extractor, const Block *block) {
    return extractor->counts ? extractor->counts[block->function->symbol->id][block->id] : 0;
}

static bool is_fixed(const Instruction *value) {
    return value->opcode == OP_CONSTANT || value->opcode == OP_ADDRESS || value->opcode == OP_SLOT ||
           (value->opcode == OP_ELEMENT && is_fixed(value->operands[0]) && is_fixed(value->operands[1]));
}

// Estimated cycles, for each call of the callee, in what this call's constant arguments would simplify.
typedef struct Specialization {
    double operations, tests, loops;
} Specialization;

static bool is_known(const bool *known, const Instruction *value) {
    return value->block ? known[value->id] : value->opcode == OP_CONSTANT;
}

static Specialization specialize(const Extractor *extractor, const Instruction *call, const Function *callee) {
    bool *known = NEW_ARRAY(extractor->arena, bool, callee->value_count);
    Dominators dominators = find_dominators(extractor->arena, callee);
    Loops loops = find_loops(extractor->arena, callee, &dominators);
    Specialization saved = {0};
    FOR_EACH_BLOCK (block, callee) {
        double count = count_of(extractor, block) / MAXIMUM(count_of(extractor, callee->blocks.items[0]), 1);
        FOR_EACH_INSTRUCTION (instruction, block) {
            uint32_t known_operands = 0, from_arguments = 0;
            for (uint32_t i = 0; i < instruction->operand_count; i++) {
                known_operands += is_known(known, instruction->operands[i]);
                from_arguments += instruction->operands[i]->block && known[instruction->operands[i]->id];
            }
            unsigned flags = OPCODES[instruction->opcode].flags;
            if (instruction->opcode == OP_PARAMETER)
                known[instruction->id] = call->operands[1 + instruction->index]->opcode == OP_CONSTANT;
            else if (from_arguments && flags & OPCODE_PURE)
                known[instruction->id] = known_operands == instruction->operand_count;
            if (from_arguments && flags & OPCODE_PURE)
                saved.operations += count * OPCODES[instruction->opcode].cycles;
            if (from_arguments && (instruction->opcode == OP_BRANCH || instruction->opcode == OP_SWITCH))
                saved.tests += count;
            if (from_arguments && flags & OPCODE_COMPARES && !known[instruction->id] && loops.of_block[block->id] &&
                loops.of_block[block->id]->header == block)
                saved.loops += count;
        }
    }
    return saved;
}

static void describe(const Extractor *extractor, const Instruction *call, const Pressure *pressures, bool is_in_loop,
                     float *features) {
    const Function *caller = call->block->function, *callee = ir_direct_callee(call)->function;
    uint32_t from = caller->symbol->id, to = callee->symbol->id;
    const Timing *timing = &extractor->timings[to];
    const Instructions *calls = &extractor->graph.calls_to[to];
    double count = count_of(extractor, call->block), percent = 100 / MAXIMUM(extractor->bound, 1);
    double per_call = timing->cycles / MAXIMUM(timing->calls, 1), on_path = 0, constants = 0, addresses = 0;
    for (size_t i = 0; i < calls->count; i++)
        on_path += count_of(extractor, calls->items[i]->block) > 0;
    for (uint32_t i = 1; i < call->operand_count; i++) {
        constants += call->operands[i]->opcode == OP_CONSTANT;
        addresses += call->operands[i]->opcode != OP_CONSTANT && is_fixed(call->operands[i]);
    }
    Specialization saved = specialize(extractor, call, callee);
    const CostModel *machine = extractor->machine;
    double overhead = timing->overhead / MAXIMUM(timing->calls, 1) + call->operand_count;
    double cache_bytes = (double)machine->sets * machine->ways * machine->line_bytes;
    // What a copy adds to the worst path: nothing, if no other call there keeps the callee in use.
    double copied = count > 0 && on_path > 1 ? timing->path_bytes : 0;
    const double values[] = {
        function_size(caller),
        function_size(callee),
        (double)extractor->graph.calls_from[from].count,
        extractor->timings[from].cycles,
        timing->cycles,
        count * per_call,
        count,
        extractor->timings[from].cycles * percent,
        timing->cycles * percent,
        count * per_call * percent,
        calls->count == 1,
        is_in_loop,
        pressures[from].across[call->id][REGISTER_GENERAL],
        pressures[from].across[call->id][REGISTER_FLOAT],
        pressures[from].peak[REGISTER_GENERAL],
        pressures[from].peak[REGISTER_FLOAT],
        pressures[to].peak[REGISTER_GENERAL],
        pressures[to].peak[REGISTER_FLOAT],
        count / MAXIMUM(count_of(extractor, caller->blocks.items[0]), 1),
        (double)extractor->graph.calls_from[to].count,
        (double)calls->count,
        on_path,
        count * overhead * percent,
        per_call,
        constants,
        addresses,
        count * saved.operations * percent,
        saved.tests > 0 ? count * per_call * percent : 0,
        saved.loops > 0 ? count * per_call * percent : 0,
        timing->bytes,
        extractor->task_bytes,
        extractor->miss_cycles * percent,
        overhead / MAXIMUM(per_call, 1),
        calls->count > 1 ? timing->bytes : 0,
        extractor->repeated_bytes / cache_bytes,
        (extractor->repeated_bytes + (count > 1 ? copied : 0)) / cache_bytes,
        copied / machine->line_bytes * machine->miss_cycles / MAXIMUM(count * overhead, 1),
    };
    _Static_assert(COUNT_OF(values) == COUNT_OF(NAMES), "a value for each name");
    for (size_t i = 0; i < COUNT_OF(values); i++)
        features[i] = (float)values[i];
}

// A build with probes gives the blocks' counts more exactly, but it is the first to go when builds are few.
static Extractor survey(Study *study, CodeMemory memory) {
    enum { BUILDS_FOR_PROBES = 12 };
    Arena scratch = {0};
    Probing probing = {0};
    probing.graph = study_reference(study, &scratch, memory, &probing.bound);
    if (study_affords(study, BUILDS_FOR_PROBES * module_work(study->module)))
        probing.counts = study_block_counts(study, study->module, memory);
    else
        probing.counts = estimate_block_counts(study, probing.graph);
    Extractor extractor = {.arena = study->arena,
                           .graph = build_call_graph(study->arena, study->module),
                           .timings = NEW_ARRAY(study->arena, Timing, study->module->symbols.count),
                           .machine = arena_copy(study->arena, probing.graph->listing->machine, sizeof(CostModel)),
                           .counts = probing.counts,
                           .bound = probing.bound.cycles,
                           .task_bytes = (double)graph_code_bytes(probing.graph),
                           .miss_cycles = probing.bound.misses * probing.graph->listing->machine->miss_cycles};
    annotate(&extractor, probing.graph);
    arena_free(&scratch);
    return extractor;
}

float *study_survey(Study *study, CodeMemory memory) {
    Arena *arena = study->arena;
    const Module *module = study->module;
    Extractor extractor = survey(study, memory);
    Pressure *pressures = NEW_ARRAY(arena, Pressure, module->symbols.count);
    Loops *loops = NEW_ARRAY(arena, Loops, module->symbols.count);
    FOR_EACH_FUNCTION (function, module) {
        Dominators dominators = find_dominators(arena, function);
        loops[function->symbol->id] = find_loops(arena, function, &dominators);
        pressures[function->symbol->id] = find_pressure(arena, function);
    }
    float *features = NEW_ARRAY(arena, float, study->sites.count *WCET_SCHEMA.count);
    for (size_t i = 0; i < study->sites.count; i++) {
        const Instruction *call = study->sites.items[i];
        describe(&extractor, call, pressures, loop_depth(&loops[call->block->function->symbol->id], call->block) > 0,
                 features + i * WCET_SCHEMA.count);
    }
    return features;
}
