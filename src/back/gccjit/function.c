// Emits one function, block by block.
#include "emitter.h"

typedef struct FunctionEmitter {
    Arena arena;
    Emitter *emitter;
    gcc_jit_block **blocks;
    gcc_jit_lvalue **phi_inputs; // each predecessor sets this and the phi's block copies it, so no edge needs splitting
    uint32_t *next_input;        // by block id: predecessors come in the order in which they are emitted
    Schedule schedule;
    Locals *expiring;   // by position
    IrType *slot_types; // of the slots that hold one scalar, if GCC does not optimize
} FunctionEmitter;

static gcc_jit_rvalue *new_memory(Emitter *emitter, const Instruction *holder, gcc_jit_type *type, uint32_t alignment,
                                  const char *name) {
    // A sanitizer's report gives the variable's own name.
    gcc_jit_lvalue *local =
        new_variable(emitter, type,
                     is_described(emitter->plan) ? frame_name(&emitter->arena, name, emitter->function, holder) : name);
    gcc_jit_lvalue_set_alignment(local, MAXIMUM(alignment, 1));
    return address_of(emitter, local);
}

// Without optimization, a slot that holds one scalar is a variable of that type, which GCC reaches more directly.
static gcc_jit_rvalue *emit_slot(FunctionEmitter *body, const Instruction *slot) {
    Emitter *emitter = body->emitter;
    if (slot->operand_count)
        return value_for(emitter, slot->operands[0]);
    uint64_t size = MAXIMUM(slot->slot.size, 1); // each has an address of its own
    bool may_be_buffer = emitter->protects_stack && slot->slot.contents != CONTENTS_SCALARS && slot->slot.name;
    IrType scalar = body->slot_types && !may_be_buffer ? body->slot_types[slot->id] : IR_VOID;
    gcc_jit_type *type = scalar                    ? emitter->types[scalar]
                         : emitter->protects_stack ? protected_type(emitter, size, slot->slot.contents)
                                                   : storage_type(emitter, size);
    return new_memory(emitter, slot, type, MAXIMUM(slot->slot.alignment, ir_type_size(scalar)), slot->slot.name);
}

static gcc_jit_rvalue *emit_parameter(Emitter *emitter, const Instruction *instruction) {
    gcc_jit_param *parameter = gcc_jit_function_get_param(emitter->target, (int)instruction->index);
    Passing passing = emitter->function->signature.parameters[instruction->index];
    if (!passing.size)
        return gcc_jit_param_as_rvalue(parameter);
    gcc_jit_rvalue *address = address_of(emitter, gcc_jit_param_as_lvalue(parameter));
    if (is_passed_as_storage(passing))
        return address;
    // The parameter's type is ours, not the program's, so type-based aliasing must not see the two together.
    gcc_jit_rvalue *copy = new_memory(emitter, instruction, storage_type(emitter, round_up(passing.size, 8)),
                                      MAXIMUM(passing.alignment, 8), NULL);
    copy_carried(emitter, copy, address, passing);
    return copy;
}

static gcc_jit_rvalue *emit_instruction(FunctionEmitter *body, const Instruction *instruction) {
    Emitter *emitter = body->emitter;
    gcc_jit_rvalue *operand;
    switch (instruction->opcode) {
    case OP_PARAMETER:
        return emit_parameter(emitter, instruction);
    case OP_SLOT:
        return emit_slot(body, instruction);
    case OP_PHI:
        return gcc_jit_lvalue_as_rvalue(body->phi_inputs[instruction->id]);
    case OP_EXTENDED_ASM:
        return emit_extended_asm(emitter, instruction);
    case OP_ASM_OUTPUT:
        operand = gcc_jit_lvalue_as_rvalue(emitter->outputs[instruction->operands[0]->id][instruction->index]);
        return view_as(emitter, operand, emitter->types[instruction->type]);
    case OP_OVERFLOWED:
        return gcc_jit_lvalue_as_rvalue(*emitter->outputs[instruction->operands[0]->id]);
    case OP_LOAD:
    case OP_STORE:
    case OP_COPY:
    case OP_CLEAR:
        return emit_memory_access(emitter, instruction);
    case OP_CALL:
        return emit_call(emitter, instruction);
    case OP_FACT:
        emit_fact(emitter, instruction);
        return NULL;
    case OP_PROBE:
        return NULL;
    case OP_ALLOCATE:
        operand = value_for(emitter, instruction->operands[0]);
        return cast(emitter, call_builtin(emitter, "__builtin_alloca", &operand, 1), emitter->types[IR_PTR]);
    case OP_ASM:
        operand = instruction->operand_count ? value_for(emitter, instruction->operands[0]) : NULL;
        return emit_asm(emitter, instruction->text, instruction->type, operand);
    default:
        return emit_operation(emitter, instruction);
    }
}

static gcc_jit_rvalue *with_hint(Emitter *emitter, gcc_jit_rvalue *condition, double probability) {
    gcc_jit_rvalue *arguments[] = {condition, integer_value(emitter, IR_I64, 1),
                                   constant_value(emitter, IR_F64, (Number){.real = probability})};
    return operate(emitter, OP_NOT_EQUAL, NULL,
                   call_builtin(emitter, "__builtin_expect_with_probability", arguments, 3),
                   integer_value(emitter, IR_I64, 0));
}

static void emit_branch(FunctionEmitter *body, const Instruction *branch) {
    Emitter *emitter = body->emitter;
    bool is_hinted = emitter->is_optimizing && branch->exit.evidence != EVIDENCE_NONE,
         flips = is_hinted && branch->exit.is_inverted;
    const Edge *edges = branch->exit.edges;
    gcc_jit_rvalue *condition = value_for(emitter, branch->operands[0]);
    if (flips)
        condition = operate(emitter, OP_NOT, emitter->types[IR_BOOL], condition, NULL);
    if (is_hinted)
        condition = with_hint(emitter, condition, edges[flips].probability);
    gcc_jit_block_end_with_conditional(emitter->block, emitter->location, condition,
                                       body->blocks[edges[flips].target->id], body->blocks[edges[!flips].target->id]);
}

static void emit_switch(FunctionEmitter *body, const Instruction *ending) {
    Emitter *emitter = body->emitter;
    IrType type = ending->operands[0]->type;
    gcc_jit_rvalue *value = value_for(emitter, ending->operands[0]);
    gcc_jit_case **cases = NEW_ARRAY(&body->arena, gcc_jit_case *, ending->exit.case_count);
    for (uint32_t i = 0; i < ending->exit.case_count; i++) {
        SwitchCase range = ending->exit.cases[i];
        cases[i] = gcc_jit_context_new_case(emitter->jit, integer_value(emitter, type, range.low),
                                            integer_value(emitter, type, range.high),
                                            body->blocks[ending->exit.edges[range.edge].target->id]);
    }
    gcc_jit_block_end_with_switch(emitter->block, emitter->location, value,
                                  body->blocks[ending->exit.edges[0].target->id], (int)ending->exit.case_count, cases);
}

static void emit_ending(FunctionEmitter *body, const Instruction *ending) {
    Emitter *emitter = body->emitter;
    for (uint32_t i = 0; i < ending->exit.edge_count; i++) {
        const Block *target = ending->exit.edges[i].target;
        uint32_t input = body->next_input[target->id]++;
        FOR_EACH_PHI (phi, target)
            assign(emitter, body->phi_inputs[phi->id], value_for(emitter, phi->operands[input]));
    }
    // GCC crashes on a required tail call that is the last thing in its block. What follows one is never reached.
    if (ending->previous && ir_is_tail_call(ending->previous))
        emit_asm(emitter, "", IR_VOID, NULL);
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

static void emit_value(FunctionEmitter *body, const Instruction *instruction) {
    Emitter *emitter = body->emitter;
    gcc_jit_rvalue *value = emitter->values[instruction->id] = emit_instruction(body, instruction);
    bool is_named = instruction->opcode == OP_SLOT || instruction->opcode == OP_PARAMETER;
    bool is_idle = instruction->opcode == OP_EXTENDED_ASM && !instruction->assembly->label_count;
    if (!value || body->schedule.is_deferred[instruction->id] || is_named || is_idle)
        return;
    gcc_jit_type *type = emitter->types[instruction->type];
    gcc_jit_lvalue *local =
        emitter->is_optimizing && is_described(emitter->plan)
            ? new_variable(emitter, type, frame_name(&emitter->arena, NULL, emitter->function, instruction))
            : new_local(emitter, type);
    assign(emitter, local, value);
    emitter->values[instruction->id] = gcc_jit_lvalue_as_rvalue(local);
}

static void emit_block(FunctionEmitter *body, const Block *block) {
    Emitter *emitter = body->emitter;
    emitter->block = body->blocks[block->id];
    FOR_EACH_INSTRUCTION (instruction, block) {
        emitter->location = jit_location(emitter, emitter->function, instruction);
        emitter->held =
            &body->expiring[MINIMUM(body->schedule.last_use[instruction->id], emitter->function->value_count)];
        (instruction == block->last ? emit_ending : emit_value)(body, instruction);
        release_locals(emitter, &body->expiring[instruction->id]);
    }
}

static IrType *find_slot_types(Arena *arena, const Function *function) {
    IrType *types = NEW_ARRAY(arena, IrType, function->value_count);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (access, block) {
            IrType type = ir_accessed_type(access);
            if (type > IR_BOOL && access->operands[0]->opcode == OP_SLOT &&
                access->operands[0]->slot.size == ir_type_size(type))
                types[access->operands[0]->id] = type;
        }
    }
    return types;
}

// With counts, GCC takes the last block to run whenever the function does, so that should be a return.
static void make_blocks(FunctionEmitter *body, const Function *function) {
    bool is_counted = gives_counts(body->emitter->options, function);
    for (int are_late = 0; are_late < 2; are_late++)
        FOR_EACH_BLOCK (block, function)
            if (are_late == (is_counted && block->id && block->last->opcode == OP_RETURN))
                body->blocks[block->id] = gcc_jit_function_new_block(body->emitter->target, NULL);
}

void emit_function(Emitter *emitter, const Function *function) {
    FunctionEmitter body = {.emitter = emitter};
    Arena *arena = &body.arena;
    emitter->function = function;
    emitter->target = emitter->symbols[function->symbol->id].definition;
    emitter->values = NEW_ARRAY(arena, gcc_jit_rvalue *, function->value_count);
    emitter->outputs = NEW_ARRAY(arena, gcc_jit_lvalue **, function->value_count);
    emitter->use_counts = ir_count_uses(arena, function);
    emitter->local_count = 0;
    emitter->spare_locals = (Map){0};
    for (IrType type = 0; type < IR_TYPE_COUNT; type++)
        emitter->scratch[type] = NULL;
    body.blocks = NEW_ARRAY(arena, gcc_jit_block *, function->blocks.count);
    body.next_input = NEW_ARRAY(arena, uint32_t, function->blocks.count);
    body.phi_inputs = NEW_ARRAY(arena, gcc_jit_lvalue *, function->value_count);
    body.expiring = NEW_ARRAY(arena, Locals, function->value_count + 1);
    body.schedule = schedule_function(arena, emitter);
    body.slot_types = emitter->is_optimizing ? NULL : find_slot_types(arena, function);
    make_blocks(&body, function);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_PHI (phi, block)
            body.phi_inputs[phi->id] = new_variable(emitter, emitter->types[phi->type], NULL);
    }
    FOR_EACH_BLOCK (block, function)
        emit_block(&body, block);
    arena_free(arena);
}
