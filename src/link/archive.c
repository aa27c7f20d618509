// Reads the members of ordinary and thin archives.
#include "stored.h"

#include <ar.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define THIN_MAGIC "!<thin>\n"

bool file_starts_with(const char *path, const char *magic) {
    struct stat status;
    char start[SARMAG + 1] = "";
    FILE *stream = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    bool matches = stream && fread(start, 1, SARMAG, stream) && starts_with(start, magic);
    if (stream)
        fclose(stream);
    return matches;
}

// A name ends in a slash. A long one stands in a table, on a line of its own.
static const char *member_name(Arena *arena, const struct ar_hdr *header, const char *long_names) {
    const char *name = arena_string(arena, header->ar_name, sizeof header->ar_name);
    if (*name != '/')
        return arena_string(arena, name, strcspn(name, "/"));
    name = long_names + MINIMUM(strtoul(name + 1, NULL, 10), strlen(long_names));
    size_t length = strcspn(name, "\n");
    return arena_string(arena, name, length - (length && name[length - 1] == '/'));
}

bool archive_read(Arena *arena, const char *path, Archive *archive) {
    *archive = (Archive){.is_thin = file_starts_with(path, THIN_MAGIC)};
    if (!archive->is_thin && !file_starts_with(path, ARMAG))
        return false;
    size_t size;
    const char *bytes = file_read(arena, path, &size), *long_names = "";
    for (size_t offset = SARMAG; offset + sizeof(struct ar_hdr) <= size;) {
        const struct ar_hdr *header = (const struct ar_hdr *)(bytes + offset);
        offset += sizeof *header;
        size_t length = strtoul(header->ar_size, NULL, 10);
        bool is_table = starts_with(header->ar_name, "/ ") || starts_with(header->ar_name, "//") ||
                        starts_with(header->ar_name, "/SYM64/");
        bool is_inside = is_table || !archive->is_thin;
        if (is_inside && length > size - offset)
            return false;
        if (starts_with(header->ar_name, "//"))
            long_names = arena_string(arena, bytes + offset, length);
        const char *name = is_table ? NULL : member_name(arena, header, long_names);
        if (name && !is_inside && *name != '/')
            name = arena_format(arena, "%s/%s", path_directory(arena, path), name);
        if (name)
            PUSH(arena, archive->members, ((ArchiveMember){name, is_inside ? bytes + offset : NULL, length}));
        offset += is_inside ? round_up(length, 2) : 0;
    }
    return true;
}

bool archive_open_member(Arena *arena, const ArchiveMember *member, ElfFile *object) {
    return member->bytes ? elf_parse(arena_string(arena, member->bytes, member->size), member->size, object)
                         : elf_read(arena, member->name, object);
}
