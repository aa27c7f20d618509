// Probes, and the calls and tables that they become.
//
// A probe's operands say what it counts: none for a call, the checksum for a function's entry (site 0), the condition
// and whether it is inverted for a branch, and the value for a switch. Since a probe holds the condition itself, its
// counts stay exact whatever later passes do to the branch.
#include "outline.h"

#include <string.h>
#include <unistd.h>

#define OUTLINES_STEM "profile_outlines"
enum { RUNTIME_WORDS = 3, FIRST_PRIORITY = 1 };

static void insert_probe(Instruction *site) {
    const Symbol *callee = ir_direct_callee(site);
    Builder builder = ir_builder_before(site);
    Instruction *probe = NULL;
    if (site->opcode == OP_BRANCH) {
        probe = ir_emit(&builder, OP_PROBE, IR_VOID, site->operands[0],
                        ir_integer(builder.function, IR_U64, site->exit.is_inverted));
    } else if (site->opcode == OP_SWITCH) {
        probe = ir_emit(&builder, OP_PROBE, IR_VOID, site->operands[0], NULL);
        probe->exit.cases = site->exit.cases;
        probe->exit.case_count = site->exit.case_count;
    } else if (callee && callee->function) {
        probe = ir_emit(&builder, OP_PROBE, IR_VOID, NULL, NULL);
    }
    if (probe)
        probe->site = site->site;
}

static void define_data(Module *module, Symbol *symbol, const void *bytes, size_t size) {
    symbol->flags |= SYMBOL_DEFINED;
    symbol->data = arena_copy(&module->arena, bytes, size);
    symbol->size = symbol->data_size = size;
    symbol->alignment = sizeof(uint64_t);
}

// The inliner may remove a function, so its outline waits in a variable until the probes are lowered.
static void keep_outlines(Module *module) {
    Arena scratch = {0};
    Words words = {0};
    FOR_EACH_FUNCTION (function, module) {
        Outline outline = outline_function(&scratch, function, NULL);
        encode_outline(&scratch, &outline, &words);
    }
    if (words.count) {
        Symbol *symbol = ir_fresh_symbol(module, OUTLINES_STEM);
        symbol->flags |= SYMBOL_USED;
        define_data(module, symbol, words.items, words.count * sizeof(uint64_t));
    }
    arena_free(&scratch);
}

void profile_insert_probes(Module *module) {
    keep_outlines(module);
    FOR_EACH_FUNCTION (function, module) {
        if (function->symbol->options.is_counted == CHOICE_OFF)
            continue;
        Instruction *checksum = ir_integer(function, IR_U64, function_checksum(function));
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                if (instruction->site)
                    insert_probe(instruction);
        Instruction *start = function->blocks.items[0]->first;
        while (start->opcode == OP_PARAMETER || start->opcode == OP_SLOT)
            start = start->next;
        Builder builder = ir_builder_before(start);
        builder.context = NULL;
        ir_emit(&builder, OP_PROBE, IR_VOID, checksum, NULL);
        ir_tidy(function);
    }
}

typedef struct ProbeLowering {
    Arena arena;
    Module *module;
    Symbol *table;
    Words description;
    uint64_t counter_count;
} ProbeLowering;

// Starts the description, and returns the variable that held the outlines, or NULL.
static Symbol *describe_outlines(ProbeLowering *lowering, const Module *module) {
    Symbol *found = NULL;
    for (size_t id = 0; id < module->symbols.count; id++)
        if (starts_with(module->symbols.items[id]->name, OUTLINES_STEM "."))
            found = module->symbols.items[id];
    uint64_t count = found ? found->size / sizeof(uint64_t) : 0;
    PUSH(&lowering->arena, lowering->description, count);
    for (uint64_t at = 0; at < count * sizeof(uint64_t); at += sizeof(uint64_t)) {
        PUSH(&lowering->arena, lowering->description, 0);
        if (at < found->data_size)
            memcpy(&LAST(lowering->description), found->data + at, MINIMUM(sizeof(uint64_t), found->data_size - at));
    }
    return found;
}

// The checksum belongs to the function, and a switch's outcomes to the probe.
static Words outcome_values(Arena *arena, const Instruction *probe) {
    Words values = {0};
    for (uint32_t i = 0; i < probe->exit.case_count; i++)
        PUSH(arena, values, (uint64_t)probe->exit.cases[i].low);
    PUSH(arena, values, probe->site ? 0 : (uint64_t)probe->operands[0]->number.integer);
    if (probe->operand_count == 2)
        PUSH(arena, values, 1);
    return values;
}

// Returns the index of the probe's first counter.
static uint64_t describe_probe(ProbeLowering *lowering, const Instruction *probe) {
    Arena *arena = &lowering->arena;
    Words contexts = context_keys(arena, probe), values = outcome_values(arena, probe);
    PUSH(arena, lowering->description, site_key(probe));
    PUSH(arena, lowering->description, contexts.count);
    PUSH(arena, lowering->description, values.count);
    for (size_t i = 0; i < contexts.count; i++)
        PUSH(arena, lowering->description, contexts.items[i]);
    for (size_t i = 0; i < values.count; i++)
        PUSH(arena, lowering->description, values.items[i]);
    lowering->counter_count += values.count;
    return lowering->counter_count - values.count;
}

// The position of the case that holds the probe's value, or the number of cases.
static Instruction *find_case(ProbeLowering *lowering, Builder *builder, const Instruction *probe) {
    Words ranges = {0};
    for (uint32_t i = 0; i < probe->exit.case_count; i++) {
        PUSH(&lowering->arena, ranges, (uint64_t)probe->exit.cases[i].low);
        PUSH(&lowering->arena, ranges, (uint64_t)probe->exit.cases[i].high);
    }
    Symbol *cases = ir_fresh_symbol(lowering->module, "profile_cases");
    define_data(lowering->module, cases, ranges.items, ranges.count * sizeof(uint64_t));
    Instruction *arguments[] = {ir_address(builder->function, cases),
                                ir_integer(builder->function, IR_U64, probe->exit.case_count),
                                ir_convert(builder, IR_I64, probe->operands[0])};
    return ir_call(builder, ir_symbol(lowering->module, "__hunch_profile_case"), IR_U64, arguments, 3);
}

static void lower_probe(ProbeLowering *lowering, Instruction *probe) {
    Builder builder = ir_builder_before(probe);
    Instruction *index = ir_integer(builder.function, IR_U64, describe_probe(lowering, probe)), *outcome = NULL;
    if (probe->operand_count == 2)
        outcome =
            ir_emit(&builder, OP_XOR, IR_U64, ir_convert(&builder, IR_U64, probe->operands[0]), probe->operands[1]);
    else if (probe->exit.case_count)
        outcome = find_case(lowering, &builder, probe);
    Instruction *arguments[] = {ir_address(builder.function, lowering->table),
                                outcome ? ir_emit(&builder, OP_ADD, IR_U64, outcome, index) : index};
    ir_call(&builder, ir_symbol(lowering->module, "__hunch_profile_count"), IR_VOID, arguments, 2);
    ir_remove(probe);
}

// The table is some words for the runtime, the section's header and description, and the file's path.
static void define_table(ProbeLowering *lowering, const char *path) {
    const Words *description = &lowering->description;
    uint64_t start[RUNTIME_WORDS + HEADER_WORDS] = {[RUNTIME_WORDS] = PROFILE_MAGIC,
                                                    PROFILE_FORMAT_VERSION,
                                                    hash_words(description->items, description->count),
                                                    description->count,
                                                    lowering->counter_count};
    char directory[4096];
    Text table = {0};
    text_append(&table, start, sizeof start);
    text_append(&table, description->items, description->count * sizeof(uint64_t));
    if (path[0] != '/' && getcwd(directory, sizeof directory))
        text_format(&table, "%s/", directory);
    text_add(&table, path);
    define_data(lowering->module, lowering->table, table.data, table.length + 1);
    text_free(&table);
}

// It runs before the program's own. What runs even earlier, such as an ifunc's resolver, is not counted.
static void define_constructor(ProbeLowering *lowering) {
    Symbol *symbol = ir_fresh_symbol(lowering->module, "profile_attach");
    symbol->flags |= SYMBOL_CONSTRUCTOR | SYMBOL_USED;
    symbol->priority = FIRST_PRIORITY;
    Function *function = ir_define_function(lowering->module, symbol, (Signature){.result = {.type = IR_VOID}});
    Builder builder = {.function = function, .block = ir_new_block(function)};
    Instruction *table = ir_address(function, lowering->table);
    ir_call(&builder, ir_symbol(lowering->module, "__hunch_profile_attach"), IR_VOID, &table, 1);
    ir_emit(&builder, OP_RETURN, IR_VOID, NULL, NULL);
    ir_tidy(function);
}

uint64_t profile_section_name(const Module *module) {
    ProbeLowering lowering = {0};
    describe_outlines(&lowering, module);
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (probe, block)
                if (probe->opcode == OP_PROBE)
                    describe_probe(&lowering, probe);
    uint64_t name = hash_words(lowering.description.items, lowering.description.count);
    arena_free(&lowering.arena);
    return name;
}

void profile_lower_probes(Module *module, const char *path) {
    ProbeLowering lowering = {.module = module};
    Symbol *outlines = describe_outlines(&lowering, module);
    if (outlines)
        outlines->size = outlines->data_size = 0;
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_BLOCK (block, function) {
            FOR_EACH_INSTRUCTION (probe, block) {
                if (probe->opcode != OP_PROBE)
                    continue;
                lowering.table = lowering.table ? lowering.table : ir_fresh_symbol(module, "profile_table");
                lower_probe(&lowering, probe);
            }
        }
        ir_tidy(function);
    }
    if (lowering.table) {
        define_table(&lowering, path);
        define_constructor(&lowering);
    }
    arena_free(&lowering.arena);
}
