// The paired statistics, on known values and on simulated noise.
#include "check.h"
#include "measure/measure.h"

#include <math.h>

enum { TRIALS = 1000, PAIRS = 30 };

// Both runs of a pair share the machine's phase; each has its own jitter, and now and then a spike.
static Ratio noisy_ratio(Random *random, double truth) {
    double times[2][PAIRS];
    for (int i = 0; i < PAIRS; i++) {
        double phase = i / 7 % 2 ? 1.7 : 1;
        for (int side = 0; side < 2; side++)
            times[side][i] =
                (side ? truth : 1) * phase * (1 + 0.05 * random_uniform(random)) * (random_below(random, 20) ? 1 : 3);
    }
    return paired_ratio(times[1], times[0], PAIRS);
}

static void test_coverage_and_power(void) {
    Random random = {7};
    int covered = 0, false_alarms = 0, found = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        false_alarms += ratio_verdict(noisy_ratio(&random, 1)) != VERDICT_SAME;
        Ratio slowed = noisy_ratio(&random, 1.05);
        covered += slowed.low <= 1.05 && 1.05 <= slowed.high;
        found += ratio_verdict(slowed) == VERDICT_SLOWER;
    }
    CHECK(covered >= 930 && covered <= 975);
    CHECK(false_alarms <= 50);
    CHECK(found >= 900);
}

// With 10 pairs Wilcoxon's table cuts off 8 of the 55 averages at each end.
static void test_known_interval(void) {
    double values[10], ones[10];
    for (int i = 0; i < 10; i++) {
        values[i] = exp(i * i);
        ones[i] = 1;
    }
    Ratio ratio = paired_ratio(values, ones, 10);
    int below = 0, above = 0;
    for (int i = 0; i < 10; i++) {
        for (int j = 0; j <= i; j++) {
            below += (i * i + j * j) / 2.0 < log(ratio.low) - 1e-9;
            above += (i * i + j * j) / 2.0 > log(ratio.high) + 1e-9;
        }
    }
    CHECK(below >= 7 && below <= 8 && above >= 7 && above <= 8);
}

// Layouts alone move each build by up to 8%. More rounds of one layout would only make a false difference surer.
static void test_layouts(void) {
    enum { LAYOUTS = 5 };
    Random random = {11};
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double times[2][PAIRS];
        for (int side = 0; side < 2; side++)
            for (int i = 0; i < PAIRS; i++)
                times[side][i] = i < LAYOUTS ? 1 + 0.08 * random_uniform(&random) : times[side][i - LAYOUTS];
        Ratio ratio = layout_ratio(times[0], times[1], PAIRS, LAYOUTS);
        covered += ratio.low <= 1 && 1 <= ratio.high;
    }
    CHECK(covered >= 920 && covered <= 975);
}

int main(void) {
    test_layouts();
    CHECK(median_of((double[]){4, 1, 3, 2}, 4) == 2.5);
    CHECK(outlier_count((double[]){10, 10.1, 9.9, 10.2, 30}, 5) == 1);
    Ratio mean = ratio_geometric_mean((Ratio[]){{2, 1.9, 2.1}, {0.5, 0.5, 0.5}}, 2);
    CHECK(fabs(mean.estimate - 1) < 1e-12 && mean.low < 0.98 && mean.low > 0.97);
    CHECK(ratio_verdict((Ratio){0.9, 0.85, 0.95}) == VERDICT_FASTER);
    test_known_interval();
    test_coverage_and_power();
    return 0;
}
