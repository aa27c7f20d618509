// Tells GCC how often each block runs, in the file that its -fauto-profile reads. Hints can carry no switch, no long
// trip count and no function's weight. The file goes by function and line, and each block has lines of its own.
#include "plan.h"

#include <math.h>
#include <string.h>

#define MOST_COUNT 1e15
#define TANGLED_SCALE 1e4
// As GCC's gcov-io.h and auto-profile.cc have them.
#define DATA_MAGIC 0x67636461U
#define TAG_NAMES 0xaa000000U
#define TAG_FUNCTIONS 0xac000000U
#define TAG_MODULES 0xae000000U
enum { FILE_VERSION = 2, LINE_SHIFT = 16, MOST_LINES = 1 << 16 };

bool gives_counts(const BackOptions *options, const Function *function) {
    return options->gives_counts && function->has_entry_count && is_optimized(options, function) &&
           function->value_count < MOST_LINES;
}

static void add_word(Text *file, size_t value) { text_append(file, &(uint32_t){(uint32_t)value}, sizeof(uint32_t)); }

static void add_count(Text *file, double count) {
    text_append(file, &(uint64_t){(uint64_t)round(fmin(count, MOST_COUNT))}, sizeof(uint64_t));
}

static void add_function(const BackPlan *plan, const Function *function, size_t name, Text *file) {
    Arena scratch = {0};
    const double *frequencies = block_frequencies(&scratch, function);
    // GCC works the counts out again from their ratios, and loses flow where a cycle has several entries.
    Dominators dominators = find_dominators(&scratch, function);
    double calls =
        function->entry_count * (find_loops(&scratch, function, &dominators).has_irreducible_cycle ? TANGLED_SCALE : 1);
    uint32_t first = place_number(plan, function, NULL), last = first;
    Text lines = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (place_number(plan, function, instruction) <= last)
                continue;
            last = place_number(plan, function, instruction);
            add_word(&lines, (size_t)(last - first) << LINE_SHIFT);
            add_word(&lines, 0); // targets of an indirect call
            add_count(&lines, calls * frequencies[block->id]);
        }
    }
    add_count(file, calls);
    add_word(file, name);
    add_word(file, last - first);
    add_word(file, 0); // calls that GCC has inlined
    text_append(file, lines.data, lines.length);
    text_free(&lines);
    arena_free(&scratch);
}

static void add_name(Text *file, const char *name) {
    add_word(file, strlen(name) + 1);
    text_append(file, name, strlen(name) + 1);
}

// A section is its tag, a length that GCC does not read, and the number of its entries.
static void start_section(Text *file, uint32_t tag, size_t count) {
    add_word(file, tag);
    add_word(file, 0);
    add_word(file, count);
}

bool write_counts(const BackPlan *plan, int partition, const char *path) {
    Arena scratch = {0};
    VECTOR(const Function *) counted = {0};
    FOR_EACH_FUNCTION (function, plan->module)
        if (home_of(plan, function->symbol) == partition && gives_counts(plan->options, function) &&
            place_number(plan, function, NULL))
            PUSH(&scratch, counted, function);
    Text file = {0};
    add_word(&file, DATA_MAGIC);
    add_word(&file, FILE_VERSION);
    add_word(&file, 0);
    start_section(&file, TAG_NAMES, counted.count + 1);
    add_name(&file, "");
    for (size_t i = 0; i < counted.count; i++)
        add_name(&file, body_name(&scratch, plan, counted.items[i]));
    start_section(&file, TAG_FUNCTIONS, counted.count);
    for (size_t i = 0; i < counted.count; i++)
        add_function(plan, counted.items[i], i + 1, &file);
    start_section(&file, TAG_MODULES, 0);
    if (counted.count)
        file_write(path, file.data, file.length);
    text_free(&file);
    arena_free(&scratch);
    return counted.count;
}
