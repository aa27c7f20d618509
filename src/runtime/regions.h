// The file of samples, which `hunch report` makes beside an annotated executable, and which every run of it adds to.
#ifndef HUNCH_RUNTIME_REGIONS_H
#define HUNCH_RUNTIME_REGIONS_H

#include <stdint.h>

#define SAMPLE_FILE_SUFFIX ".samples"
enum { SAMPLE_FILE_VERSION = 2, MOST_MARKS = 1024, MARK_NAME_SIZE = 244, MOST_SAMPLES = 1 << 20 };

// A node of the tree of marked regions. Number 0 is the whole program, and a parent comes before its children.
typedef struct Mark {
    uint32_t parent, first_child, next_sibling;
    char name[MARK_NAME_SIZE];
} Mark;

typedef struct Tick {
    uint32_t address; // as the executable's file has it; 0 outside the executable
    uint16_t mark;
    uint16_t is_in_library; // then the address is that of the executable's call
} Tick;

typedef struct SampleFile {
    uint32_t version, mark_count, tick_count; // the counts may pass their limits
    uint32_t has_unmatched_end, has_lost_marks;
    Mark marks[MOST_MARKS];
    Tick ticks[MOST_SAMPLES];
} SampleFile;

#endif
