// hunch profile: samples a program, or merges profiles into the text form.
#include "arguments.h"

#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "usage: hunch profile -o FILE -- PROGRAM [ARGUMENTS]\n"
    "       hunch profile -o FILE [PROFILE...] [--weighted WEIGHT,PROFILE]...\n"
    "Writes a profile for -fprofile-use=FILE, as text that can be kept with the source.\n\n"
    "The first form samples a program that was built with -g, with its threads, children and libraries.\n"
    "The second adds up profiles: what -fprofile-generate counted, or text. A PROFILE may be a directory.\n\n"
    "  -o FILE                the profile to write ('-' is standard output)\n"
    "  --weighted W,PROFILE   count this profile W times\n\n"
    "Example: hunch profile -o app.profile -- ./app input.txt\n";

static void add_profile(Arena *arena, Profile *profile, const char *path, double weight) {
    profile_add_file(arena, profile, profile_path(arena, path), weight);
    if (profile->has_nameless_counts)
        fail("%s has format version 1, which lacks the names for the text form; -fprofile-use still takes it", path);
}

static void add_weighted(Arena *arena, Profile *profile, const char *word) {
    char *comma;
    double weight = strtod(word, &comma);
    if (*comma != ',' || !(weight > 0 && weight <= 1e9))
        fail_usage("--weighted needs a number above 0, a comma and a profile, not '%s'", word);
    add_profile(arena, profile, comma + 1, weight);
}

int command_profile(int count, char **arguments) {
    static Arena arena;
    CommandLine line = command_line(&arena, count, arguments);
    if (line_wants_help(&line))
        return fputs(HELP, stdout) < 0;
    const char *output = line_take_value(&line, "-o", NULL);
    Strings weighted = line_take_values(&line, "--weighted"), command = line.program_arguments;
    if (!output || !command.count == !(line.words.count + weighted.count))
        fail_usage("hunch profile needs -o FILE, and either profiles or -- and a program; see 'hunch profile --help'");
    if (command.count && !strcmp(path_absolute(&arena, output), path_absolute(&arena, command.items[0])))
        fail_usage("'%s' is the program, and would be overwritten", output);
    Profile profile = {.path = output};
    for (size_t i = 0; i < line.words.count; i++) {
        if (*line.words.items[i] == '-')
            fail_usage("unknown option '%s'; see 'hunch profile --help'", line.words.items[i]);
        add_profile(&arena, &profile, line.words.items[i], 1);
    }
    for (size_t i = 0; i < weighted.count; i++)
        add_weighted(&arena, &profile, weighted.items[i]);
    int status = command.count ? profile_sample(&arena, &profile, command) : 0;
    if (status)
        diagnose(SEVERITY_WARNING, (Location){0}, "'%s' ended with status %d", command.items[0], status);
    Text text = {0};
    profile_print(&profile, &text);
    file_write(output, text.data, text.length);
    text_free(&text);
    return 0;
}
