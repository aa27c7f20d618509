// The names that earlier releases' headers declared, each forwarded to what it is now called.
#ifndef HUNCH_COMPATIBILITY_H
#define HUNCH_COMPATIBILITY_H

#define Treatment OptimizationTier
#define treatment optimization_tier
#define TREATMENT_NORMAL TIER_NORMAL
#define TREATMENT_HOT TIER_HOT
#define TREATMENT_COLD TIER_COLD
#define TREATMENT_HUGE TIER_HUGE
#define FACT_RESTRAINT FACT_NO_UNROLL
#define Stake Opportunity
#define stakes opportunities
#define report_rank_stakes report_rank_opportunities

// hunch's own build defines this, and BACK_LINK_DRIVER stands for it.
#ifndef HUNCH_GCC_DRIVER
#define HUNCH_GCC_DRIVER "gcc"
#endif

#endif
