// Which run of GCC defines each symbol, and how names and source places travel through it.
#ifndef HUNCH_BACK_PLAN_H
#define HUNCH_BACK_PLAN_H

#include "analysis/analysis.h"
#include "settings.h"

// A group of functions that one run of GCC compiles, since options hold for a whole run.
typedef struct Partition {
    const Function *first; // its tier, section and options are those of all
    const char *section;
    bool is_retained; // the linker must keep the section
} Partition;

enum { NOWHERE = -1, EVERYWHERE = -2 };

typedef struct SymbolPlan {
    int home;         // the partition that defines it; NOWHERE if it is imported, or is data that we write ourselves
    bool is_shared;   // named outside its home
    bool is_opaque;   // even its home calls it by name alone, so that GCC assumes nothing of its body
    bool is_named;    // by the code that GCC wrote
    uint32_t *places; // of a function: the numbers of its instructions' places by value id, and then its own
} SymbolPlan;

// Where an instruction comes from.
typedef struct CodePlace {
    Location location;
    const Context *context;
    const Function *function;
    const Block *block; // if GCC is to get its count; otherwise NULL
    const VariableBinding *bindings;
} CodePlace;

typedef struct BackPlan {
    Arena arena;
    Module *module;
    const BackOptions *options;
    VECTOR(Partition) partitions;
    SymbolPlan *symbols;   // by id
    Map writable_sections; // the named ones in which some variable is written, by the program or by the loader
    const char *stand_in_prefix;
    VECTOR(CodePlace) places; // numbered from 1
    Strings numbered_files;   // that GCC takes them to be in
    bool shows_real_places;
    Map frame_places; // see find_frame_place
    Map gcc_calls;    // what GCC's DWARF says of each call, by the label that follows it
} BackPlan;

static inline bool is_described(const BackPlan *plan) {
    return plan->options->debug && plan->module->debug_units.count;
}
static inline int home_of(const BackPlan *plan, const Symbol *symbol) { return plan->symbols[symbol->id].home; }

// ---- plan.c

void make_plan(BackPlan *plan);
bool has_computed_goto(const Function *function);
bool needs_writable_section(const BackPlan *plan, const Symbol *variable);

// ---- names.c. libgccjit takes only C identifiers, and knows some. Other names go in as stand-ins.

void choose_stand_in_prefix(BackPlan *plan);
const char *name_for_gcc(Arena *arena, const BackPlan *plan, const Symbol *symbol);
const char *stand_in(Arena *arena, const BackPlan *plan, const Symbol *symbol);
const char *body_name(Arena *arena, const BackPlan *plan, const Function *function); // under which GCC defines it
void restore_names(BackPlan *plan, MachineFile *machine);                            // and linkage, and sections
void add_stack_usage(BackPlan *plan, const char *text, Text *output);                // from GCC's .su file

// ---- places.c. GCC gets each place as a line number, which can say more than a file, a line and a column.

void number_places(BackPlan *plan);
// Of an instruction, or of the function if that is NULL. 0 if GCC is not told.
uint32_t place_number(const BackPlan *plan, const Function *function, const Instruction *instruction);
Location location_for_gcc(const BackPlan *plan, uint32_t number);
CodePlace place_from_gcc(const BackPlan *plan, Location location);
void restore_places(BackPlan *plan, MachineFile *machine);
const char *debug_name(const BackPlan *plan, const char *path); // after the last -fdebug-prefix-map=OLD=NEW that fits

// ---- counts.c

bool write_counts(const BackPlan *plan, int partition, const char *path); // false if it has none to write

// ---- gccjit/run.c

void run_gcc(BackPlan *plan, MachineFile *machine); // each partition becomes a part

// ---- remarks.c

const char *remarks_option(Arena *arena, const char *path); // for GCC
void read_gcc_remarks(BackPlan *plan, const char *path);

// ---- coverage.c

void rename_counts(const BackPlan *plan, MachineFile *machine);
void write_coverage_notes(BackPlan *plan, int partition, const char *path); // from GCC's, at `path`

// ---- data.c

void add_data_and_directives(const BackPlan *plan, Text *output);

// ---- debug/frame_places.c

// For the local that holds a slot or a value. `name`, the variable's own, may be NULL.
const char *frame_name(Arena *arena, const char *name, const Function *function, const Instruction *holder);
const char *parameter_name(Arena *arena, const Function *function, uint32_t index); // of one that is no struct
void read_frame_places(BackPlan *plan, MachineFile *machine); // from GCC's DWARF, which it removes

// ---- debug/describe.c

void add_with_debug_information(BackPlan *plan, MachineFile *machine, Text *output);

#endif
