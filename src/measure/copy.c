// A copy of a user's tree that a build can write to freely. Symbolic links would lead back out of it.
#include "measure/measure.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Tree {
    const char *original, *copy;
} Tree;

typedef struct Copier {
    Arena *arena;
    const char *log_path;
    VECTOR(Tree) trees; // the project, and then whatever its links lead to
} Copier;

// What follows `directory` in the path, or NULL if the path lies elsewhere.
static const char *part_within(const char *path, const char *directory) {
    const char *rest = starts_with(path, directory) ? path + strlen(directory) : NULL;
    return rest && (!*rest || *rest == '/' || ends_with(directory, "/")) ? rest : NULL;
}

static const char *add_tree(Copier *copier, Tree tree) {
    Command command = {split_string(copier->arena, "cp --archive --reflink=auto --no-target-directory --", " "),
                       .error_path = copier->log_path};
    PUSH(copier->arena, command.arguments, tree.original);
    PUSH(copier->arena, command.arguments, tree.copy);
    PUSH(copier->arena, copier->trees, tree);
    Run run = command_measure(&command, false);
    const char *failure = run_failure(copier->arena, &command, &run);
    return failure ? arena_format(copier->arena, "'cp' %s", failure) : NULL;
}

// The system's files are not the user's to lose, and a directory around the copy cannot be copied into it.
static bool stays_in_place(const Copier *copier, const char *target) {
    return is_among(target, "/usr/* /lib/* /lib64/* /bin/* /sbin/* /etc/* /proc/* /sys/* /dev/null /dev/zero") ||
           part_within(copier->trees.items[0].copy, target);
}

static const char *point(Copier *copier, const char *link, const char *target) {
    return symlink(target, link) ? arena_format(copier->arena, "cannot link '%s': %s", link, strerror(errno)) : NULL;
}

static const char *mend_link(Copier *copier, Tree tree, const char *link) {
    Arena *arena = copier->arena;
    char text[PATH_MAX] = "";
    if (readlink(link, text, sizeof text - 1) < 0 || (*text != '/' && !strstr(text, "..")))
        return NULL;
    const char *place = path_directory(arena, arena_format(arena, "%s%s", tree.original, link + strlen(tree.copy)));
    const char *target = path_resolved(arena, *text == '/' ? text : arena_format(arena, "%s/%s", place, text));
    if (unlink(link) != 0)
        return arena_format(arena, "cannot replace the link '%s': %s", link, strerror(errno));
    for (size_t i = 0; i < copier->trees.count; i++) {
        const char *rest = part_within(target, copier->trees.items[i].original);
        if (rest)
            return point(copier, link, arena_format(arena, "%s%s", copier->trees.items[i].copy, rest));
    }
    struct stat status;
    if (stat(target, &status) != 0) // what is written there now stays in the copy
        return NULL;
    if (stays_in_place(copier, target) || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return point(copier, link, target);
    return add_tree(copier, (Tree){target, link});
}

static Strings links_in(Arena *arena, const char *directory) {
    Strings links = {0};
    FTS *walk = fts_open((char *[]){(char *)directory, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        fail("cannot read the directory '%s'", directory);
    for (FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_SL || entry->fts_info == FTS_SLNONE)
            PUSH(arena, links, arena_format(arena, "%s", entry->fts_path));
    fts_close(walk);
    return links;
}

const char *copy_tree(Arena *arena, const char *original, const char *copy, const char *log_path) {
    Copier copier = {.arena = arena, .log_path = log_path};
    const char *failure = add_tree(&copier, (Tree){path_absolute(arena, original), copy});
    for (size_t next = 0; next < copier.trees.count && !failure; next++) {
        Tree tree = copier.trees.items[next];
        Strings links = links_in(arena, tree.copy);
        for (size_t i = 0; i < links.count && !failure; i++)
            failure = mend_link(&copier, tree, links.items[i]);
    }
    return failure;
}
