// The options that GCC gets for a partition.
#include "emitter.h"
#include "support/parameters.h"

static void add_options(Emitter *emitter, const char *words) {
    Strings options = split_string(&emitter->arena, words, " ");
    for (size_t i = 0; i < options.count; i++)
        gcc_jit_context_add_command_line_option(emitter->jit, options.items[i]);
}

static bool holds_for_any(const Emitter *emitter, bool (*holds)(const Function *function)) {
    FOR_EACH_FUNCTION (function, emitter->plan->module)
        if (home_of(emitter->plan, function->symbol) == emitter->partition && holds(function))
            return true;
    return false;
}

// It has a wide switch to which control comes back.
static bool is_interpreter(const Function *function) {
    uint32_t latest_latch = 0;
    FOR_EACH_BLOCK (block, function) {
        if (block->predecessors.count)
            latest_latch = MAXIMUM(latest_latch, LAST(block->predecessors)->id);
        if (latest_latch > block->id && block->last->exit.edge_count >= whole_parameter(PARAM_INTERPRETER_CASES))
            return true;
    }
    return false;
}

static bool has_interpreter(const Module *module) {
    FOR_EACH_FUNCTION (function, module)
        if (is_interpreter(function))
            return true;
    return false;
}

static void add_speed_options(Emitter *emitter, OptimizationTier tier) {
    // Cheaper block layout would save more code, but slows branchy loops.
    add_options(emitter,
                emitter->options->pads_loops ? "-fno-align-jumps -fno-align-loops -falign-functions=16:8 -dp" : "");
    add_options(emitter, arena_format(&emitter->arena, "--param=max-rtl-if-conversion-unpredictable-cost=%u",
                                      whole_parameter(PARAM_MOVE_COST)));
    // Splitting paths turns conditional moves into branches, and distributing a loop can compute a recurrence twice.
    add_options(emitter, tier == TIER_HOT ? "-O3 -fno-split-paths -fno-tree-loop-distribution" : "");
    // These copy much code for little.
    add_options(emitter, emitter->options->level < 3
                             ? "-fno-tree-partial-pre -fno-split-loops -fno-peel-loops -fno-loop-unroll-and-jam "
                               "-fno-version-loops-for-strides --param=vect-epilogues-nomask=0"
                             : "");
    // GCC's early passes prepare for its inliner, and repeat hunch's. Like scheduling, they take time and gain nothing.
    add_options(emitter, emitter->options->level < 3 && !emitter->options->backend_inlines
                             ? "-fdisable-tree-ethread -fdisable-tree-ealias -fdisable-tree-fre1 -fdisable-tree-evrp "
                               "-fdisable-tree-dse1"
                             : "");
    add_options(emitter, emitter->options->level < 3 ? "-fno-schedule-insns2" : "");
    // An interpreter's values would be moved in vectors and used in general registers, of which it is short anyway.
    add_options(emitter, has_interpreter(emitter->plan->module) ? "-fno-tree-slp-vectorize" : "");
    // GCC would unroll loops and copy functions with no regard to their heat.
    add_options(emitter, emitter->options->level < 3 ? "--param=max-completely-peeled-insns=20 -fno-ipa-cp-clone"
                                                     : "--param=max-completely-peeled-insns=100");
}

// GCC may put off popping a call's arguments, across an asm that reads or sets the stack pointer.
static bool needs_prompt_pops(const Function *function) { return ir_has_opcode(function, OP_ALLOCATE); }

static void add_given_options(Emitter *emitter, const Strings *flags) {
    for (size_t i = 0; i < flags->count; i++) {
        bool is_ours = is_among(flags->items[i], "-fbuiltin -fno-builtin -ffreestanding -fstack-usage");
        if (!is_ours && (emitter->is_optimizing || !emitter->options->level || !starts_with(flags->items[i], "-O")))
            gcc_jit_context_add_command_line_option(emitter->jit, flags->items[i]);
    }
}

// The option turns on GCC's passes for a profile too.
static void add_count_options(Emitter *emitter, const char *path, OptimizationTier tier) {
    gcc_jit_context_add_command_line_option(emitter->jit, arena_format(&emitter->arena, "-fauto-profile=%s", path));
    // Tracing undoes conditional moves, and there are no counts of values.
    add_options(emitter, "-fno-tracer -fno-vpt -fno-profile-values -fno-tree-loop-distribution");
    // These were measured to add a fifth to the code and gain nothing. Which loops may grow is settled already.
    add_options(emitter, "-fno-unroll-loops -fno-peel-loops -fno-version-loops-for-strides");
    add_options(emitter,
                tier == TIER_HOT ? "" : "-fvect-cost-model=very-cheap -fno-unswitch-loops -fno-predictive-commoning");
}

void set_options(Emitter *emitter, const char *counts_path) {
    const BackOptions *options = emitter->options;
    const Partition *partition = &emitter->plan->partitions.items[emitter->partition];
    OptimizationTier tier = emitter->first->optimization_tier;
    gcc_jit_context_set_int_option(emitter->jit, GCC_JIT_INT_OPTION_OPTIMIZATION_LEVEL,
                                   emitter->is_optimizing ? options->level : 0);
    gcc_jit_context_set_bool_option(emitter->jit, GCC_JIT_BOOL_OPTION_DEBUGINFO, options->debug);
    gcc_jit_context_set_bool_allow_unreachable_blocks(emitter->jit, true);
    add_options(emitter, "-w -Wno-psabi -fno-semantic-interposition -gno-variable-location-views");
    add_options(emitter, is_described(emitter->plan) && emitter->is_optimizing
                             ? "-fvar-tracking -fvar-tracking-assignments"
                             : "-fno-var-tracking");
    // libgccjit takes any note for an error. Only this option silences notes, but also -fstack-usage and gcov.
    add_options(emitter, options->stack_usage || options->coverage_stem ? "" : "-fcompare-debug-second");
    // This warning's pass runs in spite of -w, and takes time in the square of a function's size.
    add_options(emitter, "-Wno-free-nonheap-object");
    add_options(emitter, options->code_model == CODE_PIE     ? "-fPIE"
                         : options->code_model == CODE_FIXED ? "-fno-pic"
                                                             : "");
    add_options(emitter, options->backend_inlines ? "" : "-fno-inline -fno-partial-inlining");
    add_options(emitter, options->wraps ? "-fwrapv -fwrapv-pointer" : "");
    add_options(emitter, emitter->has_builtins ? "" : "-fno-tree-loop-distribute-patterns");
    if (emitter->is_optimizing && (options->for_size || tier == TIER_COLD))
        add_options(emitter, "-Os");
    else if (emitter->is_optimizing && options->for_speed)
        add_speed_options(emitter, tier);
    if (counts_path)
        add_count_options(emitter, counts_path, tier);
    // GCC would pick out the cases that bit tests could serve, and then search among them.
    add_options(emitter, emitter->is_optimizing && holds_for_any(emitter, has_computed_goto) ? "-fno-bit-tests" : "");
    add_given_options(emitter, &options->flags);
    add_given_options(emitter, &emitter->first->symbol->options.flags);
    // This is what debug/gcc_dwarf.c reads.
    add_options(emitter, options->debug ? "-gdwarf-4 -gno-strict-dwarf -fno-merge-debug-strings" : "");
    // The code is right only with these, so they come last.
    add_options(emitter, emitter->uses_alias_types ? "-fstrict-aliasing" : "-fno-strict-aliasing");
    add_options(emitter, holds_for_any(emitter, needs_prompt_pops) ? "-fno-defer-pop" : "");
    // Only this analysis takes a local's declared type for its contents, and the protector needs those types plain.
    add_options(emitter, emitter->protects_stack ? "--param=ipa-max-agg-items=0" : "");
    add_options(emitter, partition->section
                             ? "-fno-function-sections -fno-reorder-functions -fno-reorder-blocks-and-partition"
                             : "");
}
