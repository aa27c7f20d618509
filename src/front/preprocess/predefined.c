// Starts the preprocessor: the macros that it defines itself, then those of the command line.
#include "preprocessor.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

// GNU C 12 is claimed because glibc otherwise defines __attribute__ away, and packed structs would change size.
static const char TARGET_MACROS[] =
    "__hunch__=1;__GCC_ASM_FLAG_OUTPUTS__=1;__SIZEOF_FLOAT80__=16;__SIZEOF_FLOAT128__=16;"
    "__STDC_IEC_559_COMPLEX__=1;__STDC_IEC_60559_COMPLEX__=201404L;__STDC_IEC_559__=1;__STDC_ISO_10646__=201706L;__GCC_"
    "IEC_559=2;__GCC_IEC_559_COMPLEX=2;"
    "__GNUC__=12;__GNUC_MINOR__=2;__GNUC_PATCHLEVEL__=0;__VERSION__=\"hunch " HUNCH_VERSION "\";"
    "__x86_64__=1;__x86_64=1;__amd64__=1;__amd64=1;__linux__=1;__linux=1;__gnu_linux__=1;__unix__=1;__unix=1;"
    "__ELF__=1;__LP64__=1;_LP64=1;__USER_LABEL_PREFIX__=;__REGISTER_PREFIX__=;__CHAR_BIT__=8;__BIGGEST_ALIGNMENT__=16;"
    "__ORDER_LITTLE_ENDIAN__=1234;__ORDER_BIG_ENDIAN__=4321;__ORDER_PDP_ENDIAN__=3412;"
    "__BYTE_ORDER__=__ORDER_LITTLE_ENDIAN__;__FLOAT_WORD_ORDER__=__ORDER_LITTLE_ENDIAN__;"
    "__SIZEOF_SHORT__=2;__SIZEOF_INT__=4;__SIZEOF_LONG__=8;__SIZEOF_LONG_LONG__=8;__SIZEOF_INT128__=16;"
    "__SIZEOF_POINTER__=8;__SIZEOF_SIZE_T__=8;__SIZEOF_PTRDIFF_T__=8;__SIZEOF_WCHAR_T__=4;__SIZEOF_WINT_T__=4;"
    "__SIZEOF_FLOAT__=4;__SIZEOF_DOUBLE__=8;__SIZEOF_LONG_DOUBLE__=16;__WCHAR_MIN__=(-__WCHAR_MAX__ - "
    "1);__WINT_MIN__=0U;"
    "__SIG_ATOMIC_MIN__=(-__SIG_ATOMIC_MAX__ - 1);__INT64_C(c)=c ## L;__UINT64_C(c)=c ## UL;"
    "__INT8_C(c)=c;__INT16_C(c)=c;__INT32_C(c)=c;__INTMAX_C(c)=c ## L;__UINT8_C(c)=c;__UINT16_C(c)=c;"
    "__UINT32_C(c)=c ## U;__UINTMAX_C(c)=c ## UL;__PRAGMA_REDEFINE_EXTNAME=1;__GCC_HAVE_DWARF2_CFI_ASM=1;"
    "__GNUC_EXECUTION_CHARSET_NAME=\"UTF-8\";__GNUC_WIDE_EXECUTION_CHARSET_NAME=\"UTF-32LE\";"
    "__GCC_CONSTRUCTIVE_SIZE=64;__GCC_DESTRUCTIVE_SIZE=64;__GCC_ATOMIC_TEST_AND_SET_TRUEVAL=1;"
    "__STDC_IEC_60559_BFP__=201404L;__FLT_EVAL_METHOD_TS_18661_3__=0;"
    "__ATOMIC_RELAXED=0;__ATOMIC_CONSUME=1;__ATOMIC_ACQUIRE=2;__ATOMIC_RELEASE=3;__ATOMIC_ACQ_REL=4;__ATOMIC_SEQ_CST=5;"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_1=1;__GCC_HAVE_SYNC_COMPARE_AND_SWAP_2=1;__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4=1;"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8=1;__FLT_RADIX__=2;__FLT_EVAL_METHOD__=0;__DECIMAL_DIG__=21;"
    "__FLT_MANT_DIG__=24;__FLT_DIG__=6;__FLT_DECIMAL_DIG__=9;__FLT_MIN_EXP__=(-125);__FLT_MAX_EXP__=128;"
    "__FLT_MIN_10_EXP__=(-37);__FLT_MAX_10_EXP__=38;__FLT_MAX__=0x1.fffffep127F;__FLT_MIN__=0x1p-126F;"
    "__FLT_EPSILON__=0x1p-23F;__FLT_DENORM_MIN__=0x1p-149F;"
    "__DBL_MANT_DIG__=53;__DBL_DIG__=15;__DBL_DECIMAL_DIG__=17;__DBL_MIN_EXP__=(-1021);__DBL_MAX_EXP__=1024;"
    "__DBL_MIN_10_EXP__=(-307);__DBL_MAX_10_EXP__=308;__DBL_MAX__=((double)0x1.fffffffffffffp1023L);"
    "__DBL_MIN__=((double)0x1p-1022L);__DBL_EPSILON__=((double)0x1p-52L);__DBL_DENORM_MIN__=((double)0x1p-1074L);"
    "__LDBL_MANT_DIG__=64;__LDBL_DIG__=18;__LDBL_DECIMAL_DIG__=21;__LDBL_MIN_EXP__=(-16381);__LDBL_MAX_EXP__=16384;"
    "__LDBL_MIN_10_EXP__=(-4931);__LDBL_MAX_10_EXP__=4932;__LDBL_MAX__=0x1.fffffffffffffffep16383L;"
    "__LDBL_MIN__=0x1p-16382L;__LDBL_EPSILON__=0x1p-63L;__LDBL_DENORM_MIN__=0x1p-16445L";

// Each name gets __NAME_TYPE__, __NAME_MAX__ and __NAME_WIDTH__.
static const struct {
    const char *type, *maximum;
    int width;
    const char *names;
} INTEGER_TYPES[] = {{"signed char", "0x7f", 8, "SCHAR INT8 INT_LEAST8 INT_FAST8"},
                     {"unsigned char", "0xff", 8, "UINT8 UINT_LEAST8 UINT_FAST8"},
                     {"short int", "0x7fff", 16, "SHRT INT16 INT_LEAST16"},
                     {"short unsigned int", "0xffff", 16, "UINT16 UINT_LEAST16 CHAR16"},
                     {"int", "0x7fffffff", 32, "INT INT32 INT_LEAST32 WCHAR SIG_ATOMIC"},
                     {"unsigned int", "0xffffffffU", 32, "UINT32 UINT_LEAST32 WINT CHAR32"},
                     {"long int", "0x7fffffffffffffffL", 64,
                      "LONG INT64 INT_LEAST64 INT_FAST16 INT_FAST32 INT_FAST64 INTPTR INTMAX PTRDIFF"},
                     {"long unsigned int", "0xffffffffffffffffUL", 64,
                      "UINT64 UINT_LEAST64 UINT_FAST16 UINT_FAST32 UINT_FAST64 UINTPTR UINTMAX SIZE"},
                     {"long long int", "0x7fffffffffffffffLL", 64, "LONG_LONG"}};

// The types _FloatN and _FloatNx.
static const struct {
    const char *name; // also the suffix of its constants, after an F
    int digits, decimal_digits, round_trip_digits, greatest_exponent, greatest_decimal_exponent;
    const char *fraction; // of the greatest value
} FLOAT_TYPES[] = {{"16", 11, 3, 5, 16, 4, "ffc"},
                   {"32", 24, 6, 9, 128, 38, "fffffe"},
                   {"64", 53, 15, 17, 1024, 308, "fffffffffffff"},
                   {"32X", 53, 15, 17, 1024, 308, "fffffffffffff"},
                   {"64X", 64, 18, 21, 16384, 4932, "fffffffffffffffe"},
                   {"128", 113, 33, 36, 16384, 4932, "ffffffffffffffffffffffffffff"}};

static void add_float_macros(Text *text, size_t row) {
    const char *name = FLOAT_TYPES[row].name;
    int digits = FLOAT_TYPES[row].digits, exponent = FLOAT_TYPES[row].greatest_exponent,
        decimal = FLOAT_TYPES[row].greatest_decimal_exponent;
    const struct {
        const char *macro;
        int value;
    } COUNTS[] = {{"MANT_DIG", digits},
                  {"DIG", FLOAT_TYPES[row].decimal_digits},
                  {"DECIMAL_DIG", FLOAT_TYPES[row].round_trip_digits},
                  {"MAX_EXP", exponent},
                  {"MIN_EXP", 3 - exponent},
                  {"MAX_10_EXP", decimal},
                  {"MIN_10_EXP", (digits > 11) - decimal}},
      POWERS[] = {{"MIN", 2 - exponent}, {"EPSILON", 1 - digits}, {"DENORM_MIN", 3 - exponent - digits}};
    char suffix[8];
    snprintf(suffix, sizeof suffix, "F%ld%s", strtol(name, NULL, 10), ends_with(name, "X") ? "x" : "");
    for (size_t i = 0; i < COUNT_OF(COUNTS); i++)
        text_format(text, COUNTS[i].value < 0 ? "#define __FLT%s_%s__ (%d)\n" : "#define __FLT%s_%s__ %d\n", name,
                    COUNTS[i].macro, COUNTS[i].value);
    for (size_t i = 0; i < COUNT_OF(POWERS); i++)
        text_format(text, "#define __FLT%s_%s__ 0x1p%d%s\n", name, POWERS[i].macro, POWERS[i].value, suffix);
    text_format(text, "#define __FLT%s_MAX__ 0x1.%sp%d%s\n", name, FLOAT_TYPES[row].fraction, exponent - 1, suffix);
}

static void add_definition(Text *text, const char *definition) {
    int name_length = (int)strcspn(definition, "=\n");
    const char *value = definition[name_length] == '=' ? definition + name_length + 1 : "1";
    text_format(text, "#define %.*s %.*s\n", name_length, definition, (int)strcspn(value, "\n"), value);
}

static void add_clock_macros(Text *text) {
    const char *fixed = getenv("SOURCE_DATE_EPOCH");
    time_t now = fixed ? (time_t)strtoll(fixed, NULL, 10) : time(NULL);
    struct tm calendar = {0};
    (fixed ? gmtime_r : localtime_r)(&now, &calendar);
    char lines[160];
    strftime(lines, sizeof lines,
             "#define __DATE__ \"%b %e %Y\"\n#define __TIME__ \"%T\"\n#define __TIMESTAMP__ \"%a %b %e %T %Y\"\n",
             &calendar);
    text_add(text, lines);
}

static void add_target_macros(Front *front, Text *text) {
    const FrontOptions *options = front->options;
    Strings definitions = split_string(&front->arena, TARGET_MACROS, ";");
    for (size_t i = 0; i < definitions.count; i++)
        add_definition(text, definitions.items[i]);
    for (size_t i = 0; i < COUNT_OF(INTEGER_TYPES); i++) {
        Strings names = split_string(&front->arena, INTEGER_TYPES[i].names, " ");
        for (size_t n = 0; n < names.count; n++)
            text_format(text, "#define __%s_TYPE__ %s\n#define __%s_MAX__ %s\n#define __%s_WIDTH__ %d\n",
                        names.items[n], INTEGER_TYPES[i].type, names.items[n], INTEGER_TYPES[i].maximum, names.items[n],
                        INTEGER_TYPES[i].width);
    }
    for (size_t i = 0; i < COUNT_OF(FLOAT_TYPES); i++)
        add_float_macros(text, i);
    Strings reals = split_string(&front->arena, "FLT DBL LDBL FLT16 FLT32 FLT64 FLT32X FLT64X FLT128", " ");
    for (size_t i = 0; i < reals.count; i++) {
        const char *name = reals.items[i];
        text_format(text,
                    "#define __%s_HAS_DENORM__ 1\n#define __%s_HAS_INFINITY__ 1\n#define __%s_HAS_QUIET_NAN__ 1\n",
                    name, name, name);
        text_format(text, "#define __%s_IS_IEC_60559__ %d\n#define __%s_NORM_MAX__ __%s_MAX__\n", name,
                    HUNCH_GCC_VERSION < 13 ? 2 : 1, name, name); // C23 dropped the value 2
    }
    Strings atomics =
        split_string(&front->arena, "BOOL CHAR CHAR16_T CHAR32_T WCHAR_T SHORT INT LONG LLONG POINTER", " ");
    for (size_t i = 0; i < atomics.count; i++)
        text_format(text, "#define __GCC_ATOMIC_%s_LOCK_FREE 2\n", atomics.items[i]);
    text_add(text, options->is_strict ? "#define __STRICT_ANSI__ 1\n" : "#define linux 1\n#define unix 1\n");
    add_definition(text, options->gnu89_inline ? "__GNUC_GNU_INLINE__" : "__GNUC_STDC_INLINE__");
    if (options->char_is_unsigned)
        add_definition(text, "__CHAR_UNSIGNED__");
}

static void add_built_in_macros(Front *front, Text *text) {
    text_add(text,
             "#define __STDC__ 1\n#define __STDC_HOSTED__ 1\n#define __STDC_UTF_16__ 1\n#define __STDC_UTF_32__ 1\n");
    if (!front->options->no_target_macros)
        add_target_macros(front, text);
    int year = front->options->standard;
    if (year >= 1994)
        text_format(text, "#define __STDC_VERSION__ %dL\n",
                    year == 1994   ? 199409
                    : year == 1999 ? 199901
                    : year == 2011 ? 201112
                    : year == 2017 ? 201710
                                   : 202000);
    if (front->job->is_assembly)
        add_definition(text, "__ASSEMBLER__");
    add_clock_macros(text);
}

static void add_command_line(Front *front, Text *text) {
    const FrontOptions *options = front->options;
    for (size_t i = 0; i < options->definitions.count; i++) {
        const char *definition = options->definitions.items[i];
        if (*definition == 'D')
            add_definition(text, definition + 1);
        else
            text_format(text, "#undef %s\n", definition + 1);
    }
}

static void add_includes(const Strings *paths, Text *text) {
    for (size_t i = 0; i < paths->count; i++)
        text_format(text, "#include \"%s\"\n", paths->items[i]);
}

static void add_forced_includes(Front *front, Text *text) { add_includes(&front->options->forced_includes, text); }
static void add_macro_includes(Front *front, Text *text) { add_includes(&front->options->macro_includes, text); }

static void enter_generated(Preprocessor *preprocessor, Source source, void (*generate)(Front *, Text *)) {
    Text text = {0};
    generate(preprocessor->front, &text);
    if (text.length)
        enter_text(preprocessor, source, text.data, text.length);
    text_free(&text);
}

void start_preprocessor(Front *front) {
    static const char *const SPECIAL_NAMES[] = {"__FILE__",        "__FILE_NAME__",     "__BASE_FILE__",
                                                "__LINE__",        "__COUNTER__",       "__INCLUDE_LEVEL__",
                                                "_Pragma",         "__has_include",     "__has_include_next",
                                                "__has_attribute", "__has_c_attribute", "__has_cpp_attribute",
                                                "__has_builtin"};
    static const Source BUILT_IN = {.name = BUILT_IN_NAME};
    Preprocessor *preprocessor = front->preprocessor = NEW(&front->arena, Preprocessor);
    preprocessor->front = front;
    set_up_directories(preprocessor);
    enter_main_file(preprocessor);
    for (size_t i = 0; i < COUNT_OF(SPECIAL_NAMES); i++) {
        Name *name = intern(front, SPECIAL_NAMES[i], strlen(SPECIAL_NAMES[i]));
        name->macro = NEW(&front->arena, Macro);
        *name->macro = (Macro){name, {.source = &BUILT_IN}, .special = SPECIAL_FILE + (int)i};
    }
    if (front->job->is_preprocessed)
        return;
    // The last to be entered is read first.
    enter_generated(preprocessor, (Source){.name = "<command-line>"}, add_forced_includes);
    enter_generated(preprocessor, (Source){"<command-line>", .is_muted = true}, add_macro_includes);
    enter_generated(preprocessor, (Source){.name = "<command-line>"}, add_command_line);
    enter_generated(preprocessor, BUILT_IN, add_built_in_macros);
}

void stop_preprocessor(Front *front) {
    if (front->preprocessor)
        arena_free(&front->preprocessor->scratch);
}
