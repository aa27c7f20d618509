// Picks the subcommand, and runs it on a stack that is deep enough for the front end's limits.
#include "driver/driver.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    int (*run)(int count, char **arguments);
} COMMANDS[] = {{"run", command_run},       {"bench", command_bench},     {"report", command_report},
                {"wcet", command_wcet},     {"train", command_train},     {"eval", command_eval},
                {"forest", command_forest}, {"explore", command_explore}, {"profile", command_profile}};

typedef struct Invocation {
    int (*run)(int count, char **arguments);
    int count;
    char **arguments;
} Invocation;

static int dispatch(void *data) {
    const Invocation *line = data;
    return line->run(line->count, line->arguments);
}

// Bear lists only the commands of programs whose names it knows. So under Bear, hunch starts again as hunch-gcc.
static void show_to_bear(char **arguments) {
    if (!getenv("INTERCEPT_REPORT_DESTINATION") || ends_with(arguments[0], "cc"))
        return;
    Arena arena = {0};
    char *name = arguments[0];
    arguments[0] = arena_format(&arena, "%s-gcc", own_executable(&arena));
    execv(arguments[0], arguments);
    arguments[0] = name; // it is a copy that has no such name beside it
    arena_free(&arena);
}

int main(int count, char **arguments) {
    signal(SIGCHLD, SIG_DFL); // if it were ignored, we could not wait for our children
    Invocation line = {command_compile, count - 1, arguments + 1};
    for (size_t i = 0; count > 1 && i < COUNT_OF(COMMANDS); i++)
        if (!strcmp(arguments[1], COMMANDS[i].name))
            line = (Invocation){COMMANDS[i].run, count - 2, arguments + 2};
    if (line.run == command_compile) {
        show_to_bear(arguments);
        heap_prepare();
    }
    int status = run_on_deep_stack(dispatch, &line);
    if (fflush(stdout) != 0)
        fail("cannot write to standard output: %s", strerror(errno));
    return status;
}
