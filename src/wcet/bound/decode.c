// Decodes the linked bytes of each point with Capstone, and prices the instructions.
#include "hunch/wcet.h"

#include <capstone/capstone.h>
#include <math.h>
#include <string.h>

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
    if (id == X86_INS_UD2 || id == X86_INS_HLT || id == X86_INS_INT3)
        return FLOW_TRAP;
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

enum { RAX = 1 << 0, RDX = 1 << 2, RSP = 1 << 4, RBP = 1 << 5 };

// What an instruction writes besides its operands. Capstone's own lists have gaps, so any other form writes everything.
static uint16_t implicit_writes(const cs_insn *instruction) {
    static const struct {
        const char *names;
        uint16_t writes;
    } FORMS[] = {
        {"mov movabs movzx movsx movsxd lea add adc sub sbb and or xor not neg inc dec cmp test shl shr sar sal rol "
         "ror "
         "rcl rcr shld shrd bt bts btr btc bsf bsr bswap tzcnt lzcnt popcnt xchg xadd andn bextr blsi blsr blsmsk bzhi "
         "rorx sarx shlx shrx pdep pext movbe crc32 nop endbr64 mfence lfence sfence cmov* set* j* prefetch* f*",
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

// Except in a move, every register operand counts as written, so that this does not rest on Capstone's access flags.
static void find_register_effects(const cs_insn *instruction, Operation *operation) {
    const cs_detail *detail = instruction->detail;
    const cs_x86_op *operands = detail->x86.operands;
    bool is_move = instruction->id == X86_INS_MOV;
    operation->writes = implicit_writes(instruction);
    operation->stack_growth = stack_growth(instruction);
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

static Operation operation_of(const Machine *machine, csh decoder, const cs_insn *instruction) {
    const cs_x86 *detail = &instruction->detail->x86;
    const uint32_t *stated = map_get(&machine->instructions, instruction->mnemonic);
    if (!stated) // the printed name may have a prefix, such as lock
        stated = map_get(&machine->instructions, cs_insn_name(decoder, instruction->id));
    Operation operation = {.address = instruction->address,
                           .size = instruction->size,
                           .cycles = stated ? *stated : machine->default_cycles,
                           .flow = flow_of(decoder, instruction),
                           .uses_stack = instruction->id == X86_INS_PUSH || instruction->id == X86_INS_POP,
                           .copies = NO_REGISTER,
                           .sets = -1};
    for (int i = 0; i < detail->op_count; i++) {
        const cs_x86_op *operand = &detail->operands[i];
        if (operand->type == X86_OP_MEM && instruction->id != X86_INS_LEA && instruction->id != X86_INS_NOP)
            operation.cycles += machine->memory_operand_cycles;
        if (operand->type == X86_OP_IMM && operation.flow != FLOW_NEXT && operation.flow != FLOW_RETURN)
            operation.target = (uint64_t)operand->imm;
        if (operand->type == X86_OP_MEM && operand->mem.base == X86_REG_RIP && operation.flow != FLOW_NEXT)
            operation.slot = instruction->address + instruction->size + (uint64_t)operand->mem.disp;
    }
    if (operation.flow == FLOW_JUMP || operation.flow == FLOW_CALL || operation.flow == FLOW_RETURN)
        operation.cycles += machine->redirect_cycles;
    find_register_effects(instruction, &operation);
    return operation;
}

bool decode_operation(const Machine *machine, const uint8_t *bytes, size_t size, uint64_t address,
                      Operation *operation) {
    csh decoder = open_decoder();
    cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
    cs_insn *instruction = cs_malloc(decoder);
    bool is_decoded = cs_disasm_iter(decoder, &bytes, &size, &address, instruction);
    if (is_decoded)
        *operation = operation_of(machine, decoder, instruction);
    cs_free(instruction, 1);
    cs_close(&decoder);
    return is_decoded;
}

// Only what the loader supplies is the library's: a program may define such a name itself, or be linked statically.
static void bound_imports(Listing *listing, const ElfFile *file) {
    Map imports = {0};
    ElfSymbols symbols = elf_symbols(listing->arena, file, ".dynsym");
    for (size_t i = 0; i < symbols.count; i++)
        if (!symbols.items[i].is_defined && symbols.items[i].type == STT_FUNC)
            map_put(listing->arena, &imports, symbols.items[i].name, listing);
    for (const Point *point = listing->points.items; point < listing->points.items + listing->points.count; point++) {
        if (point->kind != POINT_INSTRUCTION || !point->name || !map_get(&imports, point->name) ||
            !find_library_function(point->name) || listing_external(listing, point))
            continue;
        map_put(listing->arena, &imports, point->name, NULL);
        map_put(listing->arena, &listing->library, point->name,
                (void *)bound_library_function(listing->arena, listing->machine, point->name));
    }
}

static void bound_helpers(Listing *listing, const ElfFile *file) {
    for (const Point *point = listing->points.items; point < listing->points.items + listing->points.count; point++)
        if (point->operation_count == 1 && point->operations->target && point->name &&
            !map_get(&listing->labels, point->name) && !listing_external(listing, point))
            map_put(listing->arena, &listing->library, point->name,
                    (void *)bound_arithmetic_helper(listing->arena, listing->machine, file, point->name,
                                                    point->operations->target));
}

const uint8_t *code_at(const ElfFile *file, uint64_t address, uint64_t end) {
    for (size_t i = 0; i < file->section_count; i++) {
        const Elf64_Shdr *section = &file->sections[i];
        if (section->sh_flags & SHF_EXECINSTR && section->sh_type == SHT_PROGBITS && address >= section->sh_addr &&
            end <= section->sh_addr + section->sh_size)
            return file->bytes + section->sh_offset + (address - section->sh_addr);
    }
    return NULL;
}

static void decode_point(Listing *listing, Point *point, const uint8_t *bytes, csh decoder, cs_insn *instruction) {
    VECTOR(Operation) operations = {0};
    size_t size = point->end - point->address;
    for (uint64_t address = point->address; size;) {
        Operation operation = {.address = address, .size = (uint32_t)size, .flow = FLOW_UNKNOWN};
        if (cs_disasm_iter(decoder, &bytes, &size, &address, instruction))
            operation = operation_of(listing->machine, decoder, instruction);
        else
            size = 0;
        operation.point = point;
        // The graph follows only a transfer that has a line to itself.
        if (operation.flow != FLOW_NEXT && (size || operations.count))
            operation.flow = FLOW_UNKNOWN;
        PUSH(listing->arena, operations, operation);
    }
    point->operations = operations.items;
    point->operation_count = (uint32_t)operations.count;
    for (size_t i = 0; i < operations.count; i++)
        *map_place(listing->arena, &listing->operations, &operations.items[i].address, sizeof(uint64_t)) =
            &operations.items[i];
}

void listing_decode(Listing *listing, const char *executable) {
    ElfFile file;
    const Elf64_Shdr *table = elf_read(listing->arena, executable, &file) ? elf_section(&file, ".hunch.points") : NULL;
    if (!table || table->sh_size != listing->points.count * 2 * sizeof(uint64_t))
        fail("the linker dropped the table of code addresses; do not strip or collect sections with hunch wcet");
    listing->executable = executable;
    csh decoder = open_decoder();
    cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
    cs_insn *instruction = cs_malloc(decoder);
    for (size_t i = 0; i < listing->points.count; i++) {
        Point *point = &listing->points.items[i];
        uint64_t range[2];
        memcpy(range, file.bytes + table->sh_offset + i * sizeof range, sizeof range);
        point->address = range[0];
        point->end = range[1];
        const uint8_t *bytes = point->address < point->end ? code_at(&file, point->address, point->end) : NULL;
        if (bytes)
            decode_point(listing, point, bytes, decoder, instruction);
    }
    bound_imports(listing, &file);
    bound_helpers(listing, &file);
    cs_free(instruction, 1);
    cs_close(&decoder);
}
