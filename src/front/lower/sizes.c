// Marks the pointers whose objects' sizes only the source knows, for __builtin_object_size.
#include "lower.h"

Instruction *with_size_mark(Lowering *lowering, const char *mark, Instruction *pointer, Instruction *size) {
    if (!lowering->unit->asks_sizes)
        return pointer;
    return ir_call(&lowering->at, ir_symbol(lowering->unit->module, mark), IR_PTR, (Instruction *[]){pointer, size}, 2);
}

// The last member of a struct that is reached through a pointer may have been given more room than it declares.
static bool is_sized_member(const Expression *object) {
    if (object->kind != EXPRESSION_MEMBER || object->type->kind != TYPE_ARRAY || !size_of(object->type))
        return false;
    bool is_last = true;
    for (; object->kind == EXPRESSION_MEMBER; object = object->left) {
        const Type *owner = object->left->type;
        is_last &= owner->kind == TYPE_UNION || object->member == &LAST(owner->record->members);
    }
    return !is_last || object->kind == EXPRESSION_ENTITY;
}

// The member array that `object` is, or is an element of at any depth; or NULL.
static const Expression *enclosing_member(const Expression *object) {
    while (object->kind == EXPRESSION_DEREFERENCE) {
        const Expression *base = object->left->kind == EXPRESSION_ELEMENT ? object->left->left : object->left;
        if (base->kind != EXPRESSION_ADDRESS || base->left->type->kind != TYPE_ARRAY)
            return NULL;
        object = base->left;
    }
    return is_sized_member(object) ? object : NULL;
}

static Instruction *address_in_member(Lowering *lowering, Expression *object) {
    if (!lowering->unit->asks_sizes || !enclosing_member(object))
        return lower_place(lowering, object).address;
    if (object->kind == EXPRESSION_MEMBER)
        return with_size_mark(lowering, QUERY_SUBOBJECT, lower_place(lowering, object).address,
                              integer(lowering, IR_U64, size_of(object->type)));
    Instruction *element = lower_value(lowering, object->left);
    if (object->left->kind == EXPRESSION_ELEMENT)
        element->is_forward = object->left->scale > 0;
    return element;
}

Instruction *lower_address(Lowering *lowering, Expression *object) {
    const Type *type = object->type;
    if (!lowering->unit->asks_least_subobject || type->kind == TYPE_FUNCTION || has_variable_size(type))
        return address_in_member(lowering, object);
    if (object->kind == EXPRESSION_DEREFERENCE && type->kind != TYPE_ARRAY) // an element has its array's mark
        return enclosing_member(object) ? address_in_member(lowering, object) : lower_value(lowering, object->left);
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
