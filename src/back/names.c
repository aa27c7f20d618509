// The names under which GCC knows the module's symbols, and how its output gets the real ones back.
#include "plan.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// What follows the prefix in a stand-in, before the symbol's id.
enum { KIND_SYMBOL = 's', KIND_BODY = 'b' };

static bool has_text(const Function *function, const char *text) {
    FOR_EACH_BLOCK (block, function)
        FOR_EACH_INSTRUCTION (instruction, block)
            if ((instruction->opcode == OP_ASM && strstr(instruction->text, text)) ||
                (instruction->opcode == OP_EXTENDED_ASM && strstr(instruction->assembly->text, text)))
                return true;
    return false;
}

static bool is_used_by_program(const Module *module, const char *text) {
    for (size_t i = 0; i < module->symbols.count; i++) {
        const Symbol *symbol = module->symbols.items[i];
        if (strstr(symbol->name, text) || (symbol->function && has_text(symbol->function, text)))
            return true;
    }
    return false;
}

void choose_stand_in_prefix(BackPlan *plan) {
    plan->stand_in_prefix = "__hunch_0";
    for (unsigned attempt = 1; is_used_by_program(plan->module, plan->stand_in_prefix); attempt++)
        plan->stand_in_prefix = arena_format(&plan->arena, "__hunch_%u", attempt);
}

const char *stand_in(Arena *arena, const BackPlan *plan, const Symbol *symbol) {
    return arena_format(arena, "%s%c%u", plan->stand_in_prefix, KIND_SYMBOL, symbol->id);
}

static bool needs_stand_in(const Symbol *symbol) {
    const char *name = symbol->name;
    bool is_identifier =
        !name[strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789")] && *name > '9';
    bool may_be_gcc_s = starts_with(name, "_sub_") || starts_with(name, "_GLOBAL_"); // for constructors of its own
    return !is_identifier || may_be_gcc_s;
}

const char *name_for_gcc(Arena *arena, const BackPlan *plan, const Symbol *symbol) {
    return needs_stand_in(symbol) ? stand_in(arena, plan, symbol) : symbol->name;
}

// libgccjit has no weak definitions. The body is no one else's, so it gets a name that is.
const char *body_name(Arena *arena, const BackPlan *plan, const Function *function) {
    const Symbol *symbol = function->symbol;
    return ir_definition_is_final(symbol) ? name_for_gcc(arena, plan, symbol)
                                          : arena_format(arena, "%s%c%u", plan->stand_in_prefix, KIND_BODY, symbol->id);
}

// A name in GCC's output: one of ours, and what GCC has added, such as ".cold".
typedef struct GivenName {
    const Symbol *symbol; // NULL if GCC made it up
    const char *suffix;
    bool is_body;
} GivenName;

static GivenName read_stand_in(const BackPlan *plan, const char *name) {
    const char *kind = name + strlen(plan->stand_in_prefix);
    char *end;
    unsigned long id = *kind ? strtoul(kind + 1, &end, 10) : ULONG_MAX;
    return id < plan->module->symbols.count ? (GivenName){plan->module->symbols.items[id], end, *kind == KIND_BODY}
                                            : (GivenName){0};
}

static GivenName read_name(const BackPlan *plan, const char *name) {
    if (starts_with(name, plan->stand_in_prefix))
        return read_stand_in(plan, name);
    size_t length = strcspn(name, ".");
    const Symbol *symbol = map_find(&plan->module->names, name, length);
    return symbol && !needs_stand_in(symbol) ? (GivenName){symbol, .suffix = name + length} : (GivenName){0};
}

static const char *real_name(BackPlan *plan, GivenName given) {
    return *given.suffix ? arena_format(&plan->arena, "%s%s", given.symbol->name, given.suffix) : given.symbol->name;
}

// One that GCC made up, or a piece of a function, must not be taken for a symbol of the program.
static void rename_apart(BackPlan *plan, MachineFile *machine, MachineSymbol *symbol, const char *name) {
    while (ir_find_symbol(plan->module, name) ||
           (machine_find_symbol(machine, symbol->part, name) && name != symbol->name))
        name = arena_format(&plan->arena, "%s.gcc", name);
    if (name != symbol->name)
        machine_rename(machine, symbol, name);
}

// By symbol id: whether code or another definition refers to it.
static const bool *find_referenced(BackPlan *plan, const MachineFile *machine) {
    bool *is_referenced = NEW_ARRAY(&plan->arena, bool, machine->symbols.count);
    FOR_EACH_LINE (line, machine) {
        bool can_refer =
            line->kind == LINE_INSTRUCTION || line->kind == LINE_SET || line->kind == LINE_DATA || line->is_inline;
        for (uint32_t i = line->kind == LINE_SET; can_refer && i < line->mention_count; i++)
            is_referenced[line->mentions[i].symbol->id] |= !starts_with(line->section->name, ".debug_");
    }
    return is_referenced;
}

// GCC has made another function share the body. That one keeps a local name for it, which nothing can override.
static void split_from_body(BackPlan *plan, MachineFile *machine, MachineSymbol *body, const Symbol *symbol) {
    MachineSymbol *named = machine_symbol(machine, body->part, symbol->name, strlen(symbol->name));
    *named =
        (MachineSymbol){named->name, named->id, named->part, .is_function = true, .keeps_name = true, .source = symbol};
    body->is_function = false;
    FOR_EACH_LINE (line, machine) {
        if (line->symbol != body)
            continue;
        MachineLine *own = machine_copy_line(machine, line);
        own->mentions = arena_copy(&machine->arena, line->mentions, line->mention_count * sizeof(Mention));
        own->symbol = own->mentions->symbol = named;
        named->definition = line == body->definition ? own : named->definition;
        (line == body->definition ? machine_insert : machine_replace)(machine, line, own);
    }
    machine_rename(machine, body, arena_format(&plan->arena, ".Lbody%u", symbol->id));
}

static void restore_name(BackPlan *plan, MachineFile *machine, MachineSymbol *symbol, bool is_referenced) {
    GivenName given = read_name(plan, symbol->name);
    bool is_gcc_s = symbol->definition && !symbol->definition->is_inline;
    symbol->source = given.symbol;
    if (!given.symbol || *given.suffix) {
        const Symbol *same = is_gcc_s ? NULL : ir_find_symbol(plan->module, symbol->name); // named in an asm
        if (same)
            plan->symbols[same->id].is_named |= is_referenced;
        if (is_gcc_s)
            rename_apart(plan, machine, symbol,
                         given.symbol && starts_with(symbol->name, plan->stand_in_prefix) ? real_name(plan, given)
                                                                                          : symbol->name);
        return;
    }
    if (given.is_body && is_referenced) {
        split_from_body(plan, machine, symbol, given.symbol);
        return;
    }
    plan->symbols[given.symbol->id].is_named |= is_referenced;
    symbol->keeps_name = true;
    if (strcmp(symbol->name, given.symbol->name) != 0)
        machine_rename(machine, symbol, given.symbol->name);
}

// By partition: the section that its functions ask for.
static MachineSection *own_sections(const BackPlan *plan, MachineFile *machine) {
    MachineSection *sections = NEW_ARRAY(&machine->arena, MachineSection, plan->partitions.count);
    for (size_t i = 0; i < plan->partitions.count; i++) {
        const Partition *partition = &plan->partitions.items[i];
        sections[i] = (MachineSection){partition->section,
                                       partition->is_retained ? ",\"axR\",@progbits" : ",\"ax\",@progbits", true};
    }
    return sections;
}

static void restore_section(BackPlan *plan, MachineFile *machine, MachineLine *line, MachineSection *own) {
    const char *name = line->section->name, *piece = strstr(name, plan->stand_in_prefix);
    GivenName given = piece ? read_stand_in(plan, piece) : (GivenName){0};
    if (own->name && !strcmp(name, ".text"))
        line->section = own;
    else if (given.symbol) // from -ffunction-sections
        line->section = machine_section(
            machine, arena_format(&plan->arena, "%.*s%s", (int)(piece - name), name, real_name(plan, given)),
            line->section->attributes);
    else
        return;
    if (line->kind == LINE_SECTION && !line->is_inline)
        line->text = NULL;
}

static void restore_linkage(MachineFile *machine, MachineLine *line) {
    const MachineSymbol *named = machine_resolve(line->symbol);
    const Symbol *symbol = named->keeps_name ? named->source : NULL;
    if (symbol && line->kind == LINE_GLOBAL && symbol->linkage != LINKAGE_EXTERNAL)
        machine_remove(machine, line); // it was exported only to keep GCC from changing or dropping it
    if (symbol && line->kind == LINE_TYPE && symbol->function && symbol->alignment > 1) {
        machine_insert(machine, line, machine_new_line(machine, line, LINE_ALIGN, 0));
        line->previous->number = symbol->alignment;
    }
}

void restore_names(BackPlan *plan, MachineFile *machine) {
    const bool *is_referenced = find_referenced(plan, machine);
    size_t count = machine->symbols.count;
    // GCC's own names go first, so that none is in the way of a real one.
    for (int are_ours = 0; are_ours < 2; are_ours++) {
        for (size_t id = 0; id < count; id++) {
            MachineSymbol *symbol = machine->symbols.items[id];
            if (!symbol->source && !symbol->merged_into && starts_with(symbol->name, plan->stand_in_prefix) == are_ours)
                restore_name(plan, machine, symbol, is_referenced[id]);
            const Symbol *source = symbol->source;
            if (are_ours && symbol->is_function) {
                machine_resolve(symbol)->is_built_for_size =
                    plan->partitions.items[symbol->part].first->optimization_tier == TIER_COLD;
                machine_resolve(symbol)->has_computed_goto =
                    source && source->function && has_computed_goto(source->function);
            }
        }
    }
    MachineSection *sections = own_sections(plan, machine);
    FOR_EACH_LINE (line, machine) {
        restore_section(plan, machine, line, &sections[line->part]);
        if (line->symbol && !line->is_inline)
            restore_linkage(machine, line);
    }
}

// A line is the place, a colon, the name, a tab and the rest.
void add_stack_usage(BackPlan *plan, const char *text, Text *output) {
    Strings lines = split_string(&plan->arena, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *rest = strrchr(line, ':') ? strrchr(line, ':') + 1 : line;
        GivenName given = read_name(plan, arena_string(&plan->arena, rest, strcspn(rest, "\t")));
        if (!given.symbol)
            continue;
        Location at = given.symbol->location;
        text_format(output, "%s:%u:%u:%s%s\n", at.file ? at.file : plan->module->source, at.line, at.column,
                    real_name(plan, given), rest + strcspn(rest, "\t"));
    }
}
