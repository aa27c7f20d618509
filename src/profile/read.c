// Reads a profile, and finds the counts of a site in its inlining context.
#include "analysis/analysis.h"
#include "profile/keys.h"

#include <string.h>

#define NEGLIGIBLE_SHARE 1e-3

// A record is listed under its key joined with each prefix of its context, and once more as an exact match.
typedef struct ProfileRecord {
    const uint64_t *values, *counters;
    uint64_t outcome_count;
    const struct ProfileRecord *next;
} ProfileRecord;

static uint64_t exact_key(uint64_t key) { return ~key; }

static void list_record(Arena *arena, Profile *profile, uint64_t key, ProfileRecord listing) {
    void **first = map_place(arena, &profile->records, &key, sizeof key);
    listing.next = *first;
    *first = arena_copy(arena, &listing, sizeof listing);
}

static const ProfileRecord *find_listings(const Profile *profile, uint64_t key) {
    return map_find(&profile->records, &key, sizeof key);
}

static bool read_description(Arena *arena, Profile *profile, const uint64_t *header) {
    const uint64_t *record = header + HEADER_WORDS, *end = record + header[HEADER_DESCRIPTION_WORDS], *counters = end;
    uint64_t counters_left = header[HEADER_COUNTERS];
    while (end - record >= RECORD_WORDS) {
        uint64_t key = record[RECORD_KEY], depth = record[RECORD_DEPTH], outcomes = record[RECORD_OUTCOMES];
        uint64_t room = (uint64_t)(end - record) - RECORD_WORDS;
        if (depth > room || !outcomes || outcomes > room - depth || outcomes > counters_left)
            return false;
        ProfileRecord listing = {record + RECORD_WORDS + depth, counters, outcomes, NULL};
        list_record(arena, profile, key, listing);
        for (uint64_t i = 0; i < depth; i++)
            list_record(arena, profile, key = mix_keys(key, record[RECORD_WORDS + i]), listing);
        list_record(arena, profile, exact_key(key), listing);
        for (uint64_t i = 0; outcomes > 1 && i < outcomes; i++)
            profile->executions += (double)counters[i];
        profile->outcome_count += outcomes > 1 ? (double)outcomes : 0;
        record = listing.values + outcomes;
        counters += outcomes;
        counters_left -= outcomes;
    }
    return record == end && !counters_left;
}

static _Noreturn void refuse(const char *path, size_t word, const char *cause) {
    fail("%s: cannot use this profile: at byte %zu, %s", path, word * sizeof(uint64_t), cause);
}

// Each section goes into `sections` if that is not NULL, and otherwise into the result.
static Profile read_sections(Arena *arena, const char *path, const char *bytes, size_t length,
                             ProfileSections *sections) {
    Profile profile = {.path = path};
    Map positions = {0};
    const uint64_t *words = arena_copy(arena, bytes, length);
    size_t count = length / sizeof *words, start = 0;
    do {
        const uint64_t *header = words + start;
        if (count - start < HEADER_WORDS || header[HEADER_MAGIC] != PROFILE_MAGIC)
            refuse(path, start, start ? "it is damaged" : "it is not a file that -fprofile-generate made");
        if (header[HEADER_VERSION] != PROFILE_FORMAT_VERSION)
            refuse(path, start, "it has another format version");
        uint64_t room = count - start - HEADER_WORDS, description = header[HEADER_DESCRIPTION_WORDS];
        if (description > room || header[HEADER_COUNTERS] > room - description)
            refuse(path, start, "a module's counts are cut short");
        void **position = map_place(arena, &positions, &header[HEADER_HASH], sizeof *header);
        if (sections && !*position) {
            PUSH(arena, *sections, ((ProfileSection){header[HEADER_HASH], profile, false}));
            *position = (void *)sections->count;
        }
        if (hash_words(header + HEADER_WORDS, description) != header[HEADER_HASH] ||
            !read_description(arena, sections ? &sections->items[(size_t)*position - 1].profile : &profile, header))
            refuse(path, start, "a module's description is damaged");
        for (uint64_t i = 0; sections && i < header[HEADER_COUNTERS]; i++)
            sections->items[(size_t)*position - 1].has_run |= header[HEADER_WORDS + description + i] != 0;
        start += HEADER_WORDS + description + header[HEADER_COUNTERS];
    } while (start * sizeof *words < length);
    return profile;
}

Profile profile_parse(Arena *arena, const char *path, const char *bytes, size_t length) {
    return read_sections(arena, path, bytes, length, NULL);
}

ProfileSections profile_read_sections(Arena *arena, const char *path) {
    size_t length = 0;
    const char *bytes = file_read(arena, path, &length);
    ProfileSections sections = {0};
    read_sections(arena, path, bytes, length, &sections);
    return sections;
}

Profile profile_read(Arena *arena, const char *path) {
    size_t length = 0;
    const char *bytes = file_read(arena, path, &length);
    return profile_parse(arena, path, bytes, length);
}

bool profile_check(const Profile *profile, const Module *module) {
    bool is_covered = false, has_functions = false;
    FOR_EACH_FUNCTION (function, module) {
        const ProfileRecord *entry = find_listings(profile, function_key(function, NULL));
        uint64_t checksum = function_checksum(function);
        has_functions = true;
        if (!entry)
            continue;
        while (entry && entry->values[0] != checksum)
            entry = entry->next;
        if (!entry)
            fail_at(function->symbol->location,
                    "the profile %s was made from another version of '%s', or with other options", profile->path,
                    function->symbol->name);
        is_covered = true;
    }
    const Symbol *start = ir_find_symbol(module, "main");
    if (!is_covered && start && start->function && !profile->tolerates_missing)
        fail("the profile %s was made from another program than %s", profile->path, module->source);
    return is_covered || !has_functions;
}

static uint32_t edge_of_outcome(const Instruction *site, const ProfileRecord *listing, uint64_t outcome) {
    if (site->opcode == OP_BRANCH)
        return (outcome != 0) == site->exit.is_inverted;
    bool is_case = site->opcode == OP_SWITCH && outcome + 1 < listing->outcome_count;
    return is_case ? ir_switch_edge(site, (int64_t)listing->values[outcome]) : 0;
}

static double add_counts(const ProfileRecord *listing, const Instruction *site, double *counts) {
    double total = 0;
    for (; listing; listing = listing->next)
        for (uint64_t i = 0; i < listing->outcome_count; i++) {
            counts[edge_of_outcome(site, listing, i)] += (double)listing->counters[i];
            total += (double)listing->counters[i];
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
        function->entry_count += (double)entry->counters[0];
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
            function->entry_count += (double)entry->counters[0];
    }
}

// A file that hardly ran must not take its least idle part for hot.
static void find_shares(const Profile *profile, Module *module) {
    double executions = 0, outcome_count = 0;
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            const ProfileRecord *listing =
                is_decision(block->last) ? find_listings(profile, site_key(block->last)) : NULL;
            for (; listing; listing = listing->next) {
                outcome_count += (double)listing->outcome_count;
                for (uint64_t i = 0; i < listing->outcome_count; i++)
                    executions += (double)listing->counters[i];
            }
        }
    }
    module->share_of_run = outcome_count > 0 ? MINIMUM((executions + 1) / (profile->executions + 1), 1) : 0;
    module->share_of_code = outcome_count > 0 ? MINIMUM(outcome_count / profile->outcome_count, 1) : 0;
}

void profile_apply(const Profile *profile, Module *module, bool is_after_inlining) {
    if (!is_after_inlining)
        find_shares(profile, module);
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
