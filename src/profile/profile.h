// Profiles: counts of each branch, switch and call for each inlining context, or samples of each line.
#ifndef HUNCH_PROFILE_H
#define HUNCH_PROFILE_H

#include "ir/ir.h"

#define PROFILE_NAME "hunch.profile"
const char *profile_path(Arena *arena, const char *given); // the file, if `given` is a directory

// ---- Counting (instrument.c)

// -fprofile-generate. Probes go in after sites are numbered, and the inliner copies them with their contexts.
void profile_insert_probes(Module *module);
// After inlining: turns the probes into calls to src/runtime/profile.c, which each such object gets a copy of.
void profile_lower_probes(Module *module, const char *profile_path);
// Just before that: the name that the module's section of the profile will have.
uint64_t profile_section_name(const Module *module);

// ---- Reading (read.c)

typedef struct Outline Outline;

typedef struct Profile {
    const char *path;
    // By keys, which hold only for the very source that was counted.
    Map records, versions;
    double executions, outcome_count; // of all its branches and switches
    // By names.
    VECTOR(Outline *) outlines;
    Map by_name, site_counts;
    bool has_nameless_counts; // of version 1
    double sampled_bytes;     // the size of the code that was sampled, or 0
} Profile;

typedef enum ContextMatch {
    MATCH_EXACT,   // only the copy that was inlined in just this way
    MATCH_NEAREST, // all copies that share the most of this one's innermost calls, and that ran
} ContextMatch;

// These take either form, and fail, naming `path`, on a damaged profile. The first two list the counts by keys.
Profile profile_parse(Arena *arena, const char *path, const char *bytes, size_t length);
Profile profile_read(Arena *arena, const char *path);
void profile_add_file(Arena *arena, Profile *profile, const char *path, double weight); // by names
// The counts of one module, apart from those of the same static functions in others.
typedef struct ProfileSection {
    uint64_t name;
    Profile profile;
    bool has_run;
} ProfileSection;
typedef VECTOR(ProfileSection) ProfileSections;
ProfileSections profile_read_sections(Arena *arena, const char *path);

// ---- The text form (text.c) and sampling (lines.c)

void profile_print(Profile *profile, Text *output);
int profile_sample(Arena *arena, Profile *profile, Strings command); // returns the program's status

// ---- Fitting a profile to code that may have changed (match.c)

typedef struct FitSummary {
    size_t functions, matched, changed; // those that changed are among the matched
    double counts, applied;
} FitSummary;

// Before inlining, and after prediction: sets module->profile, and the module's shares.
FitSummary profile_fit(Module *module, const char *path);

// ---- Using it (records.c)

// Before inlining, where the counts must be exact: fails if the profile was made from other code.
void profile_check(const Profile *profile, const Module *module);
// Gives a count for each edge of a branch or switch, or one for a call. Returns their sum.
double profile_counts(const Profile *profile, const Instruction *site, ContextMatch match, double *counts);
// Sets the probabilities of whatever ran, and each function's entry_count.
void profile_apply(const Profile *profile, Module *module, bool is_after_inlining);
// The same for training, where the counts must be true: they override __builtin_expect too.
void profile_measure(const Profile *profile, Module *module, ContextMatch match);

#endif
