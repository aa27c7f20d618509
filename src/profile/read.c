// Reads the file in which programs count. keys.h has its layout.
#include "outline.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct SectionReader {
    Arena *arena;
    Profile *profile;
    double weight;
    bool by_names; // if the section has them; otherwise its counts are listed under their keys
    Map sites;     // the key of a site, or of a call as a context, to its SiteName
} SectionReader;

static void name_key(SectionReader *reader, uint64_t key, SiteName name) {
    *map_place(reader->arena, &reader->sites, &key, sizeof key) = arena_copy(reader->arena, &name, sizeof name);
}

static bool read_outlines(SectionReader *reader, const uint64_t *next, const uint64_t *end) {
    for (Outline own; next < end;) {
        if (!decode_outline(reader->arena, &next, end, &own))
            return false;
        Outline *kept = intern_outline(reader->arena, reader->profile, own);
        uint64_t key = outline_key(&own);
        name_key(reader, key, (SiteName){kept, 0});
        for (size_t i = 0; i < own.sites.count; i++) {
            name_key(reader, key_of_site(key, own.sites.items[i].line, own.sites.items[i].number),
                     (SiteName){kept, i + 1});
            if (own.sites.items[i].kind == SITE_CALL)
                name_key(reader, mix_keys(key, own.sites.items[i].number), (SiteName){kept, i + 1});
        }
    }
    return true;
}

// NULL for a site of code that hunch made. A context ends at such a call.
static SiteCounts *find_counts(SectionReader *reader, Words keys) {
    const SiteName *site = map_find(&reader->sites, keys.items, sizeof(uint64_t)), *call;
    SiteNames calls = {0};
    for (size_t i = 1;
         i < keys.count && (call = map_find(&reader->sites, &keys.items[i], sizeof(uint64_t))) && call->position; i++)
        PUSH(reader->arena, calls, *call);
    return site ? counts_at(reader->arena, reader->profile, *site, calls) : NULL;
}

static void add_record(SectionReader *reader, const uint64_t *record, const uint64_t *counters, bool has_names) {
    const uint64_t *values = record + RECORD_WORDS + record[RECORD_DEPTH], last = record[RECORD_OUTCOMES] - 1;
    Words keys = {0};
    PUSH(reader->arena, keys, record[RECORD_KEY]);
    for (uint64_t i = 0; i < record[RECORD_DEPTH]; i++)
        PUSH(reader->arena, keys, record[RECORD_WORDS + i]);
    SiteCounts *counts = has_names ? find_counts(reader, keys) : NEW(reader->arena, SiteCounts);
    if (!counts)
        return;
    for (uint64_t i = 0; i < last; i++)
        add_count(reader->arena, &counts->values, (int64_t)values[i], reader->weight * (double)counters[i]);
    counts->rest += reader->weight * (double)counters[last];
    if (has_names)
        return;
    list_counts(reader->arena, reader->profile, keys, true, counts);
    if (!last && values[0]) // an entry
        note_version(reader->arena, reader->profile, record[RECORD_KEY], values[0]);
}

static bool read_description(SectionReader *reader, const uint64_t *header) {
    const uint64_t *record = header + HEADER_WORDS, *end = record + header[HEADER_DESCRIPTION_WORDS], *counters = end;
    bool has_outlines = header[HEADER_VERSION] > 1, has_names = has_outlines && reader->by_names;
    reader->sites = (Map){0};
    reader->profile->has_nameless_counts |= !has_names;
    if (has_outlines) {
        if (record == end || *record >= (uint64_t)(end - record) ||
            (has_names && !read_outlines(reader, record + 1, record + 1 + *record)))
            return false;
        record += 1 + *record;
    }
    uint64_t counters_left = header[HEADER_COUNTERS];
    while (end - record >= RECORD_WORDS) {
        uint64_t depth = record[RECORD_DEPTH], outcomes = record[RECORD_OUTCOMES];
        uint64_t room = (uint64_t)(end - record) - RECORD_WORDS;
        if (depth > room || !outcomes || outcomes > room - depth || outcomes > counters_left)
            return false;
        add_record(reader, record, counters, has_names);
        record += RECORD_WORDS + depth + outcomes;
        counters += outcomes;
        counters_left -= outcomes;
    }
    return record == end && !counters_left;
}

static _Noreturn void refuse(const char *path, size_t word, const char *cause) {
    fail("%s: cannot use this profile: at byte %zu, %s", path, word * sizeof(uint64_t), cause);
}

// Each section goes into `sections` if that is not NULL, and otherwise into the reader's profile.
static void read_sections(SectionReader reader, const char *path, const char *bytes, size_t length,
                          ProfileSections *sections) {
    Map positions = {0};
    const uint64_t *words = arena_copy(reader.arena, bytes, length);
    size_t count = length / sizeof *words, start = 0;
    do {
        const uint64_t *header = words + start;
        if (count - start < HEADER_WORDS || header[HEADER_MAGIC] != PROFILE_MAGIC)
            refuse(path, start, start ? "it is damaged" : "it is not a file that -fprofile-generate made");
        if (!header[HEADER_VERSION] || header[HEADER_VERSION] > PROFILE_FORMAT_VERSION)
            refuse(path, start, "it has another format version");
        uint64_t room = count - start - HEADER_WORDS, description = header[HEADER_DESCRIPTION_WORDS];
        if (description > room || header[HEADER_COUNTERS] > room - description)
            refuse(path, start, "a module's counts are cut short");
        if (sections) {
            void **position = map_place(reader.arena, &positions, &header[HEADER_HASH], sizeof *header);
            if (!*position) {
                PUSH(reader.arena, *sections, ((ProfileSection){header[HEADER_HASH], {.path = path}, false}));
                *position = (void *)sections->count;
            }
            ProfileSection *section = &sections->items[(size_t)*position - 1];
            reader.profile = &section->profile;
            for (uint64_t i = 0; i < header[HEADER_COUNTERS]; i++)
                section->has_run |= header[HEADER_WORDS + description + i] != 0;
        }
        if (hash_words(header + HEADER_WORDS, description) != header[HEADER_HASH] || !read_description(&reader, header))
            refuse(path, start, "a module's description is damaged");
        start += HEADER_WORDS + description + header[HEADER_COUNTERS];
    } while (start * sizeof *words < length);
}

static void read_either_form(SectionReader reader, const char *path, const char *bytes, size_t length) {
    const char *text = arena_string(reader.arena, bytes, MINIMUM(length, 32));
    size_t start = starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    if (!starts_with(text + start, PROFILE_TEXT_START)) {
        read_sections(reader, path, bytes, length, NULL);
        return;
    }
    read_profile_text(reader.arena, reader.profile, path, arena_string(reader.arena, bytes + start, length - start),
                      reader.weight);
}

Profile profile_parse(Arena *arena, const char *path, const char *bytes, size_t length) {
    Profile profile = {.path = path};
    read_either_form((SectionReader){arena, &profile, .weight = 1}, path, bytes, length);
    list_outlines(arena, &profile);
    return profile;
}

Profile profile_read(Arena *arena, const char *path) {
    size_t length = 0;
    const char *bytes = file_read(arena, path, &length);
    return profile_parse(arena, path, bytes, length);
}

ProfileSections profile_read_sections(Arena *arena, const char *path) {
    size_t length = 0;
    const char *bytes = file_read(arena, path, &length);
    ProfileSections sections = {0};
    read_sections((SectionReader){arena, .weight = 1}, path, bytes, length, &sections);
    return sections;
}

void profile_add_file(Arena *arena, Profile *profile, const char *path, double weight) {
    size_t length = 0;
    const char *bytes = file_read(arena, path, &length);
    read_either_form((SectionReader){arena, profile, weight, .by_names = true}, path, bytes, length);
}
