// The compiler's command line. What GCC spells one way, hunch spells the same way.
#include "hunch/driver.h"
#include "hunch/remarks.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_RESPONSE_FILE = 32 };
#define DEFAULT_PROFILE "hunch.profile"

typedef struct Reader {
    Options options;
    Arena *arena;
    Strings words;
    size_t next;
    const char *word, *value;
    const char *language; // of -x
    const char *policy;
    int strict_aliasing; // -1 if not given
    bool is_reentrant, uses_fast_math, propagates_heat, keeps_interposition, no_inline;
} Reader;

static void add_words(Reader *reader, const Strings *words, int depth) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        bool is_for_program = reader->words.count && !strcmp(LAST(reader->words), "--");
        if (is_for_program) {
            PUSH(reader->arena, reader->options.program_arguments, word);
        } else if (*word != '@') {
            PUSH(reader->arena, reader->words, word);
        } else if (depth == DEEPEST_RESPONSE_FILE) {
            fail_usage("response files are nested more than %d deep at '%s'", DEEPEST_RESPONSE_FILE, word);
        } else {
            const char *text = file_read(reader->arena, word + 1, NULL);
            Strings inner = split_words(reader->arena, text + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0));
            add_words(reader, &inner, depth + 1);
        }
    }
}

static bool is(const Reader *reader, const char *flag) { return !strcmp(reader->word, flag); }

// "-name=value"
static bool has_prefix(Reader *reader, const char *prefix) {
    reader->value = starts_with(reader->word, prefix) ? reader->word + strlen(prefix) : NULL;
    return reader->value;
}

// "-Xvalue" or "-X value"
static bool takes_value(Reader *reader, const char *flag) {
    if (!has_prefix(reader, flag) || *reader->value)
        return reader->value;
    if (reader->next == reader->words.count)
        fail_usage("'%s' needs a value after it", flag);
    reader->value = reader->words.items[reader->next++];
    return true;
}

// "-fname" or "-fno-name"
static bool toggles(Reader *reader, const char *name, bool *setting, bool when_on) {
    bool is_off = starts_with(reader->word, "-fno-");
    if (!starts_with(reader->word, "-f") || strcmp(reader->word + (is_off ? 5 : 2), name) != 0)
        return false;
    *setting = when_on != is_off;
    return true;
}

static void add_linker_word(Reader *reader, const char *word) {
    PUSH(reader->arena, reader->options.inputs, ((Input){word, INPUT_LINKER}));
}

static void define(Reader *reader, const char *letter, const char *text) {
    PUSH(reader->arena, reader->options.front.definitions, arena_format(reader->arena, "%s%s", letter, text));
}

static void add_file(Reader *reader) {
    static const struct {
        const char *extension, *language;
    } KINDS[] = {{".c", "c"}, {".i", "cpp-output"}, {".hir", "hir"}, {".s", "assembler"}, {".S", "assembler-with-cpp"}};
    InputKind kind = 0;
    const char *language = reader->language;
    while (kind < INPUT_LINKER &&
           !(language ? !strcmp(language, KINDS[kind].language) : ends_with(reader->word, KINDS[kind].extension)))
        kind++;
    if (language ? !strcmp(language, "c-header") : is(reader, "-") || ends_with(reader->word, ".h"))
        kind = INPUT_C;
    if (!language && ends_with(reader->word, ".json"))
        kind = INPUT_IR;
    if (language && kind == INPUT_LINKER)
        fail_usage("hunch does not compile the language '%s'", language);
    const char *extension = strrchr(path_base_name(reader->word), '.');
    if (kind == INPUT_LINKER && extension && is_among(extension, ".cc .cpp .cxx .C .m .f .f90"))
        fail("'%s' is not C, and hunch compiles only C", reader->word);
    PUSH(reader->arena, reader->options.inputs, ((Input){reader->word, kind}));
}

static void set_standard(FrontOptions *front, const char *name) {
    static const struct {
        const char *names;
        int year;
    } YEARS[] = {{"c89 c90 gnu89 gnu90 iso9899:1990 iso9899:199409", 1989},
                 {"c99 c9x gnu99 gnu9x iso9899:1999", 1999},
                 {"c11 c1x gnu11 gnu1x iso9899:2011", 2011},
                 {"c17 c18 gnu17 gnu18 iso9899:2017 iso9899:2018", 2017},
                 {"c2x gnu2x", 2023}};
    for (size_t i = 0; i < COUNT_OF(YEARS); i++) {
        if (is_among(name, YEARS[i].names)) {
            front->standard = YEARS[i].year;
            front->is_strict = !starts_with(name, "gnu");
            front->gnu89_inline |= front->standard == 1989;
            return;
        }
    }
    fail_usage("unknown C standard '%s'", name);
}

static const char *quote_for_make(Arena *arena, const char *target) {
    Text text = {0};
    add_make_word(&text, target);
    const char *quoted = arena_string(arena, text.data, text.length);
    text_free(&text);
    return quoted;
}

static void insert_words(Reader *reader, Strings inserted) {
    for (size_t i = reader->next; i < reader->words.count; i++)
        PUSH(reader->arena, inserted, reader->words.items[i]);
    reader->words = inserted;
    reader->next = 0;
}

static bool read_preprocessor_option(Reader *reader) {
    Arena *arena = reader->arena;
    FrontOptions *front = &reader->options.front;
    DependencyOptions *dependencies = &reader->options.dependencies;
    if (takes_value(reader, "-D") || takes_value(reader, "-U"))
        define(reader, reader->word[1] == 'D' ? "D" : "U", reader->value);
    else if (takes_value(reader, "-I"))
        PUSH(arena, front->include_directories, reader->value);
    else if (takes_value(reader, "-isystem"))
        PUSH(arena, front->system_directories, reader->value);
    else if (takes_value(reader, "-iquote"))
        PUSH(arena, front->quote_directories, reader->value);
    else if (takes_value(reader, "-idirafter"))
        PUSH(arena, front->late_directories, reader->value);
    else if (takes_value(reader, "-include"))
        PUSH(arena, front->forced_includes, reader->value);
    else if (takes_value(reader, "-MF"))
        dependencies->path = reader->value;
    else if (takes_value(reader, "-MT") || takes_value(reader, "-MQ"))
        PUSH(arena, dependencies->targets,
             reader->word[2] == 'Q' ? quote_for_make(arena, reader->value) : reader->value);
    else if (is(reader, "-MP"))
        dependencies->adds_phony_targets = true;
    else if (is_among(reader->word, "-M -MM -MD -MMD"))
        *dependencies = (DependencyOptions){true,
                                            !ends_with(reader->word, "D"),
                                            starts_with(reader->word, "-MM"),
                                            dependencies->adds_phony_targets,
                                            dependencies->path,
                                            dependencies->targets};
    else if (is(reader, "-nostdinc"))
        front->no_standard_includes = true;
    else if (is(reader, "-P"))
        front->no_line_markers = true;
    else if (is(reader, "-dM"))
        reader->options.lists_macros = true;
    else if (has_prefix(reader, "-Wp,-MD,") || has_prefix(reader, "-Wp,-MMD,"))
        insert_words(
            reader,
            split_string(
                arena, arena_format(arena, "%s,-MF,%s", reader->word[6] == 'M' ? "-MMD" : "-MD", reader->value), ","));
    else if (has_prefix(reader, "-Wp,"))
        insert_words(reader, split_string(arena, reader->value, ","));
    else
        return false;
    return true;
}

static bool read_linker_option(Reader *reader) {
    const char *word = reader->word;
    if (is_among(word, "-Wl,* -shared -static -static-pie -static-libgcc -shared-libgcc -pie -no-pie -pthread "
                       "-rdynamic -s -r -nostdlib -nostartfiles -nodefaultlibs -fuse-ld=*")) {
        reader->options.is_shared |= is(reader, "-shared") || is(reader, "-r");
        reader->is_reentrant |= is(reader, "-pthread");
        add_linker_word(reader, word);
    } else if (takes_value(reader, "-l") || takes_value(reader, "-L") || takes_value(reader, "-B") ||
               takes_value(reader, "-T") || takes_value(reader, "-u")) {
        add_linker_word(reader, arena_format(reader->arena, "%.2s%s", word, reader->value));
    } else if (takes_value(reader, "-z")) {
        add_linker_word(reader, arena_format(reader->arena, "-Wl,-z,%s", reader->value));
    } else if (takes_value(reader, "-Xlinker")) {
        add_linker_word(reader, arena_format(reader->arena, "--for-linker=%s", reader->value));
    } else if (has_prefix(reader, "-Wa,")) {
        Strings flags = split_string(reader->arena, reader->value, ",");
        for (size_t i = 0; i < flags.count; i++)
            PUSH(reader->arena, reader->options.assembler_flags, flags.items[i]);
    } else {
        return false;
    }
    return true;
}

static void set_level(Reader *reader, const char *level) {
    BackOptions *back = &reader->options.back;
    reader->options.names_level = true;
    back->for_size = is_among(level, "s z");
    if (!strcmp(level, "fast"))
        insert_words(reader, split_string(reader->arena, "-O3 -ffast-math", " "));
    else if (!level[strspn(level, "0123456789")] || back->for_size || !strcmp(level, "g"))
        back->level = back->for_size ? 2 : !*level || *level == 'g' ? 1 : (int)MINIMUM(strtoul(level, NULL, 10), 3);
    else
        fail_usage("unknown optimization level '%s'", reader->word);
}

// Options that change the language or the ABI in ways that hunch does not follow.
static const char REFUSED[] =
    "-fshort-enums -fshort-wchar -fpack-struct* -fsanitize* -fopenmp* -fms-extensions -fplan9-extensions -ftrapv "
    "-funsigned-bitfields -fsingle-precision-constant -fprofile-arcs -ftest-coverage -finstrument-functions "
    "-fpcc-struct-return -fplugin* "
    "-fexec-charset* -fwide-exec-charset* -fleading-underscore -frounding-math -fsso-struct* -fnon-call-exceptions "
    "-m32 -m16 -mx32 -mabi* -masm* "
    "-mlong-double* -mfpmath=387 -mno-sse -mno-sse2 -mgeneral-regs-only -mms-bitfields -mcmodel=large -mcmodel=medium "
    "-mregparm*";
static const char WITHOUT_EFFECT[] =
    "-pipe -m64 -C -fdiagnostics-* -fno-diagnostics-* -fmessage-length* -fmax-errors* -fexceptions -fno-exceptions "
    "-fdollars-in-identifiers -fsigned-bitfields -fhosted -fbuiltin -ffat-lto-objects -fno-fat-lto-objects "
    "-fuse-linker-plugin -fno-use-linker-plugin "
    "-fdebug-prefix-map* -ffile-prefix-map* -fmacro-prefix-map* -fno-working-directory -fworking-directory "
    "-fpch-preprocess -fshow-column "
    "-fno-show-column -ftrack-macro-expansion* -finput-charset=UTF-8 -fvisibility=default -fasm -fno-asm "
    "-fexcess-precision* -fwhole-program -fno-openmp";

static bool read_language_option(Reader *reader) {
    Options *options = &reader->options;
    FrontOptions *front = &options->front;
    bool setting;
    if (has_prefix(reader, "-std=") || is(reader, "-ansi"))
        set_standard(front, reader->value ? reader->value : "c89");
    else if (is(reader, "-w"))
        front->no_warnings = true;
    else if (is_among(reader->word, "-pedantic -pedantic-errors -fpermissive"))
        PUSH(reader->arena, front->warnings,
             is(reader, "-pedantic")      ? "pedantic"
             : is(reader, "-fpermissive") ? "no-error=permissive"
                                          : "error=pedantic");
    else if (is_among(reader->word, "-ftrivial-auto-var-init=zero -ftrivial-auto-var-init=pattern"))
        front->auto_init = ends_with(reader->word, "zero") ? AUTO_INIT_ZERO : AUTO_INIT_PATTERN;
    else if (is(reader, "-ftrivial-auto-var-init=uninitialized"))
        front->auto_init = AUTO_INIT_NONE;
    else if (has_prefix(reader, "-W"))
        PUSH(reader->arena, front->warnings, reader->value);
    else if (toggles(reader, "strict-aliasing", &setting, true))
        reader->strict_aliasing = setting;
    else if (is_among(reader->word, "-ffreestanding -fno-builtin*"))
        front->no_builtins = true;
    else if (is_among(reader->word, "-fvisibility=hidden -fvisibility=internal"))
        front->hides_symbols = true;
    else if (is_among(
                 reader->word,
                 "-fdiagnostics-color -fdiagnostics-color=always -fdiagnostics-color=never -fno-diagnostics-color"))
        diagnostics_set_colour(strstr(reader->word, "-fno") || strstr(reader->word, "never") ? COLOUR_NEVER
                                                                                             : COLOUR_ALWAYS);
    else
        return toggles(reader, "wrapv", &front->wraps, true) ||
               toggles(reader, "strict-overflow", &front->wraps, false) ||
               toggles(reader, "unsigned-char", &front->char_is_unsigned, true) ||
               toggles(reader, "signed-char", &front->char_is_unsigned, false) ||
               toggles(reader, "common", &front->uses_common, true) ||
               toggles(reader, "gnu89-inline", &front->gnu89_inline, true);
    return true;
}

static bool read_code_option(Reader *reader) {
    Options *options = &reader->options;
    BackOptions *back = &options->back;
    if (has_prefix(reader, "-O"))
        set_level(reader, reader->value);
    else if (has_prefix(reader, "-g"))
        back->debug =
            is_among(reader->word, "-gno-* -gz* -grecord* -gstrict*") ? back->debug : !ends_with(reader->word, "0");
    else if (is_among(reader->word, "-fPIC -fpic -fPIE -fpie -fno-PIC -fno-pic -fno-PIE -fno-pie"))
        back->code_model = reader->word[2] == 'n' ? CODE_FIXED : (reader->word[4] | 0x20) == 'c' ? CODE_PIC : CODE_PIE;
    else if (is_among(reader->word, "-flto -flto=* -fno-lto"))
        options->whole_program = !is(reader, "-fno-lto");
    else if (is(reader, "-fprofile-generate") || has_prefix(reader, "-fprofile-generate="))
        options->profile_output = is(reader, "-fprofile-generate") ? DEFAULT_PROFILE : reader->value;
    else if (is(reader, "-fprofile-use") || has_prefix(reader, "-fprofile-use="))
        options->predict.profile = is(reader, "-fprofile-use") ? DEFAULT_PROFILE : reader->value;
    else if (is_among(reader->word, "-march=native -mtune=native"))
        add_native_flags(reader->arena, reader->word, &back->flags);
    else if (takes_value(reader, "-Xbackend"))
        PUSH(reader->arena, back->flags, reader->value);
    else if (takes_value(reader, "--param"))
        PUSH(reader->arena, back->flags,
             arena_format(reader->arena, "--param=%s", reader->value + (*reader->value == '=')));
    else if (is_among(reader->word, REFUSED))
        fail_usage("'%s' is not supported", reader->word);
    else if (toggles(reader, "semantic-interposition", &reader->keeps_interposition, true) ||
             toggles(reader, "inline", &reader->no_inline, false))
        return true;
    else if (is_among(reader->word, "-f* -m*") && !is_among(reader->word, WITHOUT_EFFECT))
        PUSH(reader->arena, back->flags, reader->word); // GCC checks it
    else
        return is_among(reader->word, WITHOUT_EFFECT);
    reader->uses_fast_math = is(reader, "-ffast-math") || (reader->uses_fast_math && !is(reader, "-fno-fast-math"));
    return true;
}

static const char *one_of(const Reader *reader, const char *choices) {
    if (!is_among(reader->value, choices))
        fail_usage("'%s' is not valid; the choices are: %s", reader->word, choices);
    return reader->value;
}

static void add_pass(Reader *reader) {
    const char *colon = strchr(reader->value, ':');
    if (!colon)
        fail_usage("'%s' is not valid; write --add-pass=AFTER:PROGRAM", reader->word);
    AddedPass pass = {arena_string(reader->arena, reader->value, (size_t)(colon - reader->value)),
                      arena_format(reader->arena, EXTERNAL_PASS_PREFIX "%s", colon + 1)};
    PUSH(reader->arena, reader->options.added_passes, pass);
}

static bool read_pipeline_option(Reader *reader) {
    Options *options = &reader->options;
    const struct {
        const char *prefix, **value;
    } TEXTS[] = {{"--predict=", &options->predict.predictor},
                 {"--guards=", &options->predict.guards},
                 {"--inline=", &reader->policy},
                 {"--models=", &options->models},
                 {"--passes=", &options->passes},
                 {"--dump-after=", &options->dump_after},
                 {"--remarks=", &options->remarks_path},
                 {"-Rpass=", &options->remark_patterns[REMARK_PASSED]},
                 {"-Rpass-missed=", &options->remark_patterns[REMARK_MISSED]},
                 {"-Rpass-analysis=", &options->remark_patterns[REMARK_ANALYSIS]},
                 {"-foptimization-record-file=", &options->yaml_path},
                 {"--entry=", &options->entry},
                 {"--machine=", &options->machine_path}};
    const struct {
        const char *flag;
        bool *setting;
    } SWITCHES[] = {{"--time-passes", &options->times_passes},
                    {"--verify", &options->verifies},
                    {"-v", &options->is_verbose},
                    {"-fsave-optimization-record", &options->saves_remarks_as_yaml},
                    {"--no-reanalysis", &options->skips_reanalysis},
                    {"--large-gains-only", &options->wants_large_gains_only}};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        if (has_prefix(reader, TEXTS[i].prefix))
            return (*TEXTS[i].value = reader->value);
    for (size_t i = 0; i < COUNT_OF(SWITCHES); i++)
        if (is(reader, SWITCHES[i].flag))
            return (*SWITCHES[i].setting = true);
    if (has_prefix(reader, "--emit="))
        options->emit = one_of(reader, "tokens ast ir ir-json dot features probabilities sites regions");
    else if (has_prefix(reader, "--objective="))
        options->for_wcet = !strcmp(one_of(reader, "speed wcet"), "wcet");
    else if (has_prefix(reader, "--memory="))
        options->memory = one_of(reader, "scratchpad flash");
    else if (has_prefix(reader, "--disable-pass="))
        PUSH(reader->arena, options->disabled_passes, reader->value);
    else if (has_prefix(reader, "--add-pass="))
        add_pass(reader);
    else if (has_prefix(reader, "--heat="))
        reader->propagates_heat = !strcmp(one_of(reader, "model branches"), "branches");
    else if (has_prefix(reader, "--inline-at="))
        PUSH(reader->arena, options->inlining.forced, reader->value);
    else if (has_prefix(reader, "--no-inline-at="))
        PUSH(reader->arena, options->inlining.forbidden, reader->value);
    else
        return false;
    return true;
}

static void read_word(Reader *reader) {
    static const char *const GOALS[] = {"--", "-c", "-S", "-fsyntax-only", "-E"};
    Options *options = &reader->options;
    for (Goal goal = 0; goal < COUNT_OF(GOALS); goal++) {
        if (is(reader, GOALS[goal])) {
            options->goal = MAXIMUM(options->goal, goal);
            return;
        }
    }
    if (*reader->word != '-' || is(reader, "-"))
        add_file(reader);
    else if (takes_value(reader, "-o"))
        options->output = reader->value;
    else if (takes_value(reader, "-x"))
        reader->language = strcmp(reader->value, "none") ? reader->value : NULL;
    else if (!read_pipeline_option(reader) && !read_preprocessor_option(reader) && !read_linker_option(reader) &&
             !read_language_option(reader) && !read_code_option(reader))
        fail_usage("unknown option '%s'; see 'hunch --help'", reader->word);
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

// These come before the user's own -D and -U.
static void define_implied_macros(Reader *reader) {
    const BackOptions *back = &reader->options.back;
    Strings own = reader->options.front.definitions;
    reader->options.front.definitions = (Strings){0};
    const struct {
        bool holds;
        const char *definition;
    } IMPLIED[] = {{back->level > 0, "__OPTIMIZE__"},
                   {!back->level, "__NO_INLINE__"},
                   {back->for_size, "__OPTIMIZE_SIZE__"},
                   {back->code_model != CODE_FIXED, "__PIC__=2"},
                   {back->code_model != CODE_FIXED, "__pic__=2"},
                   {back->code_model == CODE_PIE, "__PIE__=2"},
                   {back->code_model == CODE_PIE, "__pie__=2"},
                   {reader->is_reentrant, "_REENTRANT"},
                   {!reader->uses_fast_math, "__FINITE_MATH_ONLY__=0"},
                   {reader->uses_fast_math, "__FINITE_MATH_ONLY__"},
                   {reader->uses_fast_math, "__FAST_MATH__"}};
    for (size_t i = 0; i < COUNT_OF(IMPLIED); i++)
        if (IMPLIED[i].holds)
            define(reader, "D", IMPLIED[i].definition);
    for (size_t i = 0; i < own.count; i++)
        define(reader, "", own.items[i]);
}

static void apply_defaults(Reader *reader) {
    Options *options = &reader->options;
    BackOptions *back = &options->back;
    if (!options->models)
        options->models = resource_path(reader->arena, "models");
    options->predict.models = options->inlining.models = options->models;
    if (!options->predict.predictor)
        options->predict.predictor = back->level >= 2 ? "gnn" : "backend";
    set_policy(&options->inlining, reader->policy                      ? reader->policy
                                   : reader->no_inline || !back->level ? "none"
                                   : back->level >= 2                  ? "forest"
                                                                       : "size:12");
    options->inlining.level = back->level;
    options->inlining.for_size = back->for_size;
    options->front.strict_aliasing = back->strict_aliasing =
        reader->strict_aliasing < 0 ? back->level >= 2 : reader->strict_aliasing;
    options->front.is_interposable = back->code_model == CODE_PIC && reader->keeps_interposition;
    options->saves_remarks_as_yaml |= options->yaml_path != NULL;
    options->verifies |= getenv("HUNCH_VERIFY") != NULL;
    back->wraps = options->front.wraps;
    back->no_builtins = options->front.no_builtins;
    back->backend_inlines = options->inlining.policy == INLINE_BACKEND;
    back->gives_hints = !options->for_wcet && strcmp(options->predict.predictor, "backend") != 0;
    // Hot and cold functions go to separate runs of GCC, whose inliner could not reach across.
    back->follows_heat = back->level >= 2 && !back->for_size && !back->backend_inlines &&
                         (back->gives_hints || options->predict.profile);
    // These two passes each have a part outside the pipeline.
    back->copies_dispatch = back->follows_heat && !is_pass_disabled(options, "switches");
    options->inlining.splits_copies = back->level >= 2 && !options->for_wcet && !is_pass_disabled(options, "copies");
    options->inlining.heat =
        (HeatOptions){reader->propagates_heat || back->level < 2 ? NULL : options->models, back->level};
    if (options->front.is_strict) // as in GCC: ISO C does not let a * b + c round once
        PUSH(reader->arena, back->flags, "-ffp-contract=off");
    if (options->dependencies.instead_of_output)
        options->goal = GOAL_PREPROCESS;
    define_implied_macros(reader);
}

Options options_parse(Arena *arena, const Strings *arguments) {
    Reader reader = {{arena, *arguments, .front.standard = 2017, .memory = "scratchpad"},
                     arena,
                     .strict_aliasing = -1,
                     .keeps_interposition = true};
    add_words(&reader, arguments, 0);
    while (reader.next < reader.words.count) {
        reader.word = reader.words.items[reader.next++];
        read_word(&reader);
    }
    if (reader.options.passes && reader.options.added_passes.count)
        fail_usage("--add-pass adds to the default pipeline; with --passes, list exec:PROGRAM there");
    apply_defaults(&reader);
    if (reader.options.for_wcet)
        configure_for_wcet(&reader.options);
    predict_check_options(&reader.options.predict);
    return reader.options;
}
