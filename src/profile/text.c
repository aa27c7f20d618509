// The text form of a profile, which is for keeping beside the source. docs/profiles.md describes it.
#include "outline.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_COUNT 1e18

// ---- Writing

static int by_file_and_name(const void *left, const void *right) {
    const Outline *a = *(const Outline *const *)left, *b = *(const Outline *const *)right;
    int order = strcmp(a->file, b->file) ? strcmp(a->file, b->file) : strcmp(a->name, b->name);
    return order ? order : (a->checksum > b->checksum) - (a->checksum < b->checksum);
}

static int by_site_and_context(const void *left, const void *right) {
    const SiteCounts *a = *(const SiteCounts *const *)left, *b = *(const SiteCounts *const *)right;
    if (a->position != b->position)
        return a->position < b->position ? -1 : 1;
    for (size_t i = 0; i < MINIMUM(a->calls.count, b->calls.count); i++) {
        SiteName first = a->calls.items[i], second = b->calls.items[i];
        if (first.function != second.function)
            return strcmp(first.function->label, second.function->label);
        if (first.position != second.position)
            return first.position < second.position ? -1 : 1;
    }
    return (a->calls.count > b->calls.count) - (a->calls.count < b->calls.count);
}

static const char *printable(Arena *arena, const char *text, const char *forbidden) {
    char *copy = arena_format(arena, "%s", text);
    for (char *next = copy; *next; next++)
        if ((unsigned char)*next < ' ' || strchr(forbidden, *next))
            *next = '?';
    return copy;
}

static void choose_labels(Arena *arena, const Profile *profile) {
    Map taken = {0};
    for (size_t i = 0; i < profile->outlines.count; i++) {
        Outline *outline = profile->outlines.items[i];
        const char *name = outline->label = printable(arena, *outline->name ? outline->name : "?", " ~#");
        for (unsigned number = 2; map_get(&taken, outline->label); number++)
            outline->label = arena_format(arena, "%s~%u", name, number);
        map_put(arena, &taken, outline->label, outline);
    }
}

// What ran at all must not be rounded to never.
static double whole(double count) { return count > 0 ? fmin(fmax(round(count), 1), MOST_COUNT) : 0; }

static void print_values(const ValueCounts *values, Text *output) {
    for (size_t i = 0; i < values->count; i++)
        if (values->items[i].count > 0)
            text_format(output, " %" PRId64 "=%.0f", values->items[i].value, whole(values->items[i].count));
}

static void print_counts(const Outline *outline, const SiteCounts *counts, Text *output) {
    SiteKind kind = counts->position ? outline->sites.items[counts->position - 1].kind : SITE_CALL;
    text_format(output, "  counts %.0f", whole(counts->rest));
    if (kind == SITE_BRANCH)
        text_format(output, " %.0f", whole(total_of(&counts->values)));
    else
        print_values(&counts->values, output);
    for (size_t i = 0; i < counts->calls.count; i++) {
        SiteName call = counts->calls.items[i];
        text_format(output, "%s %s#%u", i ? "" : " via", call.function->label,
                    call.function->sites.items[call.position - 1].number);
    }
    text_add(output, "\n");
}

static void print_samples(const char *word, const ValueCounts *samples, Text *output) {
    if (!samples->count)
        return;
    text_format(output, "  %s", word);
    print_values(samples, output);
    text_add(output, "\n");
}

static void print_outline(Arena *arena, const Outline *outline, Text *output) {
    text_format(output, "\nfunction %s %s\n", outline->label, printable(arena, outline->file, ""));
    print_samples("samples", &outline->samples, output);
    print_samples("inlined", &outline->inlined_samples, output);
    if (outline->counts.count)
        qsort(outline->counts.items, outline->counts.count, sizeof(SiteCounts *), by_site_and_context);
    for (size_t position = 0, next = 0; position <= outline->sites.count; position++) {
        if (position) {
            SiteOutline site = outline->sites.items[position - 1];
            text_format(output, "%s %u line %u shape %06x.%08x\n", SITE_KINDS[site.kind], site.number, site.line,
                        site.shape, site.detail);
        }
        size_t length = output->length, first = next;
        for (; next < outline->counts.count && outline->counts.items[next]->position == position; next++)
            if (outline->counts.items[next]->rest + total_of(&outline->counts.items[next]->values) > 0)
                print_counts(outline, outline->counts.items[next], output);
        if (!position && next > first && output->length == length) // it was counted, and never ran
            text_add(output, "  counts 0\n");
    }
}

void profile_print(Profile *profile, Text *output) {
    Arena scratch = {0};
    if (profile->outlines.count)
        qsort(profile->outlines.items, profile->outlines.count, sizeof(Outline *), by_file_and_name);
    choose_labels(&scratch, profile);
    text_format(output, PROFILE_TEXT_START "%d\n", PROFILE_FORMAT_VERSION);
    if (profile->sampled_bytes > 0)
        text_format(output, "sampled-bytes %.0f\n", profile->sampled_bytes);
    for (size_t i = 0; i < profile->outlines.count; i++)
        print_outline(&scratch, profile->outlines.items[i], output);
    arena_free(&scratch);
}

// ---- Reading. A context may name a later function, so the outlines come first and their counts in a second sweep.

typedef struct TextReader {
    Arena *arena;
    Profile *profile;
    double weight;
    Location at;
    const char *line;
    Strings words;
    Map labels;    // to the profile's own outlines
    Map positions; // of sites, by "label#number"
    Outline draft;
    SiteName site; // to which counts belong
} TextReader;

static _Noreturn void refuse(const TextReader *reader, const char *expected) {
    fail_at(reader->at, "cannot use this profile: expected %s", expected);
}

static const char *word_at(const TextReader *reader, size_t index) {
    return index < reader->words.count ? reader->words.items[index] : "";
}

static double number_in(const TextReader *reader, const char *word, double most) {
    if (!*word || word[strspn(word, "0123456789")] || strtod(word, NULL) > most)
        refuse(reader, "a whole number, of a size that fits");
    return strtod(word, NULL);
}

static void finish_draft(TextReader *reader) {
    if (reader->draft.label)
        map_put(reader->arena, &reader->labels, reader->draft.label,
                intern_outline(reader->arena, reader->profile, reader->draft));
}

static void start_draft(TextReader *reader) {
    finish_draft(reader);
    const char *label = word_at(reader, 1);
    if (!*label || map_get(&reader->labels, label))
        refuse(reader, "a name that no other function has");
    const char *file = strstr(strstr(reader->line, "function") + strlen("function"), label) + strlen(label);
    reader->draft =
        (Outline){arena_string(reader->arena, label, strcspn(label, "~")), file + strspn(file, " \t"), .label = label};
}

static bool kind_named(const char *word, SiteKind *kind) {
    for (*kind = 0; *kind < SITE_KIND_COUNT; ++*kind)
        if (!strcmp(word, SITE_KINDS[*kind]))
            return true;
    return false;
}

static void add_site(TextReader *reader, SiteKind kind) {
    char *point, *end;
    unsigned long shape = strtoul(word_at(reader, 5), &point, 16), detail = strtoul(point + (*point == '.'), &end, 16);
    if (!reader->draft.label || reader->words.count != 6 || *point != '.' || *end || shape >> SHAPE_BITS ||
        detail >> 32)
        refuse(reader, "KIND NUMBER line LINE shape HASH.HASH, inside a function");
    SiteOutline site = {kind, (uint32_t)number_in(reader, word_at(reader, 1), UINT32_MAX),
                        (uint32_t)number_in(reader, word_at(reader, 3), UINT32_MAX), (uint32_t)shape, (uint32_t)detail};
    PUSH(reader->arena, reader->draft.sites, site);
    map_put(reader->arena, &reader->positions, arena_format(reader->arena, "%s#%u", reader->draft.label, site.number),
            (void *)reader->draft.sites.count);
}

static void read_outline_line(TextReader *reader) {
    const char *first = word_at(reader, 0);
    SiteKind kind;
    if (!strcmp(first, "function"))
        start_draft(reader);
    else if (kind_named(first, &kind))
        add_site(reader, kind);
    else if (!strcmp(first, "sampled-bytes"))
        reader->profile->sampled_bytes =
            fmax(reader->profile->sampled_bytes, number_in(reader, word_at(reader, 1), MOST_COUNT));
    else if (!is_among(first, "counts samples inlined") || !reader->draft.label)
        refuse(reader,
               reader->draft.label ? "function, branch, switch, call, counts, samples or inlined" : "a function");
}

static void read_values(const TextReader *reader, size_t start, size_t end, ValueCounts *values) {
    for (size_t i = start; i < end; i++) {
        char *equals;
        int64_t value = strtoll(reader->words.items[i], &equals, 10);
        if (*equals != '=' || equals == reader->words.items[i])
            refuse(reader, "VALUE=COUNT");
        add_count(reader->arena, values, value, reader->weight * number_in(reader, equals + 1, MOST_COUNT));
    }
}

static void read_counts(TextReader *reader) {
    size_t via = 1;
    while (via < reader->words.count && strcmp(reader->words.items[via], "via") != 0)
        via++;
    SiteNames calls = {0};
    for (size_t i = via + 1; i < reader->words.count; i++) {
        const char *word = reader->words.items[i];
        SiteName call = {map_find(&reader->labels, word, strcspn(word, "#")),
                         (size_t)map_get(&reader->positions, word)};
        if (!call.position)
            refuse(reader, "FUNCTION#SITE, of a site that the profile lists");
        PUSH(reader->arena, calls, call);
    }
    SiteName site = reader->site;
    SiteKind kind = site.position ? site.function->sites.items[site.position - 1].kind : SITE_CALL;
    if (kind != SITE_SWITCH && via != (kind == SITE_BRANCH ? 3 : 2))
        refuse(reader, kind == SITE_BRANCH ? "two counts, for true and false" : "one count");
    SiteCounts *counts = counts_at(reader->arena, reader->profile, site, calls);
    counts->rest += reader->weight * number_in(reader, word_at(reader, 1), MOST_COUNT);
    if (kind == SITE_BRANCH)
        add_count(reader->arena, &counts->values, 0,
                  reader->weight * number_in(reader, word_at(reader, 2), MOST_COUNT));
    else
        read_values(reader, 2, via, &counts->values);
}

static void read_count_line(TextReader *reader) {
    const char *first = word_at(reader, 0);
    SiteKind kind;
    if (!strcmp(first, "function"))
        reader->site = (SiteName){map_get(&reader->labels, word_at(reader, 1)), 0};
    else if (kind_named(first, &kind))
        reader->site.position++;
    else if (!strcmp(first, "counts"))
        read_counts(reader);
    else if (is_among(first, "samples inlined"))
        read_values(reader, 1, reader->words.count,
                    *first == 's' ? &reader->site.function->samples : &reader->site.function->inlined_samples);
}

static void read_lines(TextReader *reader, const char *text, void (*read_line)(TextReader *reader)) {
    for (reader->at.line = 1; *text; reader->at.line++) {
        size_t length = strcspn(text, "\n");
        reader->line = arena_string(reader->arena, text, strcspn(text, "\r\n"));
        reader->words = split_string(reader->arena, reader->line, " \t");
        text += length + (text[length] != '\0');
        if (reader->at.line == 1 && number_in(reader, word_at(reader, 1), MOST_COUNT) != PROFILE_FORMAT_VERSION)
            refuse(reader, "a format version that this release knows");
        if (reader->at.line > 1 && reader->words.count && *reader->words.items[0] != '#')
            read_line(reader);
    }
}

void read_profile_text(Arena *arena, Profile *profile, const char *path, const char *text, double weight) {
    TextReader reader = {arena, profile, weight, .at = {path, .column = 1}};
    read_lines(&reader, text, read_outline_line);
    finish_draft(&reader);
    read_lines(&reader, text, read_count_line);
}
