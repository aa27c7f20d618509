// The x86 intrinsics. libgccjit has none of them, so each becomes vector operations or an asm, as its row says.
#include "target/intrinsics.h"
#include "legalize.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_OPERANDS = MOST_INTRINSIC_PARAMETERS + 1, LAST_SSE_PREDICATE = 7, LONGEST_LOOK_BACK = 32 };
enum { CURRENT_ROUNDING = 4, NO_EXCEPTIONS = 8 }; // with the latter, the two low bits choose a rounding

// Operand 0 is the result.
typedef struct IntrinsicUse {
    Builder builder;
    Arena *arena;
    InstructionSets sets;
    bool is_optimizing;
    const Instruction *instruction;
    Intrinsic row;
    Instruction *values[MOST_OPERANDS];
    uint32_t numbers[MOST_OPERANDS]; // in the asm, where outputs come first and immediates are part of the text
    uint32_t mask, rounding;         // the operands, or 0 where they change nothing
} IntrinsicUse;

static void check_immediate(const Instruction *instruction, const Intrinsic *row, uint32_t index,
                            InstructionSets sets) {
    IntrinsicValue wanted = row->parameters[index];
    const Instruction *given = instruction->operands[index];
    Location location = location_outside_headers(instruction);
    const char *name = instruction->text;
    for (const Context *context = instruction->context; context && ends_with(context->callee_file, "intrin.h");
         context = context->parent)
        name = context->callee;
    if (given->opcode != OP_CONSTANT)
        fail_at(location, "the last argument of '%s' must be a constant", name);
    int value = (int)given->number.integer, unit = wanted.role == ROLE_BYTES ? 8 : 1;
    int most = starts_with(row->mnemonic, "cmp") && !(sets & ISA(AVX)) ? LAST_SSE_PREDICATE : wanted.most;
    if (wanted.role == ROLE_SCALE && value != 1 && value != 2 && value != 4 && value != 8)
        fail_at(location, "the last argument of '%s' must be 1, 2, 4 or 8", name);
    if (wanted.role == ROLE_ROUNDING && value != CURRENT_ROUNDING && (value & ~3) != NO_EXCEPTIONS)
        fail_at(location, "'%s' takes _MM_FROUND_CUR_DIRECTION, or a direction with _MM_FROUND_NO_EXC", name);
    if (wanted.role == ROLE_SUPPRESSION && (!value || (value & ~(CURRENT_ROUNDING | NO_EXCEPTIONS))))
        fail_at(location, "'%s' takes _MM_FROUND_CUR_DIRECTION or _MM_FROUND_NO_EXC", name);
    if (value < wanted.least || value > most || value % unit)
        fail_at(location, "the last argument of '%s' must be from 0 to %d%s", name, most / unit,
                unit > 1 ? " bytes" : "");
}

static void check_intrinsic(const Instruction *instruction, const Intrinsic *row, InstructionSets sets) {
    InstructionSets missing = isa_missing(row->instruction_sets | (instruction->type == IR_V256 ? ISA(AVX) : 0), sets);
    if (missing)
        fail_at(location_outside_headers(instruction), "'%s' needs -m%s", instruction->text,
                ISA_TABLE[__builtin_ctzll(missing)].name);
    for (uint32_t i = 0; i < row->count; i++)
        if (is_immediate(row->parameters[i]))
            check_immediate(instruction, row, i, sets);
}

static IntrinsicValue operand_of(const IntrinsicUse *use, uint32_t operand) {
    return operand ? use->row.parameters[operand - 1] : use->row.result;
}

static uint32_t immediate(const IntrinsicUse *use, uint32_t operand) {
    uint32_t value = (uint32_t)use->instruction->operands[operand - 1]->number.integer;
    return operand_of(use, operand).role == ROLE_BYTES ? value / 8 : value & UINT8_MAX;
}

static bool is_zero_vector(const Instruction *value) {
    bool is_zero = value->opcode == OP_VECTOR;
    for (uint32_t i = 0; is_zero && i < value->operand_count; i++) {
        const Instruction *lane = value->operands[i];
        is_zero =
            lane->opcode == OP_CONSTANT &&
            (ir_is_float(lane->type) ? lane->number.real == 0 && !signbit(lane->number.real) : !lane->number.integer);
    }
    return is_zero;
}

// GCC's headers give each AVX-512 operation a mask, a vector to merge with and a rounding, which mostly change nothing.
static void find_decorations(IntrinsicUse *use) {
    for (uint32_t i = 1; i <= use->row.count; i++) {
        const Instruction *given = use->instruction->operands[i - 1];
        IntrinsicRole role = operand_of(use, i).role;
        if (role == ROLE_WRITE_MASK && !ir_equals(given, -1))
            use->mask = i;
        if ((role == ROLE_ROUNDING || role == ROLE_SUPPRESSION) && immediate(use, i) != CURRENT_ROUNDING)
            use->rounding = i;
        use->row.zeroes |= role == ROLE_MERGED && is_zero_vector(given);
    }
}

static void append_rounding(const IntrinsicUse *use, Text *text) {
    if (use->rounding && operand_of(use, use->rounding).role == ROLE_ROUNDING)
        text_format(text, "[r%c-sae], ", "nduz"[immediate(use, use->rounding) & 3]);
    else if (use->rounding)
        text_format(text, "[sae], ");
}

// Fills in the mnemonic, the detail and the decorations, and chooses between the encodings.
static const char *specialize(const IntrinsicUse *use, const char *pattern) {
    bool has_avx = use->sets & ISA(AVX);
    Text text = {0};
    for (const char *next = pattern; *next; next++) {
        if (*next == '#' || *next == '?')
            text_format(&text, "%s", *next == '#' ? use->row.mnemonic : use->row.detail);
        else if (*next == '!' && use->mask)
            text_format(&text, "[%%%u]%s", use->mask, use->row.zeroes ? "[z]" : "");
        else if (*next == '~')
            append_rounding(use, &text);
        else if (*next == '^')
            text_append(&text, "v", has_avx);
        else if (*next == (has_avx ? '{' : '|'))
            next = strchr(next, has_avx ? '|' : '}');
        else if (!strchr("{}!", *next))
            text_append(&text, next, 1);
    }
    const char *result = arena_format(use->arena, "%.*s", (int)text.length, text.length ? text.data : "");
    text_free(&text);
    return result;
}

// Gives each instruction a line, and each operand its number or its immediate value.
static const char *fill_operands(const IntrinsicUse *use, const char *pattern) {
    Text text = {0};
    for (const char *next = pattern; *next; next++) {
        int modifiers = *next == '%' && isalpha((unsigned char)next[1]);
        if (*next == ';') {
            text_format(&text, "\n\t");
            next++;
        } else if (*next == '[' || *next == ']') {
            text_format(&text, "%%%c", *next == '[' ? '{' : '}');
        } else if (*next != '%') {
            text_append(&text, next, 1);
        } else if (next[1] == '%') {
            text_append(&text, next++, 2);
        } else {
            uint32_t operand = (uint32_t)(next[1 + modifiers] - '0');
            if (is_immediate(operand_of(use, operand)))
                text_format(&text, "%s%u", modifiers ? "" : "$", immediate(use, operand));
            else
                text_format(&text, "%%%.*s%u", modifiers, next + 1, use->numbers[operand]);
            next += 1 + modifiers;
        }
    }
    const char *result = arena_format(use->arena, "%.*s", (int)text.length, text.length ? text.data : "");
    text_free(&text);
    return result;
}

// The instruction would read 16 bytes of memory, where an __m64 has 8. Nor can one that rounds read memory.
static const char *without_memory(const IntrinsicUse *use, IntrinsicValue value, const char *constraint) {
    return value.type == IR_V64 || use->rounding
               ? arena_format(use->arena, "%.*s", (int)strcspn(constraint, "Bm"), constraint)
               : constraint;
}

// One for each operand; "-" where the asm does not have it.
static Strings constraints_of(const IntrinsicUse *use) {
    Arena *arena = use->arena;
    Strings listed = split_string(arena, specialize(use, use->row.form.constraints), " "), all = {0};
    for (uint32_t i = 0, next = 0; i <= use->row.count; i++) {
        IntrinsicValue value = operand_of(use, i);
        if (value.role == ROLE_WRITE_MASK)
            PUSH(arena, all, use->mask ? "Yk" : "-");
        else if (value.role == ROLE_MERGED)
            PUSH(arena, all, use->mask && !use->row.zeroes ? "0" : "-");
        else if (value.role == ROLE_ROUNDING || value.role == ROLE_SUPPRESSION)
            PUSH(arena, all, "-");
        else
            PUSH(arena, all, without_memory(use, value, listed.items[next++]));
    }
    return all;
}

// With its own lanes, so that GCC moves and loads floats with the instructions for floats.
static void add_asm_operand(IntrinsicUse *use, AsmDraft *draft, uint32_t operand, const char *constraint) {
    IntrinsicValue value = operand_of(use, operand);
    use->numbers[operand] = draft->count;
    add_operand(
        draft,
        (AsmOperand){constraint, .type = ir_is_float(value.lane) && ir_is_vector(value.type) ? value.lane : IR_VOID},
        *constraint == '=' ? ir_undefined(use->builder.function, value.type) : use->values[operand]);
}

static Instruction *emit_as_asm(IntrinsicUse *use) {
    const IntrinsicForm *form = &use->row.form;
    Strings constraints = constraints_of(use);
    AsmDraft draft = {.assembly = {.clobbers = split_string(use->arena, form->clobbers, " "),
                                   .is_volatile = form->shape == SHAPE_VOLATILE_ASM,
                                   .is_inline = true}};
    for (uint32_t i = 0; i <= use->row.count; i++)
        if (strchr("=+", *constraints.items[i]))
            add_asm_operand(use, &draft, i, constraints.items[i]);
    for (uint32_t i = 0; i <= use->row.count; i++)
        if (!strchr("=+-n", *constraints.items[i]))
            add_asm_operand(use, &draft, i, constraints.items[i]);
    draft.assembly.text = fill_operands(use, specialize(use, form->text));
    Instruction *statement = emit_draft(&use->builder, &draft), *outputs[MOST_OPERANDS] = {0};
    for (uint32_t i = 0; i <= use->row.count; i++)
        if (i ? operand_of(use, i).role == ROLE_OUTPUT : *constraints.items[i] == '=')
            outputs[i] = ir_asm_output(&use->builder, statement, use->numbers[i]);
    for (uint32_t i = 1; i <= use->row.count; i++)
        if (outputs[i])
            ir_store(&use->builder, use->values[i], outputs[i])->memory.is_unaligned = true;
    return outputs[0];
}

// A sum is accumulated in place. An addend from elsewhere, as in Horner's rule, is likely to be needed again.
static Instruction *emit_fused(IntrinsicUse *use) {
    const Instruction *addend = use->instruction->operands[2];
    if (!use->mask &&
        (addend->opcode == OP_PHI || (addend->block == use->instruction->block && addend->opcode != OP_VECTOR)))
        use->row.form = (IntrinsicForm){SHAPE_FUSED, "v#231? ~%2, %1, %0", "=v %v vm 0", ""};
    return emit_as_asm(use);
}

static Instruction *splat(IntrinsicUse *use, IrType lane, uint32_t number) {
    return ir_emit(&use->builder, OP_VECTOR, use->row.result.type, ir_integer(use->builder.function, lane, number),
                   NULL);
}

// Unlike C's, these shifts take any count.
static Instruction *emit_shift(IntrinsicUse *use) {
    Instruction *given = use->values[2];
    if (given->opcode != OP_CONSTANT || use->mask) {
        Instruction *zero = ir_integer(use->builder.function, given->type, 0);
        use->values[2] = ir_emit_many(&use->builder, OP_VECTOR, IR_V128, (Instruction *[]){given, zero, zero, zero}, 4);
        use->row.parameters[1].type = IR_V128;
        return emit_as_asm(use);
    }
    bool keeps_sign = starts_with(use->row.mnemonic, "psra");
    IrType lane = ir_integer_type(ir_type_size(use->row.result.lane), keeps_sign);
    uint32_t count = (uint32_t)given->number.integer, bits = 8 * ir_type_size(lane);
    if (count >= bits && !keeps_sign)
        return splat(use, lane, 0);
    return emit_lanewise(&use->builder, starts_with(use->row.mnemonic, "psll") ? OP_SHIFT_LEFT : OP_SHIFT_RIGHT, lane,
                         use->values[1], splat(use, lane, MINIMUM(count, bits - 1)));
}

// Whether the value was just loaded, and so is still in memory. The intrinsics before it have become asms.
static bool is_fresh_load(const Instruction *value, const Instruction *user) {
    const Instruction *step = user->previous;
    for (int i = 0; i < LONGEST_LOOK_BACK && step && step != value; step = step->previous) {
        bool is_pure_asm = step->opcode == OP_EXTENDED_ASM && step->assembly->is_inline && !step->assembly->is_volatile;
        if (ir_has_effect(step) && !is_pure_asm)
            break;
        i += step->opcode != OP_ASM_OUTPUT;
    }
    return step == value && value->opcode == OP_LOAD && !value->memory.is_volatile;
}

static Instruction *emit_shuffle(IntrinsicUse *use) {
    const Instruction *source = use->values[1];
    uint32_t order = immediate(use, use->row.count), lane = order & 3;
    bool repeats_lane = source->type == IR_V128 && source == use->values[use->row.count - 1] && order == lane * 0x55;
    if (!use->is_optimizing || !(use->sets & ISA(AVX)) || !repeats_lane || !is_fresh_load(source, use->instruction))
        return emit_as_asm(use);
    Builder *builder = &use->builder;
    Instruction *scalar =
        ir_load(builder, IR_F32, ir_offset(builder, source->operands[0], (int64_t)lane * ir_type_size(IR_F32)));
    scalar->memory.is_unaligned = true;
    return ir_emit(builder, OP_VECTOR, IR_V128, scalar, NULL);
}

static uint32_t lane_number(const IntrinsicUse *use) {
    return is_immediate(operand_of(use, use->row.count)) ? immediate(use, use->row.count) : *use->row.detail == '1';
}

static Instruction *emit_and_not(Builder *builder, Instruction *left, Instruction *right) {
    if (!ir_is_vector(left->type))
        return ir_emit(builder, OP_AND, left->type, ir_emit(builder, OP_NOT, left->type, left, NULL), right);
    IrType lane = ir_integer_type(MINIMUM(ir_type_size(left->type) / 2, 8), false);
    return emit_lanewise(builder, OP_AND, lane, emit_lanewise(builder, OP_NOT, lane, left, NULL), right);
}

static Instruction *emit_by_shape(IntrinsicUse *use) {
    Builder *builder = &use->builder;
    Instruction **values = use->values + 1, *inserted;
    IrType type = use->row.result.type;
    switch (use->row.form.shape) {
    case SHAPE_FUSED:
        return emit_fused(use);
    case SHAPE_SHIFT:
        return emit_shift(use);
    case SHAPE_SHUFFLE:
        return emit_shuffle(use);
    case SHAPE_VEX_OR_EVEX:
        if (use->sets & ISA(AVXVNNI))
            use->row.form.text = arena_format(use->arena, "[vex] %s", use->row.form.text);
        return emit_as_asm(use);
    case SHAPE_AND_NOT:
        return emit_and_not(builder, values[0], values[1]);
    case SHAPE_EXTRACT:
        return ir_extract(builder, type, values[0], lane_number(use));
    case SHAPE_INSERT:
        inserted = ir_emit(builder, OP_INSERT, type, values[0], values[1]);
        inserted->index = lane_number(use);
        return inserted;
    case SHAPE_BUILD:
        return ir_emit_many(builder, OP_VECTOR, type, values, use->row.count);
    case SHAPE_IDENTITY:
        return values[0];
    case SHAPE_PREFETCH: // GCC takes a hint that is not a constant for an error
        call_named(builder, "__builtin_prefetch", IR_VOID, values, values[1]->block || values[2]->block ? 1 : 3);
        return NULL;
    default:
        return emit_as_asm(use);
    }
}

// As format 1 of the IR has it: `text` is a template whose %0 starts as the first operand, unless it names %1.
static Instruction *emit_template(Builder *builder, const Instruction *instruction) {
    AsmDraft draft = {.assembly.text = instruction->text};
    add_operand(&draft, (AsmOperand){.constraint = instruction->type == IR_V128 ? "=x" : "=r"},
                ir_undefined(builder->function, instruction->type));
    for (uint32_t i = 0; i < MINIMUM(instruction->operand_count, MOST_OPERANDS); i++) {
        IrType type = instruction->operands[i]->type;
        const char *usual = type == IR_U8 ? "i" : ir_is_float(type) || ir_is_vector(type) ? "x" : "r";
        add_operand(&draft, (AsmOperand){.constraint = !i && !strstr(instruction->text, "%1") ? "0" : usual},
                    instruction->operands[i]);
    }
    return ir_asm_output(builder, emit_draft(builder, &draft), 0);
}

static Instruction *emit_intrinsic(IntrinsicUse *use) {
    const Instruction *instruction = use->instruction;
    check_intrinsic(instruction, &use->row, use->sets);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        use->values[i + 1] = instruction->operands[i];
    find_decorations(use);
    Instruction *result = emit_by_shape(use);
    return !result || result->type == instruction->type
               ? result
               : ir_emit(&use->builder, OP_BITCAST, instruction->type, result, NULL);
}

static bool expand(Instruction *instruction, const void *model) {
    if (instruction->opcode != OP_SIMD && instruction->opcode != OP_SIMD_EFFECT)
        return false;
    IntrinsicUse use = *(const IntrinsicUse *)model;
    use.builder = ir_builder_before(instruction);
    use.instruction = instruction;
    ir_replace(instruction,
               intrinsic_of(instruction, &use.row) ? emit_intrinsic(&use) : emit_template(&use.builder, instruction));
    return true;
}

void expand_intrinsics(Function *function, const BackOptions *options) {
    if (!ir_has_opcode(function, OP_SIMD) && !ir_has_opcode(function, OP_SIMD_EFFECT))
        return;
    IntrinsicUse model = {.arena = &function->module->arena,
                          isa_of_command_line(&options->flags, function->symbol),
                          is_optimized(options, function)};
    rewrite_each(function, expand, &model);
}
