// Runs one command under the clock and PAPI's counters, or under Valgrind.
#include "measure/measure.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define WATCH_SECONDS 0.25 // between looks at how much a program has printed

static bool redirect(int stream, const char *path) {
    int descriptor = open(path ? path : "/dev/null", O_CLOEXEC | (stream ? O_WRONLY | O_CREAT | O_TRUNC : 0), 0666);
    return descriptor >= 0 && dup2(descriptor, stream) == stream;
}

static bool redirect_outputs(const Command *command) {
    bool has_one_log = command->error_path && command->error_path == command->output_path;
    return redirect(1, command->output_path) && (has_one_log ? dup2(1, 2) == 2 : redirect(2, command->error_path));
}

// The child waits for a byte on `gate`, so that the clock and the counters start with the program.
static _Noreturn void become(const Command *command, char **arguments, char **environment, int gate, int report) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char byte;
    if (redirect(0, command->input_path) && (command->shows_output || redirect_outputs(command)) &&
        (!command->directory || chdir(command->directory) == 0) && read(gate, &byte, 1) == 1)
        execvpe(arguments[0], arguments, environment);
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? 126 : 127);
}

// A program that prints without end is stopped once it has taken as much room as is left.
static bool fills_disk(const char *path) {
    struct stat file;
    struct statvfs disk;
    return path && !stat(path, &file) && S_ISREG(file.st_mode) && !statvfs(path, &disk) && disk.f_blocks &&
           (uint64_t)file.st_size > (uint64_t)disk.f_bavail * disk.f_frsize;
}

// Returns when the child has ended, or with the reason to stop it.
static Run watch_child(pid_t child, const Command *command, double deadline) {
    struct pollfd watch = {.fd = (int)syscall(SYS_pidfd_open, child, 0), .events = POLLIN};
    if (watch.fd < 0)
        fail("cannot watch the measured program: %s", strerror(errno));
    Run run = {0};
    while (!run.timed_out && !run.filled_disk) {
        double seconds = fmin(fmax(deadline - counters_clock(), 0), WATCH_SECONDS);
        if (poll(&watch, 1, (int)ceil(seconds * 1000)) > 0)
            break;
        run.timed_out = counters_clock() >= deadline;
        run.filled_disk = fills_disk(command->output_path) || fills_disk(command->error_path);
    }
    close(watch.fd);
    return run;
}

static double seconds_of(struct timeval time) { return (double)time.tv_sec + (double)time.tv_usec * 1e-6; }

// A child that has been forked, and waits at its gate.
typedef struct Child {
    pid_t id;
    int gate[2], report[2];
    CounterSet counters;
    bool is_counted;
    double start;
} Child;

static Child prepare_child(const Command *command, bool counted) {
    counters_initialize();
    Arena arena = {0};
    char **arguments = NEW_ARRAY(&arena, char *, command->arguments.count + 1);
    memcpy(arguments, command->arguments.items, command->arguments.count * sizeof *arguments);
    char **environment = process_environment(&arena, &command->environment);
    Child child = {.is_counted = counted};
    if (pipe2(child.gate, O_CLOEXEC) || pipe2(child.report, O_CLOEXEC | O_NONBLOCK) || (child.id = fork()) < 0)
        fail("cannot start '%s': %s", arguments[0], strerror(errno));
    if (!child.id)
        become(command, arguments, environment, child.gate[0], child.report[1]);
    if (counted)
        child.counters = counters_start(child.id);
    arena_free(&arena);
    return child;
}

static void release_child(Child *child, const Command *command) {
    child->start = counters_clock();
    if (write(child->gate[1], "", 1) != 1)
        fail("cannot start '%s': %s", command->arguments.items[0], strerror(errno));
}

static Run await_child(Child *child, const Command *command, double timeout) {
    Run run = timeout > 0 ? watch_child(child->id, command, child->start + timeout) : (Run){0};
    if (run.timed_out || run.filled_disk)
        kill(-child->id, SIGKILL);
    int status = 0;
    struct rusage usage;
    while (wait4(child->id, &status, 0, &usage) < 0)
        if (errno != EINTR)
            fail("cannot wait for '%s': %s", command->arguments.items[0], strerror(errno));
    run.seconds = counters_clock() - child->start;

    for (int i = 0; i < COUNTER_COUNT; i++)
        run.counters[i] = NAN;
    if (child->is_counted)
        counters_stop(&child->counters, run.counters);
    if (read(child->report[0], &run.start_error, sizeof run.start_error) <= 0)
        run.start_error = 0;
    run.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    run.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    run.system_seconds = seconds_of(usage.ru_stime);
    run.cpu_seconds = seconds_of(usage.ru_utime) + run.system_seconds;
    // PAPI attaches to another process only where the hardware counts; the kernel keeps the software events anyway.
    if (isnan(run.counters[COUNTER_TASK_CLOCK]))
        run.counters[COUNTER_TASK_CLOCK] = run.cpu_seconds * 1e9;
    if (isnan(run.counters[COUNTER_PAGE_FAULTS]))
        run.counters[COUNTER_PAGE_FAULTS] = (double)(usage.ru_minflt + usage.ru_majflt);
    run.peak_bytes = (double)usage.ru_maxrss * 1024;
    for (int end = 0; end < 2; end++) {
        close(child->gate[end]);
        close(child->report[end]);
    }
    return run;
}

Run command_measure(const Command *command, bool counted) {
    Child child = prepare_child(command, counted);
    release_child(&child, command);
    return await_child(&child, command, command->timeout);
}

void commands_measure_together(const Command *commands, size_t count, Run *runs) {
    Arena arena = {0};
    Child *children = NEW_ARRAY(&arena, Child, count);
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET((size_t)sched_getcpu(), &core);
    for (size_t i = 0; i < count; i++) {
        children[i] = prepare_child(&commands[i], true);
        if (sched_setaffinity(children[i].id, sizeof core, &core) != 0)
            fail("cannot keep '%s' on one core: %s", commands[i].arguments.items[0], strerror(errno));
    }
    for (size_t i = 0; i < count; i++)
        release_child(&children[i], &commands[i]);
    for (size_t i = 0; i < count; i++)
        runs[i] = await_child(&children[i], &commands[i], commands[i].timeout * (double)count);
    arena_free(&arena);
}

const char *run_failure(Arena *arena, const Command *command, const Run *run) {
    if (run->start_error)
        return arena_format(arena, "could not start: %s", strerror(run->start_error));
    if (run->filled_disk)
        return "printed enough to take half the free space of its file system";
    if (run->timed_out)
        return arena_format(arena, "did not end within %g s", command->timeout);
    if (run->signal)
        return arena_format(arena, "crashed: %s", strsignal(run->signal));
    return run->status ? arena_format(arena, "exited with status %d", run->status) : NULL;
}

double peak_bytes_floor(void) {
    const char *nothing = "/dev/null";
    return command_measure(&(Command){.arguments = {&nothing, 1, 1}}, false).peak_bytes;
}
