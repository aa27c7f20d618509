// Inlining: which calls can be inlined, which should be, and the transformation.
#ifndef HUNCH_INLINE_H
#define HUNCH_INLINE_H

#include "analysis/analysis.h"
#include "heat/heat.h"
#include "learn/learn.h"

// ---- The transformation (transform.c)

// Why the call cannot be inlined, as a short fixed phrase, or NULL if it can.
const char *inline_obstacle(const Instruction *call);
// Its two halves: the first takes constant time, and the second is the same for every call to a function.
const char *inline_call_obstacle(const Instruction *call);
const char *inline_body_obstacle(const Function *callee);
// Whether a callee's slots are too many for its caller, which may be called recursively in ways that we cannot see.
bool outgrows_frame(uint64_t caller_bytes, uint64_t callee_bytes);
// Splices the callee in; its instructions keep their sites, probabilities and locations, in a deeper context. Other
// instructions of the caller stay valid. The callee must be tidy. The caller needs ir_tidy, or better clean_function,
// afterwards.
void inline_call(Instruction *call);

// ---- Its kin: copies for constant arguments (specialise.c), early exits (split.c) and recursion (recursion.c)

void specialise_module(Module *module, HeatOptions heat);
void guess_targets(Module *module, HeatOptions heat); // of indirect calls (targets.c)
void split_module(Module *module);
void inline_recursion(Module *module, int level);

// ---- The speed and size forests' features (features.c)

enum { SITE_FEATURE_COUNT = 35 };
Schema site_schema(void);
// JSON: every call that could be inlined, with its features.
void inline_print_sites(const Module *module, HeatOptions heat, Text *output);

typedef struct MeasuredSite {
    float features[SITE_FEATURE_COUNT];
    double saving, growth; // in instructions, over the profiled run and in the code
    double weight;         // how many sites it stands for
} MeasuredSite;
typedef VECTOR(MeasuredSite) MeasuredSites;

// Adds every call that could be inlined, with what the profile says that it would save.
void inline_measure_sites(Arena *arena, MeasuredSites *sites, const Module *module, HeatOptions heat,
                          const Profile *profile, double weight);

// ---- Policies (policy.c)

typedef enum InlinePolicy { INLINE_FOREST, INLINE_SIZE, INLINE_NONE, INLINE_BACKEND, INLINE_RANDOM } InlinePolicy;

typedef struct InlineOptions {
    InlinePolicy policy;
    uint32_t size_limit;
    uint64_t seed;
    int level; // 0 to 3
    bool for_size, splits_copies;
    HeatOptions heat;
    const char *models;
    Strings forced, forbidden; // call sites as FILE:LINE:COLUMN or CALLER#SITE, whatever the policy says
} InlineOptions;

void inline_module(Module *module, const InlineOptions *options);

// ---- Inlining that no policy decides (required.c, constant_tests.c and object_sizes.c)

void inline_required(Module *module, bool follows_queries); // always_inline functions, and perhaps the two below
void inline_for_constants(Module *module); // the calls that stand between __builtin_constant_p and a constant
void inline_for_sizes(Module *module);     // the calls that stand between __builtin_object_size and its object

#endif
