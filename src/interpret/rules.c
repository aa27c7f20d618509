// The rules of docs/ir.md on which optimization relies, though the processor would let a program break them. Checking
// them here catches a pass that breaks one, whether or not GCC happens to take advantage.
#include "machine.h"

#include <inttypes.h>
#include <stdlib.h>

static bool overflows(Opcode opcode, IrType type, Int128 left, Int128 right) {
    Number wrapped;
    ir_fold(opcode, type, (Number){.integer = left}, (Number){.integer = right}, &wrapped);
    Int128 result = wrapped.integer;
    switch (opcode) {
    case OP_ADD:
        return ((left ^ result) & (right ^ result)) < 0;
    case OP_SUBTRACT:
        return ((left ^ right) & (left ^ result)) < 0;
    case OP_NEGATE:
        return left < 0 && result < 0;
    default:
        return left == -1 ? right < 0 && result < 0 : left && result / left != right;
    }
}

void check_overflow(Interpreter *machine, Opcode opcode, IrType type, Value left, Value right) {
    bool can_overflow = opcode == OP_ADD || opcode == OP_SUBTRACT || opcode == OP_MULTIPLY || opcode == OP_NEGATE;
    if (can_overflow && overflows(opcode, type, left.bits, right.bits))
        stop_program(machine, "signed overflow: the result of '%s' does not fit %s", OPCODES[opcode].name,
                     ir_type_name(type));
}

void check_step(Interpreter *machine, const Instruction *element, Value base, Value index, Value result) {
    const Object *object = base.origin.object;
    if (element->is_forward && index.bits < 0)
        stop_program(machine, "the subscript %" PRId64 " is before the start of its array", (int64_t)index.bits);
    if (object && object == result.origin.object && !object->is_disowned &&
        (int64_t)((uintptr_t)base.bits - (uintptr_t)object->bytes) < 0 &&
        (uintptr_t)result.bits - (uintptr_t)object->bytes < object->size)
        stop_program(machine, "this address is reached from before the start of %s", describe_object(machine, object));
}

enum { TYPE_BITS = 8 };

// A type up to its sign, and above that a member's tag.
static uint32_t alias_class(const Instruction *access) {
    IrType type = access->opcode == OP_LOAD ? access->type : access->operands[1]->type;
    type = ir_is_integer(type) || type == IR_BOOL ? ir_integer_type(ir_type_size(type), true) : type;
    return access->memory.alias << TYPE_BITS | type;
}

static bool may_alias(uint32_t left, uint32_t right) {
    bool has_no_tag = left >> TYPE_BITS == ALIAS_BY_TYPE || right >> TYPE_BITS == ALIAS_BY_TYPE;
    return left == right || (has_no_tag && (uint8_t)left == (uint8_t)right);
}

void check_alias_class(Interpreter *machine, const Instruction *access, Value pointer) {
    Object *object = access->memory.alias != ALIAS_ANY && access->memory.alias < ALIAS_FIRST_RESTRICT_TAG &&
                             !access->memory.is_unaligned
                         ? object_of(machine, pointer)
                         : NULL;
    if (!object || (access->opcode == OP_LOAD && !object->classes))
        return;
    if (!object->classes && !(object->classes = calloc(object->size, sizeof *object->classes)))
        fail("the interpreter is out of memory");
    uint32_t own = alias_class(access),
             *classes = object->classes + ((unsigned char *)as_pointer(pointer) - object->bytes);
    uint64_t size = MINIMUM(ir_type_size((uint8_t)own), object->size - (uint64_t)(classes - object->classes));
    for (uint64_t i = 0; i < size; i++) {
        if (access->opcode == OP_STORE)
            classes[i] = own;
        else if (classes[i] && !may_alias(classes[i], own))
            stop_program(machine, "this read of %s breaks the aliasing rules: the bytes were stored as %s%s",
                         describe_object(machine, object), ir_type_name((uint8_t)classes[i]),
                         (uint8_t)classes[i] == (uint8_t)own ? " in another member of a struct" : "");
    }
}
