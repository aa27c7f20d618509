// Checks the structure and the types of a tidy function. The rest is in analysis/verify.c.
#include "ir/ir.h"

#include <math.h>

static bool is_arithmetic(IrType type) { return ir_is_integer(type) || ir_is_float(type); }

static IrType operand_type(const Instruction *instruction, uint32_t index) {
    return instruction->operands[index]->type;
}

static bool operands_have_type(const Instruction *instruction, IrType type) {
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (operand_type(instruction, i) != type)
            return false;
    return true;
}

static bool passing_is_valid(Passing passing) {
    if (!passing.size || passing.classes[0] == CLASS_MEMORY)
        return true;
    if (passing.classes[0] == CLASS_VECTOR || passing.classes[0] == CLASS_X87)
        return passing.size == 16 || (passing.classes[0] == CLASS_VECTOR && (passing.size == 32 || passing.size == 64));
    if (passing.classes[0] == CLASS_COMPLEX_X87)
        return passing.size == 32;
    return passing.size <= 16 && passing.classes[0] != CLASS_NONE && passing.classes[1] <= CLASS_SSE;
}

static const char *check_signature(const Signature *signature) {
    if (!passing_is_valid(signature->result) ||
        (signature->result.size && signature->result.classes[0] == CLASS_MEMORY))
        return "the result cannot be returned in registers";
    for (uint32_t i = 0; i < signature->count; i++)
        if (signature->parameters[i].type == IR_VOID || !passing_is_valid(signature->parameters[i]) ||
            signature->parameters[i].classes[0] == CLASS_COMPLEX_X87)
            return "a parameter is void, or its classes do not fit its size";
    return NULL;
}

static const char *check_call(const Instruction *call) {
    const Signature *signature = call->signature;
    bool has_place = signature->result.size != 0;
    if (call->operand_count != 1 + signature->count + has_place)
        return "the number of operands does not fit the signature";
    const Instruction *next = call->next;
    if (call->is_tail && !(next && next->opcode == OP_RETURN && (!next->operand_count || next->operands[0] == call)))
        return "a tail call must be followed by the return of its result";
    if (operand_type(call, 0) != IR_PTR || (has_place && operand_type(call, call->operand_count - 1) != IR_PTR))
        return "the callee and the result's place must be pointers";
    for (uint32_t i = 0; i < signature->count; i++)
        if (operand_type(call, i + 1) != signature->parameters[i].type)
            return "an argument's type differs from the signature";
    return call->type == (has_place ? IR_VOID : signature->result.type) ? check_signature(signature)
                                                                        : "the type differs from the signature";
}

static const char *check_switch(const Instruction *ending) {
    IrType type = operand_type(ending, 0);
    if (type != IR_I32 && type != IR_I64)
        return "the operand must be i32 or i64";
    for (uint32_t i = 0; i < ending->exit.case_count; i++) {
        const SwitchCase *range = &ending->exit.cases[i];
        if (range->low > range->high || (i && range[-1].high >= range->low) || range->edge >= ending->exit.edge_count ||
            ir_wrap(type, range->low) != range->low || ir_wrap(type, range->high) != range->high)
            return "cases must be sorted, apart, and within the operand's type";
    }
    return NULL;
}

static const char *check_conversion(Opcode opcode, IrType to, IrType from) {
    if (opcode == OP_BITCAST)
        return (is_arithmetic(to) || ir_is_vector(to)) && (is_arithmetic(from) || ir_is_vector(from)) &&
                       ir_type_size(to) == ir_type_size(from)
                   ? NULL
                   : "both types must be numbers or vectors of one size";
    bool is_valid = to == IR_PTR     ? ir_is_integer(from) || from == IR_BOOL
                    : from == IR_PTR ? ir_is_integer(to)
                                     : is_arithmetic(to) && (is_arithmetic(from) || from == IR_BOOL);
    return is_valid ? NULL : "there is no conversion between these types";
}

#define REQUIRE(condition, complaint) ((condition) ? NULL : (complaint))

// How many lanes of that type the vector has; 0 if it cannot be cut into them.
static uint32_t count_lanes(IrType vector, IrType lane) {
    return ir_is_vector(vector) && is_arithmetic(lane) && lane != IR_F80 && !ir_is_soft_float(lane)
               ? ir_type_size(vector) / ir_type_size(lane)
               : 0;
}

static const char *check_lanewise(const Instruction *instruction) {
    Opcode operation = instruction->lanes.operation;
    bool takes_floats = (operation >= OP_ADD && operation <= OP_DIVIDE) || operation == OP_NEGATE ||
                        (OPCODES[operation].flags & OPCODE_COMPARES);
    bool exists =
        takes_floats || (operation >= OP_ADD && operation <= OP_NOT && ir_is_integer(instruction->lanes.type));
    return REQUIRE(exists && count_lanes(instruction->type, instruction->lanes.type) &&
                       instruction->operand_count == (uint32_t)OPCODES[operation].operand_count &&
                       operands_have_type(instruction, instruction->type),
                   "this needs an operation on such lanes, and operands of the result's vector type");
}

static const char *check_assembly(const Instruction *instruction) {
    const AsmOperand *operands = instruction->assembly->operands;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        if (ir_is_soft_float(operands[i].type))
            return "an operand cannot be as f16 or f128";
        else if (operands[i].type && !operands[i].is_in_memory &&
                 !count_lanes(operand_type(instruction, i), operands[i].type))
            return "only a vector in a register has lanes";
        else if ((operands[i].is_in_memory && operand_type(instruction, i) != IR_PTR) ||
                 (i && ir_is_asm_output(&operands[i]) && !ir_is_asm_output(&operands[i - 1])))
            return "outputs come first, and an operand in memory is a ptr";
    return REQUIRE(instruction->type == IR_I32, "this gives an i32");
}

static const char *check_asm_output(const Instruction *output) {
    const Instruction *source = output->operands[0];
    const AsmOperand *operand = source->opcode == OP_EXTENDED_ASM && output->index < source->operand_count
                                    ? &source->assembly->operands[output->index]
                                    : NULL;
    return REQUIRE(operand && source->block == output->block && ir_is_asm_output(operand) && !operand->is_in_memory &&
                       operand_type(source, output->index) == output->type,
                   "this takes an extended_asm in its block, and has the type of one of its outputs");
}

static bool lies_in_slot(const Instruction *slot) {
    const Instruction *owner = slot->operands[0];
    return slot->operand_count == 1 && owner->opcode == OP_SLOT && !owner->operand_count &&
           owner->slot.size >= slot->slot.size;
}

static const char *check_mark(const FlowMark *mark) {
    bool needs_text = mark->kind == MARK_NAMED || mark->kind == MARK_RESTRICTION || mark->kind >= MARK_TOTAL;
    return REQUIRE(*mark->text || !needs_text, "this kind of mark needs a text");
}

static const char *check_types(const Instruction *instruction) {
    const Signature *signature = &instruction->block->function->signature;
    IrType type = instruction->type, first = instruction->operand_count ? operand_type(instruction, 0) : IR_VOID;
    bool is_uniform = operands_have_type(instruction, type);
    if (OPCODES[instruction->opcode].flags & OPCODE_COMPARES)
        return REQUIRE(type == IR_BOOL && !ir_is_vector(first) && operands_have_type(instruction, first),
                       "a comparison takes two values of one type and gives a bool");
    switch (instruction->opcode) {
    case OP_PARAMETER:
        return REQUIRE(instruction->index < signature->count && signature->parameters[instruction->index].type == type,
                       "the function has no such parameter");
    case OP_SLOT:
        return REQUIRE(type == IR_PTR && (!instruction->operand_count || lies_in_slot(instruction)),
                       "a slot is a ptr, and may lie in one other that is as large");
    case OP_PHI:
        return REQUIRE(is_uniform && type != IR_VOID, "the operands must have the phi's type");
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
    case OP_DIVIDE:
    case OP_NEGATE:
        return REQUIRE(is_uniform && is_arithmetic(type), "operands and result must have one numeric type");
    case OP_REMAINDER:
        return REQUIRE(is_uniform && ir_is_integer(type), "operands and result must have one integer type");
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_NOT:
        return REQUIRE(is_uniform && (ir_is_integer(type) || type == IR_BOOL),
                       "operands and result must have one integer or bool type");
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        return REQUIRE(first == type && ir_is_integer(type) && ir_is_integer(operand_type(instruction, 1)),
                       "a shift takes two integers and keeps the type of the first");
    case OP_LEADING_ZEROS:
    case OP_TRAILING_ZEROS:
    case OP_COUNT_ONES:
        return REQUIRE(type == IR_I32 && (first == IR_U32 || first == IR_U64), "this takes u32 or u64 and gives i32");
    case OP_SWAP_BYTES:
        return REQUIRE(is_uniform && (type == IR_U16 || type == IR_U32 || type == IR_U64),
                       "this needs u16, u32 or u64");
    case OP_CONVERT:
    case OP_BITCAST:
        return check_conversion(instruction->opcode, type, first);
    case OP_ELEMENT:
        return REQUIRE(type == IR_PTR && first == IR_PTR && operand_type(instruction, 1) == IR_I64,
                       "this takes a ptr and an i64, and gives a ptr");
    case OP_LANEWISE:
        return check_lanewise(instruction);
    case OP_VECTOR:
        return REQUIRE(count_lanes(type, first) && operands_have_type(instruction, first) &&
                           (instruction->operand_count == 1 || instruction->operand_count == count_lanes(type, first)),
                       "this takes one number, or one for each lane, and gives a vector");
    case OP_EXTRACT:
        return REQUIRE(instruction->index < (ir_is_vector(type) && ir_is_vector(first)
                                                 ? ir_type_size(first) / ir_type_size(type)
                                                 : count_lanes(first, type)),
                       "the vector has no such lane");
    case OP_INSERT:
        return REQUIRE(first == type && instruction->index < count_lanes(type, operand_type(instruction, 1)),
                       "the vector has no such lane");
    case OP_EXTENDED_ASM:
        return check_assembly(instruction);
    case OP_ASM_OUTPUT:
        return check_asm_output(instruction);
    case OP_SIMD:
    case OP_SIMD_EFFECT:
        return NULL; // verify_module knows their types
    case OP_LOAD:
        return REQUIRE(first == IR_PTR && type != IR_VOID, "a load takes a ptr and gives a value");
    case OP_STORE:
        return REQUIRE(first == IR_PTR && type == IR_VOID, "a store takes a ptr first and gives nothing");
    case OP_COPY:
    case OP_CLEAR:
    case OP_VA_START:
        return REQUIRE(operands_have_type(instruction, IR_PTR) && type == IR_VOID &&
                           (instruction->opcode != OP_VA_START || signature->is_variadic),
                       "this takes pointers and gives nothing; va_start needs a variadic function");
    case OP_ALLOCATE:
        return REQUIRE(first == IR_U64 && type == IR_PTR, "this takes a u64 and gives a ptr");
    case OP_CHECKED:
        return REQUIRE(is_uniform && type >= IR_I32 && type <= IR_U64 && instruction->operation >= OP_ADD &&
                           instruction->operation <= OP_MULTIPLY,
                       "this adds, subtracts or multiplies integers of 32 or 64 bits");
    case OP_OVERFLOWED:
        return REQUIRE(type == IR_BOOL && instruction->operands[0]->opcode == OP_CHECKED,
                       "this takes a checked operation and gives a bool");
    case OP_STACK_SAVE:
        return REQUIRE(type == IR_PTR, "this gives a ptr");
    case OP_STACK_RESTORE:
        return REQUIRE(first == IR_PTR && type == IR_VOID, "this takes a ptr and gives nothing");
    case OP_CALL:
        return check_call(instruction);
    case OP_ASM:
        return REQUIRE(instruction->operand_count <= 1 && type == first,
                       "asm gives back its one operand, if it has one");
    default:
        break;
    }
    if (type != IR_VOID)
        return "this gives no value";
    if (instruction->opcode == OP_MARK)
        return check_mark(instruction->mark);
    if (instruction->opcode == OP_RETURN)
        return REQUIRE(instruction->operand_count <= 1 && first == signature->result.type,
                       "the operand differs from the function's result type");
    if (instruction->opcode == OP_BRANCH)
        return REQUIRE(first == IR_BOOL, "the condition must be a bool");
    return instruction->opcode == OP_SWITCH ? check_switch(instruction) : NULL;
}

static const char *check_instruction(const Instruction *instruction, const Block *block) {
    const OpcodeInfo *info = &OPCODES[instruction->opcode];
    const Function *function = block->function;
    if (instruction->block != block || (info->flags & OPCODE_FLOATS))
        return "it does not belong in this block";
    if ((instruction == block->last) != !!(info->flags & OPCODE_ENDS))
        return "a block must end, and only end, with a jump, branch, switch, return or unreachable";
    if (info->operand_count >= 0 && instruction->operand_count != (uint32_t)info->operand_count)
        return "the number of operands is wrong";
    if ((instruction->opcode == OP_PARAMETER || instruction->opcode == OP_SLOT) && block->id != 0)
        return "parameters and slots belong in the entry block";
    if (instruction->opcode == OP_PHI &&
        (!block->id || (instruction->previous && instruction->previous->opcode != OP_PHI)))
        return "phis come first in a block, and never in the entry";
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const Instruction *operand = instruction->operands[i];
        if (!operand)
            return "the phi has no value for one of the block's predecessors";
        if (operand->type == IR_VOID)
            return "an operand has no value";
        if (!(OPCODES[operand->opcode].flags & OPCODE_FLOATS) &&
            (!operand->block || operand->block->function != function || operand->block->id >= function->blocks.count))
            return "an operand has been removed, or cannot be reached";
    }
    for (uint32_t i = 0; (info->flags & OPCODE_ENDS) && i < instruction->exit.edge_count; i++) {
        Edge edge = instruction->exit.edges[i];
        if (!edge.target->id)
            return "nothing may jump to the entry block";
        if (!(edge.probability >= 0 && edge.probability <= 1.001))
            return "a probability must lie between 0 and 1";
    }
    if (instruction->opcode == OP_BRANCH &&
        fabs(instruction->exit.edges[0].probability + instruction->exit.edges[1].probability - 1) > 0.01)
        return "the probabilities of a branch must add up to 1";
    return check_types(instruction);
}

void ir_describe_fault(const Instruction *instruction, const Block *block, const char *complaint, Text *problem) {
    text_format(problem, "in '%s', block b%u, at '", block->function->symbol->name, block->id);
    ir_print_instruction(instruction, problem);
    text_format(problem, "': %s", complaint);
}

bool ir_verify_function(const Function *function, Text *problem) {
    const char *complaint = check_signature(&function->signature);
    if (complaint) {
        text_format(problem, "in '%s': %s", function->symbol->name, complaint);
        return false;
    }
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (!(complaint = check_instruction(instruction, block)))
                continue;
            ir_describe_fault(instruction, block, complaint, problem);
            return false;
        }
    }
    return true;
}
