// Reading and writing files so that a failure or an interrupt leaves nothing half-written behind.
#include "support/support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 30 };

// What to remove when the process ends. Signals reach it too, so it is global.
static struct {
    Arena arena;
    pid_t owner; // a forked child must not remove its parent's files
    const char *directory;
    Strings outputs;
    unsigned serial;
} leftovers;

// Reads straight into the arena. NULL, with nothing consumed, unless the file is as long as it claims to be.
static char *read_regular(Arena *arena, int descriptor, size_t *length) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size >= LARGEST_FILE)
        return NULL;
    size_t size = (size_t)status.st_size;
    char *contents = arena_allocate(arena, size + 1);
    if (pread(descriptor, contents, size + 1, 0) != status.st_size)
        return NULL;
    if (length)
        *length = size;
    return contents;
}

char *file_try_read(Arena *arena, const char *path, size_t *length) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    char *whole = read_regular(arena, descriptor, length);
    if (whole) {
        close(descriptor);
        return whole;
    }
    Text contents = {0};
    char buffer[1 << 16];
    ssize_t count;
    while ((count = read(descriptor, buffer, sizeof buffer)) > 0 && contents.length < LARGEST_FILE)
        text_append(&contents, buffer, (size_t)count);
    int cause = count > 0 ? EFBIG : errno;
    close(descriptor);
    char *result = count ? NULL : arena_string(arena, contents.data, contents.length);
    if (length)
        *length = contents.length;
    text_free(&contents);
    errno = cause;
    return result;
}

char *file_read(Arena *arena, const char *path, size_t *length) {
    char *contents = file_try_read(arena, path, length);
    if (!contents)
        fail("cannot read '%s': %s", path, strerror(errno));
    return contents;
}

// Uses system calls alone, because it runs in signal handlers.
static void remove_tree(int parent, const char *name) {
    int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    _Alignas(struct dirent64) char buffer[4096];
    for (ssize_t size; directory >= 0 && (size = getdents64(directory, buffer, sizeof buffer)) > 0;) {
        for (ssize_t offset = 0; offset < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(buffer + offset);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_tree(directory, entry->d_name);
            offset += entry->d_reclen;
        }
    }
    if (directory >= 0)
        close(directory);
    unlinkat(parent, name, directory >= 0 ? AT_REMOVEDIR : 0);
}

void path_remove(const char *path) { remove_tree(AT_FDCWD, path); }

const char *path_absolute(Arena *arena, const char *path) {
    char *resolved = realpath(path, NULL);
    const char *result = resolved ? arena_format(arena, "%s", resolved) : path;
    free(resolved);
    return result;
}

void remove_leftovers(void) {
    if (leftovers.owner != getpid())
        return;
    for (size_t i = 0; i < leftovers.outputs.count; i++)
        remove_tree(AT_FDCWD, leftovers.outputs.items[i]);
    if (leftovers.directory)
        remove_tree(AT_FDCWD, leftovers.directory);
}

static void handle_signal(int number) {
    process_stop_child(number);
    remove_leftovers();
    signal(number, SIG_DFL);
    raise(number);
}

static void watch_leftovers(void) {
    if (leftovers.owner == getpid())
        return;
    if (!leftovers.owner) {
        atexit(remove_leftovers);
        static const int FATAL[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXFSZ, SIGABRT};
        for (size_t i = 0; i < COUNT_OF(FATAL); i++)
            if (signal(FATAL[i], handle_signal) == SIG_IGN)
                signal(FATAL[i], SIG_IGN);
    }
    leftovers.directory = NULL;
    leftovers.outputs.count = 0;
    leftovers.owner = getpid();
}

const char *temporary_path(Arena *arena, const char *suffix) {
    watch_leftovers();
    if (!leftovers.directory) {
        const char *parent = getenv("TMPDIR");
        parent = parent && *parent ? parent : "/tmp";
        char *pattern = arena_format(&leftovers.arena, "%s/hunch-XXXXXX", path_absolute(&leftovers.arena, parent));
        if (!(leftovers.directory = mkdtemp(pattern)))
            fail("cannot create a temporary directory in '%s': %s", parent, strerror(errno));
    }
    return arena_format(arena, "%s/%u%s", leftovers.directory, leftovers.serial++, suffix);
}

// NULL if `path` is a device or a pipe, which must not be replaced.
static const char *name_beside(const char *path) {
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
        if (S_ISDIR(status.st_mode))
            fail("cannot write '%s': it is a directory", path);
        return NULL;
    }
    if (starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/"))
        return NULL;
    watch_leftovers();
    const char *name = arena_format(&leftovers.arena, "%s/.hunch-%d-%u", path_directory(&leftovers.arena, path),
                                    (int)getpid(), leftovers.serial++);
    PUSH(&leftovers.arena, leftovers.outputs, name);
    return name;
}

const char *output_begin(const char *path) {
    const char *temporary = name_beside(path);
    if (!temporary)
        return path;
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor < 0)
        fail("cannot write '%s': %s", path, strerror(errno));
    close(descriptor);
    return temporary;
}

void output_finish(const char *temporary, const char *path) {
    if (temporary != path && rename(temporary, path) != 0)
        fail("cannot write '%s': %s", path, strerror(errno));
}

const char *named_output_begin(const char *path) {
    const char *directory = name_beside(path);
    if (!directory)
        return path;
    path_remove(directory); // a killed process with our number may have left it
    if (mkdir(directory, 0777) != 0)
        fail("cannot write '%s': %s", path, strerror(errno));
    return arena_format(&leftovers.arena, "%s/%s", directory, path_base_name(path));
}

void named_output_finish(const char *temporary, const char *path) {
    if (temporary == path)
        return;
    // A tool that only printed something has written nothing, and GCC's link-time optimizer may add files of its own.
    const char *directory = path_directory(&leftovers.arena, temporary);
    Strings written = list_directory(&leftovers.arena, directory);
    if (file_exists(temporary))
        output_finish(temporary, path);
    for (size_t i = 0; i < written.count; i++)
        if (strcmp(written.items[i], temporary) != 0)
            output_finish(written.items[i],
                          arena_format(&leftovers.arena, "%s/%s", path_directory(&leftovers.arena, path),
                                       path_base_name(written.items[i])));
    path_remove(directory);
}

void file_write(const char *path, const void *bytes, size_t length) {
    bool is_standard = !strcmp(path, "-");
    struct stat status;
    if (!is_standard && !starts_with(path, "/dev/") && !lstat(path, &status) && S_ISLNK(status.st_mode))
        path = path_absolute(&leftovers.arena, path); // the link stays
    const char *temporary = is_standard ? path : output_begin(path);
    FILE *stream = is_standard ? stdout : fopen(temporary, "wb");
    if (!stream || (length && fwrite(bytes, 1, length, stream) != length) ||
        (is_standard ? fflush(stream) : fclose(stream)) != 0)
        fail("cannot write '%s': %s", is_standard ? "standard output" : path, strerror(errno));
    output_finish(temporary, path);
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

void directory_create(const char *path) {
    if (file_exists(path))
        return;
    Arena arena = {0};
    const char *parent = path_directory(&arena, path);
    if (strcmp(parent, path) != 0)
        directory_create(parent);
    arena_free(&arena);
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        fail("cannot create the directory '%s': %s", path, strerror(errno));
}

const char *path_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_directory(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return !slash ? "." : slash == path ? "/" : arena_string(arena, path, (size_t)(slash - path));
}

const char *path_with_extension(Arena *arena, const char *path, const char *extension) {
    const char *dot = strrchr(path_base_name(path), '.');
    return arena_format(arena, "%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

const char *path_with_prefix_mapped(Arena *arena, const char *path, const Strings *maps) {
    for (size_t i = maps->count; i-- > 0;) {
        const char *map = maps->items[i], *equals = strrchr(map, '=');
        if (equals && !strncmp(path, map, (size_t)(equals - map)))
            return arena_format(arena, "%s%s", equals + 1, path + (equals - map));
    }
    return path;
}

const char *own_executable(Arena *arena) {
    char path[4096];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    if (length < 0)
        fail("cannot find hunch's own executable: %s", strerror(errno));
    return arena_string(arena, path, (size_t)length);
}

static const char *resource_directory;

void resource_set_directory(const char *directory) { resource_directory = directory; }

const char *resource_path(Arena *arena, const char *relative) {
    if (resource_directory)
        return arena_format(arena, "%s/%s", resource_directory, relative);
    // The build directory and an installed prefix both hold share/hunch, at most two levels above a program.
    const char *directory = own_executable(arena);
    for (int level = 0; level < 2; level++) {
        directory = path_directory(arena, directory);
        const char *root = arena_format(arena, "%s/share/hunch", directory);
        if (file_exists(root))
            return arena_format(arena, "%s/%s", root, relative);
    }
    fail("cannot find share/hunch beside '%s'; reinstall hunch", own_executable(arena));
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
