// What follows from the options that were given: the defaults of each -O level, and the settings of each module.
#include "settings.h"
#include "support/parameters.h"

#include <stdlib.h>
#include <string.h>

static void inline_by_policy(Module *module, const Options *options) { inline_module(module, &options->inlining); }

Options options_create(Arena *arena) {
    return (Options){arena, .front.standard = 2017, .memory = "scratchpad", .inliner = inline_by_policy};
}

static void set_policy(InlineOptions *inlining, const char *policy) {
    static const char *const NAMES[] = {"forest", "size:", "none", "backend", "random:"};
    for (InlinePolicy choice = 0; choice < COUNT_OF(NAMES); choice++) {
        const char *number = starts_with(policy, NAMES[choice]) ? policy + strlen(NAMES[choice]) : NULL;
        if (number && ends_with(NAMES[choice], ":") == (*number != '\0') && !number[strspn(number, "0123456789")]) {
            inlining->policy = choice;
            inlining->seed = strtoull(number, NULL, 10);
            inlining->size_limit = (uint32_t)MINIMUM(inlining->seed, UINT32_MAX);
            return;
        }
    }
    fail_usage("'--inline=%s' is not valid; the choices are: forest size:N none backend random:SEED", policy);
}

static void settle_flags(Options *options) {
    Strings *flags = &options->back.flags;
    flags->capacity = flags->count; // the unsettled options share the items
    // As in GCC, ISO C does not let a * b + c round once.
    if (options->front.is_strict && !*last_among(flags, "-ffp-contract=* -ffast-math"))
        PUSH(options->arena, *flags, "-ffp-contract=off");
    // C23 forbids floor and its kin to raise the inexact exception.
    if (options->front.standard > 2017 && !*last_among(flags, "-ffp-int-builtin-inexact"))
        PUSH(options->arena, *flags, "-fno-fp-int-builtin-inexact");
    if (options->back.debug && options->debug_version)
        PUSH(options->arena, *flags, options->debug_version);
    options->front.code_flags = *flags;
}

static const char *settled_profile_path(const Options *options, const char *given) {
    if (given && !strcmp(given, PROFILE_NAME) && options->profile_directory)
        return arena_format(options->arena, "%s/" PROFILE_NAME, options->profile_directory);
    return given ? profile_path(options->arena, given) : NULL;
}

static void settle_profiles(Options *options) {
    const Strings *warnings = &options->front.warnings;
    const char *missing =
        last_among(warnings, "missing-profile no-missing-profile error=missing-profile no-error=missing-profile");
    options->profile_output = settled_profile_path(options, options->profile_output);
    options->predict.profile = settled_profile_path(options, options->predict.profile);
    options->predict.missing_profile = options->front.no_warnings || !strcmp(missing, "no-missing-profile") ? CHOICE_OFF
                                       : starts_with(missing, "error=")                                     ? CHOICE_ON
                                                                        : CHOICE_UNSET;
    options->predict.tells_of_stale =
        !options->front.no_warnings &&
        !starts_with(last_among(warnings, "coverage-mismatch no-coverage-mismatch"), "no-");
}

void options_settle(Options *options) {
    options->unsettled = arena_copy(options->arena, options, sizeof *options);
    BackOptions *back = &options->back;
    // GCC adds the counters, so it must see the program as it was written, and does all the optimizing.
    if (options->counts_arcs) {
        options->policy = back->level && !options->no_inline ? "backend" : "none";
        options->predict.predictor = "backend";
        options->whole_program = false;
    }
    bool has_heat_model = !options->heat || !strcmp(options->heat, "model");
    if (!options->models)
        options->models = resource_path(options->arena, "models");
    options->predict.models = options->inlining.models = options->models;
    settle_profiles(options);
    if (!options->predict.predictor)
        options->predict.predictor = back->level >= 2 ? "gnn" : "backend";
    set_policy(&options->inlining, options->policy                      ? options->policy
                                   : options->no_inline || !back->level ? "none"
                                   : back->level >= 2
                                       ? "forest"
                                       : arena_format(options->arena, "size:%u", whole_parameter(PARAM_INLINE_TINY)));
    options->inlining.level = back->level;
    options->inlining.for_size = back->for_size;
    options->front.strict_aliasing = back->strict_aliasing =
        options->aliasing ? !starts_with(options->aliasing, "-fno-") : back->level >= 2;
    options->front.is_interposable = back->code_model == CODE_PIC && !options->no_interposition;
    options->front.no_builtins |= options->is_freestanding;
    options->front.gnu89_inline |= options->front.standard < 1999;
    options->front.lists_directories = options->is_verbose;
    options->front.optimizes = back->level > 0;
    options->front.describes_source = back->debug;
    options->front.keeps_words = back->level >= 2 || starts_with(options->predict.predictor, "gnn");
    if (options->kept_ir && (!options->profile_output || options->passes))
        fail_usage("--keep-ir goes with -fprofile-generate, and with the default pipeline");
    options->saves_remarks_as_yaml |= options->yaml_path != NULL;
    options->verifies |= getenv("HUNCH_VERIFY") != NULL;
    back->wraps = options->front.wraps;
    back->no_builtins = options->front.no_builtins;
    back->backend_inlines = options->inlining.policy == INLINE_BACKEND;
    back->gives_hints = !options->for_wcet && strcmp(options->predict.predictor, "backend") != 0;
    back->for_speed = back->level >= 2 && !back->for_size && !options->for_wcet;
    // Counts go by numbered lines, and GCC's own reports must show the real ones.
    back->gives_counts =
        back->for_speed && !back->backend_inlines && !*last_among(&back->flags, "-fopt-info* -fdump-tree* -fdump-rtl*");
    // These two passes each have a part outside their rows.
    back->pads_loops = back->for_speed && !is_pass_disabled(options, "padding");
    options->inlining.splits_copies = back->level >= 2 && !options->for_wcet && !is_pass_disabled(options, "copies");
    options->inlining.heat = (HeatOptions){has_heat_model && back->level >= 2 ? options->models : NULL, back->level,
                                           heat_cache_create(options->arena)};
    if (options->dependencies.instead_of_output)
        options->goal = GOAL_PREPROCESS;
    settle_flags(options);
    define_implied_macros(options);
    predict_check_options(&options->predict);
}
