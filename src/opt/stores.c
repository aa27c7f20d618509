// Joins the stores that write out an integer byte by byte. GCC can do this too, but its vectorizer comes first, and
// builds a vector of the bytes one at a time.
#include "opt/opt.h"
#include "remarks/remarks.h"

enum { LONGEST_RUN = 8 };

// A store of byte number `byte` of `value`, at `offset` from `base`.
typedef struct Part {
    Instruction *store, *base, *value;
    int64_t offset, byte;
} Part;

static bool keeps_low_byte(const Instruction *value) {
    return value->opcode == OP_CONVERT ? ir_is_integer(value->operands[0]->type)
                                       : value->opcode == OP_AND && value->operands[1]->opcode == OP_CONSTANT &&
                                             (value->operands[1]->number.integer & 0xFF) == 0xFF;
}

static bool find_part(Instruction *store, Part *part) {
    Instruction *address = store->operands[0], *value = store->operands[1];
    if (store->memory.is_volatile || (value->type != IR_U8 && value->type != IR_I8))
        return false;
    *part = (Part){store, address, NULL, 0, 0};
    if (address->opcode == OP_ELEMENT && address->scale == 1 && address->operands[1]->opcode == OP_CONSTANT &&
        address->operands[1]->number.integer == (int32_t)address->operands[1]->number.integer) {
        part->base = address->operands[0];
        part->offset = (int64_t)address->operands[1]->number.integer;
    }
    for (int i = 0; i < 4 && keeps_low_byte(value); i++)
        value = value->operands[0];
    Int128 shift = value->opcode == OP_SHIFT_RIGHT && value->operands[1]->opcode == OP_CONSTANT
                       ? value->operands[1]->number.integer
                       : 0;
    if (shift > 0 && shift < 64 && shift % 8 == 0) {
        part->byte = (int64_t)shift / 8;
        value = value->operands[0];
    }
    // Below the narrower type's width, a conversion changes no byte.
    while (value->opcode == OP_CONVERT && ir_is_integer(value->operands[0]->type) &&
           part->byte < ir_type_size(value->type))
        value = value->operands[0];
    part->value = value;
    return value->block && part->byte < ir_type_size(value->type);
}

// Whether these parts are the value's low bytes, side by side in one order: 1 for the lowest first, or -1.
static bool are_whole(const Part *parts, int64_t count, int64_t order) {
    unsigned seen = 0;
    for (const Part *part = parts; part < parts + count; part++) {
        if (part->value != parts->value || !ir_same_value(part->base, parts->base) || part->byte >= count ||
            part->offset - parts->offset != order * (part->byte - parts->byte))
            return false;
        seen |= 1U << part->byte;
    }
    return seen + 1 == 1U << count;
}

static void join(const Part *parts, int64_t count, int64_t order) {
    Builder builder = ir_builder_before(parts[count - 1].store);
    IrType type = ir_integer_type((uint64_t)count, false);
    Instruction *value = ir_convert(&builder, type, parts->value);
    int64_t offset = parts->offset - (order > 0 ? parts->byte : count - 1 - parts->byte);
    remark(parts->store, REMARK_PASSED, "stores", "bytes of one integer", "joined %d stores of a byte", (int)count);
    ir_store(&builder, ir_offset(&builder, parts->base, offset),
             order > 0 ? value : ir_emit(&builder, OP_SWAP_BYTES, type, value, NULL))
        ->memory.is_unaligned = true;
    for (int64_t i = 0; i < count; i++)
        ir_remove(parts[i].store);
}

// Returns how many of the parts it has dealt with.
static size_t join_first(const Part *parts, size_t available) {
    for (int64_t count = LONGEST_RUN; count > 1; count /= 2) {
        for (int64_t order = -1; (size_t)count <= available && order <= 1; order += 2) {
            if (are_whole(parts, count, order)) {
                join(parts, count, order);
                return (size_t)count;
            }
        }
    }
    return 1;
}

void join_stores(Function *function) {
    Arena scratch = {0};
    VECTOR(Part) run = {0}; // with nothing between them that touches memory
    bool has_joined = false;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            Part part;
            if (instruction->opcode == OP_STORE && find_part(instruction, &part)) {
                PUSH(&scratch, run, part);
            } else if (!(OPCODES[instruction->opcode].flags & OPCODE_PURE)) {
                for (size_t i = 0, taken; i < run.count; i += taken)
                    has_joined |= (taken = join_first(run.items + i, run.count - i)) > 1;
                run.count = 0;
            }
        }
    }
    arena_free(&scratch);
    if (has_joined) {
        ir_tidy(function);
        remove_dead_code(function);
    }
}
