// Outlines of functions: making them from IR, storing them in words, and keeping each once.
#include "outline.h"

#include <stdlib.h>
#include <string.h>

enum { DETAIL_DEPTH = 4, LONGEST_NAME = 1 << 16 };

const char *const SITE_KINDS[] = {"branch", "switch", "call"};

// The numbers in the names of strings and static variables change with every edit.
static uint64_t hash_symbol(const Symbol *symbol) {
    if (symbol->flags & SYMBOL_STRING)
        return hash_name(symbol->data_size && !symbol->data[symbol->data_size - 1] ? (const char *)symbol->data : "");
    return hash_name(symbol->source_name);
}

static uint64_t hash_value(const Instruction *value, int depth) {
    uint64_t hash = mix_keys(hash_name(OPCODES[value->opcode].name), hash_name(ir_type_name(value->type)));
    if (value->opcode == OP_ADDRESS)
        return hash_symbol(value->symbol);
    if (value->opcode == OP_CONSTANT || value->opcode == OP_PARAMETER)
        return mix_keys(hash, value->opcode == OP_CONSTANT ? (uint64_t)value->number.integer : value->index);
    for (uint32_t i = 0; depth && value->opcode != OP_PHI && i < MINIMUM(value->operand_count, 4); i++)
        hash = mix_keys(hash, hash_value(value->operands[i], depth - 1));
    return hash;
}

static SiteOutline outline_site(const Instruction *site) {
    SiteKind kind = site->opcode == OP_BRANCH ? SITE_BRANCH : site->opcode == OP_SWITCH ? SITE_SWITCH : SITE_CALL;
    const Instruction *first = site->operands[0];
    uint64_t shape = kind == SITE_SWITCH ? 0 : hash_value(first, 0);
    shape = mix_keys(mix_keys(shape, kind), kind == SITE_BRANCH && site->exit.is_inverted);
    return (SiteOutline){kind, site->site, site->location.line, (uint32_t)(shape >> (64 - SHAPE_BITS)),
                         (uint32_t)mix_keys(shape, hash_value(site, DETAIL_DEPTH))};
}

static uint64_t hashes_of(SiteOutline site) {
    return ((uint64_t)site.kind << SHAPE_BITS | site.shape) << 32 | site.detail;
}

static uint64_t checksum_of(const Outline *outline) {
    uint64_t checksum = 0;
    for (size_t i = 0; i < outline->sites.count; i++)
        checksum = mix_keys(checksum, hashes_of(outline->sites.items[i]));
    return checksum;
}

Outline outline_function(Arena *arena, const Function *function, const Instruction ***sites) {
    const Symbol *symbol = function->symbol;
    Outline outline = {symbol->source_name ? symbol->source_name : symbol->name,
                       .file = symbol->location.file ? path_base_name(symbol->location.file) : ""};
    VECTOR(const Instruction *) found = {0};
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (site, block) {
            if (!site->site || !(is_decision(site) || site->opcode == OP_CALL))
                continue;
            PUSH(arena, outline.sites, outline_site(site));
            PUSH(arena, found, site);
        }
    }
    outline.checksum = checksum_of(&outline);
    if (sites)
        *sites = found.items;
    return outline;
}

uint64_t outline_key(const Outline *outline) { return mix_keys(hash_name(outline->name), hash_name(outline->file)); }

// ---- In words: the name, the file, the number of sites, and two words for each. A string is its length and its bytes.

static void encode_string(Arena *arena, const char *string, Words *words) {
    size_t length = strlen(string);
    PUSH(arena, *words, length);
    for (size_t at = 0; at < length; at += sizeof(uint64_t)) {
        PUSH(arena, *words, 0);
        memcpy(&LAST(*words), string + at, MINIMUM(length - at, sizeof(uint64_t)));
    }
}

void encode_outline(Arena *arena, const Outline *outline, Words *words) {
    encode_string(arena, outline->name, words);
    encode_string(arena, outline->file, words);
    PUSH(arena, *words, outline->sites.count);
    for (size_t i = 0; i < outline->sites.count; i++) {
        PUSH(arena, *words, (uint64_t)outline->sites.items[i].number << 32 | outline->sites.items[i].line);
        PUSH(arena, *words, hashes_of(outline->sites.items[i]));
    }
}

static const char *decode_string(Arena *arena, const uint64_t **next, const uint64_t *end) {
    if (*next == end || **next > LONGEST_NAME || **next > (uint64_t)(end - *next - 1) * sizeof(uint64_t))
        return NULL;
    const uint64_t *start = *next;
    *next += 1 + round_up(*start, sizeof(uint64_t)) / sizeof(uint64_t);
    return arena_string(arena, (const char *)(start + 1), *start);
}

bool decode_outline(Arena *arena, const uint64_t **next, const uint64_t *end, Outline *outline) {
    *outline = (Outline){0};
    if (!(outline->name = decode_string(arena, next, end)) || !(outline->file = decode_string(arena, next, end)) ||
        *next == end || **next > (uint64_t)(end - *next - 1) / 2)
        return false;
    for (uint64_t left = *(*next)++; left; left--, *next += 2) {
        uint64_t place = (*next)[0], hashes = (*next)[1], kind = hashes >> (32 + SHAPE_BITS);
        if (kind >= SITE_KIND_COUNT)
            return false;
        PUSH(arena, outline->sites,
             ((SiteOutline){(SiteKind)kind, (uint32_t)(place >> 32), (uint32_t)place,
                            (uint32_t)(hashes >> 32) & ((1U << SHAPE_BITS) - 1), (uint32_t)hashes}));
    }
    return true;
}

// ---- Each once

Outline *intern_outline(Arena *arena, Profile *profile, Outline outline) {
    void **first = map_place(arena, &profile->by_name, outline.name, strlen(outline.name));
    outline.checksum = checksum_of(&outline);
    for (Outline *known = *first; known; known = known->namesake)
        if (known->checksum == outline.checksum && known->sites.count == outline.sites.count &&
            !strcmp(known->file, outline.file))
            return known;
    outline.namesake = *first;
    *first = arena_copy(arena, &outline, sizeof outline);
    PUSH(arena, profile->outlines, *first);
    return *first;
}

SiteCounts *counts_at(Arena *arena, Profile *profile, SiteName site, SiteNames calls) {
    SiteName *key = NEW_ARRAY(arena, SiteName, calls.count + 1);
    key[0] = site;
    for (size_t i = 0; i < calls.count; i++)
        key[i + 1] = calls.items[i];
    void **place = map_place(arena, &profile->site_counts, key, (calls.count + 1) * sizeof *key);
    if (!*place) {
        *place = arena_copy(arena, &(SiteCounts){site.position, .calls = {key + 1, calls.count, calls.count}},
                            sizeof(SiteCounts));
        PUSH(arena, site.function->counts, *place);
    }
    return *place;
}

void add_count(Arena *arena, ValueCounts *counts, int64_t value, double count) {
    size_t low = 0;
    for (size_t high = counts->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (counts->items[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == counts->count || counts->items[low].value != value) {
        PUSH(arena, *counts, (ValueCount){0});
        memmove(counts->items + low + 1, counts->items + low, (counts->count - low - 1) * sizeof(ValueCount));
        counts->items[low] = (ValueCount){value, 0};
    }
    counts->items[low].count += count;
}

double total_of(const ValueCounts *counts) {
    double total = 0;
    for (size_t i = 0; i < counts->count; i++)
        total += counts->items[i].count;
    return total;
}
