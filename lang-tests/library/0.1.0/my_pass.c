#include <hunch/library.h>
#include <stdio.h>
#include <string.h>

static void add_instead(hunch_value *old) {
    int64_t factor;
    if (strcmp(hunch_opcode(old), "multiply") || !hunch_is_integer(hunch_operand(old, 1), &factor) || factor != 2)
        return;
    hunch_value *x = hunch_operand(old, 0);
    hunch_replace(old, hunch_insert_before(old, "add", hunch_type(old), x, x));
}

int main(void) {
    char *input = NULL;
    size_t room = 0;
    hunch_context *context = hunch_new_context(NULL);
    hunch_module *module;
    hunch_bytes output;
    if (!context || getdelim(&input, &room, '\0', stdin) < 0)
        return 1;
    if (hunch_read_module(context, "standard input", input, &module))
        return fputs(hunch_messages(context), stderr), 1;
    for (hunch_function *function = hunch_first_function(module); function; function = hunch_next_function(function))
        for (hunch_block *block = hunch_first_block(function); block; block = hunch_next_block(block))
            for (hunch_value *value = hunch_first_instruction(block), *next; value; value = next) {
                next = hunch_next_instruction(value);
                add_instead(value);
            }
    if (hunch_write_json(context, module, &output))
        return fputs(hunch_messages(context), stderr), 1;
    fputs(output.data, stdout);
}
