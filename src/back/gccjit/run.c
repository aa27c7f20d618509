// Runs GCC on each partition, in a child process: they run side by side, and a crash there cannot take hunch with it.
#include "emitter.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_RUNNING = 8 };

typedef struct GccRun {
    pid_t child;
    const char *assembly_path, *log_path, *remarks_path, *directory;
} GccRun;

// GCC writes it to "gccaux.su" in the working directory.
static void request_stack_usage(Emitter *emitter, const char *directory) {
    if (chdir(directory) != 0)
        _exit(1);
    gcc_jit_context_add_command_line_option(emitter->jit, "-fstack-usage");
}

static const char *notes_path(Arena *arena, const GccRun *run) {
    return arena_format(arena, "%s/notes", run->directory);
}

static void request_coverage(Emitter *emitter, const char *notes) {
    if (is_chosen(emitter->first->symbol->options.is_counted, true))
        gcc_jit_context_add_command_line_option(emitter->jit, "-fprofile-arcs");
    gcc_jit_context_add_command_line_option(emitter->jit, "-ftest-coverage");
    gcc_jit_context_add_command_line_option(emitter->jit, arena_format(&emitter->arena, "-fprofile-note=%s", notes));
}

static _Noreturn void compile_partition(const BackPlan *plan, int partition, const GccRun *run) {
    const BackOptions *options = plan->options;
    const Function *first = plan->partitions.items[partition].first;
    Emitter emitter = {.plan = plan,
                       options,
                       partition,
                       first,
                       is_optimized(options, first),
                       uses_alias_types(options, first),
                       has_builtins(options, first),
                       protects_stack(options, first)};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    mkdir(run->directory, 0700);
    setenv("TMPDIR", run->directory, true); // so that GCC's files go with ours
    dup2(open(run->log_path, O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
    emitter.symbols = NEW_ARRAY(&emitter.arena, Emitted, plan->module->symbols.count);
    emitter.locations = NEW_ARRAY(&emitter.arena, gcc_jit_location *, plan->places.count + 1);
    emitter.jit = gcc_jit_context_acquire();
    const char *counts = arena_format(&emitter.arena, "%s/counts", run->directory);
    set_options(&emitter, write_counts(plan, partition, counts) ? counts : NULL);
    if (plan->module->remarks)
        gcc_jit_context_add_command_line_option(emitter.jit, remarks_option(&emitter.arena, run->remarks_path));
    if (options->coverage_stem)
        request_coverage(&emitter, notes_path(&emitter.arena, run));
    if (options->stack_usage)
        request_stack_usage(&emitter, run->directory);
    make_types(&emitter);
    declare_definitions(&emitter);
    FOR_EACH_FUNCTION (function, plan->module)
        if (home_of(plan, function->symbol) == partition)
            emit_function(&emitter, function);
    gcc_jit_context_compile_to_file(emitter.jit, GCC_JIT_OUTPUT_KIND_ASSEMBLER, run->assembly_path);
    _exit(gcc_jit_context_get_first_error(emitter.jit) != NULL);
}

// Only GCC can tell whether the constraints of an asm can be met. Its message starts with the place that we gave it.
static void report_bad_asm(BackPlan *plan, const Function *function, const char *log) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (statement, block) {
            if (statement->opcode != OP_EXTENDED_ASM || !place_number(plan, function, statement))
                continue;
            Location at = location_for_gcc(plan, place_number(plan, function, statement));
            const char *start = arena_format(&plan->arena, "%s:%u:%u: error: ", at.file, at.line, at.column),
                       *message = strstr(log, start);
            if (message)
                fail_at(statement->location, "%.*s", (int)strcspn(message + strlen(start), "\n"),
                        message + strlen(start));
        }
    }
}

static bool is_blamed(const char *log, const char *flag) {
    const char *value = strchr(flag, '=');
    return strstr(log, flag) || (value && strstr(log, "bad value") && strstr(log, value + 1));
}

static _Noreturn void report_failure(BackPlan *plan, int partition, const GccRun *run, int status) {
    const char *log = file_try_read(&plan->arena, run->log_path, NULL), *source = plan->module->source;
    // On a full disk the log itself cannot be written.
    if ((WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ) || !log || strstr(log, strerror(ENOSPC)) ||
        strstr(log, strerror(EFBIG)) || (!*log && !WIFSIGNALED(status)))
        fail("cannot write temporary files for '%s' in '%s': no space is left", source,
             path_directory(&plan->arena, path_directory(&plan->arena, run->log_path)));
    if (strstr(log, "out of memory") || strstr(log, "memory exhausted") || strstr(log, "bad_alloc") ||
        strstr(log, strerror(ENOMEM)) || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
        fail("out of memory while generating code for '%s'", source);
    for (size_t i = 0; i < plan->options->flags.count; i++)
        if (is_blamed(log, plan->options->flags.items[i]))
            fail_usage("the code generator does not accept '%s'", plan->options->flags.items[i]);
    FOR_EACH_FUNCTION (function, plan->module) {
        const Symbol *symbol = function->symbol;
        Strings own = symbol->options.flags;
        for (size_t i = 0; home_of(plan, symbol) == partition && i < own.count; i++)
            if (is_blamed(log, own.items[i]))
                fail_at(symbol->location, "the code generator does not accept '%s' for '%s'", own.items[i],
                        symbol->source_name);
        if (home_of(plan, symbol) == partition)
            report_bad_asm(plan, function, log);
    }
    if (getenv("HUNCH_SHOW_BACKEND_LOG"))
        fputs(log, stderr);
    fail_internal("code generation failed for '%s'; HUNCH_SHOW_BACKEND_LOG=1 shows the details", source);
}

static GccRun start_run(BackPlan *plan, size_t partition) {
    Arena *arena = &plan->arena;
    GccRun run = {0, temporary_path(arena, ".s"), temporary_path(arena, ".log"), temporary_path(arena, ".txt"),
                  temporary_path(arena, "")};
    fflush(NULL);
    if ((run.child = fork()) < 0)
        fail("cannot start the code generator: %s", strerror(errno));
    if (!run.child)
        compile_partition(plan, (int)partition, &run);
    return run;
}

static void finish_run(BackPlan *plan, int partition, const GccRun *run, MachineFile *machine) {
    int status = 0;
    while (waitpid(run->child, &status, 0) < 0 && errno == EINTR)
        continue;
    // Some misuses of libgccjit are only printed, and leave the context without an error.
    if (status || strstr(file_read(&plan->arena, run->log_path, NULL), "libgccjit.so: error"))
        report_failure(plan, partition, run, status);
    machine_parse(machine, file_read(&plan->arena, run->assembly_path, NULL));
    if (plan->module->remarks)
        read_gcc_remarks(plan, run->remarks_path);
    if (plan->options->coverage_stem)
        write_coverage_notes(plan, partition, notes_path(&plan->arena, run));
    if (plan->options->stack_usage)
        add_stack_usage(plan, file_read(&plan->arena, arena_format(&plan->arena, "%s/gccaux.su", run->directory), NULL),
                        plan->options->stack_usage);
    const char *paths[] = {run->assembly_path, run->log_path, run->remarks_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        unlink(paths[i]);
}

void run_gcc(BackPlan *plan, MachineFile *machine) {
    GccRun *runs = NEW_ARRAY(&plan->arena, GccRun, plan->partitions.count);
    for (size_t i = 0, started = 0; i < plan->partitions.count; i++) {
        for (; started < MINIMUM(i + MOST_RUNNING, plan->partitions.count); started++)
            runs[started] = start_run(plan, started);
        finish_run(plan, (int)i, &runs[i], machine);
    }
}
