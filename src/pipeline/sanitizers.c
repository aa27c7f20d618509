// The options for sanitizers and coverage.
#include "settings.h"

#include <string.h>

static uint32_t sanitizers_in(const Options *options, const char *flag, bool tolerates_unknown) {
    Strings names = split_string(options->arena, strchr(flag, '=') ? strchr(flag, '=') + 1 : "undefined", ",");
    uint32_t sanitizers = 0;
    for (size_t i = 0; i < names.count; i++) {
        uint32_t named = sanitizers_named(names.items[i]);
        if (!tolerates_unknown && (!named || !strcmp(names.items[i], "all")))
            fail_usage("the sanitizer '%s' is not supported", names.items[i]);
        sanitizers |= named;
    }
    return sanitizers;
}

static void tell_linker(Options *options, const char *word) {
    PUSH(options->arena, options->inputs, ((Input){word, INPUT_LINKER}));
}

void read_instrumentation_flags(Options *options, const Strings *flags) {
    FrontOptions *front = &options->front;
    bool recovers_address = false;
    for (size_t i = 0; i < flags->count; i++) {
        const char *flag = flags->items[i];
        bool is_negated = starts_with(flag, "-fno-"), is_choice = is_among(flag, "-fsanitize=* -fno-sanitize=*");
        if (ends_with(flag, "-use-after-scope"))
            front->ignores_scopes = is_negated;
        if (!is_choice && !strstr(flag, "sanitize-recover"))
            continue;
        uint32_t named = sanitizers_in(options, flag, is_negated || !is_choice);
        uint32_t *set = is_choice ? &front->sanitizers : &front->fatal_sanitizers;
        *set = is_negated == is_choice ? *set & ~named : *set | named;
        recovers_address = !is_choice && (named & SANITIZE_ADDRESS) ? !is_negated : recovers_address;
    }
    if (front->sanitizers & SANITIZE_ADDRESS) {
        PUSH(options->arena, options->back.flags, "-fsanitize=address");
        PUSH(options->arena, options->back.flags, "-fstack-reuse=none");
        PUSH(options->arena, options->back.flags, "-fno-tree-tail-merge"); // so that each report keeps its line
        PUSH(options->arena, options->back.flags, "-fno-crossjumping");
        if (recovers_address)
            PUSH(options->arena, options->back.flags, "-fsanitize-recover=address");
    }
    if (front->sanitizers & SANITIZE_THREAD) {
        if (front->sanitizers & (SANITIZE_ADDRESS | SANITIZE_LEAK))
            fail_usage("-fsanitize=thread does not go with -fsanitize=address or -fsanitize=leak");
        PUSH(options->arena, options->back.flags, "-fsanitize=thread");
        tell_linker(options, "-fsanitize=thread");
    }
    if (front->sanitizers & (SANITIZE_ADDRESS | SANITIZE_LEAK))
        tell_linker(options, front->sanitizers & SANITIZE_ADDRESS ? "-fsanitize=address" : "-fsanitize=leak");
    if (front->sanitizers & SANITIZE_UNDEFINED)
        tell_linker(options, "-fsanitize=undefined");
    options->counts_arcs = is_among(last_among(flags, "--coverage -coverage -fprofile-arcs -fno-profile-arcs"),
                                    "--coverage -coverage -fprofile-arcs");
    if (options->counts_arcs)
        tell_linker(options, "--coverage");
    else if (!strcmp(last_among(flags, "-ftest-coverage -fno-test-coverage"), "-ftest-coverage"))
        fail_usage("'-ftest-coverage' needs -fprofile-arcs");
}
