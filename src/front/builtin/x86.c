// Calls of the x86 intrinsics, which target/intrinsic_table.c describes.
#include "front/parse/parser.h"
#include "target/intrinsics.h"

static const Type *scalar_type(Front *front, IrType type) {
    switch (type) {
    case IR_VOID:
        return basic_type(TYPE_VOID);
    case IR_I8:
        return basic_type(TYPE_CHAR);
    case IR_I64:
        return basic_type(TYPE_LONG_LONG);
    case IR_U64:
        return basic_type(TYPE_UNSIGNED_LONG_LONG);
    case IR_F32:
        return basic_type(TYPE_FLOAT);
    case IR_F64:
        return basic_type(TYPE_DOUBLE);
    case IR_PTR:
        return pointer_to(front, qualified(front, basic_type(TYPE_VOID), QUALIFIER_CONST | QUALIFIER_VOLATILE));
    default:
        return integer_type(ir_type_size(type), ir_is_signed(type));
    }
}

static const Type *type_of(Front *front, IntrinsicValue value) {
    return ir_is_vector(value.type)
               ? vector_of(front, scalar_type(front, value.lane), ir_type_size(value.type) / ir_type_size(value.lane))
               : scalar_type(front, value.type);
}

// The instruction cares for neither the alignment nor the type of what the pointer points to.
static Expression *object_at(Parser *parser, Expression *pointer, IntrinsicValue value) {
    Type *type = copy_type(parser->front, type_of(parser->front, value));
    type->may_alias = true;
    type->alignment = 1;
    return make_dereference(parser, convert(parser, pointer, pointer_to(parser->front, type)), pointer->position);
}

static Expression *pass(Parser *parser, const Builtin *builtin, Expression **arguments, size_t index,
                        IntrinsicValue parameter) {
    Front *front = parser->front;
    Expression *argument =
        convert_as_if_assigned(parser, arguments[index],
                               parameter.role >= ROLE_LOADED ? scalar_type(front, IR_PTR) : type_of(front, parameter),
                               arena_format(parser->arena, "argument %zu of '%s'", index + 1, builtin->name));
    return parameter.role == ROLE_LOADED ? value_of(parser, object_at(parser, argument, parameter)) : argument;
}

BUILTIN(build_intrinsic) {
    Intrinsic intrinsic = {0};
    find_intrinsic(builtin->name, &intrinsic);
    require_instruction_sets(parser, intrinsic.instruction_sets, builtin->name, position);
    bool stores = intrinsic.result.role == ROLE_STORED;
    Expression *operands[MOST_INTRINSIC_PARAMETERS];
    for (size_t i = 0; i < intrinsic.count; i++)
        operands[i] = pass(parser, builtin, arguments, i + stores, intrinsic.parameters[i]);
    Expression *result = make_primitive(parser, intrinsic.opcode, type_of(parser->front, intrinsic.result), operands,
                                        intrinsic.count, position);
    result->template = builtin->name;
    if (!stores)
        return result;
    Expression *place = object_at(parser, pass(parser, builtin, arguments, 0, intrinsic.result), intrinsic.result);
    return make_cast(parser, make_assignment(parser, place, result, position), basic_type(TYPE_VOID), position);
}

bool find_x86_builtin(const char *name, Builtin *builtin) {
    Intrinsic intrinsic;
    if (!find_intrinsic(name, &intrinsic))
        return false;
    *builtin = (Builtin){name, build_intrinsic, .count = (int)intrinsic.count + (intrinsic.result.role == ROLE_STORED)};
    return true;
}
