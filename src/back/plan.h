// The part of the back end that needs no libgccjit: the plan of partitions, and the work on GCC's assembly text.
// Each file here and in emitter.h calls only those that are listed before it.
#ifndef HUNCH_BACK_PLAN_H
#define HUNCH_BACK_PLAN_H

#include "hunch/analysis.h"
#include "hunch/assembly.h"
#include "hunch/back.h"

// libgccjit takes only C identifiers, so other names go in as this prefix and the symbol's id, and are put back after.
#define STAND_IN_PREFIX "__hunch_symbol_"

// The start of an `asm` that is only there for GCC to see, and is left out of the assembly.
#define NO_UNROLL_PREFIX BACK_MARKER_PREFIX "no-unroll"

// Follows the name of a file in which inlined code lies, with the context's id and a closing bracket.
#define CONTEXT_MARK "<hunch-context "

// A group of functions that one run of GCC compiles, since options hold for a whole run.
typedef struct Partition {
    OptimizationTier tier;
    const char *section, *options; // as in Symbol
    bool is_retained;              // the linker must keep the section
} Partition;

enum { NOWHERE = -1, EVERYWHERE = -2 };

// Arrays go by symbol id.
typedef struct Plan {
    Arena arena;
    Module *module;
    const BackOptions *options;
    VECTOR(Partition) partitions;
    int *home;       // the partition that defines it; NOWHERE if it is imported, or is data that we write ourselves
    bool *is_shared; // named outside its home
    Map thunks;      // the sections of GCC's retpolines, each with the partition whose copy is kept, from 1
    Map writable_sections; // the named ones in which some variable is written, by the program or by the loader
    bool *is_named;        // by a stand-in, in the assembly so far
    Map frame_places;      // a slot's name to the directives of its DWARF location
} Plan;

static inline bool is_described(const Plan *plan) { return plan->options->debug && plan->module->debug_units.count; }

// ---- plan.c

// The last of the command line's flags and then `own`, which may be NULL, that is among `choices`; or "".
const char *last_flag(const Plan *plan, const char *own, const char *choices);
bool needs_writable_section(const Symbol *variable);
const char *debug_name(const Plan *plan, const char *path); // after the last -fdebug-prefix-map=OLD=NEW that fits
void make_plan(Plan *plan);
// Whether even its own partition must call it by name alone, so that GCC assumes nothing of its body.
bool is_opaque(const Plan *plan, const Symbol *symbol);

char *without_context_marks(char *text); // in place; `text` may be NULL
// By value id: the first of the slots that share its memory. It is in frame.c.
const uint32_t *slot_owners(Arena *arena, const Plan *plan, const Function *function);

// ---- frame_places.c

const char *slot_name(Arena *arena, const Function *function, uint32_t id);
void read_frame_places(Plan *plan, const Assembly *assembly);

// ---- prologue.c, alignment.c, jump_table.c and dispatch.c

void trim_prologues(Assembly *assembly);
void align_loops(Assembly *assembly);
void use_address_table(Assembly *assembly, AssemblyLine *jump); // if it is GCC's usual jump through a table of offsets
// Only a hosted program is sure to have a loader that fills in addresses.
void duplicate_dispatch(Assembly *assembly, bool is_hosted);

// ---- data.c

bool has_plain_name(const Symbol *symbol); // which needs no quotes
void add_symbol_name(Text *output, const Symbol *symbol);
void add_data_and_directives(const Plan *plan, Text *output);

// ---- coverage.c

void rename_counts(const Plan *plan, int partition, Assembly *assembly);
void write_coverage_notes(Plan *plan, int partition, const char *path); // from GCC's, at `path`

// ---- join.c

// `files` numbers the source files over all partitions.
void add_partition_assembly(Plan *plan, int partition, const char *text, Map *files, Text *output);
void add_stack_usage(Plan *plan, const char *text, Text *output); // from GCC's .su file

// ---- debug.c

void add_with_debug_information(Plan *plan, const char *code, Text *output);

#endif
