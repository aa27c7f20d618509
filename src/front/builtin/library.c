// The types of library functions, which a program may call undeclared if it writes __builtin_ before the name.
#include "front/parse/parser.h"

#include <limits.h>
#include <string.h>

// Those about which the optimizer knows nothing. Shapes are as in LibraryFunction, and D is complex.
static const struct {
    const char *shape, *names;
} OTHER_FUNCTIONS[] = {
    {"ii", "isalnum isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit "
           "toascii tolower toupper feclearexcept feraiseexcept fesetround fetestexcept putchar_unlocked"},
    {"i", "fegetround fork"},
    {"ll", "imaxabs"},
    {"ipS.", "fprintf fscanf"},
    {"iS.", "scanf"},
    {"iSS.", "sscanf"},
    {"iip", "fputc putc fputc_unlocked putc_unlocked"},
    {"iSp", "fputs fputs_unlocked vprintf vscanf"},
    {"ipSp", "vfprintf vfscanf"},
    {"isSp", "vsprintf"},
    {"iSSp", "vsscanf"},
    {"iszSp", "vsnprintf"},
    {"zPzzp", "fwrite fwrite_unlocked"},
    {"ipzz", "posix_memalign"},
    {"sSi", "index rindex"},
    {"sSz", "strndup"},
    {"ssSz", "stpncpy"}};

// Each of these also has a version for float and one for long double, whose names end in f and l.
static const struct {
    const char *shape, *names;
} MATHEMATICAL_FUNCTIONS[] = {
    {"dd", "acosh asinh atanh erf erfc exp10 j0 j1 lgamma logb roundeven significand tgamma y0 y1"},
    {"ddd", "fdim nextafter remainder scalb"},
    {"ddp", "frexp modf"},
    {"ddi", "scalbn"},
    {"ddl", "scalbln"},
    {"dde", "nexttoward"},
    {"dddp", "remquo"},
    {"did", "jn yn"},
    {"id", "ilogb"},
    {"Ld", "llrint llround"},
    {"vdpp", "sincos"},
    {"dD", "cabs carg"},
    {"DD", "cacos cacosh casin casinh catan catanh ccos ccosh cexp clog cproj csin csinh csqrt ctan ctanh"},
    {"DDD", "cpow"}};

typedef struct Shape {
    const char *letters;
    char precision; // what d stands for
} Shape;

static Shape find_shape(const char *name) {
    if (find_library_function(name) || find_checked_function(name))
        return (Shape){
            find_library_function(name) ? find_library_function(name)->shape : find_checked_function(name)->shape, 'd'};
    for (size_t i = 0; i < COUNT_OF(OTHER_FUNCTIONS); i++)
        if (is_among(name, OTHER_FUNCTIONS[i].names))
            return (Shape){OTHER_FUNCTIONS[i].shape, 'd'};
    char stem[32] = "";
    if (ends_with(name, "f128")) {
        snprintf(stem, sizeof stem, "%.*s", (int)(strlen(name) - strlen("f128")), name);
        Shape plain = find_shape(stem);
        return plain.precision == 'd' && strpbrk(plain.letters, "dD") ? (Shape){plain.letters, 'q'} : (Shape){0};
    }
    if (ends_with(name, "f") || ends_with(name, "l"))
        snprintf(stem, sizeof stem, "%.*s", (int)strlen(name) - 1, name);
    for (size_t i = 0; i < COUNT_OF(MATHEMATICAL_FUNCTIONS); i++) {
        if (is_among(name, MATHEMATICAL_FUNCTIONS[i].names))
            return (Shape){MATHEMATICAL_FUNCTIONS[i].shape, 'd'};
        if (*stem && is_among(stem, MATHEMATICAL_FUNCTIONS[i].names))
            return (Shape){MATHEMATICAL_FUNCTIONS[i].shape, ends_with(name, "f") ? 'f' : 'e'};
    }
    return (Shape){0};
}

static const Type *type_of_letter(Parser *parser, char letter, char precision) {
    static const char LETTERS[] = "vilLzfdeqpPsS";
    static const TypeKind KINDS[] = {TYPE_VOID,  TYPE_INT,    TYPE_LONG,        TYPE_LONG_LONG, TYPE_UNSIGNED_LONG,
                                     TYPE_FLOAT, TYPE_DOUBLE, TYPE_LONG_DOUBLE, TYPE_FLOAT128,  TYPE_VOID,
                                     TYPE_VOID,  TYPE_CHAR,   TYPE_CHAR};
    if (letter == 'D')
        return complex_of(parser, type_of_letter(parser, 'd', precision));
    const Type *type = basic_type(KINDS[strchr(LETTERS, letter == 'd' ? precision : letter) - LETTERS]);
    return shape_type(letter) == IR_PTR
               ? pointer_to(parser->front, qualified(parser->front, type, letter < 'a' ? QUALIFIER_CONST : 0))
               : type;
}

const Type *library_function_type(Parser *parser, const char *name) {
    Shape shape = find_shape(name);
    Type *function = NULL;
    for (const char *letter = shape.letters; letter && *letter && *letter != '.'; letter++) {
        const Type *type = type_of_letter(parser, *letter, shape.precision);
        if (function)
            PUSH(parser->arena, function->parameters, new_entity(parser, ENTITY_VARIABLE, NULL, type, (Position){0}));
        else
            function = derive_type(parser->front, TYPE_FUNCTION, type);
        function->has_prototype = true;
        function->is_variadic = letter[1] == '.';
    }
    return function;
}

Expression *refer_to_library_function(Parser *parser, const char *name, Position position) {
    return refer_to_function(parser, name, library_function_type(parser, name), position);
}

bool is_library_builtin(const char *name) {
    return starts_with(name, "__builtin_") && find_shape(name + strlen("__builtin_")).letters;
}

// The year of the first ISO standard that has each of the functions known here. Those not listed came with C99.
static const struct {
    int year;
    const char *names;
} FIRST_STANDARDS[] = {
    {1989,
     "abort abs acos asin atan atan2 calloc ceil cos cosh exit exp fabs floor fmod fprintf fputc fputs free frexp "
     "fscanf fwrite isalnum isalpha iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit labs "
     "ldexp log log10 malloc memchr memcmp memcpy memmove memset modf pow printf putc putchar puts realloc scanf "
     "sin sinh sprintf sqrt sscanf strcat strchr strcmp strcpy strcspn strlen strncat strncmp strncpy strpbrk "
     "strrchr strspn strstr tan tanh tolower toupper vfprintf vprintf vsprintf __*"},
    {2011, "aligned_alloc"},
    {2023, "exp10* roundeven* strdup strndup"},
    {INT_MAX,
     "_exit alloca bcmp bcopy bzero ffs* fork fputc_* fputs_* fwrite_* index isascii j0* j1* jn* mempcpy "
     "posix_memalign putc_* putchar_* rindex scalb scalbf scalbl significand* sincos* stpcpy stpncpy strcasecmp "
     "strncasecmp strnlen toascii y0* y1* yn*"}};

bool is_left_to_program(const FrontOptions *options, const char *name) {
    if (!options->is_strict || !(find_shape(name).letters || !strcmp(name, "alloca")))
        return false;
    if (ends_with(name, "f128"))
        return true;
    for (size_t i = 0; i < COUNT_OF(FIRST_STANDARDS); i++)
        if (is_among(name, FIRST_STANDARDS[i].names))
            return options->standard < FIRST_STANDARDS[i].year;
    return options->standard < 1999;
}
