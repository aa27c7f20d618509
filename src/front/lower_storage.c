// The storage of automatic variables: their slots and scopes, variable-length arrays, and what they hold at first.
#include "lower.h"

enum { STACK_ALIGNMENT = 16, PATTERN_BYTE = 0xFE };

void open_scope(Lowering *lowering) {
    Scope scope = {lowering->scope, .start = ++lowering->scope_count};
    lowering->scope = arena_copy(&lowering->unit->front->arena, &scope, sizeof scope);
}

void close_scope(Lowering *lowering) {
    const Scope *scope = lowering->scope;
    for (size_t i = 0; i < scope->slots.count; i++) {
        scope->slots.items[i]->slot.scope_start = scope->start;
        scope->slots.items[i]->slot.scope_end = lowering->scope_count;
    }
    lowering->scope = scope->outer;
}

static Instruction *new_slot(Lowering *lowering, Scope *scope, const Type *type, uint32_t alignment, const Name *name) {
    Instruction *slot =
        ir_slot(lowering->function, size_of(type), alignment, module_string(lowering->unit, name ? name->text : NULL));
    if (scope)
        PUSH(&lowering->unit->front->arena, scope->slots, slot);
    return slot;
}

Instruction *new_temporary(Lowering *lowering, const Type *type) {
    return new_slot(lowering, lowering->scope, type, alignment_of(type), NULL);
}

// A debugger's variable is found again by the place of its declaration.
void give_storage(Lowering *lowering, Entity *entity, Instruction *address) {
    entity->address = address;
    if (address && entity->name && lowering->unit->front->options->describes_source)
        address->location = module_location(lowering->unit, entity->position);
}

Instruction *variable_address(Lowering *lowering, Entity *entity) {
    if (entity->is_static)
        return ir_address(lowering->function, symbol_for(lowering->unit, entity));
    if (has_variable_size(entity->type)) // its slot holds its address
        return ir_load(&lowering->at, IR_PTR, entity->address);
    if (!entity->address)
        give_storage(lowering, entity,
                     new_slot(lowering, entity->scope, entity->type, storage_alignment(entity), entity->name));
    return entity->address;
}

// The back end cannot give stack back before the function returns. So each declaration keeps its memory, and takes
// more (at least double) only when that is too small: in a loop the stack stays within four times the largest array.
static void allocate_array(Lowering *lowering, Entity *entity) {
    Builder *at = &lowering->at;
    uint32_t alignment = storage_alignment(entity);
    give_storage(
        lowering, entity,
        ir_slot(lowering->function, sizeof(void *), sizeof(void *), module_string(lowering->unit, entity->name->text)));
    Instruction *capacity_slot = ir_slot(lowering->function, sizeof(uint64_t), sizeof(uint64_t), NULL);
    PUSH(&lowering->unit->front->arena, lowering->arrays, ((VariableArray){entity->address, capacity_slot}));
    ir_store(&lowering->prologue, capacity_slot, integer(lowering, IR_U64, 0));
    Instruction *size = ir_load(at, IR_U64, variable_address(lowering, entity->type->size_holder));
    Instruction *capacity = ir_load(at, IR_U64, capacity_slot);
    Block *grow = ir_new_block(lowering->function), *done = ir_new_block(lowering->function);
    ir_branch(at, operate(lowering, OP_GREATER_EQUAL, size, capacity), grow, done);
    at->block = grow;
    capacity = operate(lowering, OP_ADD, operate(lowering, OP_ADD, size, capacity), integer(lowering, IR_U64, 1));
    ir_store(at, capacity_slot, capacity);
    bool realigns = alignment > STACK_ALIGNMENT;
    Instruction *memory =
        ir_emit(at, OP_ALLOCATE, IR_PTR,
                operate(lowering, OP_ADD, capacity, integer(lowering, IR_U64, realigns ? alignment : 0)), NULL);
    if (realigns)
        memory =
            ir_element(at, memory,
                       operate(lowering, OP_AND, operate(lowering, OP_NEGATE, ir_convert(at, IR_U64, memory), NULL),
                               integer(lowering, IR_U64, alignment - 1)),
                       1);
    ir_store(at, entity->address, memory);
    continue_in(lowering, done);
}

// longjmp gives back the stack that was taken after setjmp. An array whose memory now lies below the stack has none.
void guard_arrays_against_longjmp(Lowering *lowering) {
    for (size_t i = 0; lowering->setjmp_calls.count && i < lowering->arrays.count; i++)
        ir_store(&lowering->prologue, lowering->arrays.items[i].address, integer(lowering, IR_PTR, 0));
    for (size_t call = 0; lowering->arrays.count && call < lowering->setjmp_calls.count; call++) {
        Builder *at = &lowering->at;
        *at = ir_builder_before(lowering->setjmp_calls.items[call]->next);
        Instruction *top = ir_convert(at, IR_U64, ir_emit(at, OP_ALLOCATE, IR_PTR, integer(lowering, IR_U64, 0), NULL));
        for (size_t i = 0; i < lowering->arrays.count; i++) {
            VariableArray array = lowering->arrays.items[i];
            Instruction *address = ir_convert(at, IR_U64, ir_load(at, IR_PTR, array.address));
            Instruction *is_kept = ir_convert(at, IR_U64, operate(lowering, OP_GREATER_EQUAL, address, top));
            ir_store(at, array.capacity, operate(lowering, OP_MULTIPLY, ir_load(at, IR_U64, array.capacity), is_kept));
        }
    }
}

// -ftrivial-auto-var-init. As in GCC, the pattern of a _Bool is false.
static void fill_variable(Lowering *lowering, Entity *entity, AutoInit kind) {
    const Type *type = entity->type;
    Builder *at = &lowering->at;
    int byte = kind == AUTO_INIT_PATTERN && type->kind != TYPE_BOOL ? PATTERN_BYTE : 0;
    Instruction *address = variable_address(lowering, entity);
    if (is_integer(type) || is_pointer(type)) {
        ir_store(at, address, integer(lowering, type->machine, (Int128)(~(Uint128)0 / 0xFF * (unsigned)byte)));
    } else if (!byte && !has_variable_size(type)) {
        ir_emit(at, OP_CLEAR, IR_VOID, address, NULL)->memory.size = size_of(type);
    } else {
        Instruction *size = has_variable_size(type) ? ir_load(at, IR_U64, variable_address(lowering, type->size_holder))
                                                    : integer(lowering, IR_U64, size_of(type));
        ir_call(at, ir_symbol(lowering->unit->module, "memset"), IR_PTR,
                (Instruction *[]){address, integer(lowering, IR_I32, byte), size}, 3);
    }
}

void lower_declaration(Lowering *lowering, const Statement *declaration) {
    Entity *entity = declaration->entity;
    AutoInit kind = entity->attributes.is_uninitialized ? AUTO_INIT_NONE : lowering->unit->front->options->auto_init;
    entity->scope = lowering->scope;
    if (has_variable_size(entity->type))
        allocate_array(lowering, entity);
    if (declaration->initializer)
        lower_initializer(lowering, variable_address(lowering, entity), entity->type, declaration->initializer);
    else if (entity->is_register && entity->attributes.assembler_name && entity->type->machine)
        read_register(lowering, entity);
    else if (kind != AUTO_INIT_NONE)
        fill_variable(lowering, entity, kind);
}
