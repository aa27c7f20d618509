// The IR as JSON, for programs in other languages. Details that few passes need stay in each instruction's text.
#include "spelling.h"

#include <cjson/cJSON.h>

static void add_text(Arena *scratch, cJSON *object, const char *name, const char *text) {
    cJSON_AddStringToObject(object, name, valid_utf8(scratch, text));
}

static cJSON *append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

static void describe_instruction(Arena *scratch, const Instruction *instruction, cJSON *object) {
    Text text = {0};
    ir_print_instruction(instruction, &text);
    cJSON_AddNumberToObject(object, "id", instruction->id);
    add_text(scratch, object, "opcode", OPCODES[instruction->opcode].name);
    add_text(scratch, object, "type", ir_type_name(instruction->type));
    add_text(scratch, object, "text", text.data);
    cJSON_AddNumberToObject(object, "line", instruction->location.line);
    cJSON *operands = cJSON_AddArrayToObject(object, "operands");
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        text.length = 0;
        ir_print_operand(instruction->operands[i], &text);
        cJSON_AddItemToArray(operands, cJSON_CreateString(text.data));
    }
    text_free(&text);
}

void ir_print_json(const Module *module, Text *output) {
    Arena scratch = {0};
    cJSON *root = cJSON_CreateObject();
    add_text(&scratch, root, "format", "hunch-ir");
    cJSON_AddNumberToObject(root, "version", IR_FORMAT_VERSION);
    cJSON *functions = cJSON_AddArrayToObject(root, "functions");
    FOR_EACH_FUNCTION (function, module) {
        cJSON *described = append_object(functions);
        add_text(&scratch, described, "name", function->symbol->name);
        cJSON *blocks = cJSON_AddArrayToObject(described, "blocks");
        FOR_EACH_BLOCK (block, function) {
            cJSON *object = append_object(blocks), *instructions = cJSON_AddArrayToObject(object, "instructions");
            cJSON *successors = cJSON_AddArrayToObject(object, "successors");
            FOR_EACH_INSTRUCTION (instruction, block)
                describe_instruction(&scratch, instruction, append_object(instructions));
            for (uint32_t i = 0; i < block->last->exit.edge_count; i++)
                cJSON_AddItemToArray(successors, cJSON_CreateNumber(block->last->exit.edges[i].target->id));
        }
    }
    char *json = cJSON_Print(root);
    text_format(output, "%s\n", json);
    cJSON_free(json);
    cJSON_Delete(root);
    arena_free(&scratch);
}
