// Answers what a program asks of the compiler: whether a value is a constant, and how large an object is. Then the
// checked functions of _FORTIFY_SOURCE become plain ones wherever they have nothing to check.
#include "opt/opt.h"

#include <string.h>

enum { MOST_ROUNDS = 8 };

Instructions find_queries(Arena *arena, const Function *function, const char *names, uint32_t least_arguments) {
    Instructions calls = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            const Symbol *callee = ir_direct_callee(call);
            if (callee && *callee->name == '_' && is_among(callee->name, names) &&
                call->signature->count >= least_arguments)
                PUSH(arena, calls, call);
        }
    }
    return calls;
}

static void answer_sizes(Arena *arena, Function *function) {
    Instructions sizes = find_queries(arena, function, SIZE_QUERIES, 2);
    for (size_t i = 0; i < sizes.count; i++)
        ir_replace(sizes.items[i], answer_size(sizes.items[i]));
}

static void drop_marks(Arena *arena, Function *function) {
    Instructions marks = find_queries(arena, function, SIZE_MARKS, 2);
    for (size_t i = 0; i < marks.count; i++)
        ir_replace(marks.items[i], marks.items[i]->operands[1]);
    if (marks.count)
        ir_tidy(function);
}

// Only GCC would find out later that these are constants. Returns whether there were any.
static bool measure_literals(Function *function) {
    bool has_changed = false;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (call, block) {
            const LibraryFunction *known =
                ir_calls(call, "strlen") ? ir_builtin_function(ir_direct_callee(call)) : NULL;
            const char *text =
                known && fits_shape(known->shape, call->signature) ? ir_literal_text(call->operands[1]) : NULL;
            if (text)
                ir_replace(call, ir_integer(function, call->type, strlen(text)));
            has_changed |= text != NULL;
        }
    }
    return has_changed;
}

// One answer can make the operand of another a constant, so "no" is said last.
static void answer_constants(Arena *arena, Function *function) {
    for (int round = 1;; round++) {
        Instructions queries = find_queries(arena, function, QUERY_CONSTANT, 1);
        if (queries.count && measure_literals(function)) {
            clean_function(function);
            continue;
        }
        bool says_yes = false;
        for (size_t i = 0; i < queries.count && round < MOST_ROUNDS; i++)
            says_yes |= queries.items[i]->operands[1]->opcode == OP_CONSTANT;
        for (size_t i = 0; i < queries.count; i++) {
            bool is_constant = queries.items[i]->operands[1]->opcode == OP_CONSTANT;
            if (is_constant || !says_yes)
                ir_replace(queries.items[i], ir_integer(function, IR_I32, is_constant));
        }
        if (!queries.count)
            return;
        clean_function(function);
    }
}

static bool cannot_fail(const Instruction *call, const CheckedFunction *checked) {
    const Instruction *room = call->operands[1 + checked->room], *source = call->operands[2];
    if (room->opcode != OP_CONSTANT)
        return false;
    if (room->number.integer == UINT64_MAX)
        return true;
    if (checked->length >= 0)
        return call->operands[1 + checked->length]->opcode == OP_CONSTANT &&
               call->operands[1 + checked->length]->number.integer <= room->number.integer;
    return ends_with(checked->name, "cpy") && source->opcode == OP_ADDRESS && (source->symbol->flags & SYMBOL_STRING) &&
           source->symbol->size <= room->number.integer;
}

static void drop_needless_checks(Arena *arena, Function *function) {
    Instructions calls = find_queries(arena, function, "__mem* __st*", 3);
    for (size_t i = 0; i < calls.count; i++) {
        Instruction *call = calls.items[i];
        const CheckedFunction *checked = find_checked_function(ir_direct_callee(call)->name);
        if (!checked || !checked->name || !fits_shape(checked->shape, call->signature) || !cannot_fail(call, checked))
            continue;
        Builder builder = ir_builder_before(call);
        ir_replace(call, ir_call(&builder, ir_symbol(function->module, checked->name), call->type, call->operands + 1,
                                 checked->room));
    }
    if (calls.count)
        ir_tidy(function);
}

void answer_queries(Function *function) {
    Arena scratch = {0};
    Instructions packs = find_queries(&scratch, function, QUERY_ARGUMENTS " " QUERY_ARGUMENT_COUNT, 0);
    if (packs.count && function->symbol->linkage != LINKAGE_INLINE_ONLY)
        fail_at(packs.items[0]->location, "'%s' passes on its variadic arguments, so every use of it must be inlined",
                function->symbol->source_name);
    bool asks = find_queries(&scratch, function, QUERY_CONSTANT " " SIZE_QUERIES, 1).count;
    if (asks) {
        clean_function(function);
        answer_sizes(&scratch, function);
    }
    drop_marks(&scratch, function);
    if (asks) {
        clean_function(function);
        answer_constants(&scratch, function);
    }
    drop_needless_checks(&scratch, function);
    arena_free(&scratch);
}
