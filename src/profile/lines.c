// Finds the function and the line of each sample, through the debug information of the file in which it fell.
#include "sampler.h"
#include "support/elf_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { FEWEST_SAMPLES = 100 };

static uint64_t address_of(const ElfFile *elf, uint64_t offset) {
    for (size_t i = 0; i < elf->section_count; i++)
        if ((elf->sections[i].sh_flags & SHF_EXECINSTR) &&
            offset - elf->sections[i].sh_offset < elf->sections[i].sh_size)
            return offset - elf->sections[i].sh_offset + elf->sections[i].sh_addr;
    return 0;
}

static Strings ask_addr2line(Arena *arena, const SampledFile *file, const ElfFile *elf) {
    const char *words[] = {"addr2line", "-a", "-f", "-i", "-e", file->path};
    Process process = {{words, COUNT_OF(words), COUNT_OF(words)},
                       .input_path = temporary_path(arena, ".txt"),
                       .output_path = temporary_path(arena, ".txt")};
    Text addresses = {0};
    for (size_t i = 0; i < file->offsets.count; i++)
        text_format(&addresses, "%" PRIx64 "\n", address_of(elf, (uint64_t)file->offsets.items[i].value));
    file_write(process.input_path, addresses.data, addresses.length);
    text_free(&addresses);
    if (process_run(&process) != 0)
        fail("addr2line cannot read the debug information of '%s'", file->path);
    return split_string(arena, file_read(arena, process.output_path, NULL), "\n");
}

// For each address come a line with it, and then a function and "file:line" for each frame, the innermost first.
static double add_samples(Arena *arena, Profile *profile, const SampledFile *file, Strings lines) {
    double placed = 0;
    for (size_t i = 0, next = 1; i < file->offsets.count; i++, next++) {
        double count = file->offsets.items[i].count;
        for (size_t first = next; next + 1 < lines.count && !starts_with(lines.items[next], "0x"); next += 2) {
            const char *name = lines.items[next], *place = path_base_name(lines.items[next + 1]),
                       *colon = strrchr(place, ':');
            int64_t line = colon ? strtoll(colon + 1, NULL, 10) : 0;
            if (!line || *name == '?')
                continue;
            Outline *outline = intern_outline(arena, profile,
                                              (Outline){arena_string(arena, name, strcspn(name, ".")),
                                                        .file = arena_string(arena, place, (size_t)(colon - place))});
            add_count(arena, next == first ? &outline->samples : &outline->inlined_samples, line, count);
            placed += next == first ? count : 0;
        }
    }
    return placed;
}

int profile_sample(Arena *arena, Profile *profile, Strings command) {
    SampledFiles files = {0};
    int status = run_sampled(arena, command, &files);
    const SampledFile *bare = NULL; // the most sampled of those without debug information
    double placed = 0;
    for (size_t i = 0; i < files.count; i++) {
        const SampledFile *file = files.items[i];
        struct stat now;
        ElfFile elf;
        if (!file->offsets.count || !file->inode)
            continue;
        if (!stat(file->path, &now) && now.st_ino != file->inode)
            fail("'%s' was replaced by another build while it ran; sample it again", file->path);
        if (elf_read(arena, file->path, &elf) && elf_section(&elf, ".debug_line")) {
            placed += add_samples(arena, profile, file, ask_addr2line(arena, file, &elf));
            profile->sampled_bytes += (double)elf_code_size(&elf);
        } else if (!bare || total_of(&file->offsets) > total_of(&bare->offsets)) {
            bare = file;
        }
    }
    if (placed < FEWEST_SAMPLES && bare && total_of(&bare->offsets) >= FEWEST_SAMPLES)
        fail("'%s' has no debug information; build it with -g, and do not strip it", bare->path);
    if (placed < FEWEST_SAMPLES)
        fail("only %.0f samples fell in code with debug information, and a profile needs %d; run '%s' for some seconds",
             placed, FEWEST_SAMPLES, command.items[0]);
    return status;
}
