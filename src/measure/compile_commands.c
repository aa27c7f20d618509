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
                       : split_words(arena, text_of(arena, cJSON_GetObjectItemCaseSensitive(entry, "command"), place,
                                                    "command"));
}

// The level is the configuration's, and nothing may be written beside the sources.
static Strings compile_words(Arena *arena, Strings given, const char *file, const char *object) {
    Strings words = split_string(arena, "{CC} {CFLAGS} -c -o", " ");
    PUSH(arena, words, object);
    size_t first = given.count > 1 && is_among(path_base_name(given.items[0]), "ccache sccache distcc") ? 2 : 1;
    for (size_t i = first; i < given.count; i++) {
        const char *word = given.items[i];
        if (is_among(word, "-o -MF -MT -MQ"))
            i++;
        else if (!is_among(word, "-c -o* -O* -M* -Wp,-M* -Werror* -flto* -save-temps* -fprofile-* --coverage") &&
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

Project project_from_commands(Arena *arena, const char *path, const char *main_file, Strings link_flags) {
    cJSON *list = json_parse(path, file_read(arena, path, NULL));
    if (!cJSON_IsArray(list))
        fail("%s: expected an array of compile commands", path);
    Project project = {0};
    Strings objects = {0}, first = {0};
    Map seen = {0};
    size_t index = 0;
    for (const cJSON *entry = list->child; entry; entry = entry->next) {
        const char *place = arena_format(arena, "%s: [%zu]", path, index++);
        const char *directory =
            text_of(arena, cJSON_GetObjectItemCaseSensitive(entry, "directory"), place, "directory");
        const char *file = text_of(arena, cJSON_GetObjectItemCaseSensitive(entry, "file"), place, "file");
        directory =
            *directory == '/' ? directory : arena_format(arena, "%s/%s", path_directory(arena, path), directory);
        const char *whole = *file == '/' ? file : arena_format(arena, "%s/%s", directory, file);
        if (map_get(&seen, whole)) // built again for a shared library
            continue;
        map_put(arena, &seen, whole, &project);
        const char *object = arena_format(arena, "{DIR}/%zu.o", index);
        PUSH(arena, project.steps,
             ((BuildStep){compile_words(arena, words_of(arena, entry, place), file, object), directory}));
        bool is_main =
            main_file && ends_with(whole, arena_format(arena, "%s%s", *main_file == '/' ? "" : "/", main_file));
        Strings *side = is_main ? &first : &objects;
        PUSH(arena, *side, object);
    }
    cJSON_Delete(list);
    if (!index || (main_file && first.count != 1))
        fail(index ? "%s: not exactly one of its files is '%s'" : "%s: it has no commands", path, main_file);
    if (main_file) { // the other programs' files stay in the archive
        add_step(arena, &project, "ar rcs rest.a", objects, (Strings){0});
        PUSH(arena, first, "rest.a");
    }
    add_step(arena, &project, "{CC} {CFLAGS} -o program", main_file ? first : objects, link_flags);
    return project;
}
