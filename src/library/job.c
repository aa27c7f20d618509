// Contexts, and the child process in which a job runs. Its output, messages and status come back as files.
#include "job.h"
#include "analysis/analysis.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct hunch_context {
    char *resources;
    char *printed;      // by the last job
    const char *notice; // stands for that, if the job could not speak for itself
};

typedef struct Child {
    const hunch_context *context;
    Job job;
    char directory[PATH_MAX];
} Child;

hunch_context *hunch_new_context(const char *resources) {
    hunch_context *context = calloc(1, sizeof *context);
    if (context && resources && !(context->resources = strdup(resources))) {
        free(context);
        return NULL;
    }
    return context;
}

void hunch_free_context(hunch_context *context) {
    if (!context)
        return;
    free(context->resources);
    free(context->printed);
    free(context);
}

const char *hunch_messages(const hunch_context *context) {
    return context->notice ? context->notice : context->printed ? context->printed : "";
}

// ---- In the child

void job_verify(Module *module) {
    Text problem = {0};
    if (!verify_module(module, &problem))
        fail_at((Location){.file = module->source}, "%s", problem.data);
}

static const char *resources_beside(Arena *arena, const char *program) {
    char real[PATH_MAX];
    if (!realpath(program, real))
        return NULL;
    const char *directory = real;
    for (int level = 0; level < 2; level++) {
        directory = path_directory(arena, directory);
        if (file_exists(arena_format(arena, "%s/share/hunch/models", directory)))
            return arena_format(arena, "%s/share/hunch", directory);
    }
    return NULL;
}

static const char *find_resources(Arena *arena) {
    const char *found = resources_beside(arena, "/proc/self/exe"), *path = getenv("PATH");
    Strings directories = split_string(arena, path ? path : "", ":");
    for (size_t i = 0; !found && i < directories.count; i++)
        found = resources_beside(arena, arena_format(arena, "%s/hunch", directories.items[i]));
    return found;
}

static void do_job(const Child *child, Arena *arena) {
    resource_set_directory(child->context->resources ? child->context->resources : find_resources(arena));
    if (child->job.module) {
        FOR_EACH_FUNCTION (function, child->job.module)
            ir_tidy(function);
        job_verify(child->job.module);
    }
    Text output = {0};
    child->job.work(&child->job, &output);
    file_write(arena_format(arena, "%s/output", child->directory), output.data, output.length);
}

static int catch_failure(void *child) {
    static Arena arena;
    jmp_buf on_failure;
    failure_set_handler(&on_failure);
    int status = setjmp(on_failure);
    if (!status)
        do_job(child, &arena);
    return status;
}

static int open_in(const Child *child, const char *name, int flags) {
    char path[PATH_MAX + 16];
    snprintf(path, sizeof path, "%s/%s", child->directory, name);
    return open(path, flags | O_CLOEXEC, 0600);
}

// It leaves by _exit, since the host's exit handlers are not ours to run.
static _Noreturn void be_child(Child *child) {
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    setenv("TMPDIR", child->directory, true);
    dup2(open_in(child, "messages", O_WRONLY | O_CREAT), STDERR_FILENO);
    diagnostics_set_colour(COLOUR_NEVER);
    jmp_buf without_stack;
    failure_set_handler(&without_stack);
    if (setjmp(without_stack))
        _exit(1);
    char status = (char)run_on_deep_stack(catch_failure, child);
    // A host that ignores SIGCHLD could not get an exit status.
    _exit(write(open_in(child, "status", O_WRONLY | O_CREAT), &status, 1) != 1);
}

// ---- In the host, where nothing may call `fail` unguarded

static hunch_bytes read_back(const Child *child, const char *name) {
    int descriptor = open_in(child, name, O_RDONLY);
    if (descriptor < 0)
        return (hunch_bytes){0};
    struct stat status;
    hunch_bytes bytes = {fstat(descriptor, &status) ? NULL : calloc((size_t)status.st_size + 1, 1), 0};
    while (bytes.data && bytes.size < (size_t)status.st_size) {
        ssize_t count = read(descriptor, bytes.data + bytes.size, (size_t)status.st_size - bytes.size);
        if (count > 0) {
            bytes.size += (size_t)count;
        } else if (!count || errno != EINTR) {
            free(bytes.data);
            bytes = (hunch_bytes){0};
        }
    }
    close(descriptor);
    return bytes;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    return (void)status, (void)kind, (void)position, remove(path);
}

static hunch_status give_up(hunch_context *context, const char *notice) {
    context->notice = notice;
    return HUNCH_INTERNAL_ERROR;
}

static hunch_status run_child(hunch_context *context, Child *child, hunch_bytes *result) {
    fflush(NULL); // or the child would write the host's buffers again
    pid_t process = fork();
    if (process < 0)
        return give_up(context, "hunch: error: cannot start a process\n");
    if (!process)
        be_child(child);
    while (waitpid(process, NULL, 0) < 0 && errno == EINTR)
        continue;
    context->printed = read_back(child, "messages").data;
    hunch_bytes ending = read_back(child, "status");
    hunch_status status = ending.size ? (hunch_status)*ending.data
                                      : give_up(context, "hunch: error: the compiler's process did not finish\n");
    free(ending.data);
    if (status == HUNCH_OK && !(*result = read_back(child, "output")).data)
        return give_up(context, "hunch: error: cannot read the compiler's output\n");
    return status;
}

hunch_status job_make_bytes(hunch_context *context, Job job, hunch_bytes *result) {
    *result = (hunch_bytes){0};
    free(context->printed);
    context->notice = context->printed = NULL;
    Child child = {context, job, ""};
    const char *parent = getenv("TMPDIR");
    snprintf(child.directory, sizeof child.directory, "%s/hunch-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(child.directory))
        return give_up(context, "hunch: error: cannot create a temporary directory\n");
    hunch_status status = run_child(context, &child, result);
    nftw(child.directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return status;
}

// The child printed this text from a verified module, so only a lack of memory can stop it.
static Module *parse_guarded(const char *text) {
    jmp_buf on_failure, *outer = failure_set_handler(&on_failure);
    Module *volatile module = NULL;
    if (!setjmp(on_failure))
        module = ir_parse_module("module", text);
    failure_set_handler(outer);
    return module;
}

hunch_status job_make_module(hunch_context *context, Job job, hunch_module **result) {
    hunch_bytes text;
    hunch_status status = job_make_bytes(context, job, &text);
    *result = status == HUNCH_OK ? (hunch_module *)parse_guarded(text.data) : NULL;
    free(text.data);
    return status == HUNCH_OK && !*result ? give_up(context, "hunch: error: out of memory\n") : status;
}
