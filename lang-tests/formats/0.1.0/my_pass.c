#include <hunch/ir.h>

int main(void) {
    Module *module = ir_new_module("input");
    ir_parse_json(module, "standard input", file_read(&module->arena, "/dev/stdin", NULL));
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (old, block) {
                if (old->opcode != OP_MULTIPLY || old->operands[1]->opcode != OP_CONSTANT ||
                    old->operands[1]->number.integer != 2)
                    continue;
                Builder builder = ir_builder_before(old);
                ir_replace(old, ir_emit(&builder, OP_ADD, old->type, old->operands[0], old->operands[0]));
            }
        }
        ir_tidy(function);
    }
    Text output = {0};
    ir_print_json(module, &output);
    file_write("-", output.data, output.length);
}
