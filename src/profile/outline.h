// A profile by names, and not by keys: what it knows of each function, in a form that outlives edits to the source.
#ifndef HUNCH_PROFILE_OUTLINE_H
#define HUNCH_PROFILE_OUTLINE_H

#include "profile/keys.h"

typedef enum SiteKind { SITE_BRANCH, SITE_SWITCH, SITE_CALL, SITE_KIND_COUNT } SiteKind;
extern const char *const SITE_KINDS[SITE_KIND_COUNT]; // as the IR spells those opcodes

// Two hashes of what a site holds. Most edits nearby leave the shape as it is, and any changes the detail.
enum { SHAPE_BITS = 24 };
typedef struct SiteOutline {
    SiteKind kind;
    uint32_t number, line, shape, detail;
} SiteOutline;

// One site of one function. Position 0 is the entry, and the sites follow from 1.
typedef struct SiteName {
    Outline *function;
    size_t position;
} SiteName;
typedef VECTOR(SiteName) SiteNames;

typedef struct ValueCount {
    int64_t value;
    double count;
} ValueCount;
typedef VECTOR(ValueCount) ValueCounts; // sorted by value

// The counts of a site in one inlining context.
typedef struct SiteCounts {
    size_t position;
    SiteNames calls;    // innermost first
    ValueCounts values; // of a switch, by the low ends of its cases; of a branch, 0 for false
    double rest;        // the default, true, or all the runs of a call or an entry
} SiteCounts;

struct Outline {
    const char *name, *file; // without directories
    VECTOR(SiteOutline) sites;
    uint64_t checksum; // of the sites' hashes
    VECTOR(SiteCounts *) counts;
    ValueCounts samples, inlined_samples; // by line: in its own code, and in what was inlined there
    Outline *namesake;                    // the next with this name
    // While the profile is fitted to a module: the function that it stands for, and its sites by position.
    const Function *match;
    const Instruction **matched_sites;
    const char *label; // in the text form
};

// ---- outline.c

// `sites`, unless it is NULL, gets the instruction of each.
Outline outline_function(Arena *arena, const Function *function, const Instruction ***sites);
void encode_outline(Arena *arena, const Outline *outline, Words *words);
// Reads one, and moves `next` past it. False if it is damaged.
bool decode_outline(Arena *arena, const uint64_t **next, const uint64_t *end, Outline *outline);
Outline *intern_outline(Arena *arena, Profile *profile, Outline outline); // the profile's equal one, which may be new
SiteCounts *counts_at(Arena *arena, Profile *profile, SiteName site, SiteNames calls); // new ones are 0
void add_count(Arena *arena, ValueCounts *counts, int64_t value, double count);
double total_of(const ValueCounts *counts);
uint64_t outline_key(const Outline *outline); // function_key

// ---- records.c

// Lets profile_counts find them. `keys` has the site's, and then one for each call around it.
void list_counts(Arena *arena, Profile *profile, Words keys, bool is_whole, const SiteCounts *counts);
void list_outlines(Arena *arena, Profile *profile); // each under the keys of the build that counted

void note_version(Arena *arena, Profile *profile, uint64_t function,
                  uint64_t checksum);                                           // its key and function_checksum
bool keep_if_current(Arena *arena, Profile *profile, const Function *function); // whether it has its entry afterwards
void find_shares_by_keys(const Profile *profile, Module *module);

// ---- text.c

#define PROFILE_TEXT_START "hunch-profile "
void read_profile_text(Arena *arena, Profile *profile, const char *path, const char *text, double weight);

// ---- sampled.c

// Lists counts for the function that would explain its samples, and returns how many those are.
double list_sampled_counts(Arena *arena, Profile *fitted, const Function *function, const Outline *sampled);

#endif
