// What the explorer's files share. In the document, a "place" is three numbers: file, line and column, with file -1
// outside the user's code. A "string" is an index into one table.
#ifndef HUNCH_EXPLORE_EXPLORER_H
#define HUNCH_EXPLORE_EXPLORER_H

#include "analysis/analysis.h"
#include "explore/explore.h"
#include "predict/samples.h"
#include "remarks/remarks.h"
#include "support/document.h"

// Gives 0, 1, 2, ... to keys in the order in which they are first seen.
typedef Map Numbering;

typedef struct Names {
    Map by_address;
    uint32_t count;
} Names;

typedef struct Likeness {
    uint32_t opcode, type, line, column;
} Likeness;

typedef struct Sighting {
    Likeness likeness;
    uint32_t value, block; // their names
    struct Sighting *next_alike;
} Sighting;

// One function of the user's, through all the stages.
typedef struct Subject {
    cJSON *stages, *decisions, *assembly;
    Names values, blocks;
    Map variables;              // a phi's name to that of its variable, which an external pass would lose
    const Function *function;   // at the last stage, and perhaps freed since
    VECTOR(Sighting) sightings; // its instructions then
} Subject;

struct Explorer {
    Arena *arena;
    const Module *module;
    const PredictOptions *predict;
    Remarks remarks;
    cJSON *document, *strings, *files, *stages, *functions, *versions, *explanations, *phrases;
    Map dependencies, subjects; // by name
    Numbering string_numbers, file_numbers, version_numbers, picture_numbers;
    Map shape_limits; // the most nodes for each graph that has been met, so that it is always folded alike
    Map libraries;    // system headers that hold a library's implementation, and so are shown
    Text pictures;    // in the DOT language
    size_t drawn_blocks, explanation_count, explained_blocks[STAGE_COUNT];
    Map origins; // a decision's function and site, to 1 + the index of its explanation
};

// ---- explorer.c

uint32_t number_of(Arena *arena, Numbering *numbering, const void *key, size_t length);
int string_number(Explorer *explorer, const char *text, size_t length);
cJSON *append_row(cJSON *rows, const int *values, size_t count);
Subject *subject_of(Explorer *explorer, const Symbol *symbol); // NULL for a system header's function

// ---- names.c

uint32_t name_of(Arena *arena, Names *names, const void *address);
// Names whatever is new in the function since the stage before.
void follow_function(Arena *arena, Subject *subject, const Function *function);

// ---- source.c

int file_number(Explorer *explorer, const char *name);

// ---- decisions.c

void explain_decisions(Explorer *explorer, const Module *module, Stage stage);
// Gives inlined branches and switches the explanations of their originals.
void inherit_explanations(Explorer *explorer, const Module *module);

// ---- pictures.c

typedef struct Pictures {
    int flow, dominators; // their numbers
    uint32_t *shown_as;   // by block: itself, or the block that stands for all that are folded with it
} Pictures;

Pictures draw_function(Explorer *explorer, Arena *scratch, const Function *function, const Dominators *dominators,
                       const Loops *loops);
void lay_out_pictures(Explorer *explorer);

#endif
