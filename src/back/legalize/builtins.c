// Makes calls of the C library's functions calls of GCC's builtins: to libgccjit, an import named memcpy is an ordinary
// function. Its builtins leave errno alone, so where a result is out of range the library's function is called too.
#include "legalize.h"

#include <math.h>
#include <string.h>

typedef struct LibraryRules {
    bool keeps_errno, keeps_rounding;
} LibraryRules;

// A builtin is worth the check only where GCC would not make the call: for a square root, a square, or constants.
static bool is_worth_checking(const LibraryFunction *known, const Instruction *call) {
    const Instruction *last = call->operands[call->operand_count - 1];
    bool is_constant = call->operands[1]->opcode == OP_CONSTANT && last->opcode == OP_CONSTANT;
    bool is_square = starts_with(known->name, "pow") && last->opcode == OP_CONSTANT && last->number.real == 2;
    return ir_is_float(call->type) && (is_constant || is_square || starts_with(known->name, "sqrt"));
}

static const LibraryFunction *find_known(const LibraryRules *rules, const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    const LibraryFunction *known = callee ? ir_builtin_function(callee) : NULL;
    if (!known || !fits_shape(known->shape, call->signature))
        return NULL;
    bool may_round = strpbrk(known->shape, "fde") && !is_among(known->name, "fabs* copysign*");
    if (rules->keeps_rounding && may_round)
        return NULL;
    return !known->sets_errno || !rules->keeps_errno || is_worth_checking(known, call) ? known : NULL;
}

static Instruction *is_out_of_range(Builder *builder, const Instruction *call, const char *name, Instruction *result) {
    static const long double LIMITS[] = {INFINITY, -INFINITY, 0};
    Instruction *fails = ir_emit(builder, OP_NOT_EQUAL, IR_BOOL, result, result);
    bool may_underflow = is_among(name, "exp exp2* expf expl pow* ldexp*") &&
                         call->operands[1]->opcode == OP_CONSTANT && call->operands[1]->number.real != 0;
    for (int i = 0; !starts_with(name, "sqrt") && i < 2 + may_underflow; i++) {
        Instruction *limit = ir_constant(builder->function, call->type, (Number){.real = LIMITS[i]});
        fails = ir_emit(builder, OP_OR, IR_BOOL, fails, ir_emit(builder, OP_EQUAL, IR_BOOL, result, limit));
    }
    return fails;
}

static void check_range(Instruction *call, const char *name, Instruction *result) {
    Builder builder = ir_builder_before(call);
    Instruction *fails = is_out_of_range(&builder, call, name, result);
    Block *head = call->block, *failing = ir_new_block(builder.function), *rest = ir_split_block(call);
    builder.before = NULL;
    Instruction *branch = ir_branch(&builder, fails, failing, rest);
    branch->exit.evidence = EVIDENCE_PROGRAMMER;
    branch->exit.edges[0].probability = 0;
    branch->exit.edges[1].probability = 1;
    builder.block = failing;
    Instruction *again = ir_copy_instruction(builder.function, call), *phi = ir_phi(rest, call->type, 2);
    ir_insert(failing, NULL, again);
    ir_jump(&builder, rest);
    phi->operands[0] = result, phi->incoming[0] = head;
    phi->operands[1] = again, phi->incoming[1] = failing;
    ir_replace(call, phi);
}

static bool use_builtin(Instruction *call, const void *data) {
    const LibraryRules *rules = data;
    const LibraryFunction *known = find_known(rules, call);
    if (!known)
        return false;
    Builder builder = ir_builder_before(call);
    const char *name = arena_format(&builder.function->module->arena, "__builtin_%s", known->name);
    Instruction *result = call_named(&builder, name, call->type, call->operands + 1, call->signature->count);
    result->scope = call->scope;
    if (known->sets_errno && rules->keeps_errno)
        check_range(call, known->name, result);
    else
        ir_replace(call, result);
    return true;
}

void call_builtins(Function *function, const BackOptions *options) {
    const Symbol *symbol = function->symbol;
    LibraryRules rules = {
        is_flag_on(options, symbol, FEATURE("-fmath-errno -fno-fast-math", "-fno-math-errno -ffast-math -Ofast"), true),
        is_flag_on(options, symbol, FEATURE("-frounding-math", "-fno-rounding-math"), false)};
    if (has_builtins(options, function))
        rewrite_each(function, use_builtin, &rules);
}
