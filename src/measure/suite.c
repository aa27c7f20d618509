// Reads a suite file: the programs to measure, and the configurations to build them in.
#include "measure/measure.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef struct Entry {
    Arena *arena;
    const cJSON *object;
    const char *place;
} Entry;

static const char *read_string(const Entry *entry, const char *name, bool is_required) {
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(entry->object, name);
    if (!member && !is_required)
        return NULL;
    if (!member || !cJSON_IsString(member) || !*member->valuestring)
        fail("%s: \"%s\" must be a string that is not empty", entry->place, name);
    return arena_format(entry->arena, "%s", member->valuestring);
}

static const cJSON *first_item(const Entry *entry, const char *name) {
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(entry->object, name);
    if (member && !cJSON_IsArray(member))
        fail("%s: \"%s\" must be an array", entry->place, name);
    return member ? member->child : NULL;
}

static Strings read_strings(const Entry *entry, const char *name) {
    Strings strings = {0};
    for (const cJSON *item = first_item(entry, name); item; item = item->next) {
        if (!cJSON_IsString(item))
            fail("%s: \"%s\" must hold only strings", entry->place, name);
        PUSH(entry->arena, strings, arena_format(entry->arena, "%s", item->valuestring));
    }
    return strings;
}

static const char *existing_path(const Entry *entry, const char *base, const char *path) {
    const char *joined = *path == '/' ? path : arena_format(entry->arena, "%s/%s", base, path);
    if (!file_exists(joined))
        fail("%s: cannot find '%s': %s", entry->place, joined, strerror(errno));
    return joined;
}

static Workload read_project(const Entry *entry, const char *base) {
    document_check_members(entry->object, "name project build run training_run flags stdin", entry->place);
    const char *input = read_string(entry, "stdin", false);
    Workload workload = {.name = read_string(entry, "name", true),
                         .flags = read_strings(entry, "flags"),
                         .arguments = read_strings(entry, "run"),
                         .training_arguments = read_strings(
                             entry, cJSON_HasObjectItem(entry->object, "training_run") ? "training_run" : "run"),
                         .input_path = input ? existing_path(entry, base, input) : NULL,
                         .project.directory = existing_path(entry, base, read_string(entry, "project", true))};
    Strings commands = read_strings(entry, "build");
    const char *place = arena_format(entry->arena, "%s: \"build\"", entry->place);
    for (size_t i = 0; i < commands.count; i++) {
        if (!words_split(entry->arena, commands.items[i]).count)
            fail("%s: a command of \"build\" is empty", entry->place);
        PUSH(entry->arena, workload.project.steps,
             ((BuildStep){words_of_command(entry->arena, place, commands.items[i]), NULL}));
    }
    if (!commands.count || !workload.arguments.count || !workload.training_arguments.count)
        fail("%s: a project needs \"build\" and \"run\"", entry->place);
    return workload;
}

static Workload read_workload(const Entry *entry, const char *base) {
    if (cJSON_GetObjectItemCaseSensitive(entry->object, "project"))
        return read_project(entry, base);
    document_check_members(entry->object, "name sources flags link_flags arguments training_arguments stdin directory",
                           entry->place);
    const char *input = read_string(entry, "stdin", false), *directory = read_string(entry, "directory", false);
    bool trains_apart = cJSON_HasObjectItem(entry->object, "training_arguments");
    Workload workload = {.name = read_string(entry, "name", true),
                         .sources = read_strings(entry, "sources"),
                         .flags = read_strings(entry, "flags"),
                         .link_flags = read_strings(entry, "link_flags"),
                         .arguments = read_strings(entry, "arguments"),
                         .training_arguments = read_strings(entry, trains_apart ? "training_arguments" : "arguments"),
                         .input_path = input ? existing_path(entry, base, input) : NULL,
                         .directory = directory ? existing_path(entry, base, directory) : base,
                         .build_directory = base};
    if (!workload.sources.count)
        fail("%s: \"sources\" must name at least one file", entry->place);
    for (size_t i = 0; i < workload.sources.count; i++)
        existing_path(entry, base, workload.sources.items[i]);
    return workload;
}

void benchmark_add_configuration(Benchmark *benchmark, const char *name, const char *compiler, Strings flags) {
    Arena *arena = benchmark->arena;
    for (size_t i = 0; i < benchmark->configurations.count; i++)
        if (!strcmp(benchmark->configurations.items[i].name, name))
            fail_usage("two configurations are named '%s'", name);
    Configuration configuration = {.name = name};
    if (compiler)
        configuration.command = words_split(arena, compiler);
    else
        PUSH(arena, configuration.command, own_executable(arena));
    if (!configuration.command.count)
        fail_usage("the configuration '%s' names no compiler", name);
    for (size_t i = 0; i < flags.count; i++)
        PUSH(arena, configuration.command, flags.items[i]);
    PUSH(arena, benchmark->configurations, configuration);
}

void benchmark_read_suite(Benchmark *benchmark, const char *path) {
    Arena *arena = benchmark->arena;
    cJSON *document = document_read(path, "hunch-bench-suite", 2); // version 1 has no projects
    document_check_members(document, "format version programs configurations reference", path);
    Entry suite = {arena, document, path};
    size_t index = 0;
    for (const cJSON *item = first_item(&suite, "programs"); item; item = item->next) {
        Entry entry = {arena, item, arena_format(arena, "%s: programs[%zu]", path, index++)};
        Workload workload = read_workload(&entry, path_directory(arena, path));
        for (size_t i = 0; i < benchmark->workloads.count; i++)
            if (!strcmp(benchmark->workloads.items[i].name, workload.name))
                fail("%s: two programs are named '%s'", entry.place, workload.name);
        PUSH(arena, benchmark->workloads, workload);
    }
    if (!index)
        fail("%s: \"programs\" must hold at least one program", path);
    index = 0;
    for (const cJSON *item = first_item(&suite, "configurations"); item; item = item->next) {
        Entry entry = {arena, item, arena_format(arena, "%s: configurations[%zu]", path, index++)};
        document_check_members(item, "name compiler flags", entry.place);
        benchmark_add_configuration(benchmark, read_string(&entry, "name", true),
                                    read_string(&entry, "compiler", false), read_strings(&entry, "flags"));
    }
    if (!benchmark->reference_name)
        benchmark->reference_name = read_string(&suite, "reference", false);
    cJSON_Delete(document);
}
