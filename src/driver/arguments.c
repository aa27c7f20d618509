// The option reader of the subcommands.
#include "arguments.h"
#include "measure/measure.h"

#include <stdlib.h>
#include <string.h>

CommandLine command_line(Arena *arena, int count, char **arguments) {
    CommandLine line = {.arena = arena};
    Strings *list = &line.words;
    for (int i = 0; i < count; i++)
        if (list == &line.words && !strcmp(arguments[i], "--"))
            list = &line.program_arguments;
        else
            PUSH(arena, *list, arguments[i]);
    return line;
}

bool line_take_flag(CommandLine *line, const char *name) {
    Strings all = line->words;
    line->words.count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (strcmp(all.items[i], name) != 0)
            line->words.items[line->words.count++] = all.items[i];
    return line->words.count < all.count;
}

bool line_wants_help(CommandLine *line) { return line_take_flag(line, "--help") || line_take_flag(line, "-h"); }

Strings line_take_values(CommandLine *line, const char *name) {
    Strings all = line->words, values = {0};
    line->words.count = 0;
    for (size_t i = 0, length = strlen(name); i < all.count; i++) {
        const char *word = all.items[i];
        if (!starts_with(word, name) || (word[length] && word[length] != '='))
            line->words.items[line->words.count++] = word;
        else if (!word[length] && ++i == all.count)
            fail_usage("%s needs a value", name);
        else
            PUSH(line->arena, values, word[length] ? word + length + 1 : all.items[i]);
    }
    return values;
}

const char *line_take_value(CommandLine *line, const char *name, const char *fallback) {
    Strings values = line_take_values(line, name);
    return values.count ? LAST(values) : fallback;
}

double line_take_number(CommandLine *line, const char *name, double fallback, double least, double most) {
    const char *text = line_take_value(line, name, NULL);
    char *end = NULL;
    double number = text ? strtod(text, &end) : fallback;
    if (text && (end == text || *end || !(number >= least && number <= most)))
        fail_usage("%s needs a number from %g to %g, not '%s'", name, least, most, text);
    return number;
}

size_t line_take_choice(CommandLine *line, const char *name, const char *choices) {
    Strings names = split_string(line->arena, choices, "|");
    const char *value = line_take_value(line, name, names.items[0]);
    for (size_t i = 0; i < names.count; i++)
        if (!strcmp(value, names.items[i]))
            return i;
    fail_usage("%s takes %s, not '%s'", name, choices, value);
}

void line_take_protocol(CommandLine *line, Protocol *protocol) {
    *protocol = DEFAULT_PROTOCOL;
    protocol->precision = line_take_number(line, "--precision", 100 * protocol->precision, 0.01, 100) / 100;
    protocol->budget = line_take_number(line, "--budget", protocol->budget, 0.001, 1e6);
    size_t rounds = (size_t)line_take_number(line, "--rounds", 0, FEWEST_PAIRS, MOST_ROUNDS);
    if (rounds)
        protocol->fewest_rounds = protocol->most_rounds = rounds;
    protocol->warm_up = (size_t)line_take_number(line, "--warm-up", (double)protocol->warm_up, 1, 1e6);
    protocol->seed = (uint64_t)line_take_number(line, "--seed", (double)protocol->seed, 0, 1e15);
    protocol->is_time_sliced = line_take_flag(line, "--time-sliced");
    protocol->uses_cpu_time = line_take_flag(line, "--cpu-time") || protocol->is_time_sliced;
    protocol->ignores_output = line_take_flag(line, "--ignore-output");
}

static Runs take_compile_commands(CommandLine *line, Project *project) {
    const char *path = NULL, *main_file = line_take_value(line, "--main", NULL);
    Strings rest = {0}, link_flags = {0}, run = split_words(line->arena, "./program");
    for (size_t i = 0; i < line->words.count; i++) {
        const char *word = line->words.items[i];
        Strings *list = is_among(word, "-l* -L* -Wl,* -pthread") ? &link_flags : &rest;
        if (!strcmp(path_base_name(word), "compile_commands.json"))
            path = word;
        else
            PUSH(line->arena, *list, word);
    }
    if (!path && main_file)
        fail_usage("--main goes with a compile_commands.json");
    if (!path)
        return (Runs){0};
    line->words = rest;
    *project = project_from_commands(line->arena, path, main_file, link_flags);
    for (size_t i = 0; i < line->program_arguments.count; i++)
        PUSH(line->arena, run, line->program_arguments.items[i]);
    return (Runs){arena_copy(line->arena, &run, sizeof run), 1, 1};
}

Runs line_take_project(CommandLine *line, Project *project) {
    const char *directory = line_take_value(line, "--project", NULL);
    Strings builds = line_take_values(line, "--build"), commands = line_take_values(line, "--run");
    if (!directory && !builds.count && !commands.count)
        return take_compile_commands(line, project);
    if (!directory || !builds.count || !commands.count || line->program_arguments.count)
        fail_usage(
            "a project needs --project DIR, --build COMMAND and --run COMMAND, which has the program's arguments");
    if (!file_exists(arena_format(line->arena, "%s/.", directory)))
        fail("cannot find the directory '%s'", directory);
    *project = (Project){.directory = path_absolute(line->arena, directory)};
    Runs runs = {0};
    for (size_t i = 0; i < builds.count; i++)
        PUSH(line->arena, project->steps,
             ((BuildStep){words_of_command(line->arena, "--build", builds.items[i]), NULL}));
    for (size_t i = 0; i < commands.count; i++)
        PUSH(line->arena, runs, words_of_command(line->arena, "--run", commands.items[i]));
    return runs;
}

Options line_options(const CommandLine *line, const char *first) {
    Strings words = split_string(line->arena, first ? first : "", " ");
    for (size_t i = 0; i < line->words.count; i++)
        PUSH(line->arena, words, line->words.items[i]);
    Options options = options_parse(line->arena, &words);
    for (size_t i = 0; i < line->program_arguments.count; i++)
        PUSH(line->arena, options.program_arguments, line->program_arguments.items[i]);
    return options;
}
