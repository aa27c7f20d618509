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
    const char *profile_path, *log_path, *witness;
    const char *layout_flag; // of the build in hand, or NULL
    size_t original;         // for a repeat: the job that builds the same thing
} Job;

typedef struct ContenderBuilder {
    Benchmark *benchmark;
    VECTOR(Job) jobs, repeats;
    Strings layout_flags; // for every layout but the first
    size_t next;
    pthread_mutex_t lock; // guards `next`, the benchmark's arena and standard error
} ContenderBuilder;

// A control and a baseline run as their twin does.
static const Configuration *source_of(const Benchmark *benchmark, const Configuration *configuration) {
    bool is_twin = configuration->role == ROLE_CONTROL || configuration->role == ROLE_BASELINE;
    return is_twin ? &benchmark->configurations.items[configuration->twin] : configuration;
}

static const Fixture *fixture_of(const Benchmark *benchmark, const Job *job) {
    const Configuration *source = source_of(benchmark, job->configuration);
    return source->role == ROLE_GIVEN ? &source->fixture : &job->workload->fixture;
}

static Command run_command(Arena *arena, const Benchmark *benchmark, const Job *job, Strings arguments, size_t layout) {
    const Configuration *source = source_of(benchmark, job->configuration);
    const char *executable = layout_path(arena, job->build->executable, layout);
    Command command = {.directory = job->workload->directory};
    if (source->role == ROLE_GIVEN) {
        words_append(arena, &command.arguments, source->command);
    } else if (job->build->copy) {
        command =
            project_command(arena, &job->workload->project, layout_path(arena, job->build->copy, layout), arguments);
    } else {
        PUSH(arena, command.arguments, executable);
        words_append(arena, &command.arguments, arguments);
    }
    if (job->configuration->role == ROLE_BASELINE)
        command.arguments.items[0] = executable;
    command.input_path = job->workload->input_path;
    command.environment = fixture_of(benchmark, job)->environment;
    command.timeout = benchmark->timeout;
    return command;
}

static bool needs_training(const Configuration *configuration) {
    for (size_t i = 0; i < configuration->command.count; i++)
        if (!strcmp(configuration->command.items[i], "-fprofile-use"))
            return true;
    return false;
}

static const char *compiler_of(Arena *arena, const Configuration *configuration) {
    const char *compiler = configuration->command.items[0];
    return *compiler != '/' && strchr(compiler, '/') ? path_absolute(arena, compiler) : compiler;
}

// A project's build also compiles probes and tools that the training never runs.
static Strings compiler_words(Arena *arena, const Job *job, bool instruments) {
    Strings result = {0};
    const Strings *words = &job->configuration->command;
    const char *compiler = compiler_of(arena, job->configuration);
    PUSH(arena, result, compiler);
    for (size_t i = 1; i < words->count; i++) {
        bool is_profile = !strcmp(words->items[i], "-fprofile-use");
        PUSH(arena, result,
             is_profile ? arena_format(arena, "-fprofile-%s=%s", instruments ? "generate" : "use", job->profile_path)
                        : words->items[i]);
        if (is_profile && !instruments && (job->build->copy || strstr(path_base_name(compiler), "gcc")))
            PUSH(arena, result, job->build->copy ? "-Wno-missing-profile" : "-Werror=missing-profile");
    }
    words_append(arena, &result, job->workload->flags);
    if (job->layout_flag)
        PUSH(arena, result, job->layout_flag);
    return result;
}

// Both steps of a trained build write the same executable, because GCC names its profiles after that.
static Command compile_command(Arena *arena, const Job *job, bool instruments) {
    Command command = {compiler_words(arena, job, instruments), job->workload->build_directory,
                       .error_path = job->log_path};
    words_append(arena, &command.arguments, job->workload->sources);
    PUSH(arena, command.arguments, "-o");
    PUSH(arena, command.arguments, job->build->executable);
    words_append(arena, &command.arguments, job->workload->link_flags);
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
    ProjectBuild build = {job->build->copy, job->log_path, .compiler = compiler_words(arena, job, instruments),
                          .witness = instruments || job->layout_flag ? NULL : job->witness};
    const char *failure = project_build(arena, &job->workload->project, &build);
    *run = build.total;
    return failure ? arena_format(arena, "the build failed: %s", failure) : NULL;
}

static const char *train(Arena *arena, const Benchmark *benchmark, const Job *job) {
    Run run;
    const char *failure = compile(arena, job, true, &run);
    if (failure)
        return failure;
    const Fixture *fixture = fixture_of(benchmark, job);
    Command command = run_command(arena, benchmark, job, job->workload->training_arguments, 0);
    command.error_path = job->log_path;
    if ((failure = fixture_enter(arena, fixture, &command)))
        return failure;
    path_remove(job->profile_path); // what the build itself ran
    run = command_measure(&command, false);
    run.status = benchmark->protocol.ignores_failure ? 0 : run.status;
    if ((failure = run_failure(arena, &command, &run)))
        return arena_format(arena, "the training run %s", failure);
    if (!file_exists(job->profile_path))
        return "the training run left no profile; does the build use CC and CFLAGS?";
    return fixture_leave(arena, fixture, &command);
}

// Each is built where the first layout will be, since profiles and binaries hold paths, and is then moved aside.
static const char *build_layouts(Arena *arena, Job job, Strings flags) {
    const char *built = job.build->copy ? job.build->copy : job.build->executable, *failure = NULL;
    for (size_t i = 0; i < flags.count && !failure; i++) {
        Run run;
        job.layout_flag = flags.items[i];
        if (!(failure = compile(arena, &job, false, &run)) && rename(built, layout_path(arena, built, i + 1)) != 0)
            failure = "the compiler wrote no executable";
    }
    return failure;
}

static const char *build_job(Arena *arena, const ContenderBuilder *builder, const Job *job) {
    const Benchmark *benchmark = builder->benchmark;
    Run run;
    const char *failure = needs_training(job->configuration) ? train(arena, benchmark, job) : NULL;
    if (failure || (failure = build_layouts(arena, *job, builder->layout_flags)) ||
        (failure = compile(arena, job, false, &run)))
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
        const char *failure = build_job(&arena, builder, job);
        pthread_mutex_lock(&builder->lock);
        if (failure) {
            job->contender->failure = arena_format(builder->benchmark->arena, "%s", failure);
            show_last_lines(job->log_path);
        } else if (job->witness) {
            const char *doubt = witness_complaint(&arena, job->witness, compiler_words(&arena, job, false));
            job->build->doubt = doubt ? arena_format(builder->benchmark->arena, "%s", doubt) : NULL;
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
        repeat->build->doubt = original->build->doubt;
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

static bool same_project(const Project *left, const Project *right) {
    for (size_t i = 0; i < left->steps.count && left->steps.count == right->steps.count; i++)
        if (!words_equal(left->steps.items[i].words, right->steps.items[i].words))
            return false;
    return left->steps.count == right->steps.count &&
           !strcmp(left->directory ? left->directory : "", right->directory ? right->directory : "");
}

// Workloads often differ only in their arguments.
static bool builds_the_same(const Job *left, const Job *right) {
    const Workload *a = left->workload, *b = right->workload;
    return left->configuration == right->configuration && !needs_training(left->configuration) &&
           !strcmp(a->build_directory ? a->build_directory : "", b->build_directory ? b->build_directory : "") &&
           words_equal(a->sources, b->sources) && words_equal(a->flags, b->flags) &&
           words_equal(a->link_flags, b->link_flags) && same_project(&a->project, &b->project);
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
    if (job.workload->project.directory)
        job.witness =
            witness_create(arena, arena_format(arena, "%s/cc", directory), compiler_of(arena, job.configuration));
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
            else if (!file_exists(layout_path(arena, job.build->executable, builder->layout_flags.count)))
                job.contender->failure = "has fewer layouts in the baseline; save it again with --layouts";
        }
        job.contender->fixture = *fixture_of(benchmark, &job);
        job.contender->command = run_command(arena, benchmark, &job, workload->arguments, 0);
        for (size_t layout = 1; layout < benchmark->protocol.layouts; layout++)
            PUSH(arena, job.contender->layouts, run_command(arena, benchmark, &job, workload->arguments, layout));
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

static void check_layouts(Build *build, const Contender *contender) {
    const char *other = contender->layouts.items[0].arguments.items[0];
    if (!build->doubt && (!file_exists(other) || hash_file(other) == hash_file(build->executable)))
        build->doubt = "its layouts are the same program; the link must use CFLAGS, and --run must start what it links";
}

static void simulate(Arena *arena, Build *build, const Contender *contender, const Protocol *protocol) {
    build->is_simulated = !fixture_enter(arena, &contender->fixture, &contender->command) &&
                          command_simulate(arena, &contender->command, protocol->ignores_failure, &build->simulation);
    build->is_simulated &= !fixture_leave(arena, &contender->fixture, &contender->command);
}

static void measure(Benchmark *benchmark, size_t workload) {
    Outcome *outcome = &benchmark->outcomes[workload];
    const char *label = arena_format(benchmark->arena, "%zu/%zu %s", workload + 1, benchmark->workloads.count,
                                     benchmark->workloads.items[workload].name);
    outcome->is_precise = compare_paired(benchmark->arena, outcome->contenders, benchmark->configurations.count,
                                         benchmark->reference, &benchmark->protocol, label);
    benchmark->peak_floor = fmax(benchmark->peak_floor, peak_bytes_floor());
    for (size_t i = 0; i < benchmark->configurations.count; i++) {
        const Configuration *configuration = &benchmark->configurations.items[i];
        Build *build = &outcome->builds[i];
        // A setup may write each command's program to one path, and only the last is there now.
        if ((!build->copy || file_exists(build->copy)) && !outcome->contenders[i].ran_alone)
            weigh_build(build, configuration->role);
        if (!benchmark_is_ranked(benchmark, workload, i) || configuration->role == ROLE_CONTROL)
            continue;
        if (outcome->contenders[i].layouts.count)
            check_layouts(build, &outcome->contenders[i]);
        if (benchmark->simulates)
            simulate(benchmark->arena, build, &outcome->contenders[i], &benchmark->protocol);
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
    for (size_t layout = 1; layout < benchmark->protocol.layouts; layout++)
        PUSH(benchmark->arena, builder.layout_flags, layout_flag(benchmark->arena, benchmark->protocol.seed, layout));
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

static void keep_layouts(Arena *arena, const Contender *contender, const char *path) {
    copy_executable(find_program(arena, contender->command.arguments.items[0]), path);
    for (size_t layout = 1; layout < MOST_LAYOUTS; layout++)
        if (layout <= contender->layouts.count)
            copy_executable(find_program(arena, contender->layouts.items[layout - 1].arguments.items[0]),
                            layout_path(arena, path, layout));
        else
            path_remove(layout_path(arena, path, layout)); // of an earlier baseline
}

void benchmark_save_baseline(const Benchmark *benchmark, const char *directory) {
    directory_create(directory);
    cJSON *document = document_create(BASELINE_FORMAT, 1), *files = cJSON_AddArrayToObject(document, "executables");
    for (size_t program = 0; program < benchmark->workloads.count; program++) {
        const Workload *workload = &benchmark->workloads.items[program];
        for (size_t i = 0; i < benchmark->configurations.count; i++) {
            const Configuration *configuration = &benchmark->configurations.items[i];
            if (source_of(benchmark, configuration) != configuration || !benchmark_is_ranked(benchmark, program, i))
                continue;
            const char *path = baseline_file(benchmark->arena, directory, workload, configuration->name);
            keep_layouts(benchmark->arena, &benchmark->outcomes[program].contenders[i], path);
            cJSON *entry = json_append_object(files);
            json_add_text(entry, "program", workload->name);
            json_add_text(entry, "configuration", configuration->name);
            json_add_text(entry, "file", path_base_name(path));
        }
    }
    document_write(arena_format(benchmark->arena, "%s/baseline.json", directory), document);
}
