// What every other module stands on: memory, containers, errors, files and processes.
#ifndef HUNCH_SUPPORT_H
#define HUNCH_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define HUNCH_VERSION "0.2.0"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 Uint128;

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

// ---- Arenas (arena.c). Memory is zeroed, 16-byte aligned and freed all at once.

typedef struct Arena {
    struct ArenaChunk *chunks;
    char *next, *end;
    size_t total;
} Arena; // `Arena arena = {0};` is ready for use

void *arena_allocate(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
PRINTF_LIKE(2) char *arena_format(Arena *arena, const char *format, ...);
void arena_free(Arena *arena);
#define NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))

// ---- Vectors, which grow inside an arena. A zeroed vector is empty.

#define VECTOR(Type)                                                                                                   \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }
void *vector_grow(Arena *arena, const void *items, size_t *capacity, size_t item_size);
// `item` must not push to the same vector.
#define PUSH(arena, vector, item)                                                                                      \
    do {                                                                                                               \
        if ((vector).count == (vector).capacity)                                                                       \
            (vector).items = vector_grow(arena, (vector).items, &(vector).capacity, sizeof *(vector).items);           \
        (vector).items[(vector).count] = (item);                                                                       \
        (vector).count++;                                                                                              \
    } while (0)
#define POP(vector) ((vector).items[--(vector).count])
#define LAST(vector) ((vector).items[(vector).count - 1])
// Past the last item. An empty vector may have no memory, and C lets nothing be added to a null pointer, not even zero.
#define END(vector) ((vector).count ? (vector).items + (vector).count : (vector).items)

typedef VECTOR(const char *) Strings;

// ---- Hash maps from byte strings to pointers (map.c). They have no order, so nothing iterates over them.

typedef struct Map {
    struct MapEntry *entries;
    size_t count, capacity;
} Map;

uint64_t hash_bytes(const void *bytes, size_t length);
void *map_find(const Map *map, const void *key, size_t length);
// The value's place, NULL for a new key (which is copied). Valid until the next insertion.
void **map_place(Arena *arena, Map *map, const void *key, size_t length);
void *map_get(const Map *map, const char *key);
void map_put(Arena *arena, Map *map, const char *key, void *value);

// ---- Growing text (text.c). `data` is NUL-terminated once anything has been appended.

typedef struct Text {
    char *data;
    size_t length, capacity;
} Text;

void text_append(Text *text, const void *bytes, size_t length);
void text_add(Text *text, const char *string);
PRINTF_LIKE(2) void text_format(Text *text, const char *format, ...);
// Appends a double-quoted string with three-digit octal escapes, which C and the assembler both read.
void text_add_quoted(Text *text, const void *bytes, size_t length);
void text_free(Text *text);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
// Whether a list of words, separated by spaces, has this one. A listed word that ends in * stands for any ending.
bool is_among(const char *word, const char *list);
const char *last_among(const Strings *words, const char *list); // "" if none of them is listed
// Splits at any of the separators, and drops empty pieces.
Strings split_string(Arena *arena, const char *string, const char *separators);
// Splits a command into words, honouring quotes and backslashes as GCC's response files do.
Strings split_words(Arena *arena, const char *command);
// Replaces bytes that are not UTF-8 with U+FFFD, for JSON and HTML.
char *valid_utf8(Arena *arena, const char *string);

// ---- Errors (diagnostic.c)

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2, EXIT_INTERNAL = 70 };

typedef struct Location {
    const char *file; // NULL if unknown
    uint32_t line, column;
} Location;

typedef enum Severity { SEVERITY_NOTE, SEVERITY_REMARK, SEVERITY_WARNING, SEVERITY_ERROR } Severity;
typedef enum Colour { COLOUR_AUTOMATIC, COLOUR_NEVER, COLOUR_ALWAYS } Colour;

// Prints "file:line:column: severity: message", then the source line and a caret.
PRINTF_LIKE(3) void diagnose(Severity severity, Location location, const char *format, ...);
void diagnose_list(Severity severity, Location location, const char *format, va_list arguments);
void diagnostics_set_colour(Colour colour);
void diagnostics_set_json(bool is_json);
bool diagnostics_are_json(void);
bool stream_wants_colour(FILE *stream);
PRINTF_LIKE(1) _Noreturn void fail(const char *format, ...);
PRINTF_LIKE(2) _Noreturn void fail_at(Location location, const char *format, ...);
PRINTF_LIKE(1) _Noreturn void fail_usage(const char *format, ...);
PRINTF_LIKE(1) _Noreturn void fail_internal(const char *format, ...);
// Ends the run with a status whose cause has been printed.
_Noreturn void fail_with_status(int status);
_Noreturn void fail_out_of_memory(void); // needs none itself
// While a handler is set, failures longjmp to it with their status instead of exiting. Returns the old one.
jmp_buf *failure_set_handler(jmp_buf *handler);

// ---- Files (file.c)

// NUL-terminated contents, or NULL with errno set. `length` may be NULL.
char *file_try_read(Arena *arena, const char *path, size_t *length);
char *file_read(Arena *arena, const char *path, size_t *length);
// Writes under a temporary name, then renames. "-" is standard output.
void file_write(const char *path, const void *bytes, size_t length);
// For outputs that another program writes: a temporary name beside `path`, removed on failure or interrupt.
const char *output_begin(const char *path);
void output_finish(const char *temporary, const char *path);
// The same for a program that records its output's name: the temporary has that name, in a directory of its own.
const char *named_output_begin(const char *path);
void named_output_finish(const char *temporary, const char *path);
void remove_leftovers(void); // those and the temporary directory, as exit does; safe in a signal handler
// A fresh path ending in `suffix`, in a private directory that is removed on exit or interrupt.
const char *temporary_path(Arena *arena, const char *suffix);
bool file_exists(const char *path);
void directory_create(const char *path);                   // with its parents
void path_remove(const char *path);                        // with all that is in it; a link is not followed
const char *path_absolute(Arena *arena, const char *path); // as it is, if it does not exist
Strings list_directory(Arena *arena, const char *path);    // sorted paths, without hidden files
const char *path_base_name(const char *path);
const char *path_directory(Arena *arena, const char *path);
const char *path_with_extension(Arena *arena, const char *path, const char *extension);
// `maps` are "OLD=NEW". The last whose OLD starts the path replaces that part.
const char *path_with_prefix_mapped(Arena *arena, const char *path, const Strings *maps);
const char *own_executable(Arena *arena);
// Finds "models", "include/target" or "src/runtime" files, in the checkout or where they are installed.
const char *resource_path(Arena *arena, const char *relative);
void resource_set_directory(const char *directory); // for a host of the library, which may be anywhere

// ---- Processes (process.c). Programs start by argument vector, never through a shell.

typedef struct Process {
    Strings arguments;
    const char *input_path, *output_path, *error_path; // NULL inherits the stream
    Strings environment;                               // NAME=VALUE additions
} Process;

// The exit status, or 128 plus the fatal signal. Fails if the program cannot start.
int process_run(const Process *process);
char **process_environment(Arena *arena, const Strings *additions); // ours with these, ending in NULL
// Passes on a fatal signal to the running child and waits for it; safe in a signal handler.
void process_stop_child(int signal_number);
double monotonic_seconds(void);

// ---- The compiler's own stack (stack.c)

size_t memory_limit(void); // on address space or data, which count what is only reserved; SIZE_MAX if there is none
size_t deep_stack_size(void);
int run_on_deep_stack(int (*function)(void *), void *data);

// ---- JSON (json.c), on top of cJSON

struct cJSON;
struct cJSON *json_parse(const char *path, const char *text); // fails with the place of a syntax error
struct cJSON *json_append_object(struct cJSON *array);

// ---- Seeded random numbers (random.c)

typedef struct Random {
    uint64_t state;
} Random; // `Random random = {seed};`

uint64_t random_next(Random *random);
uint64_t random_below(Random *random, uint64_t limit);
double random_uniform(Random *random); // in [0, 1)

#endif
