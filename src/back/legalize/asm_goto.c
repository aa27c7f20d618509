// libgccjit allows an `asm goto` no outputs. So its labels become local ones, which set one more output to their
// number.
#include "legalize.h"

#include <ctype.h>
#include <stdlib.h>

static const char *with_local_labels(Arena *arena, const Instruction *instruction, uint32_t output_count) {
    const ExtendedAsm *assembly = instruction->assembly;
    unsigned long first_label = instruction->operand_count;
    for (uint32_t i = 0; i < instruction->operand_count; i++)
        first_label += *assembly->operands[i].constraint == '+';
    Text text = {0};
    for (const char *next = assembly->text; *next;) {
        int length = *next != '%' || !next[1] ? 1 : isdigit((unsigned char)next[1]) ? 1 : 2;
        bool is_reference =
            *next == '%' && isdigit((unsigned char)next[length]) && (length == 1 || isalpha((unsigned char)next[1]));
        char *end = (char *)next + length;
        unsigned long number = is_reference ? strtoul(end, &end, 10) : 0;
        if (!is_reference)
            text_append(&text, next, (size_t)length);
        else if (number >= first_label)
            text_format(&text, ".Lway%%=_%lu", number - first_label + 1);
        else
            text_format(&text, "%.*s%lu", length, next, number + (number >= output_count));
        next = end;
    }
    for (uint32_t way = 0; way <= assembly->label_count; way++)
        text_format(&text, "\n.Lway%%=_%u: mov{l $%u, %%%u| %%%u, %u}; jmp .Lways%%=", way, way, output_count,
                    output_count, way);
    const char *result = arena_format(arena, "%s\n.Lways%%=:", text.data);
    text_free(&text);
    return result;
}

static bool expand(Instruction *statement, const void *unused) {
    (void)unused;
    const ExtendedAsm *assembly = statement->opcode == OP_EXTENDED_ASM ? statement->assembly : NULL;
    uint32_t output_count = 0;
    for (uint32_t i = 0; assembly && i < statement->operand_count; i++)
        output_count += ir_is_asm_output(&assembly->operands[i]);
    if (!output_count || !assembly->label_count || statement->operand_count >= MOST_ASM_OPERANDS)
        return false;
    Builder builder = ir_builder_before(statement);
    AsmDraft draft = {.assembly = *assembly};
    draft.assembly.text = with_local_labels(&builder.function->module->arena, statement, output_count);
    draft.assembly.label_count = 0;
    for (uint32_t i = 0; i <= statement->operand_count; i++) {
        if (i == output_count)
            add_operand(&draft, (AsmOperand){.constraint = "=r"}, ir_undefined(builder.function, IR_I32));
        if (i < statement->operand_count)
            add_operand(&draft, assembly->operands[i], statement->operands[i]);
    }
    Instruction *plain = emit_draft(&builder, &draft);
    for (Instruction *output = statement->next; output; output = output->next)
        if (output->opcode == OP_ASM_OUTPUT && output->operands[0] == statement)
            output->operands[0] = plain;
    ir_replace(statement, ir_asm_output(&builder, plain, output_count));
    return true;
}

void expand_asm_gotos(Function *function, const BackOptions *options) {
    (void)options;
    rewrite_each(function, expand, NULL);
}
