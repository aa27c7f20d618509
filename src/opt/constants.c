// Constant propagation, with the algebra that exposes constants. One sweep in reverse postorder folds each instruction
// from its already folded operands, and ignores the edges that it has found are never taken.
#include "analysis/analysis.h"
#include "opt/opt.h"
#include "remarks/remarks.h"

#include <math.h>

static bool is_constant(const Instruction *value) { return value->opcode == OP_CONSTANT; }

static Instruction *operand(const Instruction *instruction, uint32_t index) {
    return ir_resolve(instruction->operands[index]);
}

// A NaN's sign and payload depend on who computes it, so the program does.
static Instruction *make_constant(const Instruction *instruction, Number number) {
    if (ir_is_float(instruction->type) && isnan(number.real))
        return NULL;
    return ir_constant(instruction->block->function, instruction->type, number);
}

static Instruction *fold_constants(const Instruction *instruction) {
    const Instruction *left = instruction->operands[0], *right = instruction->operands[instruction->operand_count - 1];
    if (!is_constant(left) || !is_constant(right))
        return NULL;
    Number number;
    if (instruction->opcode == OP_BITCAST) {
        unsigned char bytes[sizeof number];
        ir_number_to_bytes(left->type, left->number, bytes);
        return make_constant(instruction, ir_number_from_bytes(instruction->type, bytes));
    }
    bool folds = instruction->opcode == OP_CONVERT
                     ? ir_fold_convert(instruction->type, left->type, left->number, &number)
                     : ir_fold(instruction->opcode, left->type, left->number, right->number, &number);
    // The program may test the floating-point flags, and with -frounding-math it may have chosen another rounding.
    bool may_round = ir_is_float(instruction->type) && instruction->opcode != OP_NEGATE;
    if (!folds || (may_round && instruction->block->function->symbol->options.rounding_math == CHOICE_ON) ||
        ir_fold_raises(instruction->opcode,
                       may_round && instruction->opcode == OP_CONVERT ? instruction->type : left->type, left->number,
                       right->number, number))
        return NULL;
    return make_constant(instruction, number);
}

static Instruction *fold_load(const Instruction *load) {
    const Instruction *base = load->operands[0];
    Int128 offset = 0, size = ir_type_size(load->type);
    if (base->opcode == OP_ELEMENT && is_constant(operand(base, 1))) {
        offset = operand(base, 1)->number.integer * base->scale;
        base = operand(base, 0);
    }
    if (base->opcode != OP_ADDRESS || load->memory.is_volatile || ir_is_vector(load->type))
        return NULL;
    const Symbol *symbol = base->symbol;
    if (!(symbol->flags & SYMBOL_READ_ONLY) || !ir_definition_is_final(symbol) || offset < 0 ||
        offset + size > symbol->size)
        return NULL;
    const Relocation *pointer = ir_relocation_in(symbol, (uint64_t)offset, (uint64_t)size);
    if (pointer) {
        bool is_whole = pointer->offset == offset && load->type == IR_PTR && !pointer->addend;
        return is_whole ? ir_address(load->block->function, pointer->target) : NULL;
    }
    unsigned char bytes[sizeof(Number)] = {0};
    for (Int128 i = 0; i < size && offset + i < symbol->data_size; i++)
        bytes[i] = symbol->data[offset + i];
    return make_constant(load, ir_number_from_bytes(load->type, bytes));
}

static Instruction *fold_conversion(Instruction *outer) {
    const Instruction *middle = outer->operands[0];
    if (middle->opcode != OP_CONVERT)
        return NULL;
    Instruction *inner = operand(middle, 0);
    uint32_t from = ir_type_size(inner->type), through = ir_type_size(middle->type);
    if (!ir_is_integer(outer->type) || !ir_is_integer(middle->type) ||
        !(ir_is_integer(inner->type) || inner->type == IR_BOOL))
        return NULL;
    bool keeps_value =
        inner->type == IR_BOOL || (through > from && (ir_is_signed(middle->type) || !ir_is_signed(inner->type)));
    if (!keeps_value && ir_type_size(outer->type) > through)
        return NULL;
    outer->operands[0] = inner;
    return inner->type == outer->type ? inner : NULL;
}

static Instruction *fold_element(Instruction *element) {
    Instruction *base = element->operands[0], *index = element->operands[1];
    if (!is_constant(index))
        return NULL;
    Int128 offset = index->number.integer * element->scale;
    if (base->opcode == OP_ELEMENT && is_constant(operand(base, 1))) {
        offset += operand(base, 1)->number.integer * base->scale;
        base = operand(base, 0);
    }
    element->operands[0] = base;
    element->operands[1] = ir_integer(element->block->function, IR_I64, offset);
    element->scale = 1;
    element->is_forward = false;
    return offset ? NULL : base;
}

static Instruction *negate(Instruction *user, Instruction *condition) {
    Builder builder = ir_builder_before(user);
    if (condition->opcode == OP_NOT)
        return operand(condition, 0);
    return ir_emit(&builder, OP_NOT, condition->type, condition, NULL);
}

static Instruction *fold_equality(Instruction *test) {
    Instruction *left = test->operands[0], *right = test->operands[1];
    bool wants_equal = test->opcode == OP_EQUAL;
    if (left->opcode == OP_CONVERT && operand(left, 0)->type == IR_BOOL)
        left = operand(left, 0);
    if (left->type == IR_BOOL && (ir_equals(right, 0) || ir_equals(right, 1)))
        return wants_equal == ir_equals(right, 1) ? left : negate(test, left);
    bool is_object = left->opcode == OP_SLOT || (left->opcode == OP_ADDRESS && left->symbol->linkage != LINKAGE_WEAK);
    return is_object && ir_equals(right, 0) ? ir_integer(test->block->function, IR_BOOL, !wants_equal) : NULL;
}

static Instruction *fold_identity(Instruction *instruction) {
    Instruction *left = instruction->operands[0], *right = instruction->operands[instruction->operand_count - 1];
    switch (instruction->opcode) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_XOR:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return ir_equals(right, 0) ? left : NULL;
    case OP_MULTIPLY:
        return ir_equals(right, 1) ? left : ir_equals(right, 0) ? right : NULL;
    case OP_DIVIDE:
        return ir_equals(right, 1) ? left : NULL;
    case OP_AND:
        return left == right || ir_equals(right, -1) ? left : ir_equals(right, 0) ? right : NULL;
    case OP_OR:
        return left == right || ir_equals(right, 0) ? left : ir_equals(right, -1) ? right : NULL;
    case OP_NOT:
        return left->opcode == OP_NOT ? operand(left, 0) : NULL;
    case OP_EQUAL:
    case OP_NOT_EQUAL:
        return fold_equality(instruction);
    case OP_CONVERT:
        return fold_conversion(instruction);
    case OP_ELEMENT:
        return fold_element(instruction);
    default:
        return NULL;
    }
}

static Instruction *fold_extract(const Instruction *extract) {
    const Instruction *vector = extract->operands[0];
    if (vector->opcode != OP_VECTOR || vector->operands[0]->type != extract->type)
        return NULL;
    return operand(vector, vector->operand_count > 1 ? extract->index : 0);
}

// A vector that is filled in with constants, a lane at a time, is loaded whole.
static Instruction *fold_insert(Instruction *insert) {
    Instruction *vector = operand(insert, 0), *lane = operand(insert, 1), *lanes[MOST_LANES];
    unsigned char bytes[MOST_LANES] = {0};
    uint32_t size = ir_type_size(insert->type), lane_size = ir_type_size(lane->type);
    if (!is_constant(lane) || (vector->opcode != OP_VECTOR && vector->opcode != OP_UNDEFINED))
        return NULL;
    for (uint32_t at = 0, i = 0; vector->operand_count && at < size; i++) {
        const Instruction *old = operand(vector, i % vector->operand_count);
        if (!is_constant(old) || (old->type != lane->type && !ir_is_integer(old->type)))
            return NULL;
        ir_number_to_bytes(old->type, old->number, bytes + at);
        // Bits of another type might be a signalling NaN, which a Number cannot hold.
        if (old->type != lane->type && ir_is_float(lane->type) && old->number.integer)
            return NULL;
        at += ir_type_size(old->type);
    }
    Builder builder = ir_builder_before(insert);
    for (uint32_t i = 0; i < size / lane_size; i++)
        lanes[i] = i == insert->index ? lane
                                      : ir_constant(builder.function, lane->type,
                                                    ir_number_from_bytes(lane->type, bytes + (size_t)i * lane_size));
    return ir_emit_many(&builder, OP_VECTOR, insert->type, lanes, size / lane_size);
}

// A simpler value for the instruction, or NULL. Either way it may have been rewritten in place.
static Instruction *fold(Instruction *instruction) {
    unsigned flags = OPCODES[instruction->opcode].flags;
    if (instruction->opcode == OP_LOAD)
        return fold_load(instruction);
    if (!(flags & OPCODE_PURE) || instruction->opcode == OP_SIMD)
        return NULL;
    if (instruction->opcode == OP_EXTRACT)
        return fold_extract(instruction);
    if (ir_is_vector(instruction->type))
        return instruction->opcode == OP_INSERT ? fold_insert(instruction) : NULL;
    Instruction *folded = fold_constants(instruction), **operands = instruction->operands;
    if (folded)
        return folded;
    if ((flags & (OPCODE_COMMUTES | OPCODE_COMPARES)) && is_constant(operands[0])) {
        Instruction *constant = operands[0];
        operands[0] = operands[1];
        operands[1] = constant;
        if (flags & OPCODE_COMPARES)
            instruction->opcode = ir_swap_comparison(instruction->opcode);
    }
    return fold_identity(instruction);
}

static void fold_ending(Instruction *ending) {
    if (ending->opcode != OP_BRANCH && ending->opcode != OP_SWITCH)
        return;
    const Instruction *condition = ending->operands[0];
    Edge *edges = ending->exit.edges;
    if (is_constant(condition)) {
        int64_t value = (int64_t)condition->number.integer;
        remark(ending, REMARK_PASSED, "constants", "constant condition", "removed a test whose outcome is known");
        ir_make_jump(ending, edges[ending->opcode == OP_SWITCH ? ir_switch_edge(ending, value) : !value].target);
    } else if (ending->opcode == OP_BRANCH && condition->opcode == OP_NOT) {
        Edge first = edges[0];
        edges[0] = edges[1];
        edges[1] = first;
        ending->exit.is_inverted = !ending->exit.is_inverted;
        ending->operands[0] = operand(condition, 0);
    }
}

static Instruction *fold_phi(const Instruction *phi, const bool *is_reached) {
    Instruction *only = NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        const Block *source = phi->incoming[i];
        Instruction *value = phi->operands[i];
        bool is_known_dead = source->id < phi->block->id &&
                             (!is_reached[source->id] ||
                              (source->last->opcode == OP_JUMP && source->last->exit.edges[0].target != phi->block));
        if (is_known_dead || value == phi)
            continue;
        if (only && !ir_same_value(only, value))
            return NULL;
        only = value;
    }
    return only;
}

// In an irreducible cycle, a block may be reached only from further on.
static bool may_be_reached_later(const Block *block, const Dominators *dominators) {
    for (size_t i = 0; i < block->predecessors.count; i++)
        if (block->predecessors.items[i]->id > block->id && !dominates(dominators, block, block->predecessors.items[i]))
            return true;
    return false;
}

void propagate_constants(Function *function) {
    Arena scratch = {0};
    Dominators dominators = find_dominators(&scratch, function);
    bool *is_reached = NEW_ARRAY(&scratch, bool, function->blocks.count);
    is_reached[0] = true;
    FOR_EACH_BLOCK (block, function) {
        bool is_doubtful = may_be_reached_later(block, &dominators);
        if (!(is_reached[block->id] |= is_doubtful))
            continue;
        FOR_EACH_INSTRUCTION (instruction, block) {
            for (uint32_t i = 0; i < instruction->operand_count; i++)
                instruction->operands[i] = operand(instruction, i);
            Instruction *simpler = instruction->opcode != OP_PHI ? fold(instruction)
                                   : is_doubtful                 ? NULL
                                                                 : fold_phi(instruction, is_reached);
            if (simpler)
                ir_replace(instruction, simpler);
        }
        fold_ending(block->last);
        for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
            is_reached[block->last->exit.edges[i].target->id] = true;
    }
    arena_free(&scratch);
    ir_tidy(function);
}
