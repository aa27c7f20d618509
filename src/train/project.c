// Samples from a project that builds itself: one instrumented build in a copy, and a profile for each run.
#include "measure/measure.h"
#include "options/options.h"
#include "training.h"

#include <string.h>

Strings train_collect_project(Arena *arena, const Project *project, const Strings *flags, const Strings *runs,
                              size_t run_count) {
    const char *work = temporary_path(arena, "");
    directory_create(work);
    work = path_absolute(arena, work);
    const char *profile = arena_format(arena, "%s/profile", work), *kept = arena_format(arena, "%s/ir", work);
    ProjectBuild build = {arena_format(arena, "%s/project", work), .log_path = arena_format(arena, "%s/log", work)};
    PUSH(arena, build.compiler, own_executable(arena));
    PUSH(arena, build.compiler, "-O2");
    for (size_t i = 0; i < flags->count; i++)
        PUSH(arena, build.compiler, flags->items[i]);
    PUSH(arena, build.compiler, arena_format(arena, "-fprofile-generate=%s", profile));
    PUSH(arena, build.compiler, arena_format(arena, "--keep-ir=%s", kept));
    progress_show("building", 0);
    const char *failure = project_build(arena, project, &build);
    if (failure) {
        show_last_lines(build.log_path);
        fail("the project does not build: %s", failure);
    }
    Strings samples = {0};
    for (size_t i = 0; i < run_count; i++) {
        progress_show("running", (double)i / (double)run_count);
        path_remove(profile); // the build's own programs count too
        Command command = project_command(arena, project, build.copy, runs[i]);
        command.error_path = build.log_path;
        Run run = command_measure(&command, false);
        if ((failure = run_failure(arena, &command, &run))) {
            show_last_lines(build.log_path);
            fail("'%s' %s", runs[i].items[0], failure);
        }
        if (!file_exists(profile))
            fail("'%s' ran no code that was built with hunch's flags; pass {CC} and {CFLAGS} on in --build",
                 runs[i].items[0]);
        PUSH(arena, samples, arena_format(arena, "%s/run-%zu.samples", work, i + 1));
        const char *words[] = {"-O2", kept, arena_format(arena, "-fprofile-use=%s", profile), "-o", LAST(samples)};
        Strings all = {0};
        for (size_t word = 0; word < COUNT_OF(words) + flags->count; word++)
            if (word < COUNT_OF(words) || strcmp(flags->items[word - COUNT_OF(words)], "-flto") != 0)
                PUSH(arena, all, word < COUNT_OF(words) ? words[word] : flags->items[word - COUNT_OF(words)]);
        Options options = options_parse(arena, &all);
        train_collect_request(&options, &(CollectRequest){0});
    }
    progress_show(NULL, 0);
    return samples;
}
