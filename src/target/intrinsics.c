// Finds an x86 intrinsic in the table, and spells out its row.
#include "intrinsic_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static IrType lane_of_letter(char letter) {
    static const IrType LANES[] = {IR_I8, IR_I16, IR_I32, IR_I64, IR_F32, IR_F64};
    static const char LETTERS[] = "bwdqsr";
    return LANES[strchr(LETTERS, letter) - LETTERS];
}

// The mnemonics for integers start with p, and so "pminsd" is not for doubles. Some count the bits, as "shuff32x4"
// does.
static IrType lane_of_mnemonic(const char *mnemonic) {
    if (isdigit((unsigned char)mnemonic[strlen(mnemonic) - 1])) {
        const char *digits = strpbrk(mnemonic, "1368");
        uint32_t bytes = (uint32_t)strtoul(digits, NULL, 10) / 8;
        return digits[-1] != 'f' ? ir_integer_type(bytes, true) : bytes == 4 ? IR_F32 : IR_F64;
    }
    if (ends_with(mnemonic, "pd") ? !starts_with(mnemonic, "pcmp") : *mnemonic != 'p' && ends_with(mnemonic, "sd"))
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
    case '~':
    case '^':
        return (IntrinsicValue){letter == '~' ? ROLE_ROUNDING : ROLE_SUPPRESSION, IR_I32, .most = UINT8_MAX};
    case 'k':
    case 'j': // its type comes when the vectors are known
        return (IntrinsicValue){.role = ROLE_WRITE_MASK, .most = letter == 'j'};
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

static uint32_t lane_count(IntrinsicValue vector) { return ir_type_size(vector.type) / ir_type_size(vector.lane); }

static void settle_mask(Intrinsic *intrinsic, IntrinsicValue *mask) {
    const IntrinsicValue *vector = mask->most ? intrinsic->parameters : &intrinsic->result;
    while (!ir_is_vector(vector->type))
        vector++;
    bool writes = mask != &intrinsic->result && strchr(intrinsic->form.text, '!');
    *mask = (IntrinsicValue){.role = writes ? ROLE_WRITE_MASK : ROLE_VALUE,
                             .type = ir_integer_type(MAXIMUM(lane_count(*vector) / 8, 1), false)};
}

static void decode_signature(Intrinsic *intrinsic, const IntrinsicRow *row, uint32_t width) {
    static const IntrinsicRole ROLES[] = {ROLE_LOADED, ROLE_STORED, ROLE_OUTPUT, ROLE_MERGED};
    static const char PREFIXES[] = "*>&=";
    bool rounds = width == WIDTH_COUNT - 1 || !row->widths.suffixes[WIDTH_COUNT - 1];
    for (const char *next = row->signature; *next && (rounds || !strchr("~^", *next)); next++) {
        IntrinsicValue *value =
            next == row->signature ? &intrinsic->result : &intrinsic->parameters[intrinsic->count++];
        const char *prefix = strchr(PREFIXES, *next);
        next += prefix != NULL;
        bool is_half = *next == '/';
        next += is_half;
        *value = decode_letter(intrinsic, *next, is_half ? MAXIMUM(4U << width, 16) : 8U << width);
        value->role = prefix ? ROLES[prefix - PREFIXES] : value->role;
    }
    for (uint32_t i = 0; i <= intrinsic->count; i++) {
        IntrinsicValue *value = i ? &intrinsic->parameters[i - 1] : &intrinsic->result;
        if (value->role == ROLE_WRITE_MASK)
            settle_mask(intrinsic, value);
    }
}

static Intrinsic decode(const IntrinsicRow *row, const char *word, uint32_t width) {
    bool has_effect = row->form.shape == SHAPE_VOLATILE_ASM || strpbrk(row->signature, "&-");
    Intrinsic intrinsic = {has_effect ? OP_SIMD_EFFECT : OP_SIMD, row->form,
                           .instruction_sets = row->instruction_sets | row->widths.sets[width],
                           .zeroes = ends_with(row->widths.suffixes[width], "_maskz")};
    size_t length = strcspn(word, "=: ");
    const char *mnemonic = word[length] == '=' ? word + length + 1 : word;
    length = strcspn(mnemonic, ": ");
    memcpy(intrinsic.mnemonic, mnemonic, length);
    if (mnemonic[length] == ':')
        memcpy(intrinsic.detail, mnemonic + length + 1, strcspn(mnemonic + length + 1, " "));
    decode_signature(&intrinsic, row, width);
    return intrinsic;
}

// Whether the word, which the name starts with, has this suffix at this width.
static bool decode_if_named(const IntrinsicRow *row, const char *word, uint32_t width, const char *suffix,
                            Intrinsic *intrinsic) {
    const char *pattern = row->widths.suffixes[width], *mode = pattern ? strchr(pattern, '@') : NULL;
    if (!pattern || (mode ? strncmp(suffix, pattern, (size_t)(mode - pattern)) : strcmp(suffix, pattern)) != 0)
        return false;
    *intrinsic = decode(row, word, width);
    if (!mode)
        return true;
    char spelled[32];
    IrType lane = intrinsic->result.lane;
    snprintf(spelled, sizeof spelled, "v%u%c%c%s", lane_count(intrinsic->result),
             "qhsd"[__builtin_ctz(ir_type_size(lane))], ir_is_float(lane) ? 'f' : 'i', mode + 1);
    return !strcmp(suffix + (mode - pattern), spelled);
}

static bool find_among(const IntrinsicRow *rows, const char *name, Intrinsic *intrinsic) {
    for (const IntrinsicRow *row = rows; row->names; row++) {
        for (const char *word = row->names; *word; word += strcspn(word, " "), word += *word == ' ') {
            size_t length = *word == *name ? strcspn(word, "=: ") : 0;
            for (uint32_t width = 0; length && width < WIDTH_COUNT && !strncmp(word, name, length); width++)
                if (decode_if_named(row, word, width, name + length, intrinsic))
                    return true;
        }
    }
    return false;
}

bool find_intrinsic(const char *name, Intrinsic *intrinsic) {
    if (!starts_with(name, INTRINSIC_PREFIX))
        return false;
    name += strlen(INTRINSIC_PREFIX);
    return find_among(INTRINSIC_ROWS, name, intrinsic) || find_among(AVX512_ROWS, name, intrinsic);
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
