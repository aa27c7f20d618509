// A profile's counts under their keys: finding those of a site in its inlining context, and putting them on a module.
#include "analysis/analysis.h"
#include "outline.h"

#include <string.h>

#define NEGLIGIBLE_SHARE 1e-3

// Counts are listed under their key joined with each prefix of their context, and once more as an exact match.
typedef struct ProfileRecord {
    const SiteCounts *counts;
    const struct ProfileRecord *next;
} ProfileRecord;

static uint64_t exact_key(uint64_t key) { return ~key; }

static void list_record(Arena *arena, Profile *profile, uint64_t key, const SiteCounts *counts) {
    void **first = map_place(arena, &profile->records, &key, sizeof key);
    *first = arena_copy(arena, &(ProfileRecord){counts, *first}, sizeof(ProfileRecord));
}

static const ProfileRecord *find_listings(const Profile *profile, uint64_t key) {
    return map_find(&profile->records, &key, sizeof key);
}

static double outcomes_of(const SiteCounts *counts) {
    return counts->values.count ? (double)counts->values.count + 1 : 0;
}
static double decisions_of(const SiteCounts *counts) {
    return counts->values.count ? counts->rest + total_of(&counts->values) : 0;
}

void list_counts(Arena *arena, Profile *profile, Words keys, bool is_whole, const SiteCounts *counts) {
    uint64_t key = keys.items[0];
    list_record(arena, profile, key, counts);
    for (size_t i = 1; i < keys.count; i++)
        list_record(arena, profile, key = mix_keys(key, keys.items[i]), counts);
    if (is_whole)
        list_record(arena, profile, exact_key(key), counts);
    profile->executions += decisions_of(counts);
    profile->outcome_count += outcomes_of(counts);
}

void note_version(Arena *arena, Profile *profile, uint64_t function, uint64_t checksum) {
    *map_place(arena, &profile->versions, (uint64_t[]){function, checksum}, 2 * sizeof(uint64_t)) = profile;
}

static void list_outline(Arena *arena, Profile *profile, const Outline *outline) {
    uint64_t function = outline_key(outline), checksum = 0;
    const SiteOutline *sites = outline->sites.items;
    for (size_t i = 0; i < outline->sites.count; i++)
        checksum +=
            mix_keys(key_of_site(function, sites[i].line, sites[i].number), hash_name(SITE_KINDS[sites[i].kind]));
    note_version(arena, profile, function, checksum);
    for (size_t i = 0; i < outline->counts.count; i++) {
        const SiteCounts *counts = outline->counts.items[i];
        size_t at = counts->position;
        Words keys = {0};
        PUSH(arena, keys, at ? key_of_site(function, sites[at - 1].line, sites[at - 1].number) : function);
        for (const SiteName *call = counts->calls.items; call < END(counts->calls); call++)
            PUSH(arena, keys,
                 mix_keys(outline_key(call->function), call->function->sites.items[call->position - 1].number));
        list_counts(arena, profile, keys, true, counts);
    }
}

void list_outlines(Arena *arena, Profile *profile) {
    for (size_t i = 0; i < profile->outlines.count; i++)
        list_outline(arena, profile, profile->outlines.items[i]);
}

static bool is_current(const Profile *profile, const Function *function) {
    uint64_t version[] = {function_key(function, NULL), function_checksum(function)};
    return !version[1] || map_find(&profile->versions, version, sizeof version);
}

bool keep_if_current(Arena *arena, Profile *profile, const Function *function) {
    uint64_t key = function_key(function, NULL);
    if (!is_current(profile, function))
        *map_place(arena, &profile->records, &key, sizeof key) = NULL;
    return find_listings(profile, key);
}

void profile_check(const Profile *profile, const Module *module) {
    bool is_covered = false;
    FOR_EACH_FUNCTION (function, module) {
        if (!find_listings(profile, function_key(function, NULL)))
            continue;
        if (!is_current(profile, function))
            fail_at(function->symbol->location,
                    "the profile %s was made from another version of '%s', or with other options", profile->path,
                    function->symbol->name);
        is_covered = true;
    }
    const Symbol *start = ir_find_symbol(module, "main");
    if (!is_covered && start && start->function)
        fail("the profile %s was made from another program than %s", profile->path, module->source);
}

static double add_counts(const ProfileRecord *listing, const Instruction *site, double *counts) {
    double total = 0;
    bool is_branch = site->opcode == OP_BRANCH;
    for (; listing; listing = listing->next) {
        const ValueCounts *values = &listing->counts->values;
        counts[is_branch && site->exit.is_inverted] += listing->counts->rest;
        for (size_t i = 0; i < values->count; i++)
            counts[is_branch                   ? !site->exit.is_inverted
                   : site->opcode == OP_SWITCH ? ir_switch_edge(site, values->items[i].value)
                                               : 0] += values->items[i].count;
        total += listing->counts->rest + total_of(values);
    }
    return total;
}

double profile_counts(const Profile *profile, const Instruction *site, ContextMatch match, double *counts) {
    memset(counts, 0, (is_decision(site) ? site->exit.edge_count : 1) * sizeof *counts);
    if (!site->site)
        return 0;
    Arena scratch = {0};
    Words calls = context_keys(&scratch, site);
    uint64_t *keys = NEW_ARRAY(&scratch, uint64_t, calls.count + 1);
    keys[0] = site_key(site);
    for (size_t i = 0; i < calls.count; i++)
        keys[i + 1] = mix_keys(keys[i], calls.items[i]);
    double total =
        match == MATCH_EXACT ? add_counts(find_listings(profile, exact_key(keys[calls.count])), site, counts) : 0;
    for (size_t depth = calls.count + 1; match == MATCH_NEAREST && total == 0 && depth-- > 0;)
        total = add_counts(find_listings(profile, keys[depth]), site, counts);
    arena_free(&scratch);
    return total;
}

static void apply_to_function(const Profile *profile, Function *function) {
    const ProfileRecord *entry = find_listings(profile, function_key(function, NULL));
    function->has_entry_count = entry != NULL;
    for (function->entry_count = 0; entry; entry = entry->next)
        function->entry_count += entry->counts->rest;
    Arena scratch = {0};
    FOR_EACH_BLOCK (block, function) {
        Instruction *ending = block->last;
        if (!is_decision(ending) || ending->exit.evidence == EVIDENCE_PROGRAMMER)
            continue;
        double *counts = NEW_ARRAY(&scratch, double, ending->exit.edge_count);
        double total = profile_counts(profile, ending, MATCH_NEAREST, counts);
        for (uint32_t i = 0; total > 0 && i < ending->exit.edge_count; i++) {
            ending->exit.edges[i].probability = counts[i] / total;
            ending->exit.evidence = EVIDENCE_MEASURED;
        }
    }
    arena_free(&scratch);
}

// Calls that were inlined, or sent to a copy, no longer enter the function. `estimates` are the inliner's own figures.
// Where all callers are in sight, or the estimate says that few others are left, the remaining calls tell exactly.
static void discount_inlined_calls(const Profile *profile, Module *module, const double *estimates) {
    Arena scratch = {0};
    CallGraph graph = build_call_graph(&scratch, module);
    FOR_EACH_FUNCTION (function, module) {
        const Symbol *symbol = function->symbol;
        const Instructions *calls = &graph.calls_to[symbol->id];
        bool sees_all = symbol->linkage == LINKAGE_INTERNAL && !graph.is_address_taken[symbol->id] && calls->count;
        if (!sees_all && estimates[symbol->id] > NEGLIGIBLE_SHARE * function->entry_count)
            continue;
        double remaining = 0, count = 0;
        for (size_t i = 0; i < calls->count; i++) {
            const Instruction *call = calls->items[i];
            // A call that was indirect in the source has no counter, nor has one that hunch made.
            remaining += call->site && find_listings(profile, site_key(call))
                             ? profile_counts(profile, call, MATCH_NEAREST, &count)
                         : call->site ? function->entry_count
                                      : estimates[symbol->id];
        }
        function->entry_count = MINIMUM(function->entry_count, remaining);
    }
    arena_free(&scratch);
}

void profile_measure(const Profile *profile, Module *module, ContextMatch match) {
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function)
            block->last->exit.evidence = EVIDENCE_NONE;
        apply_to_function(profile, function);
        function->has_entry_count = true;
        if (match == MATCH_NEAREST)
            continue;
        function->entry_count = 0;
        for (const ProfileRecord *entry = find_listings(profile, exact_key(function_key(function, NULL))); entry;
             entry = entry->next)
            function->entry_count += entry->counts->rest;
    }
}

// A file that hardly ran must not take its least idle part for hot.
void find_shares_by_keys(const Profile *profile, Module *module) {
    double executions = 0, outcome_count = 0;
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            const ProfileRecord *listing =
                is_decision(block->last) ? find_listings(profile, site_key(block->last)) : NULL;
            for (; listing; listing = listing->next) {
                outcome_count += outcomes_of(listing->counts);
                executions += decisions_of(listing->counts);
            }
        }
    }
    module->share_of_run = outcome_count > 0 ? MINIMUM((executions + 1) / (profile->executions + 1), 1) : 0;
    module->share_of_code = outcome_count > 0 ? MINIMUM(outcome_count / profile->outcome_count, 1) : 0;
}

void profile_apply(const Profile *profile, Module *module, bool is_after_inlining) {
    if (!is_after_inlining && profile != module->profile)
        find_shares_by_keys(profile, module);
    Arena scratch = {0};
    double *estimates = NEW_ARRAY(&scratch, double, module->symbols.count);
    FOR_EACH_FUNCTION (function, module) {
        estimates[function->symbol->id] = function->entry_count;
        apply_to_function(profile, function);
    }
    if (is_after_inlining)
        discount_inlined_calls(profile, module, estimates);
    arena_free(&scratch);
}
