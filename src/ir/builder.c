// Making and editing instructions and blocks.
#include "ir/ir.h"

#include <string.h>

Builder ir_builder_before(Instruction *instruction) {
    return (Builder){instruction->block->function, instruction->block,   instruction,
                     instruction->location,        instruction->context, instruction->bindings};
}

Block *ir_new_block(Function *function) {
    Block *block = NEW(&function->module->arena, Block);
    block->id = (uint32_t)function->blocks.count;
    block->function = function;
    PUSH(&function->module->arena, function->blocks, block);
    return block;
}

Instruction *ir_new_instruction(Function *function, Opcode opcode, IrType type, uint32_t operand_count) {
    Instruction *instruction =
        arena_allocate(&function->module->arena, sizeof *instruction + operand_count * sizeof(Instruction *));
    instruction->opcode = opcode;
    instruction->type = type;
    instruction->id = function->value_count++;
    instruction->operand_count = operand_count;
    instruction->operands = (Instruction **)(instruction + 1);
    return instruction;
}

void ir_insert(Block *block, Instruction *before, Instruction *instruction) {
    instruction->block = block;
    instruction->next = before;
    instruction->previous = before ? before->previous : block->last;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction;
    *(before ? &before->previous : &block->last) = instruction;
}

void ir_remove(Instruction *instruction) {
    Block *block = instruction->block;
    *(instruction->previous ? &instruction->previous->next : &block->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &block->last) = instruction->previous;
    instruction->block = NULL;
}

Instruction *ir_constant(Function *function, IrType type, Number number) {
    Instruction *constant = ir_new_instruction(function, OP_CONSTANT, type, 0);
    constant->number = number;
    return constant;
}

Instruction *ir_integer(Function *function, IrType type, Int128 value) {
    return ir_constant(function, type, (Number){.integer = ir_wrap(type, value)});
}

Instruction *ir_address(Function *function, Symbol *symbol) {
    Instruction *address = ir_new_instruction(function, OP_ADDRESS, IR_PTR, 0);
    address->symbol = symbol;
    return address;
}

Instruction *ir_undefined(Function *function, IrType type) {
    return ir_new_instruction(function, OP_UNDEFINED, type, 0);
}

Instruction *ir_slot(Function *function, uint64_t size, uint32_t alignment, const char *name) {
    Instruction *slot = ir_new_instruction(function, OP_SLOT, IR_PTR, 0);
    slot->slot.size = size;
    slot->slot.alignment = alignment;
    slot->slot.name = name;
    Block *entry = function->blocks.items[0];
    ir_insert(entry, entry->first, slot);
    return slot;
}

Instruction *ir_emit_many(Builder *builder, Opcode opcode, IrType type, Instruction *const *operands, uint32_t count) {
    Instruction *instruction = ir_new_instruction(builder->function, opcode, type, count);
    for (uint32_t i = 0; i < count; i++)
        instruction->operands[i] = operands[i];
    instruction->location = builder->location;
    instruction->context = builder->context;
    instruction->bindings = builder->bindings;
    ir_insert(builder->block, builder->before, instruction);
    return instruction;
}

Instruction *ir_emit(Builder *builder, Opcode opcode, IrType type, Instruction *first, Instruction *second) {
    Instruction *operands[] = {first, second};
    return ir_emit_many(builder, opcode, type, operands, second ? 2 : first ? 1 : 0);
}

Instruction *ir_convert(Builder *builder, IrType type, Instruction *value) {
    Number number;
    if (value->type == type)
        return value;
    if (value->opcode == OP_CONSTANT && ir_fold_convert(type, value->type, value->number, &number))
        return ir_constant(builder->function, type, number);
    if (type == IR_BOOL) {
        Number zero = ir_is_float(value->type) ? (Number){.real = 0} : (Number){.integer = 0};
        return ir_emit(builder, OP_NOT_EQUAL, IR_BOOL, value, ir_constant(builder->function, value->type, zero));
    }
    return ir_emit(builder, OP_CONVERT, type, value, NULL);
}

Instruction *ir_element(Builder *builder, Instruction *base, Instruction *index, int64_t scale) {
    Instruction *element = ir_emit(builder, OP_ELEMENT, IR_PTR, base, ir_convert(builder, IR_I64, index));
    element->scale = scale;
    return element;
}

Instruction *ir_offset(Builder *builder, Instruction *base, int64_t bytes) {
    return bytes ? ir_element(builder, base, ir_integer(builder->function, IR_I64, bytes), 1) : base;
}

Instruction *ir_load(Builder *builder, IrType type, Instruction *address) {
    return ir_emit(builder, OP_LOAD, type, address, NULL);
}

Instruction *ir_store(Builder *builder, Instruction *address, Instruction *value) {
    return ir_emit(builder, OP_STORE, IR_VOID, address, value);
}

Instruction *ir_copy(Builder *builder, Instruction *to, Instruction *from, uint64_t size) {
    Instruction *copy = ir_emit(builder, OP_COPY, IR_VOID, to, from);
    copy->memory.size = size;
    return copy;
}

Instruction *ir_call(Builder *builder, Symbol *callee, IrType result, Instruction *const *arguments, uint32_t count) {
    Arena *arena = &builder->function->module->arena;
    Signature *signature = NEW(arena, Signature);
    *signature = (Signature){{.type = result}, NEW_ARRAY(arena, Passing, count), count, count, false};
    Instruction **operands = NEW_ARRAY(arena, Instruction *, count + 1);
    operands[0] = ir_address(builder->function, callee);
    for (uint32_t i = 0; i < count; i++) {
        operands[i + 1] = arguments[i];
        signature->parameters[i].type = arguments[i]->type;
    }
    if (!(callee->flags & SYMBOL_DEFINED))
        callee->flags |= SYMBOL_FUNCTION;
    Instruction *call = ir_emit_many(builder, OP_CALL, result, operands, count + 1);
    call->signature = signature;
    return call;
}

Instruction *ir_zero(Builder *builder, IrType type) {
    if (!ir_is_vector(type))
        return ir_constant(builder->function, type, (Number){0});
    IrType lane = ir_integer_type(MINIMUM(ir_type_size(type) / 2, 8), true);
    return ir_emit(builder, OP_VECTOR, type, ir_integer(builder->function, lane, 0), NULL);
}

Instruction *ir_extract(Builder *builder, IrType lane_type, Instruction *vector, uint32_t lane) {
    Instruction *extract = ir_emit(builder, OP_EXTRACT, lane_type, vector, NULL);
    extract->index = lane;
    return extract;
}

Instruction *ir_asm_output(Builder *builder, Instruction *statement, uint32_t index) {
    Instruction *output = ir_emit(builder, OP_ASM_OUTPUT, statement->operands[index]->type, statement, NULL);
    output->index = index;
    return output;
}

Instruction *ir_phi(Block *block, IrType type, uint32_t count) {
    Instruction *phi = ir_new_instruction(block->function, OP_PHI, type, count);
    phi->incoming = NEW_ARRAY(&block->function->module->arena, Block *, count);
    ir_insert(block, block->first, phi);
    return phi;
}

void ir_set_edge_count(Function *function, Instruction *ending, uint32_t count) {
    ending->exit.edges = NEW_ARRAY(&function->module->arena, Edge, count);
    ending->exit.edge_count = count;
    for (uint32_t i = 0; i < count; i++)
        ending->exit.edges[i].probability = 1.0 / count;
}

uint32_t ir_likeliest_edge(const Instruction *ending) {
    const Edge *edges = ending->exit.edges;
    uint32_t likeliest = 0;
    for (uint32_t i = 1; i < ending->exit.edge_count; i++)
        likeliest = edges[i].probability > edges[likeliest].probability ? i : likeliest;
    return likeliest;
}

void ir_make_jump(Instruction *ending, Block *target) {
    ending->opcode = OP_JUMP;
    ending->operand_count = ending->site = 0;
    memset(&ending->exit, 0, sizeof ending->exit);
    ir_set_edge_count(target->function, ending, 1);
    ending->exit.edges[0].target = target;
}

Instruction *ir_jump(Builder *builder, Block *target) {
    Instruction *jump = ir_emit(builder, OP_JUMP, IR_VOID, NULL, NULL);
    ir_make_jump(jump, target);
    return jump;
}

Instruction *ir_branch(Builder *builder, Instruction *condition, Block *if_true, Block *if_false) {
    Instruction *branch = ir_emit(builder, OP_BRANCH, IR_VOID, condition, NULL);
    ir_set_edge_count(builder->function, branch, 2);
    branch->exit.edges[0].target = if_true;
    branch->exit.edges[1].target = if_false;
    return branch;
}

void ir_rename_incoming(Block *block, const Block *old_source, Block *new_source) {
    FOR_EACH_PHI (phi, block)
        for (uint32_t i = 0; i < phi->operand_count; i++)
            if (phi->incoming[i] == old_source)
                phi->incoming[i] = new_source;
}

Block *ir_split_block(Instruction *instruction) {
    Block *head = instruction->block, *tail = ir_new_block(head->function);
    tail->first = instruction;
    tail->last = head->last;
    head->last = instruction->previous;
    *(head->last ? &head->last->next : &head->first) = NULL;
    instruction->previous = NULL;
    FOR_EACH_INSTRUCTION (moved, tail)
        moved->block = tail;
    for (uint32_t i = 0; i < tail->last->exit.edge_count; i++)
        ir_rename_incoming(tail->last->exit.edges[i].target, head, tail);
    return tail;
}

Instruction *ir_copy_instruction(Function *function, const Instruction *original) {
    Arena *arena = &function->module->arena;
    Instruction *copy = ir_new_instruction(function, original->opcode, original->type, original->operand_count);
    Instruction **operands = copy->operands;
    uint32_t id = copy->id;
    *copy = *original;
    copy->id = id;
    copy->bindings = original->block && original->block->function == function ? original->bindings : NULL;
    copy->operands = operands;
    for (uint32_t i = 0; i < original->operand_count; i++)
        operands[i] = ir_resolve(original->operands[i]);
    copy->block = NULL;
    copy->previous = copy->next = copy->replacement = NULL;
    if (copy->opcode == OP_PHI)
        copy->incoming = arena_copy(arena, original->incoming, original->operand_count * sizeof(Block *));
    if (OPCODES[copy->opcode].flags & OPCODE_ENDS)
        copy->exit.edges = arena_copy(arena, original->exit.edges, original->exit.edge_count * sizeof(Edge));
    return copy;
}

Symbol *ir_direct_callee(const Instruction *call) {
    if (call->opcode != OP_CALL)
        return NULL;
    const Instruction *callee = ir_resolve(call->operands[0]);
    return callee->opcode == OP_ADDRESS ? callee->symbol : NULL;
}

const Instruction *without_conversions(const Instruction *value) {
    for (int i = 0; i < 6 && value->opcode == OP_CONVERT; i++)
        value = value->operands[0];
    return value;
}

const Instruction *incoming_value(const Instruction *phi, const Block *source) {
    // The ways in are in block order.
    for (uint32_t low = 0, high = phi->operand_count; source && low < high;) {
        uint32_t middle = (low + high) / 2;
        if (phi->incoming[middle] == source)
            return phi->operands[middle];
        if (phi->incoming[middle]->id < source->id)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

IrType ir_accessed_type(const Instruction *access) {
    return access->opcode == OP_LOAD ? access->type : access->opcode == OP_STORE ? access->operands[1]->type : IR_VOID;
}

bool ir_has_effect(const Instruction *instruction) {
    if (instruction->opcode == OP_LOAD)
        return instruction->memory.is_volatile;
    const Symbol *callee = ir_direct_callee(instruction);
    if (callee && (callee->flags & (SYMBOL_CONST | SYMBOL_PURE)) && instruction->type != IR_VOID)
        return false;
    return OPCODES[instruction->opcode].flags & OPCODE_EFFECT;
}

bool ir_same_value(const Instruction *left, const Instruction *right) {
    if (left == right || left->opcode != right->opcode || left->type != right->type)
        return left == right;
    if (left->opcode != OP_CONSTANT)
        return left->opcode == OP_UNDEFINED || (left->opcode == OP_ADDRESS && left->symbol == right->symbol);
    unsigned char left_bytes[sizeof(Number)], right_bytes[sizeof(Number)];
    ir_number_to_bytes(left->type, left->number, left_bytes);
    ir_number_to_bytes(right->type, right->number, right_bytes);
    return !memcmp(left_bytes, right_bytes, ir_type_size(left->type));
}

bool ir_has_opcode(const Function *function, Opcode opcode) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if (instruction->opcode == opcode)
                return true;
    return false;
}

uint32_t *ir_count_uses(Arena *arena, const Function *function) {
    uint32_t *uses = NEW_ARRAY(arena, uint32_t, function->value_count);
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (user, block)
            for (uint32_t i = 0; i < user->operand_count; i++)
                uses[user->operands[i]->id]++;
    return uses;
}
