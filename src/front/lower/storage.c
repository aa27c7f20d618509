// The storage of automatic variables: their slots and scopes, variable-length arrays, and what they hold at first.
#include "lower.h"

enum { STACK_ALIGNMENT = 16, PATTERN_BYTE = 0xFE, MOST_MEMBERS = 10000 };

static void open_scope(Lowering *lowering, bool is_block) {
    Scope scope = {lowering->scope, ++lowering->scope_count, .is_block = is_block};
    lowering->scope = arena_copy(&lowering->unit->front->arena, &scope, sizeof scope);
}

void open_block(Lowering *lowering) { open_scope(lowering, true); }
void open_full_expression(Lowering *lowering) { open_scope(lowering, false); }

// A slot that lasts as long as the function needs no scope.
void close_scope(Lowering *lowering) {
    const Scope *scope = lowering->scope;
    for (size_t i = 0; i < scope->slots.count; i++) {
        Instruction *slot = scope->slots.items[i];
        if (!scope->outer && !slot->slot.scope_start)
            continue;
        slot->slot.scope_start = MAXIMUM(slot->slot.scope_start, scope->start);
        slot->slot.scope_end = lowering->scope_count;
    }
    lowering->has_dead_slots |= scope->slots.count;
    lowering->scope = scope->outer;
}

Scope *enclosing_block(const Lowering *lowering) {
    Scope *scope = lowering->scope;
    while (!scope->is_block)
        scope = scope->outer;
    return scope;
}

static bool is_character(const Type *type) { return type->kind >= TYPE_CHAR && type->kind <= TYPE_UNSIGNED_CHAR; }

// Types can share their parts, so a walk gives up after `budget` members.
static SlotContents contents_of(const Type *type, int *budget) {
    if (type->kind == TYPE_ARRAY) {
        SlotContents element = contents_of(type->target, budget);
        return is_character(type->target)    ? CONTENTS_CHARACTERS
               : element == CONTENTS_SCALARS ? CONTENTS_ARRAYS
                                             : element;
    }
    SlotContents contents = CONTENTS_SCALARS;
    for (size_t i = 0; is_record(type) && i < type->record->members.count; i++) {
        SlotContents member = --*budget > 0 ? contents_of(type->record->members.items[i].type, budget) : CONTENTS_ANY;
        if (member == CONTENTS_ANY || member == CONTENTS_CHARACTERS)
            return CONTENTS_ANY;
        contents = member == CONTENTS_ARRAYS ? member : contents;
    }
    return contents;
}

static bool protects_stack(const Lowering *lowering) {
    return is_chosen(lowering->function->symbol->options.protects_stack,
                     *last_among(&lowering->unit->front->options->code_flags, "-fstack-protector*"));
}

static Instruction *new_slot(Lowering *lowering, Scope *scope, const Type *type, uint32_t alignment, const Name *name) {
    Instruction *slot =
        ir_slot(lowering->function, size_of(type), alignment, module_string(lowering->unit, name ? name->text : NULL));
    if (protects_stack(lowering))
        slot->slot.contents = contents_of(type, &(int){MOST_MEMBERS});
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
    if (address && lowering->unit->front->options->describes_source)
        address->location = module_location(lowering->unit, entity->position);
}

// The ABI's extra alignment of large arrays is for SSE. Without that, the stack itself may be less aligned.
static uint32_t local_alignment(const Lowering *lowering, const Entity *entity) {
    uint32_t least = MAXIMUM(alignment_of(entity->type), entity->attributes.alignment);
    if (least == storage_alignment(entity))
        return least;
    bool has_sse = isa_of_command_line(&lowering->unit->front->options->code_flags, NULL) & ISA(SSE);
    return has_sse ? storage_alignment(entity) : least;
}

Instruction *variable_address(Lowering *lowering, Entity *entity) {
    if (entity->is_static)
        return ir_address(lowering->function, symbol_for(lowering->unit, entity));
    if (has_variable_size(entity->type)) // its slot holds its address
        return ir_load(&lowering->at, IR_PTR, entity->address);
    if (!entity->address) {
        give_storage(lowering, entity,
                     new_slot(lowering, entity->scope, entity->type, local_alignment(lowering, entity), entity->name));
        entity->address->slot.scope_start = entity->born;
    }
    return entity->address;
}

static void allocate_array(Lowering *lowering, Entity *entity, Cleanup *cleanup) {
    Builder *at = &lowering->at;
    const Type *pointer = pointer_to(lowering->unit->front, entity->type);
    uint32_t alignment = storage_alignment(entity);
    give_storage(lowering, entity, new_slot(lowering, entity->scope, pointer, alignment_of(pointer), entity->name));
    cleanup = cleanup->call ? cleanup->outer : cleanup;
    if (cleanup->array) {
        cleanup->stack = new_slot(lowering, entity->scope, pointer, alignment_of(pointer), NULL);
        ir_store(at, cleanup->stack, ir_emit(at, OP_STACK_SAVE, IR_PTR, NULL, NULL));
    }
    Instruction *size = ir_load(at, IR_U64, variable_address(lowering, entity->type->size_holder));
    if (alignment <= STACK_ALIGNMENT) {
        ir_store(at, entity->address, ir_emit(at, OP_ALLOCATE, IR_PTR, size, NULL));
        return;
    }
    Instruction *memory =
        ir_emit(at, OP_ALLOCATE, IR_PTR, operate(lowering, OP_ADD, size, integer(lowering, IR_U64, alignment)), NULL);
    Instruction *negated = operate(lowering, OP_NEGATE, ir_convert(at, IR_U64, memory), NULL);
    memory = ir_element(at, memory, operate(lowering, OP_AND, negated, integer(lowering, IR_U64, alignment - 1)), 1);
    ir_store(at, entity->address, with_size_mark(lowering, QUERY_ALLOCATION, memory, size));
}

void free_array(Lowering *lowering, const Cleanup *cleanup) {
    ir_emit(&lowering->at, OP_STACK_RESTORE, IR_VOID, ir_load(&lowering->at, IR_PTR, cleanup->stack), NULL);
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

// Unoptimized, GCC protects a frame for an array that nothing uses, and build systems probe the protector with one.
static void keep_unused_array(Lowering *lowering, Entity *entity) {
    if (!entity->is_used && entity->type->kind == TYPE_ARRAY && !lowering->unit->front->options->optimizes &&
        protects_stack(lowering))
        ir_emit(&lowering->at, OP_ASM, IR_PTR, variable_address(lowering, entity), NULL)->text = "";
}

void lower_declaration(Lowering *lowering, const Statement *declaration) {
    Entity *entity = declaration->entity;
    AutoInit kind = entity->attributes.is_uninitialized ? AUTO_INIT_NONE : lowering->unit->front->options->auto_init;
    entity->scope = enclosing_block(lowering);
    // Unless control can go back within its block, a variable can take the memory of what ended before its declaration.
    if (lowering->has_dead_slots && lowering->last_target < entity->scope->start)
        entity->born = lowering->scope->start;
    start_lifetime(lowering, declaration);
    if (has_variable_size(entity->type))
        allocate_array(lowering, entity, declaration->cleanups);
    if (declaration->initializer)
        lower_initializer(lowering, variable_address(lowering, entity), entity->type, declaration->initializer);
    else if (entity->is_register && entity->attributes.assembler_name && entity->type->machine)
        read_register(lowering, entity);
    else if (kind != AUTO_INIT_NONE)
        fill_variable(lowering, entity, kind);
    keep_unused_array(lowering, entity);
    if (lowering->unwind_record && declaration->cleanups && declaration->cleanups->variable == entity)
        list_for_unwinding(lowering, declaration->cleanups);
}
