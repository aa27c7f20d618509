// Says in sentences what the measurements show, and where they are too weak to show anything.
#include "report/report.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_GAP_CHANGE 1.5 // in the ratio of two regions' times
#define CLOSED_GAP 1.25
#define SHORTEST_RUN 0.012 // in seconds: three ticks of a common kernel
#define MOST_OVERHEAD 1.03
#define NOTABLE_SHARE 0.1 // of the run
enum { NAMED_CALLS = 3 };
enum { FEWEST_SLOW_SAMPLES = 20, FEWEST_FAST_SAMPLES = 3, FEWEST_SAMPLES = 100 };

const char *report_ratio_text(const Report *report, Ratio ratio) {
    return arena_format(report->arena, "%.2fx (%.2f to %.2f)", ratio.estimate, ratio.low, ratio.high);
}

const char *report_overhead_text(const Report *report, const Variant *level) {
    Ratio ratio = level->overhead;
    if (ratio.estimate <= 0)
        return "";
    return arena_format(report->arena, "%+.1f%% (%+.1f to %+.1f)", 100 * (ratio.estimate - 1), 100 * (ratio.low - 1),
                        100 * (ratio.high - 1));
}

static bool was_timed(const Variant *experiment) { return !experiment->failure && !experiment->has_same_code; }

const char *report_score_text(const Variant *experiment) {
    if (!was_timed(experiment))
        return experiment->failure ? experiment->failure : "same code";
    return verdict_name(ratio_verdict(experiment->ratio));
}

static bool is_slower(const Variant *experiment) {
    return was_timed(experiment) && ratio_verdict(experiment->ratio) == VERDICT_SLOWER;
}

static int most_valuable_first(const void *left, const void *right) {
    const Variant *a = *(Variant *const *)left, *b = *(Variant *const *)right;
    double first = was_timed(a) ? a->ratio.estimate : 0, second = was_timed(b) ? b->ratio.estimate : 0;
    return first != second ? (first < second) - (first > second) : (a->id > b->id) - (a->id < b->id);
}

// How many times as long `slow` takes as `fast`; 0 if there are too few samples to say. A region with hardly any
// samples counts as having a few, which understates a wide gap.
static double gap(const MeasuredRegion *slow, const MeasuredRegion *fast, const Variant *variant) {
    double above = slow->samples[variant->id], below = fast->samples[variant->id];
    return above >= FEWEST_SLOW_SAMPLES ? above / MAXIMUM(below, FEWEST_FAST_SAMPLES) : 0;
}

// Finds the two sibling marks whose gap optimization narrows most, and the experiment that opens it again.
static void explain_gap(Report *report) {
    const Variant *first = report->levels.items[0], *focus = report->focus, *cause = NULL;
    const MeasuredRegion *slow = NULL, *fast = NULL;
    double largest = LEAST_GAP_CHANGE;
    for (size_t i = 0; i < report->regions.count; i++) {
        const MeasuredRegion *a = report->regions.items[i];
        for (size_t j = 0; a->is_marked && j < report->regions.count; j++) {
            const MeasuredRegion *b = report->regions.items[j];
            double before = gap(a, b, first), after = gap(a, b, focus);
            if (b->is_marked && a->parent == b->parent && before > LEAST_GAP_CHANGE && after > 0 &&
                before / after > largest) {
                largest = before / after;
                slow = a;
                fast = b;
            }
        }
    }
    if (!slow)
        return;
    double after = gap(slow, fast, focus);
    PUSH(report->arena, report->findings,
         arena_format(report->arena, "'%s' takes about %.1f times as long as '%s' at %s, and %.1f times at %s.",
                      slow->label, gap(slow, fast, first), fast->label, first->name, after, focus->name));
    // The experiments are sorted, so this is the most valuable one that matters to the gap.
    for (size_t i = 0; i < report->experiments.count && !cause; i++)
        if (is_slower(report->experiments.items[i]) &&
            gap(slow, fast, report->experiments.items[i]) > LEAST_GAP_CHANGE * after)
            cause = report->experiments.items[i];
    if (cause)
        PUSH(report->arena, report->findings,
             arena_format(report->arena,
                          "What %s the gap is %s: with %s the gap is about %.1f times, and the run takes %s.",
                          after < CLOSED_GAP ? "closes" : "narrows", cause->name, cause->flags, gap(slow, fast, cause),
                          report_ratio_text(report, cause->ratio)));
}

static void add_warnings(Report *report) {
    const Variant *focus = report->focus;
    uint32_t samples = report->regions.items[0]->samples[focus->id];
    if (samples < FEWEST_SAMPLES)
        PUSH(report->arena, report->warnings,
             arena_format(report->arena,
                          "only %u samples at %s, so the regions' times are rough; use a longer run or more --samples",
                          samples, focus->name));
    else if (focus->seconds < SHORTEST_RUN)
        PUSH(
            report->arena, report->warnings,
            arena_format(report->arena,
                         "a run at %s lasts few of the kernel's ticks, which may favour some regions; use a longer run",
                         focus->name));
    if (focus->overhead.low > MOST_OVERHEAD)
        PUSH(report->arena, report->warnings,
             arena_format(report->arena, "annotation adds %s at %s; marks belong outside the hottest loops",
                          report_overhead_text(report, focus), focus->name));
}

// Speaks only of what was timed, and names the rest.
static void sum_up_scores(Report *report) {
    Arena *arena = report->arena;
    const Variant *best = NULL;
    const char *untried = "", *level = report->focus->name;
    size_t settled = 0, total = report->experiments.count;
    double highest = 1;
    for (size_t i = 0; i < total; i++) {
        const Variant *next = report->experiments.items[i];
        best = !best && is_slower(next) ? next : best;
        highest = was_timed(next) ? fmax(highest, next->ratio.high) : highest;
        settled += !next->failure;
        if (next->failure)
            untried = arena_format(arena, "%s%s%s", untried, *untried ? ", " : "", next->name);
    }
    const char *among =
        settled < total ? arena_format(arena, " of what was measured (%zu of %zu),", settled, total) : "";
    if (best)
        PUSH(arena, report->findings,
             arena_format(arena, "At %s,%s %s is worth most: with %s the run takes %s.", level, among, best->name,
                          best->flags, report_ratio_text(report, best->ratio)));
    else if (settled)
        PUSH(arena, report->findings,
             arena_format(arena, "At %s,%s no single change was shown to slow the run; the intervals reach %.2fx.",
                          level, among, highest));
    if (*untried)
        PUSH(arena, report->findings,
             arena_format(arena, "%zu of %zu scores were not measured, so nothing is known of: %s.", total - settled,
                          total, untried));
}

static void explain_libraries(Report *report) {
    Arena *arena = report->arena;
    size_t level = report->focus->id;
    double all = report->regions.items[0]->samples[level], inside = 0;
    const MeasuredRegion *largest[NAMED_CALLS + 1] = {0};
    for (size_t i = 0; i < report->regions.count; i++) {
        const MeasuredRegion *region = report->regions.items[i];
        if (!region->is_library || !region->samples[level])
            continue;
        inside += region->samples[level];
        size_t place = NAMED_CALLS;
        for (; place && (!largest[place - 1] || largest[place - 1]->samples[level] < region->samples[level]); place--)
            largest[place] = largest[place - 1];
        largest[place] = region;
    }
    if (inside < FEWEST_SLOW_SAMPLES || inside < NOTABLE_SHARE * all)
        return;
    const char *text =
        arena_format(arena, "At %s, %.0f%% of the run is in shared libraries, which no flag of this build changes",
                     report->focus->name, 100 * inside / all);
    for (size_t i = 0; i < NAMED_CALLS && largest[i]; i++) {
        const Scope *caller = largest[i]->parent->scope;
        text = arena_format(arena, "%s%s %.0f%% in %s%s%s", text, i ? ";" : ":", 100 * largest[i]->samples[level] / all,
                            caller ? largest[i]->label : "calls that could not be traced", caller ? " of " : "",
                            caller ? caller->file->name : "");
    }
    PUSH(arena, report->findings, arena_format(arena, "%s.", text));
}

void report_draw_findings(Report *report) {
    Arena *arena = report->arena;
    const Variant *first = report->levels.items[0], *focus = report->focus;
    if (first != focus)
        PUSH(arena, report->findings,
             ratio_verdict(first->ratio) == VERDICT_SAME
                 ? arena_format(arena, "There is no measurable difference between %s and %s.", first->name, focus->name)
                 : arena_format(arena, "%s takes %s the time of %s.", first->name,
                                report_ratio_text(report, first->ratio), focus->name));
    if (report->experiments.count) {
        qsort(report->experiments.items, report->experiments.count, sizeof(Variant *), most_valuable_first);
        sum_up_scores(report);
    }
    explain_gap(report);
    explain_libraries(report);
    add_warnings(report);
}
