// Sampling a program that was built as usual.
#ifndef HUNCH_PROFILE_SAMPLER_H
#define HUNCH_PROFILE_SAMPLER_H

#include "outline.h"

// An executable or a library in which samples fell.
typedef struct SampledFile {
    const char *path;
    uint64_t inode;
    ValueCounts offsets; // in the file
} SampledFile;
typedef VECTOR(SampledFile *) SampledFiles;

// Runs the program with its threads and children, and returns its status (sampler.c).
int run_sampled(Arena *arena, Strings command, SampledFiles *files);

#endif
