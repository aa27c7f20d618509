// Initializes and assigns objects. A struct is built where it is wanted, since a temporary may not fit the stack.
#include "lower.h"

enum { MOST_SEPARATE_STORES = 16 }; // a constant initializer with more is copied from an image

static void clear(Lowering *lowering, Instruction *address, uint64_t size) {
    if (size)
        ir_emit(&lowering->at, OP_CLEAR, IR_VOID, address, NULL)->memory.size = size;
}

static bool sets_every_byte(const Type *type, const Initializer *initializer) {
    uint64_t covered = 0;
    for (size_t i = 0; i < initializer->items.count; i++)
        covered += initializer->items.items[i].bit_field ? 0 : size_of(initializer->items.items[i].type);
    return !is_aggregate(type) || (!initializer->has_overrides && covered == size_of(type));
}

static bool is_plain(const Type *type) { return !(type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC)); }
static bool is_large(const Type *type) { return is_record(type) && size_of(type) > LARGEST_SMALL_RECORD; }

// Looks through the reading of a struct, which in the IR is only its address.
static Expression *skip_reading(Expression *record) {
    while (record->kind == EXPRESSION_CONVERT && record->left->type->record == record->type->record &&
           is_plain(record->left->type))
        record = record->left;
    return record;
}

// The compound literal that is the value, if it is too large to be worth an object of its own; or NULL.
static Expression *large_literal(Expression *value) {
    value = is_large(value->type) ? skip_reading(value) : NULL;
    return value && value->kind == EXPRESSION_LITERAL && !value->left && is_plain(value->type) ? value : NULL;
}

static Place item_place(Lowering *lowering, Instruction *address, const Type *type, const InitializerItem *item) {
    Place place = whole_place(lowering, ir_offset(&lowering->at, address, (int64_t)item->offset),
                              without_atomic(lowering->unit->front, item->type));
    place.bit_field = item->bit_field;
    place.is_unaligned = item->offset % alignment_of(item->type) || alignment_of(type) < alignment_of(item->type);
    place.alias = is_aggregate(type) ? ALIAS_ANY : place.alias; // the item may lie in a union
    return place;
}

static Instruction *item_value(Lowering *lowering, const InitializerItem *item) {
    return item->type->kind == TYPE_ARRAY ? lower_place(lowering, item->value).address
                                          : lower_value(lowering, item->value);
}

static void store_item(Lowering *lowering, Place place, const InitializerItem *item, Instruction *value) {
    if (item->value && item->type->kind != TYPE_ARRAY) {
        store_place(lowering, place, value);
        return;
    }
    uint64_t offered = item->value ? item->value->size : 0;
    uint64_t size = is_complete(item->type) ? size_of(item->type) : offered, given = MINIMUM(size, offered);
    if (given)
        ir_copy(&lowering->at, place.address, value, given);
    clear(lowering, ir_offset(&lowering->at, place.address, (int64_t)given), size - given);
}

static Symbol *image_of(Lowering *lowering, const Type *type, const Initializer *initializer) {
    size_t count = initializer->items.count;
    bool is_dense = count > MOST_SEPARATE_STORES && size_of(type) <= 64 * count;
    return is_dense ? constant_image(lowering->unit, type, initializer) : NULL;
}

static bool is_aligned(const Type *type, const InitializerItem *item) {
    uint32_t alignment = item->type->record->alignment;
    return item->offset % alignment == 0 && alignment_of(type) >= alignment;
}

// An item that a later one overrides cannot be copied from where it was stored.
static bool can_build_in_place(const Type *type, const Initializer *initializer, const InitializerItem *item) {
    return item->value && !item->repeats && is_large(item->type) && is_plain(item->type) && is_aligned(type, item) &&
           !initializer->has_overrides;
}

void lower_initializer(Lowering *lowering, Instruction *address, const Type *type, const Initializer *initializer) {
    Symbol *image = image_of(lowering, type, initializer);
    if (image) {
        ir_copy(&lowering->at, address, ir_address(lowering->function, image), size_of(type));
        return;
    }
    Instruction **values = NEW_ARRAY(&lowering->unit->front->arena, Instruction *, initializer->items.count);
    if (!sets_every_byte(type, initializer))
        clear(lowering, address, size_of(type));
    for (size_t i = 0; i < initializer->items.count; i++) {
        const InitializerItem *item = &initializer->items.items[i];
        if (can_build_in_place(type, initializer, item)) {
            lower_into(lowering, values[i] = ir_offset(&lowering->at, address, (int64_t)item->offset), item->value);
            continue;
        }
        if (item->value)
            values[i] = item->repeats ? values[item->repeats - 1] : item_value(lowering, item);
        store_item(lowering, item_place(lowering, address, type, item), item, values[i]);
    }
}

static void choose_into(Lowering *lowering, Instruction *address, Expression *choice) {
    Block *blocks[] = {ir_new_block(lowering->function), ir_new_block(lowering->function)},
          *join = ir_new_block(lowering->function);
    lower_condition(lowering, choice->third, blocks[0], blocks[1]);
    for (int side = 0; side < 2; side++) {
        lowering->at.block = blocks[side];
        lower_into(lowering, address, side ? choice->right : choice->left);
        ir_jump(&lowering->at, join);
    }
    lowering->at.block = join;
}

// Returns false, having done nothing, if the value must be copied from where it is.
static bool build_into(Lowering *lowering, Instruction *address, Expression *record) {
    if (!is_large(record->type))
        return false;
    record = skip_reading(record);
    if (large_literal(record)) {
        lower_initializer(lowering, address, record->type, record->initializer);
    } else if (record->kind == EXPRESSION_CALL) {
        lower_call(lowering, record, address);
    } else if (record->kind == EXPRESSION_CONDITIONAL) {
        choose_into(lowering, address, record);
    } else if (record->kind == EXPRESSION_COMMA) {
        lower_value(lowering, record->left);
        lower_into(lowering, address, record->right);
    } else {
        return false;
    }
    return true;
}

void lower_into(Lowering *lowering, Instruction *address, Expression *record) {
    if (!build_into(lowering, address, record))
        store_place(lowering, whole_place(lowering, address, record->type), lower_value(lowering, record));
}

void lower_result(Lowering *lowering, Expression *record) {
    Location statement = lowering->at.location;
    Instruction *value = build_into(lowering, lowering->result_place, record) ? NULL : lower_value(lowering, record);
    lowering->at.location = statement;
    PUSH(&lowering->unit->front->arena, lowering->result_copies,
         value ? ir_copy(&lowering->at, lowering->result_place, value, size_of(record->type)) : NULL);
}

// ---- Assignment

// A compound literal whose items have been computed, and no longer depend on the object that it will replace.
typedef struct Literal {
    const Expression *source;
    Symbol *image;
    Instruction **values;
    struct Literal **inner; // in place of a value, for an item that is a literal itself
} Literal;

static Instruction *detached_value(Lowering *lowering, const Type *whole, const InitializerItem *item) {
    if (!is_record(item->type))
        return item_value(lowering, item);
    // A variable that is smaller than the target cannot overlap it.
    if (skip_reading(item->value)->kind == EXPRESSION_ENTITY && size_of(item->type) < size_of(whole))
        return lower_value(lowering, item->value);
    Instruction *copy = new_temporary(lowering, item->value->type);
    lower_into(lowering, copy, item->value);
    return copy;
}

static Literal *compute_literal(Lowering *lowering, const Type *whole, const Expression *source) {
    Arena *arena = &lowering->unit->front->arena;
    size_t count = source->initializer->items.count;
    Literal literal = {source, image_of(lowering, source->type, source->initializer),
                       NEW_ARRAY(arena, Instruction *, count), NEW_ARRAY(arena, Literal *, count)};
    for (size_t i = 0; !literal.image && i < count; i++) {
        const InitializerItem *item = &source->initializer->items.items[i];
        if (item->value && item->repeats) {
            literal.values[i] = literal.values[item->repeats - 1];
            literal.inner[i] = literal.inner[item->repeats - 1];
        } else if (item->value && large_literal(item->value) && is_aligned(source->type, item)) {
            literal.inner[i] = compute_literal(lowering, whole, large_literal(item->value));
        } else if (item->value) {
            literal.values[i] = detached_value(lowering, whole, item);
        }
    }
    return arena_copy(arena, &literal, sizeof literal);
}

static void store_literal(Lowering *lowering, Instruction *address, const Literal *literal) {
    const Type *type = literal->source->type;
    const Initializer *initializer = literal->source->initializer;
    if (literal->image) {
        ir_copy(&lowering->at, address, ir_address(lowering->function, literal->image), size_of(type));
        return;
    }
    if (!sets_every_byte(type, initializer))
        clear(lowering, address, size_of(type));
    for (size_t i = 0; i < initializer->items.count; i++) {
        Place place = item_place(lowering, address, type, &initializer->items.items[i]);
        if (literal->inner[i])
            store_literal(lowering, place.address, literal->inner[i]);
        else
            store_item(lowering, place, &initializer->items.items[i], literal->values[i]);
    }
}

// The address of the chosen operand, which an assignment can copy without a stop on the way.
static Instruction *choose_address(Lowering *lowering, Expression *record) {
    Expression *choice = skip_reading(record);
    if (choice->kind != EXPRESSION_CONDITIONAL)
        return lower_value(lowering, record);
    Block *blocks[] = {ir_new_block(lowering->function), ir_new_block(lowering->function)},
          *join = ir_new_block(lowering->function);
    Instruction *chosen = new_temporary(lowering, pointer_to(lowering->unit->front, record->type));
    lower_condition(lowering, choice->third, blocks[0], blocks[1]);
    for (int side = 0; side < 2; side++) {
        lowering->at.block = blocks[side];
        ir_store(&lowering->at, chosen, choose_address(lowering, side ? choice->right : choice->left));
        ir_jump(&lowering->at, join);
    }
    lowering->at.block = join;
    return ir_load(&lowering->at, IR_PTR, chosen);
}

// A member of a packed struct, or an object of a type that lowers its alignment, is only ever copied into.
static bool is_surely_aligned(const Expression *object) {
    if (object->kind == EXPRESSION_MEMBER)
        return object->member->alignment >= alignment_of(object->member->type) && is_surely_aligned(object->left);
    const Expression *base = object->kind == EXPRESSION_DEREFERENCE ? object->left : NULL;
    base = base && base->kind == EXPRESSION_ELEMENT ? base->left : base;
    return !object->type->alignment && (!base || base->kind != EXPRESSION_ADDRESS || is_surely_aligned(base->left));
}

Instruction *lower_assignment(Lowering *lowering, Expression *assignment) {
    Expression *target = assignment->left, *source = assignment->right;
    bool is_direct = is_large(target->type) && is_plain(target->type) && is_surely_aligned(target);
    Literal *literal =
        is_direct && large_literal(source) ? compute_literal(lowering, target->type, large_literal(source)) : NULL;
    Instruction *value = literal ? NULL : is_direct ? choose_address(lowering, source) : lower_value(lowering, source);
    Place place = lower_place(lowering, target);
    locate(lowering, assignment->position);
    sanitize_access(lowering, place, true);
    if (literal) {
        store_literal(lowering, place.address, literal);
        return place.address;
    }
    value = store_place(lowering, place, value);
    if (is_direct && skip_reading(source)->kind == EXPRESSION_CALL)
        PUSH(&lowering->unit->front->arena, lowering->assigned_calls, lowering->at.block->last);
    return to_type(lowering, assignment->type, value);
}
