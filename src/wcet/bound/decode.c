// Decodes an instruction with Capstone: its price, its flow, and what it does to the registers and the stack.
#include "wcet/wcet.h"

#include <capstone/capstone.h>
#include <math.h>
#include <string.h>

enum { STACK_POINTER = 4, FRAME_POINTER = 5 };
enum { RAX = 1 << 0, RDX = 1 << 2, RSP = 1 << STACK_POINTER, RBP = 1 << FRAME_POINTER };

// What holds for an opcode, whatever its operands.
typedef struct OpcodeTraits {
    bool is_found;
    bool leaves_program;  // it changes the code segment, or goes where the stack or a transaction says
    bool is_untimed;      // the model states no time for it
    bool writes_count;    // a vector instruction that writes rcx
    int8_t pushes;        // bytes
    uint16_t also_writes; // besides its operands
} OpcodeTraits;

struct Decoder {
    Arena arena;
    const CostModel *machine;
    csh handle;
    cs_insn *instruction;
    Map prices; // by the mnemonic with its prefixes, as a machine file spells it
    OpcodeTraits traits[X86_INS_ENDING];
};

static csh open_decoder(void) {
    csh decoder;
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) != CS_ERR_OK)
        fail("cannot start Capstone");
    return decoder;
}

bool is_mnemonic(const char *name) {
    csh decoder = open_decoder();
    bool is_found = !strcmp(name, "faddp"); // Capstone 5 prints it, but gives it no number of its own
    for (unsigned id = X86_INS_INVALID + 1; id < X86_INS_ENDING && !is_found; id++)
        is_found = cs_insn_name(decoder, id) && !strcmp(cs_insn_name(decoder, id), name);
    cs_close(&decoder);
    return is_found;
}

// Capstone's own lists have gaps, so an opcode that is not named here writes everything. The last row that names it
// counts.
static uint16_t writes_of(const char *opcode) {
    static const struct {
        const char *names;
        uint16_t writes;
    } FORMS[] = {
        {"mov movabs movzx movsx movsxd lea add adc sub sbb and or xor not neg inc dec cmp test shl shr sar sal rol "
         "ror "
         "rcl rcr shld shrd bt bts btr btc bsf bsr bswap tzcnt lzcnt popcnt xchg xadd andn bextr blsi blsr blsmsk bzhi "
         "rorx sarx shlx shrx pdep pext movbe crc32 nop endbr64 vzero* hlt int3 mfence lfence sfence cmov* set* j* "
         "prefetch* f*",
         0},
        {"cbw cwde cdqe cmpxchg fnsts*", RAX},
        {"cwd cdq cqo", RDX},
        {"mul imul div idiv cmpxchg8b cmpxchg16b", RAX | RDX},
        {"push pop ret", RSP},
        {"leave", RSP | RBP}};
    for (size_t i = COUNT_OF(FORMS); i-- > 0;)
        if (is_among(opcode, FORMS[i].names))
            return FORMS[i].writes;
    return UINT16_MAX;
}

// The tables name opcodes as Capstone does, since its constants differ between its versions.
static OpcodeTraits traits_of(Decoder *decoder, unsigned id) {
    if (decoder->traits[id].is_found)
        return decoder->traits[id];
    const char *opcode = id ? cs_insn_name(decoder->handle, id) : "";
    return decoder->traits[id] = (OpcodeTraits){
               .is_found = true,
               .leaves_program = is_among(opcode, "lcall ljmp retf* iret* sysret* sysexit* xbegin"),
               .is_untimed = is_among(
                   opcode, "cpuid rdrand rdseed pause mwait* clflush* clwb xsave* xrstor* fxsave* fxrstor* loop* k*"),
               .writes_count = is_among(opcode, "pcmpestri pcmpistri vpcmpestri vpcmpistri"),
               .pushes = (int8_t)(is_among(opcode, "push*")       ? 8
                                  : is_among(opcode, "pop popf*") ? -8
                                                                  : 0),
               .also_writes = writes_of(opcode)};
}

static bool is_register_among(const cs_x86_op *operand, x86_reg first, x86_reg last) {
    return operand->type == X86_OP_REG && operand->reg >= first && operand->reg <= last;
}

static bool is_vector_register(const cs_x86_op *operand) {
    return is_register_among(operand, X86_REG_MM0, X86_REG_MM7) ||
           is_register_among(operand, X86_REG_XMM0, X86_REG_XMM31) ||
           is_register_among(operand, X86_REG_YMM0, X86_REG_YMM31) ||
           is_register_among(operand, X86_REG_ZMM0, X86_REG_ZMM31);
}

// The model has no 512-bit operands, masks, broadcasts or rounding modes.
static bool needs_avx512(const cs_x86 *detail) {
    enum { ZMM_BYTES = 64 };
    bool is_needed = detail->avx_sae || detail->avx_rm != X86_AVX_RM_INVALID;
    for (int i = 0; i < detail->op_count; i++) {
        const cs_x86_op *operand = &detail->operands[i];
        is_needed |= operand->size == ZMM_BYTES || operand->avx_bcast != X86_AVX_BCAST_INVALID ||
                     is_register_among(operand, X86_REG_ZMM0, X86_REG_ZMM31) ||
                     is_register_among(operand, X86_REG_K0, X86_REG_K7);
    }
    return is_needed;
}

static ControlFlow flow_of(csh decoder, const cs_insn *instruction, OpcodeTraits traits) {
    const cs_x86 *detail = &instruction->detail->x86;
    unsigned id = instruction->id;
    if (id == X86_INS_UD2)
        return FLOW_TRAP;
    if (id == X86_INS_HLT || id == X86_INS_INT3)
        return FLOW_NEXT; // after an interrupt, or a debugger
    if (traits.leaves_program)
        return FLOW_UNKNOWN;
    if (cs_insn_group(decoder, instruction, CS_GRP_RET))
        return FLOW_RETURN;
    if (cs_insn_group(decoder, instruction, CS_GRP_CALL))
        return FLOW_CALL;
    if (cs_insn_group(decoder, instruction, CS_GRP_JUMP))
        return id == X86_INS_JMP ? FLOW_JUMP : FLOW_BRANCH;
    // The model states no time for a repeated string instruction, a system call, or a wait for something outside.
    bool repeats =
        (detail->prefix[0] == X86_PREFIX_REP || detail->prefix[0] == X86_PREFIX_REPNE) && detail->opcode[0] != 0x0f;
    return traits.is_untimed || repeats || needs_avx512(detail) || cs_insn_group(decoder, instruction, CS_GRP_INT)
               ? FLOW_UNKNOWN
               : FLOW_NEXT;
}

static int general_register(unsigned name) {
#define LEGACY(letter)                                                                                                 \
    { X86_REG_R##letter##X, X86_REG_E##letter##X, X86_REG_##letter##X, X86_REG_##letter##L, X86_REG_##letter##H }
#define POINTER(name)                                                                                                  \
    { X86_REG_R##name, X86_REG_E##name, X86_REG_##name, X86_REG_##name##L }
#define NUMBERED(number)                                                                                               \
    { X86_REG_R##number, X86_REG_R##number##D, X86_REG_R##number##W, X86_REG_R##number##B }
    static const x86_reg PARTS[][5] = {
        LEGACY(A),   LEGACY(C),   LEGACY(D),    LEGACY(B),    POINTER(SP),  POINTER(BP),  POINTER(SI),  POINTER(DI),
        NUMBERED(8), NUMBERED(9), NUMBERED(10), NUMBERED(11), NUMBERED(12), NUMBERED(13), NUMBERED(14), NUMBERED(15)};
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        for (size_t part = 0; part < COUNT_OF(PARTS[i]) && PARTS[i][part] != X86_REG_INVALID; part++)
            if (PARTS[i][part] == name)
                return (int)i;
    return NO_REGISTER;
}

static int operand_register(const cs_x86_op *operand) {
    return operand->type == X86_OP_REG ? general_register(operand->reg) : NO_REGISTER;
}

static void note_write(DecodedInstruction *operation, int written) {
    if (written != NO_REGISTER)
        operation->writes |= (uint16_t)(1 << written);
}

static uint16_t implicit_writes(const cs_insn *instruction, OpcodeTraits traits) {
    const cs_x86 *detail = &instruction->detail->x86;
    if (instruction->id == X86_INS_IMUL && detail->op_count > 1)
        return 0;
    for (int i = 0; i < detail->op_count && !traits.writes_count; i++)
        if (is_vector_register(&detail->operands[i]))
            return 0;
    return traits.also_writes;
}

static double stack_growth(const cs_insn *instruction, OpcodeTraits traits) {
    const cs_x86_op *operands = instruction->detail->x86.operands;
    unsigned id = instruction->id;
    if (traits.pushes || id == X86_INS_ENTER)
        return id == X86_INS_ENTER ? INFINITY : (double)traits.pushes;
    if (!instruction->detail->x86.op_count || operands[0].type != X86_OP_REG || operands[0].reg != X86_REG_RSP ||
        id == X86_INS_CMP || id == X86_INS_MOV || (id == X86_INS_LEA && operands[1].mem.base != X86_REG_RSP))
        return 0;
    if (id == X86_INS_LEA && operands[1].mem.index == X86_REG_INVALID)
        return -(double)operands[1].mem.disp;
    if (operands[1].type != X86_OP_IMM || (id != X86_INS_SUB && id != X86_INS_ADD && id != X86_INS_AND))
        return INFINITY;
    return (double)operands[1].imm * (id == X86_INS_SUB ? 1 : -1);
}

static bool switches_stack(const cs_insn *instruction) {
    const cs_x86 *detail = &instruction->detail->x86;
    if (instruction->id == X86_INS_XCHG && operand_register(&detail->operands[1]) == STACK_POINTER)
        return true;
    if (!detail->op_count || operand_register(&detail->operands[0]) != STACK_POINTER)
        return false;
    if (instruction->id == X86_INS_LEA)
        return detail->operands[1].mem.base != X86_REG_RSP && detail->operands[1].mem.base != X86_REG_RBP;
    return instruction->id == X86_INS_POP ||
           (instruction->id == X86_INS_MOV && operand_register(&detail->operands[1]) != FRAME_POINTER);
}

// Except in a move, every register operand counts as written, so that this does not rest on Capstone's access flags.
static void find_register_effects(const cs_insn *instruction, OpcodeTraits traits, DecodedInstruction *operation) {
    const cs_detail *detail = instruction->detail;
    const cs_x86_op *operands = detail->x86.operands;
    bool is_move = instruction->id == X86_INS_MOV;
    operation->writes = implicit_writes(instruction, traits);
    operation->stack_growth = stack_growth(instruction, traits);
    operation->switches_stack = switches_stack(instruction);
    for (int i = 0; i < (is_move ? 1 : detail->x86.op_count); i++)
        note_write(operation, operand_register(&operands[i]));
    if (detail->x86.op_count != 2 || operand_register(&operands[0]) == NO_REGISTER || operands[0].size < 4)
        return;
    if (is_move && operands[1].type == X86_OP_IMM)
        operation->sets = operands[1].imm;
    else if (is_move)
        operation->copies = operand_register(&operands[1]);
    else if (instruction->id == X86_INS_XOR && operand_register(&operands[1]) == operand_register(&operands[0]))
        operation->sets = 0;
}

static uint32_t price_of(Decoder *decoder, const cs_insn *instruction) {
    uint32_t *cycles = map_get(&decoder->prices, instruction->mnemonic);
    if (!cycles) {
        cycles = NEW(&decoder->arena, uint32_t);
        *cycles = instruction_cycles(&decoder->arena, decoder->machine, instruction->mnemonic,
                                     cs_insn_name(decoder->handle, instruction->id));
        map_put(&decoder->arena, &decoder->prices, instruction->mnemonic, cycles);
    }
    return *cycles;
}

static DecodedInstruction operation_of(Decoder *decoder, const cs_insn *instruction) {
    const CostModel *machine = decoder->machine;
    const cs_x86 *detail = &instruction->detail->x86;
    OpcodeTraits traits = traits_of(decoder, instruction->id);
    DecodedInstruction operation = {.address = instruction->address,
                                    .size = instruction->size,
                                    .cycles = price_of(decoder, instruction),
                                    .flow = flow_of(decoder->handle, instruction, traits),
                                    .uses_stack = instruction->id == X86_INS_PUSH || instruction->id == X86_INS_POP,
                                    .copies = NO_REGISTER,
                                    .sets = -1};
    for (int i = 0; i < detail->op_count; i++) {
        const cs_x86_op *operand = &detail->operands[i];
        if (operand->type == X86_OP_MEM && instruction->id != X86_INS_LEA && instruction->id != X86_INS_NOP)
            operation.cycles += machine->memory_operand_cycles;
        if (operand->type == X86_OP_IMM && operation.flow != FLOW_NEXT && operation.flow != FLOW_RETURN)
            operation.target = (uint64_t)operand->imm;
        if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP)
            operation.slot = instruction->address + instruction->size + (uint64_t)operand->mem.disp;
    }
    if (operation.flow == FLOW_JUMP || operation.flow == FLOW_CALL || operation.flow == FLOW_RETURN)
        operation.cycles += machine->redirect_cycles;
    find_register_effects(instruction, traits, &operation);
    return operation;
}

Decoder *decoder_open(const CostModel *machine) {
    Arena arena = {0};
    Decoder *decoder = NEW(&arena, Decoder);
    *decoder = (Decoder){arena, machine, .handle = open_decoder()};
    cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
    decoder->instruction = cs_malloc(decoder->handle);
    return decoder;
}

void decoder_close(Decoder *decoder) {
    Arena arena = decoder->arena; // which holds the decoder
    cs_free(decoder->instruction, 1);
    cs_close(&decoder->handle);
    arena_free(&arena);
}

bool decode_operation(Decoder *decoder, const uint8_t *bytes, size_t size, uint64_t address,
                      DecodedInstruction *operation) {
    bool is_decoded = size && cs_disasm_iter(decoder->handle, &bytes, &size, &address, decoder->instruction);
    if (is_decoded)
        *operation = operation_of(decoder, decoder->instruction);
    return is_decoded;
}
