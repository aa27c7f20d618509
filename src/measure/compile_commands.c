// Makes a project of a compile_commands.json: each file is compiled as it says, and all are linked into one program.
#include "measure/measure.h"

#include <string.h>

static const char *text_of(Arena *arena, const cJSON *item, const char *place, const char *name) {
    if (!cJSON_IsString(item))
        fail("%s: \"%s\" must be a string", place, name);
    return arena_format(arena, "%s", item->valuestring);
}

static Strings words_of(Arena *arena, const cJSON *entry, const char *place) {
    const cJSON *arguments = cJSON_GetObjectItemCaseSensitive(entry, "arguments"), *item;
    Strings words = {0};
    cJSON_ArrayForEach(item, arguments) PUSH(arena, words, text_of(arena, item, place, "arguments"));
    return words.count ? words
                       : words_split(arena, text_of(arena, cJSON_GetObjectItemCaseSensitive(entry, "command"), place,
                                                    "command"));
}

// CMake gives Clang its precompiled header as -Xclang -include-pch -Xclang FILE -Xclang -include -Xclang FILE.
static Strings unwrap_includes(Arena *arena, Strings given) {
    Strings words = {0};
    for (size_t i = 0; i < given.count; i++) {
        bool wraps_option = i + 1 < given.count && is_among(given.items[i + 1], "-include -include-pch");
        bool wraps_file = i && is_among(given.items[i - 1], "-include -include-pch");
        if (strcmp(given.items[i], "-Xclang") != 0 || !(wraps_option || wraps_file))
            PUSH(arena, words, given.items[i]);
    }
    return words;
}

// The level is the configuration's, and nothing may be written beside the sources.
static Strings compile_words(Arena *arena, Strings given, const char *file, const char *object) {
    Strings words = split_string(arena, "{CC} {CFLAGS} -c -o", " ");
    PUSH(arena, words, object);
    size_t first = given.count > 1 && is_among(path_base_name(given.items[0]), "ccache sccache distcc") ? 2 : 1;
    for (size_t i = first; i < given.count; i++) {
        const char *word = given.items[i];
        if (is_among(word, "-o -MF -MT -MQ -include-pch"))
            i++;
        else if (!is_among(word, "-c -o* -O* -M* -Wp,-M* -Werror* -flto* -save-temps* -fprofile-* --coverage "
                                 "-Winvalid-pch -fpch-*") &&
                 (*word == '-' || strcmp(path_base_name(word), path_base_name(file)) != 0))
            PUSH(arena, words, word);
    }
    PUSH(arena, words, file);
    return words;
}

static void add_step(Arena *arena, Project *project, const char *start, Strings middle, Strings end) {
    BuildStep step = {.words = split_string(arena, start, " ")};
    for (size_t i = 0; i < middle.count + end.count; i++)
        PUSH(arena, step.words, i < middle.count ? middle.items[i] : end.items[i - middle.count]);
    PUSH(arena, project->steps, step);
}

typedef struct Objects {
    Strings main, others;
    Strings repeats; // of a file that is compiled again with other flags
    Map files, commands;
} Objects;

// What tells two compilations of a file apart. One for a shared library is the same as one for a static library.
static const char *command_key(Arena *arena, const char *file, Strings words) {
    for (size_t i = 0; i < words.count; i++)
        if (!is_among(words.items[i], "{DIR}/* -fPIC -fpic -fPIE -fpie -DPIC") &&
            !ends_with(words.items[i], "_EXPORTS"))
            file = arena_format(arena, "%s\n%s", file, words.items[i]);
    return file;
}

static void add_compilation(Arena *arena, Project *project, Objects *objects, BuildStep step, const char *file,
                            const char *main_file) {
    const char *whole = *file == '/' ? file : arena_format(arena, "%s/%s", step.directory, file);
    const char *object = arena_format(arena, "{DIR}/%zu.o", project->steps.count);
    if (ends_with(file, ".h") || *last_among(&step.words, "c-header -xc-header")) // the others include its text
        return;
    step.words = compile_words(arena, unwrap_includes(arena, step.words), file, object);
    const char *key = command_key(arena, whole, step.words);
    if (map_get(&objects->commands, key))
        return;
    bool is_main = main_file && ends_with(whole, arena_format(arena, "%s%s", *main_file == '/' ? "" : "/", main_file));
    Strings *side = map_get(&objects->files, whole) ? &objects->repeats : is_main ? &objects->main : &objects->others;
    PUSH(arena, *side, object);
    PUSH(arena, project->steps, step);
    PUSH(arena, project->inputs, whole);
    map_put(arena, &objects->commands, key, objects);
    map_put(arena, &objects->files, whole, objects);
}

// From an archive the linker takes only what is still missing: not another program's files, nor a second definition.
static void add_link(Arena *arena, Project *project, const Objects *objects, Strings link_flags) {
    Strings linked = objects->main.count ? objects->main : objects->others, archived = {0};
    if (objects->main.count)
        words_append(arena, &archived, objects->others);
    words_append(arena, &archived, objects->repeats);
    if (archived.count) {
        add_step(arena, project, "ar rcs rest.a", archived, (Strings){0});
        PUSH(arena, linked, "rest.a");
    }
    add_step(arena, project, "{CC} {CFLAGS} -o program", linked, link_flags);
}

Project project_from_commands(Arena *arena, const char *path, const char *main_file, Strings link_flags) {
    cJSON *list = json_parse(path, file_read(arena, path, NULL));
    if (!cJSON_IsArray(list))
        fail("%s: expected an array of compile commands", path);
    Project project = {0};
    Objects objects = {0};
    size_t index = 0;
    PUSH(arena, project.inputs, path);
    for (const cJSON *entry = list->child; entry; entry = entry->next) {
        const char *place = arena_format(arena, "%s: [%zu]", path, index++);
        const char *directory =
            text_of(arena, cJSON_GetObjectItemCaseSensitive(entry, "directory"), place, "directory");
        const char *file = text_of(arena, cJSON_GetObjectItemCaseSensitive(entry, "file"), place, "file");
        directory =
            *directory == '/' ? directory : arena_format(arena, "%s/%s", path_directory(arena, path), directory);
        add_compilation(arena, &project, &objects, (BuildStep){words_of(arena, entry, place), directory}, file,
                        main_file);
    }
    cJSON_Delete(list);
    if (!project.steps.count)
        fail("%s: it has no commands", path);
    if (main_file && objects.main.count != 1)
        fail("%s: not exactly one of its files is '%s'", path, main_file);
    add_link(arena, &project, &objects, link_flags);
    return project;
}
