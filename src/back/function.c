// Emits one function. A value becomes a local, unless its only use is near enough to take it as a subexpression.
#include "emitter.h"
#include "hunch/parameters.h"

// Without optimization, GCC's register allocator takes time in the square of a block's length. An empty
// `asm goto` ends a block in a way that GCC cannot undo.
enum { DEEPEST_EXPRESSION = 24, LONGEST_BLOCK = 256 };

typedef struct Body {
    Arena arena;
    Emitter *emitter;
    gcc_jit_block **blocks;
    gcc_jit_lvalue *
        *phi_inputs; // each predecessor sets this, and the phi's block copies it, so no edge needs splitting
    bool *is_deferred;
    const Barrier *barriers;
    const Instruction **overflow_tests;
    uint32_t *next_input; // by block id: predecessors come in the order in which they are emitted
    Dominators dominators;
    Loops loops;
    const double *exit_scales;
} Body;

static gcc_jit_rvalue *emit_bit_count(Emitter *emitter, const Instruction *instruction, gcc_jit_rvalue *operand) {
    static const char *const NAMES[] = {"clz", "ctz", "popcount"};
    unsigned bits = 8 * ir_type_size(instruction->operands[0]->type);
    const char *name = instruction->opcode == OP_SWAP_BYTES
                           ? arena_format(&emitter->arena, "__builtin_bswap%u", bits)
                           : arena_format(&emitter->arena, "__builtin_%s%s",
                                          NAMES[instruction->opcode - OP_LEADING_ZEROS], bits == 64 ? "l" : "");
    return cast(emitter, call_builtin(emitter, name, &operand, 1), emitter->types[instruction->type]);
}

static gcc_jit_rvalue *emit_operation(Emitter *emitter, const Instruction *instruction) {
    gcc_jit_context *jit = emitter->jit;
    gcc_jit_type *type = emitter->types[instruction->type], *size_type = emitter->types[IR_U64];
    gcc_jit_rvalue *left = value_for(emitter, instruction->operands[0]);
    gcc_jit_rvalue *right = instruction->operand_count > 1 ? value_for(emitter, instruction->operands[1]) : NULL;
    Opcode opcode = instruction->opcode;
    if (OPCODES[opcode].flags & OPCODE_COMPARES)
        return operate(emitter, opcode, type, left, right);
    if (opcode <= OP_NOT)
        return operate(emitter, opcode, type, left, right ? cast(emitter, right, type) : NULL);
    switch (opcode) {
    case OP_CONVERT:
        return convert_value(emitter, left, instruction->operands[0]->type, instruction->type);
    case OP_BITCAST:
        return gcc_jit_context_new_bitcast(jit, NULL, left, type);
    case OP_ELEMENT:
        right = cast(emitter, right, size_type);
        if (instruction->scale != 1)
            right = gcc_jit_context_new_binary_op(jit, NULL, GCC_JIT_BINARY_OP_MULT, size_type, right,
                                                  integer_value(emitter, IR_U64, instruction->scale));
        return offset_address(emitter, left, right);
    default:
        return emit_bit_count(emitter, instruction, left);
    }
}

// NULL unless the instruction negates a signed integer.
static const Instruction *negated_by(const Instruction *instruction) {
    Instruction *const *operands = instruction->operands;
    if (!ir_is_integer(instruction->type) || !ir_is_signed(instruction->type))
        return NULL;
    if (instruction->opcode == OP_SUBTRACT)
        return ir_equals(operands[0], 0) ? operands[1] : NULL;
    bool negates =
        instruction->opcode == OP_NEGATE || (instruction->opcode == OP_MULTIPLY && ir_equals(operands[1], -1));
    return negates ? operands[0] : NULL;
}

// Many programs print the most negative integer by negating it, which overflows, and inlining would let GCC see that.
// So negation wraps, but for loops, where GCC has to recognize an absolute value to vectorize it.
static gcc_jit_rvalue *emit_leniently(Body *body, const Instruction *instruction) {
    Emitter *emitter = body->emitter;
    const Instruction *negated = negated_by(instruction);
    if (!negated || !emitter->is_optimizing || body->loops.of_block[instruction->block->id])
        return emit_operation(emitter, instruction);
    gcc_jit_type *bits = emitter->types[ir_integer_type(ir_type_size(instruction->type), false)];
    return cast(emitter, operate(emitter, OP_NEGATE, bits, cast(emitter, value_for(emitter, negated), bits), NULL),
                emitter->types[instruction->type]);
}

static gcc_jit_rvalue *emit_parameter(Emitter *emitter, const Instruction *instruction) {
    gcc_jit_param *parameter = gcc_jit_function_get_param(emitter->target, (int)instruction->index);
    Passing passing = emitter->function->signature.parameters[instruction->index];
    if (!passing.size)
        return gcc_jit_param_as_rvalue(parameter);
    // The parameter's type is ours, not the program's, so type-based aliasing must not see the two together.
    gcc_jit_lvalue *copy = new_local(emitter, storage_type(emitter, round_up(passing.size, 8)),
                                     slot_name(&emitter->arena, emitter->function, instruction->id));
    gcc_jit_lvalue_set_alignment(copy, MAXIMUM(passing.alignment, 8));
    copy_bytes(emitter, address_of(emitter, copy), address_of(emitter, gcc_jit_param_as_lvalue(parameter)),
               carried_size(passing));
    return address_of(emitter, copy);
}

static gcc_jit_rvalue *emit_instruction(Body *body, const Instruction *instruction) {
    Emitter *emitter = body->emitter;
    gcc_jit_rvalue *operand;
    switch (instruction->opcode) {
    case OP_PARAMETER:
        return emit_parameter(emitter, instruction);
    case OP_SLOT:
        return emit_slot(emitter, instruction);
    case OP_PHI:
        return gcc_jit_lvalue_as_rvalue(body->phi_inputs[instruction->id]);
    case OP_SIMD:
    case OP_SIMD_EFFECT:
        return emit_intrinsic(emitter, instruction);
    case OP_LANEWISE:
    case OP_VECTOR:
    case OP_EXTRACT:
    case OP_INSERT:
        return emit_vector_operation(emitter, instruction);
    case OP_EXTENDED_ASM:
        return emit_extended_asm(emitter, instruction);
    case OP_ASM_OUTPUT:
        return gcc_jit_lvalue_as_rvalue(emitter->asm_outputs[instruction->operands[0]->id][instruction->index]);
    case OP_LOAD:
    case OP_STORE:
    case OP_COPY:
    case OP_CLEAR:
        return emit_memory_access(emitter, instruction);
    case OP_CALL:
        return emit_call(emitter, instruction);
    case OP_FACT:
        if (instruction->fact.kind == FACT_NO_UNROLL && emitter->is_optimizing)
            emit_no_unroll(emitter);
        return NULL;
    case OP_PROBE:
        return NULL;
    case OP_ALLOCATE:
        operand = value_for(emitter, instruction->operands[0]);
        return cast(emitter, call_builtin(emitter, "__builtin_alloca", &operand, 1), emitter->types[IR_PTR]);
    case OP_VA_START:
        emit_va_start(emitter, value_for(emitter, instruction->operands[0]));
        return NULL;
    case OP_ASM:
        return emit_asm(emitter, instruction->text, instruction->type,
                        instruction->operand_count ? value_for(emitter, instruction->operands[0]) : NULL);
    default:
        return emit_leniently(body, instruction);
    }
}

// A load can move down to its user only if nothing between them has an effect. An intrinsic stays where it is,
// since the rounding mode may change.
static void choose_deferred(Body *body, const Function *function) {
    const uint32_t *uses = ir_count_uses(&body->arena, function);
    typedef struct {
        const Block *block;
        uint32_t effects_after, depth; // of the statement that it will be part of
    } Use;
    Use *use_of = NEW_ARRAY(&body->arena, Use, function->value_count);
    FOR_EACH_BLOCK (block, function) {
        uint32_t effects_after = 0;
        for (const Instruction *value = block->last; value && value->opcode != OP_PHI; value = value->previous) {
            Use use = use_of[value->id];
            unsigned flags = OPCODES[value->opcode].flags;
            bool can_move = value->opcode == OP_LOAD
                                ? load_is_expression(body->emitter, value) && use.effects_after == effects_after
                                : (flags & OPCODE_PURE) && value->opcode != OP_SIMD;
            body->is_deferred[value->id] =
                can_move && uses[value->id] == 1 && use.block == block && use.depth < DEEPEST_EXPRESSION;
            effects_after += (flags & OPCODE_EFFECT) || (value->opcode == OP_LOAD && value->memory.is_volatile);
            Use own = body->is_deferred[value->id] ? (Use){block, use.effects_after, use.depth + 1}
                                                   : (Use){block, effects_after, 0};
            // These use an operand twice, or after they have written to memory.
            if (value->opcode == OP_VA_START || (value->opcode == OP_VECTOR && value->operand_count == 1) ||
                (value->opcode == OP_CALL && value->signature->result.size) ||
                (value->opcode >= OP_LOAD && value->opcode <= OP_CLEAR && value->memory.is_volatile))
                own.block = NULL;
            // Within one expression GCC would fold a constant offset back into the index.
            if (value->opcode == OP_ELEMENT && value->operands[1]->opcode == OP_CONSTANT &&
                value->operands[0]->opcode == OP_ELEMENT)
                own.block = NULL;
            for (uint32_t i = 0; i < value->operand_count; i++)
                use_of[value->operands[i]->id] = own;
        }
    }
}

static void emit_branch(Body *body, const Instruction *branch) {
    Emitter *emitter = body->emitter;
    const Edge *edges = branch->exit.edges;
    gcc_jit_rvalue *condition = value_for(emitter, branch->operands[0]);
    Hint hint = emitter->is_optimizing
                    ? hint_for(emitter->options, &body->loops, &body->dominators, body->exit_scales, branch)
                    : (Hint){.edge = -1};
    bool flips = hint.edge == 1;
    if (flips)
        condition = gcc_jit_context_new_unary_op(emitter->jit, NULL, GCC_JIT_UNARY_OP_LOGICAL_NEGATE,
                                                 emitter->types[IR_BOOL], condition);
    if (hint.edge >= 0)
        condition = gcc_jit_context_new_comparison(emitter->jit, emitter->location, GCC_JIT_COMPARISON_NE,
                                                   call_hint(emitter, condition, hint.probability),
                                                   integer_value(emitter, IR_I64, 0));
    gcc_jit_block_end_with_conditional(emitter->block, emitter->location, condition,
                                       body->blocks[edges[flips].target->id], body->blocks[edges[!flips].target->id]);
}

// GCC takes quadratic time to group cases into tables, so a very wide switch is first cut up by comparisons.
static void emit_cases(Body *body, const Instruction *ending, gcc_jit_block *block, gcc_jit_rvalue *value,
                       const SwitchCase *ranges, uint32_t count) {
    Emitter *emitter = body->emitter;
    IrType type = ending->operands[0]->type;
    if (count > MAXIMUM(whole_parameter(PARAM_SWITCH_CASES), 1)) {
        uint32_t half = count / 2;
        gcc_jit_block *below = gcc_jit_function_new_block(emitter->target, NULL),
                      *above = gcc_jit_function_new_block(emitter->target, NULL);
        gcc_jit_rvalue *is_below = gcc_jit_context_new_comparison(emitter->jit, NULL, GCC_JIT_COMPARISON_LT, value,
                                                                  integer_value(emitter, type, ranges[half].low));
        gcc_jit_block_end_with_conditional(block, emitter->location, is_below, below, above);
        emit_cases(body, ending, below, value, ranges, half);
        emit_cases(body, ending, above, value, ranges + half, count - half);
        return;
    }
    gcc_jit_case **cases = NEW_ARRAY(&body->arena, gcc_jit_case *, count);
    for (uint32_t i = 0; i < count; i++)
        cases[i] = gcc_jit_context_new_case(emitter->jit, integer_value(emitter, type, ranges[i].low),
                                            integer_value(emitter, type, ranges[i].high),
                                            body->blocks[ending->exit.edges[ranges[i].edge].target->id]);
    gcc_jit_block_end_with_switch(block, emitter->location, value, body->blocks[ending->exit.edges[0].target->id],
                                  (int)count, cases);
}

static void emit_switch(Body *body, const Instruction *ending) {
    Emitter *emitter = body->emitter;
    gcc_jit_rvalue *value = value_for(emitter, ending->operands[0]);
    if (ending->exit.case_count > whole_parameter(PARAM_SWITCH_CASES)) { // it is read more than once
        gcc_jit_lvalue *local = new_local(emitter, emitter->types[ending->operands[0]->type], NULL);
        assign(emitter, local, value);
        value = gcc_jit_lvalue_as_rvalue(local);
    }
    emit_cases(body, ending, emitter->block, value, ending->exit.cases, ending->exit.case_count);
}

static void emit_ending(Body *body, const Instruction *ending) {
    Emitter *emitter = body->emitter;
    for (uint32_t i = 0; i < ending->exit.edge_count; i++) {
        const Block *target = ending->exit.edges[i].target;
        uint32_t input = body->next_input[target->id]++;
        FOR_EACH_PHI (phi, target)
            assign(emitter, body->phi_inputs[phi->id], value_for(emitter, phi->operands[input]));
    }
    Passing result = emitter->function->signature.result;
    if (ending->opcode == OP_BRANCH) {
        emit_branch(body, ending);
    } else if (ending->opcode == OP_SWITCH) {
        emit_switch(body, ending);
    } else if (ending->opcode == OP_JUMP) {
        gcc_jit_block_end_with_jump(emitter->block, emitter->location, body->blocks[ending->exit.edges[0].target->id]);
    } else if (ending->opcode == OP_UNREACHABLE) {
        gcc_jit_block_add_eval(emitter->block, emitter->location,
                               call_builtin(emitter, "__builtin_unreachable", NULL, 0));
        gcc_jit_block_end_with_jump(emitter->block, NULL, emitter->block);
    } else if (result.type == IR_VOID) {
        gcc_jit_block_end_with_void_return(emitter->block, emitter->location);
    } else {
        gcc_jit_rvalue *value = value_for(emitter, ending->operands[0]);
        gcc_jit_block_end_with_return(emitter->block, emitter->location,
                                      result.size ? aggregate_value(emitter, result, value) : value);
    }
}

static void emit_block(Body *body, const Block *block) {
    Emitter *emitter = body->emitter;
    uint32_t length = 0;
    FOR_EACH_INSTRUCTION (instruction, block) {
        if (++length % LONGEST_BLOCK == 0 && !emitter->is_optimizing) {
            gcc_jit_block *rest = gcc_jit_function_new_block(emitter->target, "rest"); // such a target needs a name
            gcc_jit_block_end_with_extended_asm_goto(emitter->block, emitter->location, "", 1, &rest, rest);
            emitter->block = rest;
        }
        // The prologue must be one row of the line table, whatever the places of the parameters.
        Location location =
            instruction->opcode == OP_PARAMETER ? emitter->function->symbol->location : instruction->location;
        if (instruction->context && location.file && is_described(emitter->plan) && !emitter->options->coverage_stem)
            location.file =
                arena_format(&body->arena, "%s" CONTEXT_MARK "%u>", location.file, instruction->context->id);
        emitter->location = backend_location(emitter, location);
        if (instruction == block->last) {
            emit_ending(body, instruction);
            return;
        }
        if (emitter->values[instruction->id]) // it came with a checked operation
            continue;
        if (body->overflow_tests[instruction->id])
            emit_checked_operation(emitter, body->overflow_tests[instruction->id]);
        gcc_jit_rvalue *value = emitter->values[instruction->id] = emit_instruction(body, instruction);
        if (!value || (body->is_deferred[instruction->id] && !body->barriers[instruction->id]) ||
            instruction->opcode == OP_SLOT || instruction->opcode == OP_PARAMETER)
            continue;
        gcc_jit_lvalue *local = new_local(emitter, emitter->types[instruction->type], NULL);
        assign(emitter, local, behind_barrier(emitter, value, instruction->type, body->barriers[instruction->id]));
        emitter->values[instruction->id] = gcc_jit_lvalue_as_rvalue(local);
    }
}

static void find_slot_types(Body *body, const Function *function) {
    body->emitter->slot_types = NEW_ARRAY(&body->arena, IrType, function->value_count);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (access, block) {
            IrType type = access->opcode == OP_LOAD    ? access->type
                          : access->opcode == OP_STORE ? access->operands[1]->type
                                                       : IR_VOID;
            if (type > IR_BOOL && access->operands[0]->opcode == OP_SLOT &&
                access->operands[0]->slot.size == ir_type_size(type))
                body->emitter->slot_types[access->operands[0]->id] = type;
        }
    }
}

void emit_function(Emitter *emitter, const Function *function) {
    Body body = {.emitter = emitter};
    Arena *arena = &body.arena;
    emitter->function = function;
    emitter->target = emitter->symbols[function->symbol->id].definition;
    emitter->values = NEW_ARRAY(arena, gcc_jit_rvalue *, function->value_count);
    emitter->asm_outputs = NEW_ARRAY(arena, gcc_jit_lvalue **, function->value_count);
    emitter->local_count = 0;
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        emitter->scratch[type] = NULL;
    body.blocks = NEW_ARRAY(arena, gcc_jit_block *, function->blocks.count);
    body.next_input = NEW_ARRAY(arena, uint32_t, function->blocks.count);
    body.phi_inputs = NEW_ARRAY(arena, gcc_jit_lvalue *, function->value_count);
    body.is_deferred = NEW_ARRAY(arena, bool, function->value_count);
    body.dominators = find_dominators(arena, function);
    body.loops = find_loops(arena, function, &body.dominators);
    choose_deferred(&body, function);
    body.exit_scales = exit_scales(arena, function, &body.loops);
    body.barriers = choose_barriers(arena, emitter, &body.loops);
    body.overflow_tests = find_overflow_tests(arena, emitter);
    emitter->shared_slots = share_slots(arena, emitter->plan, function);
    if (!emitter->is_optimizing)
        find_slot_types(&body, function);
    FOR_EACH_BLOCK (block, function) {
        body.blocks[block->id] = gcc_jit_function_new_block(emitter->target, NULL);
        FOR_EACH_PHI (phi, block)
            body.phi_inputs[phi->id] = new_local(emitter, emitter->types[phi->type], NULL);
    }
    FOR_EACH_BLOCK (block, function) {
        emitter->block = body.blocks[block->id];
        emitter->location = backend_location(emitter, function->symbol->location);
        if (!block->id && calls_va_start(function))
            save_variadic_registers(emitter);
        if (!block->id && emitter->is_optimizing && function->entry_count > 0 && body.loops.all.count)
            seem_to_return(emitter);
        emit_block(&body, block);
    }
    arena_free(arena);
}
