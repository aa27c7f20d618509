// Starting other programs.
#include "support/support.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t running_child;

static bool is_overridden(const Strings *additions, const char *variable) {
    size_t length = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < additions->count; i++)
        if (!strncmp(additions->items[i], variable, length))
            return true;
    return false;
}

char **process_environment(Arena *arena, const Strings *additions) {
    Strings environment = {0};
    for (size_t i = 0; i < additions->count; i++)
        PUSH(arena, environment, additions->items[i]);
    for (char **variable = environ; *variable; variable++)
        if (!is_overridden(additions, *variable))
            PUSH(arena, environment, *variable);
    PUSH(arena, environment, NULL);
    return (char **)environment.items;
}

int process_run(const Process *process) {
    Arena arena = {0};
    char **arguments = NEW_ARRAY(&arena, char *, process->arguments.count + 1);
    memcpy(arguments, process->arguments.items, process->arguments.count * sizeof *arguments);
    char **environment = process_environment(&arena, &process->environment);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    const char *paths[] = {process->input_path, process->output_path, process->error_path};
    for (int stream = 0; stream < 3; stream++)
        if (paths[stream])
            posix_spawn_file_actions_addopen(&actions, stream, paths[stream],
                                             stream ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY, 0666);
    fflush(NULL);
    pid_t child;
    int cause = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    arena_free(&arena);
    if (cause)
        fail("cannot run '%s': %s", process->arguments.items[0], strerror(cause));

    running_child = child;
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            fail("cannot wait for '%s': %s", process->arguments.items[0], strerror(errno));
    running_child = 0;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void process_stop_child(int signal_number) {
    if (running_child && kill(running_child, signal_number) == 0)
        waitpid(running_child, NULL, 0);
}

double monotonic_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
