// Reads the cost model.
#include "wcet/wcet.h"

#include <math.h>
#include <string.h>

const char *const MEMORY_NAMES[MEMORY_COUNT] = {"scratchpad", "flash"};

enum { MOST_CYCLES = 1000000000, MOST_WAYS = 64, MACHINE_VERSION = 2 };

CodeMemory memory_named(const char *name) {
    return strcmp(name, MEMORY_NAMES[MEMORY_FLASH]) ? MEMORY_SCRATCHPAD : MEMORY_FLASH;
}

static uint32_t whole_number(const cJSON *item, const char *name, uint32_t lowest, uint32_t highest,
                             const char *place) {
    double value = cJSON_GetNumberValue(item);
    if (!(value >= lowest && value <= highest) || value != floor(value))
        fail("%s: \"%s\" must be a whole number from %u to %u", place, name, lowest, highest);
    return (uint32_t)value;
}

static uint32_t member(const cJSON *object, const char *name, uint32_t lowest, uint32_t highest, const char *place) {
    return whole_number(cJSON_GetObjectItemCaseSensitive(object, name), name, lowest, highest, place);
}

static const cJSON *section(const cJSON *document, const char *name, const char *path) {
    const cJSON *object = cJSON_GetObjectItemCaseSensitive(document, name);
    if (!cJSON_IsObject(object))
        fail("%s: \"%s\" must be an object", path, name);
    return object;
}

// A key lists the names that share its value.
static void put_all(Arena *arena, Map *map, const cJSON *item, void *value, const char *path) {
    Strings names = split_string(arena, item->string, " ");
    for (size_t i = 0; i < names.count; i++) {
        if (map_get(map, names.items[i]))
            fail("%s: '%s' has two costs", path, names.items[i]);
        map_put(arena, map, names.items[i], value);
    }
}

static External *read_external(Arena *arena, const cJSON *item, const char *path) {
    const char *place = arena_format(arena, "%s: external \"%s\"", path, item->string);
    document_check_members(item, "cycles cycles_per_byte largest_size stack_bytes c_library", place);
    External *external = NEW(arena, External);
    external->name = arena_format(arena, "%s", item->string);
    external->cycles = member(item, "cycles", 0, MOST_CYCLES, place);
    external->stack_bytes = INFINITY;
    if (cJSON_HasObjectItem(item, "stack_bytes"))
        external->stack_bytes = member(item, "stack_bytes", 0, UINT32_MAX, place);
    const cJSON *c_library = cJSON_GetObjectItemCaseSensitive(item, "c_library");
    if (c_library && !cJSON_IsBool(c_library))
        fail("%s: \"c_library\" must be true or false", place);
    external->is_of_c_library = cJSON_IsTrue(c_library);
    if (cJSON_HasObjectItem(item, "largest_size"))
        external->largest_size = member(item, "largest_size", 1, UINT32_MAX, place);
    if (cJSON_HasObjectItem(item, "cycles_per_byte"))
        external->cycles_per_byte = cJSON_GetNumberValue(cJSON_GetObjectItem(item, "cycles_per_byte"));
    if (!(external->cycles_per_byte >= 0 && external->cycles_per_byte <= MOST_CYCLES))
        fail("%s: \"cycles_per_byte\" must be a number from 0 to %d", place, MOST_CYCLES);
    return external;
}

// The first version had no way to say that the shipped costs are the C library's.
static void upgrade_externals(Arena *arena, CostModel *machine) {
    static const char *const SHIPPED[] = {"memcpy", "memmove", "memset", "memcmp"};
    for (size_t i = 0; i < COUNT_OF(SHIPPED); i++) {
        const External *stated = map_get(&machine->externals, SHIPPED[i]);
        if (!stated)
            continue;
        External *external = arena_copy(arena, stated, sizeof *stated);
        external->is_of_c_library = true;
        external->stack_bytes = RED_ZONE_BYTES;
        map_put(arena, &machine->externals, SHIPPED[i], external);
    }
}

static void read_flash(CostModel *machine, const cJSON *flash, const char *place) {
    document_check_members(flash, "cache_bytes line_bytes ways miss_cycles", place);
    uint32_t bytes = member(flash, "cache_bytes", 4, 1 << 24, place);
    machine->line_bytes = member(flash, "line_bytes", 4, 4096, place);
    machine->ways = member(flash, "ways", 1, MOST_WAYS, place);
    machine->miss_cycles = member(flash, "miss_cycles", 0, MOST_CYCLES, place);
    machine->sets = bytes / (machine->line_bytes * machine->ways);
    if (machine->sets * machine->line_bytes * machine->ways != bytes)
        fail("%s: \"cache_bytes\" must be a multiple of \"line_bytes\" times \"ways\"", place);
}

CostModel read_cost_model(Arena *arena, const char *path) {
    cJSON *document = document_read(path, "hunch-machine", MACHINE_VERSION);
    document_check_members(document,
                           "format version description default_cycles memory_operand_cycles redirect_cycles "
                           "instructions scratchpad flash externals",
                           path);
    CostModel machine = {.path = path,
                         .default_cycles = member(document, "default_cycles", 1, MOST_CYCLES, path),
                         .memory_operand_cycles = member(document, "memory_operand_cycles", 0, MOST_CYCLES, path),
                         .redirect_cycles = member(document, "redirect_cycles", 0, MOST_CYCLES, path)};
    for (const cJSON *item = section(document, "instructions", path)->child; item; item = item->next) {
        uint32_t *cycles = NEW(arena, uint32_t);
        *cycles = whole_number(item, item->string, 1, MOST_CYCLES, path);
        Strings names = split_string(arena, item->string, " ");
        for (size_t i = 0; i < names.count; i++) {
            PUSH(arena, machine.mnemonics, names.items[i]);
            if (!is_mnemonic(names.items[i]))
                fail("%s: '%s' is not an instruction; write Intel's mnemonic, with no size suffix", path,
                     names.items[i]);
        }
        put_all(arena, &machine.instructions, item, cycles, path);
    }
    for (const cJSON *item = section(document, "externals", path)->child; item; item = item->next)
        put_all(arena, &machine.externals, item, read_external(arena, item, path), path);
    if (member(document, "version", 1, MACHINE_VERSION, path) == 1)
        upgrade_externals(arena, &machine);
    const cJSON *scratchpad = section(document, "scratchpad", path);
    document_check_members(scratchpad, "bytes", arena_format(arena, "%s: scratchpad", path));
    machine.scratchpad_bytes = member(scratchpad, "bytes", 1, UINT32_MAX, path);
    read_flash(&machine, section(document, "flash", path), arena_format(arena, "%s: flash", path));
    cJSON_Delete(document);
    return machine;
}

double external_cycles(const External *external, double size) {
    return external->cycles + ceil(external->cycles_per_byte * size);
}
