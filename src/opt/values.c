// Value numbering: a pure instruction is replaced by an equal one that dominates it.
#include "analysis/analysis.h"
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

#include <string.h>

static bool is_const_call(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    if (!callee || !(callee->flags & SYMBOL_CONST) || ir_has_effect(call))
        return false;
    for (uint32_t i = 0; i < call->signature->count; i++)
        if (call->signature->parameters[i].size)
            return false; // the argument is in memory
    return true;
}

static void describe(const Instruction *instruction, Text *key) {
    key->length = 0;
    Opcode opcode = instruction->opcode;
    int64_t head[] = {opcode << 8 | instruction->type,
                      opcode == OP_ELEMENT    ? instruction->scale
                      : opcode == OP_LANEWISE ? instruction->lanes.operation << 8 | instruction->lanes.type
                      : opcode == OP_EXTRACT || opcode == OP_INSERT ? instruction->index
                                                                    : 0};
    text_append(key, head, sizeof head);
    if (instruction->opcode == OP_SIMD)
        text_append(key, instruction->text, strlen(instruction->text) + 1);
    bool swaps = (OPCODES[instruction->opcode].flags & OPCODE_COMMUTES) && instruction->operands[1]->block &&
                 instruction->operands[1]->id < instruction->operands[0]->id;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const Instruction *value = instruction->operands[i ^ swaps];
        uint32_t words[2 + sizeof(Int128) / sizeof(uint32_t)] = {value->opcode << 8 | value->type};
        if (value->opcode == OP_CONSTANT)
            ir_number_to_bytes(value->type, value->number, (unsigned char *)&words[2]);
        else
            words[1] = value->opcode == OP_ADDRESS ? value->symbol->id : value->id;
        text_append(key, words, value->opcode == OP_CONSTANT ? sizeof words : 2 * sizeof *words);
    }
}

// glibc reaches errno and the ctype tables through const functions without arguments. GCC would lift such calls out of
// loops, but libgccjit has no way to tell it that they are const. Any other such function may be absent, or may not
// return, where the program would not have called it.
static bool is_safe_anywhere(const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    return is_const_call(call) && !call->signature->count && !callee->function && callee->linkage == LINKAGE_EXTERNAL &&
           is_among(callee->name,
                    "__errno_location __h_errno_location __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc");
}

static void lift_const_calls(Arena *scratch, Function *function, const Dominators *dominators) {
    Loops loops = find_loops(scratch, function, dominators);
    FOR_EACH_BLOCK (block, function) {
        const Loop *loop = loops.of_block[block->id];
        while (loop && loop->parent)
            loop = loop->parent;
        FOR_EACH_INSTRUCTION (call, block) {
            if (!loop || !is_safe_anywhere(call))
                continue;
            Block *before_loop = dominators->parent[loop->header->id];
            ir_remove(call);
            ir_insert(before_loop, before_loop->last, call);
        }
    }
}

// A generated state machine has thousands of cases that each advance the same pointer. One copy before the switch
// serves them all.
static void lift_shared_steps(Arena *scratch, Instruction *ending) {
    Map steps = {0};
    Text key = {0};
    for (uint32_t i = 0; i < ending->exit.edge_count; i++) {
        Block *target = ending->exit.edges[i].target;
        FOR_EACH_INSTRUCTION (step, target) {
            if (step->opcode != OP_ELEMENT || step->operands[1]->opcode != OP_CONSTANT ||
                step->operands[0]->block == target || target->predecessors.count != 1)
                continue;
            describe(step, &key);
            void **place = map_place(scratch, &steps, key.data, key.length);
            uint32_t *count = *place = *place ? *place : NEW(scratch, uint32_t);
            if (++*count == whole_parameter(PARAM_SHARED_VALUE)) {
                ir_remove(step);
                ir_insert(ending->block, ending, step);
                step->bindings = ending->bindings;
            }
        }
    }
    text_free(&key);
}

void number_values(Function *function) {
    Arena scratch = {0};
    Dominators dominators = find_dominators(&scratch, function);
    lift_const_calls(&scratch, function, &dominators);
    FOR_EACH_BLOCK (block, function)
        if (block->last->exit.edge_count >= whole_parameter(PARAM_SHARED_VALUE))
            lift_shared_steps(&scratch, block->last);
    // In preorder, a value that does not dominate this block dominates no later one, so one entry is enough.
    Map leaders = {0};
    Text key = {0};
    size_t removed = 0;
    for (size_t position = 0; position < function->blocks.count; position++) {
        Block *block = dominators.preorder[position];
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (!(OPCODES[instruction->opcode].flags & OPCODE_PURE) && !is_const_call(instruction))
                continue;
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                instruction->operands[i] = ir_resolve(instruction->operands[i]);
            describe(instruction, &key);
            void **leader = map_place(&scratch, &leaders, key.data, key.length);
            if (*leader && dominates(&dominators, ((Instruction *)*leader)->block, block)) {
                ir_replace(instruction, *leader);
                removed++;
            } else {
                *leader = instruction;
            }
        }
    }
    if (removed)
        remark_on_function(function, REMARK_PASSED, "values", "repeated computation", "values reused: %zu", removed);
    text_free(&key);
    arena_free(&scratch);
    ir_tidy(function);
}
