// Measured profiles: exact counts of each branch, switch and call, for each inlining context.
#ifndef HUNCH_PROFILE_H
#define HUNCH_PROFILE_H

#include "ir/ir.h"

// ---- Counting (instrument.c)

// -fprofile-generate. Probes go in after sites are numbered, and the inliner copies them with their contexts.
void profile_insert_probes(Module *module);
// After inlining: turns the probes into calls to src/runtime/profile.c, which the driver links in.
void profile_lower_probes(Module *module, const char *profile_path);
// Just before that: the name that the module's section of the profile will have.
uint64_t profile_section_name(const Module *module);

// ---- Reading (read.c)

typedef struct Profile {
    const char *path;
    Map records;
    double executions, outcome_count; // of all its branches and switches
    bool tolerates_missing;           // a `main` that it does not know is no error
} Profile;

typedef enum ContextMatch {
    MATCH_EXACT,   // only the copy that was inlined in just this way
    MATCH_NEAREST, // all copies that share the most of this one's innermost calls, and that ran
} ContextMatch;

// Both fail, naming `path`, on a damaged profile.
Profile profile_parse(Arena *arena, const char *path, const char *bytes, size_t length);
Profile profile_read(Arena *arena, const char *path);
// The counts of one module, apart from those of the same static functions in others.
typedef struct ProfileSection {
    uint64_t name;
    Profile profile;
    bool has_run;
} ProfileSection;
typedef VECTOR(ProfileSection) ProfileSections;
ProfileSections profile_read_sections(Arena *arena, const char *path);
// Before inlining: fails if the profile was made from other code. Returns false if it does not cover the module.
bool profile_check(const Profile *profile, const Module *module);
// Gives a count for each edge of a branch or switch, or one for a call. Returns their sum.
double profile_counts(const Profile *profile, const Instruction *site, ContextMatch match, double *counts);
// Sets the probabilities of whatever ran, and each function's entry_count.
void profile_apply(const Profile *profile, Module *module, bool is_after_inlining);
// The same for training, where the counts must be true: they override __builtin_expect too.
void profile_measure(const Profile *profile, Module *module, ContextMatch match);

#endif
