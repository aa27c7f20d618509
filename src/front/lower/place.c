// Lowers lvalues, and their loads and stores, those of bit-fields among them.
#include "lower.h"

static bool escapes_alias_rules(const Lowering *lowering, const Type *type) {
    return !lowering->has_strict_aliasing || type->may_alias || (is_record(type) && type->record->may_alias);
}

static bool is_underaligned(const Type *type) {
    Type natural = *type;
    natural.alignment = 0;
    return type->alignment && type->alignment < alignment_of(&natural);
}

Place whole_place(Lowering *lowering, Instruction *address, const Type *type) {
    return (Place){address, type, NULL, escapes_alias_rules(lowering, type) ? ALIAS_ANY : ALIAS_BY_TYPE,
                   .is_unaligned = is_underaligned(type)};
}

// A member's tag is its offset, not its struct, so code that views one struct through another with the same start
// works.
static Place member_place(Lowering *lowering, Place record, const Member *member, const Type *type) {
    Place place = whole_place(lowering, ir_offset(&lowering->at, record.address, (int64_t)member->offset), type);
    place.bit_field = member->is_bit_field ? member : NULL;
    place.origin = record.origin;
    place.is_unaligned |= record.is_unaligned || member->alignment < alignment_of(member->type);
    if (record.alias == ALIAS_ANY || record.type->kind == TYPE_UNION)
        place.alias = ALIAS_ANY;
    else if (place.alias != ALIAS_ANY)
        place.alias = ALIAS_FIRST_MEMBER_TAG + (uint16_t)member->offset;
    return place;
}

// An element reached straight from its array keeps what is known of the array. Bytes may be anything's.
static Place dereferenced_place(Lowering *lowering, Expression *object) {
    Expression *pointer = object->left, *base = pointer->kind == EXPRESSION_ELEMENT ? pointer->left : pointer;
    if (base->kind != EXPRESSION_ADDRESS || (base->left->type->kind != TYPE_ARRAY && base != pointer)) {
        Place place = whole_place(lowering, lower_value(lowering, pointer), object->type);
        place.origin.pointer = place.address;
        place.origin.target = object->type;
        return place;
    }
    Place array = lower_place(lowering, base->left), place = whole_place(lowering, array.address, object->type);
    place.origin = array.origin;
    if (base != pointer) {
        Instruction *index = lower_value(lowering, pointer->right);
        locate(lowering, pointer->position);
        sanitize_index(lowering, array);
        place.origin.index = index;
        place.origin.array =
            has_known_bounds(base->left) && pointer->scale == (int64_t)size_of(base->left->type->target)
                ? base->left->type
                : NULL;
        place.address = ir_element(&lowering->at, array.address, index, pointer->scale);
        place.address->is_forward = pointer->scale > 0;
    }
    place.is_unaligned |= array.is_unaligned;
    place.alias = place.alias == ALIAS_ANY || size_of(object->type) == 1 ? ALIAS_ANY : array.alias;
    return place;
}

Place lower_place(Lowering *lowering, Expression *object) {
    switch (object->kind) {
    case EXPRESSION_ENTITY:
        if (object->entity->global_register)
            return (Place){ir_undefined(lowering->function, IR_PTR), object->type,
                           .global_register = object->entity->global_register};
        return whole_place(lowering, variable_address(lowering, object->entity), object->type);
    case EXPRESSION_STRING:
        return whole_place(lowering, ir_address(lowering->function, string_symbol(lowering->unit, object)),
                           object->type);
    case EXPRESSION_DEREFERENCE:
        return dereferenced_place(lowering, object);
    case EXPRESSION_MEMBER:
        return member_place(lowering, lower_place(lowering, object->left), object->member, object->type);
    case EXPRESSION_LITERAL:
        if (object->left)
            lower_value(lowering, object->left);
        object->entity->scope = enclosing_block(lowering);
        object->entity->is_static = false; // one in a parameter's array length was read before the body
        lower_initializer(lowering, variable_address(lowering, object->entity), object->type, object->initializer);
        return whole_place(lowering, object->entity->address, object->type);
    default:
        return whole_place(lowering, lower_value(lowering, object), object->type);
    }
}

static Instruction *describe_access(Instruction *access, Place place) {
    bool is_byte = size_of(place.type) == 1 && place.type->kind != TYPE_BOOL && place.alias == ALIAS_BY_TYPE;
    access->memory.alias =
        is_byte || place.bit_field || is_record(place.type) || is_vector(place.type) ? ALIAS_ANY : place.alias;
    access->memory.is_volatile = place.type->qualifiers & QUALIFIER_VOLATILE;
    access->memory.is_unaligned = place.is_unaligned || place.bit_field;
    return access;
}

Instruction *extend_low_bits(Lowering *lowering, Instruction *value, unsigned width) {
    IrType type = value->type;
    unsigned spare = 8 * ir_type_size(type) - width;
    if (!spare || !ir_is_signed(type))
        return spare ? operate(lowering, OP_AND, value, integer(lowering, type, (Int128)(((Uint128)1 << width) - 1)))
                     : value;
    value =
        operate(lowering, OP_SHIFT_LEFT, ir_convert(&lowering->at, type + 1, value), integer(lowering, IR_I32, spare));
    return operate(lowering, OP_SHIFT_RIGHT, ir_convert(&lowering->at, type, value), integer(lowering, IR_I32, spare));
}

static unsigned shift_of(const Member *field) { return 8U * field->lead + field->bit_offset; }
static IrType carrier_type(const Member *field) {
    return field->span <= 4 ? IR_U32 : field->span <= 8 ? IR_U64 : IR_U128;
}

static unsigned largest_piece(unsigned bytes) { return bytes >= 8 ? 8 : bytes >= 4 ? 4 : bytes >= 2 ? 2 : 1; }

static Instruction *load_carrier(Lowering *lowering, Place place) {
    Instruction *bits = NULL;
    for (unsigned done = 0, size; done < place.bit_field->span; done += size) {
        size = largest_piece(place.bit_field->span - done);
        Instruction *piece =
            describe_access(ir_load(&lowering->at, ir_integer_type(size, false),
                                    ir_offset(&lowering->at, place.address, (int64_t)done - place.bit_field->lead)),
                            place);
        piece = ir_convert(&lowering->at, carrier_type(place.bit_field), piece);
        bits = bits ? operate(lowering, OP_OR, bits,
                              operate(lowering, OP_SHIFT_LEFT, piece, integer(lowering, IR_I32, 8 * done)))
                    : piece;
    }
    return bits;
}

static Instruction *field_value(Lowering *lowering, Place place, Instruction *low_bits) {
    IrType type = ir_integer_type(ir_type_size(low_bits->type), ir_is_signed(place.type->machine));
    return ir_convert(&lowering->at, place.type->machine,
                      extend_low_bits(lowering, ir_convert(&lowering->at, type, low_bits), place.bit_field->bit_width));
}

Instruction *load_place(Lowering *lowering, Place place) {
    if (place.global_register)
        return access_global_register(lowering, place, NULL);
    if (is_atomic(place.type))
        return load_atomically(lowering, place);
    if (place.bit_field)
        return field_value(lowering, place,
                           operate(lowering, OP_SHIFT_RIGHT, load_carrier(lowering, place),
                                   integer(lowering, IR_I32, shift_of(place.bit_field))));
    if (!is_record(place.type))
        return describe_access(ir_load(&lowering->at, place.type->machine, place.address), place);
    if (!(place.type->qualifiers & QUALIFIER_VOLATILE) && !place.is_unaligned)
        return place.address;
    Instruction *copy = new_temporary(lowering, place.type);
    copy->slot.alignment = place.type->record->alignment;
    describe_access(ir_copy(&lowering->at, copy, place.address, size_of(place.type)), place);
    return copy;
}

static Instruction *store_bit_field(Lowering *lowering, Place place, Instruction *value) {
    const Member *field = place.bit_field;
    IrType type = carrier_type(field);
    Int128 mask = (Int128)(~(Uint128)0 >> (128 - field->bit_width) << shift_of(field));
    value = ir_convert(&lowering->at, type, value);
    Instruction *bits = operate(lowering, OP_SHIFT_LEFT, value, integer(lowering, IR_I32, shift_of(field)));
    if (field->bit_width != 8 * field->span)
        bits = operate(lowering, OP_OR,
                       operate(lowering, OP_AND, load_carrier(lowering, place), integer(lowering, type, ~mask)),
                       operate(lowering, OP_AND, bits, integer(lowering, type, mask)));
    for (unsigned done = 0, size; done < field->span; done += size) {
        size = largest_piece(field->span - done);
        Instruction *piece = ir_convert(&lowering->at, ir_integer_type(size, false),
                                        operate(lowering, OP_SHIFT_RIGHT, bits, integer(lowering, IR_I32, 8 * done)));
        describe_access(ir_store(&lowering->at,
                                 ir_offset(&lowering->at, place.address, (int64_t)done - place.bit_field->lead), piece),
                        place);
    }
    return field_value(lowering, place, value);
}

Instruction *store_place(Lowering *lowering, Place place, Instruction *value) {
    if (place.global_register)
        return access_global_register(lowering, place, value);
    if (place.bit_field)
        return store_bit_field(lowering, place, value);
    if (is_atomic(place.type)) {
        store_atomically(lowering, place, value);
        return value;
    }
    if (!is_record(place.type))
        describe_access(ir_store(&lowering->at, place.address, value), place);
    else if (size_of(place.type))
        describe_access(ir_copy(&lowering->at, place.address, value, size_of(place.type)), place);
    return is_record(place.type) && !place.is_unaligned ? place.address : value;
}
