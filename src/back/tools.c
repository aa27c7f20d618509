// The system's assembler and link driver.
#include "back/back.h"

#include <string.h>
#include <unistd.h>

// A map or a list of dependencies names the output by its whole path. A file of options may ask for one.
static bool records_output_path(const Strings *arguments) {
    for (size_t i = 0; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        bool asks = strstr(word, "-M") || strstr(word, "-print-map") || strstr(word, "-dependency-file");
        if (*word == '-' && (asks || strstr(word, ",@") || strstr(word, "=@")))
            return true;
    }
    return false;
}

// Both tools print their own messages, which are about the user's symbols and assembly.
static void run_tool(const char *tool, const Strings *arguments, const char *input_path, const char *output_path,
                     const char *doing) {
    Arena arena = {0};
    // Either tool removes its output when it fails, but only a temporary also keeps the old one.
    const char *temporary = records_output_path(arguments) ? output_path : named_output_begin(output_path);
    Process process = {.input_path = input_path};
    PUSH(&arena, process.arguments, tool);
    for (size_t i = 0; i < arguments->count; i++)
        PUSH(&arena, process.arguments, arguments->items[i]);
    PUSH(&arena, process.arguments, "-o");
    PUSH(&arena, process.arguments, temporary);
    if (process_run(&process) != 0)
        fail("%s '%s' failed", doing, output_path);
    named_output_finish(temporary, output_path);
    arena_free(&arena);
}

void back_assemble(const Text *assembly, const Strings *flags, const char *object_path) {
    Arena arena = {0};
    // Through standard input, so that no temporary name reaches the object.
    const char *path = temporary_path(&arena, ".s");
    file_write(path, assembly->data, assembly->length);
    run_tool("as", flags, path, object_path, "assembling");
    unlink(path);
    arena_free(&arena);
}

void back_link(const Strings *arguments, const char *output_path) {
    run_tool(BACK_LINK_DRIVER, arguments, NULL, output_path, "linking");
}
