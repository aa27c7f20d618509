// The commands that run, untimed, around those that are measured.
#include "measure/measure.h"

const char *const HOOK_OPTIONS[HOOK_COUNT] = {"--setup", "--prepare", "--conclude", "--cleanup"};

const char *fixture_run(Arena *arena, const Fixture *fixture, Hook hook, const Command *command) {
    if (!fixture->hooks[hook].count)
        return NULL;
    Command own = {.arguments = fixture->hooks[hook],
                   .directory = command->directory,
                   .error_path = command->error_path,
                   .environment = command->environment,
                   .shows_output = command->shows_output};
    Run run = command_measure(&own, false);
    const char *failure = run_failure(arena, &own, &run);
    return failure ? arena_format(arena, "%s '%s' %s", HOOK_OPTIONS[hook], own.arguments.items[0], failure) : NULL;
}

const char *fixture_enter(Arena *arena, const Fixture *fixture, const Command *command) {
    const char *failure = fixture_run(arena, fixture, HOOK_SETUP, command);
    return failure ? failure : fixture_run(arena, fixture, HOOK_PREPARE, command);
}

const char *fixture_leave(Arena *arena, const Fixture *fixture, const Command *command) {
    const char *first = fixture_run(arena, fixture, HOOK_CONCLUDE, command);
    const char *second = fixture_run(arena, fixture, HOOK_CLEANUP, command);
    return first ? first : second;
}
