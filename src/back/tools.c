// The system's assembler and link driver.
#include "back/back.h"

#include <string.h>
#include <unistd.h>

enum { LONGEST_COMMAND = 64 << 10 };

// A map or a list of dependencies names the output by its whole path. A file of options may ask for one.
static bool records_output_path(Arena *arena, const Strings *arguments) {
    for (size_t i = 0; i < arguments->count; i++) {
        const char *word = arguments->items[i];
        word += starts_with(word, "--for-linker=") ? strlen("--for-linker=") : 0;
        Strings given = split_string(arena, word, starts_with(word, "-Wl,") ? "," : "");
        if (*last_among(&given,
                        "-M -Map* --Map* -print-map --print-map -dependency-file* --dependency-file* -MD --MD* @*"))
            return true;
    }
    return false;
}

// Both tools read arguments from a file, and a command line holds only so much.
static void move_to_response_file(Arena *arena, Strings *words) {
    size_t length = 0;
    for (size_t i = 0; i < words->count; i++)
        length += strlen(words->items[i]) + 1;
    if (length <= LONGEST_COMMAND)
        return;
    Text lines = {0};
    for (size_t i = 1; i < words->count; i++) {
        text_add(&lines, "'");
        for (const char *next = words->items[i]; *next; next++) {
            text_append(&lines, "\\", *next == '\'' || *next == '\\');
            text_append(&lines, next, 1);
        }
        text_add(&lines, "'\n");
    }
    const char *path = temporary_path(arena, ".rsp");
    file_write(path, lines.data, lines.length);
    words->items[1] = arena_format(arena, "@%s", path);
    words->count = 2;
    text_free(&lines);
}

// Both tools print their own messages, which are about the user's symbols and assembly.
static void run_tool(const char *tool, const Strings *arguments, const char *input_path, const char *output_path,
                     const char *doing) {
    Arena arena = {0};
    // Either tool removes its output when it fails. One that must write in place finds the old one put aside.
    const char *temporary = named_output_begin(output_path);
    bool writes_in_place = temporary != output_path && records_output_path(&arena, arguments);
    bool keeps_old = writes_in_place && !link(output_path, temporary) && !unlink(output_path);
    Process process = {.input_path = input_path};
    PUSH(&arena, process.arguments, tool);
    for (size_t i = 0; i < arguments->count; i++)
        PUSH(&arena, process.arguments, arguments->items[i]);
    move_to_response_file(&arena, &process.arguments);
    PUSH(&arena, process.arguments, "-o");
    PUSH(&arena, process.arguments, writes_in_place ? output_path : temporary);
    if (process_run(&process) != 0) {
        if (keeps_old)
            output_finish(temporary, output_path);
        fail("%s '%s' failed", doing, output_path);
    }
    if (keeps_old && file_exists(output_path))
        unlink(temporary);
    named_output_finish(temporary, output_path);
    arena_free(&arena);
}

// The value of -B is a directory, or the start of a name.
static const char *assembler_under(Arena *arena, const char *prefix) {
    bool is_directory = file_exists(arena_format(arena, "%s/.", prefix));
    const char *path = arena_format(arena, "%s%s%sas", *prefix == '/' ? "" : "./", prefix, is_directory ? "/" : "");
    return access(path, X_OK) ? NULL : path;
}

void back_assemble(const Text *assembly, const Strings *flags, const char *object_path) {
    Arena arena = {0};
    // Through standard input, so that no temporary name reaches the object.
    const char *path = temporary_path(&arena, ".s");
    file_write(path, assembly->data, assembly->length);
    const char *assembler = NULL;
    Strings others = {0};
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        if (!starts_with(flag, "-B"))
            PUSH(&arena, others, flag);
        else if (!assembler)
            assembler = assembler_under(&arena, flag + strlen("-B"));
    }
    run_tool(assembler ? assembler : "as", &others, path, object_path, "assembling");
    unlink(path);
    arena_free(&arena);
}

void back_link(const Strings *arguments, const char *output_path) {
    run_tool(BACK_LINK_DRIVER, arguments, NULL, output_path, "linking");
}
