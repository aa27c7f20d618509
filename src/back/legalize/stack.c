// libgccjit has no way to give back what alloca took, so an asm moves the stack pointer. GCC sees that register among
// the operands, and so keeps its own adjustments on the right side.
#include "legalize.h"

static const AsmOperand STACK_POINTER = {"r", .register_name = "rsp"};

static Instruction *read_stack_pointer(Builder *builder) {
    AsmDraft read = {.assembly = {"mov %1, %0", .is_volatile = true}};
    add_operand(&read, (AsmOperand){.constraint = "=r"}, ir_undefined(builder->function, IR_PTR));
    add_operand(&read, STACK_POINTER, ir_undefined(builder->function, IR_PTR));
    PUSH(&builder->function->module->arena, read.assembly.clobbers, "memory");
    return ir_asm_output(builder, emit_draft(builder, &read), 0);
}

static void write_stack_pointer(Builder *builder, Instruction *value) {
    AsmDraft write = {.assembly = {"mov %1, %0", .is_volatile = true}};
    add_operand(&write, (AsmOperand){"+r", .register_name = STACK_POINTER.register_name},
                ir_undefined(builder->function, IR_PTR));
    add_operand(&write, (AsmOperand){.constraint = "r"}, value);
    PUSH(&builder->function->module->arena, write.assembly.clobbers, "memory");
    emit_draft(builder, &write);
}

static bool expand(Instruction *instruction, const void *options) {
    if (instruction->opcode != OP_STACK_SAVE && instruction->opcode != OP_STACK_RESTORE)
        return false;
    Builder builder = ir_builder_before(instruction);
    if (instruction->opcode == OP_STACK_SAVE) {
        ir_replace(instruction, read_stack_pointer(&builder));
        return true;
    }
    if (checks_addresses(options, builder.function)) // the guards around the arrays go with them
        call_named(&builder, "__asan_allocas_unpoison", IR_VOID,
                   (Instruction *[]){read_stack_pointer(&builder), instruction->operands[0]}, 2);
    write_stack_pointer(&builder, instruction->operands[0]);
    ir_remove(instruction);
    return true;
}

void expand_stack_operations(Function *function, const BackOptions *options) {
    rewrite_each(function, expand, options);
}
