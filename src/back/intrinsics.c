// The x86 intrinsics. libgccjit has none of them, so each becomes vector operations or an asm, as its row says.
#include "hunch/intrinsics.h"
#include "emitter.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_OPERANDS = MOST_INTRINSIC_PARAMETERS + 1, LAST_SSE_PREDICATE = 7, LONGEST_LOOK_BACK = 32 };
enum { CURRENT_ROUNDING = 4, NO_EXCEPTIONS = 8 }; // with the latter, the two low bits choose a rounding

// Operand 0 is the result.
typedef struct Use {
    Emitter *emitter;
    const Instruction *instruction;
    Intrinsic row;
    gcc_jit_rvalue *values[MOST_OPERANDS];
    uint32_t numbers[MOST_OPERANDS]; // in the asm, where outputs come first and immediates are part of the text
    uint32_t mask, rounding;         // the operands, or 0 where they change nothing
} Use;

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

static void check_intrinsic(const Plan *plan, const Instruction *instruction, const Intrinsic *row) {
    InstructionSets sets = isa_of_command_line(&plan->options->flags, instruction->block->function->symbol->options);
    InstructionSets missing = isa_missing(row->instruction_sets | (instruction->type == IR_V256 ? ISA(AVX) : 0), sets);
    if (missing)
        fail_at(location_outside_headers(instruction), "'%s' needs -m%s", instruction->text,
                ISA_TABLE[__builtin_ctzll(missing)].name);
    for (uint32_t i = 0; i < row->count; i++)
        if (is_immediate(row->parameters[i]))
            check_immediate(instruction, row, i, sets);
}

void check_intrinsics(const Plan *plan) {
    Intrinsic row;
    FOR_EACH_FUNCTION (function, plan->module) {
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (instruction, block)
                if (plan->home[function->symbol->id] >= 0 && intrinsic_of(instruction, &row))
                    check_intrinsic(plan, instruction, &row);
        }
    }
}

static IntrinsicValue operand_of(const Use *use, uint32_t operand) {
    return operand ? use->row.parameters[operand - 1] : use->row.result;
}

static uint32_t immediate(const Use *use, uint32_t operand) {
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
static void find_decorations(Use *use) {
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

static void append_rounding(const Use *use, Text *text) {
    if (use->rounding && operand_of(use, use->rounding).role == ROLE_ROUNDING)
        text_format(text, "[r%c-sae], ", "nduz"[immediate(use, use->rounding) & 3]);
    else if (use->rounding)
        text_format(text, "[sae], ");
}

// Fills in the mnemonic, the detail and the decorations, and chooses between the encodings.
static const char *specialize(const Use *use, const char *pattern) {
    bool has_avx = use->emitter->instruction_sets & ISA(AVX);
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
    const char *result = arena_format(&use->emitter->arena, "%.*s", (int)text.length, text.length ? text.data : "");
    text_free(&text);
    return result;
}

// Gives each instruction a line, and each operand its number or its immediate value.
static const char *fill_operands(const Use *use, const char *pattern) {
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
    const char *result = arena_format(&use->emitter->arena, "%.*s", (int)text.length, text.length ? text.data : "");
    text_free(&text);
    return result;
}

// With its own lanes, so that GCC moves and loads floats with the instructions for floats.
static gcc_jit_type *type_in_asm(Emitter *emitter, IntrinsicValue value) {
    return ir_is_float(value.lane) ? lanes_type(emitter, value.type, value.lane) : emitter->types[value.type];
}

// The instruction would read 16 bytes of memory, where an __m64 has 8. Nor can one that rounds read memory.
static const char *without_memory(const Use *use, IntrinsicValue value, const char *constraint) {
    return value.type == IR_V64 || use->rounding
               ? arena_format(&use->emitter->arena, "%.*s", (int)strcspn(constraint, "Bm"), constraint)
               : constraint;
}

// One for each operand; "-" where the asm does not have it.
static Strings constraints_of(const Use *use) {
    Arena *arena = &use->emitter->arena;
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

static gcc_jit_rvalue *emit_as_asm(Use *use) {
    Emitter *emitter = use->emitter;
    const IntrinsicForm *form = &use->row.form;
    Strings constraints = constraints_of(use);
    gcc_jit_lvalue *outputs[MOST_OPERANDS] = {0};
    gcc_jit_rvalue *inputs[MOST_OPERANDS] = {0};
    uint32_t count = 0;
    for (uint32_t i = 0; i <= use->row.count; i++) {
        char kind = *constraints.items[i];
        gcc_jit_type *type = type_in_asm(emitter, operand_of(use, i));
        gcc_jit_lvalue *local = strchr("=+m", kind) ? new_local(emitter, type, NULL) : NULL;
        gcc_jit_rvalue *value = strchr("=-n", kind) ? NULL : view_as(emitter, use->values[i], type);
        if (local && value)
            assign(emitter, local, value);
        if (kind == '=' || kind == '+') {
            outputs[i] = local;
            use->numbers[i] = count++;
        } else {
            inputs[i] = local ? gcc_jit_lvalue_as_rvalue(local) : value;
        }
    }
    for (uint32_t i = 0; i <= use->row.count; i++)
        use->numbers[i] = inputs[i] ? count++ : use->numbers[i];
    gcc_jit_extended_asm *statement = gcc_jit_block_add_extended_asm(emitter->block, emitter->location,
                                                                     fill_operands(use, specialize(use, form->text)));
    gcc_jit_extended_asm_set_volatile_flag(statement, form->shape == SHAPE_VOLATILE_ASM);
    gcc_jit_extended_asm_set_inline_flag(statement, true);
    for (uint32_t i = 0; i <= use->row.count; i++) {
        const char *constraint = constraints.items[i];
        if (outputs[i])
            gcc_jit_extended_asm_add_output_operand(statement, NULL, constraint, outputs[i]);
        else if (inputs[i])
            gcc_jit_extended_asm_add_input_operand(statement, NULL, constraint, inputs[i]);
    }
    Strings clobbers = split_string(&emitter->arena, form->clobbers, " ");
    for (size_t i = 0; i < clobbers.count; i++)
        gcc_jit_extended_asm_add_clobber(statement, clobbers.items[i]);
    for (uint32_t i = 1; i <= use->row.count; i++)
        if (operand_of(use, i).role == ROLE_OUTPUT)
            store_anywhere(emitter, use->values[i], operand_of(use, i).type, gcc_jit_lvalue_as_rvalue(outputs[i]));
    return outputs[0] ? gcc_jit_lvalue_as_rvalue(outputs[0]) : NULL;
}

// A sum is accumulated in place. An addend from elsewhere, as in Horner's rule, is likely to be needed again.
static gcc_jit_rvalue *emit_fused(Use *use) {
    const Instruction *addend = use->instruction->operands[2];
    if (!use->mask &&
        (addend->opcode == OP_PHI || (addend->block == use->instruction->block && addend->opcode != OP_VECTOR)))
        use->row.form = (IntrinsicForm){SHAPE_FUSED, "v#231? ~%2, %1, %0", "=v %v vm 0", ""};
    return emit_as_asm(use);
}

// Unlike C's, these shifts take any count.
static gcc_jit_rvalue *emit_shift(Use *use) {
    Emitter *emitter = use->emitter;
    const Instruction *given = use->instruction->operands[1];
    if (given->opcode != OP_CONSTANT || use->mask) {
        gcc_jit_rvalue *zero = integer_value(emitter, IR_I32, 0);
        use->values[2] = from_lanes(emitter, IR_V128, IR_I32, (gcc_jit_rvalue *[]){use->values[2], zero, zero, zero});
        use->row.parameters[1].type = IR_V128;
        return emit_as_asm(use);
    }
    bool keeps_sign = starts_with(use->row.mnemonic, "psra");
    IrType vector = use->row.result.type, lane = ir_integer_type(ir_type_size(use->row.result.lane), keeps_sign);
    uint32_t count = (uint32_t)given->number.integer, bits = 8 * ir_type_size(lane);
    if (count >= bits && !keeps_sign)
        return splat(emitter, vector, lane, integer_value(emitter, lane, 0));
    gcc_jit_type *type = lanes_type(emitter, vector, lane);
    return operate(emitter, starts_with(use->row.mnemonic, "psll") ? OP_SHIFT_LEFT : OP_SHIFT_RIGHT, type,
                   view_as(emitter, use->values[1], type),
                   splat(emitter, vector, lane, integer_value(emitter, lane, MINIMUM(count, bits - 1))));
}

// Whether the value was just loaded, and so is still in memory.
static bool is_fresh_load(const Instruction *value, const Instruction *user) {
    const Instruction *step = user->previous;
    for (int i = 0; i < LONGEST_LOOK_BACK && step && step != value && !ir_has_effect(step); i++)
        step = step->previous;
    return step == value && value->opcode == OP_LOAD && !value->memory.is_volatile;
}

static gcc_jit_rvalue *emit_shuffle(Use *use) {
    Emitter *emitter = use->emitter;
    const Instruction *source = use->instruction->operands[0];
    uint32_t order = immediate(use, use->row.count), lane = order & 3;
    if (!emitter->is_optimizing || !(emitter->instruction_sets & ISA(AVX)) || source->type != IR_V128 ||
        source != use->instruction->operands[use->row.count - 2] || order != lane * 0x55 ||
        !is_fresh_load(source, use->instruction))
        return emit_as_asm(use);
    gcc_jit_lvalue *scalar = new_local(emitter, emitter->types[IR_F32], NULL);
    gcc_jit_rvalue *offset = integer_value(emitter, IR_U64, (int64_t)lane * ir_type_size(IR_F32));
    copy_bytes(emitter, address_of(emitter, scalar),
               offset_address(emitter, value_for(emitter, source->operands[0]), offset), ir_type_size(IR_F32));
    return splat(emitter, IR_V128, IR_F32, gcc_jit_lvalue_as_rvalue(scalar));
}

static uint32_t lane_number(const Use *use) {
    return is_immediate(operand_of(use, use->row.count)) ? immediate(use, use->row.count) : *use->row.detail == '1';
}

static gcc_jit_rvalue *emit_by_shape(Use *use) {
    Emitter *emitter = use->emitter;
    gcc_jit_rvalue **values = use->values + 1;
    const IntrinsicValue result = use->row.result, *parameters = use->row.parameters;
    gcc_jit_type *type = emitter->types[result.type];
    switch (use->row.form.shape) {
    case SHAPE_FUSED:
        return emit_fused(use);
    case SHAPE_SHIFT:
        return emit_shift(use);
    case SHAPE_SHUFFLE:
        return emit_shuffle(use);
    case SHAPE_VEX_OR_EVEX:
        if (emitter->instruction_sets & ISA(AVXVNNI))
            use->row.form.text = arena_format(&emitter->arena, "[vex] %s", use->row.form.text);
        return emit_as_asm(use);
    case SHAPE_AND_NOT:
        return operate(emitter, OP_AND, type, operate(emitter, OP_NOT, type, values[0], NULL), values[1]);
    case SHAPE_EXTRACT:
        return extract_lane(emitter, parameters[0].type, result.type, values[0], lane_number(use));
    case SHAPE_INSERT:
        return insert_lane(emitter, result.type, parameters[1].type, values[0], lane_number(use), values[1]);
    case SHAPE_BUILD:
        return use->row.count == 1 ? splat(emitter, result.type, result.lane, values[0])
                                   : from_lanes(emitter, result.type, result.lane, values);
    case SHAPE_IDENTITY:
        return values[0];
    case SHAPE_PREFETCH: // GCC takes a hint that is not a constant for an error
        gcc_jit_block_add_eval(
            emitter->block, emitter->location,
            call_builtin(emitter, "__builtin_prefetch", values,
                         use->instruction->operands[1]->block || use->instruction->operands[2]->block ? 1 : 3));
        return NULL;
    default:
        return emit_as_asm(use);
    }
}

gcc_jit_rvalue *emit_intrinsic(Emitter *emitter, const Instruction *instruction) {
    Use use = {emitter, .instruction = instruction};
    if (!intrinsic_of(instruction, &use.row))
        return emit_simd(emitter, instruction);
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        use.values[i + 1] = value_for(emitter, instruction->operands[i]);
    find_decorations(&use);
    gcc_jit_rvalue *result = emit_by_shape(&use);
    return result ? view_as(emitter, result, emitter->types[instruction->type]) : NULL;
}
