// Reads from GCC's own DWARF where it put each stack slot. With -dA every directive there has a comment that names it.
#include "plan.h"

#include <string.h>

#define SLOT_MARK "#slot"

const char *slot_name(Arena *arena, const Function *function, uint32_t id) {
    return arena_format(arena, SLOT_MARK "%u_%u", function->symbol->id, id);
}

void read_frame_places(Plan *plan, const Assembly *assembly) {
    const char *name = NULL, *place = NULL;
    for (size_t i = 0; i < assembly->lines.count; i++) {
        const AssemblyLine *line = &assembly->lines.items[i];
        const char *comment = line->is_inline ? NULL : strchr(line->text, '#');
        if (!comment)
            continue;
        if (starts_with(comment, "# (DIE ") || starts_with(comment, "# DW_AT_") || starts_with(comment, "# end of")) {
            if (name && place)
                map_put(&plan->arena, &plan->frame_places, name, (void *)place);
            name = place || comment[2] != 'D' ? NULL : name;
            place = NULL;
        }
        const char *mark = starts_with(comment, "# DW_AT_name: ") ? strstr(comment, SLOT_MARK) : NULL;
        name = mark ? arena_string(&plan->arena, mark, strcspn(mark, "\"")) : name;
        if (!name || !starts_with(comment, "# DW_AT_location") || !is_directive(line, ".uleb128 .byte"))
            continue;
        // The operators have comments of their own, and their operands none.
        for (place = ""; i + 1 < assembly->lines.count; i++) {
            const char *text = assembly->lines.items[i + 1].text, *next = strchr(text, '#');
            if (next && !starts_with(next, "# DW_OP_"))
                break;
            place = arena_format(&plan->arena, "%s%.*s\n", place, (int)strcspn(text, "#"), text);
        }
    }
}
