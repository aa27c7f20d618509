// libgccjit 12 cannot compare vectors. So an asm names the instruction, or else the lanes are compared one by one.
#include "legalize.h"

typedef struct Comparer {
    Builder builder;
    InstructionSets sets;
    IrType vector, lane;
} Comparer;

static Instruction *compare_each_lane(Comparer *comparer, Opcode operation, Instruction *left, Instruction *right) {
    Builder *builder = &comparer->builder;
    IrType mask = ir_integer_type(ir_type_size(comparer->lane), true);
    uint32_t count = ir_type_size(comparer->vector) / ir_type_size(mask);
    Instruction *lanes[MOST_LANES];
    for (uint32_t i = 0; i < count; i++) {
        Instruction *first = ir_extract(builder, comparer->lane, left, i);
        Instruction *holds = ir_emit(builder, operation, IR_BOOL, first, ir_extract(builder, comparer->lane, right, i));
        lanes[i] = ir_emit(builder, OP_NEGATE, mask, ir_convert(builder, mask, holds), NULL);
    }
    return ir_emit_many(builder, OP_VECTOR, comparer->vector, lanes, count);
}

static bool has_instruction(const Comparer *comparer) {
    IrType lane = comparer->lane;
    if (ir_type_size(lane) > 8 || (comparer->vector != IR_V128 && comparer->vector != IR_V256))
        return false;
    if (comparer->vector == IR_V256)
        return comparer->sets & (ir_is_float(lane) ? ISA(AVX) : ISA(AVX2));
    return ir_is_float(lane) || ir_type_size(lane) < 8 || (comparer->sets & ISA(SSE4_2));
}

// Without AVX the instruction overwrites its first operand, and takes only aligned memory, which "m" does not promise.
static Instruction *emit_instruction(Comparer *comparer, const char *mnemonic, Instruction *left, Instruction *right,
                                     bool commutes) {
    Builder *builder = &comparer->builder;
    bool has_avx = comparer->sets & ISA(AVX);
    AsmDraft draft = {.assembly.text = arena_format(&builder->function->module->arena,
                                                    has_avx ? "v%s %%2, %%1, %%0" : "%s %%2, %%0", mnemonic)};
    const char *first = has_avx ? "%x" : "%0";
    add_operand(&draft, (AsmOperand){"=x", .type = comparer->lane}, ir_undefined(builder->function, comparer->vector));
    add_operand(&draft, (AsmOperand){first + !commutes, .type = comparer->lane}, left);
    add_operand(&draft, (AsmOperand){has_avx ? "xm" : "x", .type = comparer->lane}, right);
    return ir_asm_output(builder, emit_draft(builder, &draft), 0);
}

// For integers there are only "equal" and a signed "greater".
static Instruction *compare(Comparer *comparer, Opcode operation, Instruction *left, Instruction *right) {
    static const char *const PREDICATES[] = {"eq", "neq", "lt", "le"};
    Builder *builder = &comparer->builder;
    Arena *arena = &builder->function->module->arena;
    IrType lane = comparer->lane;
    if (ir_is_float(lane) ? operation >= OP_GREATER : operation == OP_LESS)
        return compare(comparer, ir_swap_comparison(operation), right, left);
    if (ir_is_float(lane))
        return emit_instruction(
            comparer, arena_format(arena, "cmp%sp%c", PREDICATES[operation - OP_EQUAL], lane == IR_F32 ? 's' : 'd'),
            left, right, operation <= OP_NOT_EQUAL);
    if (operation != OP_EQUAL && operation != OP_GREATER)
        return emit_lanewise(builder, OP_NOT, lane, compare(comparer, ir_invert_comparison(operation), left, right),
                             NULL);
    if (operation == OP_GREATER && !ir_is_signed(lane)) {
        Instruction *sign = ir_integer(builder->function, lane, (Int128)1 << (8 * ir_type_size(lane) - 1));
        Instruction *signs = ir_emit(builder, OP_VECTOR, comparer->vector, sign, NULL);
        left = emit_lanewise(builder, OP_XOR, lane, left, signs);
        right = emit_lanewise(builder, OP_XOR, lane, right, signs);
    }
    const char *mnemonic =
        arena_format(arena, "pcmp%s%c", operation == OP_EQUAL ? "eq" : "gt", "bwdq"[__builtin_ctz(ir_type_size(lane))]);
    return emit_instruction(comparer, mnemonic, left, right, operation == OP_EQUAL);
}

static bool expand(Instruction *comparison, const void *data) {
    const BackOptions *options = data;
    if (comparison->opcode != OP_LANEWISE || !(OPCODES[comparison->lanes.operation].flags & OPCODE_COMPARES))
        return false;
    Comparer comparer = {ir_builder_before(comparison),
                         isa_of_command_line(&options->flags, comparison->block->function->symbol), comparison->type,
                         comparison->lanes.type};
    ir_replace(comparison,
               (has_instruction(&comparer) ? compare : compare_each_lane)(
                   &comparer, comparison->lanes.operation, comparison->operands[0], comparison->operands[1]));
    return true;
}

void expand_vector_comparisons(Function *function, const BackOptions *options) {
    rewrite_each(function, expand, options);
}
