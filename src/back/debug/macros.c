// -g3: the table of macros. Its records are the same in every version of DWARF, but only the fifth has a header.
#include "dwarf.h"

#include <inttypes.h>
#include <string.h>

enum { MACRO_DEFINE = 1, MACRO_UNDEFINE, MACRO_START_FILE, MACRO_END_FILE };
enum { HAS_LINE_TABLE = 2 };

void add_macros(Dwarf *dwarf, const DebugEntry *macros, Text *output) {
    bool is_standard = dwarf->version >= 5;
    add_offset(dwarf, dwarf->unit, is_standard ? AT_MACROS : AT_MACRO_INFO, ".Lhunch_macros");
    text_format(output, "\t.section .debug_%s,\"\",@progbits\n.Lhunch_macros:\n", is_standard ? "macro" : "macinfo");
    text_format(output, is_standard ? "\t.value 5\n\t.byte %d\n\t.long .Lhunch_line\n" : "", HAS_LINE_TABLE);
    uint64_t line = 0;
    for (const DebugAttribute *own = macros->attributes.items; own < END(macros->attributes); own++) {
        if (own->name == AT_LINE) {
            line = own->number;
        } else if (!own->text) {
            text_format(output, "\t.byte %d\n", MACRO_END_FILE);
        } else if (own->name == AT_FILE) {
            text_format(output, "\t.uleb128 %d, %" PRIu64 ", %u\n", MACRO_START_FILE, line,
                        machine_source_number(dwarf->machine, own->text));
        } else {
            text_format(output, "\t.uleb128 %d, %" PRIu64 "\n\t.string ",
                        own->name == AT_DEFINITION ? MACRO_DEFINE : MACRO_UNDEFINE, line);
            text_add_quoted(output, own->text, strlen(own->text));
            text_add(output, "\n");
        }
    }
    text_add(output, "\t.byte 0\n");
}
