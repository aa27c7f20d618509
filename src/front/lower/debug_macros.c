// -g3: keeps for a debugger each #define and #undef, and the nesting of the files that hold them.
#include "front/token.h"
#include "ir/debug.h"

// The text of the command line and of the predefined macros is in files such as "<built-in>".
static bool is_made_up(const char *name) { return is_among(name, "<built-in> <command-line>"); }

static bool start_record(Front *front, Position position) {
    if (!front->options->describes_macros)
        return false;
    front->macros = front->macros ? front->macros : debug_new_entry(&front->arena, NULL, DEBUG_MACROS);
    debug_add(&front->arena, front->macros, AT_LINE, DEBUG_NUMBER,
              position.source && !is_made_up(position.source->name) ? position.line : 0);
    return true;
}

void describe_inclusion(Front *front, const Source *file, Position from) {
    if (!is_made_up(file->name) && start_record(front, from))
        debug_add_text(&front->arena, front->macros, AT_FILE, file->name);
}

void describe_end_of_file(Front *front, const char *name) {
    if (!is_made_up(name) && start_record(front, (Position){0}))
        debug_add(&front->arena, front->macros, AT_FILE_ENDS, DEBUG_FLAG, true);
}

void describe_macro(Front *front, Position position, const char *text, bool is_defined) {
    if (start_record(front, position))
        debug_add_text(&front->arena, front->macros, is_defined ? AT_DEFINITION : AT_UNDEFINED, text);
}
