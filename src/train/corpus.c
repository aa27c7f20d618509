// Reads labelled samples from files and directories.
#include "training.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
