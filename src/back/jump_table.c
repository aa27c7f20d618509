// In position-independent code GCC's jump tables hold offsets, which costs each jump a load and an addition. For an
// interpreter it is better to have the loader fill in addresses once, as it does for a computed goto's table.
#include "plan.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 8 };

// Debug information adds lines, and must change nothing.
static bool is_transparent(const AssemblyLine *line) {
    if (line->kind == LINE_LABEL)
        return is_among(line->name, ".LB* .LV*");
    return line->kind == LINE_COMMENT || is_directive(line, ".loc .file");
}

// At any width, and erring on the side of yes.
static bool mentions(const AssemblyLine *line, const char *name) {
    const char *stem = name + strlen("%r");
    if (*stem <= '9')
        return strstr(line->operands, name);
    return strstr(line->operands, stem) || strstr(line->operands, (char[]){'%', *stem, '\0'});
}

// The nearest instruction before `line` that names the register, if control can only run straight from there.
static AssemblyLine *last_mention(const Assembly *assembly, AssemblyLine *line, const char *name, bool *is_adjacent) {
    while (line-- > assembly->lines.items) {
        if (is_transparent(line) && !line->is_inline)
            continue;
        if (line->kind != LINE_INSTRUCTION || line->is_inline || line->flow != LINE_FALLS_THROUGH)
            break;
        if (mentions(line, name))
            return line;
        *is_adjacent = false;
    }
    return NULL;
}

static void rewrite(Assembly *assembly, AssemblyLine *line, const char *text) {
    *line = assembly_parse_line(assembly, text);
}

// GCC writes the table straight after its one jump.
static bool rewrite_table(Assembly *assembly, AssemblyLine *jump) {
    Arena *arena = assembly->arena;
    const AssemblyLine *end = assembly->lines.items + assembly->lines.count;
    AssemblyLine *section = jump + 1;
    while (section < end && is_transparent(section))
        section++;
    if (section == end || !is_directive(section, ".section") || !starts_with(section->operands, ".rodata"))
        return false;
    AssemblyLine *label = section + 1;
    while (label < end && is_directive(label, ".align"))
        label++;
    if (label == section + 1 || label + 1 >= end || label->kind != LINE_LABEL || !is_directive(label + 1, ".long"))
        return false;
    const char *suffix = assembly_operand(arena, section, 0) + strlen(".rodata"); // from -ffunction-sections
    rewrite(assembly, section, arena_format(arena, "\t.section\t.data.rel.ro.local%s,\"aw\"", suffix));
    rewrite(assembly, label - 1, "\t.align 8");
    for (AssemblyLine *entry = label + 1; entry < end && is_directive(entry, ".long"); entry++)
        rewrite(assembly, entry,
                arena_format(arena, "\t.quad\t%.*s", (int)assembly_symbol_length(entry->operands), entry->operands));
    return true;
}

void use_address_table(Assembly *assembly, AssemblyLine *jump) {
    Arena *arena = assembly->arena;
    const char *target = jump->operands + 1;
    char base[LONGEST_NAME], index[LONGEST_NAME];
    bool is_adjacent = true;
    AssemblyLine *add = starts_with(target, "%r") ? last_mention(assembly, jump, target, &is_adjacent) : NULL;
    AssemblyLine *load = add ? last_mention(assembly, add, target, &is_adjacent) : NULL;
    if (!load || strcmp(load->name, "movslq") != 0 || strcmp(add->name, "addq") != 0 ||
        sscanf(load->operands, "(%7[^,],%7[^,]", base, index) != 2 ||
        strcmp(load->operands, arena_format(arena, "(%s,%s,4), %s", base, index, target)) != 0 ||
        strcmp(add->operands, arena_format(arena, "%s, %s", base, target)) != 0 || !rewrite_table(assembly, jump))
        return;
    rewrite(assembly, add, "");
    rewrite(assembly, load, is_adjacent ? "" : arena_format(arena, "\tmovq\t(%s,%s,8), %s", base, index, target));
    const char *operand = strchr(jump->text, '*') + 1; // a comment may follow it
    if (is_adjacent)
        rewrite(assembly, jump,
                arena_format(arena, "%.*s(%s,%s,8)%s", (int)(operand - jump->text), jump->text, base, index,
                             operand + strlen(target)));
}
