// A build system may drop or override the flags that it is given, and a benchmark would then time something other than
// it names. So CC is a script that notes what the compiler really gets.
#include "measure/measure.h"

#include <string.h>
#include <sys/stat.h>

#define WORD_END "\037"
#define COMMAND_END "\036"

static const char *quoted(Arena *arena, const char *text) {
    return arena_format(arena, "'%s'", replace_all(arena, text, "'", "'\\''"));
}

static const char *notes_path(Arena *arena, const char *witness) { return arena_format(arena, "%s.notes", witness); }

// It has the compiler's name, by which some build systems choose their flags.
const char *witness_create(Arena *arena, const char *directory, const char *compiler) {
    directory_create(directory);
    const char *path = arena_format(arena, "%s/%s", directory, path_base_name(compiler));
    const char *script =
        arena_format(arena, "#!/bin/sh\nIFS='" WORD_END "'\nprintf '%%s" COMMAND_END "' \"$*\" >>%s\nexec %s \"$@\"\n",
                     quoted(arena, notes_path(arena, path)), quoted(arena, compiler));
    file_write(path, script, strlen(script));
    if (chmod(path, 0755) != 0)
        fail("cannot make '%s' executable", path);
    return path;
}

// NULL for a link, and for a build system's trial of the compiler.
static const char *compiled_file(const Strings *words) {
    for (size_t i = 0; i < words->count && !*last_among(words, "-E -M -MM"); i++) {
        const char *word = words->items[i];
        if (ends_with(word, ".c") && !strstr(word, "/CMakeFiles/") && !strstr(word, "meson-private/") &&
            !is_among(path_base_name(word), "conftest* CMakeC* testCCompiler.c sanitycheck*"))
            return word;
    }
    return NULL;
}

static const char *departure(Arena *arena, const Strings *words, Strings compiler) {
    const char *level = last_among(words, "-O*"), *wanted = last_among(&compiler, "-O*");
    if (*level && strcmp(level, wanted) != 0)
        return arena_format(arena, "with %s", level);
    for (size_t flag = 1; flag < compiler.count; flag++) {
        size_t i = 0;
        while (i < words->count && strcmp(words->items[i], compiler.items[flag]) != 0)
            i++;
        // The build's own shell takes quotes apart, and a response file may hold any flag.
        if (i == words->count && !strpbrk(compiler.items[flag], " \"'\\") && !*last_among(words, "@*"))
            return arena_format(arena, "without %s", compiler.items[flag]);
    }
    return NULL;
}

const char *witness_complaint(Arena *arena, const char *witness, Strings compiler) {
    const char *notes = file_try_read(arena, notes_path(arena, witness), NULL), *first = NULL;
    if (!notes)
        return "the build never ran CC; pass CC={CC} and CFLAGS={CFLAGS} to it in --build";
    Strings commands = split_string(arena, notes, COMMAND_END);
    size_t total = 0, departures = 0;
    for (size_t i = 0; i < commands.count; i++) {
        Strings words = split_string(arena, commands.items[i], WORD_END);
        const char *file = compiled_file(&words), *how = file ? departure(arena, &words, compiler) : NULL;
        total += file != NULL;
        if (how && !departures++)
            first = arena_format(arena, "%s %s", path_base_name(file), how);
    }
    return first
               ? arena_format(arena,
                              "the build overrode CFLAGS in %zu of %zu compilations (%s), so this is not what its name "
                              "says; pass CFLAGS={CFLAGS} to it in --build",
                              departures, total, first)
               : NULL;
}
