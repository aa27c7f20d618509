// Making, comparing and printing types.
#include "syntax.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    Type type;
    const char *spelling;
} BASIC[] = {
#define BASIC_TYPE(name, machine_type, text) [TYPE_##name] = {{TYPE_##name, .machine = IR_##machine_type}, text}
    BASIC_TYPE(VOID, VOID, "void"),
    BASIC_TYPE(BOOL, BOOL, "_Bool"),
    BASIC_TYPE(CHAR, I8, "char"),
    BASIC_TYPE(SIGNED_CHAR, I8, "signed char"),
    BASIC_TYPE(UNSIGNED_CHAR, U8, "unsigned char"),
    BASIC_TYPE(SHORT, I16, "short"),
    BASIC_TYPE(UNSIGNED_SHORT, U16, "unsigned short"),
    BASIC_TYPE(INT, I32, "int"),
    BASIC_TYPE(UNSIGNED, U32, "unsigned int"),
    BASIC_TYPE(LONG, I64, "long"),
    BASIC_TYPE(UNSIGNED_LONG, U64, "unsigned long"),
    BASIC_TYPE(LONG_LONG, I64, "long long"),
    BASIC_TYPE(UNSIGNED_LONG_LONG, U64, "unsigned long long"),
    BASIC_TYPE(INT128, I128, "__int128"),
    BASIC_TYPE(UNSIGNED_INT128, U128, "unsigned __int128"),
    BASIC_TYPE(FLOAT16, F16, "_Float16"),
    BASIC_TYPE(FLOAT, F32, "float"),
    BASIC_TYPE(DOUBLE, F64, "double"),
    BASIC_TYPE(LONG_DOUBLE, F80, "long double"),
    BASIC_TYPE(FLOAT128, F128, "_Float128"),
    BASIC_TYPE(UNSUPPORTED, VOID, "unsupported")};

const Type *basic_type(TypeKind kind) { return &BASIC[kind].type; }

const Type *integer_type(uint64_t size, bool is_signed) {
    TypeKind kind = size == 1   ? TYPE_SIGNED_CHAR
                    : size == 2 ? TYPE_SHORT
                    : size == 4 ? TYPE_INT
                    : size == 8 ? TYPE_LONG
                                : TYPE_INT128;
    return basic_type(kind + !is_signed);
}

Type *copy_type(Front *front, const Type *type) { return arena_copy(&front->arena, type, sizeof *type); }

unsigned qualifiers_of(const Type *type) {
    return type->kind == TYPE_ARRAY ? qualifiers_of(type->target) : type->qualifiers;
}

const Type *qualified(Front *front, const Type *type, unsigned qualifiers) {
    if (!(qualifiers & ~qualifiers_of(type)) || type->kind == TYPE_FUNCTION)
        return type;
    Type *copy = copy_type(front, type);
    if (type->kind == TYPE_ARRAY)
        copy->target = qualified(front, type->target, qualifiers);
    else
        copy->qualifiers |= (uint8_t)qualifiers;
    return copy;
}

const Type *unqualified(Front *front, const Type *type) {
    if (!qualifiers_of(type))
        return type;
    Type *copy = copy_type(front, type);
    copy->qualifiers = 0;
    if (type->kind == TYPE_ARRAY)
        copy->target = unqualified(front, type->target);
    return copy;
}

const Type *without_atomic(Front *front, const Type *type) {
    return is_atomic(type) ? qualified(front, unqualified(front, type), type->qualifiers & ~(unsigned)QUALIFIER_ATOMIC)
                           : type;
}

Type *derive_type(Front *front, TypeKind kind, const Type *target) {
    Type *type = NEW(&front->arena, Type);
    type->kind = kind;
    type->machine = kind == TYPE_POINTER ? IR_PTR : IR_VOID;
    type->target = target;
    type->depth = (uint16_t)MINIMUM(target->depth + 1, UINT16_MAX);
    type->is_variably_modified = target->is_variably_modified;
    return type;
}

const Type *pointer_to(Front *front, const Type *target) { return derive_type(front, TYPE_POINTER, target); }

const Type *array_of(Front *front, const Type *element, uint64_t length) {
    Type *array = derive_type(front, TYPE_ARRAY, element);
    array->length = length;
    array->has_length = true;
    return array;
}

const Type *vector_of(Front *front, const Type *element, uint64_t length) {
    Type *vector = derive_type(front, TYPE_VECTOR, element);
    vector->length = length;
    vector->has_length = true;
    vector->machine = ir_vector_type(length * size_of(element));
    return vector;
}

bool has_variable_size(const Type *type) { return type->size_holder; }

bool is_complete(const Type *type) {
    if (type->record)
        return type->record->is_complete;
    return type->kind == TYPE_ARRAY ? type->has_length || type->size_holder
                                    : type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION;
}

uint64_t size_of(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return type->length * size_of(type->target);
    if (type->kind == TYPE_UNSUPPORTED)
        return type->length;
    // GNU C gives void and functions the size 1.
    return is_record(type) ? type->record->size : MAXIMUM(ir_type_size(type->machine), 1);
}

uint32_t alignment_of(const Type *type) {
    if (is_atomic(type) && has_atomic_word(size_of(type)))
        return MAXIMUM(type->alignment, (uint32_t)size_of(type));
    if (type->alignment)
        return type->alignment;
    if (type->kind == TYPE_ARRAY)
        return alignment_of(type->target);
    return is_record(type) ? MAXIMUM(type->record->alignment, 1) : (uint32_t)size_of(type);
}

const Type *promoted_type(const Type *type) {
    if (!is_integer(type) || type->precision)
        return type;
    return basic_type(MAXIMUM(type->kind, TYPE_INT));
}

const Type *argument_type(const Type *type) {
    return type->kind == TYPE_FLOAT && !type->spelling ? basic_type(TYPE_DOUBLE) : promoted_type(type);
}

static unsigned value_bits(const Type *type) { return type->precision ? type->precision : 8 * (unsigned)size_of(type); }

// Of types with the same values, _Float64 outranks double, which outranks _Float32x.
static int floating_rank(const Type *type) {
    return 3 * (int)type->kind + (!type->spelling ? 1 : ends_with(type->spelling, "x") ? 0 : 2);
}

const Type *common_type(const Type *left, const Type *right) {
    if (is_floating(left) || is_floating(right)) {
        const Type *higher = floating_rank(left) > floating_rank(right) ? left : right;
        return higher->spelling ? higher : basic_type(higher->kind);
    }
    left = promoted_type(left);
    right = promoted_type(right);
    if (value_bits(left) != value_bits(right))
        return value_bits(left) > value_bits(right) ? left : right;
    const Type *higher = left->kind > right->kind ? left : right;
    if (ir_is_signed(higher->machine) && !(ir_is_signed(left->machine) && ir_is_signed(right->machine)))
        return higher->precision ? (higher == left ? right : left) : basic_type(higher->kind + 1);
    return higher;
}

static bool parameters_are_compatible(const Type *left, const Type *right) {
    if (!left->has_prototype && right->has_prototype)
        return parameters_are_compatible(right, left);
    if (!left->has_prototype)
        return true;
    if (left->is_variadic != right->is_variadic ||
        (right->has_prototype && left->parameters.count != right->parameters.count))
        return false;
    for (size_t i = 0; i < left->parameters.count; i++) {
        const Type *own = left->parameters.items[i]->type;
        const Type *other = right->has_prototype ? right->parameters.items[i]->type : argument_type(own);
        bool is_transparent = (is_record(own) && own->record->is_transparent && is_pointer(other)) ||
                              (is_record(other) && other->record->is_transparent && is_pointer(own));
        if (!is_transparent && !are_compatible_unqualified(own, other))
            return false;
    }
    return true;
}

bool are_compatible_unqualified(const Type *left, const Type *right) {
    if (left == right)
        return true;
    if (left->record && right->record)
        return left->record == right->record;
    if (left->kind != right->kind || left->spelling != right->spelling || left->precision != right->precision ||
        left->is_ms_abi != right->is_ms_abi)
        return false;
    if (left->kind == TYPE_POINTER)
        return are_compatible(left->target, right->target);
    if (left->has_length && right->has_length && left->length != right->length)
        return false;
    return (!left->target || are_compatible_unqualified(left->target, right->target)) &&
           parameters_are_compatible(left, right);
}

bool are_compatible(const Type *left, const Type *right) {
    return qualifiers_of(left) == qualifiers_of(right) && are_compatible_unqualified(left, right);
}

const Type *composite_type(Front *front, const Type *left, const Type *right) {
    if (left == right || !left->target || is_vector(left))
        return left;
    bool prefers_right = left->kind == TYPE_ARRAY ? !left->has_length && is_complete(right)
                                                  : !left->has_prototype && right->has_prototype;
    Type *result = copy_type(front, prefers_right ? right : left);
    result->target = composite_type(front, left->target, right->target);
    result->sizes = right->sizes ? right->sizes : left->sizes;
    return result;
}

enum { MOST_SPELLED_PARTS = 64 };

// C spells a type around a hole: `inside` is what has been built around the name so far.
static const char *spell_type(Front *front, const Type *type, const char *inside, size_t *budget) {
    Arena *arena = &front->arena;
    if (!*budget)
        return "...";
    --*budget;
    const char *qualifiers = arena_format(arena, "%s%s%s%s", is_atomic(type) ? "_Atomic " : "",
                                          type->qualifiers & QUALIFIER_CONST ? "const " : "",
                                          type->qualifiers & QUALIFIER_VOLATILE ? "volatile " : "",
                                          type->qualifiers & QUALIFIER_RESTRICT ? "restrict " : "");
    if (type->kind == TYPE_POINTER) {
        bool needs_parentheses = type->target->kind == TYPE_ARRAY || type->target->kind == TYPE_FUNCTION;
        int shown = (int)strlen(qualifiers) - (*qualifiers && !*inside);
        return spell_type(front, type->target,
                          arena_format(arena, needs_parentheses ? "(*%.*s%s)" : "*%.*s%s", shown, qualifiers, inside),
                          budget);
    }
    if (type->kind == TYPE_ARRAY)
        return spell_type(front, type->target,
                          type->has_length ? arena_format(arena, "%s[%" PRIu64 "]", inside, type->length)
                                           : arena_format(arena, "%s[%s]", inside, type->size_holder ? "*" : ""),
                          budget);
    if (is_vector(type))
        return arena_format(arena, "%s__vector(%" PRIu64 ") %s", qualifiers, type->length,
                            spell_type(front, type->target, inside, budget));
    if (type->kind == TYPE_FUNCTION) {
        const char *list = type->has_prototype && !type->parameters.count ? "void" : "";
        for (size_t i = 0; type->has_prototype && i < type->parameters.count && *budget; i++)
            list = arena_format(arena, "%s%s%s", list, i ? ", " : "",
                                spell_type(front, type->parameters.items[i]->type, "", budget));
        return spell_type(front, type->target,
                          arena_format(arena, "%s(%s%s)%s", inside, list, type->is_variadic ? ", ..." : "",
                                       type->is_ms_abi ? " [[gnu::ms_abi]]" : ""),
                          budget);
    }
    const char *name = type->spelling  ? type->spelling
                       : !type->record ? BASIC[type->kind].spelling
                                       : arena_format(arena, "%s %s",
                                                      type->kind == TYPE_STRUCT  ? "struct"
                                                      : type->kind == TYPE_UNION ? "union"
                                                                                 : "enum",
                                                      type->record->tag ? type->record->tag->text : "<anonymous>");
    return arena_format(arena, "%s%s%s%s", qualifiers, name, *inside && *inside != '[' ? " " : "", inside);
}

const char *type_text(Front *front, const Type *type) {
    return spell_type(front, type, "", &(size_t){MOST_SPELLED_PARTS});
}
