// Reads what annotated executables sampled, and shares it out among regions, scopes and lines.
#include "../runtime/regions.h"
#include "report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Place {
    const char *symbol;
    Location location;
} Place;

static const char *sample_path(const Report *report, const Variant *variant) {
    return arena_format(report->arena, "%s" SAMPLE_FILE_SUFFIX, variant->annotated);
}

void report_prepare_samples(Report *report, const Variant *variant) {
    const uint32_t start[] = {SAMPLE_FILE_VERSION, 1}; // the version, and the mark of the whole program
    const char *path = sample_path(report, variant);
    file_write(path, start, sizeof start);
    if (truncate(path, sizeof(SampleFile)) != 0)
        fail("cannot write '%s': %s", path, strerror(errno));
}

uint32_t report_count_samples(const Report *report, const Variant *variant) {
    uint32_t count = 0;
    int file = open(sample_path(report, variant), O_RDONLY);
    if (file < 0 || pread(file, &count, sizeof count, offsetof(SampleFile, tick_count)) != sizeof count)
        fail("the program damaged its samples at %s", variant->name);
    close(file);
    return count;
}

double report_seconds(const Report *report, const Variant *variant, uint32_t samples) {
    return samples ? variant->seconds * samples / report->regions.items[0]->samples[variant->id] : 0;
}

static MeasuredRegion *find_region(Report *report, MeasuredRegion *parent, const char *label, const Scope *scope,
                                   bool is_marked) {
    Text key = {0};
    text_format(&key, "%zu %zu %d %s", parent ? parent->id + 1 : 0, scope ? scope->id + 1 : 0, is_marked, label);
    void **place = map_place(report->arena, &report->region_keys, key.data, key.length);
    text_free(&key);
    if (!*place) {
        MeasuredRegion region = {.label = arena_format(report->arena, "%s", label),
                                 .id = report->regions.count,
                                 .parent = parent,
                                 .scope = scope,
                                 .is_marked = is_marked};
        *place = arena_copy(report->arena, &region, sizeof region);
        PUSH(report->arena, report->regions, (MeasuredRegion *)*place);
    }
    return *place;
}

// For each address, addr2line prints a line with the address, one with the symbol, and then "file:line".
static void parse_places(char *answer, Place *const *places, size_t count) {
    for (size_t i = 0; i < count && strsep(&answer, "\n") && answer; i++) {
        char *symbol = strsep(&answer, "\n"), *file = answer;
        if (!file)
            return;
        if ((answer = strstr(file, "\n0x")))
            *answer++ = '\0';
        symbol[strcspn(symbol, ".")] = '\0'; // GCC's clones
        places[i]->symbol = *symbol == '?' ? NULL : symbol;
        char *colon = strrchr(file, ':');
        uint32_t line = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0;
        if (line) {
            *colon = '\0';
            places[i]->location = (Location){file, line, 0};
        }
    }
}

// Maps each sampled address to its Place.
static Map find_places(Arena *scratch, const char *executable, const Tick *ticks, size_t count) {
    Map by_address = {0};
    VECTOR(Place *) places = {0};
    Text addresses = {0};
    for (size_t i = 0; i < count; i++) {
        void **known = map_place(scratch, &by_address, &ticks[i].address, sizeof ticks[i].address);
        if (*known)
            continue;
        *known = NEW(scratch, Place);
        if (ticks[i].address) {
            PUSH(scratch, places, (Place *)*known);
            text_format(&addresses, "%x\n", ticks[i].address);
        }
    }
    if (places.count) {
        const char *words[] = {"addr2line", "-a", "-f", "-e", executable};
        Process process = {{words, COUNT_OF(words), COUNT_OF(words)},
                           .input_path = temporary_path(scratch, ".txt"),
                           .output_path = temporary_path(scratch, ".txt")};
        file_write(process.input_path, addresses.data, addresses.length);
        if (process_run(&process) != 0)
            fail("addr2line cannot read the program's line table");
        parse_places(file_read(scratch, process.output_path, NULL), places.items, places.count);
    }
    text_free(&addresses);
    return by_address;
}

static void add_to_line(Report *report, const Variant *level, Location location) {
    const SourceFile *file = report_file(report, location.file);
    size_t key[] = {level->id, file->id, location.line};
    void **place = map_place(report->arena, &report->line_keys, key, sizeof key);
    if (!*place) {
        *place = arena_copy(report->arena, &(LineTime){level->id, file, location.line, 0}, sizeof(LineTime));
        PUSH(report->arena, report->lines, (LineTime *)*place);
    }
    ((LineTime *)*place)->samples++;
}

static void add_sample(Report *report, const Variant *variant, MeasuredRegion *region, const Place *place,
                       bool is_in_library, double seconds) {
    Scope *scope = report_scope_at(report, place->location);
    if (scope) {
        const Scope *outer = scope;
        while (outer->parent && outer->parent->parent)
            outer = outer->parent;
        region = find_region(report, region, scope->function->label, scope->function, false);
        if (outer->parent)
            region = find_region(report, region, outer->label, outer, false);
        if (is_in_library) {
            region = find_region(report, region, report_library_label(report, scope->function, place->location.line),
                                 NULL, false);
            region->is_library = true;
        }
        scope->function->is_sampled = true;
    } else {
        region =
            find_region(report, region, place->symbol && !is_in_library ? place->symbol : "(libraries)", NULL, false);
        region->is_library = is_in_library || !place->symbol;
    }
    if (scope && variant->plain)
        add_to_line(report, variant, place->location);
    for (; scope && !is_in_library && variant == report->focus; scope = scope->parent) {
        scope->seconds += seconds;
        scope->samples++;
    }
    region->own_samples[variant->id]++;
    for (; region; region = region->parent)
        region->samples[variant->id]++;
}

// The program could have written anything to the file, so no number in it is trusted.
void report_read_samples(Report *report, const Variant *variant) {
    Arena scratch = {0};
    size_t size;
    SampleFile *file = (SampleFile *)file_read(&scratch, sample_path(report, variant), &size);
    if (size != sizeof *file || file->version != SAMPLE_FILE_VERSION)
        fail("the program damaged its samples at %s", variant->name);
    uint32_t mark_count = MINIMUM(file->mark_count, MOST_MARKS), tick_count = MINIMUM(file->tick_count, MOST_SAMPLES);
    MeasuredRegion *regions[MOST_MARKS] = {find_region(report, NULL, "program", NULL, false)};
    for (uint32_t i = 1; i < mark_count; i++) {
        Mark *mark = &file->marks[i];
        mark->name[MARK_NAME_SIZE - 1] = '\0';
        regions[i] = find_region(report, regions[mark->parent < i ? mark->parent : 0], mark->name, NULL, true);
    }
    Map places = find_places(&scratch, variant->annotated, file->ticks, tick_count);
    for (const Tick *tick = file->ticks; tick < file->ticks + tick_count; tick++)
        add_sample(report, variant, regions[tick->mark < mark_count ? tick->mark : 0],
                   map_find(&places, &tick->address, sizeof tick->address), tick->is_in_library,
                   variant->seconds / tick_count);
    if (variant == report->focus && file->has_unmatched_end)
        PUSH(report->arena, report->warnings,
             "the end of a region did not name the innermost open one, and was ignored");
    if (variant == report->focus && file->has_lost_marks)
        PUSH(report->arena, report->warnings,
             arena_format(report->arena, "there are more than %d marked regions; the rest count as their parents",
                          MOST_MARKS - 1));
    arena_free(&scratch);
}
