// Trees of debug entries, and their text. An entry is a line: its parent's line number, its tag, and then attributes,
// each a name, a kind and a number. The number is the length of a text that follows, or the line of another entry.
#include "ir/debug.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef VECTOR(DebugEntry *) Entries;

DebugEntry *debug_new_entry(Arena *arena, DebugEntry *parent, DebugTag tag) {
    DebugEntry *entry = NEW(arena, DebugEntry);
    entry->tag = tag;
    if (parent)
        PUSH(arena, parent->children, entry);
    return entry;
}

void debug_add(Arena *arena, DebugEntry *entry, DebugName name, DebugKind kind, uint64_t number) {
    if (kind != DEBUG_FLAG || number)
        PUSH(arena, entry->attributes, ((DebugAttribute){name, kind, .number = number}));
}

void debug_add_text(Arena *arena, DebugEntry *entry, DebugName name, const char *text) {
    if (text)
        PUSH(arena, entry->attributes, ((DebugAttribute){name, DEBUG_TEXT, .text = text}));
}

void debug_add_reference(Arena *arena, DebugEntry *entry, DebugName name, DebugEntry *other) {
    if (other)
        PUSH(arena, entry->attributes, ((DebugAttribute){name, DEBUG_REFERENCE, .entry = other}));
}

DebugAttribute debug_get(const DebugEntry *entry, DebugName name) {
    for (size_t i = 0; i < entry->attributes.count; i++)
        if (entry->attributes.items[i].name == name)
            return entry->attributes.items[i];
    return (DebugAttribute){0};
}

static void print_entry(const DebugEntry *entry, uint32_t parent, Text *output) {
    text_format(output, "%u %u", parent, entry->tag);
    for (size_t i = 0; i < entry->attributes.count; i++) {
        const DebugAttribute *own = &entry->attributes.items[i];
        text_format(output, " %u%c%" PRIu64 "%s%s", own->name, own->kind,
                    own->text    ? strlen(own->text)
                    : own->entry ? own->entry->number
                                 : own->number,
                    own->text ? ":" : "", own->text ? own->text : "");
    }
    text_add(output, "\n");
}

void debug_print(DebugEntry *unit, Text *output) {
    Arena arena = {0};
    Entries all = {0};
    PUSH(&arena, all, unit);
    for (uint32_t i = 0; i < all.count; i++) {
        all.items[i]->number = i;
        for (size_t child = 0; child < all.items[i]->children.count; child++)
            PUSH(&arena, all, all.items[i]->children.items[child]);
    }
    print_entry(unit, 0, output);
    for (uint32_t i = 0; i < all.count; i++)
        for (size_t child = 0; child < all.items[i]->children.count; child++)
            print_entry(all.items[i]->children.items[child], i, output);
    arena_free(&arena);
}

static bool read_attribute(Arena *arena, DebugEntry *entry, char **next) {
    DebugAttribute own = {.name = (DebugName)(uint16_t)strtoul(*next, next, 10)};
    if (!own.name || !**next || !strchr("=-!:@", **next))
        return false;
    own.kind = (DebugKind) * (*next)++;
    own.number = strtoull(*next, next, 10);
    if (own.kind == DEBUG_TEXT) {
        if (**next != ':' || strnlen(*next + 1, own.number) != own.number)
            return false;
        own.text = arena_string(arena, *next + 1, own.number);
        *next += own.number + 1;
    }
    PUSH(arena, entry->attributes, own);
    return true;
}

// Only the unit's own children are referred to.
static bool resolve(const Entries *all) {
    for (size_t i = 0; i < all->count; i++) {
        for (size_t at = 0; at < all->items[i]->attributes.count; at++) {
            DebugAttribute *own = &all->items[i]->attributes.items[at];
            if (own->kind == DEBUG_REFERENCE && (!own->number || own->number > all->items[0]->children.count))
                return false;
            own->entry = own->kind == DEBUG_REFERENCE ? all->items[0]->children.items[own->number - 1] : NULL;
        }
    }
    return true;
}

DebugEntry *debug_parse(Arena *arena, const char *text) {
    Entries all = {0};
    for (char *next = (char *)text; *next; next++) {
        size_t parent = strtoul(next, &next, 10);
        DebugTag tag = (DebugTag)(uint8_t)strtoul(next, &next, 10);
        if (!tag || (all.count && parent >= all.count))
            return NULL;
        DebugEntry *entry = debug_new_entry(arena, all.count ? all.items[parent] : NULL, tag);
        PUSH(arena, all, entry);
        while (*next == ' ')
            if (!read_attribute(arena, entry, &next))
                return NULL;
        if (*next != '\n')
            return NULL;
    }
    return all.count && resolve(&all) ? all.items[0] : NULL;
}
