// Numbers a function's branches, switches and calls. The numbers outlive inlining, and name them in profiles.
#include "opt/opt.h"

void number_sites(Function *function) {
    uint32_t last = 0;
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            last = MAXIMUM(last, instruction->site);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            Opcode opcode = instruction->opcode;
            if (!instruction->site && (opcode == OP_BRANCH || opcode == OP_SWITCH || opcode == OP_CALL))
                instruction->site = ++last;
        }
    }
}
