// Builds every program in every configuration, and has them compared.
// A baseline is a directory of executables, not of times: it runs again, in pairs with today's builds.
#include "measure/measure.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char BASELINE_FORMAT[] = "hunch-bench-baseline";

typedef struct Job {
    const Workload *workload;
    const Configuration *configuration;
    Build *build;
    Contender *contender;
    const char *profile_path, *log_path;
    size_t original; // for a repeat: the job that builds the same thing
} Job;

typedef struct ContenderBuilder {
    Benchmark *benchmark;
    VECTOR(Job) jobs, repeats;
    size_t next;
    pthread_mutex_t lock; // guards `next`, the benchmark's arena and standard error
} ContenderBuilder;

static void append(Arena *arena, Strings *to, Strings words) {
    for (size_t i = 0; i < words.count; i++)
        PUSH(arena, *to, words.items[i]);
}

static Command run_command(Arena *arena, const Benchmark *benchmark, const Job *job, Strings arguments) {
    const Configuration *configuration = job->configuration;
    const Configuration *source =
        configuration->role == ROLE_CONTROL ? &benchmark->configurations.items[configuration->twin] : configuration;
    Command command = {.directory = job->workload->directory};
    if (source->role == ROLE_GIVEN) {
        command.arguments = source->command;
    } else if (job->build->copy) {
        command = project_command(arena, &job->workload->project, job->build->copy, arguments);
        command.arguments.items[0] =
            source->role == ROLE_BASELINE ? job->build->executable : command.arguments.items[0];
    } else {
        PUSH(arena, command.arguments, job->build->executable);
        append(arena, &command.arguments, arguments);
    }
    command.input_path = job->workload->input_path;
    command.timeout = benchmark->timeout;
    return command;
}

static bool needs_training(const Configuration *configuration) {
    for (size_t i = 0; i < configuration->command.count; i++)
        if (!strcmp(configuration->command.items[i], "-fprofile-use"))
            return true;
    return false;
}

// A project's build also compiles probes and tools that the training never runs.
static Strings compiler_words(Arena *arena, const Job *job, bool instruments) {
    Strings result = {0};
    const Strings *words = &job->configuration->command;
    const char *compiler = words->items[0];
    PUSH(arena, result, *compiler != '/' && strchr(compiler, '/') ? path_absolute(arena, compiler) : compiler);
    for (size_t i = 1; i < words->count; i++) {
        bool is_profile = !strcmp(words->items[i], "-fprofile-use");
        PUSH(arena, result,
             is_profile ? arena_format(arena, "-fprofile-%s=%s", instruments ? "generate" : "use", job->profile_path)
                        : words->items[i]);
        if (is_profile && !instruments && (job->build->copy || strstr(path_base_name(compiler), "gcc")))
            PUSH(arena, result, job->build->copy ? "-Wno-missing-profile" : "-Werror=missing-profile");
    }
    append(arena, &result, job->workload->flags);
    return result;
}

// Both steps of a trained build write the same executable, because GCC names its profiles after that.
static Command compile_command(Arena *arena, const Job *job, bool instruments) {
    Command command = {compiler_words(arena, job, instruments), job->workload->build_directory,
                       .error_path = job->log_path};
    append(arena, &command.arguments, job->workload->sources);
    PUSH(arena, command.arguments, "-o");
    PUSH(arena, command.arguments, job->build->executable);
    append(arena, &command.arguments, job->workload->link_flags);
    return command;
}

static const char *run_step(Arena *arena, const char *subject, Command command, Run *run) {
    *run = command_measure(&command, false);
    const char *failure = run_failure(arena, &command, run);
    return failure ? arena_format(arena, "%s %s", subject, failure) : NULL;
}

static const char *compile(Arena *arena, const Job *job, bool instruments, Run *run) {
    if (!job->build->copy)
        return run_step(arena, "the compiler", compile_command(arena, job, instruments), run);
    ProjectBuild build = {job->build->copy, job->log_path, .compiler = compiler_words(arena, job, instruments)};
    const char *failure = project_build(arena, &job->workload->project, &build);
    *run = build.total;
    return failure ? arena_format(arena, "the build failed: %s", failure) : NULL;
}

static const char *build_job(Arena *arena, const Benchmark *benchmark, const Job *job) {
    Run run;
    const char *failure = NULL;
    if (needs_training(job->configuration) && !(failure = compile(arena, job, true, &run))) {
        path_remove(job->profile_path); // what the build itself ran
        failure = run_step(arena, "the training run",
                           run_command(arena, benchmark, job, job->workload->training_arguments), &run);
        if (!failure && !file_exists(job->profile_path))
            failure = "the training run left no profile; does the build use CC and CFLAGS?";
    }
    if (failure || (failure = compile(arena, job, false, &run)))
        return failure;
    job->build->compile_seconds = benchmark->protocol.uses_cpu_time ? run.cpu_seconds
                                  : benchmark->jobs > 1             ? NAN
                                                                    : run.seconds;
    job->build->compiler_peak_bytes = run.peak_bytes;
    return NULL;
}

static void *work(void *argument) {
    ContenderBuilder *builder = argument;
    pthread_mutex_lock(&builder->lock);
    while (builder->next < builder->jobs.count) {
        const Job *job = &builder->jobs.items[builder->next++];
        Arena arena = {0};
        progress_show(arena_format(&arena, "building %s", job->workload->name),
                      (double)(builder->next - 1) / (double)builder->jobs.count);
        pthread_mutex_unlock(&builder->lock);
        const char *failure = build_job(&arena, builder->benchmark, job);
        pthread_mutex_lock(&builder->lock);
        if (failure) {
            job->contender->failure = arena_format(builder->benchmark->arena, "%s", failure);
            show_last_lines(job->log_path);
        }
        arena_free(&arena);
    }
    pthread_mutex_unlock(&builder->lock);
    return NULL;
}

static void build_all(ContenderBuilder *builder) {
    size_t helpers = 0;
    pthread_t *threads = NEW_ARRAY(builder->benchmark->arena, pthread_t, builder->benchmark->jobs);
    pthread_mutex_init(&builder->lock, NULL);
    while (helpers + 1 < builder->benchmark->jobs && pthread_create(&threads[helpers], NULL, work, builder) == 0)
        helpers++;
    work(builder);
    while (helpers)
        pthread_join(threads[--helpers], NULL);
    pthread_mutex_destroy(&builder->lock);
    for (size_t i = 0; i < builder->repeats.count; i++) {
        const Job *repeat = &builder->repeats.items[i], *original = &builder->jobs.items[repeat->original];
        repeat->build->compile_seconds = original->build->compile_seconds;
        repeat->build->compiler_peak_bytes = original->build->compiler_peak_bytes;
        repeat->contender->failure = original->contender->failure;
    }
    progress_show(NULL, 0);
}

static const char *baseline_file(Arena *arena, const char *directory, const Workload *workload, const char *name) {
    const char *key = arena_format(arena, "%s\n%s", workload->name, name);
    return arena_format(arena, "%s/%016" PRIx64, directory, hash_bytes(key, strlen(key)));
}

static void add_twins(Benchmark *benchmark) {
    Arena *arena = benchmark->arena;
    size_t built = benchmark->configurations.count;
    if (benchmark->has_control)
        PUSH(arena, benchmark->configurations,
             ((Configuration){.name = "control", .role = ROLE_CONTROL, .twin = benchmark->reference}));
    if (!benchmark->baseline_path)
        return;
    cJSON_Delete(document_read(arena_format(arena, "%s/baseline.json", benchmark->baseline_path), BASELINE_FORMAT, 1));
    for (size_t i = 0; i < built; i++) {
        const char *name = arena_format(arena, "%s (baseline)", benchmark->configurations.items[i].name);
        PUSH(arena, benchmark->configurations, ((Configuration){.name = name, .role = ROLE_BASELINE, .twin = i}));
    }
}

static bool same_words(Strings left, Strings right) {
    for (size_t i = 0; i < left.count && left.count == right.count; i++)
        if (strcmp(left.items[i], right.items[i]) != 0)
            return false;
    return left.count == right.count;
}

static bool same_project(const Project *left, const Project *right) {
    for (size_t i = 0; i < left->steps.count && left->steps.count == right->steps.count; i++)
        if (!same_words(left->steps.items[i].words, right->steps.items[i].words))
            return false;
    return left->steps.count == right->steps.count &&
           !strcmp(left->directory ? left->directory : "", right->directory ? right->directory : "");
}

// Workloads often differ only in their arguments.
static bool builds_the_same(const Job *left, const Job *right) {
    const Workload *a = left->workload, *b = right->workload;
    return left->configuration == right->configuration && !needs_training(left->configuration) &&
           !strcmp(a->build_directory ? a->build_directory : "", b->build_directory ? b->build_directory : "") &&
           same_words(a->sources, b->sources) && same_words(a->flags, b->flags) &&
           same_words(a->link_flags, b->link_flags) && same_project(&a->project, &b->project);
}

static void plan_build(ContenderBuilder *builder, Job job) {
    Arena *arena = builder->benchmark->arena;
    while (job.original < builder->jobs.count && !builds_the_same(&job, &builder->jobs.items[job.original]))
        job.original++;
    if (job.original < builder->jobs.count) {
        job.build->executable = builder->jobs.items[job.original].build->executable;
        job.build->copy = builder->jobs.items[job.original].build->copy;
        PUSH(arena, builder->repeats, job);
        return;
    }
    const char *directory = temporary_path(arena, "");
    directory_create(directory);
    directory = path_absolute(arena, directory);
    job.build->executable = arena_format(arena, "%s/program", directory);
    job.build->copy = job.workload->project.steps.count ? arena_format(arena, "%s/tree", directory) : NULL;
    job.profile_path = arena_format(arena, "%s/profile", directory);
    job.log_path = arena_format(arena, "%s/log", directory);
    PUSH(arena, builder->jobs, job);
}

static void plan(ContenderBuilder *builder, const Workload *workload, Outcome *outcome) {
    Benchmark *benchmark = builder->benchmark;
    Arena *arena = benchmark->arena;
    const Configuration *configurations = benchmark->configurations.items;
    outcome->builds = NEW_ARRAY(arena, Build, benchmark->configurations.count);
    outcome->contenders = NEW_ARRAY(arena, Contender, benchmark->configurations.count);
    for (size_t i = 0; i < benchmark->configurations.count; i++) {
        Job job = {workload, &configurations[i], &outcome->builds[i], .contender = &outcome->contenders[i]};
        *job.build = (Build){.code_bytes = NAN, .compile_seconds = NAN, .compiler_peak_bytes = NAN};
        if (configurations[i].role == ROLE_BUILT) {
            plan_build(builder, job);
        } else if (configurations[i].role == ROLE_CONTROL) {
            job.build->executable = outcome->builds[benchmark->reference].executable;
            job.build->copy = outcome->builds[benchmark->reference].copy;
        } else if (configurations[i].role == ROLE_BASELINE) {
            job.build->copy = outcome->builds[configurations[i].twin].copy;
            job.build->executable = baseline_file(arena, path_absolute(arena, benchmark->baseline_path), workload,
                                                  configurations[configurations[i].twin].name);
            if (!file_exists(job.build->executable))
                job.contender->failure = "is not in the baseline; save it again";
        }
        job.contender->command = run_command(arena, benchmark, &job, workload->arguments);
        job.build->executable = job.contender->command.arguments.items[0];
    }
}

static void weigh_build(Build *build, Role role) {
    Arena arena = {0};
    Strings files = build->copy && role != ROLE_BASELINE ? project_binaries(&arena, build->copy, build->executable)
                                                         : (Strings){&build->executable, 1, 1};
    for (size_t i = 0; i < files.count; i++) {
        ElfFile file;
        size_t length = 0;
        if (!strchr(files.items[i], '/') || !elf_read(&arena, files.items[i], &file))
            continue;
        build->code_bytes = fmax(build->code_bytes, 0) + (double)elf_code_size(&file);
        const char *bytes = file_read(&arena, files.items[i], &length);
        build->digest = 31 * build->digest + hash_bytes(bytes, length);
    }
    arena_free(&arena);
}

static void measure(Benchmark *benchmark, size_t workload) {
    Outcome *outcome = &benchmark->outcomes[workload];
    const char *label = arena_format(benchmark->arena, "%zu/%zu %s", workload + 1, benchmark->workloads.count,
                                     benchmark->workloads.items[workload].name);
    outcome->is_precise = compare_paired(benchmark->arena, outcome->contenders, benchmark->configurations.count,
                                         benchmark->reference, &benchmark->protocol, label);
    benchmark->peak_floor = fmax(benchmark->peak_floor, peak_bytes_floor());
    for (size_t i = 0; i < benchmark->configurations.count; i++) {
        Build *build = &outcome->builds[i];
        if (!build->copy || file_exists(build->copy))
            weigh_build(build, benchmark->configurations.items[i].role);
        if (benchmark->simulates && benchmark_is_ranked(benchmark, workload, i) &&
            benchmark->configurations.items[i].role != ROLE_CONTROL)
            build->is_simulated =
                command_simulate(benchmark->arena, &outcome->contenders[i].command, &build->simulation);
    }
}

static size_t find_reference(const Benchmark *benchmark) {
    for (size_t i = 0; i < benchmark->configurations.count; i++)
        if (!benchmark->reference_name || !strcmp(benchmark->configurations.items[i].name, benchmark->reference_name))
            return i;
    fail_usage("the reference '%s' is not one of the configurations", benchmark->reference_name);
}

void benchmark_run(Benchmark *benchmark) {
    counters_initialize();
    benchmark->reference = find_reference(benchmark);
    add_twins(benchmark);
    ContenderBuilder builder = {.benchmark = benchmark};
    benchmark->outcomes = NEW_ARRAY(benchmark->arena, Outcome, benchmark->workloads.count);
    for (size_t i = 0; i < benchmark->workloads.count; i++)
        plan(&builder, &benchmark->workloads.items[i], &benchmark->outcomes[i]);
    build_all(&builder);
    for (size_t i = 0; i < benchmark->workloads.count; i++)
        measure(benchmark, i);
}

static void copy_executable(const char *from, const char *to) {
    Arena arena = {0};
    size_t length;
    const char *bytes = file_read(&arena, from, &length);
    file_write(to, bytes, length);
    if (chmod(to, 0755) != 0)
        fail("cannot make '%s' executable", to);
    arena_free(&arena);
}

void benchmark_save_baseline(const Benchmark *benchmark, const char *directory) {
    directory_create(directory);
    cJSON *document = document_create(BASELINE_FORMAT, 1), *files = cJSON_AddArrayToObject(document, "executables");
    for (size_t program = 0; program < benchmark->workloads.count; program++) {
        const Workload *workload = &benchmark->workloads.items[program];
        for (size_t i = 0; i < benchmark->configurations.count; i++) {
            const Configuration *configuration = &benchmark->configurations.items[i];
            if (configuration->role != ROLE_BUILT || !benchmark_is_ranked(benchmark, program, i))
                continue;
            const char *path = baseline_file(benchmark->arena, directory, workload, configuration->name);
            copy_executable(benchmark->outcomes[program].builds[i].executable, path);
            cJSON *entry = json_append_object(files);
            json_add_text(entry, "program", workload->name);
            json_add_text(entry, "configuration", configuration->name);
            json_add_text(entry, "file", path_base_name(path));
        }
    }
    document_write(arena_format(benchmark->arena, "%s/baseline.json", directory), document);
}
