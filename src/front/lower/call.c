// Lowers calls and va_arg by the System V ABI. A struct returned in memory becomes a hidden first pointer here.
#include "lower.h"

#include <string.h>

// Empty structs are not passed at all. `named_count` is SIZE_MAX if the function is not variadic.
Signature lower_signature(Lowering *lowering, const Type *result, const Type *const *parameters, size_t count,
                          size_t named_count) {
    Signature signature = {classify_result(result), NEW_ARRAY(&lowering->unit->module->arena, Passing, count + 1),
                           .is_variadic = named_count != SIZE_MAX};
    if (is_returned_in_memory(result))
        signature.result = signature.parameters[signature.count++] = (Passing){.type = IR_PTR};
    signature.named_count = signature.count;
    const Passing *passings = classify_arguments(&lowering->unit->front->arena, result, parameters, count);
    for (size_t i = 0; i < count; i++) {
        Passing passing = signature.parameters[signature.count] = passings[i];
        signature.count += passing.type != IR_VOID;
        signature.named_count += passing.type != IR_VOID && i < named_count;
    }
    return signature;
}

static uint32_t flags_of_callee(const Expression *callee) {
    bool is_named = callee->kind == EXPRESSION_ADDRESS && callee->left->kind == EXPRESSION_ENTITY;
    return is_named ? callee->left->entity->attributes.symbol_flags : 0;
}

static void follow_callee(Lowering *lowering, const Expression *call) {
    if (flags_of_callee(call->left) & SYMBOL_RETURNS_TWICE) {
        lowering->calls_setjmp = true;
        lowering->last_target = lowering->scope_count;
    }
    if (flags_of_callee(call->left) & SYMBOL_NORETURN) {
        ir_emit(&lowering->at, OP_UNREACHABLE, IR_VOID, NULL, NULL);
        end_path(lowering);
    }
}

// Code that cannot call the C library, such as an ifunc resolver, counts on GCC to expand __builtin_memcpy and a
// clearing __builtin_memset of a constant size, even where it expands no plain call. NULL if this is no such call.
static Instruction *expand_block_builtin(Lowering *lowering, const Expression *call, Instruction *const *values) {
    enum { LARGEST_EXPANDED = 8192 };
    const FrontOptions *options = lowering->unit->front->options;
    const Expression *callee = call->left->kind == EXPRESSION_ADDRESS ? call->left->left : call->left;
    if (!callee->is_named_as_builtin || call->arguments->count != 3 || (options->optimizes && !options->no_builtins))
        return NULL;
    const char *name = callee->entity->name->text;
    bool clears = !strcmp(name, "memset") && values[1]->opcode == OP_CONSTANT && !values[1]->number.integer;
    Int128 size =
        values[2]->opcode == OP_CONSTANT && (clears || !strcmp(name, "memcpy")) ? values[2]->number.integer : 0;
    if (size <= 0 || size > LARGEST_EXPANDED)
        return NULL;
    locate(lowering, call->position);
    if (clears)
        ir_emit(&lowering->at, OP_CLEAR, IR_VOID, values[0], NULL)->memory.size = (uint64_t)size;
    else
        ir_copy(&lowering->at, values[0], values[1], (uint64_t)size);
    return values[0];
}

Instruction *lower_call(Lowering *lowering, Expression *call, Instruction *place) {
    Arena *arena = &lowering->unit->front->arena;
    const Type *type = call->left->type->target;
    size_t count = call->arguments->count;
    const Type **types = NEW_ARRAY(arena, const Type *, count);
    Instruction **values = NEW_ARRAY(arena, Instruction *, count),
                **operands = NEW_ARRAY(arena, Instruction *, count + 2);
    uint32_t used = 0;
    operands[used++] = lower_value(lowering, call->left);
    for (size_t i = count; i-- > 0;) { // from the right, as GCC goes
        types[i] = call->arguments->items[i]->type;
        values[i] = lower_value(lowering, call->arguments->items[i]);
    }
    if (type->is_ms_abi) {
        Instruction *result = lower_ms_call(lowering, call, operands[0], values, place);
        follow_callee(lowering, call);
        return result;
    }
    Instruction *expanded = expand_block_builtin(lowering, call, values);
    if (expanded)
        return expanded;
    // Without a prototype the callee may be variadic, and so needs %al set.
    Signature signature = lower_signature(lowering, call->type, types, count,
                                          !type->has_prototype ? count
                                          : type->is_variadic  ? type->parameters.count
                                                               : SIZE_MAX);
    if (!place && is_record(call->type))
        place = new_temporary(lowering, call->type);
    if (is_returned_in_memory(call->type))
        operands[used++] = place;
    const Passing *passings = classify_arguments(arena, call->type, types, count);
    for (size_t i = 0; i < count; i++)
        if (passings[i].type != IR_VOID)
            operands[used++] = values[i];
    if (signature.result.size)
        operands[used++] = place;
    locate(lowering, call->position);
    Instruction *result =
        ir_emit_many(&lowering->at, OP_CALL, signature.result.size ? IR_VOID : signature.result.type, operands, used);
    result->signature = arena_copy(&lowering->unit->module->arena, &signature, sizeof signature);
    if (is_returned_in_memory(call->type))
        PUSH(arena, lowering->result_calls, result);
    result->scope = lowering->scope->is_block ? ++lowering->scope_count : lowering->scope->start;
    follow_callee(lowering, call);
    return place ? place : mark_allocation(lowering, call, values, result);
}

static Instruction *load_field(Lowering *lowering, IrType type, Instruction *list, int offset) {
    return ir_load(&lowering->at, type, ir_offset(&lowering->at, list, offset));
}

static void take_from_stack(Lowering *lowering, Instruction *list, const Type *type, Instruction *result) {
    Builder *at = &lowering->at;
    Instruction *area = load_field(lowering, IR_PTR, list, VA_OVERFLOW_AREA);
    uint32_t alignment = is_record(type) ? type->record->alignment : ir_type_size(type->machine);
    if (alignment > 8) {
        Instruction *negated = operate(lowering, OP_NEGATE, ir_convert(at, IR_U64, area), NULL);
        area = ir_element(at, area, operate(lowering, OP_AND, negated, integer(lowering, IR_U64, alignment - 1)), 1);
    }
    ir_copy(at, result, area, size_of(type));
    ir_store(at, ir_offset(at, list, VA_OVERFLOW_AREA), ir_offset(at, area, (int64_t)round_up(size_of(type), 8)));
}

static void take_from_registers(Lowering *lowering, Instruction *list, Passing passing, Instruction *result) {
    Builder *at = &lowering->at;
    for (uint32_t word = 0; word < 2 && passing.classes[word] != CLASS_NONE; word++) {
        bool is_general = passing.classes[word] == CLASS_INTEGER;
        int field = is_general ? VA_GENERAL_OFFSET : VA_FLOAT_OFFSET;
        Instruction *offset = load_field(lowering, IR_U32, list, field);
        Instruction *saved = ir_element(at, load_field(lowering, IR_PTR, list, VA_SAVE_AREA), offset, 1);
        ir_copy(at, ir_offset(at, result, 8 * word), saved,
                passing.classes[word] == CLASS_VECTOR ? 16 : MINIMUM(passing.size - 8 * word, 8));
        ir_store(at, ir_offset(at, list, field),
                 operate(lowering, OP_ADD, offset, integer(lowering, IR_U32, is_general ? 8 : 16)));
    }
}

Instruction *lower_va_arg(Lowering *lowering, Expression *reading) {
    const Type *type = reading->type;
    Instruction *list = lower_value(lowering, reading->left), *result = new_temporary(lowering, type);
    Passing passing = is_record(type) ? classify_type(type) : classify_ir_type(type->machine);
    if (!size_of(type))
        return result;
    locate(lowering, reading->position);
    Block *join = ir_new_block(lowering->function), *on_stack = ir_new_block(lowering->function);
    if (passing.classes[0] != CLASS_MEMORY && passing.classes[0] != CLASS_X87 && passing.size <= 16) {
        int general = (passing.classes[0] == CLASS_INTEGER) + (passing.classes[1] == CLASS_INTEGER);
        int floats = 1 + (passing.classes[1] != CLASS_NONE) - general;
        Instruction *fits = operate(
            lowering, OP_LESS_EQUAL, load_field(lowering, IR_U32, list, general ? VA_GENERAL_OFFSET : VA_FLOAT_OFFSET),
            integer(lowering, IR_U32, general ? GENERAL_SAVE_END - 8 * general : SAVE_AREA_SIZE - 16 * floats));
        if (general && floats)
            fits = operate(lowering, OP_AND, fits,
                           operate(lowering, OP_LESS, load_field(lowering, IR_U32, list, VA_FLOAT_OFFSET),
                                   integer(lowering, IR_U32, SAVE_AREA_SIZE)));
        Block *in_registers = ir_new_block(lowering->function);
        ir_branch(&lowering->at, fits, in_registers, on_stack);
        lowering->at.block = in_registers;
        take_from_registers(lowering, list, passing, result);
        ir_jump(&lowering->at, join);
        end_path(lowering);
    }
    continue_in(lowering, on_stack);
    if (!is_all_padding(type))
        take_from_stack(lowering, list, type, result);
    continue_in(lowering, join);
    return load_place(lowering, whole_place(lowering, result, type));
}
