// The flags that hunch has no setting for: which go to GCC's code generator, and what becomes of the others.
// docs/options.md gives the same lists with their reasons.
#include "settings.h"

#include <string.h>

typedef enum Fate { FATE_DROPPED, FATE_WARNED_OF, FATE_REFUSED } Fate;

// The first row that lists a flag decides. A -f or -m flag in no row goes to the code generator, which checks it.
static const struct {
    Fate fate;
    const char *flags;
} FATES[] = {
    // What hunch does anyway.
    {FATE_DROPPED, "-m64 -mabi=sysv -masm=att -mlong-double-80 -m128bit-long-double -fsso-struct=native "
                   "-fsso-struct=little-endian -fwide-exec-charset=UTF-32LE -fextended-identifiers "
                   "-fexcess-precision=fast -fexcess-precision=standard "
                   "-fpermitted-flt-eval-methods* -fno-openmp* -fno-openacc -fno-sanitize* -fno-analyzer "
                   "-fno-plan9-extensions"},
    // The form of messages, and reports on GCC itself.
    {FATE_DROPPED, "-fdiagnostics-* -fno-diagnostics-* -fmessage-length* -fmax-errors* -fshow-column -fno-show-column "
                   "-ftrack-macro-expansion* -ftabstop* -flarge-source-files -fverbose-asm "
                   "-fident -fno-ident -freport-bug -frandom-seed* -fanalyzer-*"},
    // For GCC's own link-time optimizer and precompiled headers.
    {FATE_DROPPED,
     "-flto-* -fuse-linker-plugin -fno-use-linker-plugin -fpch-preprocess -fpch-deps "
     "-fworking-directory -fno-working-directory -fcanonical-system-headers -fno-canonical-system-headers"},
    // For GCC's own profiles. Ours are counted atomically, need no correction, and hold no paths.
    {FATE_DROPPED, "-fprofile-correction -fprofile-partial-training -fprofile-update=* -fprofile-prefix-path=* "
                   "-fprofile-reproducible=* -fprofile-reorder-functions -fno-profile-correction -fno-profile-values "
                   "-fno-profile-partial-training -fno-profile-reorder-functions -fno-branch-probabilities"},
    // They let through programs that hunch then refuses, or ask for what is only an optimization.
    {FATE_DROPPED, "-fcond-mismatch -fallow-parameterless-variadic-functions -flax-vector-conversions "
                   "-fprintf-return-value -fno-printf-return-value"},
    // The details of debug information.
    {FATE_DROPPED,
     "-gno-* -grecord-gcc-switches -gstrict-dwarf -gcolumn-info -gdescribe-dies -gpubnames -ggnu-pubnames "
     "-gdwarf32 -ginline-points -gstatement-frontiers -gvariable-location-views* -gas-loc* "
     "-ginternal-reset-location-views -femit-struct-debug-* -fvar-tracking* -fdebug-types-section"},
    {FATE_WARNED_OF,
     "-fanalyzer -fcallgraph-info* -ftime-report* -fmem-report* -fno-toplevel-reorder "
     "-fno-unit-at-a-time -fkeep-static-consts -fno-zero-initialized-in-bss -fstrict-volatile-bitfields "
     "-fwhole-program -fopenmp-simd -fdebug-cpp -fdump-ada-spec* "
     "-gsplit-dwarf -gdwarf64"},
    // They change the language, the ABI or the character set.
    {FATE_REFUSED,
     "-fopenmp -fopenacc* -fgnu-tm -fgimple -fplan9-extensions -fdirectives-only -fpcc-struct-return "
     "-fno-reg-struct-return -fleading-underscore -fsso-struct* -fwide-exec-charset* "
     "-fexcess-precision* -fno-extended-identifiers -fnon-call-exceptions -m32 -m16 -mx32 -miamcu -mabi* "
     "-masm* -mintel-syntax -mlong-double* -m96bit-long-double -mfpmath=387* -mfpmath=both -mfpmath=sse+* "
     "-mfpmath=sse,* "
     "-mms-bitfields -mcmodel=large -mcmodel=medium -mregparm* -mrtd -msseregparm -mandroid -mbionic "
     "-mmusl -muclibc -mno-direct-extern-access"},
    // They instrument the code, or need GCC's view of the whole source.
    {FATE_REFUSED,
     "-fsanitize* -fprofile-values -fbranch-probabilities "
     "-fauto-profile* -finstrument-functions -fsplit-stack -fstack-limit-* -flive-patching* -fplugin* "
     "-fcompare-debug* -fhelp* -ftarget-help -fversion -gtoggle -gstabs* -gctf* -gbtf -gxcoff* -gcoff* -gvms*"}};

// Those that GCC does not have, and those that need no asking.
static const char OWN_WARNINGS[] = "other constraint permissive return-mismatch macro-redefined unimplemented";
static const char FAMILIAR_WARNINGS[] =
    "all extra error pedantic attributes bad-function-cast cast-align cast-qual conversion date-time "
    "declaration-after-statement double-promotion float-equal format format=2 format-nonliteral format-security "
    "implicit implicit-fallthrough implicit-function-declaration implicit-int incompatible-pointer-types init-self "
    "inline int-conversion logical-op missing-declarations missing-field-initializers missing-prototypes "
    "nested-externs "
    "old-style-definition parentheses pointer-arith redundant-decls return-type shadow sign-compare sign-conversion "
    "strict-aliasing strict-prototypes switch switch-default switch-enum undef uninitialized unused unused-function "
    "unused-parameter unused-variable vla write-strings";

static bool warnings_are_errors(const Options *options) {
    return !strcmp(last_among(&options->front.warnings, "error no-error"), "error");
}

// Build systems try a flag under -Werror to see whether it does anything.
static void warn_of_option(const Options *options, const char *message) {
    if (options->front.no_warnings)
        return;
    if (warnings_are_errors(options))
        fail_usage("%s", message);
    diagnose(SEVERITY_WARNING, (Location){0}, "%s", message);
}

static bool has_only_assembly(const Options *options) {
    size_t assembly = 0, others = 0;
    for (size_t i = 0; i < options->inputs.count; i++) {
        InputKind kind = options->inputs.items[i].kind;
        bool is_assembly = kind == INPUT_ASSEMBLY || kind == INPUT_ASSEMBLY_WITH_MACROS;
        assembly += is_assembly;
        others += !is_assembly && kind != INPUT_LINKER;
    }
    return assembly && !others;
}

// Assembly may be for another processor mode, and a flag for another ABI then only chooses its macros.
static bool add_flag_for_assembly(Options *options, const char *flag) {
    if (!is_among(flag, "-m16 -m32 -mx32 -m64 -mregparm=* -mcmodel=*") || !has_only_assembly(options))
        return false;
    PUSH(options->arena, options->back.flags, flag);
    if (is_among(flag, "-m16 -m32 -mx32 -m64"))
        PUSH(options->arena, options->assembler_flags, flag[2] == 'x' ? "--x32" : flag[2] == '6' ? "--64" : "--32");
    return true;
}

void add_gcc_flag(Options *options, const char *flag) {
    if (add_flag_for_assembly(options, flag))
        return;
    if (is_among(flag, "-fopt-info* -fdump-tree-* -fdump-ipa-* -fdump-rtl-*") && !strchr(flag, '=')) {
        warn_of_option(options,
                       arena_format(options->arena, "'%s' needs a file to write to, as in '%s=FILE'", flag, flag));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(FATES); i++) {
        if (!is_among(flag, FATES[i].flags))
            continue;
        if (FATES[i].fate == FATE_REFUSED)
            fail_usage("'%s' is not supported", flag);
        if (FATES[i].fate == FATE_WARNED_OF)
            warn_of_option(options, arena_format(options->arena, "'%s' is not supported, and is ignored", flag));
        return;
    }
    if (starts_with(flag, "-g"))
        fail_usage("unknown option '%s'; see 'hunch --help'", flag);
    if (is_among(flag, "-march=native -mtune=native"))
        add_native_flags(options->arena, flag, &options->back.flags);
    else
        PUSH(options->arena, options->back.flags, flag);
}

// Returns whether any is unfamiliar. GCC accepts every -Wno-NAME, so those never are.
static bool add_warnings(const Options *options, Strings *words) {
    bool is_unfamiliar = false;
    for (size_t i = 0; i < options->front.warnings.count; i++) {
        const char *warning = options->front.warnings.items[i];
        const char *name = warning + (starts_with(warning, "error=") ? strlen("error=") : 0);
        if (starts_with(warning, "no-") || is_among(name, OWN_WARNINGS) || !strcmp(warning, "error"))
            continue;
        is_unfamiliar |= *name && !is_among(name, FAMILIAR_WARNINGS);
        PUSH(options->arena, *words, arena_format(options->arena, "-W%s", warning));
    }
    return is_unfamiliar;
}

// A project's rule must not be off in silence.
static void tell_of_missing_warnings(const Options *options) {
    const Strings *warnings = &options->front.warnings;
    if (options->front.no_warnings || options->goal == GOAL_PREPROCESS || *last_among(warnings, "no-unimplemented"))
        return;
    bool compiles = false;
    for (size_t i = 0; i < options->inputs.count; i++)
        compiles |= options->inputs.items[i].kind < INPUT_IR;
    Text missing = {0};
    for (size_t i = 0; compiles && i < warnings->count; i++) {
        const char *name = warnings->items[i] + (starts_with(warnings->items[i], "error=") ? strlen("error=") : 0);
        if (!is_among(name, "no-* error fatal-errors missing-profile coverage-mismatch") && !ends_with(name, "=0") &&
            !gives_warning(name))
            text_format(&missing, " -W%s", name);
    }
    if (missing.length)
        diagnose(SEVERITY_NOTE, (Location){0}, "hunch does not check for%s [-Wunimplemented]", missing.data);
    text_free(&missing);
}

static void repeat_messages(const Options *options, const char *log, bool has_failed) {
    Strings lines = split_string(options->arena, log, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *error = strstr(lines.items[i], "error: "), *warning = strstr(lines.items[i], "warning: ");
        if (error)
            fail_usage("%s", error + strlen("error: "));
        if (warning)
            warn_of_option(options, warning + strlen("warning: "));
    }
    if (has_failed)
        fail("'%s' could not check the options", BACK_LINK_DRIVER);
}

const char *consult_gcc(const Options *options) {
    Arena *arena = options->arena;
    Process process = {
        split_string(arena, BACK_LINK_DRIVER " -dM -E -nostdinc -fdiagnostics-plain-output -xc /dev/null", " "),
        .environment = split_string(arena, "LC_ALL=C", " ")};
    bool names_machine = false, has_unfamiliar_warning = add_warnings(options, &process.arguments);
    for (size_t i = 0; i < options->back.flags.count; i++) {
        if (starts_with(options->back.flags.items[i], "-m") &&
            !starts_with(options->back.flags.items[i], "-mstringop")) {
            PUSH(arena, process.arguments, options->back.flags.items[i]);
            names_machine = true;
        } else if (is_among(options->back.flags.items[i], "-fcf-protection* -p")) { // some -m flags depend on these
            PUSH(arena, process.arguments, options->back.flags.items[i]);
        }
    }
    if (!names_machine && !has_unfamiliar_warning) {
        tell_of_missing_warnings(options);
        return NULL;
    }
    PUSH(arena, process.arguments, options->back.code_model == CODE_FIXED ? "-fno-pic" : "-fPIE");
    process.output_path = temporary_path(arena, ".h");
    process.error_path = temporary_path(arena, ".txt");
    bool has_failed = process_run(&process) != 0;
    repeat_messages(options, file_read(arena, process.error_path, NULL), has_failed);
    tell_of_missing_warnings(options);
    return names_machine ? file_read(arena, process.output_path, NULL) : NULL;
}
