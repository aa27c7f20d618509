// Reads labelled samples from files and directories.
#include "training.h"

#include <string.h>
#include <sys/stat.h>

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
