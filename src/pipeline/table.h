// The rows of the pipeline.
#ifndef HUNCH_PIPELINE_TABLE_H
#define HUNCH_PIPELINE_TABLE_H

#include "pipeline/pipeline.h"

// When a row runs, beside its least level. --passes= sets the level aside, but not this.
typedef struct PassCondition {
    bool (*holds)(const Options *options);
    const char *description;
} PassCondition;

// A row has one of the five functions. The last two mark those of the back end, which follow all others.
typedef struct Pass {
    const char *name; // unique
    int least_level;
    const PassCondition *condition; // or NULL
    const char *purpose;            // NULL for an early run of its family's pass
    void (*on_function)(Function *function);
    void (*on_module)(Module *module);
    void (*with_options)(Module *module, const Options *options);
    void (*legalize)(Function *function, const BackOptions *options);
    void (*on_machine)(MachineFile *file);
    const char *family; // the name of another row, which stands for this one too
    bool is_required;   // there is no right code without it
} Pass;

extern const Pass PASSES[];
extern const size_t PASS_COUNT;

#endif
