/* Marks regions for `hunch report`. In any other build, and under any other compiler, the marks do nothing.
   Regions nest, each thread has its own, and an end must name the innermost open region. */
#ifndef HUNCH_H
#define HUNCH_H

#ifdef __HUNCH_REGIONS__
void __hunch_region_begin(const char *__name);
void __hunch_region_end(const char *__name);
#define HUNCH_REGION_BEGIN(name) __hunch_region_begin(name)
#define HUNCH_REGION_END(name) __hunch_region_end(name)
#else
#define HUNCH_REGION_BEGIN(name) ((void)(name))
#define HUNCH_REGION_END(name) ((void)(name))
#endif

/* Caliper's spellings. Where Caliper's own header came first, they stay Caliper's, except in a report. */
#if defined __HUNCH_REGIONS__ || !defined CALI_MARK_BEGIN
#undef CALI_MARK_BEGIN
#undef CALI_MARK_END
#define CALI_MARK_BEGIN(name) HUNCH_REGION_BEGIN(name)
#define CALI_MARK_END(name) HUNCH_REGION_END(name)
#endif

#endif
