// Options that GCC's driver turns into others: -march=native and -specs. The driver is asked what they stand for.
#include "pipeline/pipeline.h"

#include <string.h>

// The words that the driver would give its compiler.
static Strings compiler_words(Arena *arena, const Strings *flags) {
    Process process = {split_string(arena, BACK_LINK_DRIVER " -### -E -x c /dev/null", " "),
                       .error_path = temporary_path(arena, ".txt")};
    for (size_t i = 0; i < flags->count; i++)
        PUSH(arena, process.arguments, flags->items[i]);
    int status = process_run(&process);
    const char *log = file_read(arena, process.error_path, NULL), *command = strstr(log, "/cc1 "),
               *error = strstr(log, "error: ");
    if (status && error)
        fail_usage("%.*s", (int)strcspn(error + strlen("error: "), "\n"), error + strlen("error: "));
    if (status || !command)
        fail("'%s' cannot say what the options stand for", BACK_LINK_DRIVER);
    return split_words(arena, arena_string(arena, command, strcspn(command, "\n")));
}

void add_native_flags(Arena *arena, const char *flag, Strings *flags) {
    Strings expanded = compiler_words(arena, &(Strings){&flag, 1, 1});
    for (size_t i = 1; i < expanded.count; i++) {
        const char *word = expanded.items[i];
        if (!strcmp(expanded.items[i - 1], "--param"))
            PUSH(arena, *flags, arena_format(arena, "--param=%s", word));
        else if (starts_with(word, "-m") && (starts_with(flag, "-march") || starts_with(word, "-mtune")))
            PUSH(arena, *flags, word);
    }
}

Strings flags_from_specs(Arena *arena, const Strings *specs, const Strings *words) {
    Strings asked = {0}, added = {0};
    for (size_t i = 0; i < words->count; i++) // those that spec files test for
        if (is_among(words->items[i],
                     "-fpi* -fPI* -fno-pi* -fno-PI* -pie -no-pie -shared -static -static-pie -r -nostdinc -nostdlib "
                     "-ffreestanding -fstack-protector* -fno-stack-protector -O -O0 -O1 -O2 -O3 -Os"))
            PUSH(arena, asked, words->items[i]);
    Strings without = compiler_words(arena, &asked);
    for (size_t i = 0; i < specs->count; i++)
        PUSH(arena, asked, specs->items[i]);
    Strings with = compiler_words(arena, &asked);
    for (size_t i = 0; i < with.count; i++) {
        size_t same = 0;
        while (same < without.count && strcmp(without.items[same], with.items[i]) != 0)
            same++;
        if (same == without.count)
            PUSH(arena, added, with.items[i]);
    }
    return added;
}
