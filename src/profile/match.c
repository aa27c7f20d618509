// Fits a profile to a module whose source may have changed since. A site is known by what it holds and by its place
// among the others, never by its line: the two lists of sites are aligned as `diff` aligns lines.
#include "analysis/analysis.h"
#include "outline.h"

#include <string.h>

#define LEAST_LIKENESS 0.3
#define SMALL_SHARE 1e-3 // of the run: old counts this small do not show that changed code is cold
#define DOUBT 0.01       // of a changed function's counts at a site, which is spread over all outcomes
enum { DETAIL_SCORE = 3, SHAPE_SCORE = 1, MOST_CELLS = 1 << 24 };

typedef struct Alignment {
    const SiteOutline *old, *new;
    size_t *partner; // by old site: one more than the index of its new one, or 0
    bool *is_taken;  // by new site
    size_t matches;
} Alignment;

static uint32_t score(SiteOutline old, SiteOutline new) {
    return old.kind != new.kind || old.shape != new.shape ? 0 : old.detail == new.detail ? DETAIL_SCORE : SHAPE_SCORE;
}

static void pair(Alignment *work, size_t old, size_t new) {
    work->partner[old] = new + 1;
    work->is_taken[new] = true;
    work->matches++;
}

// The common subsequence of the highest score, of the `rows` old and `columns` new sites from `start` on.
static void align_in_order(Alignment *work, size_t start, size_t rows, size_t columns) {
    Arena scratch = {0};
    size_t width = columns + 1;
    uint32_t *best = NEW_ARRAY(&scratch, uint32_t, (rows + 1) * width);
    for (size_t row = rows; row-- > 0;) {
        for (size_t column = columns; column-- > 0;) {
            uint32_t *cell = &best[row * width + column];
            uint32_t paired = cell[width + 1] + score(work->old[start + row], work->new[start + column]);
            *cell = MAXIMUM(paired, MAXIMUM(cell[1], cell[width]));
        }
    }
    for (size_t row = 0, column = 0; row < rows && column < columns;) {
        const uint32_t *cell = &best[row * width + column];
        uint32_t own = score(work->old[start + row], work->new[start + column]);
        if (own && *cell == cell[width + 1] + own)
            pair(work, start + row++, start + column++);
        else if (*cell == cell[width])
            row++;
        else
            column++;
    }
    arena_free(&scratch);
}

// Code that has moved is found by its details, in the order in which it comes.
static void align_moved(Arena *arena, Alignment *work, size_t old_count, size_t new_count) {
    Map first_free = {0};
    size_t *next_free = NEW_ARRAY(arena, size_t, new_count);
    for (size_t new = new_count; new -- > 0;) {
        if (work->is_taken[new])
            continue;
        void **first = map_place(arena, &first_free, &work->new[new].detail, sizeof(uint32_t));
        next_free[new] = (size_t)*first;
        *first = (void *)(new + 1);
    }
    for (size_t old = 0; old < old_count; old++) {
        void **first = map_place(arena, &first_free, &work->old[old].detail, sizeof(uint32_t));
        size_t found = (size_t)*first;
        if (work->partner[old] || !found || !score(work->old[old], work->new[found - 1]))
            continue;
        pair(work, old, found - 1);
        *first = (void *)next_free[found - 1];
    }
}

static Alignment align(Arena *arena, const Outline *old, const Outline *new) {
    size_t rows = old->sites.count, columns = new->sites.count, start = 0;
    Alignment work = {old->sites.items, new->sites.items, NEW_ARRAY(arena, size_t, rows),
                      NEW_ARRAY(arena, bool, columns), 0};
    for (; rows && columns && score(work.old[start], work.new[start]) == DETAIL_SCORE; rows--, columns--, start++)
        pair(&work, start, start);
    for (; rows && columns && score(work.old[start + rows - 1], work.new[start + columns - 1]) == DETAIL_SCORE;
         rows--, columns--)
        pair(&work, start + rows - 1, start + columns - 1);
    if (rows * columns <= MOST_CELLS)
        align_in_order(&work, start, rows, columns);
    align_moved(arena, &work, old->sites.count, new->sites.count);
    return work;
}

// ---- Functions

typedef struct FunctionFit {
    Outline *outline; // NULL if the profile has none for it
    bool has_changed, is_doubtful, has_old_counts;
    bool is_twin; // under -flto, one more copy of a header's function: it has the keys, and so the counts, of the first
} FunctionFit;

typedef struct Fitter {
    Arena arena;
    Module *module;
    const Profile *whole;
    Profile *fitted;
    FunctionFit *functions; // by symbol id
} Fitter;

// Of several versions, such as a source gives that is built twice, the most alike. An exported function may have moved.
static FunctionFit match_function(Fitter *fitter, const Function *function) {
    const Instruction **sites;
    Outline own = outline_function(&fitter->arena, function, &sites);
    FunctionFit best = {0};
    Alignment chosen = {0};
    double highest = 0;
    for (Outline *old = map_get(&fitter->whole->by_name, own.name); old; old = old->namesake) {
        bool is_here = !strcmp(old->file, own.file), is_same = old->checksum == own.checksum;
        bool may_have_moved = function->symbol->linkage != LINKAGE_INTERNAL && strcmp(own.name, "main") != 0;
        if (old->match && is_here && is_same)
            return (FunctionFit){.is_twin = true};
        if (!old->counts.count || old->match || !(is_here || may_have_moved))
            continue;
        Alignment alignment = align(&fitter->arena, old, &own);
        double likeness =
            is_same ? 2 : (2 * (double)alignment.matches + is_here) / (double)(old->sites.count + own.sites.count + 1);
        if (likeness < LEAST_LIKENESS || likeness + 2 * is_here <= highest)
            continue;
        highest = likeness + 2 * is_here;
        best = (FunctionFit){old, .has_changed = !is_same};
        chosen = alignment;
    }
    if (!best.outline)
        return best;
    best.outline->match = function;
    best.outline->matched_sites = NEW_ARRAY(&fitter->arena, const Instruction *, best.outline->sites.count + 1);
    for (size_t i = 0; i < best.outline->sites.count; i++)
        best.outline->matched_sites[i + 1] = chosen.partner[i] ? sites[chosen.partner[i] - 1] : NULL;
    return best;
}

static double runs_of(const Outline *outline, bool only_matched) {
    double runs = 0;
    for (size_t i = 0; i < outline->counts.count; i++) {
        const SiteCounts *counts = outline->counts.items[i];
        if (!only_matched || !counts->position || outline->matched_sites[counts->position])
            runs += counts->rest + total_of(&counts->values);
    }
    return runs;
}

// New and changed code may call often what used to be rare, here or from another file.
static void spread_doubt(Fitter *fitter) {
    CallGraph graph = build_call_graph(&fitter->arena, fitter->module);
    for (size_t i = graph.bottom_up.count; i-- > 0;) {
        const Symbol *symbol = graph.bottom_up.items[i]->symbol;
        FunctionFit *fit = &fitter->functions[symbol->id];
        fit->is_doubtful |= !fit->outline || fit->has_changed || symbol->linkage != LINKAGE_INTERNAL ||
                            graph.is_address_taken[symbol->id] || graph.is_recursive[symbol->id];
        for (size_t c = 0; fit->is_doubtful && c < graph.calls_from[symbol->id].count; c++)
            if (ir_direct_callee(graph.calls_from[symbol->id].items[c]))
                fitter->functions[ir_direct_callee(graph.calls_from[symbol->id].items[c])->id].is_doubtful = true;
    }
}

static const SiteCounts *kept_counts(Arena *arena, const SiteCounts *counts, bool has_changed) {
    SiteCounts *kept = arena_copy(arena, counts, sizeof *counts);
    kept->values.items = arena_copy(arena, counts->values.items, counts->values.count * sizeof(ValueCount));
    if (!has_changed || !counts->values.count)
        return kept;
    double share = DOUBT * (counts->rest + total_of(&counts->values)) / (double)(counts->values.count + 1);
    kept->rest += share;
    for (size_t i = 0; i < counts->values.count; i++)
        kept->values.items[i].count += share;
    return kept;
}

// Without its entry a function is not taken for measured, and so never for cold.
static void list_function(Fitter *fitter, const Function *function, FunctionFit fit, double all_runs) {
    bool keeps_entry = !fit.is_doubtful || runs_of(fit.outline, false) > SMALL_SHARE * all_runs;
    for (size_t i = 0; i < fit.outline->counts.count; i++) {
        const SiteCounts *counts = fit.outline->counts.items[i];
        const Instruction *site = fit.outline->matched_sites[counts->position];
        if (counts->position ? !site : !keeps_entry)
            continue;
        Words keys = {0};
        PUSH(&fitter->arena, keys, site ? site_key(site) : function_key(function, NULL));
        for (size_t depth = 0; depth < counts->calls.count; depth++) {
            SiteName call = counts->calls.items[depth];
            if (!call.function->match || !call.function->matched_sites[call.position])
                break;
            PUSH(&fitter->arena, keys,
                 mix_keys(function_key(call.function->match, NULL), call.function->matched_sites[call.position]->site));
        }
        Arena *lasting = &fitter->module->arena;
        list_counts(lasting, fitter->fitted, keys, keys.count > counts->calls.count,
                    kept_counts(lasting, counts, fit.has_changed));
    }
}

static const Outline *sampled_outline(const Profile *profile, const Function *function) {
    Arena scratch = {0};
    Outline own = outline_function(&scratch, function, NULL);
    const Outline *found = map_get(&profile->by_name, own.name);
    while (found && (strcmp(found->file, own.file) != 0 || !(found->samples.count || found->inlined_samples.count)))
        found = found->namesake;
    arena_free(&scratch);
    return found;
}

// A file with no sample may not be in the program at all, and is left to the models.
static void fit_samples(Fitter *fitter) {
    enum { BYTES_AN_INSTRUCTION = 4 };
    Module *module = fitter->module;
    bool is_sampled = false;
    FOR_EACH_FUNCTION (function, module)
        is_sampled |= sampled_outline(fitter->whole, function) != NULL;
    if (!is_sampled)
        return;
    double own = 0, all = 0, size = 0;
    FOR_EACH_FUNCTION (function, module) {
        own += list_sampled_counts(&module->arena, fitter->fitted, function, sampled_outline(fitter->whole, function));
        size += function_size(function);
    }
    for (size_t i = 0; i < fitter->whole->outlines.count; i++)
        all += total_of(&fitter->whole->outlines.items[i]->samples);
    module->share_of_run = MINIMUM((own + 1) / (all + 1), 1);
    module->share_of_code = MINIMUM((BYTES_AN_INSTRUCTION * size + 1) / (fitter->whole->sampled_bytes + 1), 1);
}

// A file that hardly ran must not take its least idle part for hot.
static double find_shares(const Fitter *fitter) {
    double own_runs = 0, own_sites = 0, runs = 0, sites = 0;
    for (size_t i = 0; i < fitter->whole->outlines.count; i++) {
        const Outline *outline = fitter->whole->outlines.items[i];
        runs += runs_of(outline, false);
        sites += (double)outline->sites.count + 1;
        own_runs += outline->match ? runs_of(outline, false) : 0;
        own_sites += outline->match ? (double)outline->sites.count + 1 : 0;
    }
    fitter->module->share_of_run = own_sites > 0 ? (own_runs + 1) / (runs + 1) : 0;
    fitter->module->share_of_code = own_sites > 0 ? own_sites / sites : 0;
    return runs;
}

// The counts of a function that matches nothing are lost too.
static void add_to_summary(const Fitter *fitter, const Function *function, FitSummary *summary) {
    FunctionFit fit = fitter->functions[function->symbol->id];
    const Outline *old = fit.outline;
    if (fit.is_twin)
        return;
    Arena scratch = {0};
    Outline own = outline_function(&scratch, function, NULL);
    if (!old)
        for (old = map_get(&fitter->whole->by_name, own.name); old && strcmp(old->file, own.file) != 0;)
            old = old->namesake;
    arena_free(&scratch);
    summary->functions++;
    summary->matched += fit.outline || fit.has_old_counts;
    summary->changed += fit.has_changed;
    summary->counts += old ? runs_of(old, false) : 0;
    summary->applied += fit.outline ? runs_of(old, true) : 0;
}

// Version 1 has keys alone, so it serves only the functions that are just as they were.
static void fit_nameless(Fitter *fitter) {
    Module *module = fitter->module;
    *fitter->fitted = profile_read(&module->arena, fitter->whole->path);
    FOR_EACH_FUNCTION (function, module)
        fitter->functions[function->symbol->id].has_old_counts =
            keep_if_current(&module->arena, fitter->fitted, function);
    find_shares_by_keys(fitter->fitted, module);
}

FitSummary profile_fit(Module *module, const char *path) {
    Profile whole = {.path = path};
    Fitter fitter = {.module = module, &whole, NEW(&module->arena, Profile)};
    FitSummary summary = {0};
    module->profile = fitter.fitted;
    profile_add_file(&fitter.arena, &whole, path, 1);
    fitter.fitted->sampled_bytes = whole.sampled_bytes;
    fitter.functions = NEW_ARRAY(&fitter.arena, FunctionFit, module->symbols.count);
    if (whole.has_nameless_counts)
        fit_nameless(&fitter);
    FOR_EACH_FUNCTION (function, module) {
        if (!whole.has_nameless_counts)
            fitter.functions[function->symbol->id] = match_function(&fitter, function);
        add_to_summary(&fitter, function, &summary);
    }
    if (summary.changed || summary.matched < summary.functions)
        spread_doubt(&fitter);
    double all_runs = whole.has_nameless_counts ? 0 : find_shares(&fitter);
    FOR_EACH_FUNCTION (function, module)
        if (fitter.functions[function->symbol->id].outline)
            list_function(&fitter, function, fitter.functions[function->symbol->id], all_runs);
    if (!summary.matched && whole.sampled_bytes > 0) {
        fit_samples(&fitter);
        summary.matched = summary.functions;
    }
    arena_free(&fitter.arena);
    return summary;
}
