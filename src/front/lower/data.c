// Evaluates the initializers of static objects into bytes and relocations.
#include "front/syntax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { POINTER_SIZE = 8, LARGEST_DATA = 1 << 30 };

// A number, or a symbol's address plus one.
typedef struct Value {
    Number number;
    Symbol *symbol;
} Value;

typedef struct Image {
    Unit *unit;
    bool is_static; // only then may it read const objects, as GCC does
    unsigned char *bytes;
    uint64_t size;
    VECTOR(Relocation) relocations;
    uint32_t *pointer_at; // by offset: one more than the index of the relocation there; only if items override
} Image;

static bool evaluate(Image *image, const Expression *expression, Value *value);

static bool evaluate_address(Image *image, const Expression *object, Value *value) {
    *value = (Value){0};
    switch (object->kind) {
    case EXPRESSION_STRING:
        value->symbol = string_symbol(image->unit, object);
        return true;
    case EXPRESSION_LITERAL:
    case EXPRESSION_ENTITY:
        if (!object->entity->is_static || (object->entity->attributes.symbol_flags & SYMBOL_THREAD_LOCAL))
            return false;
        if (object->kind == EXPRESSION_LITERAL && !object->entity->symbol)
            define_data(image->unit, object->entity, object->initializer);
        value->symbol = symbol_for(image->unit, object->entity);
        return true;
    case EXPRESSION_DEREFERENCE:
        return evaluate(image, object->left, value);
    case EXPRESSION_MEMBER:
        if (object->member->is_bit_field || !evaluate_address(image, object->left, value))
            return false;
        value->number.integer += object->member->offset;
        return true;
    default:
        return false;
    }
}

// The read-only symbol and offset that hold the whole object, if there are any.
static bool find_constant_object(Image *image, const Expression *object, Value *place) {
    return image->is_static && evaluate_address(image, object, place) && place->symbol &&
           (place->symbol->flags & SYMBOL_READ_ONLY) && place->number.integer >= 0 &&
           place->number.integer + size_of(object->type) <= place->symbol->size;
}

static bool evaluate_load(Image *image, const Expression *object, Value *value) {
    if (object->kind == EXPRESSION_ENTITY && object->entity->constant && image->is_static)
        return evaluate(image, object->entity->constant, value);
    if (object->kind == EXPRESSION_LITERAL && object->initializer->items.count)
        return evaluate(image, LAST(object->initializer->items).value, value);
    Value place;
    if (!find_constant_object(image, object, &place))
        return false;
    uint64_t offset = (uint64_t)place.number.integer, size = size_of(object->type);
    for (size_t i = 0; i < place.symbol->relocations.count; i++) {
        Relocation pointer = place.symbol->relocations.items[i];
        *value = (Value){{.integer = pointer.addend}, pointer.target};
        if (pointer.offset < offset + size && offset < pointer.offset + POINTER_SIZE)
            return pointer.offset == offset && size == POINTER_SIZE && !is_floating(object->type);
    }
    unsigned char bytes[sizeof(Number)] = {0};
    for (uint64_t i = 0; i < size && offset + i < place.symbol->data_size; i++)
        bytes[i] = place.symbol->data[offset + i];
    *value = (Value){.number = ir_number_from_bytes(object->type->machine, bytes)};
    return true;
}

static bool is_true(const Type *type, Value value) {
    return value.symbol || !ir_number_is_zero(type->machine, value.number);
}

static bool evaluate_conversion(Image *image, const Expression *conversion, Value *value) {
    const Expression *operand = conversion->left;
    IrType to = conversion->type->machine;
    if (!is_scalar(conversion->type) || !is_scalar(operand->type) ||
        !(operand->is_lvalue ? evaluate_load : evaluate)(image, operand, value))
        return false;
    if (!value->symbol)
        return ir_fold_convert(to, operand->type->machine, value->number, &value->number);
    if (to == IR_BOOL)
        *value = (Value){.number.integer = 1};
    return to == IR_BOOL ? image->is_static : ir_type_size(to) == POINTER_SIZE && to != IR_F64;
}

static bool evaluate_operation(Image *image, const Expression *operation, Value *value) {
    Value left, right = {0};
    Opcode opcode = operation->opcode;
    if (!evaluate(image, operation->left, &left) || (operation->right && !evaluate(image, operation->right, &right)))
        return false;
    *value = (Value){0};
    if (opcode == OP_ADD && !(left.symbol && right.symbol)) {
        value->symbol = left.symbol ? left.symbol : right.symbol;
    } else if (opcode == OP_SUBTRACT && !right.symbol) {
        value->symbol = left.symbol;
    } else if ((opcode == OP_EQUAL || opcode == OP_NOT_EQUAL) && left.symbol != right.symbol) {
        value->number.integer = opcode == OP_NOT_EQUAL;
        return image->is_static;
    } else if ((left.symbol || right.symbol) &&
               (left.symbol != right.symbol || !(opcode == OP_SUBTRACT || (OPCODES[opcode].flags & OPCODE_COMPARES)))) {
        return false;
    }
    if (operation->type->precision ||
        !ir_fold(opcode, operation->left->type->machine, left.number, right.number, &value->number))
        return false;
    if (!is_floating(operation->type) || opcode == OP_NEGATE)
        return true;
    if (isnan(value->number.real))
        value->number.real = NAN; // GCC's has no sign; the processor's has
    return image->is_static;
}

static bool evaluate(Image *image, const Expression *expression, Value *value) {
    Value other;
    switch (expression->kind) {
    case EXPRESSION_CONSTANT:
        *value = (Value){.number = expression->number};
        return true;
    case EXPRESSION_ADDRESS:
        return evaluate_address(image, expression->left, value);
    case EXPRESSION_CONVERT:
        return evaluate_conversion(image, expression, value);
    case EXPRESSION_OPERATION:
        return evaluate_operation(image, expression, value);
    case EXPRESSION_ELEMENT:
        if (!evaluate(image, expression->left, value) || !evaluate(image, expression->right, &other) || other.symbol)
            return false;
        value->number.integer += other.number.integer * expression->scale;
        return true;
    case EXPRESSION_AND:
    case EXPRESSION_OR:
        if (!image->is_static || !evaluate(image, expression->left, &other))
            return false;
        bool truth = is_true(expression->left->type, other), goes_on = truth == (expression->kind == EXPRESSION_AND);
        if (goes_on && !evaluate(image, expression->right, &other))
            return false;
        *value = (Value){.number.integer = goes_on ? is_true(expression->right->type, other) : truth};
        return true;
    case EXPRESSION_CONDITIONAL:
        return evaluate(image, expression->third, &other) && (image->is_static || !other.symbol) &&
               evaluate(image, is_true(expression->third->type, other) ? expression->left : expression->right, value);
    default:
        return false;
    }
}

static void drop_pointers(Image *image, uint64_t offset, uint64_t size) {
    for (uint64_t at = offset - MINIMUM(offset, POINTER_SIZE - 1); image->pointer_at && at < offset + size; at++) {
        if (image->pointer_at[at])
            image->relocations.items[image->pointer_at[at] - 1].target = NULL;
        image->pointer_at[at] = 0;
    }
}

static void add_pointer(Image *image, Relocation pointer) {
    PUSH(&image->unit->module->arena, image->relocations, pointer);
    if (image->pointer_at)
        image->pointer_at[pointer.offset] = (uint32_t)image->relocations.count;
}

static bool write_scalar(Image *image, const InitializerItem *item, uint64_t offset) {
    Value value;
    if (!evaluate(image, item->value, &value) || (value.symbol && item->bit_field))
        return false;
    for (unsigned i = 0; item->bit_field && i < item->bit_field->bit_width; i++) {
        unsigned bit = item->bit_field->bit_offset + i;
        unsigned char *byte = &image->bytes[offset + bit / 8];
        *byte = (unsigned char)((*byte & ~(1U << bit % 8)) | (unsigned)(value.number.integer >> i & 1) << bit % 8);
    }
    if (value.symbol)
        add_pointer(image, (Relocation){offset, value.symbol, (int64_t)value.number.integer});
    else if (!item->bit_field)
        ir_number_to_bytes(item->type->machine, value.number, image->bytes + offset);
    return true;
}

static const Expression *write_items(Image *image, const Initializer *initializer, uint64_t base);

static bool write_vector(Image *image, const Expression *vector, uint64_t offset) {
    const Type *lane = vector->type->target;
    for (uint64_t i = 0; i < vector->type->length; i++)
        if (!write_scalar(
                image,
                &(InitializerItem){.type = lane, .value = vector->arguments->items[i % vector->arguments->count]},
                offset + i * size_of(lane)))
            return false;
    return true;
}

// A struct, a union or a vector.
static bool write_record(Image *image, const Expression *value, uint64_t offset) {
    while (value->kind == EXPRESSION_CONVERT && !is_scalar(value->type))
        value = value->left;
    if (is_scalar(value->type)) // cast to a vector
        return write_scalar(image, &(InitializerItem){.type = value->type, .value = (Expression *)value}, offset);
    if (value->kind == EXPRESSION_PRIMITIVE && value->opcode == OP_VECTOR)
        return write_vector(image, value, offset);
    if (value->kind == EXPRESSION_LITERAL)
        return value->initializer->end <= size_of(value->type) && !write_items(image, value->initializer, offset);
    Value place;
    if (!find_constant_object(image, value, &place))
        return false;
    uint64_t start = (uint64_t)place.number.integer,
             end = MINIMUM(start + size_of(value->type), place.symbol->data_size);
    if (start < end)
        memcpy(image->bytes + offset, place.symbol->data + start, end - start);
    for (size_t i = 0; i < place.symbol->relocations.count; i++) {
        Relocation pointer = place.symbol->relocations.items[i];
        if (pointer.offset >= start && pointer.offset + POINTER_SIZE <= end)
            add_pointer(image, (Relocation){offset + pointer.offset - start, pointer.target, pointer.addend});
    }
    return true;
}

// Returns the first value that is not constant, or NULL.
static const Expression *write_items(Image *image, const Initializer *initializer, uint64_t base) {
    if (initializer->has_overrides && !image->pointer_at) {
        image->pointer_at = NEW_ARRAY(&image->unit->front->arena, uint32_t, image->size);
        for (size_t i = 0; i < image->relocations.count; i++)
            image->pointer_at[image->relocations.items[i].offset] = (uint32_t)i + 1;
    }
    for (size_t i = 0; i < initializer->items.count; i++) {
        const InitializerItem *item = &initializer->items.items[i];
        const Expression *value = item->value;
        uint64_t offset = base + item->offset, size = item->bit_field           ? 0
                                                      : is_complete(item->type) ? size_of(item->type)
                                                                                : value->size;
        drop_pointers(image, offset, size);
        if (initializer->has_overrides)
            memset(image->bytes + offset, 0, size);
        if (value && item->type->kind == TYPE_ARRAY)
            memcpy(image->bytes + offset, value->bytes, MINIMUM(size, value->size));
        else if (value &&
                 !(!is_scalar(item->type) ? write_record(image, value, offset) : write_scalar(image, item, offset)))
            return value;
    }
    return NULL;
}

static int compare_relocations(const void *left, const void *right) {
    const Relocation *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static const Expression *fill_symbol(Unit *unit, Symbol *symbol, const Initializer *initializer, bool is_static) {
    Image image = {unit, is_static, arena_allocate(&unit->module->arena, initializer->end), .size = initializer->end};
    const Expression *failure = write_items(&image, initializer, 0);
    if (image.pointer_at && image.relocations.count)
        qsort(image.relocations.items, image.relocations.count, sizeof(Relocation), compare_relocations);
    uint64_t pointers_end = 0;
    for (size_t i = 0; i < image.relocations.count; i++) {
        if (image.relocations.items[i].target) {
            PUSH(&unit->module->arena, symbol->relocations, image.relocations.items[i]);
            pointers_end = image.relocations.items[i].offset + POINTER_SIZE;
        }
    }
    symbol->data = image.bytes;
    for (symbol->data_size = image.size; symbol->data_size > pointers_end && !symbol->data[symbol->data_size - 1];)
        symbol->data_size--;
    return failure;
}

static bool has_volatile_part(const Type *type) {
    for (size_t i = 0; is_record(type) && i < type->record->members.count; i++)
        if (qualifiers_of(type->record->members.items[i].type) & QUALIFIER_VOLATILE)
            return true;
    return qualifiers_of(type) & QUALIFIER_VOLATILE;
}

void define_data(Unit *unit, Entity *entity, const Initializer *initializer) {
    Symbol *symbol = symbol_for(unit, entity);
    const Expression *failure = NULL;
    if (symbol->flags & SYMBOL_DEFINED) {
        if (!unit->front->error_count)
            error_at(unit->front, entity->position, "the symbol '%s' is already defined", symbol->name);
    } else if (initializer && initializer->end > LARGEST_DATA) {
        error_at(unit->front, entity->position, "an initializer can cover at most %d bytes", LARGEST_DATA);
    } else if (initializer && (failure = fill_symbol(unit, symbol, initializer, true))) {
        error_at(unit->front, failure->position, "a static object needs a constant initializer");
    }
    symbol->size = MAXIMUM(size_of(entity->type), initializer ? initializer->end : 0);
    symbol->flags |=
        SYMBOL_DEFINED |
        ((qualifiers_of(entity->type) & QUALIFIER_CONST) && !has_volatile_part(entity->type) ? SYMBOL_READ_ONLY : 0);
}

Symbol *constant_image(Unit *unit, const Type *type, const Initializer *initializer) {
    Symbol trial = {0};
    if (fill_symbol(unit, &trial, initializer, false))
        return NULL;
    Symbol *symbol = ir_fresh_symbol(unit->module, "image");
    symbol->flags = SYMBOL_DEFINED | SYMBOL_READ_ONLY;
    symbol->size = size_of(type);
    symbol->alignment = alignment_of(type);
    symbol->data = trial.data;
    symbol->data_size = trial.data_size;
    symbol->relocations = trial.relocations;
    return symbol;
}
