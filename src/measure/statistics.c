// Rank statistics: run times have long tails, which would swamp a mean and its t interval.
#include "measure/measure.h"

#include <math.h>
#include <stdlib.h>

static const double NORMAL_975 = 1.959964;
// Two copies of one executable differ by about this much, through where their pages lie.
static const double RESOLUTION = 0.003;

static int compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double middle(const double *sorted, size_t count) { return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2; }

double median_of(const double *values, size_t count) {
    if (!count)
        return NAN;
    Arena arena = {0};
    double *sorted = arena_copy(&arena, values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_numbers);
    double median = middle(sorted, count);
    arena_free(&arena);
    return median;
}

Spread spread_of(const double *values, size_t count) {
    if (!count)
        return (Spread){NAN, NAN, NAN, NAN};
    Spread spread = {0, 0, values[0], values[0]};
    for (size_t i = 0; i < count; i++) {
        spread.mean += values[i] / (double)count;
        spread.least = fmin(spread.least, values[i]);
        spread.most = fmax(spread.most, values[i]);
    }
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - spread.mean) * (values[i] - spread.mean);
    spread.deviation = count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
    return spread;
}

size_t outlier_count(const double *values, size_t count) {
    Arena arena = {0};
    double median = median_of(values, count), *deviations = NEW_ARRAY(&arena, double, count);
    for (size_t i = 0; i < count; i++)
        deviations[i] = fabs(values[i] - median);
    double limit = fmax(3.5 * 1.4826 * median_of(deviations, count), 0.05 * median);
    size_t outliers = 0;
    for (size_t i = 0; i < count; i++)
        outliers += deviations[i] > limit;
    arena_free(&arena);
    return outliers;
}

Ratio paired_ratio(const double *values, const double *references, size_t count) {
    Arena arena = {0};
    size_t total = 0;
    double *logarithms = NEW_ARRAY(&arena, double, count);
    double *averages = NEW_ARRAY(&arena, double, (count + 1) * count / 2);
    for (size_t i = 0; i < count; i++) {
        logarithms[i] = log(values[i] / references[i]);
        for (size_t j = 0; j <= i; j++)
            averages[total++] = (logarithms[i] + logarithms[j]) / 2;
    }
    qsort(averages, total, sizeof *averages, compare_numbers);
    double pairs = (double)count, spread = sqrt(pairs * (pairs + 1) * (2 * pairs + 1) / 24);
    size_t cut = (size_t)fmax(0, floor((double)total / 2 - NORMAL_975 * spread - 0.5));
    Ratio ratio = {exp(middle(averages, total)), exp(averages[cut]), exp(averages[total - 1 - cut])};
    arena_free(&arena);
    return ratio;
}

// The 97.5% point of Student's t. Past the table, two terms of its series in 1/n are right to 0.1%.
static double student_975(size_t freedom) {
    static const double FIRST[] = {NAN, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    double n = (double)freedom;
    return freedom < COUNT_OF(FIRST) ? FIRST[freedom] : NORMAL_975 + 2.3723 / n + 2.8225 / (n * n);
}

Ratio layout_ratio(const double *values, const double *references, size_t count, size_t layouts) {
    Arena arena = {0};
    layouts = MINIMUM(layouts, count);
    double *estimates = NEW_ARRAY(&arena, double, layouts), *logarithms = NEW_ARRAY(&arena, double, count);
    for (size_t layout = 0; layout < layouts; layout++) {
        size_t pairs = 0;
        for (size_t i = layout; i < count; i += layouts)
            logarithms[pairs++] = log(values[i] / references[i]);
        estimates[layout] = median_of(logarithms, pairs);
    }
    Spread spread = spread_of(estimates, layouts);
    double half_width = student_975(layouts - 1) * spread.deviation / sqrt((double)layouts);
    arena_free(&arena);
    return (Ratio){exp(spread.mean), exp(spread.mean - half_width), exp(spread.mean + half_width)};
}

Ratio ratio_geometric_mean(const Ratio *ratios, size_t count) {
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double half_width = log(ratios[i].high / ratios[i].low) / 2;
        sum += log(ratios[i].estimate);
        squares += half_width * half_width;
    }
    double mean = sum / (double)count, half_width = sqrt(squares) / (double)count;
    return (Ratio){exp(mean), exp(mean - half_width), exp(mean + half_width)};
}

SpeedVerdict ratio_verdict(Ratio ratio) {
    return ratio.low > 1 + RESOLUTION ? VERDICT_SLOWER : ratio.high < 1 - RESOLUTION ? VERDICT_FASTER : VERDICT_SAME;
}

const char *verdict_name(SpeedVerdict verdict) {
    return verdict == VERDICT_SAME ? "no measurable difference" : verdict == VERDICT_FASTER ? "faster" : "slower";
}
