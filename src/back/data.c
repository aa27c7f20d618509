// Writes as assembly the variables that GCC does not see, and the directives for linkage, aliases and constructors.
#include "plan.h"

#include <inttypes.h>
#include <string.h>

enum { BYTES_A_LINE = 64 };

static void add_directive(Text *output, const char *directive, const Symbol *symbol) {
    text_format(output, "\t.%s\t", directive);
    machine_print_name(symbol->name, output);
}

static void add_section(const BackPlan *plan, Text *output, const Symbol *symbol) {
    bool is_read_only = symbol->flags & SYMBOL_READ_ONLY, is_thread_local = symbol->flags & SYMBOL_THREAD_LOCAL;
    bool is_retained = symbol->flags & SYMBOL_RETAIN;
    const char *name = is_thread_local     ? (symbol->data_size ? ".tdata" : ".tbss")
                       : is_read_only      ? (needs_writable_section(plan, symbol) ? ".data.rel.ro" : ".rodata")
                       : symbol->data_size ? ".data"
                                           : ".bss";
    const char *wanted = last_flag(plan->options, symbol, "-fdata-sections -fno-data-sections");
    if (symbol->section)
        name = symbol->section;
    else if (is_retained || !strcmp(wanted, "-fdata-sections"))
        name = arena_format(&plan->module->arena, "%s.%s", name, symbol->name);
    text_add(output, "\t.section\t");
    if (!is_plain_name(name))
        text_add_quoted(output, name, strlen(name));
    else
        text_add(output, name);
    // The assembler knows from its name which section holds no bytes.
    bool is_writable = needs_writable_section(plan, symbol) || map_get(&plan->writable_sections, name);
    text_format(output, ",\"a%s%s%s\"\n", is_writable ? "w" : "", is_thread_local ? "T" : "", is_retained ? "R" : "");
}

static void add_bytes(Text *output, const unsigned char *bytes, uint64_t start, uint64_t end) {
    while (start < end) {
        uint64_t length = 0;
        while (start + length < end && !bytes[start + length])
            length++;
        if (length >= BYTES_A_LINE / 8) {
            text_format(output, "\t.zero\t%" PRIu64, length);
        } else {
            text_add(output, "\t.ascii\t");
            text_add_quoted(output, bytes + start, length = MINIMUM(end - start, BYTES_A_LINE));
        }
        text_add(output, "\n");
        start += length;
    }
}

static void add_variable(const BackPlan *plan, Text *output, const Symbol *symbol) {
    if (symbol->linkage == LINKAGE_COMMON) {
        add_directive(output, "comm", symbol);
        text_format(output, ",%" PRIu64 ",%u\n", symbol->size, symbol->alignment);
        return;
    }
    add_section(plan, output, symbol);
    text_format(output, "\t.balign\t%u\n", symbol->alignment);
    add_directive(output, "type", symbol);
    text_add(output, ", @object\n");
    add_directive(output, "size", symbol);
    // gdb prints the symbol that a pointer points into, unless that has no size.
    text_format(output, ", %" PRIu64 "\n", (symbol->flags & SYMBOL_STRING) && is_described(plan) ? 0 : symbol->size);
    machine_print_name(symbol->name, output);
    text_add(output, ":\n");
    uint64_t done = 0;
    for (size_t i = 0; i < symbol->relocations.count; i++) {
        Relocation pointer = symbol->relocations.items[i];
        add_bytes(output, symbol->data, done, pointer.offset);
        add_directive(output, "quad", pointer.target);
        text_format(output, pointer.addend ? "%+" PRId64 "\n" : "\n", pointer.addend);
        done = pointer.offset + sizeof(uint64_t);
    }
    add_bytes(output, symbol->data, done, symbol->data_size);
    // GCC takes distinct objects to have distinct addresses, so even an empty one gets a byte.
    uint64_t size = symbol->section ? symbol->size : MAXIMUM(symbol->size, 1);
    if (size > symbol->data_size)
        text_format(output, "\t.zero\t%" PRIu64 "\n", size - symbol->data_size);
}

static void add_startup_entry(Text *output, const char *array, const Symbol *symbol, uint32_t priority) {
    text_format(output, priority ? "\t.section\t.%s.%05u" : "\t.section\t.%s", array, priority);
    text_add(output, ",\"aw\"\n\t.balign\t8\n");
    add_directive(output, "quad", symbol);
    text_add(output, "\n");
}

static void add_attributes(const BackPlan *plan, Text *output, const Symbol *symbol) {
    bool is_defined = (symbol->flags & SYMBOL_DEFINED) && symbol->linkage != LINKAGE_INLINE_ONLY;
    bool is_written_here = is_defined && home_of(plan, symbol) == NOWHERE;
    // The linker wants a definition of a hidden name even if nothing uses it.
    bool is_used = plan->symbols[symbol->id].is_named;
    const char *directives[] = {symbol->linkage == LINKAGE_WEAK                          ? "weak"
                                : symbol->linkage == LINKAGE_EXTERNAL && is_written_here ? "globl"
                                                                                         : NULL,
                                symbol->linkage == LINKAGE_INTERNAL || (!is_defined && !is_used) ? NULL
                                : symbol->flags & SYMBOL_INTERNAL_VISIBILITY                     ? "internal"
                                : symbol->flags & SYMBOL_HIDDEN                                  ? "hidden"
                                : symbol->flags & SYMBOL_PROTECTED                               ? "protected"
                                                                                                 : NULL};
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (directives[i]) {
            add_directive(output, directives[i], symbol);
            text_add(output, "\n");
        }
    }
    if (symbol->flags & SYMBOL_INDIRECT) {
        add_directive(output, "type", symbol);
        text_add(output, ", @gnu_indirect_function\n");
    }
    if (symbol->alias_of) {
        add_directive(output, "set", symbol);
        text_add(output, ",");
        machine_print_name(symbol->alias_of->name, output);
        text_add(output, "\n");
    } else if (is_written_here) {
        add_variable(plan, output, symbol);
    }
    if (is_defined && (symbol->flags & SYMBOL_CONSTRUCTOR))
        add_startup_entry(output, "init_array", symbol, symbol->priority);
    if (is_defined && (symbol->flags & SYMBOL_DESTRUCTOR))
        add_startup_entry(output, "fini_array", symbol, symbol->destructor_priority);
}

enum { FEATURE_IBT = 1, FEATURE_SHSTK = 2 };

static unsigned protection_of(const BackPlan *plan, const Symbol *function) {
    const char *flag = last_flag(plan->options, function, "-fcf-protection*");
    return (is_among(flag, "-fcf-protection -fcf-protection=full -fcf-protection=branch") ? FEATURE_IBT : 0) |
           (is_among(flag, "-fcf-protection -fcf-protection=full -fcf-protection=return") ? FEATURE_SHSTK : 0);
}

// GNU_PROPERTY_X86_FEATURE_1_AND: the control-flow protection that all of the file's code has.
static void add_property_note(const BackPlan *plan, Text *output) {
    unsigned features = plan->partitions.count ? ~0U : protection_of(plan, NULL);
    for (size_t i = 0; i < plan->partitions.count; i++)
        features &= protection_of(plan, plan->partitions.items[i].first->symbol);
    if (features)
        text_format(output,
                    "\t.section\t.note.gnu.property,\"a\"\n\t.balign\t8\n\t.long\t4, 16, 5\n\t.string\t\"GNU\"\n"
                    "\t.long\t0xc0000002, 4, %u, 0\n",
                    features);
}

void add_data_and_directives(const BackPlan *plan, Text *output) {
    for (size_t id = 0; id < plan->module->symbols.count; id++)
        for (size_t i = 0; i < plan->module->symbols.items[id]->relocations.count; i++)
            plan->symbols[plan->module->symbols.items[id]->relocations.items[i].target->id].is_named = true;
    for (size_t id = 0; id < plan->module->symbols.count; id++)
        add_attributes(plan, output, plan->module->symbols.items[id]);
    add_property_note(plan, output);
    text_add(output, "\t.ident\t\"hunch " HUNCH_VERSION "\"\n\t.section\t.note.GNU-stack,\"\",@progbits\n");
}
