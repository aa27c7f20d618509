// The operators that name and change objects: &, *, members, assignment and compound literals.
#include "front/warn/warn.h"

Expression *make_address(Parser *parser, Expression *operand, const Type *type, Position position) {
    const Expression *root = operand;
    uint64_t offset = 0;
    for (; root->kind == EXPRESSION_MEMBER; root = root->left)
        offset += root->member->offset;
    if (root->kind == EXPRESSION_DEREFERENCE && is_constant(root->left)) // the traditional offsetof
        return make_integer(parser, type, root->left->number.integer + offset, position);
    if (root->kind == EXPRESSION_ENTITY && root->entity->is_register && !parser->at.unevaluated_depth)
        error_at(parser->front, position, "'%s' is a register variable, and has no address", root->entity->name->text);
    return new_expression(parser, EXPRESSION_ADDRESS, type, position, operand, NULL);
}

Expression *make_address_of(Parser *parser, Expression *operand, Position position) {
    if (is_bit_field(operand))
        reject(parser->front, position, "a bit-field has no address");
    if (!operand->is_lvalue && operand->type->kind != TYPE_FUNCTION)
        reject(parser->front, position, "'&' needs an lvalue");
    return make_address(parser, operand, pointer_to(parser->front, operand->type), position);
}

Expression *make_dereference(Parser *parser, Expression *pointer, Position position) {
    pointer = value_of(parser, pointer);
    if (!is_pointer(pointer->type))
        reject(parser->front, position, "'%s' is not a pointer, and cannot be dereferenced",
               type_text(parser->front, pointer->type));
    Expression *object = new_expression(parser, EXPRESSION_DEREFERENCE, pointer->type->target, position, pointer, NULL);
    object->is_lvalue = object->type->kind != TYPE_FUNCTION;
    return object;
}

Expression *select_member(Parser *parser, Expression *record, const Member *member, Position position) {
    const Type *type = qualified(parser->front, member->type, record->type->qualifiers & ~(unsigned)QUALIFIER_ATOMIC);
    Expression *access = new_expression(parser, EXPRESSION_MEMBER, type, position, record, NULL);
    access->member = member;
    access->is_lvalue = record->is_lvalue;
    return access;
}

Expression *make_member(Parser *parser, Expression *record, const Name *name, Position position) {
    Front *front = parser->front;
    const Type *type = record->type;
    if (!is_record(type) || is_complex(type))
        reject(front, position, "'%s' is not a struct or union%s", type_text(front, type),
               is_pointer(type) && is_record(type->target) ? "; did you mean '->'?" : "");
    if (!is_complete(type))
        reject(front, position, "'%s' is incomplete, so its members are not known", type_text(front, type));
    const Member *member = find_member(type->record, name);
    if (!member)
        reject_member(parser, position, type, name);
    Expression *access = select_member(parser, record, member, position);
    return member->name ? access : make_member(parser, access, name, position);
}

static void require_modifiable(Parser *parser, const Expression *target, Position position) {
    const Type *type = target->type;
    if (!target->is_lvalue)
        reject(parser->front, position, "the target of this assignment is not an lvalue");
    if (parser->function && is_bit_field(target))
        parser->function->stores_bit_fields = true;
    if (type->kind == TYPE_ARRAY || !is_complete(type))
        reject(parser->front, position, "cannot assign to the %s type '%s'",
               type->kind == TYPE_ARRAY ? "array" : "incomplete", type_text(parser->front, type));
    if (!(type->qualifiers & QUALIFIER_CONST) && !(is_record(type) && type->record->has_const_member))
        return;
    if (target->kind == EXPRESSION_ENTITY)
        error_at(parser->front, position, "cannot assign to '%s', which is const", target->entity->name->text);
    else
        error_at(parser->front, position, "cannot assign to a const location");
}

static Expression *convert_for(Parser *parser, const Expression *target, Expression *value) {
    value = value_of(parser, value);
    if (!is_bit_field(target) || !is_arithmetic(value->type))
        return convert_as_if_assigned(parser, value, target->type, "assignment");
    check_narrowing(parser, value, target->type);
    check_bit_field_store(parser, value, target->member);
    return convert(parser, value, unqualified(parser->front, target->type));
}

Expression *make_assignment(Parser *parser, Expression *target, Expression *value, Position position) {
    require_modifiable(parser, target, position);
    value = convert_for(parser, target, value);
    return new_expression(parser, EXPRESSION_ASSIGN,
                          is_bit_field(target) ? value_of(parser, target)->type : value->type, position, target, value);
}

// What one locked instruction would add to the object, or combine it with; NULL if it takes a loop.
static Expression *atomic_change(Parser *parser, const Type *type, Opcode opcode, Expression *operand) {
    bool adds = opcode == OP_ADD || opcode == OP_SUBTRACT;
    if (!is_integer(operand->type) || !(adds || opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR))
        return NULL;
    if (is_pointer(type))
        return make_binary(parser, '*', operand, make_size(parser, type->target, operand->position), operand->position);
    return ir_is_integer(type->machine) ? operand : NULL;
}

// The right side is evaluated first: a call in it may change the target, and must not fall between its load and store.
Expression *make_modification(Parser *parser, int token_kind, Expression *target, Expression *value,
                              Position position) {
    require_modifiable(parser, target, position);
    Expression *old = make_bound(parser, target), *operand = make_bound(parser, value);
    if (is_pointer(operand->type))
        reject(parser->front, position, "the right side of '%s' cannot be a pointer",
               token_kind_spelling(parser->front, token_kind));
    Expression *result = convert_for(parser, target, make_binary(parser, token_kind, old, operand, position));
    Expression *modification = new_expression(parser, EXPRESSION_MODIFY, old->type, position, target, result);
    modification->third = old;
    modification->opcode = binary_opcode(token_kind);
    if (is_atomic(target->type))
        modification->change = atomic_change(parser, old->type, modification->opcode, operand);
    return make_let(parser, operand, modification);
}

Expression *make_temporary(Parser *parser, Expression *value) {
    value = value_of(parser, value);
    return make_literal(parser, value->type, single_initializer(parser, value), value->position);
}

Expression *make_literal(Parser *parser, const Type *type, Initializer *initializer, Position position) {
    Expression *literal = new_expression(parser, EXPRESSION_LITERAL, type, position, NULL, NULL);
    literal->entity = new_entity(parser, ENTITY_VARIABLE, NULL, type, position);
    literal->entity->is_static = literal->entity->is_internal = !parser->function;
    literal->initializer = initializer;
    literal->is_lvalue = true;
    return literal;
}

// A struct's last array is often longer than it says.
bool has_known_bounds(const Expression *array) {
    if (array->type->kind != TYPE_ARRAY || !array->type->has_length || !array->type->length)
        return false;
    while (array->kind == EXPRESSION_MEMBER &&
           (array->left->type->kind == TYPE_UNION || array->member == &LAST(array->left->type->record->members)))
        if ((array = array->left)->kind != EXPRESSION_MEMBER)
            return false;
    return array->kind == EXPRESSION_MEMBER || array->kind == EXPRESSION_ENTITY;
}
