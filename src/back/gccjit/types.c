// libgccjit's types, constants and conversions for the IR's.
#include "emitter.h"

#include <math.h>

static void **remembered(Emitter *emitter, uint64_t kind, uint64_t first, uint64_t second) {
    const uint64_t key[] = {kind, first, second};
    return map_place(&emitter->arena, &emitter->made, key, sizeof key);
}

enum {
    KEY_ARRAY,
    KEY_STORAGE,
    KEY_SHAPE,
    KEY_TAG,
    KEY_TAG_FIELD,
    KEY_LANES,
    KEY_ANY_FIELD,
    KEY_SCALARS,
    KEY_PROTECTED
};
enum { LONGEST_ROW = 1 << 30 };

static gcc_jit_type *make_struct(Emitter *emitter, gcc_jit_type *const *members, int count, gcc_jit_field **fields) {
    for (int i = 0; i < count; i++)
        fields[i] = gcc_jit_context_new_field(emitter->jit, NULL, members[i], i ? "second" : "first");
    return gcc_jit_struct_as_type(gcc_jit_context_new_struct_type(emitter->jit, NULL, "shape", count, fields));
}

static gcc_jit_type *make_pair(Emitter *emitter, gcc_jit_type *first, gcc_jit_type *second) {
    return make_struct(emitter, (gcc_jit_type *[]){first, second}, 2, (gcc_jit_field *[2]){0});
}

static gcc_jit_type *array_type(Emitter *emitter, gcc_jit_type *element, uint64_t length) {
    return gcc_jit_context_new_array_type(emitter->jit, NULL, element, (int)length);
}

// libgccjit's array lengths are ints.
static gcc_jit_type *byte_array_type(Emitter *emitter, uint64_t size) {
    gcc_jit_type *type = *remembered(emitter, KEY_ARRAY, size, 0);
    if (!type && size <= LONGEST_ROW)
        type = array_type(emitter, emitter->types[IR_U8], size);
    if (!type)
        type = make_pair(emitter, array_type(emitter, byte_array_type(emitter, LONGEST_ROW), size / LONGEST_ROW),
                         byte_array_type(emitter, size % LONGEST_ROW));
    return *remembered(emitter, KEY_ARRAY, size, 0) = type;
}

typedef VECTOR(gcc_jit_field *) Fields;

static void add_tag_wrappers(Emitter *emitter, const Function *function, Fields *fields) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (access, block) {
            if ((access->opcode != OP_LOAD && access->opcode != OP_STORE) ||
                access->memory.alias < ALIAS_FIRST_MEMBER_TAG ||
                *remembered(emitter, KEY_TAG, stored_type(ir_accessed_type(access)), access->memory.alias))
                continue;
            gcc_jit_type *wrapper;
            member_tag_field(emitter, stored_type(ir_accessed_type(access)), access->memory.alias, &wrapper);
            PUSH(&emitter->arena, *fields, gcc_jit_context_new_field(emitter->jit, NULL, wrapper, "tagged"));
        }
    }
}

// Takes no room, but contains every type through which this partition reaches memory.
static gcc_jit_type *make_anything(Emitter *emitter) {
    Fields fields = {0};
    for (IrType type = IR_U8; type <= IR_V512; type++) {
        gcc_jit_type *plain =
            ir_is_vector(type) ? gcc_jit_type_get_aligned(emitter->types[type], 1) : emitter->types[type];
        PUSH(&emitter->arena, fields, gcc_jit_context_new_field(emitter->jit, NULL, plain, "plain"));
        *remembered(emitter, KEY_ANY_FIELD, type, 0) = LAST(fields);
    }
    FOR_EACH_FUNCTION (function, emitter->plan->module)
        if (is_emitted(function))
            add_tag_wrappers(emitter, function, &fields);
    emitter->every_type =
        gcc_jit_context_new_union_type(emitter->jit, NULL, "anything", (int)fields.count, fields.items);
    return gcc_jit_context_new_array_type(emitter->jit, NULL, gcc_jit_type_get_aligned(emitter->every_type, 1), 0);
}

gcc_jit_field *field_of_every_type(Emitter *emitter, IrType type) {
    return *remembered(emitter, KEY_ANY_FIELD, type, 0);
}

gcc_jit_type *lanes_type(Emitter *emitter, IrType vector, IrType lane) {
    void **type = remembered(emitter, KEY_LANES, vector, lane);
    return *type ? *type
                 : (*type = gcc_jit_type_get_vector(emitter->types[lane], ir_type_size(vector) / ir_type_size(lane)));
}

void make_types(Emitter *emitter) {
    static const enum gcc_jit_types KINDS[] = {
        GCC_JIT_TYPE_VOID,  GCC_JIT_TYPE_BOOL,           GCC_JIT_TYPE_SIGNED_CHAR, GCC_JIT_TYPE_UNSIGNED_CHAR,
        GCC_JIT_TYPE_SHORT, GCC_JIT_TYPE_UNSIGNED_SHORT, GCC_JIT_TYPE_INT,         GCC_JIT_TYPE_UNSIGNED_INT,
        GCC_JIT_TYPE_LONG,  GCC_JIT_TYPE_UNSIGNED_LONG,  GCC_JIT_TYPE_INT128_T,    GCC_JIT_TYPE_UINT128_T,
        GCC_JIT_TYPE_FLOAT, GCC_JIT_TYPE_DOUBLE,         GCC_JIT_TYPE_LONG_DOUBLE};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        emitter->types[i] = gcc_jit_context_get_type(emitter->jit, KINDS[i]);
    emitter->types[IR_PTR] = gcc_jit_type_get_pointer(emitter->types[IR_U8]);
    for (IrType type = IR_V128; ir_is_vector(type); type++)
        emitter->types[type] = lanes_type(emitter, type, ir_integer_type(MINIMUM(ir_type_size(type) / 2, 8), false));
    if (emitter->uses_alias_types)
        emitter->anything = make_anything(emitter);
}

// Interprocedural constant propagation asks what may alias an object by its declared type, and to libgccjit a byte
// array is no exception. So an object is declared as a union of its bytes and anything.
gcc_jit_type *make_storage_type(Emitter *emitter, gcc_jit_type *contents, gcc_jit_field **contents_field) {
    gcc_jit_field *fields[2] = { *contents_field = gcc_jit_context_new_field(emitter->jit, NULL, contents, "bytes")};
    if (emitter->anything)
        fields[1] = gcc_jit_context_new_field(emitter->jit, NULL, emitter->anything, "anything");
    return gcc_jit_context_new_union_type(emitter->jit, NULL, "storage", emitter->anything ? 2 : 1, fields);
}

gcc_jit_type *storage_type(Emitter *emitter, uint64_t size) {
    if (!*remembered(emitter, KEY_STORAGE, size, 0)) {
        gcc_jit_type *type = make_storage_type(emitter, byte_array_type(emitter, size), &(gcc_jit_field *){NULL});
        *remembered(emitter, KEY_STORAGE, size, 0) = type;
    }
    return *remembered(emitter, KEY_STORAGE, size, 0);
}

// So many bytes, with no array among them.
static gcc_jit_type *scalars_type(Emitter *emitter, uint64_t size) {
    gcc_jit_type *type = *remembered(emitter, KEY_SCALARS, size, 0);
    uint64_t first = (uint64_t)1 << (63 - __builtin_clzll(size));
    if (!type && first == size && size <= 8)
        type = gcc_jit_type_get_aligned(emitter->types[ir_integer_type(size, false)], 1);
    first /= first == size ? 2 : 1;
    if (!type)
        type = make_pair(emitter, scalars_type(emitter, first), scalars_type(emitter, size - first));
    return *remembered(emitter, KEY_SCALARS, size, 0) = type;
}

// The protector puts arrays of characters next to its guard, then whatever holds an array, and all else below.
gcc_jit_type *protected_type(Emitter *emitter, uint64_t size, SlotContents contents) {
    if (contents == CONTENTS_ANY || contents == CONTENTS_CHARACTERS)
        return (contents == CONTENTS_ANY ? storage_type : byte_array_type)(emitter, size);
    if (!*remembered(emitter, KEY_PROTECTED, size, contents)) {
        gcc_jit_type *members[] = {scalars_type(emitter, size), array_type(emitter, emitter->types[IR_BOOL], 0)};
        gcc_jit_field *fields[COUNT_OF(members)];
        for (size_t i = 0; i < COUNT_OF(members); i++)
            fields[i] = gcc_jit_context_new_field(emitter->jit, NULL, members[i], i ? "array" : "scalars");
        gcc_jit_type *type =
            gcc_jit_context_new_union_type(emitter->jit, NULL, "storage", contents == CONTENTS_ARRAYS ? 2 : 1, fields);
        *remembered(emitter, KEY_PROTECTED, size, contents) = type;
    }
    return *remembered(emitter, KEY_PROTECTED, size, contents);
}

// libgccjit refuses a variable of an incomplete type, but not one of an aligned version of it.
gcc_jit_type *unsized_type(Emitter *emitter) {
    return gcc_jit_type_get_aligned(
        gcc_jit_struct_as_type(gcc_jit_context_new_opaque_struct(emitter->jit, NULL, "unsized")), 1);
}

bool is_passed_as_storage(Passing passing) { return passing.classes[0] == CLASS_MEMORY && passing.size > 16; }

// A struct that GCC classifies as the front end classified the real one.
static gcc_jit_type *make_shape(Emitter *emitter, Passing passing) {
    static const IrType CARRIERS[] = {[CLASS_INTEGER] = IR_U64, [CLASS_SSE] = IR_F64, [CLASS_X87] = IR_F80};
    gcc_jit_type *members[3] = {0}, **types = emitter->types;
    int count = 0;
    if (passing.classes[0] == CLASS_COMPLEX_X87)
        return gcc_jit_context_get_type(emitter->jit, GCC_JIT_TYPE_COMPLEX_LONG_DOUBLE);
    if (passing.classes[0] == CLASS_VECTOR) {
        members[count++] = types[ir_vector_type(passing.size)];
    } else if (passing.classes[0] != CLASS_MEMORY) {
        for (; count < 2 && passing.classes[count] != CLASS_NONE; count++)
            members[count] = types[passing.size <= 8U * (unsigned)count + 4 && passing.classes[count] == CLASS_SSE
                                       ? IR_F32
                                       : CARRIERS[passing.classes[count]]];
    } else if (is_passed_as_storage(passing)) {
        members[count++] = storage_type(emitter, passing.size);
    } else { // a misaligned member sends a small struct to memory
        members[count++] = types[IR_U8];
        members[count++] = gcc_jit_type_get_aligned(types[IR_U16], 1);
        members[count++] = byte_array_type(emitter, round_up(passing.size, 8) - 3);
    }
    // A second half that is all padding takes no register, but does take its room on the stack.
    if (count == 1 && passing.classes[0] <= CLASS_SSE && passing.size > 8 && passing.alignment <= 8) {
        members[0] = gcc_jit_type_get_aligned(members[0], 16);
        members[0] = gcc_jit_type_get_aligned(make_struct(emitter, members, 1, (gcc_jit_field *[1]){0}), 8);
    }
    // Packing can also make a long double or a vector less aligned on the stack.
    if (passing.alignment > 8 || passing.classes[0] == CLASS_X87 || passing.classes[0] == CLASS_VECTOR)
        members[0] = gcc_jit_type_get_aligned(members[0], passing.alignment);
    return make_struct(emitter, members, count, (gcc_jit_field *[3]){0});
}

gcc_jit_type *passing_type(Emitter *emitter, Passing passing) {
    if (!passing.size)
        return emitter->types[passing.type];
    uint64_t first = (uint64_t)passing.size << 32 | passing.alignment,
             second = passing.classes[0] << 8 | passing.classes[1];
    if (!*remembered(emitter, KEY_SHAPE, first, second)) {
        gcc_jit_type *shape = make_shape(emitter, passing);
        *remembered(emitter, KEY_SHAPE, first, second) = shape;
    }
    return *remembered(emitter, KEY_SHAPE, first, second);
}

// GCC tells apart accesses through two different structs, yet lets a plain access alias either. So each member tag is
// a struct with one field.
gcc_jit_field *member_tag_field(Emitter *emitter, IrType type, uint32_t tag, gcc_jit_type **wrapper) {
    gcc_jit_field *field = *remembered(emitter, KEY_TAG_FIELD, type, tag);
    if (!field) {
        *remembered(emitter, KEY_TAG, type, tag) = make_struct(emitter, &emitter->types[type], 1, &field);
        *remembered(emitter, KEY_TAG_FIELD, type, tag) = field;
    }
    *wrapper = *remembered(emitter, KEY_TAG, type, tag);
    return field;
}

gcc_jit_rvalue *cast(Emitter *emitter, gcc_jit_rvalue *value, gcc_jit_type *type) {
    return gcc_jit_rvalue_get_type(value) == type ? value : gcc_jit_context_new_cast(emitter->jit, NULL, value, type);
}

gcc_jit_rvalue *view_as(Emitter *emitter, gcc_jit_rvalue *value, gcc_jit_type *type) {
    return gcc_jit_rvalue_get_type(value) == type ? value
                                                  : gcc_jit_context_new_bitcast(emitter->jit, NULL, value, type);
}

gcc_jit_rvalue *convert_value(Emitter *emitter, gcc_jit_rvalue *value, IrType from, IrType to) {
    gcc_jit_type **types = emitter->types;
    if (from == to)
        return value;
    if (from == IR_BOOL)
        value = cast(emitter, value, types[IR_I32]);
    // libgccjit casts between pointers and integers only by their bits.
    if (to == IR_PTR)
        return gcc_jit_context_new_bitcast(emitter->jit, NULL, cast(emitter, value, types[IR_I64]), types[IR_PTR]);
    if (from == IR_PTR)
        value = gcc_jit_context_new_bitcast(emitter->jit, NULL, value, types[IR_I64]);
    return cast(emitter, value, types[to]);
}

gcc_jit_rvalue *integer_value(Emitter *emitter, IrType type, int64_t value) {
    return gcc_jit_context_new_rvalue_from_long(emitter->jit, emitter->types[type], value);
}

static gcc_jit_rvalue *wide_integer(Emitter *emitter, Int128 value) {
    gcc_jit_type *type = emitter->types[IR_U128];
    gcc_jit_rvalue *high = cast(emitter, integer_value(emitter, IR_U64, (int64_t)(value >> 64)), type);
    gcc_jit_rvalue *low = cast(emitter, integer_value(emitter, IR_U64, (int64_t)value), type);
    high = gcc_jit_context_new_binary_op(emitter->jit, NULL, GCC_JIT_BINARY_OP_LSHIFT, type, high,
                                         integer_value(emitter, IR_U128, 64));
    return gcc_jit_context_new_binary_op(emitter->jit, NULL, GCC_JIT_BINARY_OP_BITWISE_OR, type, high, low);
}

gcc_jit_rvalue *constant_value(Emitter *emitter, IrType type, Number number) {
    if (type == IR_PTR)
        return gcc_jit_context_new_rvalue_from_ptr(emitter->jit, emitter->types[type],
                                                   (void *)(uintptr_t)number.integer);
    if (!ir_is_float(type))
        return ir_type_size(type) > 8 ? cast(emitter, wide_integer(emitter, number.integer), emitter->types[type])
                                      : integer_value(emitter, type, (int64_t)number.integer);
    if (isfinite(number.real) && (double)number.real == number.real)
        return gcc_jit_context_new_rvalue_from_double(emitter->jit, emitter->types[type], (double)number.real);
    unsigned char bytes[sizeof number];
    IrType bits = ir_integer_type(ir_type_size(type), false);
    ir_number_to_bytes(type, number, bytes);
    return gcc_jit_context_new_bitcast(
        emitter->jit, NULL, constant_value(emitter, bits, ir_number_from_bytes(bits, bytes)), emitter->types[type]);
}

// Callers widen narrow integers to int. The ABI does not say so, but code from Clang relies on it.
gcc_jit_type *argument_type_for(Emitter *emitter, Passing passing) {
    return !passing.size && ir_type_size(passing.type) < 4 && !ir_is_vector(passing.type)
               ? emitter->types[IR_I32]
               : passing_type(emitter, passing);
}
