// Decodes an instruction with Capstone: its price, its flow, and what it does to the registers and the stack.
#include "wcet/wcet.h"

#include <capstone/capstone.h>
#include <math.h>
#include <string.h>

struct Decoder {
    Arena arena;
    const Machine *machine;
    csh handle;
    cs_insn *instruction;
    Map prices; // by printed mnemonic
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

static Flow flow_of(csh decoder, const cs_insn *instruction) {
    const cs_x86 *detail = &instruction->detail->x86;
    unsigned id = instruction->id;
    if (id == X86_INS_UD2)
        return FLOW_TRAP;
    if (id == X86_INS_HLT || id == X86_INS_INT3)
        return FLOW_NEXT; // after an interrupt, or a debugger
    // These change the code segment, or go where the stack or a transaction says.
    if (is_among(instruction->mnemonic, "lcall ljmp retf* iret* sysret* sysexit* xbegin"))
        return FLOW_UNKNOWN;
    if (cs_insn_group(decoder, instruction, CS_GRP_RET))
        return FLOW_RETURN;
    if (cs_insn_group(decoder, instruction, CS_GRP_CALL))
        return FLOW_CALL;
    if (cs_insn_group(decoder, instruction, CS_GRP_JUMP))
        return id == X86_INS_JMP ? FLOW_JUMP : FLOW_BRANCH;
    // The model states no time for a repeated string instruction, a system call, or a wait for something outside.
    if (is_among(instruction->mnemonic,
                 "cpuid rdrand rdseed pause mwait* clflush* clwb xsave* xrstor* fxsave* fxrstor*"))
        return FLOW_UNKNOWN;
    // Nor has it the 512-bit registers or the masks.
    if (strstr(instruction->op_str, "zmm") || *instruction->mnemonic == 'k' || strstr(instruction->op_str, "{"))
        return FLOW_UNKNOWN;
    bool repeats = starts_with(instruction->mnemonic, "rep") && detail->opcode[0] != 0x0f;
    return repeats || starts_with(instruction->mnemonic, "loop") || cs_insn_group(decoder, instruction, CS_GRP_INT)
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

static void note_write(Operation *operation, int written) {
    if (written != NO_REGISTER)
        operation->writes |= (uint16_t)(1 << written);
}

enum { STACK_POINTER = 4, FRAME_POINTER = 5 };
enum { RAX = 1 << 0, RDX = 1 << 2, RSP = 1 << STACK_POINTER, RBP = 1 << FRAME_POINTER };

// What an instruction writes besides its operands. Capstone's own lists have gaps, so any other form writes everything.
static uint16_t implicit_writes(const cs_insn *instruction) {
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
        {"cbw cwde cdqe cmpxchg", RAX},
        {"cwd cdq cqo", RDX},
        {"mul imul div idiv cmpxchg8b cmpxchg16b", RAX | RDX},
        {"push pop ret", RSP},
        {"leave", RSP | RBP}};
    const char *name =
        strrchr(instruction->mnemonic, ' ') ? strrchr(instruction->mnemonic, ' ') + 1 : instruction->mnemonic;
    if ((strstr(instruction->op_str, "mm") && !strstr(name, "stri")) ||
        (!strcmp(name, "imul") && instruction->detail->x86.op_count > 1))
        return 0;
    for (size_t i = 0; i < COUNT_OF(FORMS); i++)
        if (is_among(name, FORMS[i].names))
            return FORMS[i].writes | (starts_with(name, "fnsts") ? RAX : 0);
    return UINT16_MAX;
}

static double stack_growth(const cs_insn *instruction) {
    const cs_x86_op *operands = instruction->detail->x86.operands;
    unsigned id = instruction->id;
    if (is_among(instruction->mnemonic, "push* pop popf* enter"))
        return id == X86_INS_ENTER ? INFINITY : starts_with(instruction->mnemonic, "push") ? 8 : -8;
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
static void find_register_effects(const cs_insn *instruction, Operation *operation) {
    const cs_detail *detail = instruction->detail;
    const cs_x86_op *operands = detail->x86.operands;
    bool is_move = instruction->id == X86_INS_MOV;
    operation->writes = implicit_writes(instruction);
    operation->stack_growth = stack_growth(instruction);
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

static Operation operation_of(Decoder *decoder, const cs_insn *instruction) {
    const Machine *machine = decoder->machine;
    const cs_x86 *detail = &instruction->detail->x86;
    Operation operation = {.address = instruction->address,
                           .size = instruction->size,
                           .cycles = price_of(decoder, instruction),
                           .flow = flow_of(decoder->handle, instruction),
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
    find_register_effects(instruction, &operation);
    return operation;
}

Decoder *decoder_open(const Machine *machine) {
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

bool decode_operation(Decoder *decoder, const uint8_t *bytes, size_t size, uint64_t address, Operation *operation) {
    bool is_decoded = size && cs_disasm_iter(decoder->handle, &bytes, &size, &address, decoder->instruction);
    if (is_decoded)
        *operation = operation_of(decoder, decoder->instruction);
    return is_decoded;
}
