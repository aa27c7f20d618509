// Takes calls of `const` and `pure` functions out of loops, since libgccjit cannot tell GCC of those attributes. A call
// might fail if it ran sooner, so it stays where it is, and only the first trip that gets there makes it.
#include "opt/opt.h"
#include "remarks/remarks.h"

typedef struct Hoisting {
    Instruction *call;
    Instructions ways_in; // the endings that enter the loop
} Hoisting;

// The C library's per-thread tables and errno. These cannot fail.
static bool is_accessor(const Instruction *call) {
    return !call->signature->count && is_among(ir_direct_callee(call)->name, "__ctype_* __errno_location");
}

static bool is_invariant(const Loops *loops, const Loop *loop, const Instruction *value, int depth) {
    if (!value->block || !loop_contains(loops, loop, value->block))
        return true;
    bool holds = depth && (OPCODES[value->opcode].flags & OPCODE_PURE);
    for (uint32_t i = 0; holds && i < value->operand_count; i++)
        holds = is_invariant(loops, loop, value->operands[i], depth - 1);
    return holds;
}

// The outermost loop in which the call always gives the same.
static const Loop *find_loop(const Loops *loops, const bool *has_effect, const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    const Loop *found = NULL;
    if (!callee || call->type == IR_VOID || ir_has_effect(call) || ir_builtin_function(callee))
        return NULL;
    for (const Loop *loop = loops->of_block[call->block->id]; loop; found = loop, loop = loop->parent) {
        bool is_same = (callee->flags & SYMBOL_CONST) || !has_effect[loop->id];
        for (uint32_t i = 0; is_same && i < call->signature->count; i++)
            is_same = !call->signature->parameters[i].size && is_invariant(loops, loop, call->operands[i + 1], 4);
        if (!is_same)
            break;
    }
    return found;
}

static void hoist(Function *function, Hoisting hoisting) {
    Instruction *call = hoisting.call,
                *result = ir_slot(function, ir_type_size(call->type), ir_type_size(call->type), NULL);
    Instruction *is_known = is_accessor(call) ? NULL : ir_slot(function, 1, 1, NULL);
    remark(call, REMARK_PASSED, "hoist", "invariant call", "'%s' is called once for the whole loop",
           ir_direct_callee(call)->source_name);
    for (size_t i = 0; i < hoisting.ways_in.count; i++) {
        Builder before = ir_builder_before(hoisting.ways_in.items[i]);
        ir_store(&before, is_known ? is_known : result,
                 is_known ? ir_integer(function, IR_BOOL, 0)
                          : ir_call(&before, ir_direct_callee(call), call->type, NULL, 0));
    }
    Builder at = ir_builder_before(call);
    if (is_known) {
        Instruction *test = ir_load(&at, IR_BOOL, is_known), *first_call = ir_copy_instruction(function, call);
        Block *first_trip = ir_new_block(function), *rest = ir_split_block(call);
        at.before = NULL;
        Instruction *branch = ir_branch(&at, test, rest, first_trip);
        branch->exit.edges[0].probability = 1 - (branch->exit.edges[1].probability = 0.05);
        branch->exit.evidence = EVIDENCE_PREDICTED;
        ir_insert(at.block = first_trip, NULL, first_call);
        ir_store(&at, result, first_call);
        ir_store(&at, is_known, ir_integer(function, IR_BOOL, 1));
        ir_jump(&at, rest);
        at = ir_builder_before(call);
    }
    ir_replace(call, ir_load(&at, call->type, result));
}

void hoist_calls(Function *function) {
    Arena arena = {0};
    Dominators dominators = find_dominators(&arena, function);
    Loops loops = find_loops(&arena, function, &dominators);
    bool *has_effect = NEW_ARRAY(&arena, bool, loops.all.count), returns_twice = false;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (step, block) {
            returns_twice |= ir_direct_callee(step) && (ir_direct_callee(step)->flags & SYMBOL_RETURNS_TWICE);
            for (const Loop *loop = step != block->last && ir_has_effect(step) ? loops.of_block[block->id] : NULL;
                 loop && !has_effect[loop->id]; loop = loop->parent)
                has_effect[loop->id] = true;
        }
    }
    VECTOR(Hoisting) all = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            const Loop *loop = returns_twice ? NULL : find_loop(&loops, has_effect, call);
            Hoisting hoisting = {.call = call};
            for (size_t i = 0; loop && i < loop->header->predecessors.count; i++)
                if (!loop_contains(&loops, loop, loop->header->predecessors.items[i]))
                    PUSH(&arena, hoisting.ways_in, loop->header->predecessors.items[i]->last);
            if (loop)
                PUSH(&arena, all, hoisting);
        }
    }
    for (size_t i = all.count; i-- > 0;)
        hoist(function, all.items[i]);
    if (all.count)
        clean_function(function);
    arena_free(&arena);
}
