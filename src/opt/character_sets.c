// Makes a switch of `strchr("+-*/", c) != NULL`, which asks whether a character is in a set. GCC tests a mask of bits
// for it.
#include "opt/opt.h"
#include "remarks/remarks.h"
#include "support/parameters.h"

#include <limits.h>
#include <string.h>

// The bytes of a literal that this call of strchr or memchr searches, and how many; or NULL.
static const unsigned char *searched_bytes(const Instruction *call, size_t *count) {
    const Symbol *callee = ir_direct_callee(call);
    const LibraryFunction *known = callee && !(callee->flags & SYMBOL_DEFINED) ? ir_library_function(callee) : NULL;
    if (!known || !is_among(known->name, "strchr memchr") || !fits_shape(known->shape, call->signature) ||
        !ir_literal_text(call->operands[1]))
        return NULL;
    const Symbol *set = call->operands[1]->symbol;
    const Instruction *length = call->signature->count > 2 ? call->operands[3] : NULL;
    if (length && (length->opcode != OP_CONSTANT || length->number.integer > set->data_size))
        return NULL;
    *count = length ? (size_t)length->number.integer : strlen((const char *)set->data) + 1;
    return set->data;
}

static bool is_only_tested_for_null(const Instruction *call, const uint32_t *uses) {
    const Instruction *test = call->next;
    return (test->opcode == OP_EQUAL || test->opcode == OP_NOT_EQUAL) && test->operands[0] == call &&
           test->operands[1]->opcode == OP_CONSTANT && !test->operands[1]->number.integer && uses[call->id] == 1;
}

// Fills `cases` with the runs of consecutive members, and returns their number.
static uint32_t find_runs(const unsigned char *bytes, size_t count, SwitchCase *cases) {
    uint32_t runs = 0;
    for (int byte = 0; byte <= UCHAR_MAX; byte++) {
        if (!memchr(bytes, byte, count))
            continue;
        if (runs && cases[runs - 1].high == byte - 1)
            cases[runs - 1].high = byte;
        else
            cases[runs++] = (SwitchCase){byte, byte, .edge = 1};
    }
    return runs;
}

static void make_switch(Instruction *call, const SwitchCase *cases, uint32_t count) {
    Function *function = call->block->function;
    Instruction *test = call->next;
    remark(call, REMARK_PASSED, "character-sets", "literal set", "tests the character without calling '%s'",
           ir_direct_callee(call)->name);
    Builder at = ir_builder_before(call);
    Instruction *byte = ir_convert(&at, IR_I32, ir_convert(&at, IR_U8, call->operands[2]));
    Block *rest = ir_split_block(call), *found = ir_new_block(function);
    at.before = NULL;
    Instruction *ending = ir_emit(&at, OP_SWITCH, IR_VOID, byte, NULL);
    ir_set_edge_count(function, ending, 2);
    ending->exit.edges[0].target = rest;
    ending->exit.edges[1].target = found;
    ending->exit.cases = arena_copy(&function->module->arena, cases, count * sizeof *cases);
    ending->exit.case_count = count;
    Instruction *answer = ir_phi(rest, IR_BOOL, 2);
    for (int is_member = 0; is_member < 2; is_member++) {
        answer->operands[is_member] = ir_integer(function, IR_BOOL, is_member == (test->opcode == OP_NOT_EQUAL));
        answer->incoming[is_member] = is_member ? found : at.block;
    }
    at.block = found;
    ir_jump(&at, rest);
    ir_replace(test, answer);
    ir_remove(call);
}

void expand_character_sets(Function *function) {
    Arena scratch = {0};
    const uint32_t *uses = ir_count_uses(&scratch, function);
    Instructions calls = {0};
    size_t count;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (call, block)
            if (searched_bytes(call, &count) && is_only_tested_for_null(call, uses))
                PUSH(&scratch, calls, call);
    for (size_t i = calls.count; i-- > 0;) {
        SwitchCase cases[UCHAR_MAX];
        const unsigned char *bytes = searched_bytes(calls.items[i], &count);
        uint32_t runs = find_runs(bytes, count, cases);
        if (runs && runs <= whole_parameter(PARAM_SET_RUNS))
            make_switch(calls.items[i], cases, runs);
    }
    if (calls.count)
        ir_tidy(function);
    arena_free(&scratch);
}
