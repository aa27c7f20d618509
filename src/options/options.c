// The compiler's command line. What GCC spells one way, hunch spells the same way.
//
// In the tables, an option is a list of spellings. One that ends in * has its value joined to it, as in "-std=c11", and
// one that ends in _ has it joined or in the next word, as in "-I dir".
#include "options/options.h"
#include "remarks/remarks.h"
#include "support/parameters.h"
#include "wcet/wcet_task.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_RESPONSE_FILE = 32 };

typedef struct Reader {
    Options options;
    Arena *arena;
    Strings words;
    size_t next;
    const char *word, *value;
    const char *language, *include_prefix; // of -x and -iprefix
    bool is_preprocessed;
    Strings gcc_flags, instrumentation_flags, backend_flags, specs;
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

// Sets the value, which is "" for an option that has none.
static bool matches(Reader *reader, const char *spellings) {
    for (size_t length; (length = strcspn(spellings, " ")); spellings += length + (spellings[length] == ' ')) {
        char form = spellings[length - 1];
        size_t stem = length - (form == '*' || form == '_');
        if (strncmp(reader->word, spellings, stem) != 0 || (stem == length && reader->word[stem]))
            continue;
        reader->value = reader->word + stem;
        if (form == '_' && !*reader->value && reader->next == reader->words.count)
            fail_usage("'%s' needs a value after it", reader->word);
        if (form == '_' && !*reader->value)
            reader->value = reader->words.items[reader->next++];
        else if (form == '_' && starts_with(reader->word, "--") && *reader->value++ != '=')
            continue;
        return true;
    }
    return false;
}

static void insert_words(Reader *reader, Strings inserted) {
    for (size_t i = reader->next; i < reader->words.count; i++)
        PUSH(reader->arena, inserted, reader->words.items[i]);
    reader->words = inserted;
    reader->next = 0;
}

static const char *one_of(const Reader *reader, const char *choices) {
    if (!is_among(reader->value, choices))
        fail_usage("'%s' is not valid; the choices are: %s", reader->word, choices);
    return reader->value;
}

static void add_file(Reader *reader) {
    static const struct {
        const char *extension, *language;
    } KINDS[] = {{".c", "c"},         {".i", "cpp-output"},         {".hir", "hir"},
                 {".s", "assembler"}, {".S", "assembler-with-cpp"}, {".h", "c-header"}};
    InputKind kind = 0;
    const char *language = reader->language && strcmp(reader->language, "none") != 0 ? reader->language : NULL;
    while (kind < INPUT_LINKER &&
           !(language ? !strcmp(language, KINDS[kind].language) : ends_with(reader->word, KINDS[kind].extension)))
        kind++;
    if (!language && is(reader, "-"))
        kind = INPUT_C;
    if (!language && ends_with(reader->word, ".sx"))
        kind = INPUT_ASSEMBLY_WITH_MACROS;
    if (!language && ends_with(reader->word, ".json"))
        kind = INPUT_IR;
    if (language && kind == INPUT_LINKER)
        fail_usage("hunch does not compile the language '%s'", language);
    const char *extension = strrchr(path_base_name(reader->word), '.');
    if (kind == INPUT_LINKER && extension && is_among(extension, ".cc .cpp .cxx .C .m .f .f90"))
        fail("'%s' is not C, and hunch compiles only C", reader->word);
    PUSH(reader->arena, reader->options.inputs, ((Input){reader->word, kind}));
}

static void set_standard(Reader *reader) {
    FrontOptions *front = &reader->options.front;
    const char *name = reader->value;
    static const struct {
        const char *names;
        int year;
    } YEARS[] = {{"c89 c90 gnu89 gnu90 iso9899:1990", 1989},
                 {"iso9899:199409", 1994},
                 {"c99 c9x gnu99 gnu9x iso9899:1999 iso9899:199x", 1999},
                 {"c11 c1x gnu11 gnu1x iso9899:2011", 2011},
                 {"c17 c18 gnu17 gnu18 iso9899:2017 iso9899:2018", 2017},
                 {"c2x gnu2x", 2023}};
    for (size_t i = 0; i < COUNT_OF(YEARS); i++) {
        if (is_among(name, YEARS[i].names)) {
            front->standard = YEARS[i].year;
            front->is_strict = !starts_with(name, "gnu");
            return;
        }
    }
    fail_usage("unknown C standard '%s'", name);
}

static void set_level(Reader *reader) {
    BackOptions *back = &reader->options.back;
    const char *level = reader->value;
    reader->options.names_level = true;
    back->for_size = is_among(level, "s z");
    if (!level[strspn(level, "0123456789")] || back->for_size || !strcmp(level, "g"))
        back->level = back->for_size ? 2 : !*level || *level == 'g' ? 1 : (int)MINIMUM(strtoul(level, NULL, 10), 3);
    else
        fail_usage("unknown optimization level '%s'", reader->word);
}

static void set_goal(Reader *reader) {
    Goal goal = is(reader, "-c")   ? GOAL_OBJECT
                : is(reader, "-S") ? GOAL_ASSEMBLY
                : is(reader, "-E") ? GOAL_PREPROCESS
                                   : GOAL_CHECK;
    reader->options.goal = MAXIMUM(reader->options.goal, goal);
}

static void set_debug(Reader *reader) {
    reader->options.back.debug = !ends_with(reader->word, "0");
    if (is_among(reader->word, "-g0 -g1 -g2 -g3 -ggdb0 -ggdb1 -ggdb2 -ggdb3"))
        reader->options.front.describes_macros = ends_with(reader->word, "3");
    if (starts_with(reader->word, "-gdwarf-") && one_of(reader, "2 3 4 5"))
        reader->options.debug_version = reader->word;
}

static void set_code_model(Reader *reader) {
    const char *word = reader->word;
    reader->options.back.code_model = word[2] == 'n' ? CODE_FIXED : is_among(word, "-fPIC -fpic") ? CODE_PIC : CODE_PIE;
    reader->options.has_small_offset_table = word[2] == 'p';
}

static void set_visibility(Reader *reader) {
    FrontOptions *front = &reader->options.front;
    char first = *one_of(reader, "default hidden internal protected");
    front->hides_symbols = first == 'h' || first == 'i';
    front->visibility = first == 'i' ? SYMBOL_INTERNAL_VISIBILITY : first == 'p' ? SYMBOL_PROTECTED : 0;
}

static void set_charset(Reader *reader) {
    FrontOptions *front = &reader->options.front;
    const char *name = is_among(reader->value, "UTF-8 utf-8") ? NULL : reader->value;
    if (starts_with(reader->word, "-finput"))
        front->input_charset = name;
    else if (!name || extends_ascii(name))
        front->execution_charset = name;
    else
        fail_usage("'%s' is not supported, since that character set does not extend ASCII", reader->word);
}

static void set_choice(Reader *reader) {
    Options *options = &reader->options;
    if (starts_with(reader->word, "--objective"))
        options->for_wcet = !strcmp(one_of(reader, "speed wcet"), "wcet");
    else if (starts_with(reader->word, "-fpack-struct"))
        options->front.packing = (uint32_t)strtoul(one_of(reader, "1 2 4 8 16"), NULL, 10);
    else if (*one_of(reader, "uninitialized zero pattern") == 'u')
        options->front.auto_init = AUTO_INIT_NONE;
    else
        options->front.auto_init = *reader->value == 'z' ? AUTO_INIT_ZERO : AUTO_INIT_PATTERN;
}

static void set_aliasing(Reader *reader) { reader->options.aliasing = reader->word; }
static void set_lto(Reader *reader) {
    reader->options.forbids_lto = is(reader, "-fno-lto");
    reader->options.whole_program = !reader->options.forbids_lto;
}

static void set_colour(Reader *reader) {
    diagnostics_set_colour(strstr(reader->word, "never") || is(reader, "-fno-diagnostics-color") ? COLOUR_NEVER
                                                                                                 : COLOUR_ALWAYS);
}

static void set_dependencies(Reader *reader) {
    DependencyOptions *dependencies = &reader->options.dependencies;
    dependencies->wanted = true;
    dependencies->instead_of_output = !ends_with(reader->word, "D");
    dependencies->skips_system_headers = starts_with(reader->word, "-MM");
}

static void add_quoted_target(Reader *reader) {
    Text text = {0};
    add_make_word(&text, reader->value);
    PUSH(reader->arena, reader->options.dependencies.targets, arena_string(reader->arena, text.data, text.length));
    text_free(&text);
}

static void add_prefixed_directory(Reader *reader) {
    FrontOptions *front = &reader->options.front;
    Strings *list =
        starts_with(reader->word, "-iwithprefixbefore") ? &front->include_directories : &front->system_directories;
    PUSH(reader->arena, *list, arena_format(reader->arena, "%s%s", reader->include_prefix, reader->value));
}

static void add_prefix_map(Reader *reader) {
    Options *options = &reader->options;
    if (!strchr(reader->value, '='))
        fail_usage("'%s' is not valid; it takes OLD=NEW", reader->word);
    if (!starts_with(reader->word, "-fdebug"))
        PUSH(reader->arena, options->front.macro_prefix_maps, reader->value);
    if (!starts_with(reader->word, "-fmacro")) {
        PUSH(reader->arena, options->back.flags, arena_format(reader->arena, "-fdebug-prefix-map=%s", reader->value));
        PUSH(reader->arena, options->assembler_flags,
             arena_format(reader->arena, "--debug-prefix-map=%s", reader->value));
    }
}

static void add_preprocessor_words(Reader *reader) {
    Strings words = split_string(reader->arena, reader->value, is(reader, "-Xpreprocessor") ? "" : ",");
    for (size_t i = 1; i < words.count; i++)
        if (is_among(words.items[i - 1], "-MD -MMD")) // here they take the file's name
            words.items[i] = arena_format(reader->arena, "-MF%s", words.items[i]);
    insert_words(reader, words);
}

static void add_assembler_words(Reader *reader) {
    Strings words = split_string(reader->arena, reader->value, ",");
    for (size_t i = 0; i < words.count; i++)
        PUSH(reader->arena, reader->options.assembler_flags, words.items[i]);
}

static void add_linker_word(Reader *reader) {
    const char *word = reader->word;
    reader->options.is_shared |= is(reader, "-shared") || is(reader, "-r");
    reader->options.is_reentrant |= is(reader, "-pthread");
    if (*reader->value && !word[2])
        word = arena_format(reader->arena, "%s%s", word, reader->value);
    PUSH(reader->arena, reader->options.inputs, ((Input){word, INPUT_LINKER}));
    if (starts_with(word, "-B"))
        PUSH(reader->arena, reader->options.assembler_flags, word);
}

static void add_specs(Reader *reader) {
    const char *word = arena_format(reader->arena, "-specs=%s", reader->value);
    PUSH(reader->arena, reader->specs, word);
    PUSH(reader->arena, reader->options.inputs, ((Input){word, INPUT_LINKER}));
}

static void add_include_directory(Reader *reader) {
    PUSH(reader->arena, reader->options.front.include_directories, reader->value);
    if (*reader->value)
        PUSH(reader->arena, reader->options.assembler_flags, arena_format(reader->arena, "-I%s", reader->value));
}

static void set_include_depth(Reader *reader) {
    unsigned long depth = reader->value[strspn(reader->value, "0123456789")] ? 0 : strtoul(reader->value, NULL, 10);
    if (!depth || depth > UINT32_MAX)
        fail_usage("'%s' is not valid; it takes a number above 0", reader->word);
    reader->options.front.deepest_include = (uint32_t)depth;
}

static void set_message_format(Reader *reader) { diagnostics_set_json(!strcmp(one_of(reader, "text json"), "json")); }

static void add_instrumentation_flag(Reader *reader) {
    PUSH(reader->arena, reader->instrumentation_flags, reader->word);
}

static void set_code_budget(Reader *reader) {
    if (reader->value[strspn(reader->value, "0123456789")] ||
        (reader->options.code_budget = strtod(reader->value, NULL)) < 1)
        fail_usage("--code-budget needs a number of bytes, not '%s'", reader->value);
}

static void add_pass(Reader *reader) {
    const char *colon = strchr(reader->value, ':');
    if (!colon)
        fail_usage("'%s' is not valid; write --add-pass=AFTER:PROGRAM", reader->word);
    AddedPass pass = {arena_string(reader->arena, reader->value, (size_t)(colon - reader->value)),
                      arena_format(reader->arena, EXTERNAL_PASS_PREFIX "%s", colon + 1)};
    PUSH(reader->arena, reader->options.added_passes, pass);
}

static void set_parameter(Reader *reader) {
    if (!parameter_set(reader->value)) // GCC checks the other names
        PUSH(reader->arena, reader->backend_flags, arena_format(reader->arena, "--param=%s", reader->value));
}

static void forget_profile(Reader *reader) {
    *(is(reader, "-fno-profile-use") ? &reader->options.predict.profile : &reader->options.profile_output) = NULL;
}

static void refuse(Reader *reader) { fail_usage("'%s' is not supported", reader->word); }

// One of `flag`, `unless`, `text`, `list`, `synonym` and `read` is set, or none for an option that needs no action.
typedef struct Option {
    const char *spellings;
    void (*read)(Reader *reader);
    size_t flag, unless; // the offset of a bool in Reader, which is set or cleared; -fno-NAME does the opposite
    size_t text, list;   // of a string that gets the value, or of Strings that do
    const char *prefix;  // for the value in a list
    const char *choices; // for a text
    const char *synonym; // other options, the last of which gets the value
} Option;

#define AT(field) offsetof(Reader, options.field)

// The first row that matches decides.
static const Option OPTIONS[] = {
    // What to make
    {"-c -S -E -fsyntax-only", .read = set_goal},
    {"-o_ --output_", .text = AT(output)},
    {"-x_ --language_", .text = offsetof(Reader, language)},
    {"-v --verbose", .flag = AT(is_verbose)},
    {"-save-temps --save-temps", .synonym = "-save-temps=obj"},
    {"-save-temps=*", .text = AT(temporaries), .choices = "cwd obj"},
    {"-fstack-usage", .flag = AT(writes_stack_usage)},
    {"--sysroot_ -isysroot_", .text = AT(front.system_root)},
    {.spellings = "-- -pipe -pass-exit-codes -no-canonical-prefixes -no-integrated-cpp -Qn -Qy"},
    {"--coverage -coverage -fprofile-arcs -fno-profile-arcs -ftest-coverage -fno-test-coverage -fsanitize=* "
     "-fno-sanitize=* -fsanitize-recover* -fno-sanitize-recover* -fsanitize-address-use-after-scope "
     "-fno-sanitize-address-use-after-scope",
     .read = add_instrumentation_flag},
    {"-traditional* -I- -CC -dN -dI -dU -A* -aux-info* -wrapper -time -### "
     "-dumpbase* -dumpdir -remap -imultilib*",
     .read = refuse},
    {"-specs=* --specs_", .read = add_specs},
    {"-frecord-gcc-switches", .flag = AT(records_switches)},
    // The preprocessor
    {"-fmax-include-depth=*", .read = set_include_depth},
    {"-D_ --define-macro_", .list = AT(front.definitions), .prefix = "D"},
    {"-U_ --undefine-macro_", .list = AT(front.definitions), .prefix = "U"},
    {"-I_ --include-directory_", .read = add_include_directory},
    {"-isystem_", .list = AT(front.system_directories)},
    {"-iquote_", .list = AT(front.quote_directories)},
    {"-idirafter_", .list = AT(front.late_directories)},
    {"-iprefix_", .text = offsetof(Reader, include_prefix)},
    {"-iwithprefixbefore_ -iwithprefix_", .read = add_prefixed_directory},
    {"-include_ --include_", .list = AT(front.forced_includes)},
    {"-imacros_ --imacros_", .list = AT(front.macro_includes)},
    {"-nostdinc", .flag = AT(front.no_standard_includes)},
    {"-undef", .flag = AT(front.no_target_macros)},
    {"-trigraphs", .flag = AT(front.has_trigraphs)},
    {"-fdollars-in-identifiers", .unless = AT(front.no_dollars)},
    {"-fpreprocessed", .flag = offsetof(Reader, is_preprocessed)},
    {"-P", .flag = AT(front.no_line_markers)},
    {"-C", .flag = AT(front.keeps_comments)},
    {"-H", .flag = AT(front.lists_headers)},
    {"-dD", .flag = AT(front.keeps_definitions)},
    {"-dM", .flag = AT(lists_macros)},
    {"-M -MM -MD -MMD", .read = set_dependencies},
    {"-MF_", .text = AT(dependencies.path)},
    {"-MT_", .list = AT(dependencies.targets)},
    {"-MQ_", .read = add_quoted_target},
    {"-MP", .flag = AT(dependencies.adds_phony_targets)},
    {"-MG", .flag = AT(front.assumes_generated_headers)},
    {"-ffile-prefix-map=* -fmacro-prefix-map=* -fdebug-prefix-map=*", .read = add_prefix_map},
    {"-Wp,* -Xpreprocessor_", .read = add_preprocessor_words},
    // The assembler and the linker
    {"-Wa,*", .read = add_assembler_words},
    {"-Xassembler_", .list = AT(assembler_flags)},
    {"-Xlinker_", .synonym = "--for-linker="},
    {"-z_", .synonym = "-Wl,-z,"},
    {"-export-dynamic", .synonym = "-rdynamic"},
    {"--shared", .synonym = "-shared"},
    {"--static", .synonym = "-static"},
    {"-gz -gz=zlib", .synonym = "-Wa,--compress-debug-sections=zlib -Wl,--compress-debug-sections=zlib"},
    {"-Wl,* --for-linker=* -shared -static -static-pie -static-lib* -shared-libgcc -symbolic -pie -no-pie "
     "-pthread -rdynamic -s -r -nostdlib -nostartfiles -nodefaultlibs -nolibc -fuse-ld=* -l_ -L_ -B_ -T_ -u_ -e_",
     .read = add_linker_word},
    // The language
    {"-std=* --std_", .read = set_standard},
    {"-ansi --ansi", .synonym = "-std=c89"},
    {"-w --no-warnings", .flag = AT(front.no_warnings)},
    {"-pedantic --pedantic", .synonym = "-Wpedantic"},
    {"-pedantic-errors --pedantic-errors", .flag = AT(front.pedantic_errors)},
    {"-fpermissive", .synonym = "-Wno-error=permissive"},
    {"-Werror-implicit-function-declaration", .synonym = "-Werror=implicit-function-declaration"},
    {"-W*", .list = AT(front.warnings)},
    {"-fdiagnostics-color -fdiagnostics-color=always -fdiagnostics-color=never -fno-diagnostics-color",
     .read = set_colour},
    {"-fstrict-aliasing -fno-strict-aliasing", .read = set_aliasing},
    {"-fdiagnostics-format=*", .read = set_message_format},
    {"-ftrapv", .flag = AT(front.traps_overflow)},
    {"-fwrapv", .flag = AT(front.wraps)},
    {"-fstrict-overflow", .unless = AT(front.wraps)},
    {"-funsigned-char", .flag = AT(front.char_is_unsigned)},
    {"-fsigned-char", .unless = AT(front.char_is_unsigned)},
    {"-funsigned-bitfields", .flag = AT(front.unsigned_bit_fields)},
    {"-fsigned-bitfields", .unless = AT(front.unsigned_bit_fields)},
    {"-fshort-enums", .flag = AT(front.short_enums)},
    {"-finput-charset=*", .read = set_charset},
    {"-fexec-charset=*", .read = set_charset},
    {"-fshort-wchar", .flag = AT(front.short_wchar)},
    {"-fpack-struct", .flag = AT(front.packs_structs)},
    {"-fsingle-precision-constant", .flag = AT(front.single_precision_constants)},
    {"-fms-extensions", .flag = AT(front.ms_extensions)},
    {"-fasm", .unless = AT(front.no_gnu_keywords)},
    {"-fcommon", .flag = AT(front.uses_common)},
    {"-fgnu89-inline", .flag = AT(front.gnu89_inline)},
    {"-fbuiltin", .unless = AT(front.no_builtins)},
    {"-fno-builtin-*", .flag = AT(front.no_builtins)},
    {"-ffreestanding", .flag = AT(is_freestanding)},
    {"-fhosted", .unless = AT(is_freestanding)},
    {"-fvisibility=*", .read = set_visibility},
    {"-fpack-struct=* -ftrivial-auto-var-init=* --objective=*", .read = set_choice},
    // The code
    {"-Ofast", .synonym = "-O3 -ffast-math"},
    {"-pg", .synonym = "-p"}, // they are one on Linux, and the code generator knows only this
    {"-O*", .read = set_level},
    {"-g -g0 -g1 -g2 -g3 -ggdb -ggdb0 -ggdb1 -ggdb2 -ggdb3 -gdwarf -gdwarf-* --debug", .read = set_debug},
    {"-fPIC -fpic -fPIE -fpie -fno-PIC -fno-pic -fno-PIE -fno-pie", .read = set_code_model},
    {"-flto -flto=* -fno-lto", .read = set_lto},
    {"-ffat-lto-objects", .flag = AT(wants_fat_objects)},
    {"-fsemantic-interposition", .unless = AT(no_interposition)},
    {"-finline", .unless = AT(no_inline)},
    {"-fkeep-static-functions", .flag = AT(keeps_static_functions)},
    {"-fkeep-inline-functions", .flag = AT(keeps_inline_functions)},
    {"-fprofile-generate", .synonym = "-fprofile-generate=" PROFILE_NAME},
    {"-fprofile-generate=*", .text = AT(profile_output)},
    {"-fprofile-use", .synonym = "-fprofile-use=" PROFILE_NAME},
    {"-fprofile-use=*", .text = AT(predict.profile)},
    {"-fno-profile-generate -fno-profile-use", .read = forget_profile},
    {"-fprofile-dir=*", .text = AT(profile_directory)},
    {"-Xbackend_", .list = offsetof(Reader, backend_flags)},
    {"--param_", .read = set_parameter},
    // hunch's own
    {"--predict=*", .text = AT(predict.predictor)},
    {"--heat=*", .text = AT(heat), .choices = "model branches"},
    {"--guards=*", .text = AT(predict.guards)},
    {"--inline=*", .text = AT(policy)},
    {"--inline-at=*", .list = AT(inlining.forced)},
    {"--no-inline-at=*", .list = AT(inlining.forbidden)},
    {"--models=*", .text = AT(models)},
    {"--keep-ir=*", .text = AT(kept_ir)},
    {"--journal=*", .text = AT(journal)},
    {"--restrict-in=*", .list = AT(restricted)},
    {"--memory=*", .text = AT(memory), .choices = "scratchpad flash"},
    {"--entry=*", .list = AT(entries)},
    {"--facts=*", .list = AT(front.fact_files)},
    {"--code-budget=*", .read = set_code_budget},
    {"--machine=*", .text = AT(machine_path)},
    {"--no-reanalysis", .flag = AT(skips_reanalysis)},
    {"--large-gains-only", .flag = AT(wants_large_gains_only)},
    {"--emit=*", .text = AT(emit), .choices = "tokens ast ir ir-json dot features probabilities sites regions"},
    {"--list-passes", .flag = AT(lists_passes)},
    {"--list-params", .flag = AT(lists_parameters)},
    {"--passes=*", .text = AT(passes)},
    {"--disable-pass=*", .list = AT(disabled_passes)},
    {"--add-pass=*", .read = add_pass},
    {"--dump-after=*", .text = AT(dump_after)},
    {"--time-passes", .flag = AT(times_passes)},
    {"--verify", .flag = AT(verifies)},
    {"--remarks=*", .text = AT(remarks_path)},
    {"-Rpass=*", .text = AT(remark_patterns[REMARK_PASSED])},
    {"-Rpass-missed=*", .text = AT(remark_patterns[REMARK_MISSED])},
    {"-Rpass-analysis=*", .text = AT(remark_patterns[REMARK_ANALYSIS])},
    {"-fsave-optimization-record=yaml", .synonym = "-fsave-optimization-record"},
    {"-fsave-optimization-record", .flag = AT(saves_remarks_as_yaml)},
    {"-foptimization-record-file=*", .text = AT(yaml_path)},
};

static void *field_at(Reader *reader, size_t offset) { return (char *)reader + offset; }

static void apply(Reader *reader, const Option *option, bool is_negated) {
    if (option->read) {
        option->read(reader);
    } else if (option->flag || option->unless) {
        *(bool *)field_at(reader, option->flag | option->unless) = is_negated != !!option->flag;
    } else if (option->text) {
        *(const char **)field_at(reader, option->text) =
            option->choices ? one_of(reader, option->choices) : reader->value;
    } else if (option->list) {
        PUSH(reader->arena, *(Strings *)field_at(reader, option->list),
             arena_format(reader->arena, "%s%s", option->prefix ? option->prefix : "", reader->value));
    } else if (option->synonym) {
        Strings words = split_string(reader->arena, option->synonym, " ");
        LAST(words) = arena_format(reader->arena, "%s%s", LAST(words), reader->value);
        insert_words(reader, words);
    }
}

static void read_option(Reader *reader) {
    const char *word = reader->word;
    const char *positive =
        starts_with(word, "-fno-") ? arena_format(reader->arena, "-f%s", word + strlen("-fno-")) : NULL;
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        bool is_negated = positive && (option->flag || option->unless) && is_among(positive, option->spellings);
        if (is_negated || matches(reader, option->spellings)) {
            apply(reader, option, is_negated);
            return;
        }
    }
    if (!is_among(word, "-f* -m* -g* -p"))
        fail_usage("unknown option '%s'; see 'hunch --help'", word);
    PUSH(reader->arena, reader->gcc_flags, word);
}

// Where no code is written, a header is like any other source.
static void settle_input_kinds(Reader *reader) {
    const Options *options = &reader->options;
    bool writes_code = !options->emit && options->goal != GOAL_PREPROCESS && options->goal != GOAL_CHECK;
    for (size_t i = 0; i < options->inputs.count; i++) {
        Input *input = &options->inputs.items[i];
        if (input->kind == INPUT_HEADER && !writes_code)
            input->kind = INPUT_C;
        if (input->kind == INPUT_C && reader->is_preprocessed)
            input->kind = INPUT_PREPROCESSED;
    }
}

static void read_words(Reader *reader) {
    while (reader->next < reader->words.count) {
        reader->word = reader->words.items[reader->next++];
        *reader->word != '-' || is(reader, "-") ? add_file(reader) : read_option(reader);
    }
}

// Each variable holds a file's name, and perhaps a target after a space.
static void read_dependency_variables(Options *options) {
    const char *own = getenv("DEPENDENCIES_OUTPUT"), *value = own ? own : getenv("SUNPRO_DEPENDENCIES");
    if (!value || !*value || options->dependencies.wanted)
        return;
    size_t length = strcspn(value, " ");
    options->dependencies = (DependencyOptions){.wanted = true,
                                                .skips_system_headers = own,
                                                .appends = true,
                                                .path = arena_string(options->arena, value, length)};
    if (value[length])
        PUSH(options->arena, options->dependencies.targets, value + length + 1);
}

Options options_parse(Arena *arena, const Strings *arguments) {
    Reader reader = {options_create(arena), arena, .include_prefix = ""};
    Options *options = &reader.options;
    options->words = *arguments;
    add_words(&reader, arguments, 0);
    Strings given = reader.words;
    read_words(&reader);
    if (reader.specs.count) {
        insert_words(&reader, flags_from_specs(arena, &reader.specs, &given));
        read_words(&reader);
    }
    read_dependency_variables(options);
    if (options->passes && options->added_passes.count)
        fail_usage("--add-pass adds to the default pipeline; with --passes, list exec:PROGRAM there");
    for (size_t i = 0; i < options->disabled_passes.count; i++)
        check_disabled_pass(options->disabled_passes.items[i]);
    settle_input_kinds(&reader);
    for (size_t i = 0; i < reader.gcc_flags.count; i++) // by now -w and -Werror are known
        add_gcc_flag(options, reader.gcc_flags.items[i]);
    read_instrumentation_flags(options, &reader.instrumentation_flags);
    for (size_t i = 0; i < reader.backend_flags.count; i++)
        PUSH(arena, options->back.flags, reader.backend_flags.items[i]);
    options->entry = options->entries.count ? options->entries.items[0] : NULL;
    if (!options->for_wcet && (options->code_budget > 0 || options->front.fact_files.count))
        fail_usage("--code-budget and --facts go with --objective=wcet");
    if (options->for_wcet)
        configure_for_wcet(options);
    options_settle(options);
    return *options;
}
