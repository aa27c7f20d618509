// Picks the subcommand, and runs it on a stack that is deep enough for the front end's limits.
#include "hunch/driver.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int count, char **arguments);
} COMMANDS[] = {{"run", command_run},       {"bench", command_bench},    {"report", command_report},
                {"wcet", command_wcet},     {"train", command_train},    {"eval", command_eval},
                {"forest", command_forest}, {"explore", command_explore}};

typedef struct Invocation {
    int count;
    char **arguments;
} Invocation;

static int dispatch(void *data) {
    Invocation line = *(Invocation *)data;
    for (size_t i = 0; line.count && i < COUNT_OF(COMMANDS); i++)
        if (!strcmp(line.arguments[0], COMMANDS[i].name))
            return COMMANDS[i].run(line.count - 1, line.arguments + 1);
    return command_compile(line.count, line.arguments);
}

int main(int count, char **arguments) {
    signal(SIGCHLD, SIG_DFL); // if it were ignored, we could not wait for our children
    int status = run_on_deep_stack(dispatch, &(Invocation){count - 1, arguments + 1});
    if (fflush(stdout) != 0)
        fail("cannot write to standard output: %s", strerror(errno));
    return status;
}
