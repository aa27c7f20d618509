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

// A leading "=" stands for the system root.
static void add_directories(Front *front, Strings *to, Strings from) {
    const char *root = front->options->system_root ? front->options->system_root : "";
    int length = (int)strlen(root) - ends_with(root, "/");
    for (size_t i = 0; i < from.count; i++) {
        const char *path = from.items[i];
        PUSH(&front->arena, *to, *path == '=' ? arena_format(&front->arena, "%.*s%s", length, root, path + 1) : path);
    }
}

// Build systems read this list, in GCC's words.
static void list_directories(const Preprocessor *preprocessor) {
    fputs("#include \"...\" search starts here:\n", stderr);
    for (size_t i = 0; i <= preprocessor->directories.count; i++) {
        if (i == preprocessor->first_angle_directory)
            fputs("#include <...> search starts here:\n", stderr);
        if (i < preprocessor->directories.count)
            fprintf(stderr, " %s\n", preprocessor->directories.items[i].path);
    }
    fputs("End of search list.\n", stderr);
}

static Strings listed_in_environment(Arena *arena, const char *variable) {
    return split_string(arena, getenv(variable) ? getenv(variable) : "", ":");
}

void set_up_directories(Preprocessor *preprocessor) {
    Arena *arena = &preprocessor->front->arena;
    const FrontOptions *options = preprocessor->front->options;
    Strings system = {0}, user = {0}, quoted = {0};
    add_directories(preprocessor->front, &quoted, options->quote_directories);
    add_directories(preprocessor->front, &system, options->system_directories);
    add_directories(preprocessor->front, &system, listed_in_environment(arena, "C_INCLUDE_PATH"));
    if (!options->no_standard_includes) {
        PUSH(arena, system, resource_path(arena, "include/target"));
        PUSH(arena, system, HUNCH_GCC_INCLUDE); // the intrinsics, <cpuid.h>, <stdatomic.h> and <unwind.h>
        add_directories(preprocessor->front, &system,
                        split_string(arena, "=/usr/local/include:=/usr/include/x86_64-linux-gnu:=/usr/include", ":"));
    }
    add_directories(preprocessor->front, &system, options->late_directories);
    add_directories(preprocessor->front, &user, options->include_directories);
    add_directories(preprocessor->front, &user, listed_in_environment(arena, "CPATH"));
    // As in GCC, a system directory keeps its place even if -I names it too.
    Map seen = {0};
    system = fresh_directories(arena, &seen, &system);
    const Strings groups[] = {quoted, fresh_directories(arena, &seen, &user), system};
    for (size_t group = 0; group < COUNT_OF(groups); group++)
        for (size_t i = 0; i < groups[group].count; i++)
            PUSH(arena, preprocessor->directories, ((Dependency){groups[group].items[i], group == 2}));
    preprocessor->first_angle_directory = options->quote_directories.count;
    if (options->lists_directories)
        list_directories(preprocessor);
}

static void enter(Preprocessor *preprocessor, File *file, Source source, size_t next_directory) {
    Front *front = preprocessor->front;
    Lexer lexer = start_lexer(front, file->text, arena_copy(&front->arena, &source, sizeof source));
    const Lexer *outer = preprocessor->inclusions.count ? &LAST(preprocessor->inclusions).lexer : NULL;
    describe_inclusion(front, &source, outer ? (Position){outer->source, .line = outer->line} : (Position){0});
    PUSH(&front->arena, preprocessor->inclusions,
         ((Inclusion){lexer, file, source.name, next_directory, .outer_conditions = preprocessor->conditions.count}));
}

void enter_text(Preprocessor *preprocessor, Source source, const char *bytes, size_t length) {
    File *file = NEW(&preprocessor->front->arena, File);
    file->text = prepare_text(preprocessor->front, bytes, length);
    enter(preprocessor, file, source, 0);
}

static const SourceText *read_source(Front *front, Position position, Dependency file) {
    size_t length;
    bool is_input = !strcmp(file.path, "-");
    const char *bytes = file_try_read(&front->arena, is_input ? "/dev/stdin" : file.path, &length);
    if (!bytes)
        fatal_at(front, position, "cannot read '%s': %s", file.path, strerror(errno));
    if (front->options->input_charset)
        bytes = decode_source(front, file.path, bytes, &length);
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
        enter_text(preprocessor, (Source){.name = name}, job->contents, job->length);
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
    if (!file && front->options->assumes_generated_headers) {
        PUSH(front->job->arena, front->job->dependencies,
             ((Dependency){arena_format(front->job->arena, "%s", name), false}));
        return false;
    }
    if (!file)
        fatal_at(front, position,
                 ends_with(name, "intrin.h") || !strcmp(name, "stdatomic.h") ? "<%s> is not supported"
                                                                             : "cannot find the header '%s'",
                 name);
    if (file->is_once || (file->guard && file->guard->macro))
        return true;
    uint32_t deepest = front->options->deepest_include ? front->options->deepest_include : DEEPEST_INCLUDE;
    if (preprocessor->inclusions.count > deepest)
        fatal_at(front, position, "#include is nested more than %u deep", deepest);
    if (++preprocessor->include_count > MOST_INCLUDES)
        fatal_at(front, position, "more than %d files are included", MOST_INCLUDES);
    if (front->options->lists_headers) {
        for (const Source *source = position.source; source; source = source->included_at.source)
            fputc('.', stderr);
        fprintf(stderr, " %s\n", found.path);
    }
    enter(preprocessor, file, (Source){found.path, position, found.is_system, includer->lexer.source->is_muted}, next);
    return true;
}
