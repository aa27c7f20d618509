// What the linker is told. It has many ways to name a symbol, so every word of its options and scripts counts as one.
#include "stored.h"

#include <ar.h>
#include <string.h>

enum { DEEPEST_SCRIPT = 8 };

typedef struct Scanner {
    Arena *arena;
    LinkerDemands demands;
    Text scripts;
    bool is_in_whole_archive;
} Scanner;

// The words that the linker gets for one argument of its driver.
static Strings linker_words(Arena *arena, const char *argument) {
    if (starts_with(argument, "-Wl,"))
        return split_string(arena, argument + strlen("-Wl,"), ",");
    Strings words = {0};
    PUSH(arena, words, starts_with(argument, "--for-linker=") ? strchr(argument, '=') + 1 : argument);
    return words;
}

// Long options take one dash or two.
static bool is_option(const char *word, const char *names) {
    return *word == '-' && is_among(word + 1 + (word[1] == '-'), names);
}

static const char *read_text(Scanner *scanner, const char *path) {
    bool is_text = file_starts_with(path, "") && !file_starts_with(path, ELFMAG) && !file_starts_with(path, "!<");
    return is_text ? file_try_read(scanner->arena, path, NULL) : NULL;
}

static void scan_script(Scanner *scanner, const char *text, int depth) {
    add_names_in(scanner->arena, &scanner->demands.names, text);
    text_format(&scanner->scripts, "%s\n", text);
    scanner->demands.redirects |= scanner->demands.assigns |= strchr(text, '=') != NULL;
    Strings words = split_string(scanner->arena, text, " \t\r\n\";()");
    for (size_t i = 1; i < words.count; i++) {
        if (strcmp(words.items[i - 1], "INCLUDE") != 0)
            continue;
        const char *included = depth < DEEPEST_SCRIPT ? read_text(scanner, words.items[i]) : NULL;
        scanner->demands.forbids_joining |= !included;
        if (included)
            scan_script(scanner, included, depth + 1);
    }
}

static void scan_words(Scanner *scanner, Strings words, const char **previous, int depth);

static void scan_word(Scanner *scanner, const char *word, const char **previous, int depth) {
    LinkerDemands *demands = &scanner->demands;
    const char *listed = *word == '@' && depth < DEEPEST_SCRIPT ? read_text(scanner, word + 1) : NULL;
    if (listed) {
        scan_words(scanner, split_words(scanner->arena, listed), previous, depth + 1);
        return;
    }
    demands->redirects |= is_option(word, "wrap* defsym* just-symbols*");
    demands->assigns |= is_option(word, "defsym* just-symbols*");
    demands->keeps_archives |= is_option(word, "exclude-libs*");
    demands->forbids_joining |=
        is_option(word, "r i relocatable Ur allow-multiple-definition zmuldefs") || !strcmp(word, "muldefs");
    if (is_option(word, "whole-archive no-whole-archive"))
        scanner->is_in_whole_archive = !strstr(word, "no-");
    // Members that come whether or not they are needed would come a second time.
    demands->keeps_archives |=
        scanner->is_in_whole_archive && (starts_with(word, "-l") || (*word != '-' && !file_starts_with(word, ELFMAG)));
    if (is_among(word, "-l* -L*")) {
        *previous = "";
        return;
    }
    // A value is a word of its own, or follows "=" or an option of one letter.
    const char *value = *word != '-' ? word : strchr(word, '=') ? strchr(word, '=') + 1 : word[1] ? word + 2 : "";
    bool is_script = is_option(*previous, "T script dT default-script") ||
                     is_option(word, "script=* default-script=*") ||
                     (starts_with(word, "-T") && *value && !is_option(word, "Ttext* Tdata* Tbss* Trodata* Tldata*"));
    bool is_output = is_option(*previous, "Map o output dependency-file") || is_option(word, "Map=* dependency-file=*");
    const char *text = is_output ? NULL : read_text(scanner, value);
    demands->forbids_joining |= is_script && !text; // it lies on the library path
    if (text)
        scan_script(scanner, text, 0);
    else if (!file_exists(value) || *word == '-' || **previous == '-')
        add_names_in(scanner->arena, &demands->names, value);
    if (is_option(*previous, "wrap") || is_option(word, "wrap=*")) {
        PUSH(scanner->arena, demands->wrapped, value);
        map_put(scanner->arena, &demands->names, arena_format(scanner->arena, "__wrap_%s", value), demands);
    }
    *previous = word;
}

static void scan_words(Scanner *scanner, Strings words, const char **previous, int depth) {
    for (size_t i = 0; i < words.count; i++)
        scan_word(scanner, words.items[i], previous, depth);
}

LinkerDemands read_linker_demands(Arena *arena, const Strings *arguments) {
    Scanner scanner = {.arena = arena};
    const char *previous = "";
    add_names_in(arena, &scanner.demands.names, "_start start _init _fini"); // its defaults
    for (size_t i = 0; i < arguments->count; i++)
        scan_words(&scanner, linker_words(arena, arguments->items[i]), &previous, 0);
    scanner.demands.scripts = arena_format(arena, "%s", scanner.scripts.length ? scanner.scripts.data : "");
    text_free(&scanner.scripts);
    return scanner.demands;
}

static const char *find_library(Arena *arena, const Strings *arguments, const char *name) {
    for (size_t i = 0; i < arguments->count; i++) {
        const char *directory = arguments->items[i] + strlen("-L");
        if (!starts_with(arguments->items[i], "-L"))
            continue;
        const char *archive =
            arena_format(arena, *name == ':' ? "%s/%s" : "%s/lib%s.a", directory, name + (*name == ':'));
        if (file_exists(arena_format(arena, "%s/lib%s.so", directory, name)))
            return NULL;
        if (file_exists(archive))
            return archive;
    }
    return NULL;
}

static bool add_members(Arena *arena, const char *path, Strings *arguments) {
    Archive archive;
    if (!path || !archive_read(arena, path, &archive))
        return false;
    bool has_ir = false;
    for (size_t i = 0; i < archive.members.count; i++) {
        ElfFile object;
        if (!archive_open_member(arena, &archive.members.items[i], &object))
            return false;
        has_ir |= has_stored_module(&object);
    }
    for (size_t i = 0; has_ir && i < archive.members.count; i++) {
        ArchiveMember member = archive.members.items[i];
        PUSH(arena, *arguments, archive.is_thin ? member.name : temporary_path(arena, ".o"));
        if (!archive.is_thin)
            file_write(LAST(*arguments), member.bytes, member.size);
    }
    return has_ir;
}

void expand_whole_archives(Arena *arena, Strings *arguments) {
    Strings expanded = {0};
    bool is_whole = false;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        Strings words = linker_words(arena, argument);
        for (size_t w = 0; w < words.count; w++) {
            if (is_option(words.items[w], "exclude-libs* T* script*")) // these may name an archive
                return;
            if (is_option(words.items[w], "whole-archive no-whole-archive"))
                is_whole = !strstr(words.items[w], "no-");
        }
        if (!is_whole ||
            !add_members(arena, starts_with(argument, "-l") ? find_library(arena, arguments, argument + 2) : argument,
                         &expanded))
            PUSH(arena, expanded, argument);
    }
    *arguments = expanded;
}
