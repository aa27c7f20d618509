// Runs GCC on each partition, in a child process: they run side by side, and a crash there cannot take hunch with it.
#include "emitter.h"
#include "remarks.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Run {
    pid_t child;
    const char *assembly_path, *log_path, *remarks_path;
} Run;

static _Noreturn void compile_partition(const Plan *plan, int partition, const Run *run) {
    const BackOptions *options = plan->options;
    Emitter emitter = {.plan = plan, .options = options, .partition = partition, .wants_locations = options->debug};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setenv("TMPDIR", path_directory(&emitter.arena, run->log_path), true); // so that GCC's files go with ours
    dup2(open(run->log_path, O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
    emitter.symbols = NEW_ARRAY(&emitter.arena, Emitted, plan->module->symbols.count);
    emitter.jit = gcc_jit_context_acquire();
    set_options(&emitter);
    if (plan->module->remarks)
        request_backend_remarks(&emitter, run->remarks_path);
    make_types(&emitter);
    declare_definitions(&emitter);
    FOR_EACH_FUNCTION (function, plan->module)
        if (plan->home[function->symbol->id] == partition)
            emit_function(&emitter, function);
    gcc_jit_context_compile_to_file(emitter.jit, GCC_JIT_OUTPUT_KIND_ASSEMBLER, run->assembly_path);
    _exit(gcc_jit_context_get_first_error(emitter.jit) != NULL);
}

static _Noreturn void report_failure(Plan *plan, const Run *run, int status) {
    const char *log = file_try_read(&plan->arena, run->log_path, NULL), *source = plan->module->source;
    // On a full disk the log itself cannot be written.
    if ((WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ) || !log || strstr(log, strerror(ENOSPC)) ||
        strstr(log, strerror(EFBIG)) || (!*log && !WIFSIGNALED(status)))
        fail("cannot write temporary files for '%s' in '%s': no space is left", source,
             path_directory(&plan->arena, path_directory(&plan->arena, run->log_path)));
    if (strstr(log, "out of memory") || strstr(log, "memory exhausted") ||
        (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
        fail("out of memory while generating code for '%s'", source);
    for (size_t i = 0; i < plan->options->flags.count; i++) {
        const char *flag = plan->options->flags.items[i], *value = strchr(flag, '=');
        if (strstr(log, flag) || (value && strstr(log, "bad value") && strstr(log, value + 1)))
            fail_usage("the code generator does not accept '%s'", flag);
    }
    if (getenv("HUNCH_SHOW_BACKEND_LOG"))
        fputs(log, stderr);
    fail_internal("code generation failed for '%s'; HUNCH_SHOW_BACKEND_LOG=1 shows the details", source);
}

void back_emit_assembly(Module *module, const BackOptions *options, Text *assembly) {
    Plan plan = {.module = module, .options = options};
    make_plan(&plan);
    Run *runs = NEW_ARRAY(&plan.arena, Run, plan.partitions.count);
    fflush(NULL);
    for (size_t i = 0; i < plan.partitions.count; i++) {
        runs[i] = (Run){0, temporary_path(&plan.arena, ".s"), temporary_path(&plan.arena, ".log"),
                        temporary_path(&plan.arena, ".txt")};
        if ((runs[i].child = fork()) < 0)
            fail("cannot start the code generator: %s", strerror(errno));
        if (!runs[i].child)
            compile_partition(&plan, (int)i, &runs[i]);
    }
    text_add(assembly, "\t.file\t");
    text_add_quoted(assembly, path_base_name(module->source), strlen(path_base_name(module->source)));
    text_add(assembly, "\n");
    for (size_t i = 0; i < module->assembly.count; i++)
        text_format(assembly, "\t.text\n\t%s\n", module->assembly.items[i]);
    Map files = {0};
    for (size_t i = 0; i < plan.partitions.count; i++) {
        int status = 0;
        while (waitpid(runs[i].child, &status, 0) < 0 && errno == EINTR)
            continue;
        // Some misuses of libgccjit are only printed, and leave the context without an error.
        if (status || strstr(file_read(&plan.arena, runs[i].log_path, NULL), "libgccjit.so: error"))
            report_failure(&plan, &runs[i], status);
        add_partition_assembly(&plan, (int)i, file_read(&plan.arena, runs[i].assembly_path, NULL), &files, assembly);
        if (module->remarks)
            read_backend_remarks(&plan, (int)i, runs[i].remarks_path);
        unlink(runs[i].remarks_path);
        unlink(runs[i].assembly_path);
        unlink(runs[i].log_path);
    }
    add_data_and_directives(&plan, assembly);
    arena_free(&plan.arena);
}
