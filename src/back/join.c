// Joins the partitions' assembly into one file, with the symbols' real names.
#include "dwarf.h"

#include <stdlib.h>
#include <string.h>

typedef struct Joiner {
    Plan *plan;
    int partition;
    Assembly assembly;
    SectionState sections;
    Text *output;
    Map *files;                     // over all partitions: a file's name to its number
    VECTOR(uintptr_t) file_numbers; // this partition's to those
    bool shortens_calls;            // -fno-plt is our choice, and not the user's
    Map set_names;                  // that GCC defines with .set or .comm, as it does with equal constants
} Joiner;

// Sets `end` to what follows the stand-in.
static const Symbol *stand_in_symbol(const Module *module, const char *stand_in, char **end) {
    unsigned long id = strtoul(stand_in + strlen(STAND_IN_PREFIX), end, 10);
    return id < module->symbols.count ? module->symbols.items[id] : NULL;
}

static const Symbol *symbol_named(const Joiner *joiner, const char *name) {
    if (!starts_with(name, STAND_IN_PREFIX))
        return ir_find_symbol(joiner->plan->module, name);
    char *end;
    const Symbol *symbol = stand_in_symbol(joiner->plan->module, name, &end);
    return *end ? NULL : symbol;
}

// GCC adds suffixes such as ".cold" to a stand-in. The real name can take them too, unless it needs quotes.
static const char *add_real_name(const Joiner *joiner, const char *stand_in) {
    char *end;
    const Symbol *symbol = stand_in_symbol(joiner->plan->module, stand_in, &end);
    if (!symbol || (*end == '.' && !has_plain_name(symbol)))
        return stand_in;
    joiner->plan->is_named[symbol->id] = true;
    add_symbol_name(joiner->output, symbol);
    return end;
}

// Whether GCC made the name up, so that another partition may have it too.
static bool is_private_name(const Joiner *joiner, const char *name, size_t length) {
    if (!starts_with(name, ".L") && !starts_with(name, "CSWTCH.") && !starts_with(name, "_sub_"))
        return false;
    const AssemblyLabel *label = assembly_find_label(&joiner->assembly, name, length);
    if (label && label->line != SIZE_MAX)
        return !joiner->assembly.lines.items[label->line].is_inline;
    return map_find(&joiner->set_names, name, length);
}

// Puts real names back, and keeps each partition's private labels apart.
static void add_with_names(const Joiner *joiner, const char *text) {
    const char *copied = text;
    size_t length;
    for (const char *name = text; (name = assembly_next_symbol(name, &length)); name += length) {
        if (starts_with(name, STAND_IN_PREFIX)) {
            text_append(joiner->output, copied, (size_t)(name - copied));
            copied = add_real_name(joiner, name);
        } else if (joiner->partition && is_private_name(joiner, name, length)) {
            text_append(joiner->output, copied, (size_t)(name + length - copied));
            text_format(joiner->output, ".%d", joiner->partition);
            copied = name + length;
        }
    }
    text_add(joiner->output, copied);
    text_add(joiner->output, "\n");
}

// GCC's own DWARF describes one partition and our temporaries, so only its .file and .loc directives stay.
static void add_renumbered(Joiner *joiner, const AssemblyLine *line) {
    Arena *arena = &joiner->plan->arena;
    char *rest;
    size_t number = strtoul(line->operands, &rest, 10);
    while (joiner->file_numbers.count <= number)
        PUSH(arena, joiner->file_numbers, 0);
    if (number && is_directive(line, ".file")) {
        void **known = map_place(arena, joiner->files, rest, strlen(rest));
        *known = *known ? *known : (void *)(uintptr_t)joiner->files->count;
        joiner->file_numbers.items[number] = (uintptr_t)*known;
    }
    if (number)
        text_format(joiner->output, "\t%s %zu%s\n", line->name, (size_t)joiner->file_numbers.items[number], rest);
}

// What the joined file says once, and what is only there for GCC to see.
static bool is_left_out(const Joiner *joiner, const AssemblyLine *line) {
    const char *section = joiner->sections.current.name;
    if (line->is_inline)
        return starts_with(line->operands, NO_UNROLL_PREFIX);
    if (line->kind == LINE_COMMENT && is_described(joiner->plan) && starts_with(line->operands, "# "))
        return true; // from -dA
    if (starts_with(section, ".text.__x86_")) {
        void **owner = map_place(&joiner->plan->arena, &joiner->plan->thunks, section, strlen(section));
        *owner = *owner ? *owner : (void *)(uintptr_t)(joiner->partition + 1);
        return (uintptr_t)*owner != (uintptr_t)joiner->partition + 1;
    }
    return (is_directive(line, ".file") && *line->operands == '"') || is_directive(line, ".ident") ||
           is_among(section, ".note.GNU-stack .note.gnu.property") ||
           (starts_with(section, ".debug_") && !is_directive(line, ".file"));
}

// The project's own function, if the line calls or jumps to one through the GOT. That pays for a library's alone: the
// linker makes this call direct, but leaves it a byte too long.
static const Symbol *own_callee(const Joiner *joiner, const AssemblyLine *line) {
    static const char SUFFIX[] = "@GOTPCREL(%rip)";
    const char *end = line->is_inline || *line->operands != '*' ? NULL : strstr(line->operands, SUFFIX);
    if (!end || !joiner->shortens_calls)
        return NULL;
    const char *name = arena_string(joiner->assembly.arena, line->operands + 1, (size_t)(end - line->operands - 1));
    const Symbol *symbol = symbol_named(joiner, name);
    const char *file = symbol && (symbol->flags & SYMBOL_FUNCTION) ? symbol->location.file : NULL;
    return file && !is_among(file, "/usr/include/* /usr/local/include/*") ? symbol : NULL;
}

static void add_line(Joiner *joiner, const AssemblyLine *line) {
    Text *output = joiner->output;
    const char *section = joiner->plan->partitions.items[joiner->partition].section;
    const Symbol *symbol = !line->is_inline && is_directive(line, ".globl .type")
                               ? symbol_named(joiner, assembly_operand(joiner->assembly.arena, line, 0))
                               : NULL;
    if (symbol && is_directive(line, ".globl") && symbol->linkage != LINKAGE_EXTERNAL)
        return; // it was exported only to keep GCC from changing or dropping it
    if (symbol && symbol->function && symbol->alignment > 1)
        text_format(output, "\t.balign %u\n", symbol->alignment);
    if (!line->is_inline && is_directive(line, ".file .loc")) {
        add_renumbered(joiner, line);
    } else if (section && !line->is_inline && is_directive(line, ".text")) {
        text_add(output, "\t.section\t");
        text_add_quoted(output, section, strlen(section));
        text_add(output, joiner->plan->partitions.items[joiner->partition].is_retained ? ",\"axR\",@progbits\n"
                                                                                       : ",\"ax\",@progbits\n");
    } else if ((symbol = own_callee(joiner, line))) {
        text_format(output, "\t%s\t", line->name);
        add_symbol_name(output, symbol);
        text_add(output, "@PLT\n");
        joiner->plan->is_named[symbol->id] = true;
    } else {
        add_with_names(joiner, line->text);
    }
}

void add_stack_usage(Plan *plan, const char *text, Text *output) {
    Joiner joiner = {plan, .output = output};
    Strings lines = split_string(&plan->arena, text, "\n");
    for (size_t i = 0; i < lines.count; i++)
        add_with_names(&joiner, lines.items[i]);
}

void add_partition_assembly(Plan *plan, int partition, const char *text, Map *files, Text *output) {
    Arena scratch = {0};
    Joiner joiner = {plan, partition, assembly_parse(&scratch, text), sections_start(&scratch), output, .files = files};
    joiner.shortens_calls = !*last_flag(plan, plan->partitions.items[partition].options, "-fno-plt");
    if (is_described(plan) && !plan->options->level)
        read_frame_places(plan, &joiner.assembly);
    if (is_described(plan) && plan->options->level)
        mark_switch_jumps(&joiner.assembly);
    if (plan->options->coverage_stem)
        rename_counts(plan, partition, &joiner.assembly);
    OptimizationTier tier = plan->partitions.items[partition].tier;
    if (strstr(text, BACK_SPILL_MARKER))
        trim_prologues(&joiner.assembly);
    if (plan->options->follows_heat && tier != TIER_COLD)
        align_loops(&joiner.assembly);
    if (plan->options->copies_dispatch && tier != TIER_COLD)
        duplicate_dispatch(&joiner.assembly, !plan->options->no_builtins);
    AssemblyLines lines = joiner.assembly.lines;
    for (size_t i = 0; partition && i < lines.count; i++)
        if (!lines.items[i].is_inline && is_directive(&lines.items[i], ".set .comm"))
            map_put(&scratch, &joiner.set_names, assembly_operand(&scratch, &lines.items[i], 0), &joiner);
    for (size_t i = 0; i < lines.count; i++) {
        sections_follow(&joiner.sections, &lines.items[i]);
        if (!is_left_out(&joiner, &lines.items[i]))
            add_line(&joiner, &lines.items[i]);
    }
    arena_free(&scratch);
}
