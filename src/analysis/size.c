// The size of code, in instructions that will be machine code.
#include "analysis/analysis.h"

uint32_t instruction_size(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    return (OPCODES[opcode].bytes > 1 && opcode != OP_RETURN) +
           (opcode == OP_CALL ? instruction->signature->count : 0) +
           (opcode == OP_SWITCH ? instruction->exit.edge_count : 0);
}

uint32_t block_size(const Block *block) {
    uint32_t size = 0;
    FOR_EACH_INSTRUCTION (instruction, block)
        size += instruction_size(instruction);
    return size;
}

uint32_t function_size(const Function *function) {
    uint32_t size = 0;
    FOR_EACH_BLOCK (block, function)
        size += block_size(block);
    return size;
}

uint32_t *dominated_sizes(Arena *arena, const Function *function, const Dominators *dominators) {
    uint32_t *sizes = NEW_ARRAY(arena, uint32_t, function->blocks.count);
    for (size_t id = function->blocks.count; id-- > 0;) {
        sizes[id] += block_size(function->blocks.items[id]);
        if (id)
            sizes[dominators->parent[id]->id] += sizes[id];
    }
    return sizes;
}
