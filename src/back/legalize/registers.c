// Under -mno-sse and its kin, refuses at its line the code that needs the missing registers.
#include "legalize.h"
#include "target/target.h"

static bool passes_in_vector_register(const Passing *passing) {
    for (size_t i = 0; passing->size && i < COUNT_OF(passing->classes); i++)
        if (passing->classes[i] == CLASS_SSE || passing->classes[i] == CLASS_VECTOR)
            return true;
    return false;
}

static bool uses_vector_registers(const Signature *signature) {
    bool uses = passes_in_vector_register(&signature->result);
    for (uint32_t i = 0; i < signature->count; i++)
        uses |= passes_in_vector_register(&signature->parameters[i]);
    return uses;
}

void check_registers(Function *function, const BackOptions *options) {
    bool has_sse = isa_of_command_line(&options->flags, function->symbol) & ISA(SSE2);
    bool has_x87 = is_flag_on(
        options, function->symbol,
        FEATURE("-m80387 -mhard-float", "-mno-80387 -msoft-float -mno-fp-ret-in-387 -mgeneral-regs-only"), true);
    if (has_sse && has_x87)
        return;
    static const char NO_SSE[] = "this needs the SSE2 registers, which the options forbid";
    if (!has_sse && uses_vector_registers(&function->signature))
        fail_at(function->symbol->location, NO_SSE);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            Location place = instruction->location.line ? instruction->location : function->symbol->location;
            if (!has_sse && instruction->opcode == OP_CALL && uses_vector_registers(instruction->signature))
                fail_at(place, NO_SSE);
            for (uint32_t i = 0; i <= instruction->operand_count; i++) {
                IrType type = i ? instruction->operands[i - 1]->type : instruction->type;
                if (type == IR_F80 && !has_x87)
                    fail_at(place, "this needs the x87 registers, which the options forbid");
                if (type != IR_F80 && !has_sse && (ir_is_float(type) || ir_is_vector(type)))
                    fail_at(place, NO_SSE);
            }
        }
    }
}
