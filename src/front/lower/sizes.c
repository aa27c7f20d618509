// Marks the pointers whose objects' sizes only the source knows, for __builtin_object_size.
#include "lower.h"

Instruction *with_size_mark(Lowering *lowering, const char *mark, Instruction *pointer, Instruction *size) {
    if (!lowering->unit->asks_sizes)
        return pointer;
    return ir_call(&lowering->at, ir_symbol(lowering->unit->module, mark), IR_PTR, (Instruction *[]){pointer, size}, 2);
}

// The array that `object` is an element of, or NULL if only a pointer leads to it.
static Expression *array_around(const Expression *object) {
    if (object->kind != EXPRESSION_DEREFERENCE)
        return NULL;
    const Expression *base = object->left->kind == EXPRESSION_ELEMENT ? object->left->left : object->left;
    return base->kind == EXPRESSION_ADDRESS && base->left->type->kind == TYPE_ARRAY ? base->left : NULL;
}

static bool ends_in_flexible_array(const Type *type) {
    while (type->kind == TYPE_STRUCT && type->record->members.count)
        type = LAST(type->record->members).type;
    return type->kind == TYPE_ARRAY && !size_of(type);
}

// An array at the end of a struct that is reached through a pointer may have been given more room than it declares.
static bool is_open_ended(const Expression *member) {
    if (has_variable_size(member->type) || !size_of(member->type) || ends_in_flexible_array(member->type))
        return true;
    bool is_last = member->type->kind == TYPE_ARRAY;
    for (; member->kind == EXPRESSION_MEMBER; member = member->left) {
        const Type *owner = member->left->type;
        is_last &= owner->kind == TYPE_UNION || member->member == &LAST(owner->record->members);
    }
    return is_last && member->kind != EXPRESSION_ENTITY && !array_around(member);
}

static bool is_sized_row(const Expression *row) {
    const Expression *outermost = row;
    while (array_around(outermost))
        outermost = array_around(outermost);
    return outermost != row && !has_variable_size(row->type) &&
           (outermost->kind != EXPRESSION_MEMBER || !is_open_ended(outermost));
}

static Instruction *mark_subobject(Lowering *lowering, Instruction *address, uint64_t size) {
    return with_size_mark(lowering, QUERY_SUBOBJECT, address, integer(lowering, IR_U64, size));
}

// As in GCC, an element's subobject is its array, and any other's is the closest member.
static Instruction *address_in_member(Lowering *lowering, Expression *object) {
    const Expression *array = array_around(object);
    if (!lowering->unit->asks_sizes || (!array && object->kind != EXPRESSION_MEMBER))
        return lower_place(lowering, object).address;
    if (!array)
        return mark_subobject(lowering, lower_place(lowering, object).address,
                              is_open_ended(object) ? 0 : size_of(object->type));
    Expression *pointer = object->left;
    Instruction *start = lower_value(lowering, pointer->kind == EXPRESSION_ELEMENT ? pointer->left : pointer);
    if (is_sized_row(array))
        start = mark_subobject(lowering, start, size_of(array->type));
    if (pointer->kind != EXPRESSION_ELEMENT)
        return start;
    Instruction *element = ir_element(&lowering->at, start, lower_value(lowering, pointer->right), pointer->scale);
    if (element->opcode == OP_ELEMENT)
        element->is_forward = pointer->scale > 0;
    return element;
}

Instruction *lower_address(Lowering *lowering, Expression *object) {
    const Type *type = object->type;
    if (!lowering->unit->asks_least_subobject || type->kind == TYPE_FUNCTION || has_variable_size(type))
        return address_in_member(lowering, object);
    if (object->kind == EXPRESSION_DEREFERENCE && type->kind != TYPE_ARRAY) // an element has its array's mark
        return array_around(object) ? address_in_member(lowering, object) : lower_value(lowering, object->left);
    Instruction *address = address_in_member(lowering, object);
    return with_size_mark(lowering, QUERY_NAMED, address,
                          integer(lowering, IR_U64, is_complete(type) ? size_of(type) : 0));
}

static const Type *parameter_type(const Type *function, uint32_t position) {
    return position && position <= function->parameters.count ? function->parameters.items[position - 1]->type
                                                              : basic_type(TYPE_VOID);
}

static bool names_integers(const Type *function, const SizeAttribute *attribute) {
    return is_integer(parameter_type(function, attribute->size)) &&
           (!attribute->factor || is_integer(parameter_type(function, attribute->factor)));
}

Instruction *mark_allocation(Lowering *lowering, const Expression *call, Instruction *const *arguments,
                             Instruction *result) {
    const Type *function = call->left->type->target;
    const SizeAttribute *attribute = function->sizes;
    while (attribute && attribute->pointer)
        attribute = attribute->next;
    if (!lowering->unit->asks_sizes || !attribute || !is_pointer(call->type) || !function->has_prototype ||
        !names_integers(function, attribute))
        return result;
    Instruction *size = ir_convert(&lowering->at, IR_U64, arguments[attribute->size - 1]);
    if (attribute->factor)
        size =
            operate(lowering, OP_MULTIPLY, size, ir_convert(&lowering->at, IR_U64, arguments[attribute->factor - 1]));
    return with_size_mark(lowering, QUERY_ALLOCATION, result, size);
}

static Place parameter_place(Lowering *lowering, uint32_t position) {
    Entity *parameter = lowering->body->parameters.items[position - 1];
    return whole_place(lowering, variable_address(lowering, parameter), parameter->type);
}

// The C library's wrappers have the attribute too, but must check the size that they are given.
void mark_accesses(Lowering *lowering) {
    const Entity *entity = lowering->body->entity;
    const Type *function = entity->type;
    if (!lowering->unit->asks_sizes || (entity->attributes.symbol_flags & SYMBOL_ALWAYS_INLINE) ||
        function->parameters.count != lowering->body->parameters.count)
        return;
    for (const SizeAttribute *attribute = function->sizes; attribute; attribute = attribute->next) {
        if (!is_pointer(parameter_type(function, attribute->pointer)) || !names_integers(function, attribute))
            continue;
        Place pointer = parameter_place(lowering, attribute->pointer);
        const Type *element = pointer.type->target;
        if (element->kind != TYPE_VOID && (!is_complete(element) || has_variable_size(element)))
            continue;
        Instruction *count =
            ir_convert(&lowering->at, IR_U64, load_place(lowering, parameter_place(lowering, attribute->size)));
        Instruction *size =
            operate(lowering, OP_MULTIPLY, count, integer(lowering, IR_U64, MAXIMUM(size_of(element), 1)));
        store_place(lowering, pointer, with_size_mark(lowering, QUERY_ACCESS, load_place(lowering, pointer), size));
    }
}
