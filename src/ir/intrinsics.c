// Finds an x86 intrinsic in the table, and spells out its row.
#include "intrinsic_table.h"

#include <ctype.h>
#include <string.h>

static IrType lane_of_letter(char letter) {
    static const IrType LANES[] = {IR_I8, IR_I16, IR_I32, IR_I64, IR_F32, IR_F64};
    static const char LETTERS[] = "bwdqsr";
    return LANES[strchr(LETTERS, letter) - LETTERS];
}

// The mnemonics for integers start with p, and so "pminsd" is not for doubles.
static IrType lane_of_mnemonic(const char *mnemonic) {
    if (*mnemonic != 'p' && (ends_with(mnemonic, "pd") || ends_with(mnemonic, "sd")))
        return IR_F64;
    return lane_of_letter(mnemonic[strlen(mnemonic) - 1]);
}

static IntrinsicValue decode_letter(const Intrinsic *intrinsic, char letter, uint32_t bytes) {
    static const IrType SCALARS[] = {IR_VOID, IR_I8,  IR_U8,  IR_I16, IR_U16, IR_I32,
                                     IR_U32,  IR_I64, IR_U64, IR_F32, IR_F64, IR_PTR};
    static const char SCALAR_LETTERS[] = "-cChHiIlLfep";
    const char *scalar = strchr(SCALAR_LETTERS, letter), *mnemonic = intrinsic->mnemonic;
    if (scalar)
        return (IntrinsicValue){.type = SCALARS[scalar - SCALAR_LETTERS]};
    if (isdigit((unsigned char)letter)) // a whole byte may be written as a signed one
        return (IntrinsicValue){ROLE_IMMEDIATE, IR_I32, .least = letter == '8' ? INT8_MIN : 0,
                                .most = (1 << (letter - '0')) - 1};
    IrType vector = ir_vector_type(isupper((unsigned char)letter) ? 16 : bytes);
    switch (tolower((unsigned char)letter)) {
    case 'n':
        return (IntrinsicValue){ROLE_IMMEDIATE, IR_I32,
                                .most = (int)(bytes / ir_type_size(intrinsic->parameters[0].lane)) - 1};
    case 'x':
        return (IntrinsicValue){ROLE_SCALE, IR_I32, .least = 1, .most = 8};
    case 'y':
        return (IntrinsicValue){ROLE_BYTES, IR_I32, .most = 8 * UINT8_MAX};
    case 'm':
        return (IntrinsicValue){.type = IR_V64, .lane = IR_I32};
    case 'v':
        return (IntrinsicValue){.type = vector, .lane = lane_of_mnemonic(mnemonic)};
    case 'u':
        return (IntrinsicValue){.type = vector, .lane = lane_of_letter(mnemonic[strlen(mnemonic) - 2])};
    default:
        return (IntrinsicValue){.type = vector, .lane = lane_of_letter((char)tolower((unsigned char)letter))};
    }
}

static void decode_signature(Intrinsic *intrinsic, const char *signature, uint32_t bytes) {
    for (const char *next = signature; *next; next++) {
        IntrinsicValue *value = next == signature ? &intrinsic->result : &intrinsic->parameters[intrinsic->count++];
        IntrinsicRole role = *next == '*'   ? ROLE_LOADED
                             : *next == '>' ? ROLE_STORED
                             : *next == '&' ? ROLE_OUTPUT
                                            : ROLE_VALUE;
        next += role != ROLE_VALUE;
        *value = decode_letter(intrinsic, *next, bytes);
        value->role = role == ROLE_VALUE ? value->role : role;
    }
}

static Intrinsic decode(const IntrinsicRow *row, const char *word, uint32_t width) {
    bool has_effect = row->form.shape == SHAPE_VOLATILE_ASM || strpbrk(row->signature, "&-");
    Intrinsic intrinsic = {has_effect ? OP_SIMD_EFFECT : OP_SIMD, row->form,
                           .instruction_sets =
                               row->instruction_sets | (width == WIDTH_COUNT - 1 ? row->widths.widest_sets : 0)};
    size_t length = strcspn(word, "=: ");
    const char *mnemonic = word[length] == '=' ? word + length + 1 : word;
    length = strcspn(mnemonic, ": ");
    memcpy(intrinsic.mnemonic, mnemonic, length);
    if (mnemonic[length] == ':')
        memcpy(intrinsic.detail, mnemonic + length + 1, strcspn(mnemonic + length + 1, " "));
    decode_signature(&intrinsic, row->signature, 8U << width);
    return intrinsic;
}

bool find_intrinsic(const char *name, Intrinsic *intrinsic) {
    if (!starts_with(name, INTRINSIC_PREFIX))
        return false;
    name += strlen(INTRINSIC_PREFIX);
    for (const IntrinsicRow *row = INTRINSIC_ROWS; row->names; row++) {
        for (const char *word = row->names; *word; word += strcspn(word, " "), word += *word == ' ') {
            size_t length = *word == *name ? strcspn(word, "=: ") : 0;
            for (uint32_t width = 0; length && width < WIDTH_COUNT && !strncmp(word, name, length); width++) {
                if (row->widths.suffixes[width] && !strcmp(name + length, row->widths.suffixes[width])) {
                    *intrinsic = decode(row, word, width);
                    return true;
                }
            }
        }
    }
    return false;
}

bool intrinsic_of(const Instruction *instruction, Intrinsic *intrinsic) {
    return (instruction->opcode == OP_SIMD || instruction->opcode == OP_SIMD_EFFECT) &&
           find_intrinsic(instruction->text, intrinsic);
}

bool fits_intrinsic(const Instruction *instruction) {
    Intrinsic intrinsic;
    if (!intrinsic_of(instruction, &intrinsic))
        return instruction->opcode == OP_SIMD && instruction->type != IR_VOID && strchr(instruction->text, '%');
    bool fits = instruction->opcode == intrinsic.opcode && instruction->type == intrinsic.result.type &&
                instruction->operand_count == intrinsic.count;
    for (uint32_t i = 0; fits && i < intrinsic.count; i++)
        fits = instruction->operands[i]->type ==
               (intrinsic.parameters[i].role == ROLE_OUTPUT ? IR_PTR : intrinsic.parameters[i].type);
    return fits;
}

bool lacks_immediates(const Function *function) {
    Intrinsic intrinsic;
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            uint32_t count = intrinsic_of(instruction, &intrinsic) ? intrinsic.count : 0;
            for (uint32_t i = 0; i < count; i++)
                if (is_immediate(intrinsic.parameters[i]) && instruction->operands[i]->opcode != OP_CONSTANT)
                    return true;
        }
    }
    return false;
}

Location location_outside_headers(const Instruction *instruction) {
    Location location = instruction->location;
    for (const Context *context = instruction->context;
         context && location.file && ends_with(location.file, "intrin.h"); context = context->parent)
        location = context->location;
    return location;
}
