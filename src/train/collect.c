// Joins a program's sources, or the IR that its build kept, with its profile, to make labelled samples.
#include "training.h"

#include <string.h>
#include <sys/stat.h>

// Of the modules that never ran, only about this many bytes of IR are described, and each stands for several.
#define MOST_IDLE_BYTES 4e6

typedef struct Collection {
    Options options;
    const CollectRequest *request;
    Collector collector;
    MeasuredSites sites;
} Collection;

// The pipeline runs as it did in the instrumented build, so the inlining contexts are those that were counted.
static void collect_module(Collection *collection, Module *module, bool has_run, double weight) {
    const Options *options = &collection->options;
    const CollectRequest *request = collection->request;
    Collector *collector = &collection->collector;
    bool wants_branches = has_run && !request->skips_branches, wants_heat = !request->skips_heat && collector->profile;
    if (wants_branches)
        collector_add_module(collector, module, STAGE_PARSE);
    pipeline_run_part(module, options, "predict", "inline");
    if (wants_heat)
        heat_add_samples(collector, module, false, weight);
    if (request->sites_path)
        inline_measure_sites(options->arena, &collection->sites, module, options->inlining.heat, collector->profile,
                             weight);
    pipeline_run_part(module, options, "inline", "predict-context");
    if (wants_branches)
        collector_add_module(collector, module, STAGE_CONTEXT);
    if (wants_heat) {
        pipeline_run_part(module, options, "predict-context", "counters");
        heat_add_samples(collector, module, true, weight);
    }
    ir_free_module(module);
}

static void collect_source(Collection *collection, Module *module) {
    pipeline_run_part(module, &collection->options, NULL, "predict");
    if (collection->collector.profile)
        profile_check(collection->collector.profile, module);
    collect_module(collection, module, true, 1);
}

static Module *read_kept(const Options *options, const char *directory, const ProfileSection *section) {
    Arena scratch = {0};
    const char *path = kept_ir_path(options->arena, directory, section->name);
    if (!file_exists(path))
        fail("the profile %s counts a module that is not in '%s'; build all of the program with --keep-ir=%s",
             section->profile.path, directory, directory);
    Module *module = read_module(path, file_read(&scratch, path, NULL));
    arena_free(&scratch);
    return module;
}

// As the link of an executable under -flto would see them.
static void collect_joined(Collection *collection, const char *directory, const ProfileSections *sections) {
    Module **modules = NEW_ARRAY(collection->options.arena, Module *, sections->count);
    for (size_t i = 0; i < sections->count; i++)
        modules[i] = read_kept(&collection->options, directory, &sections->items[i]);
    Module *program = ir_link_modules(modules, sections->count);
    for (size_t i = 0; i < sections->count; i++)
        ir_free_module(modules[i]);
    FOR_EACH_FUNCTION (function, program)
        if (function->symbol->linkage == LINKAGE_EXTERNAL && strcmp(function->symbol->name, "main") != 0)
            function->symbol->linkage = LINKAGE_INTERNAL;
    pipeline_run_part(program, &collection->options, "dead-symbols", "tables");
    collect_module(collection, program, true, 1);
}

static void collect_kept(Collection *collection, const char *directory) {
    Arena *arena = collection->options.arena;
    const Profile *whole = collection->collector.profile;
    ProfileSections sections = profile_read_sections(arena, whole->path);
    if (collection->options.whole_program) {
        collect_joined(collection, directory, &sections);
        return;
    }
    double idle_bytes = 0, taken = 0, passed = 0;
    double *sizes = NEW_ARRAY(arena, double, sections.count);
    for (size_t i = 0; i < sections.count; i++) {
        struct stat status;
        if (!sections.items[i].has_run && !stat(kept_ir_path(arena, directory, sections.items[i].name), &status))
            idle_bytes += sizes[i] = (double)status.st_size;
    }
    double weight = MAXIMUM(idle_bytes / MOST_IDLE_BYTES, 1);
    for (size_t i = 0; i < sections.count; i++) {
        const ProfileSection *section = &sections.items[i];
        passed += sizes[i];
        if (!section->has_run && (collection->request->skips_heat || (taken + sizes[i] / 2) * weight > passed))
            continue;
        taken += sizes[i];
        collection->collector.profile = &section->profile;
        collect_module(collection, read_kept(&collection->options, directory, section), section->has_run,
                       section->has_run ? 1 : weight);
    }
    collection->collector.profile = whole;
}

static void collect_inputs(Collection *collection) {
    const Options *options = &collection->options;
    struct stat status;
    if (options->inputs.count == 1 && !stat(options->inputs.items[0].text, &status) && S_ISDIR(status.st_mode)) {
        if (!collection->collector.profile)
            fail_usage("a directory of kept IR needs -fprofile-use=FILE");
        collect_kept(collection, options->inputs.items[0].text);
    } else if (options->whole_program) {
        collect_source(collection, load_program(options));
    } else {
        for (size_t i = 0; i < options->inputs.count; i++)
            if (options->inputs.items[i].kind <= INPUT_IR)
                collect_source(collection, load_module(options, options->inputs.items[i]));
    }
}

void train_collect_request(const Options *given, const CollectRequest *request) {
    Collection collection = {*given, request,
                             .collector = {given->arena, .skipped_prefixes = request->skipped_prefixes}};
    Collector *collector = &collection.collector;
    Profile profile = given->predict.profile ? profile_read(given->arena, given->predict.profile) : (Profile){0};
    collector->profile = profile.path ? &profile : NULL;
    collector->trusts_programmer = !profile.path;
    collector->pools_contexts = given->inlining.policy == INLINE_NONE;
    collector->program.is_test_suite = request->is_test_suite;
    collection.options.predict.profile = NULL;
    for (size_t i = 0; i < request->gcc_dumps.count; i++)
        collector_read_gcc_dump(collector, request->gcc_dumps.items[i]);
    collect_inputs(&collection);
    if (!collector->program.stages[STAGE_PARSE].graphs.count && !request->skips_branches)
        profile.path ? fail("the profile %s counts no branch of these files", profile.path)
                     : fail("no branch of these files has a __builtin_expect");
    if (request->sites_path)
        write_site_labels(&collection.sites, &collector->program, request->sites_path);
    samples_write(&collector->program, given->output);
}

void train_collect(const Options *given, Strings skipped_prefixes, Strings gcc_dumps) {
    train_collect_request(given, &(CollectRequest){skipped_prefixes, .gcc_dumps = gcc_dumps});
}
