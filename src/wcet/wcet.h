// Worst-case execution time: a bound on the machine code in a stated cost model, and inlining that lowers it.
#ifndef HUNCH_WCET_H
#define HUNCH_WCET_H

#include "analysis/analysis.h"
#include "machine/machine.h"
#include "measure/measure.h"
#include "support/elf_file.h"

// ---- The cost model (cost_model.c, prices.c)

typedef enum CodeMemory { MEMORY_SCRATCHPAD, MEMORY_FLASH, MEMORY_COUNT } CodeMemory;
extern const char *const MEMORY_NAMES[MEMORY_COUNT];

// A function whose code is not analysed. Its size in bytes is its third argument, as with memcpy.
typedef struct External {
    const char *name;
    double cycles, cycles_per_byte;
    double largest_size;  // for calls whose size is not a constant; 0 if none is stated
    double stack_bytes;   // below its return address; infinite if it is not known
    bool is_analysed;     // from its machine code, and not stated
    bool is_of_c_library; // the stated cost holds for no other function of that name
    bool ends_program;    // it reports a failed check, so the task has no finish to be late for
} External;

typedef struct CostModel {
    const char *path;
    uint32_t default_cycles, memory_operand_cycles, redirect_cycles;
    Map instructions;  // mnemonic to uint32_t
    Strings mnemonics; // its keys
    Map externals;     // name to External
    uint32_t scratchpad_bytes;
    uint32_t line_bytes, ways, sets, miss_cycles;
} CostModel;

CodeMemory memory_named(const char *name);
CostModel read_cost_model(Arena *arena, const char *path);
double external_cycles(const External *external, double size);
// By the name that Capstone prints, and by that of its number.
uint32_t instruction_cycles(Arena *arena, const CostModel *machine, const char *printed, const char *name);

// ---- Flow facts (restrictions.c, facts.c, ranges.c, targets.c). They end as marks in the IR.

typedef struct Term {
    const char *name;
    double factor;
} Term;

// The sum of the terms is at most zero; with is_equation, exactly zero.
typedef struct Restriction {
    VECTOR(Term) terms;
    bool is_equation;
} Restriction;

// A loop's marks with this text limit its trips over a whole nest or call, and may each have a maximum of their own.
#define TOTAL_TRIPS "total"
#define CALL_COUNT_PREFIX "calls-of-" // of the marker that counts a recursive function, before its name

typedef struct Placement {
    Block *from, *to; // an edge, or without `from` the top of a block
    FlowMark mark;
} Placement;
typedef VECTOR(Placement) Placements;
typedef VECTOR(const Symbol *) Symbols;

void place_at_entries(Arena *arena, Placements *placements, const Loops *loops, const Loop *loop, FlowMark mark);
void place_marks(Arena *arena, Placements *placements); // and empties the list; the functions then need ir_tidy
// Whether this is the program's own handler of a failed check, which stops in an endless loop.
bool is_halting_handler(const Symbol *symbol);
bool is_among_symbols(const Symbols *symbols, const Symbol *symbol);
bool *find_reentrant(Arena *arena, const Module *module, const CallGraph *graph); // by symbol id
void mark_insert(Instruction *before, FlowMark mark);
Instruction *first_ordinary(const Block *block);
static inline bool is_fact(const Instruction *instruction, FactKind kind) {
    return instruction->opcode == OP_FACT && instruction->fact.kind == kind;
}
Restriction restriction_parse(Arena *arena, const char *text, Location location); // fails on bad syntax
const char *restriction_format(Arena *arena, const Restriction *restriction);
// For the modules of a program, fresh from the front end (names.c). Fails on a name that means nothing, or two things.
void resolve_fact_names(Module *const *modules, size_t count);
// The function named, else the one with the entrypoint pragma, else main.
Symbol *find_entry(const Module *module, const char *name);
// Before inlining: keeps each entry a function of its own, bounds recursions, and executes the tasks abstractly. Fails
// on a fact that the code contradicts. Returns the steps that it executed.
double facts_prepare(Module *module, const Symbols *entries);
double mark_executed_counts(Module *module, const Symbols *entries); // totals.c
// After inlining: infers loop bounds and the targets of indirect calls, and turns every fact into a mark.
void facts_lower(Module *module);
// The most times that `exiting`, which runs on every trip, can stay in the loop.
bool loop_exit_bound(const CallGraph *graph, const Loops *loops, const Dominators *dominators, const Loop *loop,
                     const Block *exiting, uint64_t *count);
// The same over all trips of the loop around it, if that is less than each trip's most; and for one call of its
// function.
bool nest_exit_bound(const CallGraph *graph, const Loops *loops, const Dominators *dominators, const Loop *loop,
                     const Block *exiting, uint64_t *count, uint64_t *entries);
bool call_exit_bound(const CallGraph *graph, const Loops *loops, const Dominators *dominators, const Loop *loop,
                     const Block *exiting, const Instruction *call, uint64_t *count);
// Marks the function and its calls, if it can tell how often it runs (recursion.c). The depth may be 0 for unstated.
bool bound_recursion(Arena *arena, const CallGraph *graph, Function *function, uint64_t stated_depth);
void mark_exclusions(Arena *arena, Function *function, const Loops *loops, const Dominators *dominators,
                     uint32_t *group_count);
bool callers_are_known(const CallGraph *graph, const Symbol *function);

typedef struct ValueRange {
    Int128 low, high;
} ValueRange;

ValueRange type_range(IrType type);
ValueRange value_range(const CallGraph *graph, const Instruction *value);
int64_t greatest_common_divisor(int64_t a, int64_t b);
Symbols find_indirect_callees(Arena *arena, const CallGraph *graph, const Instruction *call); // none if unknown
enum { MOST_RANGED_BYTES = 1 << 24 };
const Instruction *size_argument(const Instruction *call); // the third of an external call, unless it is a constant
void mark_size(Instruction *call, uint32_t id, ValueRange size);
void mark_call_sizes(Module *module, const CallGraph *graph);
void mark_call_targets(Module *module, const CallGraph *graph);

// ---- A linked program and the machine code that it came from (decode.c, listing.c, addresses.c, loader.c,
// externals.c)

typedef enum PointKind { POINT_FUNCTION, POINT_LABEL, POINT_MARK, POINT_PADDING, POINT_INSTRUCTION } PointKind;
typedef enum ControlFlow {
    FLOW_NEXT,
    FLOW_BRANCH,
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_TRAP,
    FLOW_UNKNOWN
} ControlFlow;
enum { SIZE_REGISTER = 2, NO_REGISTER = -1 }; // general registers go by their encoding, and rdx holds the size
enum { RED_ZONE_BYTES = 128, RETURN_ADDRESS_BYTES = 8 };

typedef struct DecodedInstruction {
    uint64_t address, target; // the target of a direct transfer, or 0
    uint32_t size, cycles;
    ControlFlow flow;
    bool uses_stack;
    uint16_t writes; // a bit for each general register that it may change
    int copies;      // the register whose value it writes, or NO_REGISTER
    int64_t sets;    // the constant that it writes, or a negative number
    const struct Point *point;
    uint64_t slot;       // the address of its memory operand, if that is relative to itself; or 0
    double stack_growth; // at most, in bytes; infinite if it is not known
    bool switches_stack; // it sets the stack pointer from something other than itself or the frame pointer
} DecodedInstruction;

typedef struct Decoder Decoder;

Decoder *decoder_open(const CostModel *machine);
void decoder_close(Decoder *decoder);
bool decode_operation(Decoder *decoder, const uint8_t *bytes, size_t size, uint64_t address,
                      DecodedInstruction *operation);
bool is_mnemonic(const char *name);

typedef struct Loader Loader;

// `directories` are searched for the libraries that the loader does not find by itself.
Loader *loader_open(Arena *arena, const char *executable, Strings directories);
const ElfFile *loader_executable(const Loader *loader);

// A line of assembly that has a place in the code.
typedef struct Point {
    PointKind kind;
    const char *name; // of a label or function; for an instruction, the symbol that its operand names
    const MachineLine *line;
    Location location;
    const FlowMark *mark;
    Strings table;         // the labels of the jump table that follows
    bool is_target;        // a jump names this label
    bool leads_nowhere;    // no instruction follows in this function
    bool has_unknown_size; // a call that the graph priced at its external's largest size
    bool is_inline;        // from an asm
    bool follows_section_change;
    const struct Point *target; // where the linker sends a direct transfer, if that is in the listing
    const External *external;   // otherwise its cost, once a graph has reached it
    uint64_t address, end;
    DecodedInstruction *operations;
    uint32_t operation_count;
} Point;

typedef struct Listing {
    Arena *arena;
    const CostModel *machine;
    const Module *module;
    const char *entry;
    const MachineFile *code;
    VECTOR(Point) points;   // in the order of the text
    Map labels;             // name to Point
    Map operations;         // address to DecodedInstruction
    Strings function_names; // with their aliases
    Map linked_functions;   // such a name to the Point that the linker gives it, unless that is outside the listing
    const char *executable;
    bool is_for_gold; // which collects sections
    Loader *loader;
    Map external_calls; // name to ExternalCall
} Listing;

typedef struct ExternalCall {
    const External *external;
    const char *obstacle; // why that is NULL
} ExternalCall;

// Finds the points of listing->code, and appends to `labelled` the same code with a label on either side of each.
void listing_find_points(Listing *listing, Text *labelled);
// Appends a line with those that continue it, and returns the line after them.
const MachineLine *print_statement(const MachineLine *line, Text *assembly);
// Appends a side table of their addresses. `entries` are the tasks, by the linker's names.
void listing_add_table(const Listing *listing, const Strings *entries, Text *assembly);
// Reads the side table from the executable, and decodes and prices the code.
void listing_decode(Listing *listing, Loader *loader);
// The bytes of a file's code between two addresses, or NULL.
const uint8_t *code_at(const ElfFile *file, uint64_t address, uint64_t end);
bool ends_the_program(const char *name);     // as the C library's handlers of failed checks do; the name may be NULL
bool is_arithmetic_helper(const char *name); // of libgcc
// For a call or jump that has a name, and no target in the listing.
const ExternalCall *resolve_external_call(Listing *listing, const Point *point);

// ---- The machine's control-flow graph (graph.c, regions.c)

typedef struct Routine Routine;
typedef struct Node Node;
typedef struct WcetRegion WcetRegion;

typedef struct WcetArc {
    Node *from, *to; // `from` is NULL for a routine's entry
    uint32_t cycles;
    int column;   // in the linear program
    double count; // on the worst path
} WcetArc;

typedef struct RoutineCall {
    Node *node;
    Routine *callee;
    int column;
    double count; // on the worst path
} RoutineCall;

struct Node {
    uint32_t id; // in the whole graph
    Routine *routine;
    const Point *first, *stop; // its points
    uint64_t address, end;
    double cycles; // of one execution with no cache misses, external calls included
    VECTOR(WcetArc *) in, out;
    VECTOR(RoutineCall *) calls; // one of which happens at its end
    bool returns;                // perhaps by a tail call; a node without arcs out that does not return ends the task
    const FlowMark *size;        // of its external call, if the cycles of the bytes are left to the linear program
    double largest_size;         // likewise
    WcetRegion *region;          // the innermost
    int column, size_column;
    double count, misses, path_cycles; // on the worst path
};

// A cycle of nodes, or at the top a whole routine.
struct WcetRegion {
    uint32_t id;
    WcetRegion *parent;
    VECTOR(Node *) nodes;           // those of inner regions too
    VECTOR(WcetArc *) entries;      // empty at the top
    VECTOR(const FlowMark *) loops; // whose bodies are here while their entries are not
};

struct Routine {
    const char *name;
    const Symbol *symbol; // of the function that it is, or is GCC's clone of; may be NULL
    VECTOR(Node *) nodes;
    WcetArc *entry;
    VECTOR(RoutineCall *) callers;
    WcetRegion *region;
    bool is_complete, returns;
    bool may_stop;                          // it, or something that it calls, may end the task
    uint16_t keeps;                         // a bit for each general register that it is known to leave alone
    double count, own_cycles, total_cycles; // on the worst path; the total includes its callees
};

typedef struct Problem {
    Location location;
    const char *message;
} Problem;

typedef struct WcetGraph {
    Arena *arena;
    const Listing *listing;
    VECTOR(Routine *) routines; // the entry is first
    VECTOR(Node *) nodes;
    VECTOR(WcetRegion *) regions;
    VECTOR(Problem) problems; // why there is no bound
} WcetGraph;

#define FOR_EACH_POINT(point, node) for (const Point *point = (node)->first; point != (node)->stop; point++)

// The code that the entry can reach, with its regions. Check `problems` before going on.
WcetGraph *graph_build(Listing *listing);
void graph_find_regions(WcetGraph *graph);
PRINTF_LIKE(3) void graph_complain(WcetGraph *graph, Location location, const char *format, ...);
uint64_t graph_code_bytes(const WcetGraph *graph);
_Noreturn void graph_fail(const WcetGraph *graph); // reports the problems
Location node_location(const Node *node);
const char *source_line(Arena *arena, Map *files, Location location); // or ""; `files` keeps what it has read
bool node_may_stop(const Node *node);                                 // in a callee
uint32_t node_mark_count(const Node *node, MarkKind kind, uint32_t id);
// Whether the mark is of this kind, and holds for the graph's task.
bool is_total_of_task(const WcetGraph *graph, const FlowMark *mark, MarkKind kind);

// ---- What is known of the call that ends a node (arguments.c). Its routine must have all of its arcs.

typedef struct CallSize {
    double reached, most; // in bytes; the most is infinite if it is not known
    const FlowMark *mark; // if it is the same on every path, and has an id
} CallSize;

uint16_t registers_kept(const Routine *routine);
Strings find_call_targets(Arena *arena, const Node *node); // none if they are not known
CallSize find_call_size(Arena *arena, const Node *node);

// ---- The instruction cache (cache.c)

typedef enum Access { ACCESS_ALWAYS_HIT, ACCESS_ALWAYS_MISS, ACCESS_UNCLASSIFIED, ACCESS_KIND_COUNT } Access;

// A line of flash misses no more often than `fetches` run, and no more often than all of the rest happen.
typedef struct CacheLine {
    VECTOR(const Node *) fetches;      // which are not sure to hit
    VECTOR(const Node *) lone_fetches; // those of them where nothing keeps the line in the cache
    VECTOR(const WcetArc *) arcs;      // into a region that cannot evict it
    VECTOR(const RoutineCall *) calls; // of a routine that cannot evict it
} CacheLine;

typedef struct CacheAnalysis {
    CacheLine *lines;
    size_t line_count;
    size_t fetch_counts[ACCESS_KIND_COUNT], persistent_fetches;
} CacheAnalysis;

CacheAnalysis analyse_cache(const WcetGraph *graph);

// ---- The bound (ipet.c)

typedef struct Bound {
    double cycles, misses;
    CacheAnalysis cache;
} Bound;

// Leaves the worst path's counts in the graph. On false, see the graph's problems.
bool graph_bound(WcetGraph *graph, CodeMemory memory, Bound *bound);

// ---- The stack (stack.c)

typedef struct StackBound {
    double bytes;         // with the task's own return address; infinite if there is no bound
    const char *obstacle; // why there is none
} StackBound;

StackBound graph_stack_bound(const WcetGraph *graph);

// ---- Observing a run (observe.c, trace.c, step.c)

typedef struct Observer Observer;

typedef struct Observation {
    double cycles[MEMORY_COUNT]; // of the costliest call of the entry
    uint64_t calls, instructions;
    VECTOR(Problem) broken_facts;
    uint64_t stack_bytes;
    const double *runs; // of each point, in the costliest call
} Observation;

// With `counts_libraries`, an analysed external costs what observer_execute_library is told, and not its bound.
Observer *observer_create(const WcetGraph *graph, bool counts_libraries);
// Each event comes with the stack pointer before it. `size` is the value of the third argument's register.
void observer_enter(Observer *observer, uint64_t stack);
void observer_execute(Observer *observer, const DecodedInstruction *operation, uint64_t stack, uint64_t size);
void observer_execute_library(Observer *observer, const DecodedInstruction *operation, uint64_t stack);
void observer_pass(Observer *observer, const FlowMark *mark, uint64_t stack);
bool observer_is_in_task(const Observer *observer);
bool observer_is_in_external(const Observer *observer, uint64_t stack);
Observation observer_finish(Observer *observer);

// Appends the listing's code with a report before each point: a twin that runs the same instructions.
void trace_instrument(const Listing *listing, Text *assembly);
// Both give the program's exit status, or minus its fatal signal. Its standard output goes to standard error.
int trace_run(const Listing *listing, const char *twin, const Strings *arguments, Observer *observer);
// Single-steps the executable itself, which is far slower, and sees no marks.
int step_run(const Listing *listing, const Strings *arguments, Observer *observer);
// Starts a program that is observed: under ptrace, or with `pipe` as its trace's descriptor. Returns its process id.
int observed_start(const char *executable, const Strings *arguments, int pipe);

#endif
