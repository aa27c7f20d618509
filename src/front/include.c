// Finds and opens source files and headers.
#include "preprocessor.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct Identity {
    dev_t device;
    ino_t inode;
} Identity;

static bool identify(const char *path, bool wants_directory, Identity *identity) {
    struct stat status;
    if (stat(path, &status) != 0 || wants_directory != S_ISDIR(status.st_mode))
        return false;
    *identity = (Identity){status.st_dev, status.st_ino};
    return true;
}

// Keeps the directories that exist and have not been seen.
static Strings fresh_directories(Arena *arena, Map *seen, const Strings *paths) {
    Strings kept = {0};
    for (size_t i = 0; i < paths->count; i++) {
        Identity identity;
        void **place =
            identify(paths->items[i], true, &identity) ? map_place(arena, seen, &identity, sizeof identity) : NULL;
        if (place && !*place) {
            *place = seen;
            PUSH(arena, kept, paths->items[i]);
        }
    }
    return kept;
}

static void append_strings(Arena *arena, Strings *to, Strings from) {
    for (size_t i = 0; i < from.count; i++)
        PUSH(arena, *to, from.items[i]);
}

static Strings listed_in_environment(Arena *arena, const char *variable) {
    return split_string(arena, getenv(variable) ? getenv(variable) : "", ":");
}

void set_up_directories(Preprocessor *preprocessor) {
    Arena *arena = &preprocessor->front->arena;
    const FrontOptions *options = preprocessor->front->options;
    Strings system = {0}, user = {0};
    append_strings(arena, &system, options->system_directories);
    append_strings(arena, &system, listed_in_environment(arena, "C_INCLUDE_PATH"));
    if (!options->no_standard_includes) {
        PUSH(arena, system, resource_path(arena, "include/target"));
        append_strings(arena, &system,
                       split_string(arena, "/usr/local/include:/usr/include/x86_64-linux-gnu:/usr/include", ":"));
    }
    append_strings(arena, &system, options->late_directories);
    append_strings(arena, &user, options->include_directories);
    append_strings(arena, &user, listed_in_environment(arena, "CPATH"));
    // As in GCC, a system directory keeps its place even if -I names it too.
    Map seen = {0};
    system = fresh_directories(arena, &seen, &system);
    const Strings groups[] = {options->quote_directories, fresh_directories(arena, &seen, &user), system};
    for (size_t group = 0; group < COUNT_OF(groups); group++)
        for (size_t i = 0; i < groups[group].count; i++)
            PUSH(arena, preprocessor->directories, ((Dependency){groups[group].items[i], group == 2}));
    preprocessor->first_angle_directory = options->quote_directories.count;
}

static void enter(Preprocessor *preprocessor, File *file, Source source, size_t next_directory) {
    Front *front = preprocessor->front;
    Lexer lexer = start_lexer(front, file->text, arena_copy(&front->arena, &source, sizeof source));
    PUSH(&front->arena, preprocessor->inclusions,
         ((Inclusion){lexer, file, source.name, next_directory, .outer_conditions = preprocessor->conditions.count}));
}

void enter_text(Preprocessor *preprocessor, const char *name, const char *bytes, size_t length) {
    File *file = NEW(&preprocessor->front->arena, File);
    file->text = prepare_text(preprocessor->front, bytes, length);
    enter(preprocessor, file, (Source){.name = name}, 0);
}

static const SourceText *read_source(Front *front, Position position, Dependency file) {
    size_t length;
    bool is_input = !strcmp(file.path, "-");
    const char *bytes = file_try_read(&front->arena, is_input ? "/dev/stdin" : file.path, &length);
    if (!bytes)
        fatal_at(front, position, "cannot read '%s': %s", file.path, strerror(errno));
    if (starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF"))
        fatal_at(front, (Position){&(Source){.name = file.path}, .line = 1}, "this file is UTF-16; save it as UTF-8");
    if (!is_input) {
        file.path = arena_format(front->job->arena, "%s", file.path);
        PUSH(front->job->arena, front->job->dependencies, file);
    }
    return prepare_text(front, bytes, length);
}

// One file may be reached by several paths, and `#pragma once` must know it by all of them.
static File *open_file(Preprocessor *preprocessor, Position position, Dependency wanted) {
    Front *front = preprocessor->front;
    File *file = map_get(&preprocessor->files_by_path, wanted.path);
    Identity identity;
    if (file || !identify(wanted.path, false, &identity))
        return file;
    void **place = map_place(&front->arena, &preprocessor->files_by_identity, &identity, sizeof identity);
    if (!(file = *place)) {
        file = *place = NEW(&front->arena, File);
        file->text = read_source(front, position, wanted);
    }
    map_put(&front->arena, &preprocessor->files_by_path, wanted.path, file);
    return file;
}

void enter_main_file(Preprocessor *preprocessor) {
    Front *front = preprocessor->front;
    const FrontJob *job = front->job;
    const char *name = strcmp(job->path, "-") ? job->path : "<stdin>";
    if (job->contents) {
        enter_text(preprocessor, name, job->contents, job->length);
        return;
    }
    File *file = NEW(&front->arena, File);
    file->text = read_source(front, (Position){0}, (Dependency){job->path, false});
    enter(preprocessor, file, (Source){.name = name}, 0);
}

static char *spell_operand(Front *front, Tokens operand) {
    Text text = {0};
    if (operand.count && operand.items[0].kind == TOKEN_STRING)
        operand.count = 1;
    spell_tokens(&operand, &text);
    char *spelling = arena_string(&front->arena, text.data, text.length);
    text_free(&text);
    return spelling;
}

bool include_file(Preprocessor *preprocessor, Position position, Tokens operand, bool is_next, bool only_looks) {
    Front *front = preprocessor->front;
    const Inclusion *includer = &LAST(preprocessor->inclusions);
    char *name = spell_operand(front, operand);
    bool is_quoted = *name == '"';
    if (strlen(name) < 3 || (!is_quoted && (*name != '<' || !ends_with(name, ">")))) {
        error_at(front, position, "expected \"FILE\" or <FILE>");
        return false;
    }
    name[strlen(name) - 1] = '\0';
    name++;

    size_t next = is_next ? includer->next_directory : is_quoted ? 0 : preprocessor->first_angle_directory;
    Dependency found = {name, includer->lexer.source->is_system};
    Identity identity;
    if (*name != '/')
        found.path = arena_format(&front->arena, "%.*s%s", (int)(path_base_name(includer->path) - includer->path),
                                  includer->path, name);
    bool exists = (*name == '/' || (is_quoted && !is_next)) && identify(found.path, false, &identity);
    while (!exists && *name != '/' && next < preprocessor->directories.count) {
        Dependency directory = preprocessor->directories.items[next++];
        found.path =
            arena_format(&front->arena, ends_with(directory.path, "/") ? "%s%s" : "%s/%s", directory.path, name);
        found.is_system = directory.is_system;
        exists = map_get(&preprocessor->files_by_path, found.path) || identify(found.path, false, &identity);
    }
    if (only_looks)
        return exists;
    File *file = exists ? open_file(preprocessor, position, found) : NULL;
    if (!file)
        fatal_at(front, position,
                 ends_with(name, "intrin.h") || !strcmp(name, "stdatomic.h") ? "<%s> is not supported"
                                                                             : "cannot find the header '%s'",
                 name);
    if (file->is_once || (file->guard && file->guard->macro))
        return true;
    if (preprocessor->inclusions.count > DEEPEST_INCLUDE)
        fatal_at(front, position, "#include is nested more than %d deep", DEEPEST_INCLUDE);
    if (++preprocessor->include_count > MOST_INCLUDES)
        fatal_at(front, position, "more than %d files are included", MOST_INCLUDES);
    enter(preprocessor, file, (Source){found.path, position, found.is_system}, next);
    return true;
}
