// The user's files around a measurement: inputs that must survive it, and that every run must be able to read.
#include "measure/measure.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 16 };

const char *path_resolved(Arena *arena, const char *path) {
    const char *resolved = path_absolute(arena, path), *parent = path_directory(arena, path);
    if (resolved != path || !strcmp(parent, path))
        return resolved;
    return arena_format(arena, "%s/%s", path_resolved(arena, parent), path_base_name(path));
}

const char *find_program(Arena *arena, const char *name) {
    const char *search = getenv("PATH");
    Strings directories = split_string(arena, search && !strchr(name, '/') ? search : "", ":");
    for (size_t i = 0; i < directories.count; i++) {
        const char *path = arena_format(arena, "%s/%s", directories.items[i], name);
        struct stat status;
        if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK))
            return path;
    }
    return name;
}

static bool names_file(Arena *arena, const char *directory, const char *word, const struct stat *file) {
    struct stat status;
    const char *path = directory && *word != '/' ? arena_format(arena, "%s/%s", directory, word) : word;
    return !stat(path, &status) && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

void refuse_to_overwrite(const char *output, const char *directory, Strings words) {
    struct stat file;
    if (!output || !strcmp(output, "-") || stat(output, &file) != 0 || !S_ISREG(file.st_mode))
        return;
    Arena arena = {0};
    bool is_input = false;
    for (size_t i = 0; i < words.count && !is_input; i++) {
        const char *word = words.items[i], *value = word ? strpbrk(word, "=@") : NULL;
        is_input = (word && names_file(&arena, directory, word, &file)) ||
                   (value && names_file(&arena, directory, value + 1, &file));
    }
    arena_free(&arena);
    if (is_input)
        fail_usage("the output '%s' is also an input", output);
    // Which headers and build files are read is not known here.
    if (ends_with(output, ".c") || ends_with(output, ".h") ||
        is_among(path_base_name(output), "Makefile CMakeLists.txt meson.build configure compile_commands.json"))
        fail_usage("the output '%s' would replace a source file", output);
}

void check_outputs(const char *const *paths, size_t count) {
    Arena arena = {0};
    Map seen = {0};
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (!paths[i] || !strcmp(paths[i], "-"))
            continue;
        bool exists = !stat(paths[i], &status);
        if (exists && S_ISDIR(status.st_mode))
            fail("cannot write '%s': it is a directory", paths[i]);
        if (exists && !S_ISREG(status.st_mode))
            continue;
        if (!file_exists(path_directory(&arena, paths[i])))
            fail("cannot write '%s': its directory does not exist", paths[i]);
        const char *key = path_resolved(&arena, paths[i]);
        if (map_get(&seen, key))
            fail_usage("two outputs are both '%s'", paths[i]);
        map_put(&arena, &seen, key, &seen);
    }
    arena_free(&arena);
}

const char *repeatable_input(Arena *arena, const char *path) {
    struct stat status;
    if (!path)
        return NULL;
    FILE *from = fopen(path, "rb");
    if (!from || fstat(fileno(from), &status) != 0 || S_ISDIR(status.st_mode))
        fail("cannot read '%s': %s", path, strerror(from ? EISDIR : errno));
    if (S_ISFIFO(status.st_mode) || isatty(fileno(from))) {
        const char *copy = temporary_path(arena, ".input");
        FILE *to = fopen(copy, "wb");
        char buffer[BUFFER_SIZE];
        bool is_copied = to != NULL;
        while (is_copied && !feof(from)) {
            size_t length = fread(buffer, 1, sizeof buffer, from);
            is_copied = !ferror(from) && fwrite(buffer, 1, length, to) == length;
        }
        if (!is_copied || fclose(to) != 0)
            fail("cannot keep a copy of '%s' in '%s': %s", path, copy, strerror(errno));
        path = copy;
    }
    fclose(from);
    return path;
}

uint64_t hash_file(const char *path) {
    FILE *stream = fopen(path, "rb");
    if (!stream)
        fail("cannot read '%s': %s", path, strerror(errno));
    char buffer[BUFFER_SIZE];
    uint64_t hashes[2] = {0};
    while (!feof(stream)) {
        hashes[1] = hash_bytes(buffer, fread(buffer, 1, sizeof buffer, stream));
        hashes[0] = hash_bytes(hashes, sizeof hashes);
        if (ferror(stream))
            fail("cannot read '%s': %s", path, strerror(errno));
    }
    fclose(stream);
    return hashes[0];
}
