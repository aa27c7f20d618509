// The command lines of hunch train and hunch eval.
#include "arguments.h"
#include "train.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

CommandLine command_line(Arena *arena, int count, char **arguments) {
    CommandLine line = {.arena = arena};
    for (int i = 0; i < count; i++)
        PUSH(arena, line.words, arguments[i]);
    return line;
}

// The caller puts back the words that it does not take.
static Arguments take_words(CommandLine *line) {
    char **first = (char **)line->words.items;
    Arguments words = {first, .end = first ? first + line->words.count : NULL};
    line->words.count = 0;
    return words;
}

bool line_take_flag(CommandLine *line, const char *name) {
    size_t count = line->words.count;
    for (Arguments words = take_words(line); words.next < words.end;)
        if (!take_flag(&words, name))
            line->words.items[line->words.count++] = *words.next++;
    return line->words.count < count;
}

Strings line_take_values(CommandLine *line, const char *name) {
    Strings values = {0};
    for (Arguments words = take_words(line); words.next < words.end;)
        if (take_value(&words, name))
            PUSH(line->arena, values, words.value);
        else
            line->words.items[line->words.count++] = *words.next++;
    return values;
}

const char *line_take_value(CommandLine *line, const char *name, const char *fallback) {
    Strings values = line_take_values(line, name);
    return values.count ? LAST(values) : fallback;
}

double line_take_number(CommandLine *line, const char *name, double fallback, double least, double most) {
    const char *text = line_take_value(line, name, NULL);
    return text ? number_between(&(Arguments){.name = name, .value = text}, least, most) : fallback;
}

size_t line_take_choice(CommandLine *line, const char *name, const char *choices) {
    Strings names = split_string(line->arena, choices, "|");
    const char *value = line_take_value(line, name, names.items[0]);
    for (size_t i = 0; i < names.count; i++)
        if (!strcmp(value, names.items[i]))
            return i;
    fail_usage("%s takes %s, not '%s'", name, choices, value);
}

Strings list_directory(Arena *arena, const char *path) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0)
        fail("cannot read the directory '%s': %s", path, strerror(errno));
    Strings paths = {0};
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            PUSH(arena, paths, arena_format(arena, "%s/%s", path, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return paths;
}

Corpus read_corpus(Arena *arena, const Strings *paths) {
    Corpus corpus = {0};
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        struct stat status;
        if (path[0] == '-')
            fail_usage("unknown option '%s'", path);
        if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
            PUSH(arena, corpus, samples_read(arena, path));
            continue;
        }
        Strings files = list_directory(arena, path);
        size_t before = corpus.count;
        for (size_t file = 0; file < files.count; file++)
            if (ends_with(files.items[file], ".samples"))
                PUSH(arena, corpus, samples_read(arena, files.items[file]));
        if (corpus.count == before)
            fail("the directory '%s' has no .samples files", path);
    }
    return corpus;
}
