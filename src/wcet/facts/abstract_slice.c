// Finds the instructions that control can depend on, which are all that abstract execution runs.
#include "abstract.h"

static void require(TaskPlan *task, FunctionPlan *plan, Instruction *value, Instructions *pending) {
    if (is_tracked(value->type) && !plan->matters[value->id]) {
        plan->matters[value->id] = true;
        task->slice_size++;
        PUSH(task->arena, *pending, value);
    }
}

// The variable or slot that an address is in, or NULL if it comes from elsewhere.
static const Instruction *base_of(const Instruction *address) {
    while (address->opcode == OP_ELEMENT)
        address = address->operands[0];
    return address->opcode == OP_ADDRESS || address->opcode == OP_SLOT ? address : NULL;
}

// Where the sizes of the loads that can read an object are summed.
static unsigned *sizes_for(const TaskPlan *task, const Instruction *base) {
    size_t symbols = task->module->symbols.count;
    return &task->sizes_by_object[!base ? symbols + 1 : base->opcode == OP_SLOT ? symbols : base->symbol->id];
}

static void note_load(TaskPlan *task, const Instruction *load) {
    const Instruction *base = base_of(load->operands[0]);
    if (base && base->opcode == OP_ADDRESS && base->symbol->flags & SYMBOL_READ_ONLY)
        return;
    task->loaded_sizes |= ir_type_size(load->type);
    *sizes_for(task, base) |= ir_type_size(load->type);
}

// A stored value matters if a load of its size, or of a part of it, may read it.
static bool may_be_loaded(const TaskPlan *task, const Instruction *store) {
    const Instruction *base = base_of(store->operands[0]);
    bool is_global = base && base->opcode == OP_ADDRESS; // a slot is often copied elsewhere
    unsigned sizes = is_global ? *sizes_for(task, base) | *sizes_for(task, NULL) : task->loaded_sizes;
    return sizes & (2 * ir_type_size(store->operands[1]->type) - 1);
}

bool writes_memory(const Instruction *instruction) {
    return instruction->opcode == OP_STORE || instruction->opcode == OP_COPY || instruction->opcode == OP_CLEAR;
}

// The plan of a call's callee, if the call is sure to go there.
static FunctionPlan *callee_plan(const TaskPlan *task, const Instruction *call) {
    const Symbol *callee = ir_direct_callee(call);
    bool is_plain = callee && callee->function && ir_signatures_match(call->signature, &callee->function->signature);
    return is_plain ? task->functions[callee->id] : NULL;
}

static void require_arguments(TaskPlan *task, FunctionPlan *plan, const Instruction *call, Instructions *pending) {
    FunctionPlan *callee = callee_plan(task, call);
    const Symbol *symbol = ir_direct_callee(call);
    bool is_external = symbol && !symbol->function && !symbol->alias_of;
    bool needs_all = is_external ? task->loaded_sizes || plan->matters[call->id] : !callee;
    for (uint32_t i = 0; i < call->operand_count; i++)
        if (!i || needs_all || call->operands[i] == size_argument(call) ||
            (i > call->signature->count && task->loaded_sizes))
            require(task, plan, call->operands[i], pending);
    if (!callee) {
        task->slice_size += !is_external && plan->matters[call->id] && !task->indirect_results_matter;
        task->indirect_results_matter |= !is_external && plan->matters[call->id];
        return;
    }
    FOR_EACH_INSTRUCTION (parameter, callee->function->blocks.items[0])
        if (parameter->opcode == OP_PARAMETER && callee->matters[parameter->id])
            require(task, plan, call->operands[1 + parameter->index], pending);
    task->slice_size += plan->matters[call->id] && !callee->result_matters;
    callee->result_matters |= plan->matters[call->id];
}

static bool is_needed(const TaskPlan *task, const FunctionPlan *plan, const Instruction *user, uint32_t operand) {
    if (user->opcode == OP_RETURN)
        return plan->function->signature.result.size ? task->loaded_sizes : plan->result_matters;
    if (user->opcode == OP_STORE && operand == 1)
        return may_be_loaded(task, user);
    return OPCODES[user->opcode].flags & OPCODE_ENDS || (writes_memory(user) && task->loaded_sizes);
}

static void find_slice(TaskPlan *task, FunctionPlan *plan) {
    Instructions pending = {0};
    plan->result_matters |= task->indirect_results_matter && task->graph.is_address_taken[plan->function->symbol->id];
    FOR_EACH_BLOCK (block, plan->function) {
        FOR_EACH_INSTRUCTION (user, block) {
            if (user->opcode == OP_CALL)
                require_arguments(task, plan, user, &pending);
            for (uint32_t i = 0; i < user->operand_count; i++)
                if (is_needed(task, plan, user, i))
                    require(task, plan, user->operands[i], &pending);
        }
    }
    while (pending.count) {
        const Instruction *value = POP(pending);
        if (value->opcode == OP_CALL || (value->opcode == OP_LOAD && value->memory.is_volatile))
            continue;
        if (value->opcode == OP_LOAD)
            note_load(task, value);
        for (uint32_t i = 0; i < value->operand_count; i++)
            require(task, plan, value->operands[i], &pending);
    }
}

bool leaves_its_loop(const FunctionPlan *plan, const Block *block) {
    const Loop *loop = plan->loops.of_block[block->id];
    for (uint32_t i = 0; loop && i < block->last->exit.edge_count; i++)
        if (!loop_contains(&plan->loops, loop, block->last->exit.edges[i].target))
            return true;
    return false;
}

// The values from which the loops' exit tests are computed, other than through memory or a call.
static bool *find_steering(Arena *arena, const FunctionPlan *plan) {
    bool *steers = NEW_ARRAY(arena, bool, plan->function->value_count);
    Instructions pending = {0};
    FOR_EACH_BLOCK (block, plan->function)
        if (leaves_its_loop(plan, block))
            PUSH(arena, pending, block->last);
    while (pending.count) {
        const Instruction *user = POP(pending);
        for (uint32_t i = 0; i < user->operand_count; i++) {
            Instruction *value = user->operands[i];
            if (!steers[value->id] && (value->opcode == OP_PHI || OPCODES[value->opcode].flags & OPCODE_PURE))
                PUSH(arena, pending, value);
            steers[value->id] = true;
        }
    }
    return steers;
}

static bool is_step(const TaskPlan *task, const FunctionPlan *plan, const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    if (opcode == OP_PARAMETER || opcode == OP_SLOT || opcode == OP_FACT || OPCODES[opcode].flags & OPCODE_ENDS)
        return false;
    bool has_effect = OPCODES[opcode].flags & OPCODE_EFFECT && opcode != OP_MARK;
    return plan->matters[instruction->id] || opcode == OP_CALL || (has_effect && task->loaded_sizes);
}

static void list_steps(TaskPlan *task, FunctionPlan *plan) {
    Arena *arena = task->arena;
    Liveness liveness = find_liveness(arena, plan->function);
    const bool *steers = plan->steers = find_steering(arena, plan);
    FOR_EACH_BLOCK (block, plan->function) {
        BlockPlan *own = &plan->blocks[block->id];
        const Instructions *live_in = &liveness.live_in[block->id];
        for (size_t i = 0; i < live_in->count; i++)
            if (plan->matters[live_in->items[i]->id])
                PUSH(arena, own->live, live_in->items[i]);
        FOR_EACH_INSTRUCTION (instruction, block) {
            bool is_given = instruction->opcode == OP_PHI || instruction->opcode == OP_PARAMETER;
            if (is_given && plan->matters[instruction->id])
                PUSH(arena, own->live, instruction);
            if (is_step(task, plan, instruction))
                PUSH(arena, *(instruction->opcode == OP_PHI ? &own->phis : &own->steps), instruction);
        }
        for (size_t i = 0; i < own->live.count; i++)
            if (steers[own->live.items[i]->id])
                PUSH(arena, own->keys, own->live.items[i]);
    }
    for (size_t i = 0; i < plan->loops.all.count; i++)
        plan->loop_plans[i].counting_test = find_counting_test(plan, plan->loop_plans[i].loop);
}

static Interval fixed_value(const Instruction *value) {
    if (value->opcode == OP_ADDRESS)
        return symbol_interval(value->symbol);
    bool is_number = value->opcode == OP_CONSTANT && is_tracked(value->type);
    return is_number ? exact_interval(value->type, ir_wrap(value->type, value->number.integer))
                     : any_interval(value->type);
}

static void list_fixed_values(Arena *arena, FunctionPlan *plan) {
    FOR_EACH_BLOCK (block, plan->function) {
        FOR_EACH_INSTRUCTION (user, block) {
            for (uint32_t i = 0; i < user->operand_count; i++)
                if (!user->operands[i]->block)
                    plan->fixed[user->operands[i]->id] = fixed_value(user->operands[i]);
            if (user->opcode == OP_SLOT ||
                (user->opcode == OP_PARAMETER && plan->function->signature.parameters[user->index].size)) {
                plan->fixed[user->id].object = (uint32_t)plan->objects.count;
                PUSH(arena, plan->objects, user);
            }
        }
    }
}

void slice_task(TaskPlan *task) {
    const Module *module = task->module;
    task->sizes_by_object = NEW_ARRAY(task->arena, unsigned, module->symbols.count + 2);
    for (size_t before = SIZE_MAX; before != task->slice_size;) {
        before = task->slice_size;
        for (size_t id = 0; id < module->symbols.count; id++)
            if (task->functions[id])
                find_slice(task, task->functions[id]);
    }
    for (size_t id = 0; id < module->symbols.count; id++) {
        if (task->functions[id]) {
            list_fixed_values(task->arena, task->functions[id]);
            list_steps(task, task->functions[id]);
        }
    }
}
