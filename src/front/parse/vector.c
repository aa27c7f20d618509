// GNU C's vector types: their operators, subscripts, shuffles and conversions.
#include "parser.h"

const Type *apply_vector_size(Parser *parser, const Type *element, uint64_t size, Position position) {
    Front *front = parser->front;
    bool is_number = (is_arithmetic(element) && element->kind != TYPE_BOOL) || element->kind == TYPE_UNSUPPORTED;
    if (!is_number || size < size_of(element))
        reject(front, position, "a vector of %d bytes cannot hold '%s'", (int)size, type_text(front, element));
    if ((is_integer(element) || element->kind == TYPE_FLOAT || element->kind == TYPE_DOUBLE) && ir_vector_type(size))
        return qualified(front, vector_of(front, unqualified(front, element), size / size_of(element)),
                         element->qualifiers);
    Type *type = copy_type(front, basic_type(TYPE_UNSUPPORTED));
    type->spelling =
        arena_format(parser->arena, "__vector(%d) %s", (int)(size / size_of(element)), type_text(front, element));
    type->length = size;
    return type;
}

Expression *make_vector(Parser *parser, const Type *type, Expression **lanes, size_t count, Position position) {
    return make_primitive(parser, OP_VECTOR, unqualified(parser->front, type), lanes, count, position);
}

Expression *make_lane(Parser *parser, Expression *vector, size_t lane, Position position) {
    if (vector->kind == EXPRESSION_PRIMITIVE && vector->opcode == OP_VECTOR &&
        is_constant(vector->arguments->items[lane % vector->arguments->count]))
        return vector->arguments->items[lane % vector->arguments->count];
    Expression *operands[] = {vector, make_integer(parser, basic_type(TYPE_INT), lane, position)};
    return make_primitive(parser, OP_EXTRACT, vector->type->target, operands, 2, position);
}

static Expression *as_vector(Parser *parser, Expression *value, const Type *type) {
    if (is_vector(value->type))
        return convert(parser, value, type);
    value = convert(parser, value, type->target);
    return make_vector(parser, type, &value, 1, value->position);
}

static bool goes_with(const Type *vector, const Type *other) {
    if (!is_vector(other))
        return is_integer(other) || (is_floating(other) && is_floating(vector->target));
    return other->length == vector->length && size_of(other) == size_of(vector) &&
           is_floating(other->target) == is_floating(vector->target);
}

Expression *make_vector_operation(Parser *parser, Opcode opcode, Expression *left, Expression *right,
                                  Position position) {
    const Type *type = is_vector(left->type) ? left->type : right->type, *result = type;
    bool compares = OPCODES[opcode].flags & OPCODE_COMPARES,
         takes_floats = compares || opcode <= OP_DIVIDE || opcode == OP_NEGATE;
    if ((!takes_floats && is_floating(type->target)) || !goes_with(type, left->type) ||
        (right && !goes_with(type, right->type)))
        return NULL;
    if (compares)
        result = vector_of(parser->front, integer_type(size_of(type->target), true), type->length);
    // As with scalars, the unsigned type wins.
    bool is_shift = opcode == OP_SHIFT_LEFT || opcode == OP_SHIFT_RIGHT;
    if (right && is_vector(right->type) && ir_is_signed(type->target->machine) && !is_shift)
        type = right->type;
    Expression *operation = make_operation(parser, opcode, compares ? result : type, as_vector(parser, left, type),
                                           right ? as_vector(parser, right, type) : NULL, position);
    return convert(parser, operation, result);
}

// A lane is reached through the vector's address, which `promote` can see through if the index is a constant.
Expression *make_vector_subscript(Parser *parser, Expression *vector, Expression *index, Position position) {
    Front *front = parser->front;
    Type *lane = copy_type(front, vector->type->target);
    lane->qualifiers = vector->type->qualifiers;
    lane->may_alias = true;
    lane->alignment = MINIMUM(alignment_of(lane), alignment_of(vector->type));
    Expression *first = new_expression(parser, EXPRESSION_ADDRESS, pointer_to(front, lane), position,
                                       vector->is_lvalue ? vector : make_temporary(parser, vector), NULL);
    Expression *result = make_dereference(parser, make_binary(parser, '+', first, index, position), position);
    return vector->is_lvalue ? result : value_of(parser, result);
}

static Expression *parse_vector_argument(Parser *parser, const Builtin *builtin) {
    Expression *vector = value_of(parser, parse_assignment(parser));
    if (!is_vector(vector->type))
        reject(parser->front, vector->position, "'%s' takes vectors, not '%s'", builtin->name,
               type_text(parser->front, vector->type));
    return vector;
}

static bool has_constant_lanes(const Expression *vector) {
    bool are_constant = vector->kind == EXPRESSION_PRIMITIVE && vector->opcode == OP_VECTOR;
    for (size_t i = 0; are_constant && i < vector->arguments->count; i++)
        are_constant = is_constant(vector->arguments->items[i]);
    return are_constant;
}

Expression *make_shuffle(Parser *parser, Expression *first, Expression *second, const size_t *choices, size_t count,
                         Position position) {
    Expression *sources[] = {make_bound(parser, first), second ? make_bound(parser, second) : NULL};
    Expression **lanes = NEW_ARRAY(parser->arena, Expression *, count);
    size_t length = first->type->length;
    for (size_t i = 0; i < count; i++)
        lanes[i] = make_lane(parser, sources[choices[i] >= length], choices[i] - (choices[i] >= length ? length : 0),
                             position);
    Expression *result =
        make_vector(parser, count == length ? first->type : vector_of(parser->front, first->type->target, count), lanes,
                    count, position);
    return make_let(parser, sources[0], second ? make_let(parser, sources[1], result) : result);
}

// The vectors go side by side into an array, which the mask then indexes.
static Expression *shuffle_by_variable(Parser *parser, Expression *first, Expression *second, Expression *mask,
                                       Position position) {
    const Type *type = first->type;
    Initializer *both = single_initializer(parser, first);
    if (second)
        PUSH(parser->arena, both->items, ((InitializerItem){size_of(type), type, .value = second}));
    size_t count = type->length * both->items.count;
    Type *lane_type = copy_type(parser->front, type->target),
         *table_type = copy_type(parser->front, array_of(parser->front, lane_type, count));
    lane_type->may_alias = true;
    table_type->alignment = alignment_of(type);
    Expression *table = make_bound(parser, make_literal(parser, table_type, both, position));
    Expression **lanes = NEW_ARRAY(parser->arena, Expression *, type->length),
               *last = make_integer(parser, basic_type(TYPE_INT), count - 1, position);
    mask = make_bound(parser, mask);
    for (size_t i = 0; i < type->length; i++) {
        Expression *index = make_binary(parser, '&', make_lane(parser, mask, i, position), last, position);
        lanes[i] =
            value_of(parser, make_dereference(parser, make_binary(parser, '+', table, index, position), position));
    }
    return make_let(parser, table, make_let(parser, mask, make_vector(parser, type, lanes, type->length, position)));
}

// __builtin_shuffle(vector, [vector,] mask)
BUILTIN(parse_shuffle) {
    Expression *first = parse_vector_argument(parser, builtin), *second = NULL;
    expect(parser, ',');
    Expression *mask = parse_vector_argument(parser, builtin);
    if (accept(parser, ',')) {
        second = convert_as_if_assigned(parser, mask, first->type, "argument 2");
        mask = parse_vector_argument(parser, builtin);
    }
    size_t length = first->type->length, *choices = NEW_ARRAY(parser->arena, size_t, length);
    if (!is_integer(mask->type->target) || mask->type->length != length)
        reject(parser->front, mask->position, "the mask must be a vector of %zu integers", length);
    if (!has_constant_lanes(mask))
        return shuffle_by_variable(parser, first, second, mask, position);
    for (size_t i = 0; i < length; i++)
        choices[i] = (size_t)make_lane(parser, mask, i, position)->number.integer % (second ? 2 * length : length);
    return make_shuffle(parser, first, second, choices, length, position);
}

// __builtin_shufflevector(vector, vector, index...), where -1 stands for any lane
BUILTIN(parse_shuffle_vector) {
    Expression *first = parse_vector_argument(parser, builtin);
    expect(parser, ',');
    Expression *second = parse_vector_argument(parser, builtin);
    VECTOR(size_t) choices = {0};
    while (accept(parser, ',')) {
        Int128 choice = parse_integer_constant(parser);
        if (choice < -1 || choice >= first->type->length + second->type->length)
            reject(parser->front, parser->previous_end, "the vectors have no such lane");
        PUSH(parser->arena, choices, (size_t)MAXIMUM(choice, 0));
    }
    if (!are_compatible(first->type->target, second->type->target) ||
        !ir_vector_type(choices.count * size_of(first->type->target)))
        reject(parser->front, position, "'%s' needs vectors of one element type, and indices that fill a vector",
               builtin->name);
    return make_shuffle(parser, first, second, choices.items, choices.count, position);
}

// __builtin_convertvector(vector, type)
BUILTIN(parse_convert_vector) {
    Expression *vector = make_bound(parser, parse_vector_argument(parser, builtin));
    expect(parser, ',');
    const Type *type = parse_type_name(parser);
    if (!is_vector(type) || type->length != vector->type->length)
        reject(parser->front, position, "'%s' needs a vector type with as many lanes", builtin->name);
    Expression **lanes = NEW_ARRAY(parser->arena, Expression *, type->length);
    for (size_t i = 0; i < type->length; i++)
        lanes[i] = convert(parser, make_lane(parser, vector, i, position), type->target);
    return make_let(parser, vector, make_vector(parser, type, lanes, type->length, position));
}

const Builtin VECTOR_BUILTINS[] = {{"__builtin_shuffle", parse_shuffle, .count = PARSES_ITSELF},
                                   {"__builtin_shufflevector", parse_shuffle_vector, .count = PARSES_ITSELF},
                                   {"__builtin_convertvector", parse_convert_vector, .count = PARSES_ITSELF},
                                   {0}};
