// Computes in 8 or 16 bits what C promotes to int and then cuts back. GCC's C front end does this; its later passes
// do not, and the extensions cost instructions and hide conditional moves.
#include "opt/opt.h"
#include "remarks/remarks.h"

enum { DEEPEST_EXPRESSION = 8 };

typedef struct Shortening {
    const uint32_t *uses; // by value id, for ids below `known`
    uint32_t known;
    const Instruction *truncation;
    IrType type; // unsigned, so that it wraps
} Shortening;

static Instruction *extended_by(const Instruction *value) {
    Instruction *source = value->opcode == OP_CONVERT ? value->operands[0] : NULL;
    return source && ir_is_integer(source->type) && ir_type_size(source->type) < ir_type_size(value->type) ? source
                                                                                                           : NULL;
}

static bool shifts_by_less(const Instruction *shift, IrType type) {
    const Instruction *count = shift->operands[1];
    return count->opcode == OP_CONSTANT && count->number.integer >= 0 && count->number.integer < 8 * ir_type_size(type);
}

// Whether the low bits of the value come from the low bits of its operands alone, and nothing else needs the rest.
static bool can_shorten(const Shortening *work, const Instruction *value, int depth) {
    if (!depth || value->block != work->truncation->block || value->id >= work->known || work->uses[value->id] != 1)
        return false;
    Opcode opcode = value->opcode;
    return opcode == OP_ADD || opcode == OP_SUBTRACT || opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR ||
           opcode == OP_NOT || opcode == OP_NEGATE;
}

// A right shift needs the upper bits, unless they are only the extension.
static Instruction *shifted_narrow(const Shortening *work, const Instruction *value) {
    Instruction *source = value->opcode == OP_SHIFT_RIGHT ? extended_by(value->operands[0]) : NULL;
    return source && ir_type_size(source->type) == ir_type_size(work->type) && shifts_by_less(value, work->type)
               ? source
               : NULL;
}

static bool drops_extension(const Shortening *work, const Instruction *value, int depth) {
    if (shifted_narrow(work, value) ||
        (extended_by(value) && ir_type_size(extended_by(value)->type) == ir_type_size(work->type)))
        return true;
    for (uint32_t i = 0; can_shorten(work, value, depth) && i < value->operand_count; i++)
        if (drops_extension(work, value->operands[i], depth - 1))
            return true;
    return false;
}

static Instruction *low_bits(const Shortening *work, Builder *builder, Instruction *value, int depth) {
    Instruction *source = shifted_narrow(work, value);
    if (source)
        return ir_convert(builder, work->type,
                          ir_emit(builder, OP_SHIFT_RIGHT, source->type, source, value->operands[1]));
    if (!can_shorten(work, value, depth))
        return ir_convert(builder, work->type, extended_by(value) ? extended_by(value) : value);
    Instruction *left = low_bits(work, builder, value->operands[0], depth - 1);
    Instruction *right = value->operand_count > 1 ? low_bits(work, builder, value->operands[1], depth - 1) : NULL;
    return ir_emit(builder, value->opcode, work->type, left, right);
}

static bool shorten(Shortening work, Instruction *truncation) {
    if (truncation->opcode != OP_CONVERT || !ir_is_integer(truncation->type) || ir_type_size(truncation->type) > 2)
        return false;
    Instruction *wide = truncation->operands[0];
    work.truncation = truncation;
    work.type = ir_integer_type(ir_type_size(truncation->type), false);
    if (!ir_is_integer(wide->type) || ir_type_size(wide->type) <= ir_type_size(work.type) ||
        wide->opcode == OP_CONVERT || !drops_extension(&work, wide, DEEPEST_EXPRESSION))
        return false;
    remark(truncation, REMARK_PASSED, "shorten", "promoted operands", "computed in %u bits",
           8 * ir_type_size(work.type));
    Builder builder = ir_builder_before(truncation);
    ir_replace(truncation, ir_convert(&builder, truncation->type, low_bits(&work, &builder, wide, DEEPEST_EXPRESSION)));
    return true;
}

void shorten_arithmetic(Function *function) {
    Arena scratch = {0};
    Shortening work = {.uses = ir_count_uses(&scratch, function), .known = function->value_count};
    bool has_changed = false;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            has_changed |= shorten(work, instruction);
    arena_free(&scratch);
    if (!has_changed)
        return;
    ir_tidy(function);
    remove_dead_code(function);
}
