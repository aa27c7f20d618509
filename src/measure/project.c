// Builds a user's project by its own commands, in a copy, so that the user's tree is never touched.
#include "measure/measure.h"

#include <fcntl.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHOWN_LINES = 20 };

static FTS *walk(const char *directory) {
    FTS *tree = fts_open((char *[]){(char *)directory, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        fail("cannot read the directory '%s'", directory);
    return tree;
}

static bool holds(Arena *arena, const char *directory, const char *name) {
    return file_exists(arena_format(arena, "%s/%s", directory, name));
}

// CMake's and Meson's files name the original tree, and would build there. Sources are made newer than any old object.
static void forget_earlier_builds(Arena *arena, const char *copy) {
    FTS *tree = walk(copy);
    Strings stale = {0};
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_F && ends_with(entry->fts_name, ".c"))
            utimensat(AT_FDCWD, entry->fts_path, NULL, 0);
        if (entry->fts_info != FTS_D ||
            !(holds(arena, entry->fts_path, "CMakeCache.txt") || holds(arena, entry->fts_path, "meson-private")))
            continue;
        bool has_sources = !entry->fts_level || holds(arena, entry->fts_path, "CMakeLists.txt");
        Strings names = split_string(arena, has_sources ? "CMakeCache.txt CMakeFiles Makefile build.ninja" : "/", " ");
        for (size_t i = 0; i < names.count; i++)
            PUSH(arena, stale, arena_format(arena, "%s/%s", entry->fts_path, names.items[i]));
    }
    fts_close(tree);
    for (size_t i = 0; i < stale.count; i++)
        path_remove(stale.items[i]);
}

static const char *join_flags(Arena *arena, const Strings *compiler) {
    const char *flags = "";
    for (size_t i = 1; i < compiler->count; i++)
        flags = arena_format(arena, "%s%s%s", flags, i > 1 ? " " : "", compiler->items[i]);
    return flags;
}

static Command step_command(Arena *arena, const BuildStep *step, const ProjectBuild *build) {
    const char *compiler = build->witness ? build->witness : build->compiler.items[0];
    const char *flags = join_flags(arena, &build->compiler);
    Command command = {.directory = step->directory ? step->directory : build->copy,
                       .output_path = build->log_path,
                       .error_path = build->log_path};
    PUSH(arena, command.environment, arena_format(arena, "CC=%s", compiler));
    PUSH(arena, command.environment, arena_format(arena, "CFLAGS=%s", flags));
    PUSH(arena, command.environment, "MAKEFLAGS="); // those of a make that started us could override both
    for (size_t i = 0; i < step->words.count; i++) {
        const char *word = replace_all(arena, step->words.items[i], "{CC}", compiler);
        bool is_flags = !strcmp(word, "{CFLAGS}");
        for (size_t flag = 1; is_flags && flag < build->compiler.count; flag++)
            PUSH(arena, command.arguments, build->compiler.items[flag]);
        if (!is_flags)
            PUSH(arena, command.arguments,
                 replace_all(arena, replace_all(arena, word, "{CFLAGS}", flags), "{DIR}", build->copy));
    }
    return command;
}

static const char *run_step(Arena *arena, const Command *command, ProjectBuild *build) {
    Run run = command_measure(command, false);
    const char *failure = run_failure(arena, command, &run);
    build->total.seconds += run.seconds;
    build->total.cpu_seconds += run.cpu_seconds;
    build->total.peak_bytes = MAXIMUM(build->total.peak_bytes, run.peak_bytes);
    return failure ? arena_format(arena, "'%s' %s", path_base_name(command->arguments.items[0]), failure) : NULL;
}

const char *project_build(Arena *arena, const Project *project, ProjectBuild *build) {
    const char *failure = NULL;
    path_remove(build->copy);
    if (project->directory) {
        if ((failure = copy_tree(arena, project->directory, build->copy, build->log_path)))
            return failure;
        forget_earlier_builds(arena, build->copy);
    } else {
        directory_create(build->copy);
    }
    build->total = (Run){0};
    for (size_t i = 0; i < project->steps.count && !failure; i++) {
        Command command = step_command(arena, &project->steps.items[i], build);
        failure = run_step(arena, &command, build);
    }
    return failure;
}

Command project_command(Arena *arena, const Project *project, const char *copy, Strings words) {
    Command command = {.directory = project->directory ? copy : NULL};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = replace_all(arena, words.items[i], "{DIR}", copy);
        PUSH(arena, command.arguments,
             !i && *word != '/' && strchr(word, '/') ? arena_format(arena, "%s/%s", copy, word) : word);
    }
    return command;
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static bool is_linked(const char *path) {
    Elf64_Ehdr header = {0};
    FILE *stream = fopen(path, "rb");
    bool is_read = stream && fread(&header, sizeof header, 1, stream);
    if (stream)
        fclose(stream);
    return is_read && !memcmp(header.e_ident, ELFMAG, SELFMAG) && (header.e_type == ET_EXEC || header.e_type == ET_DYN);
}

Strings project_binaries(Arena *arena, const char *copy, const char *program) {
    Strings found = {0};
    bool is_known = starts_with(program, copy) && is_linked(program);
    FTS *tree = walk(copy);
    for (FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D && is_among(entry->fts_name, "CMakeFiles meson-private .git"))
            fts_set(tree, entry, FTS_SKIP);
        if (entry->fts_info == FTS_F &&
            (strstr(entry->fts_name, ".so") || (!is_known && (entry->fts_statp->st_mode & S_IXUSR))) &&
            is_linked(entry->fts_path))
            PUSH(arena, found, arena_format(arena, "%s", entry->fts_path));
    }
    fts_close(tree);
    if (is_known)
        PUSH(arena, found, program);
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_paths);
    return found;
}

void show_last_lines(const char *log_path) {
    Arena arena = {0};
    size_t length = 0;
    const char *log = file_try_read(&arena, log_path, &length);
    size_t start = log ? length : 0;
    for (int lines = 0; start && (lines += log[start - 1] == '\n') <= SHOWN_LINES;)
        start--;
    progress_show(NULL, 0);
    fprintf(stderr, "%.8000s", log ? log + start : "");
    arena_free(&arena);
}
