// Runs GCC on each partition, in a child process: they run side by side, and a crash there cannot take hunch with it.
#include "emitter.h"
#include "remarks.h"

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

typedef struct Run {
    pid_t child;
    const char *assembly_path, *log_path, *remarks_path, *directory;
} Run;

// GCC writes it to "gccaux.su" in the working directory, which is also the one that debug information names.
static void request_stack_usage(Emitter *emitter, const char *directory) {
    const char *own = get_current_dir_name();
    if (!own || chdir(directory) != 0)
        _exit(1);
    emitter->wants_locations = true;
    gcc_jit_context_add_command_line_option(emitter->jit, "-fstack-usage");
    gcc_jit_context_add_command_line_option(emitter->jit,
                                            arena_format(&emitter->arena, "-fdebug-prefix-map=%s=%s",
                                                         get_current_dir_name(), debug_name(emitter->plan, own)));
}

static const char *notes_path(Arena *arena, const Run *run) { return arena_format(arena, "%s/notes", run->directory); }

static void request_coverage(Emitter *emitter, const char *notes) {
    emitter->wants_locations = true;
    gcc_jit_context_add_command_line_option(emitter->jit, "-fprofile-arcs");
    gcc_jit_context_add_command_line_option(emitter->jit, "-ftest-coverage");
    gcc_jit_context_add_command_line_option(emitter->jit, arena_format(&emitter->arena, "-fprofile-note=%s", notes));
}

static _Noreturn void compile_partition(const Plan *plan, int partition, const Run *run) {
    const BackOptions *options = plan->options;
    Emitter emitter = {.plan = plan, .options = options, .partition = partition, .wants_locations = options->debug};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    mkdir(run->directory, 0700);
    setenv("TMPDIR", run->directory, true); // so that GCC's files go with ours
    dup2(open(run->log_path, O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
    emitter.symbols = NEW_ARRAY(&emitter.arena, Emitted, plan->module->symbols.count);
    emitter.jit = gcc_jit_context_acquire();
    set_options(&emitter);
    if (plan->module->remarks)
        request_backend_remarks(&emitter, run->remarks_path);
    if (options->coverage_stem)
        request_coverage(&emitter, notes_path(&emitter.arena, run));
    if (options->stack_usage)
        request_stack_usage(&emitter, run->directory);
    make_types(&emitter);
    declare_definitions(&emitter);
    FOR_EACH_FUNCTION (function, plan->module)
        if (plan->home[function->symbol->id] == partition)
            emit_function(&emitter, function);
    gcc_jit_context_compile_to_file(emitter.jit, GCC_JIT_OUTPUT_KIND_ASSEMBLER, run->assembly_path);
    _exit(gcc_jit_context_get_first_error(emitter.jit) != NULL);
}

// Only GCC can tell whether the constraints of an asm can be met. Its message starts with the place that we gave it.
static void report_bad_asm(Plan *plan, const char *log) {
    FOR_EACH_FUNCTION (function, plan->module) {
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (statement, block) {
                Location at = statement->location;
                if (statement->opcode != OP_EXTENDED_ASM || !at.file)
                    continue;
                const char *place =
                    arena_format(&plan->arena, "%s:%u:%u: error: ", at.file, at.line, MINIMUM(at.column, 1000));
                const char *message = strstr(log, place);
                if (message)
                    fail_at(at, "%.*s", (int)strcspn(message + strlen(place), "\n"), message + strlen(place));
            }
        }
    }
}

static bool is_blamed(const char *log, const char *flag) {
    const char *value = strchr(flag, '=');
    return strstr(log, flag) || (value && strstr(log, "bad value") && strstr(log, value + 1));
}

static _Noreturn void report_failure(Plan *plan, int partition, const Run *run, int status) {
    const char *log = without_context_marks(file_try_read(&plan->arena, run->log_path, NULL)),
               *source = plan->module->source;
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
        Strings own = split_string(&plan->arena, symbol->options ? symbol->options : "", " ");
        for (size_t i = 0; plan->home[symbol->id] == partition && i < own.count; i++)
            if (is_blamed(log, own.items[i]))
                fail_at(symbol->location, "the code generator does not accept '%s' for '%s'", own.items[i],
                        symbol->source_name);
    }
    report_bad_asm(plan, log);
    if (getenv("HUNCH_SHOW_BACKEND_LOG"))
        fputs(log, stderr);
    fail_internal("code generation failed for '%s'; HUNCH_SHOW_BACKEND_LOG=1 shows the details", source);
}

static Run start_run(Plan *plan, size_t partition) {
    Arena *arena = &plan->arena;
    Run run = {0, temporary_path(arena, ".s"), temporary_path(arena, ".log"), temporary_path(arena, ".txt"),
               temporary_path(arena, "")};
    fflush(NULL);
    if ((run.child = fork()) < 0)
        fail("cannot start the code generator: %s", strerror(errno));
    if (!run.child)
        compile_partition(plan, (int)partition, &run);
    return run;
}

static void finish_run(Plan *plan, int partition, const Run *run, Map *files, Text *assembly) {
    int status = 0;
    while (waitpid(run->child, &status, 0) < 0 && errno == EINTR)
        continue;
    // Some misuses of libgccjit are only printed, and leave the context without an error.
    if (status || strstr(file_read(&plan->arena, run->log_path, NULL), "libgccjit.so: error"))
        report_failure(plan, partition, run, status);
    add_partition_assembly(plan, partition, file_read(&plan->arena, run->assembly_path, NULL), files, assembly);
    if (plan->module->remarks)
        read_backend_remarks(plan, partition, run->remarks_path);
    if (plan->options->coverage_stem)
        write_coverage_notes(plan, partition, notes_path(&plan->arena, run));
    if (plan->options->stack_usage)
        add_stack_usage(plan, file_read(&plan->arena, arena_format(&plan->arena, "%s/gccaux.su", run->directory), NULL),
                        plan->options->stack_usage);
    const char *paths[] = {run->assembly_path, run->log_path, run->remarks_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        unlink(paths[i]);
}

// Only a pipeline that leaves out required-inline gets this far with a question for the compiler.
static void refuse_queries(const Plan *plan) {
    static const char *const NAMES[] = {QUERY_CONSTANT,  QUERY_OBJECT_SIZE, QUERY_DYNAMIC_SIZE,
                                        QUERY_SUBOBJECT, QUERY_ARGUMENTS,   QUERY_ARGUMENT_COUNT};
    bool has_any = false;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        has_any |= ir_find_symbol(plan->module, NAMES[i]) != NULL;
    FOR_EACH_FUNCTION (function, plan->module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (call, block)
                for (size_t i = 0; has_any && plan->home[function->symbol->id] != NOWHERE && i < COUNT_OF(NAMES); i++)
                    if (ir_calls(call, NAMES[i]))
                        fail_at(call->location, "'%s' needs the pass required-inline", NAMES[i]);
}

// The `error` and `warning` attributes speak of the calls that GCC has not removed either.
static void report_forbidden_calls(const Plan *plan) {
    bool fails = false;
    FOR_EACH_FUNCTION (function, plan->module) {
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (call, block) {
                const Symbol *callee = ir_direct_callee(call);
                if (!callee || !(callee->call_error || callee->call_warning) || !plan->is_named[callee->id] ||
                    plan->home[function->symbol->id] == NOWHERE)
                    continue;
                diagnose(callee->call_error ? SEVERITY_ERROR : SEVERITY_WARNING, call->location, "call to '%s': %s",
                         callee->source_name, callee->call_error ? callee->call_error : callee->call_warning);
                for (const Context *context = call->context; context; context = context->parent)
                    diagnose(SEVERITY_NOTE, context->location, "in '%s', inlined here", context->callee);
                fails |= callee->call_error != NULL;
            }
        }
    }
    if (fails)
        fail_with_status(EXIT_BAD_INPUT);
}

// gdb prints the symbol that a pointer points into, unless that has no size.
static void hide_string_names(const Plan *plan, Text *assembly) {
    const Module *module = plan->module;
    for (size_t i = 0; i < module->symbols.count; i++) {
        const Symbol *symbol = module->symbols.items[i];
        if ((symbol->flags & SYMBOL_STRING) && (symbol->flags & SYMBOL_DEFINED) && plan->home[i] == NOWHERE &&
            has_plain_name(symbol))
            text_format(assembly, "\t.size\t%s, 0\n", symbol->name);
    }
}

void back_emit_assembly(Module *module, const BackOptions *options, Text *assembly) {
    Plan plan = {.module = module, .options = options};
    make_plan(&plan);
    check_intrinsics(&plan);
    refuse_queries(&plan);
    Run *runs = NEW_ARRAY(&plan.arena, Run, plan.partitions.count);
    text_add(assembly, "\t.file\t");
    text_add_quoted(assembly, path_base_name(module->source), strlen(path_base_name(module->source)));
    text_add(assembly, "\n");
    for (size_t i = 0; i < module->assembly.count; i++)
        text_format(assembly, "\t.text\n\t%s\n", module->assembly.items[i]);
    Map files = {0};
    Text code = {0};
    for (size_t i = 0, started = 0; i < plan.partitions.count; i++) {
        for (; started < MINIMUM(i + MOST_RUNNING, plan.partitions.count); started++)
            runs[started] = start_run(&plan, started);
        finish_run(&plan, (int)i, &runs[i], &files, is_described(&plan) ? &code : assembly);
    }
    if (is_described(&plan))
        add_with_debug_information(&plan, code.data ? code.data : "", assembly);
    text_free(&code);
    report_forbidden_calls(&plan);
    add_data_and_directives(&plan, assembly);
    if (is_described(&plan))
        hide_string_names(&plan, assembly);
    arena_free(&plan.arena);
}
